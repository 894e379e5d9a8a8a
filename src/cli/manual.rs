//! The man page.

use clap::CommandFactory;

use super::args::Arguments;
/// One man page, with a section for each command.
pub fn manual() -> Vec<u8> {
    let mut program = Arguments::command().disable_help_subcommand(true);
    program.build();
    let mut page = Vec::new();
    let mut write = || {
        let man = clap_mangen::Man::new(program.clone());
        man.render_title(&mut page)?;
        man.render_name_section(&mut page)?;
        man.render_synopsis_section(&mut page)?;
        man.render_options_section(&mut page)?;
        man.render_extra_section(&mut page)?;
        program.clone().get_subcommands_mut().try_for_each(|command| {
            let (name, help) = (command.get_name().to_uppercase(), command.render_help().to_string());
            let mut section = clap_mangen::roff::Roff::new();
            section
                .control("SH", [name.as_str()])
                .control("nf", [])
                .text([clap_mangen::roff::roman(help)])
                .control("fi", []);
            section.to_writer(&mut page)
        })
    };
    write().expect("memory takes any write");
    page
}
