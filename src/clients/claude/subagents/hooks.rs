//! The `hooks` of a definition. The client refuses a subagent whose guards it cannot read, as it does a settings file.

use serde_json::{Map, Value};
use yaml_rust2::Yaml;
use yaml_rust2::parser::{Event, Parser};
use yaml_rust2::scanner::TScalarStyle;

use crate::clients::claude::markdown::Field;
use crate::clients::claude::settings::wrong_value;

const MAX_DEPTH: usize = 16;

/// What is wrong with `hooks`, in words. `yaml` is the whole frontmatter.
pub(super) fn fault(hooks: &Field, yaml: &str) -> Option<String> {
    if hooks.is_map {
        return wrong_value(&as_settings(yaml)?);
    }
    let is_unset = !hooks.is_list
        && hooks.strings.iter().all(String::is_empty)
        && hooks.other.as_deref().is_none_or(|other| ["", "~", "null", "false", "0"].contains(&&*other.to_lowercase()));
    (!is_unset).then(|| "`hooks` is not a map from events to hooks".into())
}

/// The key `hooks` alone, since the other lines may need the client's repairs. `None` if it does not parse by itself.
fn as_settings(yaml: &str) -> Option<Value> {
    let mut lines = yaml.split_inclusive('\n').skip_while(|line| !line.starts_with("hooks:"));
    let first = lines.next()?;
    let block: String =
        [first].into_iter().chain(lines.take_while(|line| !line.starts_with(char::is_alphabetic))).collect();
    let mut parser = Parser::new_from_str(&block);
    let top = std::iter::from_fn(|| next(&mut parser)).nth(2)?;
    value(top, &mut parser, 0)
}

fn next(parser: &mut Parser<std::str::Chars>) -> Option<Event> {
    parser.next_token().ok().map(|(event, _)| event)
}

/// The value that starts with `event`. `None` for one with an alias, which is then taken to be right.
fn value(event: Event, parser: &mut Parser<std::str::Chars>, depth: usize) -> Option<Value> {
    let is_map = match event {
        Event::Scalar(text, TScalarStyle::Plain, ..) => {
            return Some(match Yaml::from_str(&text) {
                Yaml::Null => Value::Null,
                Yaml::Boolean(flag) => flag.into(),
                Yaml::Integer(number) => number.into(),
                real @ Yaml::Real(_) => real.as_f64().into(),
                _ => text.into(),
            });
        }
        Event::Scalar(text, ..) => return Some(text.into()),
        Event::MappingStart(..) if depth < MAX_DEPTH => true,
        Event::SequenceStart(..) if depth < MAX_DEPTH => false,
        _ => return None,
    };
    let mut items = Vec::new();
    loop {
        match next(parser)? {
            Event::MappingEnd | Event::SequenceEnd => break,
            event => items.push(value(event, parser, depth + 1)?),
        }
    }
    if !is_map {
        return Some(items.into());
    }
    let (mut items, mut map) = (items.into_iter(), Map::new());
    while let (Some(key), Some(item)) = (items.next(), items.next()) {
        map.insert(key.as_str()?.to_owned(), item);
    }
    Some(map.into())
}
