//! Bakes the highway's sprites, by drawing a model with the polygon renderer and run-length encoding the picture.
//!
//! A model is baked at powers of two of pixels to a metre, like mip levels, and each is scaled from there.

use bevy::math::{DQuat, DVec3, Mat3, Vec2, Vec3};
use fearless_simd::Level;

use super::{palette, sprite::RunLengthSprite};
use crate::{
    content::image::Image,
    render::{
        PostProcess, Quality, Target,
        bounding_box::bounding_box,
        car::{FrontFace, for_each_front_face, sprite_pose},
        polygon::{DynamicGeometry, Perspective, PolygonRenderer},
        sprite_cache::{BakedSprite, SpriteCache, SpriteId, SpriteKey},
    },
    scene::{camera::Camera, car::CarLook, highway::ThemeBlend},
    world::{
        highway::Highway, light::Light, mesh::Face, model::Model, polygon_world::PolygonWorld,
    },
};

/// The least and the most pixels that a model's longest side is baked to.
const MIN_MODEL_PIXELS: f32 = 40.0;
const MAX_MODEL_PIXELS: f32 = 900.0;
/// Perspective can make a sprite larger than that. It is cut off here.
const MAX_SPRITE_PIXELS: f32 = 4096.0;
/// The polygon renderer's depths are finest over a certain range, so the whole scene is scaled to this distance.
const CAMERA_METRES: f32 = 10.0;

/// Its angles are in degrees.
pub type HighwayKey = SpriteKey<HighwayVariant>;

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct HighwayVariant {
    pub light: LightBlend,
    /// How far above it the viewer is, in degrees.
    pub elevation: i8,
    /// The front wheels' angle, in degrees.
    pub steer: i8,
    pub is_braking: bool,
    pub is_mirrored: bool,
    /// It is seen from as close as a car is, in strong perspective.
    pub is_close_up: bool,
    /// It has 2 to this power of pixels to a metre. [`HighwaySprites::get_or_bake`] chooses it.
    pub scale_exponent: i8,
}

/// A light that is part of the way from one stage's to another's.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct LightBlend {
    stages: [u8; 2],
    step: u8,
}

impl LightBlend {
    /// Each step needs its own sprites, so there are few.
    const STEPS: f32 = 8.0;

    pub fn of(blend: ThemeBlend) -> Self {
        Self {
            stages: blend.stages.map(|stage| stage as u8),
            step: (blend.share * Self::STEPS).round() as u8,
        }
    }

    pub fn of_stage(stage: usize) -> Self {
        Self {
            stages: [stage as u8; 2],
            step: 0,
        }
    }

    fn light(self, highway: &Highway) -> Light {
        let themes = self
            .stages
            .map(|stage| &highway.stages[usize::from(stage)].setting.theme);
        palette::light(themes, f32::from(self.step) / Self::STEPS)
    }
}

impl BakedSprite for RunLengthSprite {
    type World = Highway;
    /// Whether textures are on.
    type Settings = bool;
    type Variant = HighwayVariant;

    const MAX_CACHE_BYTES: usize = 64 << 20;

    fn bytes(&self) -> usize {
        self.heap_bytes()
    }
}

#[derive(Default)]
pub struct HighwaySprites {
    pub cache: SpriteCache<RunLengthSprite>,
    baker: Baker,
}

impl HighwaySprites {
    /// Finds the sprite that suits being drawn at so many pixels to a metre.
    pub fn get_or_bake(
        &mut self,
        highway: &Highway,
        mut key: HighwayKey,
        pixels_per_metre: f32,
    ) -> SpriteId {
        const MANTISSA_BITS: u32 = f32::MANTISSA_DIGITS - 1;
        const EXPONENT_BIAS: i32 = 127;
        let model = &highway.models[key.model as usize];
        let longest_side = (model.max - model.min).max_element().max(0.01);
        // This is rounded down to a power of two, so a sprite is then drawn at 0.6 to 1.2 times its size.
        let wanted_scale = (pixels_per_metre * 1.7).clamp(
            2.0 * MIN_MODEL_PIXELS / longest_side,
            MAX_MODEL_PIXELS / longest_side,
        );
        let biased_exponent = wanted_scale.to_bits() >> MANTISSA_BITS;
        let baked_scale = f32::from_bits(biased_exponent << MANTISSA_BITS);
        key.variant.scale_exponent = (biased_exponent as i32 - EXPONENT_BIAS) as i8;

        let has_textures = self.cache.settings();
        self.cache.get_or_bake(key, || {
            self.baker
                .bake(highway, model, key, baked_scale, has_textures)
        })
    }
}

