//! Break Down of trees by counting, with no row scored twice.
//!
//! Once some columns are fixed at a row's values, a leaf holds no background rows if the row breaks
//! the leaf's conditions on one of them. Otherwise it holds those that meet its conditions on the
//! columns that are still free, which is an intersection of bit sets.

use faultrank_rankers::{Model, Rule, Split};
use fearless_simd::{Level, dispatch, f64x8, prelude::*};

use super::by_column::{ByColumn, LANES, Lanes, linear_part};
use super::tour::{Edge, height, tour};
use crate::Order;
use crate::attribution::Attribution;

/// A bit for each of [`LANES`] rows.
type Word = u32;

pub(crate) fn break_down(
    model: &Model,
    background: &ByColumn,
    rows: &ByColumn,
    order: Order,
) -> Vec<Attribution> {
    let tours: Vec<_> = model.trees().iter().map(tour).collect();
    let mut path = Path::new(rows, background, tours.iter().map(|edges| height(edges)).max());
    let level = Level::new();

    let mut effects = linear_part(model, rows, Some(background));
    if order != Order::Column {
        dispatch!(level, simd => path.visit_leaves(simd, &tours, Pass::Effects, &mut effects));
    }
    let sequences: Vec<_> = (0..rows.rows).map(|row| order.sequence(&effects.row(row))).collect();
    let mut turns = vec![0; rows.columns * rows.rows];
    for (row, sequence) in sequences.iter().enumerate() {
        for (turn, &column) in (0..).zip(sequence) {
            turns[column * rows.rows + row] = turn;
        }
    }

    let mut amounts = linear_part(model, rows, Some(background));
    dispatch!(level, simd => path.visit_leaves(simd, &tours, Pass::InTurn(&turns), &mut amounts));
    let mut attributions = amounts.into_attributions();
    for (attribution, sequence) in attributions.iter_mut().zip(sequences) {
        attribution.sequence = Some(sequence);
    }
    attributions
}

#[derive(Clone, Copy)]
enum Pass<'a> {
    /// Fix each column alone.
    Effects,
    /// Fix the columns one after another. Holds each one's turn for each row, column by column.
    InTurn(&'a [u32]),
}

/// Which rows meet the conditions of the current path. The edge at each depth has a set of those
/// that meet all conditions so far on its column; depth 0 has every row.
struct Sets<'a> {
    values: &'a ByColumn,
    by_depth: Vec<Vec<Word>>,
}

impl<'a> Sets<'a> {
    fn new(values: &'a ByColumn, height: usize) -> Self {
        let word = |first: usize| Word::MAX >> (LANES - (values.rows - first).min(LANES));
        let all = (0..values.rows).step_by(LANES).map(word).collect();
        Self { values, by_depth: vec![all; height + 1] }
    }

    #[inline(always)]
    fn descend<S: Simd>(&mut self, simd: S, edge: &Edge<'_>) {
        let (path, rest) = self.by_depth.split_at_mut(edge.depth);
        let (blocks, earlier) = (self.values.blocks(edge.split.column), &path[edge.earlier]);
        let words = rest[0].iter_mut().zip(earlier);
        if edge.is_left {
            for ((word, before), block) in words.zip(blocks) {
                *word = before & going_left(simd, edge.split, block);
            }
        } else {
            // The right edge gets those that the left one, which came before it, did not.
            words.for_each(|(word, before)| *word = before & !*word);
        }
    }

    #[inline(always)]
    fn holds(&self, depth: usize, row: usize) -> bool {
        self.by_depth[depth][row / LANES] >> (row % LANES) & 1 == 1
    }
}

#[inline(always)]
fn going_left<S: Simd>(simd: S, split: &Split, values: &Lanes) -> Word {
    let Rule::AtMost(threshold) = split.rule else {
        return values
            .iter()
            .rfold(0, |word, &value| word << 1 | Word::from(split.goes_left(value)));
    };
    let mut word = 0;
    for (at, values) in values.as_chunks().0.iter().enumerate() {
        let values = f64x8::load_array_ref(simd, values);
        let left =
            if split.missing_left { !values.simd_gt(threshold) } else { values.simd_le(threshold) };
        word |= (left.to_bitmask() as Word) << (8 * at);
    }
    word
}

/// Keeps in `set` what is also in `other`.
#[inline(always)]
fn intersect(set: &mut [Word], other: &[Word]) {
    for (word, other) in set.iter_mut().zip(other) {
        *word &= other;
    }
}

#[inline(always)]
fn size(set: &[Word]) -> f64 {
    let mut size = 0;
    for word in set {
        size += word.count_ones();
    }
    size.into()
}

/// One column of a leaf's path.
#[derive(Clone, Copy)]
struct Condition {
    column: usize,
    /// The depth of the last edge on it.
    depth: usize,
    /// The background rows that meet all of the leaf's other conditions.
    others: f64,
}

