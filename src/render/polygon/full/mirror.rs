//! Reflections, looked up by direction in small pictures that are drawn as the classic one is.
//!
//! The floor reflects the whole world, as a camera that is mirrored in it sees that. Any other surface reflects only the
//! sky and the skyline, which are the same from everywhere.

use bevy::math::{IVec2, Vec2, Vec3};
use fearless_simd::{Level, prelude::*};

use super::{channels::ONE, filtering::Taps};
use crate::{
    content::image::Image,
    render::{
        PostProcess, Quality, Target,
        lanes::{
            Floats, round_to_whole, truncate,
            vectors::{Vectors, dot, dot_each, saturate, splat_vector, to_floats},
        },
        polygon::{
            Perspective,
            band::{self, FaceSetup},
            draw_list::{Content, DrawList, Pass, VisibleChunk},
        },
    },
    scene::camera::Camera,
    world::{
        mesh::{DepthLayer, Face},
        texture::Texture,
    },
};

/// The frame is this many times as wide and high as a picture.
const SHRINK: f32 = 3.0;
/// A level face that is lower than this reflects as the floor does.
const FLOOR_METRES: f32 = 0.1;
/// The share of its reflection that a surface has when it is seen head on. At a glancing angle it has all of it.
const HEAD_ON_SHARE: f32 = 0.25;

/// A wave on water.
struct Wave {
    /// In cycles a metre, east and south.
    frequency: Vec2,
    cycles_per_second: f32,
    /// The steepest that it tilts the surface.
    slope: f32,
}

const WAVES: [Wave; 3] = [
    Wave {
        frequency: Vec2::new(0.061, 0.043),
        cycles_per_second: 0.31,
        slope: 0.012,
    },
    Wave {
        frequency: Vec2::new(-0.11, 0.17),
        cycles_per_second: 0.47,
        slope: 0.014,
    },
    Wave {
        frequency: Vec2::new(0.37, -0.13),
        cycles_per_second: 0.73,
        slope: 0.012,
    },
];

/// How a surface reflects.
#[derive(Clone, Copy)]
pub struct Reflection {
    strength: f32,
    is_on_floor: bool,
    has_waves: bool,
}

impl Reflection {
    /// What flows and reflects is water.
    #[inline(always)]
    pub fn of(face: &Face, texture: &Texture) -> Option<Self> {
        (texture.reflection > 0.0).then(|| Self {
            strength: texture.reflection,
            is_on_floor: face.normal.y > 0.999 && face.corners[0].y < FLOOR_METRES,
            has_waves: texture.flow != [0.0; 2],
        })
    }

    /// A face's normals at sixteen points. A wave dies out where it is no longer than two rows of pixels.
    #[inline(always)]
    pub fn normals<S: Simd>(
        self,
        simd: S,
        normal: Vec3,
        [x, _, z]: Vectors<S>,
        row_metres: Floats<S>,
        seconds: f32,
    ) -> Vectors<S> {
        let mut normals = splat_vector(simd, normal);
        if !self.has_waves {
            return normals;
        }
        for wave in &WAVES {
            let (direction, frequency) = wave.frequency.normalize_and_length();
            let start = (wave.cycles_per_second * seconds).fract();
            let cycles = x * wave.frequency.x + z * wave.frequency.y + start;
            // Two parabolas stand in for a sine.
            let phase = cycles - round_to_whole(cycles);
            let sine = phase * (phase.abs() * -16.0 + 8.0);
            let tilt = sine * saturate(row_metres * (-2.0 * frequency) + 1.0) * wave.slope;
            normals[0] += tilt * direction.x;
            normals[2] += tilt * direction.y;
        }
        normals
    }
}

#[derive(Default)]
pub struct Mirrors {
    floor: Mirror,
    backdrop: Mirror,
}

#[derive(Default)]
struct Mirror {
    list: DrawList<FaceSetup>,
    picture: Image,
    /// `None` if the picture has not been drawn for this frame.
    perspective: Option<Perspective>,
}

impl Mirrors {
    /// Draws those of the pictures that these chunks, or the floor, may need.
    pub fn draw(&mut self, level: Level, pass: &Pass, chunks: &[VisibleChunk]) {
        let world = pass.world;
        let reflects = |face: &Face| {
            let texture = face
                .texture
                .map(|index| &world.textures[usize::from(index)]);
            texture.is_some_and(|texture| texture.reflection > 0.0)
        };
        let patches = chunks
            .iter()
            .filter(|chunk| chunk.layer == DepthLayer::Patch);
        let mut patch_faces = patches.filter_map(|patch| pass.chunk(patch.index)?.faces.first());

        self.floor.perspective = None;
        self.backdrop.perspective = None;
        let eye = pass.perspective.eye;
        if reflects(&world.floor[0]) || patch_faces.any(reflects) {
            let below = eye.with_y(-eye.y);
            self.floor.draw(level, pass, below, Content::Reflection);
        }
        if world.has_raised_mirrors {
            self.backdrop.draw(level, pass, eye, Content::Backdrop);
        }
    }

