//! What a result keeps of its source.

use std::fs;

use serde_json::Value;

use super::{LOSSLESS, SIZE, pan, psnr};
use crate::assert_mentions;
use crate::commands::Desk;

const TAGS: [&str; 5] = ["color_range", "color_space", "color_transfer", "color_primaries", "sample_aspect_ratio"];

#[track_caller]
fn assert_same(before: &Value, after: &Value, fields: &[&str]) {
    for field in fields {
        assert!(
            !before[field].is_null() && before[field] == after[field],
            "{field}: {} became {}",
            before[field],
            after[field]
        );
    }
}

#[test]
fn sound_subtitles_chapters_tags_rotation_and_pixel_shape_are_kept() {
    let desk = Desk::empty();
    fs::write(desk.path("words.srt"), "1\n00:00:00,100 --> 00:00:00,200\nAhoy\n").unwrap();
    fs::write(
        desk.path("tags"),
        ";FFMETADATA1\ntitle=Harbour\n[CHAPTER]\nTIMEBASE=1/1000\nSTART=0\nEND=100\ntitle=Dawn\n",
    )
    .unwrap();
    let more = "-f lavfi -i sine=d=0.25 -i words.srt -i tags -map 0 -map 1 -map 1 -map 2 -map_metadata 3";
    desk.film(
        SIZE,
        6,
        pan,
        &format!("{more} -metadata:s:a:1 language=fra -vf setsar=4/3 -pix_fmt yuv420p -c:s mov_text in.mp4"),
    );
    // The track header's matrix, as a phone that is held upright writes it.
    let mut file = fs::read(desk.path("in.mp4")).unwrap();
    let matrix = file.windows(4).position(|name| name == b"tkhd").unwrap() + 44;
    file[matrix..][..20].copy_from_slice([0, 0x10000, 0, -0x10000, 0].map(i32::to_be_bytes).as_flattened());
    fs::write(desk.path("in.mp4"), file).unwrap();

    let sound = |name| desk.tool("ffmpeg", &format!("-i {name} -map 0:a:1 -c copy -f data -"));
    let before = desk.describe("in.mp4");
    for (line, out, size) in [
        ("interpolate", "out.mp4", [96, 64]),
        ("upscale --size 128x1000", "large.mov", [192, 128]),
        ("interpolate", "out.mkv", [64, 96]),
    ] {
        desk.run(0, &format!("{line} in.mp4 -o {out}"));
        let after = desk.describe(out);
        let (video, was_video) = (&after["streams"][0], &before["streams"][0]);
        assert_eq!([&video["width"], &video["height"]], size, "{out}");
        if out.ends_with("mkv") {
            assert_eq!(video["sample_aspect_ratio"], "3:4", "the turn is made in the pixels");
        } else {
            assert_same(was_video, video, &["sample_aspect_ratio", "pix_fmt"]);
            assert_same(&was_video["side_data_list"][0], &video["side_data_list"][0], &["rotation"]);
        }
        assert!(sound(out) == sound("in.mp4") && after["streams"][2]["tags"]["language"] == "fra");
        assert_same(&before["chapters"][0]["tags"], &after["chapters"][0]["tags"], &["title"]);
        assert_same(&before["format"]["tags"], &after["format"]["tags"], &["title"]);
        assert_mentions(
            &String::from_utf8(desk.tool("ffmpeg", &format!("-i {out} -f srt -"))).unwrap(),
            &["Ahoy", "00,1"],
        );
    }
}

