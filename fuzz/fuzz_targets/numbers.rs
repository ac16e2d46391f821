//! Fits every learner and every method for inputs to arbitrary numbers, then scores and explains.

#![no_main]

use faultrank::inputs::{self, Inputs, Labels, Method, Prioritiser};
use faultrank::ndarray::Array2;
use faultrank::rankers::exact::ExactTree;
use faultrank::rankers::{Boosting, Forest, Gain, Logistic, Model};
use faultrank::uncertainty::Probabilities;
use faultrank::{Categories, Error, Examples, Features, Groups, Learner, Silent};
use faultrank_fuzz::{accepted, check_model, check_prioritiser, one_thread};

libfuzzer_sys::fuzz_target!(init: one_thread(), |bytes: &[u8]| {
    let mut draw = Draw(bytes.iter());
    match draw.below(8) {
        choice @ 0..6 => fit_learner(choice, &mut draw),
        6 => fit_method(&Method::Staged, &mut draw),
        _ => fit_method(&draw.one_of(&Method::compared()), &mut draw),
    }
});

fn fit_learner(choice: usize, draw: &mut Draw<'_>) {
    let gain = draw.one_of(&[Gain::Linear, Gain::Exponential]);
    let learner: Box<dyn Learner> = match choice {
        0 => Box::new(draw.boosting(Boosting::lightgbm())),
        1 => Box::new(draw.boosting(Boosting::xgboost())),
        2 => Box::new(draw.boosting(Boosting::lambdamart(gain))),
        3 => {
            Box::new(Forest { trees: 3, min_rows_in_leaf: 1 + draw.below(3), ..Forest::default() })
        }
        4 => Box::new(ExactTree::default()),
        _ => Box::new(Logistic::default()),
    };
    let (rows, has_weights) = (1 + draw.below(48), choice != 5 && draw.below(2) == 1);
    let mut features = draw.features(rows);
    if choice != 4 && draw.below(2) == 1 {
        features = with_categories(&features, 1 + draw.below(9));
    }
    let levels: &[f64] = if choice == 2 { &[0.0, 1.0, 2.0, 59.0, 2000.0] } else { &[0.0, 1.0] };
    let targets: Vec<f64> = (0..rows).map(|_| draw.one_of(levels)).collect();
    let weights = [1.0, 1.0, 0.0, 0.3, 1e-300, 1e-9, 1e15];
    let weights: Vec<f64> = (0..rows).map(|_| draw.one_of(&weights)).collect();
    let groups = Groups::from_ids((0..rows).map(|_| draw.below(3)));

    let mut examples = Examples::new(&features, &targets).unwrap().with_groups(&groups).unwrap();
    if has_weights {
        let Some(weighted) = accepted(examples.with_weights(&weights)) else { return };
        examples = weighted;
    }
    match learner.fit(&examples, &Silent) {
        Ok(ranker) => check_model(Model::of(&*ranker).unwrap(), &features),
        Err(Error::OneClass { .. } | Error::Empty { .. }) => {}
        Err(error) => panic!("valid examples were refused: {error}"),
    }
}

/// The same values, with every other column categorical. Those that are no code count as unseen.
fn with_categories(features: &Features<'_>, count: usize) -> Features<'static> {
    let names = Categories::texts((0..count).map(|code| format!("k{code}"))).unwrap();
    let chosen = (0..features.columns().len()).step_by(2).map(|column| (column, names.clone()));
    let columns = features.columns().clone().with_categories(chosen).unwrap();
    Features::new(features.values().to_f64(), columns).unwrap()
}

fn fit_method(method: &Method, draw: &mut Draw<'_>) {
    let (rows, classes, groups) = (1 + draw.below(48), 2 + draw.below(3), draw.below(4));
    let logits =
        draw.matrix(rows, classes).mapv(|x| if x.is_nan() { f64::NEG_INFINITY } else { x });
    let Some(probabilities) = accepted(Probabilities::from_logits(logits)) else { return };
    let inputs = Inputs::new(probabilities);
    let inputs = match draw.below(3) {
        0 => inputs,
        1 => inputs.with_embeddings(draw.features(rows)).unwrap(),
        _ => inputs.with_features(draw.features(rows)).unwrap(),
    };
    let labels = Labels::from_indices((0..rows).map(|_| draw.below(classes)), classes).unwrap();
    let inputs = match groups {
        0 => inputs,
        _ => inputs.with_groups((0..rows).map(|_| draw.below(groups * groups))).unwrap(),
    };
    let prioritiser = match Prioritiser::fit(&inputs, &labels, method, 0, &Silent) {
        Ok(prioritiser) => prioritiser,
        Err(inputs::Error::NothingToLearn { .. }) => return,
        Err(error) => panic!("valid inputs were refused: {error}"),
    };
    check_prioritiser(&prioritiser, &inputs).expect("it scores what it was fitted on");
    if let Some(model) = prioritiser.ranker().and_then(Model::of) {
        let rows: Vec<usize> = (0..rows.min(12)).collect();
        check_model(model, &prioritiser.features(&inputs, &rows).unwrap());
    }
}

/// Makes choices from the fuzzer's bytes, and from zeros once they run out.
struct Draw<'a>(std::slice::Iter<'a, u8>);

impl Draw<'_> {
    fn byte(&mut self) -> u8 {
        self.0.next().copied().unwrap_or(0)
    }

    fn below(&mut self, count: usize) -> usize {
        usize::from(self.byte()) % count
    }

    fn one_of<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }

    /// Mostly small numbers with many ties, but any finite number or NaN can come up.
    fn number(&mut self) -> f64 {
        const EDGES: [f64; 10] = [
            f64::NAN,
            0.0,
            5e-324,
            1e-160,
            1e-35,
            1.0 + f64::EPSILON,
            1.7e9,
            3.5e38,
            1e160,
            f64::MAX,
        ];
        match self.byte() {
            byte @ ..240 => f64::from(byte) / 16.0 - 4.0,
            240..248 => self.one_of(&EDGES),
            248..255 => -self.one_of(&EDGES),
            255 => f64::from_le_bytes([(); 8].map(|()| self.byte())).clamp(f64::MIN, f64::MAX),
        }
    }

    fn matrix(&mut self, rows: usize, columns: usize) -> Array2<f64> {
        Array2::from_shape_simple_fn((rows, columns), || self.number())
    }

    fn features(&mut self, rows: usize) -> Features<'static> {
        let (columns, is_single) = (self.below(5), self.below(2) == 1);
        let values = self.matrix(rows, columns);
        let single = |value: f64| (value as f32).clamp(f32::MIN, f32::MAX);
        match is_single {
            true => Features::unnamed(values.mapv(single)).unwrap(),
            false => Features::unnamed(values).unwrap(),
        }
    }

    fn boosting(&mut self, preset: Boosting) -> Boosting {
        Boosting {
            rounds: 1 + self.below(8),
            learning_rate: self.one_of(&[0.1, 1.0]),
            min_rows_in_leaf: self.one_of(&[None, Some(1), Some(3)]),
            min_hessian_in_leaf: self.one_of(&[preset.min_hessian_in_leaf, 0.0]),
            l1: self.one_of(&[0.0, 0.5]),
            row_share: self.one_of(&[1.0, 0.5]),
            column_share: self.one_of(&[1.0, 0.5]),
            ..preset
        }
    }
}
