//! What lies beyond the track: the sky, the sun, stars, clouds and rings of skyline.
//!
//! All but the sky's gradient is polygons, which stay sharp at any frame size.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use bevy::math::{Vec2, Vec3, ops};

use super::{
    asset_cache::TextureRef,
    light::direction,
    mesh::{Layer, Polygon, area_vector},
    rng::Rng,
    stage::StageBuilder,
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
/// The farthest and the nearest that a ring of skyline stands from the middle of the map.
const SKYLINE_METRES: [f32; 2] = [2600.0, 1300.0];

/// Adds the backdrop round `centre`, and returns the sky.
pub fn build(
    builder: &mut StageBuilder,
    environment: &Environment,
    source: &Source,
    centre: Vec3,
) -> Result<Texture> {
    let haze = environment.sky.colours[0];
    let to_sun = builder.light.to_sun;
    let sun_radius = SUN_METRES * ops::tan(environment.sun.size.to_radians() / 2.0);
    let disc = dome(to_sun * SUN_METRES, Vec2::splat(sun_radius), -FRAC_PI_2, 16);
    builder.add(
        Layer::Sky,
        disc.map(|(corners, _)| Polygon::painted(corners, environment.sun.disc, Finish::Glow)),
    );
    add_stars(builder, environment.stars);
    if let Some(clouds) = &environment.clouds {
        add_clouds(builder, clouds, environment);
    }
    for (index, ring) in environment.skyline.iter().enumerate() {
        let [far, near] = SKYLINE_METRES;
        let radius = far + (near - far) * index as f32 / environment.skyline.len() as f32;
        add_skyline(builder, ring, haze, centre, radius);
    }
    let sky = match &environment.sky.picture {
        Some(name) => {
            let skin = builder.assets.texture(name, Some(source))?;
            panorama(&builder.assets.textures[usize::from(skin.index)])
        }
        None => gradient(environment, to_sun),
    };
    Ok(Texture::new(&sky, [1.0; 2]))
}

/// The colour that is `t` of the way along a list.
pub fn along(colours: &[Colour], t: f32) -> Colour {
    let place = t.clamp(0.0, 1.0) * (colours.len() - 1) as f32;
    let index = place as usize;
    colours[index].lerp(
        colours[(index + 1).min(colours.len() - 1)],
        place - index as f32,
    )
}

fn sky_colour(environment: &Environment, sine: f32) -> Colour {
    along(&environment.sky.colours, (sine + 0.01).sqrt() - 0.1)
}

fn gradient(environment: &Environment, to_sun: Vec3) -> Image {
    const SIDE: usize = 256;
    let glow = environment.sun.glow;
    let towards: Vec<f32> = (0..2 * SIDE)
        .map(|x| direction(PI * (x as f32 + 0.5) / SIDE as f32, 0.0).dot(to_sun))
        .collect();
    let mut image = Image::filled(2 * SIDE, SIDE, 0);
    for (y, row) in image.pixels.chunks_exact_mut(2 * SIDE).enumerate() {
        let sine = 1.0 - (y + 1) as f32 / SIDE as f32;
        let (base, cosine) = (sky_colour(environment, sine), (1.0 - sine * sine).sqrt());
        // The glow dies at the horizon, where the sky must match the fog.
        let strength = 256.0 * glow.opacity() * (sine * 14.0).min(1.0);
        for (pixel, level) in row.iter_mut().zip(&towards) {
            let near = ((level * cosine + sine * to_sun.y - 0.5) * 2.0).clamp(0.0, 1.0);
            let (wide, tight) = (near * near * near, ((near - 0.9) * 10.0).max(0.0));
            *pixel = base
                .mix(
                    glow,
                    (strength * (0.55 * wide + 0.45 * tight * tight)) as u32,
                )
                .0;
        }
    }
    image
}

/// Respaces a picture's rows from even angles to even sines.
fn panorama(picture: &Texture) -> Image {
    let (width, height): (usize, usize) = (1 << picture.width_bits, 1 << picture.height_bits);
    let from_zenith =
        |y: usize| ops::acos(1.0 - (y as f32 + 0.5) / (2 * height) as f32) / FRAC_PI_2;
    let rows: Vec<usize> = (0..2 * height)
        .map(|y| ((from_zenith(y) * height as f32) as usize).min(height - 1))
        .collect();
    Image::from_fn(width, 2 * height, |x, y| picture.at(x, rows[y]))
}

/// An ellipse facing the origin, from the angle `lowest` to its top, in level slices.
/// Each comes with how far up the ellipse its corners are, from 0 to 1.
fn dome(
    centre: Vec3,
    radii: Vec2,
    lowest: f32,
    slices: u32,
) -> impl Iterator<Item = ([Vec3; 4], [f32; 3])> {
    let right = centre.cross(Vec3::Y).normalize_or(Vec3::X);
    let up = right.cross(centre).normalize();
    (0..slices).map(move |slice| {
        let [(low, wide), (high, narrow)] = [slice, slice + 1]
            .map(|i| ops::sin_cos(lowest + (FRAC_PI_2 - lowest) * i as f32 / slices as f32));
        let point = |x: f32, y: f32| centre + right * (x * radii.x) + up * (y * radii.y);
        let corners = [
            point(wide, low),
            point(narrow, high),
            point(-narrow, high),
            point(-wide, low),
        ];
        // Start from the longer edge, since the texture is fitted to the first three corners.
        let [a, b, c, d] = corners;
        if wide > narrow {
            ([d, a, b, c], [low, low, high])
        } else {
            ([b, c, d, a], [high, high, low])
        }
    })
}

fn add_stars(builder: &mut StageBuilder, count: u32) {
    const SECTORS: u32 = 8;
    let mut rng = Rng::new(1);
    for sector in 0..SECTORS {
        let stars = (0..count / SECTORS).flat_map(|_| {
            let at = direction(
                TAU * (sector as f32 + rng.unit()) / SECTORS as f32,
                ops::asin(rng.between(0.12, 1.0)),
            );
            let colour = Colour::hex(0x8fa8e0).lerp(Colour::hex(0xfff4dc), rng.unit());
            let points = dome(
                at * (SUN_METRES + 50.0),
                Vec2::splat(rng.between(9.0, 13.0)),
                -FRAC_PI_2,
                2,
            );
            points.map(move |(corners, _)| Polygon::painted(corners, colour, Finish::Glow))
        });
        builder.add(Layer::Sky, stars);
    }
}

/// A texture that changes only with height, from 0 at the bottom to 1 at the top.
fn upright(
    builder: &mut StageBuilder,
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

fn height_in_texture(share: f32) -> f32 {
    0.02 + 0.96 * share
}

fn add_clouds(builder: &mut StageBuilder, clouds: &Clouds, environment: &Environment) {
    const ELEVATIONS: [f32; 4] = [0.13, 0.22, 0.34, 0.5];
    // Lower clouds are farther, so smaller and hazier.
    let skins = ELEVATIONS.map(|elevation| {
        let (sky, haze) = (
            sky_colour(environment, elevation),
            (0.62 - 1.5 * elevation).max(0.0),
        );
        upright(builder, 1, |_, _, up| {
            clouds.shade.lerp(clouds.lit, up * 1.5).lerp(sky, haze)
        })
    });
    let mut rng = Rng::new(2);
    for cloud in 0..clouds.count {
        let level = [0, 2, 1, 0, 3, 1][cloud as usize % 6];
        let bearing = TAU * (cloud as f32 + rng.unit()) / clouds.count as f32;
        let elevation = ELEVATIONS[level] * rng.between(0.85, 1.15);
        let size = (60.0 + 330.0 * elevation) * rng.between(0.7, 1.25);
        let middle = direction(bearing, elevation);
        let right = middle.cross(Vec3::Y).normalize();
        let puffs = [
            (0.0, 1.0),
            (-1.0, 0.7),
            (1.05, 0.62),
            (-1.9, 0.4),
            (1.85, 0.36),
            (0.3, 0.42),
        ];
        let polygons = puffs
            .into_iter()
            .enumerate()
            .flat_map(|(index, (across, height))| {
                let metres = CLOUD_METRES - 25.0 * index as f32 + 200.0 * (0.5 - elevation);
                let radii = Vec2::new(0.55 + 0.6 * height, height * rng.between(0.8, 1.1)) * size;
                let centre = (middle
                    + right * ((across + 0.2 * rng.signed()) * size / CLOUD_METRES))
                    * metres;
                dome(centre, radii, 0.0, 5).map(move |(corners, up)| {
                    Polygon::mapped(
                        corners,
                        skins[level],
                        up.map(|up| Vec2::new(0.5, height_in_texture(up * (0.45 + 0.5 * height)))),
                    )
                })
            });
        builder.add(Layer::Sky, polygons);
    }
}

fn add_skyline(
    builder: &mut StageBuilder,
    ring: &Skyline,
    haze: Colour,
    centre: Vec3,
    radius: f32,
) {
    let tallest = radius * ops::tan(ring.height.to_radians());
    let skins = [0.0, 0.5, 1.0].map(|sunlit| {
        let width = if ring.form == Landform::Towers { 16 } else { 1 };
        upright(builder, width, |x, y, up| {
            haze.lerp(
                skyline_colour(ring, sunlit, x, y, up),
                0.1 + 1.25 * up.sqrt(),
            )
        })
    });
    // Pairs of radius and height, the number of sides, and how rough and how wide it is.
    let (profile, sides, rough, girth): (&[[f32; 2]], _, _, _) = match ring.form {
        Landform::Peaks => (&[[1.0, 0.0], [0.42, 0.52], [0.0, 1.0]], 7, 0.25, 1.25),
        Landform::Hills => (
            &[[1.0, 0.0], [0.62, 0.62], [0.3, 0.92], [0.0, 1.0]],
            7,
            0.08,
            1.3,
        ),
        Landform::Mesas => (
            &[[1.0, 0.0], [0.62, 0.38], [0.52, 1.0], [0.0, 1.0]],
            6,
            0.14,
            0.6,
        ),
        Landform::Towers => (&[[1.0, 0.0], [1.0, 1.0], [0.0, 1.0]], 4, 0.0, 0.55),
    };
    let mut rng = Rng::new(radius as u64);
    let to_sun = builder.light.to_sun.with_y(0.15).normalize();
    for index in 0..ring.count {
        let foot = centre
            + direction(
                TAU * (index as f32 + 0.8 * rng.unit()) / ring.count as f32,
                0.0,
            ) * radius
                * rng.between(0.94, 1.06);
        let height = tallest * rng.between(0.35, 1.0);
        let width =
            (girth * TAU * radius / ring.count as f32 * rng.between(0.7, 1.15)).min(radius * 0.3);
        let spin = rng.unit();
        let rings: Vec<Vec<Vec3>> = profile
            .iter()
            .map(|&[out, up]| {
                let corner = |side: u32| {
                    let lift = if out > 0.0 && up < 1.0 {
                        1.0 + rough * rng.signed()
                    } else {
                        1.0
                    };
                    let outward = direction(-TAU * (side as f32 + spin) / sides as f32, 0.0);
                    foot + outward * (out * width * (1.0 + rough * rng.signed()))
                        + Vec3::Y * (up * height * lift).min(tallest)
                };
                (0..sides).map(corner).collect()
            })
            .collect();
        let quads = rings.array_windows().flat_map(|[low, high]| {
            (0..low.len()).map(move |side| {
                [
                    low[side],
                    low[(side + 1) % low.len()],
                    high[(side + 1) % low.len()],
                    high[side],
                ]
            })
        });
        let parts = quads.flat_map(|quad| {
            super::mesh::flat_parts(&quad)
                .iter()
                .map(move |part| part.map(|i| quad[i]))
        });
        let polygons = parts.map(|corners| {
            let sunlit = area_vector(&corners)
                .with_y(0.0)
                .normalize_or(to_sun)
                .dot(to_sun);
            let uv = |p: Vec3| {
                Vec2::new(
                    spin + p.with_y(0.0).distance(corners[0].with_y(0.0)) / tallest * 8.0,
                    height_in_texture(p.y / tallest),
                )
            };
            Polygon::mapped(
                corners,
                skins[((sunlit + 1.0) * 1.49) as usize],
                [0, 1, 2].map(|i| uv(corners[i])),
            )
        });
        builder.add(Layer::Skyline, polygons);
    }
}

pub fn skyline_colour(ring: &Skyline, sunlit: f32, x: usize, y: usize, up: f32) -> Colour {
    let base = ring.shade.lerp(ring.lit, sunlit);
    let Some(trim) = ring.trim else { return base };
    match ring.form {
        Landform::Peaks | Landform::Hills => {
            base.lerp(base.lerp(trim, 0.55 + 0.45 * sunlit), (up - 0.5) * 14.0)
        }
        Landform::Mesas => base.lerp(
            trim,
            if y % 24 > 16 {
                0.25 + 0.3 * sunlit
            } else {
                0.0
            },
        ),
        Landform::Towers => {
            let lit = x % 4 > 1 && y % 4 > 1 && Rng::new((x / 4 + y / 4 * 64) as u64).chance(0.45);
            if lit { trim } else { base }
        }
    }
}
