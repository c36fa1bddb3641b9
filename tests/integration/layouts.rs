//! The table in docs/loading.md of who receives what, made by `report` from a project for each layout.
#![cfg(unix)]

use std::path::Path;

use crate::sandbox::{Sandbox, prose, scoped};

#[derive(Clone, Copy)]
enum Entry {
    /// The file that the row is about.
    Text,
    ScopedText,
    Holding(&'static str),
    LinkTo(&'static str),
}
use Entry::{Holding, LinkTo, ScopedText, Text};

type Layout = (&'static str, &'static [(&'static str, Entry)]);

const FOR_ALL: Layout = (
    "**`AGENTS.md`**, with `CLAUDE.md` and `GEMINI.md` as links to it",
    &[("AGENTS.md", Text), ("CLAUDE.md", LinkTo("AGENTS.md")), ("GEMINI.md", LinkTo("AGENTS.md"))],
);

const LAYOUTS: &[Layout] = &[
    ("**`AGENTS.md`** alone", &[("AGENTS.md", Text)]),
    ("**`CLAUDE.md`** alone", &[("CLAUDE.md", Text)]),
    ("**`.claude/CLAUDE.md`** alone", &[(".claude/CLAUDE.md", Text)]),
    (
        "**`AGENTS.md`**, and `@AGENTS.md` in `CLAUDE.md`",
        &[("AGENTS.md", Text), ("CLAUDE.md", Holding("@AGENTS.md\n"))],
    ),
    (
        "**`CLAUDE.md`**, and `@CLAUDE.md` in `AGENTS.md`",
        &[("CLAUDE.md", Text), ("AGENTS.md", Holding("@CLAUDE.md\n"))],
    ),
    ("**`docs/a.md`**, imported by `CLAUDE.md`", &[("docs/a.md", Text), ("CLAUDE.md", Holding("@docs/a.md\n"))]),
    ("**`.claude/rules/a.md`**", &[(".claude/rules/a.md", Text)]),
    ("**`.claude/rules/a.md`** with `paths`", &[(".claude/rules/a.md", ScopedText), ("src/a.ts", Holding(""))]),
    ("**`pkg/AGENTS.md`**, below another", &[("pkg/AGENTS.md", Text), ("AGENTS.md", Holding("Be brief.\n"))]),
    ("**`AGENTS.md`**, with `CLAUDE.md` as a link to it", &[("AGENTS.md", Text), ("CLAUDE.md", LinkTo("AGENTS.md"))]),
    FOR_ALL,
];

/// The names of the clients, and what each gets of the layout's first file.
fn who_gets((_, entries): Layout) -> [Vec<String>; 2] {
    let sandbox = Sandbox::new(&[]);
    for &(path, entry) in entries {
        match entry {
            Text => sandbox.write(path, prose(1_000)),
            ScopedText => sandbox.write(path, scoped("src/**", &prose(1_000))),
            Holding(text) => sandbox.write(path, text),
            LinkTo(target) => sandbox.link(path, target),
        }
    }
    let page = sandbox.run(&["report", "--all-clients", "--all"]).exits(0).stdout;
    let (_, table) = page.split_once("Who gets what").unwrap();
    ["FILE", entries[0].0].map(|first| {
        let line = table.lines().find(|line| line.split_whitespace().next() == Some(first)).unwrap();
        line.split_whitespace().skip(1).map(String::from).collect()
    })
}

#[test]
fn the_table_of_layouts_is_what_the_model_says() {
    let [clients, cells] = who_gets(FOR_ALL);
    assert!(cells.iter().all(|cell| cell == "launch"), "{cells:?}");
    let mut table = format!("| Layout | {} |\n|---|{}\n", clients.join(" | "), "---|".repeat(clients.len()));
    for &layout in LAYOUTS {
        let [_, cells] = who_gets(layout);
        table += &format!("| {} | {} |\n", layout.0, cells.join(" | "));
    }
    let page = std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/loading.md")).unwrap();
    assert!(page.replace("\r\n", "\n").contains(&table), "put this table in docs/loading.md:\n{table}");
}
