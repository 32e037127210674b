//! The sprites that the full picture rasterises afresh in every frame: the cars, and the moving parts of models.
//! So they turn by any angle, and stand anywhere between pixels.

use bevy::math::{IRect, Vec2};
use fearless_simd::{Level, dispatch};

use super::{
    baking::RasterBuffers,
    projected::Projector,
    raster::{Placement, ROTATED_GRID},
    soft_shadow::{ShadowCaster, ShadowView},
    sprite::{Drawing, HeightSprite},
};
use crate::world::{model::Model, rally::RallyWorld};

/// Once one frame's sprites have this many pixels, any others are left out.
const MAX_FRAME_PIXELS: usize = 32 << 20;
/// Buffers that have grown past this are freed before the next frame.
const MAX_KEPT_BYTES: usize = 160 << 20;

#[derive(Clone, Copy)]
pub struct LiveId(usize);

/// A sprite is made in two steps: models are projected into it, and then it is finished.
pub struct LiveSprites {
    /// Those past `count` are only kept for their buffers.
    sprites: Vec<HeightSprite>,
    count: usize,
    pixel_count: usize,
    /// The faces of the next sprite are its `shadow`, whether or not that is what they are.
    next: ShadowCaster,
    /// The moving parts of one model, as they are now.
    posed: Model,
    buffers: RasterBuffers,
}

impl Default for LiveSprites {
    fn default() -> Self {
        Self {
            sprites: Vec::new(),
            count: 0,
            pixel_count: 0,
            next: ShadowCaster::default(),
            posed: Model::of(Vec::new()),
            buffers: RasterBuffers::default(),
        }
    }
}

/// What all the live sprites of a frame share.
#[derive(Clone, Copy)]
pub struct LiveFrame<'a> {
    pub level: Level,
    pub world: &'a RallyWorld,
    /// The pixels of the frame that are wanted.
    pub clip: IRect,
}

impl LiveSprites {
    pub fn begin_frame(&mut self) {
        self.count = 0;
        self.pixel_count = 0;
        if self
            .sprites
            .iter()
            .map(HeightSprite::heap_bytes)
            .sum::<usize>()
            > MAX_KEPT_BYTES
        {
            self.sprites.clear();
        }
    }

    #[inline(always)]
    pub fn get(&self, LiveId(index): LiveId) -> &HeightSprite {
        &self.sprites[index]
    }

    pub fn project(&mut self, projector: &Projector, model: &Model) {
        projector.project(model, &mut self.next.shadow);
    }

    pub fn project_moving_parts(&mut self, projector: &Projector, model: &Model, seconds: f32) {
        let polygons = &mut self.posed.polygons;
        polygons.clear();
        model.for_each_moving_polygon(seconds, |polygon| polygons.push(polygon));
        projector.project(&self.posed, &mut self.next.shadow);
    }

    /// Rasterises what has been projected. The sprite's corner is in the frame. `None` if none of it is wanted.
    pub fn finish(
        &mut self,
        frame: LiveFrame,
        placement: Placement,
        outline_width: Option<i32>,
    ) -> Option<LiveId> {
        let bounds = self
            .next
            .shadow
            .pixel_bounds(placement.foot)
            .intersect(frame.clip);
        let id = self.claim(bounds);
        if let Some(LiveId(index)) = id {
            let drawing = Drawing {
                faces: &self.next.shadow.faces,
                textures: &frame.world.textures,
                pattern: ROTATED_GRID,
                placement,
            };
            let sprite = &mut self.sprites[index];
            dispatch!(frame.level, simd => sprite.rasterise(simd, drawing, bounds, &mut self.buffers.samples));
            if let Some(width) = outline_width {
                dispatch!(frame.level, simd => sprite.add_outline(simd, width));
            }
        }
        self.next.shadow.clear();
        id
    }

    /// The same, as a soft shadow. There are `scale` pixels to a metre of the plane.
    pub fn finish_shadow(&mut self, frame: LiveFrame, foot: Vec2, scale: f32) -> Option<LiveId> {
        let foot = foot.round().as_ivec2();
        let clip = IRect::from_corners(frame.clip.min - foot, frame.clip.max - foot);
        let bounds = self.next.pixel_bounds(scale).intersect(clip);
        let id = self.claim(bounds);
        if let Some(LiveId(index)) = id {
            let caster = ShadowView {
                caster: &self.next,
                textures: &frame.world.textures,
                scale,
            };
            let sprite = &mut self.sprites[index];
            let RasterBuffers { samples, blur } = &mut self.buffers;
            dispatch!(frame.level, simd => blur.paint(simd, caster, bounds, sprite, samples));
            sprite.corner += foot;
        }
        self.next.shadow.clear();
        id
    }

    fn claim(&mut self, bounds: IRect) -> Option<LiveId> {
        if bounds.is_empty() || self.pixel_count > MAX_FRAME_PIXELS {
            return None;
        }
        if self.count == self.sprites.len() {
            self.sprites.push(HeightSprite::default());
        }
        self.count += 1;
        self.pixel_count += bounds.size().element_product() as usize;
        Some(LiveId(self.count - 1))
    }
}
