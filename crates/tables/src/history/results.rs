//! The table of each result.

use faultrank_history::{
    Counts, Error, FlakyTests, Order, Plan, Quality, Replayed, Scorecard, Study, SubsetScore,
};

use crate::{Records, Value};

const COUNTS: [&str; 5] = ["tests", "passed", "failed", "skipped", "flaky"];

fn cells(Counts { tests, passed, failed, skipped, flaky }: Counts) -> [Value<'static>; 5] {
    [tests, passed, failed, skipped, flaky].map(Value::from)
}

/// `tests,passed,failed,skipped,flaky`.
pub fn counts_records(counts: Counts) -> Records<'static> {
    let mut records = Records::new(COUNTS);
    records.push(cells(counts));
    records
}

/// The same, with `builds` before and the runs `added` after.
pub fn import_records(builds: usize, counts: Counts, added: usize) -> Records<'static> {
    let mut records = Records::new(["builds"].into_iter().chain(COUNTS).chain(["added"]));
    records.push([builds.into()].into_iter().chain(cells(counts)).chain([added.into()]));
    records
}

/// `rank,test,score,expected_duration,reason`, with a row for each unit to run.
///
/// # Errors
/// If the ranker fails.
pub fn plan_records<'a>(order: &Order, plan: &'a Plan) -> Result<Records<'a>, Error> {
    let mut records = Records::new(["rank", "test", "score", "expected_duration", "reason"]);
    for ((rank, unit), reason) in (1_usize..).zip(&plan.run).zip(plan.reasons(order)?) {
        let (name, duration) = (&*unit.name, unit.expected_duration);
        records.push([rank.into(), name.into(), unit.score.into(), duration.into(), reason.into()]);
    }
    Ok(records)
}

/// A row for each method, with its figures over all failures and over new ones. Given a `subset`,
/// the first row also has the share of builds that it caught, and of the time that it took.
pub fn backtest_records<'a>(cards: &'a [Scorecard], subset: Option<&SubsetScore>) -> Records<'a> {
    const FIGURES: [&str; 5] = ["builds", "apfd", "apfdc", "time_to_first_failure", "caught_at_25"];
    let mut header = vec!["method".to_owned()];
    header.extend(FIGURES.map(String::from));
    header.extend(FIGURES.map(|name| format!("new_{name}")));
    if subset.is_some() {
        header.extend(["subset_caught", "subset_time"].map(String::from));
    }
    let mut records = Records::new(header);
    for (place, card) in cards.iter().enumerate() {
        let mut row = vec![(&card.method).into()];
        row.extend([&card.all, &card.new].into_iter().flat_map(|own| figures(own.as_ref())));
        if let Some(subset) = subset {
            let shares = [subset.caught_share(), subset.time_share];
            row.extend(shares.map(|share| share.filter(|_| place == 0).into()));
        }
        records.push(row);
    }
    records
}

fn figures(quality: Option<&Quality>) -> [Value<'static>; 5] {
    [
        quality.map_or(0, |own| own.builds).into(),
        quality.map(|own| own.apfd).into(),
        quality.map(|own| own.apfdc).into(),
        quality.map(|own| own.time_to_first_failure).into(),
        quality.map(|own| own.caught[25]).into(),
    ]
}

/// `method,percent_of_time,caught,new_caught`.
pub fn curve_records(replayed: &Replayed) -> Records<'_> {
    let mut records = Records::new(["method", "percent_of_time", "caught", "new_caught"]);
    for card in &replayed.cards {
        for percent in 0..=100_usize {
            let [all, new] =
                [&card.all, &card.new].map(|own| own.as_ref().map(|own| own.caught[percent]));
            records.push([(&card.method).into(), percent.into(), all.into(), new.into()]);
        }
    }
    records
}

/// `test,runs,flaky,rate,low,high,time_lost,last_build,quarantine`.
pub fn flaky_records(flaky: &FlakyTests) -> Records<'_> {
    let header =
        ["test", "runs", "flaky", "rate", "low", "high", "time_lost", "last_build", "quarantine"];
    let mut records = Records::new(header);
    for own in &flaky.tests {
        records.push([
            (*own.test).into(),
            own.runs.into(),
            own.flaky.into(),
            own.rate.into(),
            own.low.into(),
            own.high.into(),
            own.time_lost.into(),
            (&own.last_build).into(),
            own.quarantine.into(),
        ]);
    }
    records
}

/// `topic,name,build,value,other_value,amount,text`, as [`Study::rows`] has them.
pub fn study_records(study: &Study) -> Records<'static> {
    let mut records =
        Records::new(["topic", "name", "build", "value", "other_value", "amount", "text"]);
    for row in study.rows() {
        records.push([
            row.topic.into(),
            row.name.into(),
            row.build.into(),
            row.value.into(),
            row.other_value.into(),
            row.amount.into(),
            row.text.into(),
        ]);
    }
    records
}
