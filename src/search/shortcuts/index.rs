//! A compact table from the hash of some values to the entry that has them.

/// A slot holds the high half of a hash and an entry's number. Other values share that half about
/// once in a thousand lookups of a full bank: a hit is checked anyway, and a lost entry is no loss.
pub(super) struct Index {
    slots: Vec<u64>,
    used: usize,
}

const EMPTY: u64 = 0;

impl Index {
    /// The most that an entry takes, which it does while the table doubles.
    pub const BYTES_PER_ENTRY: usize = 6 * size_of::<u64>() * 3 / 4;

    pub fn new() -> Self {
        Self { slots: vec![EMPTY; 1 << 10], used: 0 }
    }

    /// Starts loading the slot of a hash. A run of these overlaps its cache misses.
    #[inline]
    pub fn touch(&self, hash: u64) {
        std::hint::black_box(self.slots[self.home(hash)]);
    }

    #[inline]
    pub fn get(&self, hash: u64) -> Option<u32> {
        (self.slots[self.place(hash)] as u32).checked_sub(1)
    }

    /// The hash must not be in the table.
    pub fn insert(&mut self, hash: u64, entry: u32) {
        self.used += 1;
        if 3 * self.used > 2 * self.slots.len() {
            let doubled = vec![EMPTY; 2 * self.slots.len()];
            for slot in std::mem::replace(&mut self.slots, doubled).into_iter().filter(|&slot| slot != EMPTY)
            {
                let place = self.place(slot);
                self.slots[place] = slot;
            }
        }
        let place = self.place(hash);
        self.slots[place] = hash >> 32 << 32 | u64::from(entry + 1);
    }

    #[inline]
    fn home(&self, hash: u64) -> usize {
        (((hash >> 32) * self.slots.len() as u64) >> 32) as usize
    }

    #[inline]
    fn place(&self, hash: u64) -> usize {
        let mut place = self.home(hash);
        while self.slots[place] != EMPTY && (self.slots[place] ^ hash) >> 32 != 0 {
            place = (place + 1) & (self.slots.len() - 1);
        }
        place
    }
}