#[test]
fn depth_levels_and_colour_tags_are_kept_and_generated_frames_are_as_bright_as_real_ones() {
    let desk = Desk::empty();
    for (format, range, [matrix, primaries, transfer]) in [
        ("yuv420p10le", "tv", ["bt2020nc", "bt2020", "smpte2084"]),
        ("yuv420p", "pc", ["bt709"; 3]),
        ("yuv422p", "tv", ["bt470bg"; 3]),
    ] {
        // A still band down the side has every code, the illegal ones too.
        let (top, tags) = (
            if format.contains("10") { 1023 } else { 255 },
            format!("range={range}:colorspace={matrix}:color_primaries={primaries}:color_trc={transfer}"),
        );
        let band = format!(
            "geq=lum=if(lt(X\\,24)\\,Y*{top}/63\\,lum(X\\,Y)):cb=if(lt(X\\,12)\\,{top}*X/11\\,cb(X\\,Y)):cr=if(lt(X\\,12)\\,{top}/2\\,cr(X\\,Y)):i=n"
        );
        let filters = format!("scale=out_range={range},format={format},{band},setparams={tags},setsar=1");
        desk.film(SIZE, 3, pan, &format!("-vf {filters} -c:v ffv1 in.mkv"));
        desk.run(0, &format!("interpolate in.mkv -o exact.mkv --overwrite {LOSSLESS}"));
        desk.run(0, "interpolate in.mkv -o out.mp4 --overwrite");
        for out in ["exact.mkv", "out.mp4"] {
            let (before, after) = (&desk.describe("in.mkv")["streams"][0], &desk.describe(out)["streams"][0]);
            assert_same(before, after, &TAGS);
            assert_eq!(after["pix_fmt"].as_str().unwrap().replace("yuvj", "yuv"), format);
        }
        let (real, exact) = (desk.frames("in.mkv", 3), desk.frames("exact.mkv", 6));
        assert!(exact.iter().step_by(2).eq(&real), "{format}");
        let luma = |frame: &[u8], columns: std::ops::Range<usize>| {
            let codes = frame
                .chunks(if top == 255 { 1 } else { 2 })
                .map(|code| f64::from(code[0]) + 256.0 * f64::from(*code.get(1).unwrap_or(&0)));
            codes
                .take(96 * 64)
                .zip(0..)
                .filter(|(_, index)| columns.contains(&(index % 96)))
                .map(|(code, _)| code)
                .collect::<Vec<_>>()
        };
        let off = luma(&exact[3], 0..12).iter().zip(luma(&real[1], 0..12)).map(|(a, b)| (a - b).abs()).sum::<f64>()
            / (12.0 * 64.0);
        let mean = |codes: Vec<f64>| codes.iter().sum::<f64>() / codes.len() as f64;
        let brighter = mean(luma(&exact[3], 40..80)) - mean(luma(&real[1], 42..82));
        assert!(
            off < 0.001 * f64::from(top) && brighter.abs() < 0.001 * f64::from(top),
            "{format}: {off} and {brighter}"
        );
        if top == 255 {
            let encoded = psnr(&desk.frames("out.mp4", 6).concat(), &exact.concat());
            assert!(encoded > 42.0, "the default encoding of {format} has {encoded} db");
        }
    }
}

#[test]
fn hdr10s_mastering_display_is_kept() {
    let desk = Desk::empty();
    let hdr = "log-level=none:master-display=G(13250,34500)B(7500,3000)R(34000,16000)WP(15635,16450)L(10000000,1):max-cll=900,400";
    desk.film(
        SIZE,
        2,
        pan,
        &format!("-pix_fmt yuv420p10le -color_trc smpte2084 -c:v libx265 -x265-params {hdr} in.mp4"),
    );
    desk.run(0, "upscale in.mp4 -o out.mp4 --scale 1.5");
    let first = String::from_utf8(desk.tool("ffprobe", "-show_frames -read_intervals %+#1 out.mp4")).unwrap();
    assert_mentions(&first, &["width=144", "red_x=34000/50000", "max_luminance=10000000/10000", "max_content=900"]);
}

#[test]
fn an_interlaced_clip_gets_a_warning() {
    let desk = Desk::empty();
    desk.film(SIZE, 2, pan, "-vf setfield=tff -flags +ildct+ilme -pix_fmt yuv420p in.mp4");
    assert_mentions(&desk.errors(0, &mut desk.program("interpolate in.mp4 -o out.avi")), &["warning", "interlaced"]);
    assert_eq!(desk.describe("out.avi")["streams"][0]["nb_frames"], "4");
}
