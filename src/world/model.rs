//! Turns a model's parts into polygons, at two levels of detail.

use std::f32::consts::TAU;

use bevy::math::{Mat3, Vec2, Vec3, ops};

use super::{
    asset_cache::{AssetCache, TextureRef},
    mesh::{Polygon, area_vector, fan, flat_parts},
    rng::Rng,
};
use crate::content::{
    Colour, Result, Source,
    model::{Design, Form, Part, Rib},
};

const MAX_POLYGONS: usize = 8192;
/// The distant version leaves out parts thinner than this share of the model's size.
const DETAIL: f32 = 0.04;

#[derive(Clone, Debug)]
pub struct Model {
    pub polygons: Vec<Polygon>,
    /// Fewer polygons, which stray from the real ones by about `error` metres.
    pub distant: Vec<Polygon>,
    pub error: f32,
    pub min: Vec3,
    pub max: Vec3,
    pub wheel: Option<Box<Model>>,
    livery: [Vec<Colour>; 2],
}

/// Corners, and the band of its form that they belong to.
type Quad = ([Vec3; 4], usize);

impl Model {
    pub fn build(design: &Design, source: &Source, assets: &mut AssetCache) -> Result<Self> {
        let mut parts = Vec::new();
        let mut polygons = Vec::new();
        for (index, part) in design.parts.iter().enumerate() {
            check(&part.form).map_err(|fault| source.error_at_entry("parts", index, fault))?;
            let skin = part
                .texture
                .as_ref()
                .map(|name| assets.texture(name, Some(source)))
                .transpose()?;
            let single = shape(part, skin, index, false);
            if polygons.len() + single.len() * part.times as usize > MAX_POLYGONS {
                return Err(source.error_at_entry(
                    "parts",
                    index,
                    format!("the model has more than the limit of {MAX_POLYGONS} polygons"),
                ));
            }
            polygons.extend(copies(part, &single));
            let (min, max) = bounds(&single);
            let sides = max - min;
            let thickness = sides.element_sum() - sides.max_element() - sides.min_element();
            parts.push((copies(part, &shape(part, skin, index, true)), thickness));
        }
        let (min, max) = bounds(&polygons);
        let error = (max - min).max_element() * DETAIL;
        let distant = parts
            .into_iter()
            .filter(|(_, thickness)| *thickness > error)
            .flat_map(|(part, _)| part)
            .collect();
        Ok(Self {
            distant,
            error,
            livery: design.livery.clone(),
            ..Self::of(polygons)
        })
    }

    pub fn of(polygons: Vec<Polygon>) -> Self {
        let (min, max) = bounds(&polygons);
        Self {
            polygons,
            distant: Vec::new(),
            error: 0.0,
            min,
            max,
            wheel: None,
            livery: Default::default(),
        }
    }

    /// Which of a livery's two colours a paint takes, if any, and how much of its brightness.
    pub fn livery_part(&self, paint: Colour) -> Option<(usize, f32)> {
        let part = self
            .livery
            .iter()
            .position(|paints| paints.contains(&paint))?;
        Some((
            part,
            (paint.rgb().max_element() / self.livery[part][0].rgb().max_element().max(0.01))
                .min(1.0),
        ))
    }

    pub fn repainted(&self, colours: [Colour; 2]) -> Self {
        let mut model = self.clone();
        for polygon in model.polygons.iter_mut().chain(&mut model.distant) {
            let part = self.livery_part(polygon.paint);
            polygon.paint = part.map_or(polygon.paint, |(part, brightness)| {
                colours[part].lit(Vec3::splat(brightness))
            });
        }
        model
    }

    /// How far it reaches from its own y axis.
    pub fn radius(&self) -> f32 {
        self.max.abs().max(self.min.abs()).with_y(0.0).max_element()
    }
}

fn bounds(polygons: &[Polygon]) -> (Vec3, Vec3) {
    let first = polygons
        .first()
        .map_or(Vec3::ZERO, |polygon| polygon.corners[0]);
    polygons
        .iter()
        .flat_map(|polygon| polygon.corners)
        .fold((first, first), |(min, max), p| (min.min(p), max.max(p)))
}

fn check(form: &Form) -> std::result::Result<(), &'static str> {
    match form {
        Form::Lathe { profile, .. } if !(2..=64).contains(&profile.len()) => {
            Err("a lathe's profile needs 2 to 64 points")
        }
        Form::Panel(points) if !(3..=64).contains(&points.len()) => {
            Err("a panel needs 3 to 64 points")
        }
        Form::Loft(ribs) if !(2..=64).contains(&ribs[0].outline.len()) => {
            Err("a rib's outline needs 2 to 64 points")
        }
        Form::Loft(ribs)
            if ribs
                .iter()
                .any(|rib| rib.outline.len() != ribs[0].outline.len()) =>
        {
            Err("every rib of a loft needs the same number of points")
        }
        _ => Ok(()),
    }
}

