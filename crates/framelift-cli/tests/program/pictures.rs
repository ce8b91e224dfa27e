use std::fs;
use std::path::Path;

use exr::prelude::*;
use framelift_cli::files::{self, png};
use proptest::prelude::*;
use tempfile::NamedTempFile;

use crate::{assert_mentions, refusal};

pub const SIZE: [u32; 2] = [40, 36];
const AREA: usize = 40 * 36;

/// A gentle ramp that a half float holds exactly.
fn ramp(base: f32) -> impl Iterator<Item = f32> {
    (0..AREA).map(move |index| base + (index % 40 + index / 40) as f32 / 512.0)
}

pub fn layer(
    name: Option<&str>,
    channels: &[(&str, f32)],
    half: bool,
    encoding: Encoding,
) -> Layer<AnyChannels<FlatSamples>> {
    let samples = |base| match half {
        true => FlatSamples::F16(ramp(base).map(f16::from_f32).collect()),
        false => FlatSamples::F32(ramp(base).collect()),
    };
    let channels = channels.iter().map(|&(name, base)| AnyChannel::new(name, samples(base))).collect();
    let attributes = name.map_or_else(LayerAttributes::default, LayerAttributes::named);
    Layer::new((40, 36), attributes, encoding, AnyChannels::sort(channels))
}

pub fn save(layers: Vec<Layer<AnyChannels<FlatSamples>>>) -> NamedTempFile {
    let file = NamedTempFile::new().unwrap();
    let image = Image::from_layers(ImageAttributes::with_size((40, 36)), layers);
    image.write().non_parallel().to_file(file.path()).unwrap();
    file
}

fn save_channels(channels: &[(&str, f32)]) -> NamedTempFile {
    save(vec![layer(None, channels, false, Encoding::SMALL_LOSSLESS)])
}

pub const RGB: [(&str, f32); 3] = [("R", 0.25), ("G", 0.5), ("B", 0.75)];

#[track_caller]
fn assert_reads_as_rgb(path: &Path, tolerance: f32) {
    let pixels = files::exr::read_color(path, SIZE).unwrap();
    for (component, (_, base)) in RGB.into_iter().enumerate() {
        let errors = pixels.iter().zip(ramp(base)).map(|(pixel, value)| (pixel[component].to_f32() - value).abs());
        assert!(errors.fold(0.0, f32::max) <= tolerance);
    }
}

/// Every compression, in scan lines and in tiles.
pub fn encodings() -> impl Iterator<Item = Encoding> {
    use Compression::*;
    let layouts = |compression| {
        [Blocks::ScanLines, Blocks::Tiles(Vec2(16, 16))].map(|blocks| Encoding {
            compression,
            blocks,
            line_order: LineOrder::Increasing,
        })
    };
    [Uncompressed, RLE, ZIP1, ZIP16, PIZ, PXR24, B44, B44A, DWAA(None), DWAB(None)].into_iter().flat_map(layouts)
}

/// An EXR or PNG file whose header says that it is `width` wide.
pub fn claim_width(sound: &[u8], width: u32) -> Vec<u8> {
    let (mut contents, key) = (sound.to_vec(), b"dataWindow\0box2i\0");
    if let Some(at) = sound.windows(key.len()).position(|window| window == key) {
        contents[at + key.len() + 12..][..4].copy_from_slice(&(width - 1).to_le_bytes());
    } else {
        contents[16..20].copy_from_slice(&width.to_be_bytes());
        let checksum = crc32fast::hash(&contents[12..29]);
        contents[29..33].copy_from_slice(&checksum.to_be_bytes());
    }
    contents
}

#[test]
fn exr_reads_alike_in_every_precision_compression_and_tiling() {
    for encoding in encodings() {
        for half in [false, true] {
            let tolerance = if encoding.compression.may_loose_data() { 0.02 } else { 0.0 };
            assert_reads_as_rgb(save(vec![layer(None, &RGB, half, encoding)]).path(), tolerance);
        }
    }
}

#[test]
fn each_plane_is_found_in_a_multi_layer_file() {
    let file = save_channels(&[
        ("ViewLayer.Combined.R", 0.25),
        ("ViewLayer.Combined.G", 0.5),
        ("ViewLayer.Combined.B", 0.75),
        ("ViewLayer.Combined.A", 1.0),
        ("ViewLayer.Albedo.R", 0.0),
        ("ViewLayer.Albedo.G", 0.0),
        ("ViewLayer.Albedo.B", 0.0),
        ("ViewLayer.Depth.Z", 0.125),
        ("ViewLayer.Vector.X", 3.0),
        ("ViewLayer.Vector.Y", 3.0),
    ]);
    assert_reads_as_rgb(file.path(), 0.0);
    assert_eq!(files::exr::read_depth(file.path(), SIZE).unwrap(), Vec::from_iter(ramp(0.125)));
    assert_mentions(&refusal(files::exr::read_motion(file.path(), SIZE)), &["no layer for motion", "Vector (X Y)"]);

    let part = |name, channels| layer(Some(name), channels, true, Encoding::FAST_LOSSLESS);
    assert_reads_as_rgb(save(vec![part("depth", &[("Z", 0.0)]), part("beauty", &RGB)]).path(), 0.0);
    let twins = save(vec![part("left.color", &RGB), part("right.color", &RGB)]);
    assert_mentions(&refusal(files::exr::read_color(twins.path(), SIZE)), &["more than one", "left", "right"]);
}

