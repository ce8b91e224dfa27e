//! Applies the directives: one shader file and its includes become plain WGSL for each variant.

use std::collections::HashMap;

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;

/// naga writes no specialisation constant, so a variable that starts as this number stands in until the SPIR-V is made.
pub const SWITCHES_STAND_IN: u32 = 0x5717_c4e5;

const FAST_PATHS: [&str; 2] = ["f16", "subgroups"];

/// One choice of fast paths, and of a format for each `#storage` directive.
pub struct Variant {
    pub fast_paths: Vec<String>,
    pub formats: Vec<String>,
}

#[derive(Clone, Copy)]
pub struct Line<'a> {
    pub file: &'a str,
    pub number: usize,
    text: &'a str,
}

/// A shader with its includes.
#[derive(Default)]
pub struct Source<'a> {
    lines: Vec<Line<'a>>,
    included: Vec<&'a str>,
    fast_paths: Vec<String>,
    storage: Vec<(&'a str, Vec<String>)>,
}

/// Plain WGSL that knows where each of its lines came from.
pub struct Expanded<'a> {
    pub text: String,
    origins: Vec<Line<'a>>,
}

impl<'a> Source<'a> {
    pub fn load(path: &'a str, files: &'a HashMap<String, String>) -> Result<Self> {
        let mut source = Self::default();
        source.include(path, files)?;
        Ok(source)
    }

    fn include(&mut self, file: &'a str, files: &'a HashMap<String, String>) -> Result<()> {
        if self.included.contains(&file) {
            return Ok(());
        }
        self.included.push(file);
        for (index, text) in files.get(file).with_context(|| format!("there is no src/{file}"))?.lines().enumerate() {
            match text.split_whitespace().collect_vec()[..] {
                ["#include", path] => self.include(path.trim_matches('"'), files)?,
                ["#fast", path] if FAST_PATHS.contains(&path) => self.fast_paths.push(path.into()),
                ["#storage", alias, ref formats @ ..] => {
                    self.storage.push((alias, formats.iter().map(ToString::to_string).collect()));
                }
                _ => self.lines.push(Line { file, number: index + 1, text }),
            }
        }
        Ok(())
    }

    /// Every variant, those with the most fast paths first.
    pub fn variants(&self) -> Vec<Variant> {
        let formats = self.storage.iter().map(|(_, formats)| formats.clone()).multi_cartesian_product().collect_vec();
        let fast_paths = self.fast_paths.iter().unique().cloned().powerset().collect_vec();
        let pairs = fast_paths.into_iter().rev().cartesian_product(formats);
        pairs.map(|(fast_paths, formats)| Variant { fast_paths, formats }).collect()
    }

    pub fn expand(&self, variant: &Variant) -> Result<Expanded<'a>> {
        let has = |path: &str| variant.fast_paths.iter().any(|fast| fast == path);
        let mut text = String::from(if has("f16") { "enable f16; alias real = f16;" } else { "alias real = f32;" });
        for ((alias, _), format) in self.storage.iter().zip(&variant.formats) {
            text += &format!(" alias {alias} = texture_storage_2d<{}, write>;", format.to_lowercase());
        }
        let mut origins = vec![Line { file: self.included[0], number: 0, text: "" }];
        let mut conditions: Vec<bool> = Vec::new();
        for line in &self.lines {
            match line.text.split_whitespace().collect_vec()[..] {
                ["#if", path] if FAST_PATHS.contains(&path) => conditions.push(has(path)),
                ["override", "switches:", "u32;"] => {
                    text += &format!("\nvar<private> switches = {SWITCHES_STAND_IN}u;");
                    origins.push(*line);
                }
                ["#else"] => *conditions.last_mut().context("#else without #if")? ^= true,
                ["#endif"] => drop(conditions.pop().context("#endif without #if")?),
                [word, ..] if word.starts_with('#') => bail!("{}:{}: unknown directive", line.file, line.number),
                _ if conditions.contains(&false) => {}
                _ => {
                    text.extend(["\n", line.text]);
                    origins.push(*line);
                }
            }
        }
        ensure!(conditions.is_empty(), "#if without #endif");
        Ok(Expanded { text, origins })
    }
}

impl<'a> Expanded<'a> {
    pub fn origin(&self, location: Option<naga::SourceLocation>) -> Line<'a> {
        self.origins[location.map_or(0, |location| location.line_number as usize - 1)]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn variants_cover_every_format_with_the_fast_path_first() {
        let main =
            "#include \"b\"\n#include \"b\"\n#fast f16\n#storage Out R32Float R32Uint\n#if f16\nx\n#else\ny\n#endif";
        let files = HashMap::from([("a".into(), main.into()), ("b".into(), "shared".into())]);
        let source = Source::load("a", &files).unwrap();
        let texts = source.variants().iter().map(|variant| source.expand(variant).unwrap().text).collect_vec();
        assert_eq!(texts.len(), 4);
        assert_eq!(
            texts[0],
            "enable f16; alias real = f16; alias Out = texture_storage_2d<r32float, write>;\nshared\nx"
        );
        assert_eq!(texts[3], "alias real = f32; alias Out = texture_storage_2d<r32uint, write>;\nshared\ny");
    }
}
