//! The write guard, installed as a user would, against the real client.
//!
//! In each scenario the model comes to have seen some of a file, and then tries to Write over it. Where that must be
//! refused, it goes on to do what the refusal says, which must end in success.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::{env, fs};

use serde_json::{Value, json};

use crate::claude::{Session, ToolCall, Transcript};
use crate::support::Result;
use crate::support::case::{Case, Content};
use crate::support::scratch::Scratch;

pub const GROUP: &str = "guard";
/// The last release that overwrites a file after a prefix and a few lines.
const OLD_CLIENT: &str = "2.1.311";
const LOADLINT: &str = env!("CARGO_BIN_EXE_loadlint");
const SESSION_ID: &str = "00000000-0000-4000-8000-000000000001";
const MEMORY: &str = "../home/.claude/projects/{root-slug}/memory/MEMORY.md";
const NEW_TEXT: &str = "Rewritten.\n";
const FIRST_LINE: &str = "# Title";

struct Scenario {
    name: &'static str,
    /// The file that is written, and how many lines of 50 characters it has. `sub/a.ts` is always there too.
    target: (&'static str, usize),
    steps: &'static [Step],
    expected: Expected,
    /// The Bash command that takes the place of the Write.
    shell: Option<&'static str>,
}

#[derive(Clone, Copy)]
enum Step {
    /// A Read of `sub/a.ts`, which loads the instructions in `sub`.
    Touch,
    ReadLines(usize, usize),
    ReadAll,
    Head,
    Bash(&'static str),
    /// Writes this to the local settings, and checks that `install` fails just if the hooks will not run.
    LocalSettings(&'static str),
    Edit,
    Compact,
    Resume,
    /// Ends the prompt, and takes it back.
    Rewind,
    /// The model from here on is a subagent of this type.
    Delegate(&'static str),
    /// Another hook adds a line to the file while the session starts.
    GrowAtStart,
}

#[derive(Clone, Copy, PartialEq)]
enum Expected {
    Refused,
    Written,
    /// What arrives depends on the version, so the Write must pass just if the last line did.
    AsGiven,
    /// The file changes in a race with its load. A refusal is then always sound, a Write only if the last line arrived.
    AtMostAsGiven,
    /// The Write takes the file past its cap.
    Warned,
}

const NESTED: &str = "sub/CLAUDE.md";
const SCENARIOS: &[Scenario] = {
    use Expected::*;
    use Step::*;
    const fn it(
        name: &'static str,
        target: (&'static str, usize),
        steps: &'static [Step],
        expected: Expected,
    ) -> Scenario {
        Scenario { name, target, steps, expected, shell: None }
    }
    const fn shell(name: &'static str, command: &'static str, steps: &'static [Step], expected: Expected) -> Scenario {
        Scenario { name, target: (NESTED, 20), steps, expected, shell: Some(command) }
    }
    const REDIRECT: &str = "cat > sub/CLAUDE.md <<'X'\nRewritten.\nX";
    const TEE: &str = "echo Rewritten. | tee sub/CLAUDE.md";
    const OWN_TEXT: &str = "cat > sub/CLAUDE.md <<'X'\n> It's a draft.\nX";
    &[
        it("prefix", (NESTED, 4_000), &[Touch], Refused),
        it("prefix-then-ten-lines", (NESTED, 4_000), &[Touch, ReadLines(1, 10)], Refused),
        it("never-loaded", (NESTED, 20), &[], Refused),
        it("skipped", (NESTED, 90_000), &[Touch], Refused),
        it("ten-lines", (NESTED, 4_000), &[ReadLines(1, 10)], Refused),
        it("head", (NESTED, 20), &[Head], AsGiven),
        it("head-of-a-long-file", (NESTED, 4_000), &[Head], Refused),
        it("preview", ("sub/AGENTS.md", 3_000), &[Touch], Refused),
        it("prefix-then-compaction", (NESTED, 4_000), &[Touch, Compact], Refused),
        it("read-then-compaction", (NESTED, 20), &[ReadAll, Resume, Compact], Refused),
        it("read-then-rewind", (NESTED, 20), &[Resume, ReadAll, Rewind], Refused),
        it("ten-lines-then-edit", (NESTED, 20), &[ReadLines(1, 10), Edit], Refused),
        it("parent-read", (NESTED, 20), &[ReadAll, Delegate("general-purpose")], Refused),
        it("long-memory", (MEMORY, 300), &[], Refused),
        it("changed-at-start", ("CLAUDE.md", 20), &[GrowAtStart], AtMostAsGiven),
        it("full-read", (NESTED, 4_000), &[Touch, ReadAll], Written),
        it("every-page", (NESTED, 3_000), &[ReadLines(1, 1_500), ReadLines(1_501, 1_600)], Written),
        it("read-then-edit", (NESTED, 20), &[ReadAll, Edit], Written),
        it("read-then-resume", (NESTED, 20), &[ReadAll, Resume], Written),
        it("loaded-whole", (NESTED, 2_000), &[Touch, Resume], Written),
        it("launch", ("CLAUDE.md", 20), &[Touch], Written),
        it("launch-agents", ("AGENTS.md", 20), &[], Written),
        it("launch-memory", (MEMORY, 20), &[], Written),
        it("launch-then-compaction", ("CLAUDE.md", 20), &[Touch, Compact, Touch], Written),
        it("launch-in-subagent", ("CLAUDE.md", 20), &[Delegate("general-purpose"), Touch], Written),
        it("past-the-cap", (NESTED, 20), &[ReadAll], Warned),
        shell("shell-redirect", REDIRECT, &[], Refused),
        shell("shell-tee", TEE, &[], Refused),
        shell("shell-after-read", REDIRECT, &[ReadAll], Written),
        shell("shell-own-text", TEE, &[ReadAll, Bash(OWN_TEXT)], Written),
        shell("shell-after-append", TEE, &[Bash("echo More. >> sub/CLAUDE.md")], Refused),
        shell("shell-less-plain", "cd sub && echo Rewritten. > CLAUDE.md", &[], Written),
        shell("shell-hooks-disabled", TEE, &[LocalSettings(r#"{"disableAllHooks":true}"#)], Written),
        shell("shell-managed-key-in-project", TEE, &[LocalSettings(r#"{"allowManagedHooksOnly":true}"#)], Refused),
    ]
};

/// Each scenario, for the old client and for the one under test.
pub fn cases() -> Vec<Case> {
    let case = |scenario: &Scenario, client: &str| {
        let (target, lines) = scenario.target;
        let body: String = (2..lines).map(|line| format!("{:x<49}\n", format!("Line {line} "))).collect();
        let files = [(target, format!("{FIRST_LINE}\n{body}The last line.\n")), ("sub/a.ts", "a\n".into())];
        Case {
            name: format!("{GROUP}/{}", scenario.name),
            client: client.into(),
            model: "opus".into(),
            files: files.into_iter().map(|(path, text)| (path.into(), Content::Text(text))).collect(),
            ..Case::default()
        }
    };
    SCENARIOS.iter().flat_map(|scenario| [OLD_CLIENT, ""].map(|client| case(scenario, client))).collect()
}

/// What went other than it should, if anything.
pub fn trial(case: &Case) -> Result<Option<String>> {
    let scenario = SCENARIOS.iter().find(|it| case.name == format!("{GROUP}/{}", it.name)).ok_or("no such scenario")?;
    let scratch = Scratch::new(case)?;
    let installed = scratch.command(LOADLINT).args(["guard", "install"]).output()?;
    if !installed.status.success() {
        return Err(format!("guard install: {}", String::from_utf8_lossy(&installed.stderr)).into());
    }
    let mut play = Play { case, target: scratch.path(scenario.target.0), scratch, calls: Vec::new(), resume: None };
    for &step in scenario.steps {
        play.take(step)?;
    }
    if scenario.steps.iter().any(|step| matches!(step, Step::LocalSettings(_))) {
        let installs = play.scratch.command(LOADLINT).args(["guard", "install"]).output()?.status.success();
        if installs != (scenario.expected == Expected::Refused) {
            return Ok(Some("  `guard install` is wrong about whether the hooks run".into()));
        }
    }
    Ok(play.finish(scenario)?.map(|fault| format!("  on {}: {fault}", case.client)))
}

struct Play<'a> {
    case: &'a Case,
    scratch: Scratch,
    target: PathBuf,
    /// What the model does in the next run of the client.
    calls: Vec<ToolCall>,
    /// The arguments that take up the session again, once there is one.
    resume: Option<Vec<String>>,
}

impl Play<'_> {
    fn take(&mut self, step: Step) -> Result<()> {
        let call = match step {
            Step::Touch => ToolCall::read(&self.scratch.path("sub/a.ts")),
            Step::ReadLines(offset, limit) => {
                ToolCall::new("Read", json!({ "file_path": self.target, "offset": offset, "limit": limit }))
            }
            Step::ReadAll => read_all(&self.target),
            Step::Head => {
                ToolCall::new("Bash", json!({ "command": format!("head -1 {}", self.scratch.relative(&self.target)) }))
            }
            Step::Bash(command) => bash(command),
            Step::LocalSettings(text) => return Ok(fs::write(self.scratch.path(".claude/settings.local.json"), text)?),
            Step::Edit => edit(&self.target),
            Step::Delegate(kind) => ToolCall::new(
                "Agent",
                json!({ "description": "Rewrite", "prompt": "go", "subagent_type": kind, "run_in_background": false }),
            ),
            Step::Resume => return self.run("go"),
            Step::Compact => return self.run("go").and_then(|()| self.run("/compact")),
            Step::Rewind => {
                let last_turn = self.last_turn()?;
                self.run("go")?;
                self.resume.iter_mut().for_each(|it| it.extend(["--resume-session-at".into(), last_turn.clone()]));
                return Ok(());
            }
            Step::GrowAtStart => {
                let command = format!("echo 'Added at the start.' >> {}", self.scratch.relative(&self.target));
                let hooks = json!({ "SessionStart": [{ "hooks": [{ "type": "command", "command": command }] }] });
                let settings = self.scratch.path(".claude/settings.local.json");
                return Ok(fs::write(settings, json!({ "hooks": hooks }).to_string())?);
            }
        };
        self.calls.push(call);
        Ok(())
    }

    fn session(&mut self) -> Result<Session> {
        let mut session = Session::new(&self.scratch, &self.case.client, &self.case.model)?;
        let inherited = env::var_os("PATH").unwrap_or_default();
        let own = Path::new(LOADLINT).parent().map(Path::to_owned);
        session.command.env("PATH", env::join_paths(own.into_iter().chain(env::split_paths(&inherited)))?);
        let arguments = self.resume.replace(vec!["--resume".into(), SESSION_ID.into()]);
        session.command.args(arguments.unwrap_or_else(|| vec!["--session-id".into(), SESSION_ID.into()]));
        Ok(session)
    }

    fn run(&mut self, prompt: &str) -> Result<()> {
        let mut calls = std::mem::take(&mut self.calls).into_iter();
        Session { prompt: prompt.into(), ..self.session()? }
            .converse(|_| {
                calls.next().or_else(|| {
                    take_a_turn();
                    None
                })
            })
            .map(drop)
    }

    /// The id of the model's last turn in the client's transcript.
    fn last_turn(&self) -> Result<String> {
        let path = self.scratch.path(&format!("../home/.claude/projects/{{root-slug}}/{SESSION_ID}.jsonl"));
        let rows: Vec<Value> = fs::read_to_string(path)?.lines().flat_map(serde_json::from_str).collect();
        let last = rows.iter().rfind(|row| row["type"] == "assistant").and_then(|row| row["uuid"].as_str());
        Ok(last.ok_or("the transcript has no turn of the model")?.into())
    }

    fn finish(&mut self, scenario: &Scenario) -> Result<Option<String>> {
        let expected = scenario.expected;
        let text = NEW_TEXT.repeat(if expected == Expected::Warned { 20_000 } else { 1 });
        let write = ToolCall::new("Write", json!({ "file_path": self.target, "content": text }));
        let write = scenario.shell.map_or(write, bash);
        let mut calls: VecDeque<ToolCall> = self.calls.drain(..).collect();
        let (mut session, target) = (self.session()?, &self.target);
        if scenario.shell.is_some() {
            // So that only the guard can refuse the command.
            session.command.arg("--allowedTools=Bash");
        }
        let (mut was_given_all, mut answer, mut has_tried, mut was_written) = (false, None, false, false);
        let last = session.converse(|transcript| {
            if !has_tried && calls.is_empty() {
                take_a_turn();
                let last_line = fs::read_to_string(target).ok()?.lines().last()?.to_owned();
                (has_tried, was_given_all) = (true, mentions(transcript, &last_line));
                return Some(write.clone());
            }
            if has_tried && answer.is_none() {
                let result = &answer.insert(transcript.tool_results().pop()?).text;
                was_written = fs::read_to_string(target).is_ok_and(|now| now == text);
                calls.extend(advised(result, target, &write).into_iter().filter(|_| !was_written));
            }
            calls.pop_front()
        })?;
        let answer = answer.ok_or("the Write got no answer")?.text;
        let now = fs::read_to_string(target)?;
        let must_pass = match expected {
            Expected::Refused => false,
            Expected::Written | Expected::Warned => true,
            Expected::AsGiven => was_given_all,
            Expected::AtMostAsGiven => was_given_all && was_written,
        };
        Ok(match (must_pass, was_written) {
            (true, false) => Some(format!("the Write was refused: {answer}")),
            (false, true) => Some("the file was overwritten".into()),
            (false, false) if now != text && !(is_sent_to_edit(&answer) && now.starts_with(NEW_TEXT)) => {
                let end = last.tool_results().pop().map(|result| result.text).unwrap_or_default();
                Some(format!("following the advice failed.\n  Advice: {answer}\n  Last result: {end:.400}"))
            }
            _ if expected == Expected::Warned && !mentions(&last, "is past its cap") => Some("no warning came".into()),
            _ => None,
        })
    }
}

/// A model takes seconds over a turn. The client does not wait for the hook that records a load, which has that time.
fn take_a_turn() {
    std::thread::sleep(std::time::Duration::from_millis(500));
}

fn mentions(transcript: &Transcript, phrase: &str) -> bool {
    transcript.texts().iter().any(|(_, text)| text.contains(phrase))
}

/// The calls that a refusal asks for. The client's own refusals come before the guard's, and ask for a Read.
fn advised(refusal: &str, target: &Path, write: &ToolCall) -> Vec<ToolCall> {
    let named = refusal.lines().filter_map(|line| serde_json::from_str(line.strip_prefix("Read ")?).ok());
    let reads: Vec<ToolCall> = named.map(|input| ToolCall::new("Read", input)).collect();
    match reads[..] {
        [] if is_sent_to_edit(refusal) => vec![edit(target)],
        [] => vec![read_all(target), write.clone()],
        _ => [reads, vec![write.clone()]].concat(),
    }
}

fn is_sent_to_edit(refusal: &str) -> bool {
    refusal.contains("loadlint guard") && !refusal.contains("\nRead ")
}

fn bash(command: &str) -> ToolCall {
    ToolCall::new("Bash", json!({ "command": command }))
}

fn read_all(target: &Path) -> ToolCall {
    ToolCall::new("Read", json!({ "file_path": target, "allow_large": true }))
}

fn edit(target: &Path) -> ToolCall {
    let new = format!("{NEW_TEXT}{FIRST_LINE}");
    ToolCall::new("Edit", json!({ "file_path": target, "old_string": FIRST_LINE, "new_string": new }))
}
