//! The results of a run: its time or score, its splits against the best, the medals, and what to do next.

use bevy::prelude::*;
use bevy_egui::egui::{Align, pos2};

use crate::{
    content::{map::MapId, medals::Measure},
    game::{
        audio::PlaySound,
        bindings::Bindings,
        catalogue::MapCatalogue,
        loading::{LoadRequested, Purpose},
        menu::{AddMenu, Menu, area},
        notices::Notices,
        profile::Profile,
        racing::{LeaveRequested, RestartRequested},
        schedule::FrameSet,
        session::Session,
        states::{ReturnTo, Screen},
        ui::{AMBER, CYAN, GREEN, MIST, RED, WHITE, to_egui},
        verdict::{Award, Verdict},
    },
    render::medal_colour,
    scene::standings::ordinal,
    sim::replay::Replay,
    store::{career::Career, settings::Action},
};

const MAX_SPLITS: usize = 8;
/// For this long after the finish, a key that was meant for the car presses no button.
const INPUT_DELAY_TICKS: u32 = 140;

pub(super) fn plugin(app: &mut App) {
    let has_verdict = resource_exists::<Verdict>;
    app.add_systems(
        OnEnter(Screen::Results),
        play_medal_sound.run_if(has_verdict),
    )
    .add_systems(
        Update,
        return_to_race
            .run_if(in_state(Screen::Results))
            .run_if(not(has_verdict))
            .in_set(FrameSet::Navigate),
    )
    .add_menu(
        Screen::Results,
        (draw_summary, draw_buttons.pipe(act))
            .chain()
            .run_if(has_verdict),
    );
}

fn play_medal_sound(verdict: Res<Verdict>, mut sounds: MessageWriter<PlaySound>) {
    if verdict.medal.is_some() {
        sounds.write(PlaySound::named("medal"));
    }
}

/// Seeking back over the finish takes the verdict away.
fn return_to_race(mut next_screen: ResMut<NextState<Screen>>) {
    next_screen.set(Screen::Race);
}

fn draw_summary(menu: Res<Menu>, verdict: Res<Verdict>, session: Res<Session>) {
    let card = &verdict.card;
    let (title, epilogue) = session
        .presentation
        .ending(session.followed_seat())
        .unwrap_or((&card.title, ""));
    menu.centre_panel(440.0, title);
    draw_headline(&menu, &verdict);
    draw_record(&menu, &verdict);

    if verdict.unlocks.is_empty() {
        draw_footnote(&menu, 1.0, CYAN, epilogue);
    } else {
        draw_footnote(
            &menu,
            1.5,
            AMBER,
            &format!("OPENED: {}", verdict.unlocks.join(", ")),
        );
    }

    let has_splits = card.measure == Measure::Time && verdict.run.solo().splits_ms.len() > 1;
    if has_splits {
        draw_splits(&menu, &verdict, session.course().gates.len());
    }
    draw_medals(&menu, &verdict, if has_splits { 330.0 } else { 225.0 });
}

/// The place, the time or score, and the medal.
fn draw_headline(menu: &Menu, verdict: &Verdict) {
    let score_or_time = match verdict.run.score_or_time() {
        Some(score_or_time) => verdict.card.measure.show(score_or_time).to_string(),
        None => "TIME UP".into(),
    };
    menu.text_centred(46.0, 4.0, WHITE, &score_or_time);

    if let Some(&place) = verdict.places.first() {
        let colour = if place <= 3 { AMBER } else { MIST };
        menu.text(
            pos2(120.0, 50.0),
            Align::Min,
            3.0,
            colour,
            &ordinal(place).to_string(),
        );
    }
    if verdict.medal.is_some() {
        menu.medal(pos2(495.0, 62.0), 21.0, verdict.medal);
    }
}

