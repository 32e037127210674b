//! Lists the scenery that moves: the moving parts of props, the planes above the ground, and the arrow over the player.

use bevy::math::{DVec2, Vec2};

use super::{ListBuilder, Order, Pass};
use crate::{
    content::Colour,
    render::isometric::{
        baking::{RallyKey, Subject},
        body::{Body, TintTable},
        dynamic::ItemKind,
        heights,
        projected::{Projector, Role},
        raster::Placement,
    },
    world::{rally::Prop, rng::Rng},
};

/// Each prop's motions are ahead of the clock by up to this, so that no two move in step.
const MAX_HEAD_START_SECONDS: f32 = 20.0;
/// The shadow of a moving part is up to this many times as long as a car's.
const SHADOW_LENGTH: f32 = 4.0;

impl ListBuilder<'_> {
    pub(super) fn add_moving_props(&mut self, candidates: &mut Vec<u32>) {
        let [low, high] = self.corners_in_plane();
        self.world.moving_props.gather([low, high], candidates);
        for &index in &*candidates {
            let (prop, [min, max]) = &self.world.moving_props.all[index as usize];
            if min.as_dvec2().cmplt(high).all() && max.as_dvec2().cmpgt(low).all() {
                self.add_moving_parts(prop, self.seconds_of(index));
            }
        }
    }

    fn add_moving_parts(&mut self, prop: &Prop, seconds: f32) {
        let model = &self.world.models[prop.model as usize];
        let dressing = &self.world.dressings[prop.model as usize];
        // They stand just as the part that is in the tiles does.
        let key = RallyKey::of_prop(prop, Subject::Prop);
        let look = key.look();
        let mut projector = Projector::of_scenery(self.world, self.settings, &look, key.scale());
        let placement = Placement {
            shade_metres: self.world.shade_metres(prop),
            ..Placement::at(self.ground_pixel_of(prop.foot()))
        };
        let frame = self.live_frame();

        self.sprites
            .live
            .project_moving_parts(&projector, model, seconds);
        let id = self.sprites.live.finish(frame, placement, None);
        let body = Body {
            // One step more, so that it wins where it meets the part that holds it.
            lift: heights::steps(prop.elevation) + 1,
            elevation: 0,
            tints: TintTable::new([Colour::WHITE; 2], false, Colour::WHITE),
            shade: Colour::WHITE,
            to_shadow: None,
            outline: None,
            is_ghost: false,
        };
        let order = self.order_of(prop.to_world(dressing.sweep_middle()));
        self.add_live(id, order, ItemKind::Body(body));

        if dressing.has_moving_shadow {
            projector.role = Role::Shadow;
            self.sprites
                .live
                .project_moving_parts(&projector, model, seconds);
            let id = self
                .sprites
                .live
                .finish_shadow(frame, placement.foot, self.viewport.scale);
            let shadow = self.shadow_on(prop.elevation, SHADOW_LENGTH);
            self.add_live(id, Pass::Shadows.at(0.0), ItemKind::Shadow(shadow));
        }
    }

    /// Clouds and treetops. Their parallax comes from scaling their offsets from the view's middle by their speeds.
    pub(super) fn add_floaters(&mut self, candidates: &mut Vec<u32>) {
        let world = self.world;
        let centre = self.view.centre;
        world.floaters.gather(self.corners_in_plane(), candidates);
        for &index in &*candidates {
            let floater = &world.floaters.all[index as usize];
            let in_plane =
                centre + (world.projection.to_plane(floater.prop.foot()) - centre) * floater.speed;
            // A faster plane is a nearer one. Within a plane, what is lower in the picture is nearer.
            let order = Pass::PlanesAbove.at(floater.speed + in_plane.y * 1e-5);
            let kind = ItemKind::Overhead {
                opacity: (floater.opacity * 256.0) as u32,
            };
            let key = RallyKey::of_prop(&floater.prop, Subject::Object);
            let foot = self.viewport.to_frame(in_plane);
            if self.settings.has_motion() && world.models[key.model as usize].has_motion() {
                self.add_live_model(key, foot, self.seconds_of(index), order, kind);
            } else {
                self.add_sprite(key, foot, order, kind);
            }
        }
    }

    /// The arrow over the player's car.
    pub(super) fn add_marker(&mut self) {
        let key = RallyKey::nearest_to(self.world.marker, [0.0; 3], 1.0);
        let foot = self.pixel_of(self.view.cars[0].position);
        let order = Pass::Marker.at(0.0);
        let kind = ItemKind::Overhead { opacity: 256 };
        if self.settings.is_full() {
            self.add_live_model(key, foot, self.view.seconds, order, kind);
        } else {
            self.add_sprite(key, foot, order, kind);
        }
    }

    /// Adds the whole of a model, as it is at a time.
    fn add_live_model(
        &mut self,
        key: RallyKey,
        foot: Vec2,
        seconds: f32,
        order: Order,
        kind: ItemKind,
    ) {
        let model = &self.world.models[key.model as usize];
        let look = key.look();
        let projector = Projector::of_scenery(self.world, self.settings, &look, key.scale());
        let of_fixed_part = Projector {
            is_fixed_part: true,
            ..projector
        };
        self.sprites.live.project(&of_fixed_part, model);
        self.sprites
            .live
            .project_moving_parts(&projector, model, seconds);
        let frame = self.live_frame();
        let id = self.sprites.live.finish(frame, Placement::at(foot), None);
        self.add_live(id, order, kind);
    }

    /// The time by the clock of one of a list of props.
    fn seconds_of(&self, index: u32) -> f32 {
        self.view.seconds + Rng::new(index.into()).unit() * MAX_HEAD_START_SECONDS
    }

    /// The frame's least and greatest corner.
    fn corners_in_plane(&self) -> [DVec2; 2] {
        [Vec2::ZERO, self.viewport.size.as_vec2()]
            .map(|corner| self.viewport.to_plane(corner).as_dvec2())
    }
}
