//! Fingerprints that stand in for states too large to keep.

/// Folds a value into a fingerprint. Tables trust 64 bits of this in place of the values, so it must
/// avalanche fully, which the fast hashers of hash maps do not.
#[inline]
pub(crate) fn mix(hash: u64, value: u64) -> u64 {
    let fold = |a: u64, b: u64| {
        let product = u128::from(a) * u128::from(b);
        (product >> 64) as u64 ^ product as u64
    };
    fold(fold(hash ^ 0x243F_6A88_85A3_08D3, 0x9E37_79B9_7F4A_7C15) ^ value, 0xD1B5_4A32_D192_ED03)
}
