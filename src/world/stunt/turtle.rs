//! Turns a road's steps into cross-sections, as turtle graphics: each step starts where the last ended.
//!
//! A step becomes a parametric curve. That is sampled adaptively, so that sections lie closer
//! together where the road bends, twists or widens.

use std::f64::consts::{PI, TAU};

use bevy::math::{DMat3, DQuat, DVec3};
use libm::{cos, sin, sincos, tan};

use crate::{
    content::Side,
    content::stunt::{
        block::{CELL, Material},
        road::{Rails, Road, Step, Stretch, Turn},
    },
    world::curve::{hermite, plateau, smoothstep},
};

const WALL_RIDE_DEGREES: f64 = 80.0;
const HALF_PIPE_DEGREES: f64 = 75.0;
/// The gap between the two ends of a loop.
const LOOP_GAP_METRES: f64 = 4.0;
/// A bank builds up over this distance, if the turn is long enough.
const BANK_EASE_METRES: f64 = 70.0;
/// A turn is tight, and gets chevrons and signs, from this angle and up to this radius.
const TIGHT_DEGREES: f64 = 40.0;
const TIGHT_RADIUS_METRES: f64 = 90.0;
/// The most that the road may run, and bend or twist, from one section to the next.
const MAX_SEGMENT_METRES: f64 = 8.0;
const MAX_SEGMENT_RADIANS: f64 = 0.06;

/// A cross-section of a road.
#[derive(Clone, Copy, Debug)]
pub struct Section {
    pub centre: DVec3,
    pub forward: DVec3,
    pub up: DVec3,
    pub half_width: f64,
    /// The angle at which the edges curl up.
    pub curl: f64,
    /// How fast the road rolls clockwise, in radians a metre.
    pub twist: f64,
    /// Its index among its road's sections.
    pub index: usize,
    /// How far along the road it is.
    pub metres: f64,
    /// The style of the segment from this section to the next.
    pub style: Style,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Style {
    /// `None` for a gap.
    pub surface: Option<Material>,
    pub rails: Rails,
    pub pillars: bool,
    pub pace_kmh: Option<f64>,
    /// The way that a tight turn goes.
    pub turning: Option<Side>,
    /// The index of the step that made the segment.
    pub step: usize,
}

impl Section {
    pub fn right(&self) -> DVec3 {
        self.forward.cross(self.up)
    }

    pub fn rotation(&self) -> DQuat {
        DQuat::from_mat3(&DMat3::from_cols(self.right(), self.up, -self.forward))
    }

    /// The point `across` metres to the right along the surface and `lift` above it, and the normal there.
    pub fn point(&self, across: f64, lift: f64) -> (DVec3, DVec3) {
        let right = self.right();
        let mut surface = self.centre + right * across;
        let mut normal = self.up;
        if self.curl > 1e-6 {
            let radius = self.half_width / self.curl;
            let (sin, cos) = sincos(across / radius);
            surface = self.centre + right * (radius * sin) + self.up * (radius * (1.0 - cos));
            normal = self.up * cos - right * sin;
        }
        let twisted_normal = (normal + self.forward * (across * self.twist)).normalize();
        (surface + normal * lift, twisted_normal)
    }

    /// As [`Self::point`], without the normal.
    pub fn position(&self, across: f64, lift: f64) -> DVec3 {
        let (position, _) = self.point(across, lift);
        position
    }

