//! `prove`: remakes the authors' runs, which show that each map can be finished.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use serde_json::json;

use super::{
    Context,
    guard::{Overwrite, Product},
    solve::Search,
    values,
};
use crate::{
    content::{
        Result,
        library::file_names::sibling,
        map::{MapFile, Mode, RUN_ENDING},
        medals::Medals,
    },
    platform::files,
    sim::{driver::best_follower_run, replay::Replay},
    world::Course,
};

#[derive(clap::Args)]
pub struct Options {
    /// [default: all maps]
    #[arg(value_name = "MAP")]
    maps: Vec<String>,
    /// How long the solver may search on a map that the route follower cannot finish
    #[arg(long, default_value = "60", value_name = "S", value_parser = values::seconds)]
    seconds: Duration,
    /// Remake runs that are still valid, or cannot be read, too
    #[arg(long)]
    force: bool,
}

/// A new author's run, and which computer driver made it.
struct Proof {
    run: Replay,
    by: Prover,
}

#[derive(Clone, Copy, PartialEq)]
enum Prover {
    Follower,
    Solver,
}

impl Prover {
    fn name(self) -> &'static str {
        match self {
            Self::Follower => "follower",
            Self::Solver => "solver",
        }
    }
}

pub fn run(context: &Context, options: &Options) -> Result<()> {
    let maps = context.maps_or_all(&options.maps);
    context.for_each(&maps, |map| prove(context, map, options));
    Ok(())
}

fn prove(context: &Context, map: &str, options: &Options) -> Result<()> {
    // The old run is what this command replaces, so it is read apart from the inputs.
    let (file, course) = context.load_inputs(|loader| {
        let file = MapFile::open(loader, map)?;
        let course = Course::build(loader, &file)?;
        Ok((file, course))
    })?;
    let id = &course.card.id;
    if course.card.is_free() {
        return Ok(());
    }

    let old_run = match Replay::of_author(&context.loader(), &file) {
        Ok(run) => run.filter(|run| run.score_or_time().is_some()),
        Err(_) if options.force => None,
        // A run that cannot be read may be a newer game's, and is replaced only on request.
        Err(error) => return Err(error),
    };
    if !options.force
        && let Some(run) = &old_run
        && run.verify(&course).is_ok()
    {
        let label = format!("{id} is up to date");
        context.output.run_row(run, json!({ "by": "kept" }), label);
        return Ok(());
    }

    let overwrite = Overwrite {
        force: options.force,
    };
    let claim = context
        .guard
        .claim(&run_path(&file)?, Product::AuthorsRun, overwrite)?;
    let Some(Proof { run, by }) = make_proof(&course, old_run.as_ref(), options.seconds) else {
        let message = "neither the route follower nor the solver could finish the map";
        return Err(file.source.error(message));
    };
    claim.write(&run.to_bytes()?)?;

    let label = format!("{id} by the {}", by.name());
    context
        .output
        .run_row(&run, json!({ "by": by.name() }), label);
    // The solver's runs take cuts that no player would, so they are no guide to medals.
    if by == Prover::Follower
        && let Some(result) = run.score_or_time()
    {
        let medals = Medals::from_good_run(course.card.measure, result.into());
        context.output.note(format_args!(
            "this run on {id} suggests medals: (gold: {:.1}, silver: {:.1}, bronze: {:.1})",
            medals.gold, medals.silver, medals.bronze
        ));
    }
    Ok(())
}

/// Where a map's author's run goes: beside it, over the old one however that spells its ending.
fn run_path(file: &MapFile) -> Result<PathBuf> {
    let label = Path::new(&file.source.label);
    let map_path = file.path.as_deref().unwrap_or(label);
    if !files::is_file(map_path) {
        let message = "this map is built in, so there is nowhere to save its run";
        return Err(file.source.error(message));
    }
    Ok(sibling(map_path, &[RUN_ENDING]).unwrap_or_else(|| map_path.with_extension(RUN_ENDING)))
}

/// The route follower tries first. On a stunt track it must finish without a respawn.
fn make_proof(
    course: &Arc<Course>,
    old_run: Option<&Replay>,
    time_limit: Duration,
) -> Option<Proof> {
    if let Some(run) = best_follower_run(course)
        && (run.solo().respawns == 0 || course.card.id.mode != Mode::Stunt)
    {
        return Some(Proof {
            run,
            by: Prover::Follower,
        });
    }

    let search = Search {
        time_limit,
        seed: 0,
        earlier_run: old_run,
        stops_at_first_finish: false,
    };
    Some(Proof {
        run: search.run(course)?.run,
        by: Prover::Solver,
    })
}
