//! Bakes models and their shadows into sprites, each the first time that it is needed.
//!
//! A sprite depends only on its order, so what has been baked before never changes a picture.

use std::f64::consts::TAU;

use bevy::math::{DQuat, DVec3, EulerRot, IVec2, Vec2, Vec3, Vec3Swizzles};
use fearless_simd::{Level, dispatch};
use rustc_hash::FxHashMap;

use super::{
    Style,
    sprite::{Facet, Sprite},
    window::TILE,
};
use crate::{
    content::{Colour, model::Finish},
    render::car::for_each_polygon,
    scene::car::CarLook,
    sim::{Pose, stunt::car::RIDE_HEIGHT},
    world::rally::{Prop, RallyWorld},
};

/// Past this, all the sprites are dropped and baked again as they are needed.
const MAX_BYTES: usize = 72 << 20;
/// What stands still and is larger than this is drawn a tile at a time.
const MAX_SIDE: i32 = 2048;
/// The steps in a whole turn of heading, pitch and roll.
pub const STEPS: f64 = 96.0;

/// All that decides how a sprite looks.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Order {
    pub model: u32,
    /// In steps: clockwise seen from above, nose up, and to the left.
    pub turn: [i8; 3],
    /// In 64ths.
    pub scale: u16,
    pub is_shadow: bool,
    /// It has an outline, and is left white where a livery will tint it.
    pub is_car: bool,
}

impl Order {
    pub fn new(model: u32, radians: [f64; 3], scale: f32) -> Self {
        let turn = radians
            .map(|angle| ((angle / TAU * STEPS).round() as i64).rem_euclid(STEPS as i64) as i8);
        Self {
            model,
            turn,
            scale: (scale * 64.0).round() as u16,
            ..Self::default()
        }
    }

    pub fn of(prop: &Prop) -> Self {
        Self::new(prop.model, [prop.heading, 0.0, 0.0], prop.scale)
    }
}

/// A model as it falls in the plane.
struct Posed {
    facets: Vec<Facet>,
    /// Of the pixels that it covers.
    corners: [IVec2; 2],
}

#[derive(Default)]
pub struct Bakery {
    pub style: Style,
    pub sprites: Vec<Sprite>,
    /// `None` for one that is too large to keep.
    known: FxHashMap<Order, Option<usize>>,
    /// The models that are drawn a tile at a time.
    posed: FxHashMap<Order, Posed>,
    bytes: usize,
    /// Working space.
    pub found: Vec<u32>,
    heights: Vec<f32>,
}

/// Working space, for the part of a model that falls in one tile.
#[derive(Default)]
pub struct Part {
    sprite: Sprite,
    heights: Vec<f32>,
}

impl Bakery {
    pub fn new(style: Style) -> Self {
        Self {
            style,
            ..Self::default()
        }
    }

    /// Call between frames.
    pub fn tidy(&mut self) {
        if self.bytes > MAX_BYTES {
            *self = Self::new(self.style);
        }
    }

    /// Its place in `sprites`, unless it is too large.
    pub fn sprite(
        &mut self,
        level: Level,
        rally_world: &RallyWorld,
        order: Order,
    ) -> Option<usize> {
        if let Some(&known) = self.known.get(&order) {
            return known;
        }
        let Posed { facets, corners } = Posed::new(rally_world, order, self.style);
        let number = ((corners[1] - corners[0]).max_element() <= MAX_SIDE).then(|| {
            let mut sprite = Sprite::default();
            dispatch!(level, simd => sprite.draw(simd, &facets, &rally_world.textures, corners, &mut self.heights));
            if order.is_car && !order.is_shadow {
                sprite.outline(((self.style.scale / 14.0).round() as i32).max(1));
            }
            self.bytes += sprite.bytes();
            self.sprites.push(sprite);
            self.sprites.len() - 1
        });
        *self.known.entry(order).or_insert(number)
    }

    /// Does what it can ahead of [`Self::part`], as far as there is room.
    pub fn prepare(
        &mut self,
        level: Level,
        rally_world: &RallyWorld,
        order: Order,
        is_unique: bool,
    ) {
        if self.bytes <= 2 * MAX_BYTES
            && (is_unique || self.sprite(level, rally_world, order).is_none())
        {
            self.posed.entry(order).or_insert_with(|| {
                let posed = Posed::new(rally_world, order, self.style);
                self.bytes += size_of::<Facet>() * posed.facets.capacity();
                posed
            });
        }
    }

