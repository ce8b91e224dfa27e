//! Clips: videos, folders of numbered pictures and single pictures. Unlike sequences, they have colour alone.

mod destination;
mod ffmpeg;
mod gpu;
mod layout;
mod pictures;
mod pipeline;
mod pool;
pub mod time;

use std::ffi::OsString;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use framelift_offline::Pixels;

pub use self::ffmpeg::nut;
pub use self::gpu::{Blender, Enlarger};
pub use self::layout::Layout;
pub use self::pipeline::Tally;

use self::destination::Destination;
use self::ffmpeg::{Decoder, Encoder, Video};
use self::pictures::{Pictures, Saver};
use self::pipeline::Interruption;
use self::time::{Exact, Timing, parse_rate};

/// What to do with a clip, whatever the effect.
#[derive(clap::Args, Debug)]
#[command(next_help_heading = "Videos and pictures")]
pub struct ClipArgs {
    /// Replace the output if it exists
    #[arg(long)]
    overwrite: bool,
    /// The frame rate of a folder of pictures [default: 30]
    #[arg(long, value_name = "RATE", value_parser = parse_rate)]
    source_fps: Option<Exact>,
    /// Output options for ffmpeg, such as -c:v libx265 -crf 20
    #[arg(last = true, value_name = "ENCODER OPTIONS")]
    encoder: Vec<OsString>,
}

const DEFAULT_FOLDER_FPS: i128 = 30;

/// A frame's samples, as a [`Layout`] lays them out. A clone shares them.
#[derive(Clone)]
pub struct Frame {
    time_s: Exact,
    samples: Arc<Pixels>,
}

/// Takes a stage's results, in order.
pub type Emit<'a> = &'a mut dyn FnMut(Frame) -> Result<()>;

/// An effect on a run of frames.
pub trait Stage {
    /// What its results are like.
    fn output(&self) -> (Layout, Timing);
    /// Takes the next frame.
    fn push(&mut self, frame: Frame, emit: Emit) -> Result<()>;
    /// No more frames come.
    fn finish(&mut self, emit: Emit) -> Result<()>;
}

/// Where frames go.
trait Sink: Send {
    fn write(&mut self, frame: Frame) -> Result<()>;
    fn finish(self: Box<Self>, interruption: &Interruption) -> Result<()>;
}

type Frames = Box<dyn Iterator<Item = Result<Frame>> + Send>;

enum Origin {
    Video(Box<Video>),
    Pictures(Pictures),
}

/// A clip that is open, with a place for its result.
pub struct Clip<'a> {
    /// How its frames are stored.
    pub layout: Layout,
    /// Its frame rate and clock.
    pub timing: Timing,
    frames: Frames,
    origin: Origin,
    args: &'a ClipArgs,
    destination: Destination,
    interruption: Interruption,
}

impl ClipArgs {
    /// Fails if an option was given that a sequence has no use for.
    pub fn ensure_unused(&self) -> Result<()> {
        ensure!(self.encoder.is_empty(), "a sequence's results are pictures, so there are no encoder options");
        ensure!(self.source_fps.is_none(), "a sequence has its own times; leave out --source-fps");
        Ok(())
    }
}

impl<'a> Clip<'a> {
    /// Opens `input`, and makes sure that `out` can take the result.
    pub fn open(input: &Path, out: &Path, args: &'a ClipArgs) -> Result<Self> {
        let interruption = Interruption::watch()?;
        let opened = Self::start(input, out, args, interruption.clone());
        interruption.check().and(opened)
    }

    fn start(input: &Path, out: &Path, args: &'a ClipArgs, interruption: Interruption) -> Result<Self> {
        ensure!(input.is_dir() || input.is_file(), "{} is neither a file nor a folder", input.display());
        let to_video = ffmpeg::is_container(out) && !out.is_dir();
        ensure!(to_video || args.encoder.is_empty(), "encoder options need a video as the output, such as out.mp4");
        ensure!(input.is_dir() || args.source_fps.is_none(), "--source-fps is only for a folder of pictures");
        if !input.is_dir() && !pictures::is_picture(input) {
            let video = Video::probe(input, out).with_context(|| format!("cannot read {}", input.display()))?;
            ensure!(to_video, "{} is not a video's name; end it in one of {}", out.display(), ffmpeg::containers());
            let destination = Destination::file(input, out, args.overwrite)?;
            let (frames, video) = Decoder::start(video)?;
            let (layout, timing, origin) = (video.layout, video.timing, Origin::Video(video.into()));
            return Ok(Self { layout, timing, frames, origin, args, destination, interruption });
        }
        let pictures = Pictures::open(input)?;
        let destination = match (input.is_dir(), to_video) {
            (true, true) if pictures.layout.float => bail!("EXR frames hold light, not video; give a folder for -o"),
            (true, false) => Destination::folder(input, out, args.overwrite)?,
            (true, true) => Destination::file(input, out, args.overwrite)?,
            (false, _) => pictures.ensure_fits(out).and_then(|()| Destination::file(input, out, args.overwrite))?,
        };
        let timing = Timing::steady(args.source_fps.unwrap_or(DEFAULT_FOLDER_FPS.into()));
        let (layout, frames) = (pictures.layout, pictures.clone().frames(timing));
        Ok(Self { layout, timing, frames, origin: Origin::Pictures(pictures), args, destination, interruption })
    }

    /// Whether it is just one picture.
    pub fn is_still(&self) -> bool {
        matches!(&self.origin, Origin::Pictures(pictures) if pictures.files.len() == 1)
    }

    /// Whether a player turns its frames on their side.
    pub fn is_sideways(&self) -> bool {
        matches!(&self.origin, Origin::Video(video) if video.rotation.is_some_and(|matrix| matrix[0] == 0))
    }

    /// Takes every frame through `stage`, puts the result in place, and says what was done.
    pub fn convert(self, stage: &mut dyn Stage) -> Result<Tally> {
        let Self { timing: source_timing, frames, origin, args, destination, interruption, .. } = self;
        let ((layout, timing), draft) = (stage.output(), destination.draft());
        let convert = || {
            let encoder = |video| Encoder::start(video, layout, timing, &args.encoder, &draft);
            let (count, sink): (_, Box<dyn Sink>) = match &origin {
                Origin::Video(video) => (video.estimated_frames(), Box::new(encoder(Some(video))?)),
                Origin::Pictures(pictures) if ffmpeg::is_container(&draft) => {
                    (pictures.files.len(), Box::new(encoder(None)?))
                }
                Origin::Pictures(pictures) => {
                    (pictures.files.len(), Box::new(Saver::new(pictures, layout, timing == source_timing, &draft)))
                }
            };
            pipeline::run(frames, count, stage, sink, &interruption)
        };
        // Ctrl-C reaches ffmpeg too, whose complaint is then beside the point.
        let converted = convert();
        let tally = interruption.check().and(converted).with_context(|| destination.describe_loss())?;
        destination.commit()?;
        Ok(tally)
    }
}
