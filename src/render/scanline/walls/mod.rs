//! Lists the flat-coloured quads that run along the road: rails, cliffs and tunnels.
//!
//! They are cut into panels of one length, which are fixed to the road and sorted among the sprites.

mod tunnel;

use bevy::math::{Vec2, Vec3};

use super::{draw_list::DrawList, palette::TO_SUN, road::RoadSample, shadows, shape::Polygon};
use crate::{
    content::{
        Colour, Side,
        highway::map::{Form, Verge},
    },
    world::{
        highway::leg::{CLIFF_HEIGHT, Slice, WALL_METRES},
        rng::Rng,
    },
};

pub const PANEL_METRES: f64 = 12.0;
const FOOT: WallPoint = point(0.0, 0.0);
const BLACK: Colour = Colour::hex(0);
/// The bottom and the top of a rail's beam.
const BEAM: [WallPoint; 2] = [point(0.0, 0.35), point(0.0, 0.95)];
/// The light on a cliff that faces away from the sun, in the full picture.
const CLIFF_SHADE: Vec3 = Vec3::new(0.72, 0.72, 0.84);

/// A point of a cross-section of one side of the road, in metres.
#[derive(Clone, Copy)]
struct WallPoint {
    /// Away from the road, from the line that walls stand on.
    out: f32,
    height: f32,
}

const fn point(out: f32, height: f32) -> WallPoint {
    WallPoint { out, height }
}

impl WallPoint {
    /// Where its shadow falls, if it is on this side of the road.
    fn shadow(self, side: Side) -> Self {
        let to_right = self.height * -TO_SUN.x / TO_SUN.y;
        point(self.out + side.sign() as f32 * to_right, 0.0)
    }
}

pub fn add_walls(list: &mut DrawList) {
    let view = list.view;
    let car_metres = -view.car.pose.position.z;
    let distances = list.road.distances();
    let joint_before =
        |distance: f32| ((car_metres + f64::from(distance)) / PANEL_METRES).floor() as i64;

    let mut last_joint: Option<Joint> = None;
    for number in joint_before(distances.start)..=joint_before(distances.end) {
        let metres = number as f64 * PANEL_METRES;
        // The first joint is behind the camera, so it is brought just into view.
        let distance = ((metres - car_metres) as f32).max(distances.start + 0.01);
        let Some(sample) = list.road.at(distance) else {
            continue;
        };
        let joint = Joint {
            number,
            sample,
            slice: view.journey.at(metres),
        };
        if let Some(near) = &last_joint {
            Panel::new(list, near, &joint).add_all();
        }
        last_joint = Some(joint);
    }
}

/// Where two panels meet.
#[derive(Clone, Copy)]
struct Joint {
    /// Counted from the start of the road.
    number: i64,
    sample: RoadSample,
    slice: Slice,
}

/// The cross-section of a cliff, in pixels.
struct CliffProfile {
    foot: Vec2,
    shoulder: Vec2,
    top: Vec2,
    shadow_of_top: Vec2,
}

impl Joint {
    fn project(&self, side: Side, point: WallPoint) -> Vec2 {
        let offset = self.slice.edge(side) + side.sign() as f32 * (WALL_METRES + point.out);
        self.sample.project(offset, point.height)
    }

    /// A quad on one side of the road that faces the camera.
    fn facing(&self, side: Side, corners: [WallPoint; 4]) -> [Vec2; 4] {
        corners.map(|corner| self.project(side, corner))
    }

    /// A quad that faces the camera and spans the road, between two heights.
    fn spanning(&self, bottom: f32, top: f32) -> [Vec2; 4] {
        [
            self.project(Side::Left, point(0.0, bottom)),
            self.project(Side::Right, point(0.0, bottom)),
            self.project(Side::Right, point(0.0, top)),
            self.project(Side::Left, point(0.0, top)),
        ]
    }

    fn has_cliff(&self, side: Side) -> bool {
        self.slice.form == Form::Open && self.slice.verges[side as usize] == Verge::Cliff
    }

    /// It is random, but seeded by the joint, so that both its panels agree in every frame.
    fn cliff(&self, side: Side) -> CliffProfile {
        let mut rng = Rng::new((self.number * 2 + side as i64) as u64);
        let shoulder_height = CLIFF_HEIGHT * rng.between(0.3, 0.55);
        let top_height = CLIFF_HEIGHT * rng.between(0.85, 1.1);
        let shoulder = point(rng.between(0.5, 3.0), shoulder_height);
        let top = point(rng.between(5.0, 9.0), top_height);
        CliffProfile {
            foot: self.project(side, FOOT),
            shoulder: self.project(side, shoulder),
            top: self.project(side, top),
            shadow_of_top: self.project(side, top.shadow(side)),
        }
    }
}

/// All the walls between two joints. Its quads share one distance, so they are painted in the order of listing.
struct Panel<'a, 'list> {
    list: &'a mut DrawList<'list>,
    near: &'a Joint,
    far: &'a Joint,
    /// Which of a pair of colours it takes.
    band: usize,
    fog_share: u32,
}

