//! The envelope of every binary file: four letters, a version, a deflated body and a checksum.

use serde::{Serialize, de::DeserializeOwned};
use xxhash_rust::xxh3::xxh3_64;

use super::{Error, Result, Source, source::MAX_FILE_BYTES};

pub struct Format {
    /// What errors call such a file.
    pub noun: &'static str,
    pub magic: [u8; 4],
    pub version: u8,
}

impl Format {
    pub fn recognises(&self, source: &Source) -> bool {
        source.bytes.starts_with(&self.magic)
    }

    pub fn seal<T: Serialize>(&self, body: &T) -> Result<Vec<u8>> {
        let body = postcard::to_stdvec(body).map_err(Error::new)?;
        let mut bytes = [&self.magic[..], &[self.version], &deflate(&body)].concat();
        bytes.extend(xxh3_64(&bytes).to_le_bytes());
        Ok(bytes)
    }

    pub fn open<T: DeserializeOwned>(&self, source: &Source) -> Result<T> {
        let noun = self.noun;
        let length = source.bytes.len();
        let damaged = || {
            source.error(format!(
                "this {noun} is cut short or altered: its {length} bytes fail their checksum"
            ))
        };
        if !self.recognises(source) {
            return Err(source.error(format!(
                "this is not an Overdraw {noun}, or its first 4 bytes are damaged"
            )));
        }
        let (sealed, checksum) = source.bytes.split_last_chunk().ok_or_else(damaged)?;
        let (&[.., version], body) = sealed.split_first_chunk::<5>().ok_or_else(damaged)?;
        if xxh3_64(sealed) != u64::from_le_bytes(*checksum) {
            return Err(damaged());
        }
        if version != self.version {
            return Err(source.error(format!(
                "this {noun} has format version {version}, and this game reads version {}; a newer game made it",
                self.version
            )));
        }
        postcard::from_bytes(&inflate(source, body)?)
            .map_err(|error| source.error(format!("this {noun} is malformed: {error}")))
    }
}

pub fn deflate(bytes: &[u8]) -> Vec<u8> {
    miniz_oxide::deflate::compress_to_vec(bytes, 9)
}

/// Unpacks part of a file.
pub fn inflate(source: &Source, bytes: &[u8]) -> Result<Vec<u8>> {
    miniz_oxide::inflate::decompress_to_vec_with_limit(bytes, MAX_FILE_BYTES).map_err(|error| {
        source.error(format!(
            "it does not unpack within the limit of 16 MiB: {error}"
        ))
    })
}
