//! Makes the [`Verdict`] on each [`RunFinished`], and saves the record, the medal and the championship's points.

use std::{path::Path, sync::Arc};

use bevy::prelude::*;

use super::points::Award;
use crate::{
    content::{campaign::Championship, map::MapSummary, medals::Medal},
    game::{
        catalogue::{MapCatalogue, MapPreviews},
        loading::BEST_GHOST,
        podium::Podium,
        profile::ProfileMut,
        racing::FinishAnnounced,
        schedule::FrameSet,
        session::{RunFinished, Session, Taint},
        states::{ReturnTo, Screen},
    },
    scene::Ghost,
    sim::{daily, pack::CARS, replay::Replay, series::Total},
    store::{
        best_runs::{self, BestRun},
        runs,
    },
    world::daily::Day,
};

pub(crate) fn plugin(app: &mut App) {
    app.add_systems(
        Update,
        (withdraw_verdict.run_if(resource_exists::<Verdict>), judge)
            .chain()
            .after(FinishAnnounced)
            .in_set(FrameSet::Results),
    );
}

/// How a run stood at its finish, against what came before. It exists while that run is the session's result.
#[derive(Resource)]
pub struct Verdict {
    pub(crate) run: Arc<Replay>,
    pub(crate) card: MapSummary,
    pub(crate) taint: Option<Taint>,
    /// The record on the same route, before this run.
    pub(crate) previous_best: Option<Replay>,
    pub(crate) is_record: bool,
    pub medal: Option<Medal>,
    /// What the medal is worth.
    pub award: Option<Award>,
    /// The cups and liveries that it has unlocked.
    pub(crate) unlocks: Vec<String>,
    /// The medal points before it.
    pub(crate) points_before: u32,
    /// The map's best runs, and this one's position among them.
    pub(crate) best_runs: Vec<BestRun>,
    pub(crate) position: Option<usize>,
    /// If it has ended the championship.
    pub(crate) podium: Option<Podium>,
}

/// A restart or a seek takes the result away, and the verdict goes with it.
fn withdraw_verdict(mut commands: Commands, verdict: Res<Verdict>, session: Res<Session>) {
    let is_current = session
        .result
        .as_ref()
        .is_some_and(|run| Arc::ptr_eq(run, &verdict.run));
    if !is_current {
        commands.remove_resource::<Verdict>();
    }
}

fn judge(
    mut commands: Commands,
    mut finishes: MessageReader<RunFinished>,
    return_to: Res<ReturnTo>,
    catalogue: Res<MapCatalogue>,
    mut previews: ResMut<MapPreviews>,
    mut session: ResMut<Session>,
    mut profile: ProfileMut,
) {
    for RunFinished { run } in finishes.read() {
        if return_to.is_test_drive {
            continue;
        }
        if session.is_replayable() {
            let kept = profile.folder().and_then(|folder| runs::keep(folder, run));
            profile.notices.report(kept);
        }
        if session.is_contest {
            continue;
        }

        let card = session.course().card.clone();
        let ranked_result = run.score_or_time().filter(|_| session.taint.is_none());
        let medal = ranked_result.and_then(|score_or_time| card.medal_for(score_or_time));
        let day = daily::day_of(&card.id);
        let mut verdict = Verdict {
            run: run.clone(),
            card,
            taint: session.taint,
            previous_best: None,
            is_record: false,
            medal,
            award: medal
                .filter(|_| day.is_none())
                .map(|medal| Award::of(medal, &session.loaded, &profile, &catalogue.campaign)),
            unlocks: Vec::new(),
            points_before: profile.career.points(),
            best_runs: Vec::new(),
            position: None,
            podium: None,
        };

        offer_record(&mut verdict, &mut session, &mut profile, &mut previews);
        offer_best_run(&mut verdict, &session, &mut profile);
        if verdict.taint.is_none() {
            // A challenge that was begun before midnight still counts.
            let is_due = |day: &Day| *day == daily::today() || return_to.screen == Screen::Daily;
            if let Some(day) = day.filter(is_due).filter(|_| ranked_result.is_some()) {
                profile.change_career(|career| career.finish_daily(day));
            }
            advance_career(&mut verdict, &mut profile, &catalogue);
            if return_to.screen == Screen::Championship {
                verdict.podium = score_round(&session, &mut profile, &catalogue);
            }
        }
        commands.insert_resource(verdict);
    }
}

