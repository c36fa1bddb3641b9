//! What one moment of a session comes to: the files that reach the model, and the paths that give nothing.

use std::ops::Range;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::{Fate, FileId, ListedAgent, Profile, Reference, SkillListing, When};
use crate::text::Bytes;

#[derive(Debug, Default)]
pub struct Outcome<'p> {
    pub deliveries: Vec<Delivery<'p>>,
    pub omissions: Vec<Omission<'p>>,
    /// A listing for each profile, if this moment brings one.
    pub skills: Vec<SkillListing<'p>>,
    pub agents: Vec<ListedAgent<'p>>,
    /// The paths that an invoked skill attaches, if a file is there. `~` stands for the home folder.
    pub attached: Vec<PathBuf>,
    /// The files that a compaction takes away.
    pub compacted: Vec<(FileId, Return)>,
    /// Why this moment cannot bring anything in, in words.
    pub refusal: Option<String>,
}

impl Outcome<'_> {
    /// Of a moment that cannot bring anything in.
    pub fn refused(reason: impl Into<String>) -> Self {
        Self { refusal: Some(reason.into()), ..Self::default() }
    }
}

/// When a file that a compaction took away comes back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Return {
    /// At once if it is among the files that were changed last, and otherwise at the next touch.
    IfRecent,
    NextTouch,
    NextInvocation,
}

/// One file, handed to the model once.
#[derive(Clone, Debug)]
pub struct Delivery<'p> {
    pub file: FileId,
    pub when: When,
    pub route: Route<'p>,
    pub limit: Limit,
    /// What arrives on every profile that `exceptions` does not name.
    pub usual: Fate,
    pub exceptions: Vec<(&'p Profile, Fate)>,
}

impl Delivery<'_> {
    pub fn fate(&self, profile: &Profile) -> Fate {
        self.exceptions.iter().find(|(other, _)| other.name == profile.name).map_or(self.usual, |(_, fate)| *fate)
    }
}

/// The kind of size limit that a delivery is under, whether or not the file passes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Limit {
    None,
    /// Each file is cut at the profile's cap.
    Cap,
    /// Each file is cut after so many lines or characters, on every profile.
    Lines,
    /// A text that is too long is replaced by a short start of it.
    Preview,
    /// Several files share `budget`, and those before this one leave it `room`.
    Shared {
        room: Bytes,
        budget: Bytes,
    },
}

/// Why a file is there.
#[derive(Clone, Debug)]
pub struct Route<'p> {
    pub origin: Origin,
    /// The folder that offered `entry`.
    pub folder: &'p Path,
    /// The file that the client looked for by name.
    pub entry: &'p Reference,
    /// The files whose imports lead from `entry` to this one. Empty for `entry` itself.
    pub importers: Vec<FileId>,
    /// The patterns, counted from `folder`, that a touched file must match for this one to come. Empty if any will do.
    pub scope: &'p [String],
    /// The pattern that matched, if a named file was touched.
    pub pattern: Option<&'p str>,
    /// The text that the client makes of the file, where that depends on the route.
    pub rewritten: Option<&'p str>,
}

impl<'p> Route<'p> {
    pub fn to(entry: &'p Reference, origin: Origin, folder: &'p Path) -> Self {
        Self { origin, folder, entry, importers: Vec::new(), scope: &[], pattern: None, rewritten: None }
    }
}

/// What kind of file a route starts from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Origin {
    Managed,
    /// A text that stands in managed settings.
    Policy,
    User,
    UserRule,
    /// The client's main file in a folder of the project.
    Project,
    Local,
    Rule,
    /// A file that the client reads where its main file is absent.
    Fallback,
    /// A file that the client's config names.
    Listed,
    Memory,
    /// A file that a hook prints. The client does not read it as an instruction file, so it imports nothing.
    Hook,
    Skill,
    Command,
    /// The definition of a subagent.
    Agent,
    AgentMemory,
    OutputStyle,
}

impl Origin {
    /// Whether it is a skill or one of its kin. The rules on imports, comments and caps do not hold for those.
    pub fn is_addon(self) -> bool {
        matches!(self, Self::Skill | Self::Command | Self::Agent | Self::AgentMemory | Self::OutputStyle)
    }

    pub fn is_rule(self) -> bool {
        matches!(self, Self::Rule | Self::UserRule)
    }
}

/// A path that a session tried and got nothing from.
#[derive(Clone, Debug)]
pub struct Omission<'p> {
    pub reference: &'p Reference,
    /// Where the last importer names it, unless the client looked for it by name.
    pub mention: Option<Range<usize>>,
    /// False for a token such as `@sam` or `@/components`, by which nobody meant a file.
    pub is_meant: bool,
    pub route: Route<'p>,
    pub reason: Reason<'p>,
    pub start: &'p Path,
}

impl<'p> Omission<'p> {
    /// Of the file that the client looked for by name.
    pub fn of_entry(route: Route<'p>, reason: Reason<'p>, start: &'p Path) -> Self {
        Self { reference: route.entry, mention: None, is_meant: true, route, reason, start }
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Reason<'p> {
    /// The reference's target says what is there instead.
    NoFile,
    TooLarge,
    /// Larger than the client takes a file of its kind.
    Over(Bytes),
    /// A skill or a command whose frontmatter is longer than the client parses.
    LongFrontmatter,
    /// This other file has the same name, and wins.
    Namesake(&'p Reference),
    /// The client does not accept it as the definition of a subagent.
    Unregistered,
    /// The main session is given it, and this subagent is not.
    Withheld,
    /// A subagent names it among its skills, and the model may not invoke it.
    NotPreloaded,
    /// No text is left once the client has removed what it removes.
    Empty,
    TooDeep,
    /// It imports itself, or a file that imports it.
    Cycle,
    /// Outside the folders that the client reads without approval.
    External,
    /// A link that leads out of the project, where the client does not follow it.
    LinkedOut,
    /// The client leaves it out of the launch, though a touch can bring it.
    OnlyOnDemand,
    NotUtf8,
    Excluded(Ban<'p>),
    Denied(Ban<'p>),
    SwitchedOff(Switch<'p>),
    /// The client reads this other file in its place.
    Displaced(&'p Reference),
    /// A file with the same text has loaded.
    SameText,
    /// It belongs to another checkout of the repository than the session's.
    OtherCheckout,
    /// Its folder was added to the session, but the client is not told to load the files of such folders.
    AddedOnly,
    /// No file can match its scope.
    Unmatchable,
    /// These settings name more text in a way that loadlint does not follow, such as by a URL.
    NotFollowed,
}

/// The entry of a settings file that keeps a file from loading.
#[derive(Clone, Copy, Debug)]
pub struct Ban<'p> {
    pub settings: &'p Path,
    pub written: &'p str,
}

/// A variable that keeps files from loading.
#[derive(Clone, Copy, Debug)]
pub struct Switch<'p> {
    pub variable: &'static str,
    /// The file that sets it. `None` if it comes from the environment.
    pub settings: Option<&'p Path>,
}
