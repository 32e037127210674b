//! A daily highway stage.
//!
//! It borrows a shipped stage's scenery and its places, such as a quay, a tunnel or a bridge. The
//! places are shuffled, and the road through them gets new lengths, curves and hills.

use std::{mem, ops::RangeInclusive};

use super::{Challenge, random::Choose};
use crate::{
    content::{
        Name, Source,
        highway::map::{Form, Placing, Section, Stage, USUAL_WIDTH, Verge},
        map::{Map, Mode},
    },
    world::rng::Rng,
};

/// A stage grows to this length before its last straight, for a run of about a minute.
const STAGE_METRES: f32 = 3700.0;
/// A curve gets chevrons from this sharpness.
const SIGNED_CURVE: f32 = 3.5;
/// The shipped stages' name for the chevrons on the outside of a curve.
const SIGNS: &str = "signs";

struct Setting {
    /// The text of the stage that lends its scenery.
    stage: &'static str,
    /// Themes that suit that scenery, and whose roads have as many lanes.
    themes: &'static [&'static str],
    /// First words for a title.
    words: [&'static str; 4],
}

macro_rules! setting {
    ($stage:literal, $themes:expr, $words:expr) => {
        Setting {
            stage: include_str!(concat!("../../../maps/highway/", $stage, ".ron")),
            themes: &$themes,
            words: $words,
        }
    };
}

#[rustfmt::skip]
const SETTINGS: [Setting; 10] = [
    setting!("palm-coast", ["coast", "coast", "sunset"], ["Riviera", "Coral", "Seaside", "Surf"]),
    setting!("aurora-pass", ["alps"], ["Alpine", "Polar", "Frost", "Summit"]),
    setting!("red-canyon", ["canyon"], ["Coyote", "Cactus", "Rattler", "Copper"]),
    setting!("neon-mile", ["neon"], ["Midnight", "Laser", "Chrome", "Electric"]),
    setting!("blossom-road", ["blossom"], ["Petal", "Bamboo", "Lantern", "Cherry"]),
    setting!("storm-harbour", ["tempest", "harbour"], ["Thunder", "Dockside", "Squall", "Anchor"]),
    setting!("maple-hollow", ["autumn"], ["Amber", "Pumpkin", "Russet", "October"]),
    setting!("sundown-dunes", ["sunset"], ["Mirage", "Oasis", "Pharaoh", "Saffron"]),
    setting!("tulip-fields", ["tulips"], ["Polder", "Windmill", "Canal", "April"]),
    setting!("magma-run", ["volcano"], ["Cinder", "Ember", "Basalt", "Inferno"]),
];

