//! Random trees for OpenCode.

use serde_json::json;

use super::{Dice, join, route};
use crate::support::case::{Case, Content};

const FOLDERS: [&str; 6] = ["", "pkg", "pkg/my app", "pkg/my app/模块", "pkg-tests", "docs"];
const TEXTS: &[&str] =
    &["\n", "", "\r\nCRLF\r\n", "\n<!-- kept -->\n@docs/a.md\n", "\n规则 😀 <T>\n\n", "\n---\na: b\n---\n"];
const PATTERNS: &[&str] = &[
    "docs/a.md",
    "./docs/b.md",
    "a.md",
    "../a.md",
    "CLAUDE.md",
    "AGENTS.md",
    "pkg/my app/AGENTS.md",
    "docs",
    "docs/",
    "missing.md",
    "!docs/a.md",
    "~/own.md",
    "{root}/docs/b.md",
    "docs/*.md",
    "**/a.md",
    "pkg/**/AGENTS.md",
    "*/CLAUDE.md",
    "docs/{a,b}.md",
    "docs/[ab].m?",
    "docs/**",
];

pub fn tree(seed: u64) -> Case {
    let dice = &mut Dice::new(seed);
    let mut case = Case { name: format!("random/opencode-{seed}"), model: "opencode".into(), ..Case::default() };
    case.start = dice.pick(&[".", ".", FOLDERS[1], FOLDERS[1], FOLDERS[2]]).into();
    for path in ["docs/a.md", "docs/b.md", "docs/.hidden.md"] {
        case.files.insert(path.into(), path.into());
    }
    let mut places = vec![
        ("../AGENTS.md".to_owned(), 10),
        ("../home/own.md".into(), 20),
        ("../home/.claude/CLAUDE.md".into(), 20),
        ("../home/.config/opencode/AGENTS.md".into(), 15),
    ];
    for folder in FOLDERS {
        let names = [("AGENTS.md", 35), ("CLAUDE.md", 45), ("CONTEXT.md", 25), ("a.md", 25)];
        places.extend(names.map(|(name, percent)| (join(folder, name), percent)));
        case.files.insert(join(folder, "code.txt"), "code\n".into());
    }
    for (path, percent) in places {
        if dice.chance(percent) && !case.files.contains_key(&path) {
            case.files.insert(path.clone(), document(dice, &path));
        }
    }
    for folder in ["", ".opencode", "pkg", "pkg/.opencode", "../home/.config/opencode"] {
        for (name, comment) in [("opencode.json", ""), ("opencode.jsonc", "// A comment\n")] {
            if dice.chance(15) {
                let config = json!({ "instructions": dice.several(0, 3, |dice| dice.pick(PATTERNS)) });
                case.files.insert(join(folder, name), format!("{comment}{config}").into());
            }
        }
    }
    if dice.chance(10) {
        let variable = dice.pick(&["OPENCODE_DISABLE_CLAUDE_CODE_PROMPT", "OPENCODE_DISABLE_PROJECT_CONFIG"]);
        case.env.insert(variable.into(), "1".into());
    }
    case.touch = dice.several(0, 3, |dice| join(dice.pick(&FOLDERS), "code.txt"));
    case
}

fn document(dice: &mut Dice, path: &str) -> Content {
    match dice.between(0, 19) {
        0 | 1 => "".into(),
        2 | 3 => Content::Link { link: route(path, "docs/b.md") },
        4 => Content::Link { link: "nowhere.md".into() },
        5 => Content::from_pieces(dice.filler(60_000, str::len)),
        6 => format!("\u{feff}{path}").into(),
        _ => format!("{path}{}", dice.pick(TEXTS)).into(),
    }
}
