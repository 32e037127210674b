//! Builds the square blocks of a city that has a `plan`, each in the form of its district.

use bevy::math::{IVec2, Vec2};

use super::{
    builder::TownBuilder,
    cells::Slab,
    district::{DistrictBuilder, KERBSTONE, SPILL_RADIUS, TOWER_SETBACK},
    octagon::Octagon,
    sites::Sites,
    streets::{CrossSection, PITCH, Streets, grid_junction},
};
use crate::{
    content::{
        Colour, Result,
        city::{
            map::{City, Form},
            piece::Storey,
            street::StreetKind,
        },
        grid::rectangle,
        stunt::block::Facing,
    },
    world::origin::Origin,
};

const ROAD: CrossSection = CrossSection::of(StreetKind::Road);
/// The side of a block within its pavement. All lengths here are in metres.
const BLOCK: f32 = (PITCH - 2.0 * ROAD.frontage) as f32;
const PAVEMENT: f32 = (ROAD.frontage - ROAD.kerb) as f32;
const GARAGE_HEADROOM: f32 = 5.0;
/// The ways that a side of a block may be cut into three lots.
const LOT_LINES: [[f32; 4]; 3] = [
    [0.0, 16.0, 28.0, BLOCK],
    [0.0, 12.0, 28.0, BLOCK],
    [0.0, 16.0, 32.0, BLOCK],
];

const GARAGE_LAMP_COLOUR: Colour = Colour::hex(0xfff0c8);

pub fn build(
    builder: &mut TownBuilder,
    city: &City,
    streets: &Streets,
    sites: &Sites,
) -> Result<()> {
    builder.fence(Vec2::ZERO, streets.size().as_vec2())?;
    for number in rectangle(IVec2::ZERO, (streets.size() / PITCH).as_ivec2()) {
        let junction = grid_junction(number);
        let link = streets.locate(junction + PITCH / 2.0).link;
        let Some(index) = streets.links[link].block else {
            continue;
        };
        builder.origin = Origin::Entry("plan", number.y as usize);
        let seed = (number.y * 64 + number.x) as usize;
        let mut block = CityBlock {
            site: DistrictBuilder::new(builder, city, sites.districts[index], seed),
            corner: (junction + ROAD.frontage).as_vec2(),
        };
        block.build(sites.model_in(city, index))?;
    }
    Ok(())
}

/// Every point whose x and z are both among these.
fn lattice(lines: &[f32]) -> impl Iterator<Item = Vec2> {
    lines
        .iter()
        .flat_map(move |&x| lines.iter().map(move |&z| Vec2::new(x, z)))
}

struct CityBlock<'a, 'b> {
    site: DistrictBuilder<'a, 'b>,
    /// The north-west corner of what is within the pavement.
    corner: Vec2,
}

impl CityBlock<'_, '_> {
    /// A rectangle that is measured from the block's corner.
    fn area(&self, at: Vec2, size: Vec2, chamfer: f32) -> Octagon {
        Octagon::rect(self.corner + at, size, chamfer)
    }

    /// `landmark` is the index of the one whose model stands in the block.
    fn build(&mut self, landmark: Option<usize>) -> Result<()> {
        self.pave()?;
        self.line_kerbs()?;
        if self.site.district.form == Form::Water {
            self.site.builder.fence(self.corner, Vec2::splat(BLOCK))?;
        }

        if let Some(index) = landmark {
            return self.site.landmark(index, self.corner + BLOCK / 2.0);
        }
        match self.site.district.form {
            Form::Buildings => self.terraces(),
            Form::Alleys => self.alleys(),
            Form::Garage => self.garage(),
            Form::Park => self.park(),
            Form::Water => self.scatter(&[12.0, 32.0]),
        }
    }

    fn pave(&mut self) -> Result<()> {
        let grown = |margin: f32, chamfer: f32| {
            let size = Vec2::splat(BLOCK + 2.0 * margin);
            Some(self.area(Vec2::splat(-margin), size, chamfer))
        };
        let kerb = grown(PAVEMENT, 2.0);
        let pavement = grown(PAVEMENT - KERBSTONE, 1.75);
        let floor = grown(0.0, 0.0);
        self.site.pave([kerb, pavement, floor])
    }

    /// The middle of each side is left clear, for fares and for the ways through.
    fn line_kerbs(&mut self) -> Result<()> {
        let mut models = self.site.district.kerbside.iter().cycle();
        let outwards = [Vec2::NEG_Y, Vec2::X, Vec2::Y, Vec2::NEG_X];
        for (&facing, out) in Facing::ALL.iter().zip(outwards) {
            let middle = self.corner + BLOCK / 2.0 + out * (BLOCK / 2.0 + PAVEMENT - 1.0);
            for (along, model) in [-16.0, -8.0, 8.0, 16.0].into_iter().zip(&mut models) {
                let at = middle + out.perp() * along;
                self.site.builder.prop(model, at, facing, 1.0)?;
            }
        }
        Ok(())
    }

