//! Seeded random documents: whichever file a line ends up in, all that governed it still does, and nothing else.

use std::collections::BTreeMap;

use fastrand::Rng;

use super::{RULE, loaded, split};
use crate::sandbox::{Sandbox, scoped};

/// Each heading, wrapper, lead-in, line and footnote has a name of its own.
struct Writer {
    random: Rng,
    count: usize,
    text: String,
    footnotes: Vec<usize>,
    headings: Vec<String>,
}

impl Writer {
    fn next(&mut self) -> usize {
        self.count += 1;
        self.count
    }

    fn lines(&mut self, indent: &str, marker: &str) {
        let most = if self.random.usize(..12) == 0 { 500 } else { 30 };
        for _ in 0..self.random.usize(1..most) {
            let number = self.next();
            let footnote = match self.random.usize(..60) {
                0 if !self.footnotes.is_empty() => format!("[^n{}]", self.footnotes[0]),
                1 => {
                    self.footnotes.push(number);
                    format!("[^n{number}]")
                }
                _ => String::new(),
            };
            self.text += &format!("{indent}{marker}line{number} {}here{footnote}.\n", "goes on ".repeat(number % 20));
        }
    }

    /// `gap` is what stands between two blocks, and may be nothing inside a wrapper.
    fn blocks(&mut self, indent: &str, gap: &str, level: usize, depth: usize) {
        for _ in 0..self.random.usize(1..4) {
            let number = self.next();
            match self.random.usize(..if depth < 3 { 4 } else { 3 }) {
                0 => {
                    let bold = ["", "**"][self.random.usize(..2)];
                    self.text += &format!("{indent}{bold}Never run lead{number}:{bold}\n{gap}");
                    self.lines(indent, "- ");
                }
                1 => {
                    self.text += &format!("{indent}Mind lead{number}:\n{gap}{indent}- Never do item{number}:\n");
                    self.lines(indent, "  - ");
                }
                2 => {
                    self.text += &format!("\n{indent}Plain text.\n\n");
                    self.lines(indent, "So ");
                    self.text += "\n";
                }
                _ => {
                    let inner = format!("{indent}{}", ["", "    "][self.random.usize(..2)]);
                    let inner_gap = ["", "\n"][self.random.usize(..2)];
                    self.text += &format!("\n{indent}<never_{number}>\n{inner_gap}{inner}Plain text.\n\n");
                    self.blocks(&inner, inner_gap, level + 1, depth + 1);
                    self.text += &format!("{inner_gap}{indent}</never_{number}>\n\n{indent}Plain text.\n\n");
                }
            }
            self.text += gap;
        }
        for _ in 0..if level < 5 { self.random.usize(..3) } else { 0 } {
            let title = format!("head{}", self.next());
            self.text += &format!("{indent}{} {title}\n{gap}", "#".repeat(level));
            self.headings.push(title);
            self.blocks(indent, gap, level + 1, depth + 1);
        }
    }
}

/// Reads a file as its author would, and gives the governors of each line. Checks its tags and footnotes on the way.
fn governors(text: &str) -> BTreeMap<String, Vec<String>> {
    let name = |line: &str, kind: &str| line.split([' ', ':']).find(|word| word.starts_with(kind)).map(str::to_owned);
    // For the document and each open wrapper: its name, and its headings with their levels.
    let mut frames: Vec<(String, Vec<(usize, String)>)> = vec![Default::default()];
    // The lead-ins around each open wrapper need no record: plain text ends them before it opens.
    let (mut lead, mut item) = (None, None);
    let mut found = BTreeMap::new();
    for line in text.lines().map(str::trim) {
        if let Some(closed) = line.strip_prefix("</") {
            assert_eq!(frames.pop().unwrap().0, closed);
            (lead, item) = (None, None);
        } else if let Some(opened) = line.strip_prefix('<') {
            frames.push((opened.into(), Vec::new()));
            (lead, item) = (None, None);
        } else if let Some(title) = name(line, "head") {
            let (level, headings) = (line.find(' ').unwrap(), &mut frames.last_mut().unwrap().1);
            headings.retain(|(outer, _)| *outer < level);
            headings.push((level, title));
            (lead, item) = (None, None);
        } else if let Some(number) = name(line, "line") {
            if line.starts_with("So") {
                (lead, item) = (None, None);
            }
            let outer =
                frames.iter().flat_map(|(tag, headings)| [tag].into_iter().chain(headings.iter().map(|it| &it.1)));
            found.insert(number, outer.chain(&lead).chain(&item).cloned().collect());
            if let Some((_, label)) = line.split_once("[^") {
                let label = label.trim_end_matches("].");
                assert!(text.contains(&format!("\n[^{label}]: Only {label}.")), "no footnote {label}");
            }
        } else if let Some(name) = name(line, "lead") {
            (lead, item) = (Some(name), None);
        } else {
            item = name(line, "item").or(item);
        }
    }
    assert_eq!(frames.len(), 1, "a tag is left open");
    found
}

#[test]
fn each_line_keeps_all_that_governs_it() {
    for seed in 0..40 {
        let random = Rng::with_seed(seed);
        let mut writer = Writer { random, count: 0, text: String::new(), footnotes: Vec::new(), headings: Vec::new() };
        while writer.text.len() < 60_000 {
            let title = format!("head{}", writer.next());
            writer.text += &format!("\n# {title}\n\n");
            writer.headings.push(title);
            writer.blocks("", "\n", 2, 0);
        }
        let footnotes: String = writer.footnotes.iter().map(|it| format!("\n[^n{it}]: Only n{it}.\n")).collect();
        let body = format!("Plain text.\n{}{footnotes}", writer.text);
        let line_end = if seed % 5 == 0 { "\r\n" } else { "\n" };
        let (path, content) =
            if seed % 4 < 2 { (RULE, scoped("*.ts", &body)) } else { ("pkg/CLAUDE.md", body.clone()) };
        let sandbox = Sandbox::new(&[(path, &content.replace('\n', line_end)), ("pkg/a.ts", "")]);
        let section = &writer.headings[writer.random.usize(..writer.headings.len())];
        let parts = match seed % 2 {
            0 => split(&sandbox, &[path]),
            _ => split(&sandbox, &[path, "--section", section, "--paths", "a.ts"]),
        };
        if seed % 2 == 0 {
            assert_eq!(loaded(&sandbox, ".", &["pkg/a.ts"]).len(), parts.len(), "seed {seed}");
        }
        let mut expected = governors(&body);
        for part in &parts {
            for (line, found) in governors(&sandbox.read(part)) {
                assert_eq!(Some(found), expected.remove(&line), "seed {seed}: {line} in {part}");
            }
        }
        assert_eq!(expected, BTreeMap::new(), "seed {seed}");
    }
}