    /// The colours that sixteen rays meet once they have bounced off a surface, and the share of its own that each
    /// replaces, by Schlick's approximation.
    #[inline(always)]
    pub fn look_up<S: Simd>(
        &self,
        simd: S,
        reflection: Reflection,
        rays: Vectors<S>,
        normals: Vectors<S>,
    ) -> (Vectors<S>, Floats<S>) {
        let mirror = if reflection.is_on_floor && self.floor.perspective.is_some() {
            &self.floor
        } else {
            &self.backdrop
        };
        let Some(perspective) = &mirror.perspective else {
            return (splat_vector(simd, Vec3::ZERO), Floats::splat(simd, 0.0));
        };

        let inward = dot_each(rays, normals);
        let mut bounced = rays;
        for (part, normal) in bounced.iter_mut().zip(normals) {
            *part -= normal * (inward * 2.0);
        }
        let glancing = saturate(inward / dot_each(rays, rays).sqrt() + 1.0);
        let fresnel = glancing * glancing * glancing * (1.0 - HEAD_ON_SHARE) + HEAD_ON_SHARE;
        (
            mirror.sample(simd, perspective, bounced),
            fresnel * reflection.strength,
        )
    }
}

impl Mirror {
    /// Draws from `eye`, with the pass's camera mirrored in a level plane.
    fn draw(&mut self, level: Level, pass: &Pass, eye: Vec3, content: Content) {
        let seen = &pass.perspective;
        let flipped = |vector: Vec3| vector.with_y(-vector.y);
        let camera = Camera {
            position: eye,
            forward: flipped(seen.forward()),
            // Turning the picture upside down keeps faces anticlockwise.
            up: flipped(seen.to_ray.y_axis * seen.focal),
            spread: 1.0,
        };
        let size = Vec2::new(seen.width as f32, seen.height as f32) / SHRINK;
        let frame = self.picture.resized(size.as_ivec2() + IVec2::splat(2));
        let middle = (seen.to_homogeneous * seen.forward()).truncate() / SHRINK;
        let middle = Vec2::new(middle.x + 0.5, frame.height as f32 - 1.5 - middle.y);
        let focal = seen.focal / SHRINK;
        let perspective = Perspective::new(&camera, focal, middle, frame.width, frame.height);

        let target = Target {
            frame,
            quality: Quality::Classic,
            textures: true,
            level,
            centre: 0.5,
            post_process: PostProcess {
                quantiser: &Default::default(),
                stopwatch: &Default::default(),
            },
        };
        let pass = Pass {
            perspective,
            content,
            ..*pass
        };
        band::draw(&mut self.list, pass, target);
        self.perspective = Some(perspective);
    }

    /// A direction that is outside the picture takes the nearest colour on its edge.
    #[inline(always)]
    fn sample<S: Simd>(&self, simd: S, perspective: &Perspective, rays: Vectors<S>) -> Vectors<S> {
        let to_homogeneous = perspective.to_homogeneous;
        let inverse_depth = dot(rays, to_homogeneous.row(2)).max(1e-3).recip();
        let mut place = [inverse_depth; 2];
        let sides = [perspective.width, perspective.height];
        for (axis, at) in place.iter_mut().enumerate() {
            let pixel = dot(rays, to_homogeneous.row(axis)) * inverse_depth;
            *at = pixel.max(0.0).min(sides[axis] as f32 - 1.01);
        }

        let [x, y] = place;
        let pixels: &[u32] = &self.picture.pixels;
        let indices = truncate(y) * perspective.width as u32 + truncate(x);
        let weights = [(x - x.floor()) * ONE, (y - y.floor()) * ONE];
        let mut taps = Taps::default();
        taps.aim(indices, weights, pixels.len() - perspective.width);
        taps.fetch(pixels, perspective.width);
        let colours = taps.blend(simd).pack();
        [
            to_floats(colours & 0xff),
            to_floats(colours >> 8 & 0xff),
            to_floats(colours >> 16 & 0xff),
        ]
    }
}
