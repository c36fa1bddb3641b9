//! Finds the file that brings in the most when the model reads it, for any client.
//!
//! Playing a read of each file would cost files times rules. Instead the client plays one `Moment::TouchAnyIn` for
//! each folder that has instruction files, which gives the [`Offers`]. A read brings what its nearest such folder
//! offers and what the start offers, less the scoped files whose patterns miss it. Files that match the same patterns
//! are one class, and a class is weighed once in each folder.
//!
//! Where that sum may be wrong, as with a negated pattern, the client plays the read in full: see [`Reads::read`].

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;
use std::path::{Path, PathBuf};

use foldhash::{HashMap, HashSet};

use super::classes::Classes;
use super::{Delivery, FileId, Limit, Profile, Reference};
use crate::text::Chars;
use crate::tree::{Index, Kind, PathPattern, Sieve, Tree};

/// One read of one file, in a fresh clone.
pub struct Touch<'p> {
    pub touched: PathBuf,
    /// The start, or the nearest folder that has instruction files or is one of [`Reads::named_folders`].
    pub folder: PathBuf,
    /// Each with its weight.
    pub deliveries: Vec<(Delivery<'p>, u64)>,
    pub weight: u64,
}

/// All that reads can bring in after one launch.
pub struct Offers<'p> {
    start: &'p Path,
    /// Each once, however many folders offer it. The lists below hold places in this one.
    deliveries: Vec<Delivery<'p>>,
    places: HashMap<(*const Reference, FileId, Limit, Chars, bool), usize>,
    /// The scoped files that are offered to a read anywhere under the start.
    everywhere: Vec<usize>,
    by_folder: Vec<(&'p Path, Vec<usize>)>,
}

impl<'p> Offers<'p> {
    pub fn new(start: &'p Path) -> Self {
        Self {
            start,
            deliveries: Vec::new(),
            places: HashMap::default(),
            everywhere: Vec::new(),
            by_folder: Vec::new(),
        }
    }

    /// Takes what [`super::Moment::TouchAnyIn`] brings for a folder.
    pub fn add(&mut self, folder: &'p Path, deliveries: Vec<Delivery<'p>>) {
        let places = deliveries.into_iter().map(|delivery| {
            let Delivery { file, limit, usual, ref route, .. } = delivery;
            *self.places.entry((route.entry, file, limit, usual.loaded, route.scope.is_empty())).or_insert_with(|| {
                self.deliveries.push(delivery);
                self.deliveries.len() - 1
            })
        });
        let places = places.collect();
        if folder.as_os_str() == self.start.as_os_str() {
            self.everywhere = places;
        } else {
            self.by_folder.push((folder, places));
        }
    }
}

