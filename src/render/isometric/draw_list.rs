//! Lists all that moves, from far to near: cars, loose props, their shadows, dust, headlights, rain, and the planes above
//! the ground.

use std::{cmp::Ordering, f64::consts::FRAC_PI_8};

use bevy::math::{IRect, IVec2, Vec2, Vec3, Vec3Swizzles};
use fearless_simd::Level;

use super::{
    Viewport,
    baking::{RallyKey, RallySprites},
    dynamic::{Body, DynamicItem, ItemKind, ItemShape, Shadow, TintTable},
    heights,
    lights::LightPool,
    rain,
};
use crate::{
    content::Colour,
    render::{bounding_box::bounding_box, lanes::ColourTransform},
    scene::rally::{CarSprite, View},
    sim::planar::forward,
};

const GHOST_LIVERY: [Colour; 2] = [Colour::hex(0x50c8ff), Colour::hex(0xd0f4ff)];
/// A whole body takes the shadows that fall at this height on it.
const WAIST_METRES: f32 = 0.9;
/// A body whose foot is further than this outside the frame is not even baked.
const CULLING_MARGIN_METRES: f32 = 12.0;
/// A body's shadow falls on what is from this far below its floor to this far above.
const SHADOW_BELOW_METRES: f32 = 1.2;
const SHADOW_ABOVE_METRES: f32 = 0.6;
/// On terrain it reaches this far above, since the land may slope under it.
const SHADOW_UPHILL_METRES: f32 = 1.5;
/// The length and greatest width of the player's headlight beam, and of any other car's.
const OWN_BEAM_METRES: Vec2 = Vec2::new(24.0, 16.0);
const OTHER_BEAM_METRES: Vec2 = Vec2::new(10.0, 7.0);
/// A beam's width at the car, as a share of its greatest.
const BEAM_BACK_WIDTH: f32 = 0.2;

/// Items are painted in this order.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Pass {
    Headlights,
    Shadows,
    NearGround,
    PlanesAbove,
    Rain,
    Marker,
}

impl Pass {
    /// How high the depth overlay takes its items to be.
    fn typical_height(self) -> f32 {
        match self {
            Self::Headlights | Self::Shadows => 0.0,
            Self::NearGround => 3.0,
            Self::PlanesAbove | Self::Rain => 30.0,
            Self::Marker => 8.0,
        }
    }
}

/// Compared field by field. The least is painted first.
#[derive(PartialEq, PartialOrd)]
pub struct SortKey {
    pass: Pass,
    /// Greater for what is nearer to the viewer.
    closeness: f32,
    sequence: u32,
}

#[derive(Default)]
pub struct DrawList {
    pub items: Vec<DynamicItem>,
    /// The floaters that the broad phase found.
    floaters: Vec<u32>,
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
        let mut builder = ListBuilder {
            items: &mut self.items,
            view,
            viewport,
            sprites,
            level,
        };
        builder.add_cars();
        builder.add_loose_props();
        builder.add_puffs();
        builder.add_floaters(&mut self.floaters);
        if view.rally_world.weather.night {
            builder.add_headlights();
        }
        if view.rally_world.weather.rain {
            builder.add_rain();
        }
        if view.is_marked {
            builder.add_marker();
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
    viewport: &'a Viewport,
    sprites: &'a mut RallySprites,
    level: Level,
}

impl ListBuilder<'_> {
    fn add_cars(&mut self) {
        let view = self.view;
        for (number, car) in view.cars.iter().enumerate() {
            let mut key = RallyKey::nearest_to(car.model, car.turn, 1.0).banked(car.bank);
            key.variant.is_car = true;
            // Ghosts have no outline, and nor does a car that has fallen off the land.
            let outline = match car.livery {
                Some([main, _]) if car.position.y >= 0.0 => {
                    Some(if number == 0 { Colour::WHITE } else { main })
                }
                _ => None,
            };
            self.add_body(key, car, outline);
        }
    }

    /// Cones and bales are drawn as cars that have no livery to tint.
    fn add_loose_props(&mut self) {
        let view = self.view;
        for (prop, state) in view.rally_world.loose.iter().zip(view.loose()) {
            let position = Vec3::new(
                state.position.x as f32,
                state.height as f32,
                state.position.y as f32,
            );
            // Most are far away, and are culled before any work goes into their keys.
            if self.is_culled(self.prop_pixel(position)) {
                continue;
            }
            // They tumble through many angles, so they turn in coarser steps than cars do.
            let turn = [state.heading, state.tilt, 0.0]
                .map(|angle| (angle / FRAC_PI_8).round() * FRAC_PI_8);
            let look = CarSprite {
                model: prop.model,
                position,
                floor: position
                    .y
                    .min(view.rally_world.land.elevation(state.position) as f32),
                turn,
                bank: 0.0,
                is_braking: false,
                livery: Some([Colour::WHITE; 2]),
            };
            self.add_body(
                RallyKey::nearest_to(prop.model, turn, prop.scale),
                &look,
                None,
            );
        }
    }

