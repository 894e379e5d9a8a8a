//! What only Windows has: drives, a second way to write a path, and files that cannot be replaced while they are open.

use std::fs;
use std::os::windows::fs::OpenOptionsExt;

use crate::support::*;

/// The build's folder and the temporary one are on two drives under Wine, and on GitHub's runners.
#[test]
fn a_preset_on_another_drive_has_its_golden_among_the_others() {
    let (sandbox, elsewhere) = (Sandbox::new(), tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap());
    for (name, seed) in [("a.toml", 0), ("b.toml", 1)] {
        fs::write(elsewhere.path().join(name), sparks(seed)).unwrap();
    }
    let test = |options: &str, path| Run::of(sandbox.command(&format!("test {options}")).arg(path));
    test("--update", elsewhere.path().to_owned()).expect(0, "2 updated");
    test("--prune", elsewhere.path().join("a.toml")).expect(0, "1 passed");
    assert_eq!((sandbox.files("tests/golden").len(), elsewhere.path().read_dir().unwrap().count()), (2, 2));
}

#[test]
fn paths_are_written_as_people_write_them() {
    let sandbox = Sandbox::new();
    let effect = fizgig::Effect::load(sandbox.write("a.toml", sparks(0)).path("a.toml"), &Default::default()).unwrap();
    assert!(!effect.inputs()[0].path.to_string_lossy().contains('?'));
}

#[test]
fn a_file_that_a_viewer_has_open_leaves_its_whole_set_as_it_was() {
    const OTHERS_MAY_READ: u32 = 1;
    let sandbox = Sandbox::new();
    sandbox.write("a.toml", sparks(0)).succeed("render a.toml -o out/a.png");
    let contents = || sandbox.files("out").iter().map(|file| sandbox.read(&format!("out/{file}"))).collect::<Vec<_>>();
    let before = contents();
    for open in ["out/a_0004.png", "out/a_0009.png"] {
        let _viewer = fs::File::options().read(true).share_mode(OTHERS_MAY_READ).open(sandbox.path(open)).unwrap();
        sandbox.run("render a.toml --seed 5 -o out/a.png").expect(2, &open[4..]);
        assert!(contents() == before);
    }
}
