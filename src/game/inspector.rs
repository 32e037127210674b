//! F1 shows the race's entities and resources, and the window's.

use bevy::prelude::*;
use bevy_egui::{EguiContext, EguiPrimaryContextPass, PrimaryEguiContext, egui};
use bevy_inspector_egui::{DefaultInspectorConfigPlugin, bevy_inspector::ui_for_world};

use super::session::Session;

pub fn plugin(app: &mut App) {
    app.add_plugins(DefaultInspectorConfigPlugin);
    app.add_systems(
        EguiPrimaryContextPass,
        inspect.run_if(bevy::input::common_conditions::input_toggle_active(false, KeyCode::F1)),
    );
}

fn inspect(world: &mut World) -> Result {
    let context =
        world.query_filtered::<&mut EguiContext, With<PrimaryEguiContext>>().single_mut(world)?.get_mut().clone();
    let registry = world.resource::<AppTypeRegistry>().clone();
    egui::Window::new("Inspector").default_pos([16.0, 110.0]).default_size([340.0, 420.0]).scroll(true).show(
        &context,
        |ui| {
            let mut session = world.resource_mut::<Session>();
            if session.result.is_none() {
                session.taint.get_or_insert("the inspector was open during this run");
            }
            let race = &mut session.show.race.world;
            race.insert_resource(registry);
            egui::CollapsingHeader::new("Race").default_open(true).show(ui, |ui| ui_for_world(race, ui));
            ui.collapsing("Window", |ui| ui_for_world(world, ui));
        },
    );
    Ok(())
}
