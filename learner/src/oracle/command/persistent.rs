//! One process that answers many queries.

use std::io;
use std::process::Command;
use std::time::Duration;

use super::pipe::Capture;
use super::process::{Dialogue, Silence, Watchdog};
use crate::oracle::Verdict;

/// Why a server gave no verdict. It is of no use after that.
#[derive(Debug)]
pub enum Fault {
    Silent(Silence),
    /// It sent this in place of an answer.
    Nonsense(String),
}

/// A running persistent oracle.
#[derive(Debug)]
pub struct Server {
    pub dialogue: Dialogue,
    /// Whether it has answered anything yet.
    pub seasoned: bool,
}

/// `input` as a persistent oracle reads it.
pub fn framed(input: &str) -> String {
    format!("{}\n{input}", input.len())
}

impl Server {
    pub fn start(command: Command, watchdog: &Watchdog) -> io::Result<Self> {
        Ok(Server { dialogue: Dialogue::start(command, watchdog)?, seasoned: false })
    }

    /// The verdict, and the output that may follow a yes if the server `has_output`.
    pub fn ask(
        &mut self,
        input: &str,
        has_output: bool,
        watchdog: &Watchdog,
        patience: Duration,
    ) -> Result<(Verdict, String), Fault> {
        const MAX_ANSWER_BYTES: u64 = 80;
        let most = if has_output { Capture::SEARCH_BYTES as u64 } else { MAX_ANSWER_BYTES };
        let answer = self.dialogue.exchange(&framed(input), most, watchdog, patience);
        let mut answer = answer.map_err(Fault::Silent)?;
        // Anything after the answer would be taken for the answer to the next query.
        let surplus = self.dialogue.surplus();
        answer.extend(surplus.iter().take(MAX_ANSWER_BYTES as usize));
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        let verdict = match answer.as_slice() {
            b"1\n" | b"1\r\n" => (Verdict::Accept, String::new()),
            b"0\n" | b"0\r\n" => (Verdict::Reject, String::new()),
            [b'1', b' ', output @ .., b'\n'] if has_output && surplus.is_empty() => {
                (Verdict::Accept, text(output))
            }
            other => {
                let shown = other.len().min(2 * MAX_ANSWER_BYTES as usize);
                return Err(Fault::Nonsense(text(&other[..shown])));
            }
        };
        self.seasoned = true;
        Ok(verdict)
    }
}
