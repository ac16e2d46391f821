//! Fitting each kind of method.

use std::sync::Arc;
use std::time::{Duration, Instant};

use faultrank_core::{Examples, Learner, Ranker};
use faultrank_rankers::Model;
use faultrank_uncertainty::Metric;

use super::{Basis, Learned, Note, Prioritiser, Recipe};
use crate::schema::Schema;
use crate::training::Training;
use crate::{Error, Method, staged};

impl Training<'_, '_> {
    /// The prioritiser, and how much of the time went on making features.
    pub(crate) fn fit(self, method: &Method) -> Result<(Prioritiser, Duration), Error> {
        let plain = |basis, note| {
            let recipe = Recipe { method: method.to_string(), note, basis };
            Ok((Prioritiser { recipe, ranker: None }, Duration::ZERO))
        };
        match method {
            Method::Metric(metric) => plain(Basis::Metric(metric.to_string()), None),
            Method::Random => plain(Basis::Random { seed: self.seed }, None),
            Method::VRank(variant) => self.concatenated(method, &*variant.learner(self.seed)),
            Method::Custom { learner, .. } => self.concatenated(method, &**learner),
            Method::Staged => match staged::obstacle(self.inputs, self.known) {
                Some(note) => plain(Basis::Metric(Metric::Margin.to_string()), Some(note)),
                None => self.staged(method),
            },
        }
    }

    fn concatenated(
        self,
        method: &Method,
        learner: &dyn Learner,
    ) -> Result<(Prioritiser, Duration), Error> {
        let (labelled, mistakes) = (self.known.rows.len(), self.known.mistakes());
        if mistakes == 0 || mistakes == labelled {
            return Err(Error::NothingToLearn { method: method.to_string(), labelled, mistakes });
        }
        let start = Instant::now();
        let schema = Schema::of(self.inputs, self.families);
        let features = schema.read(self.inputs)?.features(self.families, &self.known.rows)?;
        let on_features = start.elapsed();
        let ranker =
            learner.fit(&Examples::new(&features, &self.known.targets())?, self.progress)?;
        let learned = Learned { schema, families: self.families.to_vec(), evidence: None };
        Ok((Prioritiser::learned(method, learned, ranker.into()), on_features))
    }

    fn staged(self, method: &Method) -> Result<(Prioritiser, Duration), Error> {
        let schema = Schema::of(self.inputs, self.families);
        let staged::Fit { families, evidence, model, on_features } =
            staged::fit(&schema.read(self.inputs)?, self)?;
        let learned = Learned { schema, families, evidence: Some(evidence) };
        Ok((Prioritiser::learned(method, learned, Arc::new(model)), on_features))
    }
}

impl Prioritiser {
    fn learned(method: &Method, learned: Learned, ranker: Arc<dyn Ranker>) -> Self {
        let note = Model::of(&*ranker).is_some_and(Model::is_constant).then_some(Note::NoSplit);
        let recipe =
            Recipe { method: method.to_string(), note, basis: Basis::Learned(Box::new(learned)) };
        Self { recipe, ranker: Some(ranker) }
    }
}
