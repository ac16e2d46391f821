use std::fs;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};

use faultrank_core::{Cancelled, Silent};
use faultrank_video::{Clips, Embedder, Error, Extractor, Frames, Sampling, temporal_features};
use tempfile::{TempDir, tempdir};

use crate::{LOSSLESS, fixture, on_threads, pattern, save};

/// Embeds a clip as its last bytes, and counts its calls.
struct Counting(Option<&'static str>, AtomicUsize);

impl Counting {
    fn new(fingerprint: Option<&'static str>) -> Self {
        Self(fingerprint, AtomicUsize::new(0))
    }

    fn take_calls(&self) -> usize {
        self.1.swap(0, Ordering::Relaxed)
    }

    fn with_cache(&self, cache: &Path) -> Extractor<'_> {
        let sampling = Sampling::new(2, 4, 4).unwrap();
        Extractor { sampling, embedder: Some(self), cache: Some(cache.into()) }
    }
}

impl Embedder for Counting {
    fn embed(&self, frames: &Frames) -> Result<Vec<f32>, Error> {
        self.1.fetch_add(1, Ordering::Relaxed);
        Ok(frames.as_rgb().last_chunk::<3>().unwrap().map(f32::from).to_vec())
    }

    fn fingerprint(&self) -> Option<String> {
        self.0.map(Into::into)
    }
}

fn four_clips() -> (TempDir, Clips) {
    let folder = tempdir().unwrap();
    for length in 2..6 {
        save(&pattern(length, 4, 4), &folder.path().join(format!("{length}.mp4")), LOSSLESS);
    }
    let clips = Clips::in_folder(&folder).unwrap();
    (folder, clips)
}

#[test]
fn a_version_1_entry_is_read_without_ffmpeg() {
    let (embedder, clips) =
        (Counting::new(Some("v1")), Clips::in_folder(fixture("stored")).unwrap());
    let features = embedder.with_cache(&fixture("stored")).extract(&clips, &Silent).unwrap();
    assert_eq!((features.cached, embedder.take_calls()), (1, 0));
    assert_eq!(features.temporal.row(0), temporal_features(&pattern(2, 4, 4)));
    assert_eq!(features.embeddings.row(0), [12.0, 24.0, 36.0]);
}

#[test]
#[ignore = "needs ffmpeg"]
fn an_interrupted_run_resumes_and_a_finished_one_does_no_work() {
    let ((_folder, clips), cache) = (four_clips(), tempdir().unwrap());
    let embedder = Counting::new(Some("v1"));
    let extractor = embedder.with_cache(cache.path());
    let stop_at_three = |stage: &str, done: usize, _: usize| match (stage, done) {
        ("describing clips", 3) => Err(Cancelled),
        _ => Ok(()),
    };
    assert!(on_threads(1, || extractor.extract(&clips, &stop_at_three)).is_err());
    assert_eq!(embedder.take_calls(), 3);

    let fresh = Extractor { cache: None, ..extractor.clone() }.extract(&clips, &Silent).unwrap();
    embedder.take_calls();
    for calls in [1, 0] {
        let features = extractor.extract(&clips, &Silent).unwrap();
        assert_eq!((embedder.take_calls(), features.cached), (calls, 4 - calls));
        assert_eq!(features.temporal.values().to_f64(), fresh.temporal.values().to_f64());
        assert_eq!(features.embeddings.values().to_f64(), fresh.embeddings.values().to_f64());
    }
}

#[test]
#[ignore = "needs ffmpeg"]
fn shards_fill_one_cache_that_no_change_can_make_stale() {
    let ((folder, clips), cache) = (four_clips(), tempdir().unwrap());
    let embedder = Counting::new(Some("v1"));
    let extractor = embedder.with_cache(cache.path());
    let cached = |extractor: &Extractor| extractor.extract(&clips, &Silent).unwrap().cached;
    for shard in ["1/3", "2/3", "3/3"] {
        extractor.extract(&clips.shard(shard.parse().unwrap()), &Silent).unwrap();
    }
    assert_eq!((cached(&extractor), embedder.take_calls()), (4, 4));

    let entry = walkdir::WalkDir::new(&cache).min_depth(2).into_iter().next().unwrap().unwrap();
    let mut bytes = fs::read(entry.path()).unwrap();
    bytes[20] ^= 1;
    fs::write(entry.path(), bytes).unwrap();
    assert_eq!(cached(&extractor), 3, "a spoilt entry");
    save(&pattern(9, 4, 4), &folder.path().join("2.mp4"), LOSSLESS);
    assert_eq!(cached(&extractor), 3, "an edited clip");
    let sampling = Sampling::new(2, 4, 5).unwrap();
    assert_eq!(cached(&Extractor { sampling, ..extractor.clone() }), 0, "another size");
    for fingerprint in [Some("v2"), None, None] {
        assert_eq!(cached(&Counting::new(fingerprint).with_cache(cache.path())), 0);
    }
}
