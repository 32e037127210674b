//! The results of a run, beside the finishing camera: how it went, what it has won, and what to do next.

mod prizes;
mod report;

use bevy::prelude::*;
use bevy_egui::egui::{Align, pos2};

use super::targets;
use crate::{
    content::map::MapId,
    game::{
        audio::PlaySound,
        bindings::Bindings,
        catalogue::MapCatalogue,
        loading::{LoadRequested, Purpose},
        menu::{AddMenu, Menu, area},
        notices::Notices,
        placings::trophy_colour,
        podium::Podium,
        profile::Profile,
        racing::{LeaveRequested, RestartRequested},
        schedule::FrameSet,
        session::Session,
        states::{ReturnTo, Screen},
        ui::{AMBER, GREEN, MIST, RED, WHITE, to_egui},
        verdict::Verdict,
    },
    render::gap_colour,
    scene::standings::ordinal,
    sim::replay::Replay,
    store::{career::Career, settings::Action},
};

/// For this long, a key that was meant for the car presses no button.
const INPUT_DELAY_SECONDS: f32 = 0.45;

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
        (
            draw_headline,
            draw_record,
            report::draw,
            prizes::draw,
            draw_targets,
            draw_buttons.pipe(act),
        )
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

/// The map, the place, the time or score, and the medal.
fn draw_headline(menu: Res<Menu>, verdict: Res<Verdict>, session: Res<Session>) {
    menu.left_panel(392.0, "");
    let title = menu.truncate(&verdict.card.title, 2.0, 360.0);
    menu.text(pos2(16.0, 10.0), Align::Min, 2.0, AMBER, &title);

    let result = match verdict.run.score_or_time() {
        Some(score_or_time) => verdict.card.measure.show(score_or_time).to_string(),
        None => "TIME UP".into(),
    };
    let own = session
        .placings
        .iter()
        .find(|placing| placing.who.is_player());
    match own.filter(|_| session.placings.len() > 1) {
        Some(own) => {
            let colour = trophy_colour(own.place).map_or(MIST, to_egui);
            menu.text(
                pos2(16.0, 33.0),
                Align::Min,
                5.0,
                colour,
                &ordinal(own.place).to_string(),
            );
            menu.text(pos2(132.0, 40.0), Align::Min, 3.0, WHITE, &result);
        }
        None => menu.text(pos2(16.0, 33.0), Align::Min, 5.0, WHITE, &result),
    }
    if verdict.medal.is_some() {
        // It is stamped on, large at first.
        let still_to_shrink = (1.0 - 4.0 * menu.seconds_open()).max(0.0);
        menu.medal(
            pos2(352.0, 52.0),
            21.0 + 30.0 * still_to_shrink,
            verdict.medal,
        );
    }
}

/// How the run compares with the record, and with the next medal.
fn draw_record(menu: Res<Menu>, verdict: Res<Verdict>) {
    const TOP: f32 = 77.0;

    if let Some(taint) = verdict.taint {
        menu.text_left(16.0, TOP, RED, &format!("NO RECORD. {}", taint.reason()));
        return;
    }
    let measure = verdict.card.measure;
    let Some(result) = verdict.run.score_or_time() else {
        return;
    };
    match verdict
        .previous_best
        .as_ref()
        .and_then(Replay::score_or_time)
    {
        None if verdict.is_record && result > 0 => menu.text_left(16.0, TOP, GREEN, "NEW RECORD"),
        None => {}
        Some(best) => {
            let gap = measure.show_difference(result, best);
            let text = match measure.shortfall(result, best) {
                0 => "LEVEL WITH YOUR BEST".into(),
                _ if verdict.is_record => format!("NEW RECORD {gap}"),
                _ => format!("{gap} ON YOUR BEST"),
            };
            menu.text_left(
                16.0,
                TOP,
                to_egui(gap_colour(measure.shortfall(result, best))),
                &text,
            );
        }
    }

    let is_missed = |&(_, target): &(_, u32)| measure.shortfall(result, target) > 0;
    if let Some((medal, target)) = verdict.card.targets().into_iter().rfind(is_missed) {
        let text = format!(
            "NEXT: {}, {}",
            medal.name(),
            measure.show_difference(target, result)
        );
        menu.text_right(376.0, TOP, WHITE, &text);
    }
}

fn draw_targets(menu: Res<Menu>, verdict: Res<Verdict>, catalogue: Res<MapCatalogue>) {
    let below = targets::draw_medals(&menu, 8.0, &verdict.card, verdict.medal);
    // The car needs the middle of the picture.
    let top = below.max(352.0 - 24.0 - 11.0 * verdict.best_runs.len() as f32);
    targets::draw_best_runs(
        &menu,
        top,
        &verdict.card,
        &verdict.best_runs,
        verdict.position,
        &catalogue,
    );
}

#[derive(Clone)]
enum Choice {
    Retry,
    Race(MapId),
    Standings,
    Podium(Podium),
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
        .map(|card| card.title.clone());
    let (go_on, destination) = if session.is_scored_round() {
        (Choice::Standings, "THE POINTS".into())
    } else if let Some(podium) = &verdict.podium {
        (Choice::Podium(podium.clone()), "THE PODIUM".into())
    } else if let Some(map) = next_map.filter(|_| !session.is_round) {
        (Choice::Race(map), next_title.unwrap_or_default())
    } else {
        (Choice::Leave, "THE MENU".into())
    };

    let keys = menu.key_names();
    let mut hint = format!(
        "{}: ON TO {}   {}: MENU",
        keys.secondary,
        menu.truncate(&destination, 1.0, 120.0),
        keys.back
    );
    let mut buttons = vec![("NEXT", go_on.clone()), ("MENU", Choice::Leave)];
    if !session.is_scored_round() {
        // After a medal, or a race against rivals, going on comes first.
        let is_done =
            verdict.medal.is_some() || (session.placings.len() > 1 && verdict.taint.is_none());
        buttons.insert(usize::from(is_done), ("RETRY", Choice::Retry));
        hint = format!(
            "{}: RETRY   {hint}",
            bindings.label(Action::Restart, menu.presses.is_on_pad)
        );
    }
    if !session.is_round {
        buttons.insert(2, ("WATCH", Choice::Watch));
    }
    menu.text_left(16.0, 340.0, MIST, &hint);

    let mut choice = if menu.presses.back {
        Some(Choice::Leave)
    } else if menu.presses.secondary {
        Some(go_on)
    } else {
        None
    };
    menu.is_enabled &= menu.seconds_open() > INPUT_DELAY_SECONDS;
    for (column, (label, action)) in buttons.into_iter().enumerate() {
        if menu.button(
            area(16.0 + 91.0 * column as f32, 302.0, 87.0, 26.0),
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
    mut podium: ResMut<Podium>,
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
        Choice::Standings => next_screen.set(Screen::Standings),
        Choice::Podium(earned) => {
            *podium = earned;
            next_screen.set(Screen::Podium);
        }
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

/// The map that follows `current`. A daily challenge has none, and nor has a championship, which shows its table
/// between rounds.
fn next_map(
    current: &MapId,
    return_to: Screen,
    catalogue: &MapCatalogue,
    career: &Career,
) -> Option<MapId> {
    match return_to {
        Screen::Championship | Screen::Daily => None,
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
