//! Bakes a model into cells, to stand in a city or to move as a small grid of its own.

use bevy::math::{IVec2, IVec3, Vec2, Vec3, Vec3Swizzles};

use super::{
    cells::{CHUNK, CHUNK_CELLS, Chunk, Grid, Kinds, Slab, chunk_cells},
    filling::Volume,
};
use crate::{
    content::{Colour, model::Finish},
    world::{mesh::Polygon, texture::Texture},
};

/// A model as columns of slabs.
pub struct Voxels {
    /// The metres to a side of one column, and the first column's place from the model's origin.
    pub grain: f32,
    pub first: IVec2,
    pub size: IVec2,
    pub kinds: Vec<u32>,
}

impl Voxels {
    /// Later polygons paint over earlier ones.
    pub fn bake(
        polygons: &[Polygon],
        grain: f32,
        is_braking: bool,
        textures: &[Texture],
        kinds: &mut Kinds,
    ) -> Self {
        let corners = || {
            polygons
                .iter()
                .flat_map(|polygon| polygon.corners)
                .map(|corner| (corner / grain).floor().as_ivec3())
        };
        let (low, high) = corners().fold((IVec3::ZERO, IVec3::ZERO), |(low, high), voxel| {
            (low.min(voxel), high.max(voxel))
        });
        let low = low.with_y(0);
        let size = high - low + 1;
        let mut volume = Volume::new(size);
        for polygon in polygons {
            let (normal, [a, b, c, d]) = (polygon.normal(), polygon.corners);
            let steps = [
                a.distance(b).max(d.distance(c)),
                a.distance(d).max(b.distance(c)),
            ]
            .map(|length| (1.6 * length / grain) as u32 + 1);
            let colour = colour_of(polygon, is_braking, textures);
            for (i, j) in (0..steps[0]).flat_map(|i| (0..steps[1]).map(move |j| (i, j))) {
                let [s, t] = [
                    (i as f32 + 0.5) / steps[0] as f32,
                    (j as f32 + 0.5) / steps[1] as f32,
                ];
                // A little way in, so that a face on the line between two voxels takes the inner one.
                let voxel = ((a.lerp(b, s).lerp(d.lerp(c, s), t) - normal * (0.2 * grain)) / grain)
                    .floor()
                    .as_ivec3()
                    - low;
                volume.paint(voxel, colour);
            }
        }
        let stack = |column: &[u32]| {
            let mut height = 0;
            let slab = |run: &[u32]| {
                height += run.len();
                (run[0] != 0).then(|| Slab {
                    bottom: (height - run.len()) as f32 * grain,
                    top: height as f32 * grain,
                    facade: None,
                    cap: Colour(run[0]),
                })
            };
            kinds.stack(
                &column
                    .chunk_by(PartialEq::eq)
                    .filter_map(slab)
                    .collect::<Vec<_>>(),
            )
        };
        Self {
            grain,
            first: low.xz(),
            size: size.xz(),
            kinds: volume.into_kinds(stack),
        }
    }

    /// The kind of the column at a place, counted from the model's origin.
    pub fn at(&self, column: IVec2) -> u32 {
        let place = column - self.first;
        if place.as_uvec2().cmplt(self.size.as_uvec2()).all() {
            self.kinds[(place.y * self.size.x + place.x) as usize]
        } else {
            0
        }
    }
}

/// A little of the slope's shade is baked in, in a few steps so that neighbours still merge. Never 0.
fn colour_of(polygon: &Polygon, is_braking: bool, textures: &[Texture]) -> u32 {
    let paint = polygon.skin.map_or(polygon.paint, |skin| {
        textures[usize::from(skin.index)]
            .plain
            .lit(polygon.paint.rgb())
    });
    let shines = |colour: Colour| colour.0 & 0xff_ffff | 1;
    match polygon.finish {
        Finish::Glow => shines(paint),
        Finish::BrakeLight => shines(if is_braking {
            paint.lerp(Colour::WHITE, 0.35)
        } else {
            paint.lit(Vec3::splat(0.7))
        }),
        Finish::Matte | Finish::Gloss => {
            paint
                .lit(Vec3::splat(0.92 + 0.08 * polygon.normal().y.round()))
                .0
        }
    }
}

/// The grid of a thing that moves.
pub struct Figure {
    pub grid: Grid,
    /// Where the model's origin is in it, in cells, and how many cells make a metre.
    pub origin: Vec2,
    pub cells_a_metre: f32,
    /// The corners of what it covers, in metres from its origin.
    pub outline: [Vec2; 2],
}

impl Figure {
    pub fn new(voxels: &Voxels, kinds: &Kinds) -> Self {
        let span = (voxels.size + CHUNK - 1) / CHUNK;
        let chunk = |place: i32| {
            let corner = voxels.first + IVec2::new(place % span.x, place / span.x) * CHUNK;
            let mut cells = [0; CHUNK_CELLS];
            cells
                .iter_mut()
                .zip(chunk_cells())
                .for_each(|(kind, cell)| *kind = voxels.at(corner + cell));
            Chunk::new(&cells, kinds)
        };
        let count = span.element_product();
        Self {
            grid: Grid::new(
                span,
                (0..count as u32).collect(),
                (0..count).map(chunk).collect(),
            ),
            origin: -voxels.first.as_vec2(),
            cells_a_metre: 1.0 / voxels.grain,
            outline: [voxels.first, voxels.first + voxels.size]
                .map(|column| column.as_vec2() * voxels.grain),
        }
    }
}
