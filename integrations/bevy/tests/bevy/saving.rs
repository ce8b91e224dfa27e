use std::path::Path;
use std::sync::mpsc::channel;

use bevy::prelude::*;
use framelift_bevy::{Preset, SaveSequence, SequenceSaved, Upscale};
use serde_json::{Value, json};

use crate::studio::Studio;

/// Plays until the sequence is over; `meddle` runs after its second frame.
fn save(
    studio: &mut Studio,
    camera: Entity,
    folder: &Path,
    frames: u32,
    meddle: fn(EntityWorldMut),
) -> Result<(), String> {
    let (sender, receiver) = channel();
    studio
        .entity(camera)
        .insert(SaveSequence { folder: folder.into(), frames })
        .observe(move |saved: On<SequenceSaved>| drop(sender.send(saved.result.clone())));
    (0..2).for_each(|_| studio.step());
    meddle(studio.entity(camera));
    let step = |_| {
        studio.step();
        receiver.try_recv().ok()
    };
    (0..1000).find_map(step).expect("the sequence never ends")
}

fn manifest(folder: &Path) -> Value {
    serde_json::from_slice(&std::fs::read(folder.join("sequence.json")).unwrap()).unwrap()
}

#[test]
fn frames_are_saved_as_a_sequence_and_nothing_is_lost_when_that_fails() {
    let mut studio = Studio::new();
    let camera = studio.camera(uvec2(384, 216), Upscale::from(Preset::Quality));
    studio.load();
    // `./dev test-bevy` goes on to have `framelift check` judge this one.
    let kept = Path::new(env!("CARGO_TARGET_TMPDIR")).join("sequence");
    if kept.exists() {
        std::fs::remove_dir_all(&kept).unwrap();
    }
    assert_eq!(save(&mut studio, camera, &kept, 12, |_| ()), Ok(()));
    let saved = manifest(&kept);
    assert_eq!((&saved["render_size"], &saved["display_size"]), (&json!([256, 144]), &json!([384, 216])));
    assert_eq!(saved["depth"], json!({"inverted": true, "infinite": true, "near": 0.1}));
    assert_eq!(saved["frames"].as_array().unwrap().len(), 12);
    for plane in ["color", "depth", "motion"] {
        assert_eq!(std::fs::read_dir(kept.join(plane)).unwrap().count(), 12);
    }

    assert!(save(&mut studio, camera, &kept, 3, |_| ()).unwrap_err().contains("not empty"));
    assert_eq!(manifest(&kept), saved);

    let scratch = tempfile::tempdir().unwrap();
    assert!(save(&mut studio, camera, scratch.path(), 0, |_| ()).unwrap_err().contains("frames is 0"));
    let resize: fn(EntityWorldMut) = |mut camera| camera.get_mut::<Upscale>().unwrap().ratio = 2.0;
    let stop: fn(EntityWorldMut) = |mut camera| camera.get_mut::<Camera>().unwrap().is_active = false;
    for (meddle, reason) in [(resize, "changed"), (stop, "stopped")] {
        let folder = scratch.path().join(reason);
        assert!(save(&mut studio, camera, &folder, 9, meddle).unwrap_err().contains(reason));
        assert_eq!(manifest(&folder)["frames"].as_array().unwrap().len(), 2);
    }
}
