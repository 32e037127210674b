//! `pack` and `script`: maps and runs from one form to another.

use std::path::PathBuf;

use serde_json::json;

use super::values;
use super::{
    Context,
    guard::{Overwrite, Product},
};
use crate::sim::MAX_SEATS;
use crate::{
    content::{Result, library::file_names::has_ending, stunt::packed},
    sim::{replay::Replay, script},
};

#[derive(clap::Args)]
pub struct PackOptions {
    map: String,
    /// A name that ends in .ron gets RON; any other gets the compact form, usually .odmap
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    #[command(flatten)]
    overwrite: Overwrite,
}

#[derive(clap::Args)]
pub struct ScriptOptions {
    replay: PathBuf,
    /// Whose inputs, from 1, in a run of several players
    #[arg(long, value_name = "K", value_parser = values::players(MAX_SEATS))]
    player: Option<usize>,
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    #[command(flatten)]
    overwrite: Overwrite,
}

pub fn pack(context: &Context, options: &PackOptions) -> Result<()> {
    let file = context.load_map(&options.map)?.file;
    let out = &options.out;
    let claim = context
        .guard
        .claim(out, Product::Content, options.overwrite)?;

    let bytes = if has_ending(out, &["ron"]) {
        file.map.to_ron()?.into_bytes()
    } else {
        packed::pack(&file.map)?
    };
    claim.write(&bytes)?;

    let fields = json!({
        "name": file.card.id.to_string(),
        "path": out.to_string_lossy(),
        "bytes": bytes.len(),
    });
    let text = format!("{}: {} bytes", out.display(), bytes.len());
    context.output.row(fields, text);
    Ok(())
}

pub fn script(context: &Context, options: &ScriptOptions) -> Result<()> {
    let source = context.read(&options.replay)?;
    let run = Replay::read(&source)?;
    if run.setup.is_shared() && options.player.is_none() {
        let count = run.seats.len();
        return Err(source.error(format!(
            "this run has {count} players; choose one with --player"
        )));
    }
    let seat = values::seat_of(options.player.unwrap_or(1), &run)?;
    let out = &options.out;
    let claim = context
        .guard
        .claim(out, Product::Script, options.overwrite)?;
    claim.write(script::write(&run.setup, &run.seats[seat].inputs).as_bytes())?;

    let fields = json!({ "path": out.to_string_lossy() });
    context.output.run_row(&run, fields, out.display());
    Ok(())
}
