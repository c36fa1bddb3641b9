//! What must hold for any input at all. The targets in tests/.fuzz call these, and `cargo test` runs each on a few.
//!
//! `bash .ci/fuzz` runs the targets, starting from the inputs in tests/seeds.

mod editor;
mod hook_files;
mod project;

use std::path::Path;

pub use self::editor::lsp;
pub use self::hook_files::hooks;
use self::project::{CAP, Empty, FILES, files, named_files};
use crate::clients::claude::settings::Exclude;
use crate::clients::claude::{ClaudeText, Scope};
use crate::config::Config;
use crate::document::{Document, Documents};
use crate::edit::split;
use crate::engine::{Selection, Site, Standing};
use crate::lint::baseline::{Baseline, Stored};
use crate::model::{Limit, Moment, Reach, Request, Scenario, StartAt, Survey};
use crate::render::context::Context;
use crate::render::here::Here;
use crate::render::report::Report;
use crate::render::terminal::Terminal;
use crate::render::{check::Check, diagnostic, html, sarif, show::Show};
use crate::text::{Chars, fold_case};
use crate::tree::{Overlay, Tree};

const TERMINAL: Terminal = Terminal { width: 60, has_colour: false };

/// Frontmatter, comments and imports: the text always maps back to the source.
pub fn document(bytes: &[u8]) {
    let document = Document::new(bytes.to_vec());
    let source = document.source.text();
    let mut previous = None;
    for (at, c) in document.text().char_indices() {
        let offset = document.source_offset(at);
        let there = source[offset..].chars().next().unwrap();
        assert!(there == c || (c, there) == ('\n', '\r'));
        assert!(previous.replace(offset) < Some(offset));
    }
    for mention in document.mentions(|_| true) {
        assert!(source[mention.span.clone()].starts_with('@'));
        mention.path(source, true);
        mention.stands_alone(&document.source);
    }
    assert!(
        document
            .comments()
            .iter()
            .all(|span| source[span.clone()].starts_with("<!--") && span.len() >= "<!---->".len())
    );
    assert!(document.headings().iter().all(|heading| source.get(heading.span.clone()).is_some()));
}

/// `paths` and `claudeMdExcludes`: what matches holds the texts that the search relies on.
pub fn scope(input: &str) {
    let (patterns, file) = input.split_once('\n').unwrap_or((input, "src/a.ts"));
    Exclude::trial(patterns.into()).matches(Path::new(file));
    let Some(scope) = Scope::new(&[patterns.into()]) else { return };
    let folded = fold_case(file);
    let names: Vec<&str> = folded.split('/').collect();
    let mut is_named = false;
    for pattern in scope.patterns() {
        for depth in (1..=names.len()).filter(|&depth| pattern.matches(&names[..depth], depth < names.len())) {
            assert!(pattern.clues().iter().all(|clue| names[..depth].iter().any(|name| clue.holds_for(name))));
            is_named = true;
        }
    }
    assert!(is_named || scope.matching(file).is_none());
}

/// The config and the baseline: each either opens or gives an error that can be drawn.
pub fn config(text: &str) {
    let path = Path::new("file.toml");
    let baseline = Stored::parse(path, text.as_bytes()).map(|stored| stored.baseline);
    if let Ok(baseline) = &baseline {
        assert_eq!(&Baseline::parse(path, baseline.to_toml().as_bytes()).unwrap(), baseline);
    }
    for error in [baseline.err(), Config::parse(path, text, &[]).err()].iter().flatten() {
        let drawn = diagnostic::error(TERMINAL, error, |_| "file.toml".into());
        assert!(is_only_text(&drawn));
    }
}

/// The cut, every rule and the diagnostics, on a small project.
pub fn check(input: &[u8]) {
    with_site(&files(&Empty::default(), input), &check_and_report);
}

/// The same for every client's configs, skills, subagents, hooks and imports, and then a session of each client.
pub fn clients(input: &[u8]) {
    with_site(&named_files(&Empty::default(), input), &|site| {
        check_and_report(site);
        play_sessions(site);
    });
}

fn with_site(tree: &dyn Tree, work: &dyn Fn(Site)) {
    let config = project::config();
    let selection = Selection::of(&config);
    work(Site { tree, config: &config, selection: &selection, documents: &Documents::default(), removals: &[] });
}

fn is_only_text(output: &str) -> bool {
    !output.contains(|c: char| c.is_control() && c != '\n')
}

