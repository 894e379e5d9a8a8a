//! Taking over the terminal, and giving it back.

use std::io::{self, Write};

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
    if std::env::var("TERM_PROGRAM").is_ok_and(|program| matches!(program.as_str(), "iTerm.app" | "WezTerm")) {
        return Ok(Graphics::Iterm2);
    }
    // tmux would take kitty's question for a title.
    let about_kitty =
        if std::env::var_os("TMUX").is_some() { "" } else { "\x1b_Gi=31,s=1,v=1,a=q,t=d,f=24;AAAA\x1b\\" };
    let answer = ask(&format!("{about_kitty}\x1b[c"))?;
    let has_sixels = answer
        .rsplit("\x1b[?")
        .next()
        .is_some_and(|features| features.split([';', 'c']).skip(1).any(|feature| feature == "4"));
    Ok(match (answer.contains("i=31;OK"), has_sixels) {
        (true, _) => Graphics::Kitty,
        (false, true) => Graphics::Sixel,
        (false, false) => Graphics::Blocks,
    })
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
