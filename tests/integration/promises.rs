//! The five promises in the README.

use fizgig::Options;

use crate::support::*;

#[test]
fn pixels_do_not_depend_on_threads_or_simd() {
    let sandbox = Sandbox::new();
    sandbox.write("all.toml", composited("fps = 20, background = 'transparent'"));
    for format in ["raw", "gif"] {
        let render = |jobs: u32, simd: &str| {
            let mut command = sandbox.command(&format!("render all.toml --format {format} -o - --jobs {jobs}"));
            Run::of(command.env("FIZGIG_SIMD", simd)).expect(0, "").bytes
        };
        let first = render(1, "");
        assert!(first.len() > 10_000);
        for (jobs, simd) in [(2, ""), (5, ""), (2, "baseline"), (2, "sse4.2"), (2, "avx2")] {
            assert!(render(jobs, simd) == first, "{format} with {jobs} jobs and SIMD level `{simd}`");
        }
    }
}

#[test]
fn the_picture_at_a_time_does_not_depend_on_the_frame_rate_or_on_other_frames() {
    let at_rate = |fps: u32| {
        effect_with(
            &composited("seed = 1"),
            &Options { fps: Some(fps.into()), frames: Some(4 * fps), ..Default::default() },
        )
    };
    let slow = frames(&at_rate(10));
    for fps in [30, 60] {
        let fast = frames(&at_rate(fps));
        assert!(slow.iter().eq(fast.iter().step_by(fps as usize / 10)), "{fps} fps");
        assert_eq!(at_rate(fps).frame(fps / 2).unwrap(), slow[5]);
        assert_eq!(at_rate(fps).frame(39 * fps / 10).unwrap(), slow[39]);
    }
}

#[test]
fn adding_a_layer_or_changing_a_colour_moves_no_other_particle() {
    let layer = |name: &str, color: &str| {
        format!(
            "type = 'particles', {name} rate = 50, speed = [5, 60], size = [3, 9], color = '{color}', blend = 'add'"
        )
    };
    let channel = |layers: &[&str], channel: usize| {
        at(0.8, "size = [96, 96]", layers).pixels().iter().map(|pixel| pixel[channel]).collect::<Vec<_>>()
    };
    let alone = channel(&[&layer("name = 'a',", "red")], 0);
    assert!(alone.iter().any(|&red| red > 100));
    assert_eq!(channel(&[&layer("", "blue"), &layer("name = 'b',", "lime"), &layer("name = 'a',", "red")], 0), alone);
    assert_eq!(channel(&[&layer("name = 'a',", "lime")], 1), alone);

    let twins = [&layer("", "red")[..], &layer("", "lime")];
    assert_ne!(channel(&twins, 0), channel(&twins, 1));
    let same_seed = [&layer("seed = 4,", "red")[..], &layer("seed = 4, name = 'other',", "lime")];
    assert_eq!(channel(&same_seed, 0), channel(&same_seed, 1));
}

#[test]
fn a_loop_repeats_exactly_and_its_seam_is_like_any_other_step() {
    for (fps, lap) in [(25, 25), (37, 37)] {
        let looped = composited(&format!("loop = true, fps = {fps}"));
        let all = frames(&effect_with(&looped, &Options { frames: Some(2 * lap as u32), ..Default::default() }));
        assert_eq!(all[..lap], all[lap..]);
        let change = |pair: &[fizgig::Frame]| {
            pair[0].bytes().iter().zip(pair[1].bytes()).map(|(a, b)| u64::from(a.abs_diff(*b))).sum::<u64>()
        };
        let steps: Vec<_> = all[..=lap].windows(2).map(change).collect();
        let (seam, others) = steps.split_last().unwrap();
        assert!(*seam > 0 && seam * 10 <= others.iter().max().unwrap() * 11, "{steps:?}");
    }
}

#[test]
fn light_on_a_transparent_canvas_is_the_same_over_black() {
    let render = |background| frames(&effect(&composited(&format!("fps = 5, background = '{background}'"))));
    for (clear, black) in render("transparent").iter().zip(render("black")) {
        assert!(most_apart(&over_black(clear), black.bytes()) <= 1);
        assert_eq!(clear.pixel(0, 0)[3], 0);
    }
}

#[test]
fn what_cannot_loop_is_refused_with_what_would() {
    let orbit = "type = 'trail', position = { orbit = [9, 9], radius = 5, period = 0.8 }";
    assert!(refusal(&preset("loop = true", &[orbit])).contains("`period = 0.6667` or `period = 1` would"));
    let eroding = [
        "type = 'sprite', name = 's', texture = 'square'",
        "type = 'particles', rate = 1, collide = { with = ['s'], erode = 2 }",
    ];
    assert!(refusal(&preset("loop = true", &eroding)).contains("without `erode` would"));
}
