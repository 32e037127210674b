//! All that stands still in a polygon world, and the builder that lights and chunks it.

use std::collections::BTreeMap;

use bevy::math::{Mat3, Vec3};

use super::{
    asset_cache::{AssetCache, Skin},
    light::Light,
    mesh::{Chunk, Face, Layer, Polygon, area_vector},
    model::Model,
    texture::Texture,
};
use crate::content::{Colour, environment::Environment, image::Image, model::Finish};

/// Props are gathered into chunks this wide.
const PLOT_METRES: f32 = 64.0;

#[derive(Clone, Debug)]
pub struct Stage {
    pub chunks: Vec<Chunk>,
    pub textures: Vec<Texture>,
    pub light: Light,
    /// The endless ground at y = 0, in the sun and in shadow.
    pub floor: [Face; 2],
    /// A texture that goes once round from the north; its rows go by the sine of the elevation, from 1 down to 0.
    pub sky: u16,
    /// It is a gradient, with no edges in it.
    pub is_sky_smooth: bool,
    /// A texture that changes nothing.
    pub white: u16,
    pub fog: Colour,
    pub fog_metres: f32,
}

impl Stage {
    /// What an empty stage shows wherever nothing stands. No light gives a model this colour.
    pub const NOTHING: Colour = Colour::hex(0xfe01fd);

    pub fn empty(mut textures: Vec<Texture>) -> Self {
        let (sky, white) = (textures.len() as u16, textures.len() as u16 + 1);
        textures.extend(
            [Self::NOTHING, Colour::WHITE]
                .map(|colour| Texture::new(&Image::filled(1, 1, colour.0), [1.0; 2])),
        );
        let floor = Face::new(
            &Polygon::painted([Vec3::ZERO; 4], Self::NOTHING, Finish::Glow),
            Vec3::Y,
            Self::NOTHING,
            &textures,
        );
        let light = Light {
            to_sun: Vec3::Y,
            sun: Vec3::ONE,
            shade: Vec3::ONE,
            sky: Vec3::ONE,
        };
        Self {
            chunks: Vec::new(),
            textures,
            light,
            floor: [floor; 2],
            sky,
            is_sky_smooth: true,
            white,
            fog: Self::NOTHING,
            fog_metres: f32::INFINITY,
        }
    }

    pub fn triangles(&self) -> usize {
        let faces = self
            .chunks
            .iter()
            .filter(|chunk| chunk.layer == Layer::Solid)
            .flat_map(|chunk| &chunk.faces);
        faces
            .map(|face| {
                if face.corners[2] == face.corners[3] {
                    1
                } else {
                    2
                }
            })
            .sum()
    }
}

pub struct Builder<'a> {
    pub assets: AssetCache<'a>,
    pub light: Light,
    chunks: Vec<Chunk>,
    plots: BTreeMap<[i32; 2], Plot>,
}

#[derive(Default)]
struct Plot {
    faces: Vec<Face>,
    distant: Vec<Face>,
    error: f32,
}

impl<'a> Builder<'a> {
    pub fn new(assets: AssetCache<'a>, light: Light) -> Self {
        Self {
            assets,
            light,
            chunks: Vec::new(),
            plots: BTreeMap::new(),
        }
    }

    pub fn faces(&self, polygons: impl IntoIterator<Item = Polygon>) -> Vec<Face> {
        polygons
            .into_iter()
            .filter_map(|polygon| Face::still(&polygon, &self.light, &self.assets.textures))
            .collect()
    }

    pub fn add(&mut self, layer: Layer, polygons: impl IntoIterator<Item = Polygon>) {
        self.add_faces(layer, self.faces(polygons), None);
    }

    pub fn add_faces(&mut self, layer: Layer, faces: Vec<Face>, distant: Option<(Vec<Face>, f32)>) {
        self.chunks.extend(Chunk::new(layer, faces, distant));
    }

    /// Lays the shadows of those polygons that face the sun on the floor.
    pub fn cast_shadows(&mut self, casters: impl IntoIterator<Item = [Vec3; 4]>) {
        let Light { to_sun, .. } = self.light;
        let light = self.light;
        let sunlit = casters
            .into_iter()
            .filter(|corners| area_vector(corners).dot(to_sun) > 0.05);
        let raised = sunlit.filter(|corners| corners.iter().any(|corner| corner.y > 0.1));
        let fallen = raised.map(|corners| corners.map(|p| light.shadow_of(p)));
        self.add(
            Layer::Shadow,
            fallen.map(|corners| Polygon::painted(corners, Colour::WHITE, Finish::Glow)),
        );
    }

    /// Stands a model somewhere. `turn` may also scale it.
    pub fn place(&mut self, model: &Model, turn: Mat3, at: Vec3) {
        let buried = |polygon: &Polygon| polygon.corners.iter().all(|corner| corner.y <= 0.0);
        let [faces, distant] = [&model.polygons, &model.distant].map(|polygons| {
            self.faces(
                polygons
                    .iter()
                    .map(|polygon| polygon.moved(turn, at))
                    .filter(|p| !buried(p)),
            )
        });
        let plot = self
            .plots
            .entry([at.x, at.z].map(|metres| (metres / PLOT_METRES).floor() as i32))
            .or_default();
        plot.faces.extend(faces);
        plot.distant.extend(distant);
        plot.error = plot.error.max(model.error * turn.y_axis.length());
    }

    pub fn finish(mut self, environment: &Environment, floor: Skin, sky: Texture) -> Stage {
        for plot in std::mem::take(&mut self.plots).into_values() {
            self.cast_shadows(plot.distant.iter().map(|face| face.corners));
            self.add_faces(Layer::Solid, plot.faces, Some((plot.distant, plot.error)));
        }
        let ground = Polygon::projected([Vec3::ZERO, Vec3::Z, Vec3::X, Vec3::X], floor);
        let [sky, white] = [sky, Texture::new(&Image::filled(1, 1, u32::MAX), [1.0; 2])]
            .map(|texture| self.assets.add(texture).index);
        let textures = self.assets.textures;
        Stage {
            chunks: self.chunks,
            floor: [self.light.on(Vec3::Y), self.light.in_shadow()]
                .map(|light| Face::new(&ground, Vec3::Y, Colour::from_rgb(light), &textures)),
            textures,
            light: self.light,
            sky,
            white,
            is_sky_smooth: environment.sky.picture.is_none(),
            fog: environment.sky.colours[0],
            fog_metres: environment.fog_metres,
        }
    }
}
