//! `bench`: times whole frames, the simulation, and loading.

use std::{
    hint::black_box,
    path::{Path, PathBuf},
    sync::Arc,
    time::{Duration, Instant},
};

use bevy::math::{DQuat, DVec3};
use fearless_simd::Level;
use serde_json::{Value, json};

use super::{
    Context,
    picture::{LookOptions, size},
};
use crate::{
    content::{Error, Result, Source, image::Image, map::Mode},
    render::{Renderer, probe::Counts},
    scene::{Scene, Show, View, camera::Camera, timeline::Timeline},
    sim::{Pose, Race, replay::Replay},
    world::Course,
};

const FRAMES_A_RUN: u32 = 240;
const MOST_FRAMES: u32 = 7200;
const COUNTED_FRAMES: u32 = 3;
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
    /// Leave out the stages and the counts
    #[arg(long)]
    brief: bool,
    #[command(flatten)]
    look: LookOptions,
}

pub fn run(context: &Context, options: &Options) -> Result<()> {
    let cameras = options
        .cameras
        .as_deref()
        .map(|path| read_cameras(path, options.size))
        .transpose()?;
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

fn measure(
    context: &Context,
    map: &str,
    options: &Options,
    cameras: Option<&[Camera]>,
) -> Result<()> {
    let (file, course) = context.open(map)?;
    let run = match &options.replay {
        Some(path) => Replay::read_current(&Source::read(path)?, &course)?,
        None => Replay::showcase(&context.loader(), &file, &course),
    };
    if cameras.is_some() && course.card.id.mode == Mode::Highway {
        return Err(Error::new(
            "a highway is not a 3D scene, so it has no other camera",
        ));
    }
    let loads = repeat(OTHER_BUDGET, |times| {
        times.push(timed(|| context.open(map)))
    });
    let races = repeat(OTHER_BUDGET, |times| {
        let mut race = Race::new(&course, run.setup.clone());
        times.push(timed(|| {
            run.inputs.iter().for_each(|&input| race.step(input))
        }));
    });
    let mut reel = Reel::new(&course, &run, options, cameras);
    let first_frame_ms = reel.play([1; 2], |renderer, scene, frame| renderer.draw(scene, frame))[0];
    let frames = repeat(FRAME_BUDGET, |times| {
        times.extend(reel.play([reel.frames(); 2], |renderer, scene, frame| {
            renderer.draw(scene, frame)
        }))
    });
    let (restart_ms, seek_ms) = (
        timed(|| Show::new(&course, run.setup.clone())),
        slowest_seek(&course, &run),
    );
    let (median, p99) = (percentile(&frames, 50), percentile(&frames, 99));
    let (load_ms, tick_us) = (
        percentile(&loads, 50),
        percentile(&races, 50) * 1000.0 / f64::from(run.ticks().max(1)),
    );
    let (id, [stages, counts]) = (
        &course.card.id,
        if options.brief {
            Default::default()
        } else {
            reel.split(tick_us)
        },
    );
    let split = stages.iter().map(|(stage, ms)| format!("{stage} {ms:.3}"));
    let counted = counts.iter().map(|(things, count)| {
        format!(
            "{count:.*} {}",
            if *count < 10.0 { 2 } else { 0 },
            things.replace('_', " ")
        )
    });
    let details: String = [split.collect::<Vec<_>>(), counted.collect()]
        .iter()
        .filter(|list| !list.is_empty())
        .map(|list| format!("\n    {}", list.join(", ")))
        .collect();
    context.output.row(
        json!({
            "name": id.to_string(), "mode": id.mode.name(), "frames": frames.len(),
            "frame_ms": { "median": median, "p99": p99 }, "tick_us": tick_us, "load_ms": load_ms, "first_frame_ms": first_frame_ms, "restart_ms": restart_ms, "seek_ms": seek_ms,
            "stages_ms": Value::from_iter(stages), "counts": Value::from_iter(counts),
        }),
        format_args!(
            "{:<26}frame {median:.3} ms (p99 {p99:.3}, {} frames), tick {tick_us:.2} us, load {load_ms:.1} ms{details}",
            id.to_string(),
            frames.len()
        ),
    );
    Ok(())
}

/// Of twenty, in milliseconds.
fn slowest_seek(course: &Arc<Course>, run: &Replay) -> f64 {
    let (mut timeline, mut show) = (
        Timeline::survey(course, run, Vec::new()),
        Show::new(course, run.setup.clone()),
    );
    let seek = |step: u32| timed(|| timeline.seek(&mut show, &run.inputs, run.ticks() / 20 * step));
    (1..=20).rev().map(seek).fold(0.0, f64::max)
}

/// Goes through the frames of a run.
struct Reel<'a> {
    course: &'a Arc<Course>,
    run: &'a Replay,
    cameras: Option<&'a [Camera]>,
    renderer: Renderer,
    frame: Image,
}

