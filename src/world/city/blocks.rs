//! Builds a city from its plan: streets, pavements, and each block in the manner of its district.

use bevy::math::{IVec2, Vec2};

use super::{
    octagon::Octagon,
    site::Site,
    streets::{FRONTAGE, KERB, PITCH, Streets, junction},
    strokes::Paint,
};
use crate::{
    content::{
        Colour, Name, Result,
        city::{
            map::{City, District, Form, Style},
            piece::Storey,
        },
        error::suggestion,
        grid::rectangle,
        planar::Ground,
        stunt::block::Facing,
    },
    world::rng::Rng,
};

const BLOCK: f32 = (PITCH - 2.0 * FRONTAGE) as f32;
const PAVEMENT: f32 = (FRONTAGE - KERB) as f32;
const GARAGE_HEADROOM: f32 = 5.0;
const MARKING: Paint = Paint::Plain(Colour::hex(0xe8e8e0));

pub fn build(site: &mut Site, city: &City) -> Result<Streets> {
    let rows: Vec<Vec<char>> = city
        .plan
        .iter()
        .map(|row| {
            row.chars()
                .filter(|letter| !letter.is_whitespace())
                .collect()
        })
        .collect();
    let columns = rows.first().map_or(0, Vec::len);
    if !(2..=31).contains(&columns) || rows.iter().any(|row| row.len() != columns) {
        return Err(site.source.error_at_field(
            "plan",
            "`plan` needs 2 to 31 rows, all with the same number of letters, from 2 to 31",
        ));
    }
    let streets = Streets {
        blocks: IVec2::new(columns as i32, rows.len() as i32),
    };
    if let Some(lost) = city.landmarks.iter().find(|landmark| {
        landmark.block[0] as usize >= columns || landmark.block[1] as usize >= rows.len()
    }) {
        return Err(site
            .source
            .error_at_name(&lost.name, "this landmark's `block` lies outside the plan"));
    }
    lay_streets(site, streets)?;
    for (row, letters) in rows.iter().enumerate() {
        for (column, letter) in letters.iter().enumerate() {
            let district = city.districts.get(letter);
            let district = district.ok_or_else(|| {
                site.source
                    .error_at_name(&city.plan[row], format!("`districts` has no '{letter}'"))
            })?;
            let corner =
                junction(IVec2::new(column as i32, row as i32)).as_vec2() + FRONTAGE as f32;
            let mut block = Block {
                site,
                city,
                district,
                corner,
                rng: Rng::new(city.seed ^ ((row * 64 + column + 1) as u64 * 0x9e37_79b9)),
            };
            block.pave()?;
            if district.form == Form::Water {
                fence(block.site, corner, Vec2::splat(BLOCK))?;
            }
            match city.landmarks.iter().find(|landmark| {
                landmark.block == [column as u32, row as u32] && landmark.model.is_some()
            }) {
                Some(landmark) => landmark.model.iter().try_for_each(|model| {
                    site.prop(model, corner + BLOCK / 2.0, landmark.facing, landmark.scale)
                })?,
                None => block.fill()?,
            }
        }
    }
    Ok(streets)
}

fn lay_streets(site: &mut Site, streets: Streets) -> Result<()> {
    let size = streets.size().as_vec2();
    for (texture, inset) in [("city_quay", 0.0), ("city_road", PAVEMENT)] {
        let paint = site.paint(&Name::like(texture))?;
        site.floor(
            Octagon::rect(Vec2::splat(inset), size - 2.0 * inset, 0.0),
            paint,
            Ground::Tarmac,
        );
    }
    fence(site, Vec2::ZERO, size)?;
    for number in rectangle(IVec2::ZERO, streets.blocks + 1) {
        for way in [IVec2::X, IVec2::Y]
            .into_iter()
            .filter(|&way| streets.has(number + way))
        {
            let (along, across) = (way.as_vec2(), (1 - way).as_vec2());
            let mut mark = |[from, length]: [f32; 2], [side, width]: [f32; 2], paint| {
                let at = junction(number).as_vec2() + along * from + across * side;
                site.floor(
                    Octagon::rect(at, along * length + across * width, 0.0),
                    paint,
                    Ground::Tarmac,
                );
            };
            (0..5).for_each(|dash| {
                mark(
                    [14.0 + 8.0 * dash as f32, 4.0],
                    [-0.125, 0.25],
                    Paint::Plain(Colour::hex(0xf0c840)),
                )
            });
            for (from, stripe) in [6.5, PITCH as f32 - 9.5]
                .into_iter()
                .flat_map(|from| (0..8).map(move |stripe| (from, stripe)))
            {
                mark([from, 3.0], [1.5 * stripe as f32 - 5.625, 0.75], MARKING);
            }
        }
    }
    Ok(())
}