/// Holds buffers that are reused from sprite to sprite.
#[derive(Default)]
struct Baker {
    renderer: PolygonRenderer,
    geometry: DynamicGeometry,
    picture: Image,
}

impl Baker {
    fn bake(
        &mut self,
        highway: &Highway,
        model: &Model,
        key: HighwayKey,
        pixels_per_metre: f32,
        has_textures: bool,
    ) -> RunLengthSprite {
        // The camera looks at the model's origin.
        let radius = model.max.abs().max(model.min.abs()).length().max(0.01);
        let distance = if key.variant.is_close_up {
            (2.2 * radius).max(8.0)
        } else {
            9.0 * radius
        };
        let elevation = f64::from(key.variant.elevation).to_radians();
        let forward = DQuat::from_rotation_x(-elevation) * DVec3::NEG_Z;
        let eye = (-forward * f64::from(distance)).as_vec3();
        self.pose(highway, model, key, eye, CAMERA_METRES / distance);
        let camera = Camera::looking(-forward * f64::from(CAMERA_METRES), forward, DVec3::Y, 1.0);

        // The picture is cut to fit the model and its origin, with a clear border. Here y is up.
        let project = |point: Vec3| {
            Vec2::new(camera.right().dot(point), camera.up.dot(point))
                / camera.forward.dot(point - camera.position)
        };
        let corners = self.geometry.faces.iter().flat_map(|face| face.corners);
        let bounds = bounding_box(corners.map(project)).union_point(Vec2::ZERO);
        let focal = pixels_per_metre * distance;
        let size = (bounds.size() * focal + 3.0).min(Vec2::splat(MAX_SPRITE_PIXELS));
        let origin = Vec2::new(1.0 - bounds.min.x * focal, 1.0 + bounds.max.y * focal).round();

        let frame = self.picture.resized(size.as_ivec2());
        let perspective = Perspective::new(&camera, focal, origin - 0.5, frame.width, frame.height);
        // A sprite has all its colours, and is never probed or timed by stage.
        let target = Target {
            quality: Quality::Classic,
            frame,
            textures: has_textures,
            centre: 0.5,
            level: Level::new(),
            post_process: PostProcess {
                quantiser: &Default::default(),
                stopwatch: &Default::default(),
            },
        };
        self.renderer
            .draw_through(&highway.studio, &self.geometry, perspective, target);
        RunLengthSprite::new(
            &self.picture,
            PolygonWorld::NOTHING,
            origin,
            pixels_per_metre,
        )
    }

    /// Lists the model's lit faces as they are seen from `eye`, and then scales them by `scale`.
    fn pose(&mut self, highway: &Highway, model: &Model, key: HighwayKey, eye: Vec3, scale: f32) {
        let radians = |degrees: i16| f64::from(degrees).to_radians();
        let look = CarLook {
            steer: radians(key.variant.steer.into()),
            braking: key.variant.is_braking,
            ..sprite_pose(radians(key.yaw), radians(key.pitch), radians(key.roll))
        };
        let light = key.variant.light.light(highway);
        let mirror = Vec3::new(if key.variant.is_mirrored { -1.0 } else { 1.0 }, 1.0, 1.0);

        self.geometry.clear();
        for_each_front_face(model, &look, eye, |face| {
            // Mirroring comes before lighting, so that the sun stays on the same side.
            let face = FrontFace {
                polygon: face
                    .polygon
                    .moved(Mat3::from_diagonal(mirror * scale), Vec3::ZERO),
                normal: face.normal * mirror,
                sight: face.sight * mirror,
            };
            let colour = face.colour(&look, &light);
            self.geometry.faces.push(Face::new(
                &face.polygon,
                face.normal,
                colour,
                &highway.studio.textures,
            ));
        });
    }
}
