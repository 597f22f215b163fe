//! One process that answers many queries.

use std::io;
use std::process::Command;
use std::time::Duration;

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

    pub fn ask(
        &mut self,
        input: &str,
        watchdog: &Watchdog,
        patience: Duration,
    ) -> Result<Verdict, Fault> {
        const MAX_ANSWER_BYTES: u64 = 80;
        let answer = self.dialogue.exchange(&framed(input), MAX_ANSWER_BYTES, watchdog, patience);
        let mut answer = answer.map_err(Fault::Silent)?;
        // Anything after the answer would be taken for the answer to the next query.
        answer.extend(self.dialogue.surplus().iter().take(MAX_ANSWER_BYTES as usize));
        let verdict = match answer.as_slice() {
            b"1\n" | b"1\r\n" => Verdict::Accept,
            b"0\n" | b"0\r\n" => Verdict::Reject,
            other => return Err(Fault::Nonsense(String::from_utf8_lossy(other).into_owned())),
        };
        self.seasoned = true;
        Ok(verdict)
    }
}
