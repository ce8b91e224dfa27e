//! Each call that can fail does so in turn: there is an error, nothing leaks, and nothing hangs.

use framelift::generate::GenerateModel;
use framelift::upscale::UpscaleModel;
use framelift::{Error, Result};
use framelift_test_display::Fault;

use crate::stage::{SIZE, Stage, take_turn};
use crate::subjects::{Kind, Step};

const STREAM: Kind = Kind::Stream(GenerateModel::Analytic);

/// Creates a subject, plays two frames and drops it. A step that fails is tried again; `errors` gets why it failed.
fn play(stage: &Stage, kind: Kind, errors: &mut Vec<Error>) -> Result<Vec<u8>> {
    fn twice<T>(errors: &mut Vec<Error>, mut work: impl FnMut() -> Result<T>) -> Result<T> {
        work().inspect_err(|error| errors.push(error.clone())).or_else(|_| work())
    }
    let mut subject = kind.create(stage, SIZE).inspect_err(|error| errors.push(error.clone()))?;
    (1..=2).try_for_each(|id| twice(errors, || subject.run(stage, Step::plain(id))))?;
    twice(errors, || subject.picture(stage))
}

/// Returns how many calls failed. Unless `compiles`, another subject lends its pipelines.
fn fail_each_call(stage: &Stage, kind: Kind, fault: Fault, compiles: bool) -> usize {
    let _lender = (!compiles).then(|| kind.create(stage, SIZE).unwrap());
    let (faults, sound) = (&stage.monitor.faults, play(stage, kind, &mut Vec::new()).unwrap());
    stage.settle();
    let before = faults.live();
    let fails = |passing: &usize| {
        let mut errors = Vec::new();
        faults.inject(fault, *passing);
        let picture = play(stage, kind, &mut errors);
        let Some(command) = faults.mend() else { return false };
        let case = format!("{kind:?}, {fault:?} in call {passing}, {command}: {errors:?}");
        assert!(errors.iter().all(|error| fault.explains(error)), "{case}");
        // Dropping asks whether the work is done, and has nobody to tell of a loss.
        assert!(!errors.is_empty() || fault == Fault::DeviceLost, "{case}");
        assert!(picture.is_err() || picture.as_ref() == Ok(&sound), "{case}: the failed frame changed history");
        stage.settle();
        assert_eq!(faults.live(), before, "{case}");
        true
    };
    (0..).take_while(fails).count()
}

fn fail_each_allocation(stage: &Stage, kinds: [Vec<Kind>; 3]) {
    for kind in kinds.concat().into_iter().filter(|kind| !kind.is_auto()) {
        let calls = fail_each_call(stage, kind, Fault::OutOfMemory, false);
        println!("{kind:?}: {calls} calls");
        assert!(calls > 40);
    }
}

#[test]
fn running_out_of_memory_anywhere_is_an_error_and_leaks_nothing() {
    let _turn = take_turn();
    let stage = Stage::vulkan(true);
    // First, while nothing has left pipelines alive.
    let compiling = fail_each_call(&stage, Kind::Sharpen, Fault::OutOfMemory, true);
    assert!(compiling > fail_each_call(&stage, Kind::Sharpen, Fault::OutOfMemory, false));
    fail_each_allocation(&stage, Kind::few());
    assert!(fail_each_call(&stage, STREAM, Fault::OutOfMemoryForGood, false) > 40);
}

#[test]
#[ignore = "slow"]
fn the_same_holds_for_every_effect_and_model() {
    let _turn = take_turn();
    fail_each_allocation(&Stage::vulkan(true), Kind::all());
}

#[test]
fn a_failed_submission_or_a_lost_device_is_an_error_and_leaks_nothing() {
    let _turn = take_turn();
    let stage = Stage::vulkan(false);
    for kind in [Kind::Sharpen, STREAM] {
        assert!(fail_each_call(&stage, kind, Fault::DeviceLost, false) > 4);
        assert!(fail_each_call(&stage, kind, Fault::OutOfMemoryToSubmit, false) >= 2);
    }
}

/// wgpu gets over some failures by itself, and gives the device up after most of the others.
fn fail_each_call_on_wgpu(kind: Kind, fault: Fault) {
    let open = || {
        let stage = Stage::wgpu();
        // wgpu itself panics when these fail for its own uploads.
        stage.monitor.faults.exempt(&[c"vkAllocateCommandBuffers", c"vkBeginCommandBuffer", c"vkEndCommandBuffer"]);
        let sound = play(&stage, kind, &mut Vec::new()).unwrap();
        (stage, sound)
    };
    let ((mut stage, sound), mut refusals) = (open(), 0);
    for passing in 0.. {
        let mut errors = Vec::new();
        stage.monitor.faults.inject(fault, passing);
        let picture = play(&stage, kind, &mut errors);
        let Some(command) = stage.monitor.faults.struck() else { break };
        let case = format!("{kind:?}, {fault:?} in call {passing}, {command}: {errors:?}");
        assert!(errors.iter().all(|error| matches!(error, Error::OutOfMemory(_) | Error::DeviceLost)), "{case}");
        assert!(picture.is_err() || picture.as_ref() == Ok(&sound), "{case}: the picture is wrong");
        refusals += errors.len();
        if stage.gpu.wgpu_device().unwrap().ensure_not_lost().is_err() {
            assert_eq!(kind.create(&stage, SIZE).err(), Some(Error::DeviceLost), "{case}");
            let monitor = stage.monitor.clone();
            (stage, _) = open();
            assert_eq!(monitor.faults.live().bytes, 0, "{case}");
        }
    }
    stage.monitor.faults.mend();
    assert!(refusals > 0);
}

#[test]
fn wgpu_running_out_of_memory_or_losing_the_device_is_an_error() {
    let _turn = take_turn();
    [Fault::OutOfMemory, Fault::DeviceLost].into_iter().for_each(|fault| fail_each_call_on_wgpu(Kind::Sharpen, fault));
}

#[test]
#[ignore = "slow"]
fn wgpu_failing_under_a_learned_model_or_a_stream_is_an_error_too() {
    let _turn = take_turn();
    for kind in [Kind::Upscale(UpscaleModel::Lite), STREAM] {
        [Fault::OutOfMemory, Fault::DeviceLost].into_iter().for_each(|fault| fail_each_call_on_wgpu(kind, fault));
    }
}
