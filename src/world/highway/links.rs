//! The legs that no designer writes: forks, run-outs, and the endless road.

use super::{
    Highway,
    leg::{BEND_PER_CURVE, Leg, Prop, SLICE_METRES},
};
use crate::{
    content::{
        Side,
        highway::map::{Form, Section},
    },
    world::{curve::plateau, rng::Rng},
};

/// The ground between the two roads where the choice is made.
const FORK_SPLIT: f32 = 9.0;
/// Longer than the view, so that nothing changes on screen when the choice is made.
const BRANCH_METRES: f32 = 760.0;
/// The branches bend apart with this curve, for this far.
const BRANCH_BEND: (f32, f32) = (2.0, 300.0);
/// How far along a link its checkpoint stands.
pub const CHECKPOINT_METRES: f32 = 100.0;
const ENDLESS_METRES: f32 = 2200.0;

impl Highway {
    /// A plain straight with a stage's last scenery.
    fn straight(&self, stage: usize, length: f32, split: f32) -> (Leg, [Section; 1]) {
        let open = self.stages[stage]
            .sections
            .iter()
            .rev()
            .find(|section| section.form == Form::Open);
        let sections = [Section {
            split,
            ..Section::straight(length, open.map_or(&[], |section| &section.scenery))
        }];
        let mut leg = Leg::shaped(&sections, stage);
        leg.slices
            .truncate((f64::from(length) / SLICE_METRES) as usize);
        (leg, sections)
    }

    fn planted(&self, (mut leg, sections): (Leg, [Section; 1])) -> Leg {
        leg.plant(&sections, &self.stages[leg.stages[0]].scenery, 0);
        leg
    }

    /// What follows a finish.
    pub fn run_out(&self, stage: usize) -> Leg {
        let mut leg = self.planted(self.straight(stage, 1200.0, 0.0));
        leg.add_arch(0.0, self.fixtures.finish);
        leg
    }

    /// The road splits, and at the end of this leg the car's side decides the way.
    pub fn fork(&self, stage: usize) -> Leg {
        let mut leg = self.planted(self.straight(stage, 280.0, FORK_SPLIT));
        leg.insert(Prop {
            metres: 200.0,
            offset: 0.0,
            model: self.fixtures.fork,
            scale: 1.0,
            radius: 1.2,
            side: None,
            mirrored: false,
        });
        leg
    }

    /// The two roads bending apart. Once one is chosen, offsets are from its middle, and it leads to a stage.
    pub fn branches(&self, stage: usize, chosen: Option<(Side, usize)>) -> Leg {
        let (mut leg, sections) = self.straight(stage, BRANCH_METRES, FORK_SPLIT);
        let (mut apart, mut heading) = (Self::fork_offset(), 0.0);
        for (index, slice) in leg.slices.iter_mut().enumerate() {
            let curve = BRANCH_BEND.0
                * plateau(index as f64 * SLICE_METRES / f64::from(BRANCH_BEND.1), 0.25) as f32;
            let sign = chosen.map_or(0.0, |(side, _)| side.sign() as f32);
            (slice.curve, slice.centres) =
                (curve * sign, [-apart * (1.0 + sign), apart * (1.0 - sign)]);
            heading += curve * BEND_PER_CURVE * SLICE_METRES as f32;
            apart += heading * SLICE_METRES as f32;
        }
        let mut leg = self.planted((leg, sections));
        leg.add_arch(CHECKPOINT_METRES, self.fixtures.checkpoint);
        leg.stages[1] = chosen.map_or(stage, |(_, next)| next);
        leg
    }

    /// How far from the middle each road is where the choice is made.
    pub fn fork_offset() -> f32 {
        (crate::content::highway::map::USUAL_WIDTH + FORK_SPLIT) / 2.0
    }

    /// Which stage lends its look to a stretch of the endless road. It is never the same twice running.
    fn endless_stage(&self, seed: u64, number: u32) -> usize {
        let (mut rng, count) = (Rng::new(seed), self.stages.len());
        (0..number).fold(0, |stage, _| (stage + 1 + rng.below(count - 1)) % count)
    }

    /// A stretch of the endless road, and the link from it to the next. Later ones bend more and are busier.
    pub fn endless(&self, seed: u64, number: u32) -> [Leg; 2] {
        let (stage, mut rng) = (
            self.endless_stage(seed, number),
            Rng::new(seed ^ u64::from(number + 1) << 32),
        );
        let (kit, hardness) = (&self.stages[stage], (number as f32 / 12.0).min(1.0));
        let mut sections = vec![Section::straight(120.0, &kit.sections[0].scenery)];
        for pattern in kit
            .sections
            .iter()
            .cycle()
            .skip(rng.below(kit.sections.len()))
        {
            let length = pattern.length.clamp(180.0, 420.0) * rng.between(0.8, 1.2);
            let strength =
                rng.between(1.5, 4.5 + 4.5 * hardness) * if rng.chance(0.5) { 1.0 } else { -1.0 };
            let curve = if rng.chance(0.6 + 0.3 * hardness) && pattern.split == 0.0 {
                strength
            } else {
                0.0
            };
            let hill = if pattern.form == Form::Open {
                rng.signed() * length * 0.09
            } else {
                0.0
            };
            sections.push(Section {
                length,
                curve,
                hill,
                ..pattern.clone()
            });
            if sections.iter().map(|section| section.length).sum::<f32>() > ENDLESS_METRES {
                break;
            }
        }
        let crowding = 0.8 + 1.2 * f64::from(hardness);
        let mut stretch = Leg {
            crowding,
            ..Leg::shaped(&sections, stage)
        };
        stretch.plant(&sections, &kit.scenery, seed ^ u64::from(number));
        let mut link = Leg {
            crowding,
            ..self.planted(self.straight(stage, 500.0, 0.0))
        };
        link.add_arch(CHECKPOINT_METRES, self.fixtures.checkpoint);
        link.stages[1] = self.endless_stage(seed, number + 1);
        [stretch, link]
    }
}
