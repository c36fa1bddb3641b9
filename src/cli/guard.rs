//! `loadlint guard`.

use super::{Environment, Exit};
use crate::error::{Error, Result};

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: &Args, _: &Environment) -> Result<Exit> {
    Err(Error::refused("this command is not built yet"))
}
