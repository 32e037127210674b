//! `completions` and `manual`: the commands' help, for shells and for `man`.

use std::path::PathBuf;

use clap::CommandFactory;
use clap_complete::Shell;
use clap_mangen::Man;

use super::{
    Context,
    arguments::Arguments,
    guard::{Overwrite, Product},
};
use crate::content::{Error, Result};

#[derive(clap::Args)]
pub struct Options {
    folder: PathBuf,
    #[command(flatten)]
    overwrite: Overwrite,
}

pub fn print_completions(context: &Context, shell: Shell) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "overdraw", &mut script);
    context.output.print(&script);
    Ok(())
}

/// Writes a page for the game, and one for each of its commands.
pub fn write_pages(context: &Context, options: &Options) -> Result<()> {
    let mut game = Arguments::command().disable_help_subcommand(true);
    game.build();
    let commands = game
        .get_subcommands()
        .filter(|command| !command.is_hide_set());

    for command in commands.chain([&game]) {
        let page = Man::new(command.clone());
        let mut text = Vec::new();
        page.render(&mut text).map_err(Error::new)?;

        let path = options.folder.join(page.get_filename());
        context
            .guard
            .claim(&path, Product::ManualPage, options.overwrite)?
            .write(&text)?;
    }
    Ok(())
}
