//! What a model receives before and after a change, file by file. Every plan to edit files is judged by this.

use std::collections::BTreeMap;
use std::path::Path;

use super::{Delivery, Fate, File, Files, Profile, When};

/// The sum of the ways in which one file arrives.
#[derive(Clone, Copy)]
pub struct Receipt<'a> {
    pub file: &'a File,
    /// The earliest and least conditional of them.
    pub first: &'a Delivery<'a>,
    /// The one that brings the least, and what it brings.
    pub worst: &'a Delivery<'a>,
    pub fate: Fate,
}

impl<'a> Receipt<'a> {
    pub fn when(&self) -> When {
        self.first.when
    }

    /// The folder and the patterns that a touched file must match for this one to come, if there are any.
    pub fn scope(&self) -> Option<(&'a Path, &'a [String])> {
        let route = &self.first.route;
        (!route.scope.is_empty()).then_some((route.folder, route.scope))
    }

    /// Counted from the end, so that a line more or less further up makes no difference.
    pub fn lost_lines(&self) -> usize {
        let lines = self.file.document().map_or(0, |document| document.source.line_count());
        self.fate.cut.map_or(0, |cut| (lines + 1).saturating_sub(cut.line).max(1))
    }
}

/// `None` on a side on which the file does not arrive.
#[derive(Clone, Copy, Default)]
pub struct Comparison<'a> {
    pub before: Option<Receipt<'a>>,
    pub after: Option<Receipt<'a>>,
}

/// Each file that arrives on either side, by its real path. A side is a project, and some of its deliveries.
pub fn compare<'a>(
    profile: &Profile,
    before: (&'a Files, impl Iterator<Item = &'a Delivery<'a>>),
    after: (&'a Files, impl Iterator<Item = &'a Delivery<'a>>),
) -> BTreeMap<&'a Path, Comparison<'a>> {
    let mut comparisons: BTreeMap<&Path, Comparison> = BTreeMap::new();
    let add = |so_far: &mut Option<Receipt<'a>>, file: &'a File, delivery: &'a Delivery<'a>| {
        let fate = delivery.fate(profile);
        let receipt = so_far.get_or_insert(Receipt { file, first: delivery, worst: delivery, fate });
        let order = |delivery: &Delivery| (delivery.when, !delivery.route.scope.is_empty());
        if order(delivery) < order(receipt.first) {
            receipt.first = delivery;
        }
        if fate.loaded < receipt.fate.loaded {
            (receipt.worst, receipt.fate) = (delivery, fate);
        }
    };
    for delivery in before.1 {
        let file = &before.0[delivery.file];
        add(&mut comparisons.entry(&file.path).or_default().before, file, delivery);
    }
    for delivery in after.1 {
        let file = &after.0[delivery.file];
        add(&mut comparisons.entry(&file.path).or_default().after, file, delivery);
    }
    comparisons
}
