//! Decks and ramps: slabs whose top is a textured plane that cars drive on.

use bevy::math::{DVec2, Vec2};

use super::{
    builder::TownBuilder,
    cells::Slab,
    octagon::{Octagon, is_on_compass},
};
use crate::content::{Colour, Name, Result, planar::Ground};

const MAX_DECKS: usize = 4096;
/// On a steeper ramp, a cab's nose would be more than a step above its middle.
const MAX_SLOPE: f32 = 1.0 / 3.0;
const MIN_RAMP_METRES: f32 = 1.0;
/// A deck clears this much over itself, which is room for the chase camera.
const CLEARED_METRES: f32 = 3.5;
const UNDERSIDE_COLOUR: Colour = Colour::hex(0x9898a8);

/// The top of a deck or a ramp.
pub struct Deck {
    /// A place on the ground plan, and the height of the top there.
    pub origin: DVec2,
    pub origin_height: f64,
    /// The rise for each metre east and south.
    pub slope: DVec2,
    pub ground: Ground,
    /// Its index among the town's deck textures.
    pub texture: usize,
    /// The texture's axes, across and down, in repeats for each metre from `origin`.
    pub texture_axes: [Vec2; 2],
}

impl Deck {
    /// The height of its plane, which goes on past its edges.
    pub fn plane_at(&self, at: DVec2) -> f64 {
        self.origin_height + self.slope.dot(at - self.origin)
    }
}

/// The decks of a town that is being built.
#[derive(Default)]
pub struct DeckList {
    pub decks: Vec<Deck>,
    /// The index in the asset cache of each texture that a deck has.
    pub textures: Vec<u16>,
}

/// What decks and ramps both say.
pub struct DeckSpec<'a> {
    pub underside: f32,
    pub texture: &'a Name,
    pub sides: &'a Name,
    pub ground: Ground,
}

impl TownBuilder<'_> {
    pub fn deck(&mut self, area: Octagon, height: f32, spec: &DeckSpec) -> Result<()> {
        if spec.underside >= height {
            return Err((self.origin).error(self.source, "`underside` must be less than `height`"));
        }
        let (texture, repeat_metres) = self.deck_texture(spec.texture)?;
        let deck = Deck {
            origin: DVec2::ZERO,
            origin_height: height.into(),
            slope: DVec2::ZERO,
            ground: spec.ground,
            texture,
            texture_axes: Vec2::AXES.map(|axis| axis / repeat_metres),
        };
        self.lay_deck(area, deck, height, spec)?;
        self.shadow(area, [0.0, height]);
        Ok(())
    }

    /// `heights` are those of its top at its two `ends`.
    pub fn ramp(
        &mut self,
        ends: [Vec2; 2],
        width: f32,
        heights: [f32; 2],
        spec: &DeckSpec,
    ) -> Result<()> {
        if let Some(fault) = ramp_fault(ends, heights, spec.underside) {
            return Err(self.origin.error(self.source, fault));
        }
        let [from, to] = ends;
        let (ahead, length) = (to - from).normalize_and_length();
        let right = ahead.perp();
        let (texture, repeat_metres) = self.deck_texture(spec.texture)?;
        let deck = Deck {
            origin: (from - right * (width / 2.0)).as_dvec2(),
            origin_height: heights[0].into(),
            slope: (ahead * ((heights[1] - heights[0]) / length)).as_dvec2(),
            ground: spec.ground,
            texture,
            texture_axes: [right / width, -ahead / repeat_metres.y],
        };
        let top = heights[0].max(heights[1]);
        self.lay_deck(Octagon::strip(from, to, width), deck, top, spec)?;
        self.ramp_shadow(ends, width, heights);
        Ok(())
    }

    /// Only prisms cast shadows, so the ramp stands in as a flight of steps.
    fn ramp_shadow(&mut self, [from, to]: [Vec2; 2], width: f32, heights: [f32; 2]) {
        const STEPS: u32 = 12;

        for step in 0..STEPS {
            let [start, end] = [step, step + 1].map(|step| step as f32 / STEPS as f32);
            let area = Octagon::strip(from.lerp(to, start), from.lerp(to, end), width);
            let height = heights[0] + (heights[1] - heights[0]) * start.midpoint(end);
            self.shadow(area, [0.0, height]);
        }
    }

    /// Its index among the decks' textures, and the size of one repeat.
    fn deck_texture(&mut self, name: &Name) -> Result<(usize, Vec2)> {
        let texture = self.assets.texture(name, Some(self.source))?;
        let known = &mut self.decks.textures;
        let position = known.iter().position(|&index| index == texture.index);
        let position = position.unwrap_or_else(|| {
            known.push(texture.index);
            known.len() - 1
        });
        Ok((position, texture.metres.into()))
    }

    fn lay_deck(&mut self, area: Octagon, deck: Deck, top: f32, spec: &DeckSpec) -> Result<()> {
        let index = self.decks.decks.len();
        if index == MAX_DECKS {
            let message = format!("this is past the limit of {MAX_DECKS} decks and ramps");
            return Err(self.origin.error(self.source, message));
        }
        self.decks.decks.push(deck);
        let slab = Slab {
            bottom: spec.underside,
            top,
            facade: Some(self.facade(spec.sides)? as u16),
            cap: UNDERSIDE_COLOUR,
            deck: Some(index as u16),
        };
        self.stack_slabs(area, &[slab], CLEARED_METRES);
        Ok(())
    }
}

fn ramp_fault([from, to]: [Vec2; 2], heights: [f32; 2], underside: f32) -> Option<String> {
    let length = from.distance(to);
    let rise = (heights[1] - heights[0]).abs();
    let least_length = (rise / MAX_SLOPE).max(MIN_RAMP_METRES);
    if !is_on_compass(from, to) {
        Some("a ramp must run straight or at 45 degrees".into())
    } else if length < least_length - 0.01 {
        Some(format!(
            "a ramp that rises {rise:.1} m must be at least {least_length:.1} m long"
        ))
    } else if underside > heights[0].min(heights[1]) || heights == [underside; 2] {
        Some("`heights` must not go below `underside`, and one must be above it".into())
    } else {
        None
    }
}
