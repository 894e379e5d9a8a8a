//! Values that change over time or over a life.

use std::sync::LazyLock;

use serde_json::{Value as Json, json};

use super::number::{Axes, Range};
use crate::diagnostics::Problem;
use crate::limits;
use crate::math::{Ease, Key, Keys, Time, Wiggle};
use crate::preset::read::schema::{Describer, KeyDoc};
use crate::preset::read::{
    ANY, Bounds, NOT_NEGATIVE, Read, Reader, Reading, SHARE, Wiggles, read_choice, schema, table,
};
use crate::preset::source::Node;

impl Read for Ease {
    fn read(node: &Node, reader: Reader) -> Reading<Self> {
        static NAMED: LazyLock<Vec<(String, Ease)>> = LazyLock::new(Ease::all);
        match reader.count_ease().checked_sub(limits::EASES) {
            None | Some(0) => read_choice(node, reader, "ease", &NAMED),
            Some(1) => Err(node.span.problem(format!("the preset passes the limit of {} eases", limits::EASES))),
            Some(_) => Err(Problem::reported()),
        }
    }

    fn schema(describer: Describer) -> Json {
        describer.within(ANY).shared("ease", |_| {
            schema::or_variable(json!({ "enum": Self::all().into_iter().map(|(name, _)| name).collect::<Vec<_>>() }))
        })
    }
}

/// Reads `[[place, value], [place, value, ease], …]`, with places within `places`.
pub fn read_keys<T: Read>(node: &Node, reader: Reader, places: Bounds) -> Reading<Keys<T>> {
    let items = node.list().filter(|items| !items.is_empty()).ok_or_else(|| node.expected("a list of keys"))?;
    let keys: Vec<Key<T>> = reader.each(items, |item| {
        let (at, value, ease) = match item.list() {
            Some([at, value]) => (at, value, Ease::Linear),
            Some([at, value, ease]) => (at, value, reader.read(ease)?),
            _ => return Err(item.expected("a key: `[when, value]` or `[when, value, \"ease\"]`")),
        };
        Ok(Key { at: reader.within(places).read(at)?, value: reader.read(value)?, ease })
    })?;
    match (1..keys.len()).find(|&i| keys[i].at < keys[i - 1].at) {
        Some(early) => Err(items[early].span.problem("this key is earlier than the one before it")),
        None => Ok(Keys::new(keys)),
    }
}

pub fn keys_schema<T: Read>(describer: Describer, places: Bounds) -> Json {
    schema::list(schema::tuple(
        [f64::schema(describer.within(places)), T::schema(describer), Ease::schema(describer)],
        2,
    ))
}

/// A constant, keys in seconds, or a wiggle about either.
pub type OverTime<T> = Keys<T>;

impl<T: Read> Read for OverTime<T> {
    fn read(node: &Node, reader: Reader) -> Reading<Self> {
        read_over_time(node, reader, None)
    }

    fn read_over(node: &Node, reader: Reader, default: impl Fn() -> Self) -> Reading<Self> {
        read_over_time(node, reader, Some(&default))
    }

    fn schema(describer: Describer) -> Json {
        let wiggle = (T::WIGGLES != Wiggles::Never).then(|| wiggle_schema(describer));
        schema::any_of([Steady::<T>::schema(describer)].into_iter().chain(wiggle))
    }
}

fn read_over_time<T: Read>(node: &Node, reader: Reader, default: Option<&dyn Fn() -> Keys<T>>) -> Reading<Keys<T>> {
    if node.get("wiggle").is_none() {
        return reader.read(node).map(|Steady(keys)| keys);
    }
    let wiggle = read_wiggle(node, reader, T::WIGGLES)?;
    let mut keys = match (node.get("around"), default) {
        (Some(around), _) => read_over_time(around, reader.at_key("around"), default)?,
        (None, Some(default)) => default(),
        (None, None) => return Err(node.span.problem("this wiggle needs `around`, the value that it strays from")),
    };
    keys.wiggles.push(wiggle);
    Ok(keys)
}

