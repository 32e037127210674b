//! The foot of the results: the medal points counting up, what they have opened, and how far the next prize is.

use bevy::prelude::*;

use crate::{
    game::{
        audio::PlaySound,
        catalogue::MapCatalogue,
        menu::{Menu, area},
        profile::Profile,
        ui::{AMBER, CYAN, GREEN, MIST, WHITE},
        verdict::{Award, Verdict},
    },
    scene::standings::count_of,
    sim::daily,
};

const TOP: f32 = 244.0;
const COUNT_AFTER_SECONDS: f32 = 0.6;

/// Something that medal points open.
struct Prize {
    points: u32,
    name: String,
}

pub(super) fn draw(
    menu: Res<Menu>,
    verdict: Res<Verdict>,
    profile: Res<Profile>,
    catalogue: Res<MapCatalogue>,
    mut sounds: MessageWriter<PlaySound>,
    mut last_counted: Local<u32>,
) {
    if daily::day_of(&verdict.card.id).is_some() {
        let days = profile.career.streak_on(daily::today());
        menu.text_left(
            16.0,
            TOP + 14.0,
            AMBER,
            &format!("STREAK: {}", count_of(days, "DAY")),
        );
        return;
    }

    let total = profile.career.points();
    let points = menu.count_up(verdict.points_before, total, COUNT_AFTER_SECONDS);
    if std::mem::replace(&mut *last_counted, points) < points && points > verdict.points_before {
        sounds.write(PlaySound::named("tally"));
    }
    if let Some(award) = verdict.award {
        let colour = if matches!(award, Award::Points(_)) {
            AMBER
        } else {
            MIST
        };
        menu.text_left(16.0, TOP, colour, &award.to_string());
    }

    let prizes = prizes(&catalogue);
    let last = prizes
        .iter()
        .rfind(|prize| prize.points <= points)
        .map_or(0, |prize| prize.points);
    let next = prizes.iter().find(|prize| prize.points > points);
    let share = next.map_or(1.0, |next| {
        (points - last) as f32 / (next.points - last) as f32
    });
    menu.gauge(area(16.0, TOP + 12.0, 290.0, 7.0), share, AMBER);
    menu.text_right(
        376.0,
        TOP + 12.0,
        CYAN,
        &count_of(points, "POINT").to_string(),
    );

    let way_on = next.map_or("EVERY CUP AND LIVERY IS OPEN".into(), |next| {
        format!(
            "{} TO THE {}",
            count_of(next.points - points, "MORE POINT"),
            next.name
        )
    });
    menu.text_left(16.0, TOP + 24.0, WHITE, &menu.truncate(&way_on, 1.0, 360.0));
    if points == total && !verdict.unlocks.is_empty() {
        let opened = format!("OPENED: {}", verdict.unlocks.join(", "));
        menu.text_left(16.0, TOP + 37.0, GREEN, &menu.truncate(&opened, 1.0, 360.0));
    }
}

/// From the nearest. A cup comes before a livery of the same points.
fn prizes(catalogue: &MapCatalogue) -> Vec<Prize> {
    let cups = catalogue.campaign.cups.iter().map(|cup| Prize {
        points: cup.points,
        name: cup.title.clone(),
    });
    let liveries = catalogue.liveries.iter().map(|livery| Prize {
        points: livery.points,
        name: format!("{} livery", livery.name),
    });
    let mut prizes: Vec<Prize> = cups.chain(liveries).collect();
    prizes.sort_by_key(|prize| prize.points);
    prizes
}
