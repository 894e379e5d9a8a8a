//! `fizgig serve`: the real renderer's frames in a browser.
//!
//! Each request loads its preset afresh, so the server keeps nothing. A preset is named by its place in the list,
//! so no request can name a file.

use std::collections::HashMap;
use std::net::Ipv4Addr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use fizgig::{Effect, Error, Export, Format, Options, Result};
use serde_json::json;
use tiny_http::{Header, Method, Request, Response, Server};

use super::args::ServeArguments;
use super::console::{Console, write_out};
use super::flags::with_flags;
use super::interrupt::{is_interrupted, unless_interrupted};
use super::presets::{self, Preset};
use super::variants;
use super::watch::{self, Watch};
use super::{Status, pages};

/// A question about changes is answered after this long even if there are none.
const LONGEST_WAIT: Duration = Duration::from_secs(5);
const MOST_FRAMES_A_REQUEST: u32 = 64;

struct Site {
    presets: Vec<Preset>,
}

/// A status, a media type and a body.
type Reply = (u16, &'static str, Vec<u8>);

fn refusal(status: u16, why: impl ToString) -> Reply {
    (status, "text/plain; charset=utf-8", with_flags(&why.to_string()).into())
}

pub fn run(arguments: &ServeArguments, console: &Console) -> Result<Status> {
    let presets = variants::all(&presets::find(&arguments.presets, &arguments.effect.options(), console)?.presets)?;
    let site = Arc::new(Site { presets });
    let listen = |port| Server::http((Ipv4Addr::LOCALHOST, port));
    let server = arguments.port.map_or_else(|| listen(8347).or_else(|_| listen(0)), listen);
    let server = server.map_err(|cause| Error::Usage(format!("cannot listen on that port: {cause}")))?;
    write_out(format!("http://{}/\n", server.server_addr()).as_bytes())?;
    console.message("Open that address in a browser. Ctrl-C stops the server.");
    while !is_interrupted() {
        if let Ok(Some(request)) = server.recv_timeout(Duration::from_millis(100)) {
            let site = site.clone();
            std::thread::spawn(move || site.respond(request));
        }
    }
    Ok(Status::Success)
}

impl Site {
    fn respond(&self, request: Request) {
        let (status, media_type, body) = self.reply(&request);
        let headers = [
            ("Content-Type", media_type),
            ("Cache-Control", "no-store"),
            ("X-Content-Type-Options", "nosniff"),
            ("X-Frame-Options", "DENY"),
        ];
        let headers = headers.into_iter().filter_map(|(name, value)| Header::from_bytes(name, value).ok());
        // The page abandons requests that an edit has made pointless.
        let _ =
            request.respond(headers.fold(Response::from_data(body).with_status_code(status), Response::with_header));
    }

    fn reply(&self, request: &Request) -> Reply {
        let header = |name: &'static str| {
            request.headers().iter().find(|header| header.field.equiv(name)).map(|header| header.value.as_str())
        };
        let (path, query) = request.url().split_once('?').unwrap_or((request.url(), ""));
        // Any port will do, so that a forwarded one works. A foreign name means a page that is not ours.
        let host = header("Host").map(|host| {
            host.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok()).map_or(host, |(name, _)| name)
        });
        let is_foreign =
            path != "/" && header("Sec-Fetch-Site").is_some_and(|site| !matches!(site, "same-origin" | "none"));
        if !matches!(host, Some("127.0.0.1" | "localhost" | "[::1]")) || is_foreign {
            return refusal(403, "this server answers only its own page, on localhost");
        }
        let query: HashMap<_, _> = query.split('&').filter_map(|pair| pair.split_once('=')).collect();
        let preset = query.get("preset").and_then(|index| self.presets.get(index.parse::<usize>().ok()?));
        let outcome = match (request.method(), path, preset) {
            (Method::Get, "/", _) => Ok((200, "text/html; charset=utf-8", pages::preview(&self.presets).into())),
            (Method::Get, "/state", Some(preset)) => Ok(self.state(preset, query.get("after").copied())),
            (Method::Get, "/frames", Some(preset)) => self.frames(preset, &query),
            (Method::Get, "/download", Some(preset)) => self.download(preset, &query),
            _ => Ok(refusal(404, "there is no such page")),
        };
        outcome.unwrap_or_else(|error| refusal(422, error))
    }

    /// Describes the preset, once it differs from the version that the page has.
    fn state(&self, preset: &Preset, known: Option<&str>) -> Reply {
        let (start, mut loaded) = (Instant::now(), preset.load());
        while known == Some(&watch::version(&loaded)) && start.elapsed() < LONGEST_WAIT {
            let mut watch = Watch::new(&loaded);
            while !watch.is_stale() && start.elapsed() < LONGEST_WAIT {
                std::thread::sleep(watch::INTERVAL);
            }
            loaded = preset.load();
        }
        let mut state = match &loaded {
            Ok(effect) => {
                let (frames, layers) = (effect.frames(), effect.layer_names());
                json!({ "first": frames.start, "count": frames.len(), "fps": effect.fps(), "layers": layers })
            }
            Err(error) => json!({ "error": with_flags(&error.to_string()) }),
        };
        state["version"] = watch::version(&loaded).into();
        (200, "application/json", state.to_string().into())
    }

    /// The preset as the page's controls have it.
    fn load(&self, preset: &Preset, query: &HashMap<&str, &str>, mut options: Options) -> Result<Effect> {
        options.seed = query.get("seed").and_then(|seed| seed.parse().ok()).or(options.seed);
        if let Some(&backdrop @ ("transparent" | "black" | "white")) = query.get("backdrop") {
            options.background = Some(backdrop.into());
        }
        let mut effect = Effect::load(&preset.path, &options)?;
        query
            .get("hide")
            .into_iter()
            .flat_map(|places| places.split('.'))
            .flat_map(str::parse)
            .for_each(|place| effect.hide_layer(place));
        effect.watch(|_| unless_interrupted());
        Ok(effect)
    }

    /// PNG files, each after its length in four bytes.
    fn frames(&self, preset: &Preset, query: &HashMap<&str, &str>) -> Result<Reply> {
        let [from, count] =
            ["from", "count"].map(|key| query.get(key).and_then(|number| number.parse::<u32>().ok()).unwrap_or(0));
        let range = Some(from..from.saturating_add(count.min(MOST_FRAMES_A_REQUEST)));
        let mut body = Vec::new();
        self.load(preset, query, Options { range, ..Options::clone(&preset.options) })?.for_each_frame(
            |_, frame| {
                let png = frame.to_png();
                body.extend((png.len() as u32).to_be_bytes().into_iter().chain(png));
                Ok(())
            },
        )?;
        Ok((200, "application/octet-stream", body))
    }

    fn download(&self, preset: &Preset, query: &HashMap<&str, &str>) -> Result<Reply> {
        let format = Format::of(format!("effect.{}", query.get("format").unwrap_or(&"gif")).as_ref());
        let frame = query.get("frame").and_then(|frame| frame.parse().ok()).filter(|_| format == Some(Format::Png));
        let mut body = Vec::new();
        self.load(preset, query, Options::clone(&preset.options))?
            .write(&mut body, &Export { format, frame, ..Export::default() })?;
        Ok((200, "application/octet-stream", body))
    }
}
