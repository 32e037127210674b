//! Matches a city's districts and landmarks to the blocks of its street network.

use bevy::math::{DVec2, UVec2};

use super::{
    convex::{COMPASS, ConvexPolygon},
    streets::{Block, LinkId, PITCH, Streets, grid_junction},
};
use crate::{
    content::{
        Result, Source,
        city::map::{City, District, Form, Landmark},
        stunt::block::Facing,
    },
    world::origin::Origin,
};

pub struct Sites<'a> {
    /// For each block.
    pub districts: Vec<&'a District>,
    pub landmarks: Vec<LandmarkSite>,
}

pub struct LandmarkSite {
    pub at: DVec2,
    pub block: usize,
    /// The street in which fares get out, with the block on its right.
    pub link: LinkId,
}

impl<'a> Sites<'a> {
    pub fn find(city: &'a City, streets: &Streets, source: &Source) -> Result<Self> {
        let plan = city.plan_letters();
        let mut districts = Vec::new();
        for block in &streets.blocks {
            let middle = streets.outline(&block.links, |_| 0.0).middle();
            districts.push(if plan.is_empty() {
                district_of_zone(city, middle, source)?
            } else {
                district_in_plan(city, &plan, middle, source)?
            });
        }
        let mut landmarks = Vec::new();
        for landmark in &city.landmarks {
            let site = landmark_site(city, landmark, streets);
            landmarks.push(site.map_err(|fault| source.error_at_name(&landmark.name, fault))?);
        }
        Ok(Self {
            districts,
            landmarks,
        })
    }

    /// The index of the first landmark whose model stands in a block.
    pub fn model_in(&self, city: &City, block: usize) -> Option<usize> {
        let mut landmarks = self.landmarks.iter().zip(&city.landmarks);
        landmarks.position(|(site, landmark)| site.block == block && landmark.model.is_some())
    }

    /// What lies within each block's kerb, with its form.
    pub fn outlines(&self, streets: &Streets) -> Vec<(ConvexPolygon, Form)> {
        let outline = |block: &Block| streets.outline(&block.links, |section| section.kerb);
        let forms = self.districts.iter().map(|district| district.form);
        streets.blocks.iter().map(outline).zip(forms).collect()
    }
}

/// The district of the plan's letter for the block with this middle.
fn district_in_plan<'a>(
    city: &'a City,
    plan: &[Vec<char>],
    middle: DVec2,
    source: &Source,
) -> Result<&'a District> {
    let [column, row] = (middle / PITCH).to_array().map(|index| index as usize);
    let letter = plan[row][column];
    city.districts.get(&letter).ok_or_else(|| {
        source.error_at_name(&city.plan[row], format!("`districts` has no '{letter}'"))
    })
}

/// The district of the zone that is nearest to a block's middle.
fn district_of_zone<'a>(city: &'a City, middle: DVec2, source: &Source) -> Result<&'a District> {
    let distance = |index: usize| {
        UVec2::from(city.zones[index].at)
            .as_dvec2()
            .distance(middle)
    };
    let nearest = (0..city.zones.len()).min_by(|&a, &b| distance(a).total_cmp(&distance(b)));
    let Some(index) = nearest else {
        return Err(source.error_at_field("streets", "a city with `streets` needs `zones`"));
    };
    let letter = city.zones[index].district;
    let fault = match city.districts.get(&letter) {
        None => format!("`districts` has no '{letter}'"),
        Some(district) if matches!(district.form, Form::Alleys | Form::Garage) => {
            format!(
                "the form `{:?}` is only for a city with a `plan`",
                district.form
            )
        }
        Some(district) => return Ok(district),
    };
    Err(Origin::Entry("zones", index).error(source, fault))
}

fn landmark_site(
    city: &City,
    landmark: &Landmark,
    streets: &Streets,
) -> std::result::Result<LandmarkSite, &'static str> {
    let (at, facing, outside) = match (city.streets.is_empty(), landmark.block, landmark.at) {
        (true, Some(block), None) => (
            grid_junction(UVec2::from(block).as_ivec2()) + PITCH / 2.0,
            Facing::South,
            "this landmark's `block` lies outside the plan",
        ),
        (false, None, Some(at)) => (
            UVec2::from(at).as_dvec2(),
            landmark.facing,
            "this landmark's `at` lies outside the city's blocks",
        ),
        (true, ..) => return Err("in a city with a `plan`, a landmark needs `block` and no `at`"),
        (false, ..) => {
            return Err("in a city with `streets`, a landmark needs `at` and no `block`");
        }
    };
    let is_on_right = |&link: &LinkId| {
        let line = streets.links[link].line;
        (at - line.start).dot(line.right()) > 0.0
    };
    let block = (streets.blocks.iter())
        .position(|block| block.links.iter().all(is_on_right))
        .ok_or(outside)?;

    // The street whose middle lies most nearly the way that it faces.
    let alignment = |link: LinkId| {
        let to_street = streets.links[link].line.middle() - at;
        to_street.normalize().dot(COMPASS[2 * facing as usize])
    };
    let links = streets.blocks[block].links.iter().copied();
    let link = links.max_by(|&a, &b| alignment(a).total_cmp(&alignment(b)));
    Ok(LandmarkSite {
        at,
        block,
        link: link.ok_or(outside)?,
    })
}
