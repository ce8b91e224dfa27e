//! OpenEXR files: half or float, scan lines or tiles, one layer or many.

use std::fs::File;
use std::io::{BufReader, Cursor};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use exr::block::UncompressedBlock;
use exr::block::lines::LineRef;
use exr::block::reader::ChunksReader;
use exr::meta::header::Header;
use exr::prelude::{
    AnyChannel, AnyChannels, Compression, Encoding, FlatSamples, Image, SampleType, Vec2, WritableImage,
};
use framelift_core::MAX_SIZE;
use half::f16;

use super::{dwa, ensure_size, write_atomically};

const DAMAGED: &str =
    "it is cut short, damaged or a kind of EXR that cannot be decoded (flat, with ZIP compression, always can)";

/// The names under which tools save one of a frame's planes.
struct Naming<const N: usize> {
    plane: &'static str,
    /// What the layer is called in a file that has several.
    layers: &'static [&'static str],
    /// The channels, best first.
    spellings: &'static [[&'static str; N]],
}

const COLOR: Naming<3> = Naming {
    plane: "colour",
    layers: &["combined", "color", "colour", "beauty", "image", "rgba", "rgb"],
    spellings: &[["R", "G", "B"], ["red", "green", "blue"], ["Y", "Y", "Y"]],
};
const DEPTH: Naming<1> = Naming { plane: "depth", layers: &["depth", "z"], spellings: &[["Z"], ["Y"], ["V"], ["R"]] };
// Blender's `Vector` pass is left out on purpose: its y points up, and nothing in the file says so.
const MOTION: Naming<2> =
    Naming { plane: "motion", layers: &["motion"], spellings: &[["R", "G"], ["X", "Y"], ["U", "V"]] };
const MOTION_WITH_DEPTH: Naming<3> =
    Naming { plane: "motion", layers: MOTION.layers, spellings: &[["R", "G", "B"], ["X", "Y", "Z"], ["U", "V", "W"]] };
const COLOR_WITH_ALPHA: Naming<4> = Naming {
    plane: "colour",
    layers: COLOR.layers,
    spellings: &[["R", "G", "B", "A"], ["red", "green", "blue", "alpha"]],
};
const NORMAL: Naming<3> =
    Naming { plane: "normals", layers: &["normal", "n"], spellings: &[["R", "G", "B"], ["X", "Y", "Z"]] };
const SCALAR: Naming<1> = Naming { plane: "one number", layers: &[], spellings: &[["Y"], ["V"], ["Z"], ["R"]] };

/// What a channel is read as.
trait Sample: Copy + Default + From<f16> {
    fn from_float(value: f32) -> Self;
}

impl Sample for f32 {
    fn from_float(value: f32) -> Self {
        value
    }
}

impl Sample for f16 {
    fn from_float(value: f32) -> Self {
        Self::from_f32(if value.is_finite() { value.min(Self::MAX.into()) } else { value })
    }
}

/// Reads linear light as opaque RGBA. Finite values too bright for a half float become the brightest one.
pub fn read_color(path: &Path, size: [u32; 2]) -> Result<Vec<[f16; 4]>> {
    Ok(read(path, size, &COLOR)?.into_iter().map(|[r, g, b]| [r, g, b, f16::ONE]).collect())
}

/// The note of a result, if it has one.
pub fn read_note(path: &Path) -> Option<String> {
    let meta = exr::meta::MetaData::read_from_file(path, false).ok()?;
    meta.headers.first()?.own_attributes.comments.as_ref().map(ToString::to_string)
}

/// Reads the picture's size, from the header alone.
pub fn read_size(path: &Path) -> Result<[u32; 2]> {
    let meta = exr::meta::MetaData::read_from_file(path, false).context(DAMAGED)?;
    let Vec2(width, height) = meta.headers.first().context(DAMAGED)?.shared_attributes.display_window.size;
    Ok([width.try_into()?, height.try_into()?])
}

/// Reads device depth.
pub fn read_depth(path: &Path, size: [u32; 2]) -> Result<Vec<f32>> {
    let depth: Vec<f32> = read(path, size, &DEPTH)?.into_flattened();
    // A few wild values are the effects' to survive; a picture full of them is in another unit.
    ensure!(
        depth.iter().filter(|&&value| value > 1.0).count() <= depth.len() / 2,
        "most of {} is above 1, so it holds distances; save device depth, 0 to 1, such as near / distance",
        path.display()
    );
    Ok(depth)
}

/// Reads motion in render pixels.
pub fn read_motion(path: &Path, size: [u32; 2]) -> Result<Vec<[f32; 2]>> {
    read(path, size, &MOTION)
}

/// Reads motion in render pixels, and the change in linear depth.
pub fn read_motion_with_depth(path: &Path, size: [u32; 2]) -> Result<Vec<[f32; 3]>> {
    read(path, size, &MOTION_WITH_DEPTH)
}

