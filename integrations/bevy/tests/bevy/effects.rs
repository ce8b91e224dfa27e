//! Bevy's wgpu is older than the one that the workspace tests, and reads less WGSL.

use bevy::render::renderer::{RenderAdapter, RenderDevice, RenderQueue};
use framelift::denoise::{DenoiseOptions, Denoiser, Signals};
use framelift::generate::{GenerateOptions, Generator};
use framelift::radiance::{RadianceCache, RadianceOptions};
use framelift::upscale::{UpscaleModel, UpscaleOptions, Upscaler};
use framelift::wgpu::{Context, Device};
use framelift::{Format, Size};

use crate::studio::Studio;

#[test]
fn every_effect_can_be_created_on_bevys_device() {
    let (studio, size) = (Studio::new(), Size::new(128, 72));
    let world = studio.0.world();
    let (adapter, queue) = (world.resource::<RenderAdapter>(), world.resource::<RenderQueue>());
    let device = Device::new(adapter, world.resource::<RenderDevice>().wgpu_device(), queue);
    let mut refusals = Vec::new();
    for &model in UpscaleModel::ALL {
        refusals
            .extend(Context::<Upscaler>::new(&device, &UpscaleOptions { model, ..UpscaleOptions::new(size) }).err());
    }
    refusals.extend(Context::<Generator>::new(&device, &GenerateOptions::new(size, Format::Rgba8Unorm)).err());
    refusals.extend(Context::<Denoiser>::new(&device, &DenoiseOptions::new(size, Signals::all())).err());
    refusals.extend(Context::<RadianceCache>::new(&device, &RadianceOptions::new(64, 64)).err());
    assert_eq!(refusals, []);
}
