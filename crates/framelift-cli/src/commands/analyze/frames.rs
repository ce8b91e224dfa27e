//! Scores each of a sequence's results against its truth.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use framelift_core::Size;
use framelift_scenes::score::{self, Pixel, SETTLING_FRAMES};

use super::report::{Measure, Measures};
use crate::files::{exr, png};
use crate::overlap::overlap;
use crate::provenance::Provenance;
use crate::sequence::{Plane, Sequence, between_name, frame_name};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Scored,
    /// An upscaler has had too few frames since a reset.
    Settling,
    /// Either neighbour is a right answer.
    AcrossCut,
}

/// One result.
pub struct Item {
    /// Its file's name.
    pub name: String,
    /// The real frame that it shows, or that comes before it.
    index: usize,
    role: Role,
    pub measures: Measures,
}

/// A sequence with its results.
pub struct Judged {
    sequence: Sequence,
    out: PathBuf,
    is_upscale: bool,
    pub items: Vec<Item>,
}

/// A result, and its truth.
pub type Pair = [Vec<Pixel>; 2];

impl Judged {
    pub fn new(sequence: Sequence, out: PathBuf, factor: u32, with_flip: bool) -> Result<Self> {
        let is_upscale = sequence.path(Plane::LinearColor, 0).exists();
        let (mut items, mut age) = (Vec::new(), 0);
        for (index, frame) in sequence.manifest.frames.iter().enumerate() {
            age = if frame.reset { 0 } else { age + 1 };
            let item = |name, index, role| Item { name, index, role, measures: Measures::default() };
            if is_upscale {
                let role = if age < SETTLING_FRAMES { Role::Settling } else { Role::Scored };
                items.push(item(frame_name(index, "exr"), index, role));
            } else if let Some(earlier) = index.checked_sub(1) {
                let (role, phases) = (if frame.reset { Role::AcrossCut } else { Role::Scored }, 1..factor);
                items.extend(
                    phases.map(|step| item(between_name(earlier, f64::from(step) / f64::from(factor)), earlier, role)),
                );
            }
        }
        let mut judged = Self { sequence, out, is_upscale, items };
        judged.ensure_complete()?;
        let measures = judged.measure_all(with_flip)?;
        judged.items.iter_mut().zip(measures).for_each(|(item, measures)| item.measures = measures);
        Ok(judged)
    }

    pub fn size(&self) -> Size {
        self.sequence.manifest.display_size.into()
    }

    fn truth_path(&self, item: &Item) -> PathBuf {
        self.sequence.path(Plane::Reference, 0).with_file_name(&item.name).with_extension("png")
    }

    fn ensure_complete(&self) -> Result<()> {
        ensure!(!self.items.is_empty(), "{} has one frame, and so nothing between", self.sequence.folder.display());
        for item in &self.items {
            let (result, truth) = (self.out.join(&item.name), self.truth_path(item));
            ensure!(
                item.role == Role::AcrossCut || truth.is_file(),
                "{} is missing; each result needs its truth",
                truth.display()
            );
            ensure!(result.is_file(), "{} is missing", result.display());
        }
        Ok(())
    }

    fn picture(&self, plane: Plane, index: usize) -> Result<Vec<Pixel>> {
        png::read_rgba(&self.sequence.path(plane, index), self.size().to_u32())
    }

    /// As a display would show it.
    fn result(&self, item: &Item) -> Result<Vec<Pixel>> {
        let path = self.out.join(&item.name);
        if !self.is_upscale {
            return png::read_rgba(&path, self.size().to_u32());
        }
        let light = exr::read_color(&path, self.size().to_u32())?;
        let is_finite = light.as_flattened().iter().fold(true, |all, value| all & value.is_finite());
        ensure!(is_finite, "{} holds values that are not finite", path.display());
        Ok(score::display(&light))
    }

    pub fn pair(&self, item: &Item) -> Result<Pair> {
        Ok([self.result(item)?, png::read_rgba(&self.truth_path(item), self.size().to_u32())?])
    }

