//! The rules that hold for any client, a file for each. The reference text of every rule is in `docs/`.

mod dead_pointer;
mod file_budget;
mod garbled_text;
mod loaded_twice;
mod secret_link;
mod tail_loss;
mod unfollowed_import;

pub use self::loaded_twice::import_span;
use super::{Facts, Finding};
use crate::threads;

const RULES: &[fn(&Facts) -> Vec<Finding>] = &[
    tail_loss::check,
    garbled_text::check,
    file_budget::check,
    unfollowed_import::check,
    dead_pointer::check,
    loaded_twice::check,
    secret_link::check,
];

pub(super) fn run(facts: &Facts) -> impl Iterator<Item = Finding> {
    threads::map(RULES, facts.project.files().len(), |check| check(facts)).into_iter().flatten()
}
