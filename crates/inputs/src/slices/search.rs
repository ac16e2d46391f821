//! Tests each candidate slice against the other inputs.
//!
//! The test is Fisher's, one-sided, on the effective counts of the labels. Each kind of slice gets
//! an equal part of the level, which Bonferroni's correction divides among its slices. Thousands of
//! words therefore do not blunt the test of ten classes.

use std::collections::BTreeMap;

use faultrank_core::Progress;
use faultrank_stats::{
    EffectiveSample, Observation, binomial_tail, effective_sample, hypergeometric_tail,
    proportion_interval,
};

use super::clusters;
use super::columns::Attribute;
use super::results::{Candidate, Slice, SliceKind, Slices};
use crate::error::Error;
use crate::family::Family;
use crate::inputs::Inputs;
use crate::labelling::estimate::CONFIDENCE;
use crate::labelling::plan::Plan;
use crate::labelling::sample::{Member, Sample};
use crate::labels::Labels;
use crate::schema::Schema;

/// A slice with fewer labels could hardly pass, and would only add to the correction.
const FEWEST_LABELS: usize = 5;
const EXAMPLES: usize = 3;
/// The most confusions that are named for one predicted class.
const MOST_CONFUSIONS: usize = 3;

/// Finds the kinds of input that are misclassified more often than the rest.
///
/// It looks at each predicted class and what it is confused with, at the `attributes`, the inputs'
/// own features and their groups, and at clusters of any embeddings. If no kind of input differs,
/// the chance of reporting any is below 5%.
///
/// # Errors
/// As [`estimate`](crate::estimate), or if an attribute has another number of rows or `progress`
/// cancels.
pub fn slices(
    inputs: &Inputs<'_>,
    labels: &Labels,
    plan: Option<&Plan>,
    attributes: &[Attribute],
    seed: u64,
    progress: &dyn Progress,
) -> Result<Slices, Error> {
    let sample = Sample::new(inputs, labels, plan)?;
    let labelled: Vec<usize> = sample.members.iter().map(|member| member.row).collect();
    let mut candidates = candidates(inputs, &labelled, attributes, seed, progress)?;
    candidates
        .retain(|candidate| (FEWEST_LABELS..labelled.len()).contains(&candidate.members.len()));

    let search = Search::new(inputs, &sample.members, &candidates)?;
    let mut failing = Vec::new();
    for candidate in &candidates {
        let p_value = search.p_value(&candidate.members)?;
        if p_value <= search.level(candidate.kind) / 2.0 {
            failing.push((p_value, candidate));
        }
    }
    // Where p-values are too small to differ, the higher error rate leads.
    let rate = |candidate: &Candidate| search.share_wrong(&candidate.members);
    failing.sort_by(|a, b| a.0.total_cmp(&b.0).then_with(|| rate(b.1).total_cmp(&rate(a.1))));

    let mut found = Vec::new();
    let mut covered = BTreeMap::<usize, Vec<bool>>::new();
    for (_, candidate) in failing {
        let covered =
            covered.entry(candidate.source).or_insert_with(|| vec![false; labelled.len()]);
        // A slice that fails only where a more certain one of its source does would repeat that one.
        let fresh: Vec<usize> =
            candidate.members.iter().copied().filter(|&at| !covered[at]).collect();
        if 2 * fresh.len() < candidate.members.len()
            || search.p_value(&fresh)? > search.level(candidate.kind) / 2.0
        {
            continue;
        }
        for at in fresh {
            covered[at] = true;
        }
        found.extend(search.describe(candidate)?);
    }
    let error_rate = search.whole.faults / search.whole.size;
    Ok(Slices { found, examined: candidates.len(), error_rate, notes: sample.notes })
}

fn candidates(
    inputs: &Inputs<'_>,
    labelled: &[usize],
    attributes: &[Attribute],
    seed: u64,
    progress: &dyn Progress,
) -> Result<Vec<Candidate>, Error> {
    let mut candidates = classes(inputs, labelled);
    let schema = Schema::of(inputs, &[Family::Embedding]);
    candidates.extend(clusters::candidates(&schema.read(inputs)?, 1, labelled, seed, progress)?);

    let own = inputs.features(Family::Own).into_iter();
    let own = own.flat_map(|own| {
        (0..own.columns().len()).map(move |column| Attribute::of_column(own, column))
    });
    let has_groups = (0..inputs.rows()).any(|row| inputs.group(row).is_some());
    let groups = has_groups.then(|| {
        Attribute::texts("group", (0..inputs.rows()).map(|row| inputs.group(row).unwrap_or("")))
    });
    let implied =
        own.chain(groups).filter(|own| attributes.iter().all(|given| given.name() != own.name()));
    for (source, attribute) in (2..).zip(attributes.iter().cloned().chain(implied)) {
        progress.report("slicing by columns", 0, 1)?;
        faultrank_core::Error::check_length("values in a column", inputs.rows(), attribute.rows())?;
        candidates.extend(attribute.candidates(source, labelled));
    }
    Ok(candidates)
}

fn classes(inputs: &Inputs<'_>, labelled: &[usize]) -> Vec<Candidate> {
    let mut candidates: Vec<Candidate> = (0..inputs.classes().len())
        .map(|class| Candidate {
            kind: SliceKind::Class,
            source: 0,
            description: format!("predicted as {}", inputs.class_in_words(class)),
            size: 0,
            members: Vec::new(),
        })
        .collect();
    let predicted = inputs.probabilities().predicted();
    for &class in predicted {
        candidates[class].size += 1;
    }
    for (at, &row) in labelled.iter().enumerate() {
        candidates[predicted[row]].members.push(at);
    }
    candidates
}