    /// Where the surface ends on one side.
    pub fn edge(&self, side: Side) -> DVec3 {
        self.position(side.sign() * self.half_width, 0.0)
    }
}

/// What a turtle leaves behind it.
#[derive(Default)]
pub struct Trail {
    pub sections: Vec<Section>,
    pub markers: Vec<Marker>,
}

/// A `Start`, `Checkpoint` or `Finish` step.
pub struct Marker {
    pub step: Step,
    /// The index of the section that it stands on.
    pub section: usize,
}

/// Takes all of a road's steps. Returns `None` if the road is longer than `most_metres`.
pub fn walk(road: &Road, most_metres: f64) -> Option<Trail> {
    let mut turtle = Turtle::new(road);
    for (index, &step) in road.steps.iter().enumerate() {
        turtle.take(index, step);
        if turtle.trail.sections.last()?.metres > most_metres {
            return None;
        }
    }
    Some(turtle.trail)
}

pub struct Turtle {
    /// It always has at least the road's first section.
    pub trail: Trail,
    at: DVec3,
    /// Clockwise from the north.
    heading: f64,
    slope: f64,
    roll: f64,
    half_width: f64,
    /// What the next curve eases to.
    next_half_width: f64,
    style: Style,
}

/// The shape of one step: an arc seen from above, a change of height, and a modifier on top.
#[derive(Clone, Copy, Default)]
struct Curve {
    length: f64,
    /// In radians, clockwise.
    turn: f64,
    rise: f64,
    end_slope: f64,
    modifier: Modifier,
}

#[derive(Clone, Copy, Default)]
enum Modifier {
    #[default]
    None,
    /// Leans over by this angle, and back again.
    Bank(f64),
    /// Rolls by this angle, and stays so.
    Roll(f64),
    /// Moves this far to the right.
    Shift(f64),
    /// Rises by this much in the middle.
    Hump(f64),
    /// Curls the edges up into a half pipe.
    Curl,
    Loop {
        radius: f64,
        shift: f64,
    },
    /// Rolls once round a line at this radius. A negative radius rolls to the left.
    Corkscrew(f64),
}

/// A place on a curve.
struct CurvePoint {
    position: DVec3,
    /// Roughly up, before the roll. It need not be square to the curve.
    up_hint: DVec3,
    roll: f64,
}

/// The road's axes at a place on a curve.
struct Frame {
    centre: DVec3,
    forward: DVec3,
    up: DVec3,
    /// The metres of road for each unit of the curve's parameter.
    speed: f64,
}

impl Curve {
    /// A straight that ends level, at the height where it began.
    fn level(length: f64) -> Self {
        Self {
            length,
            ..Self::default()
        }
    }

    fn with(self, modifier: Modifier) -> Self {
        Self { modifier, ..self }
    }

    fn turning(side: Side, turn: Turn) -> Self {
        Self {
            length: turn.radius * turn.degrees.to_radians(),
            turn: side.sign() * turn.degrees.to_radians(),
            rise: turn.rise,
            end_slope: 0.0,
            modifier: Modifier::Bank(side.sign() * turn.bank.to_radians()),
        }
    }

    fn sloping(stretch: Stretch) -> Self {
        Self {
            rise: stretch.rise,
            end_slope: tan(stretch.pitch.to_radians()),
            ..Self::level(stretch.length)
        }
    }
}

impl Turtle {
    pub fn new(road: &Road) -> Self {
        let mut turtle = Self {
            trail: Trail::default(),
            at: DVec3::from(road.at) * CELL,
            heading: road.facing.radians(),
            slope: 0.0,
            roll: road.roll.to_radians(),
            half_width: road.width / 2.0,
            next_half_width: road.width / 2.0,
            style: Style {
                surface: Some(Material::Concrete),
                rails: Rails::Both,
                pillars: true,
                pace_kmh: None,
                turning: None,
                step: 0,
            },
        };
        let first = turtle.section(&Curve::level(1.0), 0.0);
        turtle.trail.sections.push(first);
        turtle
    }

    /// Takes the road's step with this index.
    pub fn take(&mut self, index: usize, step: Step) {
        self.style.step = index;
        match step {
            Step::Width(width) => self.next_half_width = width / 2.0,
            Step::Surface(material) => self.style.surface = Some(material),
            Step::Rails(rails) => self.style.rails = rails,
            Step::Pillars(pillars) => self.style.pillars = pillars,
            Step::Pace(kmh) => self.style.pace_kmh = Some(kmh),
            Step::Start | Step::Checkpoint | Step::Finish => {
                let section = self.trail.sections.len() - 1;
                self.trail.markers.push(Marker { step, section });
            }
            Step::Gap(stretch) => self.leave_gap(&Curve::sloping(stretch)),
            _ => {
                if let Some(curve) = self.curve_of(step) {
                    self.style.turning = tight_turn(step);
                    self.pave(&curve);
                }
            }
        }
    }

