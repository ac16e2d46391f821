//! Tells from FFmpeg's log whether a clip's frames are sound.

use std::io::{BufRead, Read};
use std::path::Path;
use std::sync::OnceLock;

use super::command::{Ffmpeg, Running, unusable};
use crate::Error;

/// What the H.264 decoder says when a frame refers to one that it has not seen.
const LOST_REFERENCE: [&str; 5] = [
    "mmco: unref short failure",
    "Missing reference picture",
    "reference picture missing during reorder",
    "co located POCs unavailable",
    "number of reference frames",
];
/// The frames after a cut that may still mention earlier ones: twice the most that H.264 keeps.
const LEAD_IN: &str = "32";

/// What a finished process complained of.
#[derive(Default)]
pub(super) struct Complaints {
    /// The first complaint that is damage in itself.
    damage: Option<String>,
    /// The first about a lost reference frame, and their number.
    lost_reference: Option<String>,
    lost_references: usize,
}

impl Complaints {
    /// Waits for the process to end, and reads its log.
    pub(super) fn of(running: &mut Running) -> Result<Self, Error> {
        let (status, lines) = running.finish()?;
        let mut complaints = Self::default();
        for line in lines {
            let Some(text) = complaint(&line).filter(|_| !is_about_another_stream(&line)) else {
                continue;
            };
            if text.starts_with("Unrecognized option") || text.starts_with("Unknown encoder") {
                return Err(unusable(text));
            }
            if !LOST_REFERENCE.iter().any(|words| text.starts_with(words)) {
                return Ok(Self { damage: Some(text), ..complaints });
            }
            complaints.lost_reference.get_or_insert(text);
            complaints.lost_references += 1;
        }
        complaints.damage = (!status.success()).then(|| format!("FFmpeg ended with {status}"));
        Ok(complaints)
    }

    /// The first complaint of any kind.
    pub(super) fn first(&self) -> Option<&str> {
        self.damage.as_deref().or(self.lost_reference.as_deref())
    }

    /// What is wrong with the frames of the one clip that the process read.
    ///
    /// A clip that was cut from an open group of pictures starts by mentioning frames from before
    /// the cut, though all that it shows are whole. Anywhere else, a lost reference spoils frames.
    pub(super) fn damage_to(&self, clip: &Path) -> Result<Option<String>, Error> {
        let is_just_cut = self.damage.is_none()
            && self.lost_references > 0
            && starts_in_mid_stream(clip)?
            && lost_in_lead_in(clip)? >= self.lost_references;
        Ok(self.first().filter(|_| !is_just_cut).map(String::from))
    }
}

/// The text of a log line that tells of damage. FFmpeg conceals most damage and still succeeds.
fn complaint(line: &str) -> Option<String> {
    let after = |tag| line.split_once(tag).map(|(_, text)| text.trim());
    let is_corruption = |text: &&str| {
        ["corrupt decoded frame", "corrupt input packet", "Packet corrupt"]
            .iter()
            .any(|words| text.contains(words))
    };
    let error = ["[error] ", "[fatal] ", "[panic] "].into_iter().find_map(after);
    match error.or_else(|| after("[warning] ").filter(is_corruption))? {
        // This is about the timestamps of our own output, which has no use for them.
        text if text.contains("monotonically increasing dts") => None,
        text if text.contains("matches no streams") => Some("it holds no video".into()),
        text => Some(text.into()),
    }
}

/// Whether an audio or subtitle decoder wrote this line, as in `[aac @ 0x5610] [error] …`. FFmpeg
/// tries every stream as it opens a file, even those that are not asked for.
fn is_about_another_stream(line: &str) -> bool {
    static DECODERS: OnceLock<Vec<String>> = OnceLock::new();
    let Some((source, _)) = line.strip_prefix('[').and_then(|rest| rest.split_once(" @ ")) else {
        return false;
    };
    DECODERS.get_or_init(|| other_decoders().unwrap_or_default()).iter().any(|name| name == source)
}

/// The names of the audio and subtitle decoders, from lines such as ` A....D aac  AAC`.
fn other_decoders() -> Result<Vec<String>, Error> {
    let mut running = Ffmpeg::new().args(["-decoders"]).spawn()?;
    let lines = running.output().lines().map_while(Result::ok);
    let others = lines.filter(|line| line.starts_with(" A") || line.starts_with(" S"));
    Ok(others.filter_map(|line| line.split_whitespace().nth(1).map(String::from)).collect())
}

/// Whether an H.264 clip's first frame is not an IDR picture, which a stream as encoded starts with.
fn starts_in_mid_stream(clip: &Path) -> Result<bool, Error> {
    const IDR: u8 = 5;
    const MAX_BYTES: u64 = 1 << 20;
    let first_packet = ["-map", "0:V:0", "-c", "copy", "-frames:v", "1", "-f", "h264", "pipe:1"];
    let mut running = Ffmpeg::new().input(clip).args(first_packet).spawn()?;
    let mut packet = Vec::new();
    running.output().take(MAX_BYTES).read_to_end(&mut packet).map_err(unusable)?;
    // Each unit starts with the bytes 0, 0, 1, and has its type in the low five bits of the next.
    let is_idr = |bytes: &[u8]| bytes[..3] == [0, 0, 1] && bytes[3] & 0x1f == IDR;
    Ok(!packet.is_empty() && !packet.windows(4).any(is_idr))
}

/// The number of complaints about lost references in a clip's first frames.
fn lost_in_lead_in(clip: &Path) -> Result<usize, Error> {
    let lead_in = ["-frames:v", LEAD_IN, "-f", "null", "-"];
    let mut running = Ffmpeg::new().input(clip).frames_of(0, None).args(lead_in).spawn()?;
    Ok(Complaints::of(&mut running)?.lost_references)
}
