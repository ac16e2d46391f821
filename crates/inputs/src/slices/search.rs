//! Tests each candidate slice against the other inputs.
//!
//! The test is Fisher's, one-sided, on the effective counts of the labels. Each kind of slice gets
//! an equal part of the level, which Bonferroni's correction divides among its slices. Thousands of
//! words therefore do not blunt the test of ten classes.

use faultrank_core::Progress;
use faultrank_stats::{
    EffectiveSample, Observation, binomial_tail, effective_sample, hypergeometric_tail,
    proportion_interval,
};

use super::clusters;
use super::columns::Attribute;
use super::results::{CandidateSlice, Slice, SliceKind, Slices};
use crate::aligned::AlignedInputs;
use crate::error::Error;
use crate::family::Family;
use crate::inputs::Inputs;
use crate::labelling::estimate::CONFIDENCE;
use crate::labelling::plan::Plan;
use crate::labelling::sample::{Member, Sample};
use crate::labels::Labels;
use crate::schema::Schema;
use crate::sorting::sorted_by;

/// A slice with fewer labels could hardly pass, and would only add to the correction.
const FEWEST_LABELS: usize = 5;
const EXAMPLES: usize = 3;
/// The numbers of the sources of slices. Each column is one more.
const CLASS_SOURCE: usize = 0;
const CLUSTER_SOURCE: usize = 1;
const FIRST_COLUMN_SOURCE: usize = 2;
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

    let test = SliceTest::new(inputs, &sample.members, &candidates)?;
    let mut failing = Vec::new();
    for candidate in &candidates {
        let p_value = test.p_value(&candidate.members)?;
        if p_value <= test.level(candidate.kind) / 2.0 {
            failing.push((p_value, candidate));
        }
    }
    // Where p-values are too small to differ, the higher error rate leads.
    let failing = sorted_by(&failing, &|(_, candidate)| -test.share_wrong(&candidate.members));
    let failing = sorted_by(&failing, &|&(p_value, _)| p_value);

    let mut found = Vec::new();
    // By source, and then by position: whether a slice that was found already holds that input.
    let source_count = candidates.iter().map(|own| own.source + 1).max().unwrap_or(0);
    let mut covered = vec![Vec::new(); source_count];
    for (_, candidate) in failing {
        let covered = &mut covered[candidate.source];
        covered.resize(labelled.len(), false);
        // A slice that fails only where a more certain one of its source does would repeat that one.
        let fresh: Vec<usize> =
            candidate.members.iter().copied().filter(|&at| !covered[at]).collect();
        if 2 * fresh.len() < candidate.members.len()
            || test.p_value(&fresh)? > test.level(candidate.kind) / 2.0
        {
            continue;
        }
        for at in fresh {
            covered[at] = true;
        }
        found.extend(test.describe(candidate)?);
    }
    let error_rate = test.whole.faults / test.whole.size;
    Ok(Slices { found, examined: candidates.len(), error_rate, notes: sample.notes })
}

fn candidates(
    inputs: &Inputs<'_>,
    labelled: &[usize],
    attributes: &[Attribute],
    seed: u64,
    progress: &dyn Progress,
) -> Result<Vec<CandidateSlice>, Error> {
    let mut candidates = classes(inputs, labelled);
    let schema = Schema::of(inputs, &[Family::Embedding]);
    let aligned = AlignedInputs::new(&schema, inputs)?;
    candidates.extend(clusters::candidates(&aligned, CLUSTER_SOURCE, labelled, seed, progress)?);

    let mut implied = implied_attributes(inputs);
    implied.retain(|own| attributes.iter().all(|given| given.name() != own.name()));
    for (source, attribute) in (FIRST_COLUMN_SOURCE..).zip(attributes.iter().chain(&implied)) {
        progress.report("slicing by columns", 0, 1)?;
        faultrank_core::Error::check_length("values in a column", inputs.rows(), attribute.rows())?;
        candidates.extend(attribute.candidates(source, labelled));
    }
    Ok(candidates)
}

