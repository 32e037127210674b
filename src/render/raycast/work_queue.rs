//! Runs a few large jobs on all of Rayon's threads, without letting any of them go to sleep.
//!
//! Rayon parks a thread that has no work, and waking it can take a tenth of a frame. So here, a
//! thread that finds no job left spins until the others have finished theirs.

use std::sync::{Mutex, RwLock};

use rayon::prelude::*;

type Queue<'a, T> = &'a mut (dyn DoubleEndedIterator<Item = T> + Send);

/// Calls `run` for every job in two queues. Half of the threads serve each queue from its front.
/// When that is empty, they steal from the back of the other.
pub fn run_on_all_threads<T>(queues: [Queue<T>; 2], run: impl Fn(T) + Sync) {
    let queues = Mutex::new(queues);
    let next_job = |own: usize| {
        let mut queues = queues.lock().ok()?;
        queues[own].next().or_else(|| queues[1 - own].next_back())
    };
    // Each busy thread holds a read lock, so a write lock can be taken only when all are done.
    // Unlike a counter, the lock is also released if a job panics.
    let busy = RwLock::new(());

    let threads = (0..rayon::current_num_threads()).into_par_iter();
    threads.with_max_len(1).for_each(|thread| {
        let busy_guard = busy.read();
        while let Some(job) = next_job(thread % 2) {
            run(job);
        }
        drop(busy_guard);

        while busy.try_write().is_err() {
            std::thread::yield_now();
        }
    });
}
