//! The photo mode's camera, which moves in every way that its mode's renderer allows.

use std::ops::RangeInclusive;

use bevy::{
    math::{DQuat, DVec2, DVec3},
    prelude::*,
};

use crate::{
    content::map::Mode,
    game::{
        orbit::{CameraMove, Orbit, OrbitControls, PAN_PER_RADIAN, car_origin},
        schedule::FrameSet,
        session::Session,
        states::Screen,
    },
    scene::{View, camera::Camera},
};

/// Across a 16:9 picture, in degrees.
const FIELDS_OF_VIEW: RangeInclusive<f64> = 10.0..=140.0;
/// In radians.
const PITCHES: RangeInclusive<f64> = -1.5..=1.5;
const HIGHWAY_PITCHES: RangeInclusive<f64> = -0.15..=0.35;
/// In metres. A rally's renderer zooms no further either way.
const DISTANCES: RangeInclusive<f64> = 2.0..=900.0;
const RALLY_DISTANCES: RangeInclusive<f64> = 18.0..=300.0;
/// How far a highway's camera goes from the car, in metres.
const HIGHWAY_OFFSETS: RangeInclusive<f64> = -30.0..=30.0;
/// What a radian's turn does on a highway, in metres to the side and in radians of pitch.
const HIGHWAY_METRES_PER_RADIAN: f64 = 4.0;
const HIGHWAY_PITCH_PER_RADIAN: f64 = 0.2;
/// The camera starts by turning about a point at least this many metres away.
const MIN_START_DISTANCE: f64 = 4.0;

pub(super) fn plugin(app: &mut App) {
    app.add_systems(OnEnter(Screen::Photo), start_from_view)
        .add_systems(
            Update,
            aim.run_if(in_state(Screen::Photo))
                .in_set(FrameSet::Cameras),
        );
}

/// What dragging, the right stick and the look keys do.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Movement {
    /// Round what the camera looks at.
    Turn,
    /// Over the ground.
    Slide,
    /// Up, down and sideways.
    Lift,
}

impl Movement {
    pub fn allowed_in(mode: Mode) -> &'static [Self] {
        match mode {
            Mode::Stunt | Mode::City => &[Self::Turn, Self::Slide, Self::Lift],
            Mode::Highway => &[Self::Lift],
            Mode::Rally => &[Self::Slide],
        }
    }
}

#[derive(Resource)]
pub(super) struct PhotoCamera {
    pub mode: Mode,
    pub movement: Movement,
    pub framing: Framing,
    /// What a reset goes back to.
    pub first_framing: Framing,
}

#[derive(Clone, Copy)]
pub(super) struct Framing {
    /// Its target is counted from the car.
    orbit: Orbit,
    /// In degrees.
    pub field_of_view: f64,
    /// Clockwise, in degrees.
    pub roll: f64,
}

impl Framing {
    /// As near as can be to what a view shows.
    fn of_view(view: &View, car: DVec3) -> Self {
        let (orbit, spread) = match view {
            View::Stunt(view) => {
                let eye = view.camera.position.as_dvec3() - car;
                let orbit = orbit_from(eye, view.camera.forward.as_dvec3());
                (orbit, view.camera.spread.into())
            }
            View::City(view) => {
                let forward = Vec3::new(view.forward.x, 0.0, view.forward.y);
                let orbit = orbit_from(view.eye.as_dvec3() - car, forward.as_dvec3());
                (orbit, view.spread)
            }
            View::Highway(view) => {
                let eye = DVec3::X * (view.eye.offset - car.x);
                (orbit_from(eye, DVec3::NEG_Z), view.spread)
            }
            View::Rally(view) => {
                let mut orbit = Orbit::of_car(Mode::Rally);
                orbit.distance /= f64::from(view.zoom);
                (orbit, 1.0)
            }
        };
        Self {
            orbit,
            field_of_view: 2.0 * libm::atan(spread).to_degrees(),
            roll: 0.0,
        }
    }

