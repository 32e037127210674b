//! Lists the props that stand beside the road and over it, and their shadows.

use bevy::math::Vec2;

use super::{
    baking::{HighwayKey, HighwayVariant, LightBlend},
    draw_list::DrawList,
    road::{CAMERA_ABOVE, RoadSample},
    shape::{Shape, SoftEllipse},
    sprite::PlacedSprite,
};
use crate::{content::Side, render::car::SHADOW_COLOUR, world::highway::leg::Prop};

/// A prop beside the road is turned this far, to show the side that faces the road.
const TURN_DEGREES: i16 = 20;
/// Shadows fade out by this distance.
const SHADOW_METRES: f32 = 140.0;

pub fn add_props(list: &mut DrawList) {
    let view = list.view;
    let car_metres = -view.car.pose.position.z;
    let distances = list.road.distances();
    let from = car_metres + f64::from(distances.start);
    let to = car_metres + f64::from(distances.end);
    for (metres, prop, leg) in view.journey.props(from, to) {
        if let Some(sample) = list.road.at((metres - car_metres) as f32) {
            add_prop(list, prop, leg.stages[0], &sample);
        }
    }
}

fn add_prop(list: &mut DrawList, prop: &Prop, stage: usize, sample: &RoadSample) {
    let model = &list.view.highway.models[usize::from(prop.model)];
    let foot = sample.project(prop.offset, prop.height);
    let pixels_per_metre = sample.scale * prop.scale;
    let radius = model.radius() * pixels_per_metre;
    let height = model.max.y * pixels_per_metre;
    if !list.is_in_view(foot.x, 1.5 * radius) || foot.y - height > sample.clip_row {
        return;
    }

    let is_foot_in_view = sample.centre.y < sample.clip_row && prop.height == 0.0;
    if prop.side.is_some() && sample.distance < SHADOW_METRES && is_foot_in_view {
        add_shadow(list, sample, foot, radius);
    }

    // A far prop rises out of the ground, and what is still below its foot is clipped.
    let sunk_foot = foot + Vec2::Y * (height * (1.0 - list.fade_in(sample)));
    let sprite = PlacedSprite {
        fog_share: list.palette.fog_share(sample.distance),
        ..list.place_sprite(key_of(prop, stage), sunk_foot, pixels_per_metre)
    };
    list.add(
        sample.distance,
        sample.clip_row.min(foot.y + 1.0),
        Shape::Sprite(sprite),
    );
}

fn key_of(prop: &Prop, stage: usize) -> HighwayKey {
    let yaw = match prop.side {
        None => 0,
        Some(Side::Left) if !prop.mirrored => TURN_DEGREES,
        Some(_) => -TURN_DEGREES,
    };
    HighwayKey {
        model: prop.model.into(),
        yaw,
        variant: HighwayVariant {
            light: LightBlend::of_stage(stage),
            is_mirrored: prop.mirrored,
            ..HighwayVariant::default()
        },
        ..HighwayKey::default()
    }
}

/// `radius` is the prop's, in pixels. The sun is on the left, so the shadow lies a little to the right.
fn add_shadow(list: &mut DrawList, sample: &RoadSample, foot: Vec2, radius: f32) {
    let foreshortened = 0.5 * radius * CAMERA_ABOVE * sample.scale / list.road.focal;
    let shadow = SoftEllipse {
        middle: foot + Vec2::X * (0.25 * radius),
        radii: Vec2::new(0.8 * radius, foreshortened.min(0.12 * radius)),
        colour: SHADOW_COLOUR,
        opacity: 0.3 * (1.0 - sample.distance / SHADOW_METRES).min(1.0),
    };
    list.add(sample.distance, sample.clip_row, Shape::Ellipse(shadow));
}
