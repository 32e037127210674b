//! Pausing, stepping and seeking time, and the free camera. They are in the panel's header.

use std::mem;

use bevy::{math::DVec3, prelude::*};
use bevy_egui::{
    EguiPrimaryContextPass,
    egui::{Button, Slider, Ui},
};

use super::panel::{self, PanelClosed, ToolPanel, is_open};
use crate::game::{
    bindings::{Bindings, layout::KeyboardLayout},
    controls::{LOOK_KEYS, ZOOM_KEYS},
    orbit::{Orbit, OrbitControls},
    racing::Ticker,
    schedule::{FrameSet, UiSet},
    session::Session,
    states::Screen,
    ui::UiContext,
};

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<TimeControls>()
        .add_systems(
            Update,
            (
                release
                    .run_if(on_message::<PanelClosed>)
                    .in_set(FrameSet::Navigate),
                step_time
                    .run_if(is_open)
                    .after(FrameSet::Race)
                    .before(FrameSet::Results),
                // It overrules any other camera.
                aim_free_camera
                    .run_if(is_open)
                    .after(FrameSet::Cameras)
                    .before(FrameSet::Present),
            ),
        )
        .add_systems(
            EguiPrimaryContextPass,
            draw.run_if(is_open).in_set(UiSet::Tools),
        );
}

#[derive(Resource, Default, Reflect)]
#[reflect(Resource)]
struct TimeControls {
    /// The step that a button has asked for: -1, 0 or 1 tick.
    requested_step: i32,
    free_camera: Option<FreeCamera>,
}

#[derive(Reflect)]
struct FreeCamera {
    orbit: Orbit,
    /// What it orbits. This keeps with the car while time runs, and stays put while ticks are stepped.
    origin: DVec3,
}

/// Gives the game back its time and its camera.
fn release(
    mut controls: ResMut<TimeControls>,
    mut session: ResMut<Session>,
    screen: Res<State<Screen>>,
) {
    controls.free_camera = None;
    session.presentation.camera = None;
    session.presentation.freezes_culling = false;
    // The theatre has its own controls for these.
    if !screen.is_in_theatre() {
        session.pacing.return_to_real_time();
    }
}

fn step_time(
    keys: Res<ButtonInput<KeyCode>>,
    mut controls: ResMut<TimeControls>,
    mut ticker: Ticker,
) {
    if keys.just_pressed(KeyCode::F5) {
        ticker.session.pacing.is_frozen ^= true;
    }

    let key_step =
        i32::from(keys.just_pressed(KeyCode::F7)) - i32::from(keys.just_pressed(KeyCode::F6));
    let step = mem::take(&mut controls.requested_step) + key_step;
    if step == 0 {
        return;
    }
    ticker.session.pacing.is_frozen = true;
    if step > 0 {
        ticker.step_forward();
    } else {
        let previous_tick = ticker.session.tick().saturating_sub(1);
        ticker.session.seek(previous_tick);
    }
}

fn aim_free_camera(
    mut controls: ResMut<TimeControls>,
    mut session: ResMut<Session>,
    orbit_controls: OrbitControls,
) {
    let Some(camera) = &mut controls.free_camera else {
        return;
    };
    orbit_controls.steer(&mut camera.orbit, session.course().card.id.mode);
    if !session.pacing.is_frozen {
        let motion = session.car().motion();
        camera.origin = motion
            .from
            .lerp(motion.pose.position, session.pacing.interpolation());
    }
    session.presentation.camera = Some(camera.orbit.camera(camera.origin));
}

fn draw(
    context: Res<UiContext>,
    bindings: Res<Bindings>,
    mut panel: ResMut<ToolPanel>,
    mut controls: ResMut<TimeControls>,
    mut session: ResMut<Session>,
    mut next_screen: ResMut<NextState<Screen>>,
) {
    panel::header(&context, &mut panel, |ui| {
        ui.horizontal(|ui| pacing_controls(ui, &mut controls, &mut session));
        tick_slider(ui, &mut session);
        ui.horizontal(|ui| {
            camera_controls(ui, &mut controls, &mut session, &bindings.layout);

            let take_over = ui.add_enabled(!session.is_driven(), Button::new("Take over"));
            if take_over.on_hover_text("Drive on from this tick").clicked() {
                session.take_over();
                session.pacing.is_frozen = false;
                session.presentation.camera = None;
                next_screen.set(Screen::Race);
            }
        });
    });
}

fn pacing_controls(ui: &mut Ui, controls: &mut TimeControls, session: &mut Session) {
    let pacing = &mut session.pacing;
    if ui
        .add(Button::selectable(pacing.is_frozen, "Pause (F5)"))
        .clicked()
    {
        pacing.is_frozen ^= true;
    }
    if ui.button("+1 (F7)").clicked() {
        controls.requested_step = 1;
    }
    if ui.button("-1 (F6)").clicked() {
        controls.requested_step = -1;
    }
    ui.spacing_mut().slider_width = 90.0;
    ui.add(
        Slider::new(&mut pacing.speed, 0.02..=8.0)
            .logarithmic(true)
            .max_decimals(2)
            .suffix("x"),
    );
}

fn tick_slider(ui: &mut Ui, session: &mut Session) {
    let mut tick = session.tick();
    let slider = Slider::new(&mut tick, 0..=session.recording.ticks())
        .smart_aim(false)
        .prefix("tick ");
    ui.spacing_mut().slider_width = 250.0;
    if ui.add(slider).changed() {
        session.seek(tick);
        session.pacing.is_frozen = true;
    }
}

fn camera_controls(
    ui: &mut Ui,
    controls: &mut TimeControls,
    session: &mut Session,
    layout: &KeyboardLayout,
) {
    let help = format!(
        "Right button or {} to move; wheel or {} to zoom",
        layout.labels(&LOOK_KEYS),
        layout.labels(&ZOOM_KEYS)
    );
    let mut is_free = controls.free_camera.is_some();
    if ui
        .checkbox(&mut is_free, "Free camera")
        .on_hover_text(help)
        .changed()
    {
        let camera = FreeCamera {
            orbit: Orbit::of_car(session.course().card.id.mode),
            origin: session.car().motion().pose.position,
        };
        controls.free_camera = is_free.then_some(camera);
        session.presentation.camera = None;
        session.presentation.freezes_culling = is_free;
    }
    ui.checkbox(&mut session.presentation.freezes_culling, "Freeze culling");
}
