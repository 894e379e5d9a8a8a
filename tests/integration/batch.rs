//! Rendering many presets at once.

use crate::support::*;

fn project() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox
        .write("fx/a/fire.toml", sparks(1))
        .write("fx/b/fire.toml", sparks(2))
        .write("fx/v1.2.toml", sparks(3))
        .write("fx/Cargo.toml", "[package]");
    sandbox
}

const OUTPUTS: [&str; 3] = ["a/fire.gif", "b/fire.gif", "v1.2.gif"];

#[test]
fn outputs_mirror_the_input_tree_and_one_bad_preset_stops_no_other() {
    let sandbox = project();
    sandbox.write("fx/a/broken.toml", "[canvas").run("render fx -o out/").expect(2, "3 rendered, 1 failed");
    assert_eq!(sandbox.files("out"), OUTPUTS);
    sandbox.succeed("render fx/a/fire.toml fx/b/fire.toml fx/b/../b/fire.toml -o two/");
    assert_eq!(sandbox.files("two"), OUTPUTS[..2]);
}

#[test]
fn collisions_and_empty_folders_are_refused_up_front() {
    let sandbox = project();
    sandbox.write("none/Cargo.toml", "[package]").run("render none").expect(2, "there is no preset in none");
    sandbox.write("fx/v1.toml", sparks(0)).run("render fx --format sheet").expect(2, "the same file");
    if sandbox.write("fx/V1.toml", sparks(0)).files("fx").len() == 6 {
        sandbox.run("render fx").expect(2, "fx/V1.toml and fx/v1.toml would be written to the same file");
    }
    assert!(!sandbox.path("out").exists());
}

#[test]
fn a_rerun_renders_only_what_changed() {
    let sandbox = project();
    let texture = |color: &str| at(0.0, &format!("size = [2, 2], background = '{color}'"), &[]).to_png();
    sandbox
        .write("fx/t.png", texture("red"))
        .write("fx/v1.2.toml", preset("size = [9, 9], frames = 2", &["type = 'sprite', texture = 't.png'"]));
    let rerun = |arguments: &str, summary: &str| {
        drop(sandbox.run(&format!("render fx {arguments}")).expect(0, &format!("{summary} in ")))
    };
    rerun("", "3 rendered");
    sandbox.write("fx/a/fire.toml", sparks(1));
    rerun("", "3 up to date");
    for (file, content) in [
        ("fx/a/fire.toml", sparks(9).into_bytes()),
        ("fx/t.png", texture("blue")),
        ("out/b/fire.gif", b"damaged".to_vec()),
    ] {
        sandbox.write(file, content);
        rerun("", "1 rendered, 2 up to date");
    }
    rerun("--force", "3 rendered");
    rerun("--quality 9", "3 rendered");
}

#[test]
fn json_gives_outputs_time_and_peak_particles() {
    let result = &project().succeed("render fx --json").json()["presets"][1];
    assert_eq!(
        [&result["preset"], &result["outputs"][0]].map(|path| path.as_str().unwrap().replace('\\', "/")),
        ["fx/b/fire.toml", "out/b/fire.gif"]
    );
    assert!(result["peak_particles"] == 60 && result["seconds"].as_f64().unwrap() > 0.0, "{result}");
}

#[test]
fn shards_that_run_at_once_share_a_folder_with_nothing_lost_or_doubled() {
    let sandbox = project();
    let runs = std::thread::scope(|scope| {
        [1, 2, 3, 4]
            .map(|shard| {
                scope.spawn({
                    let sandbox = &sandbox;
                    move || sandbox.succeed(&format!("render fx --shard {shard}/4 --gallery"))
                })
            })
            .map(|thread| thread.join().unwrap())
    });
    assert_eq!(runs.map(|run| run.out.matches(".gif").count()), [1, 1, 1, 0]);
    assert_eq!(sandbox.files("out"), [OUTPUTS[0], OUTPUTS[1], "index.html", OUTPUTS[2]]);
    assert_eq!(sandbox.text("out/index.html").matches("<img").count(), 3);
}

#[test]
fn a_shards_gallery_shows_files_that_the_other_shards_write() {
    let sandbox = project();
    sandbox.succeed("render fx --format png --shard 2/2");
    sandbox.succeed("render fx --format png --shard 1/2 --gallery");
    let page = sandbox.text("out/index.html").replace("&#x2f;", "/");
    let shown: Vec<_> = page.split("href=\"./").skip(1).filter_map(|rest| rest.split('"').next()).collect();
    assert!(
        shown.len() == 30
            && page.matches("<canvas").count() == 3
            && shown.iter().all(|file| sandbox.path("out").join(file).is_file()),
        "{shown:?}"
    );
}

#[test]
fn the_ranges_of_an_effect_join_up_to_the_whole() {
    let sandbox = Sandbox::new();
    let raw = |range: &str| {
        sandbox
            .write("a.toml", everything("fps = 10"))
            .succeed(&format!("render a.toml --frames 60 --range {range} --format raw -o -"))
            .bytes
    };
    assert!([raw("..7"), raw("7..48"), raw("48..")].concat() == raw(".."));
}

#[test]
fn a_gallery_does_not_replace_a_page_of_the_users_own() {
    project().write("out/index.html", "mine").run("render fx --gallery").expect(2, "fizgig did not write the page");
}
