//! Lists the figures and props that are in view, with their poses and their shadows.

use std::ops::Range;

use bevy::math::{Affine3A, Mat3, Vec2, Vec3, Vec3Swizzles};

use super::lighting::sunshine_at;
use crate::{
    content::Colour,
    render::raycast::{
        camera::{NEAR, RayCamera},
        instances::fills_the_view,
    },
    scene::city::{Animation, ModelInstance},
    world::city::{
        CityGeometry,
        meshes::{Mesh, PolygonBlock, StandingMesh},
    },
};

/// A thing that looks smaller than this is not drawn, in pixels.
const MIN_PIXELS: f32 = 1.0;
/// One that looks smaller than this share of the focal length is not posed, or casts no shadow of its own shape.
const MIN_POSED_SHARE: f32 = 0.02;
const MIN_SHADOWED_SHARE: f32 = 0.04;
/// A body leans about an axis this high, in metres.
const LEAN_HEIGHT: f32 = 0.35;

/// Kept from frame to frame, so that its memory is reused.
#[derive(Default)]
pub struct Things {
    pub(super) list: Vec<Thing>,
    /// The posed parts of them all.
    posed: Vec<PolygonBlock>,
}

pub struct Thing {
    mesh: MeshIndex,
    pub to_world: Affine3A,
    /// From the model's space to itself. It moves all but the wheels.
    lean: Affine3A,
    /// Its blocks in [`Things::posed`], unless it is drawn at rest.
    posed: Option<Range<usize>>,
    pub bounds: Bounds,
    pub shadow: Option<Shadow>,
    pub height: f32,
    pub glow: Option<Colour>,
    pub is_ghost: bool,
}

#[derive(Clone, Copy)]
enum MeshIndex {
    Figure(u16),
    Prop(usize),
}

impl MeshIndex {
    #[inline(always)]
    fn mesh(self, geometry: &CityGeometry) -> Option<&Mesh> {
        match self {
            Self::Figure(index) => geometry.figures[usize::from(index)].mesh.as_ref(),
            Self::Prop(index) => Some(&geometry.prop_meshes[index]),
        }
    }
}

pub struct Shadow {
    /// From the world to itself.
    pub flatten: Affine3A,
    pub bounds: Bounds,
    /// Otherwise it is on a deck or a roof.
    pub is_on_floor: bool,
}

/// The pixels that something may cover.
pub struct Bounds {
    pub columns: Range<usize>,
    pub rows: Range<usize>,
    /// That of its nearest point.
    pub inverse_depth: f32,
}

impl Things {
    pub fn list_visible(&mut self, camera: &RayCamera) {
        self.list.clear();
        self.posed.clear();
        for model in &camera.view.models {
            // The flat model that stands in for a shadow on a deck is not needed here.
            if model.figure != camera.view.town.shadow && !fills_the_view(model, camera) {
                self.add_figure(camera, model);
            }
        }
        for prop in &camera.geometry().props {
            self.add_prop(camera, prop);
        }
    }

    /// A thing's polygons, each lot with its transform into the world.
    #[inline(always)]
    pub(super) fn pieces<'a>(
        &'a self,
        thing: &Thing,
        geometry: &'a CityGeometry,
    ) -> [(&'a [PolygonBlock], Affine3A); 2] {
        let leaning = thing.to_world * thing.lean;
        let Some(mesh) = thing.mesh.mesh(geometry) else {
            return [(&[], leaning); 2];
        };
        match &thing.posed {
            Some(blocks) => [
                (&mesh.still, leaning),
                (&self.posed[blocks.clone()], thing.to_world),
            ],
            None => [(&mesh.still, leaning), (&mesh.at_rest, leaning)],
        }
    }

    fn add_prop(&mut self, camera: &RayCamera, prop: &StandingMesh) {
        // Most props are ruled out here, by a circle round them.
        let middle = camera.view_point(prop.at);
        let half_width = camera.widest_slope() * (middle.depth + prop.radius) + prop.radius;
        let is_in_range = (-prop.radius..camera.range + prop.radius).contains(&middle.depth);
        if is_in_range && middle.right.abs() < half_width {
            let position = Vec3::new(prop.at.x, 0.0, prop.at.y);
            let to_world = Affine3A::from_mat3_translation(prop.transform, position);
            self.add(camera, MeshIndex::Prop(prop.mesh), to_world, None);
        }
    }

    fn add_figure(&mut self, camera: &RayCamera, model: &ModelInstance) {
        let sheared = |level: Vec2| Vec3::new(level.x, model.slope.dot(level), level.y);
        let axes = Mat3::from_cols(
            sheared(model.forward.perp()),
            Vec3::Y,
            sheared(-model.forward),
        );
        let to_world = Affine3A::from_mat3_translation(axes * model.scale, model.position);
        self.add(
            camera,
            MeshIndex::Figure(model.figure),
            to_world,
            Some(model),
        );
    }

    /// A prop has no `model`. Its shadow is baked into the floor.
    fn add(
        &mut self,
        camera: &RayCamera,
        index: MeshIndex,
        to_world: Affine3A,
        model: Option<&ModelInstance>,
    ) {
        let Some(mesh) = index.mesh(camera.geometry()) else {
            return;
        };
        let size = to_world.transform_vector3(mesh.bounds[1] - mesh.bounds[0]);
        let depth = camera.view_point(to_world.translation.xz()).depth.max(NEAR);
        let share = size.length() / depth;
        if share * camera.focal_length < MIN_PIXELS {
            return;
        }

        let is_ghost = model.is_some_and(|model| model.is_ghost);
        let casts_shadow = model.is_some() && !is_ghost && !camera.is_mirrored();
        let shadow = (casts_shadow && share > MIN_SHADOWED_SHARE)
            .then(|| Shadow::new(camera, mesh, to_world))
            .flatten();
        let bounds = Bounds::of_box(camera, mesh.bounds, to_world);
        if bounds.is_empty() && shadow.is_none() {
            return;
        }

        let animation = model.map_or_else(Animation::default, |model| model.animation);
        let lean = lean_of(animation);
        let is_posed = mesh.model.has_motion() && share > MIN_POSED_SHARE && !camera.is_mirrored();
        // Props of one kind would otherwise all move in step.
        let head_start = if model.is_none() {
            to_world.translation.element_sum()
        } else {
            0.0
        };
        let seconds = animation
            .clock
            .unwrap_or(camera.view.seconds + head_start.abs());
        let posed = is_posed.then(|| self.pose(mesh, seconds, animation, lean));
        self.list.push(Thing {
            mesh: index,
            to_world,
            lean,
            posed,
            bounds,
            shadow,
            height: mesh.bounds[1].y * to_world.matrix3.y_axis.y,
            glow: model.and_then(|model| model.glow),
            is_ghost,
        });
    }

    /// Returns the blocks that it adds.
    fn pose(
        &mut self,
        mesh: &Mesh,
        seconds: f32,
        animation: Animation,
        lean: Affine3A,
    ) -> Range<usize> {
        let first = self.posed.len();
        let mut sheets = mesh.moving_sheets.iter();
        for part in &mesh.model.moving_parts {
            let leans = !part.is_wheel() && lean != Affine3A::IDENTITY;
            part.pose_at(&mesh.model, seconds, animation.driving, |mut polygon| {
                if leans {
                    polygon.corners = polygon.corners.map(|corner| lean.transform_point3(corner));
                }
                PolygonBlock::append(
                    &mut self.posed,
                    first,
                    &polygon,
                    sheets.next() == Some(&true),
                );
            });
        }
        first..self.posed.len()
    }
}

