use framelift_core::stream::{Features, Wants};
use framelift_core::{Format, FormatSet, Size};

use crate::mock::{FORMAT, wants};
use crate::open;

#[test]
fn the_offer_lists_colour_formats_and_what_each_allows() {
    let offer = open().1.offer();
    assert_eq!(offer.formats, FormatSet::of(&[FORMAT, Format::Bgra8Unorm, Format::Rgba16Float]));
    assert!(offer.features(FORMAT).contains(Features::DIRECT_OUTPUT | Features::LIMITED_RANGE | Features::GEOMETRY));
    assert!(!offer.features(Format::Bgra8Unorm).intersects(Features::DIRECT_OUTPUT | Features::HDR));
    assert_eq!(offer.features(Format::Rgb10a2Unorm), Features::empty());
}

#[test]
fn the_first_format_with_every_required_feature_wins() {
    let offer = open().1.offer();
    let formats = vec![Format::Rgb10a2Unorm, Format::Bgra8Unorm, FORMAT, Format::Rgba16Float];
    for (required, format) in [
        (Features::empty(), Format::Bgra8Unorm),
        (Features::DIRECT_OUTPUT, FORMAT),
        (Features::HDR, Format::Rgba16Float),
    ] {
        let terms = offer.negotiate(&Wants { formats: formats.clone(), required, ..wants() }).unwrap();
        assert_eq!(terms.options.output_format, format);
    }
}

#[test]
fn a_missing_preferred_feature_is_left_out_and_a_missing_required_one_is_named() {
    let (offer, asked) = (open().1.offer(), Features::HALF_PRECISION | Features::UI_PLANE);
    assert_eq!(offer.negotiate(&Wants { preferred: asked, ..wants() }).unwrap().features, Features::UI_PLANE);
    let error = offer.negotiate(&Wants { required: asked, ..wants() }).unwrap_err().to_string();
    assert!(error.contains("HALF_PRECISION") && !error.contains("UI_PLANE"), "{error}");
}

#[test]
fn geometry_past_the_devices_limits_is_given_up_unless_required() {
    let (gpu, session, _) = open();
    let large = Wants { max_render_size: Some(Size::new(8192, 8192)), preferred: Features::all(), ..wants() };
    assert!(session.offer().negotiate(&large).unwrap().features.contains(Features::GEOMETRY));
    gpu.state().max_buffer_bytes = Some(1 << 20);
    let terms = session.offer().negotiate(&large).unwrap();
    assert!(!terms.features.contains(Features::GEOMETRY) && terms.options.max_render_size.is_none());
    assert!(session.offer().negotiate(&Wants { required: Features::GEOMETRY, ..large }).is_err());
}

#[test]
fn bad_wants_are_refused_by_name() {
    for (wants, words) in [
        (Wants { size: Size::new(0, 4), ..wants() }, "size is 0x4"),
        (Wants { formats: vec![Format::R32Float], ..wants() }, "formats is [R32Float]; include one of"),
        (Wants { formats: Vec::new(), ..wants() }, "formats is []"),
        (Wants { max_outputs: 0, ..wants() }, "max_outputs is 0"),
    ] {
        let error = open().1.open(&wants).err().unwrap().to_string();
        assert!(error.contains(words), "{error}");
    }
}
