//! The tracer and the rasteriser of the full picture's vector sprites, on seeded random shapes.

use bevy::math::Vec2;
use fearless_simd::{Level, dispatch};
use overdraw::{
    content::{Colour, image::Image},
    render::scanline::outline::{
        Accumulator, EdgePacket, Ink, Placement, Signal, Window, sides, trace, twice_area,
    },
    world::rng::Rng,
};

const SIDE: usize = 32;
const BLACK: Colour = Colour::hex(0);

/// Paints over a black square.
fn painted(packets: &[EdgePacket], placement: &Placement) -> Image {
    let mut frame = Image::filled(SIDE, SIDE, BLACK.0);
    let window = Window {
        rows: 0..SIDE,
        columns: 0..SIDE,
        clip_row: f32::MAX,
    };
    let mut accumulator = Accumulator::default();
    accumulator.make_room(SIDE, SIDE);
    dispatch!(Level::new(), simd => {
        accumulator.add(simd, &window, packets, placement, None);
        accumulator.resolve(simd, &window, &mut frame.pixels, |_| Ink::PLAIN);
    });
    frame
}

fn random_triangle(rng: &mut Rng, least: f32, greatest: f32) -> [Vec2; 3] {
    [(); 3].map(|()| Vec2::new(rng.between(least, greatest), rng.between(least, greatest)))
}

fn is_inside(corners: &[Vec2], point: Vec2) -> bool {
    let sign = twice_area(corners).signum();
    sides(corners).all(|[from, to]| (to - from).perp_dot(point - from) * sign > 0.0)
}

/// The most by which any pixel differs from the share of it that a white triangle covers, by 64 samples.
fn worst_error(frame: &Image, corners: &[Vec2]) -> f32 {
    let error_at = |index: usize| {
        let pixel = Vec2::new((index % SIDE) as f32, (index / SIDE) as f32);
        let samples = (0..64).map(|n| (Vec2::new((n % 8) as f32, (n / 8) as f32) + 0.5) / 8.0);
        let inside = samples.filter(|&sample| is_inside(corners, pixel + sample));
        (inside.count() as f32 / 64.0 - Colour(frame.pixels[index]).rgb().x).abs()
    };
    (0..SIDE * SIDE).map(error_at).fold(0.0, f32::max)
}

#[test]
fn a_triangle_covers_each_pixel_by_its_area_even_when_it_leaves_the_frame() {
    let mut rng = Rng::new(1);
    for _ in 0..12 {
        let corners = random_triangle(&mut rng, -40.0, 70.0);
        let packet = EdgePacket::of_polygon(&corners, Signal::opaque(Colour::WHITE));
        let error = worst_error(&painted(&[packet], &Placement::IN_FRAME), &corners);
        assert!(error < 0.2, "{corners:?}: {error}");
    }
}

#[test]
fn a_traced_triangle_has_few_edges_and_is_smooth_at_a_quarter_of_its_size() {
    let mut rng = Rng::new(2);
    for _ in 0..6 {
        let corners = random_triangle(&mut rng, 0.0, SIDE as f32);
        let picture = Image::from_fn(4 * SIDE, 4 * SIDE, |x, y| {
            let point = (Vec2::new(x as f32, y as f32) + 0.5) / 4.0;
            u32::from(is_inside(&corners, point))
        });
        let outline = trace(&picture, Vec2::ZERO, 4.0, |colour| match colour.0 {
            0 => Signal::NOTHING,
            _ => Signal::opaque(Colour::WHITE),
        });
        let error = worst_error(&painted(&outline.packets, &Placement::IN_FRAME), &corners);
        assert!(outline.packets.len() <= 3, "{corners:?}");
        assert!(error < 0.3, "{corners:?}: {error}");
    }
}

#[test]
fn no_colour_leaks_out_of_a_sprite_of_noise_however_it_is_placed() {
    let mut rng = Rng::new(3);
    for _ in 0..20 {
        let picture = Image::from_fn(12, 12, |_, _| rng.below(3) as u32 * 0x70_5030);
        let outline = trace(&picture, Vec2::splat(6.0), 12.0, Signal::opaque);
        let scale = Vec2::new(rng.between(0.5, 12.0), rng.between(-60.0, 60.0));
        let placement = Placement::upright(Vec2::new(rng.between(-4.0, 8.0), 16.3), scale);
        let frame = painted(&outline.packets, &placement);
        let mut right_half = frame.pixels.chunks(SIDE).flat_map(|row| &row[SIDE / 2..]);
        assert!(right_half.all(|&pixel| pixel == BLACK.0));
    }
}