/// Reads a colour as it is stored.
pub fn read_rgb(path: &Path, size: [u32; 2]) -> Result<Vec<[f32; 3]>> {
    read(path, size, &COLOR)
}

/// Reads a colour with its alpha.
pub fn read_rgba(path: &Path, size: [u32; 2]) -> Result<Vec<[f32; 4]>> {
    read(path, size, &COLOR_WITH_ALPHA)
}

/// Reads normals, each part from -1 to 1.
pub fn read_normals(path: &Path, size: [u32; 2]) -> Result<Vec<[f32; 3]>> {
    read(path, size, &NORMAL)
}

/// Reads one number a pixel.
pub fn read_scalar(path: &Path, size: [u32; 2]) -> Result<Vec<[f32; 1]>> {
    read(path, size, &SCALAR)
}

fn read<T: Sample, const N: usize>(path: &Path, size: [u32; 2], naming: &Naming<N>) -> Result<Vec<[T; N]>> {
    decode(path, size, naming).with_context(|| format!("cannot read {}", path.display()))
}

fn decode<T: Sample, const N: usize>(path: &Path, size: [u32; 2], naming: &Naming<N>) -> Result<Vec<[T; N]>> {
    let reader = exr::block::read(BufReader::new(File::open(path)?), false).context(DAMAGED)?;
    let (part, channels) = find_channels(reader.headers(), naming)?;
    for header in reader.headers() {
        let Vec2(width, height) = header.layer_size;
        ensure!(width.max(height) <= MAX_SIZE as usize, "it claims {width}x{height}; the limit is {MAX_SIZE}");
    }
    let header = reader.headers()[part].clone();
    // The picture is the display window. The stored pixels may be a crop of it, or reach past it.
    let window = header.shared_attributes.display_window;
    ensure_size([window.size.0, window.size.1], size)?;
    let origin = header.own_attributes.layer_position;
    let (left, top) = (origin.0 as isize - window.position.0 as isize, origin.1 as isize - window.position.1 as isize);

    let blocks = reader.filter_chunks(false, |_, _, block| block.layer == part && block.level == Vec2(0, 0));
    let mut blocks = blocks.context(DAMAGED)?;
    let mut pixels = vec![[T::default(); N]; window.size.area()];
    let mut samples = Vec::new();
    while let Some(chunk) = blocks.next() {
        let chunk = chunk.context(DAMAGED)?;
        ensure!(chunk.layer_index == part, DAMAGED);
        dwa::ensure_plausible(&header, &chunk.compressed_block).context(DAMAGED)?;
        let block = UncompressedBlock::decompress_chunk(chunk, blocks.meta_data(), false).context(DAMAGED)?;
        for line in block.lines(&header.channels).filter(|line| channels.contains(&line.location.channel)) {
            let Vec2(x, y) = line.location.position;
            let rows = y.checked_add_signed(top).and_then(|y| pixels.chunks_exact_mut(window.size.0).nth(y));
            let Some(row) = rows else { continue };
            read_samples(line, header.channels.list[line.location.channel].sample_type, &mut samples)
                .context(DAMAGED)?;
            let start = x as isize + left;
            for component in (0..N).filter(|&component| channels[component] == line.location.channel) {
                let inside = samples.iter().skip((-start).max(0) as usize);
                for (pixel, &sample) in row.iter_mut().skip(start.max(0) as usize).zip(inside) {
                    pixel[component] = sample;
                }
            }
        }
    }
    Ok(pixels)
}

fn read_samples<T: Sample>(line: LineRef, sample_type: SampleType, samples: &mut Vec<T>) -> exr::error::UnitResult {
    samples.clear();
    match sample_type {
        SampleType::F16 => samples.extend(line.value.as_chunks().0.iter().map(|&b| T::from(f16::from_ne_bytes(b)))),
        SampleType::F32 => {
            samples.extend(line.value.as_chunks().0.iter().map(|&b| T::from_float(f32::from_ne_bytes(b))))
        }
        SampleType::U32 => return Err(exr::error::Error::NotSupported("whole-number channels".into())),
    }
    Ok(())
}

/// The channels of one part that share a prefix, such as `ViewLayer.Combined`.
struct Layer {
    part: usize,
    name: String,
    /// Each channel's last name and its place in the part.
    channels: Vec<(String, usize)>,
}

impl Layer {
    fn spell<const N: usize>(&self, spelling: &[&str; N]) -> Option<[usize; N]> {
        let place = |wanted: &&str| self.channels.iter().find(|(name, _)| name.eq_ignore_ascii_case(wanted));
        // Beside chroma, Y is not a grey picture.
        if spelling[0] == "Y" && place(&"RY").is_some() {
            return None;
        }
        spelling.iter().map(|wanted| Some(place(wanted)?.1)).collect::<Option<Vec<_>>>()?.try_into().ok()
    }

