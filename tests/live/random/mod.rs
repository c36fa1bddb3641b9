//! Seeded random trees. A seed always gives the same case.

pub mod claude;
pub mod codex;
pub mod copilot;
pub mod gemini;
mod markdown;
pub mod opencode;
mod packed;
mod scope;
mod settings;
pub mod skills;
mod worktree;

use fastrand::Rng;

use crate::support::case::Piece;

struct Dice(Rng);

impl Dice {
    fn new(seed: u64) -> Self {
        Self(Rng::with_seed(seed))
    }

    fn chance(&mut self, percent: usize) -> bool {
        self.between(0, 99) < percent
    }

    /// Both ends included. Drawn as `u32`, so that a seed means the same on every platform.
    fn between(&mut self, low: usize, high: usize) -> usize {
        low + self.0.u32(0..=(high - low) as u32) as usize
    }

    fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.between(0, items.len() - 1)].clone()
    }

    /// From `low` to `high` results of `make`.
    fn several<T>(&mut self, low: usize, high: usize, mut make: impl FnMut(&mut Self) -> T) -> Vec<T> {
        (0..self.between(low, high)).map(|_| make(self)).collect()
    }

    /// Mostly within a unit or two of `limit`, sometimes well to either side.
    fn around(&mut self, limit: usize) -> usize {
        let spread = self.pick(&[0, 1, 2, 40, limit / 4]).min(limit);
        self.between(limit - spread, limit + spread)
    }

    /// Text of exactly `size`, as `measure` counts it.
    fn filler(&mut self, size: usize, measure: fn(&str) -> usize) -> Vec<Piece> {
        let line = self.pick(&[
            "123456789\n",
            "Keep each function short, and name it for what it returns.\n\n",
            "crlf line\r\n",
            "规则规则规则规则。\n",
            "ok 😀😀 e\u{301}\n",
            "a",
            "😀",
            "中",
        ]);
        vec![("x".into(), size % measure(line)), (line.into(), size / measure(line))]
    }
}

/// `name` in `folder`, where the root is the empty folder.
fn join(folder: &str, name: &str) -> String {
    if folder.is_empty() { name.into() } else { format!("{folder}/{name}") }
}

fn folder_of(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

fn name_of(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

/// The parts of a case's path, counted from the folder that holds both `repo` and `home`.
fn from_base(path: &str) -> Vec<&str> {
    match path.strip_prefix("../") {
        Some(outside) => outside.split('/').collect(),
        None => ["repo"].into_iter().chain(path.split('/')).collect(),
    }
}

/// The relative path that leads from the file `from` to `to`.
fn route(from: &str, to: &str) -> String {
    let (mut from, to) = (from_base(from), from_base(to));
    from.pop();
    let shared = from.iter().zip(&to[..to.len() - 1]).take_while(|(a, b)| a == b).count();
    "../".repeat(from.len() - shared) + &to[shared..].join("/")
}

fn absolute(path: &str) -> String {
    format!("{{base}}/{}", from_base(path).join("/"))
}
