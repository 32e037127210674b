//! Makes the [`Verdict`] on each [`RunFinished`], and saves the record, the medal and the championship's points.

use std::sync::Arc;

use bevy::prelude::*;

use super::points::Award;
use crate::{
    content::{campaign::Championship, map::MapSummary, medals::Medal},
    game::{
        catalogue::{MapCatalogue, MapPreviews},
        loading::BEST_GHOST,
        profile::ProfileMut,
        racing::FinishAnnounced,
        schedule::FrameSet,
        session::{RunFinished, Session, Taint},
        states::{ReturnTo, Screen},
    },
    scene::Ghost,
    sim::{pack::CARS, replay::Replay},
    store::runs,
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
    pub(crate) award: Option<Award>,
    /// The cups and liveries that it has unlocked.
    pub(crate) unlocks: Vec<String>,
    /// Each car's place at the finish. It is empty for a time trial.
    pub(crate) places: Vec<u32>,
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
        let mut verdict = Verdict {
            run: run.clone(),
            card,
            taint: session.taint,
            previous_best: None,
            is_record: false,
            medal,
            award: medal
                .map(|medal| Award::of(medal, &session.loaded, &profile, &catalogue.campaign)),
            unlocks: Vec::new(),
            places: session
                .race()
                .cars()
                .filter_map(|car| car.progress().place)
                .collect(),
        };

        offer_record(&mut verdict, &mut session, &mut profile, &mut previews);
        if verdict.taint.is_none() {
            advance_career(&mut verdict, &mut profile, &catalogue);
            if return_to.screen == Screen::Championship {
                score_round(&verdict, &mut profile, &catalogue.campaign.championship);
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

fn advance_career(verdict: &mut Verdict, profile: &mut ProfileMut, catalogue: &MapCatalogue) {
    let points_before = profile.career.points();
    let counts = verdict.award.is_some_and(Award::counts);
    profile.change_career(|career| {
        career.is_taught = true;
        if counts && let Some(medal) = verdict.medal {
            career.win(&verdict.card.id, medal);
        }
    });

    let points_gained = points_before + 1..=profile.career.points();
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

/// Adds the run's places to the championship, if it was the round that is due.
fn score_round(verdict: &Verdict, profile: &mut ProfileMut, championship: &Championship) {
    let Some(season) = profile.career.season else {
        return;
    };
    let is_due = championship.rounds.get(season.rounds) == Some(&verdict.card.id);
    if !is_due || verdict.places.len() != CARS {
        return;
    }

    let points = std::array::from_fn(|car| championship.points[verdict.places[car] as usize - 1]);
    let rounds = championship.rounds.len();
    profile.change_season(|career| career.score_round(season.rounds, points, rounds));
}
