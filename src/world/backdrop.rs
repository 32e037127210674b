//! What lies beyond the track: the sky, the sun, stars, clouds and rings of skyline.
//!
//! Everything but the sky's gradient is polygons, which stay sharp at any frame size.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use bevy::math::{Vec2, Vec3, ops};

use super::{
    asset_cache::TextureRef,
    light::direction,
    mesh::{DepthLayer, Polygon, area_vector, flat_parts},
    polygon_world::PolygonWorldBuilder,
    rng::Rng,
    texture::Texture,
};
use crate::content::{
    Colour, Result, Source,
    environment::{Clouds, Environment, Landform, Skyline},
    image::Image,
    model::Finish,
};

const SUN_METRES: f32 = 4000.0;
const CLOUD_METRES: f32 = 3700.0;
/// How far from the middle of the map the rings of skyline stand.
const FARTHEST_SKYLINE_METRES: f32 = 2600.0;
const NEAREST_SKYLINE_METRES: f32 = 1300.0;
const STAR_SEED: u64 = 1;
const CLOUD_SEED: u64 = 2;

/// Adds the backdrop round `centre`, and returns the sky.
pub fn build(
    builder: &mut PolygonWorldBuilder,
    environment: &Environment,
    source: &Source,
    centre: Vec3,
) -> Result<Texture> {
    let haze = environment.sky.colours[0];
    let to_sun = builder.light.to_sun;
    let sun_radius = SUN_METRES * ops::tan(environment.sun.size.to_radians() / 2.0);
    let sun = glowing_disc(to_sun * SUN_METRES, sun_radius, 16, environment.sun.disc);
    builder.add(DepthLayer::Sky, sun);
    add_stars(builder, environment.stars);
    if let Some(clouds) = &environment.clouds {
        add_clouds(builder, clouds, environment);
    }
    for (index, ring) in environment.skyline.iter().enumerate() {
        let depth = NEAREST_SKYLINE_METRES - FARTHEST_SKYLINE_METRES;
        let radius =
            FARTHEST_SKYLINE_METRES + depth * index as f32 / environment.skyline.len() as f32;
        add_skyline(builder, ring, haze, centre, radius);
    }
    let sky = match &environment.sky.picture {
        Some(name) => {
            let texture = builder.assets.texture(name, Some(source))?;
            panorama(&builder.assets.textures[usize::from(texture.index)])
        }
        None => gradient(environment, to_sun),
    };
    Ok(Texture::new(&sky, [1.0; 2]))
}

/// Samples a gradient of evenly spaced colours at `t`, from 0 to 1.
pub fn along(colours: &[Colour], t: f32) -> Colour {
    let position = t.clamp(0.0, 1.0) * (colours.len() - 1) as f32;
    let index = position as usize;
    let next = (index + 1).min(colours.len() - 1);
    colours[index].lerp(colours[next], position - index as f32)
}

/// `sine` is that of the elevation. The colours lie closer together near the horizon.
fn sky_colour(environment: &Environment, sine: f32) -> Colour {
    along(&environment.sky.colours, (sine + 0.01).sqrt() - 0.1)
}

/// The sky's colours, with the sun's glow on them.
fn gradient(environment: &Environment, to_sun: Vec3) -> Image {
    const ROWS: usize = 256;
    const COLUMNS: usize = 2 * ROWS;
    let glow = environment.sun.glow;
    let sunwardness: Vec<f32> = (0..COLUMNS)
        .map(|x| direction(PI * (x as f32 + 0.5) / ROWS as f32, 0.0).dot(to_sun))
        .collect();

    let mut image = Image::filled(COLUMNS, ROWS, 0);
    for (y, row) in image.pixels.chunks_exact_mut(COLUMNS).enumerate() {
        let sine = 1.0 - (y + 1) as f32 / ROWS as f32;
        let cosine = (1.0 - sine * sine).sqrt();
        let base = sky_colour(environment, sine);
        // The glow dies at the horizon, where the sky must match the fog.
        let strength = 256.0 * glow.opacity() * (sine * 14.0).min(1.0);
        for (pixel, sunward) in row.iter_mut().zip(&sunwardness) {
            let cos_to_sun = sunward * cosine + sine * to_sun.y;
            let near = ((cos_to_sun - 0.5) * 2.0).clamp(0.0, 1.0);
            let halo = near * near * near;
            let core = ((near - 0.9) * 10.0).max(0.0);
            let amount = strength * (0.55 * halo + 0.45 * core * core);
            *pixel = base.mix(glow, amount as u32).0;
        }
    }
    image
}

