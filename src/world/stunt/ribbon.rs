//! Extrudes a road's profile along its sections: a deck, kerbs, rails and an underside.

use bevy::math::{DVec3, Vec2, Vec3};

use super::{
    bins::cells_covered,
    collision::Triangle,
    turtle::{Section, Style},
};
use crate::{
    content::{
        Result, Side,
        budget::{Budget, Charge, Item},
        stunt::block::Material,
    },
    world::{
        asset_cache::{AssetCache, TextureRef},
        mesh::{DepthLayer, LowDetail, Polygon, TWO_TRIANGLES, area_vector, flat_parts},
        polygon_world::PolygonWorldBuilder,
    },
};

const KERB_METRES: f64 = 1.0;
pub const RAIL_HEIGHT: f64 = 1.0;
pub const RAIL_WIDTH: f64 = 0.4;
pub const THICKNESS: f64 = 0.7;
/// How many segments are culled together, as one chunk.
const CHUNK_SEGMENTS: usize = 12;
/// How many segments become one at the distant level of detail.
const DISTANT_SEGMENTS: usize = 3;
/// A deck that twists by more radians a metre than this is cut into strips.
const MAX_FLAT_TWIST: f64 = 0.004;
/// The quads of a segment's two kerbs, and three for each rail.
const EDGE_QUADS: u32 = 8;

/// Charges for the polygons and collision triangles that [`build`] will make of some sections.
pub fn charge(budget: &Budget, sections: &[Section]) -> Charge {
    for [from, to] in sections.array_windows() {
        if from.style.surface.is_none() {
            continue;
        }
        let strips = Strips::between(from, to);
        let quads = f64::from(strips.deck + strips.underside + EDGE_QUADS);
        // The distant version, the shadows and quads that are not flat about double the faces.
        budget.charge(
            Item::Face,
            2.0 * (quads + f64::from(widening_slices(from, to))),
        )?;
        budget.charge(Item::CollisionTriangle, 2.0 * quads)?;

        // The deck and underside each cover the segment's box twice. A narrow triangle takes a few cells.
        let [a, b] = Side::BOTH.map(|side| from.edge(side));
        let [c, d] = Side::BOTH.map(|side| to.edge(side));
        let entries = 4.0 * cells_covered([a, b, c, d]) + 4.0 * quads;
        budget.charge(Item::BroadPhaseEntry, entries)?;
    }
    Ok(())
}

/// Asks for the textures that [`build`] will use, so that they are charged for.
pub fn request_textures(assets: &mut AssetCache, sections: &[Section]) -> Result<()> {
    for run in sections[..sections.len() - 1].chunk_by(|a, b| a.style == b.style) {
        if let Some(material) = run[0].style.surface {
            RoadTextures::load(assets, material, &run[0].style)?;
        }
    }
    Ok(())
}

/// Adds a road's polygons to the world, and its collision triangles to `triangles`.
pub fn build(
    builder: &mut PolygonWorldBuilder,
    sections: &[Section],
    triangles: &mut Vec<Triangle>,
) -> Result<()> {
    for first in (0..sections.len() - 1).step_by(CHUNK_SEGMENTS) {
        let last = (first + CHUNK_SEGMENTS).min(sections.len() - 1);
        let mut near = RoadMesh::default();
        let mut distant = RoadMesh::default();
        let mut distant_error = 0.0_f64;
        let mut distant_start = first;

        for index in first..last {
            let from = &sections[index];
            let to = &sections[index + 1];
            let Some(material) = from.style.surface else {
                distant_start = index + 1;
                continue;
            };
            let segment = Segment {
                from,
                to,
                material,
                textures: &RoadTextures::load(&mut builder.assets, material, &from.style)?,
                starts_road: index == 0 || sections[index - 1].style.surface.is_none(),
                ends_road: index + 2 == sections.len() || to.style.surface.is_none(),
            };
            near.add_segment(&segment);

            let merged = &sections[distant_start..=index + 1];
            if index + 1 == last || merged.len() > DISTANT_SEGMENTS || to.style != from.style {
                distant.add_segment(&Segment {
                    from: &merged[0],
                    ..segment
                });
                distant_error = distant_error.max(chord_error(merged));
                distant_start = index + 1;
            }
        }

        triangles.append(&mut near.triangles);
        builder.cast_shadows(distant.shadow_casters);
        let near_faces = builder.lit_faces(near.polygons);
        let distant_faces = builder.lit_faces(distant.polygons);
        builder.add_faces(
            DepthLayer::Solid,
            near_faces,
            Some(LowDetail {
                faces: distant_faces,
                error_metres: distant_error as f32,
            }),
        );
    }
    Ok(())
}

