//! Framing: `WLF`, a format byte, a little-endian length, then that many bytes.
//! A client's frame holds an [`Envelope`]; a reply holds opaque bytes.

use std::io::{self, ErrorKind, Read};

use bincode::config::{self, Config};

use crate::envelope::{Envelope, MAX_PAYLOAD};

const MAGIC: [u8; 4] = *b"WLF\x01";
const HEADER: usize = 8;
/// The largest payload, with room for the envelope around it.
pub const MAX_BODY: usize = MAX_PAYLOAD + (64 << 10);

fn codec() -> impl Config {
    config::standard().with_limit::<MAX_BODY>()
}

pub fn wrap(body: &[u8]) -> Vec<u8> {
    [&MAGIC[..], &(body.len() as u32).to_le_bytes(), body].concat()
}

pub fn encode(envelope: &Envelope) -> Vec<u8> {
    wrap(&bincode::encode_to_vec(envelope, codec()).expect("an envelope holds only plain data"))
}

fn body_length(header: &[u8; HEADER]) -> io::Result<usize> {
    let length = u32::from_le_bytes([header[4], header[5], header[6], header[7]]) as usize;
    if header[..4] != MAGIC || length > MAX_BODY {
        return Err(io::Error::new(
            ErrorKind::InvalidData,
            "not a wolfd frame, or over the size limit",
        ));
    }
    Ok(length)
}

/// The first envelope in `bytes` and the bytes it used, or `None` while it is incomplete.
pub fn decode(bytes: &[u8]) -> io::Result<Option<(Envelope, usize)>> {
    let Some(header) = bytes.first_chunk() else {
        return Ok(None);
    };
    let end = HEADER + body_length(header)?;
    let Some(body) = bytes.get(HEADER..end) else {
        return Ok(None);
    };
    let (envelope, _) =
        bincode::decode_from_slice(body, codec()).map_err(|error| io::Error::new(ErrorKind::InvalidData, error))?;
    Ok(Some((envelope, end)))
}

pub fn read_reply(stream: &mut impl Read) -> io::Result<Vec<u8>> {
    let mut header = [0; HEADER];
    stream.read_exact(&mut header)?;
    let mut body = vec![0; body_length(&header)?];
    stream.read_exact(&mut body)?;
    Ok(body)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{EventId, Release, Verb};

    const FROZEN: &[u8] = b"WLF\x01\x14\0\0\0\x01\x02\x03\x07\x0a\x01a\x01\x02/p\x01\x01K\x01v\x03{ }";

    #[test]
    fn the_envelope_layout_is_frozen() {
        let envelope = Envelope {
            version: Release(1, 2, 3),
            id: EventId(7),
            sent_at: 5,
            agent: "a".into(),
            verb: Verb::ASK,
            cwd: "/p".into(),
            vars: vec![("K".into(), "v".into())],
            payload: b"{ }".to_vec(),
        };
        assert_eq!(encode(&envelope), FROZEN);
        assert_eq!(decode(FROZEN).unwrap(), Some((envelope, FROZEN.len())));
    }

    #[test]
    fn every_prefix_of_a_frame_is_incomplete() {
        for cut in 0..FROZEN.len() {
            assert_eq!(decode(&FROZEN[..cut]).unwrap(), None);
        }
    }

    #[test]
    fn claimed_lengths_are_refused_before_allocating() {
        assert!(decode(b"WLF\x01\xff\xff\xff\xff").is_err());
        assert!(decode(&wrap(b"\x01\x02\x03\x07\x0a\xfd\xff\xff\xff\xff\xff\xff\xff\x7f")).is_err());
    }
}