/// Saves the run if it is a record on its route. If it is the best by any route, it becomes the ghost too.
fn offer_record(
    verdict: &mut Verdict,
    session: &mut Session,
    profile: &mut ProfileMut,
    previews: &mut MapPreviews,
) {
    let course = session.course().clone();
    let run = &verdict.run;
    let records = profile.records(run.setup.rivals);
    let Some(records) = profile.notices.report(records) else {
        return;
    };
    let records = records.with_items(run.setup.items);

    let best_by_any_route = records
        .best(&course)
        .ok()
        .flatten()
        .and_then(|best| best.score_or_time());
    verdict.previous_best = records.on_route(&course, &run.solo().route).ok().flatten();
    if verdict.taint.is_none() {
        verdict.is_record = profile
            .notices
            .report(records.offer(&course, run))
            .unwrap_or(false);
    }

    if verdict.is_record
        && let Some(score_or_time) = run.score_or_time()
        && best_by_any_route
            .is_none_or(|best| course.card.measure.shortfall(score_or_time, best) < 0)
    {
        previews.set_personal_best(&course.card.id, run.setup.rivals, score_or_time);
        if profile.settings.best_ghost {
            session.next_ghost = Some(Ghost {
                label: BEST_GHOST.into(),
                run: run.clone(),
            });
        }
    }
}

fn offer_best_run(verdict: &mut Verdict, session: &Session, profile: &mut ProfileMut) {
    let course = session.course();
    let Ok(folder) = profile.folder().map(Path::to_owned) else {
        return;
    };
    if verdict.taint.is_none() {
        // A record from before there was a list is its first entry.
        if let Some(record) = &verdict.previous_best
            && best_runs::list(&folder, course).is_empty()
        {
            profile
                .notices
                .report(best_runs::offer(&folder, course, record));
        }
        let position = best_runs::offer(&folder, course, &verdict.run);
        verdict.position = profile.notices.report(position).flatten();
    }
    verdict.best_runs = best_runs::list(&folder, course);
}

fn advance_career(verdict: &mut Verdict, profile: &mut ProfileMut, catalogue: &MapCatalogue) {
    let counts = verdict.award.is_some_and(Award::counts);
    profile.change_career(|career| {
        career.is_taught = true;
        if counts && let Some(medal) = verdict.medal {
            career.win(&verdict.card.id, medal);
        }
    });

    let points_gained = verdict.points_before + 1..=profile.career.points();
    for cup in &catalogue.campaign.cups {
        if points_gained.contains(&cup.points) {
            verdict.unlocks.push(cup.title.clone());
        }
    }
    for livery in &catalogue.liveries {
        if points_gained.contains(&livery.points) {
            verdict.unlocks.push(format!("{} livery", livery.name));
        }
    }
}

/// Adds the run's places to the championship, if it was the round that is due. The last round gives a podium.
fn score_round(
    session: &Session,
    profile: &mut ProfileMut,
    catalogue: &MapCatalogue,
) -> Option<Podium> {
    let campaign = &catalogue.campaign;
    let championship = &campaign.championship;
    let season = profile.career.season?;
    let is_due = championship.rounds.get(season.rounds) == Some(&session.course().card.id);
    if !is_due || session.placings.len() != CARS {
        return None;
    }

    // A season lists the player and then the rivals, which is how competitors sort.
    let mut placings = session.placings.clone();
    placings.sort_by_key(|placing| placing.who);
    let points = std::array::from_fn(|car| championship.points[placings[car].place as usize - 1]);
    let rounds = championship.rounds.len();
    let prize = championship.prize.as_ref();
    let locked_prize = prize.filter(|car| profile.career.lock_on(car, campaign).is_some());
    profile.change_season(|career| career.score_round(season.rounds, points, rounds));

    let season = profile
        .career
        .season
        .filter(|season| season.rounds >= rounds)?;
    let total = |car: usize| Total {
        latest: placings[car].clone(),
        points: season.points[car],
        gained: points[car],
    };
    Some(Podium {
        title: Championship::TITLE.into(),
        standings: season.order().map(total).into(),
        prize: catalogue.title_if_open(locked_prize, &profile.career),
    })
}
