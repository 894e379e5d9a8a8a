//! The manual is true, and complete.

use std::path::Path;

use serde_json::Value;

use crate::support::*;

fn page(name: &str) -> String {
    std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(name)).unwrap().replace('\r', "")
}

fn toml_blocks(page: &str) -> impl Iterator<Item = &str> {
    page.split("```toml\n").skip(1).map(|rest| rest.split("```").next().unwrap())
}

#[test]
fn every_toml_block_of_the_readme_and_the_reference_shows_what_its_text_says() {
    let (readme, reference) = (page("README.md"), page("docs/presets.md"));
    let blocks: Vec<_> = toml_blocks(&readme).chain(toml_blocks(&reference)).map(effect).collect();
    let [orbiting_fire, witchfire, hail] = &blocks[..] else { panic!("each block needs a check here") };
    assert!(blocks.iter().all(|effect| effect.warnings().is_empty()));

    // After a quarter of its period, the fire is at the bottom of its orbit, and the top is dark.
    let frame = orbiting_fire.frame(25).unwrap();
    assert!(frame.pixel(258, 414).iter().all(|&channel| channel > 200) && frame.pixel(256, 96) == BLACK);
    assert!(total(&frame, 0) > total(&frame, 1) && total(&frame, 1) > total(&frame, 2));

    let [green, orange] = [witchfire, &effect("extends = 'campfire'")].map(|effect| effect.frame(20).unwrap());
    assert!(total(&green, 0) < total(&orange, 0) && total(&green, 2) > total(&orange, 2));

    // The map's floor is its last row, from y = 316 to 376, and nothing gets beneath its middle.
    let frame = hail.frame(99).unwrap();
    assert_eq!(frame.pixel(256, 350), [112, 128, 144, 255]);
    assert!(places(&frame).any(|(x, y, pixel)| (140..370).contains(&x) && (300..316).contains(&y) && pixel[0] > 200));
    assert!(places(&frame).all(|(x, y, pixel)| !(100..400).contains(&x) || y < 378 || pixel == BLACK));
}

/// Run with `FIZGIG_UPDATE=1` to draw the manual's pictures anew.
fn assert_pictured(name: &str, png: &[u8]) {
    let path = format!("docs/images/{name}.png");
    if std::env::var_os("FIZGIG_UPDATE").is_some() {
        std::fs::write(&path, png).unwrap();
    }
    assert!(image::open(&path).unwrap().into_rgba8() == image::load_from_memory(png).unwrap().into_rgba8(), "{path}");
}

/// The tutorial's blocks add up to one preset.
#[test]
fn the_tutorials_pictures_show_its_steps() {
    let (tutorial, mut preset) = (page("docs/tutorial.md"), String::new());
    for (step, block) in (1..).zip(toml_blocks(&tutorial)) {
        preset += block;
        assert_pictured(&format!("tutorial-{step}"), &effect(&preset).frame(30).unwrap().to_png());
    }
}

#[test]
fn the_examples_of_staging_show_what_their_text_says() {
    let effects: Vec<_> = toml_blocks(&page("docs/staging.md")).map(effect).collect();
    let [orbit, shaken, barrage] = &effects[..] else { panic!("each block needs a check here") };
    assert!(effects.iter().all(|effect| effect.warnings().is_empty()));
    // The pillar hides the far half of the ring, and the near half hides the pillar.
    let frame = orbit.frame(0).unwrap();
    assert_eq!([frame.pixel(256, 216), frame.pixel(256, 296)], [[112, 128, 144, 255], [255, 215, 0, 255]]);
    let still = effect("extends = 'explosion'");
    assert!(
        shaken.frame(5).unwrap() != still.frame(5).unwrap() && shaken.frame(30).unwrap() == still.frame(30).unwrap()
    );
    assert!(total(&barrage.frame(40).unwrap(), 0) > 1000.0);
}

