//! Times reading beside pandas, Polars and NumPy. Parts: `tables`, `gigabyte`, `arrays`, `formats`.
//!
//! Each reader runs in a process of its own, so that its peak memory (on Linux) is its own too.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use faultrank_bench::{duration, fastest, peer, wanted};
use faultrank_io::{read_sheet, read_table, write_npy};
use ndarray::Array2;
use rand::Rng;

const PEER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/peer.py");
const WRITER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/formats.py");

/// What each file is, its name in `formats.py`, how far we read it, and the peer's way to.
const FORMATS: [(&str, &str, &str, &str); 9] = [
    ("Parquet, 100000 x 50, zstd", "columns", "columns", "Polars, Parquet"),
    ("The same, into one matrix", "columns", "sheet", "Polars, Parquet to NumPy"),
    ("Parquet, 1000000 x 50, Snappy", "pandas", "columns", "Polars, Parquet"),
    ("Parquet, 2000 x 2500", "wide", "columns", "Polars, Parquet"),
    ("Parquet, 50000 lists of 512", "lists", "columns", "Polars, Parquet"),
    ("Parquet of 2,000,000 test runs", "history", "columns", "Polars, Parquet"),
    ("Arrow IPC, 100000 x 50", "arrow", "sheet", "Polars, IPC to NumPy"),
    ("JSON Lines, 20000 lists of 128", "jsonl", "sheet", "Polars, JSON Lines"),
    ("Workbook, 20000 x 10", "xlsx", "sheet", "pandas, workbook"),
];

#[derive(serde::Deserialize)]
struct Reading {
    seconds: f64,
    rows: usize,
    megabytes: f64,
}

fn main() -> Result<()> {
    faultrank_bench::start()?;
    if let [_, flag, reader, path, runs] = &std::env::args().collect::<Vec<_>>()[..]
        && flag == "--read"
    {
        return read(reader, path, runs.parse()?);
    }
    let folder = tempfile::tempdir()?;
    let path = &folder.path().join("data");
    let header = ["File", "Size", "faultrank", "Peak", "Peer", "Time", "Peak", "Speed-up"];
    let mut results = faultrank_bench::Table::new(&header);
    let mut race = |name: &str, reader, peers: &[&str], runs| {
        compare(&mut results, name, reader, path, peers, runs)
    };
    let frames = ["pandas", "Polars"];
    if wanted("tables") {
        for (rows, columns) in [(300, 20), (100_000, 50), (2_000, 2_500)] {
            write_numbers(path, rows, columns)?;
            race(&format!("CSV, {rows} x {columns}"), "sheet", &frames, 5)?;
        }
        write_history(path, 2_000_000)?;
        race("CSV of 2,000,000 test runs", "table", &frames, 5)?;
    }
    if wanted("gigabyte") {
        write_numbers(path, 1_000_000, 96)?;
        race("CSV, 1000000 x 96", "sheet", &frames, 2)?;
    }
    if wanted("arrays") {
        for (rows, columns) in [(10_000, 10), (50_000, 2_048)] {
            write_npy(path, Array2::from_shape_fn((rows, columns), |(i, j)| (i ^ j) as f32))?;
            race(&format!(".npy of f32, {rows} x {columns}"), "sheet", &["NumPy"], 3)?;
        }
    }
    if wanted("formats") {
        for (name, shape, reader, tool) in FORMATS {
            let _: serde_json::Value = peer(WRITER, [shape, &path.to_string_lossy()])?;
            race(name, reader, &[tool], 5)?;
        }
    }
    results.print("Reading files");
    Ok(())
}

fn compare(
    results: &mut faultrank_bench::Table,
    name: &str,
    reader: &str,
    path: &Path,
    peers: &[&str],
    runs: usize,
) -> Result<()> {
    let (file, runs) = (path.to_string_lossy(), runs.to_string());
    let own =
        Command::new(std::env::current_exe()?).args(["--read", reader, &file, &runs]).output()?;
    ensure!(own.status.success(), "{}", String::from_utf8_lossy(&own.stderr));
    let own: Reading = serde_json::from_slice(&own.stdout)?;
    let megabytes = |size: f64| format!("{size:.1} MB");
    for tool in peers {
        let theirs: Reading = peer(PEER, [*tool, &file, &runs])?;
        ensure!(theirs.rows == own.rows, "{tool} found other rows in {name}");
        results.row([
            name.to_owned(),
            megabytes(path.metadata()?.len() as f64 / 1e6),
            duration(own.seconds),
            megabytes(own.megabytes),
            (*tool).to_owned(),
            duration(theirs.seconds),
            megabytes(theirs.megabytes),
            format!("{:.1}x", theirs.seconds / own.seconds),
        ]);
    }
    Ok(())
}

/// Reads a file as far as its peers do, to typed columns, and prints a [`Reading`].
fn read(reader: &str, path: &str, runs: usize) -> Result<()> {
    let (seconds, rows) = fastest(runs, || -> Result<usize> {
        if reader == "sheet" {
            return Ok(read_sheet(path, "values")?.ids.rows());
        }
        let table = read_table(path)?;
        if reader == "columns" {
            return Ok(table.rows());
        }
        table.column("build")?.numbers()?;
        Ok(table.column("duration")?.numbers()?.len())
    });
    let status = std::fs::read_to_string("/proc/self/status")?;
    let peak = status.split("VmHWM:").nth(1).and_then(|rest| rest.split_whitespace().next());
    let (rows, peak) = (rows?, peak.context("no peak memory")?.parse::<f64>()? * 1024.0 / 1e6);
    println!(r#"{{"seconds": {seconds}, "rows": {rows}, "megabytes": {peak}}}"#);
    Ok(())
}

/// Rows with an id and `f32` values in their shortest form. Values repeat after 1,000 rows.
fn write_numbers(path: &Path, rows: usize, columns: usize) -> Result<()> {
    let mut rng = faultrank_core::seeded(0, 0);
    let mut values =
        |_| (0..columns).map(|_| format!(",{}", rng.random_range(-4.0..4.0f32))).collect();
    let bodies: Vec<String> = (0..1000).map(&mut values).collect();
    let mut out = BufWriter::new(File::create(path)?);
    writeln!(out, "id{}", (0..columns).map(|column| format!(",f{column}")).collect::<String>())?;
    (0..rows).try_for_each(|row| writeln!(out, "item{row}{}", bodies[row % bodies.len()]))?;
    Ok(out.into_inner()?.sync_all()?)
}

fn write_history(path: &Path, rows: usize) -> Result<()> {
    let mut rng = faultrank_core::seeded(0, 1);
    let mut out = BufWriter::new(File::create(path)?);
    writeln!(out, "build,test,verdict,duration")?;
    for row in 0..rows {
        let verdict = if rng.random_bool(0.02) { "failed" } else { "passed" };
        let (build, test, seconds) = (row / 5000, row % 5000, rng.random_range(0.0..30.0));
        writeln!(out, "{build},suite{}::case_{test},{verdict},{seconds:.3}", test % 40)?;
    }
    Ok(out.into_inner()?.sync_all()?)
}
