//! The policy of automatic resolution: a feedback controller with hysteresis. It reads no clock.
//!
//! Frames are averaged into samples of a fifth of a second, leaving out the slowest frame of each. Two samples in a
//! row that are too slow take it down, straight to the first step that is predicted to fit. It climbs once a finer step
//! has been predicted to fit, with a margin, for two seconds. Each move measures how the steps' times really compare.
//!
//! The wait for the display cannot be told from the work of the GPU's driver, so a late frame counts as too slow only
//! if drawing was a real part of it. All times are in seconds.

const SAMPLE_SECONDS: f32 = 0.2;
const MIN_SAMPLE_FRAMES: u32 = 3;
const SLOW_SAMPLES_TO_DESCEND: u32 = 2;

/// Frames are late if their mean period is more than so many budgets.
const LATE_BUDGETS: f32 = 1.1;
/// Drawing is to blame for a late frame if it takes this share of its period.
const BLAMED_SHARE: f32 = 0.2;
/// A climb must leave drawing under this share of any time that would be, or has been, too slow.
const MARGIN: f32 = 0.8;

const FIRST_PATIENCE: f32 = 2.0;
const MAX_PATIENCE: f32 = 32.0;
/// A climb that is undone within this time has failed, and multiplies the patience.
const TRIAL_SECONDS: f32 = 15.0;
const BACKOFF: f32 = 4.0;
/// A step that was too slow may have been so by chance. After this long it is tried again, once in a scene.
const RETRY_SECONDS: f32 = 30.0;

/// The first frames at a new step fill caches, and those of a new scene do so for longer.
const WARM_UP_FRAMES: u32 = 2;
const NEW_SCENE_WARM_UP: f32 = 0.5;
/// A stall uses up no more of a warm-up than this.
const MAX_WARM_UP_FRAME: f32 = 0.1;

#[derive(Clone, Copy, Debug, Default)]
pub struct FrameTime {
    /// From the frame's start to the next one's.
    pub period: f32,
    /// The part of that which a cheaper step would shorten.
    pub drawing: f32,
}

impl FrameTime {
    fn is_late(self, budget: f32) -> bool {
        self.period > LATE_BUDGETS * budget
    }

    /// The longest that drawing can take with no blame for a late frame.
    fn blameless_drawing(self) -> f32 {
        BLAMED_SHARE * self.period
    }
}

/// Chooses among steps, which are numbered from the finest.
#[derive(Default)]
pub struct Governor {
    steps: Vec<Step>,
    current: usize,
    sampler: Sampler,
    /// The step before the last move and its drawing time, until the new step has been measured.
    moved_from: Option<(usize, f32)>,
    seconds_since_move: f32,
    /// The last move was a climb, and it may yet fail.
    is_on_trial: bool,
    may_retry: bool,
    slow_samples: u32,
    /// The recent samples as one, for as long as their mean has left room for a finer step.
    fitting: Option<Sample>,
    /// How long a finer step must fit before a climb.
    patience: f32,
}

struct Step {
    cost: f32,
    /// How many times as long the step before takes to draw. It is the ratio of their costs, until it is measured.
    growth: f32,
    /// The drawing time at which this step was found too slow.
    too_slow: Option<f32>,
}

impl Governor {
    /// `costs` are the steps' expected drawing times, in any unit. They must fall, and there must be at least one.
    pub fn new(costs: &[f32]) -> Self {
        let step = |(index, &cost): (usize, &f32)| Step {
            cost,
            growth: costs[index.saturating_sub(1)] / cost,
            too_slow: None,
        };
        let mut governor = Self {
            steps: costs.iter().enumerate().map(step).collect(),
            ..Self::default()
        };
        governor.begin_scene();
        governor
    }

    pub fn step(&self) -> usize {
        self.current
    }

    /// Call when something else is to be drawn. It stays on its step, and forgets which were too slow.
    pub fn begin_scene(&mut self) {
        self.forget_slow_steps();
        self.sampler = Sampler::after(NEW_SCENE_WARM_UP);
        self.moved_from = None;
        self.is_on_trial = false;
        self.may_retry = true;
        self.slow_samples = 0;
        self.fitting = None;
        self.patience = FIRST_PATIENCE;
    }

    /// Call in place of [`Self::observe`] for a frame whose time says nothing of the picture's cost.
    pub fn skip_frame(&mut self) {
        self.sampler.frames_to_skip = WARM_UP_FRAMES;
    }

    /// `budget` is the period that frames should have.
    pub fn observe(&mut self, frame: FrameTime, budget: f32) {
        let Some(sample) = self.sampler.add(frame) else {
            return;
        };
        let Sample { mean, seconds } = sample;
        self.learn_growth(mean.drawing);
        self.pass_time(seconds);

        if mean.is_late(budget) && mean.drawing > mean.blameless_drawing() {
            self.slow_samples += 1;
        } else {
            self.slow_samples = 0;
        }
        if self.slow_samples >= SLOW_SAMPLES_TO_DESCEND {
            self.fitting = None;
            self.descend(mean, budget);
        } else {
            self.climb_if_patient(sample, budget);
        }
    }

