//! Claude Code, driven by a script that plays the model.

pub mod hooks;
mod invocations;
mod listings;
mod loads;
mod subagents;
mod transcript;

use std::io::{self, Write};
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

pub use transcript::Transcript;

use crate::api::{Api, DUMMY_KEY, Reply};
use crate::install::{self, Agent};
use crate::provider;
use crate::support::Result;
use crate::support::case::Case;
use crate::support::listing::Listing;
use crate::support::load::Load;
use crate::support::scratch::Scratch;

/// No tokenizer is public, so the scripted API counts tokens by this ratio.
const CHARACTERS_PER_TOKEN: usize = 4;

#[derive(Clone)]
pub struct ToolCall {
    pub name: String,
    pub input: Value,
}

impl ToolCall {
    pub fn new(name: &str, input: Value) -> Self {
        Self { name: name.into(), input }
    }

    pub fn read(file: &Path) -> Self {
        Self::new("Read", json!({ "file_path": file }))
    }
}

/// One run of `claude --print`.
pub struct Session {
    /// Takes further arguments, such as `--settings` or `--continue`.
    pub command: Command,
    pub prompt: String,
}

impl Session {
    pub fn new(scratch: &Scratch, version: &str, model: &str) -> Result<Self> {
        let mut command = scratch.command(install::program(Agent::Claude, version)?);
        command.args(["--model", model, "--permission-mode", "acceptEdits", "--strict-mcp-config"]);
        command.env("LANG", "C.UTF-8").env("ANTHROPIC_API_KEY", DUMMY_KEY);
        command.env("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1").env("DISABLE_AUTOUPDATER", "1");
        Ok(Self { command, prompt: "go".into() })
    }

    /// Has the model make `calls`, one a turn.
    pub fn call(self, calls: Vec<ToolCall>) -> Result<Transcript> {
        let planned = calls.len();
        let mut calls = calls.into_iter();
        let transcript = self.converse(|_| calls.next())?;
        match transcript.tool_results().len() {
            answered if answered < planned => {
                Err(format!("the last request holds the results of {answered} of {planned} tool calls").into())
            }
            _ => Ok(transcript),
        }
    }

    /// Asks `script` for the model's next call at each turn, until it gives `None`. Returns the last request.
    pub fn converse(mut self, script: impl FnMut(&Transcript) -> Option<ToolCall> + Send) -> Result<Transcript> {
        self.command.arg("--print").arg(&self.prompt);
        self.run(script)
    }

    /// Has the model make `calls`, and compacts the session. Returns the last request before that, and the one after.
    pub fn call_and_compact(mut self, calls: Vec<ToolCall>) -> Result<(Transcript, Transcript)> {
        // The client forgets its skills when it exits, so all prompts go to one process. It would add an early prompt
        // to the running turn, so each is written as the turn before it ends.
        let (reader, writer) = io::pipe()?;
        self.command.args(["--print", "--verbose", "--input-format=stream-json", "--output-format=stream-json"]);
        self.command.stdin(reader);
        let (mut prompts, mut writer) =
            (vec!["go on".to_owned(), "/compact".to_owned(), self.prompt.clone()], Some(writer));
        let mut prompt = move || {
            if let Some((writer, text)) = writer.as_mut().zip(prompts.pop()) {
                let line = json!({ "type": "user", "message": { "role": "user", "content": text } });
                // If the client has gone, the check on the last request says so.
                let _ = writeln!(writer, "{line}");
            }
            writer.take_if(|_| prompts.is_empty());
        };
        prompt();
        let (mut calls, mut before) = (calls.into_iter(), None);
        let after = self.run(|transcript| {
            let call = calls.next();
            if call.is_none() {
                before.get_or_insert_with(|| transcript.clone());
                prompt();
            }
            call
        })?;
        let is_compacted = after.texts().iter().any(|(_, text)| text.starts_with("This session is being continued"));
        Ok((before.filter(|_| is_compacted).ok_or("the session was not compacted")?, after))
    }

