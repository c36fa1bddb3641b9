//! Random trees for Gemini CLI.

use serde_json::json;

use super::{Dice, absolute, join, route};
use crate::support::case::{Case, Content, GEMINI};

const FOLDERS: [&str; 5] = ["", "Apps", "Apps/my app", "pkg", "pkg/模块"];
const IMPORTED: [&str; 5] = ["docs/a.md", "docs/b.txt", "pkg/c.md", "AGENTS.md", "../outside.md"];
const USER_FOLDER: &str = "../home/.gemini";
#[rustfmt::skip]
const WORDS: &[&str] = &[
    "text", "规则 😀", "@types/node", "@alice,", "@/components", "@docs", "@docs/a.md/x", "@~/a.md", "@1st", "a@b.md", "`",
    "``", "```", "`code`", "~~~", "<!--", "-->", "(@docs/a.md)", "@https://a.example/b", "@.", "\u{a0}@docs/a.md",
];

pub fn tree(seed: u64) -> Case {
    let dice = &mut Dice::new(seed);
    let mut case = Case { name: format!("random/gemini-{seed}"), model: GEMINI.into(), ..Case::default() };
    let start = if dice.chance(55) { "" } else { dice.pick(&FOLDERS) };
    if !start.is_empty() {
        case.start = start.into();
    }
    for path in IMPORTED {
        case.files.insert(path.into(), text(dice, path).into());
    }
    for folder in FOLDERS.into_iter().chain(["..", USER_FOLDER]) {
        for (name, percent) in [("GEMINI.md", 65), ("AGENTS.md", 30), ("notes/TEAM.md", 20)] {
            let path = join(folder, name);
            if dice.chance(percent) && !case.files.contains_key(&path) {
                case.files.insert(path.clone(), document(dice, &path));
            }
        }
    }
    for folder in FOLDERS.map(|folder| join(folder, ".gemini")).into_iter().chain([USER_FOLDER.into()]) {
        if dice.chance(30) {
            case.files.insert(join(&folder, "settings.json"), settings(dice).into());
        }
    }
    if dice.chance(12) {
        case.files.insert(join(dice.pick(&FOLDERS[1..]), ".git/HEAD"), "ref: refs/heads/main\n".into());
    }
    if dice.chance(25) {
        let name = dice.pick(&[".gitignore", ".geminiignore"]);
        case.files.insert(join(dice.pick(&FOLDERS), name), dice.pick(&["*.txt\n", "pkg/\n", "/read.txt\n"]).into());
    }
    for folder in dice.several(1, 3, |dice| dice.pick(&FOLDERS)) {
        let path = join(folder, "read.txt");
        if !case.touch.contains(&path) {
            case.files.insert(path.clone(), source_file(dice));
            case.touch.push(path);
        }
    }
    case
}

fn text(dice: &mut Dice, path: &str) -> String {
    let words = dice.several(0, 5, |dice| {
        let word = match dice.between(0, 9) {
            0..3 => format!("@{}{}", route(path, dice.pick(&IMPORTED)), dice.pick(&["", "", "", "", "."])),
            3 => format!("@{}", absolute(dice.pick(&IMPORTED))),
            _ => dice.pick(WORDS).to_owned(),
        };
        word + dice.pick(&[" ", "\n", "\r\n", "\t", "\n\n"])
    });
    format!("{}{}in {path}{}", dice.pick(&["", "", "\u{feff}", "\n "]), words.concat(), dice.pick(&["", "\n"]))
}

fn document(dice: &mut Dice, path: &str) -> Content {
    match dice.between(0, 19) {
        0 => dice.pick(&["", " \n"]).into(),
        1..4 => Content::Link { link: route(path, dice.pick(&["docs/a.md", "AGENTS.md", "docs/gone.md"])) },
        4..8 => {
            let size = dice.between(20_000, 70_000);
            Content::from_pieces([(text(dice, path) + "\n", 1)].into_iter().chain(dice.filler(size, str::len)))
        }
        _ => text(dice, path).into(),
    }
}

fn source_file(dice: &mut Dice) -> Content {
    let size = if dice.chance(50) { 100 } else { dice.between(10_000, 90_000) };
    // An odd length could make the client cut a line inside a surrogate pair, which the scripted API cannot parse.
    Content::from_pieces(dice.filler(size / 4 * 4, str::len))
}

fn settings(dice: &mut Dice) -> String {
    let names =
        dice.pick(&[json!("AGENTS.md"), json!(["notes/TEAM.md", " AGENTS.md"]), json!(["GEMINI.md", "AGENTS.md"])]);
    let settings = match dice.between(0, 9) {
        0 => json!({ "contextFileName": names }),
        1 => json!({ "context": { "importFormat": "flat" } }),
        2 => json!({ "context": { "importFormat": "flat", "fileName": names } }),
        _ => json!({ "context": { "fileName": names } }),
    };
    settings.to_string()
}
