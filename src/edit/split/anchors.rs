//! The places in one file that a link's `#name` can lead to.

use std::collections::HashMap;

pub struct Anchor {
    pub offset: usize,
    /// Without the suffix.
    pub name: String,
    /// What GitHub adds to the name of a repeated heading, such as `-1`.
    pub suffix: String,
}

#[derive(Default)]
pub struct Anchors {
    all: Vec<Anchor>,
    /// The names that GitHub gives to headings, as indices into `all`.
    headings: HashMap<String, usize>,
    /// The names that the author gave, which come first.
    ids: HashMap<String, usize>,
    repeats: HashMap<String, usize>,
}

impl Anchors {
    /// Headings are added in order. One that ends in `{#name}` answers to that name too.
    pub fn add_heading(&mut self, offset: usize, title: &str) {
        let (name, mut suffix) = (slug(title), String::new());
        while self.headings.contains_key(&format!("{name}{suffix}")) {
            let repeats = self.repeats.entry(name.clone()).or_default();
            *repeats += 1;
            suffix = format!("-{repeats}");
        }
        self.headings.insert(format!("{name}{suffix}"), self.all.len());
        self.all.push(Anchor { offset, name, suffix });
        let attributes = title.trim_end().strip_suffix('}').and_then(|rest| rest.rsplit_once('{'));
        if let Some(id) = attributes.and_then(|(_, list)| list.split(' ').find_map(|word| word.strip_prefix('#'))) {
            self.add_id(offset, id);
        }
    }

    pub fn add_id(&mut self, offset: usize, id: &str) {
        self.ids.entry(slug(id)).or_insert(self.all.len());
        self.all.push(Anchor { offset, name: slug(id), suffix: String::new() });
    }

    pub fn find(&self, fragment: &str) -> Option<&Anchor> {
        if fragment.is_empty() {
            return None;
        }
        let name = slug(fragment.strip_prefix("user-content-").unwrap_or(fragment));
        self.ids.get(&name).or(self.headings.get(&name)).map(|&index| &self.all[index])
    }

    pub fn in_order(&self) -> Vec<&Anchor> {
        let mut anchors: Vec<&Anchor> = self.all.iter().collect();
        anchors.sort_by_key(|anchor| anchor.offset);
        anchors
    }
}

/// GitHub's name for a heading, less the combining marks. A link's name goes through this too, so the two agree.
fn slug(title: &str) -> String {
    let kept = title.trim().chars().filter(|&c| c.is_alphanumeric() || matches!(c, ' ' | '-' | '_'));
    kept.collect::<String>().to_lowercase().replace(' ', "-")
}
