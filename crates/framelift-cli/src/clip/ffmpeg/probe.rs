//! What `ffprobe` says of a video.

use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use framelift_core::{Size, Transfer};
use serde_json::Value;

use super::process::{Process, command, url};
use super::rotation::Matrix;
use super::{is_quicktime, nut};
use crate::clip::Layout;
use crate::clip::layout::Channels;
use crate::clip::time::{Exact, Timing, to_f64};

/// The rate of a video that names none.
const FALLBACK_FPS: i128 = 25;
/// Where the rate varies, a base rate above this is only the clock that all times fit.
const MOST_BASE_FPS: i128 = 120;

#[derive(Clone)]
pub struct Video {
    pub path: PathBuf,
    /// ffprobe's entries for the picture's stream, for its first frame, and for all of the streams.
    pub stream: Value,
    pub first_frame: Value,
    streams: Vec<Value>,
    pub layout: Layout,
    pub timing: Timing,
    /// Taken off every time, so that a recording that starts late starts at zero.
    start_s: f64,
    /// It is a broadcast or a disc, whose clock may jump. ffmpeg then sets its start, and mends the jumps.
    pub may_jump: bool,
    /// The time of the first frame on the pipes, once the decoder has it.
    pub first_s: f64,
    /// When the picture's stream says that it ends, or else the file.
    pub end_s: Option<f64>,
    /// How the result asks players to turn it. If it cannot ask, the turn is made in the pixels.
    pub rotation: Option<Matrix>,
    /// As the decoder gives it.
    pub header: nut::Header,
}

/// A field of an entry, unless it is missing or says nothing.
pub fn text<'a>(entry: &'a Value, field: &str) -> Option<&'a str> {
    entry[field].as_str().filter(|text| !["unknown", "unspecified", "reserved"].contains(text))
}

/// A fraction above zero.
pub fn fraction(entry: &Value, field: &str) -> Option<Exact> {
    text(entry, field)?.parse().ok().filter(|&value| value > Exact::from(0))
}

pub fn list<'a>(entry: &'a Value, field: &str) -> &'a [Value] {
    entry[field].as_array().map_or(&[], Vec::as_slice)
}

/// `12.5`, or `00:00:12.5`.
fn seconds(entry: &Value, field: &str) -> Option<f64> {
    text(entry, field)?.split(':').try_fold(0.0, |sum, part| Some(60.0 * sum + part.parse::<f64>().ok()?))
}

fn ask(path: &Path, questions: &[&str]) -> Result<Value> {
    let mut ffprobe = command("ffprobe");
    let mut process =
        Process::start(ffprobe.args(["-of", "json"]).args(questions).arg(url(path)).stdout(Stdio::piped()))?;
    // ffprobe mends text that is not UTF-8.
    let answer = serde_json::from_reader(BufReader::new(process.child.stdout.take().expect("it is piped")));
    let ending = process.end()?;
    ensure!(ending.status.success(), ending.error().context("it is cut short, damaged or not a video"));
    Ok(answer?)
}

/// The planar layout that holds a stream's samples with no loss.
fn layout(stream: &Value, pixel_formats: &[Value]) -> Result<Layout> {
    let format = pixel_formats.iter().find(|format| format["name"] == stream["pix_fmt"]);
    let format = format.context("ffmpeg cannot decode its picture, or it is damaged")?;
    let number = |entry: &Value, field| entry[field].as_u64().unwrap_or(0) as u32;
    let flag = |name| format["flags"][name] == 1;
    let size = Size::new(number(stream, "width"), number(stream, "height"));
    let (is_palette, components) = (flag("palette"), list(format, "components"));
    let alpha = flag("alpha") && !is_palette;
    let (red, blue) = match text(stream, "color_space") {
        Some("bt2020nc" | "bt2020c") => (0.2627, 0.0593),
        Some("bt470bg" | "smpte170m" | "fcc") => (0.299, 0.114),
        // Any other serves as well to find motion with, since packing undoes it.
        _ => (0.2126, 0.0722),
    };
    let channels = match components.len() {
        1 if !is_palette => Channels::Grey,
        3.. if !flag("rgb") => Channels::Yuv { red, blue },
        _ => Channels::Gbr,
    };
    let bits = match components.iter().map(|component| number(component, "bit_depth")).max().unwrap_or(8) {
        ..=8 => 8,
        9..=10 => 10,
        11..=12 if !alpha => 12,
        _ => 16,
    };
    let is_yuv = matches!(channels, Channels::Yuv { .. });
    let halved_across = is_yuv && number(format, "log2_chroma_w") > 0;
    let siting = text(stream, "chroma_location").unwrap_or("left");
    let layout = Layout {
        alpha,
        full_range: text(stream, "color_range").map_or(!is_yuv, |range| range == "pc") || channels == Channels::Gbr,
        subsampled: [halved_across, halved_across && number(format, "log2_chroma_h") > 0],
        cosited: [siting.ends_with("left"), siting.starts_with("top")],
        transfer: if text(stream, "color_transfer") == Some("smpte2084") { Transfer::Pq } else { Transfer::Srgb },
        ..Layout::plain(size, channels, bits)
    };
    layout.resized(size)
}

