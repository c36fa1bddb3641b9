//! Plays the client's side of one context.

use std::io::{Seek, Write};
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::sandbox::{LOADLINT, Run, Sandbox, text};

#[derive(Clone)]
pub struct Hook<'a> {
    pub sandbox: &'a Sandbox,
    /// What every event holds.
    fields: Value,
    client: &'a str,
}

/// Lines of 50 characters, no two alike.
pub fn lines(count: usize) -> String {
    (1..=count).map(|line| format!("{:x<49}\n", format!("Line {line} "))).collect()
}

impl<'a> Hook<'a> {
    pub fn new(sandbox: &'a Sandbox) -> Self {
        Self { sandbox, fields: json!({ "session_id": "s", "cwd": sandbox.root, "prompt_id": "p" }), client: "2-1-358" }
    }

    pub fn with(&self, name: &str, value: impl Into<Value>) -> Self {
        let mut hook = self.clone();
        hook.fields[name] = value.into();
        hook
    }

    pub fn on_model(&self, model: &str, window: usize) -> Self {
        self.with("model", model).with("context_window", json!({ "context_window_size": window }))
    }

    pub fn on_old_client(&self) -> Self {
        Self { client: "2-1-311", ..self.clone() }
    }

    /// The same context, with a transcript of these rows.
    pub fn with_transcript(&self, rows: &[Value]) -> Self {
        self.sandbox.write("../home/s.jsonl", rows.iter().map(|row| format!("{row}\n")).collect::<String>());
        self.with("transcript_path", json!(self.path("../home/s.jsonl")))
    }

    pub fn path(&self, path: &str) -> PathBuf {
        loadlint::paths::join(&self.sandbox.root, path)
    }

    pub fn send_bytes(&self, input: &[u8]) -> Run {
        let mut file = tempfile::tempfile().unwrap();
        file.write_all(input).and_then(|()| file.rewind()).unwrap();
        let mut command = self.sandbox.command(LOADLINT);
        command.env("AI_AGENT", format!("claude-code_{}_harness", self.client));
        command.env("XDG_CACHE_HOME", self.sandbox.home.join("cache")).env("CLAUDE_PROJECT_DIR", &self.sandbox.root);
        Run::of(command.arg("guard").stdin(file))
    }

    pub fn event(&self, name: &str, fields: Value) -> String {
        let mut event = self.with("hook_event_name", name).fields;
        event.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        event.to_string()
    }

    pub fn send(&self, name: &str, fields: Value) -> Run {
        self.send_bytes(self.event(name, fields).as_bytes())
    }

    /// Sends an event that must get no answer.
    #[track_caller]
    pub fn tell(&self, name: &str, fields: Value) {
        let run = self.send(name, fields).exits(0);
        assert_eq!(run.stdout + &run.stderr, "");
    }

    pub fn start(&self, source: &str) {
        self.tell("SessionStart", json!({ "source": source }));
    }

    pub fn launch(&self, path: &str) {
        self.tell("InstructionsLoaded", json!({ "file_path": self.path(path), "load_reason": "session_start" }));
    }

    pub fn demand(&self, path: &str, trigger: &str) {
        let (path, trigger) = (self.path(path), self.path(trigger));
        let fields = json!({ "file_path": path, "load_reason": "nested_traversal", "trigger_file_path": trigger });
        self.tell("InstructionsLoaded", fields);
    }

    pub fn read_as(&self, path: &str, offset: usize, content: &str) {
        let file = json!({ "filePath": self.path(path), "content": content, "startLine": offset });
        let input = json!({ "file_path": self.path(path) });
        let response = json!({ "type": "text", "file": file });
        self.tell("PostToolUse", json!({ "tool_name": "Read", "tool_input": input, "tool_response": response }));
    }

    pub fn read(&self, path: &str, offset: usize, limit: usize) {
        let shown = self.sandbox.read(path).trim_start_matches('\u{feff}').replace("\r\n", "\n");
        self.read_as(path, offset, &shown.split('\n').skip(offset - 1).take(limit).collect::<Vec<_>>().join("\n"));
    }

    pub fn read_all(&self, path: &str) {
        self.read(path, 1, usize::MAX);
    }

    /// Reports a tool call that left `after` on disk, and gives what the model is told.
    pub fn change(&self, tool: &str, path: &str, mut input: Value, after: &str) -> Option<String> {
        let before = std::fs::read_to_string(self.path(path)).ok().map(|text| text.replace("\r\n", "\n"));
        self.sandbox.write(path, after);
        input["file_path"] = json!(self.path(path));
        let response = json!({ "originalFile": before, "userModified": false });
        let run =
            self.send("PostToolUse", json!({ "tool_name": tool, "tool_input": input, "tool_response": response }));
        let run = run.exits(0);
        (!run.stdout.is_empty()).then(|| text(&run.json()["hookSpecificOutput"]["additionalContext"]).to_owned())
    }

    pub fn write(&self, path: &str, content: &str) -> Option<String> {
        self.change("Write", path, json!({ "content": content }), content)
    }

    pub fn edit(&self, path: &str, old: &str, new: &str) -> Option<String> {
        let after = self.sandbox.read(path).replace(old, new);
        self.change("Edit", path, json!({ "old_string": old, "new_string": new, "replace_all": true }), &after)
    }

    pub fn write_event(&self, path: &str) -> String {
        let input = json!({ "file_path": self.path(path), "content": "new" });
        self.event("PreToolUse", json!({ "tool_name": "Write", "tool_input": input }))
    }

    /// Why a Write would be refused.
    #[track_caller]
    pub fn refusal(&self, path: &str) -> Option<String> {
        let run = self.send_bytes(self.write_event(path).as_bytes()).exits(0);
        let output = Some(&run).filter(|run| !run.stdout.is_empty())?.json()["hookSpecificOutput"].take();
        assert_eq!((text(&output["hookEventName"]), text(&output["permissionDecision"])), ("PreToolUse", "deny"));
        Some(text(&output["permissionDecisionReason"]).to_owned())
    }

    #[track_caller]
    pub fn allows(&self, path: &str) {
        assert_eq!(self.refusal(path), None);
    }

    /// Checks that a Write is refused for just these lines, and gives the Read calls that are advised.
    #[track_caller]
    pub fn misses(&self, path: &str, lines: &str) -> Vec<Value> {
        let reason = self.refusal(path).unwrap_or_else(|| panic!("{path} may be overwritten"));
        assert!(reason.contains(&format!("have not seen {lines} as")), "{reason}");
        let calls = reason.lines().filter_map(|line| line.strip_prefix("Read "));
        let without_path = |call: &str| {
            let mut input: Value = serde_json::from_str(call).unwrap();
            assert_eq!(input.as_object_mut().unwrap().remove("file_path"), Some(json!(self.path(path))));
            input
        };
        calls.map(without_path).collect()
    }
}
