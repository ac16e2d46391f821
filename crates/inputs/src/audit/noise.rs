//! How true classes turn into given labels, fitted by expectation-maximisation (Dawid and Skene,
//! 1979, with one annotator).
//!
//! A row's true class is k with probability πₖ = softmax(β · logits)ₖ, and class k gets label y
//! with probability T[k, y]. So P(class k | label y) ∝ πₖ T[k, y]. The inverse temperature β is called
//! the *power*, since it raises the probabilities to that power. T is the transition matrix.
//!
//! Each row of T has a Dirichlet prior, centred on a common rate of wrong labels that are spread
//! over the other classes as all labels are.

use super::shortlist::{REST, SLOTS, Shortlists};

/// The rate of wrong labels that a fit starts from.
const FIRST_RATE: f64 = 0.1;
/// The prior's rate is held this far from 0 and 1. At 0, no evidence could move T any more.
const LOWEST_RATE: f64 = 0.02;

/// The model for some of the labelled rows. It keeps only the *cells* of T that those rows can reach,
/// which with many classes are few of all.
pub(super) struct NoiseModel<'a> {
    shortlists: &'a Shortlists,
    positions: &'a [usize],
    /// For each of the positions, its slots' cells.
    of_rows: Vec<[u32; SLOTS]>,
    cells: Vec<Cell>,
    class_count: usize,
}

struct Cell {
    /// The true class, or the number of classes for those that a shortlist leaves out.
    class: u32,
    /// The share of the class's wrong labels that the prior puts here; `None` for its own label.
    share: Option<f32>,
}

/// A fitted T.
pub(super) struct Transitions {
    by_cell: Vec<f32>,
    /// The share of labels that it takes to be wrong.
    pub(super) rate: f64,
}

impl<'a> NoiseModel<'a> {
    /// `label_counts` is of all the labelled rows.
    pub(super) fn new(
        shortlists: &'a Shortlists,
        positions: &'a [usize],
        label_counts: &[usize],
    ) -> Self {
        let class_count = label_counts.len();
        // Each label's count is smoothed by 1.
        let total = (label_counts.iter().sum::<usize>() + class_count) as f32;
        let count = |class: usize| label_counts.get(class).map_or(0.0, |&count| count as f32 + 1.0);
        let mut by_label = vec![Vec::new(); class_count];
        for (index, &position) in positions.iter().enumerate() {
            by_label[shortlists.rows[position].classes[0] as usize].push(index);
        }

        let mut of_rows = vec![[0; SLOTS]; positions.len()];
        let mut cells = Vec::new();
        // Labels are taken in turn, so a class's cell is current if it was made since the turn began.
        let mut latest: Vec<Option<usize>> = vec![None; class_count + 1];
        for (label, indices) in by_label.iter().enumerate() {
            let first_of_label = cells.len();
            for &index in indices {
                let listed = &shortlists.rows[positions[index]].classes;
                for (slot, cell) in of_rows[index].iter_mut().enumerate() {
                    let class = if slot == REST { class_count } else { listed[slot] as usize };
                    if latest[class].is_none_or(|cell| cell < first_of_label) {
                        latest[class] = Some(cells.len());
                        let share = count(label) / (total - count(class));
                        let share = (class != label).then_some(share);
                        cells.push(Cell { class: class as u32, share });
                    }
                    *cell = latest[class].unwrap_or_default() as u32;
                }
            }
        }
        Self { shortlists, positions, of_rows, cells, class_count }
    }

    /// Fits T with β held fixed.
    pub(super) fn fit_transitions(&self, power: f32, prior_count: f64) -> Transitions {
        const STEPS: usize = 10;
        let probabilities = self.class_probabilities(power);
        let mut transitions = self.maximise(&vec![0.0; self.cells.len()], FIRST_RATE, prior_count);
        for _ in 0..STEPS {
            transitions = self.step(&probabilities, &transitions, prior_count);
        }
        transitions
    }

    /// Fits β together with T. Wrong labels make a classifier look less sure than it should be,
    /// and this tells the two apart.
    pub(super) fn fit_power(&self) -> f32 {
        const STEPS: usize = 30;
        /// Weaker than the prior for scoring: a mix-up that T cannot explain would lower β instead.
        const PRIOR_COUNT: f64 = 10.0;
        let mut power = 1.0;
        let mut transitions = self.maximise(&vec![0.0; self.cells.len()], FIRST_RATE, PRIOR_COUNT);
        for _ in 0..STEPS {
            let probabilities = self.class_probabilities(power);
            power = self.newton_step(power, &probabilities, &transitions);
            transitions = self.step(&probabilities, &transitions, PRIOR_COUNT);
        }
        power
    }

    /// The log-odds that the label at one of the positions is wrong, and the likeliest other class.
    pub(super) fn judge(
        &self,
        index: usize,
        power: f32,
        transitions: &Transitions,
    ) -> (f64, usize) {
        let row = &self.shortlists.rows[self.positions[index]];
        // Measured from the likeliest other class, so that no term underflows however sure the row is.
        let others: [f32; SLOTS] = std::array::from_fn(|slot| {
            let weight = faultrank_numeric::exp(power * (row.logits[slot] - row.logits[1]));
            self.shortlists.sizes[slot] * weight * transitions.of(self.of_rows[index][slot])
        });
        let mut likeliest = 1;
        for slot in 2..REST {
            if others[slot] > others[likeliest] {
                likeliest = slot;
            }
        }
        let ratio = others[1..].iter().sum::<f32>() / transitions.of(self.of_rows[index][0]);
        let log_odds = ratio.ln() + power * (row.logits[1] - row.logits[0]);
        (log_odds.into(), row.classes[likeliest] as usize)
    }

