//! The tests that run the `loadlint` binary. None needs a real client.

#[path = "../support/mod.rs"]
mod support;

mod sandbox;

mod bad_input;
mod baseline;
mod budgets;
mod checkouts;
mod ci_formats;
mod clients;
mod codex;
mod codex_setup;
mod commands;
mod commits;
mod config;
mod conformance;
mod copilot;
mod discovery;
mod disks;
mod docs;
mod fix;
mod gemini;
mod guard;
mod hook_managers;
mod hooks_and_starts;
mod html;
mod init;
mod invocation;
mod layouts;
mod lsp;
mod markdown;
mod noise;
mod opencode;
mod payloads;
mod pointers;
mod quiet;
mod report;
mod rules;
mod scopes;
mod secrets;
mod sessions;
mod settings;
mod skill_findings;
mod split;
mod subagents;
mod tail_loss;
mod writes;
