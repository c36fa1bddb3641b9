//! Telling the model that what it has just written will not all load.

use std::path::Path;

use super::advice::quoted;
use super::content::{Content, as_shown, is_markdown};
use super::{Guard, Problems};
use crate::clients::claude::{MEMORY_MD, limits, tightest};
use crate::model::{FileId, Limit, Profile, Project, Status, Survey};
use crate::paths;
use crate::text::{Bytes, Chars};
use crate::tree::real_path;

impl Guard<'_> {
    pub(super) fn overflow(
        &self,
        path: &Path,
        content: &Content,
        before: Option<&str>,
        problems: &mut Problems,
    ) -> Option<String> {
        let real = real_path(path).ok()?;
        let (before, after) = (as_shown(before.unwrap_or_default()), content.source.text());
        let has_grown = after.len() > before.len() || content.source.line_count() > before.lines().count();
        let size = Bytes(real.metadata().ok()?.len());
        // Bytes on disk are never fewer than characters.
        let may_be_cut = path.ends_with(MEMORY_MD) || tightest().cap.is_some_and(|cap| size.0 > cap.0 as u64);
        if !has_grown || !may_be_cut {
            return None;
        }
        let profile = self.profile_for(Chars::of(after));
        // Code is seldom imported, and finding out takes a walk, so it is asked about only as it crosses a limit.
        let (was, is) = (Chars::of(&before), Chars::of(after));
        let crosses = |limit: Chars| was <= limit && limit < is;
        if !is_markdown(path) && !profile.cap.into_iter().chain([limits().agents_file_chars]).any(crosses) {
            return None;
        }
        let judge = |project: &Project, file| {
            let survey = Survey::new(project);
            let new_burden = || if profile.cap.is_some_and(crosses) { burden(&survey, file, &profile) } else { None };
            survey.is_instruction_file(file).then(|| loss(&survey, file, &profile).or_else(new_burden))
        };
        let loss = self.find_instructions(&real, problems, judge)??;
        Some(format!(
            "loadlint guard: {} {loss} Shorten it or move text to another file, and tell the user. `loadlint show {}` \
             has the figures.",
            quoted(path),
            paths::shell_word(&paths::display(&self.event.folder, path)),
        ))
    }
}

/// A launch file is never cut, but past the cap the client warns the user at every start.
fn burden(survey: &Survey, file: FileId, profile: &Profile) -> Option<String> {
    let (cap, (delivery, fate)) = (profile.cap?, survey.of(profile.client).worst(file, profile)?);
    (delivery.limit == Limit::None && fate.whole > cap).then(|| {
        format!("now has {} characters and is past its cap of {cap}. It loads whole in every session, and Claude Code will warn about its size.", fate.whole)
    })
}

fn loss(survey: &Survey, file: FileId, profile: &Profile) -> Option<String> {
    if survey.fate(file, profile).status == Status::Skipped {
        return Some(format!("is now over {} bytes, so Claude Code will not load any of it.", limits().file_bytes));
    }
    let (delivery, fate) = survey.of(profile.client).worst(file, profile)?;
    let limit = match delivery.limit {
        Limit::Lines => format!("{} lines or {} characters", limits().memory_lines, limits().memory_chars),
        Limit::Preview => format!("{} characters", limits().agents_file_chars),
        _ => format!("{} characters", profile.cap?),
    };
    Some(format!(
        "now has {} characters and is past its cap of {limit}. Only the first {} will load: the text from line {} on \
         will not reach the model.",
        fate.whole, fate.loaded, fate.cut?.line
    ))
}
