//! Random models and rows, with every kind of split, missing values and linear terms.

use faultrank_core::{Columns, Features, SeededRng, seeded};
use faultrank_rankers::{Link, Model, Node, NodeStats, Rule, Split, Term, Tree};
use ndarray::Array2;
use rand::Rng;

pub(crate) struct Maker {
    random: SeededRng,
    columns: usize,
}

impl Maker {
    pub(crate) fn new(seed: u64, columns: usize) -> Self {
        Self { random: seeded(seed, 0), columns }
    }

    /// Whole numbers from −1 to 5, and a few missing values.
    pub(crate) fn rows(&mut self, count: usize) -> Features<'static> {
        let shape = (count, self.columns);
        let value = || Some(f64::from(self.random.random_range(-1..7))).filter(|&v| v < 6.0);
        Features::unnamed(
            Array2::from_shape_simple_fn(shape, value).mapv(|v| v.unwrap_or(f64::NAN)),
        )
        .unwrap()
    }

    /// Three trees, each with a path of `depth` splits, and two linear terms.
    pub(crate) fn model(&mut self, depth: usize) -> Model {
        let trees = [(); 3].map(|()| {
            let (mut nodes, mut stats) = (Vec::new(), Vec::new());
            self.grow(depth, &mut nodes, &mut stats);
            Tree::new(nodes, stats).unwrap()
        });
        let terms = [(); 2].map(|()| Term {
            column: self.random.random_range(0..self.columns),
            centre: 2.0,
            weight: self.random.random_range(-0.3..0.3),
            if_missing: self.random.random(),
        });
        Model::new(Columns::unnamed(self.columns), Link::LOG_ODDS, 0.5, terms.into(), trees.into())
            .unwrap()
    }

    fn grow(&mut self, depth: usize, nodes: &mut Vec<Node>, stats: &mut Vec<NodeStats>) -> usize {
        let at = nodes.len();
        nodes.push(Node::Leaf(self.random.random_range(-1.0..1.0)));
        stats.push(NodeStats { cover: self.random.random_range(0..20).into(), gain: 1.0 });
        if depth == 0 {
            return at;
        }
        let mut depths = [depth - 1, self.random.random_range(0..depth.min(4))];
        depths.rotate_left(self.random.random_range(0..2));
        let [left, right] = depths.map(|depth| self.grow(depth, nodes, stats));
        let threshold = f64::from(self.random.random_range(-1..5));
        let rule = match self.random.random_range(0..5) {
            0 => Rule::OneOf((0..6).filter(|_| self.random.random()).collect()),
            1 => Rule::NonZeroAtMost(threshold),
            _ => Rule::AtMost(threshold),
        };
        let (column, missing_left) =
            (self.random.random_range(0..self.columns), self.random.random());
        nodes[at] = Node::Split(Split { column, rule, missing_left, left, right });
        stats[at].cover = stats[left].cover + stats[right].cover;
        at
    }
}
