//! The daily challenge, over the run that proves it, and the player's streak.

use bevy::prelude::*;
use bevy_egui::egui::{Align, pos2};

use super::targets;
use crate::{
    game::{
        catalogue::MapCatalogue,
        loading::{LoadRequested, Purpose},
        menu::{AddMenu, Menu, area},
        profile::Profile,
        session::Session,
        states::Screen,
        ui::{AMBER, CYAN, GREEN, INK, MIST, SLATE, WHITE},
    },
    scene::standings::count_of,
    sim::{Rivals, daily},
    store::{
        best_runs::{self, BestRun},
        career::Career,
    },
    world::daily::Day,
};

const DAYS_SHOWN: u32 = 7;

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Challenge>()
        .add_systems(OnEnter(Screen::Daily), forget)
        .add_menu(Screen::Daily, (follow_the_date, draw).chain());
}

#[derive(Resource, Default)]
struct Challenge {
    /// The day that has been asked for.
    day: Option<Day>,
    /// They are read once its course has been loaded.
    best_runs: Option<Vec<BestRun>>,
}

fn forget(mut challenge: ResMut<Challenge>) {
    *challenge = Challenge::default();
}

fn follow_the_date(
    mut challenge: ResMut<Challenge>,
    session: Res<Session>,
    profile: Res<Profile>,
    mut loads: MessageWriter<LoadRequested>,
) {
    let today = daily::today();
    if challenge.day != Some(today) {
        challenge.day = Some(today);
        challenge.best_runs = None;
        loads.write(LoadRequested::new(
            daily::map_name(today),
            Purpose::Backdrop,
        ));
    }
    let course = session.course();
    if challenge.best_runs.is_none() && daily::day_of(&course.card.id) == Some(today) {
        let runs = profile
            .folder()
            .map(|folder| best_runs::list(folder, course));
        challenge.best_runs = Some(runs.unwrap_or_default());
    }
}

fn draw(
    mut menu: ResMut<Menu>,
    challenge: Res<Challenge>,
    session: Res<Session>,
    profile: Res<Profile>,
    catalogue: Res<MapCatalogue>,
    mut loads: MessageWriter<LoadRequested>,
    mut next_screen: ResMut<NextState<Screen>>,
) {
    let Some(today) = challenge.day else { return };
    menu.left_panel(392.0, "DAILY CHALLENGE");
    menu.text_left(
        16.0,
        42.0,
        CYAN,
        &format!("{today}. THE SAME FOR EVERYONE, UNTIL MIDNIGHT UTC."),
    );

    if let Some(runs) = &challenge.best_runs {
        let card = &session.course().card;
        menu.text_left(16.0, 72.0, MIST, card.id.mode.name());
        menu.text(
            pos2(16.0, 86.0),
            Align::Min,
            3.0,
            WHITE,
            &menu.truncate(&card.title, 3.0, 360.0),
        );
        for (row, line) in menu
            .wrap(&card.about, 1.0, 360.0)
            .iter()
            .take(2)
            .enumerate()
        {
            menu.text_left(16.0, 116.0 + 11.0 * row as f32, MIST, line);
        }
        let medal = runs
            .first()
            .and_then(|best| card.medal_for(best.score_or_time));
        let below = targets::draw_medals(&menu, 8.0, card, medal);
        targets::draw_best_runs(&menu, below, card, runs, None, &catalogue);
    } else {
        menu.text(
            pos2(16.0, 86.0),
            Align::Min,
            2.0,
            MIST,
            "LAYING THE TRACK...",
        );
    }
    draw_streak(&menu, &profile.career, today, &catalogue);

    if menu.button(area(16.0, 270.0, 360.0, 32.0), 2.0, "RACE") {
        loads.write(LoadRequested::new(
            daily::map_name(today),
            Purpose::race_against(Rivals::None),
        ));
    } else if menu.presses.secondary {
        loads.write(LoadRequested::new(
            daily::map_name(today),
            Purpose::Watch(None),
        ));
    }
    if menu.back_button(16.0) {
        next_screen.set(Screen::Title);
    }
    menu.hints(16.0, Align::Min, "RACE", Some("WATCH"));
}

/// The last week, with a flame on each day of the streak.
fn draw_streak(menu: &Menu, career: &Career, today: Day, catalogue: &MapCatalogue) {
    const TOP: f32 = 160.0;

    let days = career.streak_on(today);
    menu.text(
        pos2(16.0, TOP),
        Align::Min,
        2.0,
        AMBER,
        &format!("STREAK: {}", count_of(days, "DAY")),
    );
    if let Some(streak) = career.streak {
        menu.text_right(
            376.0,
            TOP + 6.0,
            MIST,
            &format!("LONGEST: {}", streak.longest),
        );
    }

    let is_done = |day: u32| {
        let before_last = career
            .streak
            .and_then(|streak| streak.last_day.0.checked_sub(day));
        before_last.is_some_and(|before_last| before_last < days)
    };
    for column in 0..DAYS_SHOWN {
        let rect = area(16.0 + 52.0 * column as f32, TOP + 24.0, 48.0, 44.0);
        let day = (today.0 + column + 1).saturating_sub(DAYS_SHOWN);
        menu.fill(rect, if day == today.0 { CYAN } else { SLATE });
        menu.fill(rect.shrink(1.5), SLATE.lerp_to_gamma(INK, 0.45));
        if is_done(day)
            && let Some(flame) = catalogue.icons.get("flame")
        {
            menu.icon(rect.center(), 2.0, flame);
        }
    }
    let (colour, status) = if is_done(today.0) {
        (GREEN, "TODAY IS DONE. CAN YOU GO FASTER?")
    } else {
        (WHITE, "FINISH TODAY'S TO ADD A DAY.")
    };
    menu.text_left(16.0, TOP + 78.0, colour, status);
}
