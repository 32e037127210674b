//! What the menus offer: the maps, each with a picture and its best times, the campaign and the liveries.

use std::collections::BTreeMap;

use bevy::prelude::*;
use bevy_egui::egui;

use super::{
    Game, Screen, Step,
    job::{Job, Made, Watcher},
    loading::LoadedCourse,
    player::Player,
    reload::now_and_then,
};
use crate::{
    content::{
        Error, Library, Loader, Result,
        campaign::Campaign,
        image::Image as Frame,
        livery::{Liveries, Livery},
        map::{Card, MapId, Mode, catalogue},
        watchlist::Watchlist,
    },
    render::{Look, Renderer},
    scene::Presentation,
    sim::{Rivals, replay::Replay},
};

const PICTURE: [usize; 2] = [360, 180];
pub const LEVELS: [Rivals; 4] = [Rivals::None, Rivals::Easy, Rivals::Medium, Rivals::Hard];

pub(super) fn plugin(app: &mut App) {
    app.add_systems(
        Update,
        (receive, look.run_if(now_and_then()), paint)
            .chain()
            .in_set(Step::Load),
    );
}

#[derive(Resource, Default)]
pub struct Shelf {
    /// In playing order.
    pub cards: Vec<Card>,
    pub campaign: Campaign,
    pub liveries: Vec<Livery>,
    /// Why some maps are not among the cards.
    pub errors: Vec<Error>,
    pub(super) portraits: BTreeMap<MapId, Portrait>,
    /// The maps whose cards were shown in the last frame.
    pub(super) wanted: Vec<MapId>,
    painting: Job<(MapId, Option<Frame>, Portrait)>,
    watcher: Watcher<Stock>,
    first: Option<Made<Stock>>,
}

#[derive(Default)]
pub(super) struct Portrait {
    pub picture: Option<egui::TextureHandle>,
    pub best: BTreeMap<Rivals, u32>,
    files: Watchlist,
    is_stale: bool,
}

/// The cards, and the errors of the rest; then the campaign and the liveries.
type Stock = ((Vec<Card>, Vec<Error>), Result<(Campaign, Vec<Livery>)>);

fn stock(loader: &mut Loader) -> Result<Stock> {
    Ok((
        catalogue(loader),
        Campaign::load(loader).and_then(|campaign| Ok((campaign, Liveries::load(loader)?))),
    ))
}

impl Shelf {
    pub(super) fn new(library: &Library) -> Self {
        let mut loader = Loader::new(library);
        let result = stock(&mut loader);
        let cards = result
            .as_ref()
            .map(|((cards, _), _)| cards.clone())
            .unwrap_or_default();
        Self {
            cards,
            first: Some(Made {
                result,
                cause: None,
            }),
            watcher: Watcher::over(loader.dependencies()),
            ..default()
        }
    }

    pub fn card(&self, id: &MapId) -> Option<&Card> {
        self.cards.iter().find(|card| card.id == *id)
    }

    pub fn of(&self, mode: Mode) -> Vec<MapId> {
        self.cards
            .iter()
            .map(|card| card.id.clone())
            .filter(|id| id.mode == mode)
            .collect()
    }

    /// The map behind the title: an endless road if there is one.
    pub fn title_map(&self) -> Option<&MapId> {
        self.cards
            .iter()
            .find(|card| card.id.mode == Mode::Highway && !card.ends)
            .or(self.cards.first())
            .map(|card| &card.id)
    }

    /// A map with no rivals has only one best.
    pub fn best(&self, card: &Card, rivals: Rivals) -> Option<u32> {
        self.portraits
            .get(&card.id)?
            .best
            .get(if card.has_rivals {
                &rivals
            } else {
                &Rivals::None
            })
            .copied()
    }
}

/// No file is looked at during a race.
fn look(game: Game) {
    let Game {
        mut shelf,
        player,
        screen,
        ..
    } = game;
    if *screen != Screen::Race {
        let Shelf {
            watcher,
            portraits,
            wanted,
            ..
        } = &mut *shelf;
        watcher.look(&player.library, || stock);
        for id in wanted.iter() {
            portraits
                .entry(id.clone())
                .and_modify(|portrait| portrait.is_stale |= portrait.files.changed().is_some());
        }
    }
}