/// What kind of drive a stage is.
struct Style {
    about: &'static str,
    /// Second words for a title.
    words: [&'static str; 3],
    /// The chance that a curve in the open needs a drift, and how sharp it then is.
    drift_chance: f32,
    drift_curve: RangeInclusive<i32>,
    hill_metres: RangeInclusive<i32>,
    traffic_per_km: RangeInclusive<i32>,
}

const STYLES: [Style; 4] = [
    Style {
        about: "Long sweepers and a clear road. Keep your foot down.",
        words: ["Sprint", "Flyer", "Cruise"],
        drift_chance: 0.3,
        drift_curve: 6..=7,
        hill_metres: 12..=28,
        traffic_per_km: 12..=16,
    },
    Style {
        about: "One drift after another.",
        words: ["Twist", "Bends", "Snake"],
        drift_chance: 0.85,
        drift_curve: 7..=9,
        hill_metres: 12..=30,
        traffic_per_km: 14..=18,
    },
    Style {
        about: "Blind crests, and a bend behind each.",
        words: ["Crests", "Ridge", "Hills"],
        drift_chance: 0.5,
        drift_curve: 6..=8,
        hill_metres: 30..=44,
        traffic_per_km: 14..=18,
    },
    Style {
        about: "Find the gaps in heavy traffic.",
        words: ["Rush", "Weave", "Dash"],
        drift_chance: 0.45,
        drift_curve: 6..=8,
        hill_metres: 14..=30,
        traffic_per_km: 21..=24,
    },
];

pub fn generate(round: usize, rng: &mut Rng) -> Challenge {
    let setting = &SETTINGS[round % SETTINGS.len()];
    let style = rng.pick(&STYLES);
    let title = format!("{} {}", rng.pick(&setting.words), rng.pick(&style.words));

    let theme = rng.pick(setting.themes);
    let Ok(Map::Highway(lender)) = Map::parse(&Source::new("lender", setting.stage)) else {
        unreachable!("the shipped stages are valid");
    };
    let mut stage = Stage {
        title: title.clone(),
        about: style.about.into(),
        theme: Name::like(theme),
        lanes: lender.lanes,
        traffic: lender.traffic,
        scenery: lender.scenery,
        sections: shuffle_places(&lender.sections, rng),
        ..Stage::default()
    };
    stage.traffic.per_km = rng.whole(style.traffic_per_km.clone());
    add_curves(&mut stage.sections, style, rng);
    add_hills(&mut stage.sections, style, rng);
    if rng.chance(0.5) {
        mirror(&mut stage);
    }

    Challenge {
        mode: Mode::Highway,
        title,
        text: Map::Highway(stage).to_ron().expect("a stage is RON"),
    }
}

/// The lender's sections in a new order and with new lengths, between its first and its last.
fn shuffle_places(lent: &[Section], rng: &mut Rng) -> Vec<Section> {
    let [first, middle @ .., last] = lent else {
        unreachable!("a shipped stage has many sections");
    };
    // The halves of a bridge stay together.
    let mut places: Vec<&[Section]> = middle
        .chunk_by(|a, b| a.form == Form::Bridge && b.form == Form::Bridge)
        .collect();
    rng.shuffle(&mut places);

    let mut sections = vec![first.clone()];
    let mut metres = first.length;
    for place in places.iter().cycle() {
        if metres >= STAGE_METRES {
            break;
        }
        for section in *place {
            let length = section.length + 10.0 * rng.whole(-3..=4) as f32;
            metres += length;
            sections.push(Section {
                length,
                ..section.clone()
            });
        }
    }
    sections.push(Section {
        width: USUAL_WIDTH,
        ..last.clone()
    });
    sections
}

/// Curves all but the first and last sections, mostly to alternate sides.
fn add_curves(sections: &mut [Section], style: &Style, rng: &mut Rng) {
    let last = sections.len() - 1;
    let mut side = rng.side();
    for section in &mut sections[1..last] {
        let is_open = section.form == Form::Open && section.split == 0.0;
        // A section that was laid straight has something to look at down its length.
        let sharpness = if section.curve == 0.0 {
            rng.whole(0..=2)
        } else if is_open && rng.chance(style.drift_chance) {
            rng.whole(style.drift_curve.clone())
        } else {
            rng.whole(5..=8) / 2.0
        };
        if rng.chance(0.8) {
            side = side.other();
        }
        section.curve = (side.sign() * sharpness) as f32;

        section.scenery.retain(|name| **name != *SIGNS);
        if section.curve.abs() >= SIGNED_CURVE && section.form != Form::Tunnel {
            section.scenery.push(Name::like(SIGNS));
        }
    }
}

/// Gives dry land hills that rise and fall in turn. What is by water keeps its own.
fn add_hills(sections: &mut [Section], style: &Style, rng: &mut Rng) {
    let last = sections.len() - 1;
    let mut altitude = 0.0;
    for section in &mut sections[1..last] {
        let is_dry = section.left != Verge::Water && section.right != Verge::Water;
        if section.form == Form::Open && is_dry {
            let metres = rng.whole(style.hill_metres.clone()) as f32;
            section.hill = if altitude > 10.0 { -metres } else { metres };
        }
        altitude += section.hill;
    }
}

/// Swaps what lies on the left and on the right.
fn mirror(stage: &mut Stage) {
    for section in &mut stage.sections {
        mem::swap(&mut section.left, &mut section.right);
    }
    for model in stage.scenery.values_mut().flatten() {
        model.on = match model.on {
            Placing::Left => Placing::Right,
            Placing::Right => Placing::Left,
            other => other,
        };
    }
}