struct Path<'a> {
    rows: Sets<'a>,
    background: Sets<'a>,
    /// The column at each depth from 1, and the earlier depth that it supersedes.
    steps: Vec<(usize, usize)>,
    conditions: Vec<Condition>,
    scratch: Vec<Word>,
    near_misses: Vec<Word>,
}

impl<'a> Path<'a> {
    fn new(rows: &'a ByColumn, background: &'a ByColumn, height: Option<usize>) -> Self {
        let height = height.unwrap_or(0);
        Self {
            rows: Sets::new(rows, height),
            background: Sets::new(background, height),
            steps: Vec::new(),
            conditions: Vec::new(),
            scratch: vec![0; background.block_count()],
            near_misses: vec![0; background.block_count()],
        }
    }

    #[inline(always)]
    fn visit_leaves<S: Simd>(
        &mut self,
        simd: S,
        tours: &[Vec<Edge<'_>>],
        pass: Pass<'_>,
        amounts: &mut ByColumn,
    ) {
        for edge in tours.iter().flatten() {
            self.rows.descend(simd, edge);
            self.background.descend(simd, edge);
            self.steps.truncate(edge.depth - 1);
            self.steps.push((edge.split.column, edge.earlier));
            let Some(leaf) = edge.leaf else { continue };
            let value = leaf / self.background.values.rows as f64;
            let held = self.count_conditions();
            match pass {
                Pass::Effects => self.add_effects(value, held, amounts),
                Pass::InTurn(turns) => self.add_in_turn(value, held, turns, amounts),
            }
        }
    }

    /// Lists the leaf's conditions, and returns the number of background rows that meet them all.
    #[inline(always)]
    fn count_conditions(&mut self) -> f64 {
        self.conditions.clear();
        for (depth, &(column, earlier)) in (1..).zip(&self.steps) {
            if earlier > 0 {
                self.conditions.retain(|condition| condition.depth != earlier);
            }
            self.conditions.push(Condition { column, depth, others: 0.0 });
        }
        let sets = &self.background.by_depth;
        let (meet_all, miss_one_at_most) = (&mut self.scratch, &mut self.near_misses);
        meet_all.copy_from_slice(&sets[0]);
        miss_one_at_most.copy_from_slice(&sets[0]);
        for condition in &self.conditions {
            let words = meet_all.iter_mut().zip(&mut *miss_one_at_most).zip(&sets[condition.depth]);
            for ((all, near), meet) in words {
                *near = *near & meet | *all;
                *all &= meet;
            }
        }
        let held = size(meet_all);
        for condition in &mut self.conditions {
            let mut miss_only_this = 0;
            for (near, meet) in miss_one_at_most.iter().zip(&sets[condition.depth]) {
                miss_only_this += (near & !meet).count_ones();
            }
            condition.others = held + f64::from(miss_only_this);
        }
        held
    }

    #[inline(always)]
    fn add_effects(&self, value: f64, held: f64, effects: &mut ByColumn) {
        for &Condition { column, depth, others } in &self.conditions {
            let (if_met, if_broken) = (value * (others - held), value * -held);
            for (block, word) in
                effects.blocks_mut(column).iter_mut().zip(&self.rows.by_depth[depth])
            {
                for (lane, effect) in block.iter_mut().enumerate() {
                    *effect += if word >> lane & 1 == 1 { if_met } else { if_broken };
                }
            }
        }
    }

    #[inline(always)]
    fn add_in_turn(&mut self, value: f64, held: f64, turns: &[u32], amounts: &mut ByColumn) {
        let (rows, sets) = (amounts.rows, &self.background.by_depth);
        for row in 0..rows {
            let turn = |condition: &Condition| turns[condition.column * rows + row];
            // Rows tend to agree on the order, so the last row's is nearly right.
            self.conditions.sort_by_key(turn);
            let met = self.conditions.iter().take_while(|c| self.rows.holds(c.depth, row)).count();
            // From the last turn back: the leaf's rows after each turn, and so before the next.
            let mut after = 0.0;
            if met > 1 {
                self.scratch.copy_from_slice(&sets[0]);
                for free in &self.conditions[met..] {
                    intersect(&mut self.scratch, &sets[free.depth]);
                }
            }
            for fixed in (0..=met).rev() {
                let before = match fixed {
                    0 => held,
                    1 => self.conditions[0].others,
                    _ => {
                        let count = size(&self.scratch);
                        intersect(&mut self.scratch, &sets[self.conditions[fixed - 1].depth]);
                        count
                    }
                };
                if let Some(next) = self.conditions.get(fixed) {
                    amounts.column_mut(next.column)[row] += value * (after - before);
                }
                after = before;
            }
        }
    }
}
