//! The log that bug reports include, and the panics that are only logged.

use std::{
    collections::VecDeque,
    io::{self, Write},
    panic,
    path::Path,
    sync::{Mutex, PoisonError},
};

use bevy::{
    log::{BoxedLayer, tracing_subscriber},
    prelude::*,
};

const MAX_LINES: usize = 400;

/// The newest lines of the log.
static LOG: Mutex<VecDeque<String>> = Mutex::new(VecDeque::new());

pub(crate) fn log(message: &str) {
    let mut lines = LOG.lock().unwrap_or_else(PoisonError::into_inner);
    if lines.len() == MAX_LINES {
        lines.pop_front();
    }
    lines.push_back(message.trim_end().into());
}

/// This does not wait for the lock, which a panicking thread may hold.
pub(crate) fn log_text() -> String {
    match LOG.try_lock() {
        Ok(lines) => lines.iter().flat_map(|line| [line, "\n"]).collect(),
        Err(_) => String::new(),
    }
}

/// A `tracing` layer that copies Bevy's log into this one.
pub(crate) fn log_layer(_: &mut App) -> Option<BoxedLayer> {
    let layer = tracing_subscriber::fmt::layer()
        .with_ansi(false)
        .with_writer(|| LogWriter);
    Some(Box::new(layer))
}

struct LogWriter;

impl Write for LogWriter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        log(&String::from_utf8_lossy(bytes));
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Makes a panic in a library that the game can do without a warning, and keeps it from the crash report.
///
/// `library` is the name of a crate or of a module's folder. Call this from a startup system, so that it wraps every
/// panic hook that a plugin has set.
pub(crate) fn downgrade_panics(library: &'static str, warning: &'static str) {
    let report_crash = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        let file = panic.location().map_or("", |location| location.file());
        if is_source_of(library, Path::new(file)) {
            let cause = panic.payload_as_str().unwrap_or("no cause was given");
            warn!("{warning}: {cause}");
        } else {
            report_crash(panic);
        }
    }));
}

/// Cargo keeps a crate's source in a folder called `NAME-VERSION`.
fn is_source_of(library: &str, file: &Path) -> bool {
    file.iter()
        .filter_map(|folder| folder.to_str()?.strip_prefix(library))
        .any(|rest| rest.is_empty() || rest.starts_with('-'))
}
