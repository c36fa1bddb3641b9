//! Random trees for Claude Code.

use serde_json::json;

use super::{Dice, join, markdown, packed, route, scope, settings, worktree};
use crate::support::case::{Case, Content};
use crate::support::load::units;

/// Each is a line of descent, so that one touch crosses several folders.
const BRANCHES: &[&[&str]] = &[
    &["src", "src/api", "src/api/v2"],
    &["src", "src/gen"],
    &["packages", "packages/web", "packages/web/src"],
    &["app", "app/[id]"],
    &["my docs"],
    &["文档", "文档/api"],
    &[".github"],
    &[".claude/worktrees", ".claude/worktrees/w", ".claude/worktrees/w/src"],
];
const SOURCE_NAMES: &[&str] = &["main.ts", "view.tsx", "lib.rs", "x.txt", "Makefile", ".env.sample"];
const IMPORT_NAMES: &[&str] = &[
    "a.md",
    "b.md",
    "guide.md",
    "style.md",
    "my_notes_v2.md",
    "two words.md",
    "规则.md",
    "UP.MD",
    "README",
    "data.json",
    "notes.txt",
    "page.mdx",
];
const RULE_NAMES: &[&str] = &["a.md", "b.md", "c.md", "deep/d.md", ".hidden.md", "测试.md"];
const LOOK_ALIKES: &[&str] =
    &["claude.md", ".claude/CLAUDE.local.md", ".claude/rules/r.mdc", ".claude/rules/R.MD", "AGENTS.override.md"];

const PACKED_EVERY: u64 = 25;
const AGENTS_PREVIEW_CHARS: usize = 100_000;
/// With much more at launch, a small window is full and the client sends nothing.
const MOST_FILLER_CHARS: usize = 450_000;
const SKIP_BYTES: usize = 4 << 20;
const MEMORY_LINES: usize = 200;
const MEMORY_CHARS: usize = 25_000;

pub fn tree(seed: u64) -> Case {
    let mut dice = Dice::new(seed);
    let name = format!("random/claude-{seed}");
    if seed.is_multiple_of(PACKED_EVERY) {
        return Case { name, ..packed::tree(&mut dice) };
    }
    let (model, cap) = settings::model(&mut dice);
    let mut folders = vec![""];
    folders.extend(dice.several(1, 2, |dice| dice.pick(BRANCHES)).concat());
    folders.sort_unstable();
    folders.dedup();
    let has_worktree = dice.chance(25);
    let start = if dice.chance(if has_worktree { 70 } else { 25 }) { dice.pick(&folders) } else { "" };
    // Most people's projects lie below their HOME.
    let home = if dice.chance(20) { ".." } else { "../home" };
    let config = if dice.chance(8) { "../home/config".into() } else { join(home, ".claude") };
    let has_single_rules = dice.chance(60);
    let mut case = Case { name, model: model.into(), ..Case::default() };
    case.env.extend((home == "..").then(|| ("HOME".into(), "{base}".into())));

    let (sources, documents) = (Vec::new(), Vec::new());
    let mut tree = Tree { dice, case, cap, room: MOST_FILLER_CHARS, folders, start, home, config, sources, documents };
    tree.add_sources();
    tree.place_documents(if has_single_rules { 1 } else { 4 });
    tree.write_documents();
    // Where a long chain stops depends on which rule reaches it first, and a folder's rules have no defined order.
    if has_single_rules {
        tree.add_import_chain();
    } else {
        tree.add_linked_folder();
    }
    tree.add_memory();
    tree.add_settings();
    if has_worktree {
        tree.add_worktree();
    }
    tree.choose_session();
    tree.add_folders_to_session();
    tree.case
}

struct Tree {
    dice: Dice,
    case: Case,
    cap: usize,
    /// How much filler the tree may still take.
    room: usize,
    folders: Vec<&'static str>,
    start: &'static str,
    home: &'static str,
    /// The user's configuration folder.
    config: String,
    /// Ordinary files, for the model to read.
    sources: Vec<String>,
    /// Instruction files, and files for them to import.
    documents: Vec<String>,
}

impl Tree {
    fn add_sources(&mut self) {
        for folder in &self.folders {
            let path = join(folder, self.dice.pick(SOURCE_NAMES));
            self.case.files.insert(path.clone(), "x\n".into());
            self.sources.push(path);
        }
    }

