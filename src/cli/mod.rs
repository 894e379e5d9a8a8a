//! The command line. It uses only what the library makes public.

mod args;
mod batch;
mod cache;
mod check;
mod console;
mod diff;
mod flags;
mod goldens;
mod interrupt;
mod jobs;
mod manual;
mod pages;
mod play;
mod presets;
mod render;
mod serve;
mod starter;
mod test;
mod variants;
mod watch;

use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use fizgig::{Error, Result};

use args::{Arguments, Command};
use console::Console;

const STACK_BYTES: usize = 16 << 20;

/// How a command ended, from best to worst. Each is its exit code.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    Success,
    Different,
    Failed,
}

pub fn run() -> ExitCode {
    let Arguments { command, quiet, json, jobs } = Arguments::parse();
    let console = Console::new(quiet, json);
    let status = on_large_stack(|| prepare(jobs).and_then(|()| dispatch(command, &console))).unwrap_or_else(|error| {
        console.error(None, &error);
        Status::Failed
    });
    ExitCode::from(status as u8)
}

/// Windows gives the main thread too small a stack for the deepest presets.
fn on_large_stack<T: Send>(work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    std::thread::scope(|scope| {
        let thread =
            std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work).map_err(no_threads)?;
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

fn no_threads(cause: impl std::fmt::Display) -> Error {
    Error::Usage(format!("cannot start the threads: {cause}"))
}

fn prepare(jobs: Option<u16>) -> Result<()> {
    // Without a handler, Ctrl-C still ends the program.
    let _ = ctrlc::set_handler(interrupt::request);
    let pool = rayon::ThreadPoolBuilder::new().num_threads(jobs.map_or(0, usize::from)).stack_size(STACK_BYTES);
    pool.build_global().map_err(no_threads)
}

fn dispatch(command: Command, console: &Console) -> Result<Status> {
    let mut text = Vec::new();
    match command {
        Command::Render(arguments) => return render::run(&arguments, console),
        Command::Check(arguments) => return check::run(&arguments, console),
        Command::Test(arguments) => return test::run(&arguments, console),
        Command::Diff(arguments) => return diff::run(&arguments, console),
        Command::Import(arguments) => return starter::import(arguments, console),
        Command::Play(arguments) => return play::run(&arguments, console),
        Command::Serve(arguments) => return serve::run(&arguments, console),
        Command::New { name, from } => return starter::create(&name, from.as_deref(), console),
        Command::List => text = starter::list(console.json).into(),
        Command::Schema => text = format!("{:#}\n", fizgig::schema()).into(),
        Command::Completions { shell } => {
            clap_complete::generate(shell, &mut Arguments::command(), "fizgig", &mut text)
        }
        Command::Man => text = manual::manual(),
    }
    console::write_out(&text).map(|()| Status::Success)
}