/// What the search needs to know of one client.
pub trait Reads<'p> {
    /// The patterns of a delivery that has a scope. They count from the folder of its route.
    fn patterns(&self, _delivery: &Delivery<'p>) -> Vec<&'p dyn PathPattern> {
        Vec::new()
    }

    /// The folders under `start` that get a heaviest touch of their own although they have no instruction files.
    fn named_folders(&self, _index: &Index, _start: usize, _offered: &[Delivery<'p>]) -> Vec<usize> {
        Vec::new()
    }

    fn ties(&self) -> Ties {
        Ties::FirstFolder
    }

    fn read(&self, file: &Candidate<'_, 'p>) -> Read<'p>;
}

/// Which of two files is named when both bring in the same amount.
#[derive(Clone, Copy)]
pub enum Ties {
    /// The first in the first folder, with parents first.
    FirstFolder,
    /// In the first [`Touch::folder`], the first of those that the most patterns match, by weight.
    MostPatterns,
}

/// A file that may be the heaviest.
pub struct Candidate<'a, 'p> {
    pub path: &'a Path,
    pub kind: Kind,
    /// What its folder and its patterns bring.
    pub offered: &'a [&'a Delivery<'p>],
    /// Whether a negated pattern matches it, or one file is offered both by its folder and everywhere.
    pub is_in_doubt: bool,
}

pub enum Read<'p> {
    AsOffered,
    /// This is what each file of its class brings.
    Usual(Vec<Delivery<'p>>),
    /// This holds for this file alone. A read that fails brings nothing.
    Special(Vec<Delivery<'p>>),
}

pub struct Touches<'a, 'p> {
    tree: &'a dyn Tree,
    index: &'a Index,
    client: &'a dyn Reads<'p>,
    offers: Offers<'p>,
    files_offered_everywhere: HashSet<FileId>,
    /// For each delivery, the patterns of which one must match.
    needs: Vec<Vec<usize>>,
    triggers: Vec<Trigger>,
    classes: Classes,
    regions: Vec<Region>,
}

/// One pattern.
struct Trigger {
    is_negated: bool,
    /// The deliveries that are offered everywhere, and that it brings.
    brings: Vec<usize>,
}

/// The files that have one [`Touch::folder`].
struct Region {
    folder: usize,
    /// A place in [`Offers::by_folder`].
    offer: Option<usize>,
    entries: Vec<Range<usize>>,
}

/// The weights in one search.
struct Scale<'a, 'p> {
    weigh: &'a dyn Fn(&Delivery<'p>) -> u64,
    of_delivery: Vec<u64>,
    /// The most that the patterns of each class bring. A file that two of them bring counts twice.
    of_class: Vec<u64>,
}

/// The greater wins. All but the weight only settles [`Ties`].
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    weight: u64,
    folder: Reverse<usize>,
    pattern_weight: u64,
    file: Reverse<usize>,
}

impl Rank {
    /// Only a greater weight beats this.
    fn at_limit(weight: u64) -> Self {
        Self { weight, folder: Reverse(0), pattern_weight: u64::MAX, file: Reverse(0) }
    }
}

impl<'a, 'p> Touches<'a, 'p> {
    /// `None` if nothing is offered, or the tree has no listing of the start.
    pub fn new(tree: &'a dyn Tree, offers: Offers<'p>, client: &'a dyn Reads<'p>) -> Option<Self> {
        if offers.deliveries.is_empty() {
            return None;
        }
        let index = tree.listing()?.index();
        let start = index.position(offers.start)?;

        // A pattern that many files share is searched for once.
        let (mut patterns, mut numbers, mut needs) = (Vec::new(), HashMap::default(), Vec::new());
        for delivery in &offers.deliveries {
            let own = if delivery.route.scope.is_empty() { Vec::new() } else { client.patterns(delivery) };
            let base = delivery.route.folder;
            needs.push(Vec::from_iter(own.into_iter().map(|pattern| {
                *numbers.entry((base.as_os_str(), pattern.text())).or_insert_with(|| {
                    patterns.push((base, pattern));
                    patterns.len() - 1
                })
            })));
        }
        let mut triggers: Vec<Trigger> = patterns
            .iter()
            .map(|(_, pattern)| Trigger { is_negated: pattern.is_negated(), brings: Vec::new() })
            .collect();
        for own in &mut needs {
            own.retain(|&pattern| !triggers[pattern].is_negated);
        }
        for &place in &offers.everywhere {
            needs[place].iter().for_each(|&pattern| triggers[pattern].brings.push(place));
        }

        let sieve = Sieve::new(index, patterns.iter().flat_map(|(_, pattern)| pattern.clues()));
        Some(Self {
            files_offered_everywhere: offers.everywhere.iter().map(|&place| offers.deliveries[place].file).collect(),
            classes: Classes::new(&sieve, start, &patterns),
            regions: regions(index, start, &offers, client.named_folders(index, start, &offers.deliveries)),
            tree,
            index,
            client,
            offers,
            needs,
            triggers,
        })
    }

