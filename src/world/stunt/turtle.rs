//! Walks a road's steps, and leaves a trail of cross-sections.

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
/// Sections are at most this far apart, in metres and in radians of bend or twist.
const MAX_SEGMENT: (f64, f64) = (8.0, 0.06);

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
    /// Its place among its road's sections.
    pub index: usize,
    /// How far along the road it is.
    pub metres: f64,
    /// What lies between this section and the next.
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
    /// The step that made it.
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
        let (mut surface, mut normal) = (self.centre + right * across, self.up);
        if self.curl > 1e-6 {
            let radius = self.half_width / self.curl;
            let (sin, cos) = sincos(across / radius);
            surface = self.centre + right * (radius * sin) + self.up * (radius * (1.0 - cos));
            normal = self.up * cos - right * sin;
        }
        (
            surface + normal * lift,
            (normal + self.forward * (across * self.twist)).normalize(),
        )
    }
}

pub struct Trail {
    pub sections: Vec<Section>,
    /// The `Start`, `Checkpoint` and `Finish` steps, each with the section that it stands on.
    pub marks: Vec<(Step, usize)>,
}

/// Returns `None` if the road is longer than `most_metres`.
pub fn walk(road: &Road, most_metres: f64) -> Option<Trail> {
    let style = Style {
        surface: Some(Material::Concrete),
        rails: Rails::Both,
        pillars: true,
        pace_kmh: None,
        turning: None,
        step: 0,
    };
    let mut turtle = Turtle {
        at: DVec3::from(road.at) * CELL,
        heading: road.facing.radians(),
        slope: 0.0,
        roll: road.roll.to_radians(),
        half_widths: [road.width / 2.0; 2],
        style,
        trail: Trail {
            sections: Vec::new(),
            marks: Vec::new(),
        },
    };
    turtle
        .trail
        .sections
        .push(turtle.section(&Stride::ahead(1.0), 0.0));
    for (index, &step) in road.steps.iter().enumerate() {
        turtle.style.step = index;
        turtle.take(step);
        if turtle.trail.sections.last()?.metres > most_metres {
            return None;
        }
    }
    Some(turtle.trail)
}

struct Turtle {
    at: DVec3,
    /// Clockwise from the north.
    heading: f64,
    slope: f64,
    roll: f64,
    /// Now, and at the end of the next piece.
    half_widths: [f64; 2],
    style: Style,
    trail: Trail,
}

/// One piece of road: an arc seen from above, a change of height, and a flourish on top.
#[derive(Clone, Copy, Default)]
struct Stride {
    length: f64,
    turn: f64,
    rise: f64,
    end_slope: f64,
    flourish: Flourish,
}

#[derive(Clone, Copy, Default)]
enum Flourish {
    #[default]
    None,
    Bank(f64),
    Roll(f64),
    Shift(f64),
    Hump(f64),
    Curl,
    Loop {
        radius: f64,
        shift: f64,
    },
    /// A negative radius rolls to the left.
    Corkscrew(f64),
}

impl Stride {
    fn ahead(length: f64) -> Self {
        Self {
            length,
            ..Self::default()
        }
    }

    fn with(self, flourish: Flourish) -> Self {
        Self { flourish, ..self }
    }

    fn turning(
        side: Side,
        Turn {
            degrees,
            radius,
            rise,
            bank,
        }: Turn,
    ) -> Self {
        let arc = Self {
            length: radius * degrees.to_radians(),
            turn: side.sign() * degrees.to_radians(),
            rise,
            ..Self::default()
        };
        arc.with(Flourish::Bank(side.sign() * bank.to_radians()))
    }

    fn sloping(
        Stretch {
            length,
            rise,
            pitch,
        }: Stretch,
    ) -> Self {
        Self {
            length,
            rise,
            end_slope: tan(pitch.to_radians()),
            ..Self::default()
        }
    }
}

