//! One answer, as the file holds it.

use std::io::{self, BufRead, Read};

use xxhash_rust::xxh3::xxh3_64_with_seed;

pub fn record(input: &str, accepted: bool) -> String {
    format!("{}{input}\n", record_head(input, accepted))
}

fn record_head(input: &str, accepted: bool) -> String {
    let checksum = xxh3_64_with_seed(input.as_bytes(), u64::from(accepted)) as u32;
    format!("{} {} {checksum:08x}\n", u8::from(accepted), input.len())
}

/// The next input, whether it was accepted, and the record's size; nothing if it is torn.
pub fn read_record(reader: &mut impl BufRead) -> io::Result<Option<(String, bool, u64)>> {
    let head = read_line(reader)?;
    let length = head.split(' ').nth(1).and_then(|length| length.parse::<u32>().ok());
    let Some(length) = length else { return Ok(None) };
    let mut body = Vec::new();
    let bytes = head.len() + reader.take(u64::from(length) + 1).read_to_end(&mut body)?;
    let accepted = head.starts_with('1');
    let ended = body.pop() == Some(b'\n');
    let input = String::from_utf8(body).ok();
    let input = input.filter(|input| ended && record_head(input, accepted) == head);
    Ok(input.map(|input| (input, accepted, bytes as u64)))
}

pub fn read_line(reader: &mut impl BufRead) -> io::Result<String> {
    const MAX_LINE_BYTES: u64 = 1 << 20;
    let mut line = Vec::new();
    reader.take(MAX_LINE_BYTES).read_until(b'\n', &mut line)?;
    Ok(String::from_utf8_lossy(&line).into_owned())
}
