//! Bakes the rally's models and their shadows into sprites, and keeps them by their keys.
//!
//! A model that stands only once, or is too large for a sprite, is kept projected, and rasterised a tile at a time.
//! In the full picture all props are, since then each can stand between pixels.

use std::f64::consts::TAU;

use bevy::math::{DQuat, IRect, IVec2, Vec2};
use fearless_simd::{Level, dispatch};

use super::{
    DrawSettings,
    live::LiveSprites,
    occlusion::OverhangMap,
    projected::{Paintwork, ProjectedModel, Projector, Role},
    raster::{ONE_SAMPLE, Placement, ROTATED_GRID, SampleBuffer},
    soft_shadow::{ShadowBlur, ShadowCaster, ShadowView},
    sprite::{Drawing, HeightSprite},
    tile::TILE_SIZE,
};
use crate::{
    render::{
        car::sprite_pose,
        sprite_cache::{BakedSprite, SpriteCache, SpriteId, SpriteKey},
    },
    scene::car::CarLook,
    world::rally::{Prop, RallyWorld},
};

const MAX_SPRITE_PIXELS: i32 = 2048;
/// The steps of a key's angles in a whole turn, and those of its scale in a scale of 1.
const ANGLE_STEPS: f64 = 96.0;
const SCALE_STEPS: f32 = 64.0;
/// A car rolls only in a turn, so its roll also says how far it is steered.
const STEER_PER_ROLL: f64 = 3.0;
/// How many times as long as a car's outline is wide a metre is.
const OUTLINES_PER_METRE: f32 = 14.0;
/// A model whose lowest point is higher than this does not occlude the ground.
const MAX_OCCLUDER_METRES: f32 = 1.5;

