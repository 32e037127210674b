//! Starts each race of a series, and scores it when it ends.

use bevy::prelude::*;

use super::{
    party::Party,
    series::{Series, Turn},
};
use crate::{
    content::map::MapId,
    game::{
        catalogue::MapCatalogue,
        loading::{LoadRequested, Purpose},
        profile::Profile,
        racing::FinishAnnounced,
        schedule::FrameSet,
        session::{RunFinished, Session},
        states::Screen,
    },
    scene::Ghost,
    sim::Rivals,
};

pub(super) fn plugin(app: &mut App) {
    app.add_message::<SeriesRequested>()
        .add_message::<NextRaceRequested>()
        .add_message::<TurnPassed>()
        .add_systems(
            Update,
            (
                (
                    start_series,
                    start_next_race.run_if(on_message::<NextRaceRequested>),
                )
                    .chain()
                    .before(FrameSet::Load),
                (score_finish, pass_turn.run_if(on_message::<TurnPassed>))
                    .after(FinishAnnounced)
                    .in_set(FrameSet::Results),
            )
                .run_if(resource_exists::<Party>),
        );
}

#[derive(Message)]
pub(crate) struct SeriesRequested {
    pub title: String,
    pub maps: Vec<MapId>,
}

/// Starts the first race that has no result yet. After the last, it starts that round again.
#[derive(Message)]
pub(crate) struct NextRaceRequested;

/// The player at the hot seat gives up.
#[derive(Message)]
pub(crate) struct TurnPassed;

fn start_series(
    mut requests: MessageReader<SeriesRequested>,
    time: Res<Time<Real>>,
    mut party: ResMut<Party>,
    mut next_races: MessageWriter<NextRaceRequested>,
) {
    for SeriesRequested { title, maps } in
        requests.read().filter(|request| !request.maps.is_empty())
    {
        let maps = maps.iter().map(MapId::to_string).collect();
        // Nobody knows the traffic by heart.
        let seed = time.elapsed().as_nanos() as u64;
        party.series = Series::new(title.clone(), maps, seed);
        next_races.write(NextRaceRequested);
    }
}

fn start_next_race(
    mut party: ResMut<Party>,
    profile: Res<Profile>,
    mut loads: MessageWriter<LoadRequested>,
) {
    if party.is_series_over() {
        party.series.forget_round();
    } else if party.is_round_over() {
        party.series.begin_next_round();
    }

    let series = &party.series;
    let seed = series.round_seed();
    let purpose = if party.takes_turns {
        Purpose::Contest {
            seats: vec![party.players[series.turns.len()].clone()],
            seed,
            rivals: Rivals::None,
            ghosts: ghosts_of_turns(series),
        }
    } else {
        Purpose::Contest {
            seats: party.players.clone(),
            seed,
            rivals: profile.settings.rivals,
            ghosts: Vec::new(),
        }
    };
    loads.write(LoadRequested::new(&series.maps[series.round], purpose));
}

/// The leader's comes first, so that splits are measured against it.
fn ghosts_of_turns(series: &Series) -> Vec<Ghost> {
    let mut ghosts = Vec::new();
    for result in &series.results {
        if let Some(player) = result.player
            && let Some(run) = &series.turns[player].run
        {
            ghosts.push(Ghost {
                label: result.name.clone(),
                run: run.clone(),
            });
        }
    }
    ghosts
}

fn score_finish(
    mut finishes: MessageReader<RunFinished>,
    session: Res<Session>,
    catalogue: Res<MapCatalogue>,
    mut party: ResMut<Party>,
) {
    if finishes.read().count() > 0 && session.is_contest {
        score(&session, &catalogue, &mut party);
    }
}

fn pass_turn(
    mut session: ResMut<Session>,
    catalogue: Res<MapCatalogue>,
    mut party: ResMut<Party>,
    mut next_screen: ResMut<NextState<Screen>>,
) {
    score(&session, &catalogue, &mut party);
    session.retire();
    next_screen.set(Screen::Standings);
}

fn score(session: &Session, catalogue: &MapCatalogue, party: &mut Party) {
    let table = catalogue.campaign.championship.points;
    let race = session.race();
    if !party.takes_turns {
        party.series.score_race(race, table);
        return;
    }

    // No two players have the same livery, so no two seats are equal.
    if let Some(player) = party
        .players
        .iter()
        .position(|seat| *seat == race.setup.seats[0])
    {
        let car = race.car(0);
        let turn = Turn {
            name: car.name().into(),
            colour: car.livery().colours[0],
            run: session.result.clone(),
        };
        // Places earn nothing until everybody has had a turn.
        let is_last_turn = player + 1 == party.players.len();
        let table = if is_last_turn {
            table
        } else {
            Default::default()
        };
        party
            .series
            .score_turn(player, turn, race.course.card.measure, table);
    }
}
