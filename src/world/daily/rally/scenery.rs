//! A daily rally's start, bends and landmarks. The landscape adds its own trees and rocks.

use std::f64::consts::FRAC_1_SQRT_2;

use bevy::math::DVec2;

use super::{
    Model,
    circuit::{GRID_METRES, LAUNCH_METRES, Leg},
    plan::{Plan, Row, place},
};
use crate::{
    content::{Side, rally::map::Body},
    world::{daily::random::Choose, rng::Rng},
};

/// From this angle, a bend gets a gate and signs.
const GATED_DEGREES: f64 = 45.0;
/// From this angle, it also gets a barrier and a crowd.
const SHARP_DEGREES: f64 = 85.0;
/// How far a gate reaches past the road's edge. It is short on the inside, so that no cut pays.
const GATE_INSIDE_METRES: f64 = 6.0;
const GATE_OUTSIDE_METRES: f64 = 14.0;
/// The view is from the south-east.
const TO_VIEWER: DVec2 = DVec2::splat(FRAC_1_SQRT_2);

pub fn add(plan: &mut Plan, rng: &mut Rng) {
    let setting = plan.setting;
    add_start(plan);

    let mut bends: Vec<&Leg> = plan.circuit.legs.iter().collect();
    bends.sort_by(|a, b| b.degrees().total_cmp(&a.degrees()));
    for leg in bends.iter().filter(|leg| leg.degrees() >= GATED_DEGREES) {
        add_gate(plan, leg);
        mark_bend(plan, leg, rng);
    }
    for (landmark, leg) in setting.landmarks.iter().zip(&bends) {
        add_prop_near(plan, landmark, leg.apex(), rng);
    }

    let lap_metres = plan.circuit.lap_metres as i32;
    for metres in (60..lap_metres).step_by(70).map(f64::from) {
        match rng.below(3) {
            0 => add_pond(plan, metres, rng),
            1 if !setting.fields.is_empty() => add_field(plan, metres, rng),
            _ => {}
        }
        add_prop_near(plan, rng.pick(&setting.props), metres, rng);
    }
}

/// Fences and crowds along the grid, and a grandstand on the side that faces the viewer.
fn add_start(plan: &mut Plan) {
    let line = plan.circuit.pose(0.0);
    let far_side = if line.ahead.perp().dot(TO_VIEWER) > 0.0 {
        Side::Left
    } else {
        Side::Right
    };
    let stand = Model {
        model: "grandstand".into(),
        scale: 0.5,
        radius: 4.0,
        reversed: false,
    };
    let behind = plan.circuit.pose(-14.0);
    let at = behind.beside(far_side, plan.half_width + 12.0);
    if plan.is_free(at, 10.0, 1.0) {
        plan.add_prop(&stand, at, behind.at - at);
        plan.take(at, 11.0);
    }

    let stretch = 10.0 - GRID_METRES..LAUNCH_METRES - 10.0;
    let fence = Row {
        model: &plan.setting.fence,
        side: None,
        gap: 3.0,
        every: 3.0,
        body: Body::Fence,
    };
    plan.add_row(&stretch, fence);
    plan.add_row(&stretch, crowd("rally_crowd", far_side, 5.0, 5.0));
    plan.add_row(&stretch, crowd("rally_crowd_b", far_side.other(), 5.5, 8.0));
}

fn crowd(model: &str, side: Side, gap: f64, every: f64) -> Row<'_> {
    Row {
        model,
        side: Some(side),
        gap,
        every,
        body: Body::Nothing,
    }
}

fn add_gate(plan: &mut Plan, leg: &Leg) {
    let apex = plan.circuit.pose(leg.apex());
    let from = apex.beside(leg.inside(), plan.half_width + GATE_INSIDE_METRES);
    let to = apex.beside(leg.inside().other(), plan.half_width + GATE_OUTSIDE_METRES);
    plan.pieces
        .push(format!("Gate(from: {}, to: {})", place(from), place(to)));
}

