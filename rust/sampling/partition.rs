//! Divides a pool into training and held-out cases, without replacement.

use fearless_simd::{Level, Simd, dispatch};
use fearless_simd_macros::simd;
use rand::RngExt;
use rand::seq::index;

use super::pool::{Patient, Pool, Selection};
use crate::random::{Stream, below};

#[derive(Default)]
pub struct Partition([Shuffle; 2]);

/// One class, with some cases swapped to the front. Only the smaller side need move, and the
/// same few swaps divide the class's scores.
#[derive(Default)]
struct Shuffle {
    order: Vec<u32>,
    /// Step i exchanged places i and `swaps[i]`.
    swaps: Vec<u32>,
    front_trains: bool,
}

impl Partition {
    pub fn new(pool: &Pool, sizes: [usize; 2], random: &mut Stream) -> Self {
        let mut partition = Partition::default();
        partition.redraw(pool, sizes, random);
        partition
    }

    /// Trains on every case.
    pub fn whole(pool: &Pool) -> Self {
        let all = |count| Shuffle { order: (0..count as u32).collect(), ..Shuffle::default() };
        Partition(pool.counts().map(all))
    }

    /// Draws `sizes` training cases, or whole patients who hold that many on average.
    pub fn redraw(&mut self, pool: &Pool, sizes: [usize; 2], random: &mut Stream) {
        let counts = pool.counts();
        let sizes = [0, 1].map(|class| sizes[class].min(counts[class]));
        let by_patient = pool.strata().map(|strata| draw_patients(strata, counts, sizes, random));
        for (class, shuffle) in self.0.iter_mut().enumerate() {
            let (count, size) = (counts[class], sizes[class]);
            dispatch!(Level::new(), simd => reset(simd, shuffle, count));
            shuffle.front_trains = by_patient.is_some() || 2 * size <= count;
            match &by_patient {
                Some(cases) => shuffle.swaps.extend(&cases[class]),
                None => {
                    // A copy of the stream can stay in registers.
                    let mut local = random.clone();
                    shuffle.swaps.resize(size.min(count - size), 0);
                    for (i, other) in shuffle.swaps.iter_mut().enumerate() {
                        *other = (i + below(&mut local, count - i)) as u32;
                    }
                    *random = local;
                }
            }
            replay(&shuffle.swaps, &mut shuffle.order);
        }
    }

    pub fn training(&self) -> Selection<'_> {
        [0, 1].map(|class| self.0[class].sides()[0])
    }

    pub fn held_out(&self) -> Selection<'_> {
        [0, 1].map(|class| self.0[class].sides()[1])
    }

    /// Reorders one value per case of a class into the training and the held-out values.
    pub fn divide<'a, T>(&self, class: usize, values: &'a mut [T]) -> [&'a mut [T]; 2] {
        let shuffle = &self.0[class];
        replay(&shuffle.swaps, values);
        let (front, back) = values.split_at_mut(shuffle.swaps.len());
        if shuffle.front_trains { [front, back] } else { [back, front] }
    }
}

impl Shuffle {
    fn sides(&self) -> [&[u32]; 2] {
        let (front, back) = self.order.split_at(self.swaps.len());
        if self.front_trains { [front, back] } else { [back, front] }
    }
}

#[simd]
fn reset<S: Simd>(_: S, shuffle: &mut Shuffle, count: usize) {
    shuffle.order.resize(count, 0);
    shuffle.order.iter_mut().zip(0..).for_each(|(place, case)| *place = case);
    shuffle.swaps.clear();
}

fn replay<T>(swaps: &[u32], values: &mut [T]) {
    for (place, &other) in swaps.iter().enumerate() {
        values.swap(place, other as usize);
    }
}

/// The cases of a stratified sample of patients, in ascending order, which makes them their own
/// swaps. The number of patients is fixed first: stopping at a number of cases would favour some
/// patients by their size. Each side keeps a patient of each class where there are two.
fn draw_patients(
    strata: &[Vec<Patient>; 3],
    counts: [usize; 2],
    sizes: [usize; 2],
    random: &mut Stream,
) -> [Vec<u32>; 2] {
    let mut cases = Patient::default();
    let mut take = |patients: &[Patient], share: f64, least: usize, spare: usize| {
        let wanted = (share * patients.len() as f64 + random.random::<f64>()) as usize;
        let taken = wanted.max(least).min(patients.len().saturating_sub(spare));
        for patient in index::sample(random, patients.len(), taken) {
            (0..2).for_each(|class| cases[class].extend(&patients[patient][class]));
        }
        taken
    };
    let mixed = &strata[2];
    let share = |class: usize| sizes[class] as f64 / counts[class].max(1) as f64;
    let (mixed_share, keep) = (share(0).min(share(1)), usize::from(mixed.len() > 1));
    let mixed_taken = take(mixed, mixed_share, keep, keep);
    for class in 0..2 {
        let pure: usize = strata[class].iter().map(|patient| patient[class].len()).sum();
        let lacking = sizes[class] as f64 - mixed_share * (counts[class] - pure) as f64;
        let (least, spare) = (mixed_taken == 0, mixed_taken == mixed.len());
        take(&strata[class], lacking / pure.max(1) as f64, least.into(), spare.into());
    }
    cases.iter_mut().for_each(|class| class.sort_unstable());
    cases
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::{Purpose, stream};

    #[test]
    fn every_case_trains_equally_often_and_scores_follow_their_cases() {
        let pool = Pool::new(1, [vec![0.0; 10], vec![0.0; 7]]);
        let (mut random, mut trained) = (stream(0, Purpose::Partition, &[]), [[0.0; 10]; 2]);
        for _ in 0..20_000 {
            let partition = Partition::new(&pool, [3, 6], &mut random);
            for (class, count) in [10, 7].into_iter().enumerate() {
                let mut positions: Vec<u32> = (0..count).collect();
                let [training, held_out] = partition.divide(class, &mut positions);
                assert_eq!(training, partition.training()[class]);
                assert_eq!(held_out, partition.held_out()[class]);
                training.iter().for_each(|&case| trained[class][case as usize] += 1.0 / 20_000.0);
            }
        }
        assert!(trained[0].iter().all(|share: &f64| (share - 0.3).abs() < 0.015));
        assert!(trained[1][..7].iter().all(|share| (share - 6.0 / 7.0).abs() < 0.015));
    }

    #[test]
    fn patients_stay_whole_and_sizes_hold_on_average() {
        let mut random = stream(1, Purpose::Partition, &[]);
        let groups: Vec<u32> = (0..300).map(|_| below(&mut random, 90) as u32).collect();
        let labels: Vec<bool> =
            groups.iter().map(|&id| id < 20 || random.random_bool(0.2)).collect();
        let ids: Vec<f64> = groups.iter().map(|&id| id.into()).collect();
        let pool = Pool::from_table(&ids, &labels, Some(&groups));
        let patients = |cases: Selection| -> Vec<f64> {
            let side = pool.subset(cases);
            [side.values(0), side.values(1)].concat()
        };
        let mut mean_sizes = [0.0; 2];
        for _ in 0..2000 {
            let partition = Partition::new(&pool, [70, 50], &mut random);
            let (training, held_out) =
                (patients(partition.training()), patients(partition.held_out()));
            assert_eq!(training.len() + held_out.len(), 300);
            assert!(training.iter().all(|id| !held_out.contains(id)));
            (0..2).for_each(|c| mean_sizes[c] += partition.training()[c].len() as f64 / 2000.0);
        }
        assert!((mean_sizes[0] - 70.0).abs() < 1.0 && (mean_sizes[1] - 50.0).abs() < 1.0);
    }
}
