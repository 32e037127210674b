//! Reads an Ogg Vorbis file, a packet at a time.

use std::io::{Cursor, ErrorKind};

use kira::Frame;
use symphonia::{
    core::{
        codecs::{CodecParameters, audio::AudioDecoder},
        errors::Error as Fault,
        formats::{FormatReader, TrackType},
        io::MediaSourceStream,
        packet::Packet,
    },
    default::{get_codecs, get_probe},
};

use crate::content::{Error, Result, Source};

pub struct Ogg {
    label: String,
    reader: Box<dyn FormatReader>,
    decoder: Box<dyn AudioDecoder>,
    track: u32,
    rate: u32,
    channels: usize,
}

impl Ogg {
    pub fn open(source: &Source) -> Result<Self> {
        let wrong = |message: &str| Error::in_file(&source.label, message);
        let not_vorbis = || wrong("this is not an Ogg Vorbis file");
        let stream = MediaSourceStream::new(
            Box::new(Cursor::new(source.bytes.clone())),
            Default::default(),
        );
        let reader = get_probe().probe(
            &Default::default(),
            stream,
            Default::default(),
            Default::default(),
        );
        let reader = reader.map_err(|_| not_vorbis())?;
        let track = reader
            .default_track(TrackType::Audio)
            .ok_or_else(not_vorbis)?;
        let Some(CodecParameters::Audio(audio)) = &track.codec_params else {
            return Err(not_vorbis());
        };
        let decoder = get_codecs()
            .make_audio_decoder(audio, &Default::default())
            .map_err(|_| not_vorbis())?;
        match (
            audio.sample_rate,
            audio.channels.as_ref().map(|channels| channels.count()),
        ) {
            (Some(rate @ 1..), Some(channels @ 1..=2)) => Ok(Self {
                label: source.label.clone(),
                track: track.id,
                reader,
                decoder,
                rate,
                channels,
            }),
            _ => Err(wrong("only mono and stereo can be played")),
        }
    }

    /// Its sample rate, and its length in frames.
    pub fn measure(mut self) -> Result<(u32, usize)> {
        let mut frames = 0;
        while let Some(packet) = self.packet()? {
            frames += packet.dur.get() as usize;
        }
        if frames == 0 {
            Err(self.wrong("there is no sound in this file"))
        } else {
            Ok((self.rate, frames))
        }
    }

    /// A file that was cut short goes as far as it can.
    fn packet(&mut self) -> Result<Option<Packet>> {
        loop {
            return match self.reader.next_packet() {
                Ok(Some(packet)) if packet.track_id != self.track => continue,
                Err(Fault::IoError(error)) if error.kind() == ErrorKind::UnexpectedEof => Ok(None),
                Err(Fault::ResetRequired) => {
                    Err(self.wrong("it holds several tunes; give each a file of its own"))
                }
                packet => packet.map_err(|fault| self.wrong(&format!("it is damaged: {fault}"))),
            };
        }
    }

    fn wrong(&self, message: &str) -> Error {
        Error::in_file(&self.label, message)
    }
}

impl Iterator for Ogg {
    type Item = Result<Vec<Frame>>;

    fn next(&mut self) -> Option<Self::Item> {
        Some(self.packet().transpose()?.and_then(|packet| {
            let (mut samples, channels) = (Vec::new(), self.channels);
            let decoded = self
                .decoder
                .decode(&packet)
                .map(|sound| sound.copy_to_vec_interleaved(&mut samples));
            decoded.map_err(|fault| self.wrong(&format!("it is damaged: {fault}")))?;
            Ok(samples
                .chunks_exact(channels)
                .map(|frame| Frame::new(frame[0], frame[channels - 1]))
                .collect())
        }))
    }
}
