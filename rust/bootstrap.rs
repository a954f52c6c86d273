//! Bootstrap replicates of the AUC. Scores are ranked once; a resample only recounts their runs.
//!
//! The draws depend on the seed, the class sizes and the groups alone, so two markers of the same
//! cases meet the same resamples.

use rand::Rng;

use crate::interrupt::{Interrupt, Interrupted};
use crate::random::{Purpose, Stream, stream};
use crate::ranking::case_runs;

/// About a millisecond of work.
const CASES_PER_POLL: usize = 1 << 19;

/// Draws each class apart. `placements` are those of the negatives, then of the positives.
pub fn of_cases(
    placements: [Vec<u32>; 2],
    resamples: usize,
    seed: u64,
    interrupt: Interrupt,
) -> Result<Vec<f64>, Interrupted> {
    let (n_runs, [negatives, positives]) = case_runs(placements);
    let twice_pairs = 2.0 * negatives.len() as f64 * positives.len() as f64;
    let mut counts = vec![0u32; n_runs];
    repeat(resamples, negatives.len() + positives.len(), seed, interrupt, |random| {
        let counts = counts.as_mut_slice();
        counts.fill(0);
        resample(random, &negatives, |&run| counts[run as usize] += 1);
        counts_to_placements(counts);
        let mut twice_wins = 0;
        resample(random, &positives, |&run| twice_wins += u64::from(counts[run as usize]));
        twice_wins as f64 / twice_pairs
    })
}

/// Draws whole groups: each class apart, unless some group has both.
/// `groups` numbers the group of each negative, then of each positive, from 0.
pub fn of_groups(
    placements: [Vec<u32>; 2],
    groups: [&[u32]; 2],
    resamples: usize,
    seed: u64,
    interrupt: Interrupt,
) -> Result<Vec<f64>, Interrupted> {
    let (n_runs, runs) = case_runs(placements);
    let n_groups = groups.into_iter().flatten().max().map_or(0, |&last| last as usize + 1);
    let mut classes_held = vec![0; n_groups];
    for (class, groups) in groups.into_iter().enumerate() {
        groups.iter().for_each(|&group| classes_held[group as usize] |= 1 << class);
    }
    let holding = |classes| (0..n_groups).filter(|&g| classes_held[g] == classes).collect();
    let strata: Vec<Vec<usize>> = if classes_held.contains(&0b11) {
        vec![(0..n_groups).collect()]
    } else {
        vec![holding(0b01), holding(0b10)]
    };

    let (mut drawn, mut counts) = (vec![0u64; n_groups], vec![0u64; n_runs]);
    repeat(resamples, runs[0].len() + runs[1].len(), seed, interrupt, |random| {
        loop {
            drawn.fill(0);
            for stratum in &strata {
                resample(random, stratum, |&group| drawn[group] += 1);
            }
            let weighted = |class: usize| {
                let weights = groups[class].iter().map(|&group| drawn[group as usize]);
                runs[class].iter().map(|&run| run as usize).zip(weights)
            };
            counts.fill(0);
            weighted(0).for_each(|(run, weight)| counts[run] += weight);
            let negatives = counts_to_placements(&mut counts);
            let (mut twice_wins, mut positives) = (0, 0);
            for (run, weight) in weighted(1) {
                twice_wins += weight * counts[run];
                positives += weight;
            }
            // A resample without one of the classes is drawn again.
            if negatives > 0 && positives > 0 {
                break twice_wins as f64 / (2.0 * negatives as f64 * positives as f64);
            }
        }
    })
}

fn repeat(
    resamples: usize,
    cases: usize,
    seed: u64,
    interrupt: Interrupt,
    mut replicate: impl FnMut(&mut Stream) -> f64,
) -> Result<Vec<f64>, Interrupted> {
    let mut random = stream(seed, Purpose::Bootstrap, &[]);
    let mut aucs = vec![0.0; resamples];
    for batch in aucs.chunks_mut(CASES_PER_POLL.div_ceil(cases)) {
        interrupt()?;
        batch.fill_with(|| replicate(&mut random));
    }
    Ok(aucs)
}

/// Turns the negatives in each run into the placement of a positive there, and returns their sum.
#[inline(always)]
fn counts_to_placements<T: Copy + Default + std::ops::Add<Output = T>>(counts: &mut [T]) -> T {
    counts.iter_mut().fold(T::default(), |below, count| {
        let not_above = below + *count;
        *count = below + not_above;
        not_above
    })
}

/// Visits as many items as there are, drawn with replacement.
#[inline(always)]
fn resample<T>(random: &mut Stream, items: &[T], visit: impl FnMut(&T)) {
    // A 64-bit word gives several draws. Using at most 48 of its bits keeps the bias under 2^-16.
    match items.len() {
        ..=0x1000 => draw::<4, T>(random, items, visit),
        0x1001..=0x100_0000 => draw::<2, T>(random, items, visit),
        _ => draw::<1, T>(random, items, visit),
    }
}

#[inline(always)]
fn draw<const PER_WORD: usize, T>(stream: &mut Stream, items: &[T], mut visit: impl FnMut(&T)) {
    let mut random = stream.clone(); // so that it stays in registers
    let mut from_one_word = |draws: usize| {
        let mut fraction = random.next_u64();
        for _ in 0..draws {
            let product = u128::from(fraction) * items.len() as u128;
            visit(&items[(product >> 64) as usize]);
            fraction = product as u64;
        }
    };
    for _ in 0..items.len() / PER_WORD {
        from_one_word(PER_WORD);
    }
    from_one_word(items.len() % PER_WORD);
    *stream = random;
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_resample_of_three_items_is_equally_likely() {
        let (mut random, mut seen) = (stream(0, Purpose::Bootstrap, &[]), [0.0f64; 27]);
        for _ in 0..27_000 {
            let mut outcome = 0;
            resample(&mut random, &[0, 1, 2], |item| outcome = 3 * outcome + item);
            seen[outcome] += 1.0;
        }
        let chi_square: f64 = seen.iter().map(|count| (count - 1000.0).powi(2) / 1000.0).sum();
        assert!(chi_square < 54.05, "{chi_square}"); // the 99.9% point for 26 degrees of freedom
    }

    #[test]
    fn a_resample_is_as_large_as_the_sample() {
        for n in [0, 1, 7, 4096, 4097, 70_001] {
            let mut visits = 0;
            resample(&mut stream(0, Purpose::Bootstrap, &[]), &vec![(); n], |()| visits += 1);
            assert_eq!(visits, n);
        }
    }
}
