//! Checks a map: builds it, prints its size, and warns of what would spoil a race on it.

use serde_json::json;

use crate::sim::daily;
use crate::sim::loaded_map::LoadedMap;
use crate::{
    cli::Context,
    content::{Result, map::Mode},
    platform::clock::Instant,
    sim::replay::Replay,
    world::{Course, Terrain, city::cells::CHUNK, route::SPACING},
};

pub fn check(context: &Context, load: impl FnOnce() -> Result<LoadedMap>) -> Result<()> {
    let started = Instant::now();
    let map = load()?;
    let load_ms = started.elapsed().as_secs_f64() * 1000.0;

    let id = &map.course.card.id;
    let mut fields = json!({ "name": id.to_string(), "mode": id.mode.name(), "load_ms": load_ms });
    let mut text = format!("{id}: ");
    for (things, count) in counts(&map.course) {
        fields[things] = count.into();
        text += &format!("{count} {things}, ");
    }
    text += &format!("loaded in {load_ms:.1} ms");
    context.output.row(fields, text);

    if let Some(warning) = first_warning(context, &map) {
        context.output.warn(map.file.source.error(warning));
    }
    Ok(())
}

/// What a course is made of, as each thing's name and how many there are.
fn counts(course: &Course) -> Vec<(&'static str, usize)> {
    match &course.terrain {
        Terrain::Stunt(track) => vec![
            ("blocks", track.grid.blocks),
            ("checkpoints", course.checkpoints()),
            ("finishes", course.gates.len() - course.checkpoints()),
            ("triangles", track.world.triangles()),
        ],
        Terrain::City(town) => {
            let grid = &town.geometry.grid;
            let cells = grid.span * CHUNK;
            vec![
                ("columns", cells.x as usize),
                ("rows", cells.y as usize),
                ("chunks", grid.places.len()),
                ("distinct", grid.chunks.len()),
            ]
        }
        Terrain::Rally(world) => {
            let lap_metres = if world.has_road() {
                world.route.points.len() as f64 * SPACING
            } else {
                0.0
            };
            vec![
                ("metres", lap_metres as usize),
                ("props", world.props.all.len()),
                ("loose", world.loose.len()),
            ]
        }
        Terrain::Highway(highway) => {
            let legs = || highway.stages.iter().map(|stage| &stage.leg);
            vec![
                ("stages", highway.stages.len()),
                ("metres", legs().map(|leg| leg.length() as usize).sum()),
                ("props", legs().map(|leg| leg.props.len()).sum()),
            ]
        }
    }
}

fn first_warning(context: &Context, map: &LoadedMap) -> Option<String> {
    let course = &map.course;
    if course.card.is_free() {
        return None;
    }
    if course.lacks_a_finish() {
        return Some("the map has no finish".into());
    }

    let may_cross_itself = course.card.id.mode != Mode::Stunt;
    if let Some(route) = course.route()
        && let Some(at) = route.clash(may_cross_itself)
    {
        return Some(format!(
            "the road runs into itself at ({:.0}, {:.0}, {:.0}), in metres",
            at.x, at.y, at.z
        ));
    }

    if daily::day_of(&course.card.id).is_some() {
        return None;
    }
    match Replay::of_author(&context.loader(), &map.file) {
        Ok(Some(run)) => run.outdated_by(course).map(|what| {
            format!("{what} has changed since the author's run; `overdraw prove` remakes it")
        }),
        Ok(None) => Some("there is no author's run; `overdraw prove` makes one".into()),
        Err(error) => Some(format!("the author's run cannot be read: {error}")),
    }
}