table! {
    pub struct WiggleKeys {
        /// The most that the value strays either way, over time. A point or axes may have `{ x, y }`.
        wiggle: Steady<Axes> => NOT_NEGATIVE;
        /// The value that it strays from. By default that is the key's own default.
        around: Option<Unread> = None;
        /// New values a second. A loop rounds it to fit. Default 8.
        rate: f64 = 8.0 => Bounds::new(0.001, 1000.0);
    }
}

/// A value whose kind depends on where it stands.
#[derive(Clone, Debug)]
pub struct Unread;

impl Read for Unread {
    fn read(_: &Node, _: Reader) -> Reading<Self> {
        Ok(Self)
    }

    fn schema(_: Describer) -> Json {
        json!({})
    }
}

pub fn read_wiggle(node: &Node, reader: Reader, wiggles: Wiggles) -> Reading<Wiggle> {
    let WiggleKeys { wiggle: Steady(amount), rate, around } = reader.read(node)?;
    let has_axes = node.get("wiggle").is_some_and(has_axes);
    let depth = std::iter::successors(Some(node), |node| node.get("around")).count();
    match wiggles {
        Wiggles::Never => return Err(node.span.problem("only numbers and motions can wiggle")),
        Wiggles::AsOne if has_axes => return Err(node.span.problem("this is one number, so its wiggle has no axes")),
        _ if around.is_some() && depth > limits::NESTING => {
            return Err(node.span.problem(format!("wiggles are nested deeper than the limit of {}", limits::NESTING)));
        }
        _ => {}
    }
    // With only one value, nothing would move.
    let per_lap = reader.period.map(|period| (rate * period.seconds()).round().max(2.0));
    Ok(Wiggle {
        amount: amount.map(|axes| axes.0),
        rate: per_lap.zip(reader.period).map_or(rate, |(values, period)| values / period.seconds()),
        per_lap: per_lap.map(|values| values as i64),
        id: reader.id,
        is_uniform: wiggles != Wiggles::EachAxis && !has_axes,
        bounds: [reader.bounds.least, reader.bounds.most],
    })
}

pub fn wiggle_schema(describer: Describer) -> Json {
    describer.within(ANY).shared("wiggle", WiggleKeys::schema)
}

/// Whether `{ x = …, y = … }` is written anywhere in it.
pub fn has_axes(node: &Node) -> bool {
    node.get("x").or(node.get("y")).is_some() || node.children().any(has_axes)
}

/// A constant, or keys in seconds.
#[derive(Clone, Debug)]
pub struct Steady<T>(Keys<T>);

impl<T: Read> Read for Steady<T> {
    fn read(node: &Node, reader: Reader) -> Reading<Self> {
        let Some(table) = node.table().filter(|table| table.get("x").or(table.get("y")).is_none()) else {
            let looks_like_keys = node.list().and_then(<[_]>::first).is_some_and(|first| first.list().is_some());
            return reader.read(node).map(Keys::constant).map(Self).map_err(|problem| {
                if looks_like_keys {
                    problem.help("for a change over time, write `{ keys = [[seconds, value], …] }`")
                } else {
                    problem
                }
            });
        };
        node.form(&["keys", "wiggle"], "a constant, `{ keys = [[seconds, value], …] }` or a `wiggle`")?;
        for (key, _) in table.0.iter().filter(|(key, _)| key.value != "keys") {
            reader.report(key.span.problem(format!("unknown key `{}`", key.value)).help("only `keys` belongs here"));
        }
        let mut keys = read_keys(table.get("keys").unwrap_or(node), reader, ANY)?;
        // On a tick, a jump has an exact before and after.
        keys.list.iter_mut().for_each(|key| key.at = Time::from_seconds(key.at).seconds());
        Ok(Self(keys))
    }

    fn schema(describer: Describer) -> Json {
        let description = "`[seconds, value]` or `[seconds, value, ease]`, in order.";
        schema::any_of([
            T::schema(describer),
            schema::object_or_variable(vec![KeyDoc {
                name: "keys",
                description,
                required: true,
                schema: keys_schema::<T>(describer, ANY),
            }]),
        ])
    }
}

/// A number over 0..1.
#[derive(Clone, Debug)]
pub struct Curve(pub Keys<f64>);

