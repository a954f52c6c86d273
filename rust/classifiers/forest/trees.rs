//! A fitted forest, and its log-odds.

use std::sync::OnceLock;

use fearless_simd::{Level, dispatch, prelude::*};
use fearless_simd_macros::simd;

use super::sieve::Sieve;
use crate::classifiers::model::Model;
use crate::sampling::layout::{Strip, TILE};
use crate::spec::Arrays;

/// What a leaf has in place of a feature, in the arrays.
const LEAF: f64 = -1.0;
/// Sieves are quicker than walking down trees with up to this many nodes for each lane of a vector.
const SIEVED_NODES_PER_LANE: usize = 128;

struct Node {
    /// The cut point, or a leaf's share of positive cases.
    value: f64,
    feature: u32,
    /// Where a case goes if it is at most the cut point, and if above. A leaf leads to itself.
    next: [u32; 2],
}

/// Nodes are added in preorder: a cut, all that is left of it, then all that is right of it.
/// Cases thus only move forward, and no list of nodes can make a loop.
pub struct Trees {
    /// The share of positive training cases. It votes as one more tree, so log-odds are finite.
    prior: f64,
    nodes: Vec<Node>,
    roots: Vec<u32>,
    /// The cuts that wait for their right side.
    open: Vec<u32>,
    follows_leaf: bool,
    /// The same trees, made when they first score.
    sieves: OnceLock<Vec<Sieve>>,
}

impl Trees {
    pub fn new(prior: f64) -> Self {
        let (nodes, roots, open, sieves) = Default::default();
        Trees { prior, nodes, roots, open, follows_leaf: true, sieves }
    }

    pub fn from_arrays(mut arrays: Arrays) -> Self {
        let mut trees = Trees::new(arrays.take("prior").iter().sum());
        for (feature, value) in arrays.take("features").into_iter().zip(arrays.take("values")) {
            if feature == LEAF {
                trees.push_leaf(value);
            } else {
                trees.push_cut(feature as usize, value);
            }
        }
        trees
    }

    #[inline]
    pub fn push_cut(&mut self, feature: usize, point: f64) {
        let index = self.attach(false);
        self.nodes.push(Node { value: point, feature: feature as u32, next: [index + 1; 2] });
        self.open.push(index);
    }

    #[inline]
    pub fn push_leaf(&mut self, vote: f64) {
        let index = self.attach(true);
        self.nodes.push(Node { value: vote, feature: 0, next: [index; 2] });
    }

    /// Links the next node to its parent, or starts a tree with it. Gives its index.
    #[inline]
    fn attach(&mut self, is_leaf: bool) -> u32 {
        let index = self.nodes.len() as u32;
        if std::mem::replace(&mut self.follows_leaf, is_leaf) {
            match self.open.pop() {
                Some(parent) => self.nodes[parent as usize].next[1] = index,
                None => self.roots.push(index),
            }
        }
        index
    }

    fn sieves(&self) -> Vec<Sieve> {
        let ends = self.roots.iter().skip(1).copied().chain([self.nodes.len() as u32]);
        let sieve = |(&root, end): (&u32, u32)| {
            // A tree of n leaves has 2n - 1 nodes. So has the part between a cut and its right side.
            let mut sieve = Sieve::new((end - root).div_ceil(2) as usize);
            for (index, node) in (root..end).zip(&self.nodes[root as usize..]) {
                match (node.next[1] - index) as usize / 2 {
                    0 => sieve.push_leaf(node.value),
                    leaves => sieve.push_cut(node.feature as usize, node.value, leaves),
                }
            }
            sieve
        };
        self.roots.iter().zip(ends).map(sieve).collect()
    }

    /// The leaf of each case. Cases step down together, so that their loads overlap.
    fn leaves(&self, root: u32, tile: &[Strip]) -> [u32; TILE] {
        let mut places = [root; TILE];
        loop {
            let mut moved = 0;
            for (case, place) in places.iter_mut().enumerate() {
                let node = &self.nodes[*place as usize];
                let next = node.next[usize::from(tile[node.feature as usize].0[case] > node.value)];
                moved |= next ^ *place;
                *place = next;
            }
            if moved == 0 {
                return places;
            }
        }
    }
}

#[simd]
fn vote<S: Simd>(simd: S, trees: &Trees, tile: &[Strip], votes: &mut [f64; TILE]) {
    if trees.nodes.len() <= trees.roots.len() * SIEVED_NODES_PER_LANE * S::f64s::LEN {
        for sieve in trees.sieves.get_or_init(|| trees.sieves()) {
            sieve.vote(simd, tile, votes);
        }
        return;
    }
    for &root in &trees.roots {
        for (votes, leaf) in votes.iter_mut().zip(trees.leaves(root, tile)) {
            *votes += trees.nodes[leaf as usize].value;
        }
    }
}

impl Model for Trees {
    fn work_per_case(&self) -> usize {
        100 * self.roots.len()
    }

    fn score_tiles(&self, tiles: &[Strip], scores: &mut [[f64; TILE]]) {
        let features = tiles.len() / scores.len();
        scores.as_flattened_mut().fill(self.prior);
        for (tile, votes) in tiles.chunks_exact(features).zip(&mut *scores) {
            dispatch!(Level::new(), simd => vote(simd, self, tile, votes));
        }
        let voters = (self.roots.len() + 1) as f64;
        for votes in scores.as_flattened_mut() {
            *votes = libm::log(*votes / (voters - *votes));
        }
    }

    fn arrays(&self) -> Arrays {
        let feature = |(index, node): (u32, &Node)| {
            if node.next[0] == index { LEAF } else { node.feature.into() }
        };
        Arrays::default()
            .with("prior", [self.prior])
            .with("features", (0..).zip(&self.nodes).map(feature))
            .with("values", self.nodes.iter().map(|node| node.value))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::{Purpose, Stream, below, stream};

    const FEATURES: usize = 40;

    /// Few distinct values, so that many cases lie on a cut point.
    fn value(random: &mut Stream) -> f64 {
        below(random, 6) as f64
    }

    fn grow(trees: &mut Trees, leaves: usize, random: &mut Stream) {
        if leaves == 1 {
            return trees.push_leaf(trees.nodes.len() as f64);
        }
        trees.push_cut(below(random, FEATURES), value(random));
        let left = 1 + below(random, leaves - 1);
        grow(trees, left, random);
        grow(trees, leaves - left, random);
    }

    #[test]
    fn sieves_find_the_leaves_that_walking_does() {
        let (random, mut trees) = (&mut stream(0, Purpose::Trees, &[]), Trees::new(0.5));
        for leaves in [1, 2, 63, 64, 65, 1, 128, 129, 700] {
            grow(&mut trees, leaves, random);
        }
        let sieves = trees.sieves();
        for level in crate::simd::levels().repeat(50) {
            let tile = [(); FEATURES].map(|()| Strip([(); TILE].map(|()| value(random))));
            for (sieve, &root) in sieves.iter().zip(&trees.roots) {
                let mut votes = [0.0; TILE];
                dispatch!(level, simd => sieve.vote(simd, &tile, &mut votes));
                assert_eq!(votes, trees.leaves(root, &tile).map(f64::from));
            }
        }
    }
}
