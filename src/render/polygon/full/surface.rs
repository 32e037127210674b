//! Works out once a frame how to colour each face: all over at once if it is plain and small, or else pixel by pixel.

use arrayvec::ArrayVec;
use bevy::math::Vec3;
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::{
    Frame, channels::Channels, light_sources::Influences, lighting::graded, mirror::Reflection,
};
use crate::{
    content::Colour,
    render::{
        lanes::{
            Floats, LANES, LaneBlock,
            vectors::{dot, minus},
        },
        polygon::{
            Perspective,
            bounds::Vec3Packet,
            draw_list::{ChunkSetup, Pass, VisibleChunk},
            perspective::{NEAR_METRES, ScreenPlane},
            setup::{PolygonSetup, set_up_each},
            shading::uv_over_depth,
        },
    },
    world::mesh::{DepthLayer, Face},
};

/// A plain face takes one colour if its bounds are narrower than this share of the focal length, both ways.
const MAX_FLAT_SHARE: f32 = 0.04;
/// So does one whose area is less than this, in square metres, however near it is.
const MAX_FLAT_AREA: f32 = 1.0;
/// A level face that a car may stand on, such as a slice of a turntable, must be smaller, or it would show in the
/// car's shadow.
const MAX_FLAT_FLOOR_SHARE: f32 = 0.015;
const LEVEL_COSINE: f32 = 0.95;
/// A face of one colour is lit at its middle, by shadows that are at least this soft.
const FLAT_BLUR_METRES: f32 = 0.2;
const FLAT_BLUR_PER_METRE: f32 = 0.004;
/// The floor is taken to end here, so that no depth is infinite.
const FLOOR_END_METRES: f32 = 1e5;

/// A front face, projected and ready to rasterise.
pub struct SampledFace {
    pub polygon: PolygonSetup,
    /// Its colour, with its glow in the top byte. It stands in for a surface in a tile that has too many.
    pub colour: u32,
    pub surface: Option<Surface>,
}

/// What is shaded pixel by pixel.
#[derive(Clone, Copy)]
pub struct Surface {
    pub inverse_depth: ScreenPlane,
    /// The least and the greatest. Points beyond the face's edge are kept to it.
    pub inverse_depth_range: [f32; 2],
    pub normal: Vec3,
    /// Multiplies the texture, if there is one.
    pub colour: Colour,
    /// As [`Face::glow`].
    pub glow: u8,
    /// The sky and the skyline take no light, fog or bloom.
    pub is_backdrop: bool,
    pub texture: Option<Mapping>,
    pub reflection: Option<Reflection>,
}

#[derive(Clone, Copy)]
pub struct Mapping {
    pub texture: u16,
    /// The texture coordinates, in texels across and down, each divided by the depth.
    pub uv_over_depth: [ScreenPlane; 2],
}

impl Surface {
    pub fn of_floor(pass: &Pass, has_textures: bool) -> Self {
        let perspective = &pass.perspective;
        let inverse_depth = perspective.floor_inverse_depth();
        Self {
            inverse_depth_range: [1.0 / FLOOR_END_METRES, 1.0 / NEAR_METRES],
            ..Self::new(
                pass,
                &pass.world.floor[0],
                inverse_depth,
                perspective,
                has_textures,
            )
        }
    }

    /// The caller fills in its range of depths.
    #[inline(always)]
    fn new(
        pass: &Pass,
        face: &Face,
        inverse_depth: ScreenPlane,
        perspective: &Perspective,
        has_textures: bool,
    ) -> Self {
        let mut surface = Self {
            inverse_depth,
            inverse_depth_range: [0.0; 2],
            normal: face.normal,
            colour: face.plain,
            glow: face.glow,
            is_backdrop: false,
            texture: None,
            reflection: None,
        };
        if let Some(index) = face.texture
            && has_textures
        {
            let texture = &pass.world.textures[usize::from(index)];
            let size = texture.size();
            let slide = |axis: usize| (texture.flow[axis] * pass.dynamic.seconds).fract();
            let shift = if texture.flow == [0.0; 2] {
                [0.0; 2]
            } else {
                [-slide(0) * size[0], -slide(1) * size[1]]
            };
            surface.colour = face.light;
            surface.reflection = Reflection::of(face, texture);
            surface.texture = Some(Mapping {
                texture: index,
                uv_over_depth: uv_over_depth(face, inverse_depth, perspective, shift),
            });
        }
        surface
    }
}