impl<'a> Reel<'a> {
    fn new(
        course: &'a Arc<Course>,
        run: &'a Replay,
        options: &Options,
        cameras: Option<&'a [Camera]>,
    ) -> Self {
        let mut renderer = options.look.renderer();
        renderer.level = match options.simd.as_deref() {
            Some("baseline") => Level::baseline(),
            #[cfg(target_arch = "x86_64")]
            Some(_) => renderer.level.as_avx2().map_or(renderer.level, Level::Avx2),
            _ => renderer.level,
        };
        Self {
            course,
            run,
            cameras,
            renderer,
            frame: Image::filled(options.size.0, options.size.1, 0),
        }
    }

    /// A picture that scrolls, or whose sprites are baked as they come, costs what has changed. So it is timed as it
    /// is played, at 60 frames a second, or at fewer if the run is long.
    fn frames(&self) -> u32 {
        let own = if matches!(self.course.card.id.mode, Mode::Rally | Mode::Highway) {
            (self.run.ticks() * 3 / 5).clamp(1, MOST_FRAMES)
        } else {
            FRAMES_A_RUN
        };
        self.cameras.map_or(own, |cameras| cameras.len() as u32)
    }

    /// Visits the first `count` of `of` evenly spaced moments, and returns how long each took, its scene included.
    fn play(
        &mut self,
        [count, of]: [u32; 2],
        mut visit: impl FnMut(&mut Renderer, &Scene, &mut Image),
    ) -> Vec<f64> {
        let mut show = Show::new(self.course, self.run.setup.clone());
        let frame = |index: u32| {
            show.play_to(
                self.run,
                (u64::from(self.run.ticks()) * u64::from(index) / u64::from(of)) as u32,
            );
            show.camera = self
                .cameras
                .map(|cameras| cameras[index as usize * cameras.len() / of as usize]);
            timed(|| {
                let mut scene = show.scene(1.0);
                show.camera
                    .inspect(|&camera| put_car_before(&mut scene, camera));
                visit(&mut self.renderer, &scene, &mut self.frame);
            })
        };
        (0..count.min(of)).map(frame).collect()
    }

    /// The mean milliseconds of each stage, and the mean counts, from further passes that do not touch the frame times.
    fn split(&mut self, tick_us: f64) -> [Vec<(String, f64)>; 2] {
        let (frames, mean) = (
            [self.frames().min(1200), self.frames()],
            |times: Vec<f64>| times.iter().sum::<f64>() / times.len() as f64,
        );
        let mut stages = vec![
            ("simulation".into(), tick_us / 600.0),
            ("scene".into(), mean(self.play(frames, |_, _, _| {}))),
        ];
        self.renderer.stopwatch.is_on = true;
        self.play(frames, |renderer, scene, frame| renderer.draw(scene, frame));
        stages.extend(
            self.renderer
                .stopwatch
                .take()
                .into_iter()
                .map(|(stage, ms)| (stage, ms / f64::from(frames[0]))),
        );
        let mut counts = Counts::default().named();
        self.play([COUNTED_FRAMES; 2], |renderer, scene, frame| {
            counts
                .iter_mut()
                .zip(renderer.probe(scene, frame).counts.named())
                .for_each(|(sum, count)| sum.1 += count.1 / f64::from(COUNTED_FRAMES));
        });
        [
            stages,
            counts
                .into_iter()
                .filter(|(_, count)| *count > 0.0)
                .map(|(things, count)| (things.into(), count))
                .collect(),
        ]
    }
}

/// Puts the car and its shadow in front of a camera, as they would be in a race.
fn put_car_before(scene: &mut Scene, camera: Camera) {
    let View::Stunt(view) = &mut scene.view else {
        return;
    };
    let ahead = camera
        .forward
        .with_y(0.0)
        .normalize_or(camera.up)
        .as_dvec3();
    let pose = Pose {
        position: camera.position.as_dvec3() + ahead * 5.5 - DVec3::Y * 1.9,
        rotation: DQuat::from_rotation_y(libm::atan2(-ahead.x, -ahead.z)),
    };
    view.car.iter_mut().for_each(|car| car.pose = pose);
    view.shadow.iter_mut().for_each(|shadow| {
        shadow.pose = Pose {
            position: pose.position - DVec3::Y * 0.62,
            ..pose
        }
    });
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
    let rows = text
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty() && !line.starts_with(['x', 'X', '#']));
    let cameras = rows.map(|line| {
        let numbers: Option<Vec<f64>> = line
            .split_whitespace()
            .map(|part| part.parse().ok().filter(|number: &f64| number.abs() < 1e5))
            .collect();
        let start = line.as_ptr().addr() - text.as_ptr().addr();
        let wrong = || {
            source.error_at(
                start..start + line.len(),
                "expected six numbers: x, y, z, forward_x, forward_y and forward_z",
            )
        };
        let numbers = numbers
            .filter(|numbers| numbers.len() == 6)
            .ok_or_else(wrong)?;
        Ok(Camera::looking(
            DVec3::from_slice(&numbers),
            DVec3::from_slice(&numbers[3..]),
            DVec3::Y,
            spread,
        ))
    });
    let cameras: Vec<Camera> = cameras.collect::<Result<_>>()?;
    if cameras.is_empty() {
        Err(source.error("there are no cameras in this file"))
    } else {
        Ok(cameras)
    }
}
