//! Sequence files that are damaged in any way. `./dev fuzz` runs many more cases.

use std::fs;
use std::io::Write;
use std::sync::LazyLock;

use ::exr::compression::Compression;
use framelift_cli::files::{exr, png};
use framelift_cli::sequence::Manifest;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use tempfile::NamedTempFile;

use crate::commands::Desk;
use crate::pictures::{RGB, SIZE, encodings, layer, save};
use crate::{assert_mentions, refusal};

/// Far more than a picture of this size needs: no number in a file may decide what is allocated.
const MOST_BYTES: u64 = 32 << 20;
/// Most changes fall within this much of a file's start, where they do more than change a pixel.
const HEADER_BYTES: usize = 600;

const MANIFEST: &str = r#"{"version": 1, "render_size": [4, 2], "display_size": [8, 4], "albedo_in_signals": true,
 "depth": {"inverted": false, "infinite": false, "near": 0.1, "far": 100},
 "frames": [{"time_ns": 1000000000, "jitter": [0, 0.25], "reset": true, "fov_y": 1.0, "checkerboard": {"direct_diffuse": "odd"},
   "view": [1,0,0,0, 0,1,0,0, 0,0,1,0, 0,0,0,1], "projection": [1,0,0,0, 0,1,0,0, 0,0,0,-1, 0,0,0.1,0]},
  {"time_ns": 1016666667, "jitter": [0.5, 0], "checkerboard": {"direct_diffuse": "even"}, "camera_delta": [0, 0, 1],
   "dominant_light": {"direction": [0, -1, 0], "angular_radius": 0.01}}]}"#;

static EXR_FILES: LazyLock<Vec<Vec<u8>>> = LazyLock::new(|| {
    let parts = |encoding| {
        vec![layer(Some("depth"), &[("Z", 0.0)], false, encoding), layer(Some("color"), &RGB, true, encoding)]
    };
    let layouts =
        |encoding| [vec![layer(None, &RGB, true, encoding)], vec![layer(None, &RGB, false, encoding)], parts(encoding)];
    encodings().flat_map(layouts).map(|layers| fs::read(save(layers)).unwrap()).collect()
});

#[derive(Clone, Debug)]
struct Damage {
    place: Index,
    in_header: bool,
    removed: usize,
    added: Vec<u8>,
}

/// Overwrites bytes with `added`, or now and then puts it in place of more or fewer.
fn damages(added: impl Strategy<Value = Vec<u8>>) -> impl Strategy<Value = Vec<Damage>> {
    let one = (any::<Index>(), prop::bool::weighted(0.7), prop::option::weighted(0.2, 0..12_usize), added);
    let one = one.prop_map(|(place, in_header, removed, added)| Damage {
        place,
        in_header,
        removed: removed.unwrap_or(added.len()),
        added,
    });
    prop::collection::vec(one, 1..4)
}

fn damaged(sound: &[u8], damages: &[Damage]) -> Vec<u8> {
    let mut contents = sound.to_vec();
    for Damage { place, in_header, removed, added } in damages {
        let start = place.index(if *in_header { contents.len().min(HEADER_BYTES) } else { contents.len() });
        contents.splice(start..contents.len().min(start + removed), added.iter().copied());
    }
    contents
}

fn binary() -> impl Strategy<Value = Vec<u8>> {
    let numbers = select(&[0, 1, -1, 255, 16_384, 65_536, 1 << 24, 1 << 30, i32::MAX, i32::MIN][..]);
    prop_oneof![any::<u8>().prop_map(|byte| vec![byte]), numbers.prop_map(|number| number.to_le_bytes().into())]
}

/// Reads `contents` from a file, and returns how many pixels came, unless it is refused by name.
fn pixels_read<T>(contents: &[u8], read: fn(&std::path::Path, [u32; 2]) -> anyhow::Result<Vec<T>>) -> Option<usize> {
    let (mut file, mut result) = (NamedTempFile::new().unwrap(), Ok(0));
    file.write_all(contents).unwrap();
    let counted = allocation_counter::measure(|| result = read(file.path(), SIZE).map(|pixels| pixels.len()));
    assert!(counted.bytes_max < MOST_BYTES, "{} bytes for {result:?}", counted.bytes_max);
    result.inspect_err(|error| assert_mentions(&format!("{error:#}"), &[file.path().to_str().unwrap()])).ok()
}

