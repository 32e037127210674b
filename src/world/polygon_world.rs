//! The static geometry of a polygon world, and the builder that lights it and groups it into chunks.

use std::{
    collections::BTreeMap,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
};

use bevy::math::{Mat3, Vec3};

use super::{
    asset_cache::{AssetCache, TextureRef},
    lamp::Lamp,
    light::Light,
    mesh::{Chunk, DepthLayer, Face, LowDetail, Polygon, area_vector},
    model::Model,
    moving_prop::{MovingProp, Sweep},
    texture::Texture,
};
use crate::content::{
    Colour,
    budget::{Budget, Charge, Item},
    environment::Environment,
    image::Image,
    model::Finish,
};

/// The props in one square of this side are culled together, as one chunk.
const BATCH_METRES: f32 = 64.0;
/// A polygon casts no shadow if it shows the sun less than this, in twice its square metres.
const MIN_SUNLIT_AREA: f32 = 0.05;
/// A polygon casts no shadow if it is wholly lower than this.
const MIN_CASTER_METRES: f32 = 0.1;

#[derive(Clone, Debug)]
pub struct PolygonWorld {
    /// No other world has the same, so a renderer can tell when its shadow maps are out of date.
    pub id: u64,
    pub chunks: Vec<Chunk>,
    /// The moving parts of each prop. The full picture draws these in place of the faces in `chunks` that move.
    pub moving_chunks: Vec<Chunk>,
    /// The props that light what is round them. There are none by day.
    pub lamps: Vec<Lamp>,
    /// From 0 by day to 1 at night.
    pub darkness: f32,
    /// Whether anything but the floor and its patches has a texture that reflects.
    pub has_raised_mirrors: bool,
    pub textures: Vec<Texture>,
    pub light: Light,
    /// The endless ground at y = 0, in the sun and in shadow.
    pub floor: [Face; 2],
    /// The sky's texture. Its columns go once round from the north, and its rows go by the sine of
    /// the elevation, from 1 down to 0.
    pub sky: u16,
    /// The sky is a gradient, with no edges in it.
    pub is_sky_smooth: bool,
    /// A white texture, for faces that have none of their own.
    pub white: u16,
    pub fog: Colour,
    pub fog_metres: f32,
}

impl PolygonWorld {
    /// The colour key that an empty world shows as its background. No light gives a model this colour.
    pub const NOTHING: Colour = Colour::hex(0xfe01fd);

    /// A world with only a background of [`Self::NOTHING`], on which sprites are baked.
    pub fn empty(mut textures: Vec<Texture>) -> Self {
        let sky = textures.len() as u16;
        let white = sky + 1;
        textures.push(solid_texture(Self::NOTHING));
        textures.push(solid_texture(Colour::WHITE));

        textures.iter_mut().for_each(pad_for_filtering);

        let ground = Polygon::painted([Vec3::ZERO; 4], Self::NOTHING, Finish::Glow);
        let floor = Face::new(&ground, Vec3::Y, Self::NOTHING, &textures);
        Self {
            id: next_id(),
            chunks: Vec::new(),
            moving_chunks: Vec::new(),
            lamps: Vec::new(),
            darkness: 0.0,
            has_raised_mirrors: false,
            textures,
            light: Light {
                to_sun: Vec3::Y,
                sun: Vec3::ONE,
                shade: Vec3::ONE,
                sky: Vec3::ONE,
            },
            floor: [floor; 2],
            sky,
            is_sky_smooth: true,
            white,
            fog: Self::NOTHING,
            fog_metres: f32::INFINITY,
        }
    }

    /// How many triangles the solid chunks come to. A quad counts as two.
    pub fn triangles(&self) -> usize {
        let triangles_in = |face: &Face| {
            let is_triangle = face.corners[2] == face.corners[3];
            if is_triangle { 1 } else { 2 }
        };
        self.chunks
            .iter()
            .filter(|chunk| chunk.layer == DepthLayer::Solid)
            .flat_map(|chunk| &chunk.faces)
            .map(triangles_in)
            .sum()
    }
}

fn solid_texture(colour: Colour) -> Texture {
    Texture::new(&Image::filled(1, 1, colour.0), [1.0; 2])
}

