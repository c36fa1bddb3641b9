//! `loadlint check --fix` and `--diff`.

use super::workspace::{Focus, Workspace};
use super::{Environment, Exit};
use crate::error::{Error, Result};

pub fn preview(_: &Workspace, _: &Focus, _: &Environment) -> Result<Exit> {
    Err(Error::refused("this option is not built yet"))
}

pub fn apply(_: &Workspace, _: &Focus, _: &Environment) -> Result<()> {
    Err(Error::refused("this option is not built yet"))
}
