//! Bug reports: F12 saves one, and so does a panic.

use std::{
    backtrace::Backtrace,
    mem,
    panic::{self, PanicHookInfo},
    path::{Path, PathBuf},
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, Ordering},
    },
    thread,
};

use bevy::prelude::*;

use super::{
    background,
    logging::{log, log_text},
    notices::Notices,
    picture::Canvas,
    profile::Profile,
    schedule::FrameSet,
    session::Session,
};
use crate::{
    content::{Result, name::one_line},
    platform::{files, tasks::Task},
    store::{report::Report, save},
};

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<CrashContext>().add_systems(
        Update,
        (update_crash_context, save_on_key)
            .chain()
            .after(FrameSet::Present),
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

/// While one run goes on, only its newest inputs are copied.
fn update_crash_context(
    session: Res<Session>,
    profile: Res<Profile>,
    canvas: Res<Canvas>,
    context: Res<CrashContext>,
) {
    let Ok(mut pending) = context.0.lock() else {
        return;
    };
    let Ok(player_folder) = profile.folder() else {
        return;
    };
    let size = canvas.frame.size.to_array().map(|side| side as usize);
    let quality = canvas.renderer.look.drawn_quality();

    if let Some(PendingReport { report, .. }) = &mut *pending
        && Arc::ptr_eq(&report.course, session.course())
        && report.setup == session.race().setup
        && !profile.is_changed()
        && session.tick() > 0
    {
        // A rewind leaves fewer inputs than the report has.
        for (known, inputs) in report.inputs.iter_mut().zip(session.inputs_so_far()) {
            known.truncate(inputs.len());
            known.extend_from_slice(&inputs[known.len()..]);
        }
        report.size = size;
        report.quality = quality;
        return;
    }

    *pending = Some(PendingReport {
        report: Report {
            map: absolute_map_name(&session.loaded.map),
            course: session.course().clone(),
            setup: session.race().setup.clone(),
            inputs: session.inputs_so_far().map(<[_]>::to_vec).collect(),
            settings: profile.settings.clone(),
            size,
            quality,
        },
        player_folder: player_folder.into(),
    });
}

/// Makes a map's path absolute, so that it works from the report's folder. `MODE/NAME` is kept.
fn absolute_map_name(map: &str) -> String {
    let path = Path::new(map);
    match files::resolve(path) {
        Ok(resolved) if files::is_file(path) => resolved.display().to_string(),
        _ => map.to_owned(),
    }
}

fn save_on_key(
    keys: Res<ButtonInput<KeyCode>>,
    session: Res<Session>,
    profile: Res<Profile>,
    canvas: Res<Canvas>,
    context: Res<CrashContext>,
    mut notices: ResMut<Notices>,
    mut saving: Local<Task<Result<PathBuf>>>,
) {
    match saving.poll() {
        Some(Ok(folder)) => notices.toast(format!("Saved a report in {}", folder.display())),
        Some(Err(error)) => notices.error(&error),
        None => {}
    }

    if !keys.just_pressed(KeyCode::F12) {
        return;
    }
    if let Err(error) = profile.folder() {
        notices.error(&error);
        return;
    }
    let Some(pending) = context.snapshot() else {
        return;
    };

    if let Some(taint) = session.taint {
        log(&format!("In the reported run, {}.", taint.reason()));
    }
    let folder = Report::new_folder(&pending.player_folder);
    let screenshot = canvas.frame.to_image();
    let task = background::spawn(move || {
        // The report is still worth saving if the screenshot cannot be.
        let screenshot_saved = save(&folder.join("screen.png"), &screenshot.to_png()?);
        let report_saved = pending.report.save(&folder, &log_text());
        screenshot_saved?;
        report_saved?;
        Ok(folder)
    });
    // An earlier report is still saved.
    mem::replace(&mut *saving, task).detach();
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
        one_line(&folder.display().to_string())
    );

    // Saving runs the race again, which may panic again, and the global thread pool may be stuck
    // on the first panic. So it gets a thread and a pool of its own.
    let saving = thread::spawn(move || {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build();
        if let Ok(pool) = pool
            && let Err(error) = pool.install(|| pending.report.save(&folder, &log))
        {
            eprintln!("{}", one_line(&error.to_string()));
        }
    });
    // A second panic has printed its own message.
    _ = saving.join();
}
