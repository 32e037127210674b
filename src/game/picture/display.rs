//! Fills an `Image` with the CPU's picture each frame, and shows it as a sprite that covers the window.

use std::sync::Arc;

use bevy::{
    asset::RenderAssetUsages,
    core_pipeline::tonemapping::Tonemapping,
    prelude::*,
    render::render_resource::{Extent3d, TextureDimension, TextureFormat},
    sprite::Anchor,
    window::PrimaryWindow,
};

use super::{canvas::Canvas, draw::SceneBuilder};
use crate::{
    content::image::MAX_SIDE,
    game::{
        profile::Profile, schedule::FrameSet, session::Session, states::Screen,
        timings::FrameTimings, ui::SidePanel,
    },
    platform::clock::Instant,
    store::settings::Settings,
};

pub(crate) fn plugin(app: &mut App) {
    app.add_systems(Startup, spawn_picture).add_systems(
        Update,
        (apply_calm_setting, draw.run_if(needs_drawing))
            .chain()
            .in_set(FrameSet::Present),
    );
}

/// Marks a sprite that shows the canvas's frame.
#[derive(Component)]
struct Picture;

fn spawn_picture(mut commands: Commands, images: Res<Assets<Image>>) {
    commands.spawn((Name::new("Camera"), Camera2d, Msaa::Off, Tonemapping::None));
    commands.spawn((
        Name::new("Picture"),
        Picture,
        Sprite::from_image(images.reserve_handle()),
        Anchor::TOP_LEFT,
    ));
}

fn apply_calm_setting(profile: Res<Profile>, mut session: ResMut<Session>) {
    session.presentation.is_calm = profile.settings.calm;
}

/// All that can change the picture of a paused race.
#[derive(PartialEq)]
struct PausedPicture {
    window_size: UVec2,
    settings: Settings,
    course_address: usize,
}

/// A paused race is drawn once, and again only when that would change it.
fn needs_drawing(
    window: Single<&Window, With<PrimaryWindow>>,
    canvas: Res<Canvas>,
    session: Res<Session>,
    screen: Res<State<Screen>>,
    profile: Res<Profile>,
    side_panel: Res<SidePanel>,
    mut last_drawn: Local<Option<PausedPicture>>,
) -> bool {
    if canvas.is_hidden {
        return false;
    }
    // A side panel can move the camera or edit the race.
    if !session.is_paused_by(**screen) || side_panel.is_open() {
        *last_drawn = None;
        return true;
    }

    let picture = Some(PausedPicture {
        window_size: window.physical_size(),
        settings: profile.settings.clone(),
        course_address: Arc::as_ptr(session.course()).addr(),
    });
    let has_changed = picture != *last_drawn;
    *last_drawn = picture;
    has_changed
}

fn draw(
    window: Single<&Window, With<PrimaryWindow>>,
    mut builder: SceneBuilder,
    mut canvas: ResMut<Canvas>,
    mut timings: ResMut<FrameTimings>,
    mut images: ResMut<Assets<Image>>,
    mut pictures: Query<(&mut Sprite, &mut Transform), With<Picture>>,
) -> Result {
    let rows = builder.rows().max(canvas.min_rows);
    let Fit { scale, size } = Fit::new(window.physical_size(), rows);
    canvas.pixels_per_point = window.scale_factor() / scale as f32;
    builder.draw(&window, size, &mut canvas, &mut timings);

    let started = Instant::now();
    for (mut sprite, mut transform) in &mut pictures {
        images.insert(&sprite.image, to_image(canvas.frame.to_bytes(), size))?;
        sprite.custom_size = Some((size * scale).as_vec2() / window.scale_factor());
        transform.translation = (window.size() * Vec2::new(-0.5, 0.5)).extend(0.0);
    }
    timings.add_since("upload", started);
    Ok(())
}

/// The bytes are the frame's one copy. With any other usage, Bevy would make another.
fn to_image(bytes: Vec<u8>, size: UVec2) -> Image {
    let extent = Extent3d {
        width: size.x,
        height: size.y,
        depth_or_array_layers: 1,
    };
    Image::new(
        extent,
        TextureDimension::D2,
        bytes,
        TextureFormat::Rgba8UnormSrgb,
        RenderAssetUsages::RENDER_WORLD,
    )
}

/// How a frame covers the window with whole square pixels.
#[derive(Debug, PartialEq)]
struct Fit {
    /// The window's pixels to one of the frame's, each way.
    scale: u32,
    /// The frame's size.
    size: UVec2,
}

impl Fit {
    /// For a frame whose shorter side is as near to `rows` as a whole scale allows.
    fn new(window: UVec2, rows: u32) -> Self {
        let nearest_scale = (window.min_element() + rows / 2) / rows;
        let least_scale = window.max_element().div_ceil(MAX_SIDE as u32).max(1);
        let scale = nearest_scale.max(least_scale);
        Self {
            scale,
            size: window.map(|side| side.div_ceil(scale).max(1)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_window_is_covered_by_whole_square_pixels() {
        for (window, rows, scale, size) in [
            (uvec2(1920, 1080), 360, 3, uvec2(640, 360)),
            (uvec2(1920, 1080), 8192, 1, uvec2(1920, 1080)),
            (uvec2(5120, 1440), 360, 4, uvec2(1280, 360)),
            (uvec2(721, 1280), 360, 2, uvec2(361, 640)),
            (UVec2::ZERO, 360, 1, UVec2::ONE),
        ] {
            assert_eq!(Fit::new(window, rows), Fit { scale, size });
        }
    }
}
