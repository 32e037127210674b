//! Opens and closes the editor, and keeps the session and the autosave up with its track.

use std::sync::Arc;

use bevy::{math::DVec3, prelude::*};

use super::state::{EditorIo, EditorState};
use crate::{
    content::Result,
    game::{
        background::on_poll_interval,
        launch::Launch,
        loading::MapLoader,
        picture::Canvas,
        schedule::FrameSet,
        session::{LoadedCourse, Session},
        states::{FirstScreen, ReturnTo, Screen},
    },
    sim::Setup,
};

/// Blocks are hard to pick in a coarser picture.
const MIN_ROWS: u32 = 720;

/// Opens the track that the command line names, if it asks for the editor. Call it after the game's own `load`.
pub fn load(world: &mut World, launch: &Launch) -> Result<()> {
    if let Launch::Editor { map } = launch {
        let editor = EditorState::open(world.resource(), Some(map))?;
        world.insert_resource(editor);
        world.insert_resource(FirstScreen(Screen::Editor));
    }
    Ok(())
}

pub(super) fn plugin(app: &mut App) {
    app.add_systems(OnEnter(Screen::Editor), enter)
        .add_systems(OnExit(Screen::Editor), restore_resolution)
        .add_systems(
            OnEnter(Screen::EditorTracks),
            close.run_if(resource_exists::<EditorState>),
        )
        .add_systems(
            Update,
            (
                (check_own_draft.run_if(on_poll_interval()), autosave)
                    .chain()
                    .in_set(FrameSet::Load),
                show_track.in_set(FrameSet::Cameras),
            )
                .run_if(is_editing),
        );
}

pub(super) fn is_editing(screen: Res<State<Screen>>, editor: Option<Res<EditorState>>) -> bool {
    *screen == Screen::Editor && editor.is_some()
}

fn enter(mut loader: ResMut<MapLoader>, mut canvas: ResMut<Canvas>) {
    loader.refusal = Some("leave the editor to open this".into());
    canvas.min_rows = MIN_ROWS;
}

fn restore_resolution(mut canvas: ResMut<Canvas>) {
    canvas.min_rows = 0;
}

fn close(
    mut commands: Commands,
    mut loader: ResMut<MapLoader>,
    mut return_to: ResMut<ReturnTo>,
    mut session: ResMut<Session>,
) {
    commands.remove_resource::<EditorState>();
    loader.refusal = None;
    *return_to = ReturnTo::at(Screen::EditorTracks);
    session.retire();
}

fn check_own_draft(mut editor: ResMut<EditorState>) {
    editor.file.check_own_draft();
}

fn autosave(mut editor: ResMut<EditorState>, mut io: EditorIo) {
    if editor.file.is_autosave_due() {
        editor.autosave(&mut io);
    }
}

/// The editor's picture is a session on its track that never starts, seen by the editor's camera.
fn show_track(editor: Res<EditorState>, mut session: ResMut<Session>) {
    let course = &editor.course;
    if !Arc::ptr_eq(session.course(), course) {
        *session = Session::new(LoadedCourse::of(course), Setup::new(course, 0), None);
    }
    session.presentation.camera = Some(editor.orbit.camera(DVec3::ZERO));
}
