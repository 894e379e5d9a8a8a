//! `fizgig test` and `fizgig diff`, and the project's own goldens.

use std::path::Path;

use crate::support::*;

const GOLDEN: &str = "tests/golden/fx/a.png";

/// Ten dim frames. `tweak` is added to the red of frame 4 alone, in a 2 by 2 patch.
fn dim(tweak: u8) -> String {
    let patch = dot(&format!("delay = 0.4, lifetime = 0.1, blend = 'add', color = 'rgb({tweak} 0 0)'"));
    preset("size = [20, 10], frames = 10, fps = 10, background = '#123'", &[&patch])
}

fn project(update: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("fx/a.toml", dim(0)).write("fx/sub/b.toml", sparks(1)).succeed(&format!("test fx --update {update}"));
    sandbox
}

#[test]
fn the_projects_presets_and_cases_match_their_goldens() {
    Run::of(&mut command_in(Path::new(env!("CARGO_MANIFEST_DIR")), "test presets tests/cases")).expect(0, "passed");
    let example = Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/spells");
    Run::of(&mut command_in(&example, "test bolt.toml")).expect(0, "32 passed");
}

#[test]
fn a_change_in_any_one_frame_fails_and_nothing_is_written_without_update() {
    let sandbox = project("");
    let before = sandbox.read(GOLDEN);
    sandbox.run("test fx").expect(0, "2 passed");
    sandbox
        .write("fx/a.toml", dim(1))
        .run("test fx")
        .expect(1, "fx/a.toml: frame 4 differs\n  to accept: fizgig test fx/a.toml --update");
    sandbox.run("test fx --scale 2").expect(1, "the size is 40x20, and the golden's is 20x10");
    sandbox.run("test fx --frames 9").expect(1, "the frames are 0..9");
    sandbox.write("fx/new.toml", dim(0)).run("test fx/new.toml").expect(1, "there is no golden yet");
    assert!(sandbox.read(GOLDEN) == before && sandbox.files("tests/golden").len() == 2);

    assert_eq!(sandbox.succeed("test fx --update").out.lines().count(), 2);
    for subset in ["fx", "fx/sub", "fx/sub/b.toml", "."] {
        sandbox.succeed(&format!("test {subset}"));
    }
}

#[test]
fn a_recompressed_golden_passes_and_an_edited_one_fails() {
    let sandbox = project("");
    let mut image = sandbox.image(GOLDEN);
    image::DynamicImage::from(image.clone()).into_rgba16().save(sandbox.path(GOLDEN)).unwrap();
    sandbox.succeed("test fx");
    image[(3, 3)][1] ^= 1;
    image.save(sandbox.path(GOLDEN)).unwrap();
    sandbox.run("test fx --tolerance 9").expect(1, "its pixels have been changed");
    sandbox.write(GOLDEN, &sandbox.read(GOLDEN)[..60]).run("test fx").expect(1, "not a readable PNG");

    let version = image.pixels_mut().rev().nth(2).unwrap();
    version[0] += 1;
    image.save(sandbox.path(GOLDEN)).unwrap();
    sandbox.run("test fx --update").expect(2, "needs a newer fizgig");
}

#[test]
fn a_golden_with_any_byte_changed_passes_only_if_its_pixels_are_whole() {
    let sandbox = project("");
    let (effect, file, image) = (effect(&dim(0)), sandbox.read(GOLDEN), sandbox.image(GOLDEN));
    for place in 0..file.len() {
        let mut damaged = file.clone();
        damaged[place] ^= 0x10;
        let is_whole = image::load_from_memory(&damaged).is_ok_and(|decoded| decoded.into_rgba8() == image);
        let outcome = fizgig::golden::check(&effect, sandbox.write(GOLDEN, damaged).path(GOLDEN), &Default::default());
        assert_eq!(outcome.unwrap().is_none(), is_whole, "byte {place}");
    }
}

