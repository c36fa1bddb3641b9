//! Files that load on demand, and are cut at the cap.

use super::{Facts, wording};
use crate::clients::claude::{ClaudeFile, ClaudeText, fate_under_cap};
use crate::document::Document;
use crate::lint::{Command, Finding, Measure, as_with_lf, check_each, quoted_headings};
use crate::model::{Cut, Fate, FileId, Limit, Profile};
use crate::rule::Rule;
use crate::text::{Chars, grouped, percent};

/// A line longer than this is worth a word: the whole of it goes when any of it is past the cap.
const LONG_LINE: Chars = Chars(2_000);

/// The cut backs up to a line break, so an edit that adds nothing can still move it by a line of ordinary length.
const LEEWAY: Chars = Chars(1_000);

pub fn check(facts: &Facts) -> Vec<Finding> {
    check_each(facts.loaded_files(), |&(id, file)| finding(facts, id, file))
}

fn finding(facts: &Facts, id: FileId, file: &ClaudeFile) -> Option<Finding> {
    let document = file.document()?;
    let delivery = facts.survey.arrivals(id).iter().find(|delivery| delivery.limit == Limit::Cap)?;
    let fates = facts.profiles.iter().map(|&profile| (profile, delivery.fate(profile)));
    let cuts: Vec<(&Profile, Fate, Cut)> =
        fates.filter_map(|(profile, fate)| Some((profile, fate, fate.cut?))).collect();
    let &(worst, _, cut) = cuts.iter().min_by_key(|(_, fate, _)| fate.loaded)?;

    let mut message = format!("only the start of this file reaches the model: it has {} characters", document.chars());
    for (profile, fate, cut) in &cuts {
        let (share, line) = (percent(fate.loaded, fate.whole), grouped(cut.line));
        message += &format!("\n{} receives {} ({share}%) and loses line {line} onward", profile.name, fate.loaded);
    }
    let lost = document.headings_from(cut.offset);
    if file.is_prose() && !lost.is_empty() {
        message += &format!("\nlost on {}: {}", worst.name, quoted_headings(lost, 3));
    }
    let length = Chars::of(document.source.line(cut.line));
    let label = match length > LONG_LINE && cut.offset == document.source.line_span(cut.line).start {
        true => format!("{} stops before this line of {length} characters", worst.name),
        false => format!("{} stops here", worst.name),
    };
    let (help, command) = wording::split_advice(facts, id, "split it into parts that each load whole", Command::Split);
    let finding = Finding::new(Rule::PrefixOnly, &file.path, message, help).suggesting(command).at(
        file,
        cut.offset..cut.offset,
        label,
    );
    let profiles = || cuts.iter().map(|(profile, ..)| *profile);
    let size = as_with_lf(document.chars().0, document.text());
    Some(finding.on(profiles()).sized(size).measured([measure(facts, file, document, profiles())]))
}

/// What each profile loses of the file when it is checked out with LF.
fn measure<'a>(
    facts: &Facts,
    file: &ClaudeFile,
    document: &Document,
    profiles: impl Iterator<Item = &'a Profile>,
) -> Measure {
    let source = document.source.text();
    let with_lf = source.contains("\r\n").then(|| Document::new(source.replace("\r\n", "\n").into_bytes()));
    let document = with_lf.as_ref().unwrap_or(document);
    let lost = profiles.filter_map(|profile| {
        let fate = fate_under_cap(document, profile, facts.project.version);
        fate.cut.map(|_| (profile.name.clone(), (fate.whole - fate.loaded).0 as u64))
    });
    let size = Some(document.chars().0 as u64);
    Measure { size, lost: lost.collect(), leeway: LEEWAY.0 as u64, ..Measure::of(&file.path, "") }
}