/// One copy of a part, in its place.
fn shape(part: &Part, skin: Option<TextureRef>, seed: usize, distant: bool) -> Vec<Polygon> {
    let quads = match &part.form {
        Form::Box(size) => cuboid(Vec3::from(*size) / 2.0)
            .map(|corners| (corners, 0))
            .to_vec(),
        Form::Lathe {
            sides,
            profile,
            rough,
        } => {
            let skip = if distant && *sides >= 8 { 2 } else { 1 };
            skin_rings(
                &lathe_rings(*sides, skip, profile, *rough, Rng::new(seed as u64)),
                |ring, _| ring,
                |ring| ring,
            )
        }
        Form::Loft(ribs) => {
            let last = 2 * ribs[0].outline.len() - 2;
            skin_rings(
                &loft_rings(ribs),
                |_, edge| edge.min(last.saturating_sub(edge)),
                |_| 0,
            )
        }
        Form::Panel(points) => fan(&points.iter().copied().map(Vec3::from).collect::<Vec<_>>())
            .map(|quad| (quad, 0))
            .collect(),
    };
    let [x, y, z] = part.turn.map(f32::to_radians);
    let turn = Mat3::from_rotation_z(z)
        * Mat3::from_rotation_y(y)
        * Mat3::from_rotation_x(x)
        * Mat3::from_diagonal(part.scale.into());
    let flat = quads.iter().flat_map(|(corners, band)| {
        flat_parts(corners)
            .iter()
            .map(|part| (part.map(|i| corners[i]), *band))
    });
    flat.filter(|(corners, _)| area_vector(corners).length_squared() > 1e-12)
        .map(|(corners, band)| {
            let paint = if part.bands.is_empty() {
                part.paint
            } else {
                part.bands[band % part.bands.len()]
            };
            let plain = Polygon::painted(corners, paint, part.finish);
            let textured = skin.map_or(plain, |skin| match &part.form {
                Form::Panel(points) => stretched(corners, skin, points),
                _ => Polygon::projected(corners, skin),
            });
            Polygon {
                paint,
                finish: part.finish,
                ..textured
            }
            .moved(turn, part.at.into())
        })
        .collect()
}

fn copies(part: &Part, single: &[Polygon]) -> Vec<Polygon> {
    let shifts = (0..part.times).map(|copy| Vec3::from(part.step) * copy as f32);
    let mut all: Vec<_> = shifts
        .flat_map(|shift| {
            single
                .iter()
                .map(move |polygon| polygon.moved(Mat3::IDENTITY, shift))
        })
        .collect();
    if part.mirror {
        let reflection = Mat3::from_diagonal(Vec3::new(-1.0, 1.0, 1.0));
        all.extend(
            all.clone()
                .iter()
                .map(|polygon| polygon.moved(reflection, Vec3::ZERO)),
        );
    }
    all
}

/// Fits the texture between a panel's first corner and its two neighbours.
fn stretched(corners: [Vec3; 4], skin: TextureRef, panel: &[[f32; 3]]) -> Polygon {
    let [origin, right, top] = [panel[0], panel[1], panel[panel.len() - 1]].map(Vec3::from);
    let share = |p: Vec3, end: Vec3| {
        ((p - origin).dot(end - origin) / origin.distance_squared(end).max(1e-6))
            .clamp(0.002, 0.998)
    };
    Polygon::mapped(
        corners,
        skin,
        [0, 1, 2].map(|i| Vec2::new(share(corners[i], right), 1.0 - share(corners[i], top))),
    )
}

/// The six faces of a box centred on the origin.
pub fn cuboid(half: Vec3) -> [[Vec3; 4]; 6] {
    std::array::from_fn(|side| {
        let sign = if side < 3 { 1.0 } else { -1.0 };
        let [out, a, b] = [0, 1, 2].map(|turn| Vec3::AXES[(side + turn) % 3]);
        [-a - b * sign, a - b * sign, a + b * sign, -a + b * sign]
            .map(|corner| (out * sign + corner) * half)
    })
}

fn lathe_rings(
    sides: u32,
    skip: usize,
    profile: &[[f32; 2]],
    rough: f32,
    mut rng: Rng,
) -> Vec<Vec<Vec3>> {
    let ring = |&[radius, height]: &[f32; 2]| {
        let corners: Vec<Vec3> = (0..sides)
            .map(|side| {
                let (sin, cos) = ops::sin_cos(TAU * (side as f32 + 0.5) / sides as f32);
                let (out, up) = (
                    radius * (1.0 + rough * rng.signed()),
                    radius * rough * 0.5 * rng.signed(),
                );
                Vec3::new(
                    sin * out,
                    if height == 0.0 { 0.0 } else { height + up },
                    cos * out,
                )
            })
            .collect();
        corners.into_iter().step_by(skip).collect()
    };
    profile.iter().map(ring).collect()
}

fn loft_rings(ribs: &[Rib]) -> Vec<Vec<Vec3>> {
    let ring = |rib: &Rib| {
        let right = rib.outline.iter().map(|&[x, y]| Vec3::new(x, y, rib.z));
        right
            .clone()
            .chain(right.rev().map(|p| p.with_x(-p.x)))
            .collect()
    };
    ribs.iter().map(ring).collect()
}

/// Joins each ring to the next and caps both ends. The functions give the band of a side and a cap.
fn skin_rings(
    rings: &[Vec<Vec3>],
    side_band: impl Fn(usize, usize) -> usize,
    cap_band: impl Fn(usize) -> usize,
) -> Vec<Quad> {
    let mut quads = Vec::new();
    for (index, [from, to]) in rings.array_windows().enumerate() {
        for edge in 0..from.len() {
            let next = (edge + 1) % from.len();
            quads.push((
                [from[edge], from[next], to[next], to[edge]],
                side_band(index, edge),
            ));
        }
    }
    let first: Vec<Vec3> = rings[0].iter().rev().copied().collect();
    quads.extend(fan(&first).map(|quad| (quad, 0)));
    quads.extend(fan(&rings[rings.len() - 1]).map(|quad| (quad, cap_band(rings.len() - 2))));
    quads
}