#[test]
fn a_tolerance_passes_only_frames_that_it_can_compare() {
    project("").write("fx/a.toml", dim(3)).run("test fx --tolerance 9").expect(1, "--all-frames");
    let sandbox = project("--all-frames");
    sandbox.write("fx/a.toml", dim(3));
    for (tolerance, code) in
        [("--tolerance 3", 0), ("--tolerance 2", 1), ("--max-share 2%", 0), ("--max-share 0.019", 1)]
    {
        sandbox
            .run(&format!("test fx {tolerance}"))
            .expect(code, if code == 1 { "in 4 of 200 pixels and by up to 3 levels" } else { "" });
    }
}

#[test]
fn any_change_to_any_output_fails() {
    let smoke = |canvas: &str, keys: &str| {
        preset(
            &format!("size = [40, 40], frames = 4, {canvas}"),
            &[&format!("type = 'sprite', texture = 'smoke', {keys}")],
        )
    };
    let (black, white) = ("size = 12, tint = 'black'", "size = 12");
    for (canvas, keys, words) in [
        ("", "size = 36, tint = 'black'", "as a sheet has it"),
        ("background = 'black'", black, "as a sheet has it"),
        ("backdrop = '#001'", black, "differ"),
        ("fps = 100", black, "the frame rate is 100, and the golden's is 50"),
        ("loop = true", black, "it loops, and the golden does not"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write("a.toml", smoke("", black)).succeed("test a.toml --update");
        sandbox.write("a.toml", smoke(canvas, keys)).run("test a.toml").expect(1, words);
    }
    // Light and cover differ only once premultiplied.
    let sandbox = Sandbox::new();
    sandbox.write("a.toml", smoke("background = 'transparent'", white)).succeed("test a.toml --update");
    sandbox
        .write("a.toml", smoke("background = 'transparent'", "size = 12, blend = 'add'"))
        .run("test a.toml")
        .expect(1, "differ");

    sandbox.write("a.toml", smoke("", black)).succeed("test a.toml --update --all-frames");
    sandbox.write("a.toml", smoke("", &format!("{black}, opacity = 0.99"))).succeed("test a.toml --tolerance 4");
    sandbox
        .write("a.toml", smoke("", "size = 36, tint = 'black'"))
        .run("test a.toml --tolerance 4")
        .expect(1, "as a sheet has it");
}

#[test]
fn a_change_in_a_frame_that_is_not_stored_is_shown_in_its_place() {
    let (sandbox, update) = (Sandbox::new(), fizgig::golden::Check { update: true, ..Default::default() });
    let scene = |red: u8| {
        let patch = dot(&format!("position = [101, 21], delay = 1.9, blend = 'add', color = 'rgb({red} 0 0)'"));
        let smoke = "type = 'particles', rate = 9, speed = 30, texture = 'smoke', size = 50, prewarm = 1";
        effect(&preset("size = [128, 128], frames = 20, fps = 10", &[smoke, &patch]))
    };
    fizgig::golden::check(&scene(0), sandbox.path("a.png"), &update).unwrap();
    sandbox.image("a.png").save(sandbox.path("a.png")).unwrap();
    let mismatch = fizgig::golden::check(&scene(1), sandbox.path("a.png"), &Default::default()).unwrap().unwrap();
    let (pair, difference) = (&mismatch.pairs[0], mismatch.pairs[0].difference().unwrap());
    let marked: Vec<_> =
        places(&difference).filter(|(.., pixel)| pixel[0] > pixel[2]).map(|(x, y, _)| (x, y)).collect();
    assert!(pair.number == 19 && marked.contains(&(101, 21)) && marked.len() <= 64, "{marked:?}");
    let alphas = [&pair.sketch, &pair.actual].map(|picture| total(picture.as_ref().unwrap(), 3));
    assert!((alphas[0] / alphas[1] - 1.0).abs() < 0.05, "{alphas:?}");
}

#[test]
fn goldens_of_format_1_are_checked_and_migrated() {
    let old = |name: &str| std::fs::read(format!("tests/data/golden-v1/{name}")).unwrap();
    for name in ["three-frames.png", "all-frames.png", "optimised.png"] {
        let sandbox = Sandbox::new();
        sandbox.write("a.toml", old("sparks.toml")).write("tests/golden/a.png", old(name)).succeed("test a.toml");
        sandbox.run("test a.toml --seed 1").expect(1, "10 of 10 frames differ");
        sandbox.succeed("test a.toml --background black");

        sandbox.run("test a.toml --update").expect(0, "the golden was of format 1");
        sandbox.run("test a.toml --update").expect(0, "1 passed");
        sandbox.run("test a.toml --background black").expect(1, "differ");
        let (before, after) = (image::load_from_memory(&old(name)).unwrap(), sandbox.image("tests/golden/a.png"));
        assert_eq!(before.width(), after.width());
        assert!(name == "optimised.png" || sandbox.read("tests/golden/a.png").len() <= 2 * old(name).len());
    }
}

#[test]
fn a_damaged_preset_in_a_folder_is_an_error_and_other_files_are_not() {
    let sandbox = project("");
    for (name, text) in [("rustfmt", ""), ("game", "[player]\nsize = 2\nlives = 3"), ("net", "[host]\ntype = 'udp'")] {
        sandbox.write(&format!("fx/{name}.toml"), text);
    }
    sandbox.run("test fx").expect(0, "2 passed");
    for (text, words) in [
        ("", "is empty"),
        ("# gone", "is empty"),
        ("[canvs]\nsize = [9, 9]", "`canvas`"),
        ("[[layers]]\ntype = 'trail'", "`layer`"),
    ] {
        for command in ["test", "check", "render"] {
            sandbox.write("fx/a.toml", text).run(&format!("{command} fx")).expect(2, words);
        }
    }
    sandbox.write("fx/a.toml", "[quite_other]").run("test fx --prune").expect(2, "unknown key `quite_other`");
    assert!(sandbox.path(GOLDEN).exists());
}

#[cfg(unix)]
#[test]
fn a_linked_folder_is_searched_if_presets_may_read_it() {
    let sandbox = Sandbox::new();
    sandbox.write("game/fx/a.toml", dim(0)).write("game/common/b.toml", dim(0)).write("far/c.toml", dim(0));
    for (target, link) in [("../common", "near"), ("../../far", "far"), ("..", "up"), (".", "here")] {
        std::os::unix::fs::symlink(target, sandbox.path("game/fx").join(link)).unwrap();
    }
    let run = |arguments| Run::of(&mut command_in(&sandbox.path("game"), arguments));
    run("render fx").expect(0, "fx/far: passed over");
    assert_eq!(sandbox.files("game/out"), ["a.gif", "near/b.gif"]);
    run("test fx --update --root ../far").expect(0, "3 updated");
    run("test common").expect(0, "1 passed");
    run("test fx").expect(2, "its goldens were not checked");
    sandbox.write("game/common/b.toml", dim(1));
    run("test fx --root ../far").expect(1, "fx/near/b.toml: frame 4 differs");
}

#[test]
fn prune_deletes_orphans_and_nothing_else() {
    let sandbox = project("");
    let golden = sandbox.read(GOLDEN);
    sandbox
        .write("tests/golden/fx/sub/gone.png", &golden)
        .write("tests/golden/fx/photo.png", at(0.0, "", &[]).to_png())
        .write("elsewhere/x.png", &golden);
    #[cfg(unix)]
    for (target, link) in [("elsewhere", "tests/golden/fx/linked"), ("elsewhere/x.png", "tests/golden/fx/x.png")] {
        std::os::unix::fs::symlink(sandbox.path(target), sandbox.path(link)).unwrap();
    }
    sandbox.run("test fx").expect(1, "gone.png: this golden's preset is gone");
    let before = sandbox.files("");
    sandbox.succeed("test fx/a.toml --prune");
    assert_eq!(sandbox.files(""), before);
    sandbox.write("fx/a.toml", "[broken").run("test fx --prune --shard 1/2").expect(2, "pruned");
    assert_eq!(sandbox.files(""), before.into_iter().filter(|file| !file.ends_with("gone.png")).collect::<Vec<_>>());
}

#[cfg(unix)]
#[test]
fn names_stay_text_in_pages_xml_and_workflow_commands() {
    let sandbox = Sandbox::new();
    let name = "<b>&\"'\n::stop-commands::x,y";
    sandbox
        .write(&format!("fx/{name}.toml"), dim(0))
        .write("fx/bad.toml", "\"\\n::warning::x \\r::add-mask::y ##[error]z\\u0001\" = 1\n[canvas]");
    let run = Run::of(sandbox.command("test fx --report report --junit junit.xml").env("GITHUB_ACTIONS", "true"))
        .expect(2, "");
    let printed = format!("{}\n{}", run.out, run.err);
    let commands: Vec<_> = printed
        .split(['\n', '\r'])
        .filter(|line| line.trim_start().starts_with("::") || line.contains("##["))
        .collect();
    assert!(commands.len() == 2 && commands.iter().all(|line| line.starts_with("::error file=fx/")), "{commands:?}");

    let junit = sandbox.text("junit.xml");
    let junit = roxmltree::Document::parse(&junit).unwrap();
    let failure = junit.descendants().find(|node| node.has_tag_name("failure")).unwrap();
    assert_eq!(failure.parent().unwrap().attribute("name").unwrap(), format!("fx/{}.toml", name.replace('\n', " ")));
    assert_eq!(junit.descendants().filter(|node| node.has_tag_name("error")).count(), 1);
    sandbox.run("render fx --gallery");
    assert!(
        ["report/index.html", "out/index.html"]
            .iter()
            .all(|page| sandbox.text(page).contains("&lt;b&gt;&amp;") && !sandbox.text(page).contains("<b>"))
    );
}

#[test]
fn a_report_shows_the_old_image_even_after_an_update() {
    use base64::Engine;
    let sandbox = project("");
    sandbox.succeed("test fx/a.toml --update --background red --report report");
    let old = base64::prelude::BASE64_STANDARD.encode(effect(&dim(0)).frame(1).unwrap().to_png());
    assert!(
        sandbox.text("report/index.html").contains(&format!("alt=\"expected\" src=\"data:image/png;base64,{old}\""))
    );
}

#[test]
fn diff_compares_images_animations_and_folders_of_frames() {
    let sandbox = Sandbox::new();
    sandbox.write("a.toml", dim(0)).write("b.toml", dim(5));
    for arguments in [
        "a.toml -o a.apng",
        "a.toml -o a.gif",
        "b.toml -o b.webp",
        "a.toml -o frames/%d.png",
        "a.toml -o one.png --frame 0",
        "a.toml -o big.png --frame 0 --scale 2",
    ] {
        sandbox.succeed(&format!("render {arguments}"));
    }
    for (arguments, code, words) in [
        ("a.apng a.gif", 0, "they match"),
        ("a.apng frames", 0, "they match"),
        ("a.apng b.webp", 1, "frame 4 differs, in 4 of 200 pixels and by up to 5 levels"),
        ("a.apng b.webp --tolerance 5", 0, ""),
        ("a.apng one.png", 1, "there are 10 frames and 1"),
        ("one.png big.png", 1, "the sizes are 20x10 and 40x20"),
        ("one.png a.toml", 2, "cannot read a.toml"),
    ] {
        sandbox.run(&format!("diff {arguments}")).expect(code, words);
    }
}

#[test]
fn the_library_checks_a_golden_in_one_call() {
    let sandbox = project("");
    let (preset, golden) = (sandbox.path("fx/a.toml"), sandbox.path(GOLDEN));
    fizgig::golden::assert_matches(&preset, &golden);
    sandbox.write("fx/a.toml", dim(1));
    let panic = std::panic::catch_unwind(|| fizgig::golden::assert_matches(&preset, &golden)).unwrap_err();
    assert!(panic.downcast_ref::<String>().unwrap().contains("frame 4 differs"));
}

#[test]
fn diff_sees_a_change_in_alpha_alone() {
    let sandbox = Sandbox::new();
    for (name, color) in [("a.png", "#0008"), ("b.png", "#0009")] {
        sandbox.write(name, at(0.0, &format!("size = [4, 4], background = '{color}'"), &[]).to_png());
    }
    sandbox.run("diff a.png b.png --tolerance 16").expect(1, "by up to 17 levels");
}
