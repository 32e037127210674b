//! The envelope of every binary file: four letters, a version, a deflated body and a checksum.
//!
//! The body is postcard, which has no field names, so a change to its types needs a new version.
//! The envelope opens every version up to the current one, and the format's owner migrates the old.

use serde::{Serialize, de::DeserializeOwned};
use xxhash_rust::xxh3::xxh3_64;

use super::{Error, Result, Source, source::MAX_FILE_BYTES};

pub struct Format {
    /// What errors call such a file.
    pub noun: &'static str,
    pub magic: [u8; 4],
    /// The version that is written. Versions count from 1.
    pub version: u8,
    /// The most that a body may take once it is unpacked.
    pub max_body_mib: usize,
}

/// An unpacked body, which the caller decodes as the type that its version had.
pub struct Body<'a> {
    pub version: u8,
    bytes: Vec<u8>,
    noun: &'static str,
    source: &'a Source,
}

impl Format {
    pub fn recognises(&self, source: &Source) -> bool {
        source.bytes.starts_with(&self.magic)
    }

    /// It refuses to make a file that could not be opened again.
    pub fn seal<T: Serialize>(&self, body: &T) -> Result<Vec<u8>> {
        let body = postcard::to_stdvec(body).map_err(Error::new)?;
        let mut bytes = [&self.magic[..], &[self.version], &deflate(&body)].concat();
        bytes.extend(xxh3_64(&bytes).to_le_bytes());
        if body.len() > self.max_body_mib << 20 || bytes.len() > MAX_FILE_BYTES {
            let noun = self.noun;
            return Err(Error::new(format!("this {noun} is too large to be stored")));
        }
        Ok(bytes)
    }

    pub fn unseal<'a>(&self, source: &'a Source) -> Result<Body<'a>> {
        let noun = self.noun;
        if !self.recognises(source) {
            return Err(source.error(format!(
                "this is not an Overdraw {noun}, or its first 4 bytes are damaged"
            )));
        }

        let damaged = || {
            let length = source.bytes.len();
            source.error(format!(
                "this {noun} is cut short or altered: its {length} bytes fail their checksum"
            ))
        };
        let (sealed, checksum) = source.bytes.split_last_chunk().ok_or_else(damaged)?;
        let (&[.., version], packed) = sealed.split_first_chunk::<5>().ok_or_else(damaged)?;
        if xxh3_64(sealed) != u64::from_le_bytes(*checksum) {
            return Err(damaged());
        }

        if version == 0 {
            return Err(source.error(format!(
                "this {noun} has format version 0, which no game writes"
            )));
        }
        if version > self.version {
            return Err(source.error(format!(
                "this {noun} has format version {version}, and this game reads up to version {}; a newer game made it",
                self.version
            )));
        }
        Ok(Body {
            version,
            bytes: inflate_within(source, packed, self.max_body_mib)?,
            noun,
            source,
        })
    }
}

impl Body<'_> {
    pub fn decode<T: DeserializeOwned>(&self) -> Result<T> {
        postcard::from_bytes(&self.bytes).map_err(|error| {
            self.source
                .error(format!("this {} is malformed: {error}", self.noun))
        })
    }
}

pub fn deflate(bytes: &[u8]) -> Vec<u8> {
    miniz_oxide::deflate::compress_to_vec(bytes, 9)
}

/// Unpacks part of a file, to no more than a whole file may take.
pub fn inflate(source: &Source, bytes: &[u8]) -> Result<Vec<u8>> {
    inflate_within(source, bytes, MAX_FILE_BYTES >> 20)
}

fn inflate_within(source: &Source, bytes: &[u8], limit_mib: usize) -> Result<Vec<u8>> {
    miniz_oxide::inflate::decompress_to_vec_with_limit(bytes, limit_mib << 20).map_err(|error| {
        source.error(format!(
            "it does not unpack within the limit of {limit_mib} MiB: {error}"
        ))
    })
}
