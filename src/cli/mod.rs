//! The command line. Only `play` and `edit` need a display.
//!
//! Each command has a module with its options and a function that runs it, given a [`Context`]. A command prints only
//! through [`output`], and writes files only through [`guard`].

mod arguments;
mod bench;
mod cars;
mod check;
mod context;
mod convert;
mod cup;
mod daily;
mod drive;
mod file_kind;
mod guard;
mod import;
mod list;
mod manual;
mod music;
mod output;
mod prove;
mod render;
mod scene;
mod solve;
mod starter;
mod values;
mod verify;

use std::process::ExitCode;

use clap::Parser;

use self::{
    arguments::{Arguments, Command},
    context::Context,
    output::{Output, Style},
};
use crate::content::Result;

pub fn main() -> ExitCode {
    let arguments = match Arguments::try_parse() {
        Ok(arguments) => arguments,
        Err(message) => return Output::new(Style::Text).usage(&message),
    };
    let style = if arguments.json {
        Style::Json
    } else {
        Style::Text
    };

    let context = Context::new(Output::new(style));
    let result = run(&context, arguments.command);
    context.output.report(result);
    context.output.exit_code()
}

fn run(context: &Context, command: Option<Command>) -> Result<()> {
    match command {
        None | Some(Command::Play { .. } | Command::Edit { .. }) => open_window(context, command),
        Some(Command::List) => list::run(context),
        Some(Command::Cars) => cars::run(context),
        Some(Command::Cup(options)) => cup::run(context, &options),
        Some(Command::Daily(options)) => daily::run(context, &options),
        Some(Command::Scene(options)) => scene::run(context, &options),
        Some(Command::Check { targets }) => check::run(context, &targets),
        Some(Command::Drive(options)) => drive::run(context, &options),
        Some(Command::Solve(options)) => solve::run(context, &options),
        Some(Command::Prove(options)) => prove::run(context, &options),
        Some(Command::Verify(options)) => verify::run(context, &options),
        Some(Command::Render(options)) => render::run(context, &options),
        Some(Command::Bench(options)) => bench::run(context, &options),
        Some(Command::Import(options)) => import::run(context, &options),
        Some(Command::Pack(options)) => convert::pack(context, &options),
        Some(Command::Script(options)) => convert::script(context, &options),
        Some(Command::New(options)) => starter::new(context, &options),
        Some(Command::CopyContent(options)) => starter::copy_content(context, &options),
        Some(Command::Music(options)) => music::run(context, &options),
        Some(Command::Completions { shell }) => manual::print_completions(context, shell),
        Some(Command::Manual(options)) => manual::write_pages(context, &options),
    }
}

#[cfg(feature = "window")]
fn open_window(context: &Context, command: Option<Command>) -> Result<()> {
    use crate::game::Launch;

    let launch = match command {
        Some(Command::Play {
            map,
            replay,
            ghost,
            seed,
            rivals,
            players,
            car,
        }) => {
            let cars = car.entry(&context.loader())?.cars;
            if !cars.is_empty() {
                // A car that does not suit the map is reported before any window opens.
                context.load_map_for(&map, &car, 1)?;
            }
            Launch::Race {
                map,
                replay,
                ghosts: ghost,
                seed,
                rivals,
                players,
                cars,
            }
        }
        Some(Command::Edit { map }) => Launch::Editor { map },
        _ => Launch::Title,
    };
    crate::game::run(context.library.clone(), launch)
}

#[cfg(not(feature = "window"))]
fn open_window(_: &Context, _: Option<Command>) -> Result<()> {
    Err(crate::content::Error::new(
        "this build has no window; build it with the default feature `window` to play",
    ))
}
