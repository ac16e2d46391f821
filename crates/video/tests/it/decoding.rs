use std::fs;
use std::path::Path;
use std::process::Command;

use faultrank_core::Silent;
use faultrank_video::{Clips, Error, Extractor, Frames, Sampling, Shard};
use ndarray::s;
use tempfile::tempdir;

use crate::{LOSSLESS, draw, on_threads, pattern, save};

pub(crate) fn read(folder: &Path, sampling: Sampling) -> Vec<Frames> {
    Clips::in_folder(folder)
        .unwrap()
        .map(sampling, &Silent, |_, frames| Ok(frames.clone()))
        .unwrap()
}

fn ffmpeg(folder: &Path, arguments: &str) {
    let mut command = Command::new("ffmpeg");
    command.current_dir(folder).args(["-v", "error"]).args(arguments.split(' '));
    assert!(command.status().unwrap().success());
}

#[test]
fn a_folder_lists_its_videos_in_order_and_tells_of_the_rest() {
    let folder = tempdir().unwrap();
    assert!(matches!(Clips::in_folder(&folder), Err(Error::NoClips { .. })));
    fs::create_dir(folder.path().join("a")).unwrap();
    for name in ["b.MP4", "a/z.avi", "c.webm", "labels.csv", "._b.MP4"] {
        fs::write(folder.path().join(name), "").unwrap();
    }
    let clips = Clips::in_folder(&folder).unwrap();
    assert_eq!(clips.ids().collect::<Vec<_>>(), ["a/z.avi", "b.MP4", "c.webm"]);
    assert_eq!(clips.other_files(), ["labels.csv"]);

    let shard = |text: &str| clips.shard(text.parse().unwrap()).ids().collect::<Vec<_>>().join(" ");
    assert_eq!([shard("1/2"), shard("2/2"), shard("5/9")], ["a/z.avi c.webm", "b.MP4", ""]);
    for text in ["0/2", "3/2", "1/0", "2", "a/b"] {
        assert!(text.parse::<Shard>().is_err());
    }
}

#[test]
fn an_id_cannot_leave_its_folder() {
    let folder = tempdir().unwrap();
    for id in ["../x.mp4", "a/../../x.mp4", folder.path().join("x.mp4").to_str().unwrap()] {
        assert!(matches!(Clips::with_ids(&folder, [id]), Err(Error::NotBelow { .. })));
    }
}

#[test]
#[ignore = "needs ffmpeg"]
fn clips_of_any_length_give_exactly_the_sampled_frames() {
    let folder = tempdir().unwrap();
    // At this size the last is too long for a scratch file, and streams.
    let clips = [1, 3, 16, 75, 460].map(|length| draw(length, 112, 112, |t, y, _, c| (t >> c) + y));
    for (number, clip) in clips.iter().enumerate() {
        save(clip, &folder.path().join(format!("{number}.mp4")), LOSSLESS);
    }
    let expected = clips.map(|clip| clip.sample(Sampling::default()).unwrap());
    for threads in [1, 3] {
        assert!(on_threads(threads, || read(folder.path(), Sampling::default())) == expected);
    }
}

#[test]
#[ignore = "needs ffmpeg"]
fn a_long_clip_is_sampled_by_its_frames_even_if_it_has_more_packets() {
    let (source, folder) = (tempdir().unwrap(), tempdir().unwrap());
    let clip = draw(40, 512, 512, |t, _, _, _| t);
    save(&clip, &source.path().join("whole.mp4"), LOSSLESS);
    // Cutting without encoding keeps the first ten frames' packets, marked to be discarded.
    ffmpeg(source.path(), "-ss 0.4 -i whole.mp4 -c copy cut.mp4");
    fs::copy(source.path().join("cut.mp4"), folder.path().join("cut.mp4")).unwrap();
    let frames = read(folder.path(), Sampling::new(3, 512, 512).unwrap()).remove(0);
    assert_eq!(frames.iter().map(|frame| frame[0]).collect::<Vec<_>>(), [15, 25, 35]);
}

#[test]
#[ignore = "needs ffmpeg"]
fn a_variable_frame_rate_neither_drops_nor_doubles_frames() {
    let (folder, clip) = (tempdir().unwrap(), pattern(30, 16, 16));
    let timing = "-vf settb=1/1000,setpts=if(lt(N\\,12)\\,N*2\\,N*N*9) -fps_mode passthrough -enc_time_base 1/1000";
    save(&clip, &folder.path().join("a.mkv"), &format!("{timing} -c:v libx264rgb -qp 0"));
    save(&clip, &folder.path().join("b.mp4"), &format!("{timing} {LOSSLESS}"));
    assert!(read(folder.path(), clip.shape()) == [clip.clone(), clip]);
}

