//! Rays through the grid, and what they draw.

use bevy::math::{DVec2, Vec2};
use fearless_simd::{Level, dispatch, f32x16, prelude::*};
use overdraw::{
    content::map::MapId,
    render::raycast::beam::{Beam, Crossing, Visitor},
    world::city::{CityGeometry, cells::Kind},
};
use proptest::prelude::*;

use super::{town, wall, yard};
use crate::{
    pictures::view_from,
    support::{seeded, shipped},
};

/// For each ray, the distances between which it crosses each kind of cell.
struct Log([Vec<([f32; 2], u32)>; 16]);

impl<S: Simd> Visitor<S> for Log {
    fn is_costly(&self, kind: u32) -> bool {
        kind.is_multiple_of(2)
    }

    fn cross(&mut self, crossing: &Crossing<S>) -> u16 {
        for lane in (0..16).filter(|lane| crossing.lanes >> lane & 1 == 1) {
            self.0[lane].push((
                crossing.distances.map(|distances| distances[lane]),
                crossing.kind,
            ));
        }
        0
    }
}

fn skip<S: Simd>(simd: S, geometry: &CityGeometry, origin: Vec2, ways: [Vec2; 16]) -> Log {
    let directions = [0, 1].map(|axis| f32x16::from_fn(simd, |lane| ways[lane][axis]));
    let mut log = Log(Default::default());
    Beam {
        origin,
        directions,
        lanes: 0xffff,
    }
    .walk(
        simd,
        &geometry.grid,
        &geometry.kinds,
        [0.0, 1000.0],
        &mut log,
    );
    log
}

/// The distance to the middle of each cell on the way, and what is there. Bare corners are left out.
fn step(geometry: &CityGeometry, origin: DVec2, way: DVec2) -> impl Iterator<Item = (f32, u32)> {
    let ahead = DVec2::select(way.cmpge(DVec2::ZERO), DVec2::ONE, DVec2::ZERO);
    let next = move |&from: &f64| {
        Some(
            (((origin + way * (from + 1e-6)).floor() + ahead - origin) / way)
                .abs()
                .min_element(),
        )
        .filter(|&to| to < 999.0)
    };
    let lines: Vec<f64> = std::iter::successors(Some(0.0), next).collect();
    (1..lines.len()).filter_map(move |index| {
        let middle = (lines[index - 1] + lines[index]) / 2.0;
        let at = origin + way * middle;
        let (kind, within) = (geometry.grid.kind_at(at.floor().as_ivec2()), at.fract_gl());
        let (kind, margin) = match geometry.kinds.list[kind as usize] {
            Kind::Stack(_) => (kind, 1.0),
            Kind::Cut { is_sum, sides } => {
                let across = if is_sum {
                    within.x + within.y - 1.0
                } else {
                    within.x - within.y
                };
                (sides[usize::from(across > 0.0)], across.abs())
            }
        };
        (within.min(1.0 - within).min_element().min(margin) > 0.01).then_some((middle as f32, kind))
    })
}

#[test]
fn skipping_finds_the_same_hits_as_stepping_cell_by_cell() {
    let courses =
        ["city/port-neon", "city/warehouse"].map(|map| shipped(&MapId::parse(map).unwrap()).0);
    let hits = std::cell::Cell::new(0);
    proptest!(seeded(300), |(which in 0..2_usize, x in -0.1..1.1_f32, z in -0.1..1.1_f32, aim in 0.0..6.3_f32, fan in 0.0..0.02_f32)| {
        let town = town(&courses[which]);
        let origin = town.size * Vec2::new(x, z) * 8.0;
        let ways = std::array::from_fn(|lane| Vec2::from_angle(aim + fan * lane as f32));
        let log = dispatch!(Level::new(), simd => skip(simd, &town.geometry, origin, ways));
        for (spans, way) in log.0.iter().zip(ways) {
            for (distance, kind) in step(&town.geometry, origin.into(), way.into()) {
                let span = spans.get(spans.partition_point(|span| span.0[1] < distance));
                prop_assert_eq!(span.filter(|span| span.0[0] < distance).map_or(0, |span| span.1), kind);
                hits.set(hits.get() + u32::from(kind != 0));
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
        let course = yard(
            "kart",
            &((0..fences).map(fence).collect::<String>() + behind),
        );
        view_from(&course, [100.0, 1.0, 200.0], [100.0, 1.0, 0.0]).pixels
    };
    let far = wall("Rect(at: (20, 150), size: (160, 1))");
    let (none, one, many, backed) = (view(0, ""), view(1, ""), view(40, ""), view(40, &far));
    let bars: Vec<usize> = (0..none.len() / 2)
        .filter(|&pixel| none[pixel] != one[pixel])
        .collect();
    assert!(bars.len() > 500 && bars.iter().all(|&pixel| backed[pixel] == one[pixel]));
    assert!(
        many.iter()
            .zip(backed.iter())
            .any(|(open, walled)| open != walled)
    );
}

#[test]
fn a_roof_hides_the_sky_and_lets_a_car_under() {
    let roof = "Wall(area: Rect(at: (80, 100), size: (40, 110)), from: 4, storeys: [(texture: \"city_quay\", height: 1)])";
    let [open, roofed] = ["", roof].map(|pieces| yard("kart", pieces));
    let top_middle = |course| view_from(course, [100.0, 1.0, 200.0], [100.0, 1.0, 0.0]).at(160, 0);
    assert_ne!(top_middle(&open), top_middle(&roofed));
    assert_eq!(
        town(&roofed)
            .geometry
            .nearest_wall([100.0, 100.0].into(), 3.0),
        None
    );
}

/// The menus may hold three cities at once: the one playing, the one loading, and one for a picture.
#[test]
fn the_floor_of_a_lamplit_city_takes_under_30_megabytes() {
    let course = shipped(&MapId::parse("city/night-shift").unwrap()).0;
    let floor = &town(&course).geometry.floor;
    assert!(
        size_of::<u32>() * (floor.paints[0].len() + floor.paints[1].len() + floor.lights.len())
            < 30 << 20
    );
}
