//! The options that choose what is modelled.

use std::collections::HashSet;

use super::Environment;
use crate::clients::claude;
use crate::config::Config;
use crate::engine::{Selection, profile_named};
use crate::error::Result;
use crate::model::{Profile, Variables};
use crate::text::Tokens;
use crate::version::Version;

#[derive(clap::Args)]
#[command(next_help_heading = "What is modelled")]
pub struct ModelArgs {
    /// A profile that `loadlint profiles` lists, such as 200k or 1m. Repeatable
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    pub profile: Vec<String>,

    /// A model id or alias, as given to Claude Code
    #[arg(long, value_name = "ID")]
    pub model: Option<String>,

    /// A context window in tokens, in place of the model's own
    #[arg(long, value_name = "TOKENS", value_parser = clap::value_parser!(u32).range(1..))]
    pub window: Option<u32>,

    /// A version of Claude Code [default: the newest verified]
    #[arg(long, value_name = "VERSION")]
    pub client: Option<Version>,
}

impl ModelArgs {
    /// The user's variables play no part, so that the answer is the same on every machine.
    pub fn selection(&self, config: &Config, environment: &Environment) -> Result<Selection> {
        let named = self.profile.iter().map(|name| profile_named(config, name));
        let mut profiles: Vec<Profile> = named.collect::<Result<_>>()?;
        if self.model.is_some() || self.window.is_some() {
            profiles.push(self.choose(self.model.as_deref(), &Variables::default(), environment));
        }
        let mut seen = HashSet::new();
        profiles.retain(|profile| seen.insert(profile.name.clone()));
        let own = Selection::of(config);
        Ok(Selection {
            is_overridden: !profiles.is_empty() || self.client.is_some(),
            version: self.client.unwrap_or(own.version),
            named: if profiles.is_empty() { own.named } else { Some(profiles) },
        })
    }

    /// `variables` are those of the client that is modelled.
    pub fn choose(&self, model: Option<&str>, variables: &Variables, environment: &Environment) -> Profile {
        let choice = claude::choose(model, self.window.map(|tokens| Tokens(tokens as usize)), variables);
        choice.assumption.inspect(|assumption| environment.note(assumption));
        choice.profile
    }
}
