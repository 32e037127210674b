//! `verify`: simulates replays again.

use std::path::{Path, PathBuf};

use serde_json::json;

use super::Context;
use crate::{
    content::{
        Result, Source,
        map::{MapFile, map_beside},
    },
    sim::{daily, loaded_map::LoadedMap, replay::Replay},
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
    context.for_each(&options.replays, |path| {
        let verdict = verify(context, path, options.map.as_deref());
        print_verdict(context, path, &verdict);
        verdict.map(drop)
    });
    Ok(())
}

fn verify(context: &Context, path: &Path, map: Option<&str>) -> Result<Replay> {
    let source = Source::read(path)?;
    let run = Replay::read(&source)?;

    let loader = context.loader().with_entries(run.setup.entries(None));
    let id = &run.setup.map;
    let loaded = if let Some(map) = map {
        LoadedMap::load(&loader, map)?
    } else if let Some(beside) = map_beside(path, &id.name) {
        LoadedMap::read(&loader, &beside)?
    } else if daily::day_of(id).is_some() {
        LoadedMap::load(&loader, &id.to_string())?
    } else {
        let file = MapFile::find(&loader, id, None)
            .map_err(|error| source.error(format!("name its map with --map: {error}")))?;
        LoadedMap::build(&loader, file)?
    };
    run.reproduce(&loaded.course)
        .map_err(|reason| source.error(reason))
}

fn print_verdict(context: &Context, path: &Path, verdict: &Result<Replay>) {
    let file = path.to_string_lossy();
    match verdict {
        Ok(run) => {
            let fields = json!({ "valid": true, "file": file });
            let label = format!("{file} is valid");
            context.output.run_row(run, fields, label);
        }
        Err(error) => {
            let fields = json!({
                "valid": false,
                "finished": false,
                "ticks": null,
                "hash": null,
                "file": file,
                "reason": error.to_string(),
            });
            context.output.row(fields, format!("{file} is not valid"));
        }
    }
}
