//! Applies the directives: one shader file and its includes become plain WGSL for each variant.

use std::collections::HashMap;

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;

/// naga writes no specialisation constant, so a variable that starts as this number stands in until the SPIR-V is made.
pub const SWITCHES_STAND_IN: u32 = 0x5717_c4e5;

const FAST_PATHS: [&str; 5] = ["f16", "subgroups", "dot_products", "matrices_16", "matrices_8"];

/// Formats that no shader uses. One stands in for each `#storage` directive until a pipeline is made.
const FLOAT_STAND_INS: [&str; 5] = ["R8Snorm", "Rg8Snorm", "R16Snorm", "Rg16Snorm", "Rgba16Snorm"];
const INTEGER_STAND_INS: [&str; 5] = ["R8Uint", "Rg8Uint", "R16Uint", "Rg16Uint", "Rgb10a2Uint"];

/// A `#storage` directive.
struct Storage<'a> {
    alias: &'a str,
    stand_in: &'static str,
    formats: Vec<String>,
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
    fast_paths: Vec<&'a str>,
    /// From `#variants`.
    listed: Option<Vec<Vec<&'a str>>>,
    defined: Vec<&'a str>,
    /// What any file of the crate defines.
    known: Vec<&'a str>,
    storage: Vec<Storage<'a>>,
}

/// Plain WGSL that knows where each of its lines came from.
pub struct Expanded<'a> {
    pub text: String,
    origins: Vec<Line<'a>>,
}

impl<'a> Source<'a> {
    pub fn load(path: &'a str, files: &'a HashMap<String, String>) -> Result<Self> {
        let known = files.values().flat_map(|text| text.lines()).filter_map(|line| line.strip_prefix("#define "));
        let mut source = Self { known: known.chain(FAST_PATHS).collect(), ..Self::default() };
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
                ["#fast", path] if FAST_PATHS.contains(&path) => self.fast_paths.push(path),
                ["#variants", ref sets @ ..] => {
                    self.listed = Some(sets.iter().map(|set| set.split('+').collect()).chain([vec![]]).collect());
                }
                ["#define", name] => self.defined.push(name),
                ["#storage", alias, ref formats @ ..] => {
                    let stand_ins = if text.ends_with("Uint") { INTEGER_STAND_INS } else { FLOAT_STAND_INS };
                    let stand_in = *stand_ins.get(self.storage.len()).context("too many #storage directives")?;
                    self.storage.push(Storage {
                        alias,
                        stand_in,
                        formats: formats.iter().map(|&f| f.into()).collect(),
                    });
                }
                _ => self.lines.push(Line { file, number: index + 1, text }),
            }
        }
        Ok(())
    }

    /// Each set of fast paths, the fastest first.
    pub fn fast_paths(&self) -> Vec<Vec<&'a str>> {
        let every_set =
            || self.fast_paths.iter().unique().copied().powerset().collect_vec().into_iter().rev().collect();
        self.listed.clone().unwrap_or_else(every_set)
    }

    /// Each choice of a format for every `#storage` directive.
    pub fn formats(&self) -> impl Iterator<Item = Vec<String>> {
        self.storage.iter().map(|storage| storage.formats.clone()).multi_cartesian_product()
    }

    pub fn stand_ins(&self) -> Vec<&'static str> {
        self.storage.iter().map(|storage| storage.stand_in).collect()
    }

    /// The first line of the WGSL: all that a choice of formats changes.
    pub fn preamble(&self, fast_paths: &[&str], formats: &[impl AsRef<str>]) -> String {
        let matrices = fast_paths.iter().any(|path| path.starts_with("matrices"));
        let mut text = String::from(if matrices { "enable wgpu_cooperative_matrix; " } else { "" });
        text += if fast_paths.contains(&"f16") { "enable f16; alias real = f16;" } else { "alias real = f32;" };
        for (Storage { alias, .. }, format) in self.storage.iter().zip(formats) {
            text += &format!(" alias {alias} = texture_storage_2d<{}, write>;", format.as_ref().to_lowercase());
        }
        text
    }

    /// The WGSL, with stand-ins for its formats.
    pub fn expand(&self, fast_paths: &[&str]) -> Result<Expanded<'a>> {
        let holds = |name: &&str| fast_paths.contains(name) || self.defined.contains(name);
        let mut text = self.preamble(fast_paths, &self.stand_ins());
        let mut origins = vec![Line { file: self.included[0], number: 0, text: "" }];
        let mut conditions: Vec<bool> = Vec::new();
        for line in &self.lines {
            match line.text.split_whitespace().collect_vec()[..] {
                ["#if", ref names @ ..] if names.iter().all(|name| self.known.contains(name)) => {
                    conditions.push(names.iter().any(holds));
                }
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

    fn texts(main: &str) -> Result<Vec<String>> {
        let files = HashMap::from([("a".into(), main.into()), ("b".into(), "shared".into())]);
        let source = Source::load("a", &files)?;
        source.fast_paths().iter().map(|paths| Ok(source.expand(paths)?.text)).collect()
    }

    #[test]
    fn the_fast_path_comes_first_and_a_file_is_included_once() {
        let found = texts("#include \"b\"\n#include \"b\"\n#fast f16\n#if f16\nx\n#else\ny\n#endif").unwrap();
        assert_eq!(found, ["enable f16; alias real = f16;\nshared\nx", "alias real = f32;\nshared\ny"]);
    }

    #[test]
    fn listed_variants_end_with_the_baseline() {
        let main =
            "#define z\n#fast f16\n#variants dot_products subgroups\n#if dot_products f16\nx\n#endif\n#if z\ny\n#endif";
        assert_eq!(texts(main).unwrap(), ["alias real = f32;\nx\ny", "alias real = f32;\ny", "alias real = f32;\ny"]);
    }

    #[test]
    fn a_misspelt_condition_is_an_error() {
        assert_eq!(texts("#if f61\n#endif").unwrap_err().to_string(), "a:1: unknown directive");
    }
}
