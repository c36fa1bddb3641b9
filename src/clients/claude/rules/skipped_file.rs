//! Files that are too large to load at all.

use super::Facts;
use crate::clients::claude::limits;
use crate::lint::Finding;
use crate::model::Reason;
use crate::rule::Rule;

pub fn check(facts: &Facts) -> Vec<Finding> {
    let is_skipped = |id| facts.survey.absence(id).is_some_and(|omission| matches!(omission.reason, Reason::TooLarge));
    let skipped = facts.project.files().filter(|(id, _)| is_skipped(*id)).map(|(_, file)| {
        let (size, limit) = (file.size(), limits().file_bytes);
        let message = format!(
            "none of this file loads, nor anything that it imports: it has {size} bytes, and the client skips a file \
             over {limit} (4 MiB) without a word"
        );
        let help = "keep the instructions here, and move the bulk to a file that the model can search when it needs to";
        Finding::new(Rule::SkippedFile, &file.path, message, help).sized(size.0)
    });
    skipped.collect()
}
