//! Lays out the HUD.

use super::text::{Align::*, Pen};
use crate::{
    content::{
        Colour,
        medals::{Measure, Medal},
    },
    scene::hud::{Banner, Gap, Hud, Split},
    sim::city::fares::News,
};

pub const MARGIN: f32 = 12.0;
const WHITE: Colour = Colour::WHITE;
pub const AMBER: Colour = Colour::hex(0xffc83c);
pub const CYAN: Colour = Colour::hex(0x50e8ff);
const GREEN: Colour = Colour::hex(0x6cf08c);
pub const RED: Colour = Colour::hex(0xff6454);
pub const PLATE: Colour = Colour::hex(0x1c2444);
const DIM: Colour = Colour::hex(0x465070);

pub fn draw(pen: &mut Pen, hud: &Hud) {
    let (width, height) = pen.size();
    clock(pen, hud, width / 2.0);
    match (hud.route, hud.score) {
        (Some(route), _) => route_map(pen, route),
        (None, Some(score)) => pen.write(
            (MARGIN, MARGIN),
            Left,
            2.0,
            WHITE,
            format_args!("{}", hud.measure.show(score)),
        ),
        (None, None) => progress(pen, hud),
    }
    if let Some(boost) = hud.boost {
        boost_gauge(pen, boost, height - MARGIN);
    }
    targets(pen, hud, width - MARGIN);
    speedometer(pen, hud, width - MARGIN, height - MARGIN);
    if hud.unranked {
        pen.write(
            (width - MARGIN, height - MARGIN - 62.0),
            Right,
            1.0,
            RED,
            format_args!("PRACTICE: NO RECORD"),
        );
    }
    if let Some(split) = hud.split {
        show_split(pen, split, width / 2.0);
    }
    if let Some(banner) = hud.banner {
        show_banner(
            pen,
            banner,
            &hud.advice,
            (
                width / 2.0,
                height * if hud.is_banner_aside { 0.58 } else { 0.27 },
            ),
        );
    }
}

fn clock(pen: &mut Pen, hud: &Hud, middle: f32) {
    let elapsed = Measure::Time.show(hud.time_ms);
    match hud.seconds_left {
        Some(seconds) => {
            pen.write(
                (middle, MARGIN - 4.0),
                Centre,
                4.0,
                if seconds <= 10 { RED } else { AMBER },
                format_args!("{seconds}"),
            );
            pen.write(
                (middle + if seconds < 100 { 40.0 } else { 54.0 }, MARGIN),
                Left,
                1.0,
                WHITE,
                format_args!("{elapsed}"),
            );
        }
        None => {
            let half_width = if hud.time_ms < 600_000 { 80.0 } else { 90.0 };
            pen.bar(
                [
                    middle - half_width,
                    MARGIN - 5.0,
                    2.0 * half_width + 3.0,
                    31.0,
                ],
                PLATE,
            );
            pen.write(
                (middle, MARGIN),
                Centre,
                3.0,
                WHITE,
                format_args!("{elapsed}"),
            );
        }
    }
}

/// The pyramid of stages, growing upward, with the way taken picked out.
fn route_map(pen: &mut Pen, [rows, taken, rights]: [u32; 3]) {
    const STEP: [f32; 2] = [9.0, 13.0];
    let spread = (rows - 1) as f32;
    pen.bar(
        [
            MARGIN - 4.0,
            MARGIN - 4.0,
            17.0 + 2.0 * STEP[0] * spread.max(3.0),
            30.0 + STEP[1] * spread,
        ],
        PLATE,
    );
    pen.write(
        (MARGIN, MARGIN),
        Left,
        1.0,
        CYAN,
        format_args!("STAGE {}/{rows}", taken + 1),
    );
    let place = |row: f32, column: f32| {
        (
            MARGIN + 4.0 + STEP[0] * ((rows - 1) as f32 + 2.0 * column - row),
            MARGIN + 18.0 + STEP[1] * ((rows - 1) as f32 - row),
        )
    };
    let column_in = |row: u32| (rights & ((1 << row) - 1)).count_ones();
    for row in 0..rows {
        for column in 0..=row {
            let (x, y) = place(row as f32, column as f32);
            let is_visited = row <= taken && column == column_in(row);
            let (size, colour) = if is_visited {
                (8.0, if row == taken { AMBER } else { WHITE })
            } else {
                (4.0, DIM.lerp(WHITE, 0.3))
            };
            pen.bar([x - size / 2.0, y - size / 2.0, size, size], colour);
        }
        if row < taken {
            let (x, y) = place(
                row as f32 + 0.5,
                (column_in(row) + column_in(row + 1)) as f32 / 2.0,
            );
            pen.bar([x - 1.5, y - 1.5, 3.0, 3.0], WHITE);
        }
    }
}

