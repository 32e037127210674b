//! `bench`: times whole frames, the simulation, and loading.

use std::{
    hint::black_box,
    path::{Path, PathBuf},
    sync::Arc,
    time::{Duration, Instant},
};

use bevy::math::{DQuat, DVec3};
use fearless_simd::Level;
use serde_json::json;

use super::{
    Context,
    picture::{LookOptions, size},
};
use crate::{
    content::{Error, Result, Source, image::Image, map::Mode},
    scene::{Scene, Show, View, camera::Camera},
    sim::{Pose, Race, replay::Replay},
    world::Course,
};

const FRAMES_A_RUN: u32 = 240;
const FRAME_BUDGET: Duration = Duration::from_millis(1200);
const OTHER_BUDGET: Duration = Duration::from_millis(120);

#[derive(clap::Args)]
pub struct Options {
    /// [default: all maps]
    #[arg(value_name = "MAP")]
    maps: Vec<String>,
    #[arg(long, default_value = "1920x1080", value_name = "WxH", value_parser = size)]
    size: (usize, usize),
    /// [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=256))]
    threads: Option<u16>,
    /// Draw from these cameras, 90 degrees across: rows of x, y, z, forward_x, forward_y, forward_z
    #[arg(long, value_name = "TSV")]
    cameras: Option<PathBuf>,
    /// The run to follow [default: the author's, else the route follower's, else a car at rest]
    #[arg(long, value_name = "FILE")]
    replay: Option<PathBuf>,
    /// Use no better vector instructions than these [default: the best that there are]
    #[arg(long, value_parser = ["baseline", "avx2"])]
    simd: Option<String>,
    #[command(flatten)]
    look: LookOptions,
}

pub fn run(context: &Context, options: &Options) -> Result<()> {
    let cameras = options.cameras.as_deref().map(|path| read_cameras(path, options.size)).transpose()?;
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(options.threads.map_or(0, usize::from))
        .build()
        .map_err(Error::new)?;
    for map in context.maps_or_all(&options.maps) {
        pool.install(|| measure(context, &map, options, cameras.as_deref()))
            .unwrap_or_else(|error| context.output.fail(error));
    }
    Ok(())
}

fn measure(context: &Context, map: &str, options: &Options, cameras: Option<&[Camera]>) -> Result<()> {
    let (file, course) = context.open(map)?;
    let run = match &options.replay {
        Some(path) => Replay::read_current(&Source::read(path)?, &course)?,
        None => Replay::showcase(&context.loader(), &file, &course),
    };
    if let Some(&camera) = cameras.and_then(<[Camera]>::first) {
        Show::new(&course, run.setup.clone()).scene(1.0).look_from(camera)?;
    }
    let loads = repeat(OTHER_BUDGET, |times| times.push(timed(|| context.open(map))));
    let races = repeat(OTHER_BUDGET, |times| {
        let mut race = Race::new(&course, run.setup.clone());
        times.push(timed(|| run.inputs.iter().for_each(|&input| race.step(input))));
    });
    let frames = time_frames(&course, &run, options, cameras);
    let (median, p99) = (percentile(&frames, 50), percentile(&frames, 99));
    let (load_ms, tick_us) = (percentile(&loads, 50), percentile(&races, 50) * 1000.0 / f64::from(run.ticks().max(1)));
    let id = &course.card.id;
    context.output.row(
        json!({
            "name": id.to_string(), "mode": id.mode.name(), "frames": frames.len(),
            "frame_ms": { "median": median, "p99": p99 }, "tick_us": tick_us, "load_ms": load_ms,
        }),
        format_args!(
            "{:<26}frame {median:.3} ms (p99 {p99:.3}, {} frames), tick {tick_us:.2} us, load {load_ms:.1} ms",
            id.to_string(),
            frames.len()
        ),
    );
    Ok(())
}

