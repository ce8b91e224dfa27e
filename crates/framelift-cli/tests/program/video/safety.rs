//! Nothing is lost, and nothing is left half written.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::process::{Child, Command, Stdio};

use framelift_test_display::eventually;

use super::{SIZE, pan};
use crate::assert_mentions;
use crate::commands::Desk;

#[test]
fn any_name_works_and_no_file_is_replaced_unasked() {
    let desk = Desk::empty();
    desk.film(SIZE, 2, pan, "-pix_fmt yuv420p in.mp4");
    let source = fs::read(desk.path("in.mp4")).unwrap();
    let [input, out] =
        [&b"-i concat:a|b %d '\"$x\n\xff.mp4"[..], b"-y:%03d \xc3\xa9\xfe/pipe:1.MP4"].map(OsStr::from_bytes);
    fs::write(desk.path("").join(input), &source).unwrap();
    let in_here = |name| std::path::Path::new(".").join(name);
    desk.errors(0, desk.program("interpolate").arg(in_here(input)).arg("-o").arg(in_here(out)));
    fs::rename(desk.path("").join(out), desk.path("out.mp4")).unwrap();
    assert_eq!(desk.times("out.mp4").len(), 4);

    std::os::unix::fs::symlink("in.mp4", desk.path("link.mp4")).unwrap();
    assert_mentions(&desk.run(1, "interpolate in.mp4 -o link.mp4 --overwrite"), &["never overwritten"]);
    assert_mentions(&desk.run(1, "upscale in.mp4 -o out.mp4"), &["out.mp4 exists", "--overwrite"]);
    assert_mentions(
        &desk.run(1, "upscale in.mp4 -o out.mp4 --overwrite -- -c:v best"),
        &["best", "nothing was written"],
    );
    assert_mentions(&desk.run(1, "upscale in.mp4 -o out"), &["not a video's name", ".mkv"]);
    assert!(desk.times("out.mp4").len() == 4 && fs::read(desk.path("in.mp4")).unwrap() == source);
}

#[test]
fn a_truncated_input_a_full_disk_and_a_missing_ffmpeg_are_named_and_leave_nothing() {
    let desk = Desk::empty();
    let names = ["in.mkv", "in.mp4", "late.mp4"];
    desk.film(SIZE, 12, pan, "-g 1 -qp 0 in.mkv -g 1 -qp 0 -movflags +faststart in.mp4 late.mp4");
    // A limit on a file's size fails a write as a full disk does.
    let mut limited = Command::new("sh");
    limited.args([
        "-c",
        "trap '' XFSZ; ulimit -f 16; exec \"$0\" upscale in.mkv -o out.mp4 -- -crf 1",
        env!("CARGO_BIN_EXE_framelift"),
    ]);
    limited.current_dir(desk.path("")).env("MESA_SHADER_CACHE_DISABLE", "true");
    assert_mentions(&desk.errors(1, &mut limited), &["nothing was written", "cannot encode"]);
    assert_mentions(
        &desk.errors(1, desk.program("upscale in.mkv -o out.mp4").env("PATH", desk.path(""))),
        &["needs ffmpeg", "install"],
    );
    for name in names {
        let whole = fs::read(desk.path(name)).unwrap();
        fs::write(desk.path(name), &whole[..whole.len() / 2]).unwrap();
        assert_mentions(&desk.run(1, &format!("upscale {name} -o out.mp4")), &[name, "cut short"]);
    }
    assert_eq!(desk.list(""), names);
}

/// Starts on a long video, and returns once frames are being written.
fn start_on_a_long_video(desk: &Desk) -> (Child, impl Fn() -> u64) {
    desk.film([32, 32], 8, pan, "-pix_fmt yuv420p short.mkv");
    desk.tool("ffmpeg", "-stream_loop 2000 -i short.mkv -c copy in.mkv");
    let mut program = desk.program("interpolate in.mkv -o out.y4m");
    let child = program.stderr(Stdio::piped()).spawn().unwrap();
    let frames = || {
        let draft = desk.path(&desk.list("")[0]).join("draft.y4m");
        fs::metadata(draft).map_or(0, |draft| draft.len() / (32 * 48 + 6))
    };
    eventually(|| frames() > 0);
    (child, frames)
}

fn interrupt(desk: &Desk, child: Child) {
    assert!(Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap().success());
    let output = child.wait_with_output().unwrap();
    assert_mentions(&String::from_utf8_lossy(&output.stderr), &["nothing was written to out.y4m", "interrupted"]);
    assert_eq!((output.status.code(), desk.list("")), (Some(1), ["in.mkv", "short.mkv"].map(String::from).into()));
}

#[test]
fn ctrl_c_says_so_and_leaves_nothing() {
    let desk = Desk::empty();
    interrupt(&desk, start_on_a_long_video(&desk).0);
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "takes half a minute"]
fn memory_is_flat_however_long_the_video_is() {
    let desk = Desk::empty();
    let (child, frames) = start_on_a_long_video(&desk);
    let resident_kib = [1000, 3000, 5000, 7000].map(|count| {
        eventually(|| frames() > count);
        let pages = fs::read_to_string(format!("/proc/{}/statm", child.id())).unwrap();
        4 * pages.split(' ').nth(1).unwrap().parse::<u64>().unwrap()
    });
    interrupt(&desk, child);
    // Keeping each frame would take 32 KiB.
    assert!(resident_kib[3] < resident_kib[0] + 4000, "{resident_kib:?}");
}
