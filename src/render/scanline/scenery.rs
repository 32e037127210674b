//! Lists the props that stand beside the road and over it, and their shadows.

use bevy::math::Vec2;

use super::{
    baking::{HighwayKey, HighwayVariant, LightBlend},
    billboard::{Billboard, Gradient, RowRamp, Tint},
    draw_list::DrawList,
    lighting,
    road::{CAMERA_ABOVE, NEAR_DEPTH, RoadSample},
    shadows,
    shape::{Shape, SoftEllipse},
};
use crate::{
    content::Side,
    render::car::SHADOW_COLOUR,
    world::{highway::leg::Prop, model::Model},
};

/// A prop beside the road is turned this far, to show the side that faces the road.
const TURN_DEGREES: i16 = 20;
/// The classic picture's shadows fade out by this distance.
const SHADOW_METRES: f32 = 140.0;
/// In the full picture, a prop's shadow is looked for until it is this far behind the camera.
const BEHIND_METRES: f64 = 100.0;
/// A prop darkens towards its foot over this share of its height, and at most so many metres.
const FOOT_SHARE: f32 = 0.45;
const MAX_FOOT_METRES: f32 = 5.0;
/// How far a glow can reach beyond its prop, in the model's metres.
const GLOW_METRES: f32 = 6.0;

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
    if list.quality.is_full() {
        add_shadows_from_behind(list, from);
    }
}

/// Shadows fall ahead, so they stay in view after their props have left it. `from` is where the view starts.
fn add_shadows_from_behind(list: &mut DrawList, from: f64) {
    let view = list.view;
    for (metres, prop, leg) in view.journey.props(from - BEHIND_METRES, from) {
        let model = &view.highway.models[usize::from(prop.model)];
        let depth = NEAR_DEPTH - (from - metres) as f32;
        let reach = model.radius() + model.max.y * shadows::SHADOW_PER_HEIGHT.y;
        if depth + reach * prop.scale > NEAR_DEPTH {
            let key = key_of(prop, leg.stages[0], list.frame_of(model));
            shadows::add_prop(list, key, depth, prop);
        }
    }
}

fn add_prop(list: &mut DrawList, prop: &Prop, stage: usize, sample: &RoadSample) {
    let model = &list.view.highway.models[usize::from(prop.model)];
    let foot = sample.project(prop.offset, prop.height);
    let pixels_per_metre = sample.scale * prop.scale;
    let radius = model.radius() * pixels_per_metre;
    let height = model.max.y * pixels_per_metre;
    let key = key_of(prop, stage, list.frame_of(model));
    let is_full = list.quality.is_full();
    if is_full {
        shadows::add_prop(list, key, list.road.depth_of(sample), prop);
    }
    let glow = if is_full { list.palette.glow } else { 0.0 };
    let reach = 1.5 * radius + glow.ceil() * GLOW_METRES * pixels_per_metre;
    if !list.is_in_view(foot.x, reach) || foot.y - height > sample.clip_row {
        return;
    }

    let is_foot_in_view = sample.centre.y < sample.clip_row && prop.height == 0.0;
    if !is_full && prop.side.is_some() && sample.distance < SHADOW_METRES && is_foot_in_view {
        add_blob_shadow(list, sample, foot, radius);
    }

    let fade_in = list.fade_in(sample);
    let mut billboard = Billboard {
        key,
        // A far prop rises out of the ground, and what is still below its foot is clipped.
        origin: foot + Vec2::Y * (height * (1.0 - fade_in)),
        pixels_per_metre,
        tint: Tint::fogged(list.palette.fog(), list.palette.fog_share(sample.distance)),
        glow: glow * fade_in,
        mirror_row: is_foot_in_view.then_some(foot.y),
    };
    if is_full {
        light(list, &mut billboard, model, prop, sample);
    }
    let ground_row = foot.y + if is_full { 0.0 } else { 1.0 };
    billboard.add_to(list, sample.distance, sample.clip_row.min(ground_row));
}

/// Brightens a prop in the headlights, and darkens its foot.
fn light(
    list: &DrawList,
    billboard: &mut Billboard,
    model: &Model,
    prop: &Prop,
    sample: &RoadSample,
) {
    let radius = model.radius() * prop.scale;
    billboard.tint.light = lighting::in_headlights(list, sample, prop.offset, radius);
    let foot_metres = (FOOT_SHARE * model.max.y * prop.scale).min(MAX_FOOT_METRES);
    let foot_row = billboard.origin.y;
    let ramp = RowRamp::between(foot_row - foot_metres * sample.scale, foot_row);
    billboard.tint.gradient = Gradient::DarkFoot(ramp);
}

fn key_of(prop: &Prop, stage: usize, frame: Option<u16>) -> HighwayKey {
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
            frame,
            ..HighwayVariant::default()
        },
        ..HighwayKey::default()
    }
}

/// `radius` is the prop's, in pixels. The sun is on the left, so the shadow lies a little to the right.
fn add_blob_shadow(list: &mut DrawList, sample: &RoadSample, foot: Vec2, radius: f32) {
    let foreshortened = 0.5 * radius * CAMERA_ABOVE * sample.scale / list.road.focal;
    let shadow = SoftEllipse {
        middle: foot + Vec2::X * (0.25 * radius),
        radii: Vec2::new(0.8 * radius, foreshortened.min(0.12 * radius)),
        colour: SHADOW_COLOUR,
        opacity: 0.3 * (1.0 - sample.distance / SHADOW_METRES).min(1.0),
        is_light: false,
    };
    list.add(sample.distance, sample.clip_row, Shape::Ellipse(shadow));
}
