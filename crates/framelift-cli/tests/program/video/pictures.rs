//! Single pictures, and folders of numbered ones.

use std::fs;

use framelift_cli::files::exr;
use half::f16;
use image::{DynamicImage, ImageBuffer, Rgb, Rgba, RgbaImage};

use super::{SIZE, pan, psnr};
use crate::assert_mentions;
use crate::commands::Desk;

fn picture(frame: f32) -> DynamicImage {
    DynamicImage::ImageRgb32F(ImageBuffer::from_fn(SIZE[0], SIZE[1], |x, y| Rgb(pan(frame, x as f32, y as f32))))
}

impl Desk {
    fn save(&self, name: &str, picture: impl Into<DynamicImage>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        picture.into().save(self.path(name)).unwrap();
    }

    fn open(&self, name: &str) -> DynamicImage {
        image::open(self.path(name)).unwrap()
    }
}

#[test]
fn numbered_pictures_are_interpolated_in_order_and_opaque_rgba_gives_the_same_as_rgb() {
    let desk = Desk::empty();
    for (frame, number) in [(0.0, 9), (1.0, 10), (2.0, 11)] {
        desk.save(&format!("rgb/take 2 ({number}).PNG"), picture(frame).into_rgb8());
        desk.save(&format!("rgba/{number}.tga"), picture(frame).into_rgba8());
    }
    desk.save("rgb/cover.png", picture(7.0).into_rgb8());
    fs::write(desk.path("rgb/._take 2 (9).PNG"), "").unwrap();
    for kind in ["rgb", "rgba"] {
        desk.run(0, &format!("interpolate {kind} -o {kind}-out --validate"));
    }
    let names = desk.list("rgb-out");
    assert_eq!(names, (0..6).map(|index| format!("00000{index}.png")).collect::<Vec<_>>());
    assert!(names.iter().all(|name| desk.open(&format!("rgb-out/{name}")) == desk.open(&format!("rgba-out/{name}"))));
    assert!(desk.open("rgb-out/000002.png") == picture(1.0).into_rgb8().into());
    assert!(psnr(desk.open("rgb-out/000003.png").as_bytes(), &picture(1.5).into_rgb8()) > 34.0);

    desk.run(0, "interpolate rgb -o out.mp4 --source-fps 12 --fps 30");
    assert_eq!(
        (desk.times("out.mp4").len(), &desk.describe("out.mp4")["streams"][0]["r_frame_rate"]),
        (8, &"30/1".into())
    );
    let first = desk.tool("ffmpeg", "-i out.mp4 -frames:v 1 -f rawvideo -pix_fmt rgb24 -");
    assert!(psnr(&first, &picture(0.0).into_rgb8()) > 38.0, "{}", psnr(&first, &picture(0.0).into_rgb8()));
}

#[test]
fn a_picture_keeps_its_kind_and_its_transparency_has_no_dark_fringe() {
    let desk = Desk::empty();
    desk.save("deep.png", ImageBuffer::from_fn(32, 4, |x, _| image::Luma([9000 + 40 * x as u16])));
    desk.run(0, "upscale deep.png -o out/deep.png --scale 1 --validate");
    let found = desk.open("out/deep.png");
    assert!(
        found.as_luma16().unwrap().enumerate_pixels().all(|(x, _, code)| code[0].abs_diff(9000 + 40 * x as u16) < 30)
    );

    let disc =
        |x: u32, y: u32| if x.abs_diff(8).pow(2) + y.abs_diff(8).pow(2) < 30 { [250, 200, 40, 255] } else { [0; 4] };
    desk.save("disc.png", RgbaImage::from_fn(17, 16, |x, y| Rgba(disc(x, y))));
    desk.run(0, "upscale disc.png -o large.png --scale 3");
    let large = desk.open("large.png").into_rgba8();
    assert!(large.dimensions() == (51, 48) && large[(0, 0)][3] == 0 && large[(25, 25)].0 == disc(8, 8));
    let darkest = large.pixels().filter(|pixel| pixel[3] > 16).map(|pixel| pixel[0]).min().unwrap();
    assert!(darkest > 240, "{darkest}");
    assert_mentions(&desk.run(1, "upscale disc.png -o large.jpg"), &["large.jpg", ".png"]);

    fs::create_dir(desk.path("light")).unwrap();
    exr::write_color(&desk.path("light/a1.exr"), [4, 4], &[[40.0, 0.5, 0.0, 1.0].map(f16::from_f32); 16]).unwrap();
    desk.run(0, "upscale light -o bright");
    let [red, green, ..] = exr::read_color(&desk.path("bright/a1.exr"), [8, 8]).unwrap()[20].map(f32::from);
    assert!((red - 40.0).abs() < 0.1 && (green - 0.5).abs() < 0.002);
}

#[test]
fn a_photograph_comes_out_upright_with_its_colour_profile() {
    use image::{ImageDecoder, ImageEncoder};
    let (desk, mut file) = (Desk::empty(), Vec::new());
    let mut encoder = image::codecs::jpeg::JpegEncoder::new(&mut file);
    encoder.set_icc_profile(b"a profile".into()).unwrap();
    encoder.set_exif_metadata(b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0\x06\0\0\0\0\0\0\0".into()).unwrap();
    DynamicImage::from(picture(0.0).into_rgb8()).write_with_encoder(encoder).unwrap();
    fs::write(desk.path("photo.JPG"), file).unwrap();
    desk.run(0, "upscale photo.JPG -o out.jpeg");
    let mut decoder = image::ImageReader::open(desk.path("out.jpeg")).unwrap().into_decoder().unwrap();
    assert_eq!((decoder.dimensions(), decoder.icc_profile().unwrap()), ((128, 192), Some(b"a profile".into())));
}

#[test]
fn a_folder_with_a_fault_is_refused_by_name_and_leaves_nothing() {
    let desk = Desk::empty();
    let refusal = |words: &[&str]| assert_mentions(&desk.run(1, "upscale in -o out"), words);
    for number in [1, 2, 4] {
        desk.save(&format!("in/{number}.png"), picture(0.0).into_rgb8());
    }
    refusal(&["missing", "2.png", "4.png"]);
    desk.save("in/3.png", RgbaImage::new(5, 5));
    refusal(&["3.png is 5x5", "96x64"]);
    fs::write(desk.path("in/3.png"), &fs::read(desk.path("in/2.png")).unwrap()[..2000]).unwrap();
    refusal(&["3.png", "cut short", "nothing was written"]);
    assert_mentions(&desk.run(1, "upscale in -o in/../in --overwrite"), &["never overwritten"]);
    desk.save("in/depth1.png", RgbaImage::new(5, 5));
    refusal(&["depth1.png", "one run"]);
    assert_mentions(&desk.run(1, "upscale in/1.png -o big.png --size 10x10"), &["96x64", "--size"]);
    assert_mentions(&desk.run(1, "upscale in/1.png -o big.png --model temporal"), &["--model spatial"]);
    assert_mentions(&desk.run(1, "interpolate in/1.png -o big.png"), &["one picture"]);
    assert_eq!(desk.list(""), ["in"]);
}
