//! A daily rally: a random circuit, with a feature on each long straight and a gate in each bend.

mod circuit;
mod features;
mod plan;
mod polygon;
mod scenery;

use serde::Deserialize;

use self::{circuit::Circuit, features::Feature, plan::Plan, polygon::MAP_METRES};
use super::{Challenge, built_in, list, random::Choose};
use crate::{
    content::{map::Mode, planar::Ground, rally::map::TILE_METRES},
    world::rng::Rng,
};

/// A landscape, and the surfaces and models that suit it.
#[derive(Deserialize)]
struct Setting {
    landscape: String,
    /// First words for a title.
    words: Vec<String>,
    /// The road is one of these.
    surfaces: Vec<Ground>,
    slick: Ground,
    pond: Ground,
    fence: String,
    /// Loose things for the inside of a bend.
    markers: Vec<String>,
    house: Model,
    /// Each of these stands once, by one of the sharpest bends.
    landmarks: Vec<Model>,
    props: Vec<Model>,
    /// What stands in a pond.
    boat: Option<Model>,
    /// Textures for fields beside the straights.
    fields: Vec<String>,
}

#[derive(Deserialize)]
struct Model {
    model: String,
    scale: f64,
    /// Of its solid body, in metres.
    radius: f64,
    /// Its front is its +z side, as for a highway's models, and not its -z side.
    #[serde(default)]
    reversed: bool,
}

/// A rally's idea.
struct Style {
    about: &'static str,
    /// Second words for a title.
    words: [&'static str; 3],
    is_eight: bool,
    /// What every other long straight has.
    favours: Feature,
}

const STYLES: [Style; 4] = [
    Style {
        about: "Under the bridge, and then over it.",
        words: ["Eight", "Knot", "Cross"],
        is_eight: true,
        favours: Feature::Boost,
    },
    Style {
        about: "Line up for the ramps.",
        words: ["Leap", "Gorge", "Jumps"],
        is_eight: false,
        favours: Feature::Leap,
    },
    Style {
        about: "Carry your speed through the fords.",
        words: ["Ford", "Creek", "Splash"],
        is_eight: false,
        favours: Feature::Ford,
    },
    Style {
        about: "Hit the boosts, and slide the hairpins.",
        words: ["Dash", "Sprint", "Chase"],
        is_eight: false,
        favours: Feature::Boost,
    },
];

pub fn generate(round: usize, rng: &mut Rng) -> Challenge {
    let settings: Vec<Setting> = built_in(include_str!("kit.ron"));
    let setting = &settings[round % settings.len()];
    let style = rng.pick(&STYLES);
    let title = format!("{} {}", rng.pick(&setting.words), rng.pick(&style.words));

    let circuit = Circuit::random(style.is_eight, rng);
    let mut plan = Plan::new(&circuit, setting, rng);
    features::add(&mut plan, style.favours, rng);
    scenery::add(&mut plan, rng);

    let text = format!(
        "Rally(
    title: {title:?},
    about: {about:?},
    landscape: {landscape:?},
    size: ({tiles}, {tiles}),
    shore: {shore},
    seed: {seed},
    points: {points},
    pieces: {pieces},
)
",
        about = style.about,
        landscape = setting.landscape,
        tiles = f64::from(MAP_METRES) / TILE_METRES,
        shore = rng.whole(22..=28),
        seed = rng.below(1000),
        points = list(&plan.points()),
        pieces = list(&plan.pieces),
    );
    Challenge {
        mode: Mode::Rally,
        title,
        text,
    }
}
