//! Files that Read cannot fetch in one call: those that load, and the documents that they tell the model to read.

use std::path::{Path, PathBuf};

use foldhash::HashMap;

use super::Facts;
use crate::clients::claude::limits;
use crate::clients::claude::read::{Reading, TokenRange, reading_of};
use crate::document::Document;
use crate::lint::pointers::{Pointer, Referrer};
use crate::lint::{Command, Finding, as_with_lf, check_each};
use crate::model::{File, MAX_FILE};
use crate::rule::Rule;
use crate::text::{Bytes, Chars, grouped};
use crate::threads;
use crate::tree::{Contents, Kind};

pub fn check(facts: &Facts) -> Vec<Finding> {
    let mut findings = check_each(facts.loaded_files(), |&(id, file)| {
        let document = file.document()?;
        let (message, long_line) = obstacle(document)?;
        let finding = |help: &str| Finding::new(Rule::PaginatedRead, &file.path, message, help).sized(size(document));
        Some(match long_line {
            Some(start) => finding("break the line up").at(file, start..start, "too long for a page"),
            None => finding("make it smaller. Until then, this lists the Read calls to make")
                .suggesting(Some(Command::Show(facts.project.name(id)))),
        })
    });
    findings.extend(required_reading(facts));
    findings
}

fn size(document: &Document) -> usize {
    as_with_lf(document.size().0, document.source.text())
}

/// What keeps Read from fetching a document, and the offset of the line if one line does.
fn obstacle(document: &Document) -> Option<(String, Option<usize>)> {
    let (max_bytes, max_tokens, source) = (limits().read_bytes, limits().read_tokens, &document.source);
    let refused = || {
        format!(
            "Read refuses this file in one call: it has {} bytes, over the limit of {max_bytes} (256 KiB)",
            document.size()
        )
    };
    match reading_of(document) {
        Reading::OneCall | Reading::MaybePages => None,
        Reading::Pages => Some((refused(), None)),
        Reading::ProbablyPages => {
            let tokens = TokenRange::of(source.text());
            Some((
                format!(
                    "Read probably returns only a first page of this file: it has an estimated {tokens} tokens, over the limit of {max_tokens}"
                ),
                None,
            ))
        }
        Reading::Unpageable { line } => {
            let text = source.line(line);
            let mut message = format!(
                "no Read page can hold line {}: its {} characters are an estimated {} tokens, over the limit of {max_tokens}",
                grouped(line),
                Chars::of(text),
                TokenRange::of(text)
            );
            if document.size() > max_bytes {
                message += &format!("\n{}", refused());
            }
            Some((message, Some(source.line_span(line).start)))
        }
    }
}

/// A finding for each document that does not load, and that loaded text tells the model to read.
fn required_reading(facts: &Facts) -> Vec<Finding> {
    let shared = facts.shared;
    let received = shared.project.files().filter(|(id, _)| facts.survey.every_arrival(*id).next().is_some());
    let received: Vec<&File> = received.map(|(_, file)| file).collect();
    let mut orders: HashMap<PathBuf, Vec<(&File, &Pointer)>> = HashMap::default();
    for (&file, found) in received.iter().zip(threads::map(&received, received.len(), |file| orders_in(facts, file))) {
        for (target, pointer) in found {
            orders.entry(target).or_default().push((file, pointer));
        }
    }
    // With a limit of nothing, only the sizes are fetched.
    let targets: Vec<&Path> = orders.keys().map(PathBuf::as_path).collect();
    let sizes = facts.tree.read(&targets, Bytes(0));
    // The low estimate never gives a token to fewer than two bytes.
    let always_fits = Bytes(2 * limits().read_tokens.0 as u64);
    let large: Vec<&Path> = (targets.into_iter().zip(sizes))
        .filter(|(_, contents)| matches!(contents, Ok(Contents::TooLarge(size)) if *size > always_fits))
        .map(|(path, _)| path)
        .collect();
    let findings = large.iter().zip(facts.tree.read(&large, MAX_FILE)).filter_map(|(&path, contents)| {
        let Ok(Contents::Bytes(bytes)) = contents else { return None };
        let (obstacle, _) = obstacle(&Document::new(bytes))?;
        let (file, line) = orders[path].iter().find_map(|&(file, pointer)| {
            let document = file.document()?;
            let is_meant = !pointer.is_inert(document) && !facts.is_payload(&file.path);
            is_meant.then(|| (file, document.source.line_at(pointer.span.start)))
        })?;
        let name = shared.project.name(file.id);
        let message = format!("{obstacle}\n{name}:{line} tells the model to read it");
        let help = "split the document, or tell the model which section to read or what to search for";
        // It has no size, so that a baseline lets a log or a list of decisions go on growing.
        Some(Finding::new(Rule::PaginatedRead, path, message, help))
    });
    findings.collect()
}

/// The documents that `file` tells the model to read, if they are in every clone and do not load.
fn orders_in<'a>(facts: &Facts<'a>, file: &'a File) -> Vec<(PathBuf, &'a Pointer)> {
    let shared = facts.shared;
    let Some(referrer) = Referrer::of(shared, file) else { return Vec::new() };
    let orders = referrer.pointers.iter().filter(|pointer| pointer.orders_reading);
    let is_unloaded_file = |path: &Path| {
        let is_loaded = shared.project.file_at(path).is_some_and(|id| facts.survey.reaches(id));
        !is_loaded && matches!(facts.tree.kind(path), Ok(Some(Kind::File))) && !facts.tree.is_personal(path)
    };
    let targets = orders.filter_map(|pointer| Some((referrer.target(shared, pointer)?, pointer)));
    targets.filter(|(target, _)| is_unloaded_file(target)).collect()
}
