//! Poses a model, lights it, and projects it into the plane: as itself, as its shadow, or as its reflection.

use bevy::math::{IRect, Rect, Vec2, Vec3, Vec4};

use super::{
    DrawSettings,
    face::{Attributes, FaceShade, ProjectedFace},
    occlusion::OverhangMap,
    sprite::Tint,
};
use crate::{
    content::{Colour, model::Finish},
    render::{
        bounding_box::bounding_box,
        car::{FrontFace, for_each_front_face},
    },
    scene::car::CarLook,
    world::{light::Light, mesh::Polygon, model::Model, rally::RallyWorld},
};

/// An eye this far off sees with no perspective.
const EYE_METRES: f32 = 1e6;
/// A reflection's heights count down from this at the ground, so that its nearest face is still its highest.
pub const MIRROR_METRES: f32 = 25.0;
/// Where no light reaches a face, it has this share of its colour in shadow.
const DARKEST: f32 = 0.82;
/// How far towards that the foot of a wall goes.
const FOOT_SHADE: f32 = 0.7;

/// Which picture of a model is drawn.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum Role {
    #[default]
    Model,
    /// On the ground, with the height of what casts each pixel.
    Shadow,
    /// The same under a sun that is straight overhead.
    Footprint,
    /// In level ground at its foot.
    Reflection,
}

/// How the paints of a model are treated.
#[derive(Clone, Copy)]
pub enum Paintwork {
    Scenery,
    /// A car is left grey where a livery will tint it.
    TintedCar,
    Car {
        livery: [Colour; 2],
    },
}

/// A model's lit front faces as they fall in the plane, in pixels from its foot.
#[derive(Default)]
pub struct ProjectedModel {
    pub faces: Vec<ProjectedFace>,
    pub bounds: Rect,
}

impl ProjectedModel {
    pub fn clear(&mut self) {
        self.faces.clear();
        self.bounds = Rect::default();
    }

    pub fn heap_bytes(&self) -> usize {
        size_of::<ProjectedFace>() * self.faces.capacity()
    }

    /// The pixels that it may touch, with its foot at a point.
    pub fn pixel_bounds(&self, foot: Vec2) -> IRect {
        IRect {
            min: (self.bounds.min + foot).floor().as_ivec2(),
            max: (self.bounds.max + foot).ceil().as_ivec2(),
        }
    }

    fn push(&mut self, face: ProjectedFace) {
        self.bounds = if self.faces.is_empty() {
            face.bounds
        } else {
            self.bounds.union(face.bounds)
        };
        self.faces.push(face);
    }
}

#[derive(Clone, Copy)]
pub struct Projector<'a> {
    pub world: &'a RallyWorld,
    pub settings: DrawSettings,
    pub role: Role,
    pub paintwork: Paintwork,
    pub look: &'a CarLook,
    pub scale: f32,
    /// It leaves out the parts that move.
    pub is_fixed_part: bool,
    /// With none, no part of the model darkens another.
    pub overhangs: Option<&'a OverhangMap>,
}

impl<'a> Projector<'a> {
    /// For the whole of a model that is no car, as itself.
    pub fn of_scenery(
        world: &'a RallyWorld,
        settings: DrawSettings,
        look: &'a CarLook,
        scale: f32,
    ) -> Self {
        Self {
            world,
            settings,
            role: Role::Model,
            paintwork: Paintwork::Scenery,
            look,
            scale,
            is_fixed_part: false,
            overhangs: None,
        }
    }

    /// Adds a model's faces to those that are there.
    pub fn project(&self, model: &Model, projected: &mut ProjectedModel) {
        let darkest = self.world.light.shadowing().lit(Vec3::splat(DARKEST));
        for_each_front_face(model, self.look, self.eyeward() * EYE_METRES, |mut face| {
            if self.is_fixed_part && face.polygon.moves {
                return;
            }
            let tint = self.repaint(&mut face.polygon, model);
            if let Some(face) = self.project_face(&face, tint, darkest) {
                projected.push(face);
            }
        });
    }

    /// The faces that cast a shadow are those that the sun sees, and those that are mirrored are seen from below.
    fn eyeward(&self) -> Vec3 {
        let to_viewer = self.world.projection.to_viewer();
        match self.role {
            Role::Model => to_viewer,
            Role::Shadow => self.world.light.to_sun,
            Role::Footprint => Vec3::Y,
            Role::Reflection => to_viewer.with_y(-to_viewer.y),
        }
    }

    fn light(&self) -> &Light {
        match self.paintwork {
            Paintwork::Scenery => &self.world.light,
            _ => &self.world.car_light,
        }
    }