/// How far the edges of a run of sections stray from straight lines between its ends.
fn chord_error(run: &[Section]) -> f64 {
    let mut error = 0.0_f64;
    for side in Side::BOTH {
        let start = run[0].edge(side);
        let chord = (run[run.len() - 1].edge(side) - start).normalize_or_zero();
        for section in run {
            let off_chord = (section.edge(side) - start).reject_from_normalized(chord);
            error = error.max(off_chord.length());
        }
    }
    error
}

struct RoadTextures {
    deck: TextureRef,
    kerb: TextureRef,
    /// The inner faces of the left and right rails.
    rails: [TextureRef; 2],
    trim: TextureRef,
    underside: TextureRef,
}

impl RoadTextures {
    fn load(assets: &mut AssetCache, material: Material, style: &Style) -> Result<Self> {
        let mut rail = |side| {
            let is_outside_of_turn = style.turning.is_some_and(|turn| turn != side);
            assets.stock(if is_outside_of_turn {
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
            underside: assets.stock("underside")?,
        })
    }
}

/// The road from one section to another.
#[derive(Clone, Copy)]
struct Segment<'a> {
    from: &'a Section,
    to: &'a Section,
    material: Material,
    textures: &'a RoadTextures,
    /// There is no road before it, so that end needs a cap.
    starts_road: bool,
    ends_road: bool,
}

/// How many strips a segment's wide surfaces are cut into, so that they follow its curl or twist.
struct Strips {
    deck: u32,
    underside: u32,
}

impl Strips {
    fn between(from: &Section, to: &Section) -> Self {
        let is_curled = from.curl.max(to.curl) > 0.0;
        let is_twisted = from.twist.abs().max(to.twist.abs()) > MAX_FLAT_TWIST;
        let deck = if is_curled {
            10
        } else if is_twisted {
            4
        } else {
            1
        };
        Self {
            deck,
            underside: deck.div_ceil(2),
        }
    }
}

/// A point of the road's profile, which follows the road's width.
#[derive(Clone, Copy)]
struct ProfilePoint {
    /// From -1 at the left edge to 1 at the right.
    share: f64,
    /// Metres further to the right.
    right: f64,
    /// Metres above the surface.
    up: f64,
}

/// A corner of a quad.
#[derive(Clone, Copy)]
struct Vertex {
    position: Vec3,
    /// Of the curved surface that the quad stands for.
    normal: DVec3,
}

impl ProfilePoint {
    /// So many metres outside one edge of the road, and above it.
    fn beside(side: Side, out: f64, up: f64) -> Self {
        Self {
            share: side.sign(),
            right: side.sign() * out,
            up,
        }
    }

    fn lerp(self, other: Self, t: f64) -> Self {
        Self {
            share: self.share + (other.share - self.share) * t,
            right: self.right + (other.right - self.right) * t,
            up: self.up + (other.up - self.up) * t,
        }
    }

    /// Nothing reaches under the floor.
    fn on(self, section: &Section) -> Vertex {
        let across = self.share * section.half_width + self.right;
        let (point, normal) = section.point(across, self.up);
        Vertex {
            position: point.with_y(point.y.max(0.0)).as_vec3(),
            normal,
        }
    }
}

#[derive(Default)]
struct RoadMesh {
    polygons: Vec<Polygon>,
    triangles: Vec<Triangle>,
    /// Simpler quads that cast the same shadow.
    shadow_casters: Vec<[Vec3; 4]>,
}

/// What a car does on a part of the profile.
#[derive(Clone, Copy, PartialEq)]
enum Contact {
    /// It has the road's material, and smooth normals.
    Driven,
    Bumped,
}

impl RoadMesh {
    fn add_segment(&mut self, segment: &Segment) {
        let Segment {
            from, to, textures, ..
        } = *segment;
        let strips = Strips::between(from, to);
        let [left, right] = Side::BOTH.map(|side| ProfilePoint::beside(side, 0.0, 0.0));
        let deck @ [deck_left, deck_right] =
            Side::BOTH.map(|side| ProfilePoint::beside(side, -KERB_METRES, 0.0));
        let [under_left, under_right] = Side::BOTH.map(|side| {
            let has_rail = from.style.rails.on(side);
            ProfilePoint::beside(side, if has_rail { RAIL_WIDTH } else { 0.0 }, -THICKNESS)
        });

        self.extrude(segment, deck, strips.deck, textures.deck, Contact::Driven);
        for kerb in [[left, deck_left], [deck_right, right]] {
            self.extrude(segment, kerb, 1, textures.kerb, Contact::Driven);
        }
        self.extrude(
            segment,
            [under_right, under_left],
            strips.underside,
            textures.underside,
            Contact::Bumped,
        );
        for side in Side::BOTH {
            self.add_side(segment, side);
        }

        if segment.starts_road {
            self.add_cap(from, [under_left, under_right, right, left], textures.trim);
        }
        if segment.ends_road {
            self.add_cap(to, [left, right, under_right, under_left], textures.trim);
        }

        let [a, b] = [under_left, under_right].map(|point| point.on(from).position);
        let [c, d] = [under_right, under_left].map(|point| point.on(to).position);
        self.shadow_casters.extend([[a, b, c, d], [d, c, b, a]]);
    }

