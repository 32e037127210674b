//! Runs the current screen's menu once in each of egui's passes.

use std::collections::HashSet;

use bevy::{ecs::system::ScheduleSystem, prelude::*};
use bevy_egui::EguiPrimaryContextPass;

use super::{focus::Menu, painter::MenuPainter};
use crate::game::{
    audio::PlaySound,
    controls::Presses,
    loading::MapLoader,
    profile::Profile,
    schedule::UiSet,
    session::Session,
    states::Screen,
    ui::{SidePanel, UiContext},
};

/// A load that is quicker than this shows no progress bar.
const PROGRESS_DELAY_SECONDS: f32 = 0.15;

pub(super) fn plugin(app: &mut App) {
    let course = app.world().resource::<Session>().course().clone();
    let painter = MenuPainter::new(app.world().resource(), course, 1.0, 0.0);
    app.insert_resource(Menu::new(painter))
        .init_resource::<MenuScreens>();
    app.add_systems(
        EguiPrimaryContextPass,
        (
            begin.before(MenuSystems),
            finish.after(MenuSystems).run_if(has_menu),
        )
            .in_set(UiSet::Menus),
    );
}

#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct MenuSystems;

/// The screens that have a menu. A plugin that is left out adds none, so nothing need offer its screens.
#[derive(Resource, Default, Deref)]
pub(crate) struct MenuScreens(HashSet<Screen>);

pub(crate) trait AddMenu {
    /// Runs `draw` in each of egui's passes while `screen` is showing.
    fn add_menu<M>(
        &mut self,
        screen: Screen,
        draw: impl IntoScheduleConfigs<ScheduleSystem, M>,
    ) -> &mut Self;
}

impl AddMenu for App {
    fn add_menu<M>(
        &mut self,
        screen: Screen,
        draw: impl IntoScheduleConfigs<ScheduleSystem, M>,
    ) -> &mut Self {
        self.world_mut()
            .get_resource_or_init::<MenuScreens>()
            .0
            .insert(screen);
        self.add_systems(OnExit(screen), move |mut menu: ResMut<Menu>| {
            menu.close(screen)
        });
        self.add_systems(
            EguiPrimaryContextPass,
            draw.run_if(in_state(screen))
                .in_set(MenuSystems)
                .in_set(UiSet::Menus),
        )
    }
}

fn has_menu(screen: Res<State<Screen>>, screens: Res<MenuScreens>) -> bool {
    screens.contains(screen.get())
}

#[expect(
    clippy::too_many_arguments,
    reason = "a menu is laid out for all of these"
)]
fn begin(
    mut menu: ResMut<Menu>,
    mut presses: ResMut<Presses>,
    context: Res<UiContext>,
    session: Res<Session>,
    profile: Res<Profile>,
    side_panel: Res<SidePanel>,
    loader: Res<MapLoader>,
    time: Res<Time<Real>>,
) {
    let size = profile.settings.interface as f32 / 100.0;
    let painter = MenuPainter::new(&context, session.course().clone(), size, side_panel.width);

    // The presses are taken, so that each acts once even if egui runs a second pass.
    menu.begin(painter, presses.take(), time.elapsed_secs());
    if loader.waiting_since.is_some() {
        menu.ignore_input();
    }
}

fn finish(mut menu: ResMut<Menu>, loader: Res<MapLoader>, mut sounds: MessageWriter<PlaySound>) {
    let waited_seconds = loader
        .waiting_since
        .map_or(0.0, |since| since.elapsed().as_secs_f32());
    if waited_seconds > PROGRESS_DELAY_SECONDS {
        menu.progress_bar("LOADING", waited_seconds);
    }

    menu.move_focus();
    if let Some(name) = menu.feedback_sound() {
        sounds.write(PlaySound::named(name));
    }
}
