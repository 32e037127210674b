//! Builds a city from its plan: streets, pavements, and each block in the manner of its district.

use bevy::math::{IVec2, Vec2};

use super::{
    builder::TownBuilder,
    cells::Slab,
    octagon::Octagon,
    streets::{FRONTAGE, KERB, PITCH, Streets, junction},
    strokes::Paint,
};
use crate::{
    content::{
        Colour, Name, Result, Source,
        city::{
            map::{City, District, Form, Style},
            piece::Storey,
        },
        error::suggestion,
        grid::rectangle,
        planar::Ground,
        stunt::block::Facing,
    },
    world::{origin::Origin, rng::Rng},
};

/// The side of a block within its pavement. All lengths here are in metres.
const BLOCK: f32 = (PITCH - 2.0 * FRONTAGE) as f32;
const PAVEMENT: f32 = (FRONTAGE - KERB) as f32;
const KERBSTONE: f32 = 0.375;
const GARAGE_HEADROOM: f32 = 5.0;
/// The ways that a side of a block may be cut into three lots.
const LOT_LINES: [[f32; 4]; 3] = [
    [0.0, 16.0, 28.0, BLOCK],
    [0.0, 12.0, 28.0, BLOCK],
    [0.0, 16.0, 32.0, BLOCK],
];
/// A building with more than this above its front may get a narrower tower.
const TOWER_FROM: f32 = 20.0;
const TOWER_SETBACK: f32 = 4.0;

const DASH_COLOUR: Colour = Colour::hex(0xf0c840);
const CROSSING_COLOUR: Colour = Colour::hex(0xe8e8e0);
const KERBSTONE_COLOUR: Colour = Colour::hex(0xd4d4dc);
const GARAGE_LAMP_COLOUR: Colour = Colour::hex(0xfff0c8);

pub fn build(builder: &mut TownBuilder, city: &City) -> Result<Streets> {
    let source = builder.source;
    let rows = read_plan(city, source)?;
    let streets = Streets {
        blocks: IVec2::new(rows[0].len() as i32, rows.len() as i32),
    };
    lay_streets(builder, streets)?;

    for (row, letters) in rows.iter().enumerate() {
        for (column, letter) in letters.iter().enumerate() {
            let Some(district) = city.districts.get(letter) else {
                let message = format!("`districts` has no '{letter}'");
                return Err(source.error_at_name(&city.plan[row], message));
            };
            builder.origin = Origin::Entry("plan", row);
            let number = IVec2::new(column as i32, row as i32);
            let mut block = CityBlock {
                builder,
                city,
                district,
                corner: junction(number).as_vec2() + FRONTAGE as f32,
                rng: Rng::new(city.seed ^ ((row * 64 + column + 1) as u64 * 0x9e37_79b9)),
            };
            block.build([column as u32, row as u32])?;
        }
    }
    Ok(streets)
}

/// The letters of each row of the plan.
fn read_plan(city: &City, source: &Source) -> Result<Vec<Vec<char>>> {
    let letters = |row: &String| row.chars().filter(|c| !c.is_whitespace()).collect();
    let rows: Vec<Vec<char>> = city.plan.iter().map(letters).collect();
    let columns = rows.first().map_or(0, Vec::len);
    if !(2..=31).contains(&columns) || rows.iter().any(|row| row.len() != columns) {
        return Err(source.error_at_field(
            "plan",
            "`plan` needs 2 to 31 rows, all with the same number of letters, from 2 to 31",
        ));
    }
    for landmark in &city.landmarks {
        let [column, row] = landmark.block;
        if column as usize >= columns || row as usize >= rows.len() {
            let message = "this landmark's `block` lies outside the plan";
            return Err(source.error_at_name(&landmark.name, message));
        }
    }
    Ok(rows)
}

fn lay_streets(builder: &mut TownBuilder, streets: Streets) -> Result<()> {
    let size = streets.size().as_vec2();
    for (texture, inset) in [("city_quay", 0.0), ("city_road", PAVEMENT)] {
        let paint = builder.paint(&Name::like(texture))?;
        let area = Octagon::rect(Vec2::splat(inset), size - 2.0 * inset, 0.0);
        builder.floor(area, paint.on_tarmac());
    }
    builder.fence(Vec2::ZERO, size)?;

    for number in rectangle(IVec2::ZERO, streets.blocks + 1) {
        for way in [IVec2::X, IVec2::Y] {
            if streets.has(number + way) {
                paint_markings(builder, junction(number).as_vec2(), way.as_vec2());
            }
        }
    }
    Ok(())
}

