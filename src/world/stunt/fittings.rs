//! What is built round a road: pillars, signs, roadside models and the arches of gates.

use std::sync::Arc;

use bevy::math::{DMat3, DVec3, Mat3, Vec2, Vec3, Vec3Swizzles};

use super::{
    Blueprint,
    bins::BIN_METRES,
    collision::Triangle,
    layout::Layout,
    ribbon::{RAIL_WIDTH, THICKNESS},
    turtle::Section,
};
use crate::{
    content::{
        Name, Result, Side,
        budget::{Budget, Charge, Item},
        stunt::{
            block::{CELL, Material},
            map::piece_error,
        },
    },
    world::{
        asset_cache::AssetCache,
        gate::{Gate, GateKind},
        mesh::{DepthLayer, Polygon},
        model::{Model, cuboid},
        polygon_world::{PolygonWorldBuilder, charge_placements},
    },
};

const PILLAR_EVERY_METRES: f64 = 26.0;
/// How far along a road its first pillar stands.
const FIRST_PILLAR_METRES: f64 = 4.0;
const PILLAR_QUADS: usize = 8;
/// Half of a pillar's shaft, across the road and along it.
const PILLAR_HALF_WIDTH: f64 = 1.3;
const PILLAR_HALF_DEPTH: f64 = 0.9;
const SIGN_EVERY_METRES: f64 = 14.0;
/// Each kind of roadside model is staggered from the one before by this much.
const ROADSIDE_STAGGER_METRES: f64 = 9.0;
/// Nothing stands beside the road this near to the middle of a gate.
const GATE_CLEARANCE_METRES: f64 = 7.0;

/// The first paved section after each multiple of `metres` along a road, counted from `-offset`.
fn every(road: &[Section], metres: f64, offset: f64) -> impl Iterator<Item = &Section> {
    let interval = move |section: &Section| ((section.metres + offset) / metres).floor();
    road.array_windows()
        .filter(move |[before, section]| {
            interval(before) != interval(section) && section.style.surface.is_some()
        })
        .map(|[_, section]| section)
}

/// The sections under which a pillar stands, unless something is in its way.
fn pillar_sections(road: &[Section]) -> impl Iterator<Item = &Section> {
    let offset = PILLAR_EVERY_METRES - FIRST_PILLAR_METRES;
    every(road, PILLAR_EVERY_METRES, offset).filter(|section| {
        let is_upright = section.up.y >= 0.6;
        let is_raised = pillar_top(section).y >= 1.0;
        section.style.pillars && is_upright && is_raised
    })
}

fn pillar_top(section: &Section) -> DVec3 {
    section.position(0.0, -THICKNESS)
}

/// A model that stands on one edge of the road, unless something is in its way.
struct EdgeModel<'a> {
    model: Arc<Model>,
    section: &'a Section,
    side: Side,
    /// On the left it is a mirror image, so that an arrow points the right way. Otherwise it is turned round.
    is_mirrored: bool,
}

/// The signs and roadside models of one road.
fn edge_models<'a>(
    assets: &mut AssetCache,
    blueprint: &Blueprint,
    road: &'a [Section],
) -> Result<Vec<EdgeModel<'a>>> {
    let mut models = Vec::new();
    for section in every(road, SIGN_EVERY_METRES, 0.0) {
        if let Some(turn) = section.style.turning {
            models.push(EdgeModel {
                model: assets.model(&Name::like("turn_sign"), None)?,
                section,
                side: turn.other(),
                is_mirrored: true,
            });
        }
    }

    for (kind, rule) in blueprint.environment.roadside.iter().enumerate() {
        let model = assets.model(&rule.model, Some(blueprint.environment_source))?;
        let offset = ROADSIDE_STAGGER_METRES * kind as f64;
        for (index, section) in every(road, rule.every_metres.into(), offset).enumerate() {
            let alternate_side = Side::BOTH[(index + kind) % 2];
            models.push(EdgeModel {
                model: model.clone(),
                section,
                side: section.style.turning.unwrap_or(alternate_side),
                is_mirrored: false,
            });
        }
    }
    Ok(models)
}