    fn describe(&self) -> String {
        let channels: Vec<_> = self.channels.iter().map(|(name, _)| name.as_str()).collect();
        format!("{} ({})", if self.name.is_empty() { "no name" } else { &self.name }, channels.join(" "))
    }
}

fn layers_of(headers: &[Header]) -> Vec<Layer> {
    let mut layers: Vec<Layer> = Vec::new();
    for (part, header) in headers.iter().enumerate() {
        let part_name = header.own_attributes.layer_name.as_ref().map(ToString::to_string).unwrap_or_default();
        for (place, channel) in header.channels.list.iter().enumerate() {
            let full_name = channel.name.to_string();
            let (name, last) = full_name.rsplit_once('.').unwrap_or((&part_name, &full_name));
            match layers.iter_mut().find(|layer| layer.part == part && layer.name == name) {
                Some(layer) => layer.channels.push((last.into(), place)),
                None => layers.push(Layer { part, name: name.into(), channels: vec![(last.into(), place)] }),
            }
        }
    }
    layers
}

/// The part and channels of a plane: those of the layer named for it, else of the nameless or the only layer.
fn find_channels<const N: usize>(headers: &[Header], naming: &Naming<N>) -> Result<(usize, [usize; N])> {
    let layers = layers_of(headers);
    let is_named = |layer: &Layer| {
        let last_name = layer.name.rsplit('.').next().unwrap_or_default();
        naming.layers.iter().any(|name| name.eq_ignore_ascii_case(last_name))
    };
    let any_named = layers.iter().any(is_named);
    let found: Vec<_> = layers
        .iter()
        .filter(|layer| if any_named { is_named(layer) } else { layer.name.is_empty() || layers.len() == 1 })
        .filter_map(|layer| Some((layer.part, naming.spellings.iter().find_map(|spelling| layer.spell(spelling))?)))
        .collect();
    if let [only] = found[..] {
        return Ok(only);
    }
    bail!(
        "it has {} layer for {} among: {}; save just the channels {}",
        if found.is_empty() { "no" } else { "more than one" },
        naming.plane,
        layers.iter().map(Layer::describe).collect::<Vec<_>>().join(", "),
        naming.spellings[0].join(" "),
    )
}

/// Writes linear light as half-float R, G and B.
pub fn write_color(path: &Path, size: [u32; 2], pixels: &[[f16; 4]]) -> Result<()> {
    write(path, size, &COLOR.spellings[0], |component| {
        FlatSamples::F16(pixels.iter().map(|pixel| pixel[component]).collect())
    })
}

/// The same, with a note of how it was made, and quickly: ZIP would make it a quarter smaller, but take several times
/// as long as all else that a command does.
pub fn write_result(path: &Path, size: [u32; 2], pixels: &[[f16; 4]], note: &str) -> Result<()> {
    let encoding = Encoding { compression: Compression::RLE, ..Encoding::SMALL_LOSSLESS };
    write_noted(path, size, &COLOR.spellings[0], note, encoding, |component| {
        FlatSamples::F16(pixels.iter().map(|pixel| pixel[component]).collect())
    })
}

/// Writes device depth as float Z.
pub fn write_depth(path: &Path, size: [u32; 2], pixels: &[f32]) -> Result<()> {
    write(path, size, &DEPTH.spellings[0], |_| FlatSamples::F32(pixels.to_vec()))
}

/// Writes motion as float R and G.
pub fn write_motion(path: &Path, size: [u32; 2], pixels: &[[f32; 2]]) -> Result<()> {
    write(path, size, &MOTION.spellings[0], |component| {
        FlatSamples::F32(pixels.iter().map(|pixel| pixel[component]).collect())
    })
}

/// Writes the first channels of `pixels` as half floats, under `names`.
pub fn write_halves(path: &Path, size: [u32; 2], names: &[&str], pixels: &[[f32; 4]]) -> Result<()> {
    write(path, size, names, |part| FlatSamples::F16(pixels.iter().map(|pixel| f16::from_f32(pixel[part])).collect()))
}

fn write(path: &Path, size: [u32; 2], names: &[&str], samples: impl Fn(usize) -> FlatSamples) -> Result<()> {
    write_noted(path, size, names, "", Encoding::SMALL_LOSSLESS, samples)
}

fn write_noted(
    path: &Path,
    [width, height]: [u32; 2],
    names: &[&str],
    note: &str,
    encoding: Encoding,
    samples: impl Fn(usize) -> FlatSamples,
) -> Result<()> {
    let channels = names.iter().enumerate().map(|(component, &name)| AnyChannel::new(name, samples(component)));
    let size = (width as usize, height as usize);
    let mut image = Image::from_encoded_channels(size, encoding, AnyChannels::sort(channels.collect()));
    image.layer_data.attributes.comments = (!note.is_empty()).then(|| note.into());
    let mut contents = Cursor::new(Vec::new());
    image.write().non_parallel().to_buffered(&mut contents)?;
    write_atomically(path, contents.get_ref())
}