    fn place_documents(&mut self, most_rules: usize) {
        let favours_agents = self.dice.chance(35);
        let (claude, agents) = if favours_agents { (6, 75) } else { (55, 12) };
        let mut folders = self.folders.clone();
        folders.extend(self.dice.chance(15).then_some(".."));
        for folder in folders {
            let mut names: Vec<String> = Vec::new();
            for (name, percent) in [
                ("CLAUDE.md", claude),
                (".claude/CLAUDE.md", claude / 3),
                ("CLAUDE.local.md", claude / 3),
                ("AGENTS.md", agents),
                (".claude/AGENTS.md", agents / 5),
                (self.dice.pick(LOOK_ALIKES), 8),
                (self.dice.pick(IMPORT_NAMES), 70),
                (self.dice.pick(IMPORT_NAMES), 30),
            ] {
                names.extend(self.dice.chance(percent).then(|| name.into()));
            }
            if self.dice.chance(if folder.is_empty() { 75 } else { 25 }) {
                names.extend(self.dice.several(1, most_rules, |dice| join(".claude/rules", dice.pick(RULE_NAMES))));
            }
            self.documents.extend(names.iter().map(|name| join(folder, name)));
        }
        if self.dice.chance(30) {
            let names = ["CLAUDE.md", "mine.md", "rules/u.md", "rules/v.md"];
            let names = self.dice.several(1, 3, |dice| dice.pick(&names[..names.len().min(2 + most_rules)]));
            self.documents.extend(names.iter().map(|name| join(&self.config, name)));
        }
        self.documents.extend(self.dice.chance(12).then(|| "../outside.md".into()));
        self.documents.push("docs/shared.md".into());
        self.documents.sort();
        self.documents.dedup();
    }

    fn write_documents(&mut self) {
        for path in self.documents.clone() {
            let content = match self.dice.between(0, 99) {
                0..6 => Content::Link { link: route(&path, &self.dice.pick(&self.documents)) },
                6 => Content::Link { link: "gone.md".into() },
                7..10 => self.dice.pick(&["", " \n", "<!-- only -->\n", "---\na: b\n---\n"]).into(),
                10..13 => "The same text\n".into(),
                13 => Content::from_bytes(self.dice.pick(&[b"caf\xe9 @a.md\n".as_slice(), b"\xff\xfeh\0i\0\n\0"])),
                _ => self.document(&path),
            };
            self.case.files.insert(path, content);
        }
    }

    fn document(&mut self, path: &str) -> Content {
        let dice = &mut self.dice;
        let mut head = String::from(if dice.chance(6) { "\u{feff}" } else { "" });
        if dice.chance(if path.contains("rules/") { 70 } else { 10 }) {
            let owner = path.split_once(".claude/").map_or("", |(owner, _)| owner);
            let near: Vec<&str> = self.sources.iter().map(|file| file.strip_prefix(owner).unwrap_or(file)).collect();
            head += &scope::frontmatter(dice, &near);
        }
        let mut body = markdown::body(dice, path, &self.documents);
        if dice.chance(10) {
            (head, body) = (head.replace('\n', "\r\n"), body.replace('\n', "\r\n"));
        }

        let is_agents = path.ends_with("AGENTS.md");
        let may_load_on_demand = path.contains("rules/") || path.contains("/CLAUDE");
        let filler = if dice.chance(if is_agents || may_load_on_demand { 30 } else { 12 }) {
            let limit = if is_agents { dice.pick(&[AGENTS_PREVIEW_CHARS, 90_000]) } else { self.cap };
            // Trimming and dropped comments pull a file back under its limit, so half aim past it.
            let excess = dice.pick(&[0, 0, 100, 5_000]);
            let size = dice.around(limit + excess).saturating_sub(units(&body)).min(self.room);
            self.room -= size;
            dice.filler(size, units)
        } else if dice.chance(1) {
            // Always past the limit: a file just under it would fill the window, and end the session.
            dice.filler(SKIP_BYTES, str::len)
        } else {
            Vec::new()
        };
        Content::from_pieces([(head + &body, 1)].into_iter().chain(filler))
    }

    /// A line of imports about as long as the client follows, which may close into a cycle.
    fn add_import_chain(&mut self) {
        let first = self.dice.pick(&self.documents);
        let folder = self.dice.pick(&self.folders);
        let Some(Content::Text(text)) = self.case.files.get_mut(&first).filter(|_| self.dice.chance(80)) else {
            return;
        };
        *text += &format!("\n\n@{}\n", route(&first, &join(folder, "hop1.md")));
        let hops = self.dice.between(3, 6);
        for hop in 1..=hops {
            let path = join(folder, &format!("hop{hop}.md"));
            let next =
                if hop < hops { format!("hop{}.md", hop + 1) } else { route(&path, &self.dice.pick(&self.documents)) };
            self.case.files.insert(path, format!("Hop {hop} @{next}\n").into());
        }
    }

