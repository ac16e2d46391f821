//! The results of checking a suite's labels, as tables.

use faultrank_core::Ranking;
use faultrank_isonoise::{Evaluation, IsolatorKind, Transcript};

use super::table::SuiteTable;
use crate::results::records::{Records, Value};

/// `rank,row,score,given`. The scores of `isonoise` are counts.
pub fn ranking_records<'a>(
    suite: &'a SuiteTable,
    ranking: &Ranking,
    method: IsolatorKind,
) -> Records<'a> {
    let mut records = Records::new(["rank", "row", "score", "given"]);
    for ((row, score), rank) in ranking.iter().zip(1_usize..) {
        let score = if method == IsolatorKind::Isonoise {
            Value::Integer(score as i64)
        } else {
            score.into()
        };
        let given = suite.suite().labels()[row].to_string();
        records.push([rank.into(), suite.id(row), score, given.into()]);
    }
    records
}

/// `row,given,answer`, in the order of asking.
pub fn question_records<'a>(suite: &'a SuiteTable, transcript: &Transcript) -> Records<'a> {
    let mut records = Records::new(["row", "given", "answer"]);
    for answer in transcript.answers() {
        let given = transcript.given().labels()[answer.row].to_string();
        let reply = answer.label.map(|label| label.to_string());
        records.push([suite.id(answer.row), given.into(), reply.into()]);
    }
    records
}

/// A row for each method and level of noise.
pub fn evaluation_records(evaluation: &Evaluation) -> Records<'_> {
    let header = "method,noise,suites,wrong,found,found_failing,found_passing,questions,hit_rate";
    let mut records = Records::new(header.split(','));
    for level in &evaluation.levels {
        let total = level.total();
        records.push([
            (&level.method).into(),
            level.noise.into(),
            total.suites.into(),
            total.wrong().into(),
            total.share_found().into(),
            total.share_found_failing().into(),
            total.share_found_passing().into(),
            total.questions_per_suite().into(),
            total.hit_rate().into(),
        ]);
    }
    records
}
