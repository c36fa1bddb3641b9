//! The texts around hooks: a shell command that the guard reads, and the files that `init` and `guard install` edit.

use std::path::Path;

use crate::edit::init;
use crate::guard::{self, install};

/// The input is taken for each of them in turn. An edit only adds, and to install the guard can be taken back.
pub fn hooks(text: &str) {
    let folder = Path::new("/fuzz");
    assert!(guard::overwritten(text, folder).iter().all(|path| path.has_root()));

    for changed in init::with_hook_as_any_kind(text) {
        // An entry takes the place of an empty list.
        let mut rest = changed.chars();
        assert!(text.chars().filter(|c| !" []".contains(*c)).all(|old| rest.any(|new| new == old)));
        assert!(changed.contains("loadlint check --staged"));
    }

    if let Ok(installed) = install::with_guard(folder, text, &install::command(None)) {
        assert!(install::has_guard(&installed));
        let removed = install::without_guard(folder, &installed, &install::vacancies(Some(text))).unwrap();
        assert!(removed.is_none_or(|removed| !install::has_guard(&removed)));
    }
}
