//! The default encoding: visually lossless, at the source's depth, and with its colour tags.

use std::ffi::OsString;
use std::path::Path;

use serde_json::Value;

use super::probe::{fraction, list, text};
use super::{Video, is_quicktime};
use crate::clip::Layout;
use crate::clip::layout::Channels;
use crate::clip::time::to_f64;
use crate::files::extension;

/// Loss is commonly found to stop showing at 17 or 18; this leaves a margin for video that has been encoded before.
const CRF: &str = "14";

/// ffmpeg's name for a layout.
pub fn pixel_format(layout: Layout) -> String {
    let alpha = if layout.alpha { "a" } else { "" };
    let planes = match (layout.channels, layout.subsampled) {
        (Channels::Grey, _) => "gray".into(),
        (Channels::Gbr, _) => format!("gbr{alpha}p"),
        (_, [true, true]) => format!("yuv{alpha}420p"),
        (_, [true, false]) => format!("yuv{alpha}422p"),
        _ => format!("yuv{alpha}444p"),
    };
    if layout.bits == 8 { planes } else { format!("{planes}{}le", layout.bits) }
}

/// HDR10's mastering display and light levels, as x265 takes them.
fn hdr_parameters(video: &Video) -> String {
    let side_data = [&video.first_frame, &video.stream].map(|entry| list(entry, "side_data_list")).concat();
    let mastering = |data: &Value| {
        let units = |field: &str, per_one: f64| Some((fraction(data, field).map_or(0.0, to_f64) * per_one).round());
        let point =
            |name| Some(format!("({},{})", units(&format!("{name}_x"), 5e4)?, units(&format!("{name}_y"), 5e4)?));
        let light = format!("({},{})", units("max_luminance", 1e4)?, units("min_luminance", 1e4)?);
        let (green, blue, red, white) = (point("green")?, point("blue")?, point("red")?, point("white_point")?);
        text(data, "red_x").map(|_| format!(":master-display=G{green}B{blue}R{red}WP{white}L{light}"))
    };
    let levels =
        |data: &Value| Some(format!(":max-cll={},{}", data["max_content"].as_u64()?, data["max_average"].as_u64()?));
    [side_data.iter().find_map(mastering), side_data.iter().find_map(levels)].into_iter().flatten().collect()
}

/// The options of the default codec for `out`, and the layout that it is to store if that must be spelt out.
fn default_codec(video: Option<&Video>, layout: Layout, out: &Path) -> (String, Option<Layout>) {
    let has_half_chroma = (0..2).any(|axis| layout.subsampled[axis] && layout.size.to_u32()[axis] % 2 == 1);
    let yuv = Layout {
        channels: if layout.channels == Channels::Gbr {
            Channels::Yuv { red: 0.2126, blue: 0.0722 }
        } else {
            layout.channels
        },
        bits: layout.bits.min(12),
        alpha: false,
        ..layout
    };
    let even = Layout { subsampled: if has_half_chroma { [false; 2] } else { layout.subsampled }, ..yuv };
    let is_hevc = video.is_some_and(|video| video.stream["codec_name"] == "hevc");
    // MP4 takes its length from the order of decoding, so with frames out of order it would hide those after a late pause.
    let order = if is_quicktime(out) && video.is_some_and(Video::has_varying_rate) { "-bf 0" } else { "" };
    match &*extension(out) {
        "gif" => ("-c:v gif".into(), None),
        "y4m" => ("-strict -1".into(), Some(yuv)),
        "nut" | "mkv" if layout.alpha || layout.bits > 12 => ("-c:v ffv1".into(), None),
        "mov" if layout.alpha => ("-c:v prores_ks -profile:v 4444".into(), None),
        "webm" => {
            let with_alpha = Layout { alpha: true, bits: 8, subsampled: [true; 2], ..yuv };
            (format!("-c:v libvpx-vp9 -crf {CRF} -b:v 0 -row-mt 1"), Some(if layout.alpha { with_alpha } else { yuv }))
        }
        "avi" => (format!("-c:v libx264 -crf {CRF} -bf 0"), Some(Layout { bits: even.bits.min(10), ..even })),
        _ if layout.bits > 8 || is_hevc => {
            // Apple's players want this tag.
            let (tag, hdr) =
                (if is_quicktime(out) { "-tag:v hvc1" } else { "" }, video.map(hdr_parameters).unwrap_or_default());
            (format!("-c:v libx265 -crf {CRF} {order} {tag} -x265-params log-level=error{hdr}"), Some(even))
        }
        _ => (format!("-c:v libx264 -crf {CRF} {order}"), Some(even)),
    }
}

/// The output options for the picture. If the user's `own` options name a codec, none is chosen here.
pub fn picture_options(video: Option<&Video>, layout: Layout, out: &Path, own: &[OsString]) -> Vec<String> {
    let names_codec = |option: &OsString| {
        let option = option.to_string_lossy();
        option == "-vcodec"
            || ["-c", "-codec"]
                .iter()
                .any(|name| option.strip_prefix(name).is_some_and(|rest| ["", ":v", ":v:0"].contains(&rest)))
    };
    let (codec, stored) =
        if own.iter().any(names_codec) { Default::default() } else { default_codec(video, layout, out) };
    let mut options: Vec<_> = codec.split_whitespace().map(String::from).collect();
    let tag = |field| video.and_then(|video| text(&video.stream, field));
    let (mut matrix, mut range, mut filters) = (tag("color_space"), tag("color_range"), Vec::new());
    if layout.channels == Channels::Gbr {
        // Left alone, ffmpeg turns RGB into video by the matrix of standard definition, and does not say so.
        filters.extend(stored.map(|_| "scale=out_color_matrix=bt709:out_range=tv".to_owned()));
        (matrix, range) = (stored.map(|_| "bt709"), stored.map(|_| "tv"));
    } else if layout.full_range {
        range = Some("pc");
    }
    let (primaries, transfer) = (tag("color_primaries"), tag("color_transfer"));
    let tags = [("colorspace", matrix), ("range", range), ("color_primaries", primaries), ("color_trc", transfer)];
    let tags: Vec<_> = tags.iter().filter_map(|(name, value)| Some(format!("{name}={}", (*value)?))).collect();
    filters.extend((!tags.is_empty()).then(|| format!("setparams={}", tags.join(":"))));
    // A change to the encoder's pixel format would otherwise squeeze a full range.
    filters.extend((range == Some("pc")).then(|| "scale=in_range=pc:out_range=pc".to_owned()));
    let mut add =
        |name: &str, value: Option<String>| options.extend(value.into_iter().flat_map(|value| [name.into(), value]));
    add("-vf", (!filters.is_empty()).then(|| filters.join(",")));
    add("-pix_fmt", stored.map(pixel_format));
    add("-chroma_sample_location", tag("chroma_location").map(String::from));
    if stored.is_some_and(|stored| layout.alpha && !stored.alpha) {
        eprintln!("warning: this kind of file has no alpha, so any transparency is lost; .mkv, .mov and .webm keep it");
    }
    options
}
