//! Picture files. Readers are told the size to expect, so a header that claims another costs no memory.

pub mod exr;
pub mod png;

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};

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

/// A name's extension, in lower case.
pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// Makes a folder and those above it.
pub fn create_folder(path: &Path) -> Result<()> {
    fs::create_dir_all(path).with_context(|| format!("cannot make the folder {}", path.display()))
}

fn ensure_size(found: [usize; 2], expected: [u32; 2]) -> Result<()> {
    let ([width, height], [expected_width, expected_height]) = (found, expected);
    ensure!(
        found == expected.map(|side| side as usize),
        "it is {width}x{height}, but sequence.json asks for {expected_width}x{expected_height}; correct one of them"
    );
    Ok(())
}
