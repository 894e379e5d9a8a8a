//! Taking over the terminal, and giving it back.

use std::io::{self, Write};
use std::process::Command;

use crossterm::{cursor, execute, terminal};

use super::graphics::Room;
use crate::cli::args::Graphics;
use crate::cli::interrupt;

/// Restores the terminal when it is dropped, which a panic does too.
pub struct Terminal {
    pub graphics: Graphics,
}

impl Terminal {
    pub fn enter(graphics: Option<Graphics>) -> io::Result<Self> {
        terminal::enable_raw_mode()?;
        let mut entered = Self { graphics: Graphics::Blocks };
        execute!(io::stdout(), terminal::EnterAlternateScreen, terminal::DisableLineWrap, cursor::Hide)?;
        entered.graphics = graphics.map_or_else(detect, Ok)?;
        let graphics = entered.graphics;
        interrupt::before_exit(move || drop(Self { graphics }));
        Ok(entered)
    }

    /// All but the last line, which is for the status.
    pub fn room(&self) -> io::Result<Room> {
        let (columns, rows) = terminal::size().map(|(columns, rows)| (columns.max(1), rows.max(2)))?;
        let cell = terminal::window_size()
            .ok()
            .map(|window| [window.width / columns, window.height / rows])
            .filter(|cell| !cell.contains(&0));
        Ok(Room { cells: [columns, rows - 1].map(u32::from), cell: cell.unwrap_or([10, 20]).map(u32::from) })
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        // If the terminal has gone, there is nothing to restore.
        let _ =
            io::stdout().write_all(if self.graphics == Graphics::Kitty { b"\x1b_Ga=d,d=I,i=1,q=2\x1b\\" } else { b"" });
        let _ = execute!(io::stdout(), cursor::Show, terminal::EnableLineWrap, terminal::LeaveAlternateScreen);
        let _ = terminal::disable_raw_mode();
    }
}

fn detect() -> io::Result<Graphics> {
    if is_in_tmux() {
        return Ok(if tmux_shows_sixels() && has_sixels(&ask("\x1b[c")?) { Graphics::Sixel } else { Graphics::Blocks });
    }
    if std::env::var("TERM_PROGRAM").is_ok_and(|program| matches!(program.as_str(), "iTerm.app" | "WezTerm")) {
        return Ok(Graphics::Iterm2);
    }
    let answer = ask("\x1b_Gi=31,s=1,v=1,a=q,t=d,f=24;AAAA\x1b\\\x1b[c")?;
    Ok(match (answer.contains("i=31;OK"), has_sixels(&answer)) {
        (true, _) => Graphics::Kitty,
        (false, true) => Graphics::Sixel,
        (false, false) => Graphics::Blocks,
    })
}

/// Only `TERM` reaches the far end of an SSH session.
fn is_in_tmux() -> bool {
    std::env::var_os("TMUX").is_some() || std::env::var("TERM").is_ok_and(|term| term.starts_with("tmux"))
}

/// tmux says that it has sixels even if the terminal that it runs in has none, and then shows a box of plus signs.
fn tmux_shows_sixels() -> bool {
    let asked = Command::new("tmux").args(["display-message", "-p", "#{client_termfeatures}"]).output();
    std::env::var_os("TMUX").is_some()
        && asked.is_ok_and(|answer| String::from_utf8_lossy(&answer.stdout).contains("sixel"))
}

fn has_sixels(answer: &str) -> bool {
    let features = answer.rsplit("\x1b[?").next().unwrap_or_default();
    features.split([';', 'c']).skip(1).any(|feature| feature == "4")
}

/// Reads up to the end of the terminal's list of features, which every terminal gives.
#[cfg(unix)]
fn ask(questions: &str) -> io::Result<String> {
    use rustix::event::{PollFd, PollFlags, Timespec, poll};
    let (stdin, mut answer, mut buffer) = (io::stdin(), Vec::new(), [0; 256]);
    execute!(io::stdout(), crossterm::style::Print(questions))?;
    while !answer.ends_with(b"c")
        && poll(&mut [PollFd::new(&stdin, PollFlags::IN)], Some(&Timespec { tv_sec: 0, tv_nsec: 400_000_000 }))? > 0
    {
        match rustix::io::read(&stdin, &mut buffer)? {
            0 => break,
            length => answer.extend(&buffer[..length]),
        }
    }
    Ok(String::from_utf8_lossy(&answer).into_owned())
}

#[cfg(not(unix))]
fn ask(_: &str) -> io::Result<String> {
    Ok(String::new())
}
