//! What a renderer is given to draw one frame.

use arrayvec::ArrayVec;

use super::{
    MAX_GHOSTS,
    camera::Camera,
    ceremony::TitleCard,
    city,
    debug_draw::DebugDraw,
    highway,
    hud::Hud,
    name_tags::NameTag,
    overlay::Overlay,
    rally,
    standings::{Standing, Standings},
    stunt,
};
use crate::{
    content::Colour,
    sim::{MAX_SEATS, Pose, TICK_SECONDS},
    world::Course,
};

/// All that a frame shows: one car's view, or a view for each seat.
pub struct Scenes<'a> {
    pub views: ArrayVec<Scene<'a>, MAX_SEATS>,
    /// For any room that the views leave over.
    pub standings: Option<Standings<'a>>,
}

/// One car's view of one moment, ready to be drawn.
pub struct Scene<'a> {
    pub course: &'a Course,
    pub view: View<'a>,
    pub hud: Option<Hud>,
    /// In place of the HUD, during a flyover.
    pub title_card: Option<TitleCard<'a>>,
    /// Whose view it is, in a race of several players.
    pub owner: Option<Standing<'a>>,
    pub name_tags: ArrayVec<NameTag<'a>, MAX_SEATS>,
    pub overlay: Option<Overlay>,
    pub debug_draw: DebugDraw,
    pub rush: Option<Rush>,
}

/// A boost, which streaks the edges of the view.
#[derive(Clone, Copy)]
pub struct Rush {
    /// From 0 to 1.
    pub strength: f32,
    /// The clock by which the streaks move.
    pub seconds: f32,
}

/// The part of a scene that is particular to its mode's renderer.
#[expect(
    clippy::large_enum_variant,
    reason = "a box would be an allocation in every frame"
)]
pub enum View<'a> {
    Stunt(stunt::View<'a>),
    Highway(highway::View<'a>),
    City(city::View<'a>),
    Rally(rally::View<'a>),
}

impl<'a> From<Scene<'a>> for Scenes<'a> {
    fn from(scene: Scene<'a>) -> Self {
        Self {
            views: ArrayVec::from_iter([scene]),
            standings: None,
        }
    }
}

impl<'a> Scene<'a> {
    /// A view with nothing drawn over it.
    pub(super) fn bare(course: &'a Course, view: View<'a>) -> Self {
        Self {
            course,
            view,
            hud: None,
            title_card: None,
            owner: None,
            name_tags: ArrayVec::new(),
            overlay: None,
            debug_draw: DebugDraw::default(),
            rush: None,
        }
    }

    /// Widens the field of view, to show `factor` times as much from side to side.
    pub fn widen(&mut self, factor: f32) {
        match &mut self.view {
            View::Stunt(view) => view.camera.spread *= factor,
            View::Highway(view) => view.spread *= f64::from(factor),
            View::City(view) => view.spread *= f64::from(factor),
            View::Rally(view) => view.zoom /= factor,
        }
    }

    /// The colours of the 16-colour mode.
    pub fn palette(&self) -> &[Colour] {
        match &self.view {
            View::Stunt(view) => &view.track.palette,
            View::Highway(view) => &view.theme_blend.main(view.highway).theme.palette,
            View::City(view) => &view.town.environment.palette,
            View::Rally(view) => &view.rally_world.landscape.palette,
        }
    }
}

/// The moment that a view is built for, and the presentation's options at that moment.
pub(super) struct Moment {
    /// How far through the last tick it is, from 0 to 1.
    pub share: f64,
    /// The time since the start, for animation.
    pub seconds: f32,
    pub ghosts: ArrayVec<Pose, MAX_GHOSTS>,
    pub bonnet_camera: bool,
    /// A free camera, in place of the game's own.
    pub camera: Option<Camera>,
    /// How much of the flyover is over, if it is on.
    pub flyover: Option<f64>,
    pub freezes_culling: bool,
    pub is_calm: bool,
}

impl Moment {
    /// How far the race has run ahead of this moment.
    pub fn lag_seconds(&self) -> f64 {
        (1.0 - self.share) * TICK_SECONDS
    }
}