/// The stream's base rate over its mean rate: 1 if the rate is steady, 2 if the base counts fields, or else anything.
fn rate_ratio(stream: &Value) -> f64 {
    let rates = fraction(stream, "r_frame_rate").zip(fraction(stream, "avg_frame_rate"));
    rates.map_or(1.0, |(base, mean)| to_f64(base / mean))
}

fn timing(stream: &Value) -> Timing {
    let (base, mean, ratio) =
        (fraction(stream, "r_frame_rate"), fraction(stream, "avg_frame_rate"), rate_ratio(stream));
    // The base rate is exact, and pauses do not lower it.
    let is_usual =
        |&base: &Exact| (ratio - 1.0).abs() < 0.1 || (ratio - 2.0).abs() > 0.02 && base <= MOST_BASE_FPS.into();
    let base = base.filter(is_usual);
    let rate = base.or(mean).unwrap_or(FALLBACK_FPS.into());
    Timing { rate, tick_s: fraction(stream, "time_base").unwrap_or(rate.recip()) }
}

/// A turn or a mirroring, with no shift: that is in pixels, and players ignore it.
fn rotation(stream: &Value) -> Option<Matrix> {
    let rows = list(stream, "side_data_list").iter().find_map(|data| text(data, "displaymatrix"))?;
    let numbers: Vec<i32> = rows.split_whitespace().filter_map(|number| number.parse().ok()).collect();
    let [a, b, u, c, d, v, _, _, w] = numbers[..] else { return None };
    Some([a, b, u, c, d, v, 0, 0, w])
}

impl Video {
    /// Describes the first video stream at `path`, for a result named `out`.
    pub fn probe(path: &Path, out: &Path) -> Result<Self> {
        let all = ask(path, &["-show_streams", "-show_format", "-show_pixel_formats"])?;
        let (format, streams) = (&all["format"], list(&all, "streams"));
        let is_still = text(format, "format_name").is_some_and(|name| name == "image2" || name.ends_with("_pipe"));
        ensure!(!is_still, "it is a kind of picture that is not read; save it as PNG");
        let is_moving = |stream: &&Value| stream["codec_type"] == "video" && stream["disposition"]["attached_pic"] != 1;
        let stream = streams.iter().find(is_moving).context("it has no video stream")?;
        let layout = layout(stream, list(&all, "pixel_formats"))?;
        let first =
            ask(path, &["-select_streams", &stream["index"].to_string(), "-read_intervals", "%+#1", "-show_frames"]);
        let first_frame = first.map(|answer| answer["frames"][0].clone()).unwrap_or_default();
        if text(stream, "field_order").is_some_and(|order| order != "progressive")
            || first_frame["interlaced_frame"] == 1
        {
            eprintln!(
                "warning: {} is interlaced, and its combed edges will stay; deinterlace it first, as with `ffmpeg -vf bwdif`",
                path.display()
            );
        }
        let end_of = |entry| Some(seconds(entry, "start_time").unwrap_or(0.0) + seconds(entry, "duration")?);
        let start_s = seconds(format, "start_time").unwrap_or(0.0).max(0.0);
        let end_s = end_of(stream).or_else(|| seconds(&stream["tags"], "DURATION")).or_else(|| end_of(format));
        Ok(Self {
            path: path.into(),
            layout,
            timing: timing(stream),
            start_s,
            may_jump: matches!(text(format, "format_name"), Some("mpegts" | "mpeg")),
            first_s: 0.0,
            end_s: end_s.map(|end_s| end_s - start_s),
            rotation: rotation(stream).filter(|_| is_quicktime(out)),
            header: nut::Header::default(),
            stream: stream.clone(),
            streams: streams.into(),
            first_frame,
        })
    }

    /// Sound, subtitles and attachments. Data streams are time codes and chapter tracks, which a muxer writes anew; and
    /// a broadcast may announce sound that never comes.
    pub fn other_streams(&self) -> impl Iterator<Item = &Value> {
        self.streams
            .iter()
            .filter(|stream| **stream != self.stream && stream["codec_type"] != "data" && stream["channels"] != 0)
    }

    /// Makes this the command's input of number `place`, with the same times in the decoder and in the encoder.
    pub fn add_as_input(&self, ffmpeg: &mut Command, place: usize) {
        if !self.may_jump {
            ffmpeg.args(["-copyts", "-itsoffset", &format!("{:.6}", 0.0 - self.start_s), "-i"]).arg(url(&self.path));
            return;
        }
        // The start and the jumps are found from the streams in use, so an output that keeps nothing uses them all.
        ffmpeg.arg("-i").arg(url(&self.path));
        for stream in self.other_streams().filter(|stream| stream["codec_type"] != "video").chain([&self.stream]) {
            ffmpeg.args(["-map", &format!("{place}:{}", stream["index"])]);
        }
        ffmpeg.args(["-c", "copy", "-f", "null", "-"]);
    }

    pub fn has_varying_rate(&self) -> bool {
        (rate_ratio(&self.stream) - 1.0).abs() > 0.01
    }

    pub fn estimated_frames(&self) -> usize {
        (self.end_s.unwrap_or(0.0) * to_f64(self.timing.rate)).round() as usize
    }
}
