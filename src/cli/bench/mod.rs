//! `bench`: times whole frames, the simulation, and loading.

mod cameras;
mod playback;
mod timing;

use std::{path::PathBuf, sync::Arc, time::Duration};

use fearless_simd::Level;
use serde_json::{Value, json};

use self::{
    playback::{Breakdown, Figure, Playback},
    timing::{Samples, time_ms},
};
use super::{
    Context,
    render::{LookOptions, check_has_free_camera},
    values::{self, Size},
};
use crate::content::car::Entry;
use crate::sim::loaded_map::{LoadedMap, showcase};
use crate::{
    content::{Error, Result, Source, map::MapId},
    render::Renderer,
    scene::{Presentation, camera::Camera, timeline::Timeline},
    sim::{
        MAX_SEATS, Race, Setup,
        replay::{Recorder, Replay},
    },
    world::Course,
};

/// A run's frames are drawn again and again for at least this long.
const FRAME_BUDGET: Duration = Duration::from_millis(1200);
/// The same for loading, and for the simulation.
const OTHER_BUDGET: Duration = Duration::from_millis(120);
/// How many places in a run are sought.
const SEEKS: u32 = 20;

#[derive(clap::Args)]
pub struct Options {
    /// [default: all maps]
    #[arg(value_name = "MAP")]
    maps: Vec<String>,
    #[arg(long, default_value = "1920x1080", value_name = "WxH", value_parser = values::size)]
    size: Size,
    /// [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=256))]
    threads: Option<u16>,
    /// Draw from these cameras, 90 degrees across: rows of x, y, z, forward_x, forward_y, forward_z
    #[arg(long, value_name = "TSV")]
    cameras: Option<PathBuf>,
    /// The run to follow [default: the author's, else the route follower's, else a car at rest]
    #[arg(long, value_name = "FILE")]
    replay: Option<PathBuf>,
    /// Split the screen among so many route followers
    #[arg(long, conflicts_with_all = ["replay", "cameras"], value_name = "N", value_parser = values::players(MAX_SEATS))]
    players: Option<usize>,
    /// Use no better vector instructions than these [default: the best that there are]
    #[arg(long)]
    simd: Option<InstructionSet>,
    /// Leave out the stages and the counts
    #[arg(long)]
    brief: bool,
    #[command(flatten)]
    look: LookOptions,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum InstructionSet {
    Baseline,
    Avx2,
}

impl Options {
    fn renderer(&self) -> Renderer {
        let mut renderer = self.look.renderer();
        renderer.level = match self.simd {
            Some(InstructionSet::Baseline) => Level::baseline(),
            #[cfg(target_arch = "x86_64")]
            Some(InstructionSet::Avx2) => {
                renderer.level.as_avx2().map_or(renderer.level, Level::Avx2)
            }
            _ => renderer.level,
        };
        renderer
    }
}

/// All that is measured on one map.
struct Measurements {
    id: MapId,
    frames: Samples,
    first_frame_ms: f64,
    tick_us: f64,
    load_ms: f64,
    restart_ms: f64,
    seek_ms: f64,
    breakdown: Breakdown,
}

pub fn run(context: &Context, options: &Options) -> Result<()> {
    let cameras = match &options.cameras {
        Some(path) => Some(cameras::read(path, options.size)?),
        None => None,
    };
    // To rayon, no threads means one for each core.
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(options.threads.map_or(0, usize::from))
        .build()
        .map_err(Error::new)?;

    for map in context.maps_or_all(&options.maps) {
        if context.output.is_closed() {
            break;
        }
        match pool.install(|| measure(context, &map, options, cameras.as_deref())) {
            Ok(measured) => {
                let lines = measured.to_lines();
                context.output.row_of_lines(measured.to_json(), &lines);
            }
            Err(error) => context.output.fail(error),
        }
    }
    Ok(())
}

fn measure(
    context: &Context,
    map: &str,
    options: &Options,
    cameras: Option<&[Camera]>,
) -> Result<Measurements> {
    let replay_file = options.replay.as_deref().map(Source::read).transpose()?;
    let entries = match &replay_file {
        Some(source) => Replay::read(source)?.setup.entries(None),
        None => vec![Entry::default(); options.players.unwrap_or(1)],
    };
    let load = || LoadedMap::load(&context.loader().with_entries(entries.clone()), map);
    let LoadedMap {
        course,
        authors_run,
        ..
    } = load()?;
    if cameras.is_some() {
        check_has_free_camera(course.card.id.mode)?;
    }
    let run = if let Some(source) = &replay_file {
        Replay::read_current(source, &course)?
    } else if let Some(players @ 2..) = options.players {
        Replay::by_followers(&course, Setup::new(&course, 0).with_players(players))
    } else {
        Arc::unwrap_or_clone(showcase(&course, authors_run.as_ref()))
    };

    let load_ms = Samples::collect(OTHER_BUDGET, || [time_ms(load)]).median();
    let tick_us = median_tick_us(&course, &run);

    let mut playback = Playback::new(&course, &run, cameras, options.renderer(), options.size);
    let first_frame_ms = playback.time_first_frame();
    let frames = Samples::collect(FRAME_BUDGET, || playback.time_frames());

    let restart_ms = time_ms(|| Presentation::new(&course, run.setup.clone()));
    let seek_ms = slowest_seek_ms(&course, &run);
    let breakdown = if options.brief {
        Breakdown::default()
    } else {
        playback.breakdown(tick_us)
    };

    Ok(Measurements {
        id: course.card.id.clone(),
        frames,
        first_frame_ms,
        tick_us,
        load_ms,
        restart_ms,
        seek_ms,
        breakdown,
    })
}

/// Each sample is the mean over the whole run.
fn median_tick_us(course: &Arc<Course>, run: &Replay) -> f64 {
    let races = Samples::collect(OTHER_BUDGET, || {
        let mut race = Race::new(course, run.setup.clone());
        let simulate = || {
            for tick in 0..run.ticks() {
                race.step(&run.inputs_at(tick));
            }
        };
        [time_ms(simulate)]
    });
    races.median() * 1000.0 / f64::from(run.ticks().max(1))
}

/// Seeks from the end to the start, so that each seek has to restore a keyframe.
fn slowest_seek_ms(course: &Arc<Course>, run: &Replay) -> f64 {
    let mut timeline = Timeline::survey(course, run, Vec::new());
    let mut presentation = Presentation::new(course, run.setup.clone());
    let recording = Recorder::resume(run);
    let mut slowest: f64 = 0.0;
    for step in (1..=SEEKS).rev() {
        let tick = run.ticks() / SEEKS * step;
        slowest = slowest.max(time_ms(|| {
            timeline.seek(&mut presentation, &recording, tick)
        }));
    }
    slowest
}

impl Measurements {
    fn to_json(&self) -> Value {
        let object = |figures: &[Figure]| -> Value {
            figures
                .iter()
                .map(|figure| (figure.name.clone(), figure.value))
                .collect()
        };
        json!({
            "name": self.id.to_string(),
            "mode": self.id.mode.name(),
            "frames": self.frames.count(),
            "frame_ms": { "median": self.frames.median(), "p99": self.frames.percentile(99) },
            "tick_us": self.tick_us,
            "load_ms": self.load_ms,
            "first_frame_ms": self.first_frame_ms,
            "restart_ms": self.restart_ms,
            "seek_ms": self.seek_ms,
            "stages_ms": object(&self.breakdown.stages_ms),
            "counts": object(&self.breakdown.counts),
        })
    }

    fn to_lines(&self) -> Vec<String> {
        let mut lines = vec![format!(
            "{:<25} frame {:.3} ms (p99 {:.3}, {} frames), tick {:.2} us, load {:.1} ms",
            self.id.to_string(),
            self.frames.median(),
            self.frames.percentile(99),
            self.frames.count(),
            self.tick_us,
            self.load_ms
        )];

        let stages = self.breakdown.stages_ms.iter().map(describe_stage);
        let counts = self.breakdown.counts.iter().map(describe_count);
        for details in [Vec::from_iter(stages), Vec::from_iter(counts)] {
            if !details.is_empty() {
                lines.push(format!("    {}", details.join(", ")));
            }
        }
        lines
    }
}

fn describe_stage(stage: &Figure) -> String {
    format!("{} {:.3}", stage.name, stage.value)
}

fn describe_count(count: &Figure) -> String {
    let decimals = if count.value < 10.0 { 2 } else { 0 };
    format!(
        "{:.decimals$} {}",
        count.value,
        count.name.replace('_', " ")
    )
}
