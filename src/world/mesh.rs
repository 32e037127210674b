//! Polygons, and the chunks of lit faces that the polygon renderer draws.

use arrayvec::ArrayVec;
use bevy::math::{Mat3, Vec2, Vec3, Vec4};

use super::{asset_cache::TextureRef, light::Light, moving_prop::MovingProp, texture::Texture};
use crate::content::{Colour, model::Finish};

/// A flat, convex polygon of three or four corners, anticlockwise from its front.
#[derive(Clone, Copy, Debug)]
pub struct Polygon {
    /// A triangle repeats its last corner.
    pub corners: [Vec3; 4],
    /// The texture coordinates of the first three corners. 1 is one repeat.
    pub uv: [Vec2; 3],
    pub skin: Option<TextureRef>,
    pub paint: Colour,
    /// Stands in for the texture when textures are off, in place of the texture's own choice.
    pub plain: Option<Colour>,
    pub finish: Finish,
    /// It belongs to a part that has a motion, which the full picture draws in its place.
    pub moves: bool,
}

impl Polygon {
    pub fn painted(corners: [Vec3; 4], paint: Colour, finish: Finish) -> Self {
        Self {
            corners,
            uv: [Vec2::ZERO; 3],
            skin: None,
            paint,
            plain: None,
            finish,
            moves: false,
        }
    }

    pub fn mapped(corners: [Vec3; 4], skin: TextureRef, uv: [Vec2; 3]) -> Self {
        Self {
            skin: Some(skin),
            uv,
            ..Self::painted(corners, Colour::WHITE, Finish::Matte)
        }
    }

    /// Box mapping: the texture is projected along the axis that the polygon faces most.
    pub fn projected(corners: [Vec3; 4], skin: TextureRef) -> Self {
        let normal = area_vector(&corners);
        let facing = normal.abs();
        // Slopes of up to about 50 degrees count as level.
        let is_level = facing.y * 1.2 >= facing.x.max(facing.z);
        let project = |point: Vec3| {
            if is_level {
                Vec2::new(point.x, point.z)
            } else if facing.x > facing.z {
                Vec2::new(-point.z * normal.x.signum(), -point.y)
            } else {
                Vec2::new(point.x * normal.z.signum(), -point.y)
            }
        };
        let uv = [0, 1, 2].map(|i| project(corners[i]) / Vec2::from(skin.metres));
        Self::mapped(corners, skin, uv)
    }

    #[inline(always)]
    pub fn normal(&self) -> Vec3 {
        area_vector(&self.corners).normalize_or_zero()
    }

    /// Transformed and then shifted. A mirror image keeps its front on the outside.
    #[inline(always)]
    pub fn moved(&self, transform: Mat3, shift: Vec3) -> Self {
        let mut moved = Self {
            corners: self.corners.map(|corner| transform * corner + shift),
            ..*self
        };
        if transform.determinant() < 0.0 {
            moved.corners.swap(0, 2);
            moved.uv.swap(0, 2);
        }
        moved
    }
}

/// A polygon's normal, with a length of twice its area.
#[inline(always)]
pub fn area_vector([a, b, c, d]: &[Vec3; 4]) -> Vec3 {
    (*c - *a).cross(*d - *b)
}

/// Cuts a convex outline into a fan of quads, with a triangle at the end if need be.
pub fn fan(outline: &[Vec3]) -> impl Iterator<Item = [Vec3; 4]> {
    let last = outline.len().saturating_sub(1);
    (1..last).step_by(2).map(move |i| {
        [
            outline[0],
            outline[i],
            outline[i + 1],
            outline[(i + 2).min(last)],
        ]
    })
}

/// A quad's two triangles, as indices of its corners.
pub const TWO_TRIANGLES: &[[usize; 4]] = &[[0, 1, 2, 2], [0, 2, 3, 3]];

/// The quad itself if it is flat, or else its two triangles, as indices of its corners.
pub fn flat_parts(corners: &[Vec3; 4]) -> &'static [[usize; 4]] {
    const FLATNESS_METRES: f32 = 0.002;
    let [a, b, c, d] = *corners;
    let normal = area_vector(corners).normalize_or_zero();
    if a == b {
        &[[1, 2, 3, 3]]
    } else if b == c {
        &[[0, 1, 3, 3]]
    } else if c == d || d == a || normal.dot(b - a).abs() < FLATNESS_METRES {
        &[[0, 1, 2, 3]]
    } else {
        TWO_TRIANGLES
    }
}

/// A polygon with its light baked in.
#[derive(Clone, Copy, Debug)]
pub struct Face {
    pub normal: Vec3,
    pub corners: [Vec3; 4],
    pub texture: Option<u16>,
    /// Multiplies the texture.
    pub light: Colour,
    /// The whole face's colour without a texture.
    pub plain: Colour,
    /// For u and for v, in texels: the gradient along x, y and z, then the value at the first corner.
    pub uv: [Vec4; 2],
    /// How strongly it blooms in the full picture, out of 255. A plain face that blooms takes no shadows.
    pub glow: u8,
    /// As [`Polygon::moves`].
    pub moves: bool,
}

impl Face {
    pub const FULL_GLOW: u8 = 255;
    /// That of a brake light that is off.
    const DIM_GLOW: u8 = 60;