fn time_frames(course: &Arc<Course>, run: &Replay, options: &Options, cameras: Option<&[Camera]>) -> Vec<f64> {
    let mut renderer = options.look.renderer();
    renderer.level = match options.simd.as_deref() {
        Some("baseline") => Level::baseline(),
        #[cfg(target_arch = "x86_64")]
        Some(_) => renderer.level.as_avx2().map_or(renderer.level, Level::Avx2),
        _ => renderer.level,
    };
    let mut frame = Image::filled(options.size.0, options.size.1, 0);
    // A picture that scrolls costs what has changed, so it is timed as it is played, at 60 frames a second.
    let frames = if course.card.id.mode == Mode::Rally { (run.ticks() * 3 / 5).max(1) } else { FRAMES_A_RUN };
    let count = cameras.map_or(frames, |cameras| cameras.len() as u32);
    repeat(FRAME_BUDGET, |times| {
        let mut show = Show::new(course, run.setup.clone());
        for index in 0..count {
            show.play_to(run, (u64::from(run.ticks()) * u64::from(index) / u64::from(count)) as u32);
            times.push(timed(|| {
                let mut scene = show.scene(1.0);
                if let Some(cameras) = cameras {
                    chase_from(&mut scene, cameras[index as usize]);
                }
                renderer.draw(&scene, &mut frame);
            }));
        }
    })
}

/// Looks from a camera, with the car and its shadow in front of it as they would be in a race.
fn chase_from(scene: &mut Scene, camera: Camera) {
    let (Ok(()), View::Stunt(view)) = (scene.look_from(camera), &mut scene.view) else { return };
    let ahead = camera.forward.with_y(0.0).normalize_or(camera.up).as_dvec3();
    let pose = Pose {
        position: camera.position.as_dvec3() + ahead * 5.5 - DVec3::Y * 1.9,
        rotation: DQuat::from_rotation_y(libm::atan2(-ahead.x, -ahead.z)),
    };
    view.car.iter_mut().for_each(|car| car.pose = pose);
    view.shadow.iter_mut().for_each(|shadow| shadow.pose = Pose { position: pose.position - DVec3::Y * 0.62, ..pose });
}

/// In milliseconds.
fn timed<T>(work: impl FnOnce() -> T) -> f64 {
    let started = Instant::now();
    let result = black_box(work());
    let elapsed = started.elapsed();
    drop(result);
    elapsed.as_secs_f64() * 1000.0
}

/// The times from as many rounds as start within the budget, sorted.
fn repeat(budget: Duration, mut round: impl FnMut(&mut Vec<f64>)) -> Vec<f64> {
    let (started, mut times) = (Instant::now(), Vec::new());
    while times.is_empty() || started.elapsed() < budget {
        round(&mut times);
    }
    times.sort_by(f64::total_cmp);
    times
}

fn percentile(sorted: &[f64], percent: usize) -> f64 {
    sorted[sorted.len() * percent / 100]
}

fn read_cameras(path: &Path, (width, height): (usize, usize)) -> Result<Vec<Camera>> {
    let source = Source::read(path)?;
    let text = source.text();
    // A frame wider than 16:9 shows more to the sides than the spread says.
    let spread = (height as f64 * 16.0 / 9.0 / width as f64).min(1.0);
    let rows = text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with(['x', 'X', '#']));
    let cameras = rows.map(|line| {
        let numbers: Option<Vec<f64>> =
            line.split_whitespace().map(|part| part.parse().ok().filter(|number: &f64| number.abs() < 1e5)).collect();
        let start = line.as_ptr().addr() - text.as_ptr().addr();
        let wrong = || {
            source.error_at(
                start..start + line.len(),
                "expected six numbers: x, y, z, forward_x, forward_y and forward_z",
            )
        };
        let numbers = numbers.filter(|numbers| numbers.len() == 6).ok_or_else(wrong)?;
        Ok(Camera::looking(DVec3::from_slice(&numbers), DVec3::from_slice(&numbers[3..]), DVec3::Y, spread))
    });
    let cameras: Vec<Camera> = cameras.collect::<Result<_>>()?;
    if cameras.is_empty() { Err(source.error("there are no cameras in this file")) } else { Ok(cameras) }
}
