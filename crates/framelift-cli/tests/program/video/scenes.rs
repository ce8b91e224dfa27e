//! What generated and upscaled frames look like.

use framelift_core::generate::GenerateModel;

use super::{LOSSLESS, SIZE, landscape, pan, psnr};
use crate::assert_mentions;
use crate::commands::Desk;

const YUV: &str = "-pix_fmt yuv420p -c:v ffv1";

#[test]
fn a_cut_is_a_copy_and_a_fast_pan_is_no_cut_and_repeated_pictures_stay_identical() {
    let (desk, size) = (Desk::empty(), [160, 96]);
    let scene = |frame: f32, x: f32, y| match frame {
        ..3.0 => landscape(0, x + 28.0 * frame, y),
        _ => landscape(1, x + 4.0 * ((frame - 3.0) / 2.0).floor(), y),
    };
    desk.film(size, 7, scene, &format!("{YUV} in.mkv"));
    desk.film(size, 1, |_, x, y| scene(1.5, x, y), &format!("{YUV} truth.mkv"));
    assert_mentions(
        &desk.run(0, &format!("interpolate in.mkv -o out.mkv {LOSSLESS}")),
        &["14 frames", "cuts found: 1"],
    );
    let (real, out) = (desk.frames("in.mkv", 7), desk.frames("out.mkv", 14));
    assert!(out.iter().step_by(2).eq(&real), "real frames pass untouched");
    assert!(out[5] == real[2], "the cut");
    assert!(out[7] == real[3] && out[11] == real[5] && out[13] == real[6] && out[9] != real[4], "the repeats");
    let truth = &desk.frames("truth.mkv", 1)[0];
    assert!(psnr(&out[3], truth) > psnr(&real[1], truth) + 8.0, "the pan: {}", psnr(&out[3], truth));
}

#[test]
fn awkward_sizes_have_no_shift_and_no_damaged_edge_with_any_model() {
    let desk = Desk::empty();
    for ([width, height], format) in [
        ([66, 66], "yuv420p"),
        ([640, 352], "yuv420p"),
        ([720, 396], "yuv420p"),
        ([67, 35], "yuv420p"),
        ([67, 35], "gray"),
    ] {
        // The picture swells from each edge, so that nothing enters or leaves.
        let swell = |frame: f32, x: f32, y: f32| {
            let push = |place: f32, side: u32| 2.0 * frame * (std::f32::consts::PI * place / (side - 1) as f32).sin();
            landscape(0, x + push(x, width), y + push(y, height))
        };
        let store = format!("-pix_fmt {format} -c:v ffv1");
        desk.film([width, height], 2, swell, &format!("{store} in.nut"));
        desk.film([width, height], 1, |_, x, y| swell(0.5, x, y), &format!("{store} truth.nut"));
        let truth = &desk.frames("truth.nut", 1)[0];
        let edge = |samples: &[u8]| {
            let is_edge = |index: u32| {
                [(index % width, width), (index / width, height)].iter().any(|&(at, side)| at < 2 || at + 2 >= side)
            };
            (0..width * height).filter(|&index| is_edge(index)).map(|index| samples[index as usize]).collect::<Vec<_>>()
        };
        for model in GenerateModel::ALL.iter().filter(|&&model| model != GenerateModel::Auto) {
            desk.run(0, &format!("interpolate in.nut -o out.nut --overwrite --model {model} {LOSSLESS}"));
            let between = &desk.frames("out.nut", 4)[1];
            let (whole, edge) = (psnr(between, truth), psnr(&edge(between), &edge(truth)));
            assert!(
                whole > 38.0 && edge > 35.0,
                "{width}x{height} {format}, {model}: {whole} dB, and {edge} at the edge"
            );
        }
    }
}

#[test]
fn a_still_overlay_stays_sharp_over_a_pan() {
    let (desk, size) = (Desk::empty(), [192, 108]);
    let is_ink = |x: u32, y: u32| {
        (30..66).contains(&x) && (24..36).contains(&y) && (x % 7 < 2 || (y - 24) % 5 < 2 && x % 11 < 6)
    };
    desk.film(
        size,
        5,
        |frame, x, y| if is_ink(x as u32, y as u32) { [1.0; 3] } else { pan(frame, x, y) },
        &format!("{YUV} in.mkv"),
    );
    desk.run(0, &format!("interpolate in.mkv -o out.mkv --factor 3 {LOSSLESS}"));
    for frame in &desk.frames("out.mkv", 15)[3..] {
        let ink = (0..size[0] * size[1]).filter(|index| is_ink(index % size[0], index / size[0]));
        let codes: Vec<_> = ink.map(|index| frame[index as usize]).collect();
        let kept = codes.iter().filter(|code| code.abs_diff(235) < 8).count() as f64 / codes.len() as f64;
        assert!(kept > 0.95, "{kept}");
    }
}

#[test]
fn an_upscaled_video_has_no_shift_in_luma_or_chroma() {
    let desk = Desk::empty();
    let store = "-vf scale=out_h_chr_pos=0:out_v_chr_pos=128:flags=area+accurate_rnd+full_chroma_inp -chroma_sample_location left";
    let tinted = |x: f32, y: f32| [landscape(0, x, y)[0], 0.5, 0.5 + 0.4 * (0.4 * x).sin()];
    desk.film(SIZE, 2, |_, x, y| tinted(x, y), &format!("{store} {YUV} in.mkv"));
    desk.film([288, 192], 1, |_, x, y| tinted((x - 1.0) / 3.0, (y - 1.0) / 3.0), &format!("{store} {YUV} truth.mkv"));
    assert_mentions(&desk.run(0, &format!("upscale in.mkv -o out.mkv --size 400x192 {LOSSLESS}")), &["288x192"]);
    let (out, truth) = (&desk.frames("out.mkv", 2)[1], &desk.frames("truth.mkv", 1)[0]);
    let [luma, chroma] = [0..288 * 192, 288 * 192..out.len()].map(|part| psnr(&out[part.clone()], &truth[part]));
    assert!(luma > 44.0 && chroma > 36.0, "{luma} and {chroma} dB");
}
