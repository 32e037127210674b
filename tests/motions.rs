//! The parts of models that move.

use bevy::math::Vec3;
use overdraw::world::{
    Terrain,
    animation::{Driving, MovingPart},
    model::Model,
};
use proptest::prelude::*;

use crate::support::{seeded, with_files};

/// The model of a prop on a kart circuit.
fn load(model: &str) -> Result<Model, String> {
    let map = "Circuit(size: (256, 256), points: [(60, 60), (200, 60), (200, 200), (60, 200)],
        pieces: [Prop(model: \"own\", at: (130, 130))])";
    let files = [
        ("maps/city/own.ron", map.as_bytes()),
        ("assets/models/own.ron", model.as_bytes()),
    ];
    let course = with_files(&files, "city/own").map_err(|error| error.to_string())?;
    let Terrain::City(town) = &course.terrain else {
        panic!("not a town")
    };
    Ok(town.geometry.prop_meshes.last().unwrap().model.clone())
}

/// A small box at (2, 5, -1), and its reflection.
fn box_that(motion: &str) -> Model {
    let part = "(form: Box(0.5, 0.5, 0.5), at: (2, 5, -1), motion: \"it\", mirror: true)";
    load(&format!(
        "Model(motions: {{\"it\": {motion}}}, parts: [{part}])"
    ))
    .unwrap()
}

/// The middle of each moving part.
fn middles(model: &Model, seconds: f32, driving: Driving) -> Vec<Vec3> {
    let middle_of = |part: &MovingPart| {
        let mut corners = Vec::new();
        part.pose_at(model, seconds, driving, |polygon| {
            corners.extend(polygon.corners)
        });
        corners.iter().sum::<Vec3>() / corners.len() as f32
    };
    model.moving_parts.iter().map(middle_of).collect()
}

#[test]
fn each_motion_goes_where_it_says() {
    let right_lock = Driving {
        metres: 0.0,
        steer: 1.0,
    };
    for (motion, expected) in [
        (
            "Turn(axis: (0, 0, 1), about: (0, 5, 0), seconds: 4)",
            [0.0, 7.0, -1.0],
        ),
        (
            "Swing(axis: (0, 0, 1), about: (0, 5, 0), degrees: -90, seconds: 4)",
            [0.0, 3.0, -1.0],
        ),
        ("Bob(by: (1, 2, 0), seconds: 4)", [3.0, 7.0, -1.0]),
        ("Glance(about: (2, 0, 0), degrees: 90)", [3.0, 5.0, 0.0]),
    ] {
        let middle = middles(&box_that(motion), 1.0, right_lock)[0];
        assert!(
            middle.distance(expected.into()) < 1e-3,
            "{motion}: {middle}"
        );
    }
}

#[test]
fn a_reflection_moves_as_a_mirror_image_and_stays_within_the_bounds() {
    let models = [
        "Turn(axis: (0.3, 1, 0.5), about: (1, 4, 0), seconds: 3)",
        "Swing(axis: (0, 0, 1), about: (1, 5, 0), degrees: 50, seconds: 0.7)",
        "Bob(by: (1, 0.5, 0), seconds: 2)",
        "Flap(from: (1, 5, 0), along: (2, 0, 0), by: (0, 0, 0.5), seconds: 1)",
    ]
    .map(box_that);
    proptest!(seeded(100), |(seconds in 0.0_f32..600.0)| {
        for model in &models {
            let [right, left] = middles(model, seconds, Driving::default())[..] else {
                panic!("not two parts")
            };
            prop_assert!(left.distance(right.with_x(-right.x)) < 1e-3);
            let [min, max] = model.bounds_in_motion();
            prop_assert_eq!(right.clamp(min, max), right);
        }
    });
}

#[test]
fn a_misspelt_motion_is_named() {
    let model = "Model(motions: {\"sails\": Bob(by: (0, 1, 0), seconds: 1)}, parts: [(form: Box(1, 1, 1), motion: \"sail\")])";
    let message = load(model).unwrap_err();
    assert!(
        message.contains("no motion `sail`") && message.contains("`sails`"),
        "{message}"
    );
}
