//! Fills an `Image` with the CPU's picture each frame, and shows it as a sprite that covers the window.

use std::sync::Arc;

use bevy::{
    asset::RenderAssetUsages,
    core_pipeline::tonemapping::Tonemapping,
    ecs::system::SystemParam,
    prelude::*,
    render::render_resource::{Extent3d, TextureDimension, TextureFormat},
    sprite::Anchor,
    window::PrimaryWindow,
};

use super::{
    automatic::{self, AutomaticResolution},
    canvas::Canvas,
    draw::SceneBuilder,
    resolution::Resolution,
};
use crate::{
    content::image::MAX_SIDE,
    game::{
        profile::Profile,
        schedule::FrameSet,
        session::Session,
        states::Screen,
        timings::FrameTimings,
        ui::{PictureArea, SidePanel},
    },
    platform::clock::Instant,
    render::crt::{self, Crt},
    store::settings::Settings,
};

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<AutomaticResolution>()
        .insert_resource(ClearColor(Color::BLACK));
    app.add_systems(Startup, spawn_picture).add_systems(
        Update,
        (
            apply_calm_setting,
            automatic::observe,
            draw.run_if(needs_drawing),
        )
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
    area: Res<PictureArea>,
    mut builder: SceneBuilder,
    mut canvas: ResMut<Canvas>,
    mut automatic: ResMut<AutomaticResolution>,
    mut timings: ResMut<FrameTimings>,
    mut display: PictureSprite,
) -> Result {
    let started = Instant::now();
    let window_size = window.physical_size();
    let quality = builder.look().drawn_quality();
    let fixed_rows = builder.fixed_rows();
    let mut resolution = match fixed_rows {
        Some(rows) => Resolution::nearest(window_size, rows.max(canvas.min_rows), quality),
        None => automatic.choose(Resolution::ladder(window_size, quality, canvas.min_rows)),
    };
    if builder.has_crt() {
        resolution.scale = resolution.scale.max(crt::MIN_SCALE as u32);
    }

    let area = area.pixels_in(&window);
    let size = resolution.frame_size(area.size());
    canvas.corner = area.min.as_vec2() / window.scale_factor();
    canvas.pixels_per_point = window.scale_factor() / resolution.scale as f32;
    builder.draw(&window, size, resolution.quality, &mut canvas, &mut timings);

    let upload_started = Instant::now();
    let covered = size * resolution.scale;
    let image = if builder.has_crt() && covered.max_element() <= MAX_SIDE as u32 {
        let frame = canvas.frame.to_image();
        let screen = display
            .crt
            .draw(&frame, resolution.scale as usize, canvas.renderer.level);
        to_image(screen.bytes().to_vec(), covered)
    } else {
        to_image(canvas.frame.to_bytes(), size)
    };
    display.show(image, &window, canvas.corner, covered)?;
    timings.add_since("upload", upload_started);

    if fixed_rows.is_none() {
        automatic.note_drawing_since(started);
    }
    Ok(())
}

/// What puts a finished frame in the window.
#[derive(SystemParam)]
struct PictureSprite<'w, 's> {
    images: ResMut<'w, Assets<Image>>,
    sprites: Query<'w, 's, (&'static mut Sprite, &'static mut Transform), With<Picture>>,
    crt: Local<'s, Crt>,
}

impl PictureSprite<'_, '_> {
    /// `corner` is in points from the window's top left, and `covered` is in its pixels.
    fn show(&mut self, image: Image, window: &Window, corner: Vec2, covered: UVec2) -> Result {
        let (mut sprite, mut transform) = self.sprites.single_mut()?;
        self.images.insert(&sprite.image, image)?;
        sprite.custom_size = Some(covered.as_vec2() / window.scale_factor());
        let from_middle = corner - window.size() / 2.0;
        transform.translation = Vec3::new(from_middle.x, -from_middle.y, 0.0);
        Ok(())
    }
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
