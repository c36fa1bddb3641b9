//! The one list of rules: their names, default severities and reference text.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Note,
    Warning,
    Error,
}

impl Severity {
    pub fn name(self) -> &'static str {
        match self {
            Self::Note => "note",
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}

macro_rules! rules {
    ($($variant:ident $name:literal $severity:ident,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub enum Rule {
            $(#[serde(rename = $name)] $variant,)*
        }

        impl Rule {
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }

            pub fn default_severity(self) -> Severity {
                match self {
                    $(Self::$variant => Severity::$severity,)*
                }
            }

            /// Markdown whose first line is the summary. It feeds `explain`, SARIF and the rule reference.
            pub fn doc(self) -> &'static str {
                match self {
                    $(Self::$variant => include_str!(concat!("lint/rules/docs/", $name, ".md")),)*
                }
            }
        }
    };
}

rules! {
    SecretImport "secret-import" Error,
    TailLoss "tail-loss" Error,
    PrefixOnly "prefix-only" Error,
    PreviewOnly "preview-only" Error,
    SkippedFile "skipped-file" Error,
    OversizedLaunch "oversized-launch" Error,
    BrokenImport "broken-import" Error,
    InertImport "inert-import" Error,
    GarbledText "garbled-text" Error,
    OverBudget "over-budget" Error,
    PaginatedRead "paginated-read" Warning,
    LaunchTotal "launch-total" Warning,
    NearCap "near-cap" Warning,
    LoadedTwice "loaded-twice" Warning,
    DroppedDescription "dropped-description" Warning,
    UnloadedFile "unloaded-file" Warning,
    SwallowedText "swallowed-text" Warning,
    MangledSkill "mangled-skill" Warning,
    ScopeIgnored "scope-ignored" Warning,
    ScopeLeak "scope-leak" Warning,
    DeadScope "dead-scope" Warning,
    DeadPointer "dead-pointer" Warning,
    DeadExclude "dead-exclude" Warning,
    UnusedSuppression "unused-suppression" Warning,
    CompactedSkill "compacted-skill" Note,
    ExternalImport "external-import" Note,
    ImportCycle "import-cycle" Note,
}

impl Rule {
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|rule| rule.name() == name)
    }

    pub fn names() -> impl Iterator<Item = &'static str> {
        Self::ALL.iter().map(|rule| rule.name())
    }

    pub fn summary(self) -> &'static str {
        self.doc().lines().next().unwrap_or_default()
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