impl Turtle {
    fn take(&mut self, step: Step) {
        let level = Stride::ahead;
        let pitched = |length: f64| Stride {
            length,
            rise: self.slope * length,
            end_slope: self.slope,
            ..Stride::default()
        };
        let stride = match step {
            Step::Straight(length) => pitched(length),
            Step::Left(turn) => Stride::turning(Side::Left, turn),
            Step::Right(turn) => Stride::turning(Side::Right, turn),
            Step::Slope(stretch) => Stride::sloping(stretch),
            Step::Ramp { length, rise } => Stride {
                rise,
                end_slope: 2.0 * rise / length - self.slope,
                ..level(length)
            },
            Step::Gap(stretch) => return self.leap(Stride::sloping(stretch)),
            Step::Chicane { length, shift } => pitched(length).with(Flourish::Shift(shift)),
            Step::Hump { length, height } => pitched(length).with(Flourish::Hump(height)),
            Step::WallRide {
                side,
                degrees,
                radius,
            } => Stride::turning(
                side,
                Turn {
                    degrees,
                    radius,
                    rise: 0.0,
                    bank: WALL_RIDE_DEGREES,
                },
            ),
            Step::HalfPipe { length, turn, rise } => Stride {
                turn: turn.to_radians(),
                rise,
                ..level(length)
            }
            .with(Flourish::Curl),
            Step::Loop { side, radius } => level(radius).with(Flourish::Loop {
                radius,
                shift: side.sign() * (2.0 * self.half_widths[1] + 4.0),
            }),
            Step::Corkscrew {
                side,
                length,
                radius,
            } => level(length).with(Flourish::Corkscrew(side.sign() * radius)),
            Step::Roll { length, degrees } => {
                pitched(length).with(Flourish::Roll(degrees.to_radians()))
            }
            Step::Width(width) => return self.half_widths[1] = width / 2.0,
            Step::Surface(material) => return self.style.surface = Some(material),
            Step::Rails(rails) => return self.style.rails = rails,
            Step::Pillars(pillars) => return self.style.pillars = pillars,
            Step::Pace(kmh) => return self.style.pace_kmh = Some(kmh),
            Step::Start | Step::Checkpoint | Step::Finish => {
                return self.trail.marks.push((step, self.trail.sections.len() - 1));
            }
        };
        let is_tight = matches!(step, Step::Left(turn) | Step::Right(turn) if turn.degrees >= 40.0 && turn.radius <= 90.0);
        self.style.turning = is_tight.then_some(if stride.turn < 0.0 {
            Side::Left
        } else {
            Side::Right
        });
        self.pave(&stride);
    }

    fn pave(&mut self, stride: &Stride) {
        // Space the sections by how much the road bends, which is measured at many probes.
        let probes = (stride.length / 4.0).clamp(24.0, 400.0) as u32;
        let shares: Vec<f64> = (0..=probes)
            .map(|probe| f64::from(probe) / f64::from(probes))
            .collect();
        let samples: Vec<Section> = shares.iter().map(|&t| self.section(stride, t)).collect();
        let cost = |[a, b]: &[Section; 2]| {
            let bend = a
                .forward
                .distance(b.forward)
                .max(a.up.distance(b.up))
                .max((a.curl - b.curl).abs());
            let widening = (a.half_width - b.half_width).abs() * 2.0;
            (a.centre.distance(b.centre) / MAX_SEGMENT.0)
                .max(bend / MAX_SEGMENT.1)
                .max(widening)
        };
        let costs: Vec<f64> = samples.array_windows().map(cost).collect();
        let total: f64 = costs.iter().sum();
        let segments = (total - 1e-6).ceil().max(1.0);
        let (mut probe, mut spent) = (0, 0.0);
        for segment in 1..=segments as u32 {
            let wanted = total * f64::from(segment) / segments;
            while probe + 1 < costs.len() && spent + costs[probe] < wanted {
                (probe, spent) = (probe + 1, spent + costs[probe]);
            }
            let t = if segment == segments as u32 {
                1.0
            } else {
                shares[probe] + (wanted - spent) / costs[probe] * shares[1]
            };
            self.lay(self.section(stride, t), self.style);
        }
        self.arrive(stride);
    }