    /// The shape of a step that lays road.
    fn curve_of(&self, step: Step) -> Option<Curve> {
        let keeping_pitch = |length: f64| Curve {
            rise: self.slope * length,
            end_slope: self.slope,
            ..Curve::level(length)
        };
        Some(match step {
            Step::Straight(length) => keeping_pitch(length),
            Step::Left(turn) => Curve::turning(Side::Left, turn),
            Step::Right(turn) => Curve::turning(Side::Right, turn),
            Step::Slope(stretch) => Curve::sloping(stretch),
            Step::Ramp { length, rise } => Curve {
                rise,
                end_slope: 2.0 * rise / length - self.slope,
                ..Curve::level(length)
            },
            Step::Chicane { length, shift } => keeping_pitch(length).with(Modifier::Shift(shift)),
            Step::Hump { length, height } => keeping_pitch(length).with(Modifier::Hump(height)),
            Step::WallRide {
                side,
                degrees,
                radius,
            } => {
                let turn = Turn {
                    degrees,
                    radius,
                    rise: 0.0,
                    bank: WALL_RIDE_DEGREES,
                };
                Curve::turning(side, turn)
            }
            Step::HalfPipe { length, turn, rise } => Curve {
                turn: turn.to_radians(),
                rise,
                modifier: Modifier::Curl,
                ..Curve::level(length)
            },
            Step::Loop { side, radius } => {
                let shift = side.sign() * (2.0 * self.next_half_width + LOOP_GAP_METRES);
                Curve::level(radius).with(Modifier::Loop { radius, shift })
            }
            Step::Corkscrew {
                side,
                length,
                radius,
            } => Curve::level(length).with(Modifier::Corkscrew(side.sign() * radius)),
            Step::Roll { length, degrees } => {
                keeping_pitch(length).with(Modifier::Roll(degrees.to_radians()))
            }
            _ => return None,
        })
    }

    /// Lays sections along a curve, spaced so that each segment takes an equal share of its bending.
    fn pave(&mut self, curve: &Curve) {
        let probes = (curve.length / 4.0).clamp(24.0, 400.0) as u32;
        let probe_ts: Vec<f64> = (0..=probes)
            .map(|probe| f64::from(probe) / f64::from(probes))
            .collect();
        let samples: Vec<Section> = probe_ts.iter().map(|&t| self.section(curve, t)).collect();
        let costs: Vec<f64> = samples.array_windows().map(segments_needed).collect();
        let total: f64 = costs.iter().sum();
        let segments = (total - 1e-6).ceil().max(1.0);

        let mut probe = 0;
        let mut spent = 0.0;
        for segment in 1..=segments as u32 {
            let wanted = total * f64::from(segment) / segments;
            while probe + 1 < costs.len() && spent + costs[probe] < wanted {
                spent += costs[probe];
                probe += 1;
            }
            let t = if segment == segments as u32 {
                1.0
            } else {
                probe_ts[probe] + (wanted - spent) / costs[probe] * probe_ts[1]
            };
            self.add_section(self.section(curve, t), self.style);
        }
        self.move_to_end(curve);
    }

    fn leave_gap(&mut self, curve: &Curve) {
        let gap = Style {
            surface: None,
            turning: None,
            ..self.style
        };
        self.add_section(self.section(curve, 1.0), gap);
        self.move_to_end(curve);
    }

    /// `style` is that of the segment which leads to the new section.
    fn add_section(&mut self, mut section: Section, style: Style) {
        if let Some(last) = self.trail.sections.last_mut() {
            last.style = style;
            section.index = last.index + 1;
            section.metres = last.metres + last.centre.distance(section.centre);
        }
        self.trail.sections.push(section);
    }

    fn move_to_end(&mut self, curve: &Curve) {
        self.at = self.evaluate(curve, 1.0).position;
        self.heading += curve.turn;
        self.slope = curve.end_slope;
        if let Modifier::Roll(angle) = curve.modifier {
            self.roll += angle;
        }
        self.half_width = self.next_half_width;
        self.style.pace_kmh = None;
    }