/// The inputs' own features and their groups.
fn implied_attributes(inputs: &Inputs<'_>) -> Vec<Attribute> {
    let mut attributes = Vec::new();
    if let Some(own) = inputs.features(Family::Own) {
        attributes.extend((0..own.columns().len()).map(|column| Attribute::of_column(own, column)));
    }
    if inputs.has_groups() {
        let groups = (0..inputs.rows()).map(|row| inputs.group(row).unwrap_or(""));
        attributes.push(Attribute::texts("group", groups));
    }
    attributes
}

fn classes(inputs: &Inputs<'_>, labelled: &[usize]) -> Vec<CandidateSlice> {
    let mut candidates: Vec<CandidateSlice> = (0..inputs.classes().len())
        .map(|class| CandidateSlice {
            kind: SliceKind::Class,
            source: CLASS_SOURCE,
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

struct SliceTest<'s, 'a> {
    inputs: &'s Inputs<'a>,
    members: &'s [Member],
    whole: EffectiveSample,
    /// The sum of the weights of all the labelled inputs.
    total_weight: f64,
    /// Each kind that has candidates, with their number.
    kinds: Vec<(SliceKind, usize)>,
}

impl<'s, 'a> SliceTest<'s, 'a> {
    fn new(
        inputs: &'s Inputs<'a>,
        members: &'s [Member],
        candidates: &[CandidateSlice],
    ) -> Result<Self, Error> {
        let observations: Vec<Observation> =
            members.iter().map(|member| member.observation).collect();
        let mut kinds: Vec<(SliceKind, usize)> = Vec::new();
        for candidate in candidates {
            match kinds.iter_mut().find(|(kind, _)| *kind == candidate.kind) {
                Some((_, count)) => *count += 1,
                None => kinds.push((candidate.kind, 1)),
            }
        }
        let total_weight = observations.iter().map(|observation| observation.weight).sum();
        Ok(Self { inputs, members, whole: effective_sample(&observations)?, total_weight, kinds })
    }

    /// The two-sided level for one slice of this kind.
    fn level(&self, kind: SliceKind) -> f64 {
        let of_kind =
            self.kinds.iter().find(|(own, _)| *own == kind).map_or(1, |&(_, count)| count);
        (1.0 - CONFIDENCE) / (self.kinds.len() * of_kind) as f64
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
        let faults = (own.faults.round() as usize).min(mistakes);
        let size = own.size.round() as usize;
        Ok(hypergeometric_tail(faults, size, faults + other_faults, size + other_size as usize)?)
    }

    /// The slice, and for a class the confusions within it.
    fn describe(&self, candidate: &CandidateSlice) -> Result<Vec<Slice>, Error> {
        let level = self.level(candidate.kind);
        let whole = self.slice(candidate, level, &|member| member.observation.is_fault)?;
        if candidate.kind != SliceKind::Class {
            return Ok(vec![whole]);
        }
        let other_classes = self.inputs.classes().len() - 1;
        let predicted =
            self.inputs.probabilities().predicted()[self.members[candidate.members[0]].row];
        // The mistakes among them, by true class.
        let mut counts = vec![0_usize; self.inputs.classes().len()];
        for &position in &candidate.members {
            counts[self.members[position].class] += 1;
        }
        counts[predicted] = 0;
        let mistakes = counts.iter().sum::<usize>() as f64;
        let mut confusions = Vec::new();
        for (class, count) in counts.into_iter().enumerate().filter(|&(_, count)| count > 0) {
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
        let mut confusions = sorted_by(&confusions, &|slice| -slice.error_rate.estimate);
        confusions.truncate(MOST_CONFUSIONS);
        // With two classes, the one confusion is the class itself.
        Ok((other_classes > 1).then_some(whole).into_iter().chain(confusions).collect())
    }

    /// The candidate with the share of its inputs for which `is_fault` holds.
    fn slice(
        &self,
        candidate: &CandidateSlice,
        level: f64,
        is_fault: &dyn Fn(&Member) -> bool,
    ) -> Result<Slice, Error> {
        let members = || candidate.members.iter().map(|&at| &self.members[at]);
        let observations: Vec<Observation> = members()
            .map(|member| Observation { is_fault: is_fault(member), ..member.observation })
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
                .filter(|member| is_fault(member))
                .map(|member| member.row)
                .take(EXAMPLES)
                .collect(),
        })
    }
}
