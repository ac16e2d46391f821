use std::f64::consts::LN_2;

use faultrank_uncertainty::*;
use ndarray::{Array2, Axis, array, s};
use proptest::prelude::*;

use crate::assert_near;
use crate::plain::{logits, plain_score, seeded, softmax};

#[test]
fn disagreement_is_told_from_shared_doubt() -> Result<(), Error> {
    // Both are sure and differ; both are unsure; both are sure and agree.
    let members = [
        Probabilities::new(array![[1.0, 0.0], [0.5, 0.5], [0.0, 1.0]])?,
        Probabilities::new(array![[0.0_f32, 1.0], [0.5, 0.5], [0.0, 1.0]])?,
    ];
    assert_eq!(variation_ratio(&members)?, [0.5, 0.0, 0.0]);
    assert_near(&predictive_entropy(&members)?, &[LN_2, LN_2, 0.0], 1e-15, 0.0);
    assert_near(&mutual_information(&members)?, &[LN_2, 0.0, 0.0], 1e-15, 0.0);
    Ok(())
}

#[test]
fn members_must_exist_and_match() -> Result<(), Error> {
    assert_eq!(predictive_entropy(&[]), Err(Error::NoMembers));
    let members = [Probabilities::from_sigmoid(&[0.1, 0.2])?, Probabilities::from_sigmoid(&[0.1])?];
    let mismatch = Err(Error::MemberShape { member: 1, expected: (2, 2), found: (1, 2) });
    assert_eq!(variation_ratio(&members), mismatch);
    assert_eq!(mutual_information(&members), mismatch);
    Ok(())
}

fn assert_entropies(logits: &Array2<f64>) -> Result<(), Error> {
    let all = [logits.clone(), logits * 0.5, logits.slice(s![.., ..;-1]).to_owned()];
    let members: Vec<_> = all.iter().map(Probabilities::from_logits).collect::<Result<_, _>>()?;
    let [a, b, c] = all.each_ref().map(softmax);
    let of = |p: &Array2<f64>| p.map_axis(Axis(1), |row| plain_score(Metric::Entropy, row));
    let of_mean = of(&(&a + &b + &c));
    let information = &of_mean - (of(&a) + of(&b) + of(&c)) / 3.0;
    assert_near(&predictive_entropy(&members)?, &of_mean.to_vec(), 1e-12, 0.0);
    assert_near(&mutual_information(&members)?, &information.to_vec(), 0.0, 1e-12);
    Ok(())
}

#[test]
fn entropies_hold_across_blocks_of_rows() -> Result<(), Error> {
    assert_entropies(&Array2::from_shape_fn((9_001, 4), |(row, class)| (row % (class + 5)) as f64))
}

#[test]
fn an_array_of_passes_scores_as_its_members_do() -> Result<(), Error> {
    let logits = |pass| Array2::from_shape_fn((2_500, 4), |(row, at)| (row % (at + pass)) as f64);
    let all = [2, 3, 5].map(|pass| softmax(&logits(pass)));
    let members: Vec<_> = all.iter().map(Probabilities::new).collect::<Result<_, _>>()?;
    let mut passes = ndarray::stack![Axis(0), all[0], all[1], all[2]];
    assert_eq!(of_passes(&passes, mutual_information)?, mutual_information(&members)?);

    passes[(1, 2_400, 3)] = f64::NAN;
    let refusal = of_passes(&passes, variation_ratio);
    assert!(matches!(refusal, Err(Error::NotFinite { row: 2_400, column: 3, .. })));
    Ok(())
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn entropies_follow_their_formulas(logits in logits()) {
        assert_entropies(&logits)?;
    }
}
