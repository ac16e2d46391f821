//! An audit of a classifier's labels, and its review, as tables.

use faultrank_core::Columns;
use faultrank_inputs::audit::{Audit, Review, Verdict};

use super::records::{Records, Value};
use crate::ids::Ids;

/// `rank,id,score,given,suggested,flagged`, for the first `count` suspects.
pub fn suspect_records<'a>(audit: &'a Audit, ids: &'a Ids, count: usize) -> Records<'a> {
    let mut records = Records::new(["rank", "id", "score", "given", "suggested", "flagged"]);
    let classes = class_values(audit.classes());
    for (suspect, rank) in audit.suspects().iter().take(count).zip(1_usize..) {
        records.push([
            rank.into(),
            id(ids, suspect.row),
            suspect.score.into(),
            classes[suspect.given].clone(),
            classes[suspect.suggested].clone(),
            suspect.flagged.into(),
        ]);
    }
    records
}

/// `id,given,answer`, in the order of asking. It can be read back as answers.
pub fn answer_records<'a>(review: &'a Review, ids: &'a Ids) -> Records<'a> {
    let audit = review.audit();
    let mut records = Records::new(["id", "given", "answer"]);
    for answer in review.log().answers() {
        // Text throughout, since a column has one type.
        let reply = match answer.verdict {
            Verdict::Class(class) => audit.class_name(class),
            Verdict::NoClass => Verdict::NO_CLASS.to_owned(),
            Verdict::Unsure => Verdict::UNSURE.to_owned(),
        };
        records.push([id(ids, answer.row), audit.class_name(answer.given).into(), reply.into()]);
    }
    records
}

fn id(ids: &Ids, row: usize) -> Value<'_> {
    ids.names().map_or(row.into(), |names| names[row].as_str().into())
}

/// Each class as a number if it has no name or all the names are whole numbers, and else as text.
fn class_values(classes: &Columns) -> Vec<Value<'_>> {
    if !classes.is_named() {
        return (0..classes.len()).map(Value::from).collect();
    }
    let number = |name: &str| name.parse::<i64>().ok().filter(|whole| whole.to_string() == name);
    let numbers: Option<Vec<Value<'_>>> =
        classes.names().map(|name| number(&name).map(Value::from)).collect();
    numbers.unwrap_or_else(|| classes.names().map(Value::from).collect())
}
