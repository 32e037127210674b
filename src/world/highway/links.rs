//! The legs that no designer writes: forks, run-outs, and the endless road.

use super::{
    Highway,
    leg::{BEND_PER_CURVE, Leg, Prop, SLICE_METRES, Slice},
};
use crate::{
    content::{
        Side,
        highway::map::{Form, Placing, Section, USUAL_WIDTH},
    },
    world::{curve::plateau, rng::Rng},
};

/// The ground between the two roads where the choice is made.
const FORK_SPLIT: f32 = 9.0;
/// Longer than the view, so that nothing changes on screen when the choice is made.
const BRANCH_METRES: f32 = 760.0;
/// The branches bend apart with this curve, for this far.
const BRANCH_CURVE: f32 = 2.0;
const BRANCH_BEND_METRES: f64 = 300.0;
const FORK_METRES: f32 = 280.0;
/// How far along a fork its signpost stands.
const SIGNPOST_METRES: f32 = 200.0;
const RUN_OUT_METRES: f32 = 1200.0;
/// How far along a link its checkpoint stands.
pub const CHECKPOINT_METRES: f32 = 100.0;
/// The least length of a stretch of the endless road, and the length of the link after it.
const ENDLESS_METRES: f32 = 2200.0;
const ENDLESS_LINK_METRES: f32 = 500.0;
/// The endless road is at its hardest after this many stretches.
const HARDEST_STRETCH: f32 = 12.0;

impl Highway {
    /// A straight with the scenery of a stage's last open section. `reshape` may change its slices
    /// before the scenery is planted.
    fn link(
        &self,
        stage: usize,
        length: f32,
        split: f32,
        reshape: impl FnOnce(&mut [Slice]),
    ) -> Leg {
        let kit = &self.stages[stage];
        let last_open = kit
            .sections
            .iter()
            .rfind(|section| section.form == Form::Open);
        let scenery = last_open.map_or(&[][..], |section| &section.scenery);
        let sections = [Section {
            split,
            ..Section::straight(length, scenery)
        }];

        // A split link stays split, so the slices that would join it again are cut off.
        let mut leg = Leg::shaped(&sections, stage);
        leg.slices
            .truncate((f64::from(length) / SLICE_METRES) as usize);
        reshape(&mut leg.slices);

        // A link has ground on both sides, so a row that kept to one of them stands on both.
        let mut scenery = kit.scenery.clone();
        for (rule, _) in scenery.values_mut().flatten() {
            if matches!(rule.on, Placing::Left | Placing::Right) && rule.every < length {
                rule.on = Placing::Both;
            }
        }
        leg.plant(&sections, &scenery, 0);
        leg.plant_inner_verges();
        leg
    }

    /// What follows a finish.
    pub fn run_out(&self, stage: usize) -> Leg {
        let mut leg = self.link(stage, RUN_OUT_METRES, 0.0, |_| {});
        leg.add_arch(0.0, self.fixtures.finish);
        leg
    }

    /// The road splits, and at the end of this leg the car's side decides the way.
    pub fn fork(&self, stage: usize) -> Leg {
        let mut leg = self.link(stage, FORK_METRES, FORK_SPLIT, |_| {});
        leg.insert(Prop {
            metres: SIGNPOST_METRES,
            offset: 0.0,
            height: 0.0,
            model: self.fixtures.fork,
            scale: 1.0,
            radius: 1.2,
            side: None,
            mirrored: false,
        });
        leg
    }

    /// The two roads bending apart. `chosen` is the side that was taken and the stage that it leads to.
    /// Once there is one, offsets are from the middle of that road.
    pub fn branches(&self, stage: usize, chosen: Option<(Side, usize)>) -> Leg {
        let sign = chosen.map_or(0.0, |(side, _)| side.sign() as f32);
        let mut leg = self.link(stage, BRANCH_METRES, FORK_SPLIT, |slices| {
            let mut apart = Self::fork_offset();
            let mut heading = 0.0;
            for (index, slice) in slices.iter_mut().enumerate() {
                let t = index as f64 * SLICE_METRES / BRANCH_BEND_METRES;
                let curve = BRANCH_CURVE * plateau(t, 0.25) as f32;
                slice.curve = curve * sign;
                slice.centres = [-apart * (1.0 + sign), apart * (1.0 - sign)];
                heading += curve * BEND_PER_CURVE * SLICE_METRES as f32;
                apart += heading * SLICE_METRES as f32;
            }
        });
        leg.add_arch(CHECKPOINT_METRES, self.fixtures.checkpoint);
        leg.stages[1] = chosen.map_or(stage, |(_, next)| next);
        leg
    }

    /// How far from the middle each road is where the choice is made.
    pub fn fork_offset() -> f32 {
        (USUAL_WIDTH + FORK_SPLIT) / 2.0
    }

    /// Which stage lends its look to a stretch of the endless road. It is never the same twice running.
    fn endless_stage(&self, seed: u64, number: u32) -> usize {
        let count = self.stages.len();
        let mut rng = Rng::new(seed);
        let mut stage = 0;
        for _ in 0..number {
            stage = (stage + 1 + rng.below(count - 1)) % count;
        }
        stage
    }

    /// A stretch of the endless road, and the link from it to the next. Later ones bend more and are busier.
    pub fn endless(&self, seed: u64, number: u32) -> [Leg; 2] {
        let stage = self.endless_stage(seed, number);
        let kit = &self.stages[stage];
        let hardness = (number as f32 / HARDEST_STRETCH).min(1.0);
        let crowding = 0.8 + 1.2 * f64::from(hardness);

        let mut rng = Rng::new(seed ^ u64::from(number + 1) << 32);
        let mut sections = vec![Section::straight(120.0, &kit.sections[0].scenery)];
        let first_pattern = rng.below(kit.sections.len());
        for pattern in kit.sections.iter().cycle().skip(first_pattern) {
            sections.push(random_section(pattern, hardness, &mut rng));
            if sections.iter().map(|section| section.length).sum::<f32>() > ENDLESS_METRES {
                break;
            }
        }
        let mut stretch = Leg::shaped(&sections, stage);
        stretch.crowding = crowding;
        stretch.plant(&sections, &kit.scenery, seed ^ u64::from(number));

        let mut link = self.link(stage, ENDLESS_LINK_METRES, 0.0, |_| {});
        link.crowding = crowding;
        link.add_arch(CHECKPOINT_METRES, self.fixtures.checkpoint);
        link.stages[1] = self.endless_stage(seed, number + 1);
        [stretch, link]
    }
}

/// A section that looks like `pattern`, with a random length, curve and hill. `hardness` is from 0 to 1.
fn random_section(pattern: &Section, hardness: f32, rng: &mut Rng) -> Section {
    let length = pattern.length.clamp(180.0, 420.0) * rng.between(0.8, 1.2);
    let strength = rng.between(1.5, 4.5 + 4.5 * hardness);
    let sign = if rng.chance(0.5) { 1.0 } else { -1.0 };
    let bends = rng.chance(0.6 + 0.3 * hardness) && pattern.split == 0.0;
    let hill = match pattern.form {
        Form::Open => rng.signed() * length * 0.09,
        Form::Tunnel | Form::Bridge => 0.0,
    };
    Section {
        length,
        curve: if bends { strength * sign } else { 0.0 },
        hill,
        ..pattern.clone()
    }
}
