//! Which road the editor is working on, and where in its steps.

use bevy::math::DVec3;

use crate::{
    content::stunt::{
        map::{Piece, StuntMap},
        road::{Road, Step},
    },
    world::stunt::turtle::{Section, walk},
};

/// A click chooses a road whose edge is within this many metres.
const PICK_METRES: f64 = 6.0;

#[derive(Clone, Copy)]
pub(super) struct RoadCursor {
    /// Roads are counted among themselves, since blocks come and go among a map's pieces.
    road: usize,
    /// How many steps come before the place where the next is added. The last of them is the chosen step.
    pub steps_before: usize,
}

impl RoadCursor {
    /// Ready to add a step before that road's finish.
    pub fn on_last_road(map: &StuntMap) -> Option<Self> {
        let (index, (_, road)) = roads(map).enumerate().last()?;
        let finish = road.steps.iter().rposition(|step| *step == Step::Finish);
        Some(Self {
            road: index,
            steps_before: finish.unwrap_or(road.steps.len()),
        })
    }

    /// On the step that passes nearest to a point, if one is near.
    pub fn nearest(map: &StuntMap, point: DVec3) -> Option<Self> {
        let mut nearest = None;
        let mut least_gap = PICK_METRES;
        for (index, (_, road)) in roads(map).enumerate() {
            for section in sections(road) {
                let gap = section.centre.distance(point) - section.half_width;
                if gap < least_gap {
                    least_gap = gap;
                    nearest = Some(Self {
                        road: index,
                        steps_before: section.style.step + 1,
                    });
                }
            }
        }
        nearest
    }
}

/// A copy of the road that the cursor is on, to change.
#[derive(Clone, PartialEq)]
pub(super) struct ChosenRoad {
    /// Its index among the map's pieces.
    pub piece: usize,
    pub road: Road,
    pub steps_before: usize,
}

impl ChosenRoad {
    /// An undo may have removed the cursor's road, or some of its steps.
    pub fn at(cursor: Option<RoadCursor>, map: &StuntMap) -> Option<Self> {
        let cursor = cursor?;
        let (piece, road) = roads(map).nth(cursor.road)?;
        Some(Self {
            piece,
            road: road.clone(),
            steps_before: cursor.steps_before.min(road.steps.len()),
        })
    }

    /// Its cross-sections, as far as the end of the chosen step.
    pub fn sections_so_far(&self) -> Vec<Section> {
        let mut road = self.road.clone();
        road.steps.truncate(self.steps_before);
        sections(&road)
    }
}

/// Each road, with its index among the pieces.
fn roads(map: &StuntMap) -> impl Iterator<Item = (usize, &Road)> {
    map.pieces
        .iter()
        .enumerate()
        .filter_map(|(index, piece)| match piece {
            Piece::Road(road) => Some((index, road)),
            _ => None,
        })
}

fn sections(road: &Road) -> Vec<Section> {
    walk(road, f64::MAX)
        .map(|trail| trail.sections)
        .unwrap_or_default()
}