impl Read for Curve {
    fn read(node: &Node, reader: Reader) -> Reading<Self> {
        match node.list() {
            Some(items @ [first, ..]) if first.list().is_none() => {
                reader.each(items, |item| reader.read(item)).map(Keys::evenly)
            }
            Some([_, ..]) => read_keys(node, reader, SHARE),
            _ => Err(node.expected("a curve: `[1, 0.5, 0]` or `[[0, 1], [1, 0]]`")),
        }
        .map(Self)
    }

    fn schema(describer: Describer) -> Json {
        describer.shared("curve", |describer| {
            schema::any_of([schema::list(f64::schema(describer)), keys_schema::<f64>(describer, SHARE)])
        })
    }
}

/// `start + change × curve`, with the ranges drawn once for each particle.
#[derive(Clone, Debug)]
pub struct OverLife {
    pub start: Range,
    pub change: Change,
}

#[derive(Clone, Debug)]
pub enum Change {
    None,
    /// The start is multiplied by the curve.
    Times(Curve),
    /// The curve is 0 at the start and 1 at this value.
    To(Range, Curve),
    /// The curve is 0 at the start and 1 at the start plus this value.
    By(Range, Curve),
}

impl OverLife {
    pub const fn constant(value: f64) -> Self {
        Self { start: Range::exactly(value), change: Change::None }
    }
}

table! {
    pub struct FromTo {
        /// The value at birth.
        from: Range;
        /// The value at death.
        to: Option<Range> = None;
        /// In place of `to`: how much the value changes.
        by: Option<Range> = None => ANY;
        /// Shapes the way from one to the other. Default `linear`.
        ease: Ease = Ease::Linear;
        /// In place of `ease`: a curve that is 0 at `from` and 1 at `to`.
        curve: Option<Curve> = None => ANY;
    }
}

table! {
    pub struct Product {
        /// What the curve multiplies. Default 1.
        value: Range = Range::exactly(1.0);
        /// The multiplier over life.
        curve: Curve => ANY;
    }
}

impl Read for OverLife {
    fn read(node: &Node, reader: Reader) -> Reading<Self> {
        if node.list().is_some_and(|items| items.len() > 2 || items.iter().any(|item| item.list().is_some())) {
            return Err(node
                .expected("a number or a range `[low, high]`")
                .help("for a curve over life, write `{ value = 1, curve = […] }`"));
        }
        if node.table().is_none() {
            return Ok(Self { start: reader.read(node)?, change: Change::None });
        }
        if node.get("wiggle").or(node.get("keys")).is_some() {
            let problem = node.span.problem("this value is over life, so it has no `keys` or `wiggle`");
            return Err(
                problem.help("write `{ value = …, curve = […] }`; the layer's `scale` and `tint` are over time")
            );
        }
        let what = "a value over life: `{ from = …, to = … }` or `{ value = …, curve = […] }`";
        if matches!(node.form(&["from", "to", "value", "curve"], what)?, "value" | "curve") {
            let Product { value, curve } = reader.read(node)?;
            return Ok(Self { start: value, change: Change::Times(curve) });
        }
        let mistakes = reader.problem_count();
        let FromTo { from, to, by, ease, curve } = reader.read(node)?;
        if curve.is_some() && ease != Ease::Linear {
            return Err(node.span.problem("use `ease` or `curve`, not both"));
        }
        let eased = || Curve(Keys::new(vec![Key { at: 0.0, value: 0.0, ease }, Key { at: 1.0, value: 1.0, ease }]));
        let change = match (to, by) {
            (Some(to), None) => Change::To(to, curve.unwrap_or_else(eased)),
            (None, Some(by)) => Change::By(by, curve.unwrap_or_else(eased)),
            (None, None) if reader.problem_count() > mistakes => Change::None,
            _ => return Err(node.span.problem("`from` needs either `to` or `by`")),
        };
        Ok(Self { start: from, change })
    }

    fn schema(describer: Describer) -> Json {
        describer.shared("over-life", |describer| {
            schema::any_of([Range::schema(describer), FromTo::schema(describer), Product::schema(describer)])
        })
    }
}
