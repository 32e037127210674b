//! `solve` and `prove`: runs made by the computer.

use std::{
    ops::ControlFlow,
    path::{Path, PathBuf},
    sync::Arc,
    time::{Duration, Instant},
};

use indicatif::{ProgressBar, ProgressStyle};
use serde_json::json;

use super::Context;
use crate::{
    content::{
        Result,
        map::Mode,
        medals::{Measure, Medals},
    },
    sim::{
        driver::{self, best_follower_run},
        replay::{ENDING, Replay},
    },
    world::Course,
};

#[derive(clap::Args)]
pub struct Options {
    map: String,
    /// How long to search
    #[arg(long, default_value = "30", value_name = "S", value_parser = duration)]
    seconds: Duration,
    #[arg(long, default_value_t = 0, value_name = "N")]
    seed: u64,
    /// Stop at the first finish, and do not shorten it
    #[arg(long)]
    first: bool,
    #[arg(long, value_name = "REPLAY")]
    out: PathBuf,
}

#[derive(clap::Args)]
pub struct ProveOptions {
    /// [default: all maps]
    #[arg(value_name = "MAP")]
    maps: Vec<String>,
    /// How long the solver may search on a map that the route follower cannot finish
    #[arg(long, default_value = "60", value_name = "S", value_parser = duration)]
    seconds: Duration,
    /// Remake runs that are still valid, or cannot be read, too
    #[arg(long)]
    force: bool,
}

fn duration(text: &str) -> std::result::Result<Duration, String> {
    let seconds = text
        .parse()
        .ok()
        .filter(|seconds| (0.001..=86_400.0).contains(seconds));
    seconds
        .map(Duration::from_secs_f64)
        .ok_or_else(|| "expected a number of seconds above 0, and at most a day".into())
}

pub fn run(context: &Context, options: &Options) -> Result<()> {
    let (file, course) = context.open(&options.map)?;
    if course.lacks_a_finish() {
        return Err(file.source.error("the map has no finish"));
    }
    let Some((run, first_after)) =
        search(&course, options.seconds, options.seed, None, options.first)
    else {
        context.output.row(
            json!({ "name": course.card.id.to_string(), "finished": false, "ticks": null }),
            "no run found",
        );
        return Err(file.source.error(format!(
            "the solver found no way to the finish in {} s",
            options.seconds.as_secs_f64()
        )));
    };
    context.save(&options.out, &run.to_bytes()?)?;
    context.output.run(
        &run,
        json!({ "first_finish_after_s": first_after.as_secs_f64() }),
        &course.card.id,
    );
    Ok(())
}

/// The best run, and how long the first one took to find.
fn search(
    course: &Arc<Course>,
    limit: Duration,
    seed: u64,
    old: Option<&Replay>,
    stop_at_first: bool,
) -> Option<(Replay, Duration)> {
    let style = ProgressStyle::with_template("{bar:40} {elapsed} {msg}")
        .unwrap_or_else(|_| ProgressStyle::default_bar());
    let bar = ProgressBar::new(limit.as_millis() as u64).with_style(style);
    let (started, mut first_after) = (Instant::now(), None);
    let run = driver::solve(course, seed, old, |best_ms| {
        bar.set_position(started.elapsed().as_millis() as u64);
        bar.set_message(best_ms.map_or("exploring".into(), |time_ms| {
            format!("best {}", Measure::Time.show(time_ms))
        }));
        first_after = first_after.or(best_ms.map(|_| started.elapsed()));
        if started.elapsed() >= limit || (stop_at_first && best_ms.is_some()) {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    });
    bar.finish_and_clear();
    Some((run?, first_after.unwrap_or(limit)))
}

pub fn prove(context: &Context, options: &ProveOptions) -> Result<()> {
    for map in context.maps_or_all(&options.maps) {
        prove_one(context, &map, options).unwrap_or_else(|error| context.output.fail(error));
    }
    Ok(())
}

fn prove_one(context: &Context, map: &str, options: &ProveOptions) -> Result<()> {
    let (file, course) = context.open(map)?;
    let id = &course.card.id;
    if course.card.is_free() {
        return Ok(());
    }
    // A run that cannot be read may be a newer game's, and is replaced only on request.
    let old = Replay::of_author(&context.loader(), &file)
        .or_else(|error| if options.force { Ok(None) } else { Err(error) })?
        .filter(|run| run.mark().is_some());
    if let Some(run) = old
        .as_ref()
        .filter(|run| !options.force && run.verify(&course).is_ok())
    {
        context.output.run(
            run,
            json!({ "by": "kept" }),
            format_args!("{id} is up to date"),
        );
        return Ok(());
    }
    let beside = Path::new(&file.source.label);
    if !beside.is_file() {
        return Err(file
            .source
            .error("this map is built in, so there is nowhere to save its run"));
    }
    let followed = best_follower_run(&course)
        .filter(|run| run.respawns() == 0 || id.mode != Mode::Stunt)
        .map(|run| (run, "follower"));
    let found = followed.or_else(|| {
        Some((
            search(&course, options.seconds, 0, old.as_ref(), false)?.0,
            "solver",
        ))
    });
    let (run, by) = found.ok_or_else(|| {
        file.source
            .error("neither the route follower nor the solver could finish the map")
    })?;
    context.save(&beside.with_extension(ENDING), &run.to_bytes()?)?;
    context
        .output
        .run(&run, json!({ "by": by }), format_args!("{id} by the {by}"));
    if let (Some(mark), "follower") = (run.mark(), by) {
        let Medals {
            gold,
            silver,
            bronze,
        } = Medals::from_good_run(course.card.measure, mark.into());
        context.output.note(
            "note",
            format_args!("this run suggests medals: (gold: {gold:.1}, silver: {silver:.1}, bronze: {bronze:.1})"),
        );
    }
    Ok(())
}
