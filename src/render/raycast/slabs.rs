//! Turns a ray hit into faces on the screen.
//!
//! A cell is a stack of slabs, each solid between two heights. A ray crosses the cell from a near
//! depth to a far one. In that ray's column, a slab's side runs between its two heights projected
//! at the near depth. Its top or its underside, whichever faces the eye, runs between one height
//! projected at both depths. This file finds and clips those spans, and a [`FaceShader`] colours
//! them.
//!
//! A sloping plane projects as a level one does, from its height under the eye, but with a horizon
//! of its own in each column. That draws both ramps and the cars that pitch on them.

use fearless_simd::prelude::*;

use super::{
    camera::RayCamera,
    occlusion::Extents,
    packet::{Directions, Hit},
    strip::{Spans, StripCanvas},
};
use crate::{
    content::Colour,
    render::{
        lanes::{Floats, first_lane},
        probe,
    },
    world::city::cells::{Edge, Slab},
};

#[derive(Clone, Copy)]
pub enum Face {
    Side(Edge),
    Top,
    Underside,
}

/// The face of a slab that some rays hit.
pub struct FaceHit<'a, S: Simd> {
    pub slab: &'a Slab,
    pub face: Face,
    /// The depths at which the rays enter the slab's cell.
    pub depths: &'a Floats<S>,
    /// One of those rays. Light, fog and mip levels are worked out for it, and used for them all.
    pub sample_lane: usize,
}

pub trait FaceShader<S: Simd> {
    /// Colours the spans of a face, and paints them.
    fn shade(&mut self, canvas: &mut StripCanvas<S>, spans: Spans<S>, hit: FaceHit<S>);

    /// Whether all that is nearer has been painted.
    fn is_in_depth_order(&self) -> bool {
        true
    }

    /// The directions of the rays in world space, if they can meet decks.
    fn rays_for_decks(&self) -> Option<Directions<S>> {
        None
    }

    /// Paints the top of a slab that has a deck. `is_covered` is whether any slab is over it.
    fn shade_deck(
        &mut self,
        _canvas: &mut StripCanvas<S>,
        _spans: Spans<S>,
        _hit: FaceHit<S>,
        _is_covered: bool,
    ) {
    }
}

/// Turns heights in a grid into heights in the world: `base + height * scale`.
#[derive(Clone, Copy)]
pub struct VerticalTransform<S: Simd> {
    /// The height of the grid's base, taken under the eye.
    pub base: f32,
    pub scale: f32,
    /// The row of the base's horizon in each column.
    pub horizon: Floats<S>,
}

