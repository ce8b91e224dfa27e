use std::mem::offset_of;

use framelift_c::{context::*, device::*, generate::*, image::*, input::*, pacing::*, stream::*, upscale::*};

#[test]
fn the_header_is_what_the_source_generates() {
    let config = cbindgen::Config::from_file("cbindgen.toml").unwrap();
    let bindings = cbindgen::Builder::new().with_config(config).with_src("src/lib.rs").generate().unwrap();
    let mut generated = Vec::new();
    bindings.write(&mut generated);
    if std::env::var_os("UPDATE_HEADER").is_some() {
        std::fs::write("include/framelift.h", &generated).unwrap();
    }
    assert!(std::fs::read("include/framelift.h").unwrap() == generated, "run this test again with UPDATE_HEADER=1");
}

/// Compiled programs depend on these. A struct may gain fields only at its end, and only if it has a `struct_size`.
#[test]
#[cfg(target_pointer_width = "64")]
fn the_layout_is_pinned() {
    macro_rules! pinned {
        ($($type:ident: $size:literal, $last:ident at $offset:literal;)*) => {
            assert_eq!([$((stringify!($type), size_of::<$type>(), offset_of!($type, $last))),*], [$((stringify!($type), $size, $offset)),*]);
        };
    }
    pinned! {
        fl_rect: 16, size at 8;
        fl_camera: 128, projection at 64;
        fl_image: 80, after at 68;
        fl_allocation: 32, token at 24;
        fl_device_desc: 96, enabled_features at 88;
        fl_capabilities: 24, uses_subgroups at 20;
        fl_context_status: 3120, passes at 48;
        fl_upscaler_desc: 64, context at 56;
        fl_upscale_frame: 752, debug_view at 748;
        fl_generator_desc: 48, context at 40;
        fl_real_frame: 576, ui_transfer at 568;
        fl_frame_pair: 1296, debug_view at 1292;
        fl_queue_desc: 40, user at 32;
        fl_submission: 176, limited_range at 172;
        fl_stream_output: 112, generated at 104;
        fl_scheduler_desc: 80, cooldown_frames at 72;
        fl_request: 272, bypass at 268;
        fl_decision: 56, index at 52;
        fl_pacing_stats: 80, measured at 72;
    }
}
