//! All that moves, drawn over the frame from far to near: cars and their shadows, dust, and the planes above.

use bevy::math::{IRect, IVec2, Vec2, Vec3};
use fearless_simd::{Level, prelude::*};

use super::{
    Viewport,
    bakery::{Bakery, Order},
    sprite::{EDGE_BIT, Sprite, TINT_BITS},
    window::{CLIFF, FOOT, GROUND, Pane, STEPS_A_METRE},
};
use crate::{
    content::Colour,
    render::lanes::{Block, Grade, LANES, Split, Words, counting, pick, update},
    scene::rally::{CarSprite, View},
};

const GHOST: [Colour; 2] = [Colour::hex(0x50c8ff), Colour::hex(0xd0f4ff)];
/// A whole body takes the shadow that falls at this height on it.
const WAIST_METRES: f32 = 0.9;

pub struct Mover {
    /// Shadows go first, then what is near the ground from far to near, then the planes above.
    rank: (u8, f32, u32),
    /// For the depth overlay.
    pub distance: f32,
    /// In the frame.
    corner: IVec2,
    size: IVec2,
    kind: Kind,
}

enum Kind {
    /// It falls on the heights in this range.
    Shadow {
        sprite: usize,
        heights: [u32; 2],
        shade: Grade,
    },
    Body(Body),
    Puff {
        colour: Colour,
        share: u32,
        height: u32,
    },
    Floater {
        sprite: usize,
        share: u32,
    },
}

struct Body {
    sprite: usize,
    /// Added to each of its heights.
    lift: i32,
    /// For each tint, in the sun and then in shadow.
    tints: Block,
    /// From a pixel to the ground that shares its shadow.
    to_shadow: IVec2,
    /// Shown where it is hidden.
    outline: Option<Colour>,
    is_ghost: bool,
}

/// What a frame's movers are listed with.
struct Lister<'a> {
    movers: &'a mut Vec<Mover>,
    view: &'a View<'a>,
    port: &'a Viewport,
    bakery: &'a mut Bakery,
    level: Level,
}

pub fn list(
    movers: &mut Vec<Mover>,
    view: &View,
    port: &Viewport,
    bakery: &mut Bakery,
    level: Level,
) {
    movers.clear();
    let (rally_world, mut lister) = (
        view.rally_world,
        Lister {
            movers,
            view,
            port,
            bakery,
            level,
        },
    );
    for (number, car) in view.cars.iter().enumerate() {
        let outline = car
            .livery
            .filter(|_| car.position.y >= 0.0)
            .map(|[main, _]| if number == 0 { Colour::WHITE } else { main });
        lister.body(
            Order {
                is_car: true,
                ..Order::new(rally_world.car, car.turn, 1.0)
            },
            car,
            outline,
        );
    }
    for (prop, thing) in rally_world.loose.iter().zip(view.loose) {
        // These turn in coarser steps than cars do.
        let turn = [thing.heading, thing.tilt, 0.0].map(|angle| {
            (angle / std::f64::consts::FRAC_PI_8).round() * std::f64::consts::FRAC_PI_8
        });
        let position = Vec3::new(
            thing.position.x as f32,
            thing.height as f32,
            thing.position.y as f32,
        );
        let look = CarSprite {
            position,
            floor: position.y.min(0.0),
            turn,
            is_braking: false,
            livery: Some([Colour::WHITE; 2]),
        };
        lister.body(Order::new(prop.model, turn, prop.scale), &look, None);
    }
    lister.puffs();
    lister.floaters();
    if view.is_marked {
        let over = rally_world.projection.to_plane(view.cars[0].position);
        lister.sprite(
            Order::new(rally_world.marker, [0.0; 3], 1.0),
            port.to_frame(over),
            (3, 0.0),
            |sprite| Kind::Floater { sprite, share: 256 },
        );
    }
    movers.sort_unstable_by(|a, b| {
        a.rank
            .partial_cmp(&b.rank)
            .unwrap_or(std::cmp::Ordering::Equal)
    });
}

fn height_code(metres: f32) -> i32 {
    (metres * STEPS_A_METRE).round() as i32
}

