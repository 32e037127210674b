//! The results of a run: its mark, its splits against the best, the medals, and what to do next.

use bevy_egui::egui::{Align, Color32, pos2};

use super::{board::*, cups};
use crate::{
    content::{
        map::{Card, MapId},
        medals::Measure,
    },
    game::{
        Game, Screen,
        racing::{Award, Verdict},
        session::Taint,
    },
    render::medal_colour,
    sim::replay::Replay,
    store::settings::Action,
};

const MOST_SPLITS: usize = 8;
/// From the finish. Until then a key that was meant for the car presses nothing.
const DEAF_TICKS: u32 = 140;

pub fn show(board: &mut Board, game: &mut Game) {
    let Some(verdict) = game.session.verdict.clone() else {
        return *game.screen = Screen::Race;
    };
    let Verdict { run, card, .. } = &*verdict;
    board.is_live &= game.session.ticks_since_end > DEAF_TICKS;
    let ending = game.session.show.ending(0);
    board.panel(440.0, ending.map_or(&card.title, |(title, _)| title));
    let line = |y: f32, size: f32, colour: Color32, text: &str| {
        board.write(pos2(SIZE.x / 2.0, y), Align::Center, size, colour, text)
    };
    let (mark, best) = (run.mark(), verdict.best_before.as_deref());
    line(
        46.0,
        4.0,
        WHITE,
        &mark.map_or("TIME UP".into(), |mark| card.measure.show(mark).to_string()),
    );
    if let Some(place) = verdict.places.first() {
        let ending = ["ST", "ND", "RD", "TH"][(*place as usize - 1).min(3)];
        board.write(
            pos2(120.0, 50.0),
            Align::Min,
            3.0,
            if *place <= 3 { AMBER } else { MIST },
            &format!("{place}{ending}"),
        );
    }
    verdict
        .medal
        .inspect(|&medal| board.medal(pos2(495.0, 62.0), 21.0, Some(medal)));
    let gap = mark
        .zip(best.and_then(Replay::mark))
        .map(|(now, best)| card.measure.show_difference(now, best));
    match (verdict.taint, verdict.is_record, gap) {
        (Some(taint), ..) => line(88.0, 1.0, RED, &format!("NO RECORD. {}", taint.reason())),
        (None, true, None) => line(85.0, 1.5, GREEN, "NEW RECORD"),
        (None, true, Some(gap)) => line(85.0, 1.5, GREEN, &format!("NEW RECORD {gap}")),
        (None, false, Some(gap)) => line(85.0, 1.5, RED, &format!("{gap} ON YOUR BEST")),
        (None, false, None) => {}
    }
    if let Some(award) = verdict.award {
        let ink = match award {
            Award::Points(_) => AMBER,
            _ => MIST,
        };
        line(101.0, 1.0, ink, &award.to_string());
    }
    let prizes =
        (!verdict.prizes.is_empty()).then(|| format!("OPENED: {}", verdict.prizes.join(", ")));
    let (size, ink) = if prizes.is_some() {
        (1.5, AMBER)
    } else {
        (1.0, CYAN)
    };
    for (row, text) in board
        .folded(
            prizes
                .as_deref()
                .unwrap_or(ending.map_or("", |(_, words)| words)),
            size,
            400.0,
        )
        .iter()
        .take(2)
        .enumerate()
    {
        line(260.0 + 11.0 * size * row as f32, size, ink, text);
    }
    let has_splits = card.measure == Measure::Time && run.solo().splits_ms.len() > 1;
    if has_splits {
        splits(board, run, best, game.session.course().gates.len());
    }
    medals(
        board,
        card,
        mark,
        &verdict,
        if has_splits { 330.0 } else { 225.0 },
    );
    choose(
        board,
        game,
        &card.id,
        verdict.medal.is_some() || verdict.places.len() > 1,
    );
}

