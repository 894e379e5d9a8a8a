//! Saying what is wrong with TOML that does not parse.

use toml_parser::lexer::TokenKind;

use crate::diagnostics::{Problem, Span};

/// The first bracket that is never closed, if it lies before the byte `place`.
fn unclosed_bracket(text: &str, place: usize) -> Option<usize> {
    let mut open = Vec::new();
    for token in toml_parser::Source::new(text).lex() {
        match token.kind() {
            TokenKind::LeftSquareBracket | TokenKind::LeftCurlyBracket => open.push(token.span().start()),
            TokenKind::RightSquareBracket | TokenKind::RightCurlyBracket => drop(open.pop()),
            _ => {}
        }
    }
    open.first().copied().filter(|&bracket| bracket < place)
}

pub fn syntax_problem(text: &str, span: Span, message: &str) -> Problem {
    if let Some(bracket) = unclosed_bracket(text, span.start)
        && text[bracket..span.start].contains('\n')
    {
        let bracket_span = Span::new(span.source, bracket..bracket + 1);
        return bracket_span.problem(format!("invalid TOML: this `{}` is never closed", &text[bracket..=bracket]));
    }
    let problem = span.problem(format!("invalid TOML: {message}"));
    let line_start = text.get(..span.start).and_then(|before| before.rfind('\n')).map_or(0, |newline| newline + 1);
    let line = text[line_start..].lines().next().unwrap_or_default();
    let digit = u8::is_ascii_digit;
    if line.as_bytes().windows(3).any(|three| digit(&three[0]) && three[1] == b',' && digit(&three[2]))
        && !line.contains('[')
    {
        problem.help("numbers take a decimal point and no commas: `1.5`, not `1,5`")
    } else if line.contains(['“', '”', '‘', '’']) {
        problem.help("use straight quotes, not curly ones")
    } else if line.contains('\\') {
        problem.help("in double quotes a backslash starts an escape; write a path with `/`, or in single quotes")
    } else {
        problem
    }
}
