//! The `video` commands, run as a user runs them.
#![cfg(feature = "video")]

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::process::Command;

use assert_cmd::assert::{Assert, OutputAssertExt};
use faultrank::io::read_sheet;
use tempfile::TempDir;

/// A folder whose `clips` holds a clip of each colour, and a file that is not video.
fn folder_of(colours: &[&str]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("clips")).unwrap();
    fs::write(folder.path().join("clips/notes.txt"), "").unwrap();
    for colour in colours {
        let source = format!("color={colour}:size=32x24:duration=0.2,format=rgb24");
        let mut ffmpeg = Command::new("ffmpeg");
        ffmpeg.current_dir(&folder).args(["-f", "lavfi", "-i", &source, "-c:v", "png"]);
        ffmpeg.arg(format!("clips/{colour}.mov")).assert().success();
    }
    folder
}

fn add_broken_clip(folder: &TempDir) {
    fs::write(folder.path().join("clips/broken.mp4"), "not a video").unwrap();
}

fn video(folder: &TempDir, line: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_faultrank"));
    command.current_dir(folder).arg("video").args(line.split(' '));
    command
}

#[track_caller]
fn assert_says(run: &Assert, words: &[&str]) {
    let said = String::from_utf8_lossy(&run.get_output().stderr);
    assert!(words.iter().all(|word| said.contains(word)), "{said}");
}

fn matrix(folder: &TempDir, name: &str) -> faultrank::ndarray::Array2<f64> {
    read_sheet(folder.path().join(name), "features").unwrap().values.view().to_f64()
}

#[test]
#[ignore = "needs ffmpeg and the ResNet-18 download"]
fn shards_fill_the_cache_and_a_last_run_writes_the_files() {
    let folder = folder_of(&["white", "black", "red"]);
    let line = "features clips --out out --backbone resnet18 --size 32 --cache cache";
    let shard = video(&folder, &format!("{line} --shard 1/2")).assert().success();
    assert_says(&shard, &["notes.txt"]);
    assert!(!folder.path().join("out").exists());

    video(&folder, line).assert().success().stdout("clips,cached,refused\n3,2,0\n");
    let ids = fs::read_to_string(folder.path().join("out/clips.csv")).unwrap();
    assert_eq!(ids, "id\nblack.mov\nred.mov\nwhite.mov\n");
    assert_eq!(matrix(&folder, "out/temporal.npy").column(78).round().to_vec(), [0.0, 85.0, 255.0]);
    assert_eq!(matrix(&folder, "out/embeddings.npy").dim(), (3, 512));
}

#[test]
#[ignore = "needs ffmpeg"]
fn a_bad_clip_fails_the_command_but_costs_no_other_clip() {
    let folder = folder_of(&["black"]);
    add_broken_clip(&folder);
    let noise = video(&folder, "noise clips --kind FSN --out noisy").assert().failure();
    assert_says(&noise.stdout("clips,refused\n1,1\n"), &["`broken.mp4` is unreadable"]);

    for (clips, status, level) in [("clips", 1, 0.0), ("noisy", 0, 128.0)] {
        let line = format!("features {clips} --out out --no-backbone --no-cache --frames 1");
        video(&folder, &line).assert().code(status);
        assert_eq!(matrix(&folder, "out/temporal.npy").column(0).to_vec(), [level]);
    }
}

#[test]
fn a_missing_ffmpeg_gets_advice() {
    let folder = folder_of(&[]);
    add_broken_clip(&folder);
    for line in ["features clips --out a --no-backbone --no-cache", "noise clips --kind hf --out b"]
    {
        let run = video(&folder, line).env("FAULTRANK_FFMPEG", "./absent").assert().failure();
        assert_says(&run, &["apt install ffmpeg"]);
    }
}

