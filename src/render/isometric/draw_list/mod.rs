//! Lists all that moves, from far to near: cars and loose props (`bodies`), moving parts and the planes above the ground
//! (`scenery`), and dust, sparks, lights and rain (`effects`).

mod bodies;
mod effects;
mod scenery;

use std::cmp::Ordering;

use bevy::math::{IRect, IVec2, Vec2, Vec3, Vec3Swizzles};
use fearless_simd::Level;

use super::{
    DrawSettings, Viewport,
    baking::{RallyKey, RallySprites},
    blob::Blob,
    dynamic::{DynamicItem, ItemKind, ItemShape},
    live::{LiveFrame, LiveId},
};
use crate::{
    render::{bounding_box::bounding_box, lanes::LANES},
    scene::rally::View,
    world::rally::RallyWorld,
};

/// Items are painted in this order.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Pass {
    Headlights,
    Shadows,
    Reflections,
    NearGround,
    PlanesAbove,
    Rain,
    Marker,
}

impl Pass {
    /// How high the depth overlay takes its items to be.
    fn typical_height(self) -> f32 {
        match self {
            Self::Headlights | Self::Shadows | Self::Reflections => 0.0,
            Self::NearGround => 3.0,
            Self::PlanesAbove | Self::Rain => 30.0,
            Self::Marker => 8.0,
        }
    }

    /// `closeness` is greater for what is nearer to the viewer.
    fn at(self, closeness: f32) -> Order {
        Order {
            pass: self,
            closeness,
        }
    }
}

/// Compared field by field, as is the next. The least is painted first.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
struct Order {
    pass: Pass,
    closeness: f32,
}

#[derive(PartialEq, PartialOrd)]
pub struct SortKey {
    order: Order,
    sequence: u32,
}

#[derive(Default)]
pub struct DrawList {
    pub items: Vec<DynamicItem>,
    /// What a broad phase found.
    candidates: Vec<u32>,
}

impl DrawList {
    pub fn build(
        &mut self,
        view: &View,
        viewport: &Viewport,
        sprites: &mut RallySprites,
        level: Level,
    ) {
        self.items.clear();
        sprites.live.begin_frame();
        let settings = sprites.cache.settings();
        let mut builder = ListBuilder {
            items: &mut self.items,
            view,
            world: view.rally_world,
            viewport,
            settings,
            sprites,
            level,
        };
        builder.add_cars();
        builder.add_loose_props();
        builder.add_particles();
        builder.add_floaters(&mut self.candidates);
        if view.rally_world.weather.night {
            builder.add_headlights();
        }
        if view.rally_world.weather.rain {
            builder.add_rain();
        }
        if view.is_marked {
            builder.add_marker();
        }
        if settings.has_motion() {
            builder.add_moving_props(&mut self.candidates);
        }
        // A stable sort would allocate.
        self.items.sort_unstable_by(|a, b| {
            a.sort_key
                .partial_cmp(&b.sort_key)
                .unwrap_or(Ordering::Equal)
        });
    }
}

struct ListBuilder<'a> {
    items: &'a mut Vec<DynamicItem>,
    view: &'a View<'a>,
    world: &'a RallyWorld,
    viewport: &'a Viewport,
    settings: DrawSettings,
    sprites: &'a mut RallySprites,
    level: Level,
}

impl<'a> ListBuilder<'a> {
    /// Where a point of what moves freely is in the frame.
    fn pixel_of(&self, point: Vec3) -> Vec2 {
        self.viewport
            .to_frame(self.world.projection.to_plane(point))
    }

    /// The same for what keeps its place on the ground, which scrolls by whole pixels.
    fn ground_pixel_of(&self, point: Vec3) -> Vec2 {
        self.world.projection.to_plane(point) * self.viewport.scale - self.viewport.corner.as_vec2()
    }

    fn elevation_under(&self, point: Vec3) -> f32 {
        self.world.land.elevation(point.xz().as_dvec2()) as f32
    }

    /// Height counts too, so a car on a bridge is painted over one beneath it.
    fn order_of(&self, point: Vec3) -> Order {
        Pass::NearGround.at(point.dot(self.world.projection.to_viewer()))
    }

    fn live_frame(&self) -> LiveFrame<'a> {
        // With this margin, a sprite that is cut short gets no outline along the cut.
        let clip = IRect::from_corners(IVec2::ZERO, self.viewport.size).inflate(LANES as i32);
        LiveFrame {
            level: self.level,
            world: self.world,
            clip,
        }
    }

    /// `foot` is the pixel of the model's origin. A model that is too large for a sprite is left out.
    fn add_sprite(&mut self, key: RallyKey, foot: Vec2, order: Order, kind: ItemKind) {
        let id = self.sprites.get_or_bake(self.level, self.world, key);
        if let Some(sprite) = self.sprites.whole_sprite(id) {
            let min = foot.round().as_ivec2() + sprite.corner;
            let bounds = IRect::from_corners(min, min + sprite.size);
            self.add(order, bounds, ItemShape::Sprite(id), kind);
        }
    }

    fn add_live(&mut self, id: Option<LiveId>, order: Order, kind: ItemKind) {
        if let Some(id) = id {
            let sprite = self.sprites.live.get(id);
            let bounds = IRect::from_corners(sprite.corner, sprite.corner + sprite.size);
            self.add(order, bounds, ItemShape::Live(id), kind);
        }
    }

    /// Whatever is higher than the code `height` hides it.
    fn add_blob(&mut self, blob: Blob, order: Order, height: Option<u32>) {
        self.add(
            order,
            blob.bounds(),
            ItemShape::Rectangle,
            ItemKind::Blob { blob, height },
        );
    }

    fn add_quad(&mut self, pass: Pass, corners: [Vec2; 4], kind: ItemKind) {
        let bounds = bounding_box(corners);
        let bounds = IRect {
            min: bounds.min.floor().as_ivec2(),
            max: bounds.max.ceil().as_ivec2(),
        };
        self.add(pass.at(0.0), bounds, ItemShape::Quad(corners), kind);
    }

    fn add(&mut self, order: Order, bounds: IRect, shape: ItemShape, kind: ItemKind) {
        let is_in_frame =
            bounds.min.cmplt(self.viewport.size).all() && bounds.max.cmpgt(IVec2::ZERO).all();
        if !is_in_frame {
            return;
        }
        let middle_row = bounds.min.y + bounds.height() / 2;
        self.items.push(DynamicItem {
            sort_key: SortKey {
                order,
                sequence: self.items.len() as u32,
            },
            distance: self
                .viewport
                .distance(middle_row as f32, order.pass.typical_height()),
            bounds,
            shape,
            kind,
        });
    }
}
