//! Paints the slabs that some rays cross: their sides, and then their tops and undersides.

use fearless_simd::prelude::*;

use super::{
    Eye,
    beam::Crossing,
    strip::{Canvas, Shape},
};
use crate::{
    content::Colour,
    render::{lanes::Floats, probe},
    world::city::cells::{Edge, Slab},
};

pub enum Face {
    Side(Edge),
    Top,
    Underside,
}

pub trait Painter<S: Simd> {
    fn canvas(&self) -> &Canvas<'_, S>;

    /// `lane` is one of the rays that meet it.
    fn paint(
        &mut self,
        shape: Shape<S>,
        slab: &Slab,
        face: Face,
        lane: usize,
        crossing: &Crossing<S>,
    );
}

/// Where slabs stand: the height of their ground, and how much they are enlarged.
#[derive(Clone, Copy)]
pub struct Stand {
    pub height: f32,
    pub scale: f32,
}

#[inline(always)]
pub fn paint<S: Simd>(
    simd: S,
    eye: &Eye,
    stand: Stand,
    slabs: &[Slab],
    crossing: &Crossing<S>,
    painter: &mut impl Painter<S>,
) {
    probe::with(simd, |record| {
        record.strip.1 = crossing.distances[0].to_array()
    });
    let focal = Floats::splat(simd, eye.focal);
    let [near, far] = [focal / crossing.distances[0], focal / crossing.distances[1]];
    let drop = |height: f32| eye.view.eye.y - stand.height - height * stand.scale;
    let (Some(lowest), Some(highest)) = (slabs.first(), slabs.last()) else {
        return;
    };
    let [top, bottom] = [drop(highest.top), drop(lowest.bottom)];
    let reach = [
        (near * top).min(far * top) + eye.horizon,
        (near * bottom).max(far * bottom) + eye.horizon,
    ];
    if crossing.lanes & painter.canvas().shows(reach) == 0 {
        return;
    }
    for (index, slab) in slabs.iter().enumerate() {
        let [top, bottom] = [drop(slab.top), drop(slab.bottom)];
        let sides = [near * top + eye.horizon, near * bottom + eye.horizon];
        let is_buried = |other: usize| {
            slabs
                .get(other)
                .is_some_and(|other| other.bottom == slab.top || other.top == slab.bottom)
        };
        // Only one of its caps can face the eye.
        let cap = if top > 0.0 && !is_buried(index + 1) {
            Some((
                Face::Top,
                crossing.lanes,
                [far * top + eye.horizon, sides[0]],
            ))
        } else if bottom < 0.0 && !is_buried(index.wrapping_sub(1)) {
            Some((
                Face::Underside,
                crossing.lanes,
                [sides[1], far * bottom + eye.horizon],
            ))
        } else {
            None
        };
        let entering = crossing.entries.iter().fold(0, |all, lanes| all | lanes)
            & painter.canvas().shows(sides);
        for (edge, lanes) in Edge::ALL
            .into_iter()
            .zip(crossing.entries)
            .take_while(|_| entering != 0)
        {
            if lanes & entering != 0
                && let Some(shape) = painter.canvas().clip(lanes, sides)
            {
                painter.paint(
                    shape,
                    slab,
                    Face::Side(edge),
                    lanes.trailing_zeros() as usize,
                    crossing,
                );
            }
        }
        if let Some((face, lanes, heights)) = cap
            && let Some(shape) = painter.canvas().clip(lanes, heights)
        {
            painter.paint(shape, slab, face, lanes.trailing_zeros() as usize, crossing);
        }
    }
}

pub fn shines(colour: Colour) -> bool {
    colour.0 >> 24 == 0
}
