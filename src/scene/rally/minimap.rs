//! A rally's minimap, and the arrow that warns of a sharp turn.

use bevy::math::{DVec2, Vec2, Vec3Swizzles};

use super::CarSprite;
use crate::scene::guide::Arrow;
use crate::{
    content::Colour,
    scene::guide::{Guide, outline},
    sim::{
        CarRef, KMH,
        pack::Racer,
        planar::{Car, lift},
    },
    world::{
        rally::{RallyWorld, projection::Projection},
        route::{Route, SPACING},
    },
};

/// The minimap is turned as the picture is, but a little less squashed.
const TILE_ASPECT: f64 = 1.3;
const OWN_DOT: f32 = 5.0;
const OTHER_CAR_DOT: f32 = 3.0;

const PACE_NOTE_COLOUR: Colour = Colour::hex(0xffc83c);
/// A pace note tells of the road that the car will reach in this time.
const PACE_NOTE_SECONDS: f64 = 2.0;
/// A car no faster than this needs no pace notes.
const PACE_NOTE_KMH: f64 = 50.0;
/// A turn is sharp when its cosine is below this: about 53 degrees.
const SHARP_TURN_COSINE: f64 = 0.6;

#[derive(Clone)]
pub struct Minimap {
    roads: Vec<[Vec2; 2]>,
    /// The middle of the track's bounds, once projected.
    centre: Vec2,
    /// The longer side of those bounds.
    size: f32,
}

impl Minimap {
    pub fn new(route: &Route) -> Self {
        let lines = outline(route);
        let mut min = Vec2::MAX;
        let mut max = Vec2::MIN;
        for &end in lines.as_flattened() {
            min = min.min(project(end));
            max = max.max(project(end));
        }

        let mut minimap = Self {
            roads: Vec::new(),
            centre: min.midpoint(max),
            size: (max - min).max_element().max(1.0),
        };
        minimap.roads = lines
            .iter()
            .map(|ends| ends.map(|end| minimap.locate(end)))
            .collect();
        minimap
    }

    /// `cars` has the player's first. A track with no road has no aids.
    pub fn guide(&self, own: CarRef, world: &RallyWorld, cars: &[CarSprite]) -> Guide<'_> {
        if !world.has_road() {
            return Guide::new(&[]);
        }

        let mut guide = Guide::new(&self.roads);
        let dot_of = |car: &CarSprite| self.locate(car.position.xz().as_dvec2());
        for car in cars[1..].iter().rev() {
            let colour = car.livery.map_or(Colour::WHITE, |[body, _]| body);
            guide.add_dot(dot_of(car), colour, OTHER_CAR_DOT);
        }
        guide.add_dot(dot_of(&cars[0]), Colour::WHITE, OWN_DOT);

        guide.arrow = pace_note(own, world).map(|angle| Arrow {
            angle,
            colour: PACE_NOTE_COLOUR,
        });
        guide.is_arrow_low = true;
        guide
    }

    /// Where a place on the ground is on the minimap.
    fn locate(&self, position: DVec2) -> Vec2 {
        (project(position) - self.centre) / self.size + 0.5
    }
}

fn project(position: DVec2) -> Vec2 {
    Projection::new(TILE_ASPECT).to_plane(lift(position).as_vec3())
}

/// If the road is about to turn sharply, the way that it will then run in the picture, clockwise
/// from straight up.
fn pace_note(own: CarRef, world: &RallyWorld) -> Option<f32> {
    let route = &world.route;
    let index = own.get::<Racer>().index;
    let speed = own.get::<Car>().velocity.length();
    let points_ahead = (PACE_NOTE_SECONDS * speed / SPACING) as isize;
    let direction = route.forward(route.ahead(index, points_ahead));

    let is_sharp = direction.dot(route.forward(index)) < SHARP_TURN_COSINE;
    if is_sharp && speed * KMH > PACE_NOTE_KMH {
        let in_picture = world.projection.to_plane(direction.with_y(0.0).as_vec3());
        Some(Vec2::NEG_Y.angle_to(in_picture))
    } else {
        None
    }
}
