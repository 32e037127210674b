//! The commands and their options. The doc comments here are the text of `--help`.

use std::path::PathBuf;

use clap::{Parser, Subcommand};

use super::{
    bench, cars::CarOption, convert, cup, daily, drive, import, manual, music, prove, render,
    scene, solve, starter, values, verify,
};
use crate::sim::{Rivals, setup::MAX_LOCAL_PLAYERS};

/// An arcade racer whose every pixel is drawn by the CPU.
///
/// With no command, it opens the game. A MAP is MODE/NAME, as `list` shows, the path of a file, `daily` or `daily/DATE`.
#[derive(Parser)]
#[command(name = "overdraw", version)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Option<Command>,
    /// Print one JSON object a line
    #[arg(long, global = true)]
    pub json: bool,
}

#[derive(Subcommand)]
pub enum Command {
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
        /// Split the screen. Two players start on the keyboard's halves, and a pad takes a seat at its first press
        #[arg(long, default_value_t = 1, conflicts_with = "replay", value_name = "N", value_parser = values::players(MAX_LOCAL_PLAYERS))]
        players: usize,
        #[command(flatten)]
        car: CarOption,
    },
    /// Open a stunt track in the editor
    Edit { map: String },
    /// List every map, in playing order
    List,
    /// List every car
    Cars,
    /// Validate these maps, files or folders, or all content
    Check {
        #[arg(value_name = "MAP or PATH")]
        targets: Vec<String>,
    },
    /// Run a race by a script or the route follower
    Drive(drive::Options),
    /// Have the route follower play cups straight through
    Cup(cup::Options),
    /// Make and prove daily challenges
    Daily(daily::Options),
    /// Search for a fast run, with no route to follow
    Solve(solve::Options),
    /// Remake the author's runs that are missing or outdated
    Prove(prove::Options),
    /// Simulate replays again, and fail unless each gives its stored result
    Verify(verify::Options),
    /// Make a picture, a GIF or a recording of a run
    Render(render::Options),
    /// Make a picture of the garage, the podium or an ending
    Scene(scene::Options),
    /// Time whole frames, the simulation and loading
    Bench(bench::Options),
    /// Convert a Tiled map, or a Licar map or data file, to RON
    Import(import::Options),
    /// Convert a map to the compact form for sharing, or back to RON
    #[command(visible_alias = "unpack")]
    Pack(convert::PackOptions),
    /// Convert a replay to an input script, which `drive` turns back into the same run
    Script(convert::ScriptOptions),
    /// Write a small, commented map that can be raced
    New(starter::NewOptions),
    /// Copy the game's content to the player's folder, to be changed there. Nothing is overwritten
    CopyContent(starter::CopyOptions),
    /// Play a tune of assets/music into a .wav file
    Music(music::Options),
    /// Print a shell's completions
    Completions { shell: clap_complete::Shell },
    /// Write the manual pages into a folder
    #[command(hide = true)]
    Manual(manual::Options),
}
