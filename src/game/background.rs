//! Background work for the window: tasks that give their memory back, and tasks that repeat when files change.

use std::{
    sync::atomic::{AtomicUsize, Ordering},
    time::Duration,
};

use bevy::{
    prelude::*,
    tasks::{ComputeTaskPool, TaskPoolBuilder, available_parallelism},
    time::common_conditions::on_real_timer,
};

use crate::{
    content::{Library, Loader, Result, watchlist::Watchlist},
    platform::tasks::{self, Task},
};

/// How often watched files are checked for changes.
const POLL_INTERVAL: Duration = Duration::from_millis(200);

/// As much as a main thread has. A frame's scenes are hundreds of kilobytes, and are passed about on the stack.
const SYSTEM_STACK_BYTES: usize = 8 << 20;

/// How many of [`spawn`]'s tasks are running.
static RUNNING: AtomicUsize = AtomicUsize::new(0);

/// Starts the threads that tasks and systems run on. Call it before adding Bevy's plugins, which would start their own.
pub fn start_threads() {
    tasks::start_pool();
    ComputeTaskPool::get_or_init(|| {
        TaskPoolBuilder::new()
            .num_threads(available_parallelism().div_ceil(2))
            .stack_size(SYSTEM_STACK_BYTES)
            .thread_name("Systems".into())
            .build()
    });
}

/// A run condition that holds once in each [`POLL_INTERVAL`].
pub(crate) fn on_poll_interval() -> impl FnMut(Res<Time<Real>>) -> bool + Clone {
    on_real_timer(POLL_INTERVAL)
}

/// Starts a task. When it ends, the memory that it has freed goes back to the system.
pub(crate) fn spawn<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Task<T> {
    Task::spawn(|| {
        RUNNING.fetch_add(1, Ordering::Relaxed);
        let result = work();
        return_free_memory();
        RUNNING.fetch_sub(1, Ordering::Relaxed);
        result
    })
}

/// Whether any task is taking the processor's time.
pub(crate) fn is_busy() -> bool {
    RUNNING.load(Ordering::Relaxed) > 0
}

/// Loads something from files, and again whenever one of them is saved, made or removed.
pub(crate) struct Watcher<T> {
    /// What the last load read or looked for. It is `None` before the first.
    files: Option<Watchlist>,
    task: Task<(Result<T>, Watchlist)>,
    changed_file: Option<String>,
}

/// The outcome of one of a [`Watcher`]'s loads.
pub(crate) struct Reloaded<T> {
    pub result: Result<T>,
    /// The name of the file whose change caused it. It is `None` for the first load.
    pub changed_file: Option<String>,
}

impl<T> Default for Watcher<T> {
    fn default() -> Self {
        Self {
            files: None,
            task: Task::default(),
            changed_file: None,
        }
    }
}

impl<T: Send + 'static> Watcher<T> {
    /// For something that has already been loaded from these files.
    pub fn over(files: Watchlist) -> Self {
        Self {
            files: Some(files),
            ..Self::default()
        }
    }

    /// Starts a load, if there has been none or a file has changed. Only then is `make_load` called.
    pub fn reload_if_changed<F>(&mut self, library: &Library, make_load: impl FnOnce() -> F)
    where
        F: FnOnce(&mut Loader) -> Result<T> + Send + 'static,
    {
        if self.task.is_pending() {
            return;
        }
        self.changed_file = self.files.as_ref().and_then(Watchlist::changed);
        if self.files.is_some() && self.changed_file.is_none() {
            return;
        }

        let library = library.clone();
        let load = make_load();
        self.task = spawn(move || {
            let mut loader = Loader::new(&library);
            let result = load(&mut loader);
            (result, loader.dependencies())
        });
    }

    pub fn is_busy(&self) -> bool {
        self.task.is_pending()
    }

    /// Gives each load's outcome once, when it is ready.
    pub fn poll(&mut self) -> Option<Reloaded<T>> {
        let (result, files) = self.task.poll()?;
        self.files = Some(files);
        Some(Reloaded {
            result,
            changed_file: self.changed_file.take(),
        })
    }
}

/// Makes all threads share one heap. Call it before there are any.
///
/// glibc would keep, for each thread, the most memory that building a map had ever needed on it. It can return all
/// free memory to the system only from its first heap.
pub(crate) fn use_one_heap() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    glibc::mallopt(glibc::M_ARENA_MAX, 1);
}

fn return_free_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    glibc::malloc_trim(0);
}

#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod glibc {
    use std::ffi::c_int;

    pub const M_ARENA_MAX: c_int = -8;

    unsafe extern "C" {
        pub safe fn mallopt(option: c_int, value: c_int) -> c_int;
        pub safe fn malloc_trim(padding: usize) -> c_int;
    }
}