    /// Adds a car or a loose prop, and its shadow. Where it is hidden, its outline shows in the colour `outline`.
    fn add_body(&mut self, key: RallyKey, look: &CarSprite, outline: Option<Colour>) {
        let light = &self.view.rally_world.light;
        let foot = self.body_pixel(key, look.position);
        if self.is_culled(foot) {
            return;
        }

        let shade = light.shadowing();
        let is_ghost = look.livery.is_none();
        if !is_ghost && look.floor >= 0.0 {
            self.add_shadow(key, look, shade);
        }

        let waist = look.position + Vec3::Y * WAIST_METRES;
        let land = Vec3::Y * self.elevation_under(look.position);
        let to_shadow = self.body_pixel(key, light.shadow_of(waist - land) + land)
            - self.body_pixel(key, waist);
        let body = Body {
            // One step more, so that it is never hidden by what it stands on.
            lift: heights::steps(look.position.y) + 1,
            elevation: heights::steps(land.y) as u32,
            tints: TintTable::new(look.livery.unwrap_or(GHOST_LIVERY), look.is_braking, shade),
            to_shadow: to_shadow.round().as_ivec2(),
            outline,
            is_ghost,
        };
        let closeness = self.closeness(look.position);
        self.add_sprite(key, foot, Pass::NearGround, closeness, ItemKind::Body(body));
    }

    fn add_shadow(&mut self, key: RallyKey, look: &CarSprite, shade: Colour) {
        let floor = Vec3::Y * look.floor;
        let on_floor = self.view.rally_world.light.shadow_of(look.position - floor) + floor;
        let above = match self.view.rally_world.relief {
            Some(_) => SHADOW_UPHILL_METRES,
            None => SHADOW_ABOVE_METRES,
        };
        let shadow = Shadow {
            min_height: heights::code_at_least(look.floor - SHADOW_BELOW_METRES, heights::GROUND),
            max_height: heights::code_at_least(look.floor + above, heights::GROUND),
            grade: ColourTransform::new(shade, Colour(0), 0),
        };
        let foot = self.body_pixel(key, on_floor);
        self.add_sprite(
            key.shadow(),
            foot,
            Pass::Shadows,
            0.0,
            ItemKind::Shadow(shadow),
        );
    }

    fn elevation_under(&self, point: Vec3) -> f32 {
        self.view.rally_world.land.elevation(point.xz().as_dvec2()) as f32
    }

    fn add_headlights(&mut self) {
        let view = self.view;
        let cars = view.cars.iter().enumerate();
        for (number, car) in cars.filter(|(_, car)| car.livery.is_some() && car.floor >= 0.0) {
            let size = if number == 0 {
                OWN_BEAM_METRES
            } else {
                OTHER_BEAM_METRES
            };
            let [yaw, ..] = car.turn;
            let ahead = forward(yaw).as_vec2();
            // The beam lies on the land, so it is aimed at the land at its far end.
            let pixel = |place: Vec2| {
                let point = Vec3::new(place.x, 0.0, place.y) + car.position;
                let rise = self.elevation_under(point) - self.elevation_under(car.position);
                let lit = point.with_y(car.floor + rise.clamp(-0.2 * size.x, 0.2 * size.x));
                self.viewport
                    .to_frame(view.rally_world.projection.to_plane(lit))
            };
            let back = pixel(Vec2::ZERO);
            let front = pixel(ahead * size.x);
            let right = ahead.perp() * (size.y / 2.0);
            let right = view
                .rally_world
                .projection
                .to_plane(Vec3::new(right.x, 0.0, right.y));
            let middle = back.midpoint(front);
            let pool = LightPool::new(
                middle,
                front - middle,
                right * self.viewport.scale,
                BEAM_BACK_WIDTH,
            );
            self.add_quad(Pass::Headlights, pool.corners(), ItemKind::Light(pool));
        }
    }

    fn add_rain(&mut self) {
        let colour = rain::COLOUR.lit(self.view.rally_world.car_light.sun);
        for corners in rain::streaks(self.viewport, self.view.seconds) {
            let kind = ItemKind::Puff {
                colour,
                opacity: rain::OPACITY,
                height: None,
            };
            self.add_quad(Pass::Rain, corners, kind);
        }
    }

    fn add_quad(&mut self, pass: Pass, corners: [Vec2; 4], kind: ItemKind) {
        let bounds = bounding_box(corners);
        let bounds = IRect {
            min: bounds.min.floor().as_ivec2(),
            max: bounds.max.ceil().as_ivec2(),
        };
        self.add(pass, 0.0, bounds, ItemShape::Quad(corners), kind);
    }

    /// Whether a body with its foot at this pixel is too far outside the frame to show.
    fn is_culled(&self, foot: Vec2) -> bool {
        let margin = Vec2::splat(CULLING_MARGIN_METRES * self.viewport.scale);
        foot.cmplt(-margin).any() || foot.cmpgt(self.viewport.size.as_vec2() + margin).any()
    }

