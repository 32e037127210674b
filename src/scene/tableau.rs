//! Cars on a set, with a camera and confetti: the garage, the podium and the Trip's endings.
//!
//! A set is a stunt map. Places are in metres from the ground under its start, which faces north.

use std::{
    f64::consts::{PI, TAU},
    sync::Arc,
};

use arrayvec::ArrayVec;
use bevy::math::{DQuat, DVec3, Vec3};

use super::{
    Scene, View,
    camera::Camera,
    car::{CarLook, WHEEL_RADIUS},
    particles::{Particles, kinds::CONFETTI},
    stunt::{self, OtherCar, Shadow},
};
use crate::{
    content::{
        Colour, Loader, Name, Result,
        car::Entry,
        library::Company,
        map::{MapFile, SETS},
    },
    sim::{Pose, TICK_SECONDS, progress::Progress, stunt::car::RIDE_HEIGHT},
    world::{
        Course, Terrain, asset_cache::AssetCache, curve::smoothstep, model::Model, rng::Rng,
        stunt::Track,
    },
};

const SPREAD: f64 = 0.7;
/// The length of a car that fills the garage's picture and a plinth, and has a shadow of the usual size.
const USUAL_LENGTH: f64 = 4.3;
const TURNTABLE_HEIGHT: f64 = 0.25;
/// In radians a second.
const TURNTABLE_SPEED: f64 = 0.55;
/// The middle of each plinth's top, from the winner's.
const PLINTHS: [DVec3; 3] = [
    DVec3::new(0.0, 1.5, 0.0),
    DVec3::new(-5.0, 1.0, 0.0),
    DVec3::new(5.0, 0.6, 0.0),
];
/// An arriving car starts this far south, and slides to a stop at this angle.
const ARRIVAL_METRES: f64 = 45.0;
const ARRIVAL_YAW: f64 = 0.75;
/// How long a camera's move lasts, and an arrival.
const MOVE_SECONDS: f64 = 4.0;
const TROPHY_PLINTH: Colour = Colour::hex(0x303448);

#[derive(Clone, Debug, PartialEq)]
pub enum Staging {
    /// One car turns.
    Garage,
    /// Up to three cars stand in order. A trophy of this colour hangs over the one with this index.
    Podium { trophy: Option<(usize, Colour)> },
    /// One car drives into the set that has the name of a trip's last stage, or else into `finish`.
    Ending { stage: Name },
}

pub struct Tableau {
    pub course: Arc<Course>,
    track: Arc<Track>,
    staging: Staging,
    trophy: Option<Model>,
    particles: Particles,
    rng: Rng,
    ticks: u32,
    seconds: f64,
    /// A set has no gates, so this stays as it is.
    progress: Progress,
}

impl Tableau {
    /// Each entry names one car, of any class.
    pub fn load(loader: &mut Loader, staging: Staging, entries: Vec<Entry>) -> Result<Self> {
        loader.entries = entries;
        loader.company = Company::Showroom;
        let name = match &staging {
            Staging::Garage => Name::like("garage"),
            Staging::Podium { .. } => Name::like("podium"),
            Staging::Ending { stage } if loader.find(SETS, stage, &["ron"])?.is_some() => {
                stage.clone()
            }
            Staging::Ending { .. } => Name::like("finish"),
        };
        let source = loader.require(SETS, &name, &["ron"], None)?;
        let file = MapFile::new(name, source)?;
        let course = Course::build(loader, &file)?;
        let Terrain::Stunt(track) = &course.terrain else {
            return Err(file
                .source
                .error("a set is a stunt map, whose file starts with `Stunt(`"));
        };

        let mut trophy = None;
        if let Staging::Podium {
            trophy: Some((_, metal)),
        } = staging
        {
            let model = AssetCache::new(loader, None)?.model(&Name::like("trophy"), None)?;
            trophy = Some(model.repainted([metal, TROPHY_PLINTH]));
        }
        Ok(Self {
            track: track.clone(),
            progress: Progress::new(&course.gates),
            course,
            staging,
            trophy,
            particles: Particles::default(),
            rng: Rng::new(0),
            ticks: 0,
            seconds: 0.0,
        })
    }

    /// Goes on to a time since it began.
    pub fn advance_to(&mut self, seconds: f64) {
        /// No confetti lasts longer, so earlier ticks need not be run.
        const MAX_TICKS: u32 = 400;

        self.seconds = seconds;
        let due = (seconds / TICK_SECONDS) as u32;
        self.ticks = self.ticks.max(due.saturating_sub(MAX_TICKS));
        while self.ticks < due {
            self.ticks += 1;
            self.particles.advance();
            if self.staging != Staging::Garage && self.ticks.is_multiple_of(2) {
                self.throw_confetti();
            }
        }
    }

    fn throw_confetti(&mut self) {
        let kind = &CONFETTI[self.rng.below(CONFETTI.len())];
        let place = Vec3::new(
            9.0 * self.rng.signed(),
            self.rng.between(5.0, 8.0),
            5.0 * self.rng.signed(),
        );
        self.particles
            .emit(kind, self.origin().as_vec3() + place, Vec3::ZERO);
    }

