//! A few scores in order, from which to choose a pivot and judge the spread of the rest.

use fearless_simd::{f64x8, prelude::*};

const SIZE: usize = 16;

pub struct Sample([f64; SIZE]);

impl Sample {
    #[inline(always)]
    pub fn of<S: Simd>(simd: S, scores: &[f64]) -> Self {
        let mut drawn = [0.0; SIZE];
        for (i, score) in drawn.iter_mut().enumerate() {
            *score = scores[(2 * i + 1) * scores.len() / (2 * SIZE)];
        }
        // Sorting by counting has no branch to mispredict. Ties leave gaps, which are then filled.
        let [front, back] = [0, 8].map(|i| f64x8::from_slice(simd, &drawn[i..i + 8]));
        let mut sorted = [f64::NEG_INFINITY; SIZE];
        for score in drawn {
            let below = front.simd_lt(score).to_bitmask() << 8 | back.simd_lt(score).to_bitmask();
            sorted[below.count_ones() as usize % SIZE] = score;
        }
        for i in 1..SIZE {
            sorted[i] = if sorted[i] > sorted[i - 1] { sorted[i] } else { sorted[i - 1] };
        }
        Self(sorted)
    }

    #[inline(always)]
    pub fn median(&self) -> f64 {
        self.0[SIZE / 2]
    }

    /// The centre and half-width of the bulk of the scores, unless they look tied or clumped.
    #[inline(always)]
    pub fn smooth_bulk(&self) -> Option<(f64, f64)> {
        let sorted = &self.0;
        let (low, high) = (sorted[1] + sorted[2], sorted[SIZE - 2] + sorted[SIZE - 3]);
        let (centre, half_width) = ((high + low) / 4.0, (high - low) / 4.0);
        let spread = |step: usize, least: f64| {
            (step..SIZE).fold(true, |all, i| all & (sorted[i] - sorted[i - step] > least))
        };
        (spread(1, 0.0) & spread(4, half_width / 40.0)).then_some((centre, half_width))
    }
}
