//! A daily stunt track: bends and stunts from `kit.ron` in turn, from a start to a finish.

mod scenery;
mod track;

use std::collections::BTreeMap;

use serde::Deserialize;

use self::track::{GRID_CELLS, Track};
use super::{Challenge, built_in, list, random::Choose};
use crate::{
    content::{
        map::Mode,
        source::to_ron,
        stunt::{block::Material, road::Step},
    },
    world::rng::Rng,
};

#[derive(Deserialize)]
struct Kit {
    settings: Vec<Setting>,
    styles: Vec<Style>,
    bends: Vec<Figure>,
    stunts: BTreeMap<StuntKind, Vec<Figure>>,
}

/// An environment, and the models that suit it.
#[derive(Deserialize)]
struct Setting {
    environment: String,
    /// First words for a title.
    words: Vec<String>,
    ground: Option<Material>,
    #[serde(default)]
    sea: bool,
    /// The surface of bends that are meant to be slid round.
    loose: Material,
    landmarks: Vec<Landmark>,
    /// What floats above the track.
    sky: Vec<String>,
    /// What stands on the road over a framed straight, in place of gantries.
    hoop: Option<String>,
    /// What stands on the ground over the first straight.
    arch: Option<String>,
}

#[derive(Deserialize)]
struct Landmark {
    model: String,
    scale: f64,
    /// The room that it needs, in metres.
    radius: f64,
}

/// A track's idea. Every other stunt is of the kind that it favours.
#[derive(Deserialize)]
struct Style {
    about: String,
    /// Second words for a title.
    words: Vec<String>,
    favours: StuntKind,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
enum StuntKind {
    Loop,
    Jump,
    Twist,
    Speed,
}

/// A bend or a stunt.
#[derive(PartialEq, Deserialize)]
struct Figure {
    steps: Vec<Step>,
    /// It begins with a level straight, for gantries or hoops to stand over.
    #[serde(default)]
    framed: bool,
}

pub fn generate(round: usize, rng: &mut Rng) -> Challenge {
    let kit: Kit = built_in(include_str!("kit.ron"));
    let setting = &kit.settings[round % kit.settings.len()];
    let style = rng.pick(&kit.styles);
    let title = format!("{} {}", rng.pick(&setting.words), rng.pick(&style.words));

    let metres = rng.whole(1450..=2150);
    let track = loop {
        if let Some(track) = lay_track(&kit, setting, style, metres, rng) {
            break track;
        }
    };

    let road = to_ron(&track.road, 2).expect("a road is RON");
    let mut pieces = vec![format!(
        "Road{}",
        road.trim_end().replace('\n', "\n        ")
    )];
    pieces.extend(scenery::dress(&track, setting, rng));
    let text = format!(
        "Stunt(
    title: {title:?},
    about: {about:?},
    environment: {environment:?},
    size: ({GRID_CELLS}, 64, {GRID_CELLS}),
    ground: {ground:?},
    sea: {sea},
    groups: {groups},
    pieces: {pieces},
)
",
        about = style.about,
        environment = setting.environment,
        ground = setting.ground.unwrap_or(Material::Grass),
        sea = setting.sea,
        groups = scenery::GROUPS,
        pieces = list(&pieces),
    );
    Challenge {
        mode: Mode::Stunt,
        title,
        text,
    }
}

/// Lays at least `metres` of figures and then a finish. Returns `None` at a dead end.
fn lay_track(
    kit: &Kit,
    setting: &Setting,
    style: &Style,
    metres: f64,
    rng: &mut Rng,
) -> Option<Track> {
    let mut others: Vec<StuntKind> = kit.stunts.keys().copied().collect();
    others.retain(|&kind| kind != style.favours);
    rng.shuffle(&mut others);
    let mut kinds = others.iter().flat_map(|&other| [style.favours, other]);

    let mut track = Track::new(rng);
    // No figure comes twice running among the bends, or among the stunts of its kind.
    let mut last_bend = None;
    let mut last_stunts = BTreeMap::new();
    loop {
        last_bend = Some(track.add_one_of(&kit.bends, last_bend, setting.loose, rng)?);
        track.road.steps.push(Step::Checkpoint);
        if track.end().metres > metres {
            return track.finish();
        }

        let kind = kinds.next()?;
        let last = last_stunts.get(&kind).copied();
        let stunt = track.add_one_of(&kit.stunts[&kind], last, setting.loose, rng)?;
        last_stunts.insert(kind, stunt);
    }
}