    fn run(mut self, mut script: impl FnMut(&Transcript) -> Option<ToolCall> + Send) -> Result<Transcript> {
        let api = Api::bind()?;
        self.command.env("ANTHROPIC_BASE_URL", &api.url);
        provider::point_at(&mut self.command, &api.url);
        let mut last = None;
        let printed = api.serve(self.command, |path, mut request| match provider::plain_path(path) {
            "/v1/messages/count_tokens" => {
                let characters = request["messages"].to_string().chars().count();
                Reply::Json(json!({ "input_tokens": characters / CHARACTERS_PER_TOKEN }))
            }
            // A request without tools is a side task, such as naming the session.
            "/v1/messages" if request["tools"][0].is_null() => turn(&request["model"], None),
            "/v1/messages" => {
                let call = script(last.insert(Transcript::new(&mut request)));
                turn(&request["model"], call)
            }
            _ => Reply::NotFound,
        })?;
        last.ok_or_else(|| format!("Claude Code sent no request: {printed}").into())
    }
}

/// What the real client loads in the case's session.
pub fn observe(case: &Case, scratch: &Scratch) -> Result<(Vec<Load>, Vec<Listing>)> {
    let reads = case.touch.iter().map(|path| ToolCall::read(&scratch.path(path)));
    let calls = reads.chain(case.invoke.iter().map(|name| ToolCall::new("Skill", json!({ "skill": name })))).collect();
    let mut session = Session::new(scratch, &case.client, &case.model)?;
    for folder in &case.add_dirs {
        session.command.arg("--add-dir").arg(scratch.path(folder));
    }
    let find = |transcript: &Transcript| -> Result<Vec<Load>> {
        let files = [hooks::find(transcript, case, scratch)?, loads::find(transcript, scratch)?];
        Ok([subagents::find(transcript, case, scratch), files.concat(), invocations::find(transcript, scratch)?]
            .concat())
    };
    if case.compact {
        let (before, after) = session.call_and_compact(calls)?;
        let left = invocations::left(&after, &find(&before)?, case, scratch)?;
        return Ok(([subagents::find(&after, case, scratch), left].concat(), listings::find(&after)));
    }
    let transcript = match &case.agent {
        Some(name) => subagents::delegate(session, name, calls)?,
        None => session.call(calls)?,
    };
    Ok((find(&transcript)?, listings::find(&transcript)))
}

/// One streamed answer of the Messages API: the call, or a closing word.
fn turn(model: &Value, call: Option<ToolCall>) -> Reply {
    // Bedrock and Vertex name the model in the path.
    let model = model.as_str().unwrap_or("unnamed");
    let id = fastrand::u64(..);
    let (block, delta, stop_reason) = match call {
        Some(ToolCall { name, input }) => (
            json!({ "type": "tool_use", "id": format!("toolu_{id}"), "name": name, "input": {} }),
            json!({ "type": "input_json_delta", "partial_json": input.to_string() }),
            "tool_use",
        ),
        None => (json!({ "type": "text", "text": "" }), json!({ "type": "text_delta", "text": "done" }), "end_turn"),
    };
    // Small, so that the client never compacts of its own accord.
    let usage = json!({ "input_tokens": 10, "output_tokens": 1 });
    let message = json!({
        "id": format!("msg_{id}"), "type": "message", "role": "assistant", "model": model, "content": [], "usage": usage
    });
    Reply::Events(vec![
        json!({ "type": "message_start", "message": message }),
        json!({ "type": "content_block_start", "index": 0, "content_block": block }),
        json!({ "type": "content_block_delta", "index": 0, "delta": delta }),
        json!({ "type": "content_block_stop", "index": 0 }),
        json!({ "type": "message_delta", "delta": { "stop_reason": stop_reason }, "usage": usage }),
        json!({ "type": "message_stop" }),
    ])
}