/// Respaces a picture's rows from even angles to even sines.
fn panorama(picture: &Texture) -> Image {
    let [width, height] = picture.size().map(|side| side as usize);
    let from_zenith =
        |y: usize| ops::acos(1.0 - (y as f32 + 0.5) / (2 * height) as f32) / FRAC_PI_2;
    let rows: Vec<usize> = (0..2 * height)
        .map(|y| ((from_zenith(y) * height as f32) as usize).min(height - 1))
        .collect();
    Image::from_fn(width, 2 * height, |x, y| picture.at(x, rows[y]))
}

/// A level slice of an ellipse.
struct EllipseSlice {
    corners: [Vec3; 4],
    /// How far above the ellipse's middle the first three corners are, where its top is 1.
    heights: [f32; 3],
}

/// An ellipse that faces the origin, from the angle `lowest` up to its top.
fn ellipse(
    centre: Vec3,
    radii: Vec2,
    lowest: f32,
    slices: u32,
) -> impl Iterator<Item = EllipseSlice> {
    let right = centre.cross(Vec3::Y).normalize_or(Vec3::X);
    let up = right.cross(centre).normalize();
    let point = move |x: f32, y: f32| centre + right * (x * radii.x) + up * (y * radii.y);
    let angle = move |edge: u32| lowest + (FRAC_PI_2 - lowest) * edge as f32 / slices as f32;
    (0..slices).map(move |slice| {
        let (low, low_width) = ops::sin_cos(angle(slice));
        let (high, high_width) = ops::sin_cos(angle(slice + 1));
        let [low_left, low_right] = [-low_width, low_width].map(|x| point(x, low));
        let [high_left, high_right] = [-high_width, high_width].map(|x| point(x, high));
        // It starts from the longer edge, since the texture is fitted to the first three corners.
        if low_width > high_width {
            EllipseSlice {
                corners: [low_left, low_right, high_right, high_left],
                heights: [low, low, high],
            }
        } else {
            EllipseSlice {
                corners: [high_right, high_left, low_left, low_right],
                heights: [high, high, low],
            }
        }
    })
}

fn glowing_disc(
    centre: Vec3,
    radius: f32,
    slices: u32,
    colour: Colour,
) -> impl Iterator<Item = Polygon> {
    ellipse(centre, Vec2::splat(radius), -FRAC_PI_2, slices)
        .map(move |slice| Polygon::painted(slice.corners, colour, Finish::Glow))
}

/// Each sector of the sky is a chunk, so that most stars are culled.
fn add_stars(builder: &mut PolygonWorldBuilder, count: u32) {
    const SECTORS: u32 = 8;
    const COOL: Colour = Colour::hex(0x8fa8e0);
    const WARM: Colour = Colour::hex(0xfff4dc);
    let mut rng = Rng::new(STAR_SEED);
    for sector in 0..SECTORS {
        let mut polygons = Vec::new();
        for _ in 0..count / SECTORS {
            let bearing = TAU * (sector as f32 + rng.unit()) / SECTORS as f32;
            let elevation = ops::asin(rng.between(0.12, 1.0));
            let colour = COOL.lerp(WARM, rng.unit());
            let radius = rng.between(9.0, 13.0);
            let centre = direction(bearing, elevation) * (SUN_METRES + 50.0);
            polygons.extend(glowing_disc(centre, radius, 2, colour));
        }
        builder.add(DepthLayer::Sky, polygons);
    }
}

/// Adds an unshaded texture. `colour` is given a texel's column, its row, and that row's share of the height.
fn add_ramp_texture(
    builder: &mut PolygonWorldBuilder,
    width: usize,
    colour: impl Fn(usize, usize, f32) -> Colour,
) -> TextureRef {
    const ROWS: usize = 128;
    let image = Image::from_fn(width, ROWS, |x, y| {
        colour(x, y, y as f32 / (ROWS - 1) as f32).0
    });
    builder.assets.add(Texture {
        glow: true,
        plain: colour(0, 0, 0.6),
        ..Texture::new(&image, [1.0; 2])
    })
}

