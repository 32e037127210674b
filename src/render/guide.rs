//! Shows the way: the minimap, the cab's arrow, and the highway's signposts.

use bevy::math::Vec2;

use super::{
    hud::{AMBER, CYAN, MARGIN, PLATE, RED},
    text::{Align, Pen},
};
use crate::{content::Colour, scene::guide::Guide};

const CHART_UNITS: f32 = 76.0;

pub fn signposts(pen: &mut Pen, names: [Option<&str>; 3]) {
    let (middle, colour) = (pen.size().0 / 2.0, AMBER);
    let [left, begun, right] = names;
    left.inspect(|name| {
        pen.write(
            (middle - 24.0, 68.0),
            Align::Right,
            2.0,
            colour,
            format_args!("< {name}"),
        )
    });
    begun.inspect(|name| {
        pen.write(
            (middle, 68.0),
            Align::Centre,
            2.0,
            Colour::WHITE,
            format_args!("{name}"),
        )
    });
    right.inspect(|name| {
        pen.write(
            (middle + 24.0, 68.0),
            Align::Left,
            2.0,
            colour,
            format_args!("{name} >"),
        )
    });
}

pub fn draw(pen: &mut Pen, guide: &Guide) {
    if guide.chart.is_empty() {
        return;
    }
    let (width, height) = pen.size();
    let corner = Vec2::new(MARGIN, height - MARGIN - CHART_UNITS);
    let place = |at: Vec2| corner + 3.0 + at.clamp(Vec2::ZERO, Vec2::ONE) * (CHART_UNITS - 6.0);
    pen.bar([corner.x, corner.y, CHART_UNITS, CHART_UNITS], PLATE);
    guide
        .chart
        .iter()
        .for_each(|ends| pen.line(ends.map(place), 1.4, Colour::hex(0x7c88b0)));
    let colour = guide.arrow.map_or(Colour::WHITE, |(_, colour)| colour);
    guide
        .way
        .array_windows()
        .for_each(|ends| pen.line(ends.map(place), 2.0, colour));
    for &(at, colour, size) in &guide.dots {
        pen.bar(
            [
                place(at).x - size / 2.0,
                place(at).y - size / 2.0,
                size,
                size,
            ],
            colour,
        );
    }
    if let Some((angle, colour)) = guide.arrow {
        let point = |[x, y]: [f32; 2], grown: f32| {
            Vec2::new(
                width / 2.0,
                if guide.is_arrow_low {
                    height - 26.0
                } else {
                    62.0
                },
            ) + Vec2::from_angle(angle).rotate(Vec2::new(x, y) * grown) * Vec2::new(1.0, 0.75)
        };
        for (grown, colour) in [(1.22, Colour::hex(0x10142a)), (1.0, colour)] {
            pen.polygon(
                [[0.0, -18.0], [15.0, 0.0], [-15.0, 0.0], [-15.0, 0.0]].map(|at| point(at, grown)),
                colour,
            );
            pen.polygon(
                [[-6.0, -1.0], [6.0, -1.0], [6.0, 14.0], [-6.0, 14.0]].map(|at| point(at, grown)),
                colour,
            );
        }
    }
    if let Some(dollars) = guide.target {
        pen.write(
            (MARGIN, 30.0),
            Align::Left,
            1.0,
            AMBER,
            format_args!("EARN ${dollars} TO PASS"),
        );
    }
    if let Some((name, seconds, chain)) = guide.ride {
        let colour = if seconds <= 5 { RED } else { CYAN };
        pen.write(
            (MARGIN, 44.0),
            Align::Left,
            1.0,
            Colour::WHITE,
            format_args!("TO {name}"),
        );
        pen.write(
            (MARGIN, 56.0),
            Align::Left,
            2.0,
            colour,
            format_args!("{seconds} SEC"),
        );
        if chain > 0 {
            pen.write(
                (MARGIN, 76.0),
                Align::Left,
                1.0,
                AMBER,
                format_args!("TIPS X{chain}"),
            );
        }
    }
}
