//! Picture files. Readers are told the size to expect, so a header that claims another costs no memory.

mod dwa;
pub mod exr;
pub mod png;

use std::fs;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use framelift_core::neural::{MAX_MODEL_BYTES, Weights};
use framelift_pacing::log;

/// Gives `path` these contents, or leaves it as it was.
pub fn write_atomically(path: &Path, contents: &[u8]) -> Result<()> {
    let partial = path.with_added_extension(format!("{}.partial", std::process::id()));
    let written = fs::write(&partial, contents).and_then(|()| fs::rename(&partial, path));
    if written.is_err() {
        // The first error is the one worth reporting.
        fs::remove_file(&partial).ok();
    }
    written.with_context(|| format!("cannot write {}", path.display()))
}

/// Starts a frame log. It replaces an earlier log, but no other kind of file.
pub fn start_frame_log(path: &Path, contents: &str) -> Result<()> {
    let is_log = |file: fs::File| {
        let mut start = Vec::new();
        file.take(log::TITLE.len() as u64).read_to_end(&mut start).is_ok() && log::TITLE.as_bytes().starts_with(&start)
    };
    let is_free = !path.exists() || path.is_file() && fs::File::open(path).is_ok_and(is_log);
    ensure!(is_free, "{} exists, and is not a frame log; choose another name", path.display());
    write_atomically(path, contents.as_bytes())
}

/// Reads a model file.
pub fn read_weights(path: &Path) -> Result<Weights> {
    let (mut file, doing) = (Vec::new(), || format!("reading {}", path.display()));
    fs::File::open(path)
        .and_then(|it| it.take(MAX_MODEL_BYTES as u64 + 1).read_to_end(&mut file))
        .with_context(doing)?;
    Weights::load(&file).with_context(doing)
}

/// A name's extension, in lower case.
pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// Makes a folder and those above it.
pub fn create_folder(path: &Path) -> Result<()> {
    fs::create_dir_all(path).with_context(|| format!("cannot make the folder {}", path.display()))
}

/// Refuses a picture of another size than `size`, from its header alone.
pub fn ensure_picture_size(path: &Path, size: [u32; 2]) -> Result<()> {
    let found = if extension(path) == "exr" { exr::read_size(path) } else { png::read_size(path) };
    let checked = found.and_then(|found| ensure_size(found.map(|side| side as usize), size));
    checked.with_context(|| format!("cannot read {}", path.display()))
}

fn ensure_size(found: [usize; 2], expected: [u32; 2]) -> Result<()> {
    let ([width, height], [expected_width, expected_height]) = (found, expected);
    ensure!(
        found == expected.map(|side| side as usize),
        "it is {width}x{height}, but sequence.json asks for {expected_width}x{expected_height}; correct one of them"
    );
    Ok(())
}
