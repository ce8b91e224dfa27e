use std::sync::{Arc, MutexGuard};

use framelift_core::{Error, Format, Result, Size};

use crate::texture::Handle;
use crate::{Backend, DeviceInfo, FeatureLevel, GpuOptions, Pixels, Texture, vulkan};

/// An open device. A clone is another handle to it.
#[derive(Clone)]
pub struct Gpu(pub(crate) Session);

#[derive(Clone)]
pub(crate) enum Session {
    Vulkan(Arc<vulkan::Session>),
    #[cfg(feature = "wgpu")]
    Wgpu(Arc<crate::wgpu::Session>),
}

impl Gpu {
    /// The devices that can be opened, the most capable kind first.
    pub fn list(backend: Backend) -> Result<Vec<DeviceInfo>> {
        Ok(match backend {
            Backend::Vulkan => vulkan::Instance::new(false)?.devices()?.into_iter().map(|(_, info)| info).collect(),
            #[cfg(feature = "wgpu")]
            Backend::Wgpu => crate::wgpu::adapters().into_iter().map(|(_, info)| info).collect(),
        })
    }

    /// Opens a device.
    pub fn open(options: &GpuOptions) -> Result<Self> {
        match options.backend {
            Backend::Vulkan => Self::on_vulkan(vulkan::Host::new(options)?),
            #[cfg(feature = "wgpu")]
            Backend::Wgpu => Ok(Self(Session::Wgpu(crate::wgpu::Session::new(options)?.into()))),
        }
    }

    /// Takes over a Vulkan device, and its queue.
    pub fn on_vulkan(host: vulkan::Host) -> Result<Self> {
        Ok(Self(Session::Vulkan(vulkan::Session::new(host)?.into())))
    }

    /// The device, if it is wgpu's.
    #[cfg(feature = "wgpu")]
    pub fn wgpu_device(&self) -> Option<&framelift_wgpu::Device> {
        if let Session::Wgpu(session) = &self.0 { Some(&session.device) } else { None }
    }

    /// Opens the first device under validation, or panics. `FRAMELIFT_TEST_BACKEND=wgpu` runs the same tests on wgpu.
    pub fn for_tests(features: FeatureLevel) -> Self {
        let backend = match std::env::var("FRAMELIFT_TEST_BACKEND").as_deref() {
            Err(_) | Ok("vulkan") => Backend::Vulkan,
            #[cfg(feature = "wgpu")]
            Ok("wgpu") => Backend::Wgpu,
            Ok(other) => {
                panic!("FRAMELIFT_TEST_BACKEND is {other}; give vulkan, or wgpu with the feature of that name")
            }
        };
        let options = GpuOptions { backend, device: None, features, validation: true };
        Self::open(&options).unwrap_or_else(|error| panic!("{error}"))
    }

    /// The device's name and abilities.
    pub fn info(&self) -> &DeviceInfo {
        match &self.0 {
            Session::Vulkan(session) => &session.host.info,
            #[cfg(feature = "wgpu")]
            Session::Wgpu(session) => &session.info,
        }
    }

    /// Whether textures of `format` can be made here: wgpu lacks a few that Vulkan has.
    pub fn has_format(&self, format: Format) -> bool {
        match (&self.0, format) {
            (Session::Vulkan(_), _) => true,
            #[cfg(feature = "wgpu")]
            (Session::Wgpu(session), format) => session.format(format).is_ok(),
        }
    }

    /// On Vulkan, the device and its queue, for commands of the caller's own. Let go of the queue before any other call.
    pub fn vulkan(&self) -> Option<(&vulkan::Host, MutexGuard<'_, vulkan::Queue>)> {
        match &self.0 {
            Session::Vulkan(session) => Some((&session.host, session.queue())),
            #[cfg(feature = "wgpu")]
            Session::Wgpu(_) => None,
        }
    }

    /// Waits for all work so far.
    pub fn finish(&self) -> Result<()> {
        match &self.0 {
            Session::Vulkan(session) => session.queue().finish(),
            #[cfg(feature = "wgpu")]
            Session::Wgpu(session) => session.wait(None),
        }
    }

    /// Creates an image with unknown contents, for any use that its format allows.
    pub fn texture(&self, format: Format, size: Size) -> Result<Texture> {
        let handle = match &self.0 {
            Session::Vulkan(session) => Handle::vulkan(session.image(format, size)?, self),
            #[cfg(feature = "wgpu")]
            Session::Wgpu(session) => Handle::Wgpu(session.image(format, size)?),
        };
        Ok(Texture { handle, format })
    }

    /// Creates an image that holds `pixels`.
    pub fn texture_from(&self, pixels: &Pixels) -> Result<Texture> {
        let texture = self.texture(pixels.format, pixels.size)?;
        self.upload(&texture, pixels)?;
        Ok(texture)
    }

    /// Replaces a texture's pixels, after all work so far.
    pub fn upload(&self, texture: &Texture, pixels: &Pixels) -> Result<()> {
        let (format, rect) = (texture.format, texture.area()?);
        if (pixels.format, pixels.size, pixels.bytes.len()) != (format, rect.size, Pixels::length(format, rect.size)) {
            let value = format_args!("{} in {:?}, {} bytes", pixels.size, pixels.format, pixels.bytes.len());
            let fix = format!("give {} in {format:?}, as the texture is", rect.size);
            return Err(Error::invalid("pixels", value, fix));
        }
        match &self.0 {
            Session::Vulkan(session) => session.upload(texture.as_ref(), rect, pixels),
            #[cfg(feature = "wgpu")]
            Session::Wgpu(session) => session.upload(texture.as_ref(), rect, pixels),
        }
    }

    /// Waits for all work so far, and reads a texture.
    pub fn download(&self, texture: &Texture) -> Result<Pixels> {
        let mut pixels = Pixels { format: texture.format, size: texture.size(), bytes: Vec::new() };
        self.download_into(texture, &mut pixels).map(|()| pixels)
    }

    /// As [`download`](Self::download), into memory that is used again.
    pub fn download_into(&self, texture: &Texture, pixels: &mut Pixels) -> Result<()> {
        let (format, rect) = (texture.format, texture.area()?);
        match &self.0 {
            Session::Vulkan(session) => session.download(texture.as_ref(), rect, format, &mut pixels.bytes)?,
            #[cfg(feature = "wgpu")]
            Session::Wgpu(session) => session.download(texture.as_ref(), rect, format, &mut pixels.bytes)?,
        }
        (pixels.format, pixels.size) = (format, rect.size);
        Ok(())
    }
}
