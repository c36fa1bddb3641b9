//! Says exactly what a coding agent receives from a project's instruction files.
//!
//! The library exists for the `loadlint` binary; it is not a stable interface. Modules are listed from the top down, and
//! each imports only from those below it. docs/architecture.md has the map.

pub mod cli;
#[cfg(any(test, fuzzing))]
pub mod fuzzing;

mod lsp;

mod render;

mod edit;
mod guard;

mod engine;

mod clients;

mod lint;

mod model;

mod config;

mod document;
mod tree;

mod error;
pub mod paths;
mod rule;
mod text;
mod threads;
mod version;

pub use tree::real_path;
