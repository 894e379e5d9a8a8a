//! What `fizgig serve` answers, and to whom. A real browser tries its page in `checks/browser.mjs`.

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
    assert_eq!(
        server.get("/frames?preset=0&from=3&count=1&seed=5", LOCAL).1[4..],
        effect(&sparks(5)).frame(3).unwrap().to_png()
    );
    for (path, headers, status) in [
        ("/", LOCAL, 200),
        ("/", "Host: localhost.example:80", 403),
        ("/", "Accept: */*", 403),
        ("/state?preset=0", "Host: localhost\r\nSec-Fetch-Site: cross-site", 403),
        ("/state?preset=1", LOCAL, 404),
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
        serde_json::from_slice::<serde_json::Value>(&server.get(&format!("/state?preset=0&after={after}"), LOCAL).1)
            .unwrap()
    };
    let first = state("");
    assert_eq!(first["layers"][0], "particles 1");
    sandbox.write("a.toml", "canvas.sise = 1");
    assert!(state(first["version"].as_str().unwrap())["error"].as_str().unwrap().contains("did you mean `size`?"));
}