fn lean_of(animation: Animation) -> Affine3A {
    if animation.roll == 0.0 {
        return Affine3A::IDENTITY;
    }
    let rotation = Mat3::from_rotation_z(animation.roll);
    let pivot = Vec3::Y * LEAN_HEIGHT;
    Affine3A::from_mat3_translation(rotation, pivot - rotation * pivot)
}

impl Shadow {
    /// In the shade, light comes from straight above.
    fn new(camera: &RayCamera, mesh: &Mesh, to_world: Affine3A) -> Option<Self> {
        let geometry = camera.geometry();
        let position = Vec3::from(to_world.translation);
        let ground = geometry.floor_under(position.xz().as_dvec2(), position.y.into());
        let sunward = geometry.floor.sunward * sunshine_at(geometry, position);

        // A point's height above the ground's plane is `up.dot(point) + level`.
        let slope = ground.slope.as_vec2();
        let up = Vec3::new(-slope.x, 1.0, -slope.y);
        let level = slope.dot(position.xz()) - ground.height as f32;
        let to_sun = Vec3::new(sunward.x, 1.0 + slope.dot(sunward), sunward.y);
        let drop = Mat3::from_cols(to_sun * up.x, to_sun * up.y, to_sun * up.z);
        let flatten = Affine3A::from_mat3_translation(Mat3::IDENTITY - drop, -to_sun * level);

        let bounds = Bounds::of_box(camera, mesh.bounds, flatten * to_world);
        (!bounds.is_empty()).then_some(Self {
            flatten,
            bounds,
            is_on_floor: ground.height == 0.0,
        })
    }
}

impl Bounds {
    fn of_box(camera: &RayCamera, [min, max]: [Vec3; 2], to_world: Affine3A) -> Self {
        /// Allows for a body's lean, in metres.
        const SLACK: f32 = 0.12;

        // The box is grown to one that is square to the camera, whose nearest and furthest faces bound it.
        let to_view = camera.view_transform() * to_world;
        let middle = to_view.transform_point3(min.midpoint(max));
        let reach = Mat3::from(to_view.matrix3).abs() * ((max - min) / 2.0 + SLACK);
        let nearest = (middle.z - reach.z).max(NEAR);
        let furthest = middle.z + reach.z;
        let scales = [nearest, furthest.max(NEAR)].map(|depth| camera.focal_length / depth);
        let low = middle.xy() - reach.xy();
        let high = middle.xy() + reach.xy();

        let centre = Vec2::new(camera.centre_column, camera.horizon_row);
        let size = Vec2::new(camera.width as f32, camera.height as f32);
        let first = ((low * scales[0]).min(low * scales[1]) + centre).clamp(Vec2::ZERO, size);
        let mut end =
            ((high * scales[0]).max(high * scales[1]) + centre + 1.0).clamp(Vec2::ZERO, size);
        if furthest < NEAR || nearest > camera.range {
            end = first;
        }
        Self {
            columns: first.x as usize..end.x as usize,
            rows: first.y as usize..end.y as usize,
            inverse_depth: 1.0 / nearest,
        }
    }

    fn is_empty(&self) -> bool {
        self.columns.is_empty() || self.rows.is_empty()
    }
}
