//! The boxes and the movement of each kind of mover.
//!
//! In a mover's own axes, x is to the right, y is up and the road runs towards -z.

use std::f64::consts::{FRAC_PI_2, TAU};

use bevy::math::{DAffine3, DVec3};

use super::{
    Cycle, Mover, OrientedBox, Part, Role,
    cycle::{Stroke, Timing},
};
use crate::{
    content::stunt::{
        block::CELL,
        mover::{self, Bridge, Hammer, Lift, Machine, Sweeper},
    },
    world::stunt::placement::Placement,
};

/// No point of a mover may go faster. It bounds the sub-steps that a car near one needs.
const MAX_SPEED_KMH: f64 = 216.0;
const KMH_PER_METRE_A_SECOND: f64 = 3.6;
/// The least of a cycle that its rests must leave.
const MIN_MOVING_SECONDS: f64 = 0.2;

/// A sweeper's hub is this many times as wide as an arm, and this much thicker on each side.
const HUB_WIDTHS: f64 = 1.5;
const HUB_OVERHANG_METRES: f64 = 0.5;
const SHAFT_METRES: f64 = 1.0;
const PIVOT_SIZE: DVec3 = DVec3::new(2.6, 2.6, 3.0);
const LEAF_THICKNESS_METRES: f64 = 1.0;
const GIRDER_WIDTH_METRES: f64 = 1.0;
/// A girder reaches this far above the deck, and as far below it.
const GIRDER_REACH_METRES: f64 = 1.4;

struct Design {
    parts: Vec<Part>,
    stroke: Stroke,
    timing: Timing,
}

/// A mover with no polygons yet, or what is wrong with the piece.
pub fn assemble(piece: &mover::Mover, placement: Placement) -> Result<Mover, String> {
    let Design {
        parts,
        mut stroke,
        timing,
    } = match piece.kind {
        Machine::Sweeper(kind) => sweeper(kind),
        Machine::Hammer(kind) => hammer(kind),
        Machine::Lift(kind) => lift(kind, shuttling(kind.rests, piece.seconds)?),
        Machine::Bridge(kind) => bridge(kind, shuttling(kind.rests, piece.seconds)?),
    };
    // Every kind is the same on its left and right, so only its movement has a mirror image.
    if placement.transform.flips_winding() {
        stroke = stroke.mirrored();
    }
    let cycle = Cycle {
        seconds: piece.seconds,
        phase: piece.phase,
        stroke,
        timing,
    };
    let home = DAffine3::from_mat3_translation(
        placement.rotation(piece.facing.radians(), DVec3::Y),
        placement.point(DVec3::from(piece.at) * CELL),
    );

    let corners: Vec<DVec3> = parts.iter().flat_map(|part| part.shape.corners()).collect();
    let speeds = corners.iter().map(|&corner| cycle.top_speed(corner));
    let top_speed = speeds.fold(0.0, f64::max);
    let top_kmh = top_speed * KMH_PER_METRE_A_SECOND;
    if top_kmh > MAX_SPEED_KMH {
        return Err(format!(
            "this mover reaches {} km/h, and the limit is {MAX_SPEED_KMH}; give it more `seconds`",
            top_kmh.ceil()
        ));
    }
    Ok(Mover {
        bounds: swept_bounds(&corners, &home, &cycle),
        home,
        cycle,
        parts,
        material: piece.material,
        top_speed,
        polygons: Vec::new(),
        visible_radius: 0.0,
    })
}

fn shuttling(rests: [f64; 2], seconds: f64) -> Result<Timing, String> {
    let resting = rests[0] + rests[1];
    if resting + MIN_MOVING_SECONDS > seconds {
        return Err(format!(
            "`rests` take {resting} of this mover's {seconds} `seconds`, and must leave {MIN_MOVING_SECONDS} to move in"
        ));
    }
    let rests = rests.map(|rest| rest / seconds);
    Ok(Timing::Shuttling { rests })
}

fn part(role: Role, centre: DVec3, size: DVec3) -> Part {
    let shape = OrientedBox::upright(centre, size);
    Part { shape, role }
}