fn next_id() -> u64 {
    static WORLDS_MADE: AtomicU64 = AtomicU64::new(0);
    WORLDS_MADE.fetch_add(1, Ordering::Relaxed)
}

/// Lets a bilinear filter read the texels after and below any other, without wrapping their coordinates.
///
/// A mip level is followed by the start of the next larger one, which is near enough. The largest is given a copy of
/// its first row below, and of its first column in the unused texel that starts the next row.
fn pad_for_filtering(texture: &mut Texture) {
    let width = 1 << texture.width_bits;
    let stride = 2 * width;
    let first_row = stride << texture.height_bits;
    let texels = &mut texture.texels;
    texels.reserve_exact(stride + 1);
    texels.extend_from_within(first_row..first_row + stride);
    texels.push(0);
    for row_end in (stride..texels.len()).step_by(stride) {
        texels[row_end] = texels[row_end - width];
    }
}

pub struct PolygonWorldBuilder<'a> {
    pub assets: AssetCache<'a>,
    pub light: Light,
    chunks: Vec<Chunk>,
    /// By the column and row of their squares.
    batches: BTreeMap<[i32; 2], PropBatch>,
    moving_chunks: Vec<Chunk>,
    lamps: Vec<Lamp>,
    /// By the model's address.
    traits: BTreeMap<*const Model, ModelTraits>,
}

/// What is worked out once for a model, however often it is placed.
#[derive(Clone, Copy)]
struct ModelTraits {
    sweep: Option<Sweep>,
    lamp: Option<Lamp>,
}

/// The faces of the props in one square, at both levels of detail.
#[derive(Default)]
struct PropBatch {
    faces: Vec<Face>,
    distant: Vec<Face>,
    /// The most metres by which `distant` strays from `faces`.
    error: f32,
}

/// Charges for [`PolygonWorldBuilder::place`] of a model so many times.
pub fn charge_placements(budget: &Budget, model: &Model, times: usize) -> Charge {
    // The distant polygons are also the shadow casters.
    let still = model.polygons.len() + 2 * model.distant.len();
    // Moving polygons are kept again at rest, and again as they are posed.
    let moving = model.moving_parts.iter().map(|part| part.polygons.len());
    let faces = still + 2 * moving.sum::<usize>();
    budget.charge(Item::Face, faces as f64 * times as f64)
}

impl<'a> PolygonWorldBuilder<'a> {
    pub fn new(assets: AssetCache<'a>, light: Light) -> Self {
        Self {
            assets,
            light,
            chunks: Vec::new(),
            batches: BTreeMap::new(),
            moving_chunks: Vec::new(),
            lamps: Vec::new(),
            traits: BTreeMap::new(),
        }
    }

    /// Bakes the light into polygons. Those with no area are dropped.
    pub fn lit_faces(&self, polygons: impl IntoIterator<Item = Polygon>) -> Vec<Face> {
        polygons
            .into_iter()
            .filter_map(|polygon| Face::still(&polygon, &self.light, &self.assets.textures))
            .collect()
    }

    /// Adds polygons as one chunk.
    pub fn add(&mut self, layer: DepthLayer, polygons: impl IntoIterator<Item = Polygon>) {
        self.add_faces(layer, self.lit_faces(polygons), None);
    }

    /// Adds faces as one chunk. `distant` is as in [`Chunk::distant`].
    pub fn add_faces(
        &mut self,
        layer: DepthLayer,
        mut faces: Vec<Face>,
        distant: Option<LowDetail>,
    ) {
        faces.shrink_to_fit();
        if let Some(chunk) = Chunk::new(layer, faces, distant) {
            self.chunks.push(chunk);
        }
    }

    /// Projects the quads that face the sun onto the floor, as a chunk of shadows.
    pub fn cast_shadows(&mut self, casters: impl IntoIterator<Item = [Vec3; 4]>) {
        let light = self.light;
        let shadows = casters
            .into_iter()
            .filter(|corners| area_vector(corners).dot(light.to_sun) > MIN_SUNLIT_AREA)
            .filter(|corners| corners.iter().any(|corner| corner.y > MIN_CASTER_METRES))
            .map(|corners| corners.map(|corner| light.shadow_of(corner)))
            .map(|corners| Polygon::painted(corners, Colour::WHITE, Finish::Glow));
        self.add(DepthLayer::Shadow, shadows);
    }

