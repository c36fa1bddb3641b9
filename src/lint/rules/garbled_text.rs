//! Files that are not UTF-8, which is the only encoding that clients read.

use crate::lint::{Facts, Finding};
use crate::model::{File, Profile, Status};
use crate::rule::{Rule, Severity};

pub fn check(facts: &Facts) -> Vec<Finding> {
    facts.project.files().filter_map(|(_, file)| finding(facts, file)).collect()
}

struct IsUtf16(bool);

impl IsUtf16 {
    fn of(bytes: &[u8]) -> Self {
        let has_mark = bytes.starts_with(&[0xFF, 0xFE]) || bytes.starts_with(&[0xFE, 0xFF]);
        // Without its mark, UTF-16 of Latin text is valid UTF-8 in which every other byte is NUL.
        Self(has_mark || (bytes.len() >= 4 && memchr::memchr_iter(0, bytes).count() * 3 > bytes.len()))
    }
}

fn finding(facts: &Facts, file: &File) -> Option<Finding> {
    let document = file.document()?;
    let bytes = document.bytes();
    let &IsUtf16(is_utf16) = document.derived(|| IsUtf16::of(bytes));
    if !is_utf16 && document.is_utf8() {
        return None;
    }
    // A client may remove the bad bytes, as with a comment. A cut does not excuse them.
    let receives_garbage = |profile: &&Profile| {
        let survey = facts.survey.of(profile.client);
        if facts.survey.is_only_addon(file.id) {
            return survey.every_arrival(file.id).next().is_some();
        }
        let Some((delivery, mut fate)) = survey.worst(file.id, profile) else { return false };
        fate.cut = None;
        let text = survey.loader.text(file, delivery, &fate).unwrap_or_default();
        fate.status != Status::Never && (is_utf16 || text.contains('\u{fffd}'))
    };
    let profiles: Vec<&Profile> = facts.project.profiles.iter().filter(receives_garbage).collect();
    if profiles.is_empty() {
        return None;
    }
    // A skill spoils only the sessions that use it.
    let severity = if facts.survey.is_only_addon(file.id) { Severity::Warning } else { Severity::Error };
    let finding = |message| {
        Finding::new(Rule::GarbledText, &file.path, message, "save the file as UTF-8").on(profiles).severity(severity)
    };
    Some(match str::from_utf8(bytes) {
        Err(fault) if !is_utf16 => {
            finding("this file is not valid UTF-8, so the model receives \u{fffd} in place of some of its characters")
                .at(file, fault.valid_up_to()..fault.valid_up_to(), "the first such")
                .sized(document.source.text().matches('\u{fffd}').count())
        }
        _ => finding("this file is UTF-16, which the client reads as UTF-8: the model receives garbage")
            .sized(bytes.iter().filter(|byte| !b"\0\r".contains(byte)).count()),
    })
}
