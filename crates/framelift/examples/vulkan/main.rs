//! A whole Vulkan integration: a host with its own device, command buffers and fences renders small frames, and
//! framelift upscales them and generates a frame between each two. All that concerns framelift is in this file.

mod game;
mod host;

use std::ffi::CStr;

use anyhow::{Context as _, Result, ensure};
use framelift::generate::{GenerateFrame, GenerateOptions, Generator, Geometry, RealFrame};
use framelift::upscale::{self, UpscaleFrame, UpscaleOptions, Upscaler};
use framelift::vulkan::ash::{self, vk};
use framelift::vulkan::{Context, Device, DeviceOptions, FeatureChain, Features, Image, ImageState};
use framelift::{Format, Size};

use crate::host::{FRAMES_IN_FLIGHT, Host};

const DISPLAY: Size = Size::new(320, 180);
const FRAMES: u64 = 12;
const FRAME_NS: u64 = 33_333_333;

// Each image says how the commands before framelift's left it, and how those after need it. The stages and accesses
// of `any_use` are always right; a host that knows better names its own.
const UPLOADED: ImageState = ImageState::any_use(vk::ImageLayout::TRANSFER_DST_OPTIMAL);
const SAMPLED: ImageState = ImageState::any_use(vk::ImageLayout::SHADER_READ_ONLY_OPTIMAL);
const READABLE: ImageState = ImageState::any_use(vk::ImageLayout::TRANSFER_SRC_OPTIMAL);

/// # Safety
/// `instance` came from `entry`, and has Vulkan 1.2.
unsafe fn run(entry: &ash::Entry, instance: &ash::Instance) -> Result<()> {
    // SAFETY: the device has the features that it is said to have, and the host outlives the contexts. Each recording
    // is submitted once, in order, and retired after its fence.
    unsafe {
        let physical_device = *instance.enumerate_physical_devices()?.first().context("there is no Vulkan device")?;

        // 1. Enable what framelift finds worth having, and tell it what was enabled. It needs none of it.
        let enabled = Features::recommended(entry, instance, physical_device);
        let (extensions, mut chain) = (Vec::from_iter(enabled.extensions().map(CStr::as_ptr)), FeatureChain::default());
        let info = enabled.enable(vk::DeviceCreateInfo::default().enabled_extension_names(&extensions), &mut chain);
        let mut host = Host::new(instance, physical_device, info)?;
        let options = DeviceOptions { enabled, ..Default::default() };
        let device = Device::new(instance, physical_device, &host.device, options)?;

        // 2. Create a context for each effect. This game has no HDR, so its colour is sRGB from the start.
        let (size, format) = (upscale::render_size(DISPLAY, 2.0), Format::Rgba8Unorm);
        let options = UpscaleOptions { output_format: format, srgb_encoded: true, ..UpscaleOptions::new(DISPLAY) };
        let mut upscaler = Context::<Upscaler>::new(&device, &options)?;
        let options = GenerateOptions { max_render_size: Some(size), ..GenerateOptions::new(DISPLAY, format) };
        let mut generator = Context::<Generator>::new(&device, &options)?;

        let inputs = [
            host.image(vk::Format::R8G8B8A8_UNORM, size)?,
            host.image(vk::Format::R32_SFLOAT, size)?,
            host.image(vk::Format::R32G32_SFLOAT, size)?,
        ];
        let mut display_image = || host.image(vk::Format::R8G8B8A8_UNORM, DISPLAY);
        let (upscaled, generated) = ([display_image()?, display_image()?], display_image()?);
        let real =
            |id: u64| RealFrame::new(id, (id + 1) * FRAME_NS, upscaled[id as usize % 2].states(SAMPLED, SAMPLED));

        for id in 0..FRAMES {
            // 3. When a frame's fence has signalled, retire it.
            let commands = host.begin(id)?;
            if let Some(finished) = id.checked_sub(FRAMES_IN_FLIGHT) {
                upscaler.retire(finished);
                generator.retire(finished);
            }

            // 4. Render with this frame's jitter.
            let jitter = upscale::jitter(id, size, DISPLAY);
            host.upload(id, inputs.iter().zip(game::render(id, size, jitter)));

            // 5. Upscale.
            let [color, depth, motion] = inputs.map(|image| image.states(UPLOADED, SAMPLED));
            let output = upscaled[id as usize % 2].states(ImageState::UNDEFINED, SAMPLED);
            upscaler.record(commands, id, &UpscaleFrame::new(color, depth, motion, jitter, output))?;

            // 6. Generate the frame half way from the previous one. A game would present it, and then the real one.
            if id > 0 {
                let [depth, motion] = [depth, motion].map(|image: Image| image.states(SAMPLED, SAMPLED));
                let current = real(id).with_geometry(Geometry { jitter, ..Geometry::new(depth, motion) });
                let output = generated.states(ImageState::UNDEFINED, READABLE);
                generator.record(commands, id, &GenerateFrame::new(real(id - 1), current, output))?;
                host.download(id, &generated);
            }
            host.submit(id)?;
        }

        // 7. Drop the contexts only when the GPU is done with them.
        host.device.device_wait_idle()?;
        let found = game::find_ball(host.downloaded(FRAMES - 1, DISPLAY), DISPLAY);
        let expected = game::ball_x(FRAMES as f32 - 1.5) * DISPLAY.width as f32;
        println!("In the last generated frame the ball is at x = {found:.2}; half way is {expected:.2}.");
        ensure!((found - expected).abs() < 0.5, "the ball is not half way between the real frames");
        Ok(())
    }
}

fn main() -> Result<()> {
    let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_2);
    // SAFETY: the system's loader is safe to load, and `run` destroys all that it makes from the instance.
    unsafe {
        let entry = ash::Entry::load()?;
        let instance =
            entry.create_instance(&vk::InstanceCreateInfo::default().application_info(&application), None)?;
        let outcome = run(&entry, &instance);
        instance.destroy_instance(None);
        outcome
    }
}

#[test]
fn the_ball_lands_half_way_and_the_validation_layer_is_silent() {
    let instance = framelift_offline::vulkan::Instance::new(true).unwrap();
    // SAFETY: that instance has Vulkan 1.2.
    unsafe { run(&instance.entry, &instance.raw) }.unwrap();
    assert_eq!(instance.take_messages(), Vec::<String>::new());
}
