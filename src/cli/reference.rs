//! `loadlint explain`, `profiles` and `completions`.

use clap::CommandFactory;
use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::common::{CommonArgs, Format};
use super::root::root_for;
use super::{Cli, Environment, Exit};
use crate::engine;
use crate::error::Result;
use crate::render;
use crate::render::profiles::Profiles;
use crate::render::reference::Explanation;
use crate::rule::Rule;
use crate::tree::Disk;

#[derive(clap::Args)]
pub struct ExplainArgs {
    /// A rule's name. Without one, all are listed
    #[arg(hide_possible_values = true)]
    #[arg(value_parser = PossibleValuesParser::new(Rule::names()).try_map(|name| Rule::named(&name).ok_or("no such rule")))]
    rule: Option<Rule>,

    /// How to print the text
    #[arg(long, value_enum, default_value_t)]
    format: FormatOrMarkdown,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum FormatOrMarkdown {
    #[default]
    Human,
    Json,
    Markdown,
}

pub fn explain(args: &ExplainArgs, environment: &Environment) -> Result<Exit> {
    let explanation = Explanation::new(args.rule.as_ref().map_or(Rule::ALL, std::slice::from_ref));
    match args.format {
        FormatOrMarkdown::Human => environment.print(&explanation.human(environment.terminal)),
        FormatOrMarkdown::Json => environment.print_exactly(&render::json(&explanation)),
        FormatOrMarkdown::Markdown => environment.print_exactly(&explanation.markdown()),
    }?;
    Ok(Exit::Clean)
}

pub fn profiles(args: &CommonArgs, environment: &Environment) -> Result<Exit> {
    let tree = Disk::new(environment.git(&root_for(None, environment)));
    let config = engine::load_config(&tree)?;
    let selection = args.model.selection(&tree, &config, environment)?;
    let is_asked = !args.model.profile.is_empty() || args.model.model.is_some() || args.model.window.is_some();
    let listed = if is_asked { selection.named.unwrap_or_default() } else { engine::known_profiles(&config) };
    let profiles = Profiles::new(&listed, selection.version);
    match args.format {
        Format::Human => environment.print(&profiles.human(environment.terminal)),
        Format::Json => environment.print_exactly(&render::json(&profiles)),
    }?;
    Ok(Exit::Clean)
}

pub fn completions(shell: clap_complete::Shell, environment: &Environment) -> Result<Exit> {
    // The generator panics if it cannot write, so it writes to memory.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "loadlint", &mut script);
    environment.print_exactly(&String::from_utf8_lossy(&script))?;
    Ok(Exit::Clean)
}
