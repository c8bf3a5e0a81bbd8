//! SIGTERM and Ctrl-C.
//!
//! They are awaited on a thread of their own, so that the process ends in time whatever holds up the others.

use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::Duration;
use std::{process, thread};

use anyhow::Context;
use tokio::signal::unix::{Signal, SignalKind, signal};
use tokio::task::spawn_blocking;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

/// From the first signal until the process ends, drained or not. With [`LAST_WORDS`], under the promised 10 s.
const DEADLINE: Duration = Duration::from_millis(9500);
/// How long a line of the log may take.
const LAST_WORDS: Duration = Duration::from_millis(100);
/// What a shell adds to the number of the signal that killed a process.
const KILLED: i32 = 128;

/// Set by a command that has something to finish.
static STOP: OnceLock<CancellationToken> = OnceLock::new();

/// The kernel drops a signal that a container's first process does not handle, so there even a command with
/// nothing to finish has to listen.
pub fn prepare() -> anyhow::Result<()> {
    if process::id() == 1 { listen() } else { Ok(()) }
}

/// A token that the first signal cancels. A second signal, or the deadline, ends the process on the spot.
pub fn on_signal() -> anyhow::Result<CancellationToken> {
    let token = STOP.get_or_init(CancellationToken::new).clone();
    listen()?;
    Ok(token)
}

fn listen() -> anyhow::Result<()> {
    static LISTENING: Mutex<bool> = Mutex::new(false);
    let mut listening = LISTENING.lock().unwrap_or_else(PoisonError::into_inner);
    if !*listening {
        start_listener().context("cannot handle SIGTERM and Ctrl-C")?;
        *listening = true;
    }
    Ok(())
}

fn start_listener() -> std::io::Result<()> {
    // The handlers are in place before this returns.
    let (installed, outcome) = std::sync::mpsc::channel();
    thread::Builder::new().name("signals".into()).spawn(move || {
        let runtime = match tokio::runtime::Builder::new_current_thread().enable_all().build() {
            Ok(runtime) => runtime,
            Err(error) => return drop(installed.send(Err(error))),
        };
        runtime.block_on(async {
            match Requests::new() {
                Ok(requests) => {
                    _ = installed.send(Ok(()));
                    process::exit(requests.exit_status().await)
                }
                Err(error) => _ = installed.send(Err(error)),
            }
        });
    })?;
    outcome.recv().map_err(std::io::Error::other)?
}

struct Requests {
    interrupt: Signal,
    terminate: Signal,
}

impl Requests {
    fn new() -> std::io::Result<Self> {
        Ok(Self { interrupt: signal(SignalKind::interrupt())?, terminate: signal(SignalKind::terminate())? })
    }

    async fn next(&mut self) -> i32 {
        tokio::select! {
            _ = self.interrupt.recv() => SignalKind::interrupt().as_raw_value(),
            _ = self.terminate.recv() => SignalKind::terminate().as_raw_value(),
        }
    }

    /// Returns when the process must end at once. It logs from other threads: standard error may be what hangs.
    async fn exit_status(mut self) -> i32 {
        let first = self.next().await;
        let Some(stop) = STOP.get() else { return KILLED + first };
        let _ = timeout(LAST_WORDS, spawn_blocking(|| tracing::info!("stopping"))).await;
        stop.cancel();
        if let Ok(second) = timeout(DEADLINE, self.next()).await {
            return KILLED + second;
        }
        let overdue = || tracing::error!("did not stop within {DEADLINE:?}; exiting as it is");
        let _ = timeout(LAST_WORDS, spawn_blocking(overdue)).await;
        1
    }
}
