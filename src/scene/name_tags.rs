//! The names that float over the other players' cars, and in a rally over the player's own.

use arrayvec::ArrayVec;
use bevy::math::DVec3;

use super::{Moment, highway};
use crate::{
    content::{Colour, car::Class, map::Mode},
    sim::{CarRef, MAX_SEATS},
};

/// A tag is this far above the middle of its car.
const HEIGHT_METRES: f64 = 1.7;
/// A taxi is tall, and a rally car is seen from above.
const HIGH_METRES: f64 = 2.7;
/// A kart is low, and is seen from close behind.
const KART_HEIGHT_METRES: f64 = 1.3;
/// A stunt track coils, so the tags of far cars would litter the picture.
const STUNT_RANGE_METRES: f64 = 160.0;

/// A car counts as behind from this far back, as far as a chase camera can be.
const BEHIND_METRES: f64 = 1.0;
const CHASE_METRES: f64 = 20.0;
/// Stunt cars that are this close show as one.
const OVERLAP_METRES: f64 = 1.2;

pub struct NameTag<'a> {
    pub name: &'a str,
    pub colour: Colour,
    /// In the space of the view.
    pub position: DVec3,
}

/// The nearest comes first.
pub(super) fn seen_by<'a>(own: CarRef<'a>, moment: &Moment) -> ArrayVec<NameTag<'a>, MAX_SEATS> {
    let card = &own.race.course.card;
    let own_position = own.motion().position_at(moment.share);
    let ahead = match card.id.mode {
        Mode::Highway => DVec3::NEG_Z,
        _ => own.motion().pose.forward(),
    };
    let mut tags = ArrayVec::<NameTag, MAX_SEATS>::new();
    for other in own.others().filter(|car| car.is_player()) {
        let mut position = other.motion().position_at(moment.share);
        let mut above = DVec3::Y * HEIGHT_METRES;
        match card.id.mode {
            Mode::Stunt if position.distance(own_position) > STUNT_RANGE_METRES => continue,
            Mode::Stunt => above = other.motion().pose.up() * HEIGHT_METRES,
            Mode::Highway => match highway::position_seen_by(own, other, position) {
                Some(seen) => position = seen,
                None => continue,
            },
            Mode::City if card.class == Class::Kart => above.y = KART_HEIGHT_METRES,
            Mode::City | Mode::Rally => above.y = HIGH_METRES,
        }
        // From a chase camera, the tag of a car that is behind or inside one's own would lie over that.
        let apart = position - own_position;
        let is_behind = apart.dot(ahead) < -BEHIND_METRES;
        let is_chased = card.id.mode != Mode::Rally && moment.camera.is_none();
        if is_chased
            && (apart.length() < OVERLAP_METRES || is_behind && apart.length() < CHASE_METRES)
        {
            continue;
        }
        tags.push(NameTag {
            name: other.name(),
            colour: other.livery().colours[0],
            position: position + above,
        });
    }

    let distance = |tag: &NameTag| tag.position.distance(own_position);
    tags.sort_unstable_by(|a, b| distance(a).total_cmp(&distance(b)));

    // A rally's camera does not keep the player's car in one place.
    if card.id.mode == Mode::Rally && own.race.setup.is_shared() {
        let own_tag = NameTag {
            name: "YOU",
            colour: own.livery().colours[0],
            position: own_position + DVec3::Y * HIGH_METRES,
        };
        tags.insert(0, own_tag);
    }
    tags
}
