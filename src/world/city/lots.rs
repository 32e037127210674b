//! Builds the blocks of a city that has `streets`. They are convex, with houses along each side.

use bevy::math::{DVec2, UVec2};

use super::{
    builder::TownBuilder,
    convex::{ConvexPolygon, Segment},
    district::{DistrictBuilder, KERBSTONE, SPILL_RADIUS, TOWER_SETBACK},
    octagon::Octagon,
    roadway,
    sites::Sites,
    streets::{Block, Link, Streets, reverse},
};
use crate::{
    content::{
        Colour, Name, Result,
        city::{
            map::{City, Form, Style},
            piece::Storey,
        },
        grid::rectangle,
        stunt::block::Facing,
    },
    world::origin::Origin,
};

/// All lengths here are in metres. These two are cut off the corners of a block.
const KERB_BEVEL: f64 = 1.4;
const BUILDING_BEVEL: f64 = 2.8;
/// Lots end on multiples of this in x, or in z on a wall that runs north, as facades' textures do.
const LOT_UNIT: f64 = 8.0;
const LOT_DEPTH: f64 = 12.0;
/// The steps of a gable: the share of the house's width that each has, and of the gable's height.
const GABLE_STEPS: [(f64, f32); 2] = [(0.625, 0.55), (0.25, 1.0)];
const PARAPET_THICKNESS: f64 = 0.5;
const PATH_WIDTH: f64 = 7.0;
/// Nothing is strewn this near to a landmark's model.
const LANDMARK_CLEARANCE: f64 = 24.0;

pub fn build(
    builder: &mut TownBuilder,
    city: &City,
    streets: &Streets,
    sites: &Sites,
) -> Result<()> {
    builder.origin = Origin::Field("streets");
    parapet(builder, &streets.boundary)?;
    for (index, block) in streets.blocks.iter().enumerate() {
        builder.origin = streets.links[block.links[0]].origin;
        let mut lots = Lots {
            site: DistrictBuilder::new(builder, city, sites.districts[index], index),
            streets,
            block,
            outline: streets.outline(&block.links, |section| section.frontage),
        };
        lots.build(sites.model_in(city, index))?;
    }
    Ok(())
}

/// A low wall just inside an outline.
fn parapet(builder: &mut TownBuilder, outline: &ConvexPolygon) -> Result<()> {
    const COPING_COLOUR: Colour = Colour::hex(0xe8dcc8);

    let texture = Name::like("city_balustrade");
    let storeys = [Storey {
        height: builder.storey_metres(&texture)?,
        texture,
    }];
    for side in outline.sides() {
        if let Some(area) = Octagon::around(&outline.strip_along(side, PARAPET_THICKNESS)) {
            builder.wall(area, &storeys, 0.0, COPING_COLOUR)?;
        }
    }
    Ok(())
}

struct Lots<'a, 'b> {
    site: DistrictBuilder<'a, 'b>,
    streets: &'a Streets,
    block: &'a Block,
    /// What is within the pavement.
    outline: ConvexPolygon,
}

impl Lots<'_, '_> {
    /// `landmark` is the index of the one whose model stands in the block.
    fn build(&mut self, landmark: Option<usize>) -> Result<()> {
        let kerb = (self.streets).outline(&self.block.links, |section| section.kerb);
        let kerb = kerb.bevelled(KERB_BEVEL);
        let pavement = kerb.inset(KERBSTONE.into());
        self.outline = self.outline.bevelled(BUILDING_BEVEL);
        (self.site).pave([&kerb, &pavement, &self.outline].map(Octagon::around))?;
        for &link in &self.block.links {
            self.line_kerb(link)?;
        }

        let at = landmark.and_then(|index| self.site.city.landmarks[index].at);
        let at = at.map(|at| UVec2::from(at).as_dvec2());
        let is_clear = |point: DVec2| at.is_none_or(|at| at.distance(point) > LANDMARK_CLEARANCE);
        match self.site.district.form {
            Form::Park => self.park(is_clear)?,
            Form::Water => {
                parapet(self.site.builder, &self.outline)?;
                self.scatter(32.0, 10.0, is_clear)?;
            }
            _ if landmark.is_some() => {}
            _ => self.terraces()?,
        }
        match landmark.zip(at) {
            Some((index, at)) => self.site.landmark(index, at.as_vec2()),
            None => Ok(()),
        }
    }

    /// The middle of each street is left clear for fares, and its ends for the junctions.
    fn line_kerb(&mut self, id: usize) -> Result<()> {
        const FROM_MIDDLE: f64 = 8.0;
        const SPACING: f64 = 12.0;
        const FROM_MOUTH: f64 = 8.0;

        let link: &Link = &self.streets.links[id];
        let far_mouth = link.line.length - self.streets.links[reverse(id)].mouth_metres;
        let room = link.mouth_metres + FROM_MOUTH..far_mouth - FROM_MOUTH;
        let section = link.section();
        // An alley's pavement has room for them only against the wall.
        let aside = if link.has_traffic() {
            section.kerb + 1.0
        } else {
            section.frontage - 0.75
        };
        let facing = Facing::ALL[(link.compass + 6) / 2 % 4];

        let half = link.line.length / 2.0;
        let steps = (0..(half / SPACING) as u32).map(|step| f64::from(step) * SPACING);
        let before = steps.clone().rev().map(|step| half - FROM_MIDDLE - step);
        let after = steps.map(|step| half + FROM_MIDDLE + step);
        let places = before.chain(after).filter(|along| room.contains(along));
        for (along, model) in places.zip(self.site.district.kerbside.iter().cycle()) {
            let at = link.line.offset(aside).point(along);
            self.site.builder.prop(model, at.as_vec2(), facing, 1.0)?;
        }
        Ok(())
    }