#[test]
#[ignore = "needs ffmpeg"]
fn a_rotated_clip_is_read_upright() {
    let (folder, clip) = (tempdir().unwrap(), pattern(2, 32, 16));
    let path = folder.path().join("phone.mp4");
    save(&clip, &path, LOSSLESS);
    // The track's matrix becomes a quarter turn clockwise, as a phone that is held upright writes it.
    let mut bytes = fs::read(&path).unwrap();
    let matrix = bytes.windows(4).rposition(|name| name == b"tkhd").unwrap() + 44;
    let turn = [0, 0x10000, 0, -0x10000, 0].map(i32::to_be_bytes);
    bytes[matrix..matrix + 20].copy_from_slice(turn.as_flattened());
    fs::write(&path, bytes).unwrap();
    let turned = clip.view().permuted_axes([0, 2, 1, 3]).slice_move(s![.., .., ..;-1, ..]);
    let upright = Frames::from_array(turned).unwrap();
    assert!(read(folder.path(), upright.shape()) == [upright]);
}

#[test]
#[ignore = "needs ffmpeg"]
fn ordinary_formats_decode_without_complaint() {
    let (folder, clip) = (tempdir().unwrap(), draw(20, 64, 48, |t, _, _, _| 10 * t));
    for name in ["a.avi", "b.mpg", "c.webm", "d.mov", "e.ts", "f.wmv", "g.flv", "h.mkv", "i.h264"] {
        save(&clip, &folder.path().join(name), "-pix_fmt yuv420p");
    }
    for frames in read(folder.path(), Sampling::new(2, 9, 7).unwrap()) {
        let mut pairs = frames.iter().zip([50, 150]);
        assert!(pairs.all(|(frame, level)| frame.iter().all(|value| value.abs_diff(level) < 5)));
    }
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs ffmpeg"]
fn odd_names_are_just_files() {
    use std::ffi::OsStr;
    use std::os::unix::ffi::OsStrExt;

    let (folder, clip) = (tempdir().unwrap(), pattern(2, 8, 8));
    let plain = folder.path().join("plain.mp4");
    save(&clip, &plain, LOSSLESS);
    let names = ["-y", "pipe:0", "concat:a|b", "%03d", "a b'\"$(c);", "[error] x\ny", "日本語"];
    for name in names.map(str::as_bytes).into_iter().chain([&b"caf\xe9"[..]]) {
        fs::copy(&plain, folder.path().join(OsStr::from_bytes(&[name, b".mp4"].concat()))).unwrap();
    }
    assert!(read(folder.path(), clip.shape()) == vec![clip; 9]);
}

#[test]
#[ignore = "needs ffmpeg"]
fn a_playlist_posing_as_a_clip_opens_no_connection() {
    let (folder, server) =
        (tempdir().unwrap(), std::net::TcpListener::bind("127.0.0.1:0").unwrap());
    let address = server.local_addr().unwrap();
    let (called, calls) = std::sync::mpsc::channel();
    std::thread::spawn(move || server.incoming().try_for_each(|_| called.send(())));
    let list = format!(
        "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\nhttp://{address}/a.ts\n#EXT-X-ENDLIST\n"
    );
    fs::write(folder.path().join("list.m3u8"), list).unwrap();
    let clips = Clips::with_ids(&folder, ["list.m3u8".into(), format!("http://{address}/a.mp4")]);
    let (_, refused) = Extractor::temporal_only().extract_usable(&clips.unwrap(), &Silent).unwrap();
    assert_eq!(refused.len(), 2);
    assert!(calls.try_recv().is_err());
}

#[test]
#[ignore = "needs ffmpeg"]
fn bad_clips_are_named_and_cost_no_other_clip() {
    let folder = tempdir().unwrap();
    let path = |name: &str| folder.path().join(name);
    save(&pattern(30, 64, 64), &path("good.mp4"), &format!("{LOSSLESS} -movflags faststart"));
    let whole = fs::read(path("good.mp4")).unwrap();
    fs::write(path("cut.mp4"), &whole[..whole.len() * 2 / 3]).unwrap();
    fs::write(path("empty.mp4"), "").unwrap();
    fs::write(path("text.mp4"), "not a video").unwrap();
    ffmpeg(folder.path(), "-f lavfi -i sine=d=0.1 sound.mp4");
    let ids = [
        "good.mp4",
        "cut.mp4",
        "empty.mp4",
        "good.mp4",
        "text.mp4",
        "sound.mp4",
        "absent.mp4",
        ".",
    ];
    let clips = Clips::with_ids(&folder, ids).unwrap();
    let extractor = Extractor::temporal_only();

    let (features, refused) = extractor.extract_usable(&clips, &Silent).unwrap();
    assert_eq!(features.ids, ["good.mp4"; 2]);
    let names: Vec<&str> = refused.iter().map(|clip| clip.id.as_str()).collect();
    assert_eq!(names, ["cut.mp4", "empty.mp4", "text.mp4", "sound.mp4", "absent.mp4", "."]);
    assert_eq!(refused[3].reason, "it holds no video");
    for error in [extractor.extract(&clips, &Silent).err(), clips.strips(&Silent).err()] {
        let message = error.unwrap().to_string();
        assert!(names.iter().all(|name| message.contains(&format!("`{name}`"))), "{message}");
    }

    let (features, refused) =
        extractor.extract_usable(&clips.allow_damaged(true), &Silent).unwrap();
    assert_eq!(features.ids, ["good.mp4", "cut.mp4", "good.mp4"]);
    assert_eq!((features.damaged[0].id.as_str(), refused.len()), ("cut.mp4", 5));
}

#[test]
#[ignore = "needs ffmpeg"]
fn a_strip_shows_eight_frames_from_left_to_right() {
    let folder = tempdir().unwrap();
    save(&draw(16, 20, 20, |t, _, _, _| 15 * t), &folder.path().join("a.mp4"), LOSSLESS);
    let strips = Clips::in_folder(&folder).unwrap().strips(&Silent).unwrap();
    fs::write(folder.path().join("strip.jpg"), &strips[0]).unwrap();
    let picture = Clips::with_ids(&folder, ["strip.jpg"]).unwrap();
    let levels = picture.map(Sampling::new(1, 768, 96).unwrap(), &Silent, |_, frames| {
        Ok(frames.view().slice(s![0, 48, 48..;96, 1]).to_vec())
    });
    let expected = [15, 45, 75, 105, 135, 165, 195, 225];
    assert!(levels.unwrap()[0].iter().zip(expected).all(|(level, goal)| level.abs_diff(goal) < 4));
}

#[test]
#[ignore = "needs ffmpeg"]
fn bad_audio_and_a_cut_in_an_open_group_leave_the_frames_sound() {
    let clips = Clips::with_ids(crate::fixture(""), ["bad-audio.mp4", "open-gop-cut.mp4"]).unwrap();
    assert!(Extractor::temporal_only().extract(&clips, &Silent).unwrap().damaged.is_empty());
    let out = tempdir().unwrap();
    let noise = faultrank_video::Noise::new(faultrank_video::NoiseKind::Shear);
    assert_eq!(noise.rewrite(&clips, &out, &Silent).unwrap().written, 2);
}

/// FFmpeg says the same of a lost frame as of a cut.
#[test]
#[ignore = "needs ffmpeg"]
fn a_lost_reference_frame_is_damage_even_in_a_cut_clip() {
    let folder = tempdir().unwrap();
    let run = |arguments: &str| ffmpeg(folder.path(), arguments);
    let encoding =
        "-c:v libx264 -x264-params open-gop=1:keyint=30:scenecut=0:bframes=5:ref=6:b-adapt=0";
    run(&format!("-f lavfi -i testsrc2=size=96x64:rate=25:duration=7 {encoding} whole.mp4"));
    run("-ss 2.3 -i whole.mp4 -c copy cut.mp4");
    run("-i whole.mp4 -c copy -bsf:v noise=drop=eq(n\\,13) early-loss.mp4");
    run("-i cut.mp4 -c copy -bsf:v noise=drop=between(n\\,70\\,78) late-loss.mp4");
    let clips = Clips::in_folder(&folder).unwrap();
    let (_, refused) = Extractor::temporal_only().extract_usable(&clips, &Silent).unwrap();
    let ids: Vec<&str> = refused.iter().map(|clip| clip.id.as_str()).collect();
    assert_eq!(ids, ["early-loss.mp4", "late-loss.mp4"]);
}
