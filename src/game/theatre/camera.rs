//! The theatre's cameras.

use bevy::prelude::*;

use crate::{
    content::map::Mode,
    game::{
        orbit::{Orbit, OrbitControls, car_origin},
        schedule::FrameSet,
        session::Session,
        states::Screen,
    },
    scene::{Presentation, camera::Camera},
    sim::replay::Replay,
};

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<TheatreCamera>()
        .add_systems(OnExit(Screen::Theatre), reset_on_leaving)
        .add_systems(OnExit(Screen::Photo), reset_on_leaving)
        .add_systems(
            Update,
            aim.run_if(in_state(Screen::Theatre))
                .in_set(FrameSet::Cameras),
        );
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect)]
pub(super) enum Shot {
    #[default]
    Chase,
    Bonnet,
    Trackside,
    Free,
}

impl Shot {
    /// The one after it that the mode's renderer allows.
    pub fn next(self, mode: Mode) -> Self {
        match (self, mode) {
            (Self::Chase, _) => Self::Bonnet,
            (Self::Bonnet, Mode::Stunt | Mode::City) => Self::Trackside,
            (Self::Bonnet, Mode::Rally) | (Self::Trackside, _) => Self::Free,
            (Self::Bonnet, Mode::Highway) | (Self::Free, _) => Self::Chase,
        }
    }

    pub fn name(self, mode: Mode) -> String {
        match (self, mode) {
            (Self::Bonnet, Mode::Rally) => "CLOSE".into(),
            _ => format!("{self:?}"),
        }
    }
}

#[derive(Resource, Clone, Copy, Default, Reflect)]
#[reflect(Resource)]
pub(super) struct TheatreCamera {
    pub shot: Shot,
    /// The free camera, once it has been used.
    orbit: Option<Orbit>,
}

impl TheatreCamera {
    /// Points a presentation's camera at the car that it follows, `interpolation` of the way through the last tick.
    pub fn aim(&self, presentation: &mut Presentation, run: &Replay, interpolation: f64) {
        let race = &presentation.race;
        let seat = presentation.shown_cars().start;
        presentation.camera = match self.shot {
            Shot::Chase | Shot::Bonnet => None,
            Shot::Trackside => {
                let tick = f64::from(race.tick()) - 1.0 + interpolation;
                Camera::trackside(run, seat, tick.max(0.0))
            }
            Shot::Free => {
                let car = car_origin(race.car(seat), interpolation);
                self.orbit.map(|orbit| orbit.camera(car))
            }
        };
        presentation.bonnet_cameras.fill(self.shot == Shot::Bonnet);
    }
}

fn reset_on_leaving(mut camera: ResMut<TheatreCamera>, screen: Res<State<Screen>>) {
    if !screen.is_in_theatre() {
        *camera = TheatreCamera::default();
    }
}

fn aim(mut camera: ResMut<TheatreCamera>, session: ResMut<Session>, controls: OrbitControls) {
    let session = session.into_inner();
    let Some(run) = &session.watching else { return };

    if camera.shot == Shot::Free {
        let mode = run.setup.map.mode;
        controls.steer(camera.orbit.get_or_insert(Orbit::of_car(mode)), mode);
    }
    camera.aim(
        &mut session.presentation,
        run,
        session.pacing.interpolation(),
    );
}
