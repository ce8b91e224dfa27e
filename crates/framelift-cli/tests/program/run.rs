//! `framelift run`, with `vkcube` as the game.

use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Command, Output};

use crate::assert_mentions;
use crate::window::Desktop;

const PROGRAM: &str = env!("CARGO_BIN_EXE_framelift");
const CUBE: &str = "vkcube --c 60 --width 96 --height 96";

fn stderr(output: &Output) -> String {
    String::from_utf8_lossy(&output.stderr).into_owned()
}

/// Keeps the test away from the user's own settings, cache and layers.
fn at_home<'a>(command: &'a mut Command, home: &Path) -> &'a mut Command {
    command.envs(["XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"].map(|name| (name, home)))
}

fn run(arguments: &[&str]) -> Output {
    let home = tempfile::tempdir().unwrap();
    at_home(Command::new(PROGRAM).arg("run").args(arguments), home.path()).output().unwrap()
}

/// The real and the generated frames in the last line of the log.
fn totals(output: &Output) -> [u64; 2] {
    let log = stderr(output);
    let words: Vec<_> = log.lines().rfind(|line| line.starts_with("framelift:")).expect(&log).rsplit(' ').collect();
    [words[4], words[1]].map(|word| word.parse().expect(&log))
}

#[test]
fn arguments_signals_and_the_exit_status_pass_through() {
    let output =
        run(&["--factor", "3", "--", "sh", "-c", "echo \"$1|$2|$FRAMELIFT_FACTOR\"; exit 7", "sh", "--log", "a b"]);
    assert_eq!((output.status.code(), &output.stdout[..]), (Some(7), &b"--log|a b|3\n"[..]));
    assert_eq!(run(&["sh", "-c", "kill -TERM $$"]).status.signal(), Some(15));
}

#[test]
fn mistakes_are_named() {
    for (arguments, code, words) in [
        (&["--fps-cap", "fast", "true"][..], 2, "fps_cap is \"fast\"; it must be a number"),
        (&["--", "no-such-program"], 1, "cannot run no-such-program"),
        (&[], 2, "PROGRAM"),
    ] {
        let output = run(arguments);
        assert_eq!(output.status.code(), Some(code));
        assert_mentions(&stderr(&output), &[words]);
    }
}

#[test]
fn a_missing_library_is_explained() {
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    std::fs::hard_link(PROGRAM, folder.path().join("framelift")).unwrap();
    let output = Command::new(folder.path().join("framelift")).args(["run", "true"]).output().unwrap();
    assert_mentions(&stderr(&output), &["libframelift_layer.so", "cargo build --release"]);
}

#[test]
fn vkcube_gets_generated_frames_with_no_validation_message_even_with_a_bad_setting() {
    let (desktop, home) = (Desktop::start(), tempfile::tempdir().unwrap());
    let mut cube = desktop.command(PROGRAM, &format!("run --factor 3 --log --frame-log frames -- {CUBE}"));
    cube.current_dir(&home);
    cube.env("VK_INSTANCE_LAYERS", "VK_LAYER_KHRONOS_validation").env("FRAMELIFT_POLICY", "best");
    cube.env("VK_LAYER_ENABLES", "VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT");
    let output = at_home(&mut cube, home.path()).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    assert_mentions(&stderr(&output), &["FRAMELIFT_POLICY: policy is \"best\""]);
    assert!(!String::from_utf8_lossy(&output.stdout).contains("Validation Error"), "{output:?}");
    let [real, generated] = totals(&output);
    assert!(real > 30 && generated > real, "{real} real and {generated} generated");
    let judged =
        Command::new(PROGRAM).args(["analyze", "--json", "--log"]).arg(home.path().join("frames")).output().unwrap();
    let run = &serde_json::from_slice::<serde_json::Value>(&judged.stdout).unwrap()["pacing"][0];
    assert!(run["generated_frames"].as_u64().unwrap().abs_diff(generated) < 8, "{run}");
    assert_mentions(&run["provenance"].to_string(), &["vkcube", "96x96", "factor 3"]);
}

#[test]
fn an_installed_layer_does_nothing_until_switched_on_and_stacks_with_an_overlay_in_either_order() {
    let (desktop, home) = (Desktop::start(), tempfile::tempdir().unwrap());
    assert!(Command::new(PROGRAM).args(["run", "--install"]).arg(home.path()).output().unwrap().status.success());
    let cube = |variables: &[(&str, &str)]| {
        let (program, arguments) = CUBE.split_once(' ').unwrap();
        let mut cube = desktop.command(program, arguments);
        cube.envs([("FRAMELIFT_LOG", "1"), ("FRAMELIFT_FACTOR", "2"), ("VK_LOADER_DEBUG", "layer")])
            .env_remove("VK_LAYER_PATH");
        let output = at_home(cube.envs(variables.iter().copied()), home.path()).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        output
    };
    let log = stderr(&cube(&[]));
    assert!(
        !log.contains("framelift:")
            && !log.lines().any(|line| line.contains("Loading") && line.contains("libframelift")),
        "{log}"
    );

    // Implicit layers sit above explicit ones. For the other order, the same manifest serves as an explicit layer's.
    let below = cube(&[("ENABLE_FRAMELIFT", "1"), ("VK_INSTANCE_LAYERS", "VK_LAYER_MESA_overlay")]);
    std::fs::rename(home.path().join("vulkan/implicit_layer.d"), home.path().join("vulkan/explicit_layer.d")).unwrap();
    // Older loaders stack explicit layers in the order of their folders.
    let folders = format!("/usr/share/vulkan/explicit_layer.d:{}/vulkan/explicit_layer.d", home.path().display());
    let names = "VK_LAYER_MESA_overlay:VK_LAYER_FRAMELIFT_generation_64";
    let above = cube(&[("VK_INSTANCE_LAYERS", names), ("VK_LAYER_PATH", &folders)]);
    for (output, overlay_is_first) in [(below, false), (above, true)] {
        let log = stderr(&output);
        let stack = &log[log.find("vkCreateDevice layer callstack").expect(&log)..];
        let [overlay, framelift] = ["MESA_overlay", "FRAMELIFT"].map(|name| stack.find(name).expect(&log));
        assert!((overlay < framelift) == overlay_is_first && totals(&output)[1] > 10, "{log}");
    }
}
