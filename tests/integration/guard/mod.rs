//! `loadlint guard`, given events in the shape that Claude Code 2.1.311 and 2.1.358 send.

mod hook;
mod install;
mod protected;
mod record;
mod shell;
mod state;