#[simd]
pub fn set_up_chunk<S: Simd>(
    simd: S,
    frame: &Frame,
    chunk: &VisibleChunk,
    setup: &mut ChunkSetup<SampledFace>,
) {
    let pass = &frame.pass;
    let perspective = pass.perspective.for_layer(chunk.layer);
    let hides_moving = pass.hides_moving_faces(chunk);
    let is_backdrop = matches!(chunk.layer, DepthLayer::Sky | DepthLayer::Skyline);
    let influences = frame.lighting.sources.influences_on(&chunk.bounds);
    let may_bear_cars = influences.shadows != 0 && pass.chunk(chunk.index).is_some();
    let mut batch = FlatBatch::default();
    set_up_each(
        simd,
        &perspective,
        pass.faces_of(chunk, &mut setup.posed),
        |face| (&face.corners, face.normal_unless_hidden(hides_moving)),
        #[inline(always)]
        |face, polygon| {
            let is_plain = face.texture.is_none() || !frame.has_textures;
            let may_bear_car = may_bear_cars && face.normal.y > LEVEL_COSINE;
            let is_flat =
                is_plain && (is_backdrop || is_small(face, &polygon, &perspective, may_bear_car));
            let mut sampled = SampledFace {
                polygon,
                colour: face.plain.0 & 0xff_ffff,
                surface: None,
            };
            if !is_flat {
                let plane = polygon.inverse_depth;
                sampled.surface = Some(Surface {
                    inverse_depth_range: [polygon.min_inverse_depth, polygon.max_inverse_depth],
                    is_backdrop,
                    ..Surface::new(pass, face, plane, &perspective, frame.has_textures)
                });
            } else if !is_backdrop {
                batch.add(face, setup.faces.len());
            } else if face.texture.is_none() {
                // The sun and the stars.
                sampled.colour |= u32::from(face.glow) << 24;
            }
            setup.bands.push(polygon.rows.bands());
            setup.faces.push(sampled);
            if batch.indices.is_full() {
                batch.light(simd, frame, influences, &mut setup.faces);
            }
        },
    );
    if !batch.indices.is_empty() {
        batch.light(simd, frame, influences, &mut setup.faces);
    }
}

#[inline(always)]
fn is_small(
    face: &Face,
    polygon: &PolygonSetup,
    perspective: &Perspective,
    may_bear_car: bool,
) -> bool {
    let width = polygon.columns.last - polygon.columns.first;
    let height = polygon.rows.last - polygon.rows.first;
    let share = f32::from(width.max(height)) / perspective.focal;
    if may_bear_car {
        return share < MAX_FLAT_FLOOR_SHARE;
    }
    let [a, b, c, d] = face.corners;
    let twice_area = (c - a).cross(d - b).dot(face.normal);
    share < MAX_FLAT_SHARE || twice_area < 2.0 * MAX_FLAT_AREA
}

/// Up to sixteen faces that take one colour each, one to a lane.
#[derive(Default)]
struct FlatBatch {
    /// Into the chunk's setup.
    indices: ArrayVec<usize, LANES>,
    middles: Vec3Packet,
    normals: Vec3Packet,
    colours: LaneBlock,
    glows: [f32; LANES],
}

impl FlatBatch {
    #[inline(always)]
    fn add(&mut self, face: &Face, index: usize) {
        let lane = self.indices.len() % LANES;
        let [a, b, c, d] = face.corners;
        self.indices.push(index);
        self.middles.set(lane, (a + b + c + d) * 0.25);
        self.normals.set(lane, face.normal);
        self.colours.0[lane] = face.plain.0;
        self.glows[lane] = f32::from(face.glow);
    }

    /// Gives the faces their colours, and empties itself.
    #[simd]
    fn light<S: Simd>(
        &mut self,
        simd: S,
        frame: &Frame,
        influences: Influences,
        faces: &mut [SampledFace],
    ) {
        let lighting = &frame.lighting;
        let perspective = &frame.pass.perspective;
        let points = self.middles.load(simd);
        let depths = dot(minus(points, perspective.eye), perspective.forward()).max(0.0);
        let orientations = lighting.orient(self.normals.load(simd));
        let blur_metres = (depths * FLAT_BLUR_PER_METRE).max(FLAT_BLUR_METRES);
        let mut factors = lighting
            .light(simd, points, &orientations, blur_metres, influences)
            .factors;

        let glows = Floats::load_array_ref(simd, &self.glows);
        for factor in &mut factors {
            *factor = glows.simd_gt(0.0).select(Floats::splat(simd, 1.0), *factor);
        }
        let grades = lighting.fogged(factors, glows, depths).packed();
        let colours = graded(
            Channels::unpack(self.colours.load(simd)),
            Channels::unpack(grades.factors),
            Channels::unpack(grades.offsets),
        );
        self.colours.store(colours.pack());
        for (index, colour) in self.indices.drain(..).zip(self.colours.0) {
            faces[index].colour = colour;
        }
    }
}