    /// Where a point of a body is in the frame.
    fn body_pixel(&self, key: RallyKey, point: Vec3) -> Vec2 {
        if key.variant.is_car {
            self.viewport
                .to_frame(self.view.rally_world.projection.to_plane(point))
        } else {
            self.prop_pixel(point)
        }
    }

    /// A prop mostly stands still, so it keeps to the ground's own pixels.
    fn prop_pixel(&self, point: Vec3) -> Vec2 {
        let in_plane = self.view.rally_world.projection.to_plane(point);
        (in_plane * self.viewport.scale).round() - self.viewport.corner.as_vec2()
    }

    /// Height counts too, so a car on a bridge is painted over one beneath it.
    fn closeness(&self, point: Vec3) -> f32 {
        point.dot(self.view.rally_world.projection.to_viewer())
    }

    fn add_puffs(&mut self) {
        const MIN_RADIUS_PIXELS: f32 = 0.8;
        let view = self.view;
        let daylight = view.rally_world.light.on(Vec3::Y);
        for puff in &view.particles.puffs {
            let (colour, radius, opacity) = puff.look(daylight);
            let middle = self
                .viewport
                .to_frame(view.rally_world.projection.to_plane(puff.position));
            let radius_pixels = (radius * self.viewport.scale).max(MIN_RADIUS_PIXELS);
            let min = (middle - radius_pixels).round().as_ivec2();
            let bounds = IRect {
                min,
                max: min + (2.0 * radius_pixels).round() as i32,
            };
            let kind = ItemKind::Puff {
                colour,
                opacity: (opacity * 256.0) as u32,
                height: Some(heights::code_at_least(
                    puff.position.y + radius,
                    heights::CLIFF,
                )),
            };
            self.add(
                Pass::NearGround,
                self.closeness(puff.position),
                bounds,
                ItemShape::Disc,
                kind,
            );
        }
    }

    /// Clouds and treetops. Their parallax comes from scaling their offsets from the view's middle by their speeds.
    fn add_floaters(&mut self, candidates: &mut Vec<u32>) {
        let world = self.view.rally_world;
        let centre = self.view.centre;
        let viewport = self.viewport;
        let frame_corners = [Vec2::ZERO, viewport.size.as_vec2()]
            .map(|corner| viewport.to_plane(corner).as_dvec2());
        world.floaters.gather(frame_corners, candidates);
        for &index in &*candidates {
            let floater = &world.floaters.all[index as usize];
            let in_plane =
                centre + (world.projection.to_plane(floater.prop.foot()) - centre) * floater.speed;
            // A faster plane is a nearer one. Within a plane, what is lower in the picture is nearer.
            let closeness = floater.speed + in_plane.y * 1e-5;
            let kind = ItemKind::Overhead {
                opacity: (floater.opacity * 256.0) as u32,
            };
            let key = RallyKey::of_prop(&floater.prop);
            self.add_sprite(
                key,
                viewport.to_frame(in_plane),
                Pass::PlanesAbove,
                closeness,
                kind,
            );
        }
    }

    /// The arrow over the player's car.
    fn add_marker(&mut self) {
        let world = self.view.rally_world;
        let key = RallyKey::nearest_to(world.marker, [0.0; 3], 1.0);
        let foot = self
            .viewport
            .to_frame(world.projection.to_plane(self.view.cars[0].position));
        self.add_sprite(
            key,
            foot,
            Pass::Marker,
            0.0,
            ItemKind::Overhead { opacity: 256 },
        );
    }

    /// `foot` is the pixel of the model's origin. A model that is too large for a sprite is left out.
    fn add_sprite(
        &mut self,
        key: RallyKey,
        foot: Vec2,
        pass: Pass,
        closeness: f32,
        kind: ItemKind,
    ) {
        let id = self
            .sprites
            .get_or_bake(self.level, self.view.rally_world, key);
        if let Some(sprite) = self.sprites.whole_sprite(id) {
            let min = foot.round().as_ivec2() + sprite.corner;
            let bounds = IRect {
                min,
                max: min + sprite.size,
            };
            self.add(pass, closeness, bounds, ItemShape::Sprite(id), kind);
        }
    }

    fn add(&mut self, pass: Pass, closeness: f32, bounds: IRect, shape: ItemShape, kind: ItemKind) {
        let is_in_frame =
            bounds.min.cmplt(self.viewport.size).all() && bounds.max.cmpgt(IVec2::ZERO).all();
        if !is_in_frame {
            return;
        }
        let middle_row = bounds.min.y + bounds.height() / 2;
        self.items.push(DynamicItem {
            sort_key: SortKey {
                pass,
                closeness,
                sequence: self.items.len() as u32,
            },
            distance: self
                .viewport
                .distance(middle_row as f32, pass.typical_height()),
            bounds,
            shape,
            kind,
        });
    }
}
