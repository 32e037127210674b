//! The polygon renderer, from any camera and at any size.

use std::sync::{Arc, LazyLock};

use bevy::math::{DVec3, Vec2, Vec3, Vec3Swizzles, Vec4};
use overdraw::{
    content::{Colour, image::Image},
    render::{Look, Renderer},
    scene::{Presentation, camera::Camera},
    sim::Setup,
    world::{Course, Terrain, mesh::DepthLayer, polygon_world::PolygonWorld, texture::Texture},
};
use proptest::{
    array::{uniform2, uniform3},
    prelude::*,
};

use crate::support::{build, named, seeded};

const SOLID: Colour = Colour::hex(0xff00ff);

/// The stunt course, with `change` applied to its polygons.
fn altered(mut course: Arc<Course>, change: impl FnOnce(&mut PolygonWorld)) -> Arc<Course> {
    match &mut Arc::get_mut(&mut course).unwrap().terrain {
        Terrain::Stunt(track) => change(&mut Arc::get_mut(track).unwrap().world),
        _ => panic!("not a stunt map"),
    }
    course
}

/// In classic quality.
fn draw(course: &Arc<Course>, camera: Camera, size: (usize, usize)) -> Image {
    draw_with(&mut Renderer::new(Look::CLASSIC), course, camera, size)
}

fn draw_full(course: &Arc<Course>, camera: Camera, size: (usize, usize)) -> Image {
    draw_with(&mut Renderer::new(Look::FULL), course, camera, size)
}

fn draw_with(
    renderer: &mut Renderer,
    course: &Arc<Course>,
    camera: Camera,
    (width, height): (usize, usize),
) -> Image {
    let mut presentation = Presentation::new(course, Setup::new(course, 0));
    presentation.camera = Some(camera);
    let mut scene = presentation.scene(0, 1.0);
    let mut frame = Image::filled(width, height, 0);
    scene.hud = None;
    if let overdraw::scene::View::Stunt(view) = &mut scene.view {
        view.car = None;
        view.shadow = None;
    }
    renderer.draw(&scene, &mut frame);
    frame
}

/// A closed room whose walls are cut into faces of many sizes, so that corners meet edges all over.
static ROOM: LazyLock<Arc<Course>> = LazyLock::new(|| {
    let course = build(
        "Stunt(start: (at: (60, 0, 60)), pieces: [
            Block(at: (3, 1, 3), size: (22, 22, 22), hollow: true),
            Repeat(times: 7, step: (3, 0, 2), pieces: [Block(at: (4, 1, 5), size: (2, 1, 3), material: Ice), Block(at: (5, 22, 4), material: Dirt)]),
            Repeat(times: 6, step: (0, 3, 3), pieces: [Block(at: (3, 3, 4), size: (1, 2, 1), material: Fan), Block(at: (4, 2, 5), shape: Scoop)]),
            Repeat(times: 9, step: (2, 2, 0), pieces: [Block(at: (4, 2, 4), shape: Brow), Block(at: (5, 3, 23), shape: CornerBulging)]),
        ])",
    );
    altered(course, |world| {
        world.fog_metres = 1e9;
        let solid = world
            .chunks
            .iter_mut()
            .filter(|chunk| chunk.layer == DepthLayer::Solid && chunk.distant.is_none());
        for face in solid.flat_map(|chunk| &mut chunk.faces) {
            face.texture = None;
            face.plain = SOLID;
        }
    })
});

static TRACK: LazyLock<Arc<Course>> = LazyLock::new(|| named("stunt/drawbridge").0);

/// The same track twice, with no simpler chunks for the distance: first with its own bounds, then
/// with bounds so large that no chunk is ever culled.
static CULLING: LazyLock<[Arc<Course>; 2]> = LazyLock::new(|| {
    [0.0, 9000.0].map(|margin| {
        altered(named("stunt/drawbridge").0, |world| {
            for chunk in &mut world.chunks {
                chunk.min -= Vec3::splat(margin);
                chunk.max += Vec3::splat(margin);
                chunk.distant = None;
            }
        })
    })
});

fn camera(low: [f64; 3], high: [f64; 3]) -> impl Strategy<Value = Camera> {
    let axis = || prop_oneof![3 => -1.0..1.0, 1 => Just(0.0)];
    (
        uniform3(0.0..1.0),
        uniform3(axis()),
        uniform3(axis()),
        0.3..2.5,
    )
        .prop_map(move |(share, forward, up, spread)| {
            let extent = DVec3::from(high) - DVec3::from(low);
            let position = DVec3::from(low) + extent * DVec3::from(share);
            Camera::looking(position, forward.into(), up.into(), spread)
        })
}