/// The dashes down the middle of the street that leaves a junction, and a crossing at each end of it.
fn paint_markings(builder: &mut TownBuilder, junction: Vec2, along: Vec2) {
    let across = 1.0 - along;
    // `at` and `size` are measured along the street and then across it.
    let mut paint = |at: Vec2, size: Vec2, colour: Colour| {
        let corner = junction + along * at.x + across * at.y;
        let area = Octagon::rect(corner, along * size.x + across * size.y, 0.0);
        builder.floor(area, Paint::Plain(colour).on_tarmac());
    };
    for dash in 0..5 {
        let at = Vec2::new(14.0 + 8.0 * dash as f32, -0.125);
        paint(at, Vec2::new(4.0, 0.25), DASH_COLOUR);
    }
    for crossing in [6.5, PITCH as f32 - 9.5] {
        for stripe in 0..8 {
            let at = Vec2::new(crossing, 1.5 * stripe as f32 - 5.625);
            paint(at, Vec2::new(3.0, 0.75), CROSSING_COLOUR);
        }
    }
}

/// Every point whose x and z are both among these.
fn lattice(lines: &[f32]) -> impl Iterator<Item = Vec2> {
    lines
        .iter()
        .flat_map(move |&x| lines.iter().map(move |&z| Vec2::new(x, z)))
}

struct CityBlock<'a, 'b> {
    builder: &'a mut TownBuilder<'b>,
    city: &'a City,
    district: &'a District,
    /// The north-west corner of what is within the pavement.
    corner: Vec2,
    rng: Rng,
}

