//! `fizgig serve`: the real renderer's frames in a browser.
//!
//! Each request loads its preset afresh, so the server keeps nothing but the list of presets.

mod site;
mod view;

use std::net::{Ipv4Addr, TcpListener};
use std::sync::Arc;
use std::time::Duration;

use fizgig::{Error, Result};
use tiny_http::{Header, Method, Request, Response, Server};

use super::Status;
use super::args::ServeArguments;
use super::console::{Console, write_out};
use super::interrupt::is_interrupted;
use super::{presets, variants};
use site::{Reply, Site};
use view::Query;

pub fn run(arguments: &ServeArguments, console: &Console) -> Result<Status> {
    let options = arguments.effect.options();
    variants::all(&presets::find(&arguments.presets, &options, console)?.presets)?;
    let site = Arc::new(Site::new(arguments.presets.clone(), options));
    let server = arguments.port.map_or_else(|| listen(8347).or_else(|_| listen(0)), listen);
    let server = server.map_err(|cause| Error::Usage(format!("cannot listen on that port: {cause}")))?;
    write_out(format!("http://{}/\n", server.server_addr()).as_bytes())?;
    console.message("Open that address in a browser. Ctrl-C stops the server.");
    while !is_interrupted() {
        if let Ok(Some(request)) = server.recv_timeout(Duration::from_millis(100)) {
            let site = site.clone();
            std::thread::spawn(move || respond(&site, request));
        }
    }
    Ok(Status::Success)
}

fn listen(port: u16) -> std::result::Result<Server, Box<dyn std::error::Error + Send + Sync>> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))?;
    // Connections inherit this. Without it, a frame waits some 40 ms for its headers to be acknowledged.
    socket2::SockRef::from(&listener).set_tcp_nodelay(true)?;
    Server::from_listener(listener, None)
}

fn respond(site: &Site, request: Request) {
    let (path, query) = request.url().split_once('?').unwrap_or((request.url(), ""));
    let reply = match request.method() {
        _ if !is_from_own_page(&request, path) => {
            Reply::refusal(403, "this server answers only its own page, on localhost")
        }
        Method::Get => site.reply(path, &Query::parse(query)),
        _ => Reply::not_found(),
    };
    let headers = [
        ("Content-Type", reply.media_type),
        ("Cache-Control", "no-store"),
        ("X-Content-Type-Options", "nosniff"),
        ("X-Frame-Options", "DENY"),
    ];
    let headers = headers.into_iter().filter_map(|(name, value)| Header::from_bytes(name, value).ok());
    let response = Response::from_data(reply.body).with_status_code(reply.status);
    // The page abandons requests that an edit has made pointless.
    let _ = request.respond(headers.fold(response, Response::with_header));
}

fn is_from_own_page(request: &Request, path: &str) -> bool {
    let header = |name: &'static str| {
        request.headers().iter().find(|header| header.field.equiv(name)).map(|header| header.value.as_str())
    };
    // Any port will do, so that a forwarded one works. A foreign name means a page that is not ours.
    let host = header("Host").map(|host| {
        host.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok()).map_or(host, |(name, _)| name)
    });
    let is_foreign =
        path != "/" && header("Sec-Fetch-Site").is_some_and(|site| !matches!(site, "same-origin" | "none"));
    matches!(host, Some("127.0.0.1" | "localhost" | "[::1]")) && !is_foreign
}
