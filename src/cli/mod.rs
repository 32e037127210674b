//! The command line. Only `play` and `edit` need a display.

mod bench;
mod check;
mod convert;
mod drive;
mod output;
mod picture;
mod solve;
mod starter;
mod verify;

use std::{
    path::{Path, PathBuf},
    process::ExitCode,
    sync::{Arc, Mutex},
};

use clap::{CommandFactory, Parser, Subcommand};
use serde_json::json;

use self::output::Output;
use crate::{
    content::{
        Error, Library, Loader, Result, Source,
        font::Font,
        map::{MapFile, Mode, catalogue},
    },
    sim::Rivals,
    store,
    world::Course,
};

/// An arcade racer whose every pixel is drawn by the CPU.
///
/// With no command, it opens the game. A MAP is MODE/NAME, as `list` shows, or the path of a file.
#[derive(Parser)]
#[command(name = "overdraw", version)]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    /// Print one JSON object a line
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Go straight to a race, or show a replay
    Play {
        map: String,
        /// Watch this run
        #[arg(long, value_name = "FILE")]
        replay: Option<PathBuf>,
        /// Race against this run; give it again for more
        #[arg(long, value_name = "FILE")]
        ghost: Vec<PathBuf>,
        /// Chooses the traffic and the endless road. Only seed 0 sets records
        #[arg(long, default_value_t = 0, value_name = "N")]
        seed: u64,
        /// Who to race against, on a map that has rivals [default: as in the settings]
        #[arg(long)]
        rivals: Option<Rivals>,
    },
    /// Open a stunt track in the editor
    Edit { map: String },
    /// List every map, in playing order
    List,
    /// Validate these maps, files or folders, or all content
    Check {
        #[arg(value_name = "MAP or PATH")]
        targets: Vec<String>,
    },
    /// Run a race by a script or the route follower
    Drive(drive::Options),
    /// Search for a fast run, with no route to follow
    Solve(solve::Options),
    /// Remake the author's runs that are missing or outdated
    Prove(solve::ProveOptions),
    /// Simulate replays again, and fail unless each gives its stored result
    Verify(verify::Options),
    /// Make a picture, a GIF or a recording of a run
    Render(picture::Options),
    /// Time whole frames, the simulation and loading
    Bench(bench::Options),
    /// Convert a Tiled map, or a Licar map or data file, to RON
    Import {
        file: PathBuf,
        /// The folder that a Tiled map's tilesets and pictures may be read from [default: the map's own]
        #[arg(long, value_name = "DIR")]
        within: Option<PathBuf>,
        #[arg(long, value_name = "DIR")]
        out: PathBuf,
    },
    /// Convert a map to the compact form for sharing, or back to RON
    #[command(visible_alias = "unpack")]
    Pack {
        map: String,
        /// A name that ends in .ron gets RON; any other gets the compact form, usually .odmap
        #[arg(long, value_name = "FILE")]
        out: PathBuf,
    },
    /// Convert a replay to an input script, which `drive` turns back into the same run
    Script {
        replay: PathBuf,
        #[arg(long, value_name = "FILE")]
        out: PathBuf,
    },
    /// Write a small, commented map that can be raced
    New {
        mode: Mode,
        name: String,
        /// The folder that holds maps/ [default: the player's]
        #[arg(long, value_name = "DIR")]
        out: Option<PathBuf>,
    },
    /// Copy the game's content to the player's folder, to be changed there. Nothing is overwritten
    CopyContent {
        /// Only the files whose paths start like this, such as assets/tuning [default: all]
        #[arg(value_name = "PATH")]
        only: Vec<String>,
        /// In place of the player's folder
        #[arg(long, value_name = "DIR")]
        out: Option<PathBuf>,
    },
    /// Play a tune of assets/music into a .wav file
    Music {
        name: String,
        #[arg(long, value_name = "FILE")]
        out: PathBuf,
    },
    /// Print a shell's completions
    Completions { shell: clap_complete::Shell },
    /// Write the manual pages into a folder
    #[command(hide = true)]
    Manual { folder: PathBuf },
}

/// What every command works with.
struct Context {
    library: Library,
    output: Output,
    /// The files that the command was given to read.
    inputs: Mutex<Vec<PathBuf>>,
}

