//! The same work on Vulkan and on wgpu.

use framelift_core::generate::GenerateModel;
use framelift_core::upscale::UpscaleModel;

use crate::commands::Desk;

const UPSCALED: [&str; 2] = ["0009.exr", "up/reference/0009.png"];
const GENERATED: [&str; 2] = ["0001_500.png", "between/reference/0001_500.png"];

#[track_caller]
fn assert_alike(desk: &Desk, line: &str, [result, truth]: [&str; 2]) {
    let [vulkan_db, wgpu_db] = ["vulkan", "wgpu"].map(|backend| {
        let out = format!("{backend}-{}", line.replace(' ', ""));
        desk.run(0, &format!("{line} -o {out} --backend {backend}"));
        desk.psnr(&format!("{out}/{result}"), truth)
    });
    println!("{line}: {vulkan_db:.3} dB on Vulkan, {wgpu_db:.3} on wgpu");
    assert!((vulkan_db - wgpu_db).abs() < 0.1);
}

#[test]
fn wgpu_scores_within_a_tenth_of_a_decibel_of_vulkan() {
    let desk = Desk::new();
    assert_alike(&desk, "upscale up --model temporal", UPSCALED);
    assert_alike(&desk, "interpolate between --model analytic", GENERATED);
}

#[test]
#[ignore = "it runs every model twice"]
fn every_model_scores_alike_on_both_back_ends() {
    let desk = Desk::new();
    // The first of each is `auto`, which is one of the others.
    for model in &UpscaleModel::ALL[1..] {
        assert_alike(&desk, &format!("upscale up --model {model}"), UPSCALED);
    }
    for model in &GenerateModel::ALL[1..] {
        for inputs in ["--hud plane", "--inputs color --hud auto"] {
            assert_alike(&desk, &format!("interpolate between --model {model} {inputs}"), GENERATED);
        }
    }
}
