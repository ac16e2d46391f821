//! What is typed as an option or a reply: budgets, shards, methods, numbers and commands.

#![no_main]

use std::fmt::{Debug, Display};
use std::str::FromStr;

use faultrank::io::suite::Executable;
use faultrank::{Columns, history, inputs, isonoise, rankers, uncertainty};
use faultrank_fuzz::accepted;

libfuzzer_sys::fuzz_target!(|text: &str| {
    round_trip::<isonoise::Number>(text);
    round_trip::<isonoise::Label>(text);
    round_trip::<inputs::Goal>(text);
    round_trip::<uncertainty::Metric>(text);
    accepted(text.parse::<history::Budget>());
    accepted(text.parse::<history::Shard>());
    accepted(text.parse::<history::Confidence>());
    accepted(text.parse::<history::Method>());
    accepted(text.parse::<inputs::Method>());
    accepted(text.parse::<inputs::audit::Scorer>());
    accepted(text.parse::<rankers::RankerKind>());
    accepted(text.parse::<rankers::import::Rounds>());
    // This only splits the words. Nothing is run.
    accepted(Executable::parse(text));
    accepted(inputs::audit::Verdict::parse(text, &Columns::named(["cat", "7"]).unwrap()));
});

/// What parses is written in a form that parses to the same value.
fn round_trip<T: FromStr<Err: Debug + Display> + Display + PartialEq + Debug>(text: &str) {
    if let Some(value) = accepted(text.parse::<T>()) {
        assert_eq!(value.to_string().parse::<T>().unwrap(), value);
    }
}
