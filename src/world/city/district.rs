//! What every block is made of, whatever its shape: a pavement, buildings and strewn models.

use bevy::math::Vec2;

use super::{builder::TownBuilder, octagon::Octagon, strokes::Paint};
use crate::{
    content::{
        Colour, Name, Result,
        city::{
            map::{City, District, Form, Style},
            piece::Storey,
        },
        error::suggestion,
        planar::Ground,
        stunt::block::Facing,
    },
    world::{origin::Origin, rng::Rng},
};

/// All lengths here are in metres.
pub const KERBSTONE: f32 = 0.375;
pub const TOWER_SETBACK: f32 = 4.0;
pub const SPILL_RADIUS: f32 = 6.0;
/// A building with more than this above its front may get a narrower tower.
const TOWER_FROM: f32 = 20.0;

const KERBSTONE_COLOUR: Colour = Colour::hex(0xd4d4dc);

/// Builds one block in the manner of its district.
pub struct DistrictBuilder<'a, 'b> {
    pub builder: &'a mut TownBuilder<'b>,
    pub city: &'a City,
    pub district: &'a District,
    pub rng: Rng,
}

impl<'a, 'b> DistrictBuilder<'a, 'b> {
    /// `number` tells the block from the others, and seeds its choices.
    pub fn new(
        builder: &'a mut TownBuilder<'b>,
        city: &'a City,
        district: &'a District,
        number: usize,
    ) -> Self {
        Self {
            builder,
            city,
            district,
            rng: Rng::new(city.seed ^ ((number + 1) as u64 * 0x9e37_79b9)),
        }
    }

    /// Lays the kerbstones, the pavement and the block's own floor, each inside the last.
    pub fn pave(&mut self, areas: [Option<Octagon>; 3]) -> Result<()> {
        let ground = match self.district.form {
            Form::Park => Ground::Grass,
            // A grid's basins drive as tarmac, as they did when nothing could get into them.
            Form::Water if self.city.plan.is_empty() => Ground::Water,
            _ => Ground::Tarmac,
        };
        let surfaces = [
            Paint::Plain(KERBSTONE_COLOUR).on_tarmac(),
            self.builder.paint(&self.district.pavement)?.on_tarmac(),
            self.builder.paint(&self.district.floor)?.on(ground),
        ];
        for (area, surface) in areas.into_iter().zip(surfaces) {
            if let Some(area) = area {
                self.builder.floor(area, surface);
            }
        }
        Ok(())
    }

    /// Stands up the model of the landmark with this index, if it has one.
    pub fn landmark(&mut self, index: usize, at: Vec2) -> Result<()> {
        let landmark = &self.city.landmarks[index];
        let Some(model) = &landmark.model else {
            return Ok(());
        };
        self.builder.origin = Origin::Entry("landmarks", index);
        (self.builder).prop(model, at, landmark.facing, landmark.scale)
    }

    /// Most often stands one of the district's `scattered` models near a point.
    pub fn strew(&mut self, at: Vec2) -> Result<()> {
        let models = &self.district.scattered;
        if models.is_empty() {
            return Ok(());
        }
        let model = &models[self.rng.below(models.len())];
        let facing = Facing::ALL[self.rng.below(4)];
        if self.rng.chance(0.8) {
            let jitter = Vec2::new(self.rng.signed(), self.rng.signed()).round();
            self.builder.prop(model, at + jitter, facing, 1.0)?;
        }
        Ok(())
    }

    pub fn choose_style(&mut self) -> Result<&'a Style> {
        let source = self.builder.source;
        let names = &self.district.styles;
        let name = names.get(self.rng.below(names.len())).ok_or_else(|| {
            source.error_at_field("districts", "a district with buildings needs `styles`")
        })?;
        self.city.styles.get(name).ok_or_else(|| {
            let hint = suggestion(name, self.city.styles.keys().map(|known| &**known));
            source.error_at_name(name, format!("`styles` has no `{name}`{hint}"))
        })
    }

    /// All the storeys above the street front, as one.
    pub fn choose_upper_storeys(&mut self, style: &Style) -> Result<Storey> {
        let [fewest, most] = self.district.storeys;
        let count = fewest + self.rng.below(most.saturating_sub(fewest) as usize + 1) as u32;
        Ok(Storey {
            height: self.builder.storey_metres(&style.upper)? * count as f32 + 0.01,
            texture: style.upper.clone(),
        })
    }

    /// One repeat of a texture.
    pub fn storey(&mut self, texture: &Name) -> Result<Storey> {
        Ok(Storey {
            height: self.builder.storey_metres(texture)?,
            texture: texture.clone(),
        })
    }

    /// A building with a flat roof. If it is tall, it may go on up over the smaller area `tower`.
    pub fn building(&mut self, style: &Style, area: Octagon, tower: Option<Octagon>) -> Result<()> {
        let upper = self.choose_upper_storeys(style)?;
        let upper_height = upper.height;
        let front = self.storey(&style.front)?;
        let top = match &style.top {
            Some(texture) => self.storey(texture)?,
            None => Storey {
                height: 0.6,
                texture: Name::like("city_cornice"),
            },
        };
        let mut storeys = [front, upper, top];
        self.builder.wall(area, &storeys, 0.0, style.roof)?;

        if upper_height > TOWER_FROM
            && self.rng.chance(0.6)
            && let Some(tower) = tower
        {
            let [_, upper, _] = &mut storeys;
            upper.height += 3.0 * self.builder.storey_metres(&style.upper)?;
            self.builder.wall(tower, &storeys, 0.0, style.roof)?;
        }
        Ok(())
    }
}
