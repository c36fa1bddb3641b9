//! Adding to and removing from JSON text in place, so that every other byte of it stays.

use std::ops::Range;

use serde::Serialize;
use serde::de::IgnoredAny;
use serde_json::ser::PrettyFormatter;
use serde_json::{Deserializer, Serializer, Value};

use crate::text::line_end;

/// Valid JSON. A path through it gives the keys and indices from the top.
pub(super) struct JsonText(pub String);

/// A member of an object, or an element of an array.
struct Item {
    /// Its key or index.
    name: String,
    start: usize,
    value: Range<usize>,
}

impl JsonText {
    /// Adds an element to an array, or with a key a member to an object.
    pub fn append(&mut self, path: &[&str], key: Option<&str>, value: &Value) {
        let Some(container) = self.span(path) else { return };
        let line_break = line_end(&self.0);
        let mut indents = self.0.lines().map(|line| &line[..line.len() - line.trim_start().len()]);
        let step = indents.find(|indent| !indent.is_empty()).unwrap_or("  ");
        let margin = |depth: usize| format!("{line_break}{}", step.repeat(depth));

        let mut pretty = Vec::new();
        value
            .serialize(&mut Serializer::with_formatter(&mut pretty, PrettyFormatter::with_indent(step.as_bytes())))
            .ok();
        let key = key.map(|key| format!("{}: ", Value::from(key))).unwrap_or_default();
        let item = format!("\n{key}{}", String::from_utf8_lossy(&pretty)).replace('\n', &margin(path.len() + 1));
        match self.items(&container).last() {
            Some(last) => self.0.insert_str(last.value.end, &format!(",{item}")),
            None => self.0.replace_range(container.start + 1..container.end - 1, &(item + &margin(path.len()))),
        }
    }

    /// Removes an item, and says whether that left its container empty.
    pub fn remove(&mut self, container: &[&str], name: &str) -> bool {
        let Some(container) = self.span(container) else { return false };
        let items = self.items(&container);
        let gone = match items.iter().rposition(|item| item.name == name) {
            None => return false,
            Some(_) if items.len() == 1 => container.start + 1..container.end - 1,
            Some(0) => items[0].start..items[1].start,
            Some(index) => items[index - 1].value.end..items[index].value.end,
        };
        self.0.replace_range(gone, "");
        items.len() == 1
    }

    /// How an object or array with nothing in it is written.
    pub fn empty_container(&self, path: &[&str]) -> Option<&str> {
        let written = &self.0[self.span(path)?];
        let inside = written.strip_prefix(['{', '['])?.strip_suffix(['}', ']'])?;
        inside.trim().is_empty().then_some(written)
    }

    pub fn replace(&mut self, path: &[&str], written: &str) {
        if let Some(span) = self.span(path) {
            self.0.replace_range(span, written);
        }
    }

    /// Of two members with one key, the last counts.
    fn span(&self, path: &[&str]) -> Option<Range<usize>> {
        path.iter().try_fold(self.value_from(0)?, |container, name| {
            self.items(&container).into_iter().rfind(|item| item.name == *name).map(|item| item.value)
        })
    }

    fn items(&self, container: &Range<usize>) -> Vec<Item> {
        let is_object = self.0[container.start..].starts_with('{');
        let (mut items, mut at) = (Vec::new(), container.start + 1);
        while let Some(first) = self.value_from(at) {
            let (name, value) = if is_object {
                (serde_json::from_str(&self.0[first.clone()]).ok(), self.value_from(first.end))
            } else {
                (Some(items.len().to_string()), Some(first.clone()))
            };
            let Some((name, value)) = name.zip(value) else { break };
            at = value.end;
            items.push(Item { name, start: first.start, value });
        }
        items
    }

    /// The next key or value, unless a bracket closes first.
    fn value_from(&self, at: usize) -> Option<Range<usize>> {
        let rest = self.0[at..].trim_start_matches([' ', '\t', '\r', '\n', ',', ':', '\u{feff}']);
        let mut values = Deserializer::from_str(rest).into_iter::<IgnoredAny>();
        values.next()?.ok()?;
        let start = self.0.len() - rest.len();
        Some(start..start + values.byte_offset())
    }
}
