//! The tiles that have just come into view. One thread bakes what they show, and then all threads paint them.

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
    bakery::{Bakery, Order},
    ruts::RutIndex,
    tile::Tile,
    window::{TILE, Window, tiles},
};
use crate::{scene::rally::View, world::rally::RallyWorld};

thread_local! {
    static SCRATCH: RefCell<Box<Tile>> = RefCell::default();
}

#[derive(Default)]
pub struct Arrivals {
    /// Each tile, and its part of `props`.
    places: Vec<(IVec2, Range<usize>)>,
    props: Vec<u32>,
    found: Vec<u32>,
}

impl Arrivals {
    pub fn list(
        &mut self,
        level: Level,
        rally_world: &RallyWorld,
        port: &Viewport,
        window: &Window,
        bakery: &mut Bakery,
    ) {
        self.places.clear();
        self.props.clear();
        for place in tiles(Window::tiles_for(port)).filter(|&place| !window.holds(place)) {
            let ([low, high], first) = (
                [place, place + 1].map(|tile| (tile * TILE).as_vec2() / port.scale),
                self.props.len(),
            );
            rally_world
                .props
                .gather([low, high].map(|corner| corner.as_dvec2()), &mut self.found);
            for &number in &self.found {
                let (prop, [min, max]) = &rally_world.props.all[number as usize];
                if min.cmplt(high).all() && max.cmpgt(low).all() {
                    self.props.push(number);
                    for is_shadow in [true, false] {
                        bakery.prepare(
                            level,
                            rally_world,
                            Order {
                                is_shadow,
                                ..Order::of(prop)
                            },
                            prop.is_unique,
                        );
                    }
                }
            }
            self.places.push((place, first..self.props.len()));
        }
    }

    pub fn draw(
        &self,
        level: Level,
        view: &View,
        bakery: &Bakery,
        ruts: &RutIndex,
        window: &mut Window,
    ) {
        let window = Mutex::new(window);
        self.places.par_iter().for_each(|(place, props)| {
            SCRATCH.with_borrow_mut(|tile| {
                dispatch!(level, simd => tile.paint(simd, view.rally_world, place * TILE, &self.props[props.clone()], bakery));
                let mut window = window.lock().unwrap_or_else(PoisonError::into_inner);
                dispatch!(level, simd => window.store(simd, *place, tile));
                ruts.press_into(*place, view, bakery.style.scale, &mut window);
            });
        });
    }
}
