//! Work that is done off the window's thread, so that no frame waits for it.

use std::thread::{self, JoinHandle};

use crate::content::{Error, Library, Loader, Result, watchlist::Watchlist};

/// Some work under way, or none.
pub struct Job<T>(Option<JoinHandle<T>>);

impl<T> Default for Job<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<T: Send + 'static> Job<T> {
    pub fn start(work: impl FnOnce() -> T + Send + 'static) -> Self {
        let work = || {
            let result = work();
            return_free_memory();
            result
        };
        Self(thread::Builder::new().stack_size(8 << 20).spawn(work).ok())
    }

    pub fn is_running(&self) -> bool {
        self.0.is_some()
    }

    /// Its result, once.
    pub fn finished(&mut self) -> Option<T> {
        let outcome = self.0.take_if(|thread| thread.is_finished())?.join();
        Some(outcome.unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    }
}

/// glibc would keep, for each thread, the most that a map had ever needed while it was built. It can give all that is
/// free back to the system only from its first heap, so call this before there are threads.
pub fn use_one_heap() {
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

/// Makes something from files, and again whenever one of them is saved, made or removed.
pub struct Watcher<T> {
    /// `None` until it has first been made.
    pub files: Option<Watchlist>,
    job: Job<(Result<T>, Watchlist)>,
    cause: Option<String>,
}

impl<T> Default for Watcher<T> {
    fn default() -> Self {
        Self {
            files: None,
            job: Job::default(),
            cause: None,
        }
    }
}

/// What a watcher has made, and the file whose change it was made for.
pub struct Made<T> {
    pub result: std::result::Result<T, Error>,
    pub cause: Option<String>,
}

impl<T: Send + 'static> Watcher<T> {
    pub fn over(files: Watchlist) -> Self {
        Self {
            files: Some(files),
            ..Self::default()
        }
    }

    /// Starts the work if there is need. `make` gives the work itself.
    pub fn look<F>(&mut self, library: &Library, make: impl FnOnce() -> F)
    where
        F: FnOnce(&mut Loader) -> Result<T> + Send + 'static,
    {
        if self.job.is_running() {
            return;
        }
        self.cause = self.files.as_ref().and_then(Watchlist::changed);
        if self.files.is_none() || self.cause.is_some() {
            let (library, work) = (library.clone(), make());
            self.job = Job::start(move || {
                let mut loader = Loader::new(&library);
                (work(&mut loader), loader.dependencies())
            });
        }
    }

    pub fn finished(&mut self) -> Option<Made<T>> {
        let (result, files) = self.job.finished()?;
        self.files = Some(files);
        Some(Made {
            result,
            cause: self.cause.take(),
        })
    }
}