impl Lister<'_> {
    fn add(&mut self, (layer, depth): (u8, f32), corner: IVec2, size: IVec2, kind: Kind) {
        if corner.cmplt(self.port.size).all() && (corner + size).cmpgt(IVec2::ZERO).all() {
            let distance = self.port.distance(
                (corner.y + size.y / 2) as f32,
                [0.0, 3.0, 30.0, 8.0][usize::from(layer)],
            );
            self.movers.push(Mover {
                distance,
                rank: (layer, depth, self.movers.len() as u32),
                corner,
                size,
                kind,
            });
        }
    }

    fn sprite(
        &mut self,
        order: Order,
        foot: Vec2,
        rank: (u8, f32),
        kind: impl FnOnce(usize) -> Kind,
    ) {
        if let Some(number) = self.bakery.sprite(self.level, self.view.rally_world, order) {
            let Sprite { corner, size, .. } = self.bakery.sprites[number];
            self.add(rank, foot.round().as_ivec2() + corner, size, kind(number));
        }
    }

    fn body(&mut self, order: Order, look: &CarSprite, outline: Option<Colour>) {
        let (rally_world, port, at) = (self.view.rally_world, self.port, look.position);
        // What stands still must keep to the ground's own pixels.
        let place = |point: Vec3| match rally_world.projection.to_plane(point) {
            plane if order.is_car => port.to_frame(plane),
            plane => (plane * port.scale).round() - port.corner.as_vec2(),
        };
        let margin = Vec2::splat(12.0 * port.scale);
        if place(at).cmplt(-margin).any() || place(at).cmpgt(port.size.as_vec2() + margin).any() {
            return;
        }
        let dimming = Colour::from_rgb(
            rally_world.light.in_shadow() / rally_world.light.on(Vec3::Y).max(Vec3::splat(0.01)),
        );
        if look.livery.is_some() && look.floor >= 0.0 {
            let under =
                rally_world.light.shadow_of(at - Vec3::Y * look.floor) + Vec3::Y * look.floor;
            let heights = [-1.2, 0.6].map(|metres| {
                (FOOT as i32 + height_code(look.floor + metres)).max(GROUND as i32) as u32
            });
            let shadow = Order {
                is_shadow: true,
                turn: [
                    order.turn[0],
                    if order.is_car { 0 } else { order.turn[1] },
                    0,
                ],
                ..order
            };
            let shade = Grade::new(dimming, Colour(0), 0);
            self.sprite(shadow, place(under), (0, 0.0), |sprite| Kind::Shadow {
                sprite,
                heights,
                shade,
            });
        }
        let [main, trim] = look.livery.unwrap_or(GHOST);
        let sunlit = [
            Colour::WHITE,
            main,
            trim,
            Colour::hex(if look.is_braking { 0xffffff } else { 0x888888 }),
        ];
        let tints = Block(std::array::from_fn(
            |index| if index < 4 { sunlit[index] } else { sunlit[index % 4].times(dimming) }.0,
        ));
        let waist = at + Vec3::Y * WAIST_METRES;
        let to_shadow = (place(rally_world.light.shadow_of(waist)) - place(waist))
            .round()
            .as_ivec2();
        let body = |sprite| {
            Kind::Body(Body {
                sprite,
                lift: height_code(at.y) + 1,
                tints,
                to_shadow,
                outline,
                is_ghost: look.livery.is_none(),
            })
        };
        self.sprite(order, place(at), (1, self.depth(at)), body);
    }

    /// What is above another comes after it, as on a bridge.
    fn depth(&self, at: Vec3) -> f32 {
        at.dot(self.view.rally_world.projection.to_viewer())
    }

    fn puffs(&mut self) {
        let rally_world = self.view.rally_world;
        for puff in &self.view.particles.puffs {
            let (colour, radius, opacity) = puff.look(rally_world.light.on(Vec3::Y));
            let (middle, reach) = (
                self.port
                    .to_frame(rally_world.projection.to_plane(puff.position)),
                (radius * self.port.scale).max(0.8),
            );
            let height =
                (FOOT as i32 + height_code(puff.position.y + radius)).max(CLIFF as i32) as u32;
            let kind = Kind::Puff {
                colour,
                share: (opacity * 256.0) as u32,
                height,
            };
            self.add(
                (1, self.depth(puff.position)),
                (middle - reach).round().as_ivec2(),
                IVec2::splat((2.0 * reach).round() as i32),
                kind,
            );
        }
    }

    /// Each is as much further from the frame's middle than its ground is as it passes faster.
    fn floaters(&mut self) {
        let (
            View {
                rally_world,
                centre,
                ..
            },
            port,
        ) = (self.view, self.port);
        let mut found = std::mem::take(&mut self.bakery.found);
        rally_world.floaters.gather(
            [Vec2::ZERO, port.size.as_vec2()].map(|corner| port.to_plane(corner).as_dvec2()),
            &mut found,
        );
        for floater in found
            .iter()
            .map(|&number| &rally_world.floaters.all[number as usize])
        {
            let place = *centre
                + (rally_world.projection.to_plane(floater.prop.foot()) - *centre) * floater.speed;
            let share = (floater.opacity * 256.0) as u32;
            self.sprite(
                Order::of(&floater.prop),
                port.to_frame(place),
                (2, floater.speed + place.y * 1e-5),
                |sprite| Kind::Floater { sprite, share },
            );
        }
        self.bakery.found = found;
    }
}

