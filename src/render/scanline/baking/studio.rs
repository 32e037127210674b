//! Poses a model, and photographs it with the polygon renderer: as it looks, as its shadow, or as the light that it emits.

use bevy::math::{DQuat, DVec3, Mat3, Rect, Vec2, Vec3};
use fearless_simd::Level;

use super::{HighwayKey, frames_of};
use crate::{
    content::{Colour, image::Image, model::Finish},
    render::{
        PostProcess, Quality, Target,
        bounding_box::bounding_box,
        car::{FrontFace, for_each_front_face, sprite_pose},
        polygon::{DynamicGeometry, Perspective, PolygonRenderer},
    },
    scene::{camera::Camera, car::CarLook},
    world::{
        highway::Highway,
        mesh::{Face, Polygon, area_vector},
        model::Model,
    },
};

/// Perspective can make a sprite larger than was asked for. It is cut off here.
const MAX_SPRITE_PIXELS: f32 = 4096.0;
/// The polygon renderer's depths are finest over a certain range, so the whole scene is scaled to this distance.
const CAMERA_METRES: f32 = 10.0;
/// A glowing paint emits nothing if its brightest channel is under the first of these, and all its light over the second.
const EMITTING_BRIGHTNESS: [f32; 2] = [0.72, 0.98];
/// The share of its light that a brake light emits while it is only a tail light.
const TAIL_LIGHT: f32 = 0.55;
const BLACK: Colour = Colour::hex(0);

#[derive(Clone, Copy, PartialEq)]
pub enum Subject {
    Colours,
    /// On the ground, seen from above, with the far side at the top.
    Shadow,
    /// What does not glow is black.
    Emission,
}

/// Holds buffers that are reused from sprite to sprite.
#[derive(Default)]
pub struct Studio {
    renderer: PolygonRenderer,
    geometry: DynamicGeometry,
    /// From the camera to the model's origin: the direction, and the length in the model's metres.
    forward: DVec3,
    distance: f32,
    pub picture: Image,
}

impl Studio {
    pub fn pose(&mut self, highway: &Highway, key: HighwayKey, subject: Subject) {
        let at_rest: &Model = &highway.models[key.model as usize];
        let radius = at_rest.max.abs().max(at_rest.min.abs()).length().max(0.01);
        self.distance = if key.variant.is_close_up {
            (2.2 * radius).max(8.0)
        } else {
            9.0 * radius
        };
        let elevation = f64::from(key.variant.elevation).to_radians();
        self.forward = DQuat::from_rotation_x(-elevation) * DVec3::NEG_Z;

        let moved = (key.variant.frame)
            .map(|frame| at_rest.frame_of_loop(f32::from(frame) / frames_of(at_rest)));
        self.list_faces(highway, moved.as_ref().unwrap_or(at_rest), key, subject);
    }

    fn list_faces(&mut self, highway: &Highway, model: &Model, key: HighwayKey, subject: Subject) {
        let radians = |degrees: i16| f64::from(degrees).to_radians();
        let look = CarLook {
            steer: radians(key.variant.steer.into()),
            braking: key.variant.is_braking,
            ..sprite_pose(radians(key.yaw), radians(key.pitch), radians(key.roll))
        };
        let light = key.variant.light.light(highway);
        let mirror = Vec3::new(if key.variant.is_mirrored { -1.0 } else { 1.0 }, 1.0, 1.0);
        let scale = CAMERA_METRES / self.distance;
        let sun = light.to_sun * mirror * (1e3 * self.distance);
        let eyes = match subject {
            // A panel has one side, and casts a shadow whichever way that faces.
            Subject::Shadow => &[sun, -sun][..],
            _ => &[(-self.forward * f64::from(self.distance)).as_vec3()],
        };

        self.geometry.clear();
        let textures = &highway.studio.textures;
        for &eye in eyes {
            for_each_front_face(model, &look, eye, |face| {
                // Mirroring comes before lighting, so that the sun stays on the same side.
                let face = FrontFace {
                    polygon: (face.polygon).moved(Mat3::from_diagonal(mirror * scale), Vec3::ZERO),
                    normal: face.normal * mirror,
                    sight: face.sight * mirror,
                };
                let (polygon, normal, colour) = match subject {
                    Subject::Colours => (face.polygon, face.normal, face.colour(&look, &light)),
                    Subject::Emission => (face.polygon, face.normal, emission(&face, &look)),
                    Subject::Shadow => {
                        let corners = face.polygon.corners.map(|corner| light.shadow_of(corner));
                        (seen_from_above(corners), Vec3::Z, BLACK)
                    }
                };
                self.geometry
                    .faces
                    .push(Face::new(&polygon, normal, colour, textures));
            });
        }
    }

