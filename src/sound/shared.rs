//! Mixes several seats into what one pair of speakers can keep apart.
//!
//! Every seat's engine is heard, from its own side and a little out of tune with the others. Of any other sound, such
//! as wind, tyres or traffic, only the loudest seat's is heard.

use arrayvec::ArrayVec;

use super::{
    Mix, Voice,
    mix::{MAX_CUES, seat_cues},
};
use crate::scene::Presentation;

/// How far to the side a seat is heard.
const SEAT_PAN: f32 = 0.55;
/// Each seat's engine is this much higher than the last one's. Two at one pitch would sound as one, with phasing.
const DETUNE: f32 = 0.035;
/// The channels from here on are those of the seats' engines.
const FIRST_ENGINE_CHANNEL: u8 = 16;

impl Mix {
    /// What is heard of all the cars that are shown.
    pub fn of_shown(presentation: &Presentation) -> Self {
        let shown = presentation.shown_cars();
        if shown.len() == 1 {
            return Self::of(presentation, shown.start);
        }

        // Unrelated sounds add by their powers, so the engines together are as loud as one.
        let engine_gain = (shown.len() as f32).sqrt().recip();
        let mut mix = Self::default();
        for seat in shown {
            for voice in Self::of(presentation, seat).loops {
                if voice.channel == 0 && voice.is_engine() {
                    mix.loops.push(Voice {
                        gain: voice.gain * engine_gain,
                        pitch: voice.pitch * (1.0 + DETUNE * seat as f32),
                        pan: pan_of(seat),
                        channel: FIRST_ENGINE_CHANNEL + seat as u8,
                        ..voice
                    });
                } else {
                    keep_loudest(&mut mix.loops, voice);
                }
            }
        }
        mix.cues = shown_cues(presentation);
        mix
    }
}

/// The sounds that the last tick starts for the cars that are shown. One that several start is heard once.
pub fn shown_cues(presentation: &Presentation) -> ArrayVec<Voice, MAX_CUES> {
    let shown = presentation.shown_cars();
    let mut heard = ArrayVec::new();
    for seat in shown.clone() {
        for cue in seat_cues(presentation, seat) {
            if shown.len() > 1 {
                keep_loudest(
                    &mut heard,
                    Voice {
                        pan: pan_of(seat),
                        ..cue
                    },
                );
            } else if !heard.is_full() {
                heard.push(cue);
            }
        }
    }
    heard
}

/// The first and the third view are on the left, and the second and the fourth on the right.
fn pan_of(seat: usize) -> f32 {
    if seat.is_multiple_of(2) {
        -SEAT_PAN
    } else {
        SEAT_PAN
    }
}

fn keep_loudest<const N: usize>(voices: &mut ArrayVec<Voice, N>, voice: Voice) {
    if let Some(same) = voices.iter_mut().find(|other| other.key() == voice.key()) {
        if voice.gain > same.gain {
            *same = voice;
        }
    } else if !voices.is_full() {
        voices.push(voice);
    }
}
