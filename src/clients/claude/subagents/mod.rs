//! Subagents. The main session is given a listing of them, and each runs in a session of its own.
//!
//! - `definition` reads one file, and says why the client would not register it. `hooks` and `tools` read two of its keys.
//! - `registry` says which definitions count in a session, and lists them.
//! - `start` is what a subagent is given when it starts, and the model that it runs on.
//! - `memory` is the index that a subagent keeps between sessions.

pub mod definition;
mod hooks;
pub mod memory;
pub mod registry;
pub mod start;
mod tools;
