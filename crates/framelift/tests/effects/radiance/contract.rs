use framelift::radiance::{
    MAX_QUERIES, MAX_TRAINING_SAMPLES, RadianceCache, RadianceFrame, RadianceOptions, RadianceState,
};
use framelift::{
    BufferInfo, Capabilities, Effect, Error, HostImage, ImageInfo, Imports, Plan, Recording, Result, Usage,
};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::rig::{OPTIONS, Rig, assert_all_near, floor, lit_floor};

#[test]
fn counts_over_capacity_are_clamped_and_the_counters_zeroed() {
    let mut rig = Rig::new(OPTIONS);
    let capacity = OPTIONS.max_queries as usize;
    rig.fill(&[lit_floor(0, [2.0; 3]), lit_floor(1, [1e6; 3])].concat(), &floor(2 * OPTIONS.max_queries, 77));
    for count in [OPTIONS.max_training_samples + 1, u32::MAX] {
        rig.frame.buffers.counters.write(&[count, count, 7]).unwrap();
        let results = rig.run();
        assert_all_near(&results[..capacity], [2.0; 3]);
        assert!(results[capacity..].iter().all(|result| *result == [0.0; 4]), "results past the capacity were written");
        assert_eq!(rig.frame.buffers.counters.read().unwrap()[..3], [0, 0, 7]);
    }
}

#[test]
fn only_counted_elements_are_used_and_the_counters_can_be_kept() {
    let mut rig = Rig::new(OPTIONS);
    rig.frame.keep_counters = true;
    rig.fill(&[&lit_floor(0, [2.0; 3])[..1001], &lit_floor(1, [1e6; 3])].concat(), &floor(20, 77));
    rig.frame.buffers.counters.write(&[10, 1001]).unwrap();
    let results = rig.run();
    assert_all_near(&results[..10], [2.0; 3]);
    assert_eq!(results[10..20], [[0.0; 4]; 10]);
    assert_eq!(rig.frame.buffers.counters.read().unwrap()[..2], [10, 1001]);
}

/// A back end with descriptions for buffers, and no images.
#[derive(Clone)]
enum NoImage {}

impl HostImage for NoImage {
    type Buffer = BufferInfo;

    fn info(&self) -> ImageInfo {
        match *self {}
    }
}

fn create(options: &RadianceOptions) -> Result<RadianceCache> {
    RadianceCache::new(options, &Capabilities::BASELINE, &mut Plan::new(Capabilities::BASELINE))
}

/// The field that is refused once `change` has had a valid frame.
fn refused(change: impl FnOnce(&mut RadianceFrame<BufferInfo>)) -> Option<&'static str> {
    let mut identities = 0..;
    let describe = |bytes| BufferInfo { offset: 0, bytes, usage: Usage::STORAGE, identity: identities.next().unwrap() };
    let mut frame = RadianceFrame::new(OPTIONS.buffer_bytes().map(describe), [0.0; 3]);
    change(&mut frame);
    let (mut state, mut imports) = (RadianceState::default(), Imports::<NoImage>::default());
    field_of(create(&OPTIONS).unwrap().record(&mut state, &frame, &mut imports, &mut Recording::default()))
}

fn field_of<T>(result: Result<T>) -> Option<&'static str> {
    result.err().map(|error| match error {
        Error::Invalid { field, .. } => field,
        other => panic!("{other}"),
    })
}

#[test]
fn unfit_buffers_are_refused_by_name() {
    assert_eq!(refused(|_| ()), None);
    assert_eq!(refused(|frame| frame.buffers.counters.bytes = 7), Some("counters"));
    assert_eq!(refused(|frame| frame.buffers.queries.bytes -= 1), Some("queries"));
    assert_eq!(refused(|frame| frame.buffers.results.usage = Usage::TRANSFER_DST), Some("results"));
    assert_eq!(refused(|frame| frame.buffers.training_points.offset = 16), Some("training_points"));
    assert_eq!(refused(|frame| frame.buffers.training_targets.bytes = 0), Some("training_targets"));
    assert_eq!(refused(|frame| frame.buffers.results = frame.buffers.queries), Some("results"));
    assert_eq!(refused(|frame| frame.buffers.queries = frame.buffers.training_points), None);
}

#[test]
fn numbers_that_are_not_finite_or_out_of_range_are_refused_by_name() {
    for wild in [f32::NAN, f32::INFINITY, -1e20] {
        assert_eq!(refused(|frame| frame.camera_position[2] = wild), Some("camera_position"));
        assert_eq!(refused(|frame| frame.tuning.memory_frames = wild), Some("memory_frames"));
        assert_eq!(refused(|frame| frame.tuning.min_cell_size = wild), Some("min_cell_size"));
        assert_eq!(refused(|frame| frame.tuning.cell_angle_rad = wild), Some("cell_angle_rad"));
        assert_eq!(refused(|frame| frame.tuning.max_radiance = wild), Some("max_radiance"));
    }
    for (options, field) in [
        (RadianceOptions::new(0, 1), "max_queries"),
        (RadianceOptions::new(MAX_QUERIES + 1, 1), "max_queries"),
        (RadianceOptions::new(1, 0), "max_training_samples"),
        (RadianceOptions::new(1, MAX_TRAINING_SAMPLES + 1), "max_training_samples"),
        (RadianceOptions { cells: u32::MAX, ..OPTIONS }, "cells"),
    ] {
        assert_eq!(field_of(create(&options)), Some(field));
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn parts_of_one_buffer_are_refused_exactly_when_they_overlap(first in 0..200u64, second in 0..200u64) {
        let bytes = OPTIONS.buffer_bytes().queries;
        let refusal = refused(|frame| {
            frame.buffers.queries.offset = 256 * first;
            frame.buffers.results = BufferInfo { offset: 256 * second, ..frame.buffers.queries };
        });
        prop_assert_eq!(refusal.is_some(), 256 * first < 256 * second + bytes && 256 * second < 256 * first + bytes);
    }
}