impl Mover {
    pub fn bounds(&self) -> IRect {
        IRect {
            min: self.corner,
            max: self.corner + self.size,
        }
    }

    /// Paints its part of a band, whose first row is `top`.
    #[inline(always)]
    pub fn paint<S: Simd>(
        &self,
        simd: S,
        sprites: &[Sprite],
        pane: &Pane,
        top: usize,
        pixels: &mut [u32],
    ) {
        let width = pane.size.x as usize;
        let rows = self.corner.y.max(top as i32)
            ..(self.corner.y + self.size.y).min((top + pixels.len() / width) as i32);
        let sprite = match self.kind {
            Kind::Shadow { sprite, .. }
            | Kind::Floater { sprite, .. }
            | Kind::Body(Body { sprite, .. }) => Some(&sprites[sprite]),
            Kind::Puff { .. } => None,
        };
        for y in rows {
            let row = &mut pixels[(y as usize - top) * width..][..width];
            let span = sprite.map_or_else(
                || self.disc_span(y),
                |sprite| sprite.span(y - self.corner.y),
            );
            let [from, to] = span.map(|x| (x + self.corner.x).clamp(0, pane.size.x));
            for x in (from..to).step_by(LANES) {
                let at = IVec2::new(x, y);
                let own = match sprite {
                    Some(sprite) => sprite.load(simd, at - self.corner),
                    None => counting(simd)
                        .simd_lt((to - x) as f32)
                        .select(Words::splat(simd, 1), Words::splat(simd, 0)),
                };
                update(
                    simd,
                    row,
                    x as usize,
                    #[inline(always)]
                    |old| {
                        own.simd_eq(0)
                            .select(old, self.kind.over(simd, own, old, pane, at))
                    },
                );
            }
        }
    }

    #[inline(always)]
    fn disc_span(&self, y: i32) -> [i32; 2] {
        let radius = self.size.x as f32 / 2.0;
        let down = (y - self.corner.y) as f32 + 0.5 - radius;
        let half = (radius * radius - down * down).max(0.0).sqrt();
        [(radius - half + 0.5) as i32, (radius + half + 0.5) as i32]
    }
}

impl Kind {
    /// The frame's pixels with its own laid over them.
    #[inline(always)]
    fn over<S: Simd>(
        &self,
        simd: S,
        own: Words<S>,
        old: Words<S>,
        pane: &Pane,
        at: IVec2,
    ) -> Words<S> {
        let standing = pane.heights(simd, at.x as usize, at.y as usize);
        match *self {
            Self::Floater { share, .. } => {
                Split::new(old).mix(Split::new(own), Words::splat(simd, share))
            }
            Self::Puff {
                colour,
                share,
                height,
            } => standing.simd_le(height).select(
                Split::new(old).mix(Split::splat(simd, colour), Words::splat(simd, share)),
                old,
            ),
            Self::Shadow {
                heights: [low, high],
                ref shade,
                ..
            } => {
                let is_sunlit = pane.shadows(simd, at).simd_le(FOOT + 1) | standing.simd_ge(FOOT);
                (standing.simd_ge(low) & standing.simd_le(high) & is_sunlit)
                    .select(Split::new(old).graded(simd, shade), old)
            }
            Self::Body(ref body) => {
                // Kept above zero, for a car that is falling.
                let height = ((own >> 24) + (body.lift + 1024) as u32).max(1024 + CLIFF) - 1024;
                let is_shaded = pane.shadows(simd, at + body.to_shadow).simd_gt(height + 4);
                let tint = pick(
                    Words::load_array(simd, body.tints.0),
                    (own & TINT_BITS)
                        | is_shaded.select(Words::splat(simd, 4), Words::splat(simd, 0)),
                );
                let colour = Split::new(own).times(Split::new(tint));
                let shown = if body.is_ghost {
                    Split::new(old).mix(Split::new(colour), Words::splat(simd, 140))
                } else {
                    colour
                };
                let hidden = match body.outline {
                    Some(outline) => (own & EDGE_BIT)
                        .simd_eq(0)
                        .select(old, Words::splat(simd, outline.0 | 0xff00_0000)),
                    None => old,
                };
                height.simd_ge(standing).select(shown, hidden)
            }
        }
    }
}
