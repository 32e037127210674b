//! `solve`: searches for a fast run.

use std::{ops::ControlFlow, path::PathBuf, sync::Arc, time::Duration};

use indicatif::{ProgressBar, ProgressStyle};
use serde_json::json;

use super::{
    Context,
    cars::CarOption,
    guard::{Overwrite, Product},
    values,
};
use crate::sim::loaded_map::LoadedMap;
use crate::{
    content::{Result, medals::Measure},
    platform::clock::Instant,
    sim::{driver, replay::Replay},
    world::Course,
};

#[derive(clap::Args)]
pub struct Options {
    map: String,
    /// How long to search
    #[arg(long, default_value = "30", value_name = "S", value_parser = values::seconds)]
    seconds: Duration,
    #[arg(long, default_value_t = 0, value_name = "N")]
    seed: u64,
    #[command(flatten)]
    car: CarOption,
    /// Stop at the first finish, and do not shorten it
    #[arg(long)]
    first: bool,
    #[arg(long, value_name = "REPLAY")]
    out: PathBuf,
    #[command(flatten)]
    overwrite: Overwrite,
}

pub fn run(context: &Context, options: &Options) -> Result<()> {
    let LoadedMap { file, course, .. } = context.load_map_for(&options.map, &options.car, 1)?;
    if course.lacks_a_finish() {
        return Err(file.source.error("the map has no finish"));
    }
    let claim = context
        .guard
        .claim(&options.out, Product::Replay, options.overwrite)?;

    let search = Search {
        time_limit: options.seconds,
        seed: options.seed,
        earlier_run: None,
        stops_at_first_finish: options.first,
    };
    let id = &course.card.id;
    let Some(solution) = search.run(&course) else {
        let fields = json!({ "name": id.to_string(), "finished": false, "ticks": null });
        context.output.row(fields, "no run found");
        return Err(file.source.error(format!(
            "the solver found no way to the finish in {} s",
            options.seconds.as_secs_f64()
        )));
    };

    claim.write(&solution.run.to_bytes()?)?;
    let fields = json!({ "first_finish_after_s": solution.first_finish_after.as_secs_f64() });
    context.output.run_row(&solution.run, fields, id);
    Ok(())
}

/// One use of the solver, with a progress bar.
pub struct Search<'a> {
    pub time_limit: Duration,
    pub seed: u64,
    /// A run to start from, which may be outdated.
    pub earlier_run: Option<&'a Replay>,
    pub stops_at_first_finish: bool,
}

pub struct Solution {
    /// The best that was found.
    pub run: Replay,
    pub first_finish_after: Duration,
}

impl Search<'_> {
    pub fn run(&self, course: &Arc<Course>) -> Option<Solution> {
        let style = ProgressStyle::with_template("{bar:40} {elapsed} {msg}")
            .expect("the template is valid");
        let bar = ProgressBar::new(self.time_limit.as_millis() as u64).with_style(style);
        let started = Instant::now();
        let mut first_finish_after = None;

        let best = driver::solve(course, self.seed, self.earlier_run, |best_ms| {
            let elapsed = started.elapsed();
            bar.set_position(elapsed.as_millis() as u64);
            match best_ms {
                Some(time_ms) => {
                    bar.set_message(format!("best {}", Measure::Time.show(time_ms)));
                    first_finish_after.get_or_insert(elapsed);
                }
                None => bar.set_message("exploring"),
            }

            let is_satisfied = self.stops_at_first_finish && best_ms.is_some();
            if is_satisfied || elapsed >= self.time_limit {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        });
        bar.finish_and_clear();

        Some(Solution {
            run: best?,
            first_finish_after: first_finish_after.unwrap_or(self.time_limit),
        })
    }
}
