//! The run that plays behind a menu.

use bevy::{ecs::system::SystemParam, prelude::*};
use bevy_egui::EguiPrimaryContextPass;

use crate::{
    content::map::MapId,
    game::{
        loading::{LoadRequested, MapLoader, Purpose},
        schedule::UiSet,
        session::Session,
        states::Screen,
    },
};

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<BackdropMap>().add_systems(
        EguiPrimaryContextPass,
        follow_session
            .run_if(state_changed::<Screen>)
            .in_set(UiSet::Begin),
    );
}

/// The map that is behind the menu, or that has been asked for.
#[derive(Resource, Default)]
struct BackdropMap(Option<MapId>);

/// Lets a menu preview a map behind itself, and open one.
#[derive(SystemParam)]
pub(crate) struct Backdrop<'w> {
    map: ResMut<'w, BackdropMap>,
    loader: Res<'w, MapLoader>,
    requests: MessageWriter<'w, LoadRequested>,
}

impl Backdrop<'_> {
    pub fn map(&self) -> Option<&MapId> {
        self.map.0.as_ref()
    }

    /// Plays a map's own run behind the menu. It may be called in every frame.
    pub fn preview(&mut self, map: &MapId) {
        if self.map() != Some(map) && self.loader.waiting_since.is_none() {
            self.map.0 = Some(map.clone());
            self.open(map, Purpose::Backdrop);
        }
    }

    pub fn open(&mut self, map: &MapId, purpose: Purpose) {
        self.requests.write(LoadRequested::new(map, purpose));
    }
}

fn follow_session(session: Res<Session>, mut backdrop: ResMut<BackdropMap>) {
    backdrop.0 = MapId::parse(&session.loaded.map);
}