    /// Much of drawing does not shrink with the pixels. So the time is fitted to a power of the cost, over the steps
    /// that the last move crossed.
    fn learn_growth(&mut self, drawing: f32) {
        let Some((from, drawing_before)) = self.moved_from.take() else {
            return;
        };
        let cost_ratio = self.steps[self.current].cost / self.steps[from].cost;
        let power = libm::logf(drawing / drawing_before) / libm::logf(cost_ratio);
        if !power.is_finite() {
            return;
        }
        for index in from.min(self.current)..from.max(self.current) {
            let cost_growth = self.steps[index].cost / self.steps[index + 1].cost;
            self.steps[index + 1].growth = libm::powf(cost_growth, power.clamp(0.0, 1.0));
        }
    }

    fn pass_time(&mut self, seconds: f32) {
        self.seconds_since_move += seconds;
        if self.is_on_trial && self.seconds_since_move > TRIAL_SECONDS {
            self.is_on_trial = false;
            self.patience = FIRST_PATIENCE;
            // A climb that holds shows that times have changed.
            self.forget_slow_steps();
        }
        if self.may_retry && self.current > 0 && self.seconds_since_move > RETRY_SECONDS {
            self.may_retry = false;
            self.steps[self.current - 1].too_slow = None;
        }
    }

    fn forget_slow_steps(&mut self) {
        for step in &mut self.steps {
            step.too_slow = None;
        }
    }

    /// It goes by the costs, which promise the most that a step can save, so it never goes too far.
    fn descend(&mut self, mean: FrameTime, budget: f32) {
        let last = self.steps.len() - 1;
        if self.current == last {
            return;
        }
        if self.is_on_trial {
            self.patience = (self.patience * BACKOFF).min(MAX_PATIENCE);
        }
        self.steps[self.current].too_slow = Some(mean.drawing);

        let seconds_per_cost = mean.drawing / self.steps[self.current].cost;
        let target = MARGIN * budget.max(mean.blameless_drawing());
        let may_fit = |&step: &usize| self.steps[step].cost * seconds_per_cost < target;
        let step = (self.current + 1..last).find(may_fit).unwrap_or(last);
        self.move_to(step, mean.drawing);
    }

    /// It goes by the mean of the whole wait, since on a busy machine some sample is always spoilt. After a
    /// failed climb, none may be.
    fn climb_if_patient(&mut self, sample: Sample, budget: f32) {
        let recent = match self.fitting.take() {
            Some(earlier) => earlier.joined(sample),
            None => sample,
        };
        let step = self.finest_that_fits(recent.mean, budget);
        let has_failed = self.patience > FIRST_PATIENCE;
        let is_spoilt = self.finest_that_fits(sample.mean, budget) == self.current;
        if step == self.current || (has_failed && is_spoilt) {
            return;
        }
        if recent.seconds < self.patience || self.slow_samples > 0 {
            self.fitting = Some(recent);
        } else {
            self.move_to(step, recent.mean.drawing);
        }
    }

    fn finest_that_fits(&self, mean: FrameTime, budget: f32) -> usize {
        let limit = if mean.is_late(budget) {
            mean.blameless_drawing()
        } else {
            budget
        };
        let mut drawing = mean.drawing;
        for step in (1..=self.current).rev() {
            drawing *= self.steps[step].growth;
            let too_slow = self.steps[step - 1].too_slow.unwrap_or(limit);
            if drawing > MARGIN * too_slow.min(limit) {
                return step;
            }
        }
        0
    }

    fn move_to(&mut self, step: usize, drawing: f32) {
        self.moved_from = Some((self.current, drawing));
        self.is_on_trial = step < self.current;
        self.current = step;
        self.seconds_since_move = 0.0;
        self.skip_frame();
    }
}

#[derive(Clone, Copy)]
struct Sample {
    mean: FrameTime,
    seconds: f32,
}

impl Sample {
    fn joined(self, other: Self) -> Self {
        let seconds = self.seconds + other.seconds;
        let mix = |own: f32, others: f32| (own * self.seconds + others * other.seconds) / seconds;
        Self {
            mean: FrameTime {
                period: mix(self.mean.period, other.mean.period),
                drawing: mix(self.mean.drawing, other.mean.drawing),
            },
            seconds,
        }
    }
}

/// Gathers frames into samples, by a trimmed mean. A median would miss a processor that is taken away in bursts.
#[derive(Default)]
struct Sampler {
    frames_to_skip: u32,
    seconds_to_skip: f32,
    frames: u32,
    total: FrameTime,
    slowest: FrameTime,
}

impl Sampler {
    fn after(warm_up: f32) -> Self {
        Self {
            frames_to_skip: WARM_UP_FRAMES,
            seconds_to_skip: warm_up,
            ..Self::default()
        }
    }

    fn add(&mut self, mut frame: FrameTime) -> Option<Sample> {
        if self.frames_to_skip > 0 || self.seconds_to_skip > 0.0 {
            self.frames_to_skip = self.frames_to_skip.saturating_sub(1);
            self.seconds_to_skip -= frame.period.min(MAX_WARM_UP_FRAME);
            return None;
        }

        if frame.period > self.slowest.period {
            std::mem::swap(&mut frame, &mut self.slowest);
        }
        self.total.period += frame.period;
        self.total.drawing += frame.drawing;
        self.frames += 1;
        if self.frames < MIN_SAMPLE_FRAMES || self.total.period < SAMPLE_SECONDS {
            return None;
        }

        let Self { total, frames, .. } = std::mem::take(self);
        let counted = (frames - 1) as f32;
        Some(Sample {
            mean: FrameTime {
                period: total.period / counted,
                drawing: total.drawing / counted,
            },
            seconds: total.period,
        })
    }
}
