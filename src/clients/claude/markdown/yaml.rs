//! The top-level keys of frontmatter, and the strings under each.
//!
//! This reads the parser's events rather than build a tree, so depth costs no stack and an alias is never expanded
//! past a fixed allowance.

use std::collections::HashMap;
use std::ops::Range;

use yaml_rust2::Yaml;
use yaml_rust2::parser::{Event, Parser};
use yaml_rust2::scanner::TScalarStyle;

use super::repair::repairs;

/// The text that aliases may copy in one frontmatter.
const MAX_ALIAS_BYTES: usize = 1 << 20;
const MAX_DEPTH: usize = 128;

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
        read(yaml).or_else(|fault| repairs(yaml).find_map(|repaired| read(&repaired).ok()).ok_or(fault))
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

pub(super) fn read(yaml: &str) -> Result<Fields, String> {
    let yaml = for_our_parser(yaml)?;
    let mut parser = Parser::new_from_str(&yaml);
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
                if open.len() == MAX_DEPTH {
                    return Err(format!("it is nested more than {MAX_DEPTH} deep"));
                }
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
                if style != TScalarStyle::Plain || is_string(&text) {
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

fn is_string(plain: &str) -> bool {
    matches!(Yaml::from_str(plain), Yaml::String(_)) && !matches!(plain, "Null" | "NULL")
}

/// The client's parser takes a tab after a key, and a closing bracket as far left as its key. It refuses a tab before
/// a list's `-`. Ours does the opposite in each case.
fn for_our_parser(yaml: &str) -> Result<String, String> {
    let mut adjusted = String::with_capacity(yaml.len());
    for line in yaml.split_inclusive('\n') {
        let content = line.trim_start_matches([' ', '\t']);
        if content.starts_with("- ") && line[..line.len() - content.len()].contains('\t') {
            return Err("a list is indented with a tab".into());
        }
        // To YAML an unquoted `!` opens a tag, and the client's parser wants a letter, a digit or `-` next.
        let item = content.strip_prefix("- ");
        let value =
            item.or_else(|| line.split_once(": ").filter(|(key, _)| !key.contains([' ', '"', '\''])).map(|it| it.1));
        let tag = value.and_then(|value| value.trim_start().strip_prefix('!'));
        if let Some(tag) = tag.filter(|tag| !tag.starts_with(['!', ' ', '<']) && !tag.trim().is_empty()) {
            if !tag.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '-') {
                return Err("an unquoted value starts with `!`".into());
            }
            // It also lets a value follow the tag with no space between.
            let rest = tag.trim_start_matches(|c: char| !c.is_whitespace() && !"[{".contains(c));
            if item.is_some() {
                adjusted += &format!("{}!tag {rest}", &line[..line.len() - tag.len() - 1]);
                continue;
            }
        }
        if content.starts_with([']', '}']) {
            adjusted.push(' ');
        }
        adjusted += &quote_from_comma(line).unwrap_or_else(|| line.replacen(":\t", ": ", 1));
    }
    Ok(adjusted)
}

/// The client's parser lets a value start with a comma. It reads `!a/**,b/**` as the tag `!a/**` and the text `,b/**`.
fn quote_from_comma(line: &str) -> Option<String> {
    let (key, value) = line.split_once(": ").filter(|(key, _)| !key.contains([' ', '"', '\'']))?;
    let in_tag = |c: char| c.is_ascii_graphic() && !",[]{}".contains(c);
    let value = value.trim();
    let text = if value.starts_with('!') { value.trim_start_matches(in_tag) } else { value };
    let text = text.split(" #").next().filter(|text| text.starts_with(',') && !text.contains(": "))?;
    Some(format!("{key}: '{}'\n", text.replace('\'', "''")))
}