    /// Places a model. `transform` turns it, and may scale or mirror it.
    pub fn place(&mut self, model: &Arc<Model>, transform: Mat3, at: Vec3) {
        self.place_with_lead(model, transform, at, 0.0);
    }

    /// As [`Self::place`], for one of a crowd: its motions are out of step with its neighbours'.
    pub fn place_out_of_step(&mut self, model: &Arc<Model>, transform: Mat3, at: Vec3) {
        let share_of_loop = at.dot(Vec3::new(0.618, 0.0, 0.755)).rem_euclid(1.0);
        self.place_with_lead(model, transform, at, share_of_loop * model.loop_seconds());
    }

    fn place_with_lead(
        &mut self,
        model: &Arc<Model>,
        transform: Mat3,
        at: Vec3,
        lead_seconds: f32,
    ) {
        let find_traits = || ModelTraits {
            sweep: Sweep::of(model),
            lamp: Lamp::of(model),
        };
        let traits = *self
            .traits
            .entry(Arc::as_ptr(model))
            .or_insert_with(find_traits);
        self.lamps
            .extend(traits.lamp.map(|lamp| lamp.moved(transform, at)));
        if let Some(sweep) = traits.sweep {
            let prop = MovingProp::new(model, sweep, transform, at, lead_seconds);
            self.moving_chunks
                .extend(prop.into_chunk(&self.light, &self.assets.textures));
        }
        self.add_to_batch(model, transform, at);
    }

    fn add_to_batch(&mut self, model: &Model, transform: Mat3, at: Vec3) {
        let is_above_ground = |polygon: &Polygon| polygon.corners.iter().any(|point| point.y > 0.0);
        let [faces, distant] = [&model.polygons, &model.distant].map(|polygons| {
            let placed = polygons.iter().map(|polygon| polygon.moved(transform, at));
            self.lit_faces(placed.filter(is_above_ground))
        });

        let square = [at.x, at.z].map(|metres| (metres / BATCH_METRES).floor() as i32);
        let batch = self.batches.entry(square).or_default();
        batch.faces.extend(faces);
        batch.distant.extend(distant);
        batch.error = batch.error.max(model.error * transform.y_axis.length());
    }

    pub fn finish(
        mut self,
        environment: &Environment,
        floor: TextureRef,
        sky: Texture,
    ) -> PolygonWorld {
        for batch in std::mem::take(&mut self.batches).into_values() {
            self.cast_shadows(batch.distant.iter().map(|face| face.corners));
            self.add_faces(
                DepthLayer::Solid,
                batch.faces,
                Some(LowDetail {
                    faces: batch.distant,
                    error_metres: batch.error,
                }),
            );
        }
        let sky = self.assets.add(sky).index;
        let white = self.assets.add(solid_texture(Colour::WHITE)).index;
        let mut textures = self.assets.textures;
        textures.iter_mut().for_each(pad_for_filtering);
        if environment.lamps == 0.0 {
            self.lamps = Vec::new();
        }

        let reflects = |index: u16| textures[usize::from(index)].reflection > 0.0;
        let has_raised_mirrors = self
            .chunks
            .iter()
            .filter(|chunk| chunk.layer == DepthLayer::Solid)
            .flat_map(|chunk| &chunk.faces)
            .any(|face| face.texture.is_some_and(reflects));

        let ground = Polygon::projected([Vec3::ZERO, Vec3::Z, Vec3::X, Vec3::X], floor);
        let floor = [self.light.on(Vec3::Y), self.light.in_shadow()]
            .map(|light| Face::new(&ground, Vec3::Y, Colour::from_rgb(light), &textures));
        PolygonWorld {
            id: next_id(),
            chunks: self.chunks,
            moving_chunks: self.moving_chunks,
            lamps: self.lamps,
            darkness: environment.lamps,
            has_raised_mirrors,
            floor,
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
