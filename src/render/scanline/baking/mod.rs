//! Bakes the highway's sprites from pictures that the polygon renderer draws. The classic picture's are run-length
//! encoded, and the full picture's are traced into outlines or blurred into halos.
//!
//! A model is baked at powers of two of pixels to a metre, like mip levels, and each is scaled from there. One that moves
//! has a loop of frames. Each is baked when it is first shown, so a frame of the game bakes only a few.

mod studio;

use std::sync::Arc;

use self::studio::{Studio, Subject};
use super::{
    halo::{self, Halo},
    outline::{Outline, Signal, trace},
    palette,
    sprite::RunLengthSprite,
};
use crate::{
    content::Colour,
    render::{
        Quality,
        sprite_cache::{BakedSprite, SpriteCache, SpriteId, SpriteKey},
    },
    scene::highway::ThemeBlend,
    world::{highway::Highway, light::Light, model::Model, polygon_world::PolygonWorld},
};

/// The sizes that one kind of sprite is baked at. Each is rounded down to a power of two of pixels to a metre.
struct Sizes {
    /// Times the size that it is drawn at.
    oversampling: f32,
    /// The least and the most pixels for the model's longest side.
    pixels: [f32; 2],
}

/// These are drawn at 0.6 to 1.2 times their size.
const RUN_SIZES: Sizes = Sizes {
    oversampling: 1.7,
    pixels: [80.0, 900.0],
};
/// An outline's edges can be half a pixel of its picture out, so that is larger than it will be drawn.
const OUTLINE_SIZES: Sizes = Sizes {
    oversampling: 4.0,
    pixels: [128.0, 1300.0],
};
/// A model that moves is baked many times over, so each frame is smaller.
const MOVING_SIZES: Sizes = Sizes {
    oversampling: 3.0,
    pixels: [128.0, 1000.0],
};
const SHADOW_SIZES: Sizes = Sizes {
    oversampling: 1.0,
    pixels: [400.0, 400.0],
};
/// An outline of more packets, as of a noisy texture, would be slow to paint, and is baked again at half the size.
const MAX_PACKETS: usize = 1500;
/// How far a glow reaches, as a share of the size of its lamps, and at least and at most in metres.
const GLOW_SHARE: f32 = 0.3;
const GLOW_METRES: [f32; 2] = [0.7, 4.5];
/// The same share for a sun, or anything else on the horizon.
const SKY_GLOW_SHARE: f32 = 1.1;
const FRAMES_PER_SECOND: f32 = 24.0;
const MAX_FRAMES: f32 = 720.0;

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
    /// It belongs to a parallax layer.
    pub is_on_horizon: bool,
    /// Which frame of its model's motion it shows. With none, it is at rest.
    pub frame: Option<u16>,
    /// [`HighwaySprites`] chooses these two.
    pub is_shadow: bool,
    /// It has 2 to this power of pixels to a metre.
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

/// What all the sprites of a frame depend on. A change of quality frees those of the other.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct BakeSettings {
    has_textures: bool,
    quality: Quality,
}

impl BakedSprite for RunLengthSprite {
    type World = Highway;
    type Settings = BakeSettings;
    type Variant = HighwayVariant;

    const MAX_CACHE_BYTES: usize = 64 << 20;

    fn bytes(&self) -> usize {
        self.heap_bytes()
    }
}

impl BakedSprite for Outline {
    type World = Highway;
    type Settings = BakeSettings;
    type Variant = HighwayVariant;

    const MAX_CACHE_BYTES: usize = 64 << 20;

    fn bytes(&self) -> usize {
        size_of::<Self>() + size_of_val(&*self.packets)
    }
}

impl BakedSprite for Halo {
    type World = Highway;
    type Settings = BakeSettings;
    type Variant = HighwayVariant;

    const MAX_CACHE_BYTES: usize = 16 << 20;

    fn bytes(&self) -> usize {
        size_of::<Self>() + self.heap_bytes()
    }
}

/// Each method finds a sprite, and bakes it if it must.
#[derive(Default)]
pub struct HighwaySprites {
    pub runs: SpriteCache<RunLengthSprite>,
    /// Those of models, and those of their shadows.
    pub outlines: SpriteCache<Outline>,
    pub halos: SpriteCache<Halo>,
    studio: Studio,
}

impl HighwaySprites {
    pub fn begin_frame(&mut self, highway: &Arc<Highway>, has_textures: bool, quality: Quality) {
        let settings = BakeSettings {
            has_textures,
            quality,
        };
        self.runs.begin_frame(highway, settings);
        self.outlines.begin_frame(highway, settings);
        self.halos.begin_frame(highway, settings);
    }

    pub fn bytes(&self) -> usize {
        self.runs.bytes() + self.outlines.bytes() + self.halos.bytes()
    }

