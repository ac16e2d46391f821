//! Values that are followed from build to build.

use indexmap::IndexMap;

use crate::sort::sort_by;

/// Some named values over a run of builds.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Trend {
    /// The builds' ids, oldest first. The next build is called `next`.
    pub builds: Vec<String>,
    /// Their positions in the history, from 0.
    pub positions: Vec<usize>,
    /// A series for each name, the most important first.
    pub series: Vec<Series>,
}

/// One name's values in a [`Trend`].
#[derive(Clone, Debug, PartialEq)]
pub struct Series {
    /// A feature's or a test's name.
    pub name: String,
    /// Its value in each build, if it has one there.
    pub values: Vec<Option<f64>>,
}

/// One build's named values.
pub(super) struct Point {
    pub(super) position: usize,
    pub(super) build: String,
    pub(super) values: Vec<(String, f64)>,
}

impl Trend {
    /// Gathers each build's named values into series, in order of first appearance.
    pub(super) fn new(points: Vec<Point>) -> Self {
        let mut series = IndexMap::<String, Vec<Option<f64>>>::new();
        let positions = points.iter().map(|point| point.position).collect();
        let builds: Vec<String> = points.iter().map(|point| point.build.clone()).collect();
        for (at, point) in points.into_iter().enumerate() {
            for (name, value) in point.values {
                series.entry(name).or_insert_with(|| vec![None; builds.len()])[at] = Some(value);
            }
        }
        let series = series.into_iter().map(|(name, values)| Series { name, values }).collect();
        Self { builds, positions, series }
    }

    /// Sorts the series by their total size, and drops those that are 0 throughout.
    pub(super) fn largest_first(mut self) -> Self {
        let size = |series: &Series| series.values.iter().flatten().map(|v| v.abs()).sum::<f64>();
        self.series.retain(|series| size(series) > 0.0);
        sort_by(&mut self.series, |a, b| size(b).total_cmp(&size(a)));
        self
    }
}

/// Up to `most` of the numbers below `count`, evenly spaced from the first to the last.
pub(super) fn spaced(count: usize, most: usize) -> impl Iterator<Item = usize> {
    let taken = count.min(most);
    (0..taken).map(move |step| step * (count - 1) / (taken - 1).max(1))
}