#[test]
fn the_example_of_shipping_writes_what_its_text_says() {
    let sandbox = Sandbox::new();
    sandbox.write("bolt.toml", toml_blocks(&page("docs/shipping.md")).next().unwrap());
    sandbox.succeed("render bolt.toml");
    let previews = ["fire-0", "fire-90", "ice-0", "ice-90"].map(|variant| format!("bolt-{variant}-small.gif"));
    assert_eq!(sandbox.files("out"), [&previews[..], &["bolt.json".into(), "bolt.png".into()]].concat());
    assert!(sandbox.text("out/bolt.json").contains("bolt-ice-90-outro"));
}

#[test]
fn each_recipe_has_its_picture() {
    let recipes = page("docs/recipes.md");
    let sections: Vec<_> = recipes.split("\n## ").skip(1).collect();
    for section in &sections {
        let name = section.split("(images/").nth(1).unwrap().split(".png").next().unwrap();
        let effect = effect(toml_blocks(section).next().unwrap());
        let (all, [width, height]) = (frames(&effect), effect.size());
        let strip = image::RgbaImage::from_fn(4 * width, height, |x, y| {
            all[all.len() * [1, 3, 5, 7][(x / width) as usize] / 9].pixel(x % width, y).into()
        });
        let mut png = std::io::Cursor::new(Vec::new());
        strip.write_to(&mut png, image::ImageFormat::Png).unwrap();
        assert_pictured(name, png.get_ref());
        assert!(effect.warnings().is_empty(), "{name}");
    }
    assert!(sections.len() >= 6);
}

#[test]
fn every_key_has_a_description_and_is_in_the_reference() {
    fn keys<'a>(schema: &'a Value, found: &mut Vec<(&'a String, &'a Value)>) {
        found.extend(schema["properties"].as_object().into_iter().flatten());
        let inner = schema
            .as_object()
            .into_iter()
            .flat_map(|table| table.values())
            .chain(schema.as_array().into_iter().flatten());
        inner.for_each(|inner| keys(inner, found));
    }
    let (schema, reference, mut found) = (
        fizgig::schema(),
        ["presets", "compositing", "staging", "shipping"].map(|name| page(&format!("docs/{name}.md"))).concat(),
        Vec::new(),
    );
    keys(&schema, &mut found);
    let is_documented = |key: &str| {
        [format!("`{key}`"), format!("{key} = "), format!("[{key}]")].iter().any(|mention| reference.contains(mention))
    };
    let lacking: Vec<_> = found
        .iter()
        .filter(|(key, schema)| !is_documented(key) || schema["description"].as_str().is_none_or(str::is_empty))
        .map(|(key, _)| key)
        .collect();
    assert!(found.len() > 150 && lacking.is_empty(), "{lacking:?}");
}

#[test]
fn every_command_has_examples_and_every_option_is_in_the_reference() {
    let (sandbox, reference) = (Sandbox::new(), page("docs/commands.md"));
    let (overview, manual) = (sandbox.succeed("--help").out, sandbox.succeed("man").out);
    let listed = overview.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    let commands: Vec<_> =
        listed.filter_map(|line| line.split_whitespace().next()).filter(|command| *command != "help").collect();
    assert_eq!(commands.len(), 12);
    for command in commands {
        let help = sandbox.succeed(&format!("{command} --help")).out;
        assert!(help.contains("Examples:") && manual.contains(&format!(".SH {}", command.to_uppercase())), "{command}");
        for option in help
            .split_whitespace()
            .filter(|word| word.starts_with("--"))
            .map(|word| word.trim_end_matches([':', ',', ';', '.']))
        {
            assert!(reference.contains(option), "{option}");
        }
    }
    assert!(sandbox.succeed("completions bash").out.contains("--max-size"));
}

#[test]
fn every_preset_in_the_folder_is_built_in() {
    let mut names: Vec<_> =
        std::fs::read_dir("presets").unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    assert_eq!(fizgig::GALLERY.iter().map(|preset| format!("{}.toml", preset.name)).collect::<Vec<_>>(), names);
}
