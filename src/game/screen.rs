//! Fills an `Image` with the CPU's picture each frame, and shows it as a full-screen sprite.

use std::{fmt::Write, time::Instant};

use bevy::{
    asset::RenderAssetUsages,
    core_pipeline::tonemapping::Tonemapping,
    math::DVec3,
    prelude::*,
    render::render_resource::{Extent3d, TextureDimension, TextureFormat},
    sprite::Anchor,
};

use super::{
    Game, Screen, Step,
    bindings::{Bindings, layout::KeyboardLayout},
    editor::Desk,
    tools::{Tools, inspector::Selection, profiler::Profile},
};
use crate::{
    content::{
        font::Font,
        image::{Image as Frame, MAX_SIDE},
    },
    render::{Look, Renderer},
    scene::{Scene, View, hud::Banner},
    store::settings::{Action, Settings},
};

pub fn plugin(app: &mut App) {
    app.add_systems(Startup, spawn_picture)
        .add_systems(Update, draw.in_set(Step::Show));
}

#[derive(Resource)]
pub struct Canvas {
    pub renderer: Renderer,
    pub frame: Frame,
    /// The frame's pixels to one of egui's points.
    pub pixels_a_point: f32,
    pub is_hidden: bool,
    /// What a paused picture was last drawn for.
    still: Option<(UVec2, Settings, usize)>,
    /// The pointer, smoothed, for the title's road.
    toy: Vec2,
}

impl Default for Canvas {
    fn default() -> Self {
        let (renderer, frame) = (Renderer::new(Look::default()), Frame::filled(640, 360, 0));
        Self {
            renderer,
            frame,
            pixels_a_point: 0.5,
            is_hidden: false,
            still: None,
            toy: Vec2::ZERO,
        }
    }
}

impl Canvas {
    /// Where the mouse is in the frame.
    pub(super) fn pointer(&self, game: &Game) -> Option<Vec2> {
        game.interface
            .pointer_latest_pos()
            .map(|at| Vec2::new(at.x, at.y) * self.pixels_a_point)
    }

    /// In the stunt mode, the eye and the way from it to what the mouse is over.
    pub(super) fn ray(&self, game: &Game) -> Option<[DVec3; 2]> {
        let mut scene = game.session.scene();
        dress(&mut scene, game, self.toy);
        let View::Stunt(crate::scene::stunt::View { camera, .. }) = scene.view else {
            return None;
        };
        let offset = self.pointer(game)?
            - self.frame.size().as_vec2() * Vec2::new(self.renderer.centre, 0.5);
        Some([
            camera.position.as_dvec3(),
            camera.ray(offset / camera.focal_length(self.frame.width, self.frame.height)),
        ])
    }
}

fn spawn_picture(mut commands: Commands, images: Res<Assets<Image>>) {
    commands.spawn((Name::new("Camera"), Camera2d, Msaa::Off, Tonemapping::None));
    commands.spawn((
        Name::new("Picture"),
        Sprite::from_image(images.reserve_handle()),
        Anchor::TOP_LEFT,
    ));
}

/// The whole number that a frame is scaled by, and the size of frame that then covers the window.
fn fit(window: UVec2, rows: u32) -> (u32, UVec2) {
    let scale = ((window.min_element() + rows / 2) / rows)
        .max(window.max_element().div_ceil(MAX_SIDE as u32))
        .max(1);
    (scale, window.map(|side| side.div_ceil(scale).max(1)))
}

