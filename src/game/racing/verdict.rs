//! Judges a finished run, and keeps what it has won.

use std::sync::Arc;

use super::points::Award;
use crate::{
    content::{map::Card, medals::Medal},
    game::{Game, Screen, loading::BEST, session::Taint},
    scene::Ghost,
    sim::{pack::CARS, replay::Replay},
    store::runs,
};

/// How a run stood at its finish, against what came before. Nothing that happens later changes it.
#[derive(Clone)]
pub struct Verdict {
    pub run: Arc<Replay>,
    pub card: Card,
    pub taint: Option<Taint>,
    /// On the same route.
    pub best_before: Option<Arc<Replay>>,
    pub is_record: bool,
    pub medal: Option<Medal>,
    /// What the medal is worth.
    pub award: Option<Award>,
    /// The cups and liveries that it has opened.
    pub prizes: Vec<String>,
    /// Where each car was when the player finished.
    pub places: Vec<u32>,
}

/// Gives the session's result its verdict, once, however the run came to its end. The editor judges its own runs.
pub(super) fn judge(mut game: Game) {
    let session = &*game.session;
    if session.verdict.is_some() || game.lobby.0 == Screen::Editor {
        return;
    }
    let Some(run) = session.result.clone() else {
        return;
    };

    let race = &session.show.race;
    let card = &session.course().card;
    let medal = run
        .mark()
        .filter(|_| session.taint.is_none())
        .and_then(|mark| card.medal_for(mark));
    let mut verdict = Verdict {
        run,
        card: card.clone(),
        taint: session.taint,
        best_before: None,
        is_record: false,
        medal,
        award: medal
            .map(|medal| Award::of(medal, &session.loaded, &game.player, &game.shelf.campaign)),
        prizes: Vec::new(),
        places: race.cars().filter_map(|car| car.progress().place).collect(),
    };

    keep_run(&mut game, &mut verdict);
    if verdict.taint.is_none() {
        advance_career(&mut game, &mut verdict);
        score_round(&mut game, &verdict);
    }
    game.session.verdict = Some(Arc::new(verdict));
}

/// Keeps a run among the last ones. If it is a record, it takes the old one's place, as a ghost too.
fn keep_run(game: &mut Game, verdict: &mut Verdict) {
    let course = game.session.course().clone();
    let run = &verdict.run;
    let Some(records) = game.notices.report(game.player.records(run.setup.rivals)) else {
        return;
    };
    let best_by_any_route = records.best(&course).ok().flatten();
    let best_on_route = records.on_route(&course, &run.solo().route).ok().flatten();
    verdict.best_before = best_on_route.map(Arc::new);
    if verdict.taint.is_none() {
        let offered = records.offer(&course, run);
        verdict.is_record = game.notices.report(offered).unwrap_or(false);
    }

    if verdict.is_record
        && let Some(mark) = run.mark()
        && best_by_any_route
            .and_then(|best| best.mark())
            .is_none_or(|best| course.card.measure.shortfall(mark, best) < 0)
    {
        game.session.next_ghost = game.player.settings.best_ghost.then(|| Ghost {
            label: BEST.into(),
            run: run.clone(),
        });
        if let Some(portrait) = game.shelf.portraits.get_mut(&course.card.id) {
            portrait.best.insert(run.setup.rivals, mark);
        }
    }

    if verdict.taint < Some(Taint::Reloaded) {
        let kept = game.player.folder().and_then(|home| runs::keep(home, run));
        game.notices.report(kept);
    }
}

fn advance_career(game: &mut Game, verdict: &mut Verdict) {
    let points_before = game.player.career.points();
    let counts = verdict.award.is_some_and(Award::counts);
    game.change_career(|career| {
        career.is_taught = true;
        if counts && let Some(medal) = verdict.medal {
            career.win(&verdict.card.id, medal);
        }
    });

    let opened = points_before + 1..=game.player.career.points();
    let cups = game
        .shelf
        .campaign
        .cups
        .iter()
        .filter(|cup| opened.contains(&cup.points))
        .map(|cup| cup.title.clone());
    let liveries = game
        .shelf
        .liveries
        .iter()
        .filter(|livery| opened.contains(&livery.points))
        .map(|livery| format!("{} livery", livery.name));
    verdict.prizes = cups.chain(liveries).collect();
}

/// Adds the run's places to the championship, if it was the round that is due.
fn score_round(game: &mut Game, verdict: &Verdict) {
    let championship = &game.shelf.campaign.championship;
    let Some(season) = game.player.career.season else {
        return;
    };
    let is_due = game.lobby.0 == Screen::Championship
        && championship.rounds.get(season.rounds) == Some(&verdict.card.id)
        && verdict.places.len() == CARS;
    if !is_due {
        return;
    }

    let points = std::array::from_fn(|car| championship.points[verdict.places[car] as usize - 1]);
    let rounds = championship.rounds.len();
    game.change_season(|career| career.score_round(season.rounds, points, rounds));
}
