//! Adds lines under a key of a YAML file, and keeps every other byte, comments included.
//!
//! The result is parsed again. It must have each key and value that the file had, under the same keys as before.

use yaml_rust2::parser::{Event, Parser};

use super::{Attempt, Insertion};
use crate::text::without_bom;

const MAX_DEPTH: usize = 64;

/// A key, or a value that is a scalar or an alias.
struct Item {
    /// The index of the key that it is under.
    parent: Option<usize>,
    text: String,
    is_key: bool,
    /// Counted from 1.
    line: usize,
    column: usize,
}

/// A map or a list that has begun and not yet ended.
struct Open {
    parent: Option<usize>,
    is_map: bool,
    /// The key whose value comes next.
    key: Option<usize>,
}

pub(super) struct Outline<'a> {
    text: &'a str,
    items: Vec<Item>,
}

impl<'a> Outline<'a> {
    pub fn new(text: &'a str) -> Result<Self, String> {
        let mut parser = Parser::new_from_str(without_bom(text));
        let (mut items, mut open) = (Vec::new(), Vec::<Open>::new());
        let mut has_document = false;
        loop {
            let (event, mark) = parser.next_token().map_err(|cause| format!("it is not valid YAML: {cause}"))?;
            let is_key = open.last().is_some_and(|inner| inner.is_map && inner.key.is_none());
            let parent = open.last().and_then(|inner| inner.key.or(inner.parent));
            let scalar = match event {
                Event::StreamEnd => return Ok(Self { text, items }),
                Event::DocumentStart if has_document => return Err("it holds more than one document".into()),
                Event::DocumentStart => {
                    has_document = true;
                    continue;
                }
                Event::MappingStart(..) | Event::SequenceStart(..) if open.len() == MAX_DEPTH => {
                    return Err(format!("it is nested more than {MAX_DEPTH} deep"));
                }
                Event::MappingStart(..) | Event::SequenceStart(..) => {
                    open.push(Open { parent, is_map: matches!(event, Event::MappingStart(..)), key: None });
                    continue;
                }
                Event::MappingEnd | Event::SequenceEnd => {
                    open.pop();
                    String::new()
                }
                Event::Scalar(text, ..) => text,
                Event::Alias(anchor) => format!("*{anchor}"),
                _ => continue,
            };
            let is_key = is_key && !scalar.is_empty();
            if let Some(inner) = open.last_mut() {
                inner.key = is_key.then_some(items.len());
            }
            if !scalar.is_empty() {
                items.push(Item { parent, text: scalar, is_key, line: mark.line(), column: mark.col() });
            }
        }
    }

    pub fn has(&self, keys: &[&str]) -> bool {
        self.follow(keys).len() == keys.len()
    }

    /// The index of each of these nested keys, as far as the file has them.
    fn follow(&self, keys: &[&str]) -> Vec<usize> {
        let mut found = Vec::new();
        for key in keys {
            let is_wanted = |item: &Item| item.is_key && item.parent == found.last().copied() && item.text == *key;
            let Some(index) = self.items.iter().position(is_wanted) else { break };
            found.push(index);
        }
        found
    }

    /// Puts `entry` first under the nested `keys`, and adds those of them that are missing.
    pub fn insertion(&self, keys: &[&str], entry: &str) -> Attempt {
        let found = self.follow(keys);
        let missing = keys[found.len()..].iter().rev();
        let block = missing.fold(entry.to_owned(), |inner, key| format!("{key}:\n{}", indented(&inner, 2)));
        let insertion = match found.last() {
            None => Insertion::new(self.text.len(), block.clone()),
            Some(&index) => {
                let key = &self.items[index];
                // A new key would hide the one of the same name that `<<` brings in.
                if self.items.iter().any(|item| item.parent == Some(index) && item.text == "<<") {
                    return Err(format!("`{}` takes its keys from elsewhere with `<<`", key.text));
                }
                let at = self.text.split_inclusive('\n').take(key.line).map(str::len).sum();
                let has_content = self.items.get(index + 1).is_some_and(|next| next.parent == Some(index));
                let next =
                    self.text[at..].lines().find(|line| !line.trim().is_empty() && !line.trim().starts_with('#'));
                let indent = match next {
                    Some(line) if has_content => line.len() - line.trim_start().len(),
                    _ => key.column + 2,
                };
                let line_start = self.text.split_inclusive('\n').take(key.line - 1).map(str::len).sum::<usize>();
                let code = self.text[line_start..at].split('#').next().unwrap_or_default();
                let empty_list = code.find(" []").map(|start| line_start + start..line_start + start + " []".len());
                Insertion { at, lines: indented(&block, indent), empty_list }
            }
        };
        let changed = insertion.apply(self.text);
        let added = Outline::new(&block)?;
        let first_new = found.last().map_or(self.items.len(), |index| index + 1);
        match Outline::new(&changed) {
            Ok(after) if after.is_sum_of(self, &added, first_new) && after.has(keys) => Ok(insertion),
            _ => Err(format!("`{}` is not written as a block with one entry on each line", keys.join("."))),
        }
    }

    /// Whether this is `before` with the items of `added` put in at `first_new`, and nothing else changed.
    fn is_sum_of(&self, before: &Outline, added: &Outline, first_new: usize) -> bool {
        let count = added.items.len();
        let moved = |index: usize| if index < first_new { index } else { index + count };
        self.items.len() == before.items.len() + count
            && before.items.iter().enumerate().all(|(index, old)| {
                let new = &self.items[moved(index)];
                new.text == old.text && new.parent == old.parent.map(moved)
            })
    }
}

fn indented(lines: &str, indent: usize) -> String {
    lines.lines().map(|line| format!("{:indent$}{line}\n", "")).collect()
}
