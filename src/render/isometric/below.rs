//! The parallax plane below the ground: a repeating texture, which is scaled to the frame once and then only copied.

use bevy::math::{IVec2, Mat2, Vec2};
use fearless_simd::{Level, dispatch};

use super::{DrawSettings, filter::fill_with_repeats, tile::TILE_SIZE};
use crate::{
    content::{Colour, image::Image},
    render::lanes::{LANES, OPAQUE},
    scene::rally::View,
    world::{rally::RallyWorld, texture::Texture},
};

/// A repeat that would be larger than this is squeezed. In a large frame of the full picture, it may be up to so many
/// metres, though no more than the last limit.
const MAX_REPEAT_PIXELS: i32 = 2048;
const MAX_FULL_REPEAT_METRES: f32 = 80.0;
const MAX_FULL_REPEAT_PIXELS: i32 = 5632;
/// The picture holds enough repeats side by side to be this wide, so that it is copied in long runs.
const MIN_PICTURE_WIDTH: usize = 256;
/// With these, a whole tile can be read from any place in the picture without wrapping.
const SPARE_COLUMNS: usize = TILE_SIZE.x as usize;
const SPARE_ROWS: usize = TILE_SIZE.y as usize;

#[derive(Default)]
pub struct PlaneBelow {
    repeat_size: IVec2,
    /// The picture repeats after this many columns.
    period: usize,
    picture: Image,
}

/// The plane's pixels behind one row of the frame.
pub struct RowBelow<'a> {
    /// They repeat after `period`, and the spare columns follow.
    pixels: &'a [u32],
    period: usize,
    /// The one that is in the frame's first column.
    start: usize,
}

impl PlaneBelow {
    pub fn new(level: Level, world: &RallyWorld, settings: DrawSettings) -> Self {
        let texture = &world.textures[usize::from(world.below)];
        let tint = Colour::from_rgb(world.weather.tint());
        if !settings.has_textures {
            return Self {
                repeat_size: IVec2::ONE,
                period: MIN_PICTURE_WIDTH,
                picture: Image::filled(
                    MIN_PICTURE_WIDTH + SPARE_COLUMNS,
                    1 + SPARE_ROWS,
                    texture.plain.times(tint).0,
                ),
            };
        }

        let repeat_size = repeat_size(repeat_metres(world, texture), settings);
        let period = MIN_PICTURE_WIDTH.next_multiple_of(repeat_size.x as usize);
        let mut picture = Image::filled(
            period + SPARE_COLUMNS,
            repeat_size.y as usize + SPARE_ROWS,
            0,
        );
        if settings.is_full() {
            let to_repeats = Mat2::from_diagonal(repeat_size.as_vec2().recip());
            dispatch!(level, simd => fill_with_repeats(simd, texture, to_repeats, &mut picture));
        } else {
            fill_with_nearest_texels(texture, repeat_size, &mut picture);
        }
        if tint != Colour::WHITE {
            for pixel in picture.pixels.iter_mut() {
                *pixel = Colour(*pixel).times(tint).0;
            }
        }
        Self {
            repeat_size,
            period,
            picture,
        }
    }

    /// The pixel of one repeat that is at the frame's top left. The plane scrolls slower than the ground, and drifts.
    /// In the full picture its texture flows too.
    pub fn frame_corner(&self, view: &View, settings: DrawSettings) -> IVec2 {
        let world = view.rally_world;
        let below = &world.landscape.below;
        let metres = view.centre * below.speed - Vec2::X * (below.drift * view.seconds);
        let pixels = if settings.is_full() {
            let texture = &world.textures[usize::from(world.below)];
            let repeats =
                metres / repeat_metres(world, texture) - Vec2::from(texture.flow) * view.seconds;
            repeats * self.repeat_size.as_vec2()
        } else {
            metres * settings.scale
        };
        pixels.round().as_ivec2().rem_euclid(self.repeat_size)
    }

    #[inline(always)]
    pub fn row(&self, frame_corner: IVec2, y: usize) -> RowBelow<'_> {
        let row = (frame_corner.y as usize + y) % self.repeat_size.y as usize;
        RowBelow {
            pixels: &self.picture.pixels[row * self.stride()..][..self.stride()],
            period: self.period,
            start: frame_corner.x as usize,
        }
    }

    /// The pixels from the one behind a pixel of the frame. They hold a tile's worth, in rows [`Self::stride`] apart.
    #[inline(always)]
    pub fn tile_from(&self, frame_corner: IVec2, at: IVec2) -> &[u32] {
        let place = (frame_corner + at).as_uvec2() % self.repeat_size.as_uvec2();
        &self.picture.pixels[place.y as usize * self.stride() + place.x as usize..]
    }

    #[inline(always)]
    pub fn stride(&self) -> usize {
        self.picture.width
    }
}

impl RowBelow<'_> {
    /// Fills `part` of the frame's row, which starts at column `x`.
    #[inline(always)]
    pub fn copy_to(&self, x: usize, part: &mut [u32]) {
        let until_wrap = &self.pixels[(self.start + x) % self.period..self.period];
        let (first, rest) = part.split_at_mut(part.len().min(until_wrap.len()));
        first.copy_from_slice(&until_wrap[..first.len()]);
        for repeat in rest.chunks_mut(self.period) {
            repeat.copy_from_slice(&self.pixels[..repeat.len()]);
        }
    }

    /// Its pixels from column `x` of the frame, 16 at a time and without end.
    #[inline(always)]
    pub fn blocks_from(&self, x: usize) -> impl Iterator<Item = &[u32]> {
        let mut column = (self.start + x) % self.period;
        std::iter::repeat_with(move || {
            let block = &self.pixels[column..][..LANES];
            column += LANES;
            if column >= self.period {
                column -= self.period;
            }
            block
        })
    }
}

/// The pixels of a pattern that repeats after so many metres of the plane.
pub fn repeat_size(metres: Vec2, settings: DrawSettings) -> IVec2 {
    let limit = if settings.is_full() {
        ((MAX_FULL_REPEAT_METRES * settings.scale) as i32)
            .clamp(MAX_REPEAT_PIXELS, MAX_FULL_REPEAT_PIXELS)
    } else {
        MAX_REPEAT_PIXELS
    };
    let exact_size = metres * settings.scale;
    exact_size
        .round()
        .as_ivec2()
        .clamp(IVec2::ONE, IVec2::splat(limit))
}

/// The metres of the plane in one repeat of a texture that lies level, square to the picture.
pub fn repeat_metres(world: &RallyWorld, texture: &Texture) -> Vec2 {
    Vec2::from(texture.metres) * Vec2::new(1.0, world.projection.sin)
}

fn fill_with_nearest_texels(texture: &Texture, repeat_size: IVec2, picture: &mut Image) {
    let [width, height] = repeat_size.to_array().map(|side| side as usize);
    let [texels_across, texels_down] = texture.size().map(|side| side as usize);
    let mip_levels = texture.mip_levels([
        texels_across as f32 / width as f32,
        texels_down as f32 / height as f32,
    ]);
    let columns: Vec<_> = (0..picture.width)
        .map(|x| x % width * texels_across / width)
        .collect();
    for (y, row) in picture.pixels.chunks_exact_mut(columns.len()).enumerate() {
        let v = y % height * texels_down / height;
        for (pixel, &u) in row.iter_mut().zip(&columns) {
            *pixel = texture.texel_at_mip(u, v, mip_levels) | OPAQUE;
        }
    }
}
