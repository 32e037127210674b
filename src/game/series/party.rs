//! Those who are racing a series.

use std::sync::Arc;

use bevy::prelude::*;

use crate::{
    game::{catalogue::MapCatalogue, controls::Seating, session::Session, states::Screen},
    sim::{Rivals, Seat, replay::Replay, series::Series},
};

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Startup, gather_from_command_line)
        .add_systems(OnEnter(Screen::Title), disband);
}

/// It exists from when the players have all joined, or a lone player has begun a cup, until they go back to the title.
#[derive(Resource, Reflect)]
#[reflect(Component, from_reflect = false)]
pub struct Party {
    #[reflect(ignore)]
    pub players: Vec<Seat>,
    pub style: Style,
    /// The one that is being raced, or that was raced last.
    #[reflect(ignore)]
    pub series: Series,
    /// Its rivals, which stay the same for all of it.
    #[reflect(ignore)]
    pub(super) rivals: Rivals,
    pub(super) seed: u64,
    /// At a hot seat, the run of each turn of this round. A turn that was passed has none.
    #[reflect(ignore)]
    pub(super) turns: Vec<Option<Arc<Replay>>>,
    /// The title of the car that the series has opened.
    pub(super) prize: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
pub enum Style {
    /// One player, whose races count for records and medals too.
    Solo,
    SplitScreen,
    HotSeat,
}

impl Party {
    pub(crate) fn new(players: Vec<Seat>, style: Style) -> Self {
        Self {
            players,
            style,
            series: Series::default(),
            rivals: Rivals::None,
            seed: 0,
            turns: Vec::new(),
            prize: None,
        }
    }

    pub(crate) fn takes_turns(&self) -> bool {
        self.style == Style::HotSeat
    }

    /// Whether the map that is being raced has had everybody's go.
    pub(super) fn is_round_over(&self) -> bool {
        if self.takes_turns() {
            self.turns.len() >= self.players.len()
        } else {
            !self.series.results.is_empty()
        }
    }

    pub(super) fn is_series_over(&self) -> bool {
        self.is_round_over() && self.series.is_last_round()
    }

    pub(crate) fn has_unfinished_series(&self) -> bool {
        let has_several_goes = self.takes_turns() || self.series.maps.len() > 1;
        has_several_goes && !self.series.maps.is_empty() && !self.is_series_over()
    }

    /// The round that is to be raced next, from 1.
    pub(crate) fn next_round(&self) -> usize {
        self.series.round + 1 + usize::from(self.is_round_over())
    }
}

/// `play --players` starts a race before anybody has joined.
fn gather_from_command_line(
    mut commands: Commands,
    session: Res<Session>,
    catalogue: Res<MapCatalogue>,
) {
    if session.is_contest {
        let setup = &session.race().setup;
        let title = session.course().card.title.clone();
        let table = catalogue.campaign.championship.points;
        commands.insert_resource(Seating::provisional(setup.seats.len()));
        commands.insert_resource(Party {
            series: Series::new(title, vec![session.loaded.map.clone()], table),
            rivals: setup.rivals,
            seed: setup.seed,
            ..Party::new(setup.seats.clone(), Style::SplitScreen)
        });
    }
}

fn disband(mut commands: Commands) {
    commands.remove_resource::<Party>();
    commands.insert_resource(Seating::default());
}
