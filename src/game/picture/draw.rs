//! Draws the session into the canvas's frame.

use std::fmt::Write;

use bevy::{ecs::system::SystemParam, prelude::*};

use super::{
    canvas::{Canvas, scenes_of},
    photo::{photo_look, photo_scenes},
};
use crate::{
    game::{
        bindings::{Bindings, layout::KeyboardLayout},
        controls::{Device, Presses, SeatDevices},
        cutscene::Cutscene,
        profile::Profile,
        session::Session,
        states::Screen,
        timings::FrameTimings,
        ui::SidePanel,
    },
    platform::clock::Instant,
    render::{Look, Quality},
    scene::{
        Scenes, View,
        hud::{Banner, Hud},
    },
    store::settings::Action,
};

/// Menus are laid out in this shape, so they cover less of a wider window.
const MENU_ASPECT: f32 = 16.0 / 9.0;
/// The furthest that a side panel pushes the picture's subject, as a share of the width.
const MAX_PANEL_SHIFT: f32 = 0.25;
/// With the CRT look, automatic resolution has about so many rows. Finer scanlines would not be seen.
const CRT_ROWS: u32 = 360;
/// How fast the title's road follows the mouse, per second.
const POINTER_SMOOTHING: f32 = 8.0;

/// Suits the session's scene to the screen and to the player's settings.
#[derive(SystemParam)]
pub(super) struct SceneBuilder<'w, 's> {
    session: Res<'w, Session>,
    cutscene: Res<'w, Cutscene>,
    screen: Res<'w, State<Screen>>,
    profile: Res<'w, Profile>,
    bindings: Res<'w, Bindings>,
    presses: Res<'w, Presses>,
    seats: SeatDevices<'w>,
    side_panel: Res<'w, SidePanel>,
    time: Res<'w, Time<Real>>,
    /// The mouse, smoothed, from -1 to 1 across the window and up it.
    smoothed_pointer: Local<'s, Vec2>,
}

impl SceneBuilder<'_, '_> {
    /// Draws a frame of this size and quality, for a window.
    pub fn draw(
        &mut self,
        window: &Window,
        size: UVec2,
        quality: Quality,
        canvas: &mut Canvas,
        timings: &mut FrameTimings,
    ) {
        let started = Instant::now();
        self.follow_pointer(window);
        let mut scenes = self.scenes();
        for scene in &mut scenes.views {
            scene.debug_draw.lines.extend(&canvas.gizmos.lines);
            scene.debug_draw.faces.extend(&canvas.gizmos.faces);
        }
        timings.add_since("scene", started);

        let settings = &self.profile.settings;
        let renderer = &mut canvas.renderer;
        renderer.centre = self.subject_centre(window);
        renderer.look = Look {
            quality,
            ..self.look()
        };
        renderer.hud_scale = settings.interface as f32 / 100.0;

        let frame = &mut canvas.frame;
        frame.size = size.as_ivec2();
        if timings.is_on && timings.counts.is_none() {
            timings.counts = Some(renderer.probe_first(&scenes, frame).counts);
        }
        renderer.stopwatch.is_on = timings.is_on;
        renderer.draw_all(&scenes, frame);
        if timings.is_on {
            for (stage, ms) in renderer.stopwatch.take().iter() {
                timings.add(stage, *ms);
            }
        }
    }

    fn follow_pointer(&mut self, window: &Window) {
        let pointer = match window.cursor_position() {
            Some(position) => (position / window.size() * 2.0 - 1.0) * Vec2::new(1.0, -1.0),
            None => Vec2::ZERO,
        };
        let blend = 1.0 - ops::exp(-POINTER_SMOOTHING * self.time.delta_secs());
        *self.smoothed_pointer = self
            .smoothed_pointer
            .lerp(pointer.clamp(Vec2::NEG_ONE, Vec2::ONE), blend);
    }

