//! Writes captured frames in framelift's sequence format.

use std::error::Error;
use std::fs;
use std::io::Cursor;
use std::path::Path;

use exr::prelude::{AnyChannel, AnyChannels, FlatSamples, Image, WritableImage, f16};
use framelift::{Camera, Size};
use serde_json::{Value, json};

use super::capture::{Captured, Packed};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// The manifest is renewed after each frame, so the folder is a whole sequence whenever the game stops.
pub fn write_sequence(folder: &Path, wanted: u32, frames: impl IntoIterator<Item = Captured>) -> Result<()> {
    fs::create_dir_all(folder)?;
    if fs::read_dir(folder)?.next().is_some() {
        return Err("the folder is not empty; give a new one".into());
    }
    let (mut entries, mut layout, mut time_ns) = (Vec::new(), None, 0);
    for frame in frames {
        let camera = Camera { view: frame.view.to_cols_array(), projection: frame.projection.to_cols_array() };
        let mut manifest = describe_layout(&frame, &camera);
        if *layout.get_or_insert_with(|| manifest.clone()) != manifest {
            return Err(
                format!("the size or depth range changed after {} frames; keep them fixed", entries.len()).into()
            );
        }
        let pixels = bytemuck::pod_collect_to_vec(&frame.pixels?.get_mapped_range(..));
        write_planes(folder, entries.len(), frame.plan.render_size, &pixels)?;
        time_ns = frame.plan.time_ns.max(time_ns + 1);
        let mut entry = json!({
            "time_ns": time_ns,
            "jitter": frame.plan.jitter,
            "reset": frame.plan.reset || entries.is_empty(),
            "view": camera.view,
            "projection": camera.projection,
        });
        if let Some(fov_y) = camera.fov_y_rad() {
            entry["fov_y"] = fov_y.into();
        }
        entries.push(entry);
        manifest["frames"] = entries.clone().into();
        write_whole(&folder.join("sequence.json"), &serde_json::to_vec_pretty(&manifest)?)?;
    }
    if entries.len() < wanted as usize {
        return Err(format!("the camera stopped drawing after {} of {wanted} frames", entries.len()).into());
    }
    Ok(())
}

/// What all frames of a sequence share.
fn describe_layout(frame: &Captured, camera: &Camera) -> Value {
    let range = camera.depth_range();
    let distance_at = |depth| -frame.projection.inverse().project_point3([0.0, 0.0, depth].into()).z;
    let nearest = f32::from(range.inverted);
    // Rounded, so that the rounding of the inverse does not pass for a change when the view zooms.
    let tidy = |distance: f32| format!("{distance:.4e}").parse::<f64>().ok();
    let mut depth = json!({"inverted": range.inverted, "infinite": range.infinite, "near": tidy(distance_at(nearest))});
    if !range.infinite {
        depth["far"] = tidy(distance_at(1.0 - nearest)).into();
    }
    let (render, display) = (frame.plan.render_size.to_u32(), frame.plan.display_size.to_u32());
    json!({"version": 1, "render_size": render, "display_size": display, "depth": depth})
}

fn write_planes(folder: &Path, index: usize, size: Size, pixels: &[Packed]) -> Result<()> {
    let half = |name: &str, bits: &dyn Fn(&Packed) -> u16| {
        AnyChannel::new(name, FlatSamples::F16(pixels.iter().map(bits).map(f16::from_bits).collect()))
    };
    let planes = [
        ("color", vec![half("R", &|p| p.color[0]), half("G", &|p| p.color[1]), half("B", &|p| p.color[2])]),
        ("motion", vec![half("R", &|p| p.motion[0]), half("G", &|p| p.motion[1])]),
        ("depth", vec![AnyChannel::new("Z", FlatSamples::F32(pixels.iter().map(|p| p.depth).collect()))]),
    ];
    for (plane, channels) in planes {
        let image =
            Image::from_channels((size.width as usize, size.height as usize), AnyChannels::sort(channels.into()));
        let mut bytes = Cursor::new(Vec::new());
        image.write().to_buffered(&mut bytes)?;
        fs::create_dir_all(folder.join(plane))?;
        write_whole(&folder.join(plane).join(format!("{index:04}.exr")), bytes.get_ref())?;
    }
    Ok(())
}

/// Writes under another name first, so that no file is ever half written.
fn write_whole(path: &Path, bytes: &[u8]) -> Result<()> {
    let partial = path.with_extension("partial");
    fs::write(&partial, bytes)?;
    Ok(fs::rename(partial, path)?)
}