impl<'a, 'list> Panel<'a, 'list> {
    fn new(list: &'a mut DrawList<'list>, near: &'a Joint, far: &'a Joint) -> Self {
        // A far wall appears out of the fog, however thin that is.
        let fade_share = ((1.0 - list.fade_in(&far.sample)) * 256.0) as u32;
        Self {
            fog_share: list.palette.fog_share(far.sample.distance).max(fade_share),
            band: (near.number & 1) as usize,
            list,
            near,
            far,
        }
    }

    fn add_all(&mut self) {
        let is_tunnel = self.near.slice.form == Form::Tunnel;
        if is_tunnel {
            self.add_tunnel_roof();
        } else if self.far.slice.form == Form::Tunnel {
            self.add_tunnel_mouth();
        }
        for side in Side::BOTH {
            if is_tunnel {
                self.add_tunnel_wall(side);
            } else if self.near.has_cliff(side) {
                self.add_cliff(side);
            } else if self.near.slice.has_wall(side) {
                self.add_rail(side);
            }
            if self.far.has_cliff(side) && !self.near.has_cliff(side) {
                self.add_cliff_end(side);
            }
        }
    }

    /// Four triangles, each in its own shade.
    fn add_cliff(&mut self, side: Side) {
        let [mut dark, mut light] = self.list.palette.cliff;
        let near = self.near.cliff(side);
        let far = self.far.cliff(side);
        if self.list.quality.is_full() && side == Side::Left {
            dark = dark.lit(CLIFF_SHADE);
            light = light.lit(CLIFF_SHADE);
            self.add_shadow([near.foot, far.foot, far.shadow_of_top, near.shadow_of_top]);
        }
        let triangles = [
            [near.foot, far.foot, far.shoulder],
            [near.foot, far.shoulder, near.shoulder],
            [near.shoulder, far.shoulder, far.top],
            [near.shoulder, far.top, near.top],
        ];
        let mut rng = Rng::new(self.near.number as u64 ^ 0x55);
        for [a, b, c] in triangles {
            self.add_outside([a, b, c, c], dark.lerp(light, rng.unit()));
        }
    }

    /// The face that a cliff turns to the camera where it begins.
    fn add_cliff_end(&mut self, side: Side) {
        let [dark, light] = self.list.palette.cliff;
        let CliffProfile {
            foot,
            shoulder,
            top,
            ..
        } = self.far.cliff(side);
        let outer_foot = self.far.project(side, point(130.0, 0.0));
        let outer_top = self.far.project(side, point(60.0, CLIFF_HEIGHT * 0.9));
        self.add_outside([foot, outer_foot, outer_top, shoulder], dark);
        self.add_outside([shoulder, outer_top, top, top], light);
    }

    fn add_rail(&mut self, side: Side) {
        let colours = self.list.palette.rail;
        let post = [FOOT, point(0.25, 0.0), point(0.25, 1.0), point(0.0, 1.0)];
        let [low, high] = BEAM;
        // These are thin, and would look too thick if they bled.
        let beam = self.along(side, low, high);
        self.add_polygon(Polygon::new(beam, self.fogged(self.banded(colours))));
        let post_colour = self.fogged(colours[0].lerp(BLACK, 0.4));
        self.add_polygon(Polygon::new(self.far.facing(side, post), post_colour));
        if self.list.quality.is_full() {
            self.add_shadow(self.along(side, low.shadow(side), high.shadow(side)));
        }
    }

    /// The quad that runs from one joint to the other, between two points of the cross-section.
    fn along(&self, side: Side, low: WallPoint, high: WallPoint) -> [Vec2; 4] {
        [
            self.near.project(side, low),
            self.far.project(side, low),
            self.far.project(side, high),
            self.near.project(side, high),
        ]
    }

    /// Its own colour of a pair. A far panel is under a pixel long and would flicker, so the two blend with distance.
    fn banded(&self, pair: [Colour; 2]) -> Colour {
        let blend = (self.far.sample.distance / 500.0 - 0.2).min(0.5);
        pair[self.band].lerp(pair[1 - self.band], blend)
    }

    fn fogged(&self, colour: Colour) -> Colour {
        colour.mix(self.list.palette.fog(), self.fog_share)
    }

    fn add_outside(&mut self, corners: [Vec2; 4], colour: Colour) {
        self.add_facet(corners, self.fogged(colour));
    }

    fn add_inside(&mut self, corners: [Vec2; 4], colour: Colour) {
        self.add_facet(
            corners,
            colour.mix(self.list.palette.tunnel_fog(), self.fog_share),
        );
    }

    /// One of many quads that make up a surface.
    fn add_facet(&mut self, corners: [Vec2; 4], colour: Colour) {
        self.add_polygon(Polygon {
            bleeds: true,
            ..Polygon::new(corners, colour)
        });
    }

    fn add_polygon(&mut self, polygon: Polygon) {
        let shape = self.list.shape_of(polygon);
        self.list
            .add(self.far.sample.distance, self.clip_row(), shape);
    }

    fn add_shadow(&mut self, corners: [Vec2; 4]) {
        let clip_row = self.clip_row();
        shadows::add_quad(self.list, corners, &self.near.sample, clip_row);
    }

    /// A crest within the panel must not cut off its near end.
    fn clip_row(&self) -> f32 {
        let near = &self.near.sample;
        self.far
            .sample
            .clip_row
            .max(near.clip_row.min(near.centre.y))
    }
}
