//! Skins a road's sections with a deck, kerbs, rails and an underside.

use bevy::math::{DVec3, Vec2, Vec3};

use super::{
    collision::Triangle,
    turtle::{Section, Style},
};
use crate::{
    content::{Result, Side, stunt::block::Material},
    world::{
        asset_cache::{AssetCache, Skin},
        mesh::{Layer, Polygon, area_vector, flat_parts},
        stage::Builder,
    },
};

const KERB_METRES: f64 = 1.0;
pub const RAIL_HEIGHT: f64 = 1.0;
pub const RAIL_WIDTH: f64 = 0.4;
pub const THICKNESS: f64 = 0.7;
/// How many segments are culled together.
const STRETCH: usize = 12;
/// How many segments become one in the distance.
const STRIDE: usize = 3;

pub fn build(
    builder: &mut Builder,
    sections: &[Section],
    triangles: &mut Vec<Triangle>,
) -> Result<()> {
    for first in (0..sections.len() - 1).step_by(STRETCH) {
        let last = (first + STRETCH).min(sections.len() - 1);
        let (mut near, mut distant, mut error) = (Skinner::default(), Skinner::default(), 0.0_f64);
        let mut kept = first;
        for index in first..last {
            let (from, to) = (&sections[index], &sections[index + 1]);
            let Some(material) = from.style.surface else {
                kept = index + 1;
                continue;
            };
            let skins = Skins::new(&mut builder.assets, material, &from.style)?;
            let ends = [
                index == 0 || sections[index - 1].style.surface.is_none(),
                index + 2 == sections.len() || to.style.surface.is_none(),
            ];
            near.segment([from, to], &skins, material, ends);
            if index + 1 == last || index + 1 - kept == STRIDE || to.style != from.style {
                distant.segment([&sections[kept], to], &skins, material, ends);
                error = error.max(straying(&sections[kept..=index + 1]));
                kept = index + 1;
            }
        }
        triangles.append(&mut near.triangles);
        builder.cast_shadows(distant.outlines);
        builder.add_faces(
            Layer::Solid,
            builder.faces(near.polygons),
            Some((builder.faces(distant.polygons), error as f32)),
        );
    }
    Ok(())
}

/// How far a run of sections strays from the straight line between its ends.
fn straying(run: &[Section]) -> f64 {
    let edge =
        |section: &Section, side: Side| section.point(side.sign() * section.half_width, 0.0).0;
    let stray = |section: &Section, side| {
        let (start, end) = (edge(&run[0], side), edge(&run[run.len() - 1], side));
        (edge(section, side) - start)
            .reject_from_normalized((end - start).normalize_or_zero())
            .length()
    };
    run.iter()
        .flat_map(|section| Side::BOTH.map(|side| stray(section, side)))
        .fold(0.0, f64::max)
}

struct Skins {
    deck: Skin,
    kerb: Skin,
    /// The inner faces of the left and right rails.
    rails: [Skin; 2],
    trim: Skin,
    under: Skin,
}

impl Skins {
    fn new(assets: &mut AssetCache, material: Material, style: &Style) -> Result<Self> {
        let mut rail = |side| {
            assets.stock(if style.turning.is_some_and(|turn| turn != side) {
                "chevrons"
            } else {
                "rail"
            })
        };
        Ok(Self {
            rails: [rail(Side::Left)?, rail(Side::Right)?],
            deck: assets.stock(&format!("road_{material:?}").to_lowercase())?,
            kerb: assets.stock("kerb")?,
            trim: assets.stock("trim")?,
            under: assets.stock("underside")?,
        })
    }
}

/// A place on a cross-section: a share of the half width, metres further right, and metres up.
#[derive(Clone, Copy)]
struct Spot(f64, f64, f64);

impl Spot {
    fn on(self, section: &Section) -> (Vec3, DVec3) {
        let (point, normal) = section.point(self.0 * section.half_width + self.1, self.2);
        (point.with_y(point.y.max(0.0)).as_vec3(), normal)
    }

    fn towards(self, other: Self, t: f64) -> Self {
        Self(
            self.0 + (other.0 - self.0) * t,
            self.1 + (other.1 - self.1) * t,
            self.2 + (other.2 - self.2) * t,
        )
    }
}

#[derive(Default)]
struct Skinner {
    polygons: Vec<Polygon>,
    triangles: Vec<Triangle>,
    /// Simpler polygons that cast the same shadow.
    outlines: Vec<[Vec3; 4]>,
}

