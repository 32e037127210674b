//! A tune that is ready to play. An OGG file is decoded as it plays, so its length costs no memory.

use std::{io::Cursor, sync::Arc};

use bevy::math::Vec2;
use kira::{Frame, sound::streaming::Decoder};
use symphonia::{
    core::{codecs::CodecParameters, errors::Error as Fault, formats::TrackType, io::MediaSourceStream},
    default::{get_codecs, get_probe},
};

use crate::{
    content::{Error, Result, Source},
    sound::SAMPLE_RATE,
};

const PIECE_FRAMES: usize = 1024;
const FULL_SCALE: f32 = 32768.0;

#[derive(Clone)]
pub struct Recording {
    pub title: String,
    rate: u32,
    frames: usize,
    medium: Medium,
}

#[derive(Clone)]
enum Medium {
    /// Left and right, in 16 bits each.
    Samples(Arc<Vec<u32>>),
    Ogg(Arc<Source>),
}

type Pieces = Box<dyn Iterator<Item = Result<Vec<Frame>>> + Send>;

impl Recording {
    pub fn of_samples(title: String, samples: Vec<Vec2>) -> Self {
        let pack = |sample: Vec2| bytemuck::cast((sample * FULL_SCALE).as_i16vec2().to_array());
        // They are packed where they lie, so this takes no more room than they did.
        let mut samples: Vec<u32> = samples.into_iter().map(pack).collect();
        samples.shrink_to_fit();
        Self { title, rate: SAMPLE_RATE, frames: samples.len(), medium: Medium::Samples(samples.into()) }
    }

    pub fn of_ogg(title: String, source: Source) -> Result<Self> {
        let source = Arc::new(source);
        let (rate, frames, _) = open(&source)?;
        Ok(Self { title, rate, frames, medium: Medium::Ogg(source) })
    }

    pub fn seconds(&self) -> f32 {
        self.frames as f32 / self.rate as f32
    }

    pub fn needle(&self) -> Needle {
        Needle { recording: self.clone(), pieces: Box::new(std::iter::empty()) }
    }
}

/// Its sample rate, its length in frames, and its sound.
fn open(source: &Arc<Source>) -> Result<(u32, usize, Pieces)> {
    let label = source.label.clone();
    let wrong = move |fault: Fault| Error::in_file(&label, format!("cannot play it as Ogg Vorbis: {fault}"));
    let stream = MediaSourceStream::new(Box::new(Cursor::new(source.bytes.clone())), Default::default());
    let mut reader =
        get_probe().probe(&Default::default(), stream, Default::default(), Default::default()).map_err(&wrong)?;
    let no_sound = || wrong(Fault::Unsupported("it has no mono or stereo sound"));
    let track = reader.default_track(TrackType::Audio).ok_or_else(no_sound)?;
    let Some(CodecParameters::Audio(audio)) = &track.codec_params else { return Err(no_sound()) };
    let mut decoder = get_codecs().make_audio_decoder(audio, &Default::default()).map_err(&wrong)?;
    let (Some(rate @ 1..), Some(frames @ 1..), Some(channels @ 1..=2)) =
        (audio.sample_rate, track.num_frames, audio.channels.as_ref().map(|channels| channels.count()))
    else {
        return Err(no_sound());
    };
    let (own, mut samples) = (track.id, Vec::new());
    let packets = std::iter::from_fn(move || reader.next_packet().transpose());
    let pieces =
        packets.filter(move |packet| !packet.as_ref().is_ok_and(|packet| packet.track_id != own)).map(move |packet| {
            decoder.decode(&packet.map_err(&wrong)?).map_err(&wrong)?.copy_to_vec_interleaved(&mut samples);
            Ok(samples.chunks_exact(channels).map(|frame| Frame::new(frame[0], frame[channels - 1])).collect())
        });
    Ok((rate, frames as usize, Box::new(pieces)))
}

/// Reads a recording for kira, which seeks before it decodes.
pub struct Needle {
    recording: Recording,
    pieces: Pieces,
}

impl Decoder for Needle {
    type Error = Error;

    fn sample_rate(&self) -> u32 {
        self.recording.rate
    }

    fn num_frames(&self) -> usize {
        self.recording.frames
    }

    /// A file may hold less than it claims to, and kira would wait for the rest for ever.
    fn decode(&mut self) -> Result<Vec<Frame>> {
        self.pieces.next().unwrap_or_else(|| Ok(vec![Frame::ZERO; PIECE_FRAMES]))
    }

    fn seek(&mut self, _: usize) -> Result<usize> {
        self.pieces = match self.recording.medium.clone() {
            Medium::Ogg(source) => open(&source)?.2,
            Medium::Samples(samples) => Box::new((0..samples.len()).step_by(PIECE_FRAMES).map(move |first| {
                let piece = bytemuck::cast_slice::<_, [i16; 2]>(&samples[first..]).iter().take(PIECE_FRAMES);
                Ok(piece.map(|&[left, right]| Frame::new(left.into(), right.into()) / FULL_SCALE).collect())
            })),
        };
        Ok(0)
    }
}
