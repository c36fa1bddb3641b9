//! Reduces a tree on which loadlint and the client disagree to a small one on which they still do.

use std::path::Path;

use crate::support::case::{Case, Content, DEFAULT_MODEL, Piece};
use crate::trial::{self, Comparison};

/// Each attempt starts the client, which takes about half a second.
const MOST_ATTEMPTS: usize = 200;

pub fn shrink(found: Comparison) -> Comparison {
    let mut search = Search { best: found, attempts: 0 };
    loop {
        let before = search.case().clone();
        search.pass();
        if *search.case() == before {
            return search.best;
        }
    }
}

struct Search {
    best: Comparison,
    attempts: usize,
}

impl Search {
    fn case(&self) -> &Case {
        &self.best.recorded
    }

    fn pass(&mut self) {
        self.thin(self.case().touch.clone(), |case, touch| case.touch = touch);
        let files = self.case().files.clone().into_iter();
        let (touched, others): (Vec<_>, Vec<_>) = files.partition(|(path, _)| self.case().touch.contains(path));
        self.thin(others, |case, kept| case.files = kept.into_iter().chain(touched.clone()).collect());
        self.thin(self.case().env.clone().into_iter().collect(), |case, env| case.env = env.into_iter().collect());
        self.thin(self.case().add_dirs.clone(), |case, folders| case.add_dirs = folders);
        self.attempt(|case| case.start = ".".into());
        if self.case().is_claude() {
            self.attempt(|case| case.model = DEFAULT_MODEL.into());
        }
        for (path, content) in self.case().files.clone() {
            let set = |case: &mut Case, content| drop(case.files.insert(path.clone(), content));
            // Most files matter only by being there.
            if !matches!(content, Content::Link { .. }) && !self.attempt(|case| set(case, "x\n".into())) {
                self.thin(lines(&content), |case, kept| set(case, Content::from_pieces(kept)));
            }
        }
    }

    /// Drops runs of `items`, from all of them down to one at a time, while the disagreement lasts.
    fn thin<T: Clone>(&mut self, mut items: Vec<T>, set: impl Fn(&mut Case, Vec<T>)) {
        let mut run = items.len();
        while run > 0 && self.attempts < MOST_ATTEMPTS {
            let mut at = 0;
            while at < items.len() {
                let mut kept = items.clone();
                kept.drain(at..items.len().min(at + run));
                if self.attempt(|case| set(case, kept.clone())) {
                    items = kept;
                } else {
                    at += run;
                }
            }
            run = if run == 1 { 0 } else { run.div_ceil(2).min(items.len()) };
        }
    }

    /// Keeps `change` if the two still disagree after it.
    fn attempt(&mut self, change: impl FnOnce(&mut Case)) -> bool {
        let mut smaller = self.case().clone();
        change(&mut smaller);
        if smaller == *self.case() {
            return true;
        }
        // loadlint refuses to add a folder that is not there, which is not the disagreement that is being shrunk.
        if self.attempts >= MOST_ATTEMPTS || !keeps_added_folders(self.case(), &smaller) {
            return false;
        }
        self.attempts += 1;
        let outcome = trial::compare(&smaller).ok().filter(|outcome| outcome.disagreement.is_some());
        outcome.map(|outcome| self.best = outcome).is_some()
    }
}

/// Whether each added folder that held a file still does.
fn keeps_added_folders(before: &Case, after: &Case) -> bool {
    let has_file = |case: &Case, folder: &str| case.files.keys().any(|path| Path::new(path).starts_with(folder));
    after.add_dirs.iter().all(|folder| has_file(after, folder) || !has_file(before, folder))
}

/// The parts that can be dropped from a file: single lines, and repeated pieces whole.
fn lines(content: &Content) -> Vec<Piece> {
    let split = |text: &str| text.split_inclusive('\n').map(|line| (line.to_owned(), 1)).collect::<Vec<_>>();
    match content {
        Content::Text(text) => split(text),
        Content::Pieces(pieces) => {
            pieces.iter().flat_map(|piece| if piece.1 == 1 { split(&piece.0) } else { vec![piece.clone()] }).collect()
        }
        Content::Link { .. } | Content::Bytes { .. } => Vec::new(),
    }
}
