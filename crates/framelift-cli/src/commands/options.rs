//! Options that several commands take.

use std::str::FromStr;

use anyhow::Result;
use clap::ValueEnum;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use framelift_core::{MAX_SIZE, Size};
use framelift_offline::{Backend, FeatureLevel, Gpu, GpuOptions};
use strum::{EnumMessage, VariantArray};

/// Which GPU to use, and how.
#[derive(clap::Args, Debug)]
#[command(next_help_heading = "GPU")]
pub struct GpuArgs {
    /// The GPU API
    #[arg(long, default_value_t, value_parser = one_of::<Backend>())]
    pub backend: Backend,
    /// The GPU: its number in `framelift probe`, or part of its name [default: the first]
    #[arg(long)]
    device: Option<String>,
    /// Which optional features of the GPU to use
    #[arg(long, default_value_t, value_parser = one_of::<FeatureLevel>())]
    features: FeatureLevel,
    /// Run under the Vulkan validation layer, and fail on any message
    #[arg(long)]
    validate: bool,
}

impl GpuArgs {
    /// Opens the GPU.
    pub fn open(&self) -> Result<Gpu> {
        Ok(Gpu::open(&self.options())?)
    }

    /// What to open.
    pub fn options(&self) -> GpuOptions {
        let Self { backend, ref device, features, validate } = *self;
        GpuOptions { backend, device: device.clone(), features, validation: validate }
    }
}

/// The name by which the command line knows a choice.
pub fn name_of(choice: &impl ValueEnum) -> String {
    choice.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
}

/// A parser of one of the library's enums, whose names and documentation make the help.
pub fn one_of<T>() -> impl TypedValueParser<Value = T>
where
    T: VariantArray + EnumMessage + FromStr<Err = strum::ParseError> + Into<&'static str> + Copy + Send + Sync,
{
    let describe = |&choice: &T| {
        let help = choice.get_documentation().unwrap_or_default();
        PossibleValue::new(Into::<&str>::into(choice)).help(help.trim_end_matches('.'))
    };
    PossibleValuesParser::new(T::VARIANTS.iter().map(describe)).try_map(|name| name.parse())
}

/// Parses `1920x1080`, `720p`, `1080p`, `1440p`, `4k` or `8k`.
pub fn parse_size(text: &str) -> Result<Size, String> {
    let text = text.to_lowercase();
    let sides = match text.as_str() {
        "720p" => "1280x720",
        "1080p" => "1920x1080",
        "1440p" => "2560x1440",
        "4k" | "2160p" => "3840x2160",
        "8k" => "7680x4320",
        other => other,
    };
    let side = |text: &str| text.trim().parse().ok().filter(|side| (1..=MAX_SIZE).contains(side));
    let size = sides.split_once(['x', '×']).and_then(|(width, height)| Some(Size::new(side(width)?, side(height)?)));
    size.ok_or_else(|| format!("give WIDTHxHEIGHT with sides of 1 to {MAX_SIZE}, or 720p, 1080p, 1440p, 4k or 8k"))
}

/// A parser of numbers from `low` to `high`.
pub fn number_within(low: f32, high: f32) -> impl Fn(&str) -> Result<f32, String> + Clone {
    move |text| {
        let number = text.parse().ok().filter(|number| (low..=high).contains(number));
        number.ok_or_else(|| format!("give a number from {low} to {high}"))
    }
}
