//! `fizgig play`: an effect in the terminal.

mod graphics;
mod terminal;

use std::io::{self, IsTerminal};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Instant;

use crossterm::event::{self, Event, KeyCode, KeyEvent, KeyModifiers};
use crossterm::style::Print;
use crossterm::terminal::{BeginSynchronizedUpdate, Clear, ClearType, EndSynchronizedUpdate};
use crossterm::{cursor::MoveTo, execute};
use fizgig::{Effect, Error, Manifest, Options, Result};

use super::Status;
use super::args::{Graphics, PlayArguments};
use super::console::{Console, printable};
use super::interrupt::{self, is_interrupted};
use super::watch::{self, Watch};
use graphics::Room;
use terminal::Terminal;

/// Frames are kept ready to show until they take this much memory. A longer effect is played up to there.
const MOST_BYTES: usize = 512 << 20;
const CTRL_C: KeyEvent = KeyEvent::new(KeyCode::Char('c'), KeyModifiers::CONTROL);
const KEYS: &str = "space pause  ←→ step  r reseed  v variant  q quit";

/// One version of the effect, rendered in the background. Dropping it stops that.
struct Reel {
    frames: Vec<String>,
    coming: Receiver<Result<String>>,
    first: u32,
    count: usize,
    fps: f64,
}

impl Reel {
    fn new(effect: Effect, graphics: Graphics, room: Room) -> Self {
        let (sender, coming) = mpsc::channel();
        let reel = Self {
            frames: Vec::new(),
            coming,
            first: effect.frames().start,
            count: effect.frames().len(),
            fps: effect.fps(),
        };
        std::thread::spawn(move || {
            let mut bytes = 0;
            let outcome = effect.for_each_frame(|_, frame| {
                let text = graphics.encode(frame, room);
                bytes += text.len();
                sender.send(Ok(text)).ok().filter(|()| bytes < MOST_BYTES).ok_or(Error::Interrupted)
            });
            outcome.or_else(|error| sender.send(Err(error)))
        });
        reel
    }

    /// Takes in what has been rendered, and returns any failure.
    fn gather(&mut self) -> Option<Error> {
        let failure = self.coming.try_iter().find_map(|frame| frame.map(|frame| self.frames.push(frame)).err())?;
        self.count = self.frames.len().max(1);
        Some(failure).filter(|failure| !matches!(failure, Error::Interrupted))
    }
}

struct Player<'a> {
    arguments: &'a PlayArguments,
    options: Options,
    terminal: Terminal,
    room: Room,
    reel: Reel,
    watch: Watch,
    version: String,
    mistake: String,
    /// In frames.
    position: f64,
    playing: bool,
    /// What is on the screen, unless it has to be cleared.
    shown: Option<(Option<usize>, bool)>,
}

pub fn run(arguments: &PlayArguments, console: &Console) -> Result<Status> {
    let loaded = Effect::load(&arguments.preset, &arguments.effect.options());
    let (watch, version, effect) = (Watch::new(&loaded), watch::version(&loaded), loaded?);
    console.warnings(&effect);
    if !io::stdout().is_terminal() {
        return Err(Error::Usage("`play` needs a terminal; `render` writes files".into()));
    }
    let play = || {
        let terminal = Terminal::enter(arguments.graphics)?;
        let (room, options) = (terminal.room()?, arguments.effect.options());
        let reel = Reel::new(effect, terminal.graphics, room);
        Player {
            arguments,
            options,
            terminal,
            room,
            reel,
            watch,
            version,
            mistake: String::new(),
            position: 0.0,
            playing: true,
            shown: None,
        }
        .play()
    };
    play().map(|()| Status::Success).map_err(|cause| Error::Write { path: "the terminal".into(), cause })
}

