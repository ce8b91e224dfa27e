//! What is refused, as data. No GPU.

use framelift::upscale::{Checkerboard, Exposure, UpscaleDebugView, UpscaleFrame, UpscaleOptions, Upscaler};
use framelift::{
    Camera, Capabilities, Effect, Error, Format, HostImage, ImageInfo, Imports, Plan, Recording, Rect, Size, Usage,
};

#[derive(Clone, Copy)]
struct Described(ImageInfo);

impl HostImage for Described {
    type Buffer = framelift::BufferInfo;

    fn info(&self) -> ImageInfo {
        self.0
    }
}

fn image(identity: u64, format: Format, size: [u32; 2]) -> Described {
    Described(ImageInfo {
        format: Ok(format),
        size: size.into(),
        rect: Rect::default(),
        usage: Usage::all(),
        identity: [identity, 0],
    })
}

fn create(options: &UpscaleOptions) -> Result<Upscaler, Error> {
    Upscaler::new(options, &Capabilities::BASELINE, &mut Plan::new(Capabilities::BASELINE))
}

#[test]
fn sizes_of_zero_or_past_the_limit_are_refused() {
    let refusal = |options| create(&options).unwrap_err().to_string();
    assert_eq!(
        refusal(UpscaleOptions::new(Size::new(0, 8))),
        "display_size is 0x8; give a size from 1x1 to 16384x16384"
    );
    assert!(refusal(UpscaleOptions::new(Size::new(16385, 8))).starts_with("display_size is 16385x8"));
    let usual = UpscaleOptions::new(Size::new(64, 64));
    assert!(
        refusal(UpscaleOptions { max_render_size: Size::new(65, 64), ..usual.clone() })
            .starts_with("max_render_size is 65x64")
    );
    assert!(
        refusal(UpscaleOptions { output_format: Format::Depth32, ..usual }).starts_with("output_format is Depth32")
    );
}

#[test]
fn a_refusal_names_the_field_the_value_and_the_fix() {
    type Change = fn(&mut UpscaleFrame<Described>);
    let upscaler =
        create(&UpscaleOptions { max_render_size: Size::new(48, 48), ..UpscaleOptions::new(Size::new(64, 64)) })
            .unwrap();
    let record = |change: Change| {
        let [color, depth, motion] = [(1, Format::Rgba16Float), (2, Format::Depth32), (3, Format::Rg16Float)]
            .map(|(id, format)| image(id, format, [32, 32]));
        let mut frame = UpscaleFrame::new(color, depth, motion, [0.25, 0.0], image(4, Format::Rgba16Float, [64, 64]));
        change(&mut frame);
        upscaler.record(&mut Default::default(), &frame, &mut Imports::default(), &mut Recording::default())
    };
    record(|_| ()).unwrap();
    let table: [(Change, &str); 23] = [
        (|f| f.color.0.size.width = 0, "color is 0x32; give a size from 1x1"),
        (|f| f.color.0.size.width = 49, "color is 49x32; give a size from 1x1 to 48x48"),
        (|f| f.color.0.size.height = 16385, "color is 32x16385; give a size from 1x1 to 16384x16384"),
        (
            |f| f.color.0.rect = Rect::new(8, u32::MAX, Size::new(8, 8)),
            "color is a rectangle of 8x8 at (8, 4294967295); give a non-empty one inside 32x32",
        ),
        (|f| f.color.0.format = Ok(Format::R32Uint), "color is in format R32Uint; give one of [Rgba8Unorm"),
        (|f| f.color.0.format = Err(131), "color is in format number 131; give one of"),
        (
            |f| f.color.0.usage = Usage::STORAGE,
            "color is an image with Usage(STORAGE); create it with Usage(SAMPLED) too",
        ),
        (
            |f| f.output.0.usage = Usage::SAMPLED,
            "output is an image with Usage(SAMPLED); create it with Usage(STORAGE) too",
        ),
        (|f| f.output.0.size.width = 63, "output is 63x64; give it at display size, 64x64"),
        (|f| f.output.0.format = Ok(Format::Rgba8Unorm), "output is in format Rgba8Unorm; give Rgba16Float"),
        (|f| f.output.0.identity = [1, 0], "output is the same image as color; give each output an image of its own"),
        (|f| f.output.0.identity = [3, 0], "motion is the same image as output"),
        (|f| f.depth = None, "depth is missing; give it, or use the spatial model"),
        (|f| f.motion = None, "motion is missing; give it or `camera`"),
        (
            |f| f.motion = Some(image(3, Format::Rg16Float, [30, 32])),
            "motion is 30x32; give it at the size of color, 32x32, or display size, 64x64",
        ),
        (|f| f.jitter[1] = f32::NAN, "jitter is [0.25, NaN]; give it in render pixels"),
        (|f| f.motion_scale[0] = f32::INFINITY, "motion_scale is [inf, 1.0]; give finite numbers"),
        (|f| f.camera = Some(Camera { view: [f32::NAN; 16], projection: [0.0; 16] }), "camera.view is [NaN"),
        (|f| f.exposure = Exposure::Value(f32::NAN), "exposure is NaN; give a number from"),
        (|f| f.pre_exposure = 0.0, "pre_exposure is 0.0; give a number from"),
        (|f| f.sharpness = 0.5, "sharpness is 0.5; give 0, or create the upscaler with `sharpening`"),
        (|f| f.checkerboard = Some(Checkerboard::Odd), "checkerboard is Some(Odd); give it exactly when"),
        (|f| f.debug_view = Some(UpscaleDebugView::Motion), "debug_view is Some(Motion); give none"),
    ];
    for (change, expected) in table {
        let message = record(change).unwrap_err().to_string();
        assert!(message.starts_with(expected), "{message}");
    }
}

#[test]
fn baseline_shaders_need_nothing_past_vulkan_1_2() {
    // Shader, ImageQuery and StorageImageExtendedFormats; then StorageImageWriteWithoutFormat, for BGRA alone.
    const CORE: [u32; 3] = [1, 50, 49];
    const OP_CAPABILITY: u32 = 2 << 16 | 17;
    for shader in framelift::shaders::ALL {
        assert!(shader.variants.last().unwrap().fast_paths.is_empty(), "{} has no baseline", shader.name);
        for variant in shader.variants.iter().filter(|variant| variant.fast_paths.is_empty()) {
            let words = variant.spirv();
            assert!(words[1] <= 0x0001_0500, "{} is past SPIR-V 1.5", shader.name);
            for pair in words[5..].chunks(2).take_while(|pair| pair[0] == OP_CAPABILITY) {
                let allowed =
                    CORE.contains(&pair[1]) || (pair[1] == 56 && variant.formats.contains(&Format::Bgra8Unorm));
                assert!(allowed, "{} needs capability {}", shader.name, pair[1]);
            }
        }
    }
}
