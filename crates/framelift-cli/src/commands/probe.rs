//! `framelift probe`.

use anyhow::{Result, ensure};
use framelift_core::Size;
use framelift_core::generate::{GenerateModel, GenerateOptions};
use framelift_core::upscale::{Choice, UpscaleOptions};
use framelift_offline::{Backend, DeviceInfo, Gpu};
use serde::Serialize;

use super::options::one_of;
use super::say;

const USUAL_SIZE: Size = Size::new(1920, 1080);

#[derive(clap::Args)]
pub struct Args {
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// The GPU API
    #[arg(long, default_value_t, value_parser = one_of::<Backend>())]
    backend: Backend,
}

#[derive(Serialize)]
struct Report {
    version: &'static str,
    backend: String,
    devices: Vec<Device>,
}

#[derive(Serialize)]
struct Device {
    name: String,
    kind: &'static str,
    driver: String,
    api: String,
    fast_paths: Vec<String>,
    /// What `auto` picks at `USUAL_SIZE`, and the same with its reason.
    upscale_model: String,
    upscale_choice: String,
    generate_model: String,
    max_size: [u32; 2],
    storage_formats: Vec<String>,
}

impl Device {
    fn new(DeviceInfo { name, driver, api, kind, capabilities, .. }: DeviceInfo) -> Result<Self> {
        let fast_paths = capabilities.fast_paths.iter_names().map(|(name, _)| name.to_lowercase()).collect();
        let storage_formats = capabilities.storage_formats.iter().map(|format| format!("{format:?}")).collect();
        let choice = Choice::new(&UpscaleOptions::new(USUAL_SIZE), &capabilities)?;
        let (upscale_model, upscale_choice, max_size) =
            (choice.model.to_string(), choice.to_string(), capabilities.max_size.to_u32());
        let options = GenerateOptions::new(USUAL_SIZE, super::interpolate::FORMAT);
        let generate_model = GenerateModel::chosen(&options, &capabilities)?.to_string();
        Ok(Self {
            name,
            kind,
            driver,
            api,
            fast_paths,
            upscale_model,
            upscale_choice,
            generate_model,
            max_size,
            storage_formats,
        })
    }
}

pub fn run(args: &Args) -> Result<()> {
    let devices: Vec<_> = Gpu::list(args.backend)?.into_iter().map(Device::new).collect::<Result<_>>()?;
    ensure!(!devices.is_empty(), "no usable GPU was found; install a GPU driver, or Mesa's lavapipe");
    if args.json {
        let report = Report { version: env!("CARGO_PKG_VERSION"), backend: args.backend.to_string(), devices };
        return say(serde_json::to_string_pretty(&report)?);
    }
    for (number, device) in devices.iter().enumerate() {
        let Device {
            name,
            kind,
            driver,
            api,
            fast_paths,
            upscale_choice,
            generate_model,
            max_size: [width, height],
            storage_formats,
            ..
        } = device;
        say(format_args!("{number}: {name} ({kind})"))?;
        say(format_args!("   driver           {driver}, {api}"))?;
        let fast_paths = if fast_paths.is_empty() { "none".into() } else { fast_paths.join(", ") };
        say(format_args!("   fast paths       {fast_paths}"))?;
        say(format_args!("   upscales with    {upscale_choice}"))?;
        say(format_args!("   generates with   {generate_model}"))?;
        say(format_args!("   largest image    {width}x{height}"))?;
        say(format_args!("   writes directly  {}", storage_formats.join(" ")))?;
    }
    Ok(())
}
