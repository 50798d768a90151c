//! The table of equal states: for each state, the best prefix known to reach it.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::rank::Rank;

/// How a prefix reached a state.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Arrival {
    pub rank: Rank,
    /// The most steps that it took on any case.
    pub most_steps: u32,
    /// A hash of the steps that its loops took on each case.
    pub loop_steps: u32,
}

impl Arrival {
    fn pack(self) -> [u64; 3] {
        let pair = |high: u32, low: u32| u64::from(high) << 32 | u64::from(low);
        [pair(self.rank.cost, self.rank.length), self.rank.order, pair(self.most_steps, self.loop_steps)]
    }

    fn unpack([rank, order, steps]: [u64; 3]) -> Self {
        let rank = Rank { cost: (rank >> 32) as u32, length: rank as u32, order };
        Self { rank, most_steps: (steps >> 32) as u32, loop_steps: steps as u32 }
    }
}

/// The first word is the key, mixed with the other three. A slot that two threads wrote at once
/// therefore matches no key, and needs no lock.
#[derive(Default)]
#[repr(align(32))]
struct Slot([AtomicU64; 4]);

impl Slot {
    fn read(&self) -> (u64, Arrival) {
        let [check, words @ ..] = self.0.each_ref().map(|word| word.load(Relaxed));
        (check ^ seal(words), Arrival::unpack(words))
    }

    fn write(&self, key: u64, arrival: Arrival) {
        let words = arrival.pack();
        for (cell, word) in self.0.iter().zip([key ^ seal(words)].into_iter().chain(words)) {
            cell.store(word, Relaxed);
        }
    }
}

fn seal([a, b, c]: [u64; 3]) -> u64 {
    a ^ b.wrapping_mul(0x9E37_79B9_7F4A_7C15) ^ c.wrapping_mul(0xD1B5_4A32_D192_ED03)
}

/// Shared by all threads. It may forget anything, which only prunes less.
#[derive(Default)]
pub(super) struct Seen {
    slots: Vec<Slot>,
}

impl Seen {
    /// Makes room for so many states, within `bytes` even while the old slots are being moved.
    pub fn reserve(&mut self, states: usize, bytes: usize) {
        let wanted = states.saturating_mul(2).max(1 << 10).min(bytes / size_of::<Slot>() / 3 * 2);
        if wanted >= 2 * self.slots.len() {
            let old = std::mem::replace(
                &mut self.slots,
                std::iter::repeat_with(Slot::default).take(wanted).collect(),
            );
            for (key, arrival) in old.iter().map(Slot::read).filter(|&(key, _)| key != 0) {
                self.slot(key).inspect(|slot| slot.write(key, arrival));
            }
        }
    }

    /// Whether a better prefix reaches the state `key` with no more steps than this one, which took
    /// at least `fewest_steps` on every case. If not, this one is kept in mind, if it `may_stand_in`.
    #[inline]
    pub fn is_beaten(
        &self,
        key: u64,
        arrival: Arrival,
        fewest_steps: u64,
        may_stand_in: impl FnOnce() -> bool,
    ) -> bool {
        let Some(slot) = self.slot(key) else { return false };
        let (known_key, known) = slot.read();
        if known_key == key && known.rank.beats(arrival.rank) {
            return known.loop_steps == arrival.loop_steps
                || u64::from(known.most_steps) <= fewest_steps.min(u64::from(u32::MAX) - 1);
        }
        // The cheaper prefix has the larger subtree, so it is the one to keep.
        if (known_key == 0 || arrival.rank < known.rank) && may_stand_in() {
            slot.write(key, arrival);
        }
        false
    }

    fn slot(&self, key: u64) -> Option<&Slot> {
        self.slots.get(((u128::from(key) * self.slots.len() as u128) >> 64) as usize)
    }
}
