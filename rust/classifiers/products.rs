//! The sum of x x' over some cases. They go two at a time, so that few features still fill a vector.

use std::cell::Cell;

use fearless_simd::{f64x2, f64x4, f64x8, prelude::*};
use fearless_simd_macros::simd;

/// The quads whose products are summed before moving on, so that they stay in the nearest cache.
const PANEL_QUADS: usize = 768;

#[derive(Clone, Copy, Default)]
#[repr(align(32))]
pub struct Quad(pub [f64; 4]);

/// One quad of two cases, with each feature's two values side by side.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Paired([f64; 8]);

thread_local! {
    /// Kept between fits, because clearing it takes as long as a small fit's products do.
    static PANEL: Cell<Vec<Paired>> = const { Cell::new(Vec::new()) };
}

/// Adds to the lower triangle of `sums` the products of `cases`, which are rows of `width` quads.
#[simd]
pub fn add<S: Simd>(simd: S, quads: &[Quad], width: usize, cases: &[u32], sums: &mut [f64]) {
    // AVX-512 has four times the room in its registers.
    let is_roomy = S::f64s::LEN == 8;
    for cases in cases.chunks(2 * (PANEL_QUADS / (2 * width)).max(1)) {
        match width {
            1 => add_narrow::<S, 1, 1>(simd, quads, cases, sums, &mut []),
            2 if is_roomy => add_narrow::<S, 2, 2>(simd, quads, cases, sums, &mut []),
            _ => add_in_blocks(simd, quads, width, cases, sums, if is_roomy { 4 } else { 1 }),
        }
    }
}

/// For rows of `W` quads, of which the first `BANDS` have products that all fit in registers. If
/// that leaves some quads, the paired rows go to `panel`.
#[inline(always)]
fn add_narrow<S: Simd, const W: usize, const BANDS: usize>(
    simd: S,
    quads: &[Quad],
    cases: &[u32],
    sums: &mut [f64],
    panel: &mut [Paired],
) {
    let (rows, blank) = (quads.as_chunks::<W>().0, [Quad::default(); W]);
    let mut blocks = [[[f64x8::splat(simd, 0.0); 4]; W]; BANDS];
    for (at, two) in cases.chunks(2).enumerate() {
        let second = two.get(1).map_or(&blank, |&case| &rows[case as usize]);
        let mut row = [f64x8::splat(simd, 0.0); W];
        for quad in 0..W {
            row[quad] = paired(simd, &rows[two[0] as usize][quad], &second[quad]);
        }
        if BANDS < W {
            for (pair, quad) in panel.as_chunks_mut::<W>().0[at].iter_mut().zip(row) {
                quad.store_array(&mut pair.0);
            }
        }
        for across in 0..BANDS {
            let left = spread(simd, &row[across].to_array());
            for down in 0..W {
                if down >= across {
                    multiply(&mut blocks[across][down], left, row[down]);
                }
            }
        }
    }
    for (across, band) in blocks.into_iter().enumerate() {
        for (down, block) in band.into_iter().enumerate() {
            if down >= across {
                store(simd, block, W, [across, down], sums);
            }
        }
    }
}

/// For longer rows, which are paired once and then multiplied up to `most` quads at a time.
#[inline(always)]
fn add_in_blocks<S: Simd>(
    simd: S,
    quads: &[Quad],
    width: usize,
    cases: &[u32],
    sums: &mut [f64],
    most: usize,
) {
    let (mut kept, needed) = (PANEL.take(), cases.len().div_ceil(2) * width);
    kept.resize(kept.len().max(needed), Paired([0.0; 8]));
    let panel = &mut kept[..needed];
    // Where it fits in registers, the first quad's products fill the wait for the cases.
    let is_fused = (3..=most).contains(&width);
    match width {
        3 if is_fused => add_narrow::<S, 3, 1>(simd, quads, cases, sums, panel),
        4 if is_fused => add_narrow::<S, 4, 1>(simd, quads, cases, sums, panel),
        _ => pair_rows(simd, quads, width, cases, panel),
    }
    for across in usize::from(is_fused)..width {
        for down in (across..width).step_by(most) {
            match (width - down).min(most) {
                1 => add_blocks::<S, 1>(simd, panel, width, [across, down], sums),
                2 => add_blocks::<S, 2>(simd, panel, width, [across, down], sums),
                3 => add_blocks::<S, 3>(simd, panel, width, [across, down], sums),
                _ => add_blocks::<S, 4>(simd, panel, width, [across, down], sums),
            }
        }
    }
    PANEL.set(kept);
}

