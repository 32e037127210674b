//! Time control, and the free camera.

use bevy::{math::DVec3, prelude::*};
use bevy_egui::egui::{Button, Slider, Ui};

use super::is_open;
use crate::game::{Game, Screen, Step, controls::Driving, orbit::Orbit, theatre};

pub fn plugin(app: &mut App) {
    app.init_resource::<Clockwork>().add_systems(
        Update,
        work.run_if(is_open)
            .after(theatre::direct)
            .before(Step::Show),
    );
}

#[derive(Resource, Default)]
pub struct Clockwork {
    /// The ticks to step by, which a button has asked for.
    steps: i32,
    /// The free camera, and where it was let loose.
    camera: Option<(Orbit, DVec3)>,
}

/// Closing the tools gives the game back its time, its camera and its picture.
pub fn let_go(game: &mut Game, clock: &mut Clockwork) {
    clock.camera = None;
    let session = &mut *game.session;
    (
        session.show.camera,
        session.show.freezes_culling,
        session.show.overlay,
    ) = (None, false, None);
    if *game.screen != Screen::Theatre {
        (session.is_held, session.speed) = (false, 1.0);
    }
}

fn work(
    keys: Res<ButtonInput<KeyCode>>,
    mut clock: ResMut<Clockwork>,
    mut driving: ResMut<Driving>,
    mut game: Game,
) {
    game.session.is_held ^= keys.just_pressed(KeyCode::F5);
    let steps = std::mem::take(&mut clock.steps) + i32::from(keys.just_pressed(KeyCode::F7))
        - i32::from(keys.just_pressed(KeyCode::F6));
    let tick = game.session.tick();
    game.session.is_held |= steps != 0;
    match steps {
        ..0 => game.session.seek(tick.saturating_sub(1)),
        0 => {}
        1.. => game.session.step_forward(driving.take()),
    }
    if let Some((orbit, origin)) = &mut clock.camera {
        orbit.steer(&game);
        // It keeps with the car while time runs, and stays put while ticks are stepped.
        if !game.session.is_held {
            let motion = game.session.show.race.car(0).motion();
            *origin = motion.from.lerp(motion.pose.position, game.session.share());
        }
        game.session.show.camera = Some(orbit.camera(*origin));
    }
}

impl Clockwork {
    pub(super) fn controls(&mut self, ui: &mut Ui, game: &mut Game) {
        let session = &mut *game.session;
        ui.horizontal(|ui| {
            session.is_held ^= ui
                .add(Button::selectable(session.is_held, "Pause (F5)"))
                .clicked();
            self.steps = i32::from(ui.button("+1 (F7)").clicked())
                - i32::from(ui.button("-1 (F6)").clicked());
            ui.spacing_mut().slider_width = 90.0;
            ui.add(
                Slider::new(&mut session.speed, 0.02..=8.0)
                    .logarithmic(true)
                    .max_decimals(2)
                    .suffix("x"),
            );
        });
        let (mut tick, last) = (session.tick(), session.inputs().len() as u32);
        ui.spacing_mut().slider_width = 250.0;
        if ui
            .add(
                Slider::new(&mut tick, 0..=last)
                    .smart_aim(false)
                    .prefix("tick "),
            )
            .changed()
        {
            session.seek(tick);
            session.is_held = true;
        }
        ui.horizontal(|ui| {
            let mut is_free = self.camera.is_some();
            if ui
                .checkbox(&mut is_free, "Free camera")
                .on_hover_text("Right button or I, J, K, L to move; wheel or U, O to zoom")
                .changed()
            {
                self.camera = is_free.then(|| {
                    (
                        Orbit::of_car(session.course().card.id.mode),
                        session.show.race.car(0).motion().pose.position,
                    )
                });
                (session.show.camera, session.show.freezes_culling) = (None, is_free);
            }
            ui.checkbox(&mut session.show.freezes_culling, "Freeze culling");
            if ui
                .add_enabled(session.watching.is_some(), Button::new("Take over"))
                .on_hover_text("Drive on from this tick")
                .clicked()
            {
                session.take_over();
                (session.is_held, session.show.camera, *game.screen) = (false, None, Screen::Race);
            }
        });
    }
}
