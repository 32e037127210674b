//! `cars`: every car, with its measured figures. Also the option `--car`, which several commands share.

use serde_json::json;

use super::Context;
use crate::{
    content::{
        Error, Loader, Name, Result,
        car::{Car, CarChoices, CarFile, Entry},
        error::suggestion,
        library::Asset,
    },
    sim::telemetry::Figures,
    world::Course,
};

pub fn run(context: &Context) -> Result<()> {
    let loader = context.loader();
    let (cars, errors) = Car::all(&loader);
    for error in &errors {
        context.output.fail(error);
    }
    context.for_each(&cars, |Car { name, file }| {
        let (_, source) = Car::load(&loader, name, None)?;
        let figures = Figures::of_car(&loader, file, &source)?;
        let class = file.class.name();
        let top_kmh = figures.top_kmh().round();
        let fields = json!({
            "name": name,
            "title": file.title,
            "class": class,
            "about": file.about,
            "top_kmh": top_kmh,
            "sprint_kmh": figures.sprint_kmh(),
            "sprint_s": figures.seconds_to(figures.sprint_kmh()),
        });
        let text = format!(
            "{name:<10} {class:<8} {:<10} {top_kmh:>3} km/h  {}",
            file.title, file.about
        );
        context.output.row(fields, text);
        Ok(())
    });
    Ok(())
}

#[derive(clap::Args)]
pub struct CarOption {
    /// The car, as `cars` lists it [default: the first of its class, or in the window the garage's]
    #[arg(long = "car", value_name = "NAME")]
    name: Option<String>,
}

impl CarOption {
    pub fn entry(&self, loader: &Loader) -> Result<Entry> {
        let car = self
            .name
            .as_ref()
            .map(|name| find(loader, name))
            .transpose()?;
        Ok(car.map(entry_for).unwrap_or_default())
    }

    /// Fails unless a course that was built for [`Self::entry`] has that car.
    pub fn check_is_driven(&self, loader: &Loader, course: &Course) -> Result<()> {
        let Some(name) = &self.name else {
            return Ok(());
        };
        let car = find(loader, name)?;
        let id = &course.card.id;
        if car.file.class != course.card.class {
            let (own, needed) = (car.file.class.name(), course.card.class.name());
            return Err(Error::new(format!(
                "`{name}` is a {own} car, and {id} needs a {needed} car"
            )));
        }
        if course.field.seat(0).car != car.file {
            return Err(Error::new(format!(
                "{id} has a car of its own, so it cannot be driven in `{name}`"
            )));
        }
        Ok(())
    }
}

pub fn entry_for(car: Car) -> Entry {
    Entry {
        livery: None,
        cars: CarChoices::from([(car.file.class, car.name)]),
    }
}

/// By its name, in either case.
pub fn find(loader: &Loader, wanted: &str) -> Result<Car> {
    let (cars, _) = Car::all(loader);
    let name = Name::like(wanted);
    if let Some(car) = cars.iter().find(|car| car.name.eq_ignoring_case(&name)) {
        return Ok(car.clone());
    }
    if loader.find(CarFile::FOLDER, &name, &["ron"])?.is_some() {
        // The file is there, so this gives its error.
        Car::load(loader, &name, None)?;
    }
    let hint = suggestion(wanted, cars.iter().map(|car| &*car.name));
    Err(Error::new(format!(
        "there is no car `{wanted}` in `overdraw cars`{hint}"
    )))
}
