//! Bug reports: F12 saves one, and so does a panic.

use std::{
    collections::VecDeque,
    io::Write,
    panic,
    path::{Path, PathBuf},
    sync::{
        Arc, Mutex, PoisonError,
        atomic::{AtomicBool, Ordering},
    },
};

use bevy::{
    log::{BoxedLayer, tracing_subscriber},
    prelude::*,
};

use crate::{
    content::Result,
    game::{Game, Step, job::Job, screen::Canvas},
    store::{report::Report, save},
};

const LOG_LINES: usize = 400;

static LOG: Mutex<VecDeque<String>> = Mutex::new(VecDeque::new());

pub fn plugin(app: &mut App) {
    app.init_resource::<Witness>()
        .add_systems(Update, (keep_up, save_on_key).chain().after(Step::Show));
}

/// The report as it stood after the last whole frame, and the player's folder. A panic can reach nothing else.
#[derive(Resource, Clone, Default)]
struct Witness(Arc<Mutex<Option<(Report, PathBuf)>>>);

pub fn log(message: &str) {
    let mut log = LOG.lock().unwrap_or_else(PoisonError::into_inner);
    let extra = log.len().saturating_sub(LOG_LINES);
    log.drain(..extra);
    log.push_back(message.trim_end().into());
}

fn whole_log() -> String {
    LOG.try_lock()
        .map(|log| log.iter().flat_map(|line| [line, "\n"]).collect())
        .unwrap_or_default()
}

/// Sends Bevy's own log there too.
pub fn log_layer(_: &mut App) -> Option<BoxedLayer> {
    struct Lines;
    impl Write for Lines {
        fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
            log(&String::from_utf8_lossy(bytes));
            Ok(bytes.len())
        }

        fn flush(&mut self) -> std::io::Result<()> {
            Ok(())
        }
    }
    Some(Box::new(
        tracing_subscriber::fmt::layer()
            .with_ansi(false)
            .with_writer(|| Lines),
    ))
}

/// Only the newest inputs are copied.
fn keep_up(game: Game, canvas: Res<Canvas>, witness: Res<Witness>) {
    let (Ok(mut known), Ok(folder)) = (witness.0.lock(), game.player.folder()) else {
        return;
    };
    let (session, size) = (&game.session, [canvas.frame.width, canvas.frame.height]);
    let inputs = &session.inputs()[..session.tick() as usize];
    match &mut *known {
        Some((report, _))
            if Arc::ptr_eq(&report.course, session.course())
                && report.setup == session.show.race.setup
                && !game.player.is_changed()
                && !inputs.is_empty() =>
        {
            report.inputs.truncate(inputs.len());
            report
                .inputs
                .extend_from_slice(&inputs[report.inputs.len()..]);
            report.size = size;
        }
        _ => {
            let own = Path::new(&session.loaded.map);
            let map = own
                .canonicalize()
                .map_or(session.loaded.map.clone(), |path| {
                    path.display().to_string()
                });
            let (course, setup, settings) = (
                session.course().clone(),
                session.show.race.setup.clone(),
                game.player.settings.clone(),
            );
            *known = Some((
                Report {
                    map,
                    course,
                    setup,
                    inputs: inputs.to_vec(),
                    settings,
                    size,
                },
                folder.into(),
            ));
        }
    }
}

fn save_on_key(
    keys: Res<ButtonInput<KeyCode>>,
    (canvas, witness): (Res<Canvas>, Res<Witness>),
    mut game: Game,
    mut job: Local<Job<Result<PathBuf>>>,
) {
    if let Some(folder) = job.finished().and_then(|saved| game.notices.report(saved)) {
        game.notices
            .toast(format!("Saved a report in {}", folder.display()));
    }
    if keys.just_pressed(KeyCode::F12)
        && game.notices.report(game.player.folder()).is_some()
        && let Some((report, home)) = witness.0.lock().ok().and_then(|known| known.clone())
    {
        game.session
            .taint
            .inspect(|taint| log(&format!("In the reported run, {}.", taint.reason())));
        let (folder, screen) = (Report::new_folder(&home), canvas.frame.clone());
        *job = Job::start(move || {
            save(&folder.join("screen.png"), &screen.to_png()?)
                .and(report.save(&folder, &whole_log()))
                .map(|()| folder)
        });
    }
}

pub fn catch_panics(app: &mut App) {
    let (witness, usual, has_begun) = (
        app.world().resource::<Witness>().clone(),
        panic::take_hook(),
        AtomicBool::new(false),
    );
    panic::set_hook(Box::new(move |info| {
        usual(info);
        let Some((report, home)) = witness
            .0
            .try_lock()
            .ok()
            .and_then(|known| known.clone())
            .filter(|_| !has_begun.swap(true, Ordering::SeqCst))
        else {
            return;
        };
        let (folder, log) = (
            Report::new_folder(&home),
            format!(
                "{}{info}\n{}\n",
                whole_log(),
                std::backtrace::Backtrace::force_capture()
            ),
        );
        eprintln!(
            "Overdraw has crashed. Saving a report in {}",
            folder.display()
        );
        // On threads of its own, where a second panic ends only the report, and no pool is stuck behind the first.
        let saving = move || {
            rayon::ThreadPoolBuilder::new()
                .num_threads(1)
                .build()
                .map(|pool| pool.install(|| report.save(&folder, &log)))
        };
        if let Ok(Ok(Err(error))) = std::thread::spawn(saving).join() {
            eprintln!("{error}");
        }
    }));
}
