//! The large messages in the middle of the frame.

use bevy::math::{Vec2, vec2};

use super::{AMBER, CYAN, GREEN, PLATE, RED, UNLIT, WHITE};
use crate::{
    content::{Colour, Side, medals::Measure},
    render::text::{OUTLINE, Pen, TextStyle},
    scene::{
        hud::{Banner, Hud},
        standings::count_of,
    },
    sim::{TICK_SECONDS, city::fares::FareEvent},
};

/// How far down the frame a banner is: usually, and when it would cover the car there.
const USUAL_HEIGHT: f32 = 0.27;
const LOWERED_HEIGHT: f32 = 0.58;
const LIGHTS: u32 = 3;

/// The middle of a banner's top.
pub fn anchor(pen: &Pen, hud: &Hud) -> Vec2 {
    let height = if hud.is_banner_aside {
        LOWERED_HEIGHT
    } else {
        USUAL_HEIGHT
    };
    pen.size() * vec2(0.5, height)
}

pub fn draw(pen: &mut Pen, hud: &Hud, banner: Banner) {
    let anchor = anchor(pen, hud);
    let style = TextStyle::centred;

    match banner {
        Banner::Countdown(to_come) => draw_start_lights(pen, anchor, LIGHTS + 1 - to_come, RED),
        Banner::Go => {
            draw_start_lights(pen, anchor, LIGHTS, GREEN);
            pen.write(anchor + vec2(0.0, 26.0), style(4.0, GREEN), "GO!");
        }
        Banner::Lap {
            time_ms,
            is_fastest,
            is_last_next,
        } => {
            let (label, colour) = if is_fastest {
                ("BEST LAP", GREEN)
            } else {
                ("LAP", WHITE)
            };
            let time = Measure::Time.show(time_ms);
            pen.write(
                anchor - vec2(0.0, 24.0),
                style(2.0, colour),
                format_args!("{label} {time}"),
            );
            if is_last_next {
                pen.write(anchor, style(4.0, AMBER), "LAST LAP");
            }
        }
        Banner::Launch => pen.write(anchor, style(3.0, CYAN), "FLYING START!"),
        Banner::Slipstream => pen.write(anchor + vec2(0.0, 20.0), style(2.0, CYAN), "SLIPSTREAM"),
        Banner::Stuck => draw_warning(pen, anchor, "STUCK?", &hud.advice),
        Banner::Finish => pen.write(anchor, style(5.0, AMBER), "FINISH"),
        Banner::TimeUp => pen.write(anchor, style(5.0, RED), "TIME UP"),
        Banner::MoreTime(seconds) => {
            pen.write(
                anchor,
                style(3.0, AMBER),
                format_args!("+{}", count_of(seconds, "SECOND")),
            );
        }
        Banner::GatesLeft(gates) => {
            pen.write(
                anchor,
                style(2.0, CYAN),
                format_args!("GATES TO GO: {gates}"),
            );
        }
        Banner::Closing(seconds) => {
            pen.write(
                anchor,
                style(3.0, AMBER),
                format_args!("{} TO FINISH", count_of(seconds, "SECOND")),
            );
        }
        Banner::ForkChosen(side) => {
            let words = match side {
                Side::Left => "< THE LEADER WENT LEFT",
                Side::Right => "THE LEADER WENT RIGHT >",
            };
            pen.write(anchor + vec2(0.0, 20.0), style(2.5, CYAN), words);
        }
        Banner::NearMiss => pen.write(anchor + vec2(0.0, 20.0), style(2.0, CYAN), "NEAR MISS"),
        Banner::Taxi(news) => draw_taxi_news(pen, anchor, news),
        Banner::WrongWay => draw_warning(pen, anchor, "WRONG WAY", &hud.advice),
        Banner::MissedCheckpoint => draw_warning(pen, anchor, "MISSED A GATE", &hud.advice),
        Banner::OffTrack => draw_warning(pen, anchor, "OFF TRACK", &hud.advice),
    }
}

/// A gantry of lights, of which so many are lit from the left.
fn draw_start_lights(pen: &mut Pen, anchor: Vec2, lit: u32, colour: Colour) {
    const SPACING: f32 = 44.0;
    const RADIUS: f32 = 16.0;

    let size = vec2(SPACING * LIGHTS as f32, SPACING);
    let centre = anchor - vec2(0.0, 4.0);
    pen.bar(centre - size / 2.0, size, PLATE);
    for light in 0..LIGHTS {
        let middle = centre + Vec2::X * (SPACING * (light as f32 + 0.5) - size.x / 2.0);
        pen.disc(middle, RADIUS + 2.0, OUTLINE);
        if light < lit {
            pen.disc(middle, RADIUS, colour);
            pen.disc(middle - 0.3 * RADIUS, 0.3 * RADIUS, colour.lerp(WHITE, 0.7));
        } else {
            pen.disc(middle, RADIUS, UNLIT);
        }
    }
}

/// What is wrong, and under it the keys that put it right.
fn draw_warning(pen: &mut Pen, anchor: Vec2, warning: &str, advice: &str) {
    pen.write(anchor, TextStyle::centred(3.0, RED), warning);
    pen.write(
        anchor + vec2(0.0, 29.0),
        TextStyle::centred(1.0, WHITE),
        advice,
    );
}

fn draw_taxi_news(pen: &mut Pen, anchor: Vec2, news: FareEvent) {
    let large = |colour| TextStyle::centred(3.0, colour);
    let small = |colour| TextStyle::centred(2.0, colour);

    match news {
        FareEvent::Aboard => pen.write(anchor, large(CYAN), "GO, GO, GO!"),
        FareEvent::Delivered {
            dollars,
            bonus_seconds: 0,
        } => pen.write(anchor, large(GREEN), format_args!("+${dollars}")),
        FareEvent::Delivered {
            dollars,
            bonus_seconds: seconds,
        } => {
            pen.write(
                anchor,
                large(GREEN),
                format_args!("+${dollars}  +{seconds} SEC"),
            );
        }
        FareEvent::Tip { dollars } => {
            pen.write(anchor, small(AMBER), format_args!("TIP +${dollars}"))
        }
        FareEvent::Jump { dollars, ticks } => {
            let seconds = f64::from(ticks) * TICK_SECONDS;
            pen.write(
                anchor,
                small(AMBER),
                format_args!("{seconds:.1} SEC AIR +${dollars}"),
            );
        }
        FareEvent::ChainBroken => pen.write(anchor, small(RED), "CHAIN BROKEN"),
        FareEvent::Left => pen.write(anchor, large(RED), "TOO SLOW"),
    }
}
