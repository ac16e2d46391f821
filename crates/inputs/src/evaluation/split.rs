//! One division of a subject into labelled and ranked rows, and a method's run on it.

use std::time::Instant;

use faultrank_core::{Silent, seeded};
use faultrank_stats::{apfd, detection_curve};
use rand::Rng;
use rand::seq::SliceRandom;

use super::results::StepTimes;
use crate::error::Error;
use crate::family::Family;
use crate::inputs::Inputs;
use crate::labels::{KnownLabels, Labels};
use crate::method::Method;
use crate::prioritiser::fitted::Prioritiser;
use crate::prioritiser::fitting::fit;
use crate::training::Training;

pub(super) struct Split {
    pub(super) labelled: KnownLabels,
    pub(super) ranked: KnownLabels,
    seed: u64,
}

pub(super) struct Run {
    pub(super) prioritiser: Prioritiser,
    pub(super) apfd: f64,
    pub(super) curve: Vec<f64>,
    pub(super) times: StepTimes,
}

impl Split {
    /// Labels whole groups at random, up to about `share` of the rows.
    pub(super) fn draw(
        inputs: &Inputs<'_>,
        labels: &Labels,
        share: f64,
        seed: u64,
        repeat: usize,
    ) -> Result<Self, Error> {
        let mut rng = seeded(seed, repeat as u64);
        let mut groups = inputs.groups_of(&inputs.all_rows()).members();
        groups.shuffle(&mut rng);
        let mut is_labelled = vec![false; inputs.rows()];
        let mut wanted = share * inputs.rows() as f64;
        for rows in groups {
            // A group is taken if that comes nearer to the share than leaving it.
            if wanted > rows.len() as f64 / 2.0 {
                wanted -= rows.len() as f64;
                for row in rows {
                    is_labelled[row] = true;
                }
            }
        }
        let side = |labelled: bool| {
            KnownLabels::new(inputs, &labels.only(|row| is_labelled[row] == labelled))
        };
        Ok(Self { labelled: side(true)?, ranked: side(false)?, seed: rng.random() })
    }

    /// Whether every method can learn from one side and be judged on the other.
    pub(super) fn is_usable(&self) -> bool {
        (1..self.labelled.rows.len()).contains(&self.labelled.mistakes())
            && self.ranked.mistakes() > 0
    }

    pub(super) fn run(
        &self,
        inputs: &Inputs<'_>,
        method: &Method,
        families: &[Family],
    ) -> Result<Run, Error> {
        let start = Instant::now();
        let training = Training {
            inputs,
            known: &self.labelled,
            families,
            seed: self.seed,
            progress: &Silent,
        };
        let (prioritiser, feature_time) = fit(training, method, None)?;
        let fitted = start.elapsed();
        let scores = prioritiser.raw_scores(inputs, &self.ranked.rows, &Silent)?.scores;
        let times = StepTimes {
            features: feature_time.as_secs_f64(),
            training: (fitted - feature_time).as_secs_f64(),
            ranking: (start.elapsed() - fitted).as_secs_f64(),
        };
        let found = detection_curve(&self.ranked.is_mistake, &scores)?;
        let curve = (0..=100).map(|percent| found[(percent * scores.len() + 50) / 100]).collect();
        Ok(Run { prioritiser, apfd: apfd(&self.ranked.is_mistake, &scores)?, curve, times })
    }
}
