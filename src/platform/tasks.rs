//! Background work, which no frame waits for.
//!
//! A task runs on Bevy's `AsyncComputeTaskPool`. The renderers draw on rayon's global pool, where a frame would queue
//! behind a task's parallel loops, so each task gets a rayon pool of its own.

use std::{num::NonZero, thread};

use bevy::tasks::{self, AsyncComputeTaskPool, TaskPoolBuilder, futures::check_ready};

/// How many tasks run at once; any more wait their turn.
const MAX_RUNNING: usize = 8;
/// As much as a main thread has, since parsing a deeply nested file needs it.
const STACK_BYTES: usize = 8 << 20;

/// Work that has been started, and its result until that is taken.
///
/// Dropping it cancels work that has not begun. Work that has begun always runs to its end.
pub struct Task<T>(Option<tasks::Task<T>>);

impl<T: Send + 'static> Task<T> {
    pub fn spawn(work: impl FnOnce() -> T + Send + 'static) -> Self {
        let task = start_pool().spawn(async { in_own_rayon_pool(work) });
        Self(Some(task))
    }
}

impl<T> Task<T> {
    /// Gives the result once, when it is ready, and never blocks. If the work panicked, so does this.
    pub fn poll(&mut self) -> Option<T> {
        let result = check_ready(self.0.as_mut()?)?;
        self.0 = None;
        Some(result)
    }

    /// Whether a result has yet to be taken.
    pub fn is_pending(&self) -> bool {
        self.0.is_some()
    }

    /// Lets the work run with nobody waiting for it.
    pub fn detach(self) {
        if let Some(task) = self.0 {
            task.detach();
        }
    }
}

/// No work, and so never a result.
impl<T> Default for Task<T> {
    fn default() -> Self {
        Self(None)
    }
}

/// Starts the threads that tasks run on, unless they have been started.
///
/// Call it before adding Bevy's plugins. They would give the pool a single thread on a small processor, and one long
/// task would then hold up all the others.
pub fn start_pool() -> &'static AsyncComputeTaskPool {
    AsyncComputeTaskPool::get_or_init(|| {
        TaskPoolBuilder::new()
            .num_threads(MAX_RUNNING)
            .stack_size(STACK_BYTES)
            .thread_name("Background".into())
            .build()
    })
}

/// Runs `work` with its parallel loops on threads of their own, which leave one core to the frame.
fn in_own_rayon_pool<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    let cores = thread::available_parallelism().map_or(1, NonZero::get);
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads((cores - 1).max(1))
        .stack_size(STACK_BYTES)
        .build();
    match pool {
        Ok(pool) => pool.install(work),
        // A browser has no threads to give.
        Err(_) => work(),
    }
}