impl<'a> CityBlock<'a, '_> {
    /// A rectangle that is measured from the block's corner.
    fn area(&self, at: Vec2, size: Vec2, chamfer: f32) -> Octagon {
        Octagon::rect(self.corner + at, size, chamfer)
    }

    /// `number` is its column and row in the plan.
    fn build(&mut self, number: [u32; 2]) -> Result<()> {
        self.pave()?;
        self.line_kerbs()?;
        if self.district.form == Form::Water {
            self.builder.fence(self.corner, Vec2::splat(BLOCK))?;
        }

        for (index, landmark) in self.city.landmarks.iter().enumerate() {
            if landmark.block == number
                && let Some(model) = &landmark.model
            {
                self.builder.origin = Origin::Entry("landmarks", index);
                let middle = self.corner + BLOCK / 2.0;
                return (self.builder).prop(model, middle, landmark.facing, landmark.scale);
            }
        }
        match self.district.form {
            Form::Buildings => self.terraces(),
            Form::Alleys => self.alleys(),
            Form::Garage => self.garage(),
            Form::Park => self.park(),
            Form::Water => self.scatter(&[12.0, 32.0]),
        }
    }

    /// Lays the kerbstones, the pavement and the block's own floor, each inside the last.
    fn pave(&mut self) -> Result<()> {
        let kerbstone = Paint::Plain(KERBSTONE_COLOUR);
        let pavement = self.builder.paint(&self.district.pavement)?;
        let floor = self.builder.paint(&self.district.floor)?;
        let ground = match self.district.form {
            Form::Park => Ground::Grass,
            _ => Ground::Tarmac,
        };

        let mut lay = |margin: f32, chamfer: f32, surface| {
            let size = Vec2::splat(BLOCK + 2.0 * margin);
            let area = self.area(Vec2::splat(-margin), size, chamfer);
            self.builder.floor(area, surface);
        };
        lay(PAVEMENT, 2.0, kerbstone.on_tarmac());
        lay(PAVEMENT - KERBSTONE, 1.75, pavement.on_tarmac());
        lay(0.0, 0.0, floor.on(ground));
        Ok(())
    }

    /// The middle of each side is left clear, for fares and for the ways through.
    fn line_kerbs(&mut self) -> Result<()> {
        let mut models = self.district.kerbside.iter().cycle();
        let outwards = [Vec2::NEG_Y, Vec2::X, Vec2::Y, Vec2::NEG_X];
        for (&facing, out) in Facing::ALL.iter().zip(outwards) {
            let middle = self.corner + BLOCK / 2.0 + out * (BLOCK / 2.0 + PAVEMENT - 1.0);
            for (along, model) in [-16.0, -8.0, 8.0, 16.0].into_iter().zip(&mut models) {
                let at = middle + out.perp() * along;
                self.builder.prop(model, at, facing, 1.0)?;
            }
        }
        Ok(())
    }

    /// Nine buildings, wall to wall.
    fn terraces(&mut self) -> Result<()> {
        let eastings = LOT_LINES[self.rng.below(LOT_LINES.len())];
        let southings = LOT_LINES[self.rng.below(LOT_LINES.len())];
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
        let path = self.builder.paint(&self.district.pavement)?;
        let areas = [
            self.area(Vec2::new(19.0, 0.0), Vec2::new(6.0, BLOCK), 0.0),
            self.area(Vec2::new(0.0, 19.0), Vec2::new(BLOCK, 6.0), 0.0),
            self.area(Vec2::splat(14.0), Vec2::splat(16.0), 4.5),
        ];
        for area in areas {
            self.builder.floor(area, path.on_tarmac());
        }
        self.scatter(&[3.0, 12.0, 32.0, 41.0])
    }

    /// Stands a model near most points of a lattice.
    fn scatter(&mut self, lines: &[f32]) -> Result<()> {
        let models = &self.district.scattered;
        if models.is_empty() {
            return Ok(());
        }
        for at in lattice(lines) {
            let model = &models[self.rng.below(models.len())];
            let facing = Facing::ALL[self.rng.below(4)];
            if self.rng.chance(0.8) {
                let jitter = Vec2::new(self.rng.signed(), self.rng.signed()).round();
                self.builder
                    .prop(model, self.corner + at + jitter, facing, 1.0)?;
            }
        }
        Ok(())
    }

    fn choose_style(&mut self) -> Result<&'a Style> {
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
    fn choose_upper_storeys(&mut self, style: &Style) -> Result<Storey> {
        let [fewest, most] = self.district.storeys;
        let count = fewest + self.rng.below(most.saturating_sub(fewest) as usize + 1) as u32;
        Ok(Storey {
            height: self.builder.storey_metres(&style.upper)? * count as f32 + 0.01,
            texture: style.upper.clone(),
        })
    }

    fn building(&mut self, at: Vec2, size: Vec2, chamfer: f32) -> Result<()> {
        let style = self.choose_style()?;
        let upper = self.choose_upper_storeys(style)?;
        let upper_height = upper.height;
        let front = Storey {
            height: self.builder.storey_metres(&style.front)?,
            texture: style.front.clone(),
        };
        let cornice = Storey {
            height: 0.6,
            texture: Name::like("city_cornice"),
        };
        let mut storeys = [front, upper, cornice];

        // The block's own corners are cut, to open up the junctions.
        let whole_block = self.area(Vec2::ZERO, Vec2::splat(BLOCK), 4.0);
        let area = self.area(at, size, chamfer).intersection(whole_block);
        self.builder.wall(area, &storeys, 0.0, style.roof)?;

        if upper_height > TOWER_FROM && self.rng.chance(0.6) {
            let [_, upper, _] = &mut storeys;
            upper.height += 3.0 * self.builder.storey_metres(&style.upper)?;
            let tower = self.area(at + TOWER_SETBACK, size - 2.0 * TOWER_SETBACK, 0.0);
            self.builder.wall(tower, &storeys, 0.0, style.roof)?;
        }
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
                self.builder.lamp(self.corner + door, 6.0, colour);
            }
        }
    }

    /// One building on pillars, with strip lights under it.
    fn garage(&mut self) -> Result<()> {
        let style = self.choose_style()?;
        let upper = self.choose_upper_storeys(style)?;
        let front = Storey {
            height: GARAGE_HEADROOM,
            texture: style.front.clone(),
        };
        let storeys = [front, upper];

        let whole_block = self.area(Vec2::ZERO, Vec2::splat(BLOCK), 0.0);
        self.builder
            .wall(whole_block, &storeys[1..], GARAGE_HEADROOM, style.roof)?;
        for at in lattice(&[0.0, 12.0, 30.0, 42.0]) {
            let pillar = self.area(at, Vec2::splat(2.0), 0.0);
            self.builder.wall(pillar, &storeys, 0.0, style.roof)?;
        }

        let shining = Colour(GARAGE_LAMP_COLOUR.0 & 0xff_ffff);
        let strip_light = [
            Slab::plain([GARAGE_HEADROOM - 0.2, GARAGE_HEADROOM], shining),
            Slab::plain([GARAGE_HEADROOM, GARAGE_HEADROOM + 0.01], style.roof),
        ];
        for at in lattice(&[6.0, 22.0, 38.0]) {
            let size = Vec2::new(4.0, 1.0);
            let area = self.area(at - size / 2.0, size, 0.0);
            self.builder.slabs(area, &strip_light);
            self.builder.lamp(self.corner + at, 9.0, GARAGE_LAMP_COLOUR);
        }
        Ok(())
    }
}