fn sweeper(sweeper: Sweeper) -> Design {
    let [width, thickness] = sweeper.arm;
    let hub_size = DVec3::splat(HUB_WIDTHS * width).with_y(thickness + 2.0 * HUB_OVERHANG_METRES);
    let mut parts = vec![part(Role::Frame, DVec3::ZERO, hub_size)];

    let first_arm = OrientedBox::upright(
        DVec3::NEG_Z * (sweeper.radius / 2.0),
        DVec3::new(width, thickness, sweeper.radius),
    );
    for arm in 0..sweeper.arms {
        let turn = DAffine3::from_rotation_y(TAU * f64::from(arm) / f64::from(sweeper.arms));
        parts.push(Part {
            shape: first_arm.transformed(&turn),
            role: Role::Body,
        });
    }

    let mut axis = DVec3::Y;
    if sweeper.upright {
        axis = DVec3::Z;
        let stand_up = DAffine3::from_rotation_x(FRAC_PI_2);
        for part in &mut parts {
            part.shape = part.shape.transformed(&stand_up);
        }
    }
    Design {
        parts,
        stroke: Stroke::Turn {
            axis,
            radians: -TAU * sweeper.turn.sign(),
        },
        timing: Timing::Steady,
    }
}

fn hammer(hammer: Hammer) -> Design {
    let head = DVec3::NEG_Y * hammer.length;
    let shaft_size = DVec3::splat(SHAFT_METRES).with_y(hammer.length);
    Design {
        parts: vec![
            part(Role::Body, head, hammer.head.into()),
            part(Role::Frame, head / 2.0, shaft_size),
            part(Role::Frame, DVec3::ZERO, PIVOT_SIZE),
        ],
        stroke: Stroke::Turn {
            axis: DVec3::Z,
            radians: hammer.degrees.to_radians(),
        },
        timing: Timing::Swinging,
    }
}

fn lift(lift: Lift, timing: Timing) -> Design {
    let size = DVec3::from(lift.size);
    let [right, up, ahead] = lift.by;
    Design {
        parts: vec![part(Role::Deck, DVec3::NEG_Y * (size.y / 2.0), size)],
        stroke: Stroke::Slide(DVec3::new(right, up, -ahead)),
        timing,
    }
}

fn bridge(bridge: Bridge, timing: Timing) -> Design {
    let middle = DVec3::NEG_Z * (bridge.length / 2.0);
    let leaf_size = DVec3::new(bridge.width, LEAF_THICKNESS_METRES, bridge.length);
    let girder_size = DVec3::new(
        GIRDER_WIDTH_METRES,
        2.0 * GIRDER_REACH_METRES,
        bridge.length,
    );
    let to_girder = DVec3::X * ((bridge.width + GIRDER_WIDTH_METRES) / 2.0);
    Design {
        parts: vec![
            part(Role::Deck, middle.with_y(-leaf_size.y / 2.0), leaf_size),
            part(Role::Body, middle - to_girder, girder_size),
            part(Role::Body, middle + to_girder, girder_size),
        ],
        stroke: Stroke::Turn {
            axis: DVec3::X,
            radians: bridge.degrees.to_radians(),
        },
        timing,
    }
}

/// Bounds the corners at even steps of the stroke, with a margin for their paths in between.
fn swept_bounds(corners: &[DVec3], home: &DAffine3, cycle: &Cycle) -> [DVec3; 2] {
    const STEPS: u32 = 128;

    let least = cycle.timing.least_travel();
    let step_size = (1.0 - least) / f64::from(STEPS);
    let mut min = DVec3::MAX;
    let mut max = DVec3::MIN;
    for step in 0..=STEPS {
        let transform = *home * cycle.stroke.part(least + step_size * f64::from(step));
        for &corner in corners {
            let margin = cycle.stroke.path_length(corner) * step_size / 2.0;
            let point = transform.transform_point3(corner);
            min = min.min(point - margin);
            max = max.max(point + margin);
        }
    }
    [min, max]
}
