use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::pin::pin;
use std::sync::Arc;
use std::task::{self, Poll, Waker};

use framelift_core::{Capabilities, DeviceClass, Error, FastPaths, Format, FormatSet, MAX_SIZE, Result, Size};
use wgpu::Features;

use crate::pipelines::Pipelines;
use crate::{staging, to_wgpu_format};

/// The host's device. A clone is another handle to the same one. It keeps its contexts' pipelines, so that the next
/// context, as after a resize, compiles nothing.
///
/// ```
/// # mod framelift { pub use {framelift_core::*, framelift_wgpu as wgpu}; }
/// use framelift::wgpu::Device;
///
/// # async fn game(adapter: &wgpu::Adapter) -> Result<(), wgpu::RequestDeviceError> {
/// let required_features = Device::USEFUL_FEATURES & adapter.features();
/// let (device, queue) = adapter.request_device(&wgpu::DeviceDescriptor { required_features, ..Default::default() }).await?;
/// let lent = Device::new(adapter, &device, &queue);
/// # Ok(())
/// # }
/// ```
#[derive(Clone, Debug)]
pub struct Device {
    raw: wgpu::Device,
    capabilities: Capabilities,
    pub(crate) queue: wgpu::Queue,
    pub(crate) pipelines: Arc<Pipelines>,
}

impl Device {
    /// The optional features that make effects faster or smaller. Ask for those of them that the adapter has.
    pub const USEFUL_FEATURES: Features = Features::SHADER_F16
        .union(Features::SUBGROUP)
        .union(Features::BGRA8UNORM_STORAGE)
        .union(Features::TEXTURE_ADAPTER_SPECIFIC_FORMAT_FEATURES);
    /// The features that [`Timing`](framelift_core::Timing) needs.
    pub const TIMING_FEATURES: Features = Features::TIMESTAMP_QUERY.union(Features::TIMESTAMP_QUERY_INSIDE_ENCODERS);

    /// Wraps a device and its queue, made from `adapter`. Only the features that the device has enabled are used.
    pub fn new(adapter: &wgpu::Adapter, device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        let capabilities = Self::query_capabilities(adapter, device.features(), &device.limits());
        Self { raw: device.clone(), capabilities, queue: queue.clone(), pipelines: Arc::default() }
    }

    /// The same device, compiling through the host's cache.
    #[cfg(not(target_family = "wasm"))]
    pub fn with_pipeline_cache(self, cache: wgpu::PipelineCache) -> Self {
        Self { pipelines: Pipelines::with_cache(cache).into(), ..self }
    }

    /// What effects could use on a device made from `adapter` with these features and limits.
    pub fn query_capabilities(adapter: &wgpu::Adapter, enabled: Features, limits: &wgpu::Limits) -> Capabilities {
        let mut fast_paths = FastPaths::empty();
        fast_paths.set(FastPaths::F16, enabled.contains(Features::SHADER_F16));
        // Browsers ask for an `enable subgroups;` that naga refuses.
        fast_paths.set(FastPaths::SUBGROUPS, enabled.contains(Features::SUBGROUP) && !cfg!(target_family = "wasm"));
        let info = adapter.get_info();
        // wgpu takes the instruction where these two have it, with no feature to enable. Metal has none.
        fast_paths.set(FastPaths::DOT_PRODUCTS, matches!(info.backend, wgpu::Backend::Vulkan | wgpu::Backend::Dx12));
        let class = match info.device_type {
            wgpu::DeviceType::DiscreteGpu => DeviceClass::Discrete,
            wgpu::DeviceType::Cpu => DeviceClass::Software,
            _ => DeviceClass::Integrated,
        };
        let storable = |&format: &Format| {
            to_wgpu_format(format).filter(|format| enabled.contains(format.required_features())).is_some_and(|format| {
                // That feature frees every format but BGRA, which has one of its own.
                let asks_adapter = enabled.contains(Features::TEXTURE_ADAPTER_SPECIFIC_FORMAT_FEATURES)
                    && format != wgpu::TextureFormat::Bgra8Unorm;
                let found = match asks_adapter {
                    true => adapter.get_texture_format_features(format),
                    false => format.guaranteed_format_features(enabled),
                };
                found.allowed_usages.contains(wgpu::TextureUsages::STORAGE_BINDING)
            })
        };
        let candidates = FormatSet::COLOR.union(FormatSet::SCALAR).union(Capabilities::BASELINE.storage_formats);
        let side = limits.max_texture_dimension_2d.min(MAX_SIZE);
        Capabilities {
            class,
            fast_paths,
            storage_formats: candidates.iter().filter(|format| !format.is_srgb()).filter(storable).collect(),
            max_size: Size::new(side, side),
            max_buffer_bytes: limits.max_storage_buffer_binding_size.min(limits.max_buffer_size),
        }
    }

    /// What effects may use on this device.
    pub fn capabilities(&self) -> Capabilities {
        self.capabilities
    }

    /// The host's device.
    pub fn raw(&self) -> &wgpu::Device {
        &self.raw
    }

    /// Fails if the device is lost. wgpu says so only to the host's own callback, but it shows when a buffer is mapped.
    /// wgpu 29 panics at that, so there this finds nothing.
    pub fn ensure_not_lost(&self) -> Result<()> {
        let create = || staging::mapped_buffer(self, "probe", 4, wgpu::BufferUsages::MAP_WRITE).ok();
        cfg!(feature = "wgpu-31").then(create).flatten().map_or(Ok(()), |probe| staging::fill(&probe, &[0; 4]))
    }

    /// As [`wgpu::Device::poll`], which panics when it finds the device lost; here that is an error, and a timeout is none.
    pub fn poll(&self, how: wgpu::PollType) -> Result<()> {
        match catch_unwind(AssertUnwindSafe(|| self.raw.poll(how))) {
            Ok(Ok(_) | Err(wgpu::PollError::Timeout)) => Ok(()),
            Ok(Err(error)) => {
                self.ensure_not_lost()?;
                Err(Error::Backend(format!("wgpu failed while waiting for the GPU: {error}")))
            }
            Err(panic) => {
                self.ensure_not_lost()?;
                resume_unwind(panic)
            }
        }
    }

    /// Runs `work`, and returns as an error what wgpu would otherwise hand to the host's handler, which panics by
    /// default. A browser reports only later, so there such an error shows when the object is first used.
    pub fn catching<T>(&self, doing: &'static str, work: impl FnOnce() -> T) -> Result<T> {
        use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};
        let mut scopes = [Internal, OutOfMemory, Validation].map(|filter| self.raw.push_error_scope(filter));
        let result = work();
        // Scopes close in the reverse order, and all of them must.
        scopes.reverse();
        let errors = scopes.map(|scope| match pin!(scope.pop()).poll(&mut task::Context::from_waker(Waker::noop())) {
            Poll::Ready(error) => error,
            Poll::Pending => None,
        });
        match errors {
            [_, Some(_), _] => Err(Error::OutOfMemory(doing)),
            [Some(error), ..] | [.., Some(error)] => Err(Error::Backend(format!("wgpu failed while {doing}: {error}"))),
            [None, None, None] => Ok(result),
        }
    }
}