    fn leap(&mut self, stride: Stride) {
        self.lay(
            self.section(&stride, 1.0),
            Style {
                surface: None,
                turning: None,
                ..self.style
            },
        );
        self.arrive(&stride);
    }

    fn lay(&mut self, mut section: Section, style: Style) {
        if let Some(last) = self.trail.sections.last_mut() {
            last.style = style;
            section.index = last.index + 1;
            section.metres = last.metres + last.centre.distance(section.centre);
        }
        self.trail.sections.push(section);
    }

    fn arrive(&mut self, stride: &Stride) {
        self.at = self.sample(stride, 1.0).0;
        self.heading += stride.turn;
        self.slope = stride.end_slope;
        if let Flourish::Roll(angle) = stride.flourish {
            self.roll += angle;
        }
        self.half_widths[0] = self.half_widths[1];
        self.style.pace_kmh = None;
    }

    fn section(&self, stride: &Stride, t: f64) -> Section {
        const STEP: f64 = 1e-6;
        let frame = |t: f64| {
            let (centre, up, roll) = self.sample(stride, t);
            let travel = self.sample(stride, t + STEP).0 - self.sample(stride, t - STEP).0;
            let forward = travel.normalize();
            let right = forward.cross(up).normalize_or(DVec3::X);
            (
                centre,
                forward,
                right.cross(forward) * cos(roll) + right * sin(roll),
                travel.length() / (2.0 * STEP),
            )
        };
        let (centre, forward, up, speed) = frame(t);
        let [from, to] = self.half_widths;
        let curl = if let Flourish::Curl = stride.flourish {
            HALF_PIPE_DEGREES.to_radians() * plateau(t, 0.3)
        } else {
            0.0
        };
        let twist = (frame(t + 1e-3).2 - frame(t - 1e-3).2).dot(forward.cross(up)) / (2e-3 * speed);
        Section {
            centre,
            forward,
            up,
            half_width: from + (to - from) * smoothstep(t),
            curl,
            twist,
            index: 0,
            metres: 0.0,
            style: self.style,
        }
    }

    /// The road's middle at `t` of the way along, which way is roughly up there, and its roll.
    fn sample(&self, stride: &Stride, t: f64) -> (DVec3, DVec3, f64) {
        let Stride {
            length,
            turn,
            rise,
            end_slope,
            flourish,
        } = *stride;
        // As (right, up, ahead) from the start of the piece.
        let mut offset = DVec3::new(
            0.0,
            hermite(t, self.slope * length, rise, end_slope * length),
            length * t,
        );
        if turn.abs() > 1e-6 {
            (offset.x, offset.z) = (
                length / turn * (1.0 - cos(turn * t)),
                length / turn * sin(turn * t),
            );
        }
        let (mut up, mut roll) = (DVec3::Y, self.roll);
        match flourish {
            Flourish::None | Flourish::Curl => {}
            Flourish::Bank(angle) => roll += angle * plateau(t, (70.0 / length).min(0.45)),
            Flourish::Roll(angle) => roll += angle * smoothstep(t),
            Flourish::Shift(shift) => offset.x += shift * smoothstep(t),
            Flourish::Hump(height) => offset.y += height * sin(PI * t) * sin(PI * t),
            Flourish::Loop { radius, shift } => {
                let (sin, cos) = sincos(TAU * t);
                offset += DVec3::new(shift * smoothstep(t), radius * (1.0 - cos), radius * sin);
                up = DVec3::new(0.0, cos, -sin);
            }
            Flourish::Corkscrew(radius) => {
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
        (self.at + to_world * offset, to_world * up, roll)
    }
}
