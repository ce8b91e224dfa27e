//! A window with a device and a presenter.

use std::ffi::CStr;
use std::time::Duration;

use anyhow::{Context as _, Result, anyhow, ensure};
use ash::{khr, vk};
use framelift_core::stream::Session;
use framelift_core::{DepthRange, Size};
use framelift_offline::vulkan::{Host, Instance};
use framelift_offline::{Backend, GpuOptions};
use framelift_pacing::{Config, Display};
use framelift_vulkan::presenter::{Feedback, Presenter, PresenterOptions};
use framelift_vulkan::stream::Queue;
use winit::application::ApplicationHandler;
use winit::dpi::PhysicalSize;
use winit::error::OsError;
use winit::event::{ElementState, KeyEvent, MouseButton, WindowEvent};
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::keyboard::{Key, NamedKey};
use winit::platform::pump_events::EventLoopExtPumpEvents;
use winit::raw_window_handle::{HasDisplayHandle, HasWindowHandle};
use winit::window::{WindowAttributes, WindowId};

/// How the built-in scene stores depth.
pub const SCENE_DEPTH: DepthRange = DepthRange { inverted: true, infinite: true };

/// What the user did.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Input {
    /// Pressed a letter, given in lower case.
    Key(char),
    /// Clicked, at a place in pixels.
    Click([f32; 2]),
    /// Closed the window, or pressed Escape.
    Close,
}

struct Events {
    attributes: WindowAttributes,
    window: Option<Result<winit::window::Window, OsError>>,
    cursor: [f32; 2],
    inputs: Vec<Input>,
}

impl ApplicationHandler for Events {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        self.window.get_or_insert_with(|| event_loop.create_window(self.attributes.clone()));
    }

    fn window_event(&mut self, _: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => self.inputs.push(Input::Close),
            WindowEvent::CursorMoved { position, .. } => self.cursor = position.into(),
            WindowEvent::MouseInput { state: ElementState::Pressed, button: MouseButton::Left, .. } => {
                self.inputs.push(Input::Click(self.cursor));
            }
            WindowEvent::KeyboardInput {
                event: KeyEvent { state: ElementState::Pressed, logical_key, .. },
                is_synthetic: false,
                ..
            } => match logical_key {
                Key::Named(NamedKey::Escape) => self.inputs.push(Input::Close),
                Key::Character(text) => self.inputs.extend(text.to_lowercase().chars().map(Input::Key)),
                _ => {}
            },
            _ => {}
        }
    }
}

struct Surface(khr::surface::Instance, vk::SurfaceKHR);

impl Drop for Surface {
    fn drop(&mut self) {
        // SAFETY: the presenter has gone, and the instance has not.
        unsafe { self.0.destroy_surface(self.1, None) }
    }
}

// In the order of destruction. Whatever else is made from the session must go before the window does.
pub struct Window {
    pub presenter: Presenter,
    pub session: Session<Queue>,
    _surface: Surface,
    pub host: Host,
    raw: winit::window::Window,
    events: Events,
    event_loop: EventLoop<()>,
}

impl Window {
    pub fn open(title: &str, size: Size, gpu: &GpuOptions, pacing: Config, refresh: Option<Display>) -> Result<Self> {
        ensure!(gpu.backend == Backend::Vulkan, "the presenter is Vulkan's; leave out --backend");
        let mut event_loop = EventLoop::new()
            .map_err(|error| anyhow!("{error}"))
            .context("cannot open a window; run this on a desktop, or under Xvfb")?;
        let attributes =
            WindowAttributes::default().with_title(title).with_inner_size(PhysicalSize::new(size.width, size.height));
        let mut events = Events { attributes, window: None, cursor: [0.0; 2], inputs: Vec::new() };
        event_loop.pump_app_events(Some(Duration::ZERO), &mut events);
        let raw = events.window.take().context("the window system did not start")?.context("cannot open a window")?;
        let (display, window) = (raw.display_handle()?.as_raw(), raw.window_handle()?.as_raw());

        let names = ash_window::enumerate_required_extensions(display)?;
        // SAFETY: these are Vulkan's own constants.
        let mut extensions: Vec<_> = names.iter().map(|&name| unsafe { CStr::from_ptr(name) }).collect();
        extensions.push(khr::get_surface_capabilities2::NAME);
        let instance = Instance::with(gpu.validation, [&[], &[]], &extensions)?;
        let host = Host::presenting(instance, gpu, &Feedback::ALL)?;
        let (entry, instance) = (&host.instance.entry, &host.instance.raw);
        let options = PresenterOptions {
            pacing,
            feedback: host.feedback,
            refresh: refresh.map(|display| display.refresh).unwrap_or_default(),
            refresh_hz: refresh.map(|display| display.rate_hz),
            depth: SCENE_DEPTH,
            ..PresenterOptions::default()
        };
        // SAFETY: the fields drop in an order that keeps each promise, and all use of the queue goes through the session.
        unsafe {
            let created = ash_window::create_surface(entry, instance, display, window, None)
                .context("cannot create a surface")?;
            let (surface, session) =
                (Surface(khr::surface::Instance::new(entry, instance), created), host.session(None)?);
            let presenter = Presenter::new(entry, &session, surface.1, &options)?;
            Ok(Self { presenter, session, _surface: surface, host, raw, events, event_loop })
        }
    }

    /// What the user did since the last call.
    pub fn inputs(&mut self) -> Vec<Input> {
        self.event_loop.pump_app_events(Some(Duration::ZERO), &mut self.events);
        std::mem::take(&mut self.events.inputs)
    }

    pub fn size(&self) -> Size {
        let PhysicalSize { width, height } = self.raw.inner_size();
        Size::new(width, height)
    }

    pub fn set_title(&self, title: &str) {
        self.raw.set_title(title);
    }
}