/// The v of a share of a ramp's height. It keeps off both edges, so that the texture does not wrap.
fn ramp_v(share: f32) -> f32 {
    0.02 + 0.96 * share
}

fn add_clouds(builder: &mut PolygonWorldBuilder, clouds: &Clouds, environment: &Environment) {
    /// The clouds lie in tiers at these elevations. Lower ones are farther, so smaller and hazier.
    const ELEVATIONS: [f32; 4] = [0.13, 0.22, 0.34, 0.5];
    const TIER_ORDER: [usize; 6] = [0, 2, 1, 0, 3, 1];
    /// How far to the right each puff of a cloud is, and how high, from back to front.
    const PUFFS: [[f32; 2]; 6] = [
        [0.0, 1.0],
        [-1.0, 0.7],
        [1.05, 0.62],
        [-1.9, 0.4],
        [1.85, 0.36],
        [0.3, 0.42],
    ];

    let textures = ELEVATIONS.map(|elevation| {
        let sky = sky_colour(environment, elevation);
        let haze = (0.62 - 1.5 * elevation).max(0.0);
        add_ramp_texture(builder, 1, |_, _, up| {
            clouds.shade.lerp(clouds.lit, up * 1.5).lerp(sky, haze)
        })
    });

    let mut rng = Rng::new(CLOUD_SEED);
    for cloud in 0..clouds.count {
        let tier = TIER_ORDER[cloud as usize % TIER_ORDER.len()];
        let bearing = TAU * (cloud as f32 + rng.unit()) / clouds.count as f32;
        let elevation = ELEVATIONS[tier] * rng.between(0.85, 1.15);
        let size = (60.0 + 330.0 * elevation) * rng.between(0.7, 1.25);
        let middle = direction(bearing, elevation);
        let right = middle.cross(Vec3::Y).normalize();

        let mut polygons = Vec::new();
        for (index, [across, height]) in PUFFS.into_iter().enumerate() {
            let metres = CLOUD_METRES - 25.0 * index as f32 + 200.0 * (0.5 - elevation);
            let radii = Vec2::new(0.55 + 0.6 * height, height * rng.between(0.8, 1.1)) * size;
            let aside = (across + 0.2 * rng.signed()) * size / CLOUD_METRES;
            for slice in ellipse((middle + right * aside) * metres, radii, 0.0, 5) {
                let uv = slice
                    .heights
                    .map(|up| Vec2::new(0.5, ramp_v(up * (0.45 + 0.5 * height))));
                polygons.push(Polygon::mapped(slice.corners, textures[tier], uv));
            }
        }
        builder.add(DepthLayer::Sky, polygons);
    }
}

/// How a landform is made: as a rough surface of revolution.
struct LandformShape {
    /// Shares of its radius and its height, from the bottom up.
    profile: &'static [[f32; 2]],
    sides: u32,
    /// How far each corner strays, as a share.
    roughness: f32,
    /// Its radius, as a share of the distance to its neighbour.
    girth: f32,
}

impl LandformShape {
    fn of(form: Landform) -> Self {
        match form {
            Landform::Peaks => Self {
                profile: &[[1.0, 0.0], [0.42, 0.52], [0.0, 1.0]],
                sides: 7,
                roughness: 0.25,
                girth: 1.25,
            },
            Landform::Hills => Self {
                profile: &[[1.0, 0.0], [0.62, 0.62], [0.3, 0.92], [0.0, 1.0]],
                sides: 7,
                roughness: 0.08,
                girth: 1.3,
            },
            Landform::Mesas => Self {
                profile: &[[1.0, 0.0], [0.62, 0.38], [0.52, 1.0], [0.0, 1.0]],
                sides: 6,
                roughness: 0.14,
                girth: 0.6,
            },
            Landform::Towers => Self {
                profile: &[[1.0, 0.0], [1.0, 1.0], [0.0, 1.0]],
                sides: 4,
                roughness: 0.0,
                girth: 0.55,
            },
        }
    }

