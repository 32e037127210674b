//! A tunnel's panels: its roof, its walls and their lamps, and the hill that it goes into.

use bevy::math::Vec2;

use super::{BLACK, FOOT, Joint, PANEL_METRES, Panel, WallPoint, point};
use crate::{
    content::{Colour, Side},
    render::scanline::shape::{Polygon, Shape, SoftEllipse},
};

/// A tunnel's walls are upright to their shoulder, and then lean in to meet the roof.
const TUNNEL_SHOULDER: WallPoint = point(0.0, 5.5);
const TUNNEL_HEIGHT: f32 = 8.0;
const TUNNEL_ROOF_EDGE: WallPoint = point(-2.5, TUNNEL_HEIGHT);
/// The heights of the frame round a tunnel's mouth, and of the hill over it.
const PORTAL_HEIGHT: f32 = 10.0;
const HILL_HEIGHT: f32 = 36.0;
const LAMP: Colour = Colour::hex(0xffe8a8);
/// How far the glow round a tunnel's lamp reaches, in metres.
const LAMP_GLOW_METRES: f32 = 2.6;

impl Panel<'_, '_> {
    pub(super) fn add_tunnel_roof(&mut self) {
        let corners = [
            self.near.project(Side::Left, TUNNEL_ROOF_EDGE),
            self.far.project(Side::Left, TUNNEL_ROOF_EDGE),
            self.far.project(Side::Right, TUNNEL_ROOF_EDGE),
            self.near.project(Side::Right, TUNNEL_ROOF_EDGE),
        ];
        self.add_inside(
            corners,
            self.banded(self.list.palette.tunnel).lerp(BLACK, 0.35),
        );
    }

    pub(super) fn add_tunnel_wall(&mut self, side: Side) {
        let colour = self.banded(self.list.palette.tunnel);
        self.add_inside(self.along(side, point(-0.2, 0.0), TUNNEL_SHOULDER), colour);
        self.add_inside(
            self.along(side, TUNNEL_SHOULDER, TUNNEL_ROOF_EDGE),
            colour.lerp(BLACK, 0.18),
        );
        if self.band == 0 {
            self.add_inside(self.along(side, point(-0.4, 5.9), point(-0.8, 6.3)), LAMP);
        }
        if self.list.quality.is_full() {
            self.darken_foot(side, -0.2);
            if self.band == 0 {
                self.add_lamp_glow(side);
            }
        }
    }

    /// Veils of darkness, each lower than the last, where a wall that stands `out` from its line meets the ground.
    fn darken_foot(&mut self, side: Side, out: f32) {
        const HEIGHTS: [f32; 3] = [2.2, 1.1, 0.45];
        const MAX_OPACITY: f32 = 0.11;
        const SEEN_METRES: f32 = 200.0;
        let opacity = MAX_OPACITY * (1.0 - self.far.sample.distance / SEEN_METRES);
        if opacity > 0.0 {
            for height in HEIGHTS {
                let corners = self.along(side, point(out, 0.0), point(out, height));
                self.add_polygon(Polygon {
                    opacity,
                    ..Polygon::new(corners, BLACK)
                });
            }
        }
    }

    /// A row of glows along the lamp.
    fn add_lamp_glow(&mut self, side: Side) {
        const SHARES: [f32; 5] = [0.1, 0.3, 0.5, 0.7, 0.9];
        let far = self.far.sample.distance;
        for share in SHARES {
            let distance = far - share * PANEL_METRES as f32;
            let Some(sample) = self.list.road.at(distance) else {
                continue;
            };
            let joint = Joint {
                sample,
                ..*self.far
            };
            let glow = SoftEllipse {
                middle: joint.project(side, point(-0.6, 6.1)),
                radii: Vec2::splat(LAMP_GLOW_METRES * sample.scale),
                colour: LAMP,
                opacity: 0.24 * (1.0 - self.fog_share as f32 / 256.0),
                is_light: true,
            };
            // It also lies over the next panel nearer.
            let distance = far - PANEL_METRES as f32 - 0.1;
            self.list
                .add(distance, sample.clip_row, Shape::Ellipse(glow));
        }
    }

    /// The hill that a tunnel goes into, and the frame round its mouth.
    pub(super) fn add_tunnel_mouth(&mut self) {
        let far = self.far;
        let rock = self.list.palette.cliff;
        let frame = self.list.palette.rail[0];
        let hillside = [
            FOOT,
            point(90.0, 0.0),
            point(22.0, 30.0),
            point(0.0, HILL_HEIGHT),
        ];
        let bracket = [
            TUNNEL_SHOULDER,
            point(0.0, TUNNEL_HEIGHT),
            TUNNEL_ROOF_EDGE,
            TUNNEL_SHOULDER,
        ];
        let pillar = [
            FOOT,
            point(1.5, 0.0),
            point(1.5, PORTAL_HEIGHT),
            point(0.0, PORTAL_HEIGHT),
        ];
        for (side, rock) in Side::BOTH.into_iter().zip(rock) {
            self.add_outside(far.facing(side, hillside), rock);
            self.add_outside(far.facing(side, bracket), frame);
            self.add_outside(far.facing(side, pillar), frame);
        }
        self.add_outside(
            far.spanning(PORTAL_HEIGHT, HILL_HEIGHT),
            rock[0].lerp(rock[1], 0.5),
        );
        self.add_outside(far.spanning(TUNNEL_HEIGHT, PORTAL_HEIGHT), frame);
    }
}
