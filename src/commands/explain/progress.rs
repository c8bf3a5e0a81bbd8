//! One line on a terminal that says what is being done, once the work has taken a while.

use std::io::{self, IsTerminal, Write};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use keelwatch_model::text::cut_middle;
use keelwatch_notify::one_line;

const QUIET_FOR: Duration = Duration::from_millis(400);
const REDRAW_EVERY: Duration = Duration::from_millis(100);
const WIDTH: usize = 70;
const CLEAR_LINE: &str = "\x1b[K";

/// Dropping it clears the line.
pub struct Progress(Option<(Sender<String>, JoinHandle<()>)>);

impl Progress {
    pub fn start() -> Self {
        let wanted = io::stderr().is_terminal() && std::env::var_os("TERM").is_none_or(|name| name != "dumb");
        Self(wanted.then(|| {
            let (sender, steps) = mpsc::channel();
            (sender, thread::spawn(move || draw(&steps, QUIET_FOR, &mut io::stderr())))
        }))
    }

    /// An empty step shows nothing.
    pub fn show(&self, step: &str) {
        if let Some((steps, _)) = &self.0 {
            let _ = steps.send(step.to_owned());
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if let Some((steps, drawing)) = self.0.take() {
            drop(steps);
            let _ = drawing.join();
        }
    }
}

/// The cursor is left at the start of the line, so that a warning writes over it.
fn draw(steps: &mpsc::Receiver<String>, quiet_for: Duration, terminal: &mut impl Write) {
    let started = Instant::now();
    let (mut step, mut due, mut drawn) = (String::new(), quiet_for, false);
    loop {
        match steps.recv_timeout(REDRAW_EVERY) {
            Ok(next) => step = next,
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => break,
        }
        if started.elapsed() >= due && !step.is_empty() {
            let (line, seconds) = (one_line(&cut_middle(&step, WIDTH)), started.elapsed().as_secs());
            let _ = write!(terminal, "{line} ({seconds} s){CLEAR_LINE}\r");
            (due, drawn) = (started.elapsed() + REDRAW_EVERY, true);
        }
    }
    if drawn {
        let _ = write!(terminal, "{CLEAR_LINE}");
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn drawn(quiet_for: Duration) -> String {
        let (sender, steps) = mpsc::channel();
        sender.send("Reading a\x1b[2Jb".to_owned()).unwrap();
        drop(sender);
        let mut terminal = Vec::new();
        draw(&steps, quiet_for, &mut terminal);
        String::from_utf8(terminal).unwrap()
    }

    #[test]
    fn long_work_shows_its_step_and_leaves_a_clear_line() {
        let shown = drawn(Duration::ZERO);
        assert!(shown.starts_with(r"Reading a\u{1b}[2Jb (") && shown.ends_with("\r\x1b[K"), "{shown:?}");
        assert_eq!(drawn(Duration::from_secs(3600)), "");
    }
}
