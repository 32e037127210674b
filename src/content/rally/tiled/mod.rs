//! Converts an isometric map from the Tiled editor to a rally map.

mod objects;
mod stamps;
mod xml;

use std::{cell::RefCell, collections::BTreeSet, io::Cursor, path::Path};

use bevy::math::{DVec2, IVec2, Vec4};
use tiled::{Layer, LayerType, Orientation, Properties, PropertyValue, TileLayer};

use self::stamps::{Flips, StampPlacement, Stamps};
use super::{
    map::{MAX_TILES, Rally},
    mosaic::{MAX_LAYERS, Mosaic},
};
use crate::content::{
    Error, Name, Result, Source,
    budget::{Budget, Charge, Item},
    error::suggestion,
    grid::rectangle,
    planar::Ground,
};
use crate::platform::files;

pub struct Import {
    pub map: Rally,
    /// What was left out.
    pub notices: BTreeSet<String>,
}

/// A conversion under way.
struct Importer<'a> {
    source: &'a Source,
    folder: &'a Path,
    budget: &'a Budget,
    /// The size of the map's grid, in pixels.
    tile: DVec2,
    /// The first tile, which on an infinite map need not be (0, 0), and how many there are.
    origin: IVec2,
    size: IVec2,
    stamps: Stamps,
    layers: Vec<Vec<u16>>,
    import: Import,
}

/// What a layer has from itself and from the groups round it.
#[derive(Clone)]
struct Inherited {
    offset: DVec2,
    /// Multiplies red, green, blue and opacity.
    tint: Vec4,
    properties: Properties,
}

/// The tilesets and pictures that it names must be in `folder`.
pub fn import(source: &Source, path: &Path, folder: &Path) -> Result<Import> {
    let budget = &Budget::default();
    let map = read(source, path, folder, budget)?;
    let tile = DVec2::new(map.tile_width.into(), map.tile_height.into());
    let ratio = tile.x / tile.y;
    if map.orientation != Orientation::Isometric {
        let message = format!(
            "this map's orientation is {}, and only isometric maps can be imported",
            map.orientation
        );
        return Err(source.error_at_word("orientation", message));
    }
    if !(1.0..=8.0).contains(&ratio) || !(2..=1024).contains(&map.tile_width) {
        return Err(source.error_at_word(
            "tilewidth",
            "tiles must be 2 to 1024 pixels wide, and 1 to 8 times as wide as high",
        ));
    }

    let mut layers = Vec::new();
    let top = Inherited {
        offset: DVec2::ZERO,
        tint: Vec4::ONE,
        properties: Properties::new(),
    };
    for layer in map.layers() {
        flatten(layer, &top, budget, &mut layers).map_err(|over| source.error(over))?;
    }
    let (origin, size) = extent(&map, &layers).ok_or_else(|| {
        source.error(format!(
            "the map is past the limit of {MAX_TILES} tiles a side"
        ))
    })?;
    let import = Import {
        map: empty_rally(&map.properties, path, ratio, size),
        notices: BTreeSet::new(),
    };
    let mut importer = Importer {
        source,
        folder,
        budget,
        tile,
        origin,
        size,
        stamps: Stamps::default(),
        layers: Vec::new(),
        import,
    };
    if (map.tile_width | map.tile_height) % 2 == 1 {
        importer.import.notices.insert(
            "the tiles have an odd width or height, so they may lie a pixel from where Tiled draws them".into(),
        );
    }
    if property(&map.properties, "laps").is_some() && number(&map.properties, "laps").is_none() {
        importer.leave_out("the property `laps`, which is not a number");
    }
    for (layer, inherited) in &layers {
        importer.add_layer(*layer, inherited)?;
    }
    importer.finish(map.tile_width)
}

/// A map with only the fields that the Tiled map's own properties set.
fn empty_rally(properties: &Properties, path: &Path, ratio: f64, size: IVec2) -> Rally {
    let file_name = path.file_stem().unwrap_or_default().to_string_lossy();
    let mut rally = Rally {
        title: text(properties, "title").unwrap_or(file_name.into()),
        about: text(properties, "about").unwrap_or_default(),
        ratio,
        size: size.as_uvec2().into(),
        ..Rally::default()
    };
    if let Some(laps) = number(properties, "laps") {
        rally.laps = (laps as u32).clamp(1, 99);
    }
    if let Some(name) = text(properties, "landscape") {
        rally.landscape = Name::like(&name);
    }
    rally
}

/// Reads a file only if it is in `folder`. A stranger's map could otherwise carry off any picture on the disk.
fn read_within(folder: &Path, path: &Path) -> Result<Source> {
    match (files::resolve(path), files::resolve(folder)) {
        (Ok(real), folder) if !folder.as_ref().is_ok_and(|folder| real.starts_with(folder)) => {
            Err(Error::in_file(
                path.display(),
                "it is outside the map's folder; allow a wider one with --within DIR",
            ))
        }
        _ => Source::read(path),
    }
}