/// Charges for every pillar and edge model, as if nothing were in the way of any.
pub(super) fn charge(assets: &mut AssetCache, blueprint: &Blueprint) -> Result<()> {
    let layout = blueprint.layout;
    let obstacles = (layout.sections().count() + layout.gates.len()) as f64;
    for road in &layout.roads {
        let refuse = |over| piece_error(blueprint.source, road.piece, None, over);
        for section in pillar_sections(&road.sections) {
            charge_pillar(&assets.budget, section, obstacles).map_err(refuse)?;
        }
        for edge_model in edge_models(assets, blueprint, &road.sections)? {
            let budget = &assets.budget;
            charge_placements(budget, &edge_model.model, 1).map_err(refuse)?;
            budget
                .charge(Item::OverlapTest, obstacles)
                .map_err(refuse)?;
        }
    }
    Ok(())
}

fn charge_pillar(budget: &Budget, section: &Section, obstacles: f64) -> Charge {
    let quads = PILLAR_QUADS as f64;
    let cells_high = pillar_top(section).y / BIN_METRES + 2.0;
    budget.charge(Item::OverlapTest, obstacles)?;
    budget.charge(Item::Face, 2.0 * quads)?;
    budget.charge(Item::CollisionTriangle, 2.0 * quads)?;
    budget.charge(Item::BroadPhaseEntry, 2.0 * quads * cells_high)
}

/// Whether a block, or a stretch of road other than `own`, is within `radius` of the upright line
/// through `at` between two heights.
fn is_obstructed(
    layout: &Layout,
    own: &Section,
    at: DVec3,
    radius: f64,
    [low, high]: [f64; 2],
) -> bool {
    let column = (at / CELL).as_ivec3();
    let mut levels = (low / CELL.y) as i32..(high / CELL.y) as i32;
    if levels.any(|y| layout.grid.get(column.with_y(y)).is_some()) {
        return true;
    }

    layout.sections().any(|other| {
        let reach = other.half_width + radius + 4.0;
        let is_near = (other.centre - at).xz().length_squared() < reach * reach;
        let along = (other.metres - own.metres).abs();
        let is_own = || along < reach * 1.5 && other.centre.distance(own.centre) <= along + 0.01;
        is_near && (low..high).contains(&other.centre.y) && !is_own()
    })
}

pub fn add_pillars(
    builder: &mut PolygonWorldBuilder,
    layout: &Layout,
    triangles: &mut Vec<Triangle>,
) -> Result<()> {
    for road in &layout.roads {
        for section in pillar_sections(&road.sections) {
            let top = pillar_top(section);
            if is_obstructed(layout, section, top, 2.0, [-1.0, top.y]) {
                continue;
            }
            let quads = pillar_quads(section);
            let texture = builder.assets.stock("pillar")?;
            for quad in quads {
                triangles.extend(Triangle::pair(quad, Material::Concrete));
            }
            let polygons = quads.map(|quad| Polygon::projected(quad, texture));
            builder.add(DepthLayer::Solid, polygons);
            builder.cast_shadows(quads);
        }
    }
    Ok(())
}

/// A shaft that flares into a head under the deck.
fn pillar_quads(section: &Section) -> [[Vec3; 4]; PILLAR_QUADS] {
    let top = pillar_top(section);
    let right = section.right().with_y(0.0).normalize();
    let ahead = section.forward.with_y(0.0).normalize();
    let head_half_width = section.half_width * if section.curl > 0.0 { 0.2 } else { 0.6 };
    let neck_height = (top.y - 1.5 - head_half_width * (0.35 + section.right().y.abs())).max(0.0);

    // Each upright edge, at the foot, the neck and the head.
    let edges = [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]].map(|[x, z]| {
        let foot =
            top.with_y(0.0) + right * (PILLAR_HALF_WIDTH * x) + ahead * (PILLAR_HALF_DEPTH * z);
        let head = section.position(head_half_width * x, -THICKNESS + 0.25)
            + section.forward * (PILLAR_HALF_DEPTH * z);
        [foot, foot.with_y(neck_height), head].map(DVec3::as_vec3)
    });
    std::array::from_fn(|quad| {
        let edge = edges[quad / 2];
        let next = edges[(quad / 2 + 1) % 4];
        let level = quad % 2;
        [edge[level], next[level], next[level + 1], edge[level + 1]]
    })
}

