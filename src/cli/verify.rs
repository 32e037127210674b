//! `verify`: simulates replays again.

use std::path::{Path, PathBuf};

use serde_json::json;

use super::Context;
use crate::{
    content::{
        Result, Source,
        map::{MAP_ENDINGS, MapFile},
    },
    sim::replay::Replay,
    world::Course,
};

#[derive(clap::Args)]
pub struct Options {
    #[arg(required = true, value_name = "REPLAY")]
    replays: Vec<PathBuf>,
    /// The map to drive [default: the one that the replay names, beside it or in the library]
    #[arg(long)]
    map: Option<String>,
}

pub fn run(context: &Context, options: &Options) -> Result<()> {
    for path in &options.replays {
        match verify(context, path, options.map.as_deref()) {
            Ok(run) => context.output.run(
                &run,
                json!({ "valid": true, "file": path.to_string_lossy() }),
                format_args!("{} is valid", path.display()),
            ),
            Err(error) => {
                let fields = json!({
                    "valid": false, "finished": false, "ticks": null, "hash": null,
                    "file": path.to_string_lossy(), "reason": error.to_string(),
                });
                context
                    .output
                    .row(fields, format_args!("{} is not valid", path.display()));
                context.output.fail(error);
            }
        }
    }
    Ok(())
}

fn verify(context: &Context, path: &Path, map: Option<&str>) -> Result<Replay> {
    let source = Source::read(path)?;
    let run = Replay::read(&source)?;
    let id = &run.setup.map;
    let beside = MAP_ENDINGS
        .iter()
        .map(|ending| path.with_file_name(format!("{}.{ending}", id.name)))
        .find(|path| path.is_file());
    let file = match map.or(beside.as_deref().and_then(Path::to_str)) {
        Some(map) => MapFile::open(&context.loader(), map)?,
        None => MapFile::find(&context.loader(), id, None)
            .map_err(|error| source.error(format!("name its map with --map: {error}")))?,
    };
    run.verify(&Course::build(&context.loader(), &file)?)
        .map_err(|reason| source.error(reason))?;
    Ok(run)
}
