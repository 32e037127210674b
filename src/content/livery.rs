//! Liveries: the two colours of a car. They never affect its handling.

use serde::Deserialize;

use super::{Colour, Loader, Name, Result, library::Asset, number::*};

pub const FILE_NAME: &str = "liveries";
/// The cars in a race: the players' and the rivals'.
const FIELD_SIZE: usize = 8;

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Liveries {
    /// A rival whose own livery is taken wears the first that is left.
    #[serde(deserialize_with = "counted::<8, 64, _, _>")]
    pub liveries: Vec<Livery>,
}

impl Asset for Liveries {
    const FOLDER: &'static str = "assets/cars";
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Livery {
    /// What the garage calls it.
    pub name: Name,
    /// The main colour and the trim.
    pub colours: [Colour; 2],
    /// The medal points that open it.
    #[serde(default, deserialize_with = "within::<0, 1000, _, _>")]
    pub points: u32,
}

impl Liveries {
    pub fn load(loader: &Loader) -> Result<Vec<Livery>> {
        let (file, _) = loader.asset::<Self>(&Name::like(FILE_NAME), None)?;
        Ok(file.liveries)
    }
}

/// A livery for each car in a race. The seats come first, and each has its choice if that is in the list. The other
/// cars take the first that are left.
pub fn field(liveries: Vec<Livery>, chosen: &[Option<Name>]) -> Vec<Livery> {
    let is_chosen = |livery: &&Livery| chosen.iter().flatten().any(|name| *name == livery.name);
    let mut spare = liveries.iter().filter(|livery| !is_chosen(livery));
    let for_car = |index: usize| {
        let name = chosen.get(index).and_then(Option::as_ref);
        let choice = liveries.iter().find(|livery| Some(&livery.name) == name);
        choice.or_else(|| spare.next()).cloned()
    };
    (0..FIELD_SIZE).filter_map(for_car).collect()
}