/// Railings round a rectangle.
pub fn fence(site: &mut Site, at: Vec2, size: Vec2) -> Result<()> {
    const THICKNESS: f32 = 0.125;
    let texture = Name::like("city_railings");
    let storeys = [Storey {
        height: site.storey_metres(&texture)?,
        texture,
    }];
    for along in Vec2::AXES {
        let across = 1.0 - along;
        for corner in [at, at + across * (size - THICKNESS)] {
            site.wall(
                Octagon::rect(corner, along * size + across * THICKNESS, 0.0),
                &storeys,
                0.0,
                Colour::WHITE,
            )?;
        }
    }
    Ok(())
}

struct Block<'a, 'b> {
    site: &'a mut Site<'b>,
    city: &'a City,
    district: &'a District,
    /// The north-west corner of what is within the pavement.
    corner: Vec2,
    rng: Rng,
}

impl<'a> Block<'a, '_> {
    fn area(&self, at: Vec2, size: Vec2, chamfer: f32) -> Octagon {
        Octagon::rect(self.corner + at, size, chamfer)
    }

    fn pave(&mut self) -> Result<()> {
        let (pavement, floor) = (
            self.site.paint(&self.district.pavement)?,
            self.site.paint(&self.district.floor)?,
        );
        let ground = if self.district.form == Form::Park {
            Ground::Grass
        } else {
            Ground::Tarmac
        };
        let layers = [
            (
                PAVEMENT,
                2.0,
                Paint::Plain(Colour::hex(0xd4d4dc)),
                Ground::Tarmac,
            ),
            (PAVEMENT - 0.375, 1.75, pavement, Ground::Tarmac),
            (0.0, 0.0, floor, ground),
        ];
        for (margin, chamfer, paint, ground) in layers {
            self.site.floor(
                self.area(
                    Vec2::splat(-margin),
                    Vec2::splat(BLOCK + 2.0 * margin),
                    chamfer,
                ),
                paint,
                ground,
            );
        }
        // The middle of each side is left clear, for fares and for the ways through.
        let mut models = self.district.kerbside.iter().cycle();
        for (facing, out) in Facing::ALL
            .iter()
            .zip([Vec2::NEG_Y, Vec2::X, Vec2::Y, Vec2::NEG_X])
        {
            for (along, model) in [-16.0, -8.0, 8.0, 16.0].into_iter().zip(&mut models) {
                self.site.prop(
                    model,
                    self.corner
                        + BLOCK / 2.0
                        + out * (BLOCK / 2.0 + PAVEMENT - 1.0)
                        + out.perp() * along,
                    *facing,
                    1.0,
                )?;
            }
        }
        Ok(())
    }

    fn fill(&mut self) -> Result<()> {
        match self.district.form {
            Form::Buildings => {
                let cuts = [(); 2].map(|()| {
                    [
                        [0.0, 16.0, 28.0, BLOCK],
                        [0.0, 12.0, 28.0, BLOCK],
                        [0.0, 16.0, 32.0, BLOCK],
                    ][self.rng.below(3)]
                });
                let lots = cuts[0].array_windows().flat_map(|[west, east]| {
                    cuts[1]
                        .array_windows()
                        .map(move |[north, south]| [[*west, *north], [*east, *south]])
                });
                lots.into_iter().try_for_each(|[from, to]| {
                    self.building(from.into(), Vec2::from(to) - Vec2::from(from), 0.0)
                })
            }
            Form::Alleys => [[0.0, 0.0], [25.0, 0.0], [0.0, 25.0], [25.0, 25.0]]
                .into_iter()
                .try_for_each(|at| self.building(at.into(), Vec2::splat(19.0), 2.0)),
            Form::Garage => self.garage(),
            Form::Park => {
                let path = self.site.paint(&self.district.pavement)?;
                for (at, size, chamfer) in [
                    ([19.0, 0.0], [6.0, BLOCK], 0.0),
                    ([0.0, 19.0], [BLOCK, 6.0], 0.0),
                    ([14.0, 14.0], [16.0, 16.0], 4.5),
                ] {
                    self.site.floor(
                        self.area(at.into(), size.into(), chamfer),
                        path,
                        Ground::Tarmac,
                    );
                }
                self.scatter(&[3.0, 12.0, 32.0, 41.0])
            }
            Form::Water => self.scatter(&[12.0, 32.0]),
        }
    }

    /// Most crossings of these lines get a model, near enough.
    fn scatter(&mut self, lines: &[f32]) -> Result<()> {
        let models = &self.district.scattered;
        for at in lines
            .iter()
            .flat_map(|&x| lines.iter().map(move |&z| Vec2::new(x, z)))
            .filter(|_| !models.is_empty())
        {
            let (model, facing) = (
                &models[self.rng.below(models.len())],
                Facing::ALL[self.rng.below(4)],
            );
            if self.rng.chance(0.8) {
                self.site.prop(
                    model,
                    self.corner + at + Vec2::new(self.rng.signed(), self.rng.signed()).round(),
                    facing,
                    1.0,
                )?;
            }
        }
        Ok(())
    }

    /// A style of the district's, and the storeys above the street front.
    fn design(&mut self) -> Result<(&'a Style, Storey)> {
        let (names, [fewest, most], source) = (
            &self.district.styles,
            self.district.storeys,
            self.site.source,
        );
        let name = names.get(self.rng.below(names.len())).ok_or_else(|| {
            source.error_at_field("districts", "a district with buildings needs `styles`")
        })?;
        let hint = || suggestion(name, self.city.styles.keys().map(|known| &**known));
        let style = self.city.styles.get(name).ok_or_else(|| {
            source.error_at_name(name, format!("`styles` has no `{name}`{}", hint()))
        })?;
        let count = fewest + self.rng.below(most.saturating_sub(fewest) as usize + 1) as u32;
        Ok((
            style,
            Storey {
                height: self.site.storey_metres(&style.upper)? * count as f32 + 0.01,
                texture: style.upper.clone(),
            },
        ))
    }

    fn building(&mut self, at: Vec2, size: Vec2, chamfer: f32) -> Result<()> {
        let (style, upper) = self.design()?;
        let front = Storey {
            height: self.site.storey_metres(&style.front)?,
            texture: style.front.clone(),
        };
        let mut area = self.area(at, size, chamfer);
        // The block's own corners are cut, to open up the junctions.
        let whole = self.area(Vec2::ZERO, Vec2::splat(BLOCK), 4.0);
        (area.min, area.max) = (area.min.max(whole.min), area.max.min(whole.max));
        let cornice = Storey {
            height: 0.6,
            texture: Name::like("city_cornice"),
        };
        self.site.wall(
            area,
            &[front.clone(), upper.clone(), cornice.clone()],
            0.0,
            style.roof,
        )?;
        if upper.height > 20.0 && self.rng.chance(0.6) {
            let taller = Storey {
                height: upper.height + 3.0 * self.site.storey_metres(&style.upper)?,
                ..upper
            };
            self.site.wall(
                self.area(at + 4.0, size - 8.0, 0.0),
                &[front, taller, cornice],
                0.0,
                style.roof,
            )?;
        }
        let middle = at + size / 2.0;
        let doors = [
            middle.with_x(at.x),
            middle.with_x(at.x + size.x),
            middle.with_y(at.y),
            middle.with_y(at.y + size.y),
        ];
        for door in doors
            .into_iter()
            .filter(|door| door.min_element() == 0.0 || door.max_element() == BLOCK)
        {
            style
                .spill
                .inspect(|&colour| self.site.lamp(self.corner + door, 6.0, colour));
        }
        Ok(())
    }

    fn garage(&mut self) -> Result<()> {
        let (style, upper) = self.design()?;
        self.site.wall(
            self.area(Vec2::ZERO, Vec2::splat(BLOCK), 0.0),
            std::slice::from_ref(&upper),
            GARAGE_HEADROOM,
            style.roof,
        )?;
        let storeys = [
            Storey {
                height: GARAGE_HEADROOM,
                texture: style.front.clone(),
            },
            upper,
        ];
        let lines = [0.0, 12.0, 30.0, 42.0];
        for at in lines
            .into_iter()
            .flat_map(|x| lines.map(|z| Vec2::new(x, z)))
        {
            self.site.wall(
                self.area(at, Vec2::splat(2.0), 0.0),
                &storeys,
                0.0,
                style.roof,
            )?;
        }
        let (lines, lamp) = ([6.0, 22.0, 38.0], Colour::hex(0xfff0c8));
        for at in lines
            .into_iter()
            .flat_map(|x| lines.map(|z| Vec2::new(x, z)))
        {
            let slabs = [
                (
                    [GARAGE_HEADROOM - 0.2, GARAGE_HEADROOM],
                    Colour(lamp.0 & 0xff_ffff),
                ),
                ([GARAGE_HEADROOM, GARAGE_HEADROOM + 0.01], style.roof),
            ];
            self.site.block(
                self.area(at - Vec2::new(2.0, 0.5), Vec2::new(4.0, 1.0), 0.0),
                &slabs,
            );
            self.site.lamp(self.corner + at, 9.0, lamp);
        }
        Ok(())
    }
}
