//! The values that Claude Code accepts in a settings file. One wrong value, and it ignores the whole file.
//!
//! `shapes.json` has each key for which that was seen on Claude Code 2.1.358. A key that is not there may have any
//! value. `a|b` gives two keys one shape. docs/settings.md says how the shapes were found.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;
use serde_json::Value;

use crate::text::clipped;

/// Parsed when the first settings file is found.
static KEYS: LazyLock<Keys> = LazyLock::new(|| {
    serde_json::from_str(include_str!("shapes.json")).expect("the embedded data is read by the tests")
});

type Keys = BTreeMap<String, Shape>;

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
enum Shape {
    Any,
    Null,
    Boolean,
    String,
    Number,
    Range {
        #[serde(default)]
        whole: bool,
        least: Option<f64>,
        above: Option<f64>,
        most: Option<f64>,
    },
    /// One of these strings.
    Values(Vec<String>),
    List(Box<Shape>),
    /// An object with any keys.
    Map(Box<Shape>),
    Object {
        keys: Keys,
        #[serde(default)]
        required: Vec<String>,
    },
    /// An object whose shape depends on the value of one key.
    Variants {
        key: String,
        cases: Keys,
    },
    /// The first of these that is for the value's JSON type.
    Either(Vec<Shape>),
    /// A list of objects is wrong here. The client takes it for hooks that were meant to guard a tool.
    MisplacedHooks,
}

/// A value that the client does not accept.
pub(super) struct Mismatch<'v> {
    /// The way from the value out to the top of the file.
    steps: Vec<Step<'v>>,
    problem: String,
}

enum Step<'v> {
    Key(&'v str),
    Index(usize),
}

/// The first wrong value in a settings file.
pub(super) fn mismatch(settings: &Value) -> Option<Mismatch<'_>> {
    check_keys(&KEYS, settings).err()
}

impl<'v> Mismatch<'v> {
    fn new(problem: impl Into<String>) -> Self {
        Self { steps: Vec::new(), problem: problem.into() }
    }

    fn inside(mut self, step: Step<'v>) -> Self {
        self.steps.push(step);
        self
    }

    /// The keys that lead to the value, from the top.
    pub fn keys(&self) -> impl Iterator<Item = &'v str> {
        self.steps.iter().rev().filter_map(|step| if let Step::Key(key) = step { Some(*key) } else { None })
    }

    /// Names the key, and never the value, which can be a secret.
    pub fn cause(&self) -> String {
        let steps = self.steps.iter().rev().map(|step| match step {
            Step::Key(key) => format!(".{}", clipped(key)),
            Step::Index(index) => format!("[{index}]"),
        });
        format!("`{}` {}", steps.collect::<String>().trim_start_matches('.'), self.problem)
    }
}

fn check_keys<'v>(keys: &'static Keys, object: &'v Value) -> Result<(), Mismatch<'v>> {
    for (names, shape) in keys {
        for name in names.split('|') {
            if let Some(value) = object.get(name) {
                shape.check(value).map_err(|mismatch| mismatch.inside(Step::Key(name)))?;
            }
        }
    }
    Ok(())
}

impl Shape {
    fn check<'v>(&'static self, value: &'v Value) -> Result<(), Mismatch<'v>> {
        let require = |is_right: bool| {
            if is_right { Ok(()) } else { Err(Mismatch::new(format!("is not {}", self.describe()))) }
        };
        require(self.is_for_type_of(value))?;
        match self {
            Self::Any | Self::Null | Self::Boolean | Self::String | Self::Number => Ok(()),
            Self::Range { whole, least, above, most } => require(value.as_f64().is_some_and(|number| {
                (!whole || number.fract() == 0.0)
                    && least.is_none_or(|least| number >= least)
                    && above.is_none_or(|above| number > above)
                    && most.is_none_or(|most| number <= most)
            })),
            Self::Values(allowed) => require(allowed.iter().any(|word| value == word.as_str())),
            Self::List(shape) => value.as_array().into_iter().flatten().enumerate().try_for_each(|(index, item)| {
                shape.check(item).map_err(|mismatch| mismatch.inside(Step::Index(index)))
            }),
            Self::Map(shape) => (value.as_object().into_iter().flatten())
                .try_for_each(|(key, item)| shape.check(item).map_err(|mismatch| mismatch.inside(Step::Key(key)))),
            Self::Object { keys, required } => match required.iter().find(|key| value.get(key.as_str()).is_none()) {
                Some(missing) => Err(Mismatch::new(format!("has no `{missing}`"))),
                None => check_keys(keys, value),
            },
            Self::Variants { key, cases } => {
                match cases.iter().find(|(names, _)| names.split('|').any(|name| value[key] == name)) {
                    Some((_, shape)) => shape.check(value),
                    None => {
                        let names =
                            Self::Values(cases.keys().flat_map(|names| names.split('|')).map(String::from).collect());
                        Err(Mismatch::new(format!("is not {}", names.describe())).inside(Step::Key(key)))
                    }
                }
            }
            Self::Either(shapes) => {
                shapes.iter().find(|shape| shape.is_for_type_of(value)).map_or(Ok(()), |shape| shape.check(value))
            }
            Self::MisplacedHooks => Err(Mismatch::new("is a list of hooks that is not under `hooks.EVENT`")),
        }
    }

    fn is_for_type_of(&self, value: &Value) -> bool {
        match self {
            Self::Any => true,
            Self::Null => value.is_null(),
            Self::Boolean => value.is_boolean(),
            Self::String | Self::Values(_) => value.is_string(),
            Self::Number | Self::Range { .. } => value.is_number(),
            Self::List(_) => value.is_array(),
            Self::Map(_) | Self::Object { .. } | Self::Variants { .. } => value.is_object(),
            Self::Either(shapes) => shapes.iter().any(|shape| shape.is_for_type_of(value)),
            Self::MisplacedHooks => value.as_array().is_some_and(|items| items.iter().any(Value::is_object)),
        }
    }

    fn describe(&self) -> String {
        match self {
            Self::Any | Self::MisplacedHooks => "a value".into(),
            Self::Null => "null".into(),
            Self::Boolean => "true or false".into(),
            Self::String => "a string".into(),
            Self::Number => "a number".into(),
            Self::Range { whole, least, above, most } => {
                let bounds = [("of at least", least), ("above", above), ("up to", most)];
                let bounds = bounds.iter().filter_map(|(words, bound)| Some(format!(" {words} {}", (**bound)?)));
                format!("a {}number{}", if *whole { "whole " } else { "" }, bounds.collect::<Vec<_>>().join(" and"))
            }
            Self::Values(allowed) if allowed.len() == 1 => format!("\"{}\"", allowed[0]),
            Self::Values(allowed) => format!("one of \"{}\"", allowed.join("\", \"")),
            Self::List(shape) if matches!(**shape, Self::String) => "a list of strings".into(),
            Self::List(_) => "a list".into(),
            Self::Map(_) | Self::Object { .. } | Self::Variants { .. } => "an object".into(),
            Self::Either(shapes) => {
                let meant = shapes.iter().filter(|shape| !matches!(shape, Self::Null));
                meant.map(Self::describe).collect::<Vec<_>>().join(", or ")
            }
        }
    }
}
