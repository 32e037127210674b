//! Nothing lets the car through a surface, and flat joins are flat.

use bevy::math::{DMat3, DQuat, DVec3, Vec3};
use overdraw::{
    content::{
        map::Mode,
        stunt::block::{Block, CELL, Material, Shape, Transform},
    },
    sim::{Input, Race, stunt::car::Car},
    world::{
        Course,
        mesh::area_vector,
        rng::Rng,
        stunt::{
            collision::{Collider, Triangle},
            shapes::solid,
        },
    },
};
use proptest::prelude::*;
use rayon::prelude::*;

use super::{car, field, moving, position, road, track};
use crate::support::{build, kmh, maps_of, race, seeded, shipped, watch};

fn throw(race: &mut Race, at: DVec3, velocity: DVec3, rotation: DQuat) {
    let mut car = race.car_mut::<Car>(0);
    car.pose.position = at;
    car.velocity = velocity;
    car.pose.rotation = rotation;
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn at_350_the_car_passes_through_no_wall_rail_or_floor(
        aside in -0.9..0.9,
        phase in 0.0..1.0,
        spin in proptest::array::uniform3(-3.0..3.0),
    ) {
        let speed = 350.0 / 3.6;
        let level = DQuat::IDENTITY;
        let tumbled = DQuat::from_scaled_axis(spin.into());

        // At a wall: on its wheels, then tumbling through the air.
        let wall = "Block(at: (0, 0, 240), size: (256, 30, 1), shape: HalfWall, facing: East)";
        let mut race = field("Concrete", wall);
        let north = DVec3::new(aside, 0.0, -1.0).normalize() * speed;
        throw(&mut race, DVec3::new(514.0, 0.62, 980.0 + phase), north, level);
        let path = watch(&mut race, "0-1 throttle", position);
        prop_assert!(path.iter().all(|at| at.z > 962.0));
        throw(&mut race, DVec3::new(514.0, 10.0, 980.0 + phase), north, tumbled);
        let path = watch(&mut race, "0-1 throttle", position);
        prop_assert!(path.iter().all(|at| at.z > 962.0 && at.y > 0.0));

        // Down at a road.
        let mut race = road("Straight(600)");
        let down = DVec3::new(0.0, -1.0, aside).normalize() * speed;
        throw(&mut race, DVec3::new(512.0, 30.0 + phase, 900.0), down, tumbled);
        let path = watch(&mut race, "0-0.3 throttle", position);
        prop_assert!(path.iter().all(|at| at.y > 20.0));

        // Sideways at its rail.
        let east = DVec3::new(1.0, 0.0, aside).normalize() * speed;
        throw(&mut race, DVec3::new(512.0 + phase, 20.62, 900.0), east, level);
        let path = watch(&mut race, "0-0.3 throttle", position);
        prop_assert!(path.iter().all(|at| (at.x - 512.0).abs() < 8.0));
    }
}

#[test]
fn flat_joins_between_roads_and_blocks_do_not_bump_the_car() {
    let course = build(
        "Stunt(size: (64, 16, 256), pieces: [
            Road(at: (32, 3, 255), steps: [Straight(60)]),
            Repeat(times: 10, step: (0, 0, -2), pieces: [
                Block(at: (28, 2, 239), size: (8, 1, 1)),
                Block(at: (28, 2, 238), size: (8, 1, 1), shape: Slab, flip: true),
            ]),
            Road(at: (32, 3, 220), steps: [Straight(400)]),
        ])",
    );
    let ticks = watch(&mut moving(race(&course), 220.0), "0-4 throttle", |race| {
        (car(race), kmh(race))
    });
    assert!(
        ticks
            .iter()
            .all(|(car, kmh)| car.velocity.y.abs() < 0.02 && car.knock.is_none() && *kmh > 219.0)
    );
}

#[test]
fn a_block_ramp_turns_the_car_up_and_keeps_most_of_its_speed() {
    let ramp = "Repeat(times: 8, step: (0, 1, -1), pieces: [Block(at: (126, 0, 244), size: (5, 1, 1), shape: Ramp)])";
    let ticks = watch(
        &mut moving(field("Concrete", ramp), 150.0),
        "0-1.4 throttle",
        car,
    );
    let last = ticks[139];
    assert!(
        last.pose.position.y > 7.0
            && last.velocity.length() * 3.6 > 125.0
            && last.pose.up().y > 0.85,
        "{last:?}"
    );
}

#[test]
fn every_shape_is_closed_and_faces_outwards_under_every_transform() {
    for &shape in Shape::ALL
        .iter()
        .filter(|shape| !matches!(shape, Shape::Checkpoint | Shape::Finish))
    {
        let volumes = (0..Transform::COUNT).map(|index| {
            let facets = &solid(Block {
                shape,
                transform: Transform::from_index(index),
                ..Block::default()
            })
            .facets;
            // The area vectors of a closed surface cancel out.
            let total_area: Vec3 = facets.iter().map(|facet| area_vector(&facet.corners)).sum();
            assert!(total_area.length() < 1e-5, "{shape:?}");
            facets
                .iter()
                .map(|facet| area_vector(&facet.corners).dot(facet.corners[0]) / 6.0)
                .sum::<f32>()
        });
        let volumes: Vec<f32> = volumes.collect();
        assert!(
            volumes.iter().all(
                |volume| (0.04..=1.0001).contains(volume) && (volume - volumes[0]).abs() < 1e-5
            ),
            "{shape:?}"
        );
    }
}

