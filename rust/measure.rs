//! The area that a trial reports for its training and its held-out scores.

use crate::binormal::{self, Degenerate};
use crate::ranking::Ranker;

/// The negative and the positive scores.
pub type Scores<'a> = [&'a mut [f64]; 2];

pub struct Measure {
    binormal: bool,
    ranker: Ranker,
}

impl Measure {
    /// Mann-Whitney's AUC, or the binormal Az.
    pub fn new(binormal: bool) -> Self {
        Measure { binormal, ranker: Ranker::default() }
    }

    /// How many of the values from `areas` say something.
    pub fn values(&self) -> usize {
        2 + usize::from(self.binormal)
    }

    /// The two areas, and 1 if either had no binormal fit. All NaN if a score is NaN.
    ///
    /// Scores without a fit keep their Mann-Whitney area, which is where the fit tends under
    /// perfect separation. Dropping them would drop the best fits.
    pub fn areas(&mut self, sides: [Scores; 2]) -> [f64; 3] {
        let mut degenerate = false;
        let areas = sides.map(|[negatives, positives]| {
            if self.binormal {
                match binormal::fit(&mut self.ranker, negatives, positives) {
                    Ok(fit) => return Some(fit.az()),
                    Err(Degenerate::Unranked) => return None,
                    Err(_) => degenerate = true,
                }
            }
            self.ranker.auc(negatives, positives)
        });
        match areas {
            [Some(training), Some(held_out)] => [training, held_out, degenerate.into()],
            _ => [f64::NAN; 3],
        }
    }
}
