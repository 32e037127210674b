//! Rays through the grid, and what they draw.

use std::{cell::Cell, sync::Arc};

use bevy::math::{DVec2, Vec2};
use fearless_simd::{Level, dispatch, f32x16, prelude::*};
use overdraw::{
    content::{image::Image, map::MapId},
    render::raycast::packet::{Directions, Hit, RayPacket, Visitor},
    world::{
        Course,
        city::{
            CityGeometry,
            cells::{CELLS_PER_METRE, CellKind},
        },
    },
};
use proptest::prelude::*;

use super::{town, wall, yard};
use crate::{
    pictures::view_from,
    support::{seeded, shipped},
};

const RAYS: usize = 16;
/// How far the rays are followed, in cells.
const RANGE: f32 = 1000.0;
const EMPTY: u32 = 0;

/// One ray crosses cells of one kind between two distances.
struct Segment {
    near: f32,
    far: f32,
    kind: u32,
}

/// What each ray of a packet has hit, from front to back.
#[derive(Default)]
struct HitLog {
    rays: [Vec<Segment>; RAYS],
}

impl HitLog {
    fn kind_at(&self, lane: usize, distance: f32) -> u32 {
        let segments = &self.rays[lane];
        match segments.get(segments.partition_point(|segment| segment.far < distance)) {
            Some(segment) if segment.near < distance => segment.kind,
            _ => EMPTY,
        }
    }
}

impl<S: Simd> Visitor<S> for HitLog {
    fn visit(&mut self, hit: &Hit<S>) -> u16 {
        for (lane, segments) in self.rays.iter_mut().enumerate() {
            if hit.segments.lanes & (1 << lane) != 0 {
                segments.push(Segment {
                    near: hit.segments.near[lane],
                    far: hit.segments.far[lane],
                    kind: hit.kind,
                });
            }
        }
        // No ray stops early.
        0
    }

    /// Half of the kinds, so that both batched and immediate hits are tested.
    fn is_worth_batching(&self, kind: u32) -> bool {
        kind.is_multiple_of(2)
    }
}

fn trace_packet<S: Simd>(
    simd: S,
    geometry: &CityGeometry,
    origin: Vec2,
    directions: [Vec2; RAYS],
) -> HitLog {
    let packet = RayPacket {
        origin,
        directions: Directions {
            x: f32x16::from_fn(simd, |lane| directions[lane].x),
            z: f32x16::from_fn(simd, |lane| directions[lane].y),
        },
        lanes: u16::MAX,
    };
    let mut log = HitLog::default();
    packet.traverse(simd, &geometry.grid, &geometry.kinds, 0.0..RANGE, &mut log);
    log
}

/// The reference: a plain DDA in double precision, which gives the distance half way through each
/// cell that a ray crosses.
fn cell_middles(origin: DVec2, direction: DVec2) -> Vec<f64> {
    let to_far_corner = DVec2::select(direction.cmpge(DVec2::ZERO), DVec2::ONE, DVec2::ZERO);
    let mut middles = Vec::new();
    let mut entry = 0.0;
    loop {
        let cell = (origin + direction * (entry + 1e-6)).floor();
        let exit = ((cell + to_far_corner - origin) / direction)
            .abs()
            .min_element();
        if exit >= f64::from(RANGE) - 1.0 {
            return middles;
        }
        middles.push((entry + exit) / 2.0);
        entry = exit;
    }
}

/// The kind at a point of the grid; `None` if that is so near an edge that rounding could change it.
fn certain_kind_at(geometry: &CityGeometry, point: DVec2) -> Option<u32> {
    let mut kind = geometry.grid.kind_at(point.floor().as_ivec2());
    let in_cell = point.fract_gl();
    let mut to_edge = in_cell.min(1.0 - in_cell).min_element();
    if let CellKind::Cut { is_sum, sides } = geometry.kinds.list[kind as usize] {
        let from_diagonal = if is_sum {
            in_cell.x + in_cell.y - 1.0
        } else {
            in_cell.x - in_cell.y
        };
        kind = sides[usize::from(from_diagonal > 0.0)];
        to_edge = to_edge.min(from_diagonal.abs());
    }
    (to_edge > 0.01).then_some(kind)
}

