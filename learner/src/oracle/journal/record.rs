//! One answer, as the file holds it.

use std::io::{self, BufRead, Read};

use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

pub struct Record {
    pub input: String,
    pub accepted: bool,
    /// What the oracle printed, if that was asked for.
    pub output: Option<String>,
}

impl Record {
    pub fn text(&self) -> String {
        format!("{}{}{}\n", self.head(), self.input, self.output.as_deref().unwrap_or_default())
    }

    fn head(&self) -> String {
        let checksum = xxh3_64_with_seed(self.input.as_bytes(), u64::from(self.accepted)) as u32;
        let output = self.output.as_ref();
        let output =
            output.map(|it| format!(" {} {:08x}", it.len(), xxh3_64(it.as_bytes()) as u32));
        let (verdict, length) = (u8::from(self.accepted), self.input.len());
        format!("{verdict} {length} {checksum:08x}{}\n", output.unwrap_or_default())
    }

    /// The next record and its size; nothing if it is torn.
    pub fn read(reader: &mut impl BufRead) -> io::Result<Option<(Record, u64)>> {
        let head = read_line(reader)?;
        let length = |field| head.split(' ').nth(field).and_then(|it| it.parse::<u32>().ok());
        let (Some(input), output) = (length(1), length(3)) else { return Ok(None) };
        let length = u64::from(input) + u64::from(output.unwrap_or(0));
        let mut body = Vec::new();
        let bytes = head.len() + reader.take(length + 1).read_to_end(&mut body)?;
        let ended = body.pop() == Some(b'\n');
        let parts = str::from_utf8(&body).ok().and_then(|it| it.split_at_checked(input as usize));
        let record = parts.map(|(input, rest)| Record {
            input: input.to_owned(),
            accepted: head.starts_with('1'),
            output: output.map(|_| rest.to_owned()),
        });
        Ok(record.filter(|it| ended && it.head() == head).map(|it| (it, bytes as u64)))
    }
}

pub fn read_line(reader: &mut impl BufRead) -> io::Result<String> {
    const MAX_LINE_BYTES: u64 = 1 << 20;
    let mut line = Vec::new();
    reader.take(MAX_LINE_BYTES).read_until(b'\n', &mut line)?;
    Ok(String::from_utf8_lossy(&line).into_owned())
}
