//! The benchmark: `cargo bench`. It needs git, and python3 to install agnix from PyPI and to read peak memory.
//!
//! Commands are timed in turn, round after round, so that each ratio compares runs made under the same load.

#[path = "../integration/lsp/client.rs"]
#[allow(dead_code, reason = "the protocol tests use the rest")]
mod client;
mod repository;

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use ignore::{WalkBuilder, WalkState};

use client::Client;
use repository::{MONOREPO, Repository, Shape, isolated, prose};

const LOADLINT: &str = env!("CARGO_BIN_EXE_loadlint");
const AGNIX: &str = "agnix==0.59.3";
const ROUNDS: usize = 11;
const FEW_ROUNDS: usize = 5;
/// A short run is noisier, and cheaper to repeat.
const SHORT_ROUNDS: usize = 101;

struct Job {
    name: String,
    command: Command,
    input: Option<String>,
}

fn job(name: &str, program: impl AsRef<Path>, repository: &Repository, args: &[&str]) -> Job {
    let mut command = isolated(program, &repository.root);
    command.args(args).stdout(Stdio::null()).stderr(Stdio::null());
    Job { name: name.into(), command, input: None }
}

fn loadlint(repository: &Repository, line: &str) -> Job {
    job(&format!("`{line}`"), LOADLINT, repository, &line.split(' ').collect::<Vec<_>>())
}

impl Job {
    fn named(self, name: &str) -> Self {
        Self { name: name.into(), ..self }
    }

    fn milliseconds(&mut self) -> f64 {
        let started = Instant::now();
        let mut child = self.command.stdin(Stdio::piped()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(self.input.as_deref().unwrap_or_default().as_bytes()).unwrap();
        let status = child.wait().unwrap();
        assert!(matches!(status.code(), Some(0 | 1)), "{} failed: {status}", self.name);
        started.elapsed().as_secs_f64() * 1000.0
    }
}

/// The median of each job, after one round to warm the caches.
fn medians(jobs: &mut [Job], rounds: usize) -> Vec<f64> {
    let rounds: Vec<Vec<f64>> = (0..=rounds).map(|_| jobs.iter_mut().map(Job::milliseconds).collect()).collect();
    (0..jobs.len()).map(|index| median(rounds[1..].iter().map(|round| round[index]).collect())).collect()
}

fn median(mut times: Vec<f64>) -> f64 {
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}

/// The first two jobs are agnix and the bare walk.
fn compare(title: &str, mut jobs: Vec<Job>, rounds: usize) {
    println!("\n### {title}\n\n| Command | ms | Times faster than agnix | Times the bare walk |\n|---|--:|--:|--:|");
    let times = medians(&mut jobs, rounds);
    for (job, time) in jobs.iter().zip(&times) {
        println!("| {} | {time:.1} | {:.1} | {:.2} |", job.name, times[0] / time, time / times[1]);
    }
}

struct Bench {
    scratch: tempfile::TempDir,
}

impl Bench {
    fn repository(&self, name: &str, shape: Shape) -> Repository {
        Repository::generate(self.scratch.path().join(name), shape)
    }

    fn against_the_field(&self, repository: &Repository, lines: &[&str]) -> Vec<Job> {
        let walk = job("bare walk", std::env::current_exe().unwrap(), repository, &["bare-walk"]);
        let ours = lines.iter().map(|line| loadlint(repository, line));
        [job("agnix", install_agnix(), repository, &["."]), walk].into_iter().chain(ours).collect()
    }

    fn monorepo(&self) {
        let repository = self.repository("monorepo", MONOREPO);
        repository.write("packages/pkg7/docs/CLAUDE.md", &prose("a large file", 1_500));
        let repository = repository.commit();
        // What a usual commit stages: a source file, and no instruction file.
        repository.write("packages/pkg3/src/module0.ts", "// changed\n");
        repository.git(&["add", "--all"]);
        let lines = [
            "check",
            "check --staged",
            "check --since HEAD",
            "report",
            "report --format html",
            "show packages/pkg7/docs/CLAUDE.md",
            "context --touch packages/pkg7/src/module0.ts",
            "split packages/pkg7/docs/CLAUDE.md --profile 200k",
            "check --diff",
            "init --dry-run",
        ];
        compare("Monorepo of 100,000 files", self.against_the_field(&repository, &lines), ROUNDS);
        print_peaks(&repository, &lines[..5]);
        let by_client =
            ["200k", "codex", "copilot", "opencode", "gemini"].map(|name| format!("check --profile {name}"));
        let jobs = self.against_the_field(&repository, &by_client.each_ref().map(String::as_str));
        compare("The same, for one client at a time", jobs, FEW_ROUNDS);

        repository.write("packages/pkg7/docs/CLAUDE.md", &prose("a large file", 400));
        repository.write("loadlint.toml", "[budgets]\nlaunch = { chars = 9000 }\ntouch = { chars = 9000 }\nfiles = [{ paths = [\"**\"], lines = 900 }]\n");
        repository.git(&["add", "--all"]);
        compare(
            "The same, with all three budgets and a staged tail loss",
            self.against_the_field(&repository, &lines[..3]),
            ROUNDS,
        );
        print_peaks(&repository, &lines[..3]);
        guard(&repository);
    }

