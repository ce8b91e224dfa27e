use super::{Kind, Setting, Value};

const RATIOS: Kind = Kind::Number { least: 1.0, most: 3.0, step: 0.05 };
const WITH_DYNAMIC: Option<(&str, &[&str])> = Some(("upscale.preset", &["dynamic"]));

/// Every setting, in the order of a menu.
pub static CATALOG: &[Setting] = &[
    Setting {
        key: "upscale.model",
        label: "Upscaler",
        help: "From Spatial on, each gives a better picture and takes more time.",
        kind: Kind::Choice(&[
            ("auto", "Automatic"),
            ("spatial", "Spatial"),
            ("temporal", "Temporal"),
            ("lite", "Lite"),
            ("neural", "Neural"),
            ("attention", "Attention"),
        ]),
        default: Value::Choice("auto"),
        shown_with: None,
    },
    Setting {
        key: "upscale.time_budget_ms",
        label: "Time for upscaling (ms)",
        help: "Picks the best upscaler that is this fast; at 0, the kind of GPU decides.",
        kind: Kind::Number { least: 0.0, most: 20.0, step: 0.25 },
        default: Value::Number(0.0),
        shown_with: Some(("upscale.model", &["auto"])),
    },
    Setting {
        key: "upscale.preset",
        label: "Resolution",
        help: "Rendering fewer pixels is faster, and shows less detail.",
        kind: Kind::Choice(&[
            ("native", "Native"),
            ("quality", "Quality"),
            ("balanced", "Balanced"),
            ("performance", "Performance"),
            ("ultra_performance", "Ultra performance"),
            ("custom", "Custom"),
            ("dynamic", "Dynamic"),
        ]),
        default: Value::Choice("quality"),
        shown_with: None,
    },
    Setting {
        key: "upscale.ratio",
        label: "Ratio",
        help: "The display's width over the rendered width.",
        kind: RATIOS,
        default: Value::Number(1.5),
        shown_with: Some(("upscale.preset", &["custom"])),
    },
    Setting {
        key: "upscale.target_fps",
        label: "Target frame rate",
        help: "The resolution falls as far as it must to render this many frames a second.",
        kind: Kind::Number { least: 20.0, most: 500.0, step: 1.0 },
        default: Value::Number(60.0),
        shown_with: WITH_DYNAMIC,
    },
    Setting {
        key: "upscale.max_ratio",
        label: "Largest ratio",
        help: "The resolution never falls further than this.",
        kind: RATIOS,
        default: Value::Number(2.0),
        shown_with: WITH_DYNAMIC,
    },
    Setting {
        key: "upscale.sharpness",
        label: "Sharpness",
        help: "Raises the contrast of fine detail.",
        kind: Kind::Number { least: 0.0, most: 1.0, step: 0.05 },
        default: Value::Number(0.0),
        shown_with: None,
    },
    Setting {
        key: "generate.model",
        label: "Frame generation",
        help: "Smoother motion, at the price of some delay.",
        kind: Kind::Choice(&[("off", "Off"), ("auto", "Automatic"), ("analytic", "Analytic"), ("neural", "Neural")]),
        default: Value::Choice("off"),
        shown_with: None,
    },
    Setting {
        key: "generate.factor",
        label: "Frames shown for each one rendered",
        help: "Adaptive shows a new picture on every refresh.",
        kind: Kind::Choice(&[("adaptive", "Adaptive"), ("2", "2"), ("3", "3"), ("4", "4")]),
        default: Value::Choice("adaptive"),
        shown_with: Some(("generate.model", &["auto", "analytic", "neural"])),
    },
];
