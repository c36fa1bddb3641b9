//! `over-budget`.

use crate::rules::fires;
use crate::sandbox::{Sandbox, scoped, text};

#[test]
fn over_budget() {
    let config = "[budgets]\nlaunch = { chars = 100 }\ntouch = { chars = 150 }\nfiles = [{ paths = ['**/CLAUDE.md'], lines = 2, bytes = 200 }]";
    let sandbox = Sandbox::new(&[
        ("loadlint.toml", config),
        ("CLAUDE.md", &format!("<!-- free -->\n{}\n", "a".repeat(100))),
        ("api/CLAUDE.md", &"b".repeat(100)),
        (".claude/rules/ts.md", &scoped("*.ts", &"c".repeat(50))),
        ("api/a.ts", ""),
        ("api/b.test.ts", ""),
    ]);
    assert_eq!(sandbox.findings(&[]), [""; 0]);
    sandbox.write("CLAUDE.md", format!("a\nb\n{}\n", "中".repeat(97)));
    sandbox.write(".claude/rules/tests.md", scoped("*.test.ts", "d"));
    let root = "error over-budget CLAUDE.md:1";
    fires("over-budget", &sandbox, &[root, root, root, "error over-budget api/CLAUDE.md:1"]);
}

/// The search for the worst file prunes by bounds. Asking `context` about every file is the slow, plain answer.
#[test]
fn the_worst_touch_is_the_worst_of_all_files() {
    const FOLDERS: [&str; 5] = ["", "a/", "a/b/", "c/", "c/a/"];
    const PATTERNS: [&str; 8] = ["*.ts", "a/**", "**/b/*.py", "x.*", "*.ts,!a/*.ts", "/c/**", "*.py,y.*", "{a,c}/*"];
    for seed in 0..12 {
        let mut random = fastrand::Rng::with_seed(seed);
        let sandbox = Sandbox::without_git(&[("loadlint.toml", "budgets.touch.chars = 0\nrules.dead-scope = 'off'")]);
        let mut files = Vec::new();
        for folder in FOLDERS {
            files.extend(["x.ts", "y.py"].into_iter().filter(|_| random.bool()).map(|name| format!("{folder}{name}")));
            if random.bool() {
                sandbox.write(format!("{folder}CLAUDE.md"), "n".repeat(random.usize(1..500)));
            }
            for rule in 0..random.usize(if folder.is_empty() { 3..7 } else { 0..2 }) {
                let content = scoped(random.choice(PATTERNS).unwrap(), &"r".repeat(random.usize(1..500)));
                files.push(format!("{folder}.claude/rules/{rule}.md"));
                sandbox.write(files.last().unwrap(), content);
            }
            files.extend(Some(format!("{folder}CLAUDE.md")).filter(|path| sandbox.root.join(path).exists()));
        }
        files.iter().filter(|path| !path.ends_with(".md")).for_each(|path| sandbox.write(path, ""));
        let brought_in = |file: &str| -> u64 {
            let context = sandbox.json(&["context", "--project-only", "--touch", file]);
            let on_demand = context["files"].as_array().unwrap().iter().filter(|entry| entry["when"] == "demand");
            on_demand.map(|entry| entry["loaded_chars"].as_u64().unwrap()).sum()
        };
        let worst = files.iter().map(|file| brought_in(file)).max().unwrap();
        let check = sandbox.json(&["check"]);
        let words: Vec<&str> = text(&check["findings"][0]["message"]).split(' ').collect();
        assert_eq!((words[4].replace(',', "").parse(), brought_in(words[1])), (Ok(worst), worst), "seed {seed}");
    }
}