    /// Closes an end of the road.
    fn add_cap(&mut self, section: &Section, outline: [ProfilePoint; 4], texture: TextureRef) {
        let corners = outline.map(|point| point.on(section).position);
        self.polygons.push(Polygon::projected(corners, texture));
        self.triangles
            .extend(Triangle::pair(corners, Material::Concrete));
    }

    /// One side of the road: a rail if it has one, and the skirt below.
    fn add_side(&mut self, segment: &Segment, side: Side) {
        let point = |out: f64, up: f64| ProfilePoint::beside(side, out, up);
        let mut add_face = |inner: ProfilePoint, outer: ProfilePoint, texture| {
            let line = match side {
                Side::Left => [outer, inner],
                Side::Right => [inner, outer],
            };
            self.extrude(segment, line, 1, texture, Contact::Bumped);
        };

        let trim = segment.textures.trim;
        let edge = point(0.0, 0.0);
        if segment.from.style.rails.on(side) {
            let inner_top = point(0.0, RAIL_HEIGHT);
            let outer_top = point(RAIL_WIDTH, RAIL_HEIGHT);
            add_face(edge, inner_top, segment.textures.rails[side as usize]);
            add_face(inner_top, outer_top, trim);
            add_face(outer_top, point(RAIL_WIDTH, -THICKNESS), trim);
        } else {
            add_face(edge, point(0.0, -THICKNESS), trim);
        }
    }

    /// Sweeps a line of the profile along a segment. Seen from its front, the line runs left to right.
    fn extrude(
        &mut self,
        segment: &Segment,
        [left, right]: [ProfilePoint; 2],
        strips: u32,
        texture: TextureRef,
        contact: Contact,
    ) {
        let Segment { from, to, .. } = *segment;
        for strip in 0..strips {
            let [a, b] = [strip, strip + 1].map(|edge| f64::from(edge) / f64::from(strips));
            let places = [(a, from), (b, from), (b, to), (a, to)];
            let vertices = places.map(|(across, section)| left.lerp(right, across).on(section));
            let corners = vertices.map(|vertex| vertex.position);
            let is_on_floor = corners.iter().all(|corner| corner.y == 0.0);
            if is_on_floor && area_vector(&corners).y <= 0.0 {
                continue;
            }

            // A texture is fitted to three corners, which is not enough where the road widens.
            let widens = contact == Contact::Driven && from.half_width != to.half_width;
            let slices = if widens {
                widening_slices(from, to).div_ceil(strips)
            } else {
                1
            };
            for slice in 0..slices {
                let across = [slice, slice + 1]
                    .map(|edge| a + (b - a) * f64::from(edge) / f64::from(slices));
                self.add_slice(segment, [left, right], across, texture, widens);
            }

            for half in [[0, 1, 2], [0, 2, 3]] {
                let points = half.map(|i| corners[i]);
                let triangle = match contact {
                    Contact::Driven => {
                        let normals = half.map(|i| vertices[i].normal);
                        Triangle::new(points, Some(normals), segment.material)
                    }
                    Contact::Bumped => Triangle::new(points, None, Material::default()),
                };
                self.triangles.extend(triangle);
            }
        }
    }

    /// The polygons of a swept line, between two shares of the way across it.
    fn add_slice(
        &mut self,
        &Segment { from, to, .. }: &Segment,
        [left, right]: [ProfilePoint; 2],
        [a, b]: [f64; 2],
        texture: TextureRef,
        widens: bool,
    ) {
        let places = [(a, from), (b, from), (b, to), (a, to)];
        let corners = places.map(|(across, section)| left.lerp(right, across).on(section).position);
        // The texture is inset a little, so that its far edge does not wrap into view.
        let uv = places.map(|(across, section)| {
            let along = -section.metres as f32 / texture.metres[1];
            Vec2::new(0.002 + 0.996 * across as f32, along)
        });
        let parts = if widens {
            TWO_TRIANGLES
        } else {
            flat_parts(&corners)
        };
        for part in parts {
            let part_uv = [0, 1, 2].map(|i| uv[part[i]]);
            self.polygons.push(Polygon {
                plain: texture.stripe.filter(|_| from.index.is_multiple_of(2)),
                ..Polygon::mapped(part.map(|i| corners[i]), texture, part_uv)
            });
        }
    }
}

/// How many slices a deck needs for its lane marks to run straight. A mark kinks at each diagonal, by a quarter of
/// what its slice widens.
fn widening_slices(from: &Section, to: &Section) -> u32 {
    const MAX_WIDENING_METRES: f64 = 0.04;
    const MAX_SLICES: f64 = 12.0;
    let widening = 2.0 * (to.half_width - from.half_width).abs();
    (widening / MAX_WIDENING_METRES).ceil().min(MAX_SLICES) as u32
}
