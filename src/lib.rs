//! Says exactly what a coding agent receives from a project's instruction files.
//!
//! The library exists for the `loadlint` binary and its tests; it is not a stable interface. Modules are listed from
//! the top down, and each imports only from those below it. docs/architecture.md has the map.

pub mod cli;

pub mod render;

pub mod edit;
pub mod guard;

pub mod lint;

pub mod load;

pub mod config;
pub mod project;

pub mod document;
pub mod profile;
pub mod scope;
pub mod tree;

pub mod error;
pub mod paths;
pub mod rule;
pub mod text;