impl Skinner {
    /// `ends` says whether the road stops before and after this segment.
    fn segment(&mut self, pair: [&Section; 2], skins: &Skins, material: Material, ends: [bool; 2]) {
        let [from, to] = pair;
        let is_curled = from.curl.max(to.curl) > 0.0;
        let strips = if is_curled {
            10
        } else if from.twist.abs().max(to.twist.abs()) > 0.004 {
            4
        } else {
            1
        };
        let rail = |side: Side| {
            if from.style.rails.on(side) {
                RAIL_WIDTH
            } else {
                0.0
            }
        };
        let (left, right) = (Spot(-1.0, 0.0, 0.0), Spot(1.0, 0.0, 0.0));
        let inner = [Spot(-1.0, KERB_METRES, 0.0), Spot(1.0, -KERB_METRES, 0.0)];
        let under = [
            Spot(1.0, rail(Side::Right), -THICKNESS),
            Spot(-1.0, -rail(Side::Left), -THICKNESS),
        ];

        self.sheet(pair, inner, strips, skins.deck, Some(material));
        self.sheet(pair, [left, inner[0]], 1, skins.kerb, Some(material));
        self.sheet(pair, [inner[1], right], 1, skins.kerb, Some(material));
        self.sheet(
            pair,
            under,
            if is_curled { 5 } else { strips.min(2) },
            skins.under,
            None,
        );
        for (side, skin) in Side::BOTH.into_iter().zip(skins.rails) {
            self.edge(pair, side, skin, skins.trim);
        }
        for (section, facing) in [(from, -1.0), (to, 1.0)]
            .into_iter()
            .zip(ends)
            .filter(|(_, ends)| *ends)
            .map(|(end, _)| end)
        {
            let mut corners = [left, right, under[0], under[1]].map(|spot| spot.on(section).0);
            if facing < 0.0 {
                corners.reverse();
            }
            self.polygons.push(Polygon::projected(corners, skins.trim));
            self.triangles
                .extend(Triangle::pair(corners, Material::Concrete));
        }
        let [a, b, c, d] = [
            (under[1], from),
            (under[0], from),
            (under[0], to),
            (under[1], to),
        ]
        .map(|(spot, at)| spot.on(at).0);
        self.outlines.extend([[a, b, c, d], [d, c, b, a]]);
    }

    /// One side of the road: a rail if it has one, and the skirt below.
    fn edge(&mut self, pair: [&Section; 2], side: Side, rail: Skin, trim: Skin) {
        let spot = |out: f64, up: f64| Spot(side.sign(), side.sign() * out, up);
        let mut face = |inner: Spot, outer: Spot, skin| {
            self.sheet(
                pair,
                if side == Side::Right {
                    [inner, outer]
                } else {
                    [outer, inner]
                },
                1,
                skin,
                None,
            );
        };
        if pair[0].style.rails.on(side) {
            face(spot(0.0, 0.0), spot(0.0, RAIL_HEIGHT), rail);
            face(spot(0.0, RAIL_HEIGHT), spot(RAIL_WIDTH, RAIL_HEIGHT), trim);
            face(
                spot(RAIL_WIDTH, RAIL_HEIGHT),
                spot(RAIL_WIDTH, -THICKNESS),
                trim,
            );
        } else {
            face(spot(0.0, 0.0), spot(0.0, -THICKNESS), trim);
        }
    }

    /// The surface between two spots, left to right from its front. One that is driven on has a material.
    fn sheet(
        &mut self,
        [from, to]: [&Section; 2],
        [left, right]: [Spot; 2],
        strips: u32,
        skin: Skin,
        driven: Option<Material>,
    ) {
        for strip in 0..strips {
            let [a, b] = [strip, strip + 1].map(|edge| f64::from(edge) / f64::from(strips));
            let places = [(a, from), (b, from), (b, to), (a, to)];
            let points = places.map(|(across, section)| left.towards(right, across).on(section));
            let corners = points.map(|(point, _)| point);
            let uv = places.map(|(across, section)| {
                Vec2::new(
                    0.002 + 0.996 * across as f32,
                    -section.metres as f32 / skin.metres[1],
                )
            });
            if corners.iter().all(|corner| corner.y == 0.0) && area_vector(&corners).y <= 0.0 {
                continue;
            }
            // A texture is fitted to three corners, which is not enough where the road widens.
            let widens = driven.is_some() && from.half_width != to.half_width;
            for part in if widens {
                &[[0, 1, 2, 2], [0, 2, 3, 3]]
            } else {
                flat_parts(&corners)
            } {
                let polygon = Polygon::mapped(
                    part.map(|i| corners[i]),
                    skin,
                    [0, 1, 2].map(|i| uv[part[i]]),
                );
                self.polygons.push(Polygon {
                    plain: skin.stripe.filter(|_| from.index.is_multiple_of(2)),
                    ..polygon
                });
            }
            for half in [[0, 1, 2], [0, 2, 3]] {
                let smooth = driven.map(|_| half.map(|i| points[i].1));
                self.triangles.extend(Triangle::new(
                    half.map(|i| corners[i]),
                    smooth,
                    driven.unwrap_or_default(),
                ));
            }
        }
    }
}
