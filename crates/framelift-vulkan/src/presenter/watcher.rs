//! A thread for waits on the GPU, which cannot be combined with the presenting thread's sleep.

use std::sync::mpsc::{Sender, channel};
use std::thread::{Builder, JoinHandle};

use framelift_core::{Error, Result};

pub fn spawn(name: &str, work: impl FnOnce() + Send + 'static) -> Result<JoinHandle<()>> {
    Builder::new()
        .name(name.into())
        .spawn(work)
        .map_err(|error| Error::Backend(format!("cannot start {name}: {error}")))
}

type Job = Box<dyn FnOnce() + Send>;

/// Runs jobs in order. Dropping it waits for them.
pub struct Watcher(Option<(Sender<Job>, JoinHandle<()>)>);

impl Watcher {
    pub fn new(name: &str) -> Result<Self> {
        let (jobs, posted) = channel::<Job>();
        Ok(Self(Some((jobs, spawn(name, move || posted.into_iter().for_each(|job| job()))?))))
    }

    pub fn post(&self, job: impl FnOnce() + Send + 'static) {
        let (jobs, _) = self.0.as_ref().expect("only `drop` takes it");
        jobs.send(Box::new(job)).expect("a watcher's job panicked");
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        if let Some((jobs, thread)) = self.0.take() {
            drop(jobs);
            // A panic there has been printed.
            let _ = thread.join();
        }
    }
}