/// How the run compares with the record, and the points that it has won.
fn draw_record(menu: &Menu, verdict: &Verdict) {
    let personal_best = verdict
        .previous_best
        .as_ref()
        .and_then(Replay::score_or_time);
    let gap = verdict
        .run
        .score_or_time()
        .zip(personal_best)
        .map(|(score_or_time, best)| verdict.card.measure.show_difference(score_or_time, best));

    if let Some(taint) = verdict.taint {
        menu.text_centred(88.0, 1.0, RED, &format!("NO RECORD. {}", taint.reason()));
    } else if verdict.is_record {
        let text = gap.map_or("NEW RECORD".into(), |gap| format!("NEW RECORD {gap}"));
        menu.text_centred(85.0, 1.5, GREEN, &text);
    } else if let Some(gap) = gap {
        menu.text_centred(85.0, 1.5, RED, &format!("{gap} ON YOUR BEST"));
    }

    if let Some(award) = verdict.award {
        let colour = if matches!(award, Award::Points(_)) {
            AMBER
        } else {
            MIST
        };
        menu.text_centred(101.0, 1.0, colour, &award.to_string());
    }
}

fn draw_footnote(menu: &Menu, size: f32, colour: bevy_egui::egui::Color32, text: &str) {
    for (row, line) in menu.wrap(text, size, 400.0).iter().take(2).enumerate() {
        menu.text_centred(260.0 + 11.0 * size * row as f32, size, colour, line);
    }
}

/// A long race shows only each lap's split, and of those only the last few.
fn draw_splits(menu: &Menu, verdict: &Verdict, gates_per_lap: usize) {
    let run = verdict.run.solo();
    let best = verdict.previous_best.as_ref().map(Replay::solo);
    let count = run.splits_ms.len();
    let is_long = count > MAX_SPLITS && gates_per_lap < count;
    let stride = if is_long { gates_per_lap } else { 1 };
    let unit = if stride > 1 { "LAP" } else { "GATE" };

    menu.text_left(120.0, 116.0, AMBER, "SPLITS");
    if best.is_some() {
        menu.text_right(310.0, 116.0, AMBER, "TO BEST");
    }

    let splits = (stride - 1..count).step_by(stride);
    let skipped = splits.len().saturating_sub(MAX_SPLITS);
    for (row, split) in splits.skip(skipped).enumerate() {
        let y = 133.0 + 15.0 * row as f32;
        let time_ms = run.splits_ms[split];
        let is_finish = split + 1 == count && run.finish_ms.is_some();
        let name = if is_finish {
            "FINISH".into()
        } else {
            format!("{unit} {}", split / stride + 1)
        };
        menu.text_left(120.0, y, MIST, &name);
        menu.text_right(245.0, y, WHITE, &Measure::Time.show(time_ms).to_string());

        if let Some(&best_ms) = best.and_then(|best| best.splits_ms.get(split)) {
            let gap = Measure::Time.show_difference(time_ms, best_ms).to_string();
            menu.text_right(310.0, y, if time_ms <= best_ms { GREEN } else { RED }, &gap);
        }
    }
}

fn draw_medals(menu: &Menu, verdict: &Verdict, left: f32) {
    let Some(medals) = verdict.card.medals else {
        return;
    };
    let measure = verdict.card.measure;

    for (row, (medal, target)) in medals.targets().into_iter().enumerate() {
        let y = 126.0 + 28.0 * row as f32;
        let is_won = verdict.medal >= Some(medal);
        let colour = if is_won {
            to_egui(medal_colour(medal))
        } else {
            MIST
        };
        menu.medal(pos2(left + 12.0, y + 5.0), 10.0, is_won.then_some(medal));
        menu.text(pos2(left + 30.0, y), Align::Min, 1.5, colour, medal.name());
        menu.text(
            pos2(left + 190.0, y),
            Align::Max,
            1.5,
            colour,
            &measure.show(target).to_string(),
        );
    }

    let Some(score_or_time) = verdict.run.score_or_time() else {
        return;
    };
    let easiest_missed = medals
        .targets()
        .into_iter()
        .rfind(|&(_, target)| measure.shortfall(score_or_time, target) > 0);
    if let Some((medal, target)) = easiest_missed {
        let text = format!(
            "NEXT: {}, {}",
            medal.name(),
            measure.show_difference(target, score_or_time)
        );
        menu.text(pos2(left + 95.0, 216.0), Align::Center, 1.0, WHITE, &text);
    }
}

