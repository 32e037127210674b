//! `drive`: runs a race with no window.

use std::path::PathBuf;

use serde_json::json;

use super::{
    Context,
    cars::CarOption,
    guard::{Overwrite, Product},
    values,
};
use crate::sim::loaded_map::LoadedMap;
use crate::{
    content::{Error, Result},
    sim::{
        MAX_SEATS, MAX_TICKS, Race, Rivals, Setup,
        driver::{self, Driver, PATIENCE_TICKS, Skill},
        script,
        telemetry::Sample,
    },
};

const TRACE_HEADER: &str =
    "tick\tx\ty\tz\tspeed_kmh\tslip_degrees\tsuspension_cm\tsteer\tthrottle\tbrake\tup_y\tgates\n";

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("driver").required(true))]
pub struct Options {
    map: String,
    /// Lines of FROM-TO ACTION [VALUE], in seconds; give one for each player
    #[arg(long, group = "driver", value_name = "FILE")]
    script: Vec<PathBuf>,
    /// The route follower drives every seat
    #[arg(long, group = "driver")]
    bot: bool,
    /// It drives as a new player would: 200 ms late, with on-off keys
    #[arg(long, requires = "bot")]
    new_player: bool,
    /// How many players race [default: one, or one for each script]
    #[arg(long, value_name = "N", value_parser = values::players(MAX_SEATS))]
    players: Option<usize>,
    /// Chooses the traffic and the endless road. Its low bits are the route follower's forks: 0 left, 1 right
    #[arg(long, default_value_t = 0, value_name = "N")]
    seed: u64,
    /// Who to race against, on a map that has rivals [default: medium, or none on a highway]
    #[arg(long)]
    rivals: Option<Rivals>,
    #[command(flatten)]
    car: CarOption,
    /// Race karts without items
    #[arg(long)]
    no_items: bool,
    /// The cars from the pole back, from 1: the players, and then the rivals from the slowest
    #[arg(long, value_delimiter = ',', value_name = "N,N,...", value_parser = values::players(MAX_SEATS))]
    grid: Vec<usize>,
    /// The route follower drifts only where it must, and in a kart never
    #[arg(long, requires = "bot")]
    no_drifts: bool,
    /// Stop after this many ticks [default: the end of the script, or 20 minutes]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(..=i64::from(MAX_TICKS)))]
    ticks: Option<u32>,
    /// Save the run
    #[arg(long, value_name = "REPLAY")]
    out: Option<PathBuf>,
    /// Save a table of the first player's car, with a row for each tick
    #[arg(long, value_name = "TSV")]
    trace: Option<PathBuf>,
    #[command(flatten)]
    overwrite: Overwrite,
}

/// Who drives, and for how long unless `--ticks` says otherwise.
struct Stint {
    /// One for each seat.
    drivers: Vec<Box<dyn Driver>>,
    ticks: u32,
}

pub fn run(context: &Context, options: &Options) -> Result<()> {
    let players = options.players.unwrap_or(options.script.len().max(1));
    let map = context.load_map_for(&options.map, &options.car, players.min(MAX_SEATS))?;
    let course = &map.course;
    let rivals = options.rivals.unwrap_or(Rivals::usual_on(&course.card));
    let setup = Setup {
        items: !options.no_items,
        grid: options.grid.iter().map(|number| number - 1).collect(),
        ..Setup::against(course, rivals, options.seed).with_players(players)
    };
    let cars = players + setup.rival_count(&course.card);
    let lists_each_car = setup.grid.len() == cars && (0..cars).all(|car| setup.grid.contains(&car));
    if !setup.grid.is_empty() && !lists_each_car {
        return Err(Error::new(format!(
            "--grid must list each number from 1 to {cars} once"
        )));
    }
    let mut stint = if options.bot {
        followers_stint(&map, &setup, options)?
    } else {
        scripted_stint(context, &options.script, players)?
    };
    let guard = &context.guard;
    let overwrite = options.overwrite;
    let replay_file = guard.claim_if_given(options.out.as_deref(), Product::Replay, overwrite)?;
    let trace_file = guard.claim_if_given(options.trace.as_deref(), Product::Trace, overwrite)?;

    let mut race = Race::new(course, setup);
    let ticks = options.ticks.unwrap_or(stint.ticks);
    let mut trace = String::from(TRACE_HEADER);
    let run = driver::drive(&mut race, &mut stint.drivers, ticks, |race| {
        if trace_file.is_some() {
            trace += &trace_row(race);
        }
    });

    if let Some(file) = trace_file {
        file.write(trace.as_bytes())?;
    }
    if let Some(file) = replay_file {
        file.write(&run.to_bytes()?)?;
    }

    // Medals are for driving alone.
    let solo_result = run.score_or_time().filter(|_| !run.setup.is_shared());
    let medal = solo_result.and_then(|score_or_time| course.card.medal_for(score_or_time));
    let fields = json!({
           "medal": medal.map(|medal| medal.name()),
           "place": race.car(0).progress().place,
    "car": course.field.seat(0).car_name.as_deref(),
       });
    context.output.run_row(&run, fields, &course.card.id);
    Ok(())
}

fn scripted_stint(context: &Context, paths: &[PathBuf], players: usize) -> Result<Stint> {
    let count = paths.len();
    if count > MAX_SEATS {
        return Err(Error::new(format!(
            "{count} scripts are past the limit of {MAX_SEATS} players"
        )));
    }
    if count != players {
        return Err(Error::new(format!(
            "give one --script for each player: --players is {players}, and there are {count}"
        )));
    }

    let mut stint = Stint {
        drivers: Vec::new(),
        ticks: 0,
    };
    for path in paths {
        let inputs = script::parse(&context.read(path)?)?;
        stint.ticks = stint.ticks.max(inputs.len() as u32);
        stint.drivers.push(Box::new(inputs));
    }
    Ok(stint)
}

fn followers_stint(map: &LoadedMap, setup: &Setup, options: &Options) -> Result<Stint> {
    let skill = if options.new_player {
        Skill::NEW_PLAYER
    } else if options.no_drifts {
        Skill::GOOD
    } else {
        Skill::good_on(&map.course.card)
    };
    let Some(drivers) = driver::followers(&map.course, setup, skill) else {
        let source = &map.file.source;
        return Err(source.error("the map has no route to follow; drive it with --script"));
    };
    Ok(Stint {
        drivers,
        ticks: PATIENCE_TICKS,
    })
}

/// The values that [`TRACE_HEADER`] names, as they are now.
fn trace_row(race: &Race) -> String {
    let pose = race.car(0).motion().pose;
    let sample = Sample::of(race.car(0));
    let numbers = [
        pose.position.x,
        pose.position.y,
        pose.position.z,
        sample.speed_kmh,
        sample.slip_degrees,
        sample.suspension_cm,
        sample.input.steer(),
        sample.input.throttle(),
        sample.input.brake(),
        pose.up().y,
    ];
    let columns = numbers.map(|number| format!("{number:.3}")).join("\t");
    let gates = race.car(0).progress().splits_ms.len();
    format!("{}\t{columns}\t{gates}\n", race.tick())
}