    fn camera(&self) -> Camera {
        let position = -self.forward * f64::from(CAMERA_METRES);
        Camera::looking(position, self.forward, DVec3::Y, 1.0)
    }

    /// The box round some of the posed faces, in tangents of angles from the model's origin. Here y is up.
    fn bounds_of(&self, is_wanted: impl Fn(&&Face) -> bool) -> Rect {
        let camera = self.camera();
        let project = |point: Vec3| {
            Vec2::new(camera.right().dot(point), camera.up.dot(point))
                / camera.forward.dot(point - camera.position)
        };
        let faces = self.geometry.faces.iter().filter(is_wanted);
        bounding_box(faces.flat_map(|face| face.corners).map(project))
    }

    /// The size of the part that is not black, in the model's metres.
    pub fn size_of_lights(&self) -> Vec2 {
        self.bounds_of(|face| face.light != BLACK).size() * self.distance
    }

    /// Takes a picture of the model and its origin, and returns the pixel of that origin.
    pub fn photograph(&mut self, highway: &Highway, scale: f32, has_textures: bool) -> Vec2 {
        let bounds = self.bounds_of(|_| true).union_point(Vec2::ZERO);
        self.expose(highway, bounds, 1.0, scale, has_textures)
    }

    /// As [`Self::photograph`], of the part that is not black, with a border of so many pixels.
    pub fn photograph_lights(&mut self, highway: &Highway, scale: f32, border: f32) -> Vec2 {
        let bounds = self.bounds_of(|face| face.light != BLACK);
        self.expose(highway, bounds, border, scale, false)
    }

    fn expose(
        &mut self,
        highway: &Highway,
        bounds: Rect,
        border: f32,
        pixels_per_metre: f32,
        has_textures: bool,
    ) -> Vec2 {
        let camera = self.camera();
        let focal = pixels_per_metre * self.distance;
        let size =
            (bounds.size() * focal + (2.0 * border + 1.0)).min(Vec2::splat(MAX_SPRITE_PIXELS));
        let origin =
            Vec2::new(border - bounds.min.x * focal, border + bounds.max.y * focal).round();

        let frame = self.picture.resized(size.as_ivec2());
        let perspective = Perspective::new(&camera, focal, origin - 0.5, frame.width, frame.height);
        // A sprite has all its colours, and is never probed or timed by stage.
        let target = Target {
            quality: Quality::Classic,
            frame,
            textures: has_textures,
            centre: 0.5,
            level: Level::new(),
            post_process: PostProcess {
                quantiser: &Default::default(),
                stopwatch: &Default::default(),
            },
        };
        self.renderer
            .draw_through(&highway.studio, &self.geometry, perspective, target);
        origin
    }
}

fn emission(face: &FrontFace, look: &CarLook) -> Colour {
    let paint = face.polygon.paint.rgb();
    let [dark, bright] = EMITTING_BRIGHTNESS;
    let share = match face.polygon.finish {
        Finish::Glow => ((paint.max_element() - dark) / (bright - dark)).clamp(0.0, 1.0),
        Finish::BrakeLight if look.braking => 1.0,
        Finish::BrakeLight => TAIL_LIGHT,
        Finish::Matte | Finish::Gloss => 0.0,
    };
    // A glow is more saturated than the lamp that makes it.
    Colour::from_rgb(paint * paint * share)
}

/// Stands a polygon of the ground up to face the camera.
fn seen_from_above(corners: [Vec3; 4]) -> Polygon {
    let mut corners = corners.map(|corner| Vec3::new(corner.x, -corner.z, 0.0));
    if area_vector(&corners).z < 0.0 {
        corners.swap(0, 2);
    }
    Polygon::painted(corners, BLACK, Finish::Glow)
}
