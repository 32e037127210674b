//! Turns a model's parts into polygons, at two levels of detail.

use std::f32::consts::TAU;

use bevy::math::{Mat3, Vec2, Vec3, ops};

use super::{
    animation::MovingPart,
    asset_cache::{AssetCache, TextureRef},
    mesh::{Polygon, area_vector, fan, flat_parts},
    rng::Rng,
};
use crate::content::{
    Colour, Result, Source,
    error::suggestion,
    model::{Form, ModelFile, Part, Rib},
    motion::Motion,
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
    pub moving_parts: Vec<MovingPart>,
    /// The paints that take a livery's main colour, and those that take its trim.
    livery: [Vec<Colour>; 2],
    /// A lone player's keeps its own paints.
    pub livery_only_together: bool,
}

/// A quad of a form, before it is transformed and painted.
struct Quad {
    corners: [Vec3; 4],
    /// Chooses among the part's `bands` of paint.
    band: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Detail {
    Full,
    Distant,
}

/// A part at the distant level of detail.
struct DistantPart {
    polygons: Vec<Polygon>,
    /// The middle one of its three dimensions.
    thickness: f32,
}

impl Model {
    pub fn build(file: &ModelFile, source: &Source, assets: &mut AssetCache) -> Result<Self> {
        let mut polygons = Vec::new();
        let mut distant_parts = Vec::new();
        let mut moving_parts = Vec::new();
        for (index, part) in file.parts.iter().enumerate() {
            if let Some(fault) = fault_in(&part.form) {
                return Err(source.error_at_entry("parts", index, fault));
            }
            let texture = match &part.texture {
                Some(name) => Some(assets.texture(name, Some(source))?),
                None => None,
            };
            let single = tessellate(part, texture, index, Detail::Full);
            if polygons.len() + single.len() * part.times as usize > MAX_POLYGONS {
                let message =
                    format!("the model has more than the limit of {MAX_POLYGONS} polygons");
                return Err(source.error_at_entry("parts", index, message));
            }
            if let Some(name) = &part.motion {
                let Some(&motion) = file.motions.get(name) else {
                    let hint = suggestion(name, file.motions.keys().map(|name| &**name));
                    let message = format!("the model has no motion `{name}`{hint}");
                    return Err(source.error_at_entry("parts", index, message));
                };
                moving_parts.extend(moving_copies(part, motion, polygons.len(), single.len()));
            }
            polygons.extend(copies(part, &single));

            let [min, max] = bounds(&single);
            let size = max - min;
            distant_parts.push(DistantPart {
                polygons: copies(part, &tessellate(part, texture, index, Detail::Distant)),
                thickness: size.element_sum() - size.max_element() - size.min_element(),
            });
        }

        let mut model = Self::of(polygons);
        model.moving_parts = moving_parts;
        model.livery = file.livery.clone();
        model.livery_only_together = file.livery_only_together;
        model.error = (model.max - model.min).max_element() * DETAIL;
        for part in distant_parts {
            if part.thickness > model.error {
                model.distant.extend(part.polygons);
            }
        }
        Ok(model)
    }

    /// A model with no distant version, wheel, motion or livery.
    pub fn of(polygons: Vec<Polygon>) -> Self {
        let [min, max] = bounds(&polygons);
        Self {
            polygons,
            distant: Vec::new(),
            error: 0.0,
            min,
            max,
            wheel: None,
            moving_parts: Vec::new(),
            livery: Default::default(),
            livery_only_together: false,
        }
    }

    /// A model of other polygons, which takes a livery as this one does.
    pub fn with_polygons(&self, polygons: Vec<Polygon>) -> Self {
        Self {
            livery: self.livery.clone(),
            livery_only_together: self.livery_only_together,
            ..Self::of(polygons)
        }
    }

    /// Which of a livery's two colours a paint takes, if any, and how much of its brightness.
    pub fn livery_part(&self, paint: Colour) -> Option<(usize, f32)> {
        let part = self
            .livery
            .iter()
            .position(|paints| paints.contains(&paint))?;
        let brightest = self.livery[part][0].rgb().max_element().max(0.01);
        let brightness = paint.rgb().max_element() / brightest;
        Some((part, brightness.min(1.0)))
    }

    /// A copy in a livery's main colour and trim.
    pub fn repainted(&self, colours: [Colour; 2]) -> Self {
        let mut model = self.clone();
        for polygon in model.polygons.iter_mut().chain(&mut model.distant) {
            if let Some((part, brightness)) = self.livery_part(polygon.paint) {
                polygon.paint = colours[part].lit(Vec3::splat(brightness));
            }
        }
        model
    }

