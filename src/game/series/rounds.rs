//! Starts each race of a series, and scores it when it ends.

use bevy::prelude::*;

use super::party::{Party, Style};
use crate::{
    content::map::MapId,
    game::{
        catalogue::MapCatalogue,
        loading::{LoadRequested, Purpose, RacePlan},
        profile::{Profile, ProfileMut},
        racing::FinishAnnounced,
        schedule::FrameSet,
        session::{RunFinished, Session},
        states::Screen,
    },
    scene::Ghost,
    sim::{
        Rivals, Seat,
        classification::{Competitor, Placing, rank},
        series::Series,
    },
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
    catalogue: Res<MapCatalogue>,
    profile: Res<Profile>,
    mut party: ResMut<Party>,
    mut next_races: MessageWriter<NextRaceRequested>,
) {
    for SeriesRequested { title, maps } in
        requests.read().filter(|request| !request.maps.is_empty())
    {
        let maps = maps.iter().map(MapId::to_string).collect();
        let rivals = match (party.style, profile.settings.rivals) {
            (Style::HotSeat, _) => Rivals::None,
            // A lone player needs somebody to beat.
            (Style::Solo, Rivals::None) => Rivals::Easy,
            (_, rivals) => rivals,
        };
        *party = Party {
            series: Series::new(title.clone(), maps, catalogue.campaign.championship.points),
            rivals,
            // Nobody knows the traffic by heart.
            seed: time.elapsed().as_nanos() as u64,
            ..Party::new(party.players.clone(), party.style)
        };
        next_races.write(NextRaceRequested);
    }
}

fn start_next_race(
    mut party: ResMut<Party>,
    profile: Res<Profile>,
    mut loads: MessageWriter<LoadRequested>,
) {
    let is_rematch = party.is_series_over();
    if party.is_round_over() {
        party.turns.clear();
        if is_rematch {
            party.series.results.clear();
        } else {
            party.series.begin_next_round();
        }
    }

    let series = &party.series;
    let plan = RacePlan {
        // Every turn of a round has the same traffic.
        seed: party.seed.wrapping_add(series.round as u64),
        rivals: party.rivals,
        ghosts: ghosts_of_turns(&party),
        grid: series.grid(),
        is_round: series.maps.len() > 1,
        skips_flyover: is_rematch || !party.turns.is_empty(),
        ..default()
    };
    let purpose = match party.style {
        // Only seed 0 sets records.
        Style::Solo => Purpose::Race(RacePlan {
            seed: 0,
            is_round: true,
            ..plan
        }),
        Style::SplitScreen => Purpose::Contest(party.players.clone(), plan),
        Style::HotSeat => {
            // They take turns in one car, which is the garage's.
            let seat = Seat {
                cars: profile.settings.cars.clone(),
                ..party.players[party.turns.len()].clone()
            };
            Purpose::Contest(vec![seat], plan)
        }
    };
    loads.write(LoadRequested::new(&series.maps[series.round], purpose));
}

/// The leader's comes first, so that splits are measured against it.
fn ghosts_of_turns(party: &Party) -> Vec<Ghost> {
    let mut ghosts = Vec::new();
    for placing in &party.series.results {
        if let Competitor::Player(player) = placing.who
            && let Some(Some(run)) = party.turns.get(player)
        {
            ghosts.push(Ghost {
                label: placing.name.clone(),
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
    mut profile: ProfileMut,
) {
    if finishes.read().count() == 0 {
        return;
    }
    match party.style {
        Style::HotSeat if session.is_contest => score_turn(&session, &mut party),
        Style::SplitScreen if session.is_contest => party.series.results = session.placings.clone(),
        Style::Solo if session.is_scored_round() && !party.is_round_over() => {
            party.series.results = session.placings.clone();
            if party.is_series_over() {
                award_cup(&mut party, &catalogue, &mut profile);
            }
        }
        _ => {}
    }
}

/// The place is saved at the finish, so that nothing is lost by leaving before the podium.
fn award_cup(party: &mut Party, catalogue: &MapCatalogue, profile: &mut ProfileMut) {
    let campaign = &catalogue.campaign;
    let title = &party.series.title;
    let standings = party.series.standings();
    let Some(ahead) = standings
        .iter()
        .position(|total| total.latest.who.is_player())
    else {
        return;
    };

    let cup = campaign.cups.iter().find(|cup| cup.title == *title);
    let prize = cup.and_then(|cup| cup.prize.as_ref());
    let locked_prize = prize.filter(|car| profile.career.lock_on(car, campaign).is_some());
    profile.change_career(|career| career.finish_cup(title, party.rivals, ahead as u32 + 1));
    party.prize = catalogue.title_if_open(locked_prize, &profile.career);
}

fn pass_turn(
    mut session: ResMut<Session>,
    mut party: ResMut<Party>,
    mut next_screen: ResMut<NextState<Screen>>,
) {
    score_turn(&session, &mut party);
    session.retire();
    next_screen.set(Screen::Standings);
}

/// Adds a player's turn, in place of any that they had. One that was passed has no result.
fn score_turn(session: &Session, party: &mut Party) {
    // No two players have the same livery.
    let livery = &session.race().setup.seats[0].livery;
    let Some(player) = party.players.iter().position(|seat| seat.livery == *livery) else {
        return;
    };
    party.turns.truncate(player);
    party.turns.push(session.result.clone());

    let who = Competitor::Player(player);
    let results = &mut party.series.results;
    results.retain(|placing| placing.who < who);
    results.push(Placing {
        who,
        score_or_time: session.result.as_ref().and_then(|run| run.score_or_time()),
        ..Placing::of(session.race().car(0))
    });
    rank(results, session.course().card.measure);
}
