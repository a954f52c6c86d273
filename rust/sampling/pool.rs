//! The cases of one experiment, which splitters divide into training and held-out cases.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use super::layout::Layout;

/// Some of a pool's cases: for each class, their positions in it.
pub type Selection<'a> = [&'a [u32]; 2];

/// The positions of one patient's cases in each class.
pub type Patient = [Vec<u32>; 2];

pub struct Pool {
    features: usize,
    /// For each class, case after case. NaN is a missing value.
    values: [Vec<f64>; 2],
    counts: [usize; 2],
    has_missing: bool,
    /// The patient of each case, if cases are grouped.
    groups: Option<[Vec<u32>; 2]>,
    strata: OnceLock<[Vec<Patient>; 3]>,
    layout: OnceLock<Layout>,
}

impl Pool {
    pub fn new(features: usize, values: [Vec<f64>; 2]) -> Self {
        let any_nan = |class: &Vec<f64>| class.iter().fold(false, |any, x| any | x.is_nan());
        let has_missing = values.iter().any(any_nan);
        let (strata, layout) = Default::default();
        let counts = values.each_ref().map(|class| class.len() / features);
        Pool { features, values, counts, has_missing, groups: None, strata, layout }
    }

    /// Sorts a row-major table into classes. Each class keeps the order of its rows.
    pub fn from_table(table: &[f64], labels: &[bool], groups: Option<&[u32]>) -> Self {
        let features = table.len() / labels.len();
        let values = by_class(table, features, labels);
        Pool { groups: groups.map(|ids| by_class(ids, 1, labels)), ..Pool::new(features, values) }
    }

    pub fn subset(&self, cases: Selection) -> Self {
        let values = [0, 1].map(|class| gather(&self.values[class], self.features, cases[class]));
        let groups = self.groups.as_ref().map(|ids| [0, 1].map(|c| gather(&ids[c], 1, cases[c])));
        Pool { groups, ..Pool::new(self.features, values) }
    }

    /// The same cases with other features.
    pub fn with_values(&self, features: usize, values: [Vec<f64>; 2]) -> Self {
        Pool { groups: self.groups.clone(), ..Pool::new(features, values) }
    }

    /// For values that lie about 0, which spares the search for a centre.
    pub fn centred(self) -> Self {
        Pool { layout: Layout::about(vec![0.0; self.features]).into(), ..self }
    }

    pub fn with_groups(self, groups: Option<[Vec<u32>; 2]>) -> Self {
        Pool { groups, strata: OnceLock::new(), ..self }
    }

    pub fn features(&self) -> usize {
        self.features
    }

    pub fn counts(&self) -> [usize; 2] {
        self.counts
    }

    pub fn has_missing(&self) -> bool {
        self.has_missing
    }

    pub fn values(&self, class: usize) -> &[f64] {
        &self.values[class]
    }

    #[inline]
    pub fn case(&self, class: usize, position: u32) -> &[f64] {
        &self.values[class][position as usize * self.features..][..self.features]
    }

    pub fn layout(&self) -> &Layout {
        self.layout.get_or_init(|| Layout::new(self))
    }

    pub fn is_grouped(&self) -> bool {
        self.groups.is_some()
    }

    /// The number of a case's patient. Without groups, each case is a patient of its own.
    #[inline]
    pub fn patient(&self, class: usize, position: u32) -> u32 {
        match &self.groups {
            Some(groups) => groups[class][position as usize],
            None => 2 * position + class as u32,
        }
    }

    /// The patients with only negative cases, with only positive cases, and with both.
    pub fn strata(&self) -> &[Vec<Patient>; 3] {
        self.strata.get_or_init(|| {
            let mut patients = BTreeMap::<u32, Patient>::new();
            for (class, count) in self.counts().into_iter().enumerate() {
                for position in 0..count as u32 {
                    patients.entry(self.patient(class, position)).or_default()[class]
                        .push(position);
                }
            }
            let mut strata: [Vec<Patient>; 3] = Default::default();
            for patient in patients.into_values() {
                let only = (0..2).find(|class| patient[1 - class].is_empty());
                strata[only.unwrap_or(2)].push(patient);
            }
            strata
        })
    }
}

fn by_class<T: Copy>(rows: &[T], width: usize, labels: &[bool]) -> [Vec<T>; 2] {
    let positives = labels.iter().filter(|&&label| label).count();
    let mut classes = [labels.len() - positives, positives].map(|n| Vec::with_capacity(n * width));
    for (row, &label) in rows.chunks_exact(width).zip(labels) {
        classes[usize::from(label)].extend_from_slice(row);
    }
    classes
}

fn gather<T: Copy>(rows: &[T], width: usize, positions: &[u32]) -> Vec<T> {
    let mut gathered = Vec::with_capacity(positions.len() * width);
    for &position in positions {
        gathered.extend_from_slice(&rows[position as usize * width..][..width]);
    }
    gathered
}
