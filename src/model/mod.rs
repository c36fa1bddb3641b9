//! The words that every client speaks. Nothing here knows any one client.
//!
//! A client's [`Loader`] plays a [`Scenario`]: a session that starts in some folder and then lives through some
//! [`Moment`]s. Each moment has an [`Outcome`]. That lists the [`Delivery`]s, which are files handed to the model and
//! already cut, and the [`Omission`]s, which are paths that gave nothing. A [`Survey`] plays every scenario that matters
//! and keeps each way in which a file can arrive. Rules and reports read the survey, so no two of them can disagree.

mod by_folder;
mod classes;
mod client;
mod compare;
pub mod config_file;
mod delivery;
mod destination;
mod fate;
mod files;
mod glob_work;
mod loader;
mod machine;
mod offer;
mod project;
mod reader;
mod repeat;
mod request;
mod secret;
mod survey;
mod touches;

pub use self::by_folder::ByFolder;
pub use self::client::{BuiltIn, Client, Profile, Usage};
pub use self::compare::{Comparison, Receipt, compare};
pub use self::delivery::{Ban, Delivery, Limit, Omission, Origin, Outcome, Reason, Return, Route, Switch};
pub use self::destination::Destination;
pub use self::fate::{Cut, Fate, Status, When};
pub use self::files::{Content, File, FileId, Files, Reference, Target};
pub use self::glob_work::{GlobWork, MAX_GLOB_BYTES};
pub use self::loader::{Loader, Moment, Scenario, StartAt, offers};
pub use self::machine::{Machine, Variables, is_copy_of_a_home, is_truthy};
pub use self::offer::{Described, ListedAgent, ListedSkill, SkillListing};
pub use self::project::Project;
pub use self::reader::{Finder, MAX_FILE, Reader};
pub use self::repeat::Repeat;
pub use self::request::{Reach, Request};
pub use self::secret::{is_secret, may_be_bare_secret};
pub use self::survey::{ClientSurvey, LaunchFiles, LaunchTotal, Survey, Timing};
pub use self::touches::{Candidate, Offers, Read, Reads, Ties, Touch, Touches};
