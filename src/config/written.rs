//! `loadlint.toml` as it is written. Each value keeps its place in the file, so that an error can point at it.

use std::collections::{BTreeMap, HashMap};
use std::num::NonZeroUsize;
use std::ops::Range;

use globset::{GlobBuilder, GlobSetBuilder};
use serde::Deserialize;
use toml::Spanned;

use super::{Budget, Budgets, Config, CustomLimit, Globs, Level};
use crate::error::suggest;
use crate::rule::Rule;
use crate::text::{Bytes, Chars, Tokens};
use crate::version::Version;

pub(super) fn parse(text: &str, built_in: &[String]) -> Checked<Config> {
    toml::from_str::<Written>(text)?.validate(built_in)
}

type Strings = Vec<Spanned<String>>;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct Written {
    profiles: Option<Spanned<Strings>>,
    client: Option<Version>,
    exclude: Strings,
    start_folders: Strings,
    accept_tail_loss: Vec<String>,
    custom_profiles: BTreeMap<Spanned<String>, WrittenProfile>,
    rules: HashMap<Rule, Level>,
    overrides: Vec<WrittenOverride>,
    budgets: WrittenBudgets,
    guard: WrittenGuard,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table with `cap` or `window`")]
struct WrittenProfile {
    cap: Option<NonZeroUsize>,
    window: Option<NonZeroUsize>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table with `paths` and `rules`")]
struct WrittenOverride {
    paths: Strings,
    rules: HashMap<Rule, Level>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a table")]
struct WrittenBudgets {
    files: Vec<Spanned<WrittenFileBudget>>,
    launch: Option<Spanned<Budget>>,
    touch: Option<Spanned<Budget>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table with `paths` and a limit")]
struct WrittenFileBudget {
    paths: Strings,
    chars: Option<Chars>,
    bytes: Option<Bytes>,
    lines: Option<usize>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a table")]
struct WrittenGuard {
    paths: Strings,
}

pub(super) struct Fault {
    pub span: Range<usize>,
    pub cause: String,
    pub help: Option<String>,
}

type Checked<T> = std::result::Result<T, Fault>;

fn fault(span: Range<usize>, cause: impl Into<String>, help: impl Into<String>) -> Fault {
    Fault { span, cause: cause.into(), help: Some(help.into()) }
}

/// Serde names what it expected in Rust's terms.
const PLAIN_WORDS: [(&str, &str); 5] = [
    ("a nonzero usize", "a whole number above zero"),
    ("usize", "a whole number"),
    ("u64", "a whole number"),
    ("a sequence", "a list"),
    ("a map", "a table"),
];

impl From<toml::de::Error> for Fault {
    fn from(error: toml::de::Error) -> Self {
        let (span, message) = (error.span().unwrap_or_default(), error.message().trim());
        // Serde words these as "unknown field `x`, expected one of `a`, `b`".
        let mut quoted = message.split('`').skip(1).step_by(2);
        match (message.split('`').next(), quoted.next()) {
            (Some("unknown field "), Some(key)) => fault(span, format!("unknown key `{key}`"), suggest(key, quoted)),
            (Some("unknown variant "), Some(name)) => {
                fault(span, format!("unknown name `{name}`"), suggest(name, quoted))
            }
            _ => {
                let plain =
                    PLAIN_WORDS.iter().fold(message.to_owned(), |text, (rust, plain)| text.replace(rust, plain));
                Self { span, cause: plain, help: None }
            }
        }
    }
}

impl Written {
    fn validate(self, built_in: &[String]) -> Checked<Config> {
        let budget = |written: Spanned<Budget>| checked_budget(written.span(), written.into_inner());
        let file_budget = |written: Spanned<WrittenFileBudget>| {
            let WrittenFileBudget { ref paths, chars, bytes, lines } = *written.get_ref();
            Ok((globs(paths)?, checked_budget(written.span(), Budget { chars, bytes, lines })?))
        };
        let mut config = Config {
            profiles: None,
            custom_profiles: self
                .custom_profiles
                .iter()
                .map(|custom| custom_profile(custom, built_in))
                .collect::<Checked<_>>()?,
            client: self.client,
            exclude: globs(&self.exclude)?,
            start_folders: globs(&self.start_folders)?,
            accept_tail_loss: self.accept_tail_loss,
            budgets: Budgets {
                files: self.budgets.files.into_iter().map(file_budget).collect::<Checked<_>>()?,
                launch: self.budgets.launch.map(budget).transpose()?,
                touch: self.budgets.touch.map(budget).transpose()?,
            },
            guard_paths: globs(&self.guard.paths)?,
            levels: self.rules,
            overrides: self
                .overrides
                .into_iter()
                .map(|it| Ok((globs(&it.paths)?, it.rules)))
                .collect::<Checked<_>>()?,
        };
        if let Some(names) = self.profiles {
            if names.get_ref().is_empty() {
                return Err(fault(
                    names.span(),
                    "no profile to check",
                    "name one, or remove the key to check them all",
                ));
            }
            let known = || built_in.iter().chain(config.custom_profiles.iter().map(|(name, _)| name));
            if let Some(name) = names.get_ref().iter().find(|name| known().all(|known| known != name.get_ref())) {
                let help = suggest(name.get_ref(), known().map(String::as_str));
                return Err(fault(name.span(), format!("unknown profile `{name}`"), help));
            }
            config.profiles = Some(names.into_inner().into_iter().map(Spanned::into_inner).collect());
        }
        Ok(config)
    }
}

fn custom_profile(
    (name, written): (&Spanned<String>, &WrittenProfile),
    built_in: &[String],
) -> Checked<(String, CustomLimit)> {
    if built_in.contains(name.get_ref()) {
        return Err(fault(name.span(), format!("`{name}` is a built-in profile"), "give yours another name"));
    }
    let limit = match (written.cap, written.window) {
        (Some(cap), None) => CustomLimit::Cap(Chars(cap.get())),
        (None, Some(window)) => CustomLimit::Window(Tokens(window.get())),
        _ => {
            let help = "give either `cap`, in characters, or `window`, in tokens";
            return Err(fault(name.span(), format!("profile `{name}` needs one limit"), help));
        }
    };
    Ok((name.get_ref().clone(), limit))
}

fn checked_budget(span: Range<usize>, budget: Budget) -> Checked<Budget> {
    match budget {
        Budget { chars: None, bytes: None, lines: None } => {
            Err(fault(span, "this budget sets no limit", "give `chars`, `bytes` or `lines`"))
        }
        _ => Ok(budget),
    }
}

fn globs(written: &[Spanned<String>]) -> Checked<Globs> {
    // globset expands nested braces by recursion.
    const MAX_GLOB_BYTES: usize = 1024;
    const HELP: &str = "write a glob from the project's root, such as `docs/**/*.md`";
    let mut set = GlobSetBuilder::new();
    for glob in written {
        let text = glob.get_ref().trim_start_matches("./").trim_matches('/');
        if text.is_empty()
            || text.len() > MAX_GLOB_BYTES
            || text.starts_with('!')
            || text.split('/').any(|name| name == "..")
        {
            return Err(fault(glob.span(), "this glob can match no path in the project", HELP));
        }
        let built = GlobBuilder::new(text).literal_separator(true).backslash_escape(true).build();
        set.add(built.map_err(|error| fault(glob.span(), format!("bad glob: {}", error.kind()), HELP))?);
    }
    let first = written.first().map(Spanned::span).unwrap_or_default();
    let set = set.build().map_err(|error| fault(first, format!("bad glob: {}", error.kind()), HELP))?;
    Ok(Globs { written: written.iter().map(|glob| glob.get_ref().clone()).collect(), set })
}
