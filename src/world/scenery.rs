//! Strews an environment's patches and models over the floor, clear of the track.

use std::f32::consts::TAU;

use bevy::math::{Mat3, Vec2, Vec3, Vec3Swizzles, ops};

use super::{
    light::direction,
    mesh::{Layer, Polygon, fan},
    rng::Rng,
    stage::Builder,
};
use crate::content::{
    Result, Source,
    environment::{Environment, Patches, Scatter},
};

const SQUARE_METRES: f32 = 4.0;
/// How far beyond the track scenery reaches.
const MARGIN_METRES: f32 = 280.0;

/// The floor in squares, each with its distance from the nearest one that is taken.
pub struct Clearing {
    origin: Vec2,
    columns: usize,
    metres: Vec<f32>,
}

impl Clearing {
    /// Takes discs, given by their centres and radii.
    pub fn round(taken: &[(Vec2, f32)]) -> Self {
        let first = taken.first().map_or(Vec2::ZERO, |disc| disc.0);
        let (min, max) = taken.iter().fold((first, first), |(min, max), disc| {
            (min.min(disc.0), max.max(disc.0))
        });
        let size = ((max - min + 2.0 * MARGIN_METRES) / SQUARE_METRES).as_uvec2();
        let mut clearing = Self {
            origin: min - MARGIN_METRES,
            columns: size.x as usize,
            metres: vec![f32::MAX; size.element_product() as usize],
        };
        for &(centre, radius) in taken {
            if let Some(square) = clearing.square(centre) {
                clearing.metres[square] = clearing.metres[square].min(-radius);
            }
        }
        // Two sweeps, the second from the far corner, carry the distances everywhere.
        for _ in 0..2 {
            clearing.sweep();
            clearing.metres.reverse();
        }
        clearing
    }

    fn sweep(&mut self) {
        const DIAGONAL: f32 = SQUARE_METRES * std::f32::consts::SQRT_2;
        for start in (self.columns..self.metres.len()).step_by(self.columns) {
            let (done, rest) = self.metres.split_at_mut(start);
            let mut left = f32::MAX;
            for (square, [a, b, c]) in rest[1..]
                .iter_mut()
                .zip(done[start - self.columns..].array_windows())
            {
                left = square
                    .min(b + SQUARE_METRES)
                    .min(a.min(*c) + DIAGONAL)
                    .min(left + SQUARE_METRES);
                *square = left;
            }
        }
    }

    fn square(&self, at: Vec2) -> Option<usize> {
        let square = (at - self.origin) / SQUARE_METRES;
        let index = square.y as usize * self.columns + square.x as usize;
        (square.min_element() >= 0.0 && square.x < self.columns as f32 && index < self.metres.len())
            .then_some(index)
    }

    pub fn clearance(&self, at: Vec2) -> f32 {
        self.square(at)
            .map_or(f32::MAX, |square| self.metres[square] - SQUARE_METRES)
    }

    fn size(&self) -> Vec2 {
        Vec2::new(
            self.columns as f32,
            (self.metres.len() / self.columns) as f32,
        ) * SQUARE_METRES
    }

    pub fn centre(&self) -> Vec3 {
        on_floor(self.origin + self.size() / 2.0)
    }

    /// A random place whose distance from the track is in this range, if one turns up soon.
    fn find(&self, [least, most]: [f32; 2], rng: &mut Rng) -> Option<Vec2> {
        let mut places =
            (0..400).map(|_| self.origin + Vec2::new(rng.unit(), rng.unit()) * self.size());
        places.find(|&at| (least..=most).contains(&self.clearance(at)))
    }
}

fn on_floor(at: Vec2) -> Vec3 {
    Vec3::new(at.x, 0.0, at.y)
}

pub fn strew(
    builder: &mut Builder,
    environment: &Environment,
    source: &Source,
    clearing: &Clearing,
) -> Result<()> {
    let mut rng = Rng::new(3);
    let mut discs = Vec::new();
    for patches in &environment.patches {
        lay_patches(builder, patches, source, clearing, &mut discs, &mut rng)?;
    }
    discs.retain(|&(.., bare)| bare);
    for scatter in &environment.scenery {
        let is_free = |at: Vec2| {
            discs
                .iter()
                .all(|&(centre, radius, _)| at.distance_squared(centre) > radius * radius)
        };
        scatter_models(builder, scatter, source, clearing, is_free, &mut rng)?;
    }
    Ok(())
}

/// `discs` holds the centre and radius of each patch so far, and whether it is bare.
fn lay_patches(
    builder: &mut Builder,
    patches: &Patches,
    source: &Source,
    clearing: &Clearing,
    discs: &mut Vec<(Vec2, f32, bool)>,
    rng: &mut Rng,
) -> Result<()> {
    const CORNERS: u32 = 14;
    let skin = builder.assets.texture(&patches.texture, Some(source))?;
    for _ in 0..patches.count {
        let radius = patches.radius * rng.between(0.5, 1.0);
        let Some(centre) = clearing.find([if patches.bare { radius } else { -20.0 }, 220.0], rng)
        else {
            continue;
        };
        if discs
            .iter()
            .any(|&(other, reach, _)| other.distance(centre) < radius + reach)
        {
            continue;
        }
        discs.push((centre, radius, patches.bare));
        let squash = Mat3::from_rotation_y(rng.unit() * TAU)
            * Mat3::from_diagonal(Vec3::new(radius, 1.0, radius * rng.between(0.55, 0.9)));
        let corner = |i: u32| {
            on_floor(centre)
                + squash * direction(-TAU * (i as f32 + 0.7 * rng.unit()) / CORNERS as f32, 0.0)
        };
        let outline: Vec<Vec3> = (0..CORNERS).map(corner).collect();
        builder.add(
            Layer::Patch,
            fan(&outline).map(|corners| Polygon {
                paint: patches.tint,
                ..Polygon::projected(corners, skin)
            }),
        );
    }
    Ok(())
}

fn scatter_models(
    builder: &mut Builder,
    scatter: &Scatter,
    source: &Source,
    clearing: &Clearing,
    is_free: impl Fn(Vec2) -> bool,
    rng: &mut Rng,
) -> Result<()> {
    let model = builder.assets.model(&scatter.model, Some(source))?;
    let spread = model.radius() * scatter.scale[1] * 1.7 * (scatter.clump as f32 - 1.0).sqrt();
    for _ in 0..scatter.count / scatter.clump {
        let Some(middle) = clearing.find(scatter.distance, rng) else {
            continue;
        };
        for _ in 0..scatter.clump {
            let (sin, cos) = ops::sin_cos(rng.unit() * TAU);
            let at = on_floor(middle) + Vec3::new(sin, 0.0, cos) * spread * rng.unit().sqrt();
            let scale = rng.between(scatter.scale[0], scatter.scale[1]);
            if clearing.clearance(at.xz()) > model.radius() * scale && is_free(at.xz()) {
                builder.place(&model, Mat3::from_rotation_y(rng.unit() * TAU) * scale, at);
            }
        }
    }
    Ok(())
}
