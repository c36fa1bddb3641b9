//! `secret-import`, where the instruction file is itself a link to credentials. Each client reports its own imports.

use std::collections::BTreeMap;
use std::path::Path;

use crate::lint::{Facts, Finding};
use crate::model::{Client, Origin, Route};
use crate::rule::Rule;
use crate::text::listed;

pub fn check(facts: &Facts) -> Vec<Finding> {
    let mut readers: BTreeMap<&Path, Vec<&Client>> = BTreeMap::new();
    for survey in facts.survey.checked() {
        // Credentials are mostly kept out of git, so a link that leads nowhere here works in other clones.
        let dangling = survey.omissions.iter().filter(|omission| omission.reference.file().is_none());
        let routes = survey.deliveries().map(|delivery| &delivery.route).chain(dangling.map(|it| &it.route));
        for route in routes.filter(|route| starts_at_a_secret(route)) {
            let clients = readers.entry(&route.entry.path).or_default();
            if !clients.contains(&survey.client()) {
                clients.push(survey.client());
            }
        }
    }
    let finding = |(link, clients): (&Path, Vec<&Client>)| {
        let titles = listed(clients.iter().map(|client| client.title), usize::MAX);
        let message = format!("this leads to a file that holds credentials, which is sent to the model by {titles}");
        let help = "remove the link, or the setting that names it";
        let profiles = clients.into_iter().flat_map(|client| facts.project.checked_profiles(client));
        Finding::new(Rule::SecretImport, link, message, help).about("link").on(profiles)
    };
    readers.into_iter().map(finding).collect()
}

/// A file that a config lists is reported at its entry in that config.
fn starts_at_a_secret(route: &Route) -> bool {
    route.entry.is_secret && route.importers.is_empty() && route.origin != Origin::Listed
}