    /// What the program was given: the rendered frame, or the real frame before.
    pub fn input(&self, item: &Item) -> Result<(Size, Vec<Pixel>)> {
        if !self.is_upscale {
            return Ok((self.size(), self.picture(Plane::DisplayColor, item.index)?));
        }
        let size = self.sequence.manifest.render_size;
        Ok((size.into(), score::display(&exr::read_color(&self.sequence.path(Plane::LinearColor, item.index), size)?)))
    }

    /// All that needs no other result.
    fn measure(&self, item: &Item, with_flip: bool) -> Result<(Measures, Option<Pair>)> {
        let (mut measures, width) = (Measures::default(), self.size().width);
        if item.role == Role::AcrossCut {
            let result = self.result(item)?;
            let to_real = |index| self.picture(Plane::DisplayColor, index).map(|real| score::psnr(&result, &real));
            measures.set(Measure::CutPsnr, to_real(item.index)?.max(to_real(item.index + 1)?));
            return Ok((measures, None));
        }
        let [result, truth] = self.pair(item)?;
        if item.role == Role::Settling {
            measures.set(Measure::AfterResetPsnr, score::psnr(&result, &truth));
            return Ok((measures, Some([result, truth])));
        }
        measures.set(Measure::Psnr, score::psnr(&result, &truth));
        measures.set(Measure::Ssim, score::ssim(&result, &truth, width));
        if with_flip {
            measures.set(Measure::Flip, score::flip(&result, &truth, width));
        }
        if !self.is_upscale && self.sequence.path(Plane::Ui, item.index).exists() {
            let (earlier, later) = (self.picture(Plane::Ui, item.index)?, self.picture(Plane::Ui, item.index + 1)?);
            let is_hud = |index: usize| earlier[index][3] | later[index][3] != 0;
            measures.set(Measure::HudPsnr, score::psnr_where(&result, &truth, is_hud));
            let is_text = |index| is_hud(index) && score::is_sharp_edge(&truth, width, index);
            measures.set(Measure::TextPsnr, score::psnr_where(&result, &truth, is_text));
        }
        Ok((measures, Some([result, truth])))
    }

    fn measure_all(&self, with_flip: bool) -> Result<Vec<Measures>> {
        let (mut all, mut latest) = (Vec::new(), None::<Pair>);
        let in_order = |index: usize, (mut measures, pair): (Measures, Option<Pair>)| {
            if let (Role::Scored, Some([result, truth]), Some([last_result, last_truth])) =
                (self.items[index].role, &pair, &latest)
            {
                measures.set(Measure::TemporalPsnr, score::temporal_psnr([last_result, result], [last_truth, truth]));
            }
            latest = pair;
            all.push(measures);
            Ok(())
        };
        let read = |index: usize| self.measure(&self.items[index], with_flip);
        let name = self.sequence.name();
        overlap(&name, self.items.len(), read, in_order, |_, ()| Ok(()))
            .with_context(|| format!("cannot score {name}"))?;
        Ok(all)
    }

    pub fn means(&self) -> Measures {
        let mut means = Measures::mean(self.items.iter().map(|item| &item.measures));
        let worst = self.items.iter().filter_map(|item| item.measures.get(Measure::Psnr)).fold(f64::NAN, f64::min);
        means.set(Measure::WorstPsnr, worst);
        means.rounded()
    }

    /// What the results say of how they were made, if framelift made them.
    pub fn provenance(&self) -> Provenance {
        let first = self.out.join(&self.items[0].name);
        let note = if self.is_upscale { exr::read_note(&first) } else { png::read_note(&first) };
        let (render, display) = (Size::from(self.sequence.manifest.render_size), self.size());
        Provenance {
            sizes: format!("{render} to {display}"),
            presenting: "not timed".into(),
            content: format!("{}, with results in {}", self.sequence.folder.display(), self.out.display()),
            ..note.and_then(|note| serde_json::from_str(&note).ok()).unwrap_or_default()
        }
    }
}
