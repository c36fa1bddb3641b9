//! Generated repositories to time commands on.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

const FOLDERS: [&str; 12] = [
    "src",
    "src/api",
    "src/core",
    "src/ui",
    "src/ui/parts",
    "src/util",
    "test",
    "test/unit",
    "docs",
    "scripts",
    "config",
    "assets",
];
const EXTENSIONS: [&str; 6] = ["ts", "tsx", "json", "css", "py", "sh"];

#[derive(Clone, Copy)]
pub struct Shape {
    pub packages: usize,
    pub files_a_package: usize,
    /// Whether each of a package's folders has a CLAUDE.md too.
    pub is_dense: bool,
    pub rules: usize,
    pub patterns_a_rule: usize,
    pub imports: usize,
    pub lines_a_file: usize,
}

pub const MONOREPO: Shape = Shape {
    packages: 1_000,
    files_a_package: 99,
    is_dense: false,
    rules: 250,
    patterns_a_rule: 2,
    imports: 200,
    lines_a_file: 20,
};

pub struct Repository {
    pub root: PathBuf,
}

impl Repository {
    pub fn one_file(root: PathBuf) -> Self {
        let repository = Self { root };
        repository.write("CLAUDE.md", &prose("project", 20));
        repository.commit()
    }

    pub fn generate(root: PathBuf, shape: Shape) -> Self {
        let repository = Self { root };
        for package in 0..shape.packages {
            let base = format!("packages/pkg{package}");
            for file in 0..shape.files_a_package {
                let (folder, extension) =
                    (FOLDERS[file % FOLDERS.len()], EXTENSIONS[file / FOLDERS.len() % EXTENSIONS.len()]);
                repository.write(&format!("{base}/{folder}/module{file}.{extension}"), &format!("// {file}\n"));
            }
            let own_imports = (package..shape.imports).step_by(shape.packages);
            let imports: String =
                own_imports.map(|guide| format!("\nSee @../../guides/guide{guide}.md for more.\n")).collect();
            repository.write(&format!("{base}/CLAUDE.md"), &(prose(&base, shape.lines_a_file) + &imports));
            for folder in FOLDERS.iter().filter(|_| shape.is_dense) {
                repository.write(
                    &format!("{base}/{folder}/CLAUDE.md"),
                    &prose(&format!("{base}/{folder}"), shape.lines_a_file),
                );
            }
        }
        for guide in 0..shape.imports {
            repository.write(&format!("guides/guide{guide}.md"), &prose(&format!("guide {guide}"), shape.lines_a_file));
        }
        for rule in 0..shape.rules {
            let numbers = (0..shape.patterns_a_rule).map(|index| rule * shape.patterns_a_rule + index);
            let patterns: String =
                numbers.map(|number| format!("  - \"{}\"\n", pattern(number, shape.packages))).collect();
            let body = prose(&format!("rule {rule}"), shape.lines_a_file);
            repository.write(&format!(".claude/rules/rule{rule}.md"), &format!("---\npaths:\n{patterns}---\n{body}"));
        }
        repository.write("CLAUDE.md", &prose("monorepo", shape.lines_a_file));
        repository.write(".gitignore", "node_modules/\n*.log\n");
        repository.commit()
    }

    pub fn write(&self, path: &str, content: &str) {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub fn git(&self, args: &[&str]) {
        let identity = ["-c", "user.name=bench", "-c", "user.email=bench@example.invalid", "-c", "gc.auto=0"];
        assert!(isolated("git", &self.root).args(identity).args(args).status().unwrap().success());
    }

    /// Packed, as a clone is.
    pub fn commit(self) -> Self {
        self.git(&["init", "--quiet", "--template="]);
        self.git(&["add", "--all"]);
        self.git(&["commit", "--quiet", "--message=generated"]);
        self.git(&["repack", "-adq"]);
        self
    }
}

/// A command that runs in `root`, with an empty HOME beside it.
pub fn isolated(program: impl AsRef<Path>, root: &Path) -> Command {
    let mut command = Command::new(program.as_ref());
    command
        .current_dir(root)
        .env_clear()
        .env("PATH", std::env::var_os("PATH").unwrap())
        .env("HOME", root.with_file_name("home"));
    command
}

/// Anchored, floating, braced and broad patterns in turn. One in ten matches nothing, which is the costly kind.
fn pattern(number: usize, packages: usize) -> String {
    let package = number * 7 % packages;
    match number % 10 {
        0..4 => format!("packages/pkg{package}/src/**/*.ts"),
        4 | 5 => format!("**/pkg{package}/test/**/*.{{ts,tsx}}"),
        6 => format!("packages/*/src/api/module{}.*", number % 8 * 12 + 1),
        7 => format!("**/*.{}", EXTENSIONS[number / 10 % EXTENSIONS.len()]),
        8 => format!("packages/*/legacy{number}/**"),
        _ => format!("packages/pkg{package}/**"),
    }
}

pub fn prose(topic: &str, lines: usize) -> String {
    let line = |number: usize| {
        let heading = if number.is_multiple_of(10) { format!("\n## Part {}\n\n", number / 10) } else { String::new() };
        format!("{heading}- In {topic}, run `check {number}` with @types/node before you **commit**.\n")
    };
    format!("# Notes on {topic}\n{}", (0..lines).map(line).collect::<String>())
}
