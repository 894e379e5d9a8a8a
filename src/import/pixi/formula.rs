//! The arithmetic of `movePath`: JavaScript with numbers, `x`, and the members of `Math`.

use std::f64::consts;

/// It also bounds how deep the brackets can go.
const MOST_LENGTH: usize = 500;

/// The value of `formula` at `x`. Absent if the formula is malformed, or uses `random`.
pub fn evaluate(formula: &str, x: f64) -> Option<f64> {
    let text: String = formula.replace("Math.", "").split_whitespace().collect();
    let mut cursor = Cursor { rest: Some(text.as_str()).filter(|text| text.len() <= MOST_LENGTH)?, x };
    cursor.sum().filter(|_| cursor.rest.is_empty())
}

struct Cursor<'a> {
    rest: &'a str,
    x: f64,
}

impl<'a> Cursor<'a> {
    /// Steps over `token` if it comes next.
    fn accept(&mut self, token: &str) -> bool {
        self.rest.strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn sum(&mut self) -> Option<f64> {
        let mut total = self.product()?;
        // The sign is left for the term to read.
        while self.rest.starts_with(['+', '-']) {
            total += self.product()?;
        }
        Some(total)
    }

    fn product(&mut self) -> Option<f64> {
        let mut total = self.factor()?;
        loop {
            if self.accept("*") {
                total *= self.factor()?;
            } else if self.accept("/") {
                total /= self.factor()?;
            } else {
                return Some(total);
            }
        }
    }

    fn factor(&mut self) -> Option<f64> {
        if self.accept("-") {
            return self.factor().map(|value| -value);
        }
        self.accept("+");
        let base = self.atom()?;
        Some(if self.accept("**") { libm::pow(base, self.factor()?) } else { base })
    }

    fn atom(&mut self) -> Option<f64> {
        let word = self.word();
        if !self.accept("(") {
            return if word == "x" { Some(self.x) } else { constant(word).or(word.parse().ok()) };
        }
        let mut arguments = vec![self.sum()?];
        while self.accept(",") {
            arguments.push(self.sum()?);
        }
        call(word, &arguments).filter(|_| self.accept(")"))
    }

    fn word(&mut self) -> &'a str {
        let is_end = |letter: char| !letter.is_ascii_alphanumeric() && !"._".contains(letter);
        let word;
        (word, self.rest) = self.rest.split_at(self.rest.find(is_end).unwrap_or(self.rest.len()));
        word
    }
}

fn constant(name: &str) -> Option<f64> {
    Some(match name {
        "E" => consts::E,
        "LN2" => consts::LN_2,
        "LN10" => consts::LN_10,
        "LOG2E" => consts::LOG2_E,
        "LOG10E" => consts::LOG10_E,
        "PI" => consts::PI,
        "SQRT1_2" => consts::FRAC_1_SQRT_2,
        "SQRT2" => consts::SQRT_2,
        _ => return None,
    })
}

/// Plain brackets are a function with no name.
fn call(name: &str, arguments: &[f64]) -> Option<f64> {
    Some(match (name, arguments) {
        ("" | "fround", &[a]) => a,
        ("abs", &[a]) => a.abs(),
        ("acos", &[a]) => libm::acos(a),
        ("acosh", &[a]) => libm::acosh(a),
        ("asin", &[a]) => libm::asin(a),
        ("asinh", &[a]) => libm::asinh(a),
        ("atan", &[a]) => libm::atan(a),
        ("atan2", &[a, b]) => libm::atan2(a, b),
        ("atanh", &[a]) => libm::atanh(a),
        ("cbrt", &[a]) => libm::cbrt(a),
        ("ceil", &[a]) => a.ceil(),
        ("cos", &[a]) => libm::cos(a),
        ("cosh", &[a]) => libm::cosh(a),
        ("exp", &[a]) => libm::exp(a),
        ("expm1", &[a]) => libm::expm1(a),
        ("floor", &[a]) => a.floor(),
        ("hypot", all) => all.iter().map(|a| a * a).sum::<f64>().sqrt(),
        ("log", &[a]) => libm::log(a),
        ("log10", &[a]) => libm::log10(a),
        ("log1p", &[a]) => libm::log1p(a),
        ("log2", &[a]) => libm::log2(a),
        ("max", all) => all.iter().copied().reduce(f64::max)?,
        ("min", all) => all.iter().copied().reduce(f64::min)?,
        ("pow", &[a, b]) => libm::pow(a, b),
        ("round", &[a]) => (a + 0.5).floor(),
        ("sign", &[a]) => f64::from(a > 0.0) - f64::from(a < 0.0),
        ("sin", &[a]) => libm::sin(a),
        ("sinh", &[a]) => libm::sinh(a),
        ("sqrt", &[a]) => a.sqrt(),
        ("tan", &[a]) => libm::tan(a),
        ("tanh", &[a]) => libm::tanh(a),
        _ => return None,
    })
}
