//! Comparing what loads before and after some repairs, and putting the difference into words.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use super::Repair;
use crate::clients::claude;
use crate::model::{Comparison, Profile, Receipt, Survey, When, compare};
use crate::rule::Rule;
use crate::text::counted;

pub(super) type Compared<'a> = BTreeMap<&'a Path, Comparison<'a>>;

/// A project without some repairs, and with them.
#[derive(Clone, Copy)]
pub(super) struct Effects<'a> {
    pub before: &'a Survey<'a>,
    pub after: &'a Survey<'a>,
}

impl<'a> Effects<'a> {
    pub fn compare(self, profile: &Profile) -> Compared<'a> {
        let side = |survey: &'a Survey<'a>| (&survey.project.files, survey.of(profile.client).deliveries());
        compare(profile, side(self.before), side(self.after))
    }

    /// For Claude Code with the least cap, which is all that matters to when a file loads.
    pub fn compare_claude(self) -> (&'a Profile, Compared<'a>) {
        let profiles = self.after.project.played_profiles(&claude::CLIENT);
        let profile = profiles.into_iter().min_by_key(|profile| profile.cap).expect("a client is played on a profile");
        (profile, self.compare(profile))
    }

    /// A sentence for each file that loads at other times than it did.
    pub fn describe(self, repairs: &[Repair]) -> Vec<String> {
        let widened: HashSet<&Path> =
            repairs.iter().filter(|it| it.rule == Rule::DeadScope).map(Repair::path).collect();
        let (mut more, mut less) = (Vec::new(), Vec::new());
        for (path, Comparison { before, after }) in self.compare_claude().1 {
            let name = self.after.project.display(path);
            let sized = format!("{name} ({})", counted(after.map_or(0, |after| after.fate.whole.0), "character"));
            match (when(before), when(after)) {
                (When::Never | When::Demand, When::Launch) => {
                    more.push(format!("More text loads: {sized}, at launch."))
                }
                (When::Never, When::Demand) => more.push(format!("More text loads: {sized}, on demand.")),
                (When::Demand, When::Demand) if widened.contains(path) => {
                    more.push(format!("More text loads: {sized}, for the files of the mended pattern."));
                }
                (When::Launch, When::Demand) => less.push(format!("{sized} loads on demand, and no longer at launch.")),
                (_, When::Never) => less.push(format!("{name} no longer loads.")),
                _ => {}
            }
        }
        more.into_iter().chain(less).collect()
    }
}

pub(super) fn when(receipt: Option<Receipt>) -> When {
    receipt.map_or(When::Never, |receipt| receipt.when())
}
