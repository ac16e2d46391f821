//! Ranks with ties averaged, and the exact distributions of their sums.

use crate::error::check_samples;
use crate::ranking::sort_key;
use crate::rounded::Rounded;
use crate::{Error, PValues};

/// Tagged values in rising order, each replaced by its rank.
pub(crate) struct MidRanks<T> {
    /// Twice the rank from 1, which is whole even in a tie, and the tag.
    pub(crate) doubled: Vec<(usize, T)>,
}

impl<T: Copy> MidRanks<T> {
    /// Values that differ only by rounding tie.
    pub(crate) fn new(values: impl Iterator<Item = (Rounded, T)>) -> Self {
        let mut values: Vec<_> = values.collect();
        values.sort_unstable_by_key(|(x, _)| sort_key(x.value));
        let mut doubled = Vec::with_capacity(values.len());
        while let rest @ [(first, _), ..] = &values[doubled.len()..] {
            let tied = rest.iter().take_while(|(x, _)| x.ties_with(*first)).count();
            let rank = 2 * doubled.len() + tied + 1;
            doubled.extend(rest[..tied].iter().map(|&(_, tag)| (rank, tag)));
        }
        Self { doubled }
    }

    pub(crate) fn len(&self) -> usize {
        self.doubled.len()
    }

    /// Σ (rank − centre)².
    pub(crate) fn squares_about(&self, centre: f64) -> f64 {
        self.doubled.iter().map(|&(rank, _)| (rank as f64 / 2.0 - centre).powi(2)).sum()
    }

    /// Σ (rank − mean rank)², which ties make smaller.
    pub(crate) fn spread(&self) -> f64 {
        self.squares_about((self.len() + 1) as f64 / 2.0)
    }
}

impl MidRanks<bool> {
    /// Two checked samples ranked together, with the values of `a` tagged true.
    pub(crate) fn pooled(a: &[f64], b: &[f64]) -> Result<Self, Error> {
        check_samples(a, b, 1)?;
        let tagged = a.iter().map(|&x| (x, true)).chain(b.iter().map(|&x| (x, false)));
        Ok(Self::new(tagged.map(|(x, tag)| (Rounded::new(x), tag))))
    }

    fn doubled_with(&self, tag: bool) -> impl Iterator<Item = usize> {
        self.doubled.iter().filter(move |entry| entry.1 == tag).map(|entry| entry.0)
    }

    /// The sum of the ranks with this tag.
    pub(crate) fn sum(&self, tag: bool) -> f64 {
        self.doubled_with(tag).fold(0.0, |sum, rank| sum + rank as f64) / 2.0
    }

    /// The pairs in which a value tagged true exceeds one tagged false, ties counting half.
    pub(crate) fn wins(&self) -> f64 {
        let count = self.doubled_with(true).count() as f64;
        self.sum(true) - count * (count + 1.0) / 2.0
    }

    /// Wilcoxon's exact p-values: how extreme the sum of the ranks tagged true is, if each tag is a
    /// toss of a coin.
    pub(crate) fn exact_signed_rank_p(&self) -> PValues {
        // The distribution is symmetric, so only the sums up to the smaller one are needed.
        let smaller_tag = self.sum(true) <= self.sum(false);
        let observed: usize = self.doubled_with(smaller_tag).sum();
        // ways[s]: the subsets of the ranks so far whose sum is s. None exceeds `reach`.
        let mut ways = vec![0.0; observed + 1];
        ways[0] = 1.0;
        let mut before = ways.clone();
        let mut reach = 0;
        for &(rank, _) in self.doubled.iter().take_while(|entry| entry.0 <= observed) {
            reach = observed.min(reach + rank);
            before[..=reach - rank].copy_from_slice(&ways[..=reach - rank]);
            add_to(&mut ways[rank..=reach], &before);
        }
        let all = (self.len() as f64).exp2();
        let below = ways[..observed].iter().sum::<f64>() / all;
        let p = PValues::new(1.0 - below, below + ways[observed] / all);
        if smaller_tag { p } else { p.swapped() }
    }

    /// Mann and Whitney's exact p-values: how extreme the sum of the ranks tagged true is, among
    /// all permutations of the tags.
    pub(crate) fn exact_rank_sum_p(&self) -> PValues {
        let rarer_tag = 2 * self.doubled_with(true).count() <= self.len();
        let size = self.doubled_with(rarer_tag).count();
        let observed: usize = self.doubled_with(rarer_tag).sum();
        // ways[k][s]: the sets of k of the ranks so far whose sum is s.
        let mut ways = vec![Vec::new(); size + 1];
        ways[0].push(1.0);
        for (seen, &(rank, _)) in self.doubled.iter().enumerate() {
            // Smaller sets can no longer be filled from the ranks that remain.
            let fewest = (size + seen).saturating_sub(self.len());
            for k in (fewest..size.min(seen + 1)).rev() {
                let (smaller, larger) = ways.split_at_mut(k + 1);
                larger[0].resize(rank + smaller[k].len(), 0.0);
                add_to(&mut larger[0][rank..], &smaller[k]);
            }
        }
        let ways = &ways[size];
        let share = |part: &[f64]| part.iter().sum::<f64>() / ways.iter().sum::<f64>();
        let p = PValues::new(share(&ways[observed..]), share(&ways[..=observed]));
        if rarer_tag { p } else { p.swapped() }
    }
}

fn add_to(sums: &mut [f64], terms: &[f64]) {
    sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += term);
}
