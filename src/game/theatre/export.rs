//! Saves the theatre's moment as a PNG or a photo, the seconds up to it as a GIF, or the whole run as a replay, in the
//! background.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use bevy::prelude::*;

use super::camera::TheatreCamera;
use crate::{
    content::{Result, image::Image as Frame},
    game::{
        background,
        notices::Notices,
        picture::{photo_look, photo_scenes},
        profile::Profile,
        schedule::FrameSet,
        session::Session,
    },
    platform::tasks::Task,
    render::{Renderer, film},
    scene::{Ghost, Presentation, camera::Camera},
    sim::{TICKS_PER_SECOND, replay::Replay},
    store::{self, runs, settings::Settings},
    world::Course,
};

/// A GIF shows this many ticks up to the present, or from the start.
const GIF_TICKS: u32 = 6 * TICKS_PER_SECOND;
const GIF_SIZE: (usize, usize) = (640, 360);
const PNG_WIDTH: usize = 1920;
const PNG_HEIGHT: usize = 1080;

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Exporter>()
        .add_message::<ExportRequested>()
        .add_systems(
            Update,
            (finish_export, start_export).chain().in_set(FrameSet::Load),
        );
}

#[derive(Message, Clone, Copy)]
pub(super) enum ExportRequested {
    Png,
    /// Of this size, through the session's free camera.
    Photo(UVec2),
    Gif,
    Replay,
}

/// Makes one export at a time, and ignores requests meanwhile.
#[derive(Resource, Default)]
pub(super) struct Exporter(Task<Result<PathBuf>>);

impl Exporter {
    pub fn is_busy(&self) -> bool {
        self.0.is_pending()
    }
}

fn start_export(
    mut requests: MessageReader<ExportRequested>,
    mut exporter: ResMut<Exporter>,
    session: Res<Session>,
    camera: Res<TheatreCamera>,
    profile: Res<Profile>,
) {
    let Some(&format) = requests.read().last() else {
        return;
    };
    let Some(run) = session.watching.clone() else {
        return;
    };
    if exporter.is_busy() {
        return;
    }

    let export = Export {
        course: session.course().clone(),
        run,
        ghosts: session.presentation.ghosts.clone(),
        followed: session.presentation.followed(),
        tick: session.tick(),
        camera: *camera,
        free_camera: session.presentation.camera,
        settings: profile.settings.clone(),
    };
    let folder = profile.folder().map(Path::to_owned);
    exporter.0 = background::spawn(move || export.save(format, folder?));
}

fn finish_export(mut exporter: ResMut<Exporter>, mut notices: ResMut<Notices>) {
    if let Some(saved) = exporter.0.poll()
        && let Some(path) = notices.report(saved)
    {
        notices.toast(format!("Saved {}", path.display()));
    }
}

/// All that is needed to draw the theatre's picture again.
struct Export {
    course: Arc<Course>,
    run: Arc<Replay>,
    ghosts: Vec<Ghost>,
    followed: Option<usize>,
    tick: u32,
    camera: TheatreCamera,
    free_camera: Option<Camera>,
    settings: Settings,
}

impl Export {
    fn save(self, format: ExportRequested, player_folder: PathBuf) -> Result<PathBuf> {
        let (bytes, ending) = match format {
            ExportRequested::Replay => {
                return runs::export(&player_folder, &self.course, &self.run);
            }
            ExportRequested::Photo(size) => (self.photo(size).to_png()?, "png"),
            ExportRequested::Png => {
                let mut frame = Frame::filled(PNG_WIDTH, PNG_HEIGHT, 0);
                self.theatre_view()(self.tick, &mut frame);
                (frame.to_png()?, "png")
            }
            ExportRequested::Gif => {
                let start = self.tick.saturating_sub(GIF_TICKS);
                let end = (start + GIF_TICKS).min(self.run.ticks());
                (film::gif(start..end, GIF_SIZE, self.theatre_view())?, "gif")
            }
        };

        let name = &self.course.card.id.name;
        let path = player_folder
            .join(runs::EXPORTS)
            .join(format!("{name}-{}.{ending}", store::unique_name()));
        store::save(&path, &bytes)?;
        Ok(path)
    }

    /// The run at its start.
    fn presentation(&self) -> Presentation {
        let mut presentation = Presentation::new(&self.course, self.run.setup.clone());
        presentation.ghosts = self.ghosts.clone();
        presentation.is_calm = self.settings.calm;
        presentation.follow(self.followed);
        presentation
    }

    /// Returns what draws a tick through the theatre's camera. It can only go forwards.
    fn theatre_view(&self) -> impl FnMut(u32, &mut Frame) {
        let mut presentation = self.presentation();
        let mut renderer = Renderer::new(self.settings.look());
        move |tick, frame| {
            presentation.play_to(&self.run, tick);
            self.camera.aim(&mut presentation, &self.run, 1.0);
            let mut scenes = presentation.scenes(1.0);
            for scene in &mut scenes.views {
                scene.hud = None;
            }
            renderer.draw_joined(&scenes, frame);
        }
    }

    fn photo(&self, size: UVec2) -> Frame {
        let mut presentation = self.presentation();
        presentation.play_to(&self.run, self.tick);
        presentation.camera = self.free_camera;

        let mut frame = Frame::filled(size.x as usize, size.y as usize, 0);
        let mut renderer = Renderer::new(photo_look(&self.settings));
        renderer.draw_joined(&photo_scenes(&presentation), &mut frame);
        frame
    }
}