    /// How far it reaches from its own y axis.
    pub fn radius(&self) -> f32 {
        self.max.abs().max(self.min.abs()).with_y(0.0).max_element()
    }
}

/// The least and greatest corner.
fn bounds(polygons: &[Polygon]) -> [Vec3; 2] {
    let corners = polygons.iter().flat_map(|polygon| polygon.corners);
    let min = corners.clone().reduce(Vec3::min);
    let max = corners.reduce(Vec3::max);
    [min, max].map(Option::unwrap_or_default)
}

fn fault_in(form: &Form) -> Option<&'static str> {
    match form {
        Form::Lathe { profile, .. } if !(2..=64).contains(&profile.len()) => {
            Some("a lathe's profile needs 2 to 64 points")
        }
        Form::Panel(points) if !(3..=64).contains(&points.len()) => {
            Some("a panel needs 3 to 64 points")
        }
        Form::Loft(ribs) => {
            let points = ribs[0].outline.len();
            if !(2..=64).contains(&points) {
                Some("a rib's outline needs 2 to 64 points")
            } else if ribs.iter().any(|rib| rib.outline.len() != points) {
                Some("every rib of a loft needs the same number of points")
            } else {
                None
            }
        }
        _ => None,
    }
}

/// The polygons of one copy of a part, in its place. `seed` varies a rough lathe.
fn tessellate(
    part: &Part,
    texture: Option<TextureRef>,
    seed: usize,
    detail: Detail,
) -> Vec<Polygon> {
    let [x, y, z] = part.turn.map(f32::to_radians);
    let transform = Mat3::from_rotation_z(z)
        * Mat3::from_rotation_y(y)
        * Mat3::from_rotation_x(x)
        * Mat3::from_diagonal(part.scale.into());

    let mut polygons = Vec::new();
    for quad in quads_of(&part.form, seed, detail) {
        let paint = if part.bands.is_empty() {
            part.paint
        } else {
            part.bands[quad.band % part.bands.len()]
        };
        for indices in flat_parts(&quad.corners) {
            let corners = indices.map(|i| quad.corners[i]);
            if area_vector(&corners).length_squared() <= 1e-12 {
                continue;
            }
            let mut polygon = match (texture, &part.form) {
                (Some(texture), Form::Panel(points)) => stretched(corners, texture, points),
                (Some(texture), _) => Polygon::projected(corners, texture),
                (None, _) => Polygon::painted(corners, paint, part.finish),
            };
            polygon.paint = paint;
            polygon.finish = part.finish;
            polygon.moves = part.motion.is_some();
            polygons.push(polygon.moved(transform, part.at.into()));
        }
    }
    polygons
}

fn quads_of(form: &Form, seed: usize, detail: Detail) -> Vec<Quad> {
    let unbanded = |corners| Quad { corners, band: 0 };
    match form {
        Form::Box(size) => cuboid(Vec3::from(*size) / 2.0).map(unbanded).into(),
        Form::Lathe {
            sides,
            profile,
            rough,
        } => {
            let halves_sides = detail == Detail::Distant && *sides >= 8;
            let stride = if halves_sides { 2 } else { 1 };
            let rings = lathe_rings(*sides, stride, profile, *rough, Rng::new(seed as u64));
            skin_rings(&rings, |ring, _| ring, rings.len() - 2)
        }
        Form::Loft(ribs) => {
            // A band runs along the loft, and is the same on both sides.
            let last_edge = 2 * ribs[0].outline.len() - 2;
            let band = |_, edge: usize| edge.min(last_edge.saturating_sub(edge));
            skin_rings(&loft_rings(ribs), band, 0)
        }
        Form::Panel(points) => {
            let outline: Vec<Vec3> = points.iter().copied().map(Vec3::from).collect();
            fan(&outline).map(unbanded).collect()
        }
    }
}

/// A part's repeats, and their reflections if it is mirrored.
fn copies(part: &Part, single: &[Polygon]) -> Vec<Polygon> {
    let mut all = Vec::new();
    for copy in 0..part.times {
        let shift = Vec3::from(part.step) * copy as f32;
        all.extend(
            single
                .iter()
                .map(|polygon| polygon.moved(Mat3::IDENTITY, shift)),
        );
    }
    if part.mirror {
        let reflection = Mat3::from_diagonal(Vec3::new(-1.0, 1.0, 1.0));
        for index in 0..all.len() {
            all.push(all[index].moved(reflection, Vec3::ZERO));
        }
    }
    all
}