    pub fn set_field_of_view(&mut self, degrees: f64) {
        self.field_of_view = clamp(degrees, FIELDS_OF_VIEW);
    }

    fn camera(&self, car: DVec3) -> Camera {
        let level = self.orbit.camera(car);
        let forward = level.forward.as_dvec3();
        let up = DQuat::from_axis_angle(forward, self.roll.to_radians()) * level.up.as_dvec3();
        let spread = libm::tan(self.field_of_view.to_radians() / 2.0);
        Camera::looking(level.position.as_dvec3(), forward, up, spread)
    }

    fn lift(&mut self, turn: DVec2) {
        self.orbit.pan(-turn.x * PAN_PER_RADIAN, 0.0);
        self.orbit.target.y += turn.y * PAN_PER_RADIAN * self.orbit.distance;
    }

    /// A highway is always seen from the same way behind the car, so zooming narrows the view.
    fn move_on_highway(&mut self, CameraMove { turn, zoom, .. }: CameraMove) {
        let offset = self.orbit.target.x - turn.x * HIGHWAY_METRES_PER_RADIAN;
        self.orbit.target.x = clamp(offset, HIGHWAY_OFFSETS);
        let pitch = self.orbit.pitch + turn.y * HIGHWAY_PITCH_PER_RADIAN;
        self.orbit.pitch = clamp(pitch, HIGHWAY_PITCHES);
        self.set_field_of_view(self.field_of_view / zoom);
    }
}

impl PhotoCamera {
    fn steer(&mut self, change: CameraMove) {
        let framing = &mut self.framing;
        let CameraMove { turn, zoom, pans } = change;
        let movement = if pans { Movement::Slide } else { self.movement };
        match (self.mode, movement) {
            (Mode::Highway, _) => return framing.move_on_highway(change),
            (Mode::Rally, _) | (_, Movement::Slide) => framing.orbit.slide(turn),
            (_, Movement::Lift) => framing.lift(turn),
            // A city's camera is always level, so it rises where another would look down.
            (Mode::City, Movement::Turn) => {
                framing.orbit.heading += turn.x;
                framing.lift(turn.with_x(0.0));
            }
            (Mode::Stunt, Movement::Turn) => {
                framing.orbit.heading += turn.x;
                framing.orbit.pitch = clamp(framing.orbit.pitch + turn.y, PITCHES);
            }
        }

        let distances = match self.mode {
            Mode::Rally => RALLY_DISTANCES,
            _ => DISTANCES,
        };
        framing.orbit.distance = clamp(framing.orbit.distance / zoom, distances);
    }
}

/// The orbit that has its camera at `eye`, which is counted from the car, and turns about a point as far off as that.
fn orbit_from(eye: DVec3, forward: DVec3) -> Orbit {
    let distance = eye.length().max(MIN_START_DISTANCE);
    Orbit {
        target: eye + forward * distance,
        heading: libm::atan2(forward.x, -forward.z),
        pitch: -libm::asin(forward.y.clamp(-1.0, 1.0)),
        distance,
    }
}

fn clamp(value: f64, range: RangeInclusive<f64>) -> f64 {
    value.clamp(*range.start(), *range.end())
}

fn start_from_view(mut commands: Commands, mut session: ResMut<Session>) {
    session.pacing.is_frozen = true;
    let mode = session.course().card.id.mode;
    let car = car_origin(session.car(), 1.0);
    let scene = session.presentation.scene(session.car().index, 1.0);
    let framing = Framing::of_view(&scene.view, car);
    commands.insert_resource(PhotoCamera {
        mode,
        movement: Movement::allowed_in(mode)[0],
        framing,
        first_framing: framing,
    });
}

fn aim(mut camera: ResMut<PhotoCamera>, mut session: ResMut<Session>, controls: OrbitControls) {
    camera.steer(controls.read());
    let car = car_origin(session.car(), 1.0);
    session.presentation.camera = Some(camera.framing.camera(car));
}
