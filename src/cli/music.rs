//! `music`: a tune as a WAV file.

use std::path::PathBuf;

use serde_json::json;

use super::{
    Context,
    guard::{Overwrite, Product},
};
use crate::{
    content::{Name, Result, music::Tune},
    sound::{SAMPLE_RATE, mixer::to_wav, music},
};

#[derive(clap::Args)]
pub struct Options {
    name: String,
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    #[command(flatten)]
    overwrite: Overwrite,
}

pub fn run(context: &Context, options: &Options) -> Result<()> {
    let name = Name::like(&options.name);
    let (tune, source) = context.load_inputs(|loader| loader.asset::<Tune>(&name, None))?;
    let out = &options.out;
    let claim = context
        .guard
        .claim(out, Product::Sound, options.overwrite)?;

    let samples = music::render(&tune, &source)?;
    claim.write(&to_wav(&samples)?)?;

    let seconds = samples.len() as f64 / f64::from(SAMPLE_RATE);
    context.output.row(
        json!({ "path": out.to_string_lossy(), "seconds": seconds }),
        format_args!("{}: {seconds:.1} s", out.display()),
    );
    Ok(())
}
