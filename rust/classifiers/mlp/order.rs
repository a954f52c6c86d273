//! The order in which an epoch presents cases, which all lanes share.

use crate::random::{Purpose, below, stream};

#[derive(Default)]
pub struct EpochOrder {
    /// A linked list: entry 0 is its head, and entry r + 1 is row r.
    next: Vec<u32>,
    rows: Vec<u32>,
}

impl EpochOrder {
    /// A uniform shuffle of `0..count`, made by inserting each row at a random place. Later rows
    /// never reorder earlier ones, so a lane with fewer cases meets them as it would alone.
    pub fn shuffled(&mut self, seed: u64, epoch: usize, count: usize) -> &[u32] {
        let mut random = stream(seed, Purpose::EpochOrder, &[epoch as u64]);
        self.next.resize(count + 1, 0);
        for entry in 1..=count {
            let before = below(&mut random, entry);
            self.next[entry] = std::mem::replace(&mut self.next[before], entry as u32);
        }
        let mut entry = 0;
        self.rows.clear();
        self.rows.extend((0..count).map(|_| {
            entry = self.next[entry as usize];
            entry - 1
        }));
        &self.rows
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::HashMap;

    #[test]
    fn orders_are_uniform_and_nested() {
        let (mut order, mut seen) = (EpochOrder::default(), HashMap::new());
        for epoch in 0..24_000 {
            let mut longer = order.shuffled(3, epoch, 9).to_vec();
            longer.retain(|&row| row < 4);
            assert_eq!(longer, order.shuffled(3, epoch, 4));
            *seen.entry(longer).or_insert(0) += 1;
        }
        assert_eq!(seen.len(), 24);
        assert!(seen.values().all(|count| (850..1150).contains(count)));
    }
}
