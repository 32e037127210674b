//! The list of maps, with a picture and a best time for each, made in the background.

use std::sync::{Mutex, mpsc};

use bevy::{prelude::*, tasks::AsyncComputeTaskPool};
use bevy_egui::{EguiContexts, EguiPrimaryContextPass, egui};

use crate::{
    content::{
        self, Loader,
        image::Image as Frame,
        map::{Card, MapFile, MapId, Mode, catalogue},
    },
    game::{Folders, Screen, notices::Notices, session::Session},
    render::{Look, Renderer},
    scene::Show,
    sim::{Rivals, replay::Replay},
    store::records::Records,
    world::Course,
};

const PICTURE: [usize; 2] = [480, 190];

pub fn plugin(app: &mut App) {
    app.init_resource::<Gallery>();
    app.add_systems(EguiPrimaryContextPass, (refresh.run_if(resource_changed::<Screen>), receive).chain());
}

#[derive(Resource, Default)]
pub struct Gallery {
    pub entries: Vec<Entry>,
    arrivals: Option<Mutex<mpsc::Receiver<Portrait>>>,
}

impl Gallery {
    pub fn of(&self, mode: Mode) -> &[Entry] {
        self.entries
            .chunk_by(|a, b| a.card.id.mode == b.card.id.mode)
            .find(|list| list[0].card.id.mode == mode)
            .unwrap_or(&[])
    }
}

pub struct Entry {
    pub card: Card,
    pub picture: Option<egui::TextureHandle>,
    /// With rivals, and alone.
    pub best: [Option<u32>; 2],
}

struct Portrait {
    id: MapId,
    picture: Frame,
    best: [Option<u32>; 2],
}

/// Reads the maps again each time that the list opens, so that it shows new files and records.
fn refresh(
    (screen, session): (Res<Screen>, Res<Session>),
    folders: Res<Folders>,
    mut gallery: ResMut<Gallery>,
    mut notices: ResMut<Notices>,
    mut last: Local<Option<Screen>>,
) {
    let opened = last.replace(*screen) != Some(Screen::Tracks) && *screen == Screen::Tracks;
    if !opened && !gallery.entries.is_empty() {
        return;
    }
    let (cards, errors) = catalogue(&folders.library);
    let mode = session.course().card.id.mode;
    let ids: Vec<MapId> = cards.iter().map(|card| card.id.clone()).filter(|id| id.mode == mode).collect();
    let entry = |card: Card| {
        let old = gallery.entries.iter().find(|entry| entry.card.id == card.id);
        Entry { picture: old.and_then(|old| old.picture.clone()), best: old.map_or([None; 2], |old| old.best), card }
    };
    gallery.entries = cards.into_iter().map(entry).collect();
    if opened {
        errors.iter().for_each(|error| notices.complain(error));
        let ((sender, receiver), folders) = (mpsc::channel(), folders.clone());
        gallery.arrivals = Some(Mutex::new(receiver));
        let task = async move {
            ids.into_iter().filter_map(|id| portray(&folders, id).ok()).try_for_each(|portrait| sender.send(portrait))
        };
        AsyncComputeTaskPool::get().spawn(task).detach();
    }
}

fn portray(folders: &Folders, id: MapId) -> content::Result<Portrait> {
    let loader = Loader::new(&folders.library);
    let file = MapFile::find(&loader, &id, None)?;
    let course = Course::build(&loader, &file)?;
    let run = Replay::showcase(&loader, &file, &course);
    let mut show = Show::new(&course, run.setup.clone());
    show.play_to(&run, (run.ticks() * 2 / 5).min(2400));
    let (mut scene, mut picture) = (show.scene(1.0), Frame::filled(PICTURE[0], PICTURE[1], 0));
    scene.hud = None;
    Renderer::new(Look::default()).draw(&scene, &mut picture);
    let best = |rivals| Records::new(folders.player.as_deref()?).against(rivals).best(&course).ok()??.mark();
    Ok(Portrait { id, picture, best: [Rivals::Medium, Rivals::None].map(best) })
}

fn receive(mut contexts: EguiContexts, gallery: ResMut<Gallery>) -> Result {
    let Gallery { entries, arrivals: Some(arrivals) } = gallery.into_inner() else { return Ok(()) };
    for portrait in arrivals.get_mut().into_iter().flat_map(|receiver| receiver.try_iter()) {
        if let Some(entry) = entries.iter_mut().find(|entry| entry.card.id == portrait.id) {
            let image = egui::ColorImage::from_rgba_unmultiplied(PICTURE, portrait.picture.bytes());
            entry.picture =
                Some(contexts.ctx_mut()?.load_texture(portrait.id.to_string(), image, egui::TextureOptions::LINEAR));
            entry.best = portrait.best;
        }
    }
    Ok(())
}