    /// The flat faces of one landform. `size` is its radius and height, and `spin` turns it by a share of one side.
    fn faces(
        &self,
        foot: Vec3,
        size: Vec2,
        tallest: f32,
        spin: f32,
        rng: &mut Rng,
    ) -> Vec<[Vec3; 4]> {
        let mut rings: Vec<Vec<Vec3>> = Vec::new();
        for &[out, up] in self.profile {
            let corner = |side: u32| {
                let is_top = out == 0.0 || up == 1.0;
                let lift = if is_top {
                    1.0
                } else {
                    1.0 + self.roughness * rng.signed()
                };
                let outward = direction(-TAU * (side as f32 + spin) / self.sides as f32, 0.0);
                let radius = out * size.x * (1.0 + self.roughness * rng.signed());
                foot + outward * radius + Vec3::Y * (up * size.y * lift).min(tallest)
            };
            rings.push((0..self.sides).map(corner).collect());
        }

        let mut faces = Vec::new();
        for [low, high] in rings.array_windows() {
            for side in 0..low.len() {
                let next = (side + 1) % low.len();
                let quad = [low[side], low[next], high[next], high[side]];
                faces.extend(flat_parts(&quad).iter().map(|part| part.map(|i| quad[i])));
            }
        }
        faces
    }
}

fn add_skyline(
    builder: &mut PolygonWorldBuilder,
    ring: &Skyline,
    haze: Colour,
    centre: Vec3,
    radius: f32,
) {
    // The light is baked into three textures: in the shade, half lit, and in the sun.
    let textures = [0.0, 0.5, 1.0].map(|sunlit| {
        let width = if ring.form == Landform::Towers { 16 } else { 1 };
        add_ramp_texture(builder, width, |x, y, up| {
            haze.lerp(
                skyline_colour(ring, sunlit, x, y, up),
                0.1 + 1.25 * up.sqrt(),
            )
        })
    });
    let to_sun = builder.light.to_sun.with_y(0.15).normalize();
    let shape = LandformShape::of(ring.form);
    let tallest = radius * ops::tan(ring.height.to_radians());
    let count = ring.count as f32;

    let mut rng = Rng::new(radius as u64);
    for index in 0..ring.count {
        let bearing = TAU * (index as f32 + 0.8 * rng.unit()) / count;
        let foot = centre + direction(bearing, 0.0) * radius * rng.between(0.94, 1.06);
        let height = tallest * rng.between(0.35, 1.0);
        let width = shape.girth * TAU * radius / count * rng.between(0.7, 1.15);
        let size = Vec2::new(width.min(radius * 0.3), height);
        let spin = rng.unit();

        let textured = |corners: [Vec3; 4]| {
            let outward = area_vector(&corners).with_y(0.0).normalize_or(to_sun);
            let texture = textures[((outward.dot(to_sun) + 1.0) * 1.49) as usize];
            let uv = [0, 1, 2].map(|i| {
                let along = corners[i].with_y(0.0).distance(corners[0].with_y(0.0));
                Vec2::new(spin + along / tallest * 8.0, ramp_v(corners[i].y / tallest))
            });
            Polygon::mapped(corners, texture, uv)
        };
        let faces = shape.faces(foot, size, tallest, spin, &mut rng);
        builder.add(DepthLayer::Skyline, faces.into_iter().map(textured));
    }
}

/// A texel of a landform, with its snow, bands or windows. `sunlit` and `up` run from 0 to 1.
fn skyline_colour(ring: &Skyline, sunlit: f32, x: usize, y: usize, up: f32) -> Colour {
    let base = ring.shade.lerp(ring.lit, sunlit);
    let Some(trim) = ring.trim else { return base };
    match ring.form {
        Landform::Peaks | Landform::Hills => {
            let snow = base.lerp(trim, 0.55 + 0.45 * sunlit);
            base.lerp(snow, (up - 0.5) * 14.0)
        }
        Landform::Mesas => {
            let is_band = y % 24 > 16;
            base.lerp(trim, if is_band { 0.25 + 0.3 * sunlit } else { 0.0 })
        }
        Landform::Towers => {
            let is_window = x % 4 > 1 && y % 4 > 1;
            let is_lit = Rng::new((x / 4 + y / 4 * 64) as u64).chance(0.45);
            if is_window && is_lit { trim } else { base }
        }
    }
}
