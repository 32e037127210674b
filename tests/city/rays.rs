//! Rays through the grid, and what they draw.

use bevy::math::Vec2;
use overdraw::content::map::MapId;
use proptest::prelude::*;

use super::{town, wall, yard};
use crate::{
    pictures::view_from,
    support::{seeded, shipped},
};

#[test]
fn skipping_finds_the_same_hits_as_stepping_cell_by_cell() {
    let courses = ["city/port-neon", "city/warehouse"].map(|map| shipped(&MapId::parse(map).unwrap()).0);
    proptest!(seeded(400), |(which in 0..2_usize, x in -0.1..1.1_f32, z in -0.1..1.1_f32, aim in 0.0..6.3_f32)| {
        let town = town(&courses[which]);
        let [skipped, stepped] = [true, false].map(|skips| {
            let mut hits = Vec::new();
            let mut note = |distance: f32, edge, kind: u32| {
                hits.push((distance, edge, kind));
                true
            };
            let (origin, way) = (town.size * Vec2::new(x, z) * 8.0, Vec2::from_angle(aim) * 8.0);
            town.fabric.grid.walk(&town.fabric.kinds, origin, way, [0.0, 300.0], skips, &mut note);
            // Rounding decides whether a ray clips the very corner of a cell, and where it leaves the range.
            let spans = hits.windows(2).filter(|pair| pair[1].0 - pair[0].0 > 1e-3 && pair[0].0 < 299.0);
            let mut spans: Vec<_> = spans.map(|pair| (pair[0].0, pair[0].2)).collect();
            spans.dedup_by_key(|span| span.1);
            spans
        });
        prop_assert_eq!(skipped.len(), stepped.len());
        prop_assert!(skipped.iter().zip(&stepped).all(|(a, b)| a.1 == b.1 && (a.0 - b.0).abs() < 2e-3));
    });
}

#[test]
fn a_wall_shows_through_forty_fences_and_never_covers_a_nearer_one() {
    let fence = |number: u32| {
        let area = format!("Rect(at: (90, {}), size: (20, 0.125))", 196 - number);
        format!("Wall(area: {area}, storeys: [(texture: \"city_railings\", height: 2.5)]),")
    };
    let view = |fences: u32, behind: &str| {
        let course = yard("kart", &((0..fences).map(fence).collect::<String>() + behind));
        view_from(&course, [100.0, 1.0, 200.0], [100.0, 1.0, 0.0]).pixels
    };
    let far = wall("Rect(at: (20, 150), size: (160, 1))");
    let (none, one, many, backed) = (view(0, ""), view(1, ""), view(40, ""), view(40, &far));
    let bars: Vec<usize> = (0..none.len() / 2).filter(|&pixel| none[pixel] != one[pixel]).collect();
    assert!(bars.len() > 500 && bars.iter().all(|&pixel| backed[pixel] == one[pixel]));
    assert!(many.iter().zip(&backed).any(|(open, walled)| open != walled));
}

#[test]
fn a_roof_hides_the_sky_and_lets_a_car_under() {
    let roof =
        "Wall(area: Rect(at: (80, 100), size: (40, 110)), from: 4, storeys: [(texture: \"city_quay\", height: 1)])";
    let [open, roofed] = ["", roof].map(|pieces| yard("kart", pieces));
    let top_middle = |course| view_from(course, [100.0, 1.0, 200.0], [100.0, 1.0, 0.0]).at(160, 0);
    assert_ne!(top_middle(&open), top_middle(&roofed));
    assert_eq!(town(&roofed).fabric.nearest_wall([100.0, 100.0].into(), 3.0), None);
}
