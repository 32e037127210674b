//! Each map's thumbnail and best marks. Both need the map built, so they are made in the background on demand.

use std::collections::BTreeMap;

use bevy::prelude::*;
use bevy_egui::{EguiPrimaryContextPass, egui};

use crate::{
    content::{
        Loader,
        car::CarChoices,
        image::Image as Frame,
        map::{MapId, MapSummary, Mode},
        watchlist::Watchlist,
    },
    game::{
        background::{self, on_poll_interval},
        loading::MapLoader,
        profile::Profile,
        schedule::{FrameSet, UiSet},
        session::LoadedCourse,
        ui::UiContext,
    },
    platform::tasks::Task,
    render::{Look, Renderer},
    scene::Presentation,
    sim::{Rivals, TICKS_PER_SECOND, replay::Replay},
    world::Course,
};

const THUMBNAIL_WIDTH: usize = 360;
const THUMBNAIL_HEIGHT: usize = 180;
/// In the order that the menus offer them.
pub(crate) const RIVAL_LEVELS: [Rivals; 4] =
    [Rivals::None, Rivals::Easy, Rivals::Medium, Rivals::Hard];

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<MapPreviews>()
        .add_systems(
            Update,
            (
                mark_stale.run_if(on_poll_interval()),
                follow_settings.run_if(resource_changed::<Profile>),
                finish_preview,
                start_preview,
            )
                .chain()
                .in_set(FrameSet::Load),
        )
        .add_systems(EguiPrimaryContextPass, forget_wanted.in_set(UiSet::Begin));
}

#[derive(Resource, Default)]
pub(crate) struct MapPreviews {
    by_map: BTreeMap<MapId, Preview>,
    /// The maps whose thumbnails were asked for in the last frame.
    wanted: Vec<MapId>,
    task: Task<(MapId, Preview)>,
}

#[derive(Default)]
struct Preview {
    /// It is `None` for a map that cannot be built.
    thumbnail: Option<egui::TextureHandle>,
    /// In the car, and with the items or without, that the settings had.
    best_marks: BTreeMap<Rivals, u32>,
    authors_result: Option<u32>,
    files: Watchlist,
    is_stale: bool,
}

impl MapPreviews {
    /// A map's thumbnail. If it is missing or stale, it will be made.
    pub fn request_thumbnail(&mut self, id: &MapId) -> Option<&egui::TextureHandle> {
        self.wanted.push(id.clone());
        self.by_map.get(id)?.thumbnail.as_ref()
    }

    /// The player's best time or score. A map with no rivals has only one.
    pub fn personal_best(&self, card: &MapSummary, rivals: Rivals) -> Option<u32> {
        let rivals = if card.has_rivals {
            rivals
        } else {
            Rivals::None
        };
        self.by_map.get(&card.id)?.best_marks.get(&rivals).copied()
    }

    pub fn authors_result(&self, id: &MapId) -> Option<u32> {
        self.by_map.get(id)?.authors_result
    }

    pub fn set_personal_best(&mut self, id: &MapId, rivals: Rivals, score_or_time: u32) {
        if let Some(preview) = self.by_map.get_mut(id) {
            preview.best_marks.insert(rivals, score_or_time);
        }
    }
}

fn forget_wanted(mut previews: ResMut<MapPreviews>) {
    previews.wanted.clear();
}

fn mark_stale(previews: ResMut<MapPreviews>) {
    let previews = previews.into_inner();
    for id in &previews.wanted {
        if let Some(preview) = previews.by_map.get_mut(id) {
            preview.is_stale |= preview.files.changed().is_some();
        }
    }
}

/// Another car has other records.
fn follow_settings(
    mut previews: ResMut<MapPreviews>,
    profile: Res<Profile>,
    mut last: Local<Option<(CarChoices, bool)>>,
) {
    let now = (profile.settings.cars.clone(), profile.settings.items);
    if last.replace(now.clone()).is_some_and(|last| last != now) {
        for preview in previews.by_map.values_mut() {
            preview.best_marks.clear();
            preview.is_stale = true;
        }
    }
}

fn finish_preview(mut previews: ResMut<MapPreviews>) {
    if let Some((id, preview)) = previews.task.poll() {
        previews.by_map.insert(id, preview);
    }
}

