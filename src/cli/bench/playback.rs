//! Draws evenly spaced frames of a run, and times or counts what each takes.

use std::sync::Arc;

use bevy::math::IVec2;

use super::{cameras::put_car_before, timing::time_ms};
use crate::{
    cli::values::Size,
    content::map::Mode,
    render::{Frame, Renderer, probe::Counts},
    scene::{Presentation, Scenes, camera::Camera},
    sim::{TICKS_PER_SECOND, replay::Replay},
    world::Course,
};

const FRAMES_PER_SECOND: u32 = 60;
/// How many frames are drawn of a run in which each frame costs the same, whatever came before it.
const SAMPLED_FRAMES: u32 = 240;
/// The most that are drawn of a run that is played at its real frame rate.
const MAX_PLAYED_FRAMES: u32 = 7200;
/// The most whose stages are timed.
const MAX_STAGED_FRAMES: u32 = 1200;
/// How many are drawn with the probe, which is slow.
const COUNTED_FRAMES: u32 = 3;

/// Where a frame's time goes, and how much work it is. Each figure is a mean over frames.
#[derive(Default)]
pub struct Breakdown {
    pub stages_ms: Vec<Figure>,
    pub counts: Vec<Figure>,
}

pub struct Figure {
    pub name: String,
    pub value: f64,
}

impl Figure {
    fn new(name: impl Into<String>, value: f64) -> Self {
        Self {
            name: name.into(),
            value,
        }
    }
}

/// The first `count` of `total` moments that are spread evenly over a run.
#[derive(Clone, Copy)]
struct Moments {
    count: u32,
    total: u32,
}

impl Moments {
    fn all(total: u32) -> Self {
        Self {
            count: total,
            total,
        }
    }

    /// Where a moment falls in a sequence of this length.
    fn place(self, index: u32, length: u32) -> u32 {
        (u64::from(length) * u64::from(index) / u64::from(self.total)) as u32
    }
}

pub struct Playback<'a> {
    course: &'a Arc<Course>,
    run: &'a Replay,
    /// In place of the game's own camera, one for each frame.
    cameras: Option<&'a [Camera]>,
    renderer: Renderer,
    frame: Frame,
}

impl<'a> Playback<'a> {
    pub fn new(
        course: &'a Arc<Course>,
        run: &'a Replay,
        cameras: Option<&'a [Camera]>,
        renderer: Renderer,
        size: Size,
    ) -> Self {
        Self {
            course,
            run,
            cameras,
            renderer,
            frame: Frame::new(IVec2::new(size.width as i32, size.height as i32)),
        }
    }

    /// In milliseconds. Call it first, while the renderer's caches are empty.
    pub fn time_first_frame(&mut self) -> f64 {
        self.time_drawing(Moments::all(1))[0]
    }

    /// The milliseconds of each frame of one pass through the run.
    pub fn time_frames(&mut self) -> Vec<f64> {
        self.time_drawing(Moments::all(self.frame_count()))
    }

    /// Makes further passes, so that it does not affect the frame times.
    pub fn breakdown(&mut self, tick_us: f64) -> Breakdown {
        Breakdown {
            stages_ms: self.time_stages(tick_us),
            counts: self.count_work(),
        }
    }

    fn frame_count(&self) -> u32 {
        if let Some(cameras) = self.cameras {
            return cameras.len() as u32;
        }
        match self.course.card.id.mode {
            // These scroll the picture, or bake sprites as they come, so a frame costs what has changed since the last.
            Mode::Rally | Mode::Highway => {
                let played = self.run.ticks() * FRAMES_PER_SECOND / TICKS_PER_SECOND;
                played.clamp(1, MAX_PLAYED_FRAMES)
            }
            Mode::Stunt | Mode::City => SAMPLED_FRAMES,
        }
    }

    fn time_stages(&mut self, tick_us: f64) -> Vec<Figure> {
        let total = self.frame_count();
        let moments = Moments {
            count: total.min(MAX_STAGED_FRAMES),
            total,
        };
        let frames = f64::from(moments.count);

        let ticks_per_frame = f64::from(TICKS_PER_SECOND) / f64::from(FRAMES_PER_SECOND);
        let scenes_ms: f64 = self.visit(moments, |_, _, _| {}).iter().sum();
        let mut stages = vec![
            Figure::new("simulation", tick_us / 1000.0 * ticks_per_frame),
            Figure::new("scene", scenes_ms / frames),
        ];

        self.renderer.stopwatch.is_on = true;
        self.time_drawing(moments);
        for (stage, total_ms) in self.renderer.stopwatch.take() {
            stages.push(Figure::new(stage, total_ms / frames));
        }
        stages
    }

    /// Leaves out what this mode has none of. Of a split screen, it counts the first view.
    fn count_work(&mut self) -> Vec<Figure> {
        let mut means = Counts::default()
            .named()
            .map(|(name, _)| Figure::new(name, 0.0));
        self.visit(Moments::all(COUNTED_FRAMES), |renderer, scenes, frame| {
            let counts = renderer.probe_first(scenes, frame).counts.named();
            for (mean, (_, count)) in means.iter_mut().zip(counts) {
                mean.value += count / f64::from(COUNTED_FRAMES);
            }
        });
        means.into_iter().filter(|mean| mean.value > 0.0).collect()
    }

    fn time_drawing(&mut self, moments: Moments) -> Vec<f64> {
        self.visit(moments, |renderer, scenes, frame| {
            renderer.draw_all(scenes, frame);
        })
    }

    /// Calls `draw` at each moment, and returns the milliseconds that each took, with the making of its scene.
    fn visit(
        &mut self,
        moments: Moments,
        mut draw: impl FnMut(&mut Renderer, &Scenes, &mut Frame),
    ) -> Vec<f64> {
        let mut presentation = Presentation::new(self.course, self.run.setup.clone());
        let mut times = Vec::new();
        for index in 0..moments.count {
            presentation.play_to(self.run, moments.place(index, self.run.ticks()));
            if let Some(cameras) = self.cameras {
                let camera = moments.place(index, cameras.len() as u32);
                presentation.camera = Some(cameras[camera as usize]);
            }

            times.push(time_ms(|| {
                let mut scenes = presentation.scenes(1.0);
                if let Some(camera) = presentation.camera {
                    put_car_before(&mut scenes.views[0], camera);
                }
                draw(&mut self.renderer, &scenes, &mut self.frame);
            }));
        }
        times
    }
}
