//! A loop's intro and outro.

use fizgig::{Clip, Frame, Options};

use crate::support::*;

const CANVAS: &str = "size = [120, 40], duration = 1, fps = 10, loop = true";
/// Five a second, which are 10 pixels apart.
const STREAM: &str = "type = 'particles', position = [10, 20], rate = 5, lifetime = 0.7, speed = 50, direction = 0, texture = 'square', size = 2";

fn clip(canvas: &str, layers: &[&str], clip: Clip) -> Vec<Frame> {
    frames(&effect_with(
        &preset(&format!("{CANVAS}, {canvas}"), layers),
        &Options { clip: Some(clip), ..Options::default() },
    ))
}

#[test]
fn an_intro_starts_from_nothing_and_an_outro_bears_nothing() {
    let [intro, own, outro] =
        [Clip::Intro, Clip::Loop, Clip::Outro].map(|which| clip("intro = true, outro = true", &[STREAM], which));
    let counts = |frames: &[Frame]| frames.iter().map(|frame| spots(frame).len()).collect::<Vec<_>>();
    assert_eq!((counts(&intro), counts(&outro)), (vec![0, 1, 1, 2, 2, 3, 3], vec![4, 3, 3, 2, 2, 1, 1, 0]));
    assert_spots(&intro[4], &[[15.0, 20.0], [25.0, 20.0]], 0.01);
    assert_eq!(own, frames(&effect(&preset(CANVAS, &[STREAM]))));
    let whole = effect(&preset(&format!("{CANVAS}, intro = true, outro = true"), &[STREAM]));
    assert_eq!(whole.clips(), [(Clip::Intro, 0..7), (Clip::Loop, 7..17), (Clip::Outro, 17..25)]);
    assert!(outro[0] == own[0] && frames(&whole) == [intro, own, outro].concat());
}

#[test]
fn the_frame_after_the_intro_is_the_loops_first_with_all_that_outlives_a_particle() {
    let whole = effect(&composited("loop = true, intro = true, fps = 10, shutter = 0.03, shutter_samples = 2"));
    let first = whole.clips()[1].1.start;
    assert_eq!(
        whole.frame(first).unwrap(),
        effect(&composited("loop = true, fps = 10, shutter = 0.03, shutter_samples = 2")).frame(0).unwrap()
    );
}

#[test]
fn a_trail_is_laid_only_from_the_intros_start_to_the_outros() {
    let trail = "type = 'trail', position = { keys = [[0, [10, 20]], [1, [110, 20]]] }, lifetime = 0.5, width = 2";
    let lengths = |which| {
        clip("intro = true, outro = true", &[trail], which)
            .iter()
            .map(|frame| (total(frame, 0) / 2.0).round())
            .collect::<Vec<_>>()
    };
    assert_eq!(lengths(Clip::Intro), [0.0, 10.0, 20.0, 30.0, 40.0]);
    assert_eq!(lengths(Clip::Outro), [50.0, 40.0, 30.0, 20.0, 10.0, 0.0]);
}

#[test]
fn figures_fade_in_and_out() {
    let reds = |which| {
        clip("intro = 0.4, outro = 0.6", &["type = 'shape', rect = [9, 9]"], which)
            .iter()
            .map(|frame| frame.pixel(60, 20)[0])
            .collect::<Vec<_>>()
    };
    assert_eq!((reds(Clip::Intro), reds(Clip::Outro)), (vec![0, 64, 128, 191], vec![255, 204, 153, 102, 51, 0]));
}

#[test]
fn a_layer_in_a_clip_runs_only_there_on_that_clips_clock_and_follows_a_looping_parent() {
    let parent = "name = 'a', type = 'group', delay = 0.3, position = { keys = [[0, [0, 0]], [1, [0, 20]]] }";
    let runner = |which: &str| {
        format!(
            "type = 'shape', rect = [2, 2], parent = 'a', clip = '{which}', position = {{ keys = [[0, [10, 5]], [2, [110, 5]]] }}"
        )
    };
    let (cast, impact) = (runner("intro"), runner("outro"));
    let [intro, own, outro] = [Clip::Intro, Clip::Loop, Clip::Outro]
        .map(|which| clip("intro = 1.5, outro = 1.5", &[parent, &cast, &impact], which));
    assert_spots(&intro[12], &[[70.0, 13.0]], 0.01);
    assert_spots(&outro[12], &[[70.0, 23.0]], 0.01);
    assert!(own.iter().chain([&outro[0]]).all(|frame| spots(frame).is_empty()));
    let burst = dot("clip = 'outro', delay = 0.2, lifetime = 1.3");
    assert_eq!(clip("outro = true", &[&burst], Clip::Outro).iter().map(|frame| spots(frame).len()).sum::<usize>(), 13);
}

#[test]
fn an_intro_is_the_same_at_any_frame_rate() {
    let at_rate = |fps| {
        frames(&effect_with(
            &preset(&format!("{CANVAS}, intro = true, outro = true"), &[STREAM]),
            &Options { fps: Some(fps), ..Options::default() },
        ))
    };
    assert!(at_rate(30.0).iter().step_by(3).eq(&at_rate(10.0)));
}

#[test]
fn mistakes_say_what_would_do() {
    assert!(
        refusal(&preset(&format!("{CANVAS}, intro = 0.5"), &[STREAM]))
            .contains("`intro = 0.7` or `intro = true` would do")
    );
    assert!(refusal(&preset("outro = 1", &[STREAM])).contains("needs `loop = true`"));
    assert!(refusal(&preset(CANVAS, &[&dot("clip = 'intro'")])).contains("the canvas has no `intro`"));
}
