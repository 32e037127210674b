//! Lists the cars and the loose props, with their shadows and reflections.

use std::f64::consts::FRAC_PI_8;

use bevy::math::{Vec2, Vec3, Vec3Swizzles};

use super::{ListBuilder, Pass};
use crate::{
    content::Colour,
    render::{
        isometric::{
            baking::{RallyKey, Subject, outline_width, posed},
            body::{Body, Reflection, Shadow, TintTable},
            dynamic::ItemKind,
            heights,
            projected::{Paintwork, Projector, Role},
            raster::Placement,
        },
        lanes::ColourTransform,
    },
    scene::{car::CarLook, rally::CarSprite},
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
/// A car this near to glossy ground may show in it.
const REFLECTION_METRES: f64 = 4.0;

impl ListBuilder<'_> {
    pub(super) fn add_cars(&mut self) {
        for (number, car) in self.view.cars.iter().enumerate() {
            let mut key = RallyKey::nearest_to(car.model, car.turn, 1.0).banked(car.bank);
            key.variant.subject = Subject::Car;
            let foot = self.body_pixel(key, car.position);
            if self.is_culled(foot) {
                continue;
            }
            // Ghosts have no outline, and nor does a car that has fallen off the land.
            let outline = match car.livery {
                Some([main, _]) if car.position.y >= 0.0 => {
                    Some(if number == 0 { Colour::WHITE } else { main })
                }
                _ => None,
            };
            self.add_shadow(key, car);
            if self.settings.is_full() {
                self.add_reflection(key, car);
                self.add_live_car(car, foot, self.body(key, car, outline));
                self.add_car_halos(car);
                continue;
            }

            let order = self.order_of(car.position);
            self.add_sprite(
                key,
                foot,
                order,
                ItemKind::Body(self.body(key, car, outline)),
            );
            if let Some(model) = car.number {
                key.model = model;
                key.variant.subject = Subject::Number;
                self.add_sprite(key, foot, order, ItemKind::Body(self.body(key, car, None)));
            }
        }
    }

    fn add_live_car(&mut self, car: &CarSprite, foot: Vec2, body: Body) {
        let look = CarLook {
            wheel_spin: car.wheel_spin,
            braking: car.is_braking,
            ..posed(car.turn, car.bank)
        };
        let projector = Projector {
            paintwork: Paintwork::Car {
                livery: car.livery.unwrap_or(GHOST_LIVERY),
            },
            ..Projector::of_scenery(self.world, self.settings, &look, 1.0)
        };
        for model in [car.model].into_iter().chain(car.number) {
            self.sprites
                .live
                .project(&projector, &self.world.models[model as usize]);
        }
        let frame = self.live_frame();
        let id = (self.sprites.live).finish(
            frame,
            Placement::at(foot),
            Some(outline_width(self.settings)),
        );
        self.add_live(id, self.order_of(car.position), ItemKind::Body(body));
    }

    /// Cones and bales are drawn as cars that have no livery to tint.
    pub(super) fn add_loose_props(&mut self) {
        for (prop, state) in self.world.loose.iter().zip(self.view.loose()) {
            let position = Vec3::new(
                state.position.x as f32,
                state.height as f32,
                state.position.y as f32,
            );
            // Most are far away, and are culled before any work goes into their keys.
            let foot = self.loose_pixel(position);
            if self.is_culled(foot) {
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
                    .min(self.world.land.elevation(state.position) as f32),
                turn,
                bank: 0.0,
                is_braking: false,
                wheel_spin: 0.0,
                number: None,
                livery: Some([Colour::WHITE; 2]),
            };
            let key = RallyKey::nearest_to(prop.model, turn, prop.scale);
            self.add_shadow(key, &look);
            let body = self.body(key, &look, None);
            self.add_sprite(key, foot, self.order_of(position), ItemKind::Body(body));
        }
    }

    /// Where it is hidden, its outline shows in the colour `outline`.
    fn body(&self, key: RallyKey, look: &CarSprite, outline: Option<Colour>) -> Body {
        let light = &self.world.light;
        let shade = light.shadowing();
        let waist = look.position + Vec3::Y * WAIST_METRES;
        let land = Vec3::Y * self.elevation_under(look.position);
        let to_shadow = self.body_pixel(key, light.shadow_of(waist - land) + land)
            - self.body_pixel(key, waist);
        Body {
            // One step more, so that it is never hidden by what it stands on.
            lift: heights::steps(look.position.y) + 1,
            elevation: heights::steps(land.y) as u32,
            tints: TintTable::new(look.livery.unwrap_or(GHOST_LIVERY), look.is_braking, shade),
            shade,
            to_shadow: Some(to_shadow.round().as_ivec2()),
            outline,
            is_ghost: look.livery.is_none(),
        }
    }

    /// A ghost has none, and nor does what has fallen off the land.
    fn add_shadow(&mut self, key: RallyKey, look: &CarSprite) {
        if look.livery.is_none() || look.floor < 0.0 {
            return;
        }
        let floor = Vec3::Y * look.floor;
        let on_floor = self.world.light.shadow_of(look.position - floor) + floor;
        let foot = self.body_pixel(key, on_floor);
        let kind = ItemKind::Shadow(self.shadow_on(look.floor, 1.0));
        self.add_sprite(key.in_role(Role::Shadow), foot, Pass::Shadows.at(0.0), kind);
    }

    /// A shadow on a floor at this height. On terrain, it reaches `length` times as far up and down as a car's.
    pub(super) fn shadow_on(&self, floor: f32, length: f32) -> Shadow {
        let [below, above] = match self.world.relief {
            Some(_) => [SHADOW_BELOW_METRES * length, SHADOW_UPHILL_METRES * length],
            None => [SHADOW_BELOW_METRES, SHADOW_ABOVE_METRES],
        };
        Shadow {
            min_height: heights::code_at_least(floor - below, heights::GROUND),
            max_height: heights::code_at_least(floor + above, heights::GROUND),
            grade: ColourTransform::new(self.world.light.shadowing(), Colour(0), 0),
        }
    }

    fn add_reflection(&mut self, key: RallyKey, car: &CarSprite) {
        let Some(livery) = car.livery.filter(|_| car.floor >= 0.0) else {
            return;
        };
        if !self
            .world
            .may_shine_near(car.position.xz().as_dvec2(), REFLECTION_METRES)
        {
            return;
        }
        let mirrored = car
            .position
            .with_y(2.0 * self.elevation_under(car.position) - car.position.y);
        let kind = ItemKind::Reflection(Reflection {
            tints: TintTable::new(livery, car.is_braking, Colour::WHITE),
        });
        let order = Pass::Reflections.at(0.0);
        self.add_sprite(
            key.in_role(Role::Reflection),
            self.pixel_of(mirrored),
            order,
            kind,
        );
    }

    /// Whether a body with its foot at this pixel is too far outside the frame to show.
    fn is_culled(&self, foot: Vec2) -> bool {
        let margin = Vec2::splat(CULLING_MARGIN_METRES * self.viewport.scale);
        foot.cmplt(-margin).any() || foot.cmpgt(self.viewport.size.as_vec2() + margin).any()
    }

    /// Where a point of a body is in the frame.
    fn body_pixel(&self, key: RallyKey, point: Vec3) -> Vec2 {
        match key.variant.subject {
            Subject::Car | Subject::Number => self.pixel_of(point),
            Subject::Object | Subject::Prop => self.loose_pixel(point),
        }
    }

    /// A loose prop mostly stands still, so it keeps to the ground's own pixels.
    fn loose_pixel(&self, point: Vec3) -> Vec2 {
        let in_plane = self.world.projection.to_plane(point);
        (in_plane * self.viewport.scale).round() - self.viewport.corner.as_vec2()
    }
}