pub(super) fn add_roadside(builder: &mut PolygonWorldBuilder, blueprint: &Blueprint) -> Result<()> {
    for road in &blueprint.layout.roads {
        for edge_model in edge_models(&mut builder.assets, blueprint, &road.sections)? {
            edge_model.place(builder, blueprint.layout);
        }
    }
    Ok(())
}

impl EdgeModel<'_> {
    fn place(&self, builder: &mut PolygonWorldBuilder, layout: &Layout) {
        let section = self.section;
        let at = section.position(self.side.sign() * (section.half_width + RAIL_WIDTH), 0.0);
        let heights = [at.y - 3.0, at.y + f64::from(self.model.max.y) + 1.0];
        let is_level = section.up.y > 0.8 && section.curl == 0.0;
        let is_near = |gate: &Gate| gate.centre.distance(section.centre) < GATE_CLEARANCE_METRES;
        if !is_level
            || layout.gates.iter().any(is_near)
            || is_obstructed(layout, section, at, 0.0, heights)
        {
            return;
        }

        let back = -section.forward.with_y(0.0).normalize().as_vec3();
        let sign = self.side.sign() as f32;
        let z_axis = if self.is_mirrored { back } else { back * sign };
        let transform = Mat3::from_cols(Vec3::Y.cross(back) * sign, Vec3::Y, z_axis);
        builder.place_out_of_step(&self.model, transform, at.as_vec3());
    }
}

/// Two posts, and a beam with a banner on each face.
pub fn add_arch(builder: &mut PolygonWorldBuilder, gate: &Gate) -> Result<()> {
    let kind = match gate.kind {
        GateKind::Finish => "finish",
        GateKind::Checkpoint => "checkpoint",
    };
    let banner = builder.assets.stock(&format!("banner_{kind}"))?;
    let post = builder.assets.stock(&format!("post_{kind}"))?;
    let half_span = gate.half_size.x as f32;
    let height = gate.half_size.y as f32 * 2.0;
    let box_at = |half_size: Vec3, centre: Vec3| {
        cuboid(half_size).map(|quad| Polygon::projected(quad.map(|point| point + centre), post))
    };

    let mut polygons = Vec::new();
    for side in [-1.0, 1.0] {
        let half_size = Vec3::new(0.5, height / 2.0 + 0.6, 0.6);
        let centre = Vec3::new(side * (half_span + 0.2), height / 2.0 - 0.1, 0.0);
        polygons.extend(box_at(half_size, centre));
    }

    let beam_half_size = Vec3::new(half_span - 0.3, 1.0, 0.35);
    let beam_centre = Vec3::Y * (height - 0.8);
    let [_, top, _, _, bottom, _] = box_at(beam_half_size, beam_centre);
    polygons.extend([top, bottom]);

    let repeats = (2.0 * beam_half_size.x / banner.metres[0]).round().max(1.0);
    let uv = [
        Vec2::new(0.002, 0.99),
        Vec2::new(repeats - 0.002, 0.99),
        Vec2::new(repeats - 0.002, 0.01),
    ];
    for facing in [1.0, -1.0] {
        let corners = [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]]
            .map(|[x, y]| Vec3::new(x * facing, y, facing) * beam_half_size + beam_centre);
        polygons.push(Polygon::mapped(corners, banner, uv));
    }

    let rotation = DMat3::from_quat(gate.rotation).as_mat3();
    for polygon in &mut polygons {
        *polygon = polygon.moved(rotation, gate.foot().as_vec3());
    }
    builder.cast_shadows(polygons.iter().map(|polygon| polygon.corners));
    builder.add(DepthLayer::Solid, polygons);
    Ok(())
}