    /// Gives a car its livery, or else leaves that grey and its brake lights bright, and returns what should multiply it.
    fn repaint(&self, polygon: &mut Polygon, model: &Model) -> Tint {
        match (self.paintwork, model.livery_part(polygon.paint)) {
            (Paintwork::Car { livery }, Some((part, brightness))) => {
                polygon.paint = livery[part].lit(Vec3::splat(brightness));
                Tint::None
            }
            (Paintwork::TintedCar, Some((part, brightness))) => {
                polygon.paint = Colour::from_rgb(Vec3::splat(brightness));
                [Tint::Main, Tint::Trim][part]
            }
            (Paintwork::TintedCar, None) if polygon.finish == Finish::BrakeLight => {
                polygon.finish = Finish::Glow;
                Tint::BrakeLight
            }
            _ => Tint::None,
        }
    }

    /// The height that a point of the model is drawn with.
    fn height_of(&self, point: Vec3) -> f32 {
        match (self.role, self.paintwork) {
            (Role::Reflection, _) => MIRROR_METRES - point.y,
            (_, Paintwork::Scenery) => point.y,
            // A car that pitches dips below its foot, and must not be cut off there.
            _ => point.y.max(0.0),
        }
    }

    fn pixel_of(&self, point: Vec3) -> Vec2 {
        let point = match self.role {
            Role::Model => point,
            Role::Shadow => self.world.light.shadow_of(point),
            Role::Footprint => point.with_y(0.0),
            Role::Reflection => point.with_y(-point.y),
        };
        self.world.projection.to_plane(point) * self.settings.scale
    }

    /// `None` if it is edge on.
    fn project_face(&self, face: &FrontFace, tint: Tint, darkest: Colour) -> Option<ProjectedFace> {
        let polygon = &face.polygon;
        let points = polygon.corners.map(|corner| corner * self.scale);
        let heights = points.map(|point| self.height_of(point));
        let corners = points.map(|point| self.pixel_of(point));
        let surface = self.surface_of(face);

        // Whole repeats are taken off, to keep the coordinates small and precise.
        let whole_repeats = polygon.uv[0].floor();
        let attributes = [0, 1, 2].map(|corner| {
            let texel = (polygon.uv[corner] - whole_repeats) * surface.texture_size;
            let occlusion = self.overhangs.map_or(0.0, |map| {
                map.occlusion(polygon.corners[corner], face.normal)
            });
            Vec4::new(heights[corner], texel.x, texel.y, occlusion)
        });
        // A car is rasterised in every frame, and its faces are too small for a gradient to show.
        let is_scenery = matches!(self.paintwork, Paintwork::Scenery);
        let takes_shade =
            self.settings.is_full() && self.role == Role::Model && is_scenery && !surface.glows;
        Some(ProjectedFace {
            corners,
            bounds: bounding_box(corners),
            attributes: Attributes::new(corners, attributes)?,
            min_height: heights.into_iter().fold(heights[0], f32::min),
            max_height: heights.into_iter().fold(heights[0], f32::max),
            texture: surface.texture,
            colour: surface.colour,
            tint,
            shade: takes_shade.then(|| FaceShade {
                colour: surface.colour.times(darkest),
                at_foot: FOOT_SHADE * (1.0 - face.normal.y.max(0.0)),
                is_occluded: attributes.iter().any(|attribute| attribute.w > 0.0),
            }),
        })
    }

    fn surface_of(&self, face: &FrontFace) -> FaceSurface {
        let polygon = &face.polygon;
        let is_seen = matches!(self.role, Role::Model | Role::Reflection);
        let mut surface = FaceSurface {
            colour: if is_seen {
                face.colour(self.look, self.light())
            } else {
                Colour::WHITE
            },
            texture: None,
            texture_size: Vec2::ZERO,
            glows: matches!(polygon.finish, Finish::Glow | Finish::BrakeLight),
        };
        if let Some(skin) = polygon.skin {
            let texture = &self.world.textures[usize::from(skin.index)];
            surface.texture_size = texture.size().into();
            if texture.glow {
                surface.colour = polygon.paint;
                surface.glows = true;
            }
            // A texture with holes gives a face its shape, so it is sampled even for a shadow, or with textures off.
            if texture.has_holes() || (self.settings.has_textures && is_seen) {
                surface.texture = Some(skin.index);
            } else {
                surface.colour = texture.plain.times(surface.colour);
            }
        }
        surface
    }
}

struct FaceSurface {
    colour: Colour,
    /// Only if it is to be sampled.
    texture: Option<u16>,
    texture_size: Vec2,
    glows: bool,
}
