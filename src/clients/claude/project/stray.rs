//! A file that looks like instructions, and why the client passes over it.

use std::path::PathBuf;

#[derive(Debug)]
pub struct Stray {
    pub path: PathBuf,
    pub kind: StrayKind,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum StrayKind {
    /// In a rules folder, with another extension than `.md`.
    RuleExtension,
    /// This name, in the wrong letter case.
    LetterCase(&'static str),
    /// The same, beside an entry that has the right name.
    Twin(&'static str),
    LocalInClaudeFolder,
    /// `.claude` or `.claude/rules` is a file, as a link is when it is checked out as text.
    NotAFolder,
    NameNotUtf8,
    /// Markdown in this folder, whose name promises that it loads.
    InUnreadFolder(PathBuf),
    /// The CLAUDE.md or a rule of the plugin in this folder.
    InPlugin(PathBuf),
    Skill(Misplaced),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Misplaced {
    /// `skills/x/skill.md`.
    LetterCase,
    /// `skills/x.md`, or `skills/group/x.md` where `group` is no skill. Only its text can tell it from a supporting document.
    Loose,
    /// `skills/x/x.md`, with no SKILL.md beside it. The same holds.
    FileName,
    /// `skills/a/b/SKILL.md`.
    TooDeep,
    /// `skills/synced/SKILL.md`.
    FolderName,
    /// `skill/x/SKILL.md`.
    Singular,
    /// `skills` or `skills/x` is a link. Only following it tells whether it leads anywhere.
    Dangling,
    /// `skills` or `skills/x` is a file, as a link is when it is checked out as text.
    NotAFolder,
}

impl Misplaced {
    pub fn why(self) -> &'static str {
        match self {
            Self::LetterCase => "it looks for SKILL.md, and letter case matters on Linux",
            Self::Loose => "a skill must have a folder of its own, and be named SKILL.md",
            Self::FileName => "a skill must be named SKILL.md",
            Self::TooDeep => "it looks for skills only one folder below .claude/skills",
            Self::FolderName => {
                "it passes over a folder named `synced` or `anthropic-skills`, or with `: ` in its name"
            }
            Self::Singular => "it looks in .claude/skills, not in .claude/skill",
            Self::Dangling => "it is a link that leads to no folder",
            Self::NotAFolder => "it is a file that holds a path, as a link does when it is checked out as text",
        }
    }
}
