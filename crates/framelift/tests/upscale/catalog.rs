//! The settings catalog, with no GPU.

use framelift::catalog::{CATALOG, Here, Kind, Resolution, Settings, Value};
use framelift::upscale::{Choice, UpscaleModel};
use framelift::{Capabilities, Size};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn here() -> Here {
    Here::new(Capabilities::BASELINE, Size::new(3840, 2160))
}

fn visible(settings: &Settings, here: &Here) -> Vec<&'static str> {
    CATALOG.iter().filter(|setting| settings.is_visible(setting, here)).map(|setting| setting.key).collect()
}

#[test]
fn every_default_is_valid_and_every_model_and_preset_means_what_it_says() {
    assert!(CATALOG.iter().all(|setting| setting.check(setting.default) == Ok(setting.default)));
    let choices = |index: usize| if let Kind::Choice(choices) = CATALOG[index].kind { choices } else { panic!() };
    let mut settings = Settings::default();
    let ratios = choices(2).iter().map(|&(preset, _)| {
        settings
            .set("upscale.ratio", Value::Number(1.23))
            .and(settings.set("upscale.preset", Value::Choice(preset)))
            .unwrap();
        settings.resolution()
    });
    let fixed = [1.0, 1.5, 1.7, 2.0, 3.0, 1.23].map(Resolution::Fixed);
    assert!(ratios.eq(fixed.into_iter().chain([Resolution::Dynamic { target_fps: 60.0, max_ratio: 2.0 }])));
    for &(model, _) in choices(0) {
        settings.set("upscale.model", Value::Choice(model)).unwrap();
        assert_eq!(settings.upscale_options(&here()).model.to_string(), model);
    }
}

#[test]
fn each_model_keeps_its_own_values() {
    let mut settings = Settings::default();
    let mut sharpness_of = |model, new: Option<f32>| {
        settings.set("upscale.model", Value::Choice(model)).unwrap();
        new.inspect(|&new| settings.set("upscale.sharpness", Value::Number(new)).unwrap());
        settings.sharpness()
    };
    let found = [("lite", Some(0.4)), ("neural", None), ("neural", Some(0.1)), ("lite", None)]
        .map(|(model, new)| sharpness_of(model, new));
    assert_eq!(found, [0.4, 0.0, 0.1, 0.4]);
    let saved = Vec::from_iter(settings.saved().map(|(key, value)| format!("{key}={value}")));
    assert_eq!(saved, ["upscale.lite.sharpness=0.4", "upscale.model=lite", "upscale.neural.sharpness=0.1"]);
}

#[test]
fn rows_follow_other_rows_and_what_is_available() {
    let mut settings = Settings::default();
    let usual = ["upscale.model", "upscale.time_budget_ms", "upscale.preset", "upscale.sharpness", "generate.model"];
    assert_eq!(visible(&settings, &here()), usual);
    settings.set("upscale.model", Value::Choice("attention")).unwrap();
    settings.set("upscale.preset", Value::Choice("custom")).unwrap();
    assert_eq!(visible(&settings, &here())[1..3], ["upscale.preset", "upscale.ratio"]);

    let small = Here { capabilities: Capabilities { max_buffer_bytes: 64 << 20, ..Capabilities::BASELINE }, ..here() };
    for (here, instead) in
        [(small, UpscaleModel::Temporal), (Here { has_motion: false, ..here() }, UpscaleModel::Spatial)]
    {
        assert!(
            here.why_not("upscale.model", "attention").is_some() && here.why_not("upscale.model", "spatial").is_none()
        );
        assert_eq!(visible(&settings, &here), ["upscale.model", "generate.model"]);
        assert_eq!(Choice::new(&settings.upscale_options(&here), &here.capabilities).unwrap().model, instead);
    }
}

#[test]
fn values_are_restored_as_people_type_them_or_refused_by_name() {
    let mut settings = Settings::default();
    for (key, text) in
        [(" Upscale.Lite.Sharpness", " 0,5\r"), ("upscale.model", "\"LITE\""), ("generate.auto.factor", "3")]
    {
        settings.restore(key, text).unwrap();
    }
    assert_eq!(settings.sharpness(), 0.5);
    let before = settings.clone();
    for (key, text, message) in [
        ("upscale.lite.sharpness", "NaN", "upscale.sharpness is NaN; give a number from 0.0 to 1.0"),
        ("upscale.lite.sharpness", "high", "upscale.sharpness is \"high\"; give a number from 0 to 1"),
        ("upscale.best.sharpness", "0", "upscale.model is \"best\"; give one of auto, spatial"),
        ("upscale.sharpness", "0", "key is \"upscale.sharpness\""),
        ("upscale.lite.model", "neural", "key is"),
    ] {
        let found = settings.restore(key, text).unwrap_err().to_string();
        assert!(found.starts_with(message), "{found}");
    }
    assert_eq!(settings, before);
}

/// Numbers of any size, choices and anything else, maybe in quotes.
const SAVED_TEXT: &str =
    r#"[ "']?(-?[0-9]{1,2}([.,][0-9]{1,9}|e-?[0-9]{1,3})?|-?inf|NaN|lite|Neural|dynamic|custom|\PC{0,5})["'\r]?"#;

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn what_is_saved_comes_back_whole_and_always_makes_an_upscaler(clicks in prop::collection::vec((0..CATALOG.len(), 0.0..1.0f32), 0..40)) {
        let (mut settings, mut restored) = (Settings::default(), Settings::default());
        for (row, share) in clicks {
            let value = match CATALOG[row].kind {
                Kind::Choice(choices) => Value::Choice(choices[(share * choices.len() as f32) as usize].0),
                Kind::Number { least, most, .. } => Value::Number(least + share * (most - least)),
            };
            settings.set(CATALOG[row].key, value).unwrap();
        }
        Vec::from_iter(settings.saved()).iter().rev().for_each(|(key, value)| restored.restore(key, &value.to_string()).unwrap());
        prop_assert_eq!(&restored, &settings);
        prop_assert!(Choice::new(&settings.upscale_options(&here()), &here().capabilities).is_ok());
    }

    #[test]
    fn any_saved_text_is_refused_with_no_change_or_makes_an_upscaler(
        lines in prop::collection::vec((0..CATALOG.len(), r"\.|\.(auto|LITE|neural|\PC{0,2})\.", SAVED_TEXT), 0..12),
    ) {
        let (mut settings, mut again) = (Settings::default(), Settings::default());
        for (row, model, text) in lines {
            let before = settings.clone();
            prop_assert!(settings.restore(&CATALOG[row].key.replace('.', &model), &text).is_ok() || settings == before);
        }
        settings.saved().for_each(|(key, value)| again.restore(key, &value.to_string()).unwrap());
        let (Resolution::Fixed(ratio) | Resolution::Dynamic { max_ratio: ratio, .. }) = settings.resolution();
        prop_assert!(again == settings && ratio >= 1.0 && ratio.is_finite() && (0.0..=1.0).contains(&settings.sharpness()));
        prop_assert!(Choice::new(&settings.upscale_options(&here()), &here().capabilities).is_ok());
    }
}
