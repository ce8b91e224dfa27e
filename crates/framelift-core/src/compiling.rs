//! Spreads a plan's pipelines over the processor's cores. A driver takes 0.1 s or more for each that it has not cached.

use std::num::NonZero;
use std::panic::resume_unwind;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use crate::{PipelinePlan, Plan, Result};

/// With this many, the slowest shader sets the time.
const MAX_THREADS: usize = 8;

impl Plan {
    /// Calls `build` for each pipeline that the back end `lacks`, on this thread and on short-lived others, and returns
    /// the results in no order. With fewer than two to build, no thread starts.
    pub fn compile_missing<T: Send>(
        &self,
        lacks: impl Fn(&PipelinePlan) -> bool,
        build: impl Fn(&PipelinePlan) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let (missing, next) = (Vec::from_iter(self.pipelines.iter().filter(|plan| lacks(plan))), AtomicUsize::new(0));
        let work = || -> Result<Vec<T>> {
            std::iter::from_fn(|| missing.get(next.fetch_add(1, Ordering::Relaxed))).map(|plan| build(plan)).collect()
        };
        let threads = thread::available_parallelism().map_or(1, NonZero::get).min(MAX_THREADS).min(missing.len());
        thread::scope(|scope| {
            // The share of a thread that cannot start falls to the others.
            let start = |_| thread::Builder::new().name("shader compiler".into()).spawn_scoped(scope, work).ok();
            let (others, own) = (Vec::from_iter((1..threads).filter_map(start)), work());
            let shares = others.into_iter().map(|other| other.join().unwrap_or_else(|panic| resume_unwind(panic)));
            Ok(shares.chain([own]).collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
        })
    }
}

#[cfg(test)]
mod tests {
    use crate::generate::{GenerateOptions, Generator};
    use crate::{Capabilities, Effect, Error, Format, PipelinePlan, Plan, Size};

    #[test]
    fn each_missing_pipeline_is_built_once_and_any_failure_is_returned() {
        let (options, mut plan) =
            (GenerateOptions::new(Size::new(64, 64), Format::Rgba8Unorm), Plan::new(Capabilities::BASELINE));
        Generator::new(&options, &Capabilities::BASELINE, &mut plan).unwrap();
        let lacks = |plan: &PipelinePlan| !plan.shader.name.starts_with("flow/");
        let mut built = plan.compile_missing(lacks, |plan| Ok(plan.shader.name)).unwrap();
        let mut wanted = Vec::from_iter(plan.pipelines.iter().filter(|plan| lacks(plan)).map(|plan| plan.shader.name));
        built.sort_unstable();
        wanted.sort_unstable();
        assert!(built == wanted && (2..plan.pipelines.len()).contains(&built.len()), "{built:?}");
        for name in wanted {
            let build = |plan: &PipelinePlan| if plan.shader.name == name { Err(Error::DeviceLost) } else { Ok(()) };
            assert_eq!(plan.compile_missing(lacks, build), Err(Error::DeviceLost));
        }
    }
}
