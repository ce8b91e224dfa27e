//! `framelift run`.

use std::env;
use std::ffi::OsString;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use etcetera::base_strategy::{BaseStrategy, Xdg};
use framelift_layer::settings::{CONFIG_VARIABLE, FRAME_LOG_VARIABLE, Settings, variable};
use framelift_layer::{ENABLE_VARIABLE, manifest};

use super::say;
use crate::files::{create_folder, start_frame_log, write_atomically};

const LIBRARY: &str = "libframelift_layer.so";
/// Where the library for each kind of program may be, from the folder of this one: as built, and as installed.
const LIBRARY_FOLDERS: [(u32, &[&str]); 2] =
    [(64, &["deps", ".", "../lib"]), (32, &["../i686-unknown-linux-gnu/release", "../lib32"])];
const MANIFEST_FOLDER: &str = "vulkan/implicit_layer.d";

#[derive(clap::Args)]
pub struct Args {
    /// adaptive, 2, 3, 4 or off [default: adaptive]
    #[arg(long, value_parser = setting("factor"))]
    factor: Option<String>,
    /// balanced, for less delay, or quality, for more headroom [default: balanced]
    #[arg(long, value_parser = setting("policy"))]
    policy: Option<String>,
    /// Hold the program to this many frames a second
    #[arg(long, value_name = "RATE", value_parser = setting("fps_cap"))]
    fps_cap: Option<String>,
    /// auto, analytic or neural [default: auto]
    #[arg(long, value_parser = setting("model"))]
    model: Option<String>,
    /// auto finds the HUD and keeps it sharp; none does not [default: auto]
    #[arg(long, value_parser = setting("hud"))]
    hud: Option<String>,
    /// The display's refresh rate, or its top rate [default: found]
    #[arg(long, value_name = "RATE", value_parser = setting("refresh_hz"))]
    refresh_hz: Option<String>,
    /// The display has variable refresh
    #[arg(long)]
    variable_refresh: bool,
    /// Show the rates and the added delay in a corner
    #[arg(long)]
    overlay: bool,
    /// Log them to standard error
    #[arg(long)]
    log: bool,
    /// Write the time of each picture shown to this file, for `framelift analyze --log`
    #[arg(long, value_name = "FILE")]
    frame_log: Option<PathBuf>,
    /// The settings file [default: ~/.config/framelift/layer.toml]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Run nothing, and write the layer's manifests under this data folder, such as ~/.local/share
    #[arg(long, value_name = "FOLDER", exclusive = true)]
    install: Option<PathBuf>,
    /// The program and its arguments
    #[arg(required = true, trailing_var_arg = true, value_name = "PROGRAM")]
    command: Vec<OsString>,
}

fn setting(key: &'static str) -> impl Fn(&str) -> Result<String, String> + Clone {
    move |text| Settings::default().set(key, text).map(|()| text.to_owned())
}

/// The file name and the text of the manifest of each library that is there.
fn manifests() -> Result<Vec<(String, String)>> {
    let program = env::current_exe().context("cannot find this program's own folder")?;
    let (home, mut manifests) = (program.parent().unwrap_or(&program), Vec::new());
    for (bits, folders) in LIBRARY_FOLDERS {
        match folders.iter().find_map(|folder| home.join(folder).join(LIBRARY).canonicalize().ok()) {
            Some(path) => {
                let path = path.to_str().with_context(|| format!("{} is not UTF-8; move it", path.display()))?;
                manifests.push((format!("framelift_{bits}.json"), manifest(path, bits)));
            }
            None if bits == 64 => bail!(
                "{LIBRARY} is neither in {} nor in ../lib beside it; build it with `cargo build --release`, and keep \
                 it with this program",
                home.display()
            ),
            None => {}
        }
    }
    Ok(manifests)
}

fn write(data_folder: &Path, manifests: &[(String, String)]) -> Result<()> {
    let folder = data_folder.join(MANIFEST_FOLDER);
    create_folder(&folder)?;
    // Another program may be starting, and must not read half of one.
    manifests.iter().try_for_each(|(name, text)| write_atomically(&folder.join(name), text.as_bytes()))
}

/// The data folders to search, with one first that offers the layer. Steam's container drops `VK_LAYER_PATH`, but
/// carries over the implicit layers that it finds through these.
fn data_folders(manifests: &[(String, String)]) -> Result<OsString> {
    let cache = Xdg::new().context("there is nowhere for the layer's manifest; set HOME")?.cache_dir();
    // One folder for each copy of framelift, so that two can run at once.
    let mut hasher = DefaultHasher::new();
    manifests.hash(&mut hasher);
    let folder = std::path::absolute(cache)?.join(format!("framelift/{:016x}", hasher.finish()));
    write(&folder, manifests)?;
    let others =
        env::var_os("XDG_DATA_DIRS").filter(|list| !list.is_empty()).unwrap_or("/usr/local/share:/usr/share".into());
    env::join_paths([folder].into_iter().chain(env::split_paths(&others)))
        .context("the cache folder's name has a colon; set XDG_CACHE_HOME")
}

pub fn run(args: &Args) -> Result<()> {
    ensure!(cfg!(target_os = "linux"), "the layer runs only on Linux");
    let manifests = manifests()?;
    if let Some(folder) = &args.install {
        write(folder, &manifests)?;
        return say(format_args!("Installed the layer; {ENABLE_VARIABLE}=1 switches it on for a program."));
    }
    let mut command = Command::new(&args.command[0]);
    command.args(&args.command[1..]).env("XDG_DATA_DIRS", data_folders(&manifests)?).env(ENABLE_VARIABLE, "1");
    let Args { factor, policy, fps_cap, model, hud, refresh_hz, .. } = args;
    let texts = [
        ("factor", factor),
        ("policy", policy),
        ("fps_cap", fps_cap),
        ("model", model),
        ("hud", hud),
        ("refresh_hz", refresh_hz),
    ];
    command.envs(texts.into_iter().filter_map(|(key, text)| Some((variable(key), text.as_ref()?))));
    let switches = [("variable_refresh", args.variable_refresh), ("overlay", args.overlay), ("log", args.log)];
    command.envs(switches.into_iter().filter(|switch| switch.1).map(|(key, _)| (variable(key), "1")));
    if let Some(path) = &args.config {
        // The program may change its working folder.
        command.env(CONFIG_VARIABLE, std::path::absolute(path)?);
    }
    if let Some(path) = &args.frame_log {
        start_frame_log(path, "")?;
        command.env(FRAME_LOG_VARIABLE, std::path::absolute(path)?);
    }
    become_program(command).with_context(|| format!("cannot run {}", args.command[0].display()))
}

/// Replaces this process, so that signals and the exit status are the program's own.
#[cfg(unix)]
fn become_program(mut command: Command) -> std::io::Result<()> {
    Err(std::os::unix::process::CommandExt::exec(&mut command))
}

#[cfg(not(unix))]
fn become_program(_: Command) -> std::io::Result<()> {
    Err(std::io::ErrorKind::Unsupported.into())
}
