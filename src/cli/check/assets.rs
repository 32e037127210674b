//! Checks an asset by itself, whether or not any map uses it.

use std::path::{self, Path};

use crate::{
    cli::Context,
    content::{
        Name, Result, Source,
        campaign::Campaign,
        car::{Car, CarFile},
        environment::Environment,
        error::suggestion,
        font::Font,
        highway::{self, theme::Theme},
        icon::Icon,
        image::Image,
        library::{Asset, file_names::nearest_name_of},
        livery::{self, Liveries},
        map::{MapFile, MapId, SETS, TEMPLATES},
        model::ModelFile,
        music::Tune,
        planar,
        rally::landscape::Landscape,
        rivals::RivalsFile,
        sound, stunt, texture, tuning,
    },
    platform::files,
    sim::telemetry::Figures,
    sound::music,
    world::{
        Course,
        asset_cache::AssetCache,
        highway::setting::{LoadedTheme, ModelTable},
    },
};

type Check = fn(&Context, &Source) -> Result<()>;

/// One kind of RON asset.
pub struct AssetKind {
    folder: &'static str,
    /// How the type that such a file starts with ends: `Tuning` covers `StuntTuning` and `CarTuning`.
    type_suffix: &'static str,
    pub check: Check,
}

const fn kind(folder: &'static str, type_suffix: &'static str, check: Check) -> AssetKind {
    AssetKind {
        folder,
        type_suffix,
        check,
    }
}

static KINDS: [AssetKind; 15] = [
    kind(Landscape::FOLDER, "Landscape", parse::<Landscape>),
    kind(CarFile::FOLDER, "Liveries", check_car_or_liveries),
    kind(Icon::FOLDER, "Icon", parse::<Icon>),
    kind(RivalsFile::FOLDER, "Rivals", check_rivals),
    kind(SETS, "Set", check_template),
    kind(Campaign::FOLDER, "Campaign", check_campaign),
    kind(Tune::FOLDER, "Tune", check_tune),
    kind(Theme::FOLDER, "Theme", check_theme),
    kind(
        sound::SoundRecipe::FOLDER,
        "Sound",
        parse::<sound::SoundRecipe>,
    ),
    kind(tuning::FOLDER, "Tuning", check_tuning),
    kind(Font::FOLDER, "Font", parse::<Font>),
    kind(texture::TextureRecipe::FOLDER, "Texture", check_texture),
    kind(ModelFile::FOLDER, "Model", check_model),
    kind(Environment::FOLDER, "Environment", check_environment),
    kind(TEMPLATES, "Template", check_template),
];

/// Checks every asset that the library has.
pub fn check_library(context: &Context) {
    for kind in &KINDS {
        check_each(context, kind.folder, "ron", kind.check);
    }
    check_each(
        context,
        texture::TextureRecipe::FOLDER,
        "png",
        check_picture,
    );
}

fn check_each(context: &Context, folder: &str, ending: &str, check: Check) {
    for name in context.library.names(folder, &[ending]) {
        let source = context.loader().require(folder, &name, &[ending], None);
        let result = source.and_then(|source| check(context, &source));
        context.output.report(result);
    }
}

/// Which kind of asset a file is, by the type that it starts with or the folder that it is in.
pub fn kind_of(path: &Path, source: &Source) -> Option<&'static AssetKind> {
    let type_name = source.root_name();
    let path = path::absolute(path).unwrap_or_default();
    let folder_name = path.parent().and_then(Path::file_name);
    KINDS.iter().find(|kind| {
        let is_car = type_name == "Car" && kind.folder == CarFile::FOLDER;
        is_car
            || type_name.ends_with(kind.type_suffix)
            || Path::new(kind.folder).file_name() == folder_name
    })
}

fn parse<T: Asset>(context: &Context, source: &Source) -> Result<()> {
    T::read(&context.loader(), source).map(drop)
}

