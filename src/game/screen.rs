//! Fills an `Image` with the CPU's picture each frame, and shows it as a full-screen sprite.

use bevy::{
    asset::RenderAssetUsages,
    core_pipeline::tonemapping::Tonemapping,
    prelude::*,
    render::render_resource::{Extent3d, TextureDimension, TextureFormat},
    sprite::Anchor,
    window::WindowMode,
};

use super::{Preferences, Screen, Step, session::Session};
use crate::{
    content::image::{Image as Frame, MAX_SIDE},
    render::{Look, Renderer},
    scene::View,
};

pub fn plugin(app: &mut App) {
    app.add_systems(Startup, spawn_canvas);
    app.add_systems(Update, (draw, set_window_mode.run_if(resource_changed::<Preferences>)).in_set(Step::Show));
}

#[derive(Component)]
struct Canvas {
    renderer: Renderer,
    frame: Frame,
}

fn spawn_canvas(mut commands: Commands, images: Res<Assets<Image>>) {
    commands.spawn((Name::new("Camera"), Camera2d, Msaa::Off, Tonemapping::None));
    let canvas = Canvas { renderer: Renderer::new(Look::default()), frame: Frame::default() };
    commands.spawn((Name::new("Picture"), Sprite::from_image(images.reserve_handle()), Anchor::TOP_LEFT, canvas));
}

/// The whole number that a frame is scaled by, and the size of frame that then covers the window.
fn fit(window: UVec2, rows: u32) -> (u32, UVec2) {
    let scale = ((window.min_element() + rows / 2) / rows).max(window.max_element().div_ceil(MAX_SIDE as u32)).max(1);
    (scale, window.map(|side| side.div_ceil(scale).max(1)))
}

fn draw(
    window: Single<&Window>,
    picture: Single<(&mut Canvas, &mut Sprite, &mut Transform)>,
    (session, screen, preferences): (Res<Session>, Res<Screen>, Res<Preferences>),
    mut images: ResMut<Assets<Image>>,
    (time, mut toy): (Res<Time<Real>>, Local<Vec2>),
) -> Result {
    let (canvas, mut sprite, mut transform) = picture.into_inner();
    let Canvas { renderer, frame } = canvas.into_inner();
    let (scale, size) = fit(window.physical_size(), preferences.rows);
    if (frame.width, frame.height) != (size.x as usize, size.y as usize) {
        *frame = Frame::filled(size.x as usize, size.y as usize, 0);
    }
    let mut scene = session.scene();
    scene.hud = scene.hud.filter(|_| *screen == Screen::Race);
    if let (Screen::Title, View::Highway(view)) = (*screen, &mut scene.view) {
        let pointer =
            window.cursor_position().map_or(Vec2::ZERO, |at| (at / window.size() * 2.0 - 1.0) * Vec2::new(1.0, -1.0));
        *toy = toy.lerp(pointer.clamp(Vec2::NEG_ONE, Vec2::ONE), 1.0 - ops::exp(-8.0 * time.delta_secs()));
        view.toy = Some(*toy);
    }
    renderer.centre = match *screen {
        Screen::Tracks => 0.5 + 0.3 * (window.height() * 16.0 / 9.0 / window.width()).min(1.0),
        _ => 0.5,
    };
    renderer.look = Look { colours: preferences.colours, textures: preferences.textures, ..Look::default() };
    renderer.draw(&scene, frame);

    let extent = Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 };
    // With any other usage, Bevy would copy the pixels again.
    let image = Image::new(
        extent,
        TextureDimension::D2,
        frame.bytes().to_vec(),
        TextureFormat::Rgba8UnormSrgb,
        RenderAssetUsages::RENDER_WORLD,
    );
    images.insert(&sprite.image, image)?;
    sprite.custom_size = Some((size * scale).as_vec2() / window.scale_factor());
    transform.translation = (window.size() * Vec2::new(-0.5, 0.5)).extend(0.0);
    Ok(())
}

fn set_window_mode(mut window: Single<&mut Window>, preferences: Res<Preferences>) {
    window.mode = if preferences.full_screen {
        WindowMode::BorderlessFullscreen(MonitorSelection::Current)
    } else {
        WindowMode::Windowed
    };
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_window_is_covered_by_whole_square_pixels() {
        assert_eq!(fit(UVec2::new(1920, 1080), 360), (3, UVec2::new(640, 360)));
        assert_eq!(fit(UVec2::new(1920, 1080), 8192), (1, UVec2::new(1920, 1080)));
        assert_eq!(fit(UVec2::new(5120, 1440), 360), (4, UVec2::new(1280, 360)));
        assert_eq!(fit(UVec2::new(721, 1280), 360), (2, UVec2::new(361, 640)));
        assert_eq!(fit(UVec2::ZERO, 360), (1, UVec2::ONE));
    }
}