    /// For each profile, the heaviest touch in characters.
    pub fn heaviest_on(&self, profiles: &[&Profile]) -> Vec<Option<Touch<'p>>> {
        profiles.iter().map(|profile| self.heaviest(0, &|delivery| delivery.fate(profile).loaded.0 as u64)).collect()
    }

    /// The heaviest touch of all, if it weighs more than `limit`.
    pub fn heaviest(&self, limit: u64, weigh: &dyn Fn(&Delivery<'p>) -> u64) -> Option<Touch<'p>> {
        let scale = self.scale(weigh);
        let most_in = |region: &Region| {
            let by_patterns = self.files(region).map(|file| scale.of_class[self.classes.of(file)]).max();
            self.most_by_folder(region, &scale) + by_patterns.unwrap_or(0)
        };
        let mut regions: Vec<(u64, &Region)> = self.regions.iter().map(|region| (most_in(region), region)).collect();
        regions.sort_by_key(|&(most, _)| Reverse(most));
        let (mut to_beat, mut heaviest) = (Rank::at_limit(limit), None);
        for (most, region) in regions {
            if most < to_beat.weight {
                break;
            }
            if let Some((rank, touch)) = self.heaviest_in(region, &scale, to_beat) {
                (to_beat, heaviest) = (rank, Some(touch));
            }
        }
        heaviest
    }

    /// The heaviest touch of each folder in which one weighs more than `limit`, parents first.
    pub fn each_over(&self, limit: u64, weigh: &dyn Fn(&Delivery<'p>) -> u64) -> Vec<Touch<'p>> {
        let scale = self.scale(weigh);
        let found = self.regions.iter().filter_map(|region| self.heaviest_in(region, &scale, Rank::at_limit(limit)));
        found.map(|(_, touch)| touch).collect()
    }

    fn scale<'s>(&self, weigh: &'s dyn Fn(&Delivery<'p>) -> u64) -> Scale<'s, 'p> {
        let of_delivery: Vec<u64> = self.offers.deliveries.iter().map(weigh).collect();
        let of_trigger = |trigger: &Trigger| trigger.brings.iter().map(|&place| of_delivery[place]).sum();
        let of_class = self.classes.sums(&self.triggers.iter().map(of_trigger).collect::<Vec<u64>>());
        Scale { weigh, of_delivery, of_class }
    }

    /// Tries the files of a region, from the one that could bring the most, until none can beat the best so far.
    fn heaviest_in(&self, region: &Region, scale: &Scale<'_, 'p>, mut to_beat: Rank) -> Option<(Rank, Touch<'p>)> {
        let (by_folder, ties) = (self.most_by_folder(region, scale), self.client.ties());
        let best_case = |file: usize| {
            let by_patterns = scale.of_class[self.classes.of(file)];
            let (folder, pattern_weight) = match ties {
                Ties::FirstFolder => (self.index.parent(file), 0),
                Ties::MostPatterns => (region.folder, by_patterns),
            };
            Rank { weight: by_folder + by_patterns, folder: Reverse(folder), pattern_weight, file: Reverse(file) }
        };
        let mut queue: BinaryHeap<Rank> = self.files(region).map(best_case).filter(|rank| *rank > to_beat).collect();
        let (mut heaviest, mut settled) = (None, HashSet::default());
        while let Some(most) = queue.pop()
            && most > to_beat
        {
            let (file, class) = (most.file.0, self.classes.of(most.file.0));
            if settled.contains(&class) {
                continue;
            }
            let (places, is_in_doubt) = self.offered(region, class);
            if (Rank { weight: places.iter().map(|&place| scale.of_delivery[place]).sum(), ..most }) < to_beat {
                settled.insert(class);
                continue;
            }
            let touched = self.index.path(file);
            // What only this machine has must not change the answer.
            if self.tree.is_personal(&touched) {
                continue;
            }
            let offered: Vec<&Delivery> = places.iter().map(|&place| &self.offers.deliveries[place]).collect();
            let candidate = Candidate { path: &touched, kind: self.index.kind(file), offered: &offered, is_in_doubt };
            let read = self.client.read(&candidate);
            if !matches!(read, Read::Special(_)) {
                settled.insert(class);
            }
            let deliveries: Vec<(Delivery, u64)> = match read {
                Read::AsOffered => {
                    offered.into_iter().cloned().zip(places.iter().map(|&place| scale.of_delivery[place])).collect()
                }
                Read::Usual(played) | Read::Special(played) => {
                    let weights: Vec<u64> = played.iter().map(scale.weigh).collect();
                    played.into_iter().zip(weights).collect()
                }
            };
            let weight = deliveries.iter().map(|(_, weight)| weight).sum();
            if (Rank { weight, ..most }) > to_beat {
                to_beat = Rank { weight, ..most };
                heaviest = Some(Touch { touched, folder: self.index.path(region.folder), deliveries, weight });
            }
        }
        Some((to_beat, heaviest?))
    }

    /// What is offered to the files of one class in a region, and [`Candidate::is_in_doubt`].
    fn offered(&self, region: &Region, class: usize) -> (Vec<usize>, bool) {
        let mut matched: Vec<usize> = self.classes.patterns(class).collect();
        matched.reverse();
        let mut places: Vec<usize> = matched.iter().flat_map(|&it| &self.triggers[it].brings).copied().collect();
        places.sort_unstable();
        places.dedup();
        let own = self.offer_of(region);
        places.extend(own.iter().filter(|&&place| {
            self.offers.deliveries[place].route.scope.is_empty()
                || self.needs[place].iter().any(|pattern| matched.binary_search(pattern).is_ok())
        }));
        let is_in_doubt = matched.iter().any(|&pattern| self.triggers[pattern].is_negated)
            || own.iter().any(|&place| self.files_offered_everywhere.contains(&self.offers.deliveries[place].file));
        (places, is_in_doubt)
    }

    fn offer_of(&self, region: &Region) -> &[usize] {
        region.offer.map_or(&[], |offer| &self.offers.by_folder[offer].1)
    }

    fn most_by_folder(&self, region: &Region, scale: &Scale) -> u64 {
        self.offer_of(region).iter().map(|&place| scale.of_delivery[place]).sum()
    }

    fn files(&self, region: &Region) -> impl Iterator<Item = usize> {
        region.entries.iter().flat_map(|entries| self.index.files_in(entries.clone()))
    }
}

/// Divides all under `start` among it, the folders that offer something and the `named` ones. Parents come first.
fn regions(index: &Index, start: usize, offers: &Offers, named: Vec<usize>) -> Vec<Region> {
    let offering = offers.by_folder.iter().enumerate();
    let offering = offering.filter_map(|(offer, (folder, _))| Some((index.position(folder)?, Some(offer))));
    let mut folders: Vec<_> = offering.chain(named.into_iter().chain([start]).map(|folder| (folder, None))).collect();
    folders.retain(|(folder, _)| index.stretch(start).contains(folder));
    folders.sort_unstable_by_key(|&(folder, offer)| (folder, offer.is_none()));
    folders.dedup_by_key(|(folder, _)| *folder);

    // `open` has the regions that hold the current folder. Each folder is cut out of the innermost one.
    let (mut regions, mut open) = (Vec::<Region>::new(), Vec::<usize>::new());
    for (folder, mut offer) in folders {
        open.retain(|&region| index.stretch(regions[region].folder).contains(&folder));
        let entries = index.stretch(folder);
        if let Some(outer) = open.last().map(|&region| &mut regions[region])
            && let Some(rest) = outer.entries.pop()
        {
            outer.entries.extend([rest.start..entries.start, entries.end..rest.end]);
            offer = offer.or(outer.offer);
        }
        open.push(regions.len());
        regions.push(Region { folder, offer, entries: vec![entries] });
    }
    regions
}
