//! Bakes the rally's models and their shadows: poses each, lights it, projects it into the plane, and rasterises it.
//!
//! A model that stands only once, or is too large for a sprite, is kept projected, and rasterised a tile at a time.

use std::f64::consts::TAU;

use bevy::math::{DQuat, IRect, IVec2, Vec2, Vec3};
use fearless_simd::{Level, dispatch};

use super::{
    DrawSettings,
    sprite::{HeightSprite, ProjectedFace, Tint},
    tile::TILE_SIZE,
};
use crate::{
    content::{Colour, model::Finish},
    render::{
        bounding_box::bounding_box,
        car::{FrontFace, for_each_front_face, sprite_pose},
        sprite_cache::{BakedSprite, SpriteCache, SpriteId, SpriteKey},
    },
    scene::car::CarLook,
    world::{
        model::Model,
        rally::{Prop, RallyWorld},
    },
};

const MAX_SPRITE_PIXELS: i32 = 2048;
/// The steps of a key's angles in a whole turn, and those of its scale in a scale of 1.
const ANGLE_STEPS: f64 = 96.0;
const SCALE_STEPS: f32 = 64.0;
/// An eye this far off sees with no perspective.
const EYE_METRES: f32 = 1e6;

pub type RallyKey = SpriteKey<RallyVariant>;

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct RallyVariant {
    /// In steps.
    scale: u16,
    /// How far the whole of it leans to the left on a slope, in steps.
    bank: i8,
    /// It is the model's shadow on the ground, with the height of what casts each pixel.
    pub is_shadow: bool,
    /// It has an outline, and is left white where a livery will tint it.
    pub is_car: bool,
    /// As [`Prop::is_unique`].
    is_unique: bool,
}

impl RallyKey {
    /// From a yaw, a pitch and a roll in radians.
    pub fn nearest_to(model: u32, angles: [f64; 3], scale: f32) -> Self {
        let [yaw, pitch, roll] = angles.map(|radians| {
            let steps = (radians / TAU * ANGLE_STEPS).round() as i64;
            steps.rem_euclid(ANGLE_STEPS as i64) as i16
        });
        let variant = RallyVariant {
            scale: (scale * SCALE_STEPS).round() as u16,
            ..RallyVariant::default()
        };
        Self {
            model,
            yaw,
            pitch,
            roll,
            variant,
        }
    }

    /// The same, leaning so many radians to the left, wheels and all.
    pub fn banked(mut self, radians: f64) -> Self {
        self.variant.bank = (radians / TAU * ANGLE_STEPS).round() as i8;
        self
    }

    pub fn of_prop(prop: &Prop) -> Self {
        let mut key = Self::nearest_to(prop.model, [prop.heading, 0.0, 0.0], prop.scale);
        key.variant.is_unique = prop.is_unique;
        key
    }

    /// Shadows ignore roll, and a car's ignores pitch too, so that there are fewer to bake.
    pub fn shadow(mut self) -> Self {
        self.variant.is_shadow = true;
        self.roll = 0;
        self.variant.bank = 0;
        if self.variant.is_car {
            self.pitch = 0;
        }
        self
    }
}

pub enum BakedModel {
    Sprite(HeightSprite),
    Projected(ProjectedModel),
}

impl BakedSprite for BakedModel {
    type World = RallyWorld;
    type Settings = DrawSettings;
    type Variant = RallyVariant;

    const MAX_CACHE_BYTES: usize = 72 << 20;

    fn bytes(&self) -> usize {
        match self {
            Self::Sprite(sprite) => sprite.heap_bytes(),
            Self::Projected(model) => size_of::<ProjectedFace>() * model.faces.capacity(),
        }
    }
}

#[derive(Default)]
pub struct RallySprites {
    pub cache: SpriteCache<BakedModel>,
    depth_buffer: Vec<f32>,
}

/// Where a thread rasterises the part of a projected model that is in one tile.
#[derive(Default)]
pub struct TileSpriteBuffers {
    sprite: HeightSprite,
    depth_buffer: Vec<f32>,
}

impl RallySprites {
    pub fn get_or_bake(&mut self, level: Level, world: &RallyWorld, key: RallyKey) -> SpriteId {
        let settings = self.cache.settings();
        self.cache.get_or_bake(key, || {
            bake(level, world, key, settings, &mut self.depth_buffer)
        })
    }

    /// `None` if the model is only kept projected.
    #[inline(always)]
    pub fn whole_sprite(&self, id: SpriteId) -> Option<&HeightSprite> {
        match &self.cache[id] {
            BakedModel::Sprite(sprite) => Some(sprite),
            BakedModel::Projected(_) => None,
        }
    }

    /// Bakes a model ahead of [`Self::sprite_in_tile`], unless this one frame has already overfilled the cache.
    pub fn prepare(&mut self, level: Level, world: &RallyWorld, key: RallyKey) {
        if self.cache.bytes() <= 2 * BakedModel::MAX_CACHE_BYTES {
            self.get_or_bake(level, world, key);
        }
    }

    /// A sprite that has at least all of a model that is in one tile. `tile_corner` is measured from the model's foot.
    /// It changes nothing in the cache, so any number of threads can call it.
    pub fn sprite_in_tile<'a>(
        &'a self,
        level: Level,
        world: &RallyWorld,
        key: RallyKey,
        tile_corner: IVec2,
        buffers: &'a mut TileSpriteBuffers,
    ) -> &'a HeightSprite {
        let model = match self.cache.get(&key) {
            Some(BakedModel::Sprite(sprite)) => return sprite,
            Some(BakedModel::Projected(model)) => model,
            None => &ProjectedModel::new(world, key, self.cache.settings()),
        };
        let bounds = IRect {
            min: model.bounds.min.max(tile_corner),
            max: model.bounds.max.min(tile_corner + TILE_SIZE),
        };
        let TileSpriteBuffers {
            sprite,
            depth_buffer,
        } = buffers;
        dispatch!(level, simd => sprite.rasterise(simd, &model.faces, &world.textures, bounds, depth_buffer));
        sprite
    }
}

