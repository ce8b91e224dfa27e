//! Finds a folder's numbered pictures, and their order.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::is_picture;
use crate::files::extension;

struct Numbered {
    number: u64,
    /// The name without its number.
    pattern: (String, String, String),
    path: PathBuf,
}

/// By the last number in the name. Hidden files, such as the `._` ones that macOS adds, are no frames.
fn numbered(path: PathBuf) -> Option<Numbered> {
    let stem = path.file_stem()?.to_string_lossy().into_owned();
    let end = stem.rfind(|letter: char| letter.is_ascii_digit())? + 1;
    let before = stem[..end].trim_end_matches(|letter: char| letter.is_ascii_digit());
    let (number, pattern) =
        (stem[before.len()..end].parse().ok()?, (before.into(), stem[end..].into(), extension(&path)));
    (is_picture(&path) && !stem.starts_with('.')).then_some(Numbered { number, pattern, path })
}

/// The pictures in order. Their numbers may start anywhere, and rise by any one step.
pub fn list(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = fs::read_dir(folder).and_then(Iterator::collect::<std::io::Result<Vec<_>>>);
    let entries = entries.with_context(|| format!("cannot read {}", folder.display()))?;
    let mut found: Vec<_> = entries.into_iter().filter_map(|entry| numbered(entry.path())).collect();
    ensure!(
        !found.is_empty(),
        "{} holds no sequence.json, nor does any folder in it, and it has no numbered pictures such as 0001.png",
        folder.display()
    );
    found.sort_by(|a, b| (&a.pattern, a.number, &a.path).cmp(&(&b.pattern, b.number, &b.path)));
    let step = found.windows(2).map(|pair| pair[1].number.wrapping_sub(pair[0].number)).min();
    for [earlier, later] in found.array_windows() {
        let (first, second) = (earlier.path.display(), later.path.display());
        let is_one_run = earlier.pattern == later.pattern && earlier.number < later.number;
        ensure!(is_one_run, "{first} and {second} are not of one run of pictures; keep each run in its own folder");
    }
    for [earlier, later] in found.array_windows() {
        let (first, second) = (earlier.path.display(), later.path.display());
        ensure!(Some(later.number - earlier.number) == step, "a picture is missing between {first} and {second}");
    }
    Ok(found.into_iter().map(|picture| picture.path).collect())
}