    /// A path from the middle of each street to a round place, among trees.
    fn park(&mut self, is_clear: impl Fn(DVec2) -> bool) -> Result<()> {
        let middle = self.outline.middle().round();
        let paving = self.site.builder.paint(&self.site.district.pavement)?;
        let mut paths = Vec::new();
        for &link in &self.block.links {
            let link = &self.streets.links[link];
            let gate = link.line.offset(link.section().frontage).middle();
            let ends = [gate, middle].map(|end| end.as_vec2());
            (self.site.builder).band(ends, PATH_WIDTH as f32, paving.on_tarmac());
            paths.push(Segment::between(gate, middle));
        }
        let radius = self.outline.depth_of(middle).clamp(0.0, 12.0);
        let round_place = ConvexPolygon::square(middle, 2.0 * radius).bevelled(0.4 * radius);
        roadway::fill(self.site.builder, &round_place, paving);

        self.scatter(12.0, 3.0, |at| {
            let is_off_paths = paths.iter().all(|path| path.distance(at) > PATH_WIDTH);
            is_off_paths && at.distance(middle) > radius + 2.0 && is_clear(at)
        })
    }

    /// Strews the points of a lattice that are at least `margin` inside the block.
    fn scatter(&mut self, pitch: f64, margin: f64, is_clear: impl Fn(DVec2) -> bool) -> Result<()> {
        let first = DVec2::from(DVec2::AXES.map(|axis| -self.outline.reach(-axis)));
        let last = DVec2::from(DVec2::AXES.map(|axis| self.outline.reach(axis)));
        if self.outline.is_empty() {
            return Ok(());
        }
        for point in rectangle((first / pitch).as_ivec2(), (last / pitch).as_ivec2() + 1) {
            let at = point.as_dvec2() * pitch;
            if self.outline.depth_of(at) >= margin && is_clear(at) {
                self.site.strew(at.as_vec2())?;
            }
        }
        Ok(())
    }

    /// Houses along every side, wall to wall, round a low building that fills the middle.
    fn terraces(&mut self) -> Result<()> {
        let style = self.site.choose_style()?;
        if let Some(area) = Octagon::around(&self.outline) {
            let storeys = [self.site.storey(&style.front)?];
            self.site.builder.wall(area, &storeys, 0.0, style.roof)?;
        }

        // Later houses cut into earlier ones, so the longest sides go last and stay whole.
        let mut sides = Vec::from_iter(self.outline.sides());
        sides.sort_by(|a, b| a.length.total_cmp(&b.length));
        for side in sides {
            self.terrace(side)?;
        }
        Ok(())
    }

    fn terrace(&mut self, side: Segment) -> Result<()> {
        let axis = usize::from(side.direction.x.abs() < 0.1);
        let unit = LOT_UNIT / side.direction[axis].abs();
        let mut along = -(side.start[axis] / side.direction[axis]).rem_euclid(unit);
        let row = self.outline.strip_along(side, LOT_DEPTH);
        while along < side.length - 0.1 {
            let style = self.site.choose_style()?;
            let width = if style.is_gabled { unit } else { 2.0 * unit };
            let front = side.part(along, along + width);
            self.house(style, &row, front)?;
            if let Some(colour) = style.spill {
                let door = side.point(side.project(front.middle()));
                (self.site.builder).lamp(door.as_vec2(), SPILL_RADIUS, colour);
            }
            along += width;
        }
        Ok(())
    }

    /// Builds on the part of a row that lies behind `front`.
    fn house(&mut self, style: &Style, row: &ConvexPolygon, front: Segment) -> Result<()> {
        let behind = |share: f64| {
            let middle = front.middle().dot(front.direction);
            let half = share * front.length / 2.0;
            row.slice(front.direction, middle - half, middle + half)
        };
        let lot = behind(1.0);
        let Some(area) = Octagon::around(&lot) else {
            return Ok(());
        };
        if !style.is_gabled {
            let tower = Octagon::around(&lot.inset(TOWER_SETBACK.into()));
            return self.site.building(style, area, tower);
        }

        let street_front = self.site.storey(&style.front)?;
        let upper = self.site.choose_upper_storeys(style)?;
        let gable = self
            .site
            .storey(style.top.as_ref().unwrap_or(&style.upper))?;
        let gable_height = gable.height;
        let mut storeys = [street_front, upper, gable];
        (self.site.builder).wall(area, &storeys[..2], 0.0, style.roof)?;
        for (width_share, height_share) in GABLE_STEPS {
            storeys[2].height = gable_height * height_share;
            if let Some(step) = Octagon::around(&behind(width_share)) {
                self.site.builder.wall(step, &storeys, 0.0, style.roof)?;
            }
        }
        Ok(())
    }
}
