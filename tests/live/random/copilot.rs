//! Random trees for Copilot CLI.

use super::{Dice, absolute, join, route};
use crate::support::case::{COPILOT, Case, Content};

const FOLDERS: [&str; 6] = ["", "pkg", "pkg/my app", "pkg/my app/模块", "src", "src/deep"];
const NAMES: [(&str, usize); 7] = [
    (".github/copilot-instructions.md", 35),
    ("AGENTS.md", 45),
    ("CLAUDE.md", 35),
    (".claude/CLAUDE.md", 20),
    ("GEMINI.md", 15),
    ("agents.md", 5),
    ("CLAUDE.local.md", 5),
];
const RULES: [&str; 6] = [
    ".github/instructions/a.instructions.md",
    ".github/instructions/B/c.instructions.md",
    ".github/instructions/plain.md",
    ".claude/rules/a.md",
    ".claude/rules/a/b.md",
    ".claude/rules/.hidden.md",
];
const SHARED: [&str; 5] = ["docs/a.md", "docs/b.txt", "pkg/c.md", "src/deep/d.md", "../outside.md"];
const TEXTS: &[&str] = &["\n", "", "\r\nCRLF\r\n", "\nVec<T> && \"q\" 'r'\n", "\n规则 😀\n\n\n", "\n<!-- kept -->\n"];
const MENTIONS: &[&str] = &[
    "@P\n",
    "@P\n",
    "See @P.\n",
    "(@P), \"@P\"\r\n",
    "`@P`\n",
    "`` ` `` @P\n",
    "` @P\n",
    "```\n@P\n```\n",
    "  ~~~\n```\n@P\n~~~\n",
    "<!-- @P -->\n",
    "    @P\n",
    "me@P\n",
    "**@P**\n",
    "@P#top\n",
    "见@P\n",
    "@types/node @sam @P\n",
];
const PATTERNS: &[&str] = &[
    "**",
    "**/*",
    "*",
    "*.ts",
    "**/*.ts",
    "src/**",
    "src/**/*",
    "/src/**",
    "./src/**",
    "src",
    "src/",
    "src/*",
    "**/*.{ts,py}",
    "{src,pkg}/**",
    "!*.ts",
    "pkg/my app/**",
    "**/deep/**",
    "[xy].py",
    "?.ts",
    "**/*.TS",
    "deep/**",
];

pub fn tree(seed: u64) -> Case {
    let dice = &mut Dice::new(seed);
    let mut case = Case { name: format!("random/copilot-{seed}"), model: COPILOT.into(), ..Case::default() };
    case.start = dice.pick(&[".", ".", ".", FOLDERS[1], FOLDERS[2], FOLDERS[3]]).into();
    let home = if dice.chance(10) { "../home/moved" } else { "../home/.copilot" };
    if !home.ends_with(".copilot") {
        case.env.insert("COPILOT_HOME".into(), absolute(home));
    }
    let in_folders = |name: &'static str| FOLDERS.map(|folder| join(folder, name));
    let named = NAMES.into_iter().flat_map(|(name, percent)| in_folders(name).map(|path| (path, percent)));
    for (path, percent) in named.chain([(join(home, "copilot-instructions.md"), 20)]) {
        if dice.chance(percent) {
            let content = match dice.between(0, 19) {
                0 => dice.pick(&["", " \n"]).into(),
                1 | 2 => Content::Link { link: route(&path, dice.pick(&["docs/a.md", "pkg/c.md", "docs/gone.md"])) },
                3 | 4 => "A copy\n".into(),
                _ => document(dice, &path).into(),
            };
            case.files.insert(path, content);
        }
    }
    for path in SHARED {
        case.files.insert(path.into(), document(dice, path).into());
    }
    for path in RULES.into_iter().flat_map(in_folders).chain([join(home, "instructions/u.instructions.md")]) {
        if dice.chance(20) {
            case.files.insert(path.clone(), (frontmatter(dice) + &document(dice, &path)).into());
        }
    }
    case.touch = dice.several(0, 4, |dice| join(dice.pick(&FOLDERS), dice.pick(&["x.ts", "y.py", "z.txt"])));
    case.files.extend(case.touch.iter().map(|path| (path.clone(), "code\n".into())));
    case
}

fn document(dice: &mut Dice, path: &str) -> String {
    let mentions = dice.several(0, 2, |dice| {
        let target = if dice.chance(20) { dice.pick(&["AGENTS.md", "CLAUDE.md"]) } else { dice.pick(&SHARED) };
        let written = if dice.chance(85) { route(path, target) } else { target.into() };
        dice.pick(MENTIONS).replace('P', &written)
    });
    format!("{}In {path}\n{}{}", dice.pick(&["", "", "", "\u{feff}", "\n "]), mentions.concat(), dice.pick(TEXTS))
}

fn frontmatter(dice: &mut Dice) -> String {
    if dice.chance(20) {
        return String::new();
    }
    let patterns = dice.several(1, 2, |dice| dice.pick(PATTERNS));
    let value = match dice.between(0, 4) {
        0 => format!(" {patterns:?}"),
        1 => patterns.iter().map(|pattern| format!("\n  - {pattern:?}")).collect(),
        2 => format!(" {}", patterns.join(", ")),
        _ => format!(" {:?}", patterns.join(",")),
    };
    let key = dice.pick(&["applyTo", "applyTo", "applyTo", "paths", "paths", "globs"]);
    let other =
        dice.pick(&["", "", "", "", "description: Some\n", "description: a: b\n", "excludeAgent: cloud-agent\n"]);
    let text = format!("{}---\n{other}{key}:{value}\n---\n", dice.pick(&["", "", "", "", "", "", "\n", "\u{feff}"]));
    if dice.chance(10) { text.replace('\n', "\r\n") } else { text }
}
