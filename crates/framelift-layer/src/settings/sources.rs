//! Where settings come from: the environment, and a TOML file that is read again while the program runs.

use std::io::{ErrorKind, Read};
use std::path::PathBuf;
use std::{env, fs};

use etcetera::base_strategy::{BaseStrategy, Xdg};
use toml::{Table, Value};

use super::{KEYS, Settings};

/// The variable that names the file.
pub const CONFIG_VARIABLE: &str = "FRAMELIFT_CONFIG";
const MAX_FILE_BYTES: u64 = 1 << 20;

/// The variable that sets `key`.
pub fn variable(key: &str) -> String {
    format!("FRAMELIFT_{}", key.to_ascii_uppercase())
}

/// The sources of one program's settings.
pub struct Sources {
    /// The file, and whether the user named it.
    file: Option<(PathBuf, bool)>,
    program: String,
    variables: Vec<(&'static str, String)>,
    /// What the file held when it was last read.
    last_read: Option<Result<String, String>>,
    /// The last of it that could be parsed.
    table: Table,
}

/// A program's name as a profile matches it: without folders of either kind, case or `.exe`.
fn plain_name(program: &str) -> String {
    let name = program.rsplit(['/', '\\']).next().unwrap_or_default().to_lowercase();
    name.strip_suffix(".exe").unwrap_or(&name).into()
}

impl Sources {
    /// Those of this process.
    pub fn of_process() -> Self {
        let given = |name: &str| env::var_os(name).filter(|value| !value.is_empty());
        let usual = Xdg::new().ok().map(|folders| (folders.config_dir().join("framelift/layer.toml"), false));
        let variables =
            KEYS.into_iter().filter_map(|key| Some((key, given(&variable(key))?.to_string_lossy().into_owned())));
        // Under Wine the first argument is the Windows program, where the executable is Wine's own.
        let program = env::args_os().next().unwrap_or_default();
        Self::new(
            given(CONFIG_VARIABLE).map(|path| (path.into(), true)).or(usual),
            &program.to_string_lossy(),
            variables.collect(),
        )
    }

    /// Given ones: the file with whether it must exist, the program's path, and the variables' keys and values.
    pub fn new(file: Option<(PathBuf, bool)>, program: &str, variables: Vec<(&'static str, String)>) -> Self {
        Self { file, program: plain_name(program), variables, last_read: None, table: Table::new() }
    }

    fn read(&self) -> Result<String, String> {
        let Some((path, named)) = &self.file else { return Ok(String::new()) };
        let mut bytes = Vec::new();
        // Opening a pipe would hang the program.
        let opened = fs::metadata(path).and_then(|found| {
            if found.is_file() { fs::File::open(path) } else { Err(std::io::Error::other("it is not a file")) }
        });
        match opened.and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)) {
            Err(error) if error.kind() == ErrorKind::NotFound && !named => Ok(String::new()),
            Err(error) => Err(error.to_string()),
            Ok(length) if length as u64 > MAX_FILE_BYTES => Err("it is over 1 MiB".into()),
            Ok(_) => String::from_utf8(bytes).map_err(|_| "it is not UTF-8; save it as that".into()),
        }
    }

    /// The settings and what is wrong with them, if this is the first call or the file has changed. A bad setting is
    /// left out, and a file that cannot be parsed leaves its last good contents in force.
    pub fn reload(&mut self) -> Option<(Settings, Vec<String>)> {
        let read = self.read();
        if self.last_read.replace(read.clone()).as_ref() == Some(&read) {
            return None;
        }
        let (mut settings, mut problems) = (Settings::default(), Vec::new());
        let parse =
            |text: String| text.trim_start_matches('\u{feff}').parse::<Table>().map_err(|error| error.to_string());
        match read.and_then(parse) {
            Ok(table) => self.table = table,
            Err(problem) => problems.push(problem.trim_end().into()),
        }
        let mut top = self.table.clone();
        let profiles = top.remove("programs").unwrap_or(Table::new().into());
        let all_tables = profiles.as_table().is_some_and(|profiles| profiles.values().all(Value::is_table));
        problems
            .extend((!all_tables).then(|| "programs must hold profiles, such as [programs.\"game.exe\"]".to_owned()));
        let own = profiles.as_table().into_iter().flatten().filter(|(name, _)| plain_name(name) == self.program);
        for (key, value) in top.iter().chain(own.filter_map(|(_, profile)| profile.as_table()).flatten()) {
            let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
            problems.extend(settings.set(&key.replace('-', "_"), &text).err());
        }
        let path = self.file.as_ref().map(|(path, _)| path.display().to_string()).unwrap_or_default();
        problems.iter_mut().for_each(|problem| *problem = format!("{path}: {problem}"));
        for (key, text) in &self.variables {
            problems.extend(settings.set(key, text).err().map(|problem| format!("{}: {problem}", variable(key))));
        }
        Some((settings, problems))
    }
}
