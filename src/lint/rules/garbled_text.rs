use crate::lint::{Facts, Finding};
use crate::load::Status;
use crate::profile::Profile;
use crate::rule::{Rule, Severity};

pub fn check(facts: &Facts) -> Vec<Finding> {
    let findings = facts.project.files().filter_map(|(id, file)| {
        let document = file.document()?;
        let bytes = document.bytes();
        let has_mark = bytes.starts_with(&[0xFF, 0xFE]) || bytes.starts_with(&[0xFE, 0xFF]);
        // Without its mark, UTF-16 of Latin text is valid UTF-8 in which every other byte is NUL.
        let is_utf16 = has_mark || (bytes.len() >= 4 && memchr::memchr_iter(0, bytes).count() * 3 > bytes.len());
        // Bytes in a comment or in frontmatter do not reach Claude Code.
        let is_garbled = |profile: &&Profile| is_utf16 || profile.is_codex() || document.text().contains('\u{fffd}');
        let receives =
            |profile: &&Profile| facts.survey.worst(id, profile).is_some_and(|(_, fate)| fate.status != Status::Never);
        let profiles: Vec<&Profile> = facts
            .profiles
            .iter()
            .filter(|_| is_utf16 || !document.is_utf8())
            .filter(is_garbled)
            .filter(receives)
            .collect();
        let is_only_codex = profiles.first()?.is_codex() && profiles.len() == 1;
        let finding = |message: &str| {
            Finding::new(Rule::GarbledText, &file.path, message, "save the file as UTF-8").on(profiles.iter().copied())
        };
        let finding = match str::from_utf8(bytes) {
            Err(fault) if !is_utf16 => {
                let at = fault.valid_up_to();
                finding(
                    "this file is not valid UTF-8, so the model receives \u{fffd} in place of some of its characters",
                )
                .at(file, at..at, "the first such")
                .sized(document.source.text().matches('\u{fffd}').count())
            }
            _ => finding("this file is UTF-16, which the client reads as UTF-8: the model receives garbage")
                .sized(bytes.iter().filter(|byte| !b"\0\r".contains(byte)).count()),
        };
        Some(if is_only_codex && !facts.selection.is_sure_of_codex(facts.tree) {
            finding.severity(Severity::Warning)
        } else {
            finding
        })
    });
    findings.collect()
}
