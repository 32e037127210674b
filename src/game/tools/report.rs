//! Bug reports: F12 saves one, and so does a panic.

use std::{
    backtrace::Backtrace,
    collections::VecDeque,
    io::{self, Write},
    panic::{self, PanicHookInfo},
    path::{Path, PathBuf},
    sync::{
        Arc, Mutex, PoisonError,
        atomic::{AtomicBool, Ordering},
    },
    thread,
};

use bevy::{
    log::{BoxedLayer, tracing_subscriber},
    prelude::*,
};

use crate::{
    content::Result,
    game::{Step, job::Job, notices::Notices, player::Player, screen::Canvas, session::Session},
    store::{report::Report, save},
};

const MAX_LOG_LINES: usize = 400;

/// The newest lines of the log, which go into a report.
static LOG: Mutex<VecDeque<String>> = Mutex::new(VecDeque::new());

pub fn plugin(app: &mut App) {
    app.init_resource::<CrashContext>().add_systems(
        Update,
        (update_crash_context, save_on_key)
            .chain()
            .after(Step::Show),
    );
}

/// The report as of the last whole frame. It is shared with the panic hook, which cannot reach the
/// ECS world.
#[derive(Resource, Clone, Default)]
struct CrashContext(Arc<Mutex<Option<PendingReport>>>);

impl CrashContext {
    /// This does not wait for the lock, which a panicking thread may hold.
    fn snapshot(&self) -> Option<PendingReport> {
        self.0.try_lock().ok()?.clone()
    }
}

#[derive(Clone)]
struct PendingReport {
    report: Report,
    player_folder: PathBuf,
}

/// Adds a line to the log that reports include.
pub fn log(message: &str) {
    let mut lines = LOG.lock().unwrap_or_else(PoisonError::into_inner);
    if lines.len() == MAX_LOG_LINES {
        lines.pop_front();
    }
    lines.push_back(message.trim_end().into());
}

/// This does not wait for the lock, which a panicking thread may hold.
fn log_text() -> String {
    match LOG.try_lock() {
        Ok(lines) => lines.iter().flat_map(|line| [line, "\n"]).collect(),
        Err(_) => String::new(),
    }
}

/// A `tracing` layer that copies Bevy's log into the reports' log.
pub fn log_layer(_: &mut App) -> Option<BoxedLayer> {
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

/// While one run goes on, only its newest inputs are copied.
fn update_crash_context(
    session: Res<Session>,
    player: Res<Player>,
    canvas: Res<Canvas>,
    context: Res<CrashContext>,
) {
    let Ok(mut pending) = context.0.lock() else {
        return;
    };
    let Ok(player_folder) = player.folder() else {
        return;
    };
    let size = [canvas.frame.width, canvas.frame.height];

    if let Some(PendingReport { report, .. }) = &mut *pending
        && Arc::ptr_eq(&report.course, session.course())
        && report.setup == session.show.race.setup
        && !player.is_changed()
        && session.tick() > 0
    {
        // A rewind leaves fewer inputs than the report has.
        for (known, inputs) in report.inputs.iter_mut().zip(session.inputs_so_far()) {
            known.truncate(inputs.len());
            known.extend_from_slice(&inputs[known.len()..]);
        }
        report.size = size;
        return;
    }

    *pending = Some(PendingReport {
        report: Report {
            map: absolute_map_name(&session.loaded.map),
            course: session.course().clone(),
            setup: session.show.race.setup.clone(),
            inputs: session.inputs_so_far().map(<[_]>::to_vec).collect(),
            settings: player.settings.clone(),
            size,
        },
        player_folder: player_folder.into(),
    });
}

/// Makes a map's path absolute, so that it works from the report's folder. `MODE/NAME` is kept.
fn absolute_map_name(map: &str) -> String {
    match Path::new(map).canonicalize() {
        Ok(path) => path.display().to_string(),
        Err(_) => map.to_owned(),
    }
}

fn save_on_key(
    keys: Res<ButtonInput<KeyCode>>,
    session: Res<Session>,
    player: Res<Player>,
    canvas: Res<Canvas>,
    context: Res<CrashContext>,
    mut notices: ResMut<Notices>,
    mut job: Local<Job<Result<PathBuf>>>,
) {
    match job.finished() {
        Some(Ok(folder)) => notices.toast(format!("Saved a report in {}", folder.display())),
        Some(Err(error)) => notices.complain(&error),
        None => {}
    }

    if !keys.just_pressed(KeyCode::F12) {
        return;
    }
    if let Err(error) = player.folder() {
        notices.complain(&error);
        return;
    }
    let Some(pending) = context.snapshot() else {
        return;
    };

    if let Some(taint) = session.taint {
        log(&format!("In the reported run, {}.", taint.reason()));
    }
    let folder = Report::new_folder(&pending.player_folder);
    let screenshot = canvas.frame.clone();
    *job = Job::start(move || {
        // The report is still worth saving if the screenshot cannot be.
        let screenshot_saved = save(&folder.join("screen.png"), &screenshot.to_png()?);
        let report_saved = pending.report.save(&folder, &log_text());
        screenshot_saved?;
        report_saved?;
        Ok(folder)
    });
}

/// Makes the first panic save a report.
pub fn catch_panics(app: &mut App) {
    let context = app.world().resource::<CrashContext>().clone();
    let print_panic = panic::take_hook();
    let has_reported = AtomicBool::new(false);

    panic::set_hook(Box::new(move |panic| {
        print_panic(panic);
        if let Some(pending) = context.snapshot()
            && !has_reported.swap(true, Ordering::SeqCst)
        {
            save_crash_report(pending, panic);
        }
    }));
}

fn save_crash_report(pending: PendingReport, panic: &PanicHookInfo) {
    let folder = Report::new_folder(&pending.player_folder);
    let log = format!("{}{panic}\n{}\n", log_text(), Backtrace::force_capture());
    eprintln!(
        "Overdraw has crashed. Saving a report in {}",
        folder.display()
    );

    // Saving runs the race again, which may panic again, and the global thread pool may be stuck
    // on the first panic. So it gets a thread and a pool of its own.
    let saving = thread::spawn(move || {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build();
        if let Ok(pool) = pool
            && let Err(error) = pool.install(|| pending.report.save(&folder, &log))
        {
            eprintln!("{error}");
        }
    });
    // A second panic has printed its own message.
    _ = saving.join();
}
