//! The result of `profiles`: the limits of each profile, and those that all share.

use serde::Serialize;

use super::terminal::{BOLD, Terminal, inert};
use crate::clients::claude::{Behaviour, limits, skill_limits};
use crate::model::Profile;
use crate::text::{Bytes, Chars, Columns, Tokens};
use crate::version::Version;

#[derive(Serialize)]
pub struct Profiles<'a> {
    client: String,
    profiles: Vec<Row<'a>>,
    limits: Shared,
}

#[derive(Serialize)]
struct Row<'a> {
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
        let rows = profiles.iter().map(|profile| {
            let built_in = (profile.client.profiles)().iter().find(|built_in| built_in.name == profile.name);
            Row {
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
        Self { client: version.to_string(), profiles: rows.collect(), limits }
    }

    pub fn human(&self, terminal: Terminal) -> String {
        let rows = self.profiles.iter().map(|row| {
            let limit = match (row.budget_bytes, row.cap, row.launch_total.unwrap_or_default()) {
                (Some(budget), ..) => format!("{budget} bytes for all files together"),
                (None, Some(cap), total) => {
                    format!("cuts an on-demand file at {cap} characters; warns past {total} at launch")
                }
                (None, None, _) => match row.read_result_bytes {
                    Some(limit) => format!("on-demand files share {limit} bytes with the file that is read"),
                    None => "this client loads on-demand files whole".into(),
                },
            };
            let source = row.source.zip(row.date).map(|(source, date)| format!("{source}, {date}"));
            let skills = row.skill_listing_columns.map(|budget| format!("lists skills in {budget} columns"));
            let lines = [Some(limit), skills, row.models.map(str::to_owned), source].into_iter().flatten();
            format!(
                "{}\n{}\n",
                terminal.paint(BOLD, &inert(row.name)),
                lines.map(|line| terminal.paragraph(&line, 2)).collect::<String>()
            )
        });
        let limits = &self.limits;
        let shared = [
            format!("a file over {} bytes is skipped; imports go {} hops deep", limits.file_bytes, limits.import_hops),
            format!(
                "a nested AGENTS.md is previewed past {} characters, or {} in all",
                limits.agents_file_chars, limits.agents_total_chars
            ),
            format!("auto memory loads {} lines or {} characters", limits.memory_lines, limits.memory_chars),
            format!(
                "a skill over {} bytes is skipped; a description is cut at {} characters",
                limits.skill_bytes, limits.description_chars
            ),
            format!("Read takes {} bytes or {} tokens in one call", limits.read_bytes, limits.read_tokens),
            format!(
                "output is previewed past {} bytes (Bash) or {} characters (hooks)",
                limits.bash_output_bytes, limits.hook_output_chars
            ),
        ];
        let title = terminal.paint(BOLD, &format!("Claude Code {}, on every profile", self.client));
        format!("{}{title}\n{}", rows.collect::<String>(), shared.map(|line| terminal.paragraph(&line, 2)).concat())
    }
}
