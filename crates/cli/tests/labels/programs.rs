//! Real processes that misbehave.

use std::time::Duration;

use faultrank::io::suite::{Executable, RunError};
use faultrank::isonoise::{Number, Program};

use crate::UNRULY;

fn unruly(arguments: &[&str]) -> Executable {
    Executable::new(&*UNRULY, arguments).time_limit(Duration::from_secs(60))
}

#[test]
fn reads_exact_numbers_and_words_and_uses_no_shell() {
    let huge = Number::from(u64::MAX);
    assert_eq!(unruly(&["print", "{}"]).output(&[huge]).unwrap(), huge);
    assert_eq!(unruly(&["print", " YES "]).output(&[huge]).unwrap(), 1.into());
    let unexpanded = unruly(&["print", "$((1 + 1))"]).output(&[huge]);
    assert!(matches!(unexpanded, Err(RunError::NotANumber { output }) if output == "$((1 + 1))"));
}

#[test]
fn a_crash_a_flood_or_a_hang_is_no_output() {
    let hangs = unruly(&["hang"]).time_limit(Duration::from_millis(50));
    assert!(matches!(hangs.output(&[]), Err(RunError::TimedOut { .. })));
    assert!(matches!(unruly(&["crash"]).output(&[]), Err(RunError::Crashed { .. })));
    assert!(matches!(unruly(&["flood"]).output(&[]), Err(RunError::Flooded)));
    assert_eq!(hangs.run(&[]).unwrap(), None);
    assert!(Executable::new("./no-such-program", [""; 0]).run(&[]).is_err());
}

#[cfg(unix)]
#[test]
fn a_time_out_also_ends_what_the_program_started() {
    let desk = crate::Desk::new();
    let beat = desk.path("beat");
    let spawns = unruly(&["spawn", beat.to_str().unwrap()]);
    // A busy machine may need longer to get the child going.
    let has_started = |&milliseconds: &u64| {
        let result = spawns.clone().time_limit(Duration::from_millis(milliseconds)).output(&[]);
        matches!(result, Err(RunError::TimedOut { .. })) && beat.exists()
    };
    assert!([200, 2000, 10_000].iter().any(has_started));
    std::thread::sleep(Duration::from_millis(100));
    std::fs::remove_file(&beat).unwrap();
    std::thread::sleep(Duration::from_millis(100));
    assert!(!beat.exists());
}
