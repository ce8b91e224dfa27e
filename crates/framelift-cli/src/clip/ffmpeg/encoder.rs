//! Gives frames to ffmpeg, which encodes them and takes everything else from the source.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{ChildStdin, Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use num_integer::lcm;
use serde_json::Value;

use super::codecs::picture_options;
use super::probe::text;
use super::process::{Process, command, url};
use super::rotation::{self, Matrix};
use super::{CONTAINERS, LEAD_S, TIMED_CONTAINERS, Video, is_quicktime, nut};
use crate::clip::layout::Channels;
use crate::clip::pipeline::Interruption;
use crate::clip::time::{Exact, Timing};
use crate::clip::{Frame, Layout, Sink};
use crate::files::extension;

/// With a finer clock, MP4 cannot say that a frame lasts some minutes.
const MOST_TICKS_PER_S: i128 = 10_000_000;
/// ffmpeg 5 exits with success when it cannot finish a file, as on a full disk.
const SIGNS_OF_FAILURE: [&str; 2] = ["Error writing", "Error closing"];
const POLL: Duration = Duration::from_millis(10);

pub struct Encoder {
    writer: nut::Writer<ChildStdin>,
    process: Process,
    frame_bytes: usize,
    rotation: Option<Matrix>,
    out: PathBuf,
}

/// NUT's name for the layout of a picture file.
fn picture_fourcc(layout: Layout) -> Vec<u8> {
    let planes = if layout.channels == Channels::Grey { *b"Y1" } else { [b'G', b'3' + u8::from(layout.alpha)] };
    if (&planes, layout.bits) == (b"Y1", 8) { b"Y800".into() } else { [planes, [0, layout.bits as u8]].concat() }
}

/// How `stream`, which is not the picture, gets into a file like `out`: copied if it can be, or else converted.
fn carrier(video: &Video, stream: &Value, out: &Path) -> Result<Option<&'static str>> {
    let codecs: &[_] = match text(stream, "codec_type") {
        Some("audio" | "subtitle" | "attachment") if extension(out) == extension(&video.path) => {
            return Ok(Some("copy"));
        }
        Some("attachment") if extension(out) == "mkv" => return Ok(Some("copy")),
        Some("audio") => &["copy", "aac", "libopus"],
        Some("subtitle") if is_quicktime(out) => &["mov_text"],
        Some("subtitle") => &["copy", "srt", "webvtt"],
        _ => &[],
    };
    // Which container holds which codec is ffmpeg's to say, and differs by version.
    for codec in codecs {
        let mut trial = command("ffmpeg");
        trial.args(["-nostdin", "-y", "-i"]).arg(url(&video.path)).args(["-map", &format!("0:{}", stream["index"])]);
        if Process::start(trial.args(["-t", "0.1", "-c", codec]).arg(url(out)))?.end()?.status.success() {
            return Ok(Some(codec));
        }
    }
    Ok(None)
}

/// Adds the source as the second input, with its sound, subtitles, fonts, chapters and tags.
fn carry_over(ffmpeg: &mut Command, video: &Video, out: &Path) -> Result<()> {
    video.add_as_input(ffmpeg, 1);
    ffmpeg.args(["-map", "0:v", "-map_metadata", "1", "-map_chapters", "1"]);
    let mut place = 1;
    for stream in video.other_streams() {
        let (index, kind) = (&stream["index"], text(stream, "codec_type").unwrap_or_default());
        let Some(codec) = carrier(video, stream, out)? else {
            eprintln!(
                "warning: stream {index} of {} ({kind}) does not fit the result, and is left out",
                video.path.display()
            );
            continue;
        };
        ffmpeg.args(["-map", &format!("1:{index}"), &format!("-c:{place}"), codec]);
        if kind == "audio" && codec != "copy" {
            eprintln!("warning: this kind of file cannot hold the sound of stream {index}, which is encoded again");
            ffmpeg.args([format!("-b:{place}"), format!("{}k", 128 * stream["channels"].as_u64().unwrap_or(2))]);
        }
        place += 1;
    }
    // The stream's other tags count its frames and bytes.
    for name in ["language", "title"] {
        ffmpeg.args(
            text(&video.stream["tags"], name)
                .iter()
                .flat_map(|value| ["-metadata:s:v:0".into(), format!("{name}={value}")]),
        );
    }
    Ok(())
}

impl Encoder {
    /// `video` is the source, unless that is pictures; `own` are the user's options.
    pub fn start(video: Option<&Video>, layout: Layout, timing: Timing, own: &[OsString], out: &Path) -> Result<Self> {
        let (rate, source_ticks) = (timing.rate, *timing.tick_s.denom());
        let exact_ticks = lcm(source_ticks, *rate.numer());
        let ticks =
            if exact_ticks <= MOST_TICKS_PER_S { exact_ticks } else { source_ticks.clamp(90_000, MOST_TICKS_PER_S) };

        let mut ffmpeg = command("ffmpeg");
        ffmpeg.args(["-nostdin", "-y"]).stdin(Stdio::piped());
        // Unless it copies times, ffmpeg starts each input at zero.
        let offset_s = video.map_or(0.0, |video| if video.may_jump { video.first_s } else { 0.0 } - LEAD_S as f64);
        ffmpeg.args(["-itsoffset", &format!("{offset_s:.6}"), "-f", "nut", "-i", "pipe:0"]);
        video.into_iter().try_for_each(|video| carry_over(&mut ffmpeg, video, out))?;
        match CONTAINERS[..TIMED_CONTAINERS].contains(&&*extension(out)) {
            true => ffmpeg.args(["-fps_mode:v", "passthrough", "-enc_time_base:v", &format!("1:{ticks}")]),
            false => ffmpeg.args(["-fps_mode:v", "cfr", "-r:v", &rate.to_string()]),
        };
        let mut process =
            Process::start(ffmpeg.args(picture_options(video, layout, out, own)).args(own).arg(url(out)))?;

        let source = video.map(|video| video.header.clone());
        let source = source.unwrap_or_else(|| nut::Header { fourcc: picture_fourcc(layout), ..Default::default() });
        let header = nut::Header { size: layout.size.to_u32(), tick_s: Exact::new(1, ticks), ..source };
        match nut::Writer::new(process.child.stdin.take().expect("it is piped"), &header, rate) {
            Ok(writer) => Ok(Self {
                writer,
                process,
                frame_bytes: layout.frame_bytes(),
                rotation: video.and_then(|video| video.rotation),
                out: out.into(),
            }),
            Err(_) => Err(process.end()?.error()),
        }
    }
}

impl Sink for Encoder {
    fn write(&mut self, frame: Frame) -> Result<()> {
        match self.writer.write(frame.time_s, &frame.samples.bytes[..self.frame_bytes]) {
            Ok(()) => Ok(()),
            // The pipe is closed, and the reason is ffmpeg's.
            Err(_) => Err(self.process.end()?.error()).context("cannot encode"),
        }
    }

    fn finish(self: Box<Self>, interruption: &Interruption) -> Result<()> {
        let Self { writer, mut process, rotation, out, .. } = *self;
        drop(writer);
        // An encoder that looks far ahead has many frames still to do.
        while process.child.try_wait()?.is_none() {
            interruption.check()?;
            std::thread::sleep(POLL);
        }
        let ending = process.end()?;
        let is_whole = ending.status.success() && !SIGNS_OF_FAILURE.iter().any(|sign| ending.log.contains(sign));
        ensure!(is_whole, ending.error().context("cannot encode"));
        rotation.into_iter().try_for_each(|matrix| rotation::write(&out, matrix)).context("cannot set the rotation")
    }
}
