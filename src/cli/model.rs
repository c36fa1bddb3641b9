//! The options that choose what is modelled.

use std::collections::HashSet;

use super::Environment;
use crate::clients::claude::Selector;
use crate::clients::claude::settings::Start;
use crate::config::Config;
use crate::config::Globs;
use crate::engine::{Selection, profile_named};
use crate::error::Result;
use crate::model::{Profile, Reach, Request};
use crate::text::Tokens;
use crate::tree::Tree;
use crate::version::Version;

#[derive(clap::Args, Default)]
#[command(next_help_heading = "Client and model")]
pub struct ModelArgs {
    /// A set of limits, such as 200k or 1m. `loadlint profiles` lists them. Repeatable
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    pub profile: Vec<String>,

    /// A model id or alias, as given to Claude Code
    #[arg(long, value_name = "ID")]
    pub model: Option<String>,

    /// A context window in tokens, in place of the model's own
    #[arg(long, value_name = "TOKENS", value_parser = clap::value_parser!(u32).range(1..))]
    pub window: Option<u32>,

    /// A version of Claude Code [default: the newest that loadlint was tested with]
    #[arg(long, value_name = "VERSION")]
    pub client: Option<Version>,
}

impl ModelArgs {
    /// `--model` is read under the settings that every clone has. The user's own settings and variables play no part, so
    /// that the answer is the same on every machine.
    pub fn selection(&self, tree: &dyn Tree, config: &Config, environment: &Environment) -> Result<Selection> {
        let own = Selection::of(config);
        let version = self.client.unwrap_or(own.version);
        let named = self.profile.iter().map(|name| profile_named(config, name));
        let mut profiles: Vec<Profile> = named.collect::<Result<_>>()?;
        if self.model.is_some() || self.window.is_some() {
            let reach = Reach::Everything { start_folders: &Globs::default(), is_for_edit: false };
            let settings = Start::in_root(tree, &Request::plain(version, reach)).shared;
            profiles.push(self.choose(&settings.selector(&settings.variables, version), environment));
        }
        let mut seen = HashSet::new();
        profiles.retain(|profile| seen.insert(profile.name.clone()));
        Ok(Selection {
            is_overridden: !profiles.is_empty() || self.client.is_some(),
            version,
            named: if profiles.is_empty() { own.named } else { Some(profiles) },
        })
    }

    pub fn choose(&self, selector: &Selector, environment: &Environment) -> Profile {
        let choice = selector.choose(self.model.as_deref(), self.window.map(|tokens| Tokens(tokens as usize)));
        choice.assumption.inspect(|assumption| environment.note(assumption));
        choice.profile
    }
}