    fn keystroke(&self) {
        const FILE: &str = "packages/pkg7/docs/CLAUDE.md";
        const KEYSTROKES_A_ROUND: usize = 9;
        let (repository, mut text) = (self.repository("editor", MONOREPO), prose("a large file", 1_500));
        repository.write(FILE, &text);
        let repository = repository.commit();
        let mut client = Client::start(isolated(LOADLINT, &repository.root), &repository.root);
        client.open(FILE, &text);
        client.settle();
        let (mut check, mut checks, mut keystrokes) = (loadlint(&repository, "check"), Vec::new(), Vec::new());
        for _ in 0..ROUNDS {
            checks.push(check.milliseconds());
            for _ in 0..KEYSTROKES_A_ROUND {
                text.insert(2, 'a');
                let started = Instant::now();
                client.change(FILE, &text);
                client.await_diagnostics(FILE, |diagnostics| !diagnostics.is_empty());
                keystrokes.push(started.elapsed().as_secs_f64() * 1000.0);
            }
        }
        let (check, keystroke) = (median(checks), median(keystrokes));
        println!("\n### The language server, in the monorepo\n\n| Job | ms | Times `check` |\n|---|--:|--:|");
        for (name, time) in [("`check`", check), ("From a keystroke to its diagnostics", keystroke)] {
            println!("| {name} | {time:.1} | {:.2} |", time / check);
        }
    }

    fn dense(&self) {
        let repository = self.repository("dense", Shape { is_dense: true, files_a_package: 87, ..MONOREPO });
        compare(
            "The monorepo with a CLAUDE.md in each of its 13,000 folders",
            self.against_the_field(&repository, &["check", "check --staged"]),
            FEW_ROUNDS,
        );
        print_peaks(&repository, &["check", "check --staged"]);
    }

    fn skills(&self) {
        let repository = self.repository("skills", Shape { packages: 100, skills: 2_000, ..MONOREPO });
        let lines = ["check", "check --staged", "report"];
        compare("2,000 skills in a monorepo of 10,000 files", self.against_the_field(&repository, &lines), FEW_ROUNDS);
        print_peaks(&repository, &lines);
    }

    fn tiny(&self) {
        let repository = Repository::one_file(self.scratch.path().join("tiny"));
        compare("One file", self.against_the_field(&repository, &["check", "check --staged"]), SHORT_ROUNDS);
    }