    fn add_linked_folder(&mut self) {
        if self.dice.chance(25) {
            let link = join(self.dice.pick(&self.folders), ".claude/rules/linked");
            let target = self.dice.pick(&["docs", "../team"]);
            let rule = join(target, "linked-rule.md");
            let content = self.document(&format!("{link}/linked-rule.md"));
            self.case.files.insert(rule, content);
            self.case.files.insert(link.clone(), Content::Link { link: route(&link, target) });
        }
    }

    fn add_memory(&mut self) {
        let dice = &mut self.dice;
        if !dice.chance(25) {
            return;
        }
        let head =
            dice.pick(&["# Memory\n", "# Memory\n", "\n\n", "---\na: b\n---\n", "<!-- c -->\n\n", "@a.md\n", ""]);
        let entries = match dice.between(0, 4) {
            0 => vec![("- [Build](build.md): use make\n".into(), 3)],
            1 | 2 => vec![(dice.pick(&["- entry\n", "- 条目\r\n", "> quoted\n"]).into(), dice.around(MEMORY_LINES))],
            3 => vec![(format!("- {}\n", "long ".repeat(40)), dice.around(MEMORY_CHARS / 203))],
            _ => {
                let size = dice.around(MEMORY_CHARS);
                dice.filler(size, units)
            }
        };
        let content = Content::from_pieces([(head.into(), 1)].into_iter().chain(entries));
        self.case.files.insert(join(&self.config, "projects/{root-slug}/memory/MEMORY.md"), content);
    }

    fn add_settings(&mut self) {
        for (path, percent) in [
            (join(self.start, ".claude/settings.json"), 25),
            (join(self.start, ".claude/settings.local.json"), 8),
            (self.dice.pick(&[".claude/settings.json", ".claude/settings.local.json"]).into(), 8),
            (join(&self.config, "settings.json"), 18),
        ] {
            if self.dice.chance(percent) {
                self.case.files.insert(path, settings::file(&mut self.dice, &self.documents).into());
            }
        }
        if self.dice.chance(12) {
            self.case.env.extend(settings::switches(&mut self.dice));
        }
        self.case.env.extend(settings::provider(&mut self.dice));
        let is_moved = !self.config.ends_with(".claude");
        if is_moved {
            self.case.env.insert("CLAUDE_CONFIG_DIR".into(), super::absolute(&self.config));
        }
        if self.dice.chance(10) {
            let state = json!({ "projects": { "{root}": { "hasClaudeMdExternalIncludesApproved": true } } });
            let folder = if is_moved { &self.config } else { self.home };
            self.case.files.insert(join(folder, ".claude.json"), state.to_string().into());
        }
    }

    /// Makes the start folder, or one above it, a linked worktree.
    fn add_worktree(&mut self) {
        let holds_start = |folder: &&str| join(self.start, "").starts_with(&join(folder, ""));
        let tops: Vec<&str> = self.folders.iter().copied().filter(holds_start).collect();
        let top = if self.dice.chance(50) { self.start } else { self.dice.pick(&tops) };
        let main = if top.is_empty() { self.dice.pick(&["..", "../main"]) } else { "" };
        self.case.files.extend(worktree::files(&mut self.dice, main, top));
        for owner in [main, top] {
            if self.dice.chance(50) {
                let content = settings::file(&mut self.dice, &self.documents);
                self.case.files.insert(join(owner, ".claude/settings.local.json"), content.into());
            }
        }
    }

    /// Gives some folders to `--add-dir`, which lets the model read a file in each.
    fn add_folders_to_session(&mut self) {
        if !self.dice.chance(15) {
            return;
        }
        for _ in 0..self.dice.between(1, 2) {
            let source = self.dice.pick(&self.sources);
            let folder = super::folder_of(&source);
            self.case.add_dirs.push(if folder.is_empty() { ".".into() } else { folder.into() });
            self.case.touch.push(source);
        }
        if self.dice.chance(80) {
            self.case.env.insert("CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD".into(), "1".into());
        }
    }

    /// Touches stay in the start folder and on small files, because the client refuses other reads.
    fn choose_session(&mut self) {
        let within = |path: &&String| path.starts_with(&join(self.start, "")) && !path.starts_with("../");
        let is_small = |path: &&String| matches!(&self.case.files[*path], Content::Text(text) if text.len() < 10_000);
        let sources: Vec<&String> = self.sources.iter().filter(within).collect();
        let documents: Vec<&String> = self.documents.iter().filter(within).filter(is_small).collect();
        self.case.touch = self.dice.several(1, 4, |dice| {
            let files = if !documents.is_empty() && dice.chance(20) { &documents } else { &sources };
            dice.pick(files).clone()
        });
        if !self.start.is_empty() {
            self.case.start = self.start.into();
        }
    }
}
