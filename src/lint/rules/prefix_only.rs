use super::{codex_budget, wording};
use crate::document::Document;
use crate::lint::{Facts, Finding, Measure};
use crate::load::{Channel, Cut, Fate, Status, fit_document};
use crate::profile::Profile;
use crate::project::{File, FileId};
use crate::rule::Rule;
use crate::text::{Chars, grouped, percent};

/// A line longer than this is worth a word: the whole of it goes when any of it is past the cap.
const LONG_LINE: Chars = Chars(2_000);

/// The cut backs up to a line break, so an edit that adds nothing can still move it by a line of ordinary length.
const LEEWAY: Chars = Chars(1_000);

pub fn check(facts: &Facts) -> Vec<Finding> {
    let mut for_codex = codex_budget::findings(facts);
    let mut findings = Vec::new();
    for (id, file) in facts.loaded_files() {
        let Some(mut finding) = for_claude(facts, id, file) else { continue };
        if let Some(codex) = for_codex.remove(&id) {
            finding.message = format!("{}\n{}", finding.message, codex.message);
            finding.profiles.extend(codex.profiles);
            finding.measures.extend(codex.measures);
        }
        findings.push(finding);
    }
    findings.extend(for_codex.into_values());
    findings
}

fn for_claude(facts: &Facts, id: FileId, file: &File) -> Option<Finding> {
    let document = file.document()?;
    let is_over = |profile: &&Profile| profile.cap().is_some_and(|cap| document.chars() > cap);
    let fates = facts.claude_profiles().filter(is_over).map(|profile| (profile, facts.survey.demand_fate(id, profile)));
    let cuts: Vec<(&Profile, Fate, Cut)> = fates
        .filter_map(|(profile, fate)| {
            fate.filter(|it| it.status == Status::Prefix).and_then(|it| Some((profile, it, it.cut?)))
        })
        .collect();
    let &(worst, _, cut) = cuts.iter().min_by_key(|(_, fate, _)| fate.loaded)?;

    let mut message = format!("only the start of this file reaches the model: it has {} characters", document.chars());
    for (profile, fate, cut) in &cuts {
        let (share, line) = (percent(fate.loaded, fate.whole), grouped(cut.line));
        message += &format!("\n{} receives {} ({share}%) and loses line {line} onward", profile.name, fate.loaded);
    }
    let lost = document.headings_from(cut.offset);
    if file.is_prose() && !lost.is_empty() {
        message += &format!("\nlost on {}: {}", worst.name, wording::headings(lost, 3));
    }
    let length = Chars::of(document.source.line(cut.line));
    let label = match length > LONG_LINE && cut.offset == document.source.line_span(cut.line).start {
        true => format!("{} stops before this line of {length} characters", worst.name),
        false => format!("{} stops here", worst.name),
    };
    let help = wording::split_advice(facts, id, "split it into parts that each load whole", "");
    let finding = Finding::new(Rule::PrefixOnly, &file.path, message, help).at(file, cut.offset..cut.offset, label);
    let profiles = || cuts.iter().map(|(profile, ..)| *profile);
    let size = wording::as_with_lf(document.chars().0, document.text());
    Some(finding.on(profiles()).sized(size).measured([measure(facts, file, document, profiles())]))
}

/// What each profile loses of the file when it is checked out with LF.
fn measure<'a>(
    facts: &Facts,
    file: &File,
    document: &Document,
    profiles: impl Iterator<Item = &'a Profile>,
) -> Measure {
    let source = document.source.text();
    let with_lf = source.contains("\r\n").then(|| Document::parse(source.replace("\r\n", "\n").into_bytes()));
    let document = with_lf.as_ref().unwrap_or(document);
    let lost = profiles.filter_map(|profile| {
        let fate = fit_document(document, Channel::Demand, profile, facts.project.client);
        fate.cut.map(|_| (profile.name.clone(), (fate.whole - fate.loaded).0 as u64))
    });
    let size = Some(document.chars().0 as u64);
    Measure { size, lost: lost.collect(), leeway: LEEWAY.0 as u64, ..Measure::of(&file.path, "") }
}
