//! Decodes a whole Ogg Vorbis file, in two passes: the first adds up the lengths of its packets,
//! and the second decodes them into a buffer of that size.
//!
//! This calls `symphonia`, which is kira's decoder too. Kira's own loader cannot tell a file's
//! length before decoding it, needs twice the memory, and refuses a file that was cut short.

use std::{
    fmt::Display,
    io::{Cursor, ErrorKind},
    iter,
    path::Path,
    sync::Arc,
};

use bevy::utils::default;
use bevy_kira_audio::prelude::Frame;
use symphonia::{
    core::{
        codecs::{CodecParameters, audio::AudioDecoder},
        errors::Error as SymphoniaError,
        formats::{FormatReader, TrackType},
        io::MediaSourceStream,
        packet::Packet,
    },
    default::{get_codecs, get_probe},
};

use super::playback::Clip;
use crate::{
    content::{Error, Result},
    platform::files,
};

const MAX_MINUTES: u64 = 30;
/// More than that length takes at Vorbis's highest quality.
const MAX_FILE_MIB: usize = 160;
/// Above this sample rate the limit on length falls in proportion, so that memory has one bound.
const FULL_LENGTH_RATE: u32 = 48_000;
/// The mixer steps through every frame, so a far higher rate would stall it.
const MAX_SAMPLE_RATE: u32 = 384_000;

pub fn decode(path: &Path) -> Result<Clip> {
    let bytes: Arc<[u8]> = match files::read(path, MAX_FILE_MIB << 20) {
        Ok(bytes) => bytes.into(),
        Err(cause) if cause.kind() == ErrorKind::FileTooLarge => {
            return Err(error(
                path,
                format!("it is larger than the limit of {MAX_FILE_MIB} MiB"),
            ));
        }
        Err(cause) => return Err(error(path, format!("cannot read it: {cause}"))),
    };

    let length = OggReader::open(path, bytes.clone())?.count_frames()?;
    let mut frames: Arc<[Frame]> = iter::repeat_n(Frame::ZERO, length).collect();

    let mut reader = OggReader::open(path, bytes)?;
    reader.decode_into(Arc::make_mut(&mut frames))?;
    Ok(Clip::new(reader.sample_rate, frames))
}

struct OggReader<'a> {
    path: &'a Path,
    demuxer: Box<dyn FormatReader>,
    decoder: Box<dyn AudioDecoder>,
    track_id: u32,
    sample_rate: u32,
    channels: usize,
}

impl<'a> OggReader<'a> {
    fn open(path: &'a Path, bytes: Arc<[u8]>) -> Result<Self> {
        let not_vorbis = || error(path, "this is not an Ogg Vorbis file");

        let stream = MediaSourceStream::new(Box::new(Cursor::new(bytes)), default());
        let demuxer = get_probe()
            .probe(&default(), stream, default(), default())
            .map_err(|_| not_vorbis())?;

        let track = demuxer
            .default_track(TrackType::Audio)
            .ok_or_else(not_vorbis)?;
        let Some(CodecParameters::Audio(codec)) = &track.codec_params else {
            return Err(not_vorbis());
        };
        let decoder = get_codecs()
            .make_audio_decoder(codec, &default())
            .map_err(|_| not_vorbis())?;

        let Some(channels @ 1..=2) = codec.channels.as_ref().map(|layout| layout.count()) else {
            return Err(error(path, "only mono and stereo can be played"));
        };
        let Some(sample_rate @ 1..=MAX_SAMPLE_RATE) = codec.sample_rate else {
            let message = format!("its sample rate must be from 1 to {MAX_SAMPLE_RATE} Hz");
            return Err(error(path, message));
        };

        Ok(Self {
            path,
            track_id: track.id,
            demuxer,
            decoder,
            sample_rate,
            channels,
        })
    }

    /// Counts packet by packet, since the length that a file states may be wrong or missing.
    fn count_frames(mut self) -> Result<usize> {
        let max_frames = MAX_MINUTES * 60 * u64::from(self.sample_rate.min(FULL_LENGTH_RATE));
        let mut frames = 0;
        while let Some(packet) = self.next_packet()? {
            frames = packet.dur.get().saturating_add(frames);
            if frames > max_frames {
                let minutes = max_frames / u64::from(self.sample_rate) / 60;
                let message = format!(
                    "it is longer than the limit of {minutes} minutes at {} Hz",
                    self.sample_rate
                );
                return Err(error(self.path, message));
            }
        }

        if frames == 0 {
            return Err(error(self.path, "there is no sound in this file"));
        }
        Ok(frames as usize)
    }

    /// A damaged file may give fewer frames than it counted. The rest are left as they are.
    fn decode_into(&mut self, frames: &mut [Frame]) -> Result<()> {
        let mut unfilled = frames.iter_mut();
        let mut interleaved: Vec<f32> = Vec::new();
        while unfilled.len() > 0
            && let Some(packet) = self.next_packet()?
        {
            self.decoder
                .decode(&packet)
                .map_err(|cause| damaged(self.path, &cause))?
                .copy_to_vec_interleaved(&mut interleaved);
            for (samples, frame) in interleaved.chunks_exact(self.channels).zip(&mut unfilled) {
                *frame = Frame::new(samples[0], samples[self.channels - 1]);
            }
        }
        Ok(())
    }

    /// A file that was cut short ends at its last whole page.
    fn next_packet(&mut self) -> Result<Option<Packet>> {
        loop {
            return match self.demuxer.next_packet() {
                Ok(Some(packet)) if packet.track_id != self.track_id => continue,
                Ok(packet) => Ok(packet),
                Err(SymphoniaError::IoError(cause)) if cause.kind() == ErrorKind::UnexpectedEof => {
                    Ok(None)
                }
                Err(SymphoniaError::ResetRequired) => Err(error(
                    self.path,
                    "it holds several tunes; give each a file of its own",
                )),
                Err(cause) => Err(damaged(self.path, &cause)),
            };
        }
    }
}

fn damaged(path: &Path, cause: &SymphoniaError) -> Error {
    error(path, format!("it is damaged: {cause}"))
}

fn error(path: &Path, message: impl Display) -> Error {
    Error::in_file(path.display(), message)
}
