//! The replay theatre's cameras and exports. Its controls are in `menu/theatre.rs`.

use std::path::PathBuf;

use bevy::prelude::*;

use super::{Game, Screen, Step, job::Job, orbit::Orbit};
use crate::{
    content::{Result, image::Image as Frame, map::Mode},
    render::{Renderer, film},
    scene::{Presentation, camera::Camera},
    sim::replay::Replay,
    store,
};

/// A GIF shows this many ticks up to the present, or from the start.
const GIF_TICKS: u32 = 600;
const GIF_SIZE: (usize, usize) = (640, 360);

pub fn plugin(app: &mut App) {
    app.init_resource::<Theatre>()
        .add_systems(Update, direct.after(Step::Race).before(Step::Show));
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Shot {
    #[default]
    Chase,
    Bonnet,
    Trackside,
    Free,
}

#[derive(Resource, Default)]
pub struct Theatre {
    pub shot: Shot,
    orbit: Option<Orbit>,
    /// How long it has played with nothing touched.
    pub idle_seconds: f32,
    pub export: Job<Result<PathBuf>>,
}

impl Shot {
    /// The one after it that the mode allows.
    pub fn next(self, mode: Mode) -> Self {
        match (self, mode) {
            (Self::Chase, _) => Self::Bonnet,
            (Self::Bonnet, Mode::Stunt | Mode::City) => Self::Trackside,
            (Self::Bonnet, Mode::Rally) | (Self::Trackside, _) => Self::Free,
            (Self::Bonnet, Mode::Highway) | (Self::Free, _) => Self::Chase,
        }
    }

    fn aim(self, show: &mut Presentation, run: &Replay, share: f64, orbit: Option<Orbit>) {
        let (tick, motion) = (
            f64::from(show.race.tick()) - 1.0 + share,
            *show.race.car(0).motion(),
        );
        show.bonnet_cameras[0] = self == Self::Bonnet;
        show.camera = match self {
            Self::Chase | Self::Bonnet => None,
            Self::Trackside => Camera::trackside(run, 0, tick.max(0.0)),
            Self::Free => {
                orbit.map(|orbit| orbit.camera(motion.from.lerp(motion.pose.position, share)))
            }
        };
    }
}

pub fn direct(mut game: Game, mut theatre: ResMut<Theatre>) {
    if let Some(path) = theatre
        .export
        .finished()
        .and_then(|saved| game.notices.report(saved))
    {
        game.notices.toast(format!("Saved {}", path.display()));
    }
    let Some(run) = game
        .session
        .watching
        .clone()
        .filter(|_| *game.screen == Screen::Theatre)
    else {
        (theatre.shot, theatre.orbit, theatre.idle_seconds) = (Shot::Chase, None, 0.0);
        return;
    };
    if theatre.shot == Shot::Free {
        theatre
            .orbit
            .get_or_insert(Orbit::of_car(run.setup.map.mode))
            .steer(&game);
    }
    let share = game.session.share();
    theatre
        .shot
        .aim(&mut game.session.show, &run, share, theatre.orbit);
}

impl Theatre {
    /// Draws the moment again at 1920 x 1080, or the seconds up to it as a GIF, in the background.
    pub(super) fn export(&mut self, game: &Game, is_gif: bool) {
        let Some(run) = game
            .session
            .watching
            .clone()
            .filter(|_| !self.export.is_running())
        else {
            return;
        };
        let (course, ghosts, tick) = (
            game.session.course().clone(),
            game.session.show.ghosts.clone(),
            game.session.tick(),
        );
        let (folder, look, shot, orbit) = (
            game.player.folder().map(|folder| folder.join("exports")),
            game.player.settings.look(),
            self.shot,
            self.orbit,
        );
        self.export = Job::start(move || {
            let (mut show, mut renderer) = (
                Presentation::new(&course, run.setup.clone()),
                Renderer::new(look),
            );
            show.ghosts = ghosts;
            let mut draw = |tick: u32, frame: &mut Frame| {
                show.play_to(&run, tick);
                shot.aim(&mut show, &run, 1.0, orbit);
                let mut scene = show.scene(0, 1.0);
                scene.hud = None;
                renderer.draw(&scene, frame);
            };
            let (bytes, ending) = if is_gif {
                let start = tick.saturating_sub(GIF_TICKS);
                (
                    film::gif(start..(start + GIF_TICKS).min(run.ticks()), GIF_SIZE, draw)?,
                    "gif",
                )
            } else {
                let mut frame = Frame::filled(1920, 1080, 0);
                draw(tick, &mut frame);
                (frame.to_png()?, "png")
            };
            let path = folder?.join(format!(
                "{}-{}.{ending}",
                course.card.id.name,
                store::unique_name()
            ));
            store::save(&path, &bytes).map(|()| path)
        });
    }
}
