//! A result is drafted in a hidden folder, and gets its name only when it is whole.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

use crate::files::create_folder;

/// Dropping it removes the draft.
pub struct Destination {
    out: PathBuf,
    overwrite: bool,
    is_folder: bool,
    scratch: TempDir,
}

impl Destination {
    pub fn file(input: &Path, out: &Path, overwrite: bool) -> Result<Self> {
        ensure!(out.is_file() || !out.exists(), "{} exists, and is not a file; choose another name", out.display());
        Self::new(input, out, overwrite, false)
    }

    pub fn folder(input: &Path, out: &Path, overwrite: bool) -> Result<Self> {
        ensure!(!out.is_file(), "{} is a file; give a folder or a video's name", out.display());
        let destination = Self::new(input, out, overwrite, true)?;
        create_folder(&destination.draft())?;
        Ok(destination)
    }

    fn new(input: &Path, out: &Path, overwrite: bool, is_folder: bool) -> Result<Self> {
        if let Ok(real_out) = out.canonicalize() {
            // A folder's pictures may be links to another place.
            let linked = fs::read_dir(input).into_iter().flatten().flatten().map(|entry| entry.path());
            let mut homes = linked.filter(|path| path.is_file()).filter_map(|path| path.canonicalize().ok());
            ensure!(
                real_out != input.canonicalize()? && !homes.any(|home| home.parent() == Some(&real_out)),
                "{} is the input, which is never overwritten; choose another output",
                out.display()
            );
        }
        let out_path = std::path::absolute(out)?;
        // On the output's own file system, so that the last step is a rename.
        let home = out_path.parent().filter(|_| !out.is_dir()).unwrap_or(&out_path);
        ensure_free(out, overwrite, None)?;
        create_folder(home)?;
        let scratch = tempfile::Builder::new().prefix(".framelift-").tempdir_in(home);
        let scratch = scratch.with_context(|| format!("cannot write in {}", home.display()))?;
        Ok(Self { out: out.into(), overwrite, is_folder, scratch })
    }

    /// Where to write the result. A file has the output's extension.
    pub fn draft(&self) -> PathBuf {
        let extension = self.out.extension().filter(|_| !self.is_folder).unwrap_or_default();
        self.scratch.path().join("draft").with_extension(extension)
    }

    pub fn describe_loss(&self) -> String {
        format!("nothing was written to {}", self.out.display())
    }

    pub fn commit(self) -> Result<()> {
        ensure_free(&self.out, self.overwrite, Some(self.scratch.path()))?;
        let moved = match self.out.is_dir() {
            false => fs::rename(self.draft(), &self.out),
            true => fs::read_dir(self.draft())?.try_for_each(|entry| {
                entry.and_then(|entry| fs::rename(entry.path(), self.out.join(entry.file_name())))
            }),
        };
        moved.with_context(|| format!("cannot write {}", self.out.display()))
    }
}

fn ensure_free(out: &Path, overwrite: bool, scratch: Option<&Path>) -> Result<()> {
    let is_taken = match fs::read_dir(out) {
        Ok(entries) => entries.flatten().any(|entry| Some(&*entry.file_name()) != scratch.and_then(Path::file_name)),
        Err(_) => out.symlink_metadata().is_ok(),
    };
    ensure!(overwrite || !is_taken, "{} exists; choose another name, or add --overwrite", out.display());
    Ok(())
}
