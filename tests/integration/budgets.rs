//! Lossy APNG and WebP, files that fit a size, and how often one plays.

use fizgig::{Export, Format, Options};

use crate::support::*;

fn flame() -> fizgig::Effect {
    effect_with(
        "extends = 'campfire'",
        &Options { scale: Some(0.25), frames: Some(12), background: Some("transparent".into()), ..Options::default() },
    )
}

fn written(format: Format, export: Export) -> (Vec<u8>, Vec<String>) {
    let mut bytes = Vec::new();
    let notes = flame().write(&mut bytes, &Export { format: Some(format), ..export }).unwrap();
    (bytes, notes)
}

/// The mean error over black, and the worst in alpha.
fn errors(bytes: &[u8]) -> (f64, u8) {
    let (shown, rendered) = (decode(bytes), frames(&flame()));
    let pairs: Vec<_> =
        shown.iter().zip(&rendered).flat_map(|((image, _), frame)| image.pixels().zip(frame.pixels())).collect();
    let light = |pixel: &[u8; 4], c: usize| f64::from(pixel[c]) * f64::from(pixel[3]) / 255.0;
    let sum: f64 = pairs.iter().flat_map(|(a, b)| (0..3).map(move |c| (light(&a.0, c) - light(b, c)).abs())).sum();
    assert_eq!(shown.len(), 12);
    (sum / (3 * pairs.len()) as f64, pairs.iter().map(|(a, b)| a[3].abs_diff(b[3])).max().unwrap())
}

#[test]
fn a_lower_quality_is_smaller_and_still_close() {
    for format in [Format::Apng, Format::Webp] {
        let [lossless, high, low] =
            [None, Some(90), Some(30)].map(|quality| written(format, Export { quality, ..Export::default() }).0);
        assert!(low.len() < high.len() && 10 * high.len() < 7 * lossless.len(), "{format:?}");
        let [lossless, high, low] = [lossless, high, low].map(|bytes| errors(&bytes));
        assert!(lossless == (0.0, 0) && high.0 < 1.0 && high.0 < low.0 && low.0 < 3.0, "{format:?}: {high:?}, {low:?}");
        assert!(format == Format::Apng || low.1 == 0);
    }
}

#[test]
fn a_file_fits_its_size_uses_most_of_it_and_says_how() {
    for format in [Format::Apng, Format::Webp] {
        let [lossless, lossy] =
            [None, Some(70)].map(|quality| written(format, Export { quality, ..Export::default() }).0.len());
        assert_eq!(written(format, Export { max_size: Some(lossless as u64), ..Export::default() }).1, [""; 0]);
        for most in [lossy, lossy / 6] {
            let (bytes, notes) = written(format, Export { max_size: Some(most as u64), ..Export::default() });
            assert!((most * 8 / 10..=most).contains(&bytes.len()), "{format:?}: {} for {most}", bytes.len());
            assert!(notes[0].starts_with(&format!("to fit in {most} bytes, it has quality")));
            assert_eq!(decode(&bytes).iter().map(|(_, milliseconds)| milliseconds).sum::<f64>(), 240.0);
        }
    }
}

#[test]
fn an_animation_plays_as_often_as_it_is_told() {
    let file = |format, plays| written(format, Export { plays: Some(plays), ..Export::default() }).0;
    let after = |bytes: Vec<u8>, mark: &[u8]| {
        Some(bytes[bytes.windows(mark.len()).position(|some| some == mark)? + mark.len()..].to_vec())
    };
    // A GIF counts the repeats after its first time.
    assert_eq!(after(file(Format::Gif, 3), b"NETSCAPE2.0").unwrap()[..4], [3, 1, 2, 0]);
    assert_eq!(after(file(Format::Gif, 1), b"NETSCAPE2.0"), None);
    assert_eq!(after(file(Format::Apng, 3), b"acTL").unwrap()[4..8], [0, 0, 0, 3]);
    assert_eq!(after(file(Format::Webp, 3), b"ANIM").unwrap()[8..10], [3, 0]);
}
