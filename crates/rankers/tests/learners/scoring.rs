//! Batch scoring against a plain walk down each tree.

use faultrank_core::{Columns, Features, Ranker, SeededRng, seeded};
use faultrank_rankers::{Link, Model, Node, NodeStats, Rule, Split, Term, Tree};
use ndarray::{Array2, ShapeBuilder};
use rand::Rng;
use rand::seq::IndexedRandom;

const COLUMNS: usize = 19;

/// Often a value on or next to one that another call gives.
fn awkward(rng: &mut SeededRng) -> f64 {
    let edges = [0.0, -0.0, 1e-36, 0.1, f64::from(0.1_f32), 1.0, -0.5, -1.0, 33.0, 1e300, -1e300];
    let edge: f64 = *edges.choose(rng).unwrap();
    *[
        edge,
        edge.next_up(),
        edge.next_down(),
        rng.random_range(-3.0..3.0),
        rng.random_range(-3.0..3.0),
    ]
    .choose(rng)
    .unwrap()
}

fn random_tree(leaves: usize, rng: &mut SeededRng) -> Tree {
    let (mut nodes, mut open) = (vec![Node::Leaf(rng.random())], vec![0]);
    while open.len() < leaves {
        let rule = match rng.random_range(0..10) {
            0 => Rule::OneOf([0, 1, 2, 33].into_iter().filter(|_| rng.random()).collect()),
            1 => Rule::NonZeroAtMost(awkward(rng)),
            _ => Rule::AtMost(awkward(rng)),
        };
        let (left, right) = (nodes.len(), nodes.len() + 1);
        let split = Split {
            column: *[0, 0, 0, 1, 9, 15, 16, COLUMNS - 1].choose(rng).unwrap(),
            rule,
            missing_left: rng.random(),
            left,
            right,
        };
        nodes[open.swap_remove(rng.random_range(0..open.len()))] = Node::Split(split);
        nodes.extend([Node::Leaf(rng.random()), Node::Leaf(rng.random())]);
        open.extend([left, right]);
    }
    let stats = vec![NodeStats { cover: 1.0, gain: 0.0 }; nodes.len()];
    Tree::new(nodes, stats).unwrap()
}

#[test]
fn every_way_of_scoring_gives_the_bits_of_a_plain_walk() {
    for seed in 0..24 {
        let rng = &mut seeded(seed, 0);
        let mut tree = |_| random_tree(*[1, 2, 31, 256, 257, 1500].choose(rng).unwrap(), rng);
        let trees = (0..seed % 12).map(&mut tree).collect();
        let term = Term { column: 1, centre: 0.5, weight: 1e-300, if_missing: 2.0 };
        let model =
            Model::new(Columns::unnamed(COLUMNS), Link::None, 0.25, vec![term], trees).unwrap();

        let shape =
            (*[0, 1, 13, 64, 256, 700, 2500].choose(rng).unwrap(), COLUMNS).set_f(rng.random());
        let wide = Array2::from_shape_simple_fn(shape, || {
            if rng.random_bool(0.1) { f64::NAN } else { awkward(rng) }
        });
        let narrow = wide.mapv(|value| (value as f32).clamp(f32::MIN, f32::MAX));
        for features in [Features::unnamed(wide).unwrap(), Features::unnamed(narrow).unwrap()] {
            for (row, score) in model.score(&features).unwrap().into_iter().enumerate() {
                let row = features.row(row);
                let leaves = model.trees().iter().map(|tree| tree.leaf(|column| row[column]).1);
                let plain =
                    leaves.fold(0.25 + term.contribution(row[1]), |score, leaf| score + leaf);
                assert_eq!([score, model.score_row(&row).unwrap()], [plain; 2], "seed {seed}");
            }
        }
    }
}
