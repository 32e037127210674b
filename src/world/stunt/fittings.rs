//! What is built round a road: pillars, signs, roadside models and the arches of gates.

use bevy::math::{DVec3, Mat3, Vec2, Vec3, Vec3Swizzles};

use super::{
    collision::Triangle,
    layout::Layout,
    ribbon::{RAIL_WIDTH, THICKNESS},
    turtle::Section,
};
use crate::{
    content::{
        Name, Result, Side, Source,
        environment::Environment,
        stunt::block::{CELL, Material},
    },
    world::{
        gate::{Gate, Kind},
        mesh::{Layer, Polygon},
        model::{Model, cuboid},
        stage::Builder,
    },
};

const PILLAR_EVERY_METRES: f64 = 26.0;
const SIGN_EVERY_METRES: f64 = 14.0;

/// The first paved section after each multiple of `metres` along a road.
fn every(road: &[Section], metres: f64, offset: f64) -> impl Iterator<Item = &Section> {
    let lap = move |section: &Section| ((section.metres + offset) / metres).floor();
    road.array_windows()
        .filter(move |[a, b]| lap(a) != lap(b) && b.style.surface.is_some())
        .map(|[_, section]| section)
}

/// Whether a block or another stretch of road is within `radius` of the upright line between these heights.
fn is_obstructed(
    layout: &Layout,
    own: &Section,
    at: DVec3,
    radius: f64,
    [low, high]: [f64; 2],
) -> bool {
    let cell = (at / CELL).as_ivec3();
    let road_in_way = |other: &Section| {
        let reach = other.half_width + radius + 4.0;
        let is_own = (other.metres - own.metres).abs() < reach * 1.5
            && other.centre.distance(own.centre) <= (other.metres - own.metres).abs() + 0.01;
        (other.centre - at).xz().length_squared() < reach * reach
            && (low..high).contains(&other.centre.y)
            && !is_own
    };
    ((low / CELL.y) as i32..(high / CELL.y) as i32)
        .any(|y| layout.grid.get(cell.with_y(y)).is_some())
        || layout.roads.iter().flatten().any(road_in_way)
}

pub fn add_pillars(
    builder: &mut Builder,
    layout: &Layout,
    triangles: &mut Vec<Triangle>,
) -> Result<()> {
    for section in layout
        .roads
        .iter()
        .flat_map(|road| every(road, PILLAR_EVERY_METRES, PILLAR_EVERY_METRES - 4.0))
    {
        let top = section.point(0.0, -THICKNESS).0;
        if !section.style.pillars
            || section.up.y < 0.6
            || top.y < 1.0
            || is_obstructed(layout, section, top, 2.0, [-1.0, top.y])
        {
            continue;
        }
        // A shaft that flares into a head under the deck.
        let (right, ahead) = (
            section.right().with_y(0.0).normalize(),
            section.forward.with_y(0.0).normalize(),
        );
        let spread = section.half_width * if section.curl > 0.0 { 0.2 } else { 0.6 };
        let neck = (top.y - 1.5 - spread * (0.35 + section.right().y.abs())).max(0.0);
        let rings = [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]].map(|[x, z]| {
            let foot = top.with_y(0.0) + right * (1.3 * x) + ahead * (0.9 * z);
            let head = section.point(spread * x, -THICKNESS + 0.25).0 + section.forward * (0.9 * z);
            [foot, foot.with_y(neck), head].map(DVec3::as_vec3)
        });
        let side = |(i, level): (usize, usize)| {
            [
                rings[i][level],
                rings[(i + 1) % 4][level],
                rings[(i + 1) % 4][level + 1],
                rings[i][level + 1],
            ]
        };
        let quads: Vec<[Vec3; 4]> = (0..4).flat_map(|i| [(i, 0), (i, 1)]).map(side).collect();
        let skin = builder.assets.stock("pillar")?;
        triangles.extend(
            quads
                .iter()
                .flat_map(|&quad| Triangle::pair(quad, Material::Concrete)),
        );
        builder.add(
            Layer::Solid,
            quads.iter().map(|&quad| Polygon::projected(quad, skin)),
        );
        builder.cast_shadows(quads);
    }
    Ok(())
}