/// By counting the surfaces that a line straight up from the point enters and leaves.
fn is_inside_a_block(course: &Course, at: DVec3) -> bool {
    let cell = (at / CELL).floor().as_ivec3();
    let within = (at / CELL).fract_gl().as_vec3();
    let facets = track(course)
        .grid
        .get(cell)
        .map_or(&[][..], |block| &solid(block).facets);
    let crossings = facets.iter().map(|facet| {
        let normal = area_vector(&facet.corners);
        let is_over = (0..4).all(|corner| {
            let start = facet.corners[corner];
            let edge = facet.corners[(corner + 1) % 4] - start;
            edge.cross(within - start).y * normal.y >= 0.0
        });
        if normal.y.abs() > 1e-6
            && is_over
            && normal.dot(facet.corners[0] - within) * normal.y > 0.0
        {
            normal.y.signum()
        } else {
            0.0
        }
    });
    crossings.sum::<f32>() > 0.0
}

/// In each round, follows `run` to a random tick and then drives at random for 30 seconds.
pub fn thrash(course: &std::sync::Arc<Course>, run: &[Input], rounds: u64) {
    // On a map with a sea, the car falls a little way before it is put back.
    let text = std::fs::read_to_string(
        crate::support::root().join(format!("maps/{}.ron", course.card.id)),
    );
    let lowest = if text.is_ok_and(|text| text.contains("sea: true")) {
        -1.5
    } else {
        0.0
    };
    for seed in 0..rounds {
        let mut race = race(course);
        let mut rng = Rng::new(seed);
        let mut input = Input::default();
        for &recorded in &run[..rng.below(run.len() + 1)] {
            race.step(&[recorded]);
        }
        for _ in 0..3000 {
            if rng.chance(0.04) {
                let steer = rng.signed().round();
                let throttle = rng.chance(0.85);
                let brake = rng.chance(0.1);
                let pedals = Input::new(steer.into(), throttle.into(), brake.into());
                input = Input {
                    handbrake: rng.chance(0.1),
                    respawn: rng.chance(0.02),
                    ..pedals
                };
            }
            race.step(&[input]);
            let car = car(&race);
            let motion = race.car(0).motion();
            let place = format_args!(
                "{} with seed {seed} at {}",
                course.card.id, car.pose.position
            );
            assert!(
                car.pose.position.is_finite()
                    && car.velocity.is_finite()
                    && car.pose.rotation.is_normalized(),
                "{place}"
            );
            assert!(
                car.pose.position.y > lowest && !is_inside_a_block(course, car.pose.position),
                "{place}"
            );
            let (direction, length) = (car.pose.position - motion.from).normalize_and_length();
            assert!(
                track(course)
                    .collider
                    .ray(motion.from, direction, length)
                    .is_none(),
                "through a surface: {place}"
            );
        }
    }
}

#[test]
fn long_random_drives_end_in_no_nan_and_never_inside_a_solid() {
    let rounds = u64::from(crate::support::rounds(12));
    maps_of(Mode::Stunt)
        .par_iter()
        .map(shipped)
        .for_each(|(course, run)| thrash(&course, &run.unwrap().solo().inputs, rounds));
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn bins_offer_every_triangle_that_a_ball_touches_and_each_once(
        seed: u64,
        far in 0.0..4000.0_f32,
    ) {
        let mut rng = Rng::new(seed);
        let mut point = |reach: f32| Vec3::new(rng.signed(), rng.signed(), rng.signed()) * reach;
        let shapes: Vec<[Vec3; 3]> = (0..300)
            .map(|_| [point(20.0) + far; 3].map(|middle| middle + point(5.0)))
            .collect();
        let triangles = shapes
            .iter()
            .map(|&corners| Triangle::new(corners, None, Material::Concrete).unwrap());
        let collider = Collider::new(triangles.collect(), Vec::new());

        for corners in shapes.iter().map(|corners| corners.map(Vec3::as_dvec3)) {
            // A ball of radius 1 that just reaches a random point of the triangle.
            let weights = (point(1.0).abs() + 1e-6).as_dvec3();
            let barycentric = weights / weights.element_sum();
            let on_triangle = DMat3::from_cols(corners[0], corners[1], corners[2]) * barycentric;
            let centre = on_triangle + point(1.0).normalize().as_dvec3() * 0.999;

            let nearby = collider.around(centre, 1.0);

            prop_assert_eq!(nearby.iter().filter(|found| **found == corners).count(), 1);
            prop_assert!(nearby.len() < 30);
        }
    }
}
