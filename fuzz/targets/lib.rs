//! What the fuzz targets share. Any error is fine; a panic, a hang or running out of memory is a fault.

use fizgig::{Effect, Result};

/// Renders a frame of an effect that has loaded, if that is quick.
pub fn exercise(loaded: Result<Effect>) {
    match loaded {
        Ok(effect) if effect.size().iter().all(|&side| side <= 512) => {
            drop((effect.warnings().to_string(), effect.frame(1)))
        }
        Ok(_) => {}
        Err(error) => drop(error.to_string()),
    }
}