fn size() -> impl Strategy<Value = (usize, usize)> {
    prop_oneof![
        8 => (1..700_usize, 1..400_usize),
        2 => (1..20_usize, 1..40_usize),
        1 => Just((8192, 3)),
        1 => Just((2, 8192)),
        1 => Just((1920, 1080)),
    ]
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn a_closed_room_shows_no_cracks(
        camera in camera([20.5, 4.1, 20.5], [95.9, 43.9, 91.5]),
        size in size(),
    ) {
        let frame = draw(&ROOM, camera, size);
        let cracks = frame.pixels.iter().filter(|&&pixel| pixel != SOLID.0).count();
        prop_assert_eq!(cracks, 0);
    }

    #[test]
    fn every_pixel_is_written_from_anywhere(
        camera in prop_oneof![
            camera([0.0, -3.0, 0.0], [900.0, 30.0, 900.0]),
            camera([-9e3; 3], [9e3; 3]),
        ],
        size in size(),
    ) {
        let frame = draw(&TRACK, camera, size);
        prop_assert!(frame.pixels.iter().all(|pixel| pixel >> 24 == 0xff));
    }
}

proptest! {
    #![proptest_config(seeded(40))]

    /// Where two faces meet at the same depth, the order of chunks may settle a pixel either way.
    #[test]
    fn culling_hides_nothing_that_could_be_seen(
        camera in camera([100.0, 1.0, 100.0], [700.0, 25.0, 700.0]),
    ) {
        let [culled, whole] = CULLING.each_ref().map(|course| draw(course, camera, (320, 180)));
        let pairs = culled.pixels.iter().zip(whole.pixels.iter());
        prop_assert!(pairs.filter(|(culled, whole)| culled != whole).count() < 60);
    }
}

proptest! {
    #![proptest_config(seeded(20))]

    /// No light gives the room any green, and the sky has plenty.
    #[test]
    fn a_closed_room_shows_no_cracks_at_any_sample(
        camera in camera([20.5, 4.1, 20.5], [95.9, 43.9, 91.5]),
        size in size(),
    ) {
        let frame = draw_full(&ROOM, camera, size);
        let cracks = frame.pixels.iter().filter(|&&pixel| pixel & 0xff00 != 0).count();
        prop_assert_eq!(cracks, 0);
    }

    #[test]
    fn the_full_picture_is_opaque_and_owes_nothing_to_the_last_frame(
        cameras in uniform2(prop_oneof![
            3 => camera([200.0, -3.0, 200.0], [600.0, 30.0, 600.0]),
            1 => camera([-9e3; 3], [9e3; 3]),
        ]),
        size in (1..200_usize, 1..120_usize),
    ) {
        let mut renderer = Renderer::new(Look::FULL);
        draw_with(&mut renderer, &TRACK, cameras[0], (96, 54));
        let frame = draw_with(&mut renderer, &TRACK, cameras[1], size);
        prop_assert!(frame.pixels.iter().all(|pixel| pixel >> 24 == 0xff));
        prop_assert!(frame == draw_full(&TRACK, cameras[1], size));
    }
}

/// A bare floor, in white light, whose every texel has its own colour: its column and row as red and green.
static CHEQUER: LazyLock<Arc<Course>> = LazyLock::new(|| {
    altered(
        build("Stunt(start: (at: (60, 0, 60)), pieces: [])"),
        |world| {
            let texels = Image::from_fn(32, 32, |x, y| (8 * x + ((8 * y) << 8)) as u32);
            world.textures.push(Texture::new(&texels, [32.0; 2]));
            world.chunks = Vec::new();
            world.fog_metres = f32::INFINITY;
            let floor = &mut world.floor[0];
            floor.texture = Some(world.textures.len() as u16 - 1);
            floor.light = Colour::WHITE;
            floor.corners[0] = Vec3::ZERO;
            floor.uv = [Vec4::X, Vec4::Z];
        },
    )
});

proptest! {
    #![proptest_config(seeded(60))]

    /// From these heights, a tile of the frame shows from one texel to more than a hundred.
    #[test]
    fn a_magnified_texture_shows_the_texel_that_each_ray_meets(
        (x, height, z) in (-300.0..300.0, 0.5..60.0, -300.0..300.0),
        (lean, roll) in (uniform2(-0.3..0.3), 0.0..6.3),
    ) {
        let up = DVec3::new(libm::cos(roll), 0.0, libm::sin(roll));
        let forward = DVec3::new(lean[0], -1.0, lean[1]);
        let camera = Camera::looking(DVec3::new(x, height, z), forward, up, 0.5);

        let frame = draw(&CHEQUER, camera, (203, 115));

        let focal = camera.focal_length(203, 115);
        let centre = Vec2::new(101.0, 57.0);
        for (index, &pixel) in frame.pixels.iter().enumerate() {
            let on_screen = Vec2::new((index % 203) as f32, (index / 203) as f32);
            let ray = camera.ray((on_screen - centre) / focal);
            let on_floor = (camera.position.as_dvec3() - ray * (height / ray.y)).xz();
            let texel = on_floor.floor().as_ivec2() & 31;
            let expected = (8 * texel.x + ((8 * texel.y) << 8)) as u32 | 0xff00_0000;
            let is_between_texels = (on_floor - on_floor.round()).abs().min_element() < 0.002;
            prop_assert!(is_between_texels || pixel == expected, "{index}");
        }
    }
}
