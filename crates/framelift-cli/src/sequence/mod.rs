//! Sequences: folders of rendered frames, as `docs/sequences.md` describes them.

mod manifest;
mod tracing;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

pub use self::manifest::{DepthEntry, FrameEntry, Manifest, VERSION};
pub use self::tracing::{LightEntry, Parity};
use crate::files::{create_folder, ensure_picture_size};
use crate::traced::TracedPlane;

const MANIFEST_NAME: &str = "sequence.json";

/// One of the pictures that a frame may have.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Plane {
    /// Scene light.
    LinearColor,
    /// Colour that is ready to display.
    DisplayColor,
    /// Device depth.
    Depth,
    /// Motion to the previous frame.
    Motion,
    /// Where history is not to be trusted.
    Reactive,
    /// The frame without its HUD.
    Scene,
    /// The HUD alone.
    Ui,
    /// The truth.
    Reference,
    /// One of a ray-traced frame.
    Traced(TracedPlane),
}

impl Plane {
    const RASTERISED: [Self; 8] = [
        Self::LinearColor,
        Self::DisplayColor,
        Self::Depth,
        Self::Motion,
        Self::Reactive,
        Self::Scene,
        Self::Ui,
        Self::Reference,
    ];

    /// Its folder, and the extension of its files.
    fn place(self) -> (&'static str, &'static str) {
        match self {
            Self::LinearColor => ("color", "exr"),
            Self::DisplayColor => ("color", "png"),
            Self::Depth => ("depth", "exr"),
            Self::Motion => ("motion", "exr"),
            Self::Reactive => ("reactive", "png"),
            Self::Scene => ("scene", "png"),
            Self::Ui => ("ui", "png"),
            Self::Reference => ("reference", "png"),
            Self::Traced(plane) => (plane.name(), "exr"),
        }
    }
}

/// The file name of a frame.
pub fn frame_name(index: usize, extension: &str) -> String {
    format!("{index:04}.{extension}")
}

/// The file name of the picture at `phase`, 0 to 1, of the way from a frame to the next.
pub fn between_name(index: usize, phase: f64) -> String {
    format!("{index:04}_{:03.0}.png", phase * 1000.0)
}

/// A folder of frames.
#[derive(Debug)]
pub struct Sequence {
    /// Where it lies.
    pub folder: PathBuf,
    /// Its `sequence.json`.
    pub manifest: Manifest,
}

impl Sequence {
    /// Opens the sequence in a folder, or the one that a `sequence.json` belongs to.
    pub fn open(path: &Path) -> Result<Self> {
        ensure!(path.exists(), "{} does not exist", path.display());
        let folder = match path.parent() {
            _ if path.is_dir() => path,
            Some(parent) if path.ends_with(MANIFEST_NAME) => parent,
            _ => bail!("{} is not a sequence; give a folder that holds {MANIFEST_NAME}", path.display()),
        };
        Ok(Self { folder: folder.into(), manifest: Manifest::read(&folder.join(MANIFEST_NAME))? })
    }

    /// Whether `path` is for [`find`](Self::find) to open or to refuse, and is no video or picture.
    pub fn is_meant(path: &Path) -> bool {
        let mut inner = fs::read_dir(path).into_iter().flatten().flatten().map(|entry| entry.path());
        !path.exists()
            || path.ends_with(MANIFEST_NAME)
            || inner.any(|inner| inner.ends_with(MANIFEST_NAME) || inner.join(MANIFEST_NAME).exists())
    }

