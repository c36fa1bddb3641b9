//! Random trees for Codex.

use super::{Dice, absolute, join, route};
use crate::codex::SYSTEM_VARIABLE;
use crate::support::case::{CODEX, Case, Content};

const CHAIN: [&str; 5] = ["..", "", "pkg", "pkg/my app", "pkg/my app/模块"];
const BUDGET_BYTES: usize = 32_768;
const TEXTS: &[&str] =
    &["\n", "", "\r\nCRLF\r\n", "\n\n<!-- kept -->\n@other.md\n", "\n规则 😀\n\n\n", "\n---\na: b\n---\n"];

pub fn tree(seed: u64) -> Case {
    let dice = &mut Dice::new(seed);
    let start = dice.pick(&[CHAIN[1], CHAIN[2], CHAIN[3], CHAIN[3], CHAIN[4], CHAIN[4]]);
    let mut case = Case { name: format!("random/codex-{seed}"), model: CODEX.into(), ..Case::default() };
    if !start.is_empty() {
        case.start = start.into();
    }
    let codex_home = if dice.chance(15) { "../home/moved" } else { "../home/.codex" };
    if !codex_home.ends_with(".codex") {
        case.env.insert("CODEX_HOME".into(), absolute(codex_home));
    }
    let budget = dice.pick(&[BUDGET_BYTES, BUDGET_BYTES, BUDGET_BYTES, 65_536, 1_000, 60]);
    case.files.insert(join(codex_home, "config.toml"), user_config(dice, budget, start).into());
    for (path, percent) in [("../etc/codex/config.toml", 20), ("../etc/codex/managed_config.toml", 10)] {
        if dice.chance(percent) {
            let budget = dice.pick(&[BUDGET_BYTES, 2_000, 45]);
            case.files.insert(path.into(), user_config(dice, budget, start).into());
            case.env.insert(SYSTEM_VARIABLE.into(), absolute("../etc/codex"));
        }
    }
    case.files.insert("docs/shared.md".into(), "Shared by links\n".into());

    for folder in CHAIN.into_iter().chain(["other", ".codex", codex_home]) {
        for (name, percent) in
            [("AGENTS.md", 65), ("AGENTS.override.md", 15), ("TEAM.md", 25), ("CLAUDE.md", 20), ("agents.md", 5)]
        {
            if dice.chance(percent) {
                let path = join(folder, name);
                case.files.insert(path.clone(), document(dice, &path, budget));
            }
        }
    }
    for folder in &CHAIN[1..] {
        if dice.chance(25) {
            let budget = dice.pick(&[0, 25, 500, 40_000]);
            case.files.insert(join(folder, ".codex/config.toml"), loading_keys(dice, budget).into());
        } else if !folder.is_empty() && dice.chance(10) {
            case.files.insert(join(folder, ".codex"), "".into());
        }
    }
    if dice.chance(25) {
        case.files.insert(join(dice.pick(&CHAIN), ".top"), "".into());
    }
    if dice.chance(40) {
        let folder = dice.pick(&CHAIN[2..4]);
        case.files.extend(nested_git(dice, folder).into_iter().map(|(path, text)| (path, text.into())));
    }
    case
}

/// The files that make `folder` another repository, the remains of one, a submodule or a linked worktree.
fn nested_git(dice: &mut Dice, folder: &str) -> Vec<(String, String)> {
    const HEAD: &str = "ref: refs/heads/main\n";
    let dot_git = join(folder, ".git");
    let pointer = |own: &str| (dot_git.clone(), format!("gitdir: {}\n", absolute(own)));
    match dice.between(0, 5) {
        0 => vec![(join(&dot_git, "HEAD"), HEAD.into())],
        1 => vec![(join(&dot_git, "description"), String::new())],
        2 => vec![pointer(".git/modules/m"), (".git/modules/m/HEAD".into(), HEAD.into())],
        _ => {
            let registered = if dice.chance(80) { &dot_git } else { "moved/.git" };
            vec![
                pointer(".git/worktrees/w"),
                (".git/worktrees/w/HEAD".into(), HEAD.into()),
                (".git/worktrees/w/commondir".into(), "../..\n".into()),
                (".git/worktrees/w/gitdir".into(), absolute(registered) + "\n"),
            ]
        }
    }
}

fn document(dice: &mut Dice, path: &str, budget: usize) -> Content {
    // A cut may leave one byte, and even that should say which file it is from.
    let mark = char::from(b'A' + (path.bytes().map(usize::from).sum::<usize>() % 26) as u8);
    let head = format!("{}{mark} in {path}{}", dice.pick(&["", "", "", "", "\u{feff}", "\n "]), dice.pick(TEXTS));
    match dice.between(0, 19) {
        0 => dice.pick(&["", " \n"]).into(),
        1 => Content::Link { link: route(path, dice.pick(&["docs/shared.md", "docs/gone.md"])) },
        2 => Content::from_bytes(&[head.as_bytes(), b"caf\xe9"].concat()),
        3..10 => {
            let share = budget / dice.between(1, 3);
            let size = dice.around(share).saturating_sub(head.len());
            Content::from_pieces([(head, 1)].into_iter().chain(dice.filler(size, str::len)))
        }
        _ => head.into(),
    }
}

fn loading_keys(dice: &mut Dice, budget: usize) -> String {
    let mut config = String::new();
    if budget != BUDGET_BYTES {
        config += &format!("project_doc_max_bytes = {budget}\n");
    }
    if dice.chance(40) {
        let names = dice.pick(&[r#""TEAM.md""#, r#""CLAUDE.md", "TEAM.md""#, r#""", " TEAM.md ", "CLAUDE.md""#]);
        config += &format!("project_doc_fallback_filenames = [{names}]\n");
    }
    config
}

fn user_config(dice: &mut Dice, budget: usize, start: &str) -> String {
    let mut config = loading_keys(dice, budget);
    if dice.chance(20) {
        config += &format!("project_root_markers = [{}]\n", dice.pick(&["", r#"".top""#, r#"".top", ".git""#]));
    }
    let below_root = CHAIN[3..].contains(&start).then(|| (absolute(start), 15));
    for (folder, percent) in [("{root}".into(), 50), (absolute(CHAIN[2]), 15)].into_iter().chain(below_root) {
        if dice.chance(percent) {
            let level = if dice.chance(85) { "trusted" } else { "untrusted" };
            config += &format!("[projects.\"{folder}\"]\ntrust_level = \"{level}\"\n");
        }
    }
    config
}