    /// The look that is asked for. Automatic resolution may lower its quality.
    pub fn look(&self) -> Look {
        match **self.screen {
            Screen::Photo => photo_look(&self.profile.settings),
            _ => self.profile.settings.look(),
        }
    }

    /// A photo has no scanlines, and the editor needs every row that it can get.
    pub fn has_crt(&self) -> bool {
        self.profile.settings.crt && !matches!(**self.screen, Screen::Photo | Screen::Editor)
    }

    /// About how many rows the frame has, unless that is automatic.
    ///
    /// A split screen gets twice the rows that the settings ask for, so that each view is as fine as a whole frame.
    /// So does a set, which is seen from close up.
    pub fn fixed_rows(&self) -> Option<u32> {
        let crt_rows = self.has_crt().then_some(CRT_ROWS);
        let rows = self.profile.settings.rows.or(crt_rows)?;
        if self.session.is_split() || self.cutscene.tableau.is_some() {
            Some(2 * rows)
        } else {
            Some(rows)
        }
    }

    fn scenes(&self) -> Scenes<'_> {
        if let Some(tableau) = &self.cutscene.tableau {
            return tableau.scene().into();
        }
        if *self.screen == Screen::Photo {
            return photo_scenes(&self.session.presentation);
        }
        let mut scenes = scenes_of(&self.session, &self.profile.settings);
        for (car, scene) in self
            .session
            .presentation
            .shown_cars()
            .zip(&mut scenes.views)
        {
            if *self.screen == Screen::Title
                && let View::Highway(view) = &mut scene.view
            {
                view.toy = Some(*self.smoothed_pointer);
            }
            if *self.screen != Screen::Race {
                scene.hud = None;
                scene.title_card = None;
            }
            if !matches!(**self.screen, Screen::Race | Screen::Theatre) {
                scene.name_tags.clear();
                scene.owner = None;
            }
            if let Some(owner) = &mut scene.owner {
                owner.place += self.session.solo_rivals_ahead_of(car);
            }
            if let Some(hud) = &mut scene.hud {
                self.complete_hud(car, hud);
            }
        }
        scenes
    }

    fn complete_hud(&self, seat: usize, hud: &mut Hud) {
        hud.is_in_mph = self.profile.settings.mph;
        // Words that do not fit are cut short.
        let Some(device) = self.seats.of(seat) else {
            let _ = write!(hud.advice, "PRESS A BUTTON ON A PAD");
            return;
        };
        if let Some(
            Banner::WrongWay | Banner::MissedCheckpoint | Banner::OffTrack | Banner::Stuck,
        ) = hud.banner
        {
            let respawn = self.hud_label(device, Action::Respawn);
            let _ = write!(hud.advice, "{respawn}: BACK TO ROAD");
            if !self.session.is_contest {
                let restart = self.hud_label(device, Action::Restart);
                let _ = write!(hud.advice, "    {restart}: RESTART");
            }
        }
    }

    /// What to press for an action. The HUD has only the game's own font, so a key whose letter that lacks goes by
    /// its US name, which keyboards for other alphabets have printed on them too.
    fn hud_label(&self, device: Device, action: Action) -> String {
        let font = &self.session.course().font;
        let control = device.control_for(action, &self.bindings, self.presses.is_on_pad);
        let label = self.bindings.label_of(control);
        match control {
            Some(control) if !label.chars().all(|letter| font.has(letter)) => {
                control.label(&KeyboardLayout::default())
            }
            _ => label,
        }
    }

    /// Where across the picture its subject is, from 0 to 1.
    fn subject_centre(&self, window: &Window) -> f32 {
        if self.session.is_split() && self.cutscene.tableau.is_none() {
            return 0.5;
        }
        let width = window.width().max(1.0);
        if self.side_panel.is_open() {
            return 0.5 - (0.5 * self.side_panel.width / width).min(MAX_PANEL_SHIFT);
        }
        let menu_share = (window.height() * MENU_ASPECT / width).min(1.0);
        0.5 + self.screen.picture_shift() * menu_share
    }
}
