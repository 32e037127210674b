//! Shares out a few large pieces of work, so that no thread falls asleep before the last is done.
//!
//! Rayon lets a thread sleep while it waits, and waking it takes as long as a tenth of a frame.

use std::sync::{Mutex, RwLock};

use rayon::prelude::*;

type Queue<'a, T> = &'a mut (dyn DoubleEndedIterator<Item = T> + Send);

/// Half of the threads take from the front of each queue, and then from the back of the other.
pub fn share_out<T>(queues: [Queue<T>; 2], work: impl Fn(T) + Sync) {
    let (queues, at_work) = (Mutex::new(queues), RwLock::new(()));
    let next = |own: usize| {
        let mut queues = queues.lock().ok()?;
        queues[own].next().or_else(|| queues[1 - own].next_back())
    };
    (0..rayon::current_num_threads())
        .into_par_iter()
        .with_max_len(1)
        .for_each(|thread| {
            let working = at_work.read();
            std::iter::from_fn(|| next(thread % 2)).for_each(&work);
            drop(working);
            while at_work.try_write().is_err() {
                std::thread::yield_now();
            }
        });
}