/// The view north from near the south side of a yard, a metre above the floor.
fn view_north(course: &Arc<Course>) -> Image {
    view_from(course, [100.0, 1.0, 200.0], [100.0, 1.0, 0.0])
}

#[test]
fn skipping_finds_the_same_hits_as_stepping_cell_by_cell() {
    let courses =
        ["city/port-neon", "city/warehouse"].map(|map| shipped(&MapId::parse(map).unwrap()).0);
    let hits = Cell::new(0);
    proptest!(seeded(300), |(
        course in 0..courses.len(),
        x in -0.1..1.1_f32,
        z in -0.1..1.1_f32,
        first_angle in 0.0..6.3_f32,
        angle_step in 0.0..0.02_f32,
    )| {
        let town = town(&courses[course]);
        let origin = town.size * Vec2::new(x, z) * CELLS_PER_METRE;
        let directions =
            std::array::from_fn(|lane| Vec2::from_angle(first_angle + angle_step * lane as f32));
        let geometry = &town.geometry;
        let log = dispatch!(Level::new(), simd => trace_packet(simd, geometry, origin, directions));

        let origin = origin.as_dvec2();
        for (lane, direction) in directions.map(DVec2::from).into_iter().enumerate() {
            for distance in cell_middles(origin, direction) {
                if let Some(kind) = certain_kind_at(geometry, origin + direction * distance) {
                    prop_assert_eq!(log.kind_at(lane, distance as f32), kind);
                    hits.set(hits.get() + u32::from(kind != EMPTY));
                }
            }
        }
    });
    assert!(hits.get() > 100_000);
}

#[test]
fn a_wall_shows_through_forty_fences_and_never_covers_a_nearer_one() {
    let fence = |number: u32| {
        let area = format!("Rect(at: (90, {}), size: (20, 0.125))", 196 - number);
        format!("Wall(area: {area}, storeys: [(texture: \"city_railings\", height: 2.5)]),")
    };
    let view = |fences: u32, behind: &str| {
        let pieces = (0..fences).map(fence).collect::<String>() + behind;
        view_north(&yard("kart", &pieces)).pixels
    };
    let no_fence = view(0, "");
    let one_fence = view(1, "");
    let forty_fences = view(40, "");
    let with_wall = view(40, &wall("Rect(at: (20, 150), size: (160, 1))"));

    // The nearest fence's bars, in the top half of the picture.
    let bars: Vec<usize> = (0..no_fence.len() / 2)
        .filter(|&pixel| no_fence[pixel] != one_fence[pixel])
        .collect();
    assert!(bars.len() > 500);
    assert!(
        bars.iter()
            .all(|&pixel| with_wall[pixel] == one_fence[pixel])
    );
    assert!(forty_fences[..] != with_wall[..]);
}

#[test]
fn a_roof_hides_the_sky_and_lets_a_car_under() {
    let roof = "Wall(area: Rect(at: (80, 100), size: (40, 110)), from: 4, \
                storeys: [(texture: \"city_quay\", height: 1)])";
    let open = yard("kart", "");
    let roofed = yard("kart", roof);

    let top_middle = |course| view_north(course).at(160, 0);
    assert_ne!(top_middle(&open), top_middle(&roofed));

    let geometry = &town(&roofed).geometry;
    assert_eq!(geometry.nearest_wall(DVec2::new(100.0, 100.0), 3.0), None);
}

/// The menus may hold three cities at once: the one playing, the one loading, and one for a picture.
#[test]
fn the_floor_of_a_lamplit_city_takes_under_30_megabytes() {
    let course = shipped(&MapId::parse("city/night-shift").unwrap()).0;
    let floor = &town(&course).geometry.floor;
    let texels = floor.paints[0].len() + floor.paints[1].len() + floor.lights.len();
    assert!(texels * size_of::<u32>() < 30 << 20);
}