pub type RallyKey = SpriteKey<RallyVariant>;

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct RallyVariant {
    /// In steps.
    scale: u16,
    /// How far the whole of it leans to the left on a slope, in steps.
    bank: i8,
    role: Role,
    pub subject: Subject,
    /// As [`Prop::is_unique`].
    is_unique: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum Subject {
    /// It is loose, or floats overhead.
    #[default]
    Object,
    /// It is painted into tiles.
    Prop,
    /// It has an outline, and is left grey where a livery will tint it.
    Car,
    /// It goes on a car.
    Number,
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

    pub fn of_prop(prop: &Prop, subject: Subject) -> Self {
        let mut key = Self::nearest_to(prop.model, [prop.heading, 0.0, 0.0], prop.scale);
        key.variant.subject = subject;
        key.variant.is_unique = prop.is_unique;
        key
    }

    /// Its shadow or its reflection. These ignore roll, and a car's ignore pitch too, so that there are fewer to bake.
    pub fn in_role(mut self, role: Role) -> Self {
        self.variant.role = role;
        self.roll = 0;
        self.variant.bank = 0;
        if self.variant.subject == Subject::Car {
            self.pitch = 0;
        }
        self
    }

    pub fn scale(&self) -> f32 {
        f32::from(self.variant.scale) / SCALE_STEPS
    }

    pub fn look(&self) -> CarLook {
        // From minus half a turn to half a turn.
        let radians = |steps: i16| {
            let signed_steps =
                (f64::from(steps) + ANGLE_STEPS / 2.0) % ANGLE_STEPS - ANGLE_STEPS / 2.0;
            signed_steps * TAU / ANGLE_STEPS
        };
        let bank = radians(self.variant.bank.into());
        posed([self.yaw, self.pitch, self.roll].map(radians), bank)
    }
}

/// A model at the origin. The angles are those of a [`CarSprite`](crate::scene::rally::CarSprite).
pub fn posed([yaw, pitch, roll]: [f64; 3], bank: f64) -> CarLook {
    let mut look = CarLook {
        steer: STEER_PER_ROLL * roll,
        ..sprite_pose(yaw, pitch, roll)
    };
    if bank != 0.0 {
        look.pose.rotation *= DQuat::from_rotation_z(bank);
    }
    look
}

/// In pixels.
pub fn outline_width(settings: DrawSettings) -> i32 {
    ((settings.scale / OUTLINES_PER_METRE).round() as i32).max(1)
}

pub enum BakedModel {
    Sprite(HeightSprite),
    Projected(ProjectedModel),
    SoftShadow(ShadowCaster),
}

impl BakedSprite for BakedModel {
    type World = RallyWorld;
    type Settings = DrawSettings;
    type Variant = RallyVariant;

    const MAX_CACHE_BYTES: usize = 72 << 20;

    fn bytes(&self) -> usize {
        match self {
            Self::Sprite(sprite) => sprite.heap_bytes(),
            Self::Projected(model) => model.heap_bytes(),
            Self::SoftShadow(caster) => caster.shadow.heap_bytes() + caster.footprint.heap_bytes(),
        }
    }
}

#[derive(Default)]
pub struct RallySprites {
    pub cache: SpriteCache<BakedModel>,
    pub live: LiveSprites,
    buffers: RasterBuffers,
}

/// The working space of one thread.
#[derive(Default)]
pub struct RasterBuffers {
    pub samples: SampleBuffer,
    pub blur: ShadowBlur,
}

impl RallySprites {
    pub fn get_or_bake(&mut self, level: Level, world: &RallyWorld, key: RallyKey) -> SpriteId {
        let settings = self.cache.settings();
        self.cache.get_or_bake(key, || {
            let projected = BakedModel::project(world, key, settings);
            let bounds = projected.pixel_bounds(settings);
            let is_in_full_tiles = settings.is_full()
                && key.variant.subject == Subject::Prop
                && key.variant.role != Role::Shadow;
            if is_in_full_tiles
                || key.variant.is_unique
                || bounds.size().max_element() > MAX_SPRITE_PIXELS
            {
                return projected;
            }
            let mut sprite = HeightSprite::default();
            let job = RasterJob {
                level,
                world,
                settings,
                key,
                bounds,
            };
            projected.rasterise(&job, &mut sprite, &mut self.buffers);
            if key.variant.subject == Subject::Car && key.variant.role == Role::Model {
                dispatch!(level, simd => sprite.add_outline(simd, outline_width(settings)));
            }
            BakedModel::Sprite(sprite)
        })
    }

    /// `None` if the model is only kept projected.
    #[inline(always)]
    pub fn whole_sprite(&self, id: SpriteId) -> Option<&HeightSprite> {
        match &self.cache[id] {
            BakedModel::Sprite(sprite) => Some(sprite),
            _ => None,
        }
    }

    /// Bakes a model ahead of painting tiles, unless this one frame has already overfilled the cache.
    pub fn prepare(&mut self, level: Level, world: &RallyWorld, key: RallyKey) {
        if self.cache.bytes() <= 2 * BakedModel::MAX_CACHE_BYTES {
            self.get_or_bake(level, world, key);
        }
    }

    /// Visits a prop of the full picture. Like the next, it changes nothing, so any number of threads can call it.
    #[inline(always)]
    pub fn with_projected(
        &self,
        world: &RallyWorld,
        key: RallyKey,
        visit: impl FnOnce(&ProjectedModel),
    ) {
        let baked = match self.cache.get(&key) {
            Some(baked) => baked,
            None => &BakedModel::project(world, key, self.cache.settings()),
        };
        if let BakedModel::Projected(model) = baked {
            visit(model);
        }
    }

    /// A sprite that has at least all of a model that is in one tile. `tile_corner` is measured from the model's foot.
    pub fn sprite_in_tile<'a>(
        &'a self,
        level: Level,
        world: &RallyWorld,
        key: RallyKey,
        tile_corner: IVec2,
        spare: &'a mut HeightSprite,
        buffers: &mut RasterBuffers,
    ) -> Option<&'a HeightSprite> {
        let settings = self.cache.settings();
        let projected = match self.cache.get(&key) {
            Some(BakedModel::Sprite(sprite)) => return Some(sprite),
            Some(projected) => projected,
            None => &BakedModel::project(world, key, settings),
        };
        let tile = IRect::from_corners(tile_corner, tile_corner + TILE_SIZE);
        let bounds = projected.pixel_bounds(settings).intersect(tile);
        if bounds.is_empty() {
            return None;
        }
        let job = RasterJob {
            level,
            world,
            settings,
            key,
            bounds,
        };
        projected.rasterise(&job, spare, buffers);
        Some(spare)
    }
}