fn boost_gauge(pen: &mut Pen, boost: f32, bottom: f32) {
    const BARS: usize = 10;
    pen.write(
        (MARGIN, bottom - 21.0),
        Left,
        1.0,
        if boost > 0.15 { CYAN } else { WHITE },
        format_args!("BOOST"),
    );
    for bar in 0..BARS {
        pen.bar(
            [MARGIN + 9.0 * bar as f32, bottom - 9.0, 6.0, 9.0],
            if (bar as f32 + 0.5) < boost * BARS as f32 {
                CYAN
            } else {
                DIM
            },
        );
    }
}

fn progress(pen: &mut Pen, hud: &Hud) {
    let mut y = MARGIN;
    for (label, [done, all], least, colour) in [
        ("PLACE", hud.places.unwrap_or_default(), 2, GREEN),
        ("LAP", hud.laps, 2, AMBER),
        ("GATES", hud.checkpoints, 1, CYAN),
    ] {
        if all >= least {
            pen.write((MARGIN, y), Left, 1.0, colour, format_args!("{label}"));
            pen.write(
                (MARGIN, y + 11.0),
                Left,
                2.0,
                WHITE,
                format_args!("{done}/{all}"),
            );
            y += 36.0;
        }
    }
}

fn targets(pen: &mut Pen, hud: &Hud, right: f32) {
    if let Some((medal, mark)) = hud.medal {
        pen.write(
            (right, MARGIN),
            Right,
            1.0,
            medal_colour(medal),
            format_args!("{} {}", medal.name(), hud.measure.show(mark)),
        );
    }
    for (
        line,
        Gap {
            label,
            mark,
            seconds,
        },
    ) in (1_u8..).zip(hud.ghosts.iter().flatten())
    {
        let at = (right, MARGIN + 12.0 * f32::from(line));
        match (seconds, mark) {
            (Some(seconds), _) => pen.write(
                at,
                Right,
                1.0,
                if *seconds > 0.0 { RED } else { GREEN },
                format_args!("{label} {seconds:+.2}"),
            ),
            (None, Some(mark)) => pen.write(
                at,
                Right,
                1.0,
                CYAN,
                format_args!("{label} {}", hud.measure.show(*mark)),
            ),
            (None, None) => {}
        }
    }
}

pub fn medal_colour(medal: Medal) -> Colour {
    Colour::hex(match medal {
        Medal::Gold => 0xffd23c,
        Medal::Silver => 0xdce6f5,
        Medal::Bronze => 0xf09a5a,
    })
}

