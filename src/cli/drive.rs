//! `drive`: runs a race with no window.

use std::{fmt::Write, path::PathBuf};

use serde_json::json;

use super::Context;
use crate::{
    content::Result,
    sim::{
        MAX_TICKS, Race, Rivals, Setup,
        driver::{self, Driver, PATIENCE_TICKS, Skill},
        script,
        telemetry::Sample,
    },
};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("driver").required(true))]
pub struct Options {
    map: String,
    /// Lines of FROM-TO ACTION [VALUE], in seconds
    #[arg(long, group = "driver", value_name = "FILE")]
    script: Option<PathBuf>,
    /// The route follower drives
    #[arg(long, group = "driver")]
    bot: bool,
    /// It drives as a new player would: 200 ms late, with on-off keys
    #[arg(long, requires = "bot")]
    new_player: bool,
    /// Chooses the traffic and the endless road. Its low bits are the route follower's forks: 0 left, 1 right
    #[arg(long, default_value_t = 0, value_name = "N")]
    seed: u64,
    /// Who to race against, on a map that has rivals
    #[arg(long, default_value = "medium")]
    rivals: Rivals,
    /// Stop after this many ticks [default: the end of the script, or 20 minutes]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(..=i64::from(MAX_TICKS)))]
    ticks: Option<u32>,
    /// Save the run
    #[arg(long, value_name = "REPLAY")]
    out: Option<PathBuf>,
    /// Save a table with a row for each tick
    #[arg(long, value_name = "TSV")]
    trace: Option<PathBuf>,
}

pub fn run(context: &Context, options: &Options) -> Result<()> {
    let (file, course) = context.open(&options.map)?;
    let (mut driver, ticks): (Box<dyn Driver>, u32) = match &options.script {
        Some(path) => {
            let inputs = script::parse(&context.read(path)?)?;
            let ticks = inputs.len() as u32;
            (Box::new(inputs), ticks)
        }
        None => {
            let follower = driver::follower(
                &course,
                if options.new_player {
                    Skill::NEW_PLAYER
                } else {
                    Skill::GOOD
                },
                options.seed,
            );
            let no_route = || {
                file.source
                    .error("the map has no route to follow; drive it with --script")
            };
            (follower.ok_or_else(no_route)?, PATIENCE_TICKS)
        }
    };
    let mut trace = String::from(
        "tick\tx\ty\tz\tspeed_kmh\tslip_degrees\tsuspension_cm\tsteer\tthrottle\tbrake\tup_y\tgates\n",
    );
    let mut race = Race::new(
        &course,
        Setup::against(&course, options.rivals, options.seed),
    );
    let run = driver::drive(
        &mut race,
        &mut *driver,
        options.ticks.unwrap_or(ticks),
        |race| {
            if options.trace.is_some() {
                add_row(&mut trace, race);
            }
        },
    );
    options
        .trace
        .as_ref()
        .map_or(Ok(()), |path| context.save(path, trace.as_bytes()))?;
    options
        .out
        .as_ref()
        .map_or(Ok(()), |path| context.save(path, &run.to_bytes()?))?;
    let medal = run.mark().and_then(|mark| course.card.medal_for(mark));
    context.output.run(
        &run,
        json!({ "medal": medal.map(|medal| medal.name()), "place": race.progress().place }),
        &course.card.id,
    );
    Ok(())
}

fn add_row(trace: &mut String, race: &Race) {
    let (
        pose,
        Sample {
            speed_kmh,
            slip_degrees,
            suspension_cm,
            input,
            ..
        },
    ) = (race.motion().pose, Sample::of(race));
    let at = pose.position;
    let numbers = [
        at.x,
        at.y,
        at.z,
        speed_kmh,
        slip_degrees,
        suspension_cm,
        input.steer(),
        input.throttle(),
        input.brake(),
        pose.up().y,
    ];
    let columns = numbers.map(|number| format!("{number:.3}")).join("\t");
    let _ = writeln!(
        trace,
        "{}\t{columns}\t{}",
        race.tick(),
        race.progress().splits_ms.len()
    );
}