fn receive(mut game: Game) {
    let Some(Made {
        result: Ok(((cards, errors), rest)),
        cause,
    }) = game
        .shelf
        .first
        .take()
        .or_else(|| game.shelf.watcher.finished())
    else {
        return;
    };
    // The course's own watcher reports the map that is running.
    let is_new = |error: &&Error| {
        !game.shelf.errors.contains(error)
            && !game.notices.broken.values().any(|known| known == *error)
    };
    for error in errors.iter().filter(is_new).collect::<Vec<_>>() {
        game.notices.complain(error);
    }
    if let Some((campaign, liveries)) = game.notices.receive(
        "campaign",
        Made {
            result: rest,
            cause: cause.filter(|_| errors.is_empty() && *game.screen != Screen::Editor),
        },
    ) {
        game.shelf.campaign = campaign.fitted_to(|id| cards.iter().any(|card| card.id == *id));
        game.shelf.liveries = liveries;
    }
    (game.shelf.cards, game.shelf.errors) = (cards, errors);
}

/// Makes the pictures that are wanted, one at a time.
fn paint(mut game: Game) {
    if let Some((id, frame, mut portrait)) = game.shelf.painting.finished() {
        let image =
            frame.map(|frame| egui::ColorImage::from_rgba_unmultiplied(PICTURE, frame.bytes()));
        portrait.picture = image.map(|image| {
            game.interface
                .load_texture(id.to_string(), image, egui::TextureOptions::LINEAR)
        });
        game.shelf.portraits.insert(id, portrait);
    }
    let shelf = &mut *game.shelf;
    let next = shelf.wanted.iter().find(|id| {
        shelf
            .portraits
            .get(id)
            .is_none_or(|portrait| portrait.is_stale)
    });
    if let Some(id) = next
        .filter(|_| !shelf.painting.is_running() && !game.loading.is_busy())
        .cloned()
    {
        let player = game.player.clone();
        shelf.painting = Job::start(move || {
            let (frame, portrait) = portray(&player, &id);
            (id, frame, portrait)
        });
    }
}

fn portray(player: &Player, id: &MapId) -> (Option<Frame>, Portrait) {
    let loader = Loader::new(&player.library);
    let Ok(loaded) = LoadedCourse::load(&loader, &id.to_string()) else {
        return (
            None,
            Portrait {
                files: loader.dependencies(),
                ..default()
            },
        );
    };
    let run = loaded.showcase();
    let mut show = Presentation::new(&loaded.course, run.setup.clone());
    show.play_to(&run, best_moment(&run));
    show.bonnet_cameras[0] = id.mode == Mode::Rally;
    let (mut scene, mut picture) = (show.scene(0, 1.0), Frame::filled(PICTURE[0], PICTURE[1], 0));
    scene.hud = None;
    Renderer::new(Look::default()).draw(&scene, &mut picture);
    let best = |rivals| {
        Some((
            rivals,
            player
                .records(rivals)
                .ok()?
                .best(&loaded.course)
                .ok()??
                .mark()?,
        ))
    };
    (
        Some(picture),
        Portrait {
            best: LEVELS.into_iter().filter_map(best).collect(),
            files: loaded.files,
            ..default()
        },
    )
}

/// On a stunt track, just before the car is tipped furthest over; in a race, while the pack is still together.
fn best_moment(run: &Replay) -> u32 {
    let tilt = |tick: &u32| {
        run.solo()
            .trajectory
            .pose_at(f64::from(*tick))
            .map_or(0, |pose| (pose.up().y.max(0.3) * -20.0) as i32)
    };
    match run.setup.map.mode {
        Mode::Stunt => (run.ticks() / 5..run.ticks() * 4 / 5)
            .rev()
            .max_by_key(tilt)
            .unwrap_or(0)
            .saturating_sub(25),
        Mode::Highway => (run.ticks() * 2 / 5).min(12_000),
        Mode::City => (run.ticks() * 2 / 5).min(2400),
        Mode::Rally => 700,
    }
}