    /// The sprite that suits being drawn at so many pixels to a metre.
    pub fn runs_for(&mut self, highway: &Highway, mut key: HighwayKey, drawn: f32) -> SpriteId {
        let scale = RUN_SIZES.choose(highway, &mut key, drawn);
        let has_textures = self.runs.settings().has_textures;
        let studio = &mut self.studio;
        self.runs.get_or_bake(key, || {
            studio.pose(highway, key, Subject::Colours);
            let origin = studio.photograph(highway, scale, has_textures);
            RunLengthSprite::new(&studio.picture, PolygonWorld::NOTHING, origin, scale)
        })
    }

    /// As [`Self::runs_for`], for the full picture.
    pub fn outline_for(&mut self, highway: &Highway, mut key: HighwayKey, drawn: f32) -> SpriteId {
        let sizes = if key.variant.frame.is_some() {
            MOVING_SIZES
        } else {
            OUTLINE_SIZES
        };
        let scale = sizes.choose(highway, &mut key, drawn);
        self.traced(highway, key, scale, Subject::Colours)
    }

    pub fn shadow_for(&mut self, highway: &Highway, key: HighwayKey) -> SpriteId {
        let mut key = HighwayKey {
            roll: 0,
            variant: HighwayVariant {
                is_mirrored: key.variant.is_mirrored,
                frame: key.variant.frame,
                is_shadow: true,
                ..HighwayVariant::default()
            },
            ..key
        };
        let scale = SHADOW_SIZES.choose(highway, &mut key, 0.0);
        self.traced(highway, key, scale, Subject::Shadow)
    }

    fn traced(
        &mut self,
        highway: &Highway,
        key: HighwayKey,
        mut scale: f32,
        subject: Subject,
    ) -> SpriteId {
        let has_textures = self.outlines.settings().has_textures;
        let studio = &mut self.studio;
        let signal_of = |colour: Colour| match (colour, subject) {
            (PolygonWorld::NOTHING, _) => Signal::NOTHING,
            (_, Subject::Shadow) => Signal::SHADOW,
            _ => Signal::opaque(colour),
        };
        self.outlines.get_or_bake(key, || {
            studio.pose(highway, key, subject);
            loop {
                let origin = studio.photograph(highway, scale, has_textures);
                let outline = trace(&studio.picture, origin, scale, signal_of);
                if outline.packets.len() <= MAX_PACKETS {
                    return outline;
                }
                scale /= 2.0;
            }
        })
    }

    /// `None` if no part of it glows.
    pub fn halo_for(&mut self, highway: &Highway, mut key: HighwayKey) -> Option<SpriteId> {
        key.variant.light = LightBlend::default();
        key.variant.steer = 0;
        let studio = &mut self.studio;
        let id = self
            .halos
            .get_or_bake(key, || bake_halo(studio, highway, key));
        (!self.halos[id].is_dark()).then_some(id)
    }
}

fn bake_halo(studio: &mut Studio, highway: &Highway, key: HighwayKey) -> Halo {
    studio.pose(highway, key, Subject::Emission);
    let metres = studio.size_of_lights().max_element();
    if metres < 0.01 {
        return Halo::default();
    }
    let reach = if key.variant.is_on_horizon {
        SKY_GLOW_SHARE * metres
    } else {
        (GLOW_SHARE * metres).clamp(GLOW_METRES[0], GLOW_METRES[1])
    };
    // The glow is never less than a few texels wide, however large the model.
    let reach = reach.max(0.1 * metres);
    let scale = (halo::MAX_TEXELS * halo::SUPERSAMPLING) as f32 / (metres + 2.0 * reach);
    let origin = studio.photograph_lights(highway, scale, reach * scale);
    Halo::new(&studio.picture, origin, scale, reach)
}

impl Sizes {
    /// Returns the pixels to a metre to bake at, and puts that in the key.
    fn choose(&self, highway: &Highway, key: &mut HighwayKey, drawn_scale: f32) -> f32 {
        const MANTISSA_BITS: u32 = f32::MANTISSA_DIGITS - 1;
        const EXPONENT_BIAS: i32 = 127;
        let model = &highway.models[key.model as usize];
        let longest_side = (model.max - model.min).max_element().max(0.01);
        let [least, most] = self.pixels.map(|pixels| pixels / longest_side);
        let wanted_scale = (drawn_scale * self.oversampling).clamp(least, most);
        let biased_exponent = wanted_scale.to_bits() >> MANTISSA_BITS;
        key.variant.scale_exponent = (biased_exponent as i32 - EXPONENT_BIAS) as i8;
        f32::from_bits(biased_exponent << MANTISSA_BITS)
    }
}

/// How many frames the loop of a model's motion has.
fn frames_of(model: &Model) -> f32 {
    (model.loop_seconds() * FRAMES_PER_SECOND)
        .round()
        .clamp(1.0, MAX_FRAMES)
}

/// The one that it shows at a time.
pub fn frame_at(model: &Model, seconds: f32) -> u16 {
    ((seconds / model.loop_seconds()).fract() * frames_of(model)) as u16
}