#[inline(always)]
fn pair_rows<S: Simd>(simd: S, quads: &[Quad], width: usize, cases: &[u32], panel: &mut [Paired]) {
    let row = |case: u32| &quads[case as usize * width..][..width];
    for (pairs, two) in panel.chunks_exact_mut(width).zip(cases.chunks(2)) {
        let firsts = pairs.iter_mut().zip(row(two[0]));
        if let Some(&second) = two.get(1) {
            for ((pair, first), second) in firsts.zip(row(second)) {
                paired(simd, first, second).store_array(&mut pair.0);
            }
        } else {
            for (pair, first) in firsts {
                paired(simd, first, &Quad::default()).store_array(&mut pair.0);
            }
        }
    }
}

/// Adds the products of quad `across` with `N` quads from `down` on.
#[inline(always)]
fn add_blocks<S: Simd, const N: usize>(
    simd: S,
    panel: &[Paired],
    width: usize,
    [across, down]: [usize; 2],
    sums: &mut [f64],
) {
    let mut blocks = [[f64x8::splat(simd, 0.0); 4]; N];
    for row in panel.chunks_exact(width) {
        let left = spread(simd, &row[across].0);
        for (block, right) in blocks.iter_mut().zip(&row[down..][..N]) {
            multiply(block, left, f64x8::load_array_ref(simd, &right.0));
        }
    }
    for (n, block) in blocks.into_iter().enumerate() {
        store(simd, block, width, [across, down + n], sums);
    }
}

/// The products of one quad with another: four columns, with the two cases still apart.
type Block<S> = [f64x8<S>; 4];

#[inline(always)]
fn paired<S: Simd>(simd: S, first: &Quad, second: &Quad) -> f64x8<S> {
    let (front, back) = f64x4::load_array(simd, first.0).interleave(second.0);
    front.combine(back)
}

/// Each feature's two values, repeated to fill a vector.
#[inline(always)]
fn spread<S: Simd>(simd: S, pair: &[f64; 8]) -> Block<S> {
    let mut features = [f64x8::splat(simd, 0.0); 4];
    for (feature, two) in features.iter_mut().zip(pair.as_chunks().0) {
        *feature = f64x8::block_splat(f64x2::load_array_ref(simd, two));
    }
    features
}

#[inline(always)]
fn multiply<S: Simd>(block: &mut Block<S>, left: Block<S>, right: f64x8<S>) {
    for (sum, feature) in block.iter_mut().zip(left) {
        *sum = right.mul_add(feature, *sum);
    }
}

#[inline(always)]
fn store<S: Simd>(
    simd: S,
    block: Block<S>,
    width: usize,
    [across, down]: [usize; 2],
    sums: &mut [f64],
) {
    for (i, column) in block.into_iter().enumerate() {
        let total = &mut sums.as_chunks_mut().0[(4 * across + i) * width + down];
        let (front, back) = column.split();
        let (first, second) = front.deinterleave(back);
        *total = *(first + second + f64x4::load_array(simd, *total));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use fearless_simd::dispatch;

    #[test]
    fn every_processor_gives_the_exact_sums_of_whole_numbers() {
        for (width, count) in
            [(1, 1), (1, 901), (2, 7), (3, 301), (4, 2), (4, 9), (5, 33), (11, 75)]
        {
            let value = |case: usize, feature: usize| ((7 * case + feature * feature) % 13) as f64;
            let quad =
                |at: usize| Quad([0, 1, 2, 3].map(|i| value(at / width, at % width * 4 + i)));
            let quads = Vec::from_iter((0..50 * width).map(quad));
            let cases = Vec::from_iter((0..count).map(|i| i * i % 50));
            for level in crate::simd::levels() {
                let (size, mut sums) = (4 * width, vec![0.0; 16 * width * width]);
                dispatch!(level, simd => add(simd, &quads, width, &cases, &mut sums));
                for (i, j) in (0..size).flat_map(|i| (0..=i).map(move |j| (i, j))) {
                    let terms = cases.iter().map(|&c| value(c as usize, i) * value(c as usize, j));
                    assert_eq!(sums[j * size + i], terms.sum::<f64>());
                }
            }
        }
    }
}
