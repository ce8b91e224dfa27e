//! What the host hands to a stream, and the checks that only a stream needs. The generator makes the rest.

use std::fmt::Debug;

use super::{Features, Queue, Ready, Terms};
use crate::generate::{GenerateFrame, GenerateSettings, RealFrame};
use crate::hud::{AlphaMode, HudMode};
use crate::{Error, HostImage, Result, Transfer, ensure_within};

/// The most frames to generate in one submission.
pub const MAX_SAMPLES: usize = 16;

/// Which codes of an integer format are black and white. A generated frame has the range of its pair.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ColorRange {
    /// The lowest and the highest.
    #[default]
    Full,
    /// Those of video: 16 and 235 in 8 bits. A UI plane is then in this range too.
    Limited,
}

/// A rendered frame, and when its images can be read.
pub struct Frame<Q: Queue> {
    /// Its id, time and images.
    pub real: RealFrame<Q::Image>,
    /// When the host's writes to all of those images are done.
    pub ready: Ready<Q::Point>,
    /// How its colour is stored. The default is sRGB.
    pub transfer: Transfer,
    /// The range of its colour.
    pub range: ColorRange,
    /// Any number that names the clock of its time, for hosts that have several. The default is 0.
    pub clock: u32,
}

impl<Q: Queue> Clone for Frame<Q> {
    fn clone(&self) -> Self {
        Self { real: self.real.clone(), ready: self.ready.clone(), ..*self }
    }
}

impl<Q: Queue> Frame<Q> {
    /// A full-range sRGB frame.
    pub fn new(real: RealFrame<Q::Image>, ready: Ready<Q::Point>) -> Self {
        Self { real, ready, transfer: Transfer::Srgb, range: ColorRange::Full, clock: 0 }
    }

    /// Each of its images, with its name.
    pub fn images(&self) -> impl Iterator<Item = (&'static str, &Q::Image)> {
        let RealFrame { color, geometry, ui, hudless, .. } = &self.real;
        let images = [
            ("color", Some(color)),
            ("hudless", hudless.as_ref()),
            ("ui", ui.as_ref().map(|ui| &ui.image)),
            ("depth", geometry.as_ref().map(|geometry| &geometry.depth)),
            ("motion", geometry.as_ref().map(|geometry| &geometry.motion)),
            ("forward_motion", geometry.as_ref().and_then(|geometry| geometry.forward_motion.as_ref())),
        ];
        images.into_iter().filter_map(|(name, image)| Some((name, image?)))
    }

    /// The features that a stream needs to take it.
    pub fn features(&self) -> Features {
        let mut features = Features::empty();
        features.set(Features::GEOMETRY, self.real.geometry.is_some());
        features.set(Features::UI_PLANE, self.real.ui.is_some());
        features.set(Features::HUDLESS, self.real.hudless.is_some());
        features.set(Features::HDR, matches!(self.transfer, Transfer::Pq | Transfer::ScRgb));
        features.set(Features::LIMITED_RANGE, self.range == ColorRange::Limited);
        features
    }

    /// Refuses a zero time, and an image or a sync point of another device than `queue`'s.
    pub fn validate(&self, field: &'static str, queue: &Q) -> Result<()> {
        if self.real.time_ns == 0 {
            return Err(Error::invalid(field, "at time_ns 0", "give nanoseconds on a clock that starts above zero"));
        }
        self.ready.ensure_owned(field, queue)?;
        if let Some((name, _)) = self.images().find(|(_, image)| !queue.owns_image(image)) {
            let value = format_args!("a frame whose {name} is on another device");
            return Err(Error::invalid(field, value, "give images of the stream's device"));
        }
        let premultiplied = self.real.ui.as_ref().is_some_and(|ui| ui.alpha == AlphaMode::Premultiplied);
        if self.range == ColorRange::Limited && premultiplied {
            let fix = "give straight alpha: in limited range, a premultiplied zero is not black";
            return Err(Error::invalid(field, "in limited range with a premultiplied UI plane", fix));
        }
        Ok(())
    }
}

/// One frame to generate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sample {
    /// The moment to depict, within the pair.
    pub time_ns: u64,
    /// When the host wants it to appear, if it knows.
    pub visible_ns: Option<u64>,
    /// When it is no longer worth showing: not before `visible_ns`, and so not the present call's deadline.
    pub expiry_ns: Option<u64>,
}

impl Sample {
    /// The frame at `time_ns`, with no schedule.
    pub const fn at(time_ns: u64) -> Self {
        Self { time_ns, visible_ns: None, expiry_ns: None }
    }
}

/// A pair of frames, and what to generate between them.
pub struct Submission<'a, Q: Queue> {
    /// The earlier frame.
    pub previous: &'a Frame<Q>,
    /// The later frame.
    pub current: &'a Frame<Q>,
    /// From 1 to [`MAX_SAMPLES`], in order of time.
    pub samples: &'a [Sample],
    /// As in [`GenerateFrame`]. A reset also lets the clock, the ids and the times start afresh.
    pub reset: bool,
    /// As in [`GenerateFrame`]. It is ready when `current` is.
    pub distortion: Option<&'a Q::Image>,
    /// As in [`GenerateFrame`], but the transfer is the frames' own.
    pub settings: GenerateSettings,
}

/// Where a stream's last submission left off.
#[derive(Clone, Copy, Default)]
pub(super) struct Position {
    /// The clock, and the time of the current frame.
    current: Option<(u32, u64)>,
    visible_ns: u64,
}

fn ensure_same<T: PartialEq + Debug>(field: &'static str, value: T, whose: &str, other: T) -> Result<()> {
    if value == other {
        return Ok(());
    }
    Err(Error::invalid(field, format_args!("{value:?}"), format!("give {whose}, {other:?}")))
}

