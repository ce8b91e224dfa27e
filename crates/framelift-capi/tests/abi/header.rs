use std::mem::offset_of;

use framelift_c::{catalog::*, features::*, governor::*, pacing_stats::*};
use framelift_c::{
    check::*, cuts::*, flow::*, metal::*, presenter::*, queue::*, reactive::*, sharpen::*, swapchain::*,
};
use framelift_c::{compose::*, denoise::*, radiance::*};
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
        fl_image: 88, metal at 80;
        fl_allocation: 32, token at 24;
        fl_device_desc: 96, enabled_features at 88;
        fl_device_extensions: 344, room at 88;
        fl_capabilities: 32, uses_matrices at 28;
        fl_context_status: 3120, passes at 48;
        fl_upscaler_desc: 80, temporal_ms at 76;
        fl_upscale_choice: 176, text at 16;
        fl_settings_desc: 32, no_motion at 24;
        fl_setting: 2372, choices at 324;
        fl_saved_setting: 128, value at 64;
        fl_frame_settings: 20, sharpness at 16;
        fl_governor_desc: 32, max_ratio at 28;
        fl_upscale_frame: 808, debug_view at 804;
        fl_findings: 2064, findings at 16;
        fl_camera_pair: 276, max_lens_rad at 272;
        fl_sharpener_desc: 32, context at 24;
        fl_sharpen_frame: 192, sharpness at 184;
        fl_reactive_desc: 20, context at 12;
        fl_reactive_frame: 288, ceiling at 280;
        fl_flow_desc: 28, context at 20;
        fl_flow_frame: 288, max_nits at 284;
        fl_flow_report: 20, is_cut at 16;
        fl_buffer: 48, after at 36;
        fl_surface_point: 16, normal at 12;
        fl_radiance_desc: 28, context at 20;
        fl_radiance_frame: 288, keep_counters at 280;
        fl_denoiser_desc: 48, context at 40;
        fl_signal: 184, checkerboard at 180;
        fl_denoise_frame: 1928, reset at 1920;
        fl_denoise_report: 2060, text at 12;
        fl_composer_desc: 28, context at 20;
        fl_compose_frame: 888, light_visibility at 800;
        fl_generator_desc: 64, weights at 56;
        fl_generate_choice: 16, checksum at 12;
        fl_real_frame: 704, ui_transfer at 696;
        fl_frame_pair: 1560, debug_view at 1556;
        fl_queue_desc: 40, user at 32;
        fl_metal_queue_desc: 24, queue at 16;
        fl_metal_texture_desc: 24, alpha at 20;
        fl_sync_point: 24, metal_event at 16;
        fl_submission: 192, limited_range at 188;
        fl_stream_output: 136, generated at 128;
        fl_stream_status: 48, features at 40;
        fl_scheduler_desc: 80, cooldown_frames at 72;
        fl_request: 664, probe at 656;
        fl_decision: 72, repeat at 64;
        fl_pacing_stats: 120, delay_ns at 112;
        fl_acquire_desc: 48, reset at 44;
        fl_present_plan: 288, shortfall at 284;
        fl_presenter_desc: 64, weights at 56;
        fl_presentation: 128, limited_range at 120;
        fl_presenter_status: 304, feedback at 296;
        fl_shown: 24, generated at 16;
    }
}

#[test]
fn constants_have_the_values_of_the_rust_api() {
    use framelift::stream::Features;
    use framelift::upscale::Preset::*;
    let ratios =
        [FL_RATIO_NATIVE, FL_RATIO_QUALITY, FL_RATIO_BALANCED, FL_RATIO_PERFORMANCE, FL_RATIO_ULTRA_PERFORMANCE];
    assert_eq!(ratios, [Native, Quality, Balanced, Performance, UltraPerformance].map(|preset| preset.ratio()));
    let header = std::fs::read_to_string("include/framelift.h").unwrap();
    for (name, feature) in Features::all().iter_names() {
        assert!(header.contains(&format!("#define FL_STREAM_{name} {}\n", feature.bits())), "{name}");
    }
}