struct Search<'s, 'a> {
    inputs: &'s Inputs<'a>,
    members: &'s [Member],
    whole: EffectiveSample,
    /// The sum of the weights of all the labelled inputs.
    total_weight: f64,
    /// The number of candidates of each kind.
    counts: BTreeMap<SliceKind, usize>,
}

impl<'s, 'a> Search<'s, 'a> {
    fn new(
        inputs: &'s Inputs<'a>,
        members: &'s [Member],
        candidates: &[Candidate],
    ) -> Result<Self, Error> {
        let observations: Vec<Observation> =
            members.iter().map(|member| member.observation).collect();
        let mut counts = BTreeMap::new();
        for candidate in candidates {
            *counts.entry(candidate.kind).or_default() += 1;
        }
        let total_weight = observations.iter().map(|observation| observation.weight).sum();
        Ok(Self { inputs, members, whole: effective_sample(&observations)?, total_weight, counts })
    }

    /// The two-sided level for one slice of this kind.
    fn level(&self, kind: SliceKind) -> f64 {
        (1.0 - CONFIDENCE) / (self.counts.len() * self.counts[&kind]) as f64
    }

    fn observations(&self, positions: &[usize]) -> Vec<Observation> {
        positions.iter().map(|&at| self.members[at].observation).collect()
    }

    fn share_wrong(&self, positions: &[usize]) -> f64 {
        effective_sample(&self.observations(positions)).map_or(0.0, |own| own.faults / own.size)
    }

    /// For the alternative that these labelled inputs are wrong more often than the others.
    fn p_value(&self, positions: &[usize]) -> Result<f64, Error> {
        let observations = self.observations(positions);
        let own = effective_sample(&observations)?;
        let share = observations.iter().map(|own| own.weight).sum::<f64>() / self.total_weight;
        let other_size = (self.whole.size * (1.0 - share)).round().max(0.0);
        let other_faults = self.whole.faults - self.whole.size * share * own.faults / own.size;
        let other_faults = other_faults.round().clamp(0.0, other_size) as usize;
        // One mistake with a heavy weight must not pass for several.
        let mistakes = observations.iter().filter(|observation| observation.is_fault).count();
        let (faults, size) =
            ((own.faults.round() as usize).min(mistakes), own.size.round() as usize);
        Ok(hypergeometric_tail(faults, size, faults + other_faults, size + other_size as usize)?)
    }

    /// The slice, and for a class the confusions within it.
    fn describe(&self, candidate: &Candidate) -> Result<Vec<Slice>, Error> {
        let level = self.level(candidate.kind);
        let whole = self.slice(candidate, level, &|member| member.observation.is_fault)?;
        if candidate.kind != SliceKind::Class {
            return Ok(vec![whole]);
        }
        let other_classes = self.inputs.classes().len() - 1;
        let predicted =
            self.inputs.probabilities().predicted()[self.members[candidate.members[0]].row];
        let mut counts = BTreeMap::<usize, usize>::new();
        for member in candidate
            .members
            .iter()
            .map(|&at| self.members[at])
            .filter(|own| own.class != predicted)
        {
            *counts.entry(member.class).or_default() += 1;
        }
        let mistakes = counts.values().sum::<usize>() as f64;
        let mut confusions = Vec::new();
        for (class, count) in counts {
            // A confusion is named if it takes clearly more than an even share of the mistakes.
            let level = level / other_classes as f64;
            let by_chance = binomial_tail(count as f64, mistakes, 1.0 / other_classes as f64)?;
            if other_classes == 1 || by_chance <= level {
                let [truly, taken_for] =
                    [class, predicted].map(|class| self.inputs.class_in_words(class));
                confusions.push(Slice {
                    kind: SliceKind::Confusion,
                    description: format!("{truly} taken for {taken_for}"),
                    ..self.slice(candidate, level, &|member| member.class == class)?
                });
            }
        }
        confusions.sort_by(|a, b| b.error_rate.estimate.total_cmp(&a.error_rate.estimate));
        confusions.truncate(MOST_CONFUSIONS);
        // With two classes, the one confusion is the class itself.
        Ok((other_classes > 1).then_some(whole).into_iter().chain(confusions).collect())
    }

    fn slice(
        &self,
        candidate: &Candidate,
        level: f64,
        counts: &dyn Fn(&Member) -> bool,
    ) -> Result<Slice, Error> {
        let members = || candidate.members.iter().map(|&at| &self.members[at]);
        let observations: Vec<Observation> = members()
            .map(|member| Observation { is_fault: counts(member), ..member.observation })
            .collect();
        let effective = effective_sample(&observations)?;
        Ok(Slice {
            kind: candidate.kind,
            description: candidate.description.clone(),
            size: candidate.size,
            labelled: candidate.members.len(),
            error_rate: proportion_interval(
                effective.faults.min(effective.size),
                effective.size,
                1.0 - level,
            )?,
            examples: members()
                .filter(|member| counts(member))
                .map(|member| member.row)
                .take(EXAMPLES)
                .collect(),
        })
    }
}