#[test]
fn a_shifted_data_window_lands_in_its_place() {
    let mut shifted = layer(None, &[("Z", 0.125)], false, Encoding::SMALL_LOSSLESS);
    shifted.attributes.layer_position = Vec2(-2, 3);
    let depth = files::exr::read_depth(save(vec![shifted]).path(), SIZE).unwrap();
    assert_eq!([depth[0], depth[3 * 40], depth[3 * 40 + 39]], [0.0, 0.125 + 2.0 / 512.0, 0.0]);
}

#[test]
fn distances_are_not_taken_for_device_depth() {
    assert_mentions(&refusal(files::exr::read_depth(save_channels(&[("Z", 7.0)]).path(), SIZE)), &["distances"]);
}

#[test]
fn luminance_with_chroma_is_not_taken_for_grey() {
    let file = save_channels(&[("Y", 0.5), ("RY", 0.25), ("BY", 0.0)]);
    assert_mentions(&refusal(files::exr::read_color(file.path(), SIZE)), &["BY RY Y", "R G B"]);
}

#[test]
fn light_beyond_half_float_stays_finite() {
    let pixels = files::exr::read_color(save_channels(&[("Y", 1e6)]).path(), SIZE).unwrap();
    assert_eq!(pixels[0], [f16::MAX, f16::MAX, f16::MAX, f16::ONE]);
}

#[test]
fn png_reads_alike_in_every_depth_and_colour_type() {
    use ::png::{BitDepth, ColorType};
    let cases: [(ColorType, BitDepth, &[u8]); 5] = [
        (ColorType::Rgb, BitDepth::Eight, &[10, 10, 10, 200, 200, 200]),
        (ColorType::Grayscale, BitDepth::Eight, &[10, 200]),
        (ColorType::Grayscale, BitDepth::Sixteen, &[10, 10, 200, 200]),
        (ColorType::GrayscaleAlpha, BitDepth::Eight, &[10, 255, 200, 255]),
        (ColorType::Indexed, BitDepth::One, &[0b0100_0000]),
    ];
    for (color, depth, data) in cases {
        let file = NamedTempFile::new().unwrap();
        let mut encoder = ::png::Encoder::new(&file, 2, 1);
        encoder.set_color(color);
        encoder.set_depth(depth);
        if color == ColorType::Indexed {
            encoder.set_palette(&[10, 10, 10, 200, 200, 200][..]);
        }
        encoder.write_header().unwrap().write_image_data(data).unwrap();
        assert_eq!(png::read_rgba(file.path(), [2, 1]).unwrap(), [[10, 10, 10, 255], [200, 200, 200, 255]]);
        assert_eq!(png::read_grey(file.path(), [2, 1]).unwrap(), [10, 200]);
    }
}

#[test]
fn a_header_that_claims_a_huge_picture_is_refused() {
    let file = NamedTempFile::new().unwrap();
    let mut writer = ::png::Encoder::new(&file, 60_000, 60_000).write_header().unwrap();
    writer.write_chunk(::png::chunk::IDAT, &[0; 8]).unwrap();
    assert_mentions(&refusal(png::read_rgba(file.path(), SIZE)), &["60000x60000", "40x36"]);

    let file = save_channels(&RGB);
    fs::write(&file, claim_width(&fs::read(&file).unwrap(), 100_000_000)).unwrap();
    assert_mentions(&refusal(files::exr::read_color(file.path(), SIZE)), &["100000000x36"]);
}

#[test]
fn a_failed_write_leaves_nothing_behind() {
    let folder = tempfile::tempdir().unwrap();
    let taken = folder.path().join("0000.png");
    fs::create_dir(&taken).unwrap();
    assert_mentions(&refusal(png::write_grey(&taken, [1, 1], &[0])), &["cannot write", "0000.png"]);
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}

proptest! {
    #![proptest_config(crate::seeded(64))]

    #[test]
    fn what_is_written_is_read_back(width in 1..20_u32, pixels in prop::collection::vec(any::<[u8; 4]>(), 57)) {
        let (file, size) = (NamedTempFile::new().unwrap(), [width, 3]);
        let pixels = &pixels[..width as usize * 3];
        png::write_rgba(file.path(), size, pixels).unwrap();
        prop_assert_eq!(png::read_rgba(file.path(), size).unwrap(), pixels);
        let motion: Vec<_> = pixels.iter().map(|pixel| [f32::from(pixel[0]) / 7.0, -f32::from(pixel[1])]).collect();
        files::exr::write_motion(file.path(), size, &motion).unwrap();
        prop_assert_eq!(files::exr::read_motion(file.path(), size).unwrap(), motion);
    }

    #[test]
    fn a_truncated_file_is_named(kept in 0.0..0.9_f64) {
        let (exr_file, png_file) = (save_channels(&RGB), NamedTempFile::new().unwrap());
        png::write_grey(png_file.path(), SIZE, &Vec::from_iter((0..AREA).map(|index| (index * index) as u8))).unwrap();
        for path in [exr_file.path(), png_file.path()] {
            let contents = fs::read(path).unwrap();
            fs::write(path, &contents[..(contents.len() as f64 * kept) as usize]).unwrap();
        }
        let names = [&exr_file, &png_file].map(|file| file.path().to_str().unwrap());
        assert_mentions(&refusal(files::exr::read_color(exr_file.path(), SIZE)), &[names[0], "cut short"]);
        assert_mentions(&refusal(png::read_grey(png_file.path(), SIZE)), &[names[1], "cut short"]);
    }
}
