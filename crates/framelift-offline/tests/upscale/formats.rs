use framelift_core::upscale::{UpscaleFrame, UpscaleModel, UpscaleOptions, Upscaler};
use framelift_core::{FormatSet, Size};
use framelift_offline::{FeatureLevel, Gpu, Pixels, Runner};

#[test]
fn flat_colour_stays_flat_in_every_format() {
    for level in [FeatureLevel::Baseline, FeatureLevel::All] {
        let gpu = Gpu::for_tests(level);
        let (render, display, flat) = (Size::new(9, 5), Size::new(70, 11), [0.25, 0.5, 0.75, 1.0]);
        for format in FormatSet::COLOR.iter() {
            let options =
                UpscaleOptions { output_format: format, model: UpscaleModel::Spatial, ..UpscaleOptions::new(display) };
            let mut upscaler = Runner::<Upscaler>::new(&gpu, &options).unwrap();
            let color = gpu.texture_from(&Pixels::from_fn(format, render, |_, _| flat)).unwrap();
            let output = gpu.texture(format, display).unwrap();
            upscaler.run(&UpscaleFrame::color_only(color, output.clone())).unwrap();
            for pixel in gpu.download(&output).unwrap().to_rgba() {
                assert!(pixel.iter().zip(flat).all(|(a, b)| (a - b).abs() < 0.02), "{format:?}: {pixel:?}");
            }
        }
    }
}