fn ensure_after(field: &'static str, time_ns: u64, earlier_ns: u64) -> Result<u64> {
    if time_ns > earlier_ns {
        return Ok(time_ns);
    }
    Err(Error::invalid(field, time_ns, format!("give a time after {earlier_ns}; times must rise")))
}

impl<'a, Q: Queue> Submission<'a, Q> {
    /// A submission with the default settings.
    pub fn new(previous: &'a Frame<Q>, current: &'a Frame<Q>, samples: &'a [Sample]) -> Self {
        Self { previous, current, samples, reset: false, distortion: None, settings: GenerateSettings::default() }
    }

    /// The frames that are read. After a reset the previous one is not, and may be anything.
    pub(super) fn frames(&self) -> impl Iterator<Item = &'a Frame<Q>> {
        [self.current, self.previous].into_iter().take(if self.reset { 1 } else { 2 })
    }

    pub(super) fn generate(&self, sample: &Sample, output: Q::Image) -> GenerateFrame<Q::Image> {
        let previous = if self.reset { self.current } else { self.previous };
        GenerateFrame {
            time_ns: sample.time_ns,
            reset: self.reset,
            distortion: self.distortion.cloned(),
            settings: GenerateSettings { transfer: self.current.transfer, ..self.settings },
            ..GenerateFrame::new(previous.real.clone(), self.current.real.clone(), output)
        }
    }

    /// Returns where the stream stands once this is submitted.
    pub(super) fn validate(&self, queue: &Q, terms: &Terms, last: Position) -> Result<Position> {
        ensure_within("samples.len()", self.samples.len(), 1..=MAX_SAMPLES)?;
        for (frame, field) in self.frames().zip(["current", "previous"]) {
            frame.validate(field, queue)?;
        }
        if self.distortion.is_some_and(|image| !queue.owns_image(image)) {
            return Err(Error::invalid("distortion", "on another device", "give an image of the stream's device"));
        }
        self.validate_features(terms)?;
        self.validate_distinct()?;
        let color = self.current.real.color.info();
        let size = color.rect.within("current.color", color.size)?.size;
        let agreed = terms.options.max_display_size;
        if size != agreed {
            return Err(Error::invalid("current.color", size, format!("give {agreed}, or open a stream of this size")));
        }
        let last = if self.reset { Position::default() } else { self.validate_pair(last)? };
        let current = Some((self.current.clock, self.current.real.time_ns));
        Ok(Position { current, visible_ns: self.validate_samples(last.visible_ns)? })
    }

    fn validate_features(&self, terms: &Terms) -> Result<()> {
        let mut used: Features = self.frames().map(Frame::features).collect();
        used.set(Features::DISTORTION, self.distortion.is_some());
        used.set(Features::AUTO_HUD, self.settings.hud == HudMode::Auto);
        if terms.features.contains(used) {
            return Ok(());
        }
        let value = format_args!("using {:?}, which was not agreed", used - terms.features);
        Err(Error::invalid("submission", value, "leave it out, or require it when negotiating"))
    }

    /// A UI plane that has not changed may serve both frames; every other image must be a different one.
    fn validate_distinct(&self) -> Result<()> {
        let images = || {
            self.frames().zip(["current", "previous"]).flat_map(|(frame, whose)| {
                frame.images().map(move |(name, image)| (whose, name, image.info().identity))
            })
        };
        for (index, (whose, name, identity)) in images().enumerate() {
            let twin = images().take(index).find(|other| other.2 == identity && (other.1, name) != ("ui", "ui"));
            if let Some((other_whose, other_name, _)) = twin {
                let value = format_args!("a frame whose {name} is the same image as {other_whose}'s {other_name}");
                return Err(Error::invalid(whose, value, "give each an image of its own"));
            }
        }
        Ok(())
    }

    fn validate_pair(&self, last: Position) -> Result<Position> {
        let (Self { previous, current, .. }, whose) = (self, "the previous frame's");
        ensure_same("current.clock", current.clock, whose, previous.clock)?;
        ensure_same("current.transfer", current.transfer, whose, previous.transfer)?;
        ensure_same("current.range", current.range, whose, previous.range)?;
        ensure_same(
            "current.color's format",
            current.real.color.info().format,
            whose,
            previous.real.color.info().format,
        )?;
        ensure_after("current.time_ns", current.real.time_ns, previous.real.time_ns)?;
        if let Some((clock, time_ns)) = last.current {
            ensure_same("current.clock", current.clock, "a reset, or the last submission's", clock)?;
            // The same pair may come again, for more samples.
            ensure_after("current.time_ns", current.real.time_ns, time_ns - 1)?;
        }
        Ok(last)
    }

    /// Returns the last visible time.
    fn validate_samples(&self, mut visible_ns: u64) -> Result<u64> {
        let mut time_ns = 0;
        for sample in self.samples {
            time_ns = ensure_after("sample.time_ns", sample.time_ns, time_ns)?;
            if !self.reset {
                ensure_within("sample.time_ns", time_ns, self.previous.real.time_ns..=self.current.real.time_ns)?;
            }
            if let Some(wanted_ns) = sample.visible_ns {
                visible_ns = ensure_after("sample.visible_ns", wanted_ns, visible_ns)?;
            }
            let least_ns = sample.visible_ns.unwrap_or(1);
            sample.expiry_ns.map(|expiry_ns| ensure_after("sample.expiry_ns", expiry_ns, least_ns - 1)).transpose()?;
        }
        Ok(visible_ns)
    }
}
