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
    /// Whether its patterns are all such as `**/[zz][11]*`, which hold no literal text and match nothing.
    pub has_opaque_patterns: bool,
    pub imports: usize,
    pub skills: usize,
    /// How many of the packages are start folders.
    pub start_folders: usize,
    pub lines_a_file: usize,
}

pub const MONOREPO: Shape = Shape {
    packages: 1_000,
    files_a_package: 99,
    is_dense: false,
    rules: 250,
    patterns_a_rule: 2,
    has_opaque_patterns: false,
    imports: 200,
    skills: 200,
    start_folders: 0,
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
            let patterns: String = numbers.map(|number| format!("  - \"{}\"\n", pattern(number, shape))).collect();
            let body = prose(&format!("rule {rule}"), shape.lines_a_file);
            repository.write(&format!(".claude/rules/rule{rule}.md"), &format!("---\npaths:\n{patterns}---\n{body}"));
        }
        for skill in 0..shape.skills {
            let description =
                format!("Use this for task {skill}, when the user asks to build, test or release a package.");
            let body = prose(&format!("skill {skill}"), 3 * shape.lines_a_file);
            let text = format!("---\nname: skill{skill}\ndescription: {description}\n---\n{body}");
            repository.write(&format!(".claude/skills/skill{skill}/SKILL.md"), &text);
        }
        repository.add_other_clients(shape);
        if shape.start_folders > 0 {
            let folders: Vec<String> =
                (0..shape.start_folders).map(|package| format!("packages/pkg{package}")).collect();
            repository.write("loadlint.toml", &format!("start-folders = {folders:?}\n"));
        }
        repository.write("CLAUDE.md", &prose("monorepo", shape.lines_a_file));
        repository.write(".gitignore", "node_modules/\n*.log\n");
        repository.commit()
    }

    /// With these files, every client is checked.
    fn add_other_clients(&self, shape: Shape) {
        let write = |path: &str| self.write(path, &prose(path, shape.lines_a_file));
        for (name, step) in [("AGENTS.md", 20), ("GEMINI.md", 50)] {
            write(name);
            (0..shape.packages).step_by(step).for_each(|package| write(&format!("packages/pkg{package}/{name}")));
        }
        write(".github/copilot-instructions.md");
        for area in 0..20 {
            let body = prose(&format!("area {area}"), shape.lines_a_file);
            let text = format!("---\napplyTo: \"{}\"\n---\n{body}", pattern(3 * area, shape));
            self.write(&format!(".github/instructions/area{area}.instructions.md"), &text);
        }
        self.write("opencode.json", r#"{ "instructions": ["guides/guide1?.md"] }"#);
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
fn pattern(number: usize, shape: Shape) -> String {
    if shape.has_opaque_patterns {
        return format!("**/{}*", format!("z{number}").chars().flat_map(|c| ['[', c, c, ']']).collect::<String>());
    }
    let package = number * 7 % shape.packages;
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
