//! `scene`: a picture of the garage, the podium or one of the Trip's endings.

use std::path::PathBuf;

use serde_json::json;

use super::{
    Context, cars,
    guard::{Overwrite, Product},
    values::{self, Size},
};
use crate::{
    content::{Name, Result, car::Entry, image::Image, map::SETS, medals::Medal},
    render::{Look, Renderer, medal_colour},
    scene::tableau::{Staging, Tableau},
    sim::TICK_SECONDS,
};

#[derive(clap::Args)]
pub struct Options {
    /// A file in assets/scenes: garage, podium, or an ending
    name: String,
    /// A car to show, as `cars` lists it; on the podium, give up to three
    #[arg(long, value_name = "NAME")]
    car: Vec<String>,
    /// The moment, in hundredths of a second from its start
    #[arg(long, default_value_t = 500, value_name = "N")]
    tick: u32,
    #[arg(long, default_value = "640x360", value_name = "WxH", value_parser = values::size)]
    size: Size,
    #[arg(long, value_name = "PNG")]
    out: PathBuf,
    #[command(flatten)]
    overwrite: Overwrite,
}

pub fn run(context: &Context, options: &Options) -> Result<()> {
    let name = Name::like(&options.name);
    let (staging, most_cars) = match &*name {
        "garage" => (Staging::Garage, 1),
        "podium" => (
            Staging::Podium {
                trophy: Some((0, medal_colour(Medal::Gold))),
            },
            3,
        ),
        _ => (
            Staging::Ending {
                stage: name.clone(),
            },
            1,
        ),
    };
    let mut tableau = context.load_inputs(|loader| {
        loader.require(SETS, &name, &["ron"], None)?;
        let cars = options.car.iter().take(most_cars);
        let entries: Result<Vec<Entry>> = cars
            .map(|car| cars::find(loader, car).map(cars::entry_for))
            .collect();
        Tableau::load(loader, staging, entries?)
    })?;
    let claim = context
        .guard
        .claim(&options.out, Product::Picture, options.overwrite)?;

    tableau.advance_to(f64::from(options.tick) * TICK_SECONDS);
    let mut frame = Image::filled(options.size.width, options.size.height, 0);
    Renderer::new(Look::default()).draw(&tableau.scene(), &mut frame);
    claim.write(&frame.to_png()?)?;
    let path = options.out.to_string_lossy();
    context.output.row(
        json!({ "path": path, "tick": options.tick }),
        format_args!("{path}: tick {}", options.tick),
    );
    Ok(())
}