impl Context {
    fn loader(&self) -> Loader<'_> {
        Loader::new(&self.library)
    }

    fn open(&self, map: &str) -> Result<(MapFile, Arc<Course>)> {
        self.open_with(&self.loader(), map)
    }

    fn open_with(&self, loader: &Loader, map: &str) -> Result<(MapFile, Arc<Course>)> {
        let file = MapFile::open(loader, map)?;
        self.protect(file.source.label.as_ref());
        let course = Course::build(loader, &file)?;
        Ok((file, course))
    }

    fn read(&self, path: &Path) -> Result<Source> {
        self.protect(path);
        Source::read(path)
    }

    fn protect(&self, path: &Path) {
        self.inputs
            .lock()
            .into_iter()
            .for_each(|mut inputs| inputs.extend(path.canonicalize()));
    }

    /// Writes a result, but never over something that the command read.
    fn save(&self, path: &Path, bytes: &[u8]) -> Result<()> {
        if path.canonicalize().is_ok_and(|path| {
            self.inputs
                .lock()
                .is_ok_and(|inputs| inputs.contains(&path))
        }) {
            return Err(Error::in_file(
                path.display(),
                "this is one of the command's own inputs, which would be lost; choose another name",
            ));
        }
        store::save(path, bytes)
    }

    /// These maps, or all of them if there are none.
    fn maps_or_all(&self, maps: &[String]) -> Vec<String> {
        if !maps.is_empty() {
            return maps.to_vec();
        }
        let (cards, errors) = catalogue(&self.loader());
        errors.iter().for_each(|error| self.output.fail(error));
        cards.iter().map(|card| card.id.to_string()).collect()
    }
}

pub fn main() -> ExitCode {
    let Arguments { command, json } = Arguments::parse();
    let context = Context {
        library: Library::from_environment(),
        output: Output::new(json),
        inputs: Mutex::default(),
    };
    if let Err(error) = run(command, &context) {
        context.output.fail(&error);
    }
    context.output.exit_code()
}

fn run(command: Option<Command>, context: &Context) -> Result<()> {
    match command {
        None | Some(Command::Play { .. } | Command::Edit { .. }) => play(context, command),
        Some(Command::List) => list(context),
        Some(Command::Check { targets }) => check::run(context, &targets),
        Some(Command::Drive(options)) => drive::run(context, &options),
        Some(Command::Solve(options)) => solve::run(context, &options),
        Some(Command::Prove(options)) => solve::prove(context, &options),
        Some(Command::Verify(options)) => verify::run(context, &options),
        Some(Command::Render(options)) => picture::run(context, &options),
        Some(Command::Bench(options)) => bench::run(context, &options),
        Some(Command::Import { file, within, out }) => {
            convert::import(context, &file, within.as_deref(), &out)
        }
        Some(Command::Pack { map, out }) => convert::pack(context, &map, &out),
        Some(Command::Script { replay, out }) => convert::script(context, &replay, &out),
        Some(Command::New { mode, name, out }) => {
            starter::new(context, mode, &name, out.as_deref())
        }
        Some(Command::CopyContent { only, out }) => starter::copy(context, &only, out.as_deref()),
        Some(Command::Music { name, out }) => picture::tune(context, &name, &out),
        Some(Command::Completions { shell }) => {
            let mut text = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "overdraw", &mut text);
            // As for a row, a reader that has stopped listening is no error.
            std::io::Write::write_all(&mut std::io::stdout(), &text).or(Ok(()))
        }
        Some(Command::Manual { folder }) => clap_mangen::generate_to(Arguments::command(), &folder)
            .map_err(|error| Error::in_file(folder.display(), error)),
    }
}

#[cfg(feature = "window")]
fn play(context: &Context, command: Option<Command>) -> Result<()> {
    use crate::game::Launch;
    let launch = match command {
        Some(Command::Play {
            map,
            replay,
            ghost,
            seed,
            rivals,
        }) => Launch::Race {
            map,
            replay,
            ghosts: ghost,
            seed,
            rivals,
        },
        Some(Command::Edit { map }) => Launch::Editor { map },
        _ => Launch::Title,
    };
    crate::game::run(context.library.clone(), launch)
}

#[cfg(not(feature = "window"))]
fn play(_: &Context, _: Option<Command>) -> Result<()> {
    Err(Error::new(
        "this build has no window; build it with the default feature `window` to play",
    ))
}

fn list(context: &Context) -> Result<()> {
    let (cards, errors) = catalogue(&context.loader());
    for card in &cards {
        let name = card.id.to_string();
        let fields = json!({ "name": name, "mode": card.id.mode.name(), "title": card.title, "about": card.about, "ends": card.ends });
        context.output.row(
            fields,
            format_args!("{name:<26}{:<22}{}", card.title, card.about),
        );
    }
    errors.iter().for_each(|error| context.output.fail(error));
    if cards.is_empty() && errors.is_empty() && Font::load(&context.loader()).is_err() {
        return Err(Error::new(
            "there are no maps; set OVERDRAW_CONTENT to the folder that holds assets/ and maps/",
        ));
    }
    Ok(())
}