#[derive(Clone)]
enum Choice {
    Retry,
    Race(MapId),
    Watch,
    Leave,
}

fn draw_buttons(
    mut menu: ResMut<Menu>,
    verdict: Res<Verdict>,
    session: Res<Session>,
    return_to: Res<ReturnTo>,
    catalogue: Res<MapCatalogue>,
    profile: Res<Profile>,
    bindings: Res<Bindings>,
) -> Option<Choice> {
    let next_map = next_map(
        &verdict.card.id,
        return_to.screen,
        &catalogue,
        &profile.career,
    );
    let next_title = next_map
        .as_ref()
        .and_then(|map| catalogue.card(map))
        .map_or("THE TABLE", |card| &card.title);
    let keys = menu.key_names();
    let hint = format!(
        "{}: RETRY   {}: ON TO {}   {}: MENU",
        bindings.label(Action::Restart, menu.presses.is_on_pad),
        keys.secondary,
        menu.truncate(next_title, 1.0, 160.0),
        keys.back,
    );
    menu.text_centred(338.0, 1.0, MIST, &hint);

    let go_on = next_map.map_or(Choice::Leave, Choice::Race);
    let mut buttons = [
        ("RETRY", Choice::Retry),
        ("NEXT", go_on.clone()),
        ("WATCH", Choice::Watch),
        ("MENU", Choice::Leave),
    ];
    // After a medal, or a race against rivals, going on comes first.
    if verdict.medal.is_some() || verdict.places.len() > 1 {
        buttons.swap(0, 1);
    }

    let mut choice = if menu.presses.back {
        Some(Choice::Leave)
    } else if menu.presses.secondary {
        Some(go_on)
    } else {
        None
    };
    menu.is_enabled &= session.ticks_since_end > INPUT_DELAY_TICKS;
    for (column, (label, action)) in buttons.into_iter().enumerate() {
        if menu.button(
            area(120.0 + 101.0 * column as f32, 298.0, 97.0, 26.0),
            1.5,
            label,
        ) {
            choice = Some(action);
        }
    }
    choice
}

#[expect(
    clippy::too_many_arguments,
    reason = "each choice speaks to another feature"
)]
fn act(
    In(choice): In<Option<Choice>>,
    profile: Res<Profile>,
    mut session: ResMut<Session>,
    mut notices: ResMut<Notices>,
    mut next_screen: ResMut<NextState<Screen>>,
    mut loads: MessageWriter<LoadRequested>,
    mut restarts: MessageWriter<RestartRequested>,
    mut leaves: MessageWriter<LeaveRequested>,
) {
    let Some(choice) = choice else { return };
    match choice {
        Choice::Retry => _ = restarts.write(RestartRequested),
        Choice::Leave => _ = leaves.write(LeaveRequested),
        Choice::Race(map) => {
            let purpose = Purpose::race_against(profile.settings.rivals);
            loads.write(LoadRequested::new(map, purpose));
        }
        Choice::Watch
            if session.is_replayable()
                && let Some(run) = session.result.clone() =>
        {
            // The run would otherwise be its own ghost.
            session.next_ghost = None;
            session.watch(run);
            next_screen.set(Screen::Theatre);
        }
        Choice::Watch => {
            notices.toast("This run was changed as it went, so it cannot be played again.")
        }
    }
}

/// The map that follows `current`. A championship has none, since it shows its table between rounds.
fn next_map(
    current: &MapId,
    return_to: Screen,
    catalogue: &MapCatalogue,
    career: &Career,
) -> Option<MapId> {
    match return_to {
        Screen::Championship => None,
        Screen::Cups => {
            let place = catalogue.next_in_campaign(career, Some(current))?;
            Some(catalogue.campaign_map(place).clone())
        }
        _ => {
            let maps = catalogue.maps_of(current.mode);
            let following = maps.iter().skip_while(|map| *map != current).nth(1);
            following.or(maps.first()).cloned()
        }
    }
}