    /// `light` is the polygon's paint as it looks where it stands.
    #[inline(always)]
    pub fn new(polygon: &Polygon, normal: Vec3, light: Colour, textures: &[Texture]) -> Self {
        let mut face = Self {
            normal,
            corners: polygon.corners,
            texture: None,
            light,
            plain: light,
            uv: [Vec4::ZERO; 2],
            glow: match polygon.finish {
                Finish::Glow => Self::FULL_GLOW,
                Finish::BrakeLight => Self::DIM_GLOW,
                Finish::Matte | Finish::Gloss => 0,
            },
            moves: polygon.moves,
        };
        if let Some(skin) = polygon.skin {
            let texture = &textures[usize::from(skin.index)];
            let [a, b, c, _] = polygon.corners;
            let area = (b - a).cross(c - a);
            let per_area = area / area.length_squared().max(1e-12);
            // The gradients of the barycentric weights of the second and third corners.
            let towards_b = (c - a).cross(per_area);
            let towards_c = per_area.cross(b - a);
            face.uv = [0, 1].map(|axis| {
                let [at_a, at_b, at_c] = polygon.uv.map(|uv| uv[axis]);
                let gradient = towards_b * (at_b - at_a) + towards_c * (at_c - at_a);
                gradient.extend(at_a - at_a.floor()) * texture.size()[axis]
            });
            face.texture = Some(skin.index);
            if texture.glow {
                face.light = polygon.paint;
                face.glow = Self::FULL_GLOW;
            }
            face.plain = polygon.plain.unwrap_or(texture.plain).lit(face.light.rgb());
        }
        face
    }

    /// Lights a polygon that never moves. Gloss is lit as if seen head on. `None` if it has no area.
    pub fn still(polygon: &Polygon, light: &Light, textures: &[Texture]) -> Option<Self> {
        let normal = area_vector(&polygon.corners).try_normalize()?;
        let lit = light.shine(polygon.paint, polygon.finish, normal, -normal);
        Some(Self::new(polygon, normal, lit, textures))
    }

    /// A face with no normal is culled, as if it faced away.
    #[inline(always)]
    pub fn normal_unless_hidden(&self, hides_moving: bool) -> Vec3 {
        if self.moves & hides_moving {
            Vec3::ZERO
        } else {
            self.normal
        }
    }

    /// Adds the part of it that is above the floor, which is not in the depth buffer and so hides nothing.
    pub fn add_above_floor(self, faces: &mut Vec<Self>) {
        if self.corners.iter().all(|corner| corner.y >= 0.0) {
            faces.push(self);
            return;
        }

        let mut outline = ArrayVec::<Vec3, 8>::new();
        for (index, &from) in self.corners.iter().enumerate() {
            let to = self.corners[(index + 1) % 4];
            if from.y > 0.0 && from != to {
                outline.push(from);
            }
            if (from.y > 0.0) != (to.y > 0.0) {
                outline.push(from.lerp(to, from.y / (from.y - to.y)));
            }
        }
        for corners in fan(&outline) {
            // Texture coordinates are counted from the first corner, which has moved.
            let shift = corners[0] - self.corners[0];
            let uv = self.uv.map(|uv| uv.with_w(uv.w + uv.truncate().dot(shift)));
            faces.push(Self {
                corners,
                uv,
                ..self
            });
        }
    }
}

/// How a chunk's faces take their depth and fog.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum DepthLayer {
    Solid,
    /// Far off, with its haze painted on.
    Skyline,
    /// Moves with the camera, as if infinitely far.
    Sky,
    /// A decal on the floor, drawn over patches and under everything else.
    Shadow,
    /// A decal on the floor, drawn under everything else.
    Patch,
}

/// Faces that are culled together, by their bounding box.
#[derive(Clone, Debug)]
pub struct Chunk {
    pub layer: DepthLayer,
    pub min: Vec3,
    pub max: Vec3,
    pub faces: Vec<Face>,
    pub distant: Option<LowDetail>,
    /// What poses it. `faces` are then its pose at rest, and its box takes in every other.
    pub prop: Option<Box<MovingProp>>,
}

/// A chunk's lower level of detail.
#[derive(Clone, Debug)]
pub struct LowDetail {
    pub faces: Vec<Face>,
    /// The most by which it strays from the full one.
    pub error_metres: f32,
}

impl Chunk {
    /// `None` if there are no faces.
    pub fn new(layer: DepthLayer, faces: Vec<Face>, distant: Option<LowDetail>) -> Option<Self> {
        if faces.is_empty() {
            return None;
        }
        let distant_faces = distant.iter().flat_map(|low| &low.faces);
        let mut min = Vec3::MAX;
        let mut max = Vec3::MIN;
        for corner in faces
            .iter()
            .chain(distant_faces)
            .flat_map(|face| face.corners)
        {
            min = min.min(corner);
            max = max.max(corner);
        }
        Some(Self {
            layer,
            min,
            max,
            faces,
            distant,
            prop: None,
        })
    }

    /// Its simplest faces that stray by less than this from the real ones.
    #[inline(always)]
    pub fn faces_within(&self, error_metres: f32) -> &[Face] {
        match &self.distant {
            Some(distant) if distant.error_metres < error_metres => &distant.faces,
            _ => &self.faces,
        }
    }
}
