//! The top-level keys of frontmatter, and the strings under each.
//!
//! This reads the parser's events rather than build a tree, so depth costs no stack and an alias is never expanded
//! past a fixed allowance.

use std::collections::HashMap;
use std::ops::Range;

use yaml_rust2::Yaml;
use yaml_rust2::parser::{Event, Parser};
use yaml_rust2::scanner::TScalarStyle;

/// The text that aliases may copy in one frontmatter.
const MAX_ALIAS_BYTES: usize = 1 << 20;

#[derive(Debug, Default)]
pub struct Fields(Vec<Field>);

#[derive(Debug)]
pub struct Field {
    pub key: String,
    /// The value if it is a string, or the strings in it if it is a list, however nested.
    pub strings: Vec<String>,
    /// The value if it is another scalar: a number, a boolean or null.
    pub other: Option<String>,
    pub is_map: bool,
}

impl Fields {
    /// Parses as the client does: as written, or else with its repairs.
    pub(super) fn parse(yaml: &str) -> Result<Self, String> {
        read(yaml).or_else(|fault| read(&repair(yaml)).map_err(|_| fault))
    }

    /// Of a key given twice, the last.
    pub fn get(&self, key: &str) -> Option<&Field> {
        self.0.iter().rfind(|field| field.key == key)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Field> {
        self.0.iter()
    }
}

/// A list or map that has been opened and not yet closed.
struct Open {
    anchor: usize,
    first_string: usize,
    is_map: bool,
}

fn read(yaml: &str) -> Result<Fields, String> {
    let mut parser = Parser::new_from_str(yaml);
    let mut fields = Vec::new();
    // Every string so far that lies in no inner map. A node's strings are a range of these.
    let mut strings: Vec<String> = Vec::new();
    let mut anchors: HashMap<usize, Range<usize>> = HashMap::new();
    let mut open: Vec<Open> = Vec::new();
    let mut key: Option<String> = None;
    let mut alias_bytes = 0;
    loop {
        let (event, _) = parser.next_token().map_err(|fault| fault.info().to_owned())?;
        let (mut first_string, mut other) = (strings.len(), None);
        let is_map = event == Event::MappingEnd;
        let anchor = match event {
            Event::StreamEnd => return Ok(Fields(fields)),
            Event::SequenceStart(anchor, _) | Event::MappingStart(anchor, _) => {
                open.push(Open { anchor, first_string, is_map: matches!(event, Event::MappingStart(..)) });
                continue;
            }
            Event::SequenceEnd | Event::MappingEnd => {
                let Some(closed) = open.pop() else { continue };
                first_string = closed.first_string;
                if closed.is_map {
                    strings[first_string..].fill(String::new());
                }
                closed.anchor
            }
            Event::Scalar(text, style, anchor, _) => {
                if style != TScalarStyle::Plain || matches!(Yaml::from_str(&text), Yaml::String(_)) {
                    strings.push(text);
                } else {
                    other = Some(text);
                }
                anchor
            }
            Event::Alias(anchor) => {
                let copied = anchors.get(&anchor).cloned().unwrap_or_default();
                alias_bytes += strings[copied.clone()].iter().map(|text| text.len() + 8).sum::<usize>();
                if alias_bytes > MAX_ALIAS_BYTES {
                    return Err("its aliases expand to more than 1 MiB".into());
                }
                strings.extend_from_within(copied);
                0
            }
            _ => continue,
        };
        if open.len() > MAX_DEPTH {
            return Err(format!("it is nested more than {MAX_DEPTH} deep"));
        }
        anchors.insert(anchor, first_string..strings.len());
        if let [Open { is_map: true, .. }] = open[..] {
            let node = &strings[first_string..];
            match key.take() {
                None => key = Some(node.concat()),
                Some(key) => fields.push(Field { key, strings: node.to_vec(), other, is_map }),
            }
        }
    }
}

const MAX_DEPTH: usize = 128;

/// Quotes top-level values that hold YAML's special characters, and turns indenting tabs into spaces.
fn repair(yaml: &str) -> String {
    let repair_line = |line: &str| {
        let unindented = line.trim_start_matches('\t');
        quote_value(line).unwrap_or_else(|| "  ".repeat(line.len() - unindented.len()) + unindented) + "\n"
    };
    yaml.lines().map(repair_line).collect()
}

fn quote_value(line: &str) -> Option<String> {
    let (key, rest) = line.split_once(':')?;
    let value = rest.strip_prefix([' ', '\t'])?.trim();
    let is_simple_key = !key.is_empty() && key.chars().all(|c| c.is_ascii_alphabetic() || matches!(c, '_' | '-'));
    let is_between = |first: char, last: char| value.starts_with(first) && value.ends_with(last);
    let is_fine = is_between('"', '"') || is_between('\'', '\'') || (is_between('[', ']') && read(value).is_ok());
    let is_special = value.contains(|c| "{}[]*&#!|>%@`".contains(c)) || value.contains(": ");
    (is_simple_key && is_special && !is_fine)
        .then(|| format!("{key}: \"{}\"", value.replace('\\', r"\\").replace('"', "\\\"")))
}