fn draw(
    (window, picture): (Single<&Window>, Single<(&mut Sprite, &mut Transform)>),
    (canvas, mut profile, mut images): (ResMut<Canvas>, ResMut<Profile>, ResMut<Assets<Image>>),
    (tools, desk, selection): (Res<Tools>, Res<Desk>, Res<Selection>),
    mut game: Game,
) -> Result {
    game.session.show.is_calm = game.player.settings.calm;
    let ((mut sprite, mut transform), canvas, settings) = (
        picture.into_inner(),
        canvas.into_inner(),
        &game.player.settings,
    );
    let course = std::sync::Arc::as_ptr(game.session.course()).addr();
    let still = (game.is_paused() && !tools.is_open)
        .then(|| (window.physical_size(), settings.clone(), course));
    if canvas.is_hidden || (still.is_some() && still == canvas.still) {
        return Ok(());
    }
    let (scale, size) = fit(
        window.physical_size(),
        if *game.screen == Screen::Editor {
            settings.rows.max(720)
        } else {
            settings.rows
        },
    );
    (canvas.still, canvas.pixels_a_point) = (still, window.scale_factor() / scale as f32);
    let pointer = window.cursor_position().map_or(Vec2::ZERO, |at| {
        (at / window.size() * 2.0 - 1.0) * Vec2::new(1.0, -1.0)
    });
    canvas.toy = canvas.toy.lerp(
        pointer.clamp(Vec2::NEG_ONE, Vec2::ONE),
        1.0 - ops::exp(-8.0 * game.time.delta_secs()),
    );

    let started = Instant::now();
    let mut scene = game.session.scene();
    dress(&mut scene, &game, canvas.toy);
    desk.draw_on(&mut scene, *game.screen);
    selection.draw_on(&mut scene.sketch, &game.session.show.race, &tools);
    profile.note("scene", started);
    let (renderer, board) = (
        &mut canvas.renderer,
        (window.height() * 16.0 / 9.0 / window.width().max(1.0)).min(1.0),
    );
    renderer.centre = match *game.screen {
        _ if tools.is_open => 0.5 - (0.5 * super::tools::WIDTH / window.width().max(1.0)).min(0.25),
        Screen::Tracks(_)
        | Screen::Cups
        | Screen::Replays
        | Screen::Workshop
        | Screen::Championship => 0.5 + 0.3 * board,
        Screen::Title | Screen::Garage => 0.5 + 0.15 * board,
        _ => 0.5,
    };
    (renderer.look, renderer.hud_scale) = (settings.look(), settings.interface as f32 / 100.0);
    profile.draw(renderer, &scene, canvas.frame.resized(size.as_ivec2()));

    let (started, extent) = (
        Instant::now(),
        Extent3d {
            width: size.x,
            height: size.y,
            depth_or_array_layers: 1,
        },
    );
    // This is the frame's one copy. With any other usage, Bevy would make another.
    let (bytes, usage) = (
        canvas.frame.bytes().to_vec(),
        RenderAssetUsages::RENDER_WORLD,
    );
    images.insert(
        &sprite.image,
        Image::new(
            extent,
            TextureDimension::D2,
            bytes,
            TextureFormat::Rgba8UnormSrgb,
            usage,
        ),
    )?;
    sprite.custom_size = Some((size * scale).as_vec2() / window.scale_factor());
    transform.translation = (window.size() * Vec2::new(-0.5, 0.5)).extend(0.0);
    profile.note("upload", started);
    Ok(())
}

/// Suits a scene to the screen and to the player's settings.
fn dress(scene: &mut Scene, game: &Game, toy: Vec2) {
    let (player, is_on_pad) = (&game.player, game.presses.is_on_pad);
    if game.session.show.camera.is_none() {
        scene.widen(player.settings.view as f32 / 100.0);
    }
    if let (Screen::Title, View::Highway(view)) = (*game.screen, &mut scene.view) {
        view.toy = Some(toy);
    }
    scene.hud.take_if(|_| *game.screen != Screen::Race);
    if let Some(hud) = &mut scene.hud {
        hud.is_in_mph = player.settings.mph;
        if let Some(Banner::WrongWay | Banner::MissedCheckpoint | Banner::OffTrack) = hud.banner {
            let font = &game.session.course().font;
            let respawn = hud_label(&player.bindings, Action::Respawn, is_on_pad, font);
            let restart = hud_label(&player.bindings, Action::Restart, is_on_pad, font);
            // Words that do not fit are cut short.
            let _ = write!(hud.advice, "{respawn}: BACK TO ROAD    {restart}: RESTART");
        }
    }
}

/// What to press for an action. The HUD has only the game's own font, so a key whose letter that lacks goes by its US
/// name, which keyboards for other alphabets have printed on them too.
fn hud_label(bindings: &Bindings, action: Action, is_on_pad: bool, font: &Font) -> String {
    let label = bindings.label(action, is_on_pad);
    match bindings.first(action, is_on_pad) {
        Some(control) if !label.chars().all(|letter| font.has(letter)) => {
            control.label(&KeyboardLayout::default())
        }
        _ => label,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_window_is_covered_by_whole_square_pixels() {
        assert_eq!(fit(UVec2::new(1920, 1080), 360), (3, UVec2::new(640, 360)));
        assert_eq!(
            fit(UVec2::new(1920, 1080), 8192),
            (1, UVec2::new(1920, 1080))
        );
        assert_eq!(fit(UVec2::new(5120, 1440), 360), (4, UVec2::new(1280, 360)));
        assert_eq!(fit(UVec2::new(721, 1280), 360), (2, UVec2::new(361, 640)));
        assert_eq!(fit(UVec2::ZERO, 360), (1, UVec2::ONE));
    }
}