    /// Nine buildings, wall to wall.
    fn terraces(&mut self) -> Result<()> {
        let eastings = LOT_LINES[self.site.rng.below(LOT_LINES.len())];
        let southings = LOT_LINES[self.site.rng.below(LOT_LINES.len())];
        for &[west, east] in eastings.array_windows() {
            for &[north, south] in southings.array_windows() {
                let corner = Vec2::new(west, north);
                self.building(corner, Vec2::new(east, south) - corner, 0.0)?;
            }
        }
        Ok(())
    }

    /// Four buildings, with a cross of alleys between them.
    fn alleys(&mut self) -> Result<()> {
        for corner in [[0.0, 0.0], [25.0, 0.0], [0.0, 25.0], [25.0, 25.0]] {
            self.building(corner.into(), Vec2::splat(19.0), 2.0)?;
        }
        Ok(())
    }

    /// Two paths that cross in a round place.
    fn park(&mut self) -> Result<()> {
        let path = self.site.builder.paint(&self.site.district.pavement)?;
        let areas = [
            self.area(Vec2::new(19.0, 0.0), Vec2::new(6.0, BLOCK), 0.0),
            self.area(Vec2::new(0.0, 19.0), Vec2::new(BLOCK, 6.0), 0.0),
            self.area(Vec2::splat(14.0), Vec2::splat(16.0), 4.5),
        ];
        for area in areas {
            self.site.builder.floor(area, path.on_tarmac());
        }
        self.scatter(&[3.0, 12.0, 32.0, 41.0])
    }

    /// Stands a model near most points of a lattice.
    fn scatter(&mut self, lines: &[f32]) -> Result<()> {
        lattice(lines).try_for_each(|at| self.site.strew(self.corner + at))
    }

    fn building(&mut self, at: Vec2, size: Vec2, chamfer: f32) -> Result<()> {
        let style = self.site.choose_style()?;
        // The block's own corners are cut, to open up the junctions.
        let whole_block = self.area(Vec2::ZERO, Vec2::splat(BLOCK), 4.0);
        let area = self.area(at, size, chamfer).intersection(whole_block);
        let tower = self.area(at + TOWER_SETBACK, size - 2.0 * TOWER_SETBACK, 0.0);
        self.site.building(style, area, Some(tower))?;
        if let Some(colour) = style.spill {
            self.light_doors(at, size, colour);
        }
        Ok(())
    }

    /// Spills light from the middle of each side of a building that faces a street.
    fn light_doors(&mut self, at: Vec2, size: Vec2, colour: Colour) {
        let middle = at + size / 2.0;
        let doors = [
            middle.with_x(at.x),
            middle.with_x(at.x + size.x),
            middle.with_y(at.y),
            middle.with_y(at.y + size.y),
        ];
        for door in doors {
            if door.min_element() == 0.0 || door.max_element() == BLOCK {
                self.site
                    .builder
                    .lamp(self.corner + door, SPILL_RADIUS, colour);
            }
        }
    }

    /// One building on pillars, with strip lights under it.
    fn garage(&mut self) -> Result<()> {
        let style = self.site.choose_style()?;
        let upper = self.site.choose_upper_storeys(style)?;
        let front = Storey {
            height: GARAGE_HEADROOM,
            texture: style.front.clone(),
        };
        let storeys = [front, upper];

        let whole_block = self.area(Vec2::ZERO, Vec2::splat(BLOCK), 0.0);
        self.site
            .builder
            .wall(whole_block, &storeys[1..], GARAGE_HEADROOM, style.roof)?;
        for at in lattice(&[0.0, 12.0, 30.0, 42.0]) {
            let pillar = self.area(at, Vec2::splat(2.0), 0.0);
            self.site.builder.wall(pillar, &storeys, 0.0, style.roof)?;
        }

        let shining = Colour(GARAGE_LAMP_COLOUR.0 & 0xff_ffff);
        let strip_light = [
            Slab::plain([GARAGE_HEADROOM - 0.2, GARAGE_HEADROOM], shining),
            Slab::plain([GARAGE_HEADROOM, GARAGE_HEADROOM + 0.01], style.roof),
        ];
        for at in lattice(&[6.0, 22.0, 38.0]) {
            let size = Vec2::new(4.0, 1.0);
            let area = self.area(at - size / 2.0, size, 0.0);
            self.site.builder.slabs(area, &strip_light);
            self.site
                .builder
                .lamp(self.corner + at, 9.0, GARAGE_LAMP_COLOUR);
        }
        Ok(())
    }
}