/// Previews are made one at a time, and never while a map is being opened.
fn start_preview(
    mut previews: ResMut<MapPreviews>,
    loader: Res<MapLoader>,
    profile: Res<Profile>,
    context: Res<UiContext>,
) {
    if previews.task.is_pending() || loader.is_busy() {
        return;
    }
    let needs_preview = |id: &&MapId| {
        previews
            .by_map
            .get(*id)
            .is_none_or(|preview| preview.is_stale)
    };
    let Some(id) = previews.wanted.iter().find(needs_preview).cloned() else {
        return;
    };

    let profile = profile.clone();
    let context = context.clone();
    previews.task = background::spawn(move || {
        let preview = make_preview(&profile, &context, &id);
        (id, preview)
    });
}

fn make_preview(profile: &Profile, context: &egui::Context, id: &MapId) -> Preview {
    let loader = Loader::new(&profile.library);
    let Ok(loaded) = LoadedCourse::load(&loader, &id.to_string()) else {
        return Preview {
            files: loader.dependencies(),
            ..default()
        };
    };

    // Records are kept for each car, and the thumbnail is of the first.
    let mut raced = loaded.course.clone();
    if profile.settings.cars.contains_key(&raced.card.class) {
        let loader = Loader::new(&profile.library).with_entries(vec![profile.settings.entry()]);
        raced = Course::load(&loader, &loaded.map).unwrap_or(raced);
    }
    let mut best_marks = BTreeMap::new();
    for rivals in RIVAL_LEVELS {
        if let Ok(records) = profile.records(rivals)
            && let Ok(Some(run)) = records.best(&raced)
            && let Some(score_or_time) = run.score_or_time()
        {
            best_marks.insert(rivals, score_or_time);
        }
    }

    let image = draw_thumbnail(&loaded);
    Preview {
        thumbnail: Some(context.load_texture(id.to_string(), image, egui::TextureOptions::LINEAR)),
        best_marks,
        authors_result: loaded.course.card.authors_result,
        files: loaded.files,
        is_stale: false,
    }
}

fn draw_thumbnail(loaded: &LoadedCourse) -> egui::ColorImage {
    let run = loaded.showcase();
    let mut presentation = Presentation::new(&loaded.course, run.setup.clone());
    presentation.play_to(&run, thumbnail_tick(&run));
    // In a rally, this is the close camera.
    presentation
        .bonnet_cameras
        .fill(loaded.course.card.id.mode == Mode::Rally);

    let mut scene = presentation.scene(0, 1.0);
    scene.hud = None;
    let mut frame = Frame::filled(THUMBNAIL_WIDTH, THUMBNAIL_HEIGHT, 0);
    Renderer::new(Look::default()).draw(&scene, &mut frame);
    egui::ColorImage::from_rgba_unmultiplied([THUMBNAIL_WIDTH, THUMBNAIL_HEIGHT], frame.bytes())
}

/// The moment of a run that shows its map best.
fn thumbnail_tick(run: &Replay) -> u32 {
    const TICKS_BEFORE_STUNT: u32 = 25;

    let under_way = run.ticks() * 2 / 5;
    match run.setup.map.mode {
        Mode::Stunt => most_tilted_tick(run).saturating_sub(TICKS_BEFORE_STUNT),
        Mode::Highway => under_way.min(120 * TICKS_PER_SECOND),
        Mode::City => under_way.min(24 * TICKS_PER_SECOND),
        // The pack is still together.
        Mode::Rally => 7 * TICKS_PER_SECOND,
    }
}

/// The first tick in the middle of a run at which the car is tipped furthest over.
fn most_tilted_tick(run: &Replay) -> u32 {
    // Tilt is measured coarsely, and all steep tilts count the same, so that the start of a stunt wins.
    let tilt = |tick: &u32| match run.solo().trajectory.pose_at(f64::from(*tick)) {
        Some(pose) => (pose.up().y.max(0.3) * -20.0) as i32,
        None => 0,
    };
    let middle = run.ticks() / 5..run.ticks() * 4 / 5;
    middle.rev().max_by_key(tilt).unwrap_or(0)
}
