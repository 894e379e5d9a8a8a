//! What `fizgig serve` answers, and to whom. A real browser tries its page in `tests/external/serve.test.mjs`.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};

use crate::support::*;

struct Server(Child, String);

impl Server {
    fn start(sandbox: &Sandbox) -> Self {
        let mut child = sandbox.command("serve a.toml --port 0 --quiet").stdout(Stdio::piped()).spawn().unwrap();
        let url = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self(child, url.trim_start_matches("http://").trim_end_matches('/').into())
    }

    /// The status and the body.
    fn get(&self, path: &str, headers: &str) -> (u16, Vec<u8>) {
        let (mut stream, mut answer) = (TcpStream::connect(&self.1).unwrap(), Vec::new());
        write!(stream, "GET {path} HTTP/1.0\r\n{headers}\r\n\r\n").unwrap();
        stream.read_to_end(&mut answer).unwrap();
        let body = answer.windows(4).position(|four| four == b"\r\n\r\n").unwrap() + 4;
        (String::from_utf8_lossy(&answer[9..12]).parse().unwrap(), answer.split_off(body))
    }
}

impl Server {
    /// The PNG file of one frame, which follows the timing.
    fn frame(&self, query: &str) -> Vec<u8> {
        let (status, body) = self.get(&format!("/frames?preset=a.toml&{query}"), LOCAL);
        assert_eq!(status, 200, "{}", String::from_utf8_lossy(&body));
        body[4 + u32::from_be_bytes(*body.first_chunk().unwrap()) as usize + 4..].to_vec()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).unwrap();
    }
}

const LOCAL: &str = "Host: localhost:1234";

#[test]
fn the_server_gives_its_own_page_its_presets_and_nothing_else() {
    let sandbox = Sandbox::new();
    let server = Server::start(sandbox.write("a.toml", sparks(0)).write("b.toml", sparks(1)));
    assert!(server.1.starts_with("127.0.0.1:"));
    assert!(server.frame("from=3&seed=5") == effect(&sparks(5)).frame(3).unwrap().to_png());
    for (path, headers, status) in [
        ("/", LOCAL, 200),
        ("/", "Host: localhost.example:80", 403),
        ("/", "Accept: */*", 403),
        ("/state?preset=a.toml", "Host: localhost\r\nSec-Fetch-Site: cross-site", 403),
        ("/frames?preset=a.toml&seed=-1", LOCAL, 422),
        ("/state?preset=b.toml", LOCAL, 404),
        ("/b.toml", LOCAL, 404),
        ("/../a.toml", LOCAL, 404),
    ] {
        assert_eq!(server.get(path, headers).0, status, "{path} with {headers}");
    }
}

#[test]
fn a_question_about_changes_is_answered_with_the_next_save() {
    let sandbox = Sandbox::new();
    let server = Server::start(sandbox.write("a.toml", sparks(0)));
    let state = |after: &str| {
        serde_json::from_slice::<serde_json::Value>(
            &server.get(&format!("/state?preset=a.toml&after={after}"), LOCAL).1,
        )
        .unwrap()
    };
    let first = state("");
    assert_eq!(first["layers"][0]["key"], "particles #1");
    sandbox.write("a.toml", "canvas.sise = 1");
    assert!(state(first["version"].as_str().unwrap())["error"].as_str().unwrap().contains("did you mean `size`?"));
}

#[test]
fn a_layer_a_mask_or_a_map_can_be_seen_alone() {
    let layers = [
        "type = 'group', name = 'all', tint = 'red', mask = 'window'",
        "type = 'shape', name = 'left', parent = 'all', position = [-15, 0], rect = [10, 10]",
        "type = 'shape', name = 'middle', parent = 'all', position = [-5, 0], rect = [10, 10]",
        "type = 'shape', name = 'right', position = [35, 5], rect = [10, 10], fill = 'blue', \
         post = [{ type = 'color' }, { type = 'displace', amount = 0, map = { linear = [[-10.5, 0], [-9.5, 0]], stops = ['black', 'gray'] } }]",
        "type = 'group', name = 'window', visible = false",
        "type = 'shape', parent = 'window', position = [-5, 0], rect = [30, 10]",
    ];
    let sandbox = Sandbox::new();
    let server = Server::start(sandbox.write("a.toml", preset("size = [40, 10]", &layers)));
    let (blue, grey) = ([0, 0, 255, 255], [128, 128, 128, 255]);
    for (query, expected) in [
        ("", [RED, RED, BLACK, blue]),
        ("hide=all", [BLACK, BLACK, BLACK, blue]),
        ("hide=left&hide=window&hide=gone", [BLACK, RED, BLACK, blue]),
        ("layer=all&show=solo", [RED, RED, BLACK, BLACK]),
        ("layer=middle&show=solo", [BLACK, RED, BLACK, BLACK]),
        ("layer=middle&show=alone", [BLACK, WHITE, BLACK, BLACK]),
        ("layer=window&show=alone", [WHITE, WHITE, WHITE, BLACK]),
        ("layer=all&show=mask", [WHITE, WHITE, WHITE, BLACK]),
        ("layer=right&show=map-1", [BLACK, BLACK, grey, grey]),
        ("layer=gone&show=alone", [RED, RED, BLACK, blue]),
    ] {
        let image = image::load_from_memory(&server.frame(query)).unwrap().into_rgba8();
        assert_eq!([5, 15, 27, 35].map(|x| image[(x, 5)].0), expected, "{query}");
    }
}

#[test]
fn the_page_may_change_variables_but_not_to_name_other_files() {
    let sandbox = Sandbox::new();
    let text = preset("size = [4, 4], background = '$hue'", &["type = 'sprite', texture = '$art', size = 0"]);
    sandbox.write("a.toml", format!("vars = {{ hue = 'blue', art = 'star' }}\n{text}"));
    let server = Server::start(sandbox.write("private.png", effect(&sparks(0)).frame(0).unwrap().to_png()));
    assert_eq!(image::load_from_memory(&server.frame("var=hue%3D%22red%22")).unwrap().into_rgba8()[(0, 0)].0, RED);
    let (status, why) = server.get("/frames?preset=a.toml&var=art=private.png", LOCAL);
    assert!(status == 422 && String::from_utf8_lossy(&why).contains("another file"));
}
