//! Ctrl-C, and the other signals that ask the program to end.

use std::ops::ControlFlow;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use super::Status;

/// How long work has to stop by itself. One frame, or one load, can take far longer.
const GRACE: Duration = Duration::from_millis(300);

static IS_INTERRUPTED: AtomicBool = AtomicBool::new(false);
static BEFORE_EXIT: OnceLock<Box<dyn Fn() + Send + Sync>> = OnceLock::new();

/// Asks the work to stop, and ends the program if it has not done so soon.
pub fn request() {
    if IS_INTERRUPTED.swap(true, Ordering::Relaxed) {
        return;
    }
    std::thread::spawn(|| {
        std::thread::sleep(GRACE);
        fizgig::cli_support::discard_unfinished_files();
        BEFORE_EXIT.get().inspect(|tidy| tidy());
        std::process::exit(Status::Failed as i32);
    });
}

/// Gives [`request`] one more thing to tidy, if it has to end the program.
pub fn before_exit(tidy: impl Fn() + Send + Sync + 'static) {
    BEFORE_EXIT.get_or_init(|| Box::new(tidy));
}

pub fn is_interrupted() -> bool {
    IS_INTERRUPTED.load(Ordering::Relaxed)
}

/// What a watcher tells an effect, so that an interrupt stops it.
pub fn unless_interrupted() -> ControlFlow<()> {
    if is_interrupted() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
}