/// One for each of [`copies`], which start at index `first` of the model's polygons and have `length` polygons each.
fn moving_copies(
    part: &Part,
    motion: Motion,
    first: usize,
    length: usize,
) -> impl Iterator<Item = MovingPart> {
    let times = part.times as usize;
    let count = if part.mirror { 2 * times } else { times };
    (0..count).map(move |copy| MovingPart {
        polygons: first + copy * length..first + (copy + 1) * length,
        motion,
        phase: (part.phase + part.ripple * copy as f32).rem_euclid(1.0),
        shift: Vec3::from(part.step) * (copy % times) as f32,
        is_mirrored: copy >= times,
    })
}

/// Fits the texture between a panel's first corner and its two neighbours.
fn stretched(corners: [Vec3; 4], texture: TextureRef, panel: &[[f32; 3]]) -> Polygon {
    let origin = Vec3::from(panel[0]);
    let right = Vec3::from(panel[1]);
    let top = Vec3::from(panel[panel.len() - 1]);
    // It stops short of 0 and 1, so that the texture's far edge does not wrap into view.
    let share = |point: Vec3, end: Vec3| {
        let share = (point - origin).dot(end - origin) / origin.distance_squared(end).max(1e-6);
        share.clamp(0.002, 0.998)
    };
    let uv = [0, 1, 2].map(|i| Vec2::new(share(corners[i], right), 1.0 - share(corners[i], top)));
    Polygon::mapped(corners, texture, uv)
}

/// The faces of a box centred on the origin, towards +x, +y, +z, -x, -y and -z.
pub fn cuboid(half_size: Vec3) -> [[Vec3; 4]; 6] {
    std::array::from_fn(|side| {
        let sign = if side < 3 { 1.0 } else { -1.0 };
        let [out, a, b] = [0, 1, 2].map(|step| Vec3::AXES[(side + step) % 3]);
        [-a - b * sign, a - b * sign, a + b * sign, -a + b * sign]
            .map(|corner| (out * sign + corner) * half_size)
    })
}

/// A ring for each point of a profile. Only every `stride`th corner is kept, but all are drawn from
/// `rng`, so that both levels of detail have the same shape.
fn lathe_rings(
    sides: u32,
    stride: usize,
    profile: &[[f32; 2]],
    rough: f32,
    mut rng: Rng,
) -> Vec<Vec<Vec3>> {
    let mut rings = Vec::new();
    for &[radius, height] in profile {
        let mut corners = Vec::new();
        for side in 0..sides {
            let (sin, cos) = ops::sin_cos(TAU * (side as f32 + 0.5) / sides as f32);
            let out = radius * (1.0 + rough * rng.signed());
            let lift = radius * rough * 0.5 * rng.signed();
            // A ring on the ground stays on it.
            let y = if height == 0.0 { 0.0 } else { height + lift };
            corners.push(Vec3::new(sin * out, y, cos * out));
        }
        rings.push(corners.into_iter().step_by(stride).collect());
    }
    rings
}

fn loft_rings(ribs: &[Rib]) -> Vec<Vec<Vec3>> {
    let ring = |rib: &Rib| {
        let right = rib.outline.iter().map(|&[x, y]| Vec3::new(x, y, rib.z));
        let left = right.clone().rev().map(|point| point.with_x(-point.x));
        right.chain(left).collect()
    };
    ribs.iter().map(ring).collect()
}

/// Joins each ring to the next and caps both ends. `side_band` is given a ring's index and an edge's.
fn skin_rings(
    rings: &[Vec<Vec3>],
    side_band: impl Fn(usize, usize) -> usize,
    last_cap_band: usize,
) -> Vec<Quad> {
    let mut quads = Vec::new();
    for (index, [from, to]) in rings.array_windows().enumerate() {
        for edge in 0..from.len() {
            let next = (edge + 1) % from.len();
            quads.push(Quad {
                corners: [from[edge], from[next], to[next], to[edge]],
                band: side_band(index, edge),
            });
        }
    }

    let first_cap: Vec<Vec3> = rings[0].iter().rev().copied().collect();
    quads.extend(fan(&first_cap).map(|corners| Quad { corners, band: 0 }));
    let last_cap = &rings[rings.len() - 1];
    quads.extend(fan(last_cap).map(|corners| Quad {
        corners,
        band: last_cap_band,
    }));
    quads
}