fn speedometer(pen: &mut Pen, hud: &Hud, right: f32, bottom: f32) {
    const BARS: usize = 14;
    let (speed, unit) = if hud.is_in_mph {
        ((hud.speed_kmh * 1000 + 805) / 1609, "MPH")
    } else {
        (hud.speed_kmh, "KM/H")
    };
    pen.write(
        (right - 32.0, bottom - 28.0),
        Right,
        4.0,
        WHITE,
        format_args!("{speed}"),
    );
    pen.write(
        (right, bottom - 7.0),
        Right,
        1.0,
        WHITE,
        format_args!("{unit}"),
    );
    pen.write(
        (right - 4.0, bottom - 28.0),
        Right,
        2.0,
        AMBER,
        format_args!("{}", b"R123456"[hud.gear] as char),
    );
    for bar in 0..BARS {
        let share = (bar as f32 + 0.5) / BARS as f32;
        let colour = match share {
            _ if share > hud.revs => DIM,
            ..0.6 => CYAN,
            ..0.85 => AMBER,
            _ => RED,
        };
        let height = (3.0 + 11.0 * share * share).round();
        pen.bar(
            [
                right - 8.0 * (BARS - bar) as f32 + 2.0,
                bottom - 35.0 - height,
                5.0,
                height,
            ],
            colour,
        );
    }
}

fn show_split(pen: &mut Pen, split: Split, middle: f32) {
    match split.ghost_ms {
        Some(ghost_ms) => {
            let gap = Measure::Time.show_difference(split.time_ms, ghost_ms);
            pen.write(
                (middle, 44.0),
                Centre,
                2.0,
                if split.time_ms <= ghost_ms {
                    GREEN
                } else {
                    RED
                },
                format_args!("{gap}"),
            );
        }
        None => pen.write(
            (middle, 44.0),
            Centre,
            2.0,
            CYAN,
            format_args!("{}", Measure::Time.show(split.time_ms)),
        ),
    }
}

fn show_news(pen: &mut Pen, news: News, at: (f32, f32)) {
    match news {
        News::Aboard => pen.write(at, Centre, 3.0, CYAN, format_args!("GO, GO, GO!")),
        News::Delivered(dollars, 0) => {
            pen.write(at, Centre, 3.0, GREEN, format_args!("+${dollars}"))
        }
        News::Delivered(dollars, seconds) => pen.write(
            at,
            Centre,
            3.0,
            GREEN,
            format_args!("+${dollars}  +{seconds} SEC"),
        ),
        News::Tip(dollars) => pen.write(at, Centre, 2.0, AMBER, format_args!("TIP +${dollars}")),
        News::ChainBroken => pen.write(at, Centre, 2.0, RED, format_args!("CHAIN BROKEN")),
        News::Left => pen.write(at, Centre, 3.0, RED, format_args!("TOO SLOW")),
    }
}

fn show_banner(pen: &mut Pen, banner: Banner, advice: &str, at: (f32, f32)) {
    let warning = match banner {
        Banner::Countdown(count) => {
            return pen.write(at, Centre, 8.0, AMBER, format_args!("{count}"));
        }
        Banner::Go => return pen.write(at, Centre, 7.0, GREEN, format_args!("GO!")),
        Banner::MoreTime(seconds) => {
            return pen.write(at, Centre, 3.0, AMBER, format_args!("+{seconds} SECONDS"));
        }
        Banner::NearMiss => {
            return pen.write(
                (at.0, at.1 + 20.0),
                Centre,
                2.0,
                CYAN,
                format_args!("NEAR MISS"),
            );
        }
        Banner::Finish => return pen.write(at, Centre, 5.0, AMBER, format_args!("FINISH")),
        Banner::TimeUp => return pen.write(at, Centre, 5.0, RED, format_args!("TIME UP")),
        Banner::GatesLeft(gates) => {
            return pen.write(at, Centre, 2.0, CYAN, format_args!("GATES TO GO: {gates}"));
        }
        Banner::Taxi(news) => return show_news(pen, news, at),
        Banner::WrongWay => "WRONG WAY",
        Banner::MissedCheckpoint => "MISSED A GATE",
        Banner::OffTrack => "OFF TRACK",
    };
    pen.write(at, Centre, 3.0, RED, format_args!("{warning}"));
    pen.write(
        (at.0, at.1 + 29.0),
        Centre,
        1.0,
        WHITE,
        format_args!("{advice}"),
    );
}
