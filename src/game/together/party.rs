//! The players who have sat down together.

use bevy::prelude::*;

use super::series::Series;
use crate::{
    game::{controls::Seating, session::Session, states::Screen},
    sim::Seat,
};

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Startup, gather_from_command_line)
        .add_systems(OnEnter(Screen::Title), disband);
}

/// It exists from when they have all joined until they go back to the title.
#[derive(Resource, Reflect)]
#[reflect(Component, from_reflect = false)]
pub struct Party {
    #[reflect(ignore)]
    pub players: Vec<Seat>,
    /// Whether they share a hot seat, and not a split screen.
    pub takes_turns: bool,
    /// The one that is being raced, or that was raced last.
    #[reflect(ignore)]
    pub series: Series,
}

impl Party {
    pub(super) fn new(players: Vec<Seat>, takes_turns: bool) -> Self {
        Self {
            players,
            takes_turns,
            series: Series::default(),
        }
    }

    /// Whether the map that is being raced has had everybody's go.
    pub(super) fn is_round_over(&self) -> bool {
        let goes = if self.takes_turns {
            self.players.len()
        } else {
            1
        };
        self.series.goes_finished() >= goes
    }

    pub(super) fn is_series_over(&self) -> bool {
        self.is_round_over() && self.series.is_last_round()
    }

    pub(crate) fn has_unfinished_series(&self) -> bool {
        let has_several_goes = self.takes_turns || self.series.maps.len() > 1;
        has_several_goes && !self.series.maps.is_empty() && !self.is_series_over()
    }
}

/// `play --players` starts a race before anybody has joined.
fn gather_from_command_line(mut commands: Commands, session: Res<Session>) {
    if session.is_contest {
        let setup = &session.race().setup;
        let title = session.course().card.title.clone();
        commands.insert_resource(Seating::provisional(setup.seats.len()));
        commands.insert_resource(Party {
            series: Series::new(title, vec![session.loaded.map.clone()], setup.seed),
            ..Party::new(setup.seats.clone(), false)
        });
    }
}

fn disband(mut commands: Commands) {
    commands.remove_resource::<Party>();
    commands.insert_resource(Seating::default());
}
