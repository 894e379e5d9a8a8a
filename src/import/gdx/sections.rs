//! The text of a libGDX effect: emitters, their sections, and the values in those.

use std::collections::HashMap;

use serde_json::{Value, json};

use crate::import::Outcome;
use crate::import::layer::{Range, keys};

#[derive(Default)]
pub struct Section<'a> {
    title: &'a str,
    values: HashMap<&'a str, &'a str>,
    pub lines: Vec<&'a str>,
}

pub struct Emitter<'a> {
    pub name: &'a str,
    sections: Vec<Section<'a>>,
}

/// `low + (high − low) × curve`, or `low + high × curve` if it is relative.
pub struct Scaled {
    low: Range,
    high: Range,
    relative: bool,
    /// At least one key.
    curve: Vec<(f64, f64)>,
}

impl Default for Scaled {
    fn default() -> Self {
        Self { low: Range::default(), high: Range::default(), relative: false, curve: vec![(0.0, 1.0)] }
    }
}

pub fn emitters(text: &str) -> Vec<Emitter<'_>> {
    let (mut emitters, mut last) = (Vec::new(), "");
    for line in text.lines().map(str::trim) {
        let title = line.strip_prefix("- ").and_then(|rest| rest.strip_suffix(" -"));
        if title == Some("Delay") {
            // Its name is the line before, which is then no image path of the emitter above.
            emitters.last_mut().and_then(|above: &mut Emitter| above.sections.last_mut()?.lines.pop());
            emitters.push(Emitter { name: last, sections: Vec::new() });
        }
        match (title, emitters.last_mut().map(|emitter| &mut emitter.sections)) {
            (Some(title), Some(sections)) => sections.push(Section { title, ..Section::default() }),
            (None, Some(sections)) => sections.last_mut().into_iter().for_each(|section| {
                section.values.extend(line.split_once(':').map(|(key, value)| (key, value.trim())));
                section.lines.push(line);
            }),
            _ => {}
        }
        last = line;
    }
    emitters
}

impl Emitter<'_> {
    /// The section with one of these `titles`, unless it is missing or switched off.
    pub fn active(&self, titles: &[&str]) -> Option<&Section<'_>> {
        self.sections
            .iter()
            .find(|section| titles.contains(&section.title))
            .filter(|section| section.text("active") != "false")
    }

    pub fn required(&self, titles: &[&str]) -> Outcome<&Section<'_>> {
        self.active(titles).ok_or_else(|| format!("it has no section `{}`", titles[0]))
    }

    pub fn scaled(&self, title: &str) -> Outcome<Option<Scaled>> {
        self.active(&[title]).map(Section::scaled).transpose()
    }
}

impl Section<'_> {
    pub fn text(&self, key: &str) -> &str {
        self.values.get(key).copied().unwrap_or_default()
    }

    pub fn is(&self, key: &str) -> bool {
        self.text(key) == "true"
    }

    pub fn number(&self, key: &str) -> Outcome<f64> {
        self.text(key)
            .parse()
            .ok()
            .filter(|number: &f64| number.is_finite())
            .ok_or_else(|| format!("`{}` has no number for `{key}`", self.title))
    }

    /// At least one.
    pub fn numbers(&self, key: &str) -> Outcome<Vec<f64>> {
        (0..(self.number(&format!("{key}Count"))? as usize).max(1))
            .map(|index| self.number(&format!("{key}{index}")))
            .collect()
    }

    /// In order, and within 0..1, which editors do not see to.
    pub fn timeline(&self) -> Outcome<Vec<f64>> {
        let mut latest = 0.0;
        let in_order = |time: f64| {
            latest = time.clamp(latest, 1.0);
            latest
        };
        Ok(self.numbers("timeline")?.into_iter().map(in_order).collect())
    }

    pub fn range(&self, end: &str) -> Outcome<Range> {
        Ok(Range::new(self.number(&format!("{end}Min"))?, self.number(&format!("{end}Max"))?))
    }

    pub fn scaled(&self) -> Outcome<Scaled> {
        let curve = self.timeline()?.into_iter().zip(self.numbers("scaling")?).collect();
        Ok(Scaled {
            low: self.range("low")?,
            high: self.range("high")?,
            relative: self.is("relative") && self.title != "Transparency",
            curve,
        })
    }
}

impl Scaled {
    pub fn map(self, convert: impl Fn(f64) -> f64) -> Self {
        self.map_ranges(|range| range.map(&convert))
    }

    pub fn map_ranges(self, convert: impl Fn(Range) -> Range) -> Self {
        Self { low: convert(self.low), high: convert(self.high), ..self }
    }

    /// Whether libGDX works it out anew in each frame, though it may stay the same.
    pub fn has_curve(&self) -> bool {
        self.curve.len() > 1
    }

    /// What it can be where its curve has the value `scaling`.
    fn at(&self, scaling: f64) -> Range {
        let (low, high) = (
            self.low.map(|low| if self.relative { low } else { low * (1.0 - scaling) }),
            self.high.map(|high| high * scaling),
        );
        Range(low.0 + high.0, low.1 + high.1)
    }

    /// What it can be at each key of its curve.
    pub fn ranges(&self) -> impl Iterator<Item = Range> + '_ {
        self.curve.iter().map(|&(_, scaling)| self.at(scaling))
    }

    /// Its mean at this share of the way along its curve.
    pub fn mean_at(&self, share: f64) -> f64 {
        let next = self.curve.partition_point(|&(at, _)| at <= share);
        let ((start, from), (end, to)) = (self.curve[next.max(1) - 1], self.curve[next.min(self.curve.len() - 1)]);
        self.at(if end > start { from + (to - from) * (share - start) / (end - start) } else { from }).middle()
    }

    /// Its mean at each key of its curve.
    pub fn means(&self) -> impl Iterator<Item = (f64, f64)> + '_ {
        self.curve.iter().map(|&(at, scaling)| (at, self.at(scaling).middle()))
    }

    /// Its range, if that is the same all along its curve.
    pub fn steady(&self) -> Option<Range> {
        let first = self.at(self.curve[0].1);
        // Two equal ranges still give two different draws.
        let is_same = |scaling: f64| scaling == self.curve[0].1 || (self.at(scaling) == first && first.0 == first.1);
        self.curve.iter().all(|&(_, scaling)| is_same(scaling)).then_some(first)
    }

    pub fn over_life(&self) -> Value {
        let (low, high) = (Value::from(self.low), Value::from(self.high));
        let curve = keys(&self.curve.iter().map(|&(at, scaling)| (at, json!(scaling))).collect::<Vec<_>>(), false);
        match self.steady() {
            Some(range) => Range::new(range.0, range.1).into(),
            None if self.low == Range::default() => json!({ "value": high, "curve": curve }),
            None => json!({ "from": low, if self.relative { "by" } else { "to" }: high, "curve": curve }),
        }
    }
}
