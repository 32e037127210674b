//! The names that float over the other players' cars.

use arrayvec::ArrayVec;
use bevy::math::DVec3;

use super::{Moment, highway};
use crate::{
    content::{Colour, map::Mode},
    sim::{CarRef, MAX_SEATS},
};

/// A tag is this far above the middle of its car.
const HEIGHT_METRES: f64 = 1.7;
/// A kart is low, and is seen from close behind.
const KART_HEIGHT_METRES: f64 = 1.3;
/// A stunt track coils, so the tags of far cars would litter the picture.
const STUNT_RANGE_METRES: f64 = 160.0;

pub struct NameTag<'a> {
    pub name: &'a str,
    pub colour: Colour,
    /// In the space of the view.
    pub position: DVec3,
}

/// The far ones come first, to be drawn under the near.
pub(super) fn of_others<'a>(own: CarRef<'a>, moment: &Moment) -> ArrayVec<NameTag<'a>, MAX_SEATS> {
    let card = &own.race.course.card;
    let own_position = own.motion().position_at(moment.share);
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
            Mode::City if card.has_rivals => above.y = KART_HEIGHT_METRES,
            Mode::City | Mode::Rally => above.y += 1.0,
        }
        tags.push(NameTag {
            name: other.name(),
            colour: other.livery().colours[0],
            position: position + above,
        });
    }

    let distance = |tag: &NameTag| tag.position.distance(own_position);
    tags.sort_unstable_by(|a, b| distance(b).total_cmp(&distance(a)));
    tags
}
