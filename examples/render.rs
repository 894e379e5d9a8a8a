//! Renders a variation of a built-in preset, looks at its frames, and saves it twice.
//!
//!     cargo run --release --example render

use fizgig::{Effect, Export, Format, Options};

fn main() -> fizgig::Result<()> {
    let options = Options { seed: Some(7), set: vec!["layer.embers.rate=80".into()], ..Options::default() };
    let effect = Effect::load("campfire", &options)?;

    let mut brightest = (0, 0);
    effect.for_each_frame(|number, frame| {
        let light: u64 = frame.pixels().iter().map(|&[red, ..]| u64::from(red)).sum();
        brightest = brightest.max((light, number));
        Ok(())
    })?;
    println!("frame {} is the brightest; up to {} particles are alive", brightest.1, effect.peak_particles());

    effect.frame(brightest.1)?.save_png("out/brightest.png")?;
    let saved = effect.save("out/embers.webp", &Export { format: Some(Format::Webp), ..Export::default() })?;
    println!("wrote out/brightest.png and {}", saved.files[0].display());
    Ok(())
}
