//! Finds the leaves of small trees by trying every cut on a whole tile of cases.
//!
//! A case that is above a cut point cannot end in any leaf left of that cut, whether or not it ever
//! reaches the cut. Its leaf is the first that no cut rules out. With a bit for each leaf, no step
//! waits for another, and no case needs a load of its own.

use fearless_simd::{prelude::*, u64x8};

use crate::sampling::layout::{Strip, TILE};

/// The leaves whose bits share a word.
const WORD: usize = u64::BITS as usize;

struct Mesh {
    feature: usize,
    point: f64,
    /// The leaves that remain for a case above the point.
    remaining: u64,
}

/// One tree, with its leaves numbered from the left.
pub struct Sieve {
    votes: Vec<f64>,
    /// For each word of leaves, the cuts that rule out some of them.
    words: Vec<Vec<Mesh>>,
}

impl Sieve {
    /// Its nodes must then be added in preorder.
    pub fn new(leaves: usize) -> Self {
        let word = |first: usize| Vec::with_capacity(WORD.min(leaves - first));
        let words = (0..leaves).step_by(WORD).map(word).collect();
        Sieve { votes: Vec::with_capacity(leaves), words }
    }

    pub fn push_leaf(&mut self, vote: f64) {
        self.votes.push(vote);
    }

    #[inline]
    pub fn push_cut(&mut self, feature: usize, point: f64, leaves_on_left: usize) {
        let left = self.votes.len()..self.votes.len() + leaves_on_left;
        for word in left.start / WORD..left.end.div_ceil(WORD) {
            let from_start = u64::MAX << left.start.saturating_sub(word * WORD);
            let before_end = u64::MAX >> ((word + 1) * WORD).saturating_sub(left.end);
            self.words[word].push(Mesh { feature, point, remaining: !(from_start & before_end) });
        }
    }

    /// Adds the vote of each case's leaf.
    #[inline(always)]
    pub fn vote<S: Simd>(&self, simd: S, tile: &[Strip], votes: &mut [f64; TILE]) {
        // For each case, the first word with a leaf left, and the number of that word's first leaf.
        let [mut found, mut firsts] = [[u64x8::splat(simd, 0); TILE / 8]; 2];
        for (word, meshes) in self.words.iter().enumerate().rev() {
            let mut leaves = [u64x8::splat(simd, u64::MAX); TILE / 8];
            for mesh in meshes {
                let values = &tile[mesh.feature];
                for (at, leaves) in leaves.iter_mut().enumerate() {
                    let is_above = values.eight(simd, at).simd_gt(mesh.point);
                    *leaves = is_above.select(*leaves & mesh.remaining, *leaves);
                }
            }
            let first = u64x8::splat(simd, (word * WORD) as u64);
            for (at, leaves) in leaves.into_iter().enumerate() {
                let is_empty = leaves.simd_eq(0);
                found[at] = is_empty.select(found[at], leaves);
                firsts[at] = is_empty.select(firsts[at], first);
            }
        }
        let (found, firsts) = (found.map(|it| it.to_array()), firsts.map(|it| it.to_array()));
        let places = found.as_flattened().iter().zip(firsts.as_flattened());
        for (vote, (leaves, &first)) in votes.iter_mut().zip(places) {
            *vote += self.votes[first as usize + leaves.trailing_zeros() as usize];
        }
    }
}
