//! A video's frames, from ffmpeg.

use std::io::BufReader;
use std::process::{ChildStdout, Stdio};

use anyhow::{Context, Result, bail};

use super::codecs::pixel_format;
use super::process::{Process, command};
use super::{LEAD_S, Video, is_quicktime, nut};
use crate::clip::pool::Pool;
use crate::clip::time::{Exact, Restorer, to_f64};
use crate::clip::{Frame, Frames};

/// How ffmpeg's demuxers say that a file ends too soon. They then stop as if it were whole.
const SIGNS_OF_TRUNCATION: [&str; 2] = ["partial file", "ended prematurely"];

pub struct Decoder {
    /// `None` after the last frame.
    reader: Option<nut::Reader<BufReader<ChildStdout>>>,
    process: Process,
    restorer: Restorer,
    pool: Pool,
    last: Option<Frame>,
    video: Video,
}

impl Decoder {
    /// Also returns `video`, with what only the decoder knows: its first time, and its size and pixel shape once upright.
    pub fn start(mut video: Video) -> Result<(Frames, Video)> {
        let (tick_s, range) = (video.timing.tick_s, if video.layout.full_range { "pc" } else { "tv" });
        let mut ffmpeg = command("ffmpeg");
        ffmpeg.arg("-nostdin").args(video.rotation.map(|_| "-noautorotate"));
        video.add_as_input(&mut ffmpeg, 0);
        ffmpeg.args(["-map", &format!("0:{}", video.stream["index"]), "-map_metadata", "-1", "-map_chapters", "-1"]);
        // With the range named on both sides, a change of pixel format only moves samples.
        ffmpeg.args([
            "-vf",
            &format!("scale=in_range={range}:out_range={range}"),
            "-pix_fmt",
            &pixel_format(video.layout),
        ]);
        ffmpeg.args(["-fps_mode", "passthrough", "-enc_time_base", &format!("{}:{}", tick_s.numer(), tick_s.denom())]);
        // An offset on the input would pass over a bare stream, whose times ffmpeg makes up.
        ffmpeg.args(["-output_ts_offset", &LEAD_S.to_string()]);
        ffmpeg.args(["-c:v", "rawvideo", "-f", "nut", "-write_index", "0", "pipe:1"]).stdout(Stdio::piped());
        let mut process = Process::start(&mut ffmpeg)?;
        let reader = match nut::Reader::new(BufReader::new(process.child.stdout.take().expect("it is piped"))) {
            Ok(reader) => reader,
            Err(_) => return Err(process.end()?.error().context(format!("cannot decode {}", video.path.display()))),
        };
        video.header = reader.header.clone();
        video.layout = video.layout.resized(video.header.size.into())?;
        let (restorer, pool) = (Restorer::new(video.timing), Pool::new(video.layout));
        let mut decoder = Self { reader: Some(reader), process, restorer, pool, last: None, video: video.clone() };
        let first =
            decoder.next().with_context(|| format!("{} has no frame that can be decoded", video.path.display()))??;
        video.first_s = to_f64(first.time_s);
        Ok((Box::new([Ok(first)].into_iter().chain(decoder)), video))
    }

    fn read(&mut self) -> Result<Option<Frame>> {
        let Some(mut reader) = self.reader.take() else { return Ok(None) };
        match self.pool.fill(|samples| reader.read(&mut samples.bytes[..self.video.layout.frame_bytes()])) {
            Ok((samples, Some(stored_s))) => {
                self.reader = Some(reader);
                self.last = Some(Frame { time_s: self.restorer.restore(stored_s), samples });
                Ok(self.last.clone())
            }
            Ok((_, None)) => self.end(),
            Err(error) => {
                drop(reader);
                let ending = self.process.end()?;
                Err(ending.error().context(error.to_string()))
            }
        }
    }

    /// Checks that the video was whole. If its last frame lasts long, that comes once more, just before the end.
    fn end(&mut self) -> Result<Option<Frame>> {
        let (ending, period_s) = (self.process.end()?, self.video.timing.period_s());
        let reached_s = self.last.as_ref().map_or(0.0, |last| to_f64(last.time_s + period_s - LEAD_S));
        let end_s = self.video.end_s.filter(|end_s| !self.video.may_jump && end_s - reached_s > 2.0 * to_f64(period_s));
        let has_errors = !ending.log.is_empty();
        if SIGNS_OF_TRUNCATION.iter().any(|sign| ending.log.contains(sign)) || (has_errors && end_s.is_some()) {
            let whole = end_s.map(|end_s| format!(" of {end_s:.2}")).unwrap_or_default();
            let advice = "`ffmpeg -i IN -c copy OUT` saves what there is";
            bail!("it is cut short: its frames end at {reached_s:.2}{whole} s, and {advice}; {}", ending.error());
        }
        if !ending.status.success() {
            return Err(ending.error());
        }
        if has_errors {
            eprintln!("warning: {} is damaged in places; {}", self.video.path.display(), ending.error());
        }
        // Other containers only guess at their end.
        let held = self.last.take().zip(end_s).filter(|_| is_quicktime(&self.video.path));
        let end = |end_s: f64| Exact::new((end_s * 1e6).round() as i128, 1_000_000) + LEAD_S;
        Ok(held.map(|(last, end_s)| Frame { time_s: end(end_s) - period_s, ..last }))
    }
}

impl Iterator for Decoder {
    type Item = Result<Frame>;

    fn next(&mut self) -> Option<Self::Item> {
        self.read().with_context(|| format!("cannot decode {}", self.video.path.display())).transpose()
    }
}