/// Stands a model on one edge of the road. On the left it is a mirror image, or else turned round.
fn fix_to_edge(
    builder: &mut Builder,
    layout: &Layout,
    model: &Model,
    section: &Section,
    side: Side,
    mirrored: bool,
) {
    let at = section
        .point(side.sign() * (section.half_width + RAIL_WIDTH), 0.0)
        .0;
    let is_level = section.up.y > 0.8 && section.curl == 0.0;
    let near_gate = layout
        .gates
        .iter()
        .any(|gate| gate.centre.distance(section.centre) < 7.0);
    if is_level
        && !near_gate
        && !is_obstructed(
            layout,
            section,
            at,
            0.0,
            [at.y - 3.0, at.y + f64::from(model.max.y) + 1.0],
        )
    {
        let back = -section.forward.with_y(0.0).normalize().as_vec3();
        let sign = side.sign() as f32;
        let turn = Mat3::from_cols(
            Vec3::Y.cross(back) * sign,
            Vec3::Y,
            if mirrored { back } else { back * sign },
        );
        builder.place(model, turn, at.as_vec3());
    }
}

pub fn add_roadside(
    builder: &mut Builder,
    layout: &Layout,
    environment: &Environment,
    source: &Source,
) -> Result<()> {
    for road in &layout.roads {
        for section in every(road, SIGN_EVERY_METRES, 0.0) {
            if let Some(turn) = section.style.turning {
                let sign = builder.assets.model(&Name::like("turn_sign"), None)?;
                fix_to_edge(builder, layout, &sign, section, turn.other(), true);
            }
        }
        for (kind, roadside) in environment.roadside.iter().enumerate() {
            let model = builder.assets.model(&roadside.model, Some(source))?;
            for (index, section) in
                every(road, f64::from(roadside.every_metres), 9.0 * kind as f64).enumerate()
            {
                let side = section
                    .style
                    .turning
                    .unwrap_or(Side::BOTH[(index + kind) % 2]);
                fix_to_edge(builder, layout, &model, section, side, false);
            }
        }
    }
    Ok(())
}

/// Two posts and a banner.
pub fn add_arch(builder: &mut Builder, gate: &Gate) -> Result<()> {
    let is_finish = gate.kind == Kind::Finish;
    let banner = builder.assets.stock(if is_finish {
        "banner_finish"
    } else {
        "banner_checkpoint"
    })?;
    let post = builder.assets.stock(if is_finish {
        "post_finish"
    } else {
        "post_checkpoint"
    })?;
    let Vec2 {
        x: reach,
        y: height,
    } = gate.half_size.xy().as_vec2() * Vec2::new(1.0, 2.0);
    let block = |half: Vec3, centre: Vec3| {
        cuboid(half).map(|quad| Polygon::projected(quad.map(|p| p + centre), post))
    };
    let posts = [-1.0, 1.0].map(|side| {
        block(
            Vec3::new(0.5, height / 2.0 + 0.6, 0.6),
            Vec3::new(side * (reach + 0.2), height / 2.0 - 0.1, 0.0),
        )
    });
    let (half, middle) = (Vec3::new(reach - 0.3, 1.0, 0.35), height - 0.8);
    let beam = block(half, Vec3::Y * middle);
    let repeats = (2.0 * half.x / banner.metres[0]).round().max(1.0);
    let signs = [1.0, -1.0].map(|face| {
        let corners = [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]]
            .map(|[x, y]| Vec3::new(x * face, y, face) * half + Vec3::Y * middle);
        Polygon::mapped(
            corners,
            banner,
            [
                Vec2::new(0.002, 0.99),
                Vec2::new(repeats - 0.002, 0.99),
                Vec2::new(repeats - 0.002, 0.01),
            ],
        )
    });
    let turn = bevy::math::DMat3::from_quat(gate.rotation).as_mat3();
    let all = posts
        .iter()
        .flatten()
        .chain([&beam[1], &beam[4]])
        .chain(&signs);
    let polygons: Vec<Polygon> = all
        .map(|polygon| polygon.moved(turn, gate.foot().as_vec3()))
        .collect();
    builder.cast_shadows(polygons.iter().map(|polygon| polygon.corners));
    builder.add(Layer::Solid, polygons);
    Ok(())
}
