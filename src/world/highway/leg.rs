//! A leg of highway: its shape every few metres, and what stands beside it.

use std::{collections::BTreeMap, ops::Range};

use serde::Serialize;

use crate::{
    content::{
        Name, Side,
        highway::map::{Form, Placing, RoadsideModel, Section, USUAL_WIDTH, Verge},
    },
    world::{
        curve::{plateau, smoothstep},
        rng::Rng,
    },
};

pub const SLICE_METRES: f64 = 4.0;
/// Radians a metre in a curve of 1. It is far more than a real road has, or it would not be seen.
pub const BEND_PER_CURVE: f32 = 1.0 / 620.0;
/// How far beyond the road's edge a rail, cliff or tunnel wall stands.
pub const WALL_METRES: f32 = 2.0;
pub const CLIFF_HEIGHT: f32 = 26.0;
/// Scenery that would stand in a cliff stands on its rim, which is this far from the road's edge and this high.
const RIM_METRES: f32 = 10.0;
const RIM_HEIGHT: f32 = 0.82 * CLIFF_HEIGHT;
/// Scenery from further off than this would be hidden by the cliff.
const RIM_REACH_METRES: f32 = 30.0;
/// The road widens, splits and joins over at most this distance.
const EASE_METRES: f32 = 160.0;
/// A curve tightens and lets go over at most this distance.
const CURVE_EASE_METRES: f32 = 70.0;
const STEEPEST: f32 = 0.6;
/// The most by which a prop is moved along the road, if its rule varies the spacing.
const MAX_STAGGER_METRES: f32 = 40.0;

/// The road at one place.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Slice {
    pub curve: f32,
    /// Hills do not affect driving, so this is left out of the fingerprint.
    #[serde(skip)]
    pub slope: f32,
    /// The middles of the left and right roads, which are one until it splits.
    pub centres: [f32; 2],
    pub half_width: f32,
    pub form: Form,
    pub verges: [Verge; 2],
}

impl Slice {
    /// The outer edge of the road on one side.
    pub fn edge(&self, side: Side) -> f32 {
        self.centres[side as usize] + side.sign() as f32 * self.half_width
    }

    pub fn has_wall(&self, side: Side) -> bool {
        self.form != Form::Open || self.verges[side as usize] != Verge::Ground
    }

    /// The road that is nearer to an offset. Dead centre counts as the left.
    pub fn side_of(&self, offset: f32) -> Side {
        if offset <= (self.centres[0] + self.centres[1]) / 2.0 {
            Side::Left
        } else {
            Side::Right
        }
    }

