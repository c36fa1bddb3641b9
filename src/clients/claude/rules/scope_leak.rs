//! Files that a scoped rule imports, and that load outside its scope.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use super::{Facts, wording};
use crate::clients::claude::{ClaudeText, Folder};
use crate::lint::Finding;
use crate::model::{FileId, Reference, When};
use crate::rule::Rule;
use crate::text::counted;

pub fn check(facts: &Facts) -> Vec<Finding> {
    let project = facts.project;
    let is_scoped = |id: FileId| project[id].scope().is_some_and(|scope| !scope.takes_everything());
    let rules = project.files().filter(|(id, file)| !file.imports.is_empty() && is_scoped(*id));
    let imports = rules.flat_map(|(id, rule)| rule.imports.iter().map(move |import| (id, rule, import)));
    let imports = imports.filter(|(.., import)| import.secret().is_none());
    let mut unscoped_in: HashMap<&Path, HashSet<FileId>> = HashMap::new();
    let findings = imports.filter_map(|(id, rule, import)| {
        let target = import.reference.as_ref()?.file().filter(|&target| project[target].scope().is_none())?;
        let arrivals = facts.survey.arrivals(target);
        let leak = arrivals.iter().find(|it| it.route.origin.is_rule() && it.route.importers.last() == Some(&id))?;
        // What would load at that moment anyway is no leak.
        let anyway = unscoped_in.entry(leak.route.folder).or_insert_with(|| {
            let entries = project.folder_at(leak.route.folder).into_iter().flat_map(Folder::entries);
            let unscoped = entries.filter_map(Reference::file).filter(|&entry| !is_scoped(entry));
            unscoped.flat_map(|entry| project[entry].imported_files().chain([entry])).collect()
        });
        if anyway.contains(&target) {
            return None;
        }
        let (name, size) = (project.name(target), counted(project[target].document()?.chars().0, "character"));
        let when = match leak.when {
            When::Launch => "at launch, in every session".into(),
            _ => format!("for any file under {}", project.display(leak.route.folder)),
        };
        let token = wording::token(rule, import);
        let message = format!("`{token}` loads {name} ({size}) {when}: a rule's `paths` do not apply to its imports");
        let help = format!(
            "give {name} frontmatter with the same `paths`, or name it in backticks so that the model reads it when it \
             needs to"
        );
        let finding = Finding::new(Rule::ScopeLeak, &rule.path, message, help);
        Some(finding.at(rule, import.mention.span.clone(), "ignores the scope").about(name))
    });
    findings.collect()
}