    /// The section at `t`, from 0 to 1, along a curve that starts at the turtle.
    fn section(&self, curve: &Curve, t: f64) -> Section {
        const DT: f64 = 1e-3;
        let frame = self.frame(curve, t);
        let up_change = self.frame(curve, t + DT).up - self.frame(curve, t - DT).up;
        let right = frame.forward.cross(frame.up);
        let curl = match curve.modifier {
            Modifier::Curl => HALF_PIPE_DEGREES.to_radians() * plateau(t, 0.3),
            _ => 0.0,
        };
        Section {
            centre: frame.centre,
            forward: frame.forward,
            up: frame.up,
            half_width: self.half_width + (self.next_half_width - self.half_width) * smoothstep(t),
            curl,
            twist: up_change.dot(right) / (2.0 * DT * frame.speed),
            index: 0,
            metres: 0.0,
            style: self.style,
        }
    }

    /// Finds the tangent by a central difference.
    fn frame(&self, curve: &Curve, t: f64) -> Frame {
        const DT: f64 = 1e-6;
        let point = self.evaluate(curve, t);
        let travel = self.evaluate(curve, t + DT).position - self.evaluate(curve, t - DT).position;
        let forward = travel.normalize();
        let right = forward.cross(point.up_hint).normalize_or(DVec3::X);
        Frame {
            centre: point.position,
            forward,
            up: right.cross(forward) * cos(point.roll) + right * sin(point.roll),
            speed: travel.length() / (2.0 * DT),
        }
    }

    fn evaluate(&self, curve: &Curve, t: f64) -> CurvePoint {
        let Curve { length, turn, .. } = *curve;

        // The offset is (right, up, ahead) from the start of the curve.
        let height = hermite(t, self.slope * length, curve.rise, curve.end_slope * length);
        let mut offset = DVec3::new(0.0, height, length * t);
        if turn.abs() > 1e-6 {
            offset.x = length / turn * (1.0 - cos(turn * t));
            offset.z = length / turn * sin(turn * t);
        }

        let mut up = DVec3::Y;
        let mut roll = self.roll;
        match curve.modifier {
            Modifier::None | Modifier::Curl => {}
            Modifier::Bank(angle) => {
                roll += angle * plateau(t, (BANK_EASE_METRES / length).min(0.45));
            }
            Modifier::Roll(angle) => roll += angle * smoothstep(t),
            Modifier::Shift(shift) => offset.x += shift * smoothstep(t),
            Modifier::Hump(height) => offset.y += height * sin(PI * t) * sin(PI * t),
            Modifier::Loop { radius, shift } => {
                let (sin, cos) = sincos(TAU * t);
                offset += DVec3::new(shift * smoothstep(t), radius * (1.0 - cos), radius * sin);
                up = DVec3::new(0.0, cos, -sin);
            }
            Modifier::Corkscrew(radius) => {
                let (sin, cos) = sincos(TAU * smoothstep(t));
                offset += DVec3::new(-radius * sin, radius.abs() * (1.0 - cos), 0.0);
                up = DVec3::new(radius.signum() * sin, cos, 0.0);
            }
        }

        let (east, north) = sincos(self.heading);
        let to_world = DMat3::from_cols(
            DVec3::new(north, 0.0, east),
            DVec3::Y,
            DVec3::new(east, 0.0, -north),
        );
        CurvePoint {
            position: self.at + to_world * offset,
            up_hint: to_world * up,
            roll,
        }
    }
}

/// The way that a step turns, if it is a tight turn.
fn tight_turn(step: Step) -> Option<Side> {
    let is_tight = |turn: Turn| turn.degrees >= TIGHT_DEGREES && turn.radius <= TIGHT_RADIUS_METRES;
    match step {
        Step::Left(turn) if is_tight(turn) => Some(Side::Left),
        Step::Right(turn) if is_tight(turn) => Some(Side::Right),
        _ => None,
    }
}

/// How many segments, with fractions, the road needs between two sections.
fn segments_needed([from, to]: &[Section; 2]) -> f64 {
    let turn = from.forward.distance(to.forward);
    let tilt = from.up.distance(to.up);
    let curl = (from.curl - to.curl).abs();
    let for_bending = turn.max(tilt).max(curl) / MAX_SEGMENT_RADIANS;
    let for_length = from.centre.distance(to.centre) / MAX_SEGMENT_METRES;
    let for_widening = (from.half_width - to.half_width).abs() * 2.0;
    for_length.max(for_bending).max(for_widening)
}
