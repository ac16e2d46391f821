//! A program that misbehaves as its first argument says. The tests compile it by itself.

use std::process::Command;
use std::time::Duration;

fn main() {
    let arguments: Vec<String> = std::env::args().collect();
    let nap = |milliseconds| std::thread::sleep(Duration::from_millis(milliseconds));
    match arguments[1].as_str() {
        "crash" => {
            println!("7");
            std::process::exit(3);
        }
        "hang" => nap(60_000),
        "flood" => loop {
            println!("1111111111");
        },
        "print" => println!("{}", arguments[2]),
        // Starts a child that keeps writing a file, and waits for it.
        "spawn" => drop(Command::new(&arguments[0]).args(["beat", &arguments[2]]).status()),
        "beat" => (0..3000).for_each(|_| {
            let _ = std::fs::write(&arguments[2], "alive");
            nap(10);
        }),
        // `abs`, wrong below zero, and crashing on multiples of 3.
        "fragile" => match arguments[2].parse::<i64>().unwrap() {
            x if x % 3 == 0 => std::process::exit(1),
            x => println!("{x}"),
        },
        _ => println!("{}", arguments[2].trim_start_matches('-')),
    }
}