    pub fn scene(&self) -> Scene<'_> {
        let mut cars = ArrayVec::new();
        for (index, model) in self.track.cars.iter().enumerate().take(PLINTHS.len()) {
            cars.push(self.stand(model, self.spot(index), true));
        }
        if let Some(model) = &self.trophy
            && let Staging::Podium {
                trophy: Some((index, _)),
            } = self.staging
        {
            let bob = 0.12 * libm::sin(2.0 * self.seconds);
            let clear_of_roof = f64::from(self.track.cars[index].max.y) + 0.35;
            let spot = Spot {
                ground: PLINTHS[index] + DVec3::Y * (clear_of_roof + bob),
                yaw: 1.2 * self.seconds % TAU,
            };
            cars.push(self.stand(model, spot, false));
        }

        let view = stunt::View {
            track: &self.track,
            camera: self.camera(),
            culling: None,
            is_calm: true,
            seat: 0,
            velocity: Vec3::ZERO,
            shake: Vec3::ZERO,
            impacts: None,
            own: None,
            model: &self.track.cars[0],
            car: None,
            shadow: None,
            ghosts: ArrayVec::new(),
            others: cars,
            particles: &self.particles,
            particle_lead_seconds: 0.0,
            progress: &self.progress,
            seconds: self.seconds as f32,
        };
        Scene::bare(&self.course, View::Stunt(view))
    }

    fn origin(&self) -> DVec3 {
        self.track.start.position.with_y(0.0)
    }

    /// How far the arrival has got, from 0 to 1. The car brakes evenly.
    fn arrived(&self) -> f64 {
        let time_left = (1.0 - self.seconds / MOVE_SECONDS).max(0.0);
        1.0 - time_left * time_left
    }

    fn spot(&self, index: usize) -> Spot {
        match self.staging {
            Staging::Garage => Spot {
                ground: DVec3::Y * TURNTABLE_HEIGHT,
                yaw: 0.7 * PI + TURNTABLE_SPEED * self.seconds,
            },
            // They face the crowd, and the two at the sides turn a little to the middle.
            Staging::Podium { .. } => Spot {
                ground: PLINTHS[index],
                yaw: PI + [0.2, 0.12, -0.12][index],
            },
            Staging::Ending { .. } => Spot {
                ground: DVec3::Z * ARRIVAL_METRES * (1.0 - self.arrived()),
                yaw: ARRIVAL_YAW * smoothstep(4.0 * self.arrived() - 3.0),
            },
        }
    }

    fn stand<'a>(&'a self, model: &'a Model, spot: Spot, has_shadow: bool) -> OtherCar<'a> {
        let ground = Pose {
            position: self.origin() + spot.ground,
            rotation: DQuat::from_rotation_y(spot.yaw),
        };
        let pose = Pose {
            position: ground.position + DVec3::Y * RIDE_HEIGHT,
            ..ground
        };
        let shadow = Shadow {
            pose: ground,
            height: 0.0,
            scale: size_of(model) as f32,
        };
        OtherCar {
            model,
            look: CarLook {
                wheel_spin: -spot.ground.z / WHEEL_RADIUS,
                braking: matches!(self.staging, Staging::Ending { .. }),
                ..CarLook::at_rest(pose)
            },
            opacity: 1.0,
            shadow: has_shadow.then_some(shadow),
            particles: None,
        }
    }

    fn camera(&self) -> Camera {
        let moved = smoothstep(self.seconds / MOVE_SECONDS);
        let (eye, target) = match self.staging {
            Staging::Garage => {
                let size = size_of(&self.track.cars[0]).clamp(0.66, 1.3);
                (
                    DVec3::new(0.0, 2.2, 7.2) * size,
                    DVec3::Y * (0.4 + 0.45 * size),
                )
            }
            Staging::Podium { .. } => {
                let sway = DVec3::X * 1.2 * libm::sin(0.4 * self.seconds);
                let eye =
                    DVec3::new(-9.0, 2.0, 12.0).lerp(DVec3::new(0.0, 4.2, 13.5) + sway, moved);
                (eye, DVec3::Y * 2.2)
            }
            Staging::Ending { .. } => {
                let eye =
                    DVec3::new(-3.0, 1.3, 53.0).lerp(DVec3::new(-6.0, 2.6, 10.0), self.arrived());
                let car = self.spot(0).ground + DVec3::Y;
                (eye, car.lerp(DVec3::new(0.0, 2.6, -6.0), moved))
            }
        };
        Camera::looking(self.origin() + eye, target - eye, DVec3::Y, SPREAD)
    }
}

/// Where a model stands.
struct Spot {
    ground: DVec3,
    /// Anticlockwise from the north.
    yaw: f64,
}

/// A model's length, as a share of the usual.
fn size_of(model: &Model) -> f64 {
    f64::from(model.max.z - model.min.z) / USUAL_LENGTH
}