fn check_and_report(site: Site) {
    // The project may be past a limit.
    let Ok(project) = site.project() else { return };
    let survey = Survey::new(&project);
    let here = Here::new(&survey, &project.root, site.missed_on_linux(&survey));
    for (id, _) in project.files() {
        for delivery in survey.arrivals(id).filter(|delivery| delivery.limit == Limit::Cap) {
            let fate = delivery.fate(&project.profiles[0]);
            assert!(fate.loaded <= Chars(CAP) && fate.cut.is_some() == (fate.whole > Chars(CAP)));
        }
        Show::new(&survey, site.tree, id, &project.profiles, &here, true).human(TERMINAL);
    }
    let standing = Standing { findings: site.findings(&survey, &[]), news: None, files: 1, baselined: 0 };
    let check = Check::new(&project, &standing).verbose(true);
    assert!(is_only_text(&check.human(TERMINAL)));
    sarif::log(&check, |path| project.display(path));

    let report = Report::new(&survey, site.tree, &project.profiles, &here, &|_| true);
    let page = html::page(&report, &survey, &html::Extent { paths: Vec::new(), is_complete: true });
    // One script draws, and at most one more holds its data.
    assert!(page.matches("<script").count() <= 2 && !page.contains("<!--"));
}

/// The seed has a file, a skill and a subagent of these names.
fn play_sessions(site: Site) {
    let start = site.tree.root();
    let touched = [start.join("a/x.ts")];
    let request = Request { reach: Reach::Session { start, touched: &touched }, ..site.request() };
    let Ok(project) = site.project_for(&request) else { return };
    let moments = vec![Moment::Touch(&touched[0]), Moment::Invoke("s"), Moment::Invoke("c"), Moment::Compact];
    for (profile, subagent) in project.profiles.iter().map(|it| (it, None)).chain([(&project.profiles[0], Some("a"))]) {
        let (start, moments) = (StartAt::Folder(start), moments.clone());
        let scenario = Scenario { start, with_personal: true, subagent, moments, is_each_alone: false };
        if let Ok(context) = Context::play(&project, &scenario, profile) {
            assert!(is_only_text(&context.human(TERMINAL)));
            context.text(true);
        }
    }
}

/// `split`: a plan keeps every letter, and leaves nothing cut.
pub fn split(input: &[u8]) {
    let (base, config) = (Empty::default(), project::config());
    let (tree, selection) = (files(&base, input), Selection::of(&config));
    for (name, original) in FILES.iter().zip(input.split(|&byte| byte == 0)).take(3) {
        let site = Site {
            tree: &tree,
            config: &config,
            selection: &selection,
            documents: &Documents::default(),
            removals: &[],
        };
        let Ok(plan) = split::plan(site, &tree.root().join(name), split::Request::default()) else {
            continue;
        };
        if plan.changes.is_empty() {
            continue;
        }
        let written = plan.changes.iter().map(|change| (change.path.clone(), change.after.clone().into_bytes()));
        let after = Site { tree: &Overlay::new(&tree, written.collect()), ..site }.project().unwrap();
        let (survey, profiles) = (Survey::new(&after), &after.profiles);
        let mut kept = Vec::new();
        for part in &plan.parts {
            let id = after.file_at(&part.path).unwrap();
            assert!(!survey.fate(id, &profiles[0]).loses_text());
            kept.extend_from_slice(after[id].document().unwrap().bytes());
        }
        // Links and imports are respelled, but only in what leads to the name.
        if !original.iter().any(|byte| b"@](<".contains(byte)) {
            let mut rest = kept.iter();
            assert!(
                original.iter().filter(|byte| byte.is_ascii_alphabetic()).all(|letter| rest.any(|byte| byte == letter))
            );
        }
    }
}

#[test]
fn each_target_holds_on_the_starts_of_a_small_project() {
    let long = "## Part\r\n\r\nSome words here.\n\n".repeat(20);
    let input = format!("@b.md <!-- c -->\n\n{long}\0---\npaths: a/**\n---\n{long}\0{long}\0@a/c.json\0é\0{{\0{{}}");
    for text in input.char_indices().step_by(97).map(|(at, _)| &input[..at]).chain([input.as_str()]) {
        [document, check, split].iter().for_each(|target| target(text.as_bytes()));
        [scope, config].iter().for_each(|target| target(text));
    }
}

#[test]
fn each_target_holds_on_its_seeds_with_any_part_cut_out() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut damaged = |seed: &str| {
        let start = random.usize(..seed.len());
        let end = seed.len().min(start + random.usize(..20));
        [&seed.as_bytes()[..start], &seed.as_bytes()[end..]].concat()
    };
    for _ in 0..10 {
        clients(&damaged(include_str!("../../tests/seeds/clients.txt")));
    }
    for _ in 0..50 {
        config(&String::from_utf8_lossy(&damaged(include_str!("../../tests/seeds/baseline.txt"))));
        for seed in [
            include_str!("../../tests/seeds/shell.txt"),
            include_str!("../../tests/seeds/yaml.txt"),
            include_str!("../../tests/seeds/settings.txt"),
        ] {
            hooks(&String::from_utf8_lossy(&damaged(seed)));
        }
    }
}