    fn growth(&self) {
        // Few source files, so that the walk does not hide how the rest grows.
        let base = Shape { packages: 100, ..MONOREPO };
        let opaque = Shape { has_opaque_patterns: true, ..base };
        let with_starts = Shape { packages: 1_000, files_a_package: 9, start_folders: 100, ..base };
        let grown = [
            ("packages and files", base, Shape { packages: 1_000, ..base }),
            ("rules", base, Shape { rules: 2_500, ..base }),
            ("patterns", base, Shape { patterns_a_rule: 20, ..base }),
            ("imports", base, Shape { imports: 2_000, ..base }),
            ("skills", base, Shape { skills: 2_000, ..base }),
            ("file size", base, Shape { lines_a_file: 200, ..base }),
            (
                "rules and files, with no literal text in any pattern",
                opaque,
                Shape { packages: 1_000, rules: 2_500, ..opaque },
            ),
            ("start folders", with_starts, Shape { start_folders: 1_000, ..with_starts }),
        ];
        println!(
            "\n### Ten times the input, from a monorepo of 10,000 files\n\n| Ten times the | `check` takes | `report` takes |\n|---|--:|--:|"
        );
        for (name, small, large) in grown {
            let (small, large) = (self.repository("small", small), self.repository("large", large));
            let both = |line: &str| [&small, &large].map(|repository| loadlint(repository, line));
            let mut jobs: Vec<Job> = ["check", "report"].into_iter().flat_map(both).collect();
            let times = medians(&mut jobs, ROUNDS);
            println!("| {name} | {:.1}x | {:.1}x |", times[1] / times[0], times[3] / times[2]);
            [small, large].into_iter().for_each(|repository| fs::remove_dir_all(repository.root).unwrap());
        }
    }
}

fn guard(repository: &Repository) {
    let event = |path: &str| {
        let file = repository.root.join(path);
        let content = fs::read_to_string(&file).unwrap();
        let lines = content.split('\n').count();
        let read = serde_json::json!({"filePath": file, "content": content, "startLine": 1, "numLines": lines, "totalLines": lines});
        let event = serde_json::json!({
            "hook_event_name": "PostToolUse", "session_id": "bench", "cwd": repository.root, "tool_name": "Read",
            "tool_input": {"file_path": file}, "tool_response": {"type": "text", "file": read},
        });
        Job {
            input: Some(event.to_string()),
            ..loadlint(repository, "guard").named(&format!("`guard`, recording a Read of {path}"))
        }
    };
    let version = job("`git --version`", "git", repository, &["--version"]);
    let mut jobs = [version, event("packages/pkg7/docs/CLAUDE.md"), event("packages/pkg7/src/module0.ts")];
    let times = medians(&mut jobs, SHORT_ROUNDS);
    println!("\n### The guard, in the monorepo\n\n| Command | ms | Times `git --version` |\n|---|--:|--:|");
    for (job, time) in jobs.iter().zip(&times) {
        println!("| {} | {time:.2} | {:.2} |", job.name, time / times[0]);
    }
}

fn print_peaks(repository: &Repository, lines: &[&str]) {
    let peaks: Vec<_> =
        lines.iter().map(|line| format!("`{line}` {:.0} MB", peak_megabytes(repository, line))).collect();
    println!("\nPeak memory: {}.", peaks.join(", "));
}

/// Of the largest process that the command starts, git included.
fn peak_megabytes(repository: &Repository, line: &str) -> f64 {
    const SCRIPT: &str = "import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == 'darwin' else 1024))";
    let output = Command::new("python3")
        .current_dir(&repository.root)
        .args(["-c", SCRIPT, LOADLINT])
        .args(line.split(' '))
        .output()
        .unwrap();
    String::from_utf8(output.stdout).unwrap().trim().parse::<f64>().unwrap() / 1e6
}

fn install_agnix() -> PathBuf {
    let environment = Path::new(env!("CARGO_TARGET_TMPDIR")).join(AGNIX);
    let program = environment.join("bin/agnix");
    if !program.exists() {
        assert!(Command::new("python3").args(["-m", "venv"]).arg(&environment).status().unwrap().success());
        assert!(
            Command::new(environment.join("bin/pip")).args(["install", "--quiet", AGNIX]).status().unwrap().success()
        );
    }
    program
}

/// The floor: a parallel walk with `ignore` that reads each CLAUDE.md.
fn bare_walk() {
    WalkBuilder::new(".").hidden(false).filter_entry(|entry| entry.file_name() != ".git").build_parallel().run(|| {
        Box::new(|entry| {
            if let Some(entry) = entry.ok().filter(|entry| entry.file_name() == "CLAUDE.md") {
                std::hint::black_box(fs::read(entry.path()).unwrap());
            }
            WalkState::Continue
        })
    });
}

/// Arguments narrow the run to some parts: `cargo bench -- tiny growth`.
fn main() {
    let args: Vec<String> = std::env::args().skip(1).filter(|arg| !arg.starts_with('-')).collect();
    if args == ["bare-walk"] {
        return bare_walk();
    }
    let bench = Bench { scratch: tempfile::tempdir().unwrap() };
    fs::create_dir(bench.scratch.path().join("home")).unwrap();
    let parts = [
        ("monorepo", Bench::monorepo as fn(&Bench)),
        ("keystroke", Bench::keystroke),
        ("dense", Bench::dense),
        ("skills", Bench::skills),
        ("tiny", Bench::tiny),
        ("growth", Bench::growth),
    ];
    for (_, run) in parts.iter().filter(|(name, _)| args.is_empty() || args.iter().any(|arg| arg == name)) {
        run(&bench);
    }
}