/// Of a long race, only each lap's, and of those only the last few.
fn splits(board: &Board, run: &Replay, best: Option<&Replay>, gates: usize) {
    let every = if run.solo().splits_ms.len() > MOST_SPLITS && gates < run.solo().splits_ms.len() {
        gates
    } else {
        1
    };
    let shown: Vec<usize> = (every - 1..run.solo().splits_ms.len())
        .step_by(every)
        .collect();
    board.write(pos2(120.0, 116.0), Align::Min, 1.0, AMBER, "SPLITS");
    board.write(
        pos2(310.0, 116.0),
        Align::Max,
        1.0,
        AMBER,
        if best.is_some() { "TO BEST" } else { "" },
    );
    for (row, &split) in shown[shown.len().saturating_sub(MOST_SPLITS)..]
        .iter()
        .enumerate()
    {
        let (y, time_ms) = (133.0 + 15.0 * row as f32, run.solo().splits_ms[split]);
        let name = if split + 1 == run.solo().splits_ms.len() && run.solo().finish_ms.is_some() {
            "FINISH".into()
        } else {
            format!(
                "{} {}",
                if every > 1 { "LAP" } else { "GATE" },
                split / every + 1
            )
        };
        board.write(pos2(120.0, y), Align::Min, 1.0, MIST, &name);
        board.write(
            pos2(245.0, y),
            Align::Max,
            1.0,
            WHITE,
            &Measure::Time.show(time_ms).to_string(),
        );
        if let Some(&theirs) = best.and_then(|best| best.solo().splits_ms.get(split)) {
            let gap = Measure::Time.show_difference(time_ms, theirs).to_string();
            board.write(
                pos2(310.0, y),
                Align::Max,
                1.0,
                if time_ms <= theirs { GREEN } else { RED },
                &gap,
            );
        }
    }
}

fn medals(board: &Board, card: &Card, mark: Option<u32>, verdict: &Verdict, left: f32) {
    let targets: Vec<_> = card
        .medals
        .iter()
        .flat_map(|medals| medals.targets())
        .collect();
    for (row, &(medal, target)) in targets.iter().enumerate() {
        let (y, is_won) = (126.0 + 28.0 * row as f32, verdict.medal >= Some(medal));
        let ink = if is_won {
            colour(medal_colour(medal))
        } else {
            MIST
        };
        board.medal(pos2(left + 12.0, y + 5.0), 10.0, is_won.then_some(medal));
        board.write(pos2(left + 30.0, y), Align::Min, 1.5, ink, medal.name());
        board.write(
            pos2(left + 190.0, y),
            Align::Max,
            1.5,
            ink,
            &card.measure.show(target).to_string(),
        );
    }
    let next = mark.and_then(|mark| {
        Some((
            mark,
            targets
                .iter()
                .rfind(|(_, target)| card.measure.shortfall(mark, *target) > 0)?,
        ))
    });
    if let Some((mark, &(medal, target))) = next {
        let text = format!(
            "NEXT: {}, {}",
            medal.name(),
            card.measure.show_difference(target, mark)
        );
        board.write(pos2(left + 95.0, 216.0), Align::Center, 1.0, WHITE, &text);
    }
}

fn choose(board: &mut Board, game: &mut Game, id: &MapId, has_won: bool) {
    let can_watch = game.session.taint < Some(Taint::Reloaded);
    let labels = if has_won {
        ["NEXT", "RETRY", "WATCH", "MENU"]
    } else {
        ["RETRY", "NEXT", "WATCH", "MENU"]
    };
    let pressed = board
        .buttons(area(120.0, 298.0, 97.0, 26.0), [101.0, 0.0], 1.5, &labels)
        .map(|number| labels[number]);
    let retry = game
        .player
        .bindings
        .label(Action::Restart, board.presses.is_on_pad);
    let [next, menu] = if board.presses.is_on_pad {
        ["X", "B"]
    } else {
        ["V", "ESC"]
    };
    let title = next_map(game, id)
        .and_then(|map| game.shelf.card(&map))
        .map_or("THE TABLE", |card| &card.title);
    let hint = format!(
        "{retry}: RETRY   {next}: ON TO {}   {menu}: MENU",
        board.clipped(title, 1.0, 160.0)
    );
    board.write(pos2(SIZE.x / 2.0, 338.0), Align::Center, 1.0, MIST, &hint);
    match pressed
        .or(board.presses.back.then_some("MENU"))
        .or(board.presses.other.then_some("NEXT"))
    {
        Some("RETRY") => game.restart(),
        Some("NEXT") if let Some(map) = next_map(game, id) => {
            game.race(map, game.player.settings.rivals)
        }
        Some("WATCH") if let Some(run) = game.session.result.clone().filter(|_| can_watch) => {
            game.session.next_ghost = None;
            game.session.watch(run);
            *game.screen = Screen::Theatre;
        }
        Some("WATCH") => game
            .notices
            .toast("This run was changed as it went, so it cannot be played again."),
        Some(_) => game.leave(),
        None => {}
    }
}

/// A championship shows its table between rounds.
fn next_map(game: &Game, id: &MapId) -> Option<MapId> {
    match game.lobby.0 {
        Screen::Championship => None,
        Screen::Cups => cups::next(game, Some(id))
            .map(|(cup, place)| game.shelf.campaign.cups[cup].maps[place].clone()),
        _ => {
            let maps = game.shelf.of(id.mode);
            maps.iter()
                .skip_while(|map| *map != id)
                .nth(1)
                .or(maps.first())
                .cloned()
        }
    }
}
