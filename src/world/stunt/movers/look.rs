//! A mover's polygons: the faces of its boxes, and its model if it has one.

use bevy::math::{Vec2, Vec3};

use super::{Mover, Part, Role};
use crate::{
    content::{Result, Source, budget::Item, stunt::map::piece_error},
    world::{
        asset_cache::{AssetCache, TextureRef},
        mesh::{Polygon, area_vector},
        model::cuboid,
        stunt::layout::PlacedMover,
    },
};

struct Textures {
    body: TextureRef,
    frame: TextureRef,
    road: TextureRef,
}

/// Gives a mover its polygons, and charges for them.
pub fn dress(placed: &PlacedMover, source: &Source, assets: &mut AssetCache) -> Result<Mover> {
    let mut mover = placed.mover.clone();
    let textures = Textures {
        body: match &placed.texture {
            Some(name) => assets.texture(name, Some(source))?,
            None => assets.stock("mover_body")?,
        },
        frame: assets.stock("mover_frame")?,
        road: assets.stock(&format!("road_{:?}", mover.material).to_lowercase())?,
    };
    for part in &mover.parts {
        mover.polygons.extend(faces(part, &textures));
    }
    if let Some(name) = &placed.model {
        let model = assets.model(name, Some(source))?;
        mover.polygons.extend(&model.polygons);
    }
    assets
        .budget
        .charge(Item::MovingPolygon, mover.polygons.len() as f64)
        .map_err(|over| piece_error(source, placed.piece, None, over))?;

    let corners = mover.polygons.iter().flat_map(|polygon| polygon.corners);
    mover.visible_radius = corners.map(Vec3::length).fold(0.0, f32::max);
    Ok(mover)
}

fn faces(part: &Part, textures: &Textures) -> [Polygon; 6] {
    let half_size = part.shape.half_size.as_vec3();
    cuboid(half_size).map(|quad| {
        let is_top = area_vector(&quad).y > 0.0;
        let polygon = match part.role {
            Role::Deck if is_top => road(quad, half_size.x, textures.road),
            Role::Deck | Role::Body => Polygon::projected(quad, textures.body),
            Role::Frame => Polygon::projected(quad, textures.frame),
        };
        polygon.moved(part.shape.axes.as_mat3(), part.shape.centre.as_vec3())
    })
}

/// As on a road, the texture is stretched across and repeats along.
fn road(quad: [Vec3; 4], half_width: f32, texture: TextureRef) -> Polygon {
    let uv = [0, 1, 2].map(|index| {
        let corner = quad[index];
        Vec2::new(
            0.5 + 0.5 * corner.x / half_width,
            corner.z / texture.metres[1],
        )
    });
    Polygon::mapped(quad, texture, uv)
}
