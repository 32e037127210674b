//! Turns stretches of street into a planar graph, by cutting each wherever another meets it.

use std::collections::BTreeSet;

use arrayvec::ArrayVec;
use bevy::math::DVec2;

use super::{
    Junction, Link,
    survey::{Stretch, describe},
};
use crate::{
    content::{Result, Source},
    world::city::convex::{COMPASS, Segment},
};

/// As many as the largest grid has.
const MAX_JUNCTIONS: usize = 1024;
const SHORTEST_STREET_METRES: f64 = 24.0;
/// A point that is this near to a stretch lies on it. In metres.
const TOLERANCE: f64 = 0.01;

pub fn connect(stretches: &[Stretch], source: &Source) -> Result<(Vec<Junction>, Vec<Link>)> {
    let mut junctions = find_junctions(stretches, source)?;
    let mut links: Vec<Link> = Vec::new();
    for stretch in stretches {
        for &[from, to] in junctions_on(stretch, &junctions).array_windows() {
            let forth = link(stretch, &junctions, from, to);
            let back = link(stretch, &junctions, to, from);
            let exits = &junctions[from].exits;
            let fault = if exits
                .iter()
                .any(|&exit| links[exit].compass == forth.compass)
            {
                Some("lies along another".into())
            } else if forth.line.length < SHORTEST_STREET_METRES {
                Some(format!(
                    "is too short: junctions must be {SHORTEST_STREET_METRES} m apart"
                ))
            } else {
                None
            };
            if let Some(fault) = fault {
                let [from, to] = [forth.line.start, back.line.start].map(describe);
                let message = format!("the street from {from} to {to} {fault}");
                return Err(stretch.origin.error(source, message));
            }

            for link in [forth, back] {
                junctions[link.from].exits.push(links.len());
                links.push(link);
            }
        }
    }
    for junction in &mut junctions {
        junction.exits.sort_by_key(|&exit| links[exit].compass);
    }
    Ok((junctions, links))
}

fn line_of(stretch: &Stretch) -> Segment {
    Segment::between(stretch.ends[0], stretch.ends[1])
}

/// There is one at each end of a stretch, and wherever two cross.
fn find_junctions(stretches: &[Stretch], source: &Source) -> Result<Vec<Junction>> {
    // In half metres, since two diagonals may cross between whole ones.
    let mut places = BTreeSet::new();
    for (index, stretch) in stretches.iter().enumerate() {
        let earlier = stretches[..index].iter();
        let crossings = earlier.filter_map(|other| crossing(line_of(stretch), line_of(other)));
        for at in crossings.chain(stretch.ends) {
            places.insert((2.0 * at).round().as_ivec2().to_array());
        }
        if places.len() > MAX_JUNCTIONS {
            let message = format!("a city has at most {MAX_JUNCTIONS} junctions");
            return Err(stretch.origin.error(source, message));
        }
    }
    let junction = |halves: [i32; 2]| Junction {
        position: DVec2::from(halves.map(f64::from)) / 2.0,
        exits: ArrayVec::new(),
        phase_count: 0,
    };
    Ok(places.into_iter().map(junction).collect())
}

fn crossing(first: Segment, second: Segment) -> Option<DVec2> {
    let sine = first.direction.perp_dot(second.direction);
    if sine.abs() < 0.1 {
        return None;
    }
    let at = first.point((second.start - first.start).perp_dot(second.direction) / sine);
    (first.distance(at) < TOLERANCE && second.distance(at) < TOLERANCE).then_some(at)
}

/// In order, from its start.
fn junctions_on(stretch: &Stretch, junctions: &[Junction]) -> Vec<usize> {
    let line = line_of(stretch);
    let along = |index: usize| line.project(junctions[index].position);
    let mut on_it: Vec<usize> = (0..junctions.len())
        .filter(|&index| line.distance(junctions[index].position) < TOLERANCE)
        .collect();
    on_it.sort_by(|&a, &b| along(a).total_cmp(&along(b)));
    on_it
}

/// What depends on its neighbours is filled in later.
fn link(stretch: &Stretch, junctions: &[Junction], from: usize, to: usize) -> Link {
    let line = Segment::between(junctions[from].position, junctions[to].position);
    let compass = COMPASS
        .iter()
        .position(|way| way.dot(line.direction) > 0.99);
    Link {
        from,
        to,
        line,
        compass: compass.unwrap_or(0),
        kind: stretch.kind,
        block: None,
        mouth_metres: 0.0,
        lane: line,
        phase: 0,
        tram_exit: None,
        origin: stretch.origin,
    }
}
