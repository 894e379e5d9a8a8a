//! Configurations from before version 5, rewritten as its behaviours.

use serde_json::{Value, json};

use crate::import::json::number;

pub fn behaviors(config: &Value) -> Vec<Value> {
    let mut behaviors = Vec::new();
    let mut add = |kind: &str, config: Value| behaviors.push(json!({ "type": kind, "config": config }));
    let curve = |key: &str| match &config[key] {
        curve if curve.get("start").is_some() => {
            json!({ "list": [{ "time": 0, "value": curve["start"] }, { "time": 1, "value": curve["end"] }] })
        }
        curve => curve.clone(),
    };
    let least = |key: &str, multiplier: &str| {
        config[key].get(multiplier).unwrap_or(&config[multiplier]).as_f64().unwrap_or(1.0)
    };
    for key in ["alpha", "color", "scale"].into_iter().filter(|key| config[key].is_object()) {
        add(key, json!({ key: curve(key), "minMult": least(key, "minimumScaleMultiplier") }));
    }

    let (speed, least_speed, acceleration) =
        (curve("speed"), least("speed", "minimumSpeedMultiplier"), &config["acceleration"]);
    let faces_motion = config["noRotation"] != true;
    if number(&acceleration["x"]) != 0.0 || number(&acceleration["y"]) != 0.0 {
        let start = number(&speed["list"][0]["value"]);
        let motion = json!({
            "accel": acceleration,
            "minStart": start * least_speed,
            "maxStart": start,
            "rotate": faces_motion,
            "maxSpeed": config["maxSpeed"],
        });
        add("moveAcceleration", motion);
    } else if let Some(path) = config["extraData"]["path"].as_str().filter(|path| !path.is_empty()) {
        add("movePath", json!({ "path": path, "speed": speed, "minMult": least_speed }));
    } else if speed.is_object() {
        add("moveSpeed", json!({ "speed": speed, "minMult": least_speed }));
    }
    let (start, spin) = (&config["startRotation"], &config["rotationSpeed"]);
    let rotation = json!({
        "minStart": start["min"],
        "maxStart": start["max"],
        "minSpeed": spin["min"],
        "maxSpeed": spin["max"],
        "accel": config["rotationAcceleration"],
    });
    add("rotation", rotation);
    if !faces_motion {
        add("noRotation", json!({}));
    }
    if config["blendMode"].is_string() {
        add("blendMode", json!({ "blendMode": config["blendMode"] }));
    }
    add(if config["orderedArt"] == true { "textureOrdered" } else { "textureRandom" }, json!({ "textures": [] }));

    let circle = &config["spawnCircle"];
    let torus = |inner: &Value, turns: bool| {
        let (x, y, radius) = (&circle["x"], &circle["y"], &circle["r"]);
        let data = json!({ "x": x, "y": y, "radius": radius, "innerRadius": inner, "affectRotation": turns });
        json!({ "type": "torus", "data": data })
    };
    match config["spawnType"].as_str() {
        Some("burst") => {
            add("spawnBurst", json!({ "start": config["angleStart"], "spacing": config["particleSpacing"] }))
        }
        Some("rect") => add("spawnShape", json!({ "type": "rect", "data": config["spawnRect"] })),
        Some("circle") => add("spawnShape", torus(&Value::Null, false)),
        Some("ring") => add("spawnShape", torus(&circle["minR"], true)),
        Some("polygonalChain") => {
            add("spawnShape", json!({ "type": "polygonalChain", "data": config["spawnPolygon"] }))
        }
        _ => {}
    }
    behaviors
}
