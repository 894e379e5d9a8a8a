//! Random valid presets keep the promises.

use fizgig::{Export, Options};

use crate::random_presets::random_preset;
use crate::support::*;

#[test]
fn any_loop_joins_its_intro_and_its_outro_exactly() {
    for preset in (0..60).map(random_preset).filter(|preset| preset.contains("loop")) {
        let whole = effect(&preset.replace("loop = true", "loop = true, intro = true, outro = true"));
        let ([_, (_, own), _], all, lap) = (&whole.clips()[..], frames(&whole), frames(&effect(&preset))) else {
            panic!("{preset}")
        };
        assert!(all[own.start as usize..own.end as usize] == lap && all[own.end as usize] == lap[0], "{preset}");
        assert!(
            [1, own.end + 1].iter().all(|&number| whole.frame(number).unwrap() == all[number as usize]),
            "alone: {preset}"
        );
    }
}

/// Runs for longer with `FIZGIG_PROPERTY_SEEDS`.
#[test]
fn any_valid_preset_keeps_the_promises_and_makes_a_readable_gif() {
    // Seed 546 aims by the motion of a layer that a stepped particle carries, at the start of a window of steps.
    for seed in
        [546].into_iter().chain(0..std::env::var("FIZGIG_PROPERTY_SEEDS").map_or(80, |seeds| seeds.parse().unwrap()))
    {
        let preset = random_preset(seed);
        let with = |options: Options| effect_with(&preset, &Options { frames: options.frames.or(Some(15)), ..options });
        let all = frames(&with(Options::default()));

        assert_eq!(with(Options::default()).frame(13).unwrap(), all[13], "alone: {preset}");
        let faster = frames(&with(Options { fps: Some(15.0), frames: Some(45), ..Default::default() }));
        assert!(faster.iter().step_by(3).eq(&all), "at another rate: {preset}");
        let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
        assert_eq!(one_thread.install(|| frames(&with(Options::default()))), all, "on one thread: {preset}");
        assert!(!preset.contains("loop") || all[..5] == all[10..], "in a loop: {preset}");

        let clear = with(Options { background: Some("transparent".into()), ..Default::default() });
        assert!(
            frames(&clear).iter().zip(&all).all(|(clear, black)| most_apart(&over_black(clear), black.bytes()) <= 1),
            "over black: {preset}"
        );
        let quality = 1 + (seed * 37 % 100) as u8;
        for effect in [clear, with(Options::default())] {
            let (mut gif, rendered) = (Vec::new(), frames(&effect));
            effect
                .write(&mut gif, &Export { quality: Some(quality), matte: Some("black".into()), ..Default::default() })
                .unwrap();
            let shown = decode(&gif);
            assert!(shown.len() == 15 && shown.iter().all(|(_, delay)| *delay == 200.0), "as a GIF: {preset}");
            for ((image, _), frame) in shown.iter().zip(&rendered) {
                let errors = image
                    .pixels()
                    .zip(over_black(frame).as_chunks::<4>().0)
                    .map(|(shown, true_color)| {
                        (0..3).map(|c| f64::from(shown[c].abs_diff(true_color[c]))).sum::<f64>() / 3.0
                    })
                    .collect::<Vec<_>>();
                let (mean, worst) =
                    (errors.iter().sum::<f64>() / errors.len() as f64, errors.iter().copied().fold(0.0, f64::max));
                let loss = f64::from(100 - quality);
                assert!(mean < 3.0 + loss / 6.0 && worst < 45.0 + loss, "as a GIF, off by {mean}, {worst}: {preset}");
            }
        }
    }
}
