//! Seeded random documents: no text is lost or reordered, and no fence or row is cut.

use fastrand::Rng;
use regex::Regex;

use super::{ROOM, RULE, loaded, split};
use crate::sandbox::{Sandbox, scoped};

/// Writes Markdown in which every sentence and every line of code has a number of its own, in rising order.
struct Writer {
    random: Rng,
    count: usize,
    /// What must lie in one part, as it is.
    solid: Vec<String>,
}

impl Writer {
    fn sentence(&mut self) -> String {
        self.count += 1;
        let filler =
            ["plain words ", "`a. B` ", "**bold** ", "长句子", "😀 ", "@sam ", "a_b [x] "][self.random.usize(..7)];
        format!(
            "Say {}№{}{}",
            filler.repeat(self.random.usize(1..12)),
            self.count,
            ["x.", "x!", "。"][self.random.usize(..3)]
        )
    }

    fn some(&mut self, most: usize, separator: &str, mut write: impl FnMut(&mut Self) -> String) -> String {
        (0..self.random.usize(1..=most)).map(|_| write(self)).collect::<Vec<_>>().join(separator)
    }

    /// Mostly short, now and then longer than a part.
    fn length(&mut self) -> usize {
        if self.random.usize(..25) == 0 { 1_200 } else { 12 }
    }

    fn block(&mut self, indent: &str, depth: usize) -> String {
        let (most, new_line) = (self.length(), format!("\n{indent}"));
        match self.random.usize(..if depth < 3 { 10 } else { 8 }) {
            0 | 1 if depth == 0 => format!("{} Topic {}", "#".repeat(self.random.usize(1..5)), self.random.usize(..9)),
            2 if depth == 0 => ["---", "<!-- a note\n\n# for people -->"][self.random.usize(..2)].into(),
            3 => {
                let code = self.some(40, &format!("\n{new_line}# "), Self::sentence);
                self.solid.push(format!("```sh{new_line}{code}{new_line}```"));
                self.solid[self.solid.len() - 1].clone()
            }
            4 => {
                let rows = self.some(most, &new_line, |writer| {
                    let row = format!("| {} | {} |", writer.sentence(), writer.sentence());
                    writer.solid.push(row.clone());
                    row
                });
                format!("| A | B |{new_line}|---|---|{new_line}{rows}")
            }
            5 => format!("> {}", self.some(most, &format!("{new_line}> "), Self::sentence)),
            6 => self.some(most, &new_line, Self::sentence),
            8 | 9 => {
                let marker = ["- ", "10. "][self.random.usize(..2)];
                let inner = format!("{indent}{}", " ".repeat(marker.len()));
                self.some(4, &new_line, |writer| {
                    let first = writer.sentence();
                    let blocks = writer.some(2, &format!("\n\n{inner}"), |writer| writer.block(&inner, depth + 1));
                    format!("{marker}{first}\n\n{inner}{blocks}")
                })
            }
            _ => self.some(most, " ", Self::sentence),
        }
    }
}

#[test]
fn no_text_is_lost_or_reordered() {
    let number = Regex::new("№([0-9]+)[x。]").unwrap();
    for seed in 0..36 {
        let mut writer = Writer { random: Rng::with_seed(seed), count: 0, solid: Vec::new() };
        let mut body = String::from("Start.\n");
        while body.chars().count() < 70_000 {
            body += &format!("\n{}\n", writer.block("", 0));
        }
        let line_end = if seed % 4 == 0 { "\r\n" } else { "\n" };
        let (path, content) = match seed % 3 {
            0 => (RULE, scoped("*.ts", &body)),
            1 => ("pkg/CLAUDE.md", body.clone()),
            _ => ("pkg/big.md", body.clone()),
        };
        let sandbox =
            Sandbox::new(&[("pkg/.claude/CLAUDE.md", "Read @../big.md."), ("pkg/big.md", "Small."), ("pkg/a.ts", "")]);
        sandbox.write(path, content.replace('\n', line_end));
        let parts = split(&sandbox, &[path]);

        let loaded = loaded(&sandbox, ".", &["pkg/a.ts"]);
        let texts: Vec<&str> = parts.iter().map(|part| loaded[part].1.as_str()).collect();
        assert!(texts.iter().all(|text| text.encode_utf16().count() as u64 <= ROOM), "seed {seed}");
        let own_lines = texts.iter().flat_map(|text| text.lines()).filter(|line| !line.ends_with("(continued)"));
        let numbers = own_lines.flat_map(|line| number.captures_iter(line).map(|it| it[1].parse::<usize>().unwrap()));
        assert!(numbers.eq(1..=writer.count), "seed {seed}");

        let files: Vec<String> = parts.iter().map(|part| sandbox.read(part)).collect();
        let all = files.join("\0");
        let mut unread = all.as_str();
        for solid in writer.solid.iter().map(|solid| solid.replace('\n', line_end)) {
            unread = unread.split_once(&solid).unwrap_or_else(|| panic!("seed {seed} cuts {solid}")).1;
        }
        assert_eq!(all.matches("<!-- a note").count(), body.matches("<!-- a note").count(), "seed {seed}");
        assert_eq!(all.matches('\n').count(), all.matches(line_end).count(), "seed {seed}");
        // What was prose or a fence in a list has not turned into indented code.
        let is_indented_code = |event: pulldown_cmark::Event| {
            use pulldown_cmark::{CodeBlockKind, Event, Tag};
            matches!(event, Event::Start(Tag::CodeBlock(CodeBlockKind::Indented)))
        };
        assert!(!texts.iter().any(|text| pulldown_cmark::Parser::new(text).any(is_indented_code)), "seed {seed}");
    }
}