/// Paints all that shows of the slabs in a hit.
#[inline(always)]
pub fn paint<S: Simd>(
    camera: &RayCamera,
    canvas: &mut StripCanvas<S>,
    hit: &Hit<S>,
    transform: VerticalTransform<S>,
    shader: &mut impl FaceShader<S>,
) {
    let simd = canvas.simd;
    let lanes = hit.segments.lanes;
    let depths = &hit.segments.near;
    probe::with(simd, |record| record.strip_depths = depths.to_array());

    // A point that is `drop` metres below the eye appears in row `scale * drop + horizon`.
    let horizon = transform.horizon;
    let near_scale = camera.pixels_per_metre(simd, hit.segments.near);
    let far_scale = camera.pixels_per_metre(simd, hit.segments.far);
    let drop_to = |height: f32| camera.eye_height() - transform.base - height * transform.scale;

    // These rays have passed over all the floor in front of the cell.
    if shader.is_in_depth_order() && !camera.is_mirrored() {
        let floor_rows = near_scale * camera.eye_height() + camera.horizon_row;
        canvas.occlusion.hide_below(lanes, floor_rows);
    }

    // Cull the whole stack, if its bounds are hidden.
    let slabs = camera.geometry().kinds.slabs(hit.kind);
    let (Some(lowest), Some(highest)) = (slabs.first(), slabs.last()) else {
        return;
    };
    let top_drop = drop_to(highest.top);
    let bottom_drop = drop_to(lowest.bottom);
    let bounds = Extents {
        top: (near_scale * top_drop).min(far_scale * top_drop) + horizon,
        bottom: (near_scale * bottom_drop).max(far_scale * bottom_drop) + horizon,
    };
    if lanes & canvas.occlusion.may_show(bounds) == 0 {
        return;
    }

    let entering = hit.entered_by.iter().fold(0, |all, lanes| all | lanes);
    // Slabs go from the lowest up. But a deck is wide enough to hide what is under it, so in a stack
    // that has one, those that start below the eye go from the highest down.
    let deck_rays = shader.rays_for_decks();
    let reversed = if deck_rays.is_some() && slabs.iter().any(|slab| slab.deck.is_some()) {
        slabs.partition_point(|slab| slab.bottom < camera.eye_height())
    } else {
        0
    };
    for turn in 0..slabs.len() {
        let index = if turn < reversed {
            reversed - 1 - turn
        } else {
            turn
        };
        let slab = &slabs[index];
        let mut top_drop = drop_to(slab.top);
        let mut top_horizon = horizon;
        let mut is_deck = false;
        if let (Some(rays), Some(deck)) = (deck_rays, slab.deck) {
            let deck = &camera.geometry().decks[usize::from(deck)];
            top_drop = drop_to(deck.plane_at(camera.position().as_dvec2()) as f32);
            top_horizon = camera.horizon_of_slope(deck.slope.as_vec2(), rays);
            is_deck = true;
        }
        let bottom_drop = drop_to(slab.bottom);
        let side = Extents {
            top: near_scale * top_drop + top_horizon,
            bottom: near_scale * bottom_drop + horizon,
        };
        let face_hit = |face, lanes| FaceHit {
            slab,
            face,
            depths,
            sample_lane: first_lane(lanes),
        };

        // Its sides. Each edge is lit differently, so each is a face of its own.
        let seeing_side = entering & canvas.occlusion.may_show(side);
        if seeing_side != 0 {
            for (edge, lanes) in Edge::ALL.into_iter().zip(hit.entered_by) {
                if lanes & seeing_side != 0
                    && let Some(spans) = canvas.clip(lanes, side)
                {
                    shader.shade(canvas, spans, face_hit(Face::Side(edge), lanes));
                }
            }
        }

        let top = Extents {
            top: far_scale * top_drop + top_horizon,
            bottom: side.top,
        };
        if is_deck
            && top_drop > 0.0
            && let Some(spans) = canvas.clip(lanes, top)
        {
            let is_covered = slabs
                .get(index + 1)
                .is_some_and(|over| over.bottom > slab.top);
            let hit = face_hit(Face::Top, spans.lanes);
            shader.shade_deck(canvas, spans, hit, is_covered);
        }

        // Its plain top if that is below the eye, or its underside if that is above.
        let (face, cap) = if top_drop > 0.0 && !is_deck && !touches(slab, slabs.get(index + 1)) {
            (Face::Top, top)
        } else if bottom_drop < 0.0 && !touches(slab, slabs.get(index.wrapping_sub(1))) {
            let bottom = far_scale * bottom_drop + horizon;
            (
                Face::Underside,
                Extents {
                    top: side.bottom,
                    bottom,
                },
            )
        } else {
            continue;
        };
        if let Some(spans) = canvas.clip(lanes, cap) {
            shader.shade(canvas, spans, face_hit(face, lanes));
        }
    }
}

/// Whether a slab's neighbour in its stack is right against it, and so hides the face between them.
#[inline(always)]
fn touches(slab: &Slab, neighbour: Option<&Slab>) -> bool {
    neighbour.is_some_and(|other| other.bottom == slab.top || other.top == slab.bottom)
}

/// Whether a slab's colour gives off its own light. An alpha of 0 marks those that do.
pub fn is_emissive(colour: Colour) -> bool {
    colour.0 >> 24 == 0
}