fn read(source: &Source, path: &Path, folder: &Path, budget: &Budget) -> Result<tiled::Map> {
    // The crate would bury the reason that a file could not be read.
    let failure = RefCell::new(None);
    let template_uses = RefCell::new(xml::TemplateUses::new());
    let vetted = |wanted: &Path| {
        let mut template_uses = template_uses.borrow_mut();
        if wanted == path {
            return xml::vet(source, budget, &mut template_uses);
        }
        let file = read_within(folder, wanted)
            .map_err(|error| source.error(format!("a tileset or template: {error}")))?;
        let name = wanted.file_name().unwrap_or_default().to_string_lossy();
        let copies = template_uses.get(&*name).copied().unwrap_or(1);
        budget
            .charge(Item::FileByte, file.bytes.len() as f64 * copies as f64)
            .map_err(|over| file.error(over))?;
        xml::vet(&file, budget, &mut template_uses)
    };
    let reader = |wanted: &Path| match vetted(wanted) {
        Ok(bytes) => Ok(Cursor::new(bytes)),
        Err(error) => {
            failure.replace(Some(error.clone()));
            Err(error)
        }
    };
    let map = tiled::Loader::with_reader(reader).load_tmx_map(path);
    map.map_err(|error| {
        failure
            .take()
            .unwrap_or_else(|| source.error(format!("cannot read this Tiled map: {error}")))
    })
}

/// Lists a layer, or those of a group, from the bottom up.
fn flatten<'a>(
    layer: Layer<'a>,
    outer: &Inherited,
    budget: &Budget,
    layers: &mut Vec<(Layer<'a>, Inherited)>,
) -> Charge {
    let tint = layer.tint_color.map_or(Vec4::ONE, |tint| {
        Vec4::from([tint.red, tint.green, tint.blue, tint.alpha].map(f32::from)) / 255.0
    });
    let inherited = Inherited {
        offset: outer.offset + DVec2::new(layer.offset_x.into(), layer.offset_y.into()),
        tint: outer.tint * tint * Vec4::ONE.with_w(if layer.visible { layer.opacity } else { 0.0 }),
        properties: merged([&outer.properties, &layer.properties]),
    };
    charge_properties(budget, &inherited.properties)?;

    match layer.as_group_layer() {
        Some(group) => {
            for layer in group.layers() {
                flatten(layer, &inherited, budget, layers)?;
            }
        }
        None => layers.push((layer, inherited)),
    }
    Ok(())
}

/// Charges for one copy of some properties, which every layer, object and tile under them inherits.
fn charge_properties(budget: &Budget, properties: &Properties) -> Charge {
    let bytes = |(name, value): (&String, &PropertyValue)| match value {
        PropertyValue::StringValue(text) => name.len() + text.len(),
        _ => name.len(),
    };
    budget.charge(
        Item::FileByte,
        properties.iter().map(bytes).sum::<usize>() as f64,
    )
}

/// The first tile and the size, unless that is past the limit.
fn extent(map: &tiled::Map, layers: &[(Layer, Inherited)]) -> Option<(IVec2, IVec2)> {
    let chunks = layers
        .iter()
        .flat_map(|(layer, _)| match layer.as_tile_layer() {
            Some(TileLayer::Infinite(layer)) => layer
                .chunks()
                .map(|(place, _)| IVec2::from(place).as_dvec2() * 16.0)
                .collect(),
            _ => Vec::new(),
        });
    let chunks = chunks
        .map(|corner| [corner, corner + 16.0])
        .reduce(|[low, high], [from, to]| [low.min(from), high.max(to)]);
    let [low, high] = chunks.unwrap_or([
        DVec2::ZERO,
        DVec2::new(map.width.into(), map.height.into()).max(DVec2::ONE),
    ]);
    ((high - low).max_element() <= f64::from(MAX_TILES) && high.max_element() < 1e9)
        .then(|| (low.as_ivec2(), (high - low).as_ivec2()))
}