fn bake(
    level: Level,
    world: &RallyWorld,
    key: RallyKey,
    settings: DrawSettings,
    depth_buffer: &mut Vec<f32>,
) -> BakedModel {
    let model = ProjectedModel::new(world, key, settings);
    if key.variant.is_unique || model.bounds.size().max_element() > MAX_SPRITE_PIXELS {
        return BakedModel::Projected(model);
    }
    let mut sprite = HeightSprite::default();
    dispatch!(level, simd => sprite.rasterise(simd, &model.faces, &world.textures, model.bounds, depth_buffer));
    if key.variant.is_car && !key.variant.is_shadow {
        // It is about 7 cm wide.
        sprite.add_outline(((settings.scale / 14.0).round() as i32).max(1));
    }
    BakedModel::Sprite(sprite)
}

/// A model's lit front faces as they fall in the plane, in pixels from its foot.
pub struct ProjectedModel {
    faces: Vec<ProjectedFace>,
    bounds: IRect,
}

impl ProjectedModel {
    fn new(world: &RallyWorld, key: RallyKey, settings: DrawSettings) -> Self {
        // From minus half a turn to half a turn.
        let radians = |steps: i16| {
            let signed_steps =
                (f64::from(steps) + ANGLE_STEPS / 2.0) % ANGLE_STEPS - ANGLE_STEPS / 2.0;
            signed_steps * TAU / ANGLE_STEPS
        };
        let mut look = CarLook {
            // A car rolls only in a turn, so its roll also says how far it is steered.
            steer: 3.0 * radians(key.roll),
            ..sprite_pose(radians(key.yaw), radians(key.pitch), radians(key.roll))
        };
        if key.variant.bank != 0 {
            look.pose.rotation *= DQuat::from_rotation_z(radians(key.variant.bank.into()));
        }
        // The faces that cast a shadow are those that the sun sees.
        let to_eye = if key.variant.is_shadow {
            world.light.to_sun
        } else {
            world.projection.to_viewer()
        };

        let model = &world.models[key.model as usize];
        let mut faces = Vec::new();
        for_each_front_face(model, &look, to_eye * EYE_METRES, |mut face| {
            let tint = if key.variant.is_car {
                prepare_for_tinting(&mut face, model)
            } else {
                Tint::None
            };
            faces.push(project_face(&face, tint, world, key.variant, settings));
        });

        let bounds = bounding_box(faces.iter().flat_map(|face| face.corners));
        let bounds = IRect {
            min: bounds.min.floor().as_ivec2(),
            max: bounds.max.ceil().as_ivec2(),
        };
        Self { faces, bounds }
    }
}

/// Makes a face of a car's livery grey, and a brake light fully bright, and returns what should multiply it.
fn prepare_for_tinting(face: &mut FrontFace, model: &Model) -> Tint {
    let polygon = &mut face.polygon;
    if let Some((part, brightness)) = model.livery_part(polygon.paint) {
        polygon.paint = Colour::from_rgb(Vec3::splat(brightness));
        [Tint::Main, Tint::Trim][part]
    } else if polygon.finish == Finish::BrakeLight {
        polygon.finish = Finish::Glow;
        Tint::BrakeLight
    } else {
        Tint::None
    }
}

fn project_face(
    face: &FrontFace,
    tint: Tint,
    world: &RallyWorld,
    variant: RallyVariant,
    settings: DrawSettings,
) -> ProjectedFace {
    let polygon = &face.polygon;
    let points = polygon
        .corners
        .map(|corner| corner * (f32::from(variant.scale) / SCALE_STEPS));
    // A car that pitches dips below its foot, and must not be cut off there.
    let heights = points.map(|point| {
        if variant.is_car {
            point.y.max(0.0)
        } else {
            point.y
        }
    });
    let corners = points.map(|point| {
        let point = if variant.is_shadow {
            world.light.shadow_of(point)
        } else {
            point
        };
        world.projection.to_plane(point) * settings.scale
    });

    let light = if variant.is_car {
        &world.car_light
    } else {
        &world.light
    };
    let mut colour = face.shine(light);
    let mut sampled_texture = None;
    let mut texture_size = Vec2::ZERO;
    if let Some(skin) = polygon.skin {
        let texture = &world.textures[usize::from(skin.index)];
        texture_size = texture.size().into();
        if texture.glow {
            colour = polygon.paint;
        }
        // A texture with holes gives a face its shape, so it is sampled even for a shadow, or with textures off.
        if texture.has_holes() || (settings.has_textures && !variant.is_shadow) {
            sampled_texture = Some(skin.index);
        } else {
            colour = texture.plain.times(colour);
        }
    }

    // Whole repeats are taken off, to keep the coordinates small and precise.
    let whole_repeats = polygon.uv[0].floor();
    let attributes = [0, 1, 2].map(|corner| {
        let texel = (polygon.uv[corner] - whole_repeats) * texture_size;
        Vec3::new(heights[corner], texel.x, texel.y)
    });
    ProjectedFace {
        corners,
        attributes,
        min_height: heights.into_iter().fold(heights[0], f32::min),
        max_height: heights.into_iter().fold(heights[0], f32::max),
        texture: sampled_texture,
        colour,
        tint,
    }
}