/// A PNG whose chunks are damaged under right checksums, so that the decoder reads on.
fn damaged_png(indexed: bool, chunk: usize, damages: &[Damage]) -> Vec<u8> {
    let [width, height] = SIZE.map(u32::to_be_bytes);
    let header = [&width[..], &height, if indexed { &[8, 3, 0, 0, 0] } else { &[8, 0, 0, 0, 0] }].concat();
    let rows = Vec::from_iter((0..(SIZE[0] + 1) * SIZE[1]).map(|index| (index % 5) as u8));
    let palette: &[(&[u8; 4], Vec<u8>)] = &[(b"PLTE", vec![7; 15]), (b"tRNS", vec![9; 5])];
    let pixels = [(b"IDAT", rows), (b"IEND", Vec::new())];
    let mut chunks = [&[(b"IHDR", header)][..], if indexed { palette } else { &[] }, &pixels].concat();
    let place = chunk % (chunks.len() - 1);
    chunks[place].1 = damaged(&[&chunks[place].1[..], &[0; 40]].concat(), damages);
    let kept = chunks[place].1.len().saturating_sub(40);
    chunks[place].1.truncate(kept);
    let mut contents = b"\x89PNG\r\n\x1a\n".to_vec();
    for (name, data) in chunks {
        let data = if name == b"IDAT" { miniz_oxide::deflate::compress_to_vec_zlib(&data, 1) } else { data };
        let named = [&name[..], &data].concat();
        contents
            .extend([&(data.len() as u32).to_be_bytes()[..], &named, &crc32fast::hash(&named).to_be_bytes()].concat());
    }
    contents
}

#[test]
fn the_files_are_sound_before_they_are_damaged() {
    assert!(EXR_FILES.iter().all(|file| pixels_read(file, exr::read_color).is_some()));
    assert!([false, true].iter().all(|&indexed| pixels_read(&damaged_png(indexed, 0, &[]), png::read_rgba).is_some()));
    assert_eq!(Manifest::parse(MANIFEST.as_bytes()).unwrap().frames.len(), 2);
}

#[test]
fn a_palette_that_ends_within_a_colour_is_refused() {
    let (file, mut contents) = (NamedTempFile::with_suffix(".png").unwrap(), Vec::new());
    let mut encoder = ::png::Encoder::new(&mut contents, 1, 1);
    encoder.set_color(::png::ColorType::Indexed);
    encoder.set_palette(&[1, 2, 3, 4][..]);
    encoder.write_header().unwrap().write_image_data(&[0]).unwrap();
    fs::write(&file, contents).unwrap();
    assert_mentions(&refusal(png::read_rgba(file.path(), [1, 1])), &["palette has 4 bytes"]);
    let line = format!("upscale {} -o large.png", file.path().display());
    assert_mentions(&Desk::empty().run(1, &line), &["palette has 4 bytes"]);
}

#[test]
fn a_dwa_block_that_claims_petabytes_is_refused() {
    let encoding = encodings().find(|encoding| matches!(encoding.compression, Compression::DWAB(_))).unwrap();
    let file = save(vec![layer(None, &RGB, true, encoding)]);
    let mut contents = fs::read(&file).unwrap();
    // The one block starts with its version, 2, and no channel of an unknown kind; the tenth number counts DC values.
    let start = [&2_u64.to_le_bytes()[..], &[0; 16]].concat();
    let block = contents.windows(start.len()).position(|window| window == start).unwrap();
    contents[block + 72..][..8].copy_from_slice(&(1_u64 << 55).to_le_bytes());
    fs::write(&file, contents).unwrap();
    assert_mentions(&refusal(exr::read_color(file.path(), SIZE)), &["damaged", "claims 36028797018963968 values"]);
}

proptest! {
    #![proptest_config(crate::seeded(1500))]

    #[test]
    fn a_damaged_exr_is_named_or_read_whole(file: Index, damages in damages(binary())) {
        let pixels = pixels_read(&damaged(&EXR_FILES[file.index(EXR_FILES.len())], &damages), exr::read_color);
        prop_assert!(pixels.is_none_or(|count| count as u32 == SIZE[0] * SIZE[1]));
    }

    #[test]
    fn a_damaged_png_is_named_or_read_whole(indexed: bool, chunk in 0..4_usize, damages in damages(binary())) {
        let pixels = pixels_read(&damaged_png(indexed, chunk, &damages), png::read_rgba);
        prop_assert!(pixels.is_none_or(|count| count as u32 == SIZE[0] * SIZE[1]));
    }

    #[test]
    fn a_damaged_manifest_is_refused_or_sound(
        damages in damages(r#"[0-9]|-|e-?[0-9]{1,3}|[0-9]{20}|null|[\[\]{}",:.]|\[{200}|\PC"#.prop_map(String::into_bytes)),
    ) {
        if let Ok(manifest) = Manifest::parse(&damaged(MANIFEST.as_bytes(), &damages)) {
            let sides = [manifest.render_size, manifest.display_size].concat();
            prop_assert!(sides.iter().all(|side| (1..=framelift_core::MAX_SIZE).contains(side)));
            let rises = |pair: &[framelift_cli::sequence::FrameEntry]| pair[1].reset || pair[1].time_ns > pair[0].time_ns;
            prop_assert!(manifest.version == 1 && manifest.frames.windows(2).all(rises));
            prop_assert_eq!(manifest.entry_with_delta(manifest.frames.len() - 1).time_ns, manifest.frames.last().unwrap().time_ns);
        }
    }
}
