//! The tests that run the `loadlint` binary. None needs a real client.

#[path = "../support/mod.rs"]
mod support;

mod sandbox;

mod ci_formats;
mod conformance;
mod fix;
mod guard;
mod split;
