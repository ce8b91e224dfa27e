//! Which model `Auto` picks, with no GPU.

use framelift::upscale::UpscaleModel::{self, Attention, Lite, Neural, Spatial, Temporal};
use framelift::upscale::{Choice, Reason, TimeBudget, UpscaleOptions, Upscaler};
use framelift::{Capabilities, DeviceClass, Effect, FastPaths, Plan, Size};

const MATRICES: FastPaths = FastPaths::MATRICES_16.union(FastPaths::F16);
const DOT_PRODUCTS: FastPaths = FastPaths::DOT_PRODUCTS.union(FastPaths::SUBGROUPS);

fn device(class: DeviceClass, fast_paths: FastPaths) -> Capabilities {
    Capabilities { class, fast_paths, ..Capabilities::BASELINE }
}

fn usual() -> UpscaleOptions {
    UpscaleOptions::new(Size::new(3840, 2160))
}

#[test]
fn the_class_and_the_enabled_features_decide() {
    let said = [
        (DeviceClass::Discrete, MATRICES),
        (DeviceClass::Discrete, DOT_PRODUCTS | FastPaths::MATRICES_16),
        (DeviceClass::Integrated, DOT_PRODUCTS),
        (DeviceClass::Discrete, FastPaths::F16),
        (DeviceClass::Software, MATRICES),
    ]
    .map(|(class, paths)| Choice::new(&usual(), &device(class, paths)).unwrap().to_string());
    let expected = [
        "neural on cooperative matrices, which suits a graphics card",
        "neural on packed dot products, which suits a graphics card",
        "lite on packed dot products, which suits an integrated GPU",
        "temporal, since neither packed dot products nor matrices are enabled",
        "temporal, which suits a software driver",
    ];
    assert_eq!(said, expected);
}

#[test]
fn a_shrinking_budget_goes_through_every_model_down_to_spatial() {
    let within = |ms, debug_views| {
        let options =
            UpscaleOptions { time_budget: Some(TimeBudget { ms, temporal_ms: Some(1.0) }), debug_views, ..usual() };
        Choice::new(&options, &device(DeviceClass::Discrete, MATRICES))
    };
    let mut models: Vec<UpscaleModel> =
        (1..100).map(|tenths| within(0.1 * tenths as f32, false).unwrap().model).collect();
    models.dedup();
    assert_eq!(models, [Spatial, Temporal, Lite, Neural, Attention]);
    assert_eq!(within(0.1, true).unwrap().model, Temporal);
    assert!(within(f32::NAN, false).unwrap_err().to_string().starts_with("time_budget is NaN"));
}

#[test]
fn a_model_that_does_not_fit_gives_way_unless_it_was_named() {
    let small = Capabilities { max_buffer_bytes: 16 << 20, ..device(DeviceClass::Discrete, MATRICES) };
    let create = |model| {
        let mut plan = Plan::new(small);
        Upscaler::new(&UpscaleOptions { model, ..usual() }, &small, &mut plan)
            .and_then(|it| plan.validate().map(|()| it.choice()))
    };
    let choice = create(UpscaleModel::Auto).unwrap();
    assert_eq!((choice.model, choice.reason), (Lite, Reason::TooLarge(Neural)));
    assert!(create(Neural).unwrap_err().to_string().contains("the device binds at most"));
}

#[test]
fn weights_pick_their_model_and_refuse_another() {
    let with = |model| {
        Choice::new(
            &UpscaleOptions { model, weights: Attention.built_in_weights(), ..usual() },
            &Capabilities::BASELINE,
        )
    };
    assert_eq!(with(UpscaleModel::Auto).unwrap().model, Attention);
    for other in [Spatial, Temporal, Neural] {
        assert!(with(other).unwrap_err().to_string().starts_with("weights is for upscale attention; give weights for"));
    }
}
