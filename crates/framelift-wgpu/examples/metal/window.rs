//! A window with a `CAMetalLayer`, and the display link that drives the host.

use std::cell::RefCell;

use objc2::rc::Retained;
use objc2::runtime::{NSObject, NSObjectProtocol, ProtocolObject};
use objc2::{AnyThread, DefinedClass, MainThreadMarker, MainThreadOnly, define_class, msg_send};
use objc2_app_kit::{
    NSApplication, NSApplicationActivationPolicy, NSApplicationDelegate, NSBackingStoreType, NSView, NSWindow,
    NSWindowStyleMask,
};
use objc2_foundation::{NSPoint, NSRect, NSRunLoop, NSRunLoopCommonModes, NSSize, ns_string};
use objc2_metal::MTLCreateSystemDefaultDevice;
use objc2_quartz_core::{CAMetalDisplayLink, CAMetalDisplayLinkDelegate, CAMetalDisplayLinkUpdate, CAMetalLayer};

use crate::frames::Result;
use crate::host::{Host, PIXEL_FORMAT, SIZE};

define_class!(
    // SAFETY: `NSObject` asks nothing of a subclass, and this one has no `Drop`.
    #[unsafe(super(NSObject))]
    #[thread_kind = MainThreadOnly]
    #[ivars = RefCell<Host>]
    struct Delegate;

    // SAFETY: it asks nothing.
    unsafe impl NSObjectProtocol for Delegate {}

    // SAFETY: the method has the protocol's signature.
    unsafe impl NSApplicationDelegate for Delegate {
        #[unsafe(method(applicationShouldTerminateAfterLastWindowClosed:))]
        fn ends_with_its_window(&self, _: &NSApplication) -> bool {
            true
        }
    }

    // SAFETY: the method has the protocol's signature, and the link runs on the main thread.
    unsafe impl CAMetalDisplayLinkDelegate for Delegate {
        #[unsafe(method(metalDisplayLink:needsUpdate:))]
        fn needs_update(&self, link: &CAMetalDisplayLink, update: &CAMetalDisplayLinkUpdate) {
            if let Err(error) = self.ivars().borrow_mut().update(update) {
                eprintln!("{error}");
                link.invalidate();
            }
        }
    }
);

pub fn run() -> Result<()> {
    let main = MainThreadMarker::new().ok_or("AppKit needs the main thread")?;
    let (app, device) =
        (NSApplication::sharedApplication(main), MTLCreateSystemDefaultDevice().ok_or("no Metal device")?);
    let (layer, size) = (CAMetalLayer::new(), NSSize::new(SIZE.width.into(), SIZE.height.into()));
    layer.setDevice(Some(&device));
    layer.setPixelFormat(PIXEL_FORMAT);
    // Pictures are copied into the drawable.
    layer.setFramebufferOnly(false);
    layer.setDrawableSize(size);

    let (area, style) = (NSRect::new(NSPoint::ZERO, size), NSWindowStyleMask::Titled | NSWindowStyleMask::Closable);
    let view = NSView::initWithFrame(NSView::alloc(main), area);
    view.setLayer(Some(&layer));
    view.setWantsLayer(true);
    // SAFETY: the window is not released on closing, so this reference stays good.
    let window = unsafe {
        let buffered = NSBackingStoreType::Buffered;
        let window =
            NSWindow::initWithContentRect_styleMask_backing_defer(NSWindow::alloc(main), area, style, buffered, false);
        window.setReleasedWhenClosed(false);
        window
    };
    window.setTitle(ns_string!("framelift"));
    window.setContentView(Some(&view));
    window.center();
    window.makeKeyAndOrderFront(None);

    let unborn = Delegate::alloc(main).set_ivars(RefCell::new(Host::new(&device)?));
    // SAFETY: that is `NSObject`'s own initialiser.
    let delegate: Retained<Delegate> = unsafe { msg_send![super(unborn), init] };
    let link = CAMetalDisplayLink::initWithMetalLayer(CAMetalDisplayLink::alloc(), &layer);
    link.setDelegate(Some(ProtocolObject::from_ref(&*delegate)));
    // SAFETY: this is that run loop's thread.
    unsafe { link.addToRunLoop_forMode(&NSRunLoop::mainRunLoop(), NSRunLoopCommonModes) };
    app.setDelegate(Some(ProtocolObject::from_ref(&*delegate)));
    app.setActivationPolicy(NSApplicationActivationPolicy::Regular);
    app.run();
    Ok(())
}
