//! The top-level keys of frontmatter, and the strings under each.
//!
//! This reads the parser's events rather than build a tree, so depth costs no stack and an alias is never expanded
//! past a fixed allowance.

use std::collections::HashMap;

use yaml_rust2::Yaml;
use yaml_rust2::parser::{Event, Parser};
use yaml_rust2::scanner::TScalarStyle;

/// The text that aliases may copy in one frontmatter.
const MAX_ALIAS_BYTES: usize = 1 << 20;
const MAX_DEPTH: usize = 128;
/// The key that brings in the keys of other maps.
pub(super) const MERGE_KEY: &str = "<<";

#[derive(Debug, Default)]
pub struct Fields(Vec<Field>);

#[derive(Clone, Debug)]
pub struct Field {
    pub key: String,
    /// The value if it is a string, or the strings in it if it is a list, however nested.
    pub strings: Vec<String>,
    /// The value if it is another scalar: a number, a boolean or null.
    pub other: Option<String>,
    pub is_map: bool,
    pub is_list: bool,
}

impl Fields {
    /// Of a key given twice, the last.
    pub fn get(&self, key: &str) -> Option<&Field> {
        self.0.iter().rfind(|field| field.key == key)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Field> {
        self.0.iter()
    }
}

/// A value, reduced to what a field or a merge needs of it.
#[derive(Clone, Default)]
struct Node {
    strings: Vec<String>,
    other: Option<String>,
    is_map: bool,
    is_list: bool,
    /// Those of a map, or of the maps in a list. Of a key given twice, the last counts.
    fields: Vec<Field>,
}

impl Node {
    fn bytes(&self) -> usize {
        let of_fields =
            self.fields.iter().flat_map(|field| field.strings.iter().chain([&field.key]).chain(&field.other));
        self.strings.iter().chain(&self.other).chain(of_fields).map(|text| text.len() + 8).sum()
    }
}

/// A list or map that has been opened and not yet closed.
#[derive(Default)]
struct Open {
    anchor: usize,
    node: Node,
    /// A key that waits for its value.
    key: Option<String>,
    /// The fields of the maps in a list, or of those that are merged into a map.
    merged: Vec<Vec<Field>>,
}

impl Open {
    fn add(&mut self, child: Node) {
        if !self.node.is_map {
            self.node.strings.extend(child.strings);
            self.merged.extend(child.is_map.then_some(child.fields));
            return;
        }
        let Node { strings, other, is_map, is_list, fields } = child;
        match self.key.take() {
            None => self.key = Some(strings.concat()),
            Some(key) if key == MERGE_KEY => self.merged.push(fields),
            Some(key) => self.node.fields.push(Field { key, strings, other, is_map, is_list }),
        }
    }

    /// A map's own keys win over merged ones, and an earlier merge wins over a later one.
    fn close(self) -> Node {
        Node { fields: self.merged.into_iter().rev().flatten().chain(self.node.fields).collect(), ..self.node }
    }
}

pub(super) fn read(yaml: &str) -> Result<Fields, String> {
    if yaml.contains('\0') {
        return Err("it holds a NUL character".into());
    }
    let yaml = for_our_parser(only_document(yaml)?)?;
    let mut parser = Parser::new_from_str(&yaml);
    let mut anchors: HashMap<usize, Node> = HashMap::new();
    let mut open: Vec<Open> = Vec::new();
    let (mut fields, mut alias_bytes) = (Vec::new(), 0);
    loop {
        let (event, _) = parser.next_token().map_err(|fault| fault.info().to_owned())?;
        let is_alias = matches!(event, Event::Alias(_));
        let (node, anchor) = match event {
            Event::StreamEnd => return Ok(Fields(fields)),
            Event::SequenceStart(anchor, _) | Event::MappingStart(anchor, _) => {
                if open.len() == MAX_DEPTH {
                    return Err(format!("it is nested more than {MAX_DEPTH} deep"));
                }
                let is_map = matches!(event, Event::MappingStart(..));
                let node = Node { is_map, is_list: !is_map, ..Node::default() };
                open.push(Open { anchor, node, ..Open::default() });
                continue;
            }
            Event::SequenceEnd | Event::MappingEnd => {
                let Some(closed) = open.pop() else { continue };
                let anchor = closed.anchor;
                (closed.close(), anchor)
            }
            Event::Scalar(text, TScalarStyle::Plain, anchor, _) if !is_string(&text) => {
                (Node { other: Some(text), ..Node::default() }, anchor)
            }
            Event::Scalar(text, _, anchor, _) => (Node { strings: vec![text], ..Node::default() }, anchor),
            Event::Alias(anchor) => (anchors.get(&anchor).cloned().unwrap_or_default(), 0),
            _ => continue,
        };
        // The parser numbers anchors from 1. An anchor copies its value, just as an alias does.
        if is_alias || anchor > 0 {
            alias_bytes += node.bytes();
            if alias_bytes > MAX_ALIAS_BYTES {
                return Err("its aliases expand to more than 1 MiB".into());
            }
        }
        if anchor > 0 {
            anchors.insert(anchor, node.clone());
        }
        match open.last_mut() {
            Some(parent) => parent.add(node),
            None if node.is_map => fields = node.fields,
            None => {}
        }
    }
}

/// The text above a line with `...`, which ends a YAML document. If a second one follows, the client reads neither.
fn only_document(yaml: &str) -> Result<&str, String> {
    fn after_end(line: &str) -> Option<&str> {
        line.strip_prefix("...").filter(|rest| rest.chars().next().is_none_or(|c| c.is_ascii_whitespace()))
    }
    let length = yaml.split_inclusive('\n').take_while(|line| after_end(line).is_none()).map(str::len).sum();
    let mut later = yaml[length..].lines().map(|line| after_end(line).unwrap_or(line).trim_start());
    if later.any(|line| !line.is_empty() && !line.starts_with('#')) {
        return Err("text follows a line with `...`, which ends it".into());
    }
    Ok(&yaml[..length])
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
        if memchr::memchr3(b'\t', b'!', b',', line.as_bytes()).is_none() && !content.starts_with([']', '}']) {
            adjusted += line;
            continue;
        }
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