/// A car's model, tuning and sounds are loaded too.
fn check_car_or_liveries(context: &Context, source: &Source) -> Result<()> {
    if source.root_name() == "Liveries"
        || *nearest_name_of(source.label.as_ref()) == *livery::FILE_NAME
    {
        return parse::<Liveries>(context, source);
    }
    let car: CarFile = source.parse()?;
    let loader = context.loader();
    AssetCache::new(&loader, None)?.model(&car.model, Some(source))?;
    Figures::of_car(&loader, &car, source)?;
    for name in car.engine_sounds() {
        let missing = |error| source.error_at_name(&car.engine, error);
        loader
            .require(
                sound::SoundRecipe::FOLDER,
                &Name::like(&name),
                &["ron"],
                None,
            )
            .map_err(missing)?;
    }
    Ok(())
}

fn check_rivals(context: &Context, source: &Source) -> Result<()> {
    let file: RivalsFile = source.parse()?;
    let loader = context.loader();
    for rival in &file.rivals {
        loader.asset::<Icon>(&rival.face, Some(source))?;
        for car in rival.cars.values() {
            Car::load(&loader, car, Some(source))?;
        }
    }
    Ok(())
}

fn check_picture(_: &Context, source: &Source) -> Result<()> {
    Image::from_png(source).map(drop)
}

fn check_tune(_: &Context, source: &Source) -> Result<()> {
    music::check(&source.parse()?, source)
}

fn check_tuning(context: &Context, source: &Source) -> Result<()> {
    match &*source.root_name() {
        "CarTuning" => parse::<planar::Tuning>(context, source),
        "HighwayTuning" => parse::<highway::tuning::Tuning>(context, source),
        _ => parse::<stunt::tuning::Tuning>(context, source),
    }
}

fn check_theme(context: &Context, source: &Source) -> Result<()> {
    let loader = context.loader();
    let mut model_table = ModelTable::new(AssetCache::new(&loader, None)?);
    LoadedTheme::new(&mut model_table, source).map(drop)
}

fn check_texture(context: &Context, source: &Source) -> Result<()> {
    let loader = context.loader();
    AssetCache::new(&loader, None)?.paint(source).map(drop)
}

fn check_model(context: &Context, source: &Source) -> Result<()> {
    let loader = context.loader();
    AssetCache::new(&loader, None)?.shape(source).map(drop)
}

fn check_template(context: &Context, source: &Source) -> Result<()> {
    let file = MapFile::new(Name::like("template"), source.clone())?;
    Course::build(&context.loader(), &file).map(drop)
}

/// Loads every texture and model that it names.
fn check_environment(context: &Context, source: &Source) -> Result<()> {
    let environment: Environment = source.parse()?;
    let loader = context.loader();
    let mut assets = AssetCache::new(&loader, Some((&environment.swap, source)))?;
    let named_in = Some(source);

    for patches in &environment.patches {
        assets.texture(&patches.texture, named_in)?;
    }
    assets.texture(&environment.floor, named_in)?;
    if let Some(picture) = &environment.sky.picture {
        assets.texture(picture, named_in)?;
    }

    for scatter in &environment.scenery {
        assets.model(&scatter.model, named_in)?;
    }
    for roadside in &environment.roadside {
        assets.model(&roadside.model, named_in)?;
    }
    Ok(())
}

/// A build may leave maps out. So a missing one is only a warning, and not even that in the built-in campaign.
fn check_campaign(context: &Context, source: &Source) -> Result<()> {
    let campaign: Campaign = source.parse()?;
    let is_built_in = !files::is_file(source.label.as_ref());
    if is_built_in {
        return Ok(());
    }

    let ids = MapId::all(&context.loader());
    let known: Vec<String> = ids.iter().map(MapId::to_string).collect();
    let in_cups = campaign.cups.iter().flat_map(|cup| &cup.maps);
    for id in in_cups.chain(&campaign.championship.rounds) {
        if !ids.contains(id) {
            let name = id.to_string();
            let hint = suggestion(&name, known.iter().map(String::as_str));
            let message = format!("there is no map {name}, so it is left out{hint}");
            context.output.warn(source.error_at_name(&name, message));
        }
    }
    Ok(())
}
