//! The limits.

use serde::Serialize;

use super::terminal::{BOLD, Terminal, inert};
use crate::clients::claude::{Behaviour, limits, skill_limits};
use crate::model::Profile;
use crate::text::{Bytes, Chars, Columns, Tokens};
use crate::version::Version;

#[derive(Serialize)]
pub struct Profiles<'a> {
    client: String,
    profiles: Vec<Entry<'a>>,
    limits: Shared,
}

#[derive(Serialize)]
struct Entry<'a> {
    name: &'a str,
    /// In characters. Absent for a client that has no cap.
    cap: Option<Chars>,
    launch_total: Option<Chars>,
    /// The budget of the listing of skills, unless settings change it.
    skill_listing_columns: Option<Columns>,
    budget_bytes: Option<Bytes>,
    #[serde(skip_serializing_if = "Option::is_none")]
    read_result_bytes: Option<Bytes>,
    models: Option<&'a str>,
    source: Option<&'a str>,
    date: Option<&'a str>,
}

#[derive(Serialize)]
struct Shared {
    file_bytes: Bytes,
    import_hops: usize,
    agents_file_chars: Chars,
    agents_total_chars: Chars,
    hook_output_chars: Chars,
    bash_output_bytes: Bytes,
    read_bytes: Bytes,
    read_tokens: Tokens,
    memory_lines: usize,
    memory_chars: Chars,
    description_chars: Chars,
    skill_bytes: Bytes,
}

impl<'a> Profiles<'a> {
    pub fn new(profiles: &'a [Profile], version: Version) -> Self {
        let limits = limits();
        let entries = profiles.iter().map(|profile| {
            let built_in = (profile.client.profiles)().iter().find(|built_in| built_in.name == profile.name);
            Entry {
                name: &profile.name,
                cap: profile.cap.filter(|_| Behaviour::OnDemandCap.is_in(version)),
                launch_total: profile.cap.map(|cap| limits.launch_total(cap)),
                skill_listing_columns: profile
                    .window
                    .map(|window| Columns((window.0 as f64 * skill_limits().budget_fraction) as usize)),
                budget_bytes: built_in.and_then(|it| it.budget_bytes),
                read_result_bytes: built_in.and_then(|it| it.read_result_bytes),
                models: built_in.map(|it| it.models.as_str()),
                source: built_in.map(|it| it.source.as_str()),
                date: built_in.map(|it| it.date.as_str()),
            }
        });
        let limits = Shared {
            file_bytes: limits.file_bytes,
            import_hops: limits.import_hops,
            agents_file_chars: limits.agents_file_chars,
            agents_total_chars: limits.agents_total_chars,
            hook_output_chars: limits.hook_output_chars,
            bash_output_bytes: limits.bash_output_bytes,
            read_bytes: limits.read_bytes,
            read_tokens: limits.read_tokens,
            memory_lines: limits.memory_lines,
            memory_chars: limits.memory_chars,
            description_chars: skill_limits().description_chars,
            skill_bytes: skill_limits().skill_bytes,
        };
        Self { client: version.to_string(), profiles: entries.collect(), limits }
    }

    pub fn human(&self, terminal: Terminal) -> String {
        let entries = self.profiles.iter().map(|entry| {
            let limit = match (entry.budget_bytes, entry.cap, entry.launch_total.unwrap_or_default()) {
                (Some(budget), ..) => format!("{budget} bytes for all files together"),
                (None, Some(cap), total) => {
                    format!("cuts an on-demand file at {cap} characters; warns past {total} at launch")
                }
                (None, None, _) => match entry.read_result_bytes {
                    Some(limit) => format!("on-demand files share {limit} bytes with the file that is read"),
                    None => "this client loads on-demand files whole".into(),
                },
            };
            let source = entry.source.zip(entry.date).map(|(source, date)| format!("{source}, {date}"));
            let skills = entry.skill_listing_columns.map(|budget| format!("lists skills in {budget} columns"));
            let lines = [Some(limit), skills, entry.models.map(str::to_owned), source].into_iter().flatten();
            format!(
                "{}\n{}\n",
                terminal.paint(BOLD, &inert(entry.name)),
                lines.map(|line| terminal.paragraph(&line, 2)).collect::<String>()
            )
        });
        let it = &self.limits;
        let shared = [
            format!("a file over {} bytes is skipped; imports go {} hops deep", it.file_bytes, it.import_hops),
            format!(
                "a nested AGENTS.md is previewed past {} characters, or {} in all",
                it.agents_file_chars, it.agents_total_chars
            ),
            format!("auto memory loads {} lines or {} characters", it.memory_lines, it.memory_chars),
            format!(
                "a skill over {} bytes is skipped; a description is cut at {} characters",
                it.skill_bytes, it.description_chars
            ),
            format!("Read takes {} bytes or {} tokens in one call", it.read_bytes, it.read_tokens),
            format!(
                "output is previewed past {} bytes (Bash) or {} characters (hooks)",
                it.bash_output_bytes, it.hook_output_chars
            ),
        ];
        let title = terminal.paint(BOLD, &format!("Claude Code {}, on every profile", self.client));
        format!("{}{title}\n{}", entries.collect::<String>(), shared.map(|line| terminal.paragraph(&line, 2)).concat())
    }
}