    /// A sprite that has all of a model that falls in the tile at `corner`, from the model's foot.
    pub fn part<'a>(
        &'a self,
        level: Level,
        rally_world: &RallyWorld,
        order: Order,
        corner: IVec2,
        part: &'a mut Part,
    ) -> &'a Sprite {
        if let Some(&Some(number)) = self.known.get(&order) {
            return &self.sprites[number];
        }
        let mut fresh = None;
        let Posed {
            facets,
            corners: [low, high],
        } = self
            .posed
            .get(&order)
            .unwrap_or_else(|| fresh.insert(Posed::new(rally_world, order, self.style)));
        let corners = [low.max(corner), high.min(corner + TILE)];
        dispatch!(level, simd => part.sprite.draw(simd, facets, &rally_world.textures, corners, &mut part.heights));
        &part.sprite
    }
}

impl Posed {
    fn new(rally_world: &RallyWorld, order: Order, Style { scale, textures }: Style) -> Self {
        let (model, light) = (
            &rally_world.models[order.model as usize],
            &rally_world.light,
        );
        let [heading, pitch, roll] = order
            .turn
            .map(|steps| ((f64::from(steps) + STEPS / 2.0) % STEPS - STEPS / 2.0) * TAU / STEPS);
        let pose = Pose {
            position: DVec3::Y * RIDE_HEIGHT,
            rotation: DQuat::from_euler(EulerRot::YXZ, -heading, pitch, 0.0),
        };
        let look = CarLook {
            pose,
            lean: [0.0, roll],
            steer: 3.0 * roll,
            ..CarLook::default()
        };
        let eye = if order.is_shadow {
            light.to_sun
        } else {
            rally_world.projection.to_viewer()
        } * 1e6;
        let mut facets = Vec::new();
        for_each_polygon(model, &look, eye, |polygon, normal, sight| {
            let points = polygon
                .corners
                .map(|corner| corner * (f32::from(order.scale) / 64.0));
            let heights = points.map(|point| {
                if order.is_car {
                    point.y.max(0.0)
                } else {
                    point.y
                }
            });
            let fallen = |point: Vec3| {
                if order.is_shadow {
                    light.shadow_of(point)
                } else {
                    point
                }
            };
            let (paint, finish, tint) =
                match model.livery_part(polygon.paint).filter(|_| order.is_car) {
                    Some((part, brightness)) => (
                        Colour::from_rgb(Vec3::splat(brightness)),
                        polygon.finish,
                        part as u32 + 1,
                    ),
                    None if order.is_car && polygon.finish == Finish::BrakeLight => {
                        (polygon.paint, Finish::Glow, 3)
                    }
                    None => (polygon.paint, polygon.finish, 0),
                };
            let texture = polygon
                .skin
                .map(|skin| &rally_world.textures[usize::from(skin.index)]);
            let lit = if texture.is_some_and(|texture| texture.glow) {
                paint
            } else {
                light.shine(paint, finish, normal, sight)
            };
            // Only a picture with holes shapes a shadow, or must be shown with textures off.
            let is_sampled =
                texture.is_some_and(|texture| texture.has_holes() || textures && !order.is_shadow);
            let (size, whole) = (
                texture.map_or(Vec2::ZERO, |texture| texture.size().into()),
                polygon.uv[0].floor(),
            );
            facets.push(Facet {
                corners: points.map(|point| rally_world.projection.to_plane(fallen(point)) * scale),
                values: [0, 1, 2].map(|corner| {
                    ((polygon.uv[corner] - whole) * size)
                        .extend(heights[corner])
                        .zxy()
                }),
                heights: [f32::min, f32::max]
                    .map(|pick| heights.into_iter().fold(heights[0], pick)),
                texture: polygon.skin.filter(|_| is_sampled).map(|skin| skin.index),
                colour: texture
                    .filter(|_| !is_sampled)
                    .map_or(lit, |texture| texture.plain.times(lit)),
                tint,
            });
        });
        let all = || facets.iter().flat_map(|facet| facet.corners);
        let corners = [
            all().reduce(Vec2::min).unwrap_or_default().floor(),
            all().reduce(Vec2::max).unwrap_or_default().ceil(),
        ];
        Self {
            facets,
            corners: corners.map(|corner| corner.as_ivec2()),
        }
    }
}
