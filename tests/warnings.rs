//! A missed gate is shown at once, and a good run is warned of nothing.

use bevy::math::DVec3;
use overdraw::{
    scene::{Presentation, hud::Banner},
    sim::{Input, Rivals, Setup, planar, stunt::car::Car},
};

use crate::support::{build, case, course};

fn warns_of_a_miss(presentation: &Presentation) -> bool {
    presentation.scene(0, 1.0).hud.unwrap().banner == Some(Banner::MissedCheckpoint)
}

/// Drives flat out parallel to the road, and gives how far past the checkpoint the warning comes.
fn metres_to_warning(aside: f64) -> Option<f64> {
    let course = build(&case("beside-a-gate.ron"));
    let mut presentation = Presentation::new(&course, Setup::new(&course, 0));
    presentation.race.car_mut::<Car>(0).pose.position += DVec3::X * aside;
    for _ in 0..900 {
        presentation.step(&[Input::new(0.0, 1.0, 0.0)]);
        if warns_of_a_miss(&presentation) {
            return Some(
                course.gates[0].centre.z - presentation.race.car(0).motion().pose.position.z,
            );
        }
    }
    None
}

#[test]
fn passing_beside_a_stunt_gate_warns_within_a_few_lengths_of_the_car() {
    for aside in [20.0, -20.0, 9.0, 60.0] {
        let metres = metres_to_warning(aside).unwrap_or_else(|| panic!("no warning at {aside} m"));
        assert!(
            (0.0..15.0).contains(&metres),
            "{metres} m past, at {aside} m"
        );
    }
    assert_eq!(metres_to_warning(0.0), None);
}

#[test]
fn a_kart_or_a_rally_car_that_goes_round_a_gate_is_warned() {
    for map in ["city/meadow-ring", "rally/pine-loop"] {
        let course = course(map);
        let route = course.route().unwrap();
        let gate = course.gates[1..]
            .iter()
            .filter_map(|gate| route.nearest_crossing(gate))
            .min()
            .unwrap();
        let mut presentation = Presentation::new(&course, Setup::against(&course, Rivals::None, 0));
        for _ in 0..100 {
            presentation.step(&[Input::default()]);
        }
        // Put at each point in turn, the car never drives through the gate.
        for point in (1..gate + 9).filter(|point| !(gate..=gate + 1).contains(point)) {
            let forward = route.forward(point);
            let heading = bevy::math::DVec2::new(forward.x, forward.z);
            presentation
                .race
                .car_mut::<planar::Car>(0)
                .put_back(route.points[point].position, heading);
            presentation.step(&[Input::default()]);
            assert!(point > gate || !warns_of_a_miss(&presentation), "{map}");
        }
        assert!(warns_of_a_miss(&presentation), "{map}");
    }
}
