//! What settings do to a session as a whole: they add an organisation's text, or switch loading off.

use crate::clients::claude::ClaudeProject;

use crate::model::{Delivery, Fate, Limit, Omission, Origin, Outcome, Reason, Route, When};
use crate::text::Chars;

use super::gather::View;

/// Adds the managed `claudeMd` to a launch, after the managed CLAUDE.md and before the managed rules.
///
/// Its file is the settings file that holds it, but only the text of that key arrives: see [`policy_text`].
pub(super) fn add_policy<'p>(view: View<'p>, outcome: &mut Outcome<'p>) {
    let Some((entry, text)) = view.settings.policy() else { return };
    let Some(file) = entry.file() else { return };
    let is_before = |delivery: &&Delivery| {
        let route = &delivery.route;
        route.origin == Origin::Managed && route.entry.path.parent() == Some(route.folder)
    };
    let place = outcome.deliveries.iter().take_while(is_before).count();
    let route = Route::to(entry, Origin::Policy, &view.project.root);
    let usual = Fate::whole(When::Launch, Chars::of(text));
    let delivery = Delivery { file, when: When::Launch, route, limit: Limit::None, usual, exceptions: Vec::new() };
    outcome.deliveries.insert(place, delivery);
}

/// The text of a delivery that [`add_policy`] made. Every start folder has the same managed settings.
pub(super) fn policy_text(project: &ClaudeProject) -> Option<&str> {
    project.starts[0].own.policy().map(|(_, text)| text)
}

/// If a variable switches off what loads at this moment, each file that would have come is omitted for that reason.
pub(super) fn obey_switches<'p>(view: View<'p>, when: When, outcome: Outcome<'p>) -> Outcome<'p> {
    let Some(switch) = view.settings.switch_against(when) else { return outcome };
    let omissions =
        outcome.deliveries.into_iter().map(|delivery| omission_of(view, delivery, Reason::SwitchedOff(switch)));
    Outcome { omissions: omissions.collect(), ..Outcome::default() }
}

/// The omission that stands for a delivery which does not happen after all.
pub(super) fn omission_of<'p>(view: View<'p>, delivery: Delivery<'p>, reason: Reason<'p>) -> Omission<'p> {
    let Delivery { file, route, .. } = delivery;
    let imports = route.importers.last().into_iter().flat_map(|&importer| &view.project[importer].imports);
    let imported = imports.filter_map(|import| import.reference.as_ref()).find(|it| it.file() == Some(file));
    let omission = Omission::of_entry(route, reason, view.start.folder());
    Omission { reference: imported.unwrap_or(omission.reference), ..omission }
}