struct RasterJob<'a> {
    level: Level,
    world: &'a RallyWorld,
    settings: DrawSettings,
    key: RallyKey,
    /// The part that is wanted, from the model's foot.
    bounds: IRect,
}

impl BakedModel {
    fn project(world: &RallyWorld, key: RallyKey, settings: DrawSettings) -> Self {
        let RallyVariant { role, subject, .. } = key.variant;
        let model = &world.models[key.model as usize];
        let has_live_parts = subject == Subject::Prop && settings.has_motion();
        let look = key.look();
        // A structure's origin is that of the map, so its own map would be far too coarse.
        let is_occluded = settings.is_full() && role == Role::Model && !key.variant.is_unique;
        let overhangs = is_occluded.then(|| OverhangMap::new(model, &look));
        let project = |role: Role, is_fixed_part: bool| {
            let projector = Projector {
                world,
                settings,
                role,
                paintwork: match subject {
                    Subject::Object | Subject::Prop => Paintwork::Scenery,
                    Subject::Car | Subject::Number => Paintwork::TintedCar,
                },
                look: &look,
                scale: key.scale(),
                is_fixed_part,
                overhangs: overhangs.as_ref(),
            };
            let mut projected = ProjectedModel::default();
            projector.project(model, &mut projected);
            projected
        };

        // What moves only a little keeps the shadow and the reflection that it has at rest.
        let travels = has_live_parts && world.dressings[key.model as usize].has_moving_shadow;
        match role {
            Role::Model => Self::Projected(project(role, has_live_parts)),
            Role::Shadow if settings.is_full() => Self::SoftShadow(ShadowCaster {
                shadow: project(role, travels),
                footprint: if model.min.y * key.scale() < MAX_OCCLUDER_METRES {
                    project(Role::Footprint, travels)
                } else {
                    ProjectedModel::default()
                },
            }),
            _ => Self::Projected(project(role, travels)),
        }
    }

    /// From the model's foot.
    fn pixel_bounds(&self, settings: DrawSettings) -> IRect {
        match self {
            Self::Sprite(sprite) => IRect::from_corners(sprite.corner, sprite.corner + sprite.size),
            Self::Projected(model) => model.pixel_bounds(Vec2::ZERO),
            Self::SoftShadow(caster) => caster.pixel_bounds(settings.scale),
        }
    }

    fn rasterise(&self, job: &RasterJob, sprite: &mut HeightSprite, buffers: &mut RasterBuffers) {
        let textures = &job.world.textures;
        match self {
            Self::Sprite(_) => unreachable!("a sprite has been rasterised already"),
            Self::Projected(model) => {
                let is_smooth = job.settings.is_full() && job.key.variant.role == Role::Model;
                let drawing = Drawing {
                    faces: &model.faces,
                    textures,
                    pattern: if is_smooth { ROTATED_GRID } else { ONE_SAMPLE },
                    placement: Placement::at(Vec2::ZERO),
                };
                dispatch!(job.level, simd => sprite.rasterise(simd, drawing, job.bounds, &mut buffers.samples));
            }
            Self::SoftShadow(caster) => {
                let caster = ShadowView {
                    caster,
                    textures,
                    scale: job.settings.scale,
                };
                let RasterBuffers { samples, blur } = buffers;
                dispatch!(job.level, simd => blur.paint(simd, caster, job.bounds, sprite, samples));
            }
        }
    }
}