/// Chevrons on the way in, markers at the apex, and bales or a barrier round the outside.
fn mark_bend(plan: &mut Plan, leg: &Leg, rng: &mut Rng) {
    let outside = leg.inside().other();
    let apex = leg.apex();
    let chevrons = Row {
        model: match leg.inside() {
            Side::Left => "rally_chevron_left",
            Side::Right => "rally_chevron_right",
        },
        side: Some(outside),
        gap: 2.8,
        every: 9.0,
        body: Body::Nothing,
    };
    let markers = Row {
        model: rng.pick(&plan.setting.markers).as_str(),
        side: Some(leg.inside()),
        gap: 0.8,
        every: 3.0,
        body: Body::Loose,
    };
    plan.add_row(&(leg.bend.start - 6.0..apex + 4.0), chevrons);
    plan.add_row(&(apex - 9.0..apex + 9.0), markers);

    if leg.degrees() >= SHARP_DEGREES {
        let model = *rng.pick(&["rally_tyres", plan.setting.fence.as_str()]);
        let barrier = Row {
            model,
            side: Some(outside),
            gap: 4.5,
            every: 3.0,
            body: Body::Fence,
        };
        plan.add_row(&leg.bend, barrier);
        let model = rng.pick(&["rally_crowd", "rally_crowd_b"]);
        plan.add_row(&(apex - 14.0..apex + 14.0), crowd(model, outside, 8.5, 6.0));
    } else {
        let bales = Row {
            model: "rally_bale",
            side: Some(outside),
            gap: 1.8,
            every: 2.8,
            body: Body::Loose,
        };
        plan.add_row(&(apex + 6.0..leg.bend.end + 6.0), bales);
    }
}

/// A free place that `suits`, beside the road at about `metres`. Each try looks further along.
fn find_site(
    plan: &Plan,
    metres: f64,
    radius: f64,
    rng: &mut Rng,
    suits: impl Fn(DVec2) -> bool,
) -> Option<DVec2> {
    const GAP_METRES: f64 = 6.0;
    (0..24).find_map(|tries| {
        let pose = plan
            .circuit
            .pose(metres + rng.whole(-12 - 2 * tries..=12 + 2 * tries));
        let away = plan.half_width + GAP_METRES + radius + rng.whole(1..=7);
        let at = pose.beside(rng.side(), away);
        (plan.is_free(at, radius, GAP_METRES) && suits(at)).then_some(at)
    })
}

/// Stands a model where it hides no road.
fn add_prop_near(plan: &mut Plan, model: &Model, metres: f64, rng: &mut Rng) {
    let hides_no_road = |at: DVec2| {
        [2.0, 4.0]
            .iter()
            .all(|radii| plan.room_at(at - TO_VIEWER * model.radius * *radii) > model.radius)
    };
    if let Some(at) = find_site(plan, metres, model.radius, rng, hides_no_road) {
        plan.add_prop(model, at, *rng.pick(&[DVec2::X, DVec2::Y, TO_VIEWER]));
    }
}

/// Takes the land for a band beside the road, and returns its ends.
fn take_strip(plan: &mut Plan, metres: f64, width: f64, rng: &mut Rng) -> Option<[DVec2; 2]> {
    let radius = width / 2.0;
    let reach = plan.circuit.pose(metres).ahead * radius;
    let has_room = |at: DVec2| {
        [at - reach, at + reach]
            .iter()
            .all(|&end| plan.is_free(end, radius, 4.0))
    };
    let middle = find_site(plan, metres, radius, rng, has_room)?;
    let ends = [middle - reach, middle + reach];
    plan.add_band("Land(", &ends, width + 16.0);
    for end in ends {
        plan.take(end, radius + 1.0);
    }
    Some(ends)
}

fn add_pond(plan: &mut Plan, metres: f64, rng: &mut Rng) {
    let width = rng.whole(14..=24);
    if let Some([from, to]) = take_strip(plan, metres, width, rng) {
        // Three overlapping pools give it an uneven bank.
        plan.add_patch(plan.setting.pond, &[from], width);
        plan.add_patch(plan.setting.pond, &[from, to], width - 6.0);
        plan.add_patch(plan.setting.pond, &[to], width - 3.0);
        if let Some(boat) = &plan.setting.boat {
            plan.add_prop(boat, from, to - from);
        }
    }
}

fn add_field(plan: &mut Plan, metres: f64, rng: &mut Rng) {
    let width = rng.whole(18..=28);
    if let Some(ends) = take_strip(plan, metres, width, rng) {
        let texture = rng.pick(&plan.setting.fields);
        plan.add_band(&format!("Field(texture: {texture:?}, "), &ends, width);
    }
}
