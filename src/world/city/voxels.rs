//! Voxelises a model, to stand in a city or to move as a small grid of its own.
//!
//! Each polygon is point-sampled more finely than the voxels. The inside is then filled, and each
//! column is run-length encoded as a stack of slabs.

use bevy::math::{IVec2, IVec3, Vec3, Vec3Swizzles};

use super::{
    cells::{CellKinds, Slab},
    filling::Volume,
};
use crate::{
    content::{
        Colour,
        budget::{Budget, Charge, Item},
        model::Finish,
    },
    world::{mesh::Polygon, texture::Texture},
};

/// How many samples a polygon gets along each voxel's length of it.
const SAMPLES_PER_VOXEL: f32 = 1.6;

#[derive(Clone, Copy)]
pub enum BrakeLights {
    Off,
    On,
}

/// A model that is ready to be voxelised.
pub struct VoxelJob {
    pub polygons: Vec<Polygon>,
    /// The side of a voxel, in metres.
    pub grain: f32,
    pub brake_lights: BrakeLights,
}

/// A model as columns of slabs.
pub struct Voxels {
    /// The side of a voxel, in metres.
    pub grain: f32,
    /// The first column, counted from the model's origin.
    pub first: IVec2,
    pub size: IVec2,
    /// The kind of each column, row by row.
    pub kinds: Vec<u32>,
}

impl VoxelJob {
    /// The least and greatest voxel. They take in the model's origin, and nothing under the ground.
    pub fn bounds(&self) -> [IVec3; 2] {
        let mut low = IVec3::ZERO;
        let mut high = IVec3::ZERO;
        for corner in self.polygons.iter().flat_map(|polygon| polygon.corners) {
            let voxel = (corner / self.grain).floor().as_ivec3();
            low = low.min(voxel);
            high = high.max(voxel);
        }
        [low.with_y(0), high]
    }

    /// How many samples a polygon gets along its first edge and along its second.
    fn samples(&self, polygon: &Polygon) -> [u32; 2] {
        let [a, b, c, d] = polygon.corners;
        let lengths = [
            a.distance(b).max(d.distance(c)),
            a.distance(d).max(b.distance(c)),
        ];
        lengths.map(|length| (SAMPLES_PER_VOXEL * length / self.grain) as u32 + 1)
    }

    pub fn charge(&self, budget: &Budget) -> Charge {
        let [low, high] = self.bounds().map(|voxel| voxel.as_dvec3());
        let size = high - low + 1.0;
        // Each column takes as much to keep track of as a few voxels do.
        budget.charge(Item::Voxel, size.x * size.z * (size.y + 8.0))?;
        budget.charge(Item::ModelPolygon, self.polygons.len() as f64)?;
        for polygon in &self.polygons {
            let [along, across] = self.samples(polygon).map(f64::from);
            budget.charge(Item::VoxelSample, along * across)?;
        }
        Ok(())
    }

    /// Later polygons paint over earlier ones.
    pub fn bake(&self, textures: &[Texture], kinds: &mut CellKinds) -> Voxels {
        let [low, high] = self.bounds();
        let size = high - low + 1;
        let mut volume = Volume::new(size);
        for polygon in &self.polygons {
            let [a, b, c, d] = polygon.corners;
            let [along, across] = self.samples(polygon);
            let colour = self.colour_of(polygon, textures);
            // Sampling a little way in gives a face that lies between two voxels to the inner one.
            let inset = polygon.normal() * (0.2 * self.grain);
            for i in 0..along {
                let s = (i as f32 + 0.5) / along as f32;
                for j in 0..across {
                    let t = (j as f32 + 0.5) / across as f32;
                    let point = a.lerp(b, s).lerp(d.lerp(c, s), t) - inset;
                    volume.paint((point / self.grain).floor().as_ivec3() - low, colour);
                }
            }
        }
        Voxels {
            grain: self.grain,
            first: low.xz(),
            size: size.xz(),
            kinds: volume.into_kinds(|column| kinds.stack(&self.slabs_of(column))),
        }
    }

    /// A slab for each run of one colour in a column.
    fn slabs_of(&self, column: &[u32]) -> Vec<Slab> {
        let mut slabs = Vec::new();
        let mut bottom = 0;
        for run in column.chunk_by(PartialEq::eq) {
            let top = bottom + run.len();
            if run[0] != 0 {
                let heights = [bottom, top].map(|voxels| voxels as f32 * self.grain);
                slabs.push(Slab::plain(heights, Colour(run[0])));
            }
            bottom = top;
        }
        slabs
    }

    /// Never 0, which is an empty voxel. The slope's shade is baked in as a few steps, so that
    /// neighbouring voxels still merge.
    fn colour_of(&self, polygon: &Polygon, textures: &[Texture]) -> u32 {
        let (paint, finish) = surface_of(polygon, textures, self.brake_lights);
        if finish == Finish::Glow {
            // A top byte of 0 means that it shines.
            paint.0 & 0xff_ffff | 1
        } else {
            let shade = 0.92 + 0.08 * polygon.normal().y.round();
            paint.lit(Vec3::splat(shade)).0
        }
    }
}

/// A polygon's plain colour and its finish. Brake lights glow, brightly or dimly.
pub fn surface_of(
    polygon: &Polygon,
    textures: &[Texture],
    brake_lights: BrakeLights,
) -> (Colour, Finish) {
    let paint = match polygon.skin {
        Some(texture) => textures[usize::from(texture.index)]
            .plain
            .lit(polygon.paint.rgb()),
        None => polygon.paint,
    };
    match (polygon.finish, brake_lights) {
        (Finish::BrakeLight, BrakeLights::On) => (paint.lerp(Colour::WHITE, 0.35), Finish::Glow),
        (Finish::BrakeLight, BrakeLights::Off) => (paint.lit(Vec3::splat(0.7)), Finish::Glow),
        (finish, _) => (paint, finish),
    }
}

impl Voxels {
    /// A white cube one metre a side.
    pub fn cube(kinds: &mut CellKinds) -> Self {
        let kind = kinds.stack(&[Slab::plain([0.0, 1.0], Colour::WHITE)]);
        Self {
            grain: 0.5,
            first: IVec2::NEG_ONE,
            size: IVec2::splat(2),
            kinds: vec![kind; 4],
        }
    }

    /// The kind of a column, counted from the model's origin. Outside the model it is empty.
    pub fn at(&self, column: IVec2) -> u32 {
        let place = column - self.first;
        if place.as_uvec2().cmplt(self.size.as_uvec2()).all() {
            self.kinds[(place.y * self.size.x + place.x) as usize]
        } else {
            0
        }
    }
}
