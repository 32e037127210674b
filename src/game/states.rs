//! Which screen is showing, and which one a race goes back to.

use bevy::prelude::*;

use super::schedule::FrameSet;

/// What is on top of the picture, and so what the controls do.
#[derive(States, Clone, Copy, Debug, PartialEq, Eq, Hash, Reflect)]
pub enum Screen {
    Title,
    Cups,
    Modes,
    /// The maps of one mode.
    Tracks,
    Championship,
    Daily,
    /// The choice between split screen and hot seat.
    Together,
    /// Players take the seats of a split screen.
    Joining,
    /// The list of those who will take turns.
    HotSeat,
    /// The choice of what to race together.
    Series,
    Garage,
    Replays,
    Settings,
    Controls,
    Credits,
    Race,
    Paused,
    Results,
    /// The results of a race together, and the points of a cup.
    Standings,
    /// The scene at the end of a trip.
    Ending,
    Podium,
    Theatre,
    /// The theatre's photo mode.
    Photo,
    /// The list of tracks to edit.
    EditorTracks,
    Editor,
}

impl Screen {
    /// Whether it belongs to a race or a replay that the player has chosen.
    pub(crate) fn is_part_of_a_run(self) -> bool {
        matches!(
            self,
            Self::Race
                | Self::Paused
                | Self::Results
                | Self::Standings
                | Self::Ending
                | Self::Podium
                | Self::Theatre
                | Self::Photo
        )
    }

    /// Whether a race that is being driven waits under it. A replay plays on.
    pub(crate) fn pauses_driving(self) -> bool {
        matches!(self, Self::Paused | Self::Settings | Self::Controls)
    }

    /// Whether no ticks are played under it at all.
    pub(crate) fn stops_time(self) -> bool {
        matches!(self, Self::Editor | Self::Photo) || self.shows_a_set()
    }

    /// Whether it is the theatre or a part of it, where the player controls a replay's time.
    pub(crate) fn is_in_theatre(self) -> bool {
        matches!(self, Self::Theatre | Self::Photo)
    }

    /// Whether its picture is of a set, and not of the session.
    pub(crate) fn shows_a_set(self) -> bool {
        matches!(self, Self::Garage | Self::Ending | Self::Podium)
    }

    /// How far right of centre the picture's subject moves to clear the menu, as a share of the menu's width.
    pub(crate) fn picture_shift(self) -> f32 {
        match self {
            Self::Tracks
            | Self::Cups
            | Self::Series
            | Self::Replays
            | Self::EditorTracks
            | Self::Daily
            | Self::Results
            | Self::Championship => 0.3,
            Self::Garage => 0.2,
            Self::Title => 0.15,
            _ => 0.0,
        }
    }
}

/// The screen that the game opens on.
#[derive(Resource)]
pub(crate) struct FirstScreen(pub Screen);

/// Where the race or the replay was chosen, which leaving it goes back to.
#[derive(Resource, Clone, Copy, Reflect)]
#[reflect(Resource)]
pub(crate) struct ReturnTo {
    pub screen: Screen,
    /// A test drive wins nothing. It goes straight back, in place of the pause menu and the results.
    pub is_test_drive: bool,
}

impl ReturnTo {
    pub fn at(screen: Screen) -> Self {
        Self {
            screen,
            is_test_drive: false,
        }
    }
}

pub(super) fn plugin(app: &mut App) {
    let first_screen = app.world().resource::<FirstScreen>().0;
    app.insert_state(first_screen)
        .register_type_state::<Screen>()
        .insert_resource(ReturnTo::at(Screen::Title));

    // Bevy changes state only before `Update`. That would play a tick after a pause, and show a new race under the
    // old menu for a frame, so it is also done after each set that asks for a change.
    app.add_systems(
        Update,
        (
            apply_transitions
                .after(FrameSet::Load)
                .before(FrameSet::Controls),
            apply_transitions
                .after(FrameSet::Navigate)
                .before(FrameSet::Race),
            apply_transitions
                .after(FrameSet::Results)
                .before(FrameSet::Cameras),
        ),
    );
}

fn apply_transitions(world: &mut World) {
    world.run_schedule(StateTransition);
}
