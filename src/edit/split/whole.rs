//! Dividing a whole file into parts that load when and where it loaded before.

use super::cut::cut;
use super::draft::{Original, Piece};
use super::input::Input;
use super::layout::{self, Layout};
use super::names::Naming;
use super::need::Need;
use super::pack::{Misfit, Room};
use super::pieces::{misfit_refusal, pieces};
use super::promise::Promise;
use super::sessions::Sessions;
use super::{Division, Request, verify};
use crate::error::Result;
use crate::text::Chars;

/// Tries each layout until one holds. `None` if the file fits as it is.
pub fn divide(
    input: &Input,
    original: &Original,
    request: Request,
    notes: &mut Vec<String>,
) -> Result<Option<Division>> {
    let sessions = Sessions::around(input.project, input.id);
    let need = Need::of(input, &sessions)?;
    notes.extend(need.notes(input));
    if !need.is_due {
        return Ok(None);
    }
    input.ensure_rewritable()?;

    // The first layout is the one that people expect, so its refusal is the one to give.
    let mut refusal = None;
    for layout in layout::candidates(input, &need, original) {
        let planned = layout.and_then(|mut layout| {
            layout.naming = Naming::chosen(request.name)?.unwrap_or(layout.naming);
            let pieces = pieces_with_imports(input, original, &layout, &need)?;
            let importers = layout.importer_changes(input, &pieces)?;
            let verdict = verify::judge(input, &sessions, original, pieces, importers, Promise::SameAsBefore)?;
            Ok((layout.arrangement, verdict))
        });
        match planned {
            Ok((arrangement, verdict)) => return Ok(Some(Division { arrangement, verdict })),
            Err(error) => refusal = refusal.or(Some(error)),
        }
    }
    Err(refusal.unwrap_or_else(|| input.refusal("there is no place for its parts", "shorten it")))
}

fn pieces_with_imports(input: &Input, original: &Original, layout: &Layout, need: &Need) -> Result<Vec<Piece>> {
    let mut room = layout.room;
    loop {
        let cut = |room| cut(original, original.whole(), &layout.folder, room);
        // What cannot stay has to reach the other clients through the parts, which the verdict checks.
        let mut attempts = need.reaches_of_others().into_iter().map(|end| cut(Room { keep: Some(end), ..room }));
        let kept = attempts.find(|stretches| !matches!(stretches, Err(Misfit::Keep)));
        let stretches = kept.unwrap_or_else(|| cut(Room { keep: None, ..room }));
        let stretches = stretches.map_err(|misfit| misfit_refusal(input, original, misfit, room.rest))?;
        let mut pieces = pieces(input, original, layout, &stretches)?;
        if pieces.len() == 1 {
            let cause = "it fits by itself, but with the AGENTS.md files before it one touch brings in too much";
            return Err(input.refusal(cause, "split the largest of those files"));
        }
        pieces[0].closing = layout.own_imports(original, &pieces);
        // The imports take room, and with less room there may be more parts to import.
        let (needed, reserved) = (Chars::of(&pieces[0].closing), layout.room.first - room.first);
        if needed == Chars(0) || needed + Chars(4) <= reserved {
            return Ok(pieces);
        }
        room.first = layout.room.first - (needed + Chars(200));
        if room.first == Chars(0) {
            return Err(input.refusal("the imports of its parts would not fit in it", "shorten it"));
        }
    }
}