/// The address of a server that replies to each request, given its first line.
fn hub(mut reply: impl FnMut(&str) -> String + Send + 'static) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let endpoint = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut call in listener.incoming().map(Result::unwrap) {
            let lines = BufReader::new(&call).lines().map(Result::unwrap);
            let request: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
            call.write_all(reply(&request[0]).as_bytes()).unwrap();
        }
    });
    endpoint
}

#[test]
fn a_page_in_place_of_the_weights_is_not_cached() {
    let folder = folder_of(&[]);
    add_broken_clip(&folder);
    let endpoint = hub(|_| "HTTP/1.1 200 OK\r\ncontent-length: 12\r\n\r\n<html>Log in".into());
    let mut command = video(&folder, "features clips --out out");
    command.env_clear().env("HF_HOME", folder.path()).env("HF_ENDPOINT", &endpoint);
    assert_says(&command.assert().failure(), &["a web page", "give its path"]);
    assert!(!folder.path().join("hub").exists());
}

#[test]
fn a_users_own_files_are_refused_before_any_work() {
    for name in ["clips.csv", "embeddings.npy", "temporal.npy"] {
        let folder = folder_of(&[]);
        add_broken_clip(&folder);
        fs::write(folder.path().join(name), "mine").unwrap();
        let mut command = video(&folder, "features clips --out . --no-backbone --no-cache");
        let run = command.env("FAULTRANK_FFMPEG", "./absent").assert().failure();
        assert_says(&run, &["will not replace", name]);
        assert_eq!(fs::read_to_string(folder.path().join(name)).unwrap(), "mine");
    }
}

#[test]
#[ignore = "needs ffmpeg"]
fn features_replace_an_earlier_runs_files_until_one_is_edited() {
    let folder = folder_of(&["red"]);
    let model = concat!(env!("CARGO_MANIFEST_DIR"), "/../video/tests/fixtures/mean-free.onnx");
    let features = |options: &[&str]| {
        video(&folder, "features clips --out out --no-cache").args(options).assert()
    };
    features(&["--backbone", model]).success();
    assert_eq!(matrix(&folder, "out/embeddings.npy").dim(), (1, 3));
    features(&["--no-backbone", "--frames", "2"]).success();
    assert_eq!(matrix(&folder, "out/temporal.npy").dim(), (1, 9));
    assert!(!folder.path().join("out/embeddings.npy").exists());

    fs::write(folder.path().join("out/clips.csv"), "id,label\nred.mov,1\n").unwrap();
    assert_says(&features(&["--no-backbone"]).failure(), &["will not replace", "clips.csv"]);
    assert_eq!(matrix(&folder, "out/temporal.npy").dim(), (1, 9));
}

#[test]
fn unreachable_weights_get_advice() {
    let folder = folder_of(&[]);
    add_broken_clip(&folder);
    let endpoint =
        hub(|_| "HTTP/1.1 503 Unavailable\r\nretry-after: 0\r\ncontent-length: 0\r\n\r\n".into());
    for (offline, reason) in [("0", "status code 503"), ("1", "HF_HUB_OFFLINE")] {
        let mut command = video(&folder, "features clips --out out");
        command.env_clear().env("HF_HOME", folder.path()).env("HF_ENDPOINT", &endpoint);
        let run = command.env("HF_HUB_OFFLINE", offline).assert().failure();
        assert_says(&run, &["timm/resnet50.tv_in1k", reason, "give its path"]);
    }
}

#[test]
fn bad_options_say_what_is_allowed() {
    let folder = folder_of(&[]);
    add_broken_clip(&folder);
    for (line, advice) in [
        ("features clips --shard 0/4", "from 1"),
        ("features clips --shard 1/4 --no-cache", "--cache"),
        ("features clips --out out --frames 0", "1 to 65536"),
        ("features clips --out out --backbone resnet34", "resnet50, resnet18"),
        ("features absent --out out", "absent"),
        ("noise clips --out out --kind blur", "horizontal-flip"),
        ("noise clips --out clips --kind shear", "choose a new folder"),
    ] {
        assert_says(&video(&folder, line).assert().failure(), &[advice]);
    }
}
