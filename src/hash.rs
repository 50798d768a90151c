//! Fingerprints that stand in for states too large to keep.

use std::hash::{Hash, Hasher};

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

/// The fingerprint of anything that can be hashed.
pub(crate) fn fingerprint<T: Hash>(value: &T) -> u64 {
    let mut mixer = Mixer(0);
    value.hash(&mut mixer);
    mixer.finish()
}

struct Mixer(u64);

impl Hasher for Mixer {
    #[inline]
    fn write(&mut self, bytes: &[u8]) {
        let (words, rest) = bytes.as_chunks();
        self.0 = words.iter().map(|&word| u64::from_le_bytes(word)).fold(self.0, mix);
        if !rest.is_empty() {
            // The leading 1 tells how many bytes there are.
            self.0 = mix(self.0, rest.iter().fold(1, |word, &byte| word << 8 | u64::from(byte)));
        }
    }

    fn finish(&self) -> u64 {
        self.0
    }
}
