//! The two ways to show that a track can be finished: a test drive, and the solver.

use std::{ops::ControlFlow, sync::Arc};

use bevy::prelude::*;

use super::{
    lifecycle::is_editing,
    proofs::{self, Prover},
    state::{Dialog, EditorIo, EditorState, Scenery, Solver, build},
};
use crate::{
    content::{
        medals::{Measure, Medals},
        stunt::map::Start,
    },
    game::{
        background,
        notices::Notices,
        profile::Profile,
        racing::FinishAnnounced,
        schedule::FrameSet,
        session::{LoadedCourse, RunFinished, Session},
        states::{ReturnTo, Screen},
    },
    platform::clock::Instant,
    sim::{Setup, driver, replay::Replay},
};

pub(super) const SOLVER_SECONDS: f32 = 30.0;

pub(super) fn plugin(app: &mut App) {
    app.add_message::<TestDriveRequested>()
        .init_resource::<LastTestDrive>()
        .add_systems(
            Update,
            (
                (start_test_drive.pipe(enter_race), receive_solution)
                    .run_if(is_editing)
                    .in_set(FrameSet::Navigate),
                keep_finished_drive
                    .after(FinishAnnounced)
                    .in_set(FrameSet::Results),
            ),
        );
}

#[derive(Message, Clone, Copy, Default, PartialEq)]
pub(super) enum TestDriveRequested {
    /// Only this can validate the track.
    #[default]
    FromStart,
    FromCursor,
}

#[derive(Resource, Default)]
struct LastTestDrive(TestDriveRequested);

/// Gives the session for a test drive, if one has been asked for and the track builds.
fn start_test_drive(
    mut requests: MessageReader<TestDriveRequested>,
    mut last: ResMut<LastTestDrive>,
    mut editor: ResMut<EditorState>,
    mut io: EditorIo,
) -> Option<Session> {
    let request = *requests.read().last()?;
    let mut map = editor.map().clone();
    if request == TestDriveRequested::FromCursor {
        map.start = Some(Start {
            at: editor.cursor.into(),
            facing: editor.brush.transform.facing,
            flip: false,
        });
    }
    let course = io
        .notices
        .report(build(&io.profile, &editor.file, &map, Scenery::Built))?;

    last.0 = request;
    editor.autosave(&mut io);
    Some(Session::new(
        LoadedCourse::of(&course),
        Setup::new(&course, 0),
        None,
    ))
}

fn enter_race(
    In(test_drive): In<Option<Session>>,
    mut session: ResMut<Session>,
    mut return_to: ResMut<ReturnTo>,
    mut next_screen: ResMut<NextState<Screen>>,
) {
    if let Some(test_drive) = test_drive {
        *session = test_drive;
        *return_to = ReturnTo {
            screen: Screen::Editor,
            is_test_drive: true,
        };
        next_screen.set(Screen::Race);
    }
}

/// Keeps a drive from the start as soon as it finishes, since a restart may follow at once.
fn keep_finished_drive(
    mut finishes: MessageReader<RunFinished>,
    last: Res<LastTestDrive>,
    session: Res<Session>,
    profile: Res<Profile>,
    editor: Option<ResMut<EditorState>>,
    mut notices: ResMut<Notices>,
) {
    let (Some(RunFinished { run }), Some(mut editor)) = (finishes.read().last(), editor) else {
        return;
    };
    if last.0 != TestDriveRequested::FromStart {
        return;
    }

    if session.is_replayable() {
        let archived = run
            .to_bytes()
            .and_then(|bytes| proofs::archive(&profile, &editor.file.name, editor.map(), &bytes));
        notices.report(archived);
    }
    if session.taint.is_none()
        && let Some(time_ms) = run.solo().finish_ms
    {
        let medals = Medals::from_good_run(Measure::Time, time_ms.into());
        editor.dialog = Some(Dialog::UseMedals(medals));
        add_proof(&mut editor, run.clone(), Prover::Author);
    }
}

/// The search stops at the first run that finishes.
pub(super) fn start_solver(editor: &mut EditorState) {
    let course = editor.course.clone();
    let started = Instant::now();
    let should_stop = move |best: Option<u32>| {
        if best.is_some() || started.elapsed().as_secs_f32() > SOLVER_SECONDS {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    };
    let task = background::spawn(move || driver::solve(&course, 0, None, should_stop));
    editor.solver = Some(Solver { task, started });
}

fn receive_solution(mut editor: ResMut<EditorState>, mut notices: ResMut<Notices>) {
    let Some(solution) = editor.solver.as_mut().and_then(|solver| solver.task.poll()) else {
        return;
    };
    editor.solver = None;
    let Some(run) = solution else {
        notices.toast(format!(
            "The solver found no way to the finish in {SOLVER_SECONDS} s."
        ));
        return;
    };

    let time = Measure::Time.show(run.solo().finish_ms.unwrap_or_default());
    add_proof(&mut editor, run.into(), Prover::Solver);
    let outcome = match editor.valid_proof().map(|proof| proof.prover) {
        Some(Prover::Author) => "The author's run stays.",
        Some(Prover::Solver) => "Drive it yourself to set its medals.",
        None => "The track has changed since it began.",
    };
    notices.toast(format!(
        "The solver has finished the track in {time}. {outcome}"
    ));
}

/// There is something to save only if the run is the one that now validates the track.
fn add_proof(editor: &mut EditorState, run: Arc<Replay>, prover: Prover) {
    editor.proofs.add(run.clone(), prover);
    if editor
        .valid_proof()
        .is_some_and(|best| Arc::ptr_eq(&best.run, &run))
    {
        editor.file.note_change();
    }
}