impl Importer<'_> {
    fn leave_out(&mut self, what: impl std::fmt::Display) {
        self.import.notices.insert(format!("left out {what}"));
    }

    /// Blames a refused charge on the part of the map that `what` names.
    fn afford(&self, charge: Charge, what: impl std::fmt::Display) -> Result<()> {
        charge.map_err(|over| self.source.error(format!("{what}: {over}")))
    }

    fn add_layer(&mut self, layer: Layer, inherited: &Inherited) -> Result<()> {
        let name = &layer.name;
        if (layer.parallax_x, layer.parallax_y) != (1.0, 1.0)
            || !["", "normal"].contains(&&*layer.blend_mode)
        {
            self.leave_out(format_args!(
                "the parallax or blend mode of the layer `{name}`"
            ));
        }
        let has_meaning = ["surface", "wall"]
            .iter()
            .any(|name| property(&inherited.properties, name).is_some());
        match layer.layer_type() {
            LayerType::Tiles(_) if inherited.tint.w == 0.0 && !has_meaning => {
                self.leave_out(format_args!("the hidden layer `{name}`"))
            }
            LayerType::Tiles(tiles) => self.add_tiles(&tiles, inherited)?,
            LayerType::Objects(layer) => layer
                .objects()
                .try_for_each(|object| self.add_object(&object, inherited))?,
            LayerType::Image(_) | LayerType::Group(_) => {
                self.leave_out(format_args!("the image layer `{name}`"))
            }
        }
        Ok(())
    }

    fn add_tiles(&mut self, tiles: &TileLayer, inherited: &Inherited) -> Result<()> {
        let mut known = rustc_hash::FxHashMap::default();
        self.new_layer(|importer, place| {
            let Some(tile) =
                tiles.get_tile(place.x + importer.origin.x, place.y + importer.origin.y)
            else {
                return Ok(0);
            };
            let flips = Flips {
                diagonal: tile.flip_d,
                horizontal: tile.flip_h,
                vertical: tile.flip_v,
            };
            let key = (tile.tileset_index(), tile.id(), flips);
            if let Some(&number) = known.get(&key) {
                return Ok(number);
            }
            let (number, _) = importer.stamp(
                tile.get_tileset(),
                tile.id(),
                flips,
                StampPlacement::Tile,
                inherited,
            )?;
            known.insert(key, number);
            Ok(number)
        })
    }

    /// Adds a layer. `stamp` gives the number of the stamp on each tile.
    fn new_layer(&mut self, mut stamp: impl FnMut(&mut Self, IVec2) -> Result<u16>) -> Result<()> {
        if self.layers.len() == MAX_LAYERS {
            return Err(self.source.error(format!(
                "the map is past the limit of {MAX_LAYERS} layers of tiles"
            )));
        }
        let size = self.size;
        let places = rectangle(IVec2::ZERO, size);
        let layer = places
            .map(|place| stamp(self, place))
            .collect::<Result<_>>()?;
        self.layers.push(layer);
        Ok(())
    }

    fn surface(&self, properties: &Properties) -> Result<Option<Ground>> {
        let Some(word) = text(properties, "surface") else {
            return Ok(None);
        };
        let names = Ground::ALL.map(|ground| format!("{ground:?}").to_lowercase());
        let ground = names
            .iter()
            .position(|name| name.eq_ignore_ascii_case(word.trim()))
            .map(|index| Ground::ALL[index]);
        let hint = suggestion(&word, names.iter().map(String::as_str));
        let unknown = || {
            self.source.error_at_name(
                &word,
                format!(
                    "the `surface` must be one of {}, not `{word}`{hint}",
                    names.join(", ")
                ),
            )
        };
        ground.map(Some).ok_or_else(unknown)
    }

    fn finish(mut self, tile_pixels: u32) -> Result<Import> {
        if self.layers.iter().flatten().all(|&stamp| stamp == 0) {
            return Err(Error::in_file(
                &self.source.label,
                "the map has no tiles to drive on",
            ));
        }
        self.start_the_route();
        let row = |row: &[u16]| row.iter().map(u16::to_string).collect::<Vec<_>>().join(" ");
        let layers = self
            .layers
            .iter()
            .map(|layer| layer.chunks(self.size.x as usize).map(row).collect())
            .collect();
        self.import.map.mosaic = Some(Mosaic {
            tile_pixels,
            stamps: self.stamps.all,
            layers,
        });
        Ok(self.import)
    }
}

/// Where names clash, later lists win. Names become lower case.
fn merged<'a>(lists: impl IntoIterator<Item = &'a Properties>) -> Properties {
    lists
        .into_iter()
        .flatten()
        .map(|(name, value)| (name.trim().to_lowercase(), value.clone()))
        .collect()
}

fn property<'a>(properties: &'a Properties, name: &str) -> Option<&'a PropertyValue> {
    properties
        .iter()
        .find(|(own, _)| own.trim().eq_ignore_ascii_case(name))
        .map(|(_, value)| value)
}

fn text(properties: &Properties, name: &str) -> Option<String> {
    if let PropertyValue::StringValue(text) = property(properties, name)? {
        Some(text.clone())
    } else {
        None
    }
}

/// People often leave a property's type as a string, so that is read too. True is 1.
fn number(properties: &Properties, name: &str) -> Option<f64> {
    match property(properties, name)? {
        PropertyValue::BoolValue(is_so) => Some(f64::from(*is_so)),
        PropertyValue::IntValue(number) => Some(f64::from(*number)),
        PropertyValue::FloatValue(number) => Some(f64::from(*number)),
        PropertyValue::StringValue(text) if text.trim().eq_ignore_ascii_case("true") => Some(1.0),
        PropertyValue::StringValue(text) => text.trim().replace(',', ".").parse().ok(),
        _ => None,
    }
    .filter(|number: &f64| number.is_finite())
}

fn is_set(properties: &Properties, name: &str) -> bool {
    number(properties, name).is_some_and(|number| number != 0.0)
}
