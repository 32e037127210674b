//! The tiles that have just come into view. One thread bakes the sprites that they show, and all threads paint them.

use std::{
    cell::RefCell,
    ops::Range,
    sync::{Mutex, PoisonError},
};

use bevy::math::IVec2;
use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

use super::{
    Viewport,
    baking::{RallyKey, RallySprites, Subject},
    projected::Role,
    ruts::RutIndex,
    tile::{TILE_SIZE, TileContents, TilePainter},
    window::TileWindow,
};
use crate::{scene::rally::View, world::rally::RallyWorld};

thread_local! {
    static PAINTER: RefCell<Box<TilePainter>> = RefCell::default();
}

#[derive(Default)]
pub struct NewTiles {
    tiles: Vec<NewTile>,
    /// Indices of the world's props, for each tile in turn.
    props: Vec<u32>,
    /// The props that the broad phase found near one tile.
    candidates: Vec<u32>,
}

struct NewTile {
    place: IVec2,
    /// Its part of [`NewTiles::props`].
    props: Range<usize>,
}

impl NewTiles {
    /// Lists the tiles at some places, and bakes their props.
    pub fn list(
        &mut self,
        level: Level,
        world: &RallyWorld,
        viewport: &Viewport,
        places: impl Iterator<Item = IVec2>,
        sprites: &mut RallySprites,
    ) {
        self.tiles.clear();
        self.props.clear();
        let is_full = sprites.cache.settings().is_full();
        let has_reflections = is_full
            && world
                .paints
                .keys()
                .any(|&layer| world.gloss_of(layer) > 0.0);
        for place in places {
            // In metres of the plane.
            let tile_min = (place * TILE_SIZE).as_vec2() / viewport.scale;
            let tile_max = ((place + 1) * TILE_SIZE).as_vec2() / viewport.scale;
            world.props.gather(
                [tile_min.as_dvec2(), tile_max.as_dvec2()],
                &mut self.candidates,
            );

            let first_prop = self.props.len();
            for &index in &self.candidates {
                let &(ref prop, mut extent) = &world.props.all[index as usize];
                if is_full {
                    extent = prop.full_extent(extent, &world.models[prop.model as usize]);
                }
                let [min, max] = extent;
                if min.cmplt(tile_max).all() && max.cmpgt(tile_min).all() {
                    let key = RallyKey::of_prop(prop, Subject::Prop);
                    sprites.prepare(level, world, key.in_role(Role::Shadow));
                    sprites.prepare(level, world, key);
                    if has_reflections {
                        sprites.prepare(level, world, key.in_role(Role::Reflection));
                    }
                    self.props.push(index);
                }
            }
            self.tiles.push(NewTile {
                place,
                props: first_prop..self.props.len(),
            });
        }
    }

    /// Paints the tiles that were listed, and stores them in the window.
    pub fn paint(
        &self,
        level: Level,
        view: &View,
        sprites: &RallySprites,
        ruts: &RutIndex,
        window: &mut TileWindow,
    ) {
        let window = Mutex::new(window);
        self.tiles.par_iter().for_each(|tile| {
            let contents = TileContents {
                world: view.rally_world,
                corner: tile.place * TILE_SIZE,
                prop_indices: &self.props[tile.props.clone()],
                sprites,
            };
            PAINTER.with_borrow_mut(|painter| {
                dispatch!(level, simd => painter.paint(simd, contents));
                let mut window = window.lock().unwrap_or_else(PoisonError::into_inner);
                dispatch!(level, simd => window.store(simd, tile.place, painter));
                ruts.press_into_new_tile(
                    tile.place,
                    0,
                    view,
                    sprites.cache.settings().scale,
                    &mut window,
                );
            });
        });
    }
}