impl Player<'_> {
    fn play(mut self) -> io::Result<()> {
        // Reading never returns once the terminal has gone, which must not keep the program from ending.
        let (sender, events) = mpsc::channel();
        let forward = move |event: Event| {
            // A raw terminal sends no signal, and this thread sees the key even while a slow preset loads.
            if event.as_key_press_event().is_some_and(|key| key == CTRL_C) {
                interrupt::request();
            }
            sender.send(event)
        };
        std::thread::spawn(move || std::iter::from_fn(|| event::read().ok()).try_for_each(forward));
        let mut before = Instant::now();
        while !is_interrupted() {
            if self.watch.is_stale() {
                self.reload(false);
            }
            if let Some(error) = self.reel.gather() {
                (self.mistake, self.shown) = (error.to_string(), None);
            }
            let elapsed = std::mem::replace(&mut before, Instant::now()).elapsed();
            let ahead = (self.position + elapsed.as_secs_f64() * self.reel.fps) % self.reel.count as f64;
            if self.playing && (ahead as usize) < self.reel.frames.len() {
                self.position = ahead;
            }
            self.draw()?;
            match events.recv_timeout(watch::INTERVAL) {
                Ok(event) if self.handle(&event)? => {}
                Err(RecvTimeoutError::Timeout) => {}
                _ => break,
            }
        }
        Ok(())
    }

    /// A mistake leaves the last good version playing.
    fn reload(&mut self, even_if_unchanged: bool) {
        let loaded = Effect::load(&self.arguments.preset, &self.options);
        self.watch = Watch::new(&loaded);
        if std::mem::replace(&mut self.version, watch::version(&loaded)) != self.version || even_if_unchanged {
            self.mistake = loaded
                .map(|effect| self.reel = Reel::new(effect, self.terminal.graphics, self.room))
                .err()
                .map_or(String::new(), |error| error.to_string());
            (self.position, self.shown) =
                (if self.playing { 0.0 } else { self.position % self.reel.count as f64 }, None);
        }
    }

    /// Returns whether to go on.
    fn handle(&mut self, event: &Event) -> io::Result<bool> {
        match event.as_key_press_event().map(|key| key.code) {
            Some(KeyCode::Char('q') | KeyCode::Esc) => return Ok(false),
            Some(KeyCode::Char(' ')) => self.playing = !self.playing,
            Some(key @ (KeyCode::Left | KeyCode::Right)) => {
                let step = if key == KeyCode::Left { -1.0 } else { 1.0 };
                (self.position, self.playing) =
                    ((self.position.floor() + step).rem_euclid(self.reel.count as f64), false);
            }
            Some(KeyCode::Char('r')) => {
                self.options.seed = Some(self.options.seed.unwrap_or(0).wrapping_add(1));
                self.reload(true);
            }
            Some(KeyCode::Char('v')) => {
                let variants = Manifest::load(&self.arguments.preset, &self.options).unwrap_or_default().variants;
                let next = variants
                    .iter()
                    .position(|name| Some(name) == self.options.variant.as_ref())
                    .map_or(0, |nth| nth + 1);
                self.options.variant = variants.get(next).or(variants.first()).cloned();
                self.reload(true);
            }
            _ if event.is_resize() => {
                self.room = self.terminal.room()?;
                self.reload(true);
            }
            _ => {}
        }
        Ok(true)
    }

    fn draw(&mut self) -> io::Result<()> {
        let (index, mut out) = (self.position as usize, io::stdout().lock());
        let picture = self.reel.frames.get(index);
        match self.shown.replace((picture.map(|_| index), self.playing)) {
            shown if shown == self.shown => return Ok(()),
            None => execute!(out, Clear(ClearType::All))?,
            Some(_) => {}
        }
        let seed = self.options.seed.map_or(String::new(), |seed| format!("  seed {seed}"));
        let variant = self.options.variant.as_ref().map_or(String::new(), |name| format!("  {}", printable(name)));
        let status = format!(
            "frame {:<4}{}{seed}{variant}  {KEYS}",
            self.reel.first as usize + index,
            if self.playing { "" } else { "  paused" }
        );
        let mistake: Vec<_> = printable(&self.mistake)
            .lines()
            .take(self.room.cells[1] as usize)
            .map(|line| format!("\x1b[97;41m{line}\x1b[0m"))
            .collect();
        execute!(
            out,
            BeginSynchronizedUpdate,
            MoveTo(0, 0),
            Print(picture.map_or("", String::as_str)),
            MoveTo(0, 0),
            Print(mistake.join("\r\n")),
            MoveTo(0, self.room.cells[1] as u16),
            Print(status),
            Clear(ClearType::UntilNewLine),
            EndSynchronizedUpdate
        )
    }
}