    /// Pairs the sequence at `path` with `out`, or each sequence in the folder `path` with its namesake in `out`.
    pub fn find(path: &Path, out: &Path) -> Result<Vec<(Self, PathBuf)>> {
        if !path.is_dir() || path.join(MANIFEST_NAME).exists() {
            return Ok(vec![(Self::open(path)?, out.into())]);
        }
        let entries = fs::read_dir(path).with_context(|| format!("cannot read {}", path.display()))?;
        let mut names = entries.map(|entry| Ok(entry?.file_name())).collect::<Result<Vec<_>>>()?;
        names.retain(|name| path.join(name).join(MANIFEST_NAME).exists());
        names.sort();
        ensure!(!names.is_empty(), "{} holds no {MANIFEST_NAME}, nor does any folder in it", path.display());
        names.iter().map(|name| Ok((Self::open(&path.join(name))?, out.join(name)))).collect()
    }

    /// Starts a sequence with a folder for each of `planes`; the caller writes the pictures to [`Self::path`].
    pub fn create(folder: &Path, manifest: Manifest, planes: &[Plane]) -> Result<Self> {
        planes.iter().try_for_each(|plane| create_folder(&folder.join(plane.place().0)))?;
        manifest.write(&folder.join(MANIFEST_NAME))?;
        Ok(Self { folder: folder.into(), manifest })
    }

    /// The folder's own name.
    pub fn name(&self) -> String {
        let folder = self.folder.canonicalize().unwrap_or_else(|_| self.folder.clone());
        folder.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    /// Names a frame in a message.
    pub fn describe_frame(&self, index: usize) -> String {
        format!("frame {index} of {}", self.folder.display())
    }

    /// How many frames it has.
    pub fn frame_count(&self) -> usize {
        self.manifest.frames.len()
    }

    /// Where a frame's plane lies.
    pub fn path(&self, plane: Plane, index: usize) -> PathBuf {
        let (folder, extension) = plane.place();
        self.folder.join(folder).join(frame_name(index, extension))
    }

    /// Whether every frame has this plane. If only some have it, the error names the first that is missing.
    pub fn has(&self, plane: Plane) -> Result<bool> {
        let any = (0..self.frame_count()).any(|index| self.path(plane, index).exists());
        if any {
            self.require(plane)?;
        }
        Ok(any)
    }

    /// Fails, naming the first missing file, unless every frame has this plane.
    pub fn require(&self, plane: Plane) -> Result<()> {
        match (0..self.frame_count()).map(|index| self.path(plane, index)).find(|path| !path.is_file()) {
            Some(path) => bail!(
                "{} is missing; {MANIFEST_NAME} lists {} frames, numbered from 0000",
                path.display(),
                self.frame_count()
            ),
            None => Ok(()),
        }
    }

    /// The size of a plane's pictures, unless it is a checkerboard.
    pub fn size_of(&self, plane: Plane) -> [u32; 2] {
        match plane {
            Plane::DisplayColor | Plane::Scene | Plane::Ui | Plane::Reference => self.manifest.display_size,
            _ => self.manifest.render_size,
        }
    }

    /// Fails unless a plane's first picture bears out the size in `sequence.json`, so that no GPU memory goes to a wrong one.
    pub fn confirm_size(&self, plane: Plane) -> Result<()> {
        ensure_picture_size(&self.path(plane, 0), self.size_of(plane))
    }

    /// Makes the folder for results, unless they would land among this sequence's own pictures.
    pub fn create_results_folder(&self, out: &Path) -> Result<()> {
        create_folder(out)?;
        let real_out = out.canonicalize()?;
        for plane in Plane::RASTERISED.into_iter().chain(TracedPlane::all().map(Plane::Traced)) {
            // A plane's folder, or each of its files, may be a link to another place.
            let files = (0..self.frame_count()).filter_map(|index| self.path(plane, index).canonicalize().ok());
            let mut homes = files.filter_map(|file| Some(file.parent()?.to_owned()));
            let folder = self.folder.join(plane.place().0);
            ensure!(
                !folder.canonicalize().is_ok_and(|folder| folder == real_out) && !homes.any(|home| home == real_out),
                "the output folder {} holds the pictures of {}, which results would overwrite; choose another",
                out.display(),
                folder.display()
            );
        }
        Ok(())
    }
}
