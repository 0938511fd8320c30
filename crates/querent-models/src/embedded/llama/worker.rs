//! A thread that owns a model and takes jobs.

use std::io;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::{Builder, JoinHandle};

/// Dropping it waits for the thread, even during a load, since llama.cpp may crash if the process
/// exits under it.
pub(super) struct Worker<Job> {
    jobs: Option<Sender<Job>>,
    thread: Option<JoinHandle<()>>,
}

impl<Job: Send + 'static> Worker<Job> {
    /// `serve` must return once its inbox is closed.
    pub fn spawn(
        builder: Builder,
        serve: impl FnOnce(Receiver<Job>) + Send + 'static,
    ) -> io::Result<Self> {
        let (jobs, inbox) = mpsc::channel();
        let thread = builder.spawn(move || serve(inbox))?;
        Ok(Self { jobs: Some(jobs), thread: Some(thread) })
    }

    /// If the thread has ended, the job is dropped, which closes the channel for its reply.
    pub fn send(&self, job: Job) {
        if let Some(jobs) = &self.jobs {
            let _ = jobs.send(job);
        }
    }
}

impl<Job> Drop for Worker<Job> {
    fn drop(&mut self) {
        self.jobs = None;
        if let Some(thread) = self.thread.take() {
            let _ = thread.join();
        }
    }
}
