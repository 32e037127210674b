//! Lays out the HUD.

use super::text::{Align::*, Pen};
use crate::{
    content::{Colour, map::Medal},
    scene::hud::{Banner, Gap, Hud, Split, Time},
};

const MARGIN: f32 = 12.0;
const WHITE: Colour = Colour::WHITE;
const AMBER: Colour = Colour::hex(0xffc83c);
const CYAN: Colour = Colour::hex(0x50e8ff);
const GREEN: Colour = Colour::hex(0x6cf08c);
const RED: Colour = Colour::hex(0xff6454);
const DIM: Colour = Colour::hex(0x465070);

pub fn draw(pen: &mut Pen, hud: &Hud) {
    let (width, height) = pen.size();
    pen.write((width / 2.0, MARGIN), Centre, 3.0, WHITE, format_args!("{}", Time(hud.time_ms)));
    progress(pen, hud);
    targets(pen, hud, width - MARGIN);
    speedometer(pen, hud, width - MARGIN, height - MARGIN);
    if hud.unranked {
        pen.write((MARGIN, height - MARGIN - 7.0), Left, 1.0, RED, format_args!("NO RECORD FOR THIS RUN"));
    }
    if let Some(split) = hud.split {
        show_split(pen, split, width / 2.0);
    }
    if let Some(banner) = hud.banner {
        show_banner(pen, banner, (width / 2.0, height * 0.27));
    }
}

fn progress(pen: &mut Pen, hud: &Hud) {
    let mut y = MARGIN;
    for (label, [done, all], least, colour) in [("LAP", hud.laps, 2, AMBER), ("GATES", hud.checkpoints, 1, CYAN)] {
        if all >= least {
            pen.write((MARGIN, y), Left, 1.0, colour, format_args!("{label}"));
            pen.write((MARGIN, y + 11.0), Left, 2.0, WHITE, format_args!("{done}/{all}"));
            y += 33.0;
        }
    }
}

fn targets(pen: &mut Pen, hud: &Hud, right: f32) {
    let medal = hud.medal.map(|(medal, time_ms)| (medal.name(), medal_colour(medal), time_ms));
    let ghost = hud.ghost_ms.map(|time_ms| ("GHOST", CYAN, time_ms));
    for (line, (label, colour, time_ms)) in medal.into_iter().chain(ghost).enumerate() {
        let y = MARGIN + 12.0 * line as f32;
        pen.write((right, y), Right, 1.0, colour, format_args!("{label} {}", Time(time_ms)));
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
    pen.write((right - 32.0, bottom - 28.0), Right, 4.0, WHITE, format_args!("{}", hud.speed_kmh));
    pen.write((right, bottom - 7.0), Right, 1.0, WHITE, format_args!("KM/H"));
    pen.write((right - 4.0, bottom - 28.0), Right, 2.0, AMBER, format_args!("{}", hud.gear));
    for bar in 0..BARS {
        let share = (bar as f32 + 0.5) / BARS as f32;
        let colour = match share {
            _ if share > hud.revs => DIM,
            ..0.6 => CYAN,
            ..0.85 => AMBER,
            _ => RED,
        };
        let height = (3.0 + 11.0 * share * share).round();
        pen.bar([right - 8.0 * (BARS - bar) as f32 + 2.0, bottom - 35.0 - height, 5.0, height], colour);
    }
}

fn show_split(pen: &mut Pen, split: Split, middle: f32) {
    match split.gap_ms {
        Some(gap) => {
            pen.write((middle, 44.0), Centre, 2.0, if gap <= 0 { GREEN } else { RED }, format_args!("{}", Gap(gap)))
        }
        None => pen.write((middle, 44.0), Centre, 2.0, CYAN, format_args!("{}", Time(split.time_ms))),
    }
}

fn show_banner(pen: &mut Pen, banner: Banner, at: (f32, f32)) {
    let warning = match banner {
        Banner::Countdown(count) => return pen.write(at, Centre, 8.0, AMBER, format_args!("{count}")),
        Banner::Go => return pen.write(at, Centre, 7.0, GREEN, format_args!("GO!")),
        Banner::WrongWay => "WRONG WAY",
        Banner::MissedCheckpoint => "MISSED A GATE",
        Banner::OffTrack => "OFF TRACK",
    };
    pen.write(at, Centre, 3.0, RED, format_args!("{warning}"));
    pen.write((at.0, at.1 + 29.0), Centre, 1.0, WHITE, format_args!("ENTER: LAST GATE    R: RESTART"));
}