    pub fn is_road(&self, offset: f32) -> bool {
        (offset - self.centres[self.side_of(offset) as usize]).abs() <= self.half_width
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Prop {
    /// From the start of its leg.
    pub metres: f32,
    pub offset: f32,
    /// Of its foot.
    pub height: f32,
    /// Its index in the highway's list of models.
    pub model: u16,
    pub scale: f32,
    /// 0 if it is not solid.
    pub radius: f32,
    /// The side of the road that it stands on, and so how it is turned.
    pub side: Option<Side>,
    pub mirrored: bool,
}

#[derive(Clone, Debug)]
pub struct Leg {
    pub slices: Vec<Slice>,
    /// In order along the road.
    pub props: Vec<Prop>,
    /// The stage whose look it starts with, and the one that it blends into.
    pub stages: [usize; 2],
    /// Multiplies the stage's traffic.
    pub crowding: f64,
}

/// Each named set of scenery, with its models' indices in the highway's list.
pub type ScenerySets = BTreeMap<Name, Vec<(RoadsideModel, u16)>>;

impl Leg {
    /// A leg with no props yet. It ends at the usual width, as one road.
    pub fn shaped(sections: &[Section], stage: usize) -> Self {
        let mut leg = Self {
            slices: Vec::new(),
            props: Vec::new(),
            stages: [stage; 2],
            crowding: 1.0,
        };
        let mut before = Section::straight(0.0, &[]);
        for section in sections {
            leg.add_slices(&before, section);
            before = section.clone();
        }
        if before.width != USUAL_WIDTH || before.split != 0.0 {
            leg.add_slices(&before, &Section::straight(EASE_METRES, &[]));
        }
        leg
    }

    fn add_slices(&mut self, before: &Section, section: &Section) {
        let count = slice_count(section);
        let length = count as f32 * SLICE_METRES as f32;
        let apart = |section: &Section| {
            if section.split > 0.0 {
                (section.width + section.split) / 2.0
            } else {
                0.0
            }
        };
        for index in 0..count {
            let t = index as f32 / count as f32;
            let eased = smoothstep(f64::from(t * length / length.min(EASE_METRES))) as f32;
            let ease = |from: f32, to: f32| from + (to - from) * eased;
            let centre = ease(apart(before), apart(section));
            let curve_share = plateau(t.into(), f64::from(CURVE_EASE_METRES / length).min(0.4));
            // The height follows a smoothstep, of which this is the derivative.
            let slope = section.hill / length * 6.0 * t * (1.0 - t);
            self.slices.push(Slice {
                curve: section.curve * curve_share as f32,
                slope: slope.clamp(-STEEPEST, STEEPEST),
                centres: [-centre, centre],
                half_width: ease(before.width, section.width) / 2.0,
                form: section.form,
                verges: [section.left, section.right],
            });
        }
    }

    pub fn length(&self) -> f64 {
        self.slices.len() as f64 * SLICE_METRES
    }

    /// Before its start and past its end, the road goes on as it is there.
    pub fn at(&self, metres: f64) -> Slice {
        let place = (metres / SLICE_METRES).clamp(0.0, (self.slices.len() - 1) as f64);
        let index = place as usize;
        let t = (place - index as f64) as f32;
        let from = &self.slices[index];
        let to = &self.slices[(index + 1).min(self.slices.len() - 1)];
        let mix = |a: f32, b: f32| a + (b - a) * t;
        Slice {
            curve: mix(from.curve, to.curve),
            slope: mix(from.slope, to.slope),
            centres: [0, 1].map(|side| mix(from.centres[side], to.centres[side])),
            half_width: mix(from.half_width, to.half_width),
            ..*from
        }
    }

    /// Adds the props of the sections that it was shaped from.
    pub fn plant(&mut self, sections: &[Section], scenery: &ScenerySets, seed: u64) {
        let mut rng = Rng::new(seed);
        let mut start = 0.0;
        for section in sections {
            let end = start + slice_count(section) as f32 * SLICE_METRES as f32;
            let sets = section.scenery.iter().filter_map(|name| scenery.get(name));
            for (rule, model) in sets.flatten() {
                // A row keeps its step from one section to the next. A rare thing stands mid-section.
                let first = if rule.every > end - start {
                    (start + end) / 2.0
                } else {
                    (start / rule.every).ceil() * rule.every
                };
                let places = (0..).map(|step| first + rule.every * step as f32);
                for metres in places.take_while(|&metres| metres < end) {
                    for side in Side::BOTH {
                        let prop = self.prop_for(rule, *model, side, metres..end, &mut rng);
                        self.props.extend(prop);
                    }
                }
            }
            start = end;
        }
        self.props.sort_by(|a, b| a.metres.total_cmp(&b.metres));
    }

    /// The prop that a rule stands on one side, if any, at or a little after the start of `along`.
    fn prop_for(
        &self,
        rule: &RoadsideModel,
        model: u16,
        side: Side,
        along: Range<f32>,
        rng: &mut Rng,
    ) -> Option<Prop> {
        let away = rng.between(rule.away[0], rule.away[1]);
        let scale = rng.between(rule.scale[0], rule.scale[1]);
        let stagger = if rule.away[0] == rule.away[1] {
            0.0
        } else {
            rule.every.min(MAX_STAGGER_METRES) * rng.unit()
        };
        let metres = (along.start + stagger).min(along.end - 1.0);

        let slice = self.at(metres.into());
        let sign = side.sign() as f32;
        let radius = rule.solid * scale;
        let mut prop = Prop {
            metres,
            offset: slice.edge(side) + sign * (away + radius),
            height: 0.0,
            model,
            scale,
            radius,
            side: Some(side),
            mirrored: false,
        };
        let median = slice.centres[1] - slice.centres[0] - 2.0 * slice.half_width;
        let is_beyond_wall = away >= WALL_METRES;
        let is_in_cliff = is_beyond_wall && slice.verges[side as usize] == Verge::Cliff;
        let has_room = match slice.form {
            Form::Tunnel => false,
            Form::Bridge => !is_in_cliff && (!is_beyond_wall || radius == 0.0),
            Form::Open => !is_in_cliff || away < RIM_REACH_METRES,
        };
        if is_in_cliff && !matches!(rule.on, Placing::Between | Placing::Over) {
            prop.offset = slice.edge(side) + sign * (RIM_METRES + 0.2 * away + radius);
            prop.height = RIM_HEIGHT;
            prop.radius = 0.0;
        }

        let stands = match rule.on {
            Placing::Both => has_room,
            Placing::Left => has_room && side == Side::Left,
            Placing::Right => has_room && side == Side::Right,
            Placing::Outside => {
                prop.mirrored = side == Side::Left;
                has_room && slice.curve * sign < -0.5
            }
            Placing::Between => {
                prop.offset = (slice.centres[0] + slice.centres[1]) / 2.0;
                prop.side = None;
                side == Side::Left && median > 2.0 * radius + 2.0
            }
            Placing::Over => {
                prop = arch(&slice, side, metres, model, scale);
                side == Side::Left || median > 0.0
            }
        };
        stands.then_some(prop)
    }

    /// Copies the props on the outside of each half of a split road to its inside, wherever there is room.
    pub fn plant_inner_verges(&mut self) {
        let copy_of = |prop: &Prop| {
            let side = prop.side?;
            let centres = self.at(prop.metres.into()).centres;
            let from_centre = prop.offset - centres[side as usize];
            let has_room = from_centre.abs() + prop.radius < (centres[1] - centres[0]) / 2.0;
            has_room.then_some(Prop {
                offset: centres[side as usize] - from_centre,
                side: Some(side.other()),
                ..*prop
            })
        };
        let copies: Vec<Prop> = self.props.iter().filter_map(copy_of).collect();
        self.props.extend(copies);
        self.props.sort_by(|a, b| a.metres.total_cmp(&b.metres));
    }

    /// Stands an arch over the road, or over each half if it is split there.
    pub fn add_arch(&mut self, metres: f32, model: u16) {
        let slice = self.at(metres.into());
        self.insert(arch(&slice, Side::Left, metres, model, 1.0));
        if slice.centres[0] != slice.centres[1] {
            self.insert(arch(&slice, Side::Right, metres, model, 1.0));
        }
    }

    /// Adds a prop in its order along the road.
    pub fn insert(&mut self, prop: Prop) {
        let index = self
            .props
            .partition_point(|other| other.metres < prop.metres);
        self.props.insert(index, prop);
    }

    /// The props from one distance along the leg up to another.
    pub fn props_between(&self, from: f64, to: f64) -> &[Prop] {
        let [first, end] = [from, to.max(from)].map(|metres| {
            self.props
                .partition_point(|prop| f64::from(prop.metres) < metres)
        });
        &self.props[first..end]
    }

    /// A hash of everything that affects driving.
    pub fn fingerprint(&self) -> u64 {
        let solid: Vec<_> = self
            .props
            .iter()
            .filter(|prop| prop.radius > 0.0)
            .map(|prop| [prop.metres, prop.offset, prop.radius])
            .collect();
        crate::world::fingerprint(&(&self.slices, solid))
    }
}

fn slice_count(section: &Section) -> usize {
    (f64::from(section.length) / SLICE_METRES).round() as usize
}

/// A prop that spans one road, scaled with its width.
fn arch(slice: &Slice, side: Side, metres: f32, model: u16, scale: f32) -> Prop {
    let scale = scale * slice.half_width * 2.0 / USUAL_WIDTH;
    Prop {
        metres,
        offset: slice.centres[side as usize],
        height: 0.0,
        model,
        scale,
        radius: 0.0,
        side: None,
        mirrored: false,
    }
}