    /// π for each of the positions.
    fn class_probabilities(&self, power: f32) -> Vec<[f32; SLOTS]> {
        let rows = self.positions.iter().map(|&position| &self.shortlists.rows[position]);
        rows.map(|row| self.shortlists.softmax(row, power)).collect()
    }

    /// One round of expectation and maximisation of T.
    fn step(
        &self,
        probabilities: &[[f32; SLOTS]],
        old: &Transitions,
        prior_count: f64,
    ) -> Transitions {
        let mut counts = vec![0.0; self.cells.len()];
        let mut right = 0.0;
        for (probabilities, cells) in probabilities.iter().zip(&self.of_rows) {
            let posterior = old.posterior(probabilities, cells);
            right += f64::from(posterior[0]);
            for (&cell, share) in cells.iter().zip(posterior) {
                counts[cell as usize] += f64::from(share);
            }
        }
        self.maximise(&counts, 1.0 - right / self.positions.len() as f64, prior_count)
    }

    /// T's posterior mean, given the expected number of rows in each cell.
    fn maximise(&self, counts: &[f64], rate: f64, prior_count: f64) -> Transitions {
        let prior_rate = rate.clamp(LOWEST_RATE, 1.0 - LOWEST_RATE);
        let prior_rows = prior_count / prior_rate;
        let mut totals = vec![prior_rows; self.class_count + 1];
        for (cell, count) in self.cells.iter().zip(counts) {
            totals[cell.class as usize] += count;
        }
        let mean = |(cell, count): (&Cell, &f64)| {
            let prior = cell.share.map_or(1.0 - prior_rate, |share| prior_rate * f64::from(share));
            let is_unlisted = cell.class as usize == self.class_count;
            let posterior = (count + prior_rows * prior) / totals[cell.class as usize];
            (if is_unlisted { prior } else { posterior }) as f32
        };
        Transitions { by_cell: self.cells.iter().zip(counts).map(mean).collect(), rate }
    }

    /// A damped Newton step on ln β, towards the β that best predicts the rows' posteriors.
    fn newton_step(
        &self,
        power: f32,
        probabilities: &[[f32; SLOTS]],
        transitions: &Transitions,
    ) -> f32 {
        // A unit Gaussian prior at 1 keeps β finite when every label agrees with the logits.
        let mut gradient = 1.0 - f64::from(power);
        let mut curvature = 1.0;
        for (index, probabilities) in probabilities.iter().enumerate() {
            let logits = &self.shortlists.rows[self.positions[index]].logits;
            let posterior = transitions.posterior(probabilities, &self.of_rows[index]);
            let mean = dot(probabilities, logits);
            gradient += f64::from(dot(&posterior, logits) - mean);
            curvature += f64::from(dot(probabilities, &logits.map(|logit| (logit - mean).powi(2))));
        }
        let step = gradient / curvature / f64::from(power);
        power * faultrank_numeric::exp(step.clamp(-0.5, 0.5) as f32)
    }
}

impl Transitions {
    fn of(&self, cell: u32) -> f32 {
        self.by_cell[cell as usize]
    }

    /// P(class | label) for a row's slots.
    #[inline]
    fn posterior(&self, probabilities: &[f32; SLOTS], cells: &[u32; SLOTS]) -> [f32; SLOTS] {
        let joint: [f32; SLOTS] =
            std::array::from_fn(|slot| probabilities[slot] * self.of(cells[slot]));
        let scale = joint.iter().sum::<f32>().recip();
        joint.map(|share| share * scale)
    }
}

fn dot(a: &[f32; SLOTS], b: &[f32; SLOTS]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

#[cfg(test)]
mod tests {
    use faultrank_core::{Silent, seeded};
    use ndarray::{Array2, s};
    use rand::Rng;

    use super::super::sources::Labelled;
    use super::*;

    #[test]
    fn the_fit_recovers_a_planted_power_and_rate() {
        const ROWS: usize = 6000;
        let mut rng = seeded(3, 0);
        let logits = Array2::from_shape_simple_fn((ROWS, 4), || rng.random_range(-3.0_f64..3.0));
        // The true class follows twice the logits, and a fifth of labels go to the next class.
        let mut label = |row: usize| {
            let mut noisy = |class| 2.0 * logits[(row, class)] - (-rng.random::<f64>().ln()).ln();
            let utilities = [0, 1, 2, 3].map(&mut noisy);
            let class = (0..4).max_by(|&a, &b| utilities[a].total_cmp(&utilities[b])).unwrap();
            (class + usize::from(rng.random_bool(0.2))) % 4
        };
        let rows: Vec<usize> = (0..ROWS).collect();
        let given = rows.iter().map(|&row| label(row)).collect();
        let labelled = Labelled { rows: rows.clone(), given, groups: None, class_count: 4 };
        let probabilities = |range| logits.slice(s![range, ..]).mapv(f64::exp);
        let shortlists = Shortlists::new(&labelled, &probabilities, &Silent).unwrap();

        let model = NoiseModel::new(&shortlists, &rows, &labelled.counts());
        let power = model.fit_power();
        // The prior expects some noise in every cell, and a little more sharpness makes room for it.
        assert!((1.9..2.4).contains(&power), "{power}");
        let rate = model.fit_transitions(power, 10.0).rate;
        assert!((rate - 0.2).abs() < 0.02, "{rate}");
    }
}
