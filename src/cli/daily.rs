//! `daily`: makes and proves daily challenges.

use std::path::PathBuf;

use serde_json::json;

use super::{
    Context,
    guard::{Overwrite, Product},
};
use crate::{
    content::Result,
    sim::{daily, loaded_map::LoadedMap},
    world::daily::Day,
};

#[derive(clap::Args)]
pub struct Options {
    /// As 2027-01-31 [default: today, in UTC]
    date: Option<Day>,
    /// Go on for this many days
    #[arg(long, default_value_t = 1, value_name = "N", conflicts_with = "out", value_parser = clap::value_parser!(u32).range(1..=3660))]
    days: u32,
    /// Save the challenge as a map
    #[arg(long, value_name = "RON")]
    out: Option<PathBuf>,
    #[command(flatten)]
    overwrite: Overwrite,
}

pub fn run(context: &Context, options: &Options) -> Result<()> {
    let first = options.date.unwrap_or_else(daily::today);
    let days: Vec<Day> = (0..options.days)
        .map(|later| Day(first.0 + later))
        .collect();
    context.for_each(&days, |&day| {
        let LoadedMap { file, course, authors_run } = context.load_map(&daily::map_name(day))?;
        let out = options.out.as_deref();
        if let Some(claim) = context.guard.claim_if_given(out, Product::Content, options.overwrite)? {
            claim.write(&file.source.bytes)?;
        }
        if let Some(run) = authors_run {
            let card = &course.card;
            let fields = json!({ "date": day.to_string(), "mode": card.id.mode.name(), "title": card.title });
            context.output.run_row(&run, fields, format_args!("{}, {}", card.id, card.title));
        }
        Ok(())
    });
    Ok(())
}
