//! `loadlint guard install` and `loadlint guard uninstall`.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::cache_folder;
use crate::cli::installation::Installation;
use crate::cli::root::{locate, root_for};
use crate::cli::{Environment, Exit};
use crate::clients::claude::settings::{HookSwitches, LOCAL_FILE, SHARED_FILE};
use crate::clients::claude::{self, CLAUDE_FOLDER};
use crate::edit::{self, Change, Lock};
use crate::error::{Error, Result};
use crate::guard::{Store, Vacancies, install};
use crate::model::{Reach, Request};
use crate::paths;
use crate::render::terminal::inert;
use crate::text::Bytes;
use crate::tree::{Contents, Disk, read_file, real_path};

const MAX_SETTINGS: Bytes = Bytes(4 << 20);

#[derive(clap::Args)]
pub struct SettingsArgs {
    /// Change .claude/settings.local.json instead, which is yours alone
    #[arg(long, conflicts_with = "user")]
    local: bool,

    /// Change your own settings instead, which apply to every project
    #[arg(long)]
    user: bool,
}

impl SettingsArgs {
    /// As it is named, so it may be a link.
    fn folder(&self, environment: &Environment) -> Result<PathBuf> {
        if self.user {
            return Ok(claude::config_folder(&environment.machine()?, &environment.folder));
        }
        Ok(root_for(None, environment).join(CLAUDE_FOLDER))
    }

    fn path(&self, environment: &Environment) -> Result<PathBuf> {
        Ok(locate(&self.folder(environment)?.join(if self.local { LOCAL_FILE } else { SHARED_FILE }), environment))
    }

    /// The folder whose lock covers the settings file.
    fn root(&self, environment: &Environment) -> Result<PathBuf> {
        Ok(if self.user { paths::parent(&self.path(environment)?).to_owned() } else { root_for(None, environment) })
    }
}

pub fn install(args: &SettingsArgs, environment: &Environment) -> Result<Exit> {
    let (path, root) = (args.path(environment)?, args.root(environment)?);
    let installation = if args.user {
        Installation::outside_project()
    } else {
        let top = root.ancestors().find(|folder| folder.join(".git").exists());
        Installation::find(environment, top.unwrap_or(&root))
    };
    let command = install::command(installation.programs_from(&root).as_deref());
    // A file that does not parse gets the more exact message first.
    install::with_guard(&path, &read(&path)?.unwrap_or_default(), &command)?;
    check_hooks_run(args, &path, environment)?;
    let had_empty_folder = fs::read_dir(paths::parent(&path)).is_ok_and(|mut entries| entries.next().is_none());
    fs::create_dir_all(&root).map_err(|cause| Error::file(&root, cause))?;
    let lock = environment.lock(&real_path(&root).map_err(|cause| Error::file(&root, cause))?)?;

    let old = read(&path)?;
    let old_text = old.as_deref().unwrap_or_default();
    let new = install::with_guard(&path, old_text, &command)?;
    let outcome = if new == old_text {
        "The guard is already in"
    } else if install::has_guard(old_text) {
        write(&lock, &path, old, new)?;
        "Updated the guard in"
    } else {
        let mut vacancies = install::vacancies(old.as_deref());
        vacancies.folder = had_empty_folder;
        write(&lock, &path, old, new)?;
        if let Err(problem) = vacancies.remember(&store(environment)?, &path) {
            environment
                .note(&inert(&format!("{problem}. `uninstall` may also remove entries that were empty before.")));
        }
        "Installed the guard in"
    };
    environment.print(&format!("{outcome} {}\n", shown(&path, environment)))?;
    if let Some(step) = installation.missing_step(environment) {
        environment.note(&inert(&format!("{step} Until then, the hook cannot run, and so guards nothing.")));
    }
    Ok(Exit::Clean)
}

pub fn uninstall(args: &SettingsArgs, environment: &Environment) -> Result<Exit> {
    let path = args.path(environment)?;
    let was_there = match real_path(&args.root(environment)?) {
        Ok(root) => remove_guard(&environment.lock(&root)?, &path, &args.folder(environment)?, environment)?,
        // Without the folder, there is nothing to uninstall.
        Err(_) => false,
    };
    let outcome = if was_there { "Removed the guard from" } else { "The guard is not in" };
    environment.print(&format!("{outcome} {}\n", shown(&path, environment)))?;

    for (local, user, flag) in [(false, false, ""), (true, false, " --local"), (false, true, " --user")] {
        let other = SettingsArgs { local, user }.path(environment)?;
        if read(&other).is_ok_and(|text| install::has_guard(&text.unwrap_or_default())) {
            let other = shown(&other, environment);
            environment
                .print(&format!("The guard is still in {other}. To remove it: loadlint guard uninstall{flag}\n"))?;
        }
    }
    Ok(Exit::Clean)
}

/// Says whether the guard was there.
fn remove_guard(lock: &Lock, path: &Path, folder: &Path, environment: &Environment) -> Result<bool> {
    let Some(old) = read(path)? else { return Ok(false) };
    let store = store(environment)?;
    let vacancies = Vacancies::recall(&store, path);
    match install::without_guard(path, &old, &vacancies)? {
        Some(new) if new == old => return Ok(false),
        Some(new) => write(lock, path, Some(old), new)?,
        // `install` makes no links, so this file is the user's.
        None if edit::is_linked(path) => write(lock, path, Some(old), install::NO_SETTINGS.into())?,
        None => {
            edit::remove(path, &old)?;
            if !vacancies.folder && !folder.is_symlink() {
                // This fails, as it should, when the folder holds anything else.
                fs::remove_dir(folder).ok();
            }
        }
    }
    // The next `install` replaces a note that stays.
    Vacancies::default().remember(&store, path).ok();
    Ok(true)
}

/// Fails if Claude Code would not run a hook that stands in this settings file.
fn check_hooks_run(args: &SettingsArgs, path: &Path, environment: &Environment) -> Result<()> {
    let (root, machine) = (root_for(None, environment), environment.machine()?);
    let reach = Reach::Session { start: &root, touched: &[] };
    let request = Request { machine: Some(&machine), ..Request::plain(claude::verified_version(), reach) };
    let switches = HookSwitches::read(&Disk::new(environment.git(&root)), &request);
    let real = real_path(path).unwrap_or_else(|_| path.to_owned());
    if let Some(fault) = switches.fault_of(&real) {
        return Err(Error::with_help(
            format!("{}: Claude Code ignores this whole file, because {}", shown(path, environment), fault.cause),
            "the guard would never run, so nothing was changed. Correct the file, then install again",
        ));
    }
    let cause =
        |(file, key)| format!("{}: `{key}` is true, so Claude Code will not run the guard", shown(file, environment));
    // One project's settings do not make the user's own entries useless.
    if let Some(switch) = switches.switched_off(args.user.then_some(&real)) {
        let help = "nothing was changed. Remove that setting, or ask its owner to, then install again";
        return Err(Error::with_help(cause(switch), help));
    }
    if let Some(switch) = switches.switched_off(None) {
        environment.note(&format!("{} in this project.", cause(switch)));
    }
    Ok(())
}

fn store(environment: &Environment) -> Result<Store> {
    Ok(Store::in_cache(&cache_folder(&environment.machine()?.home)))
}

fn shown(path: &Path, environment: &Environment) -> String {
    inert(&paths::display(&environment.folder, path)).to_string()
}

/// The text of a settings file, if it exists.
fn read(path: &Path) -> Result<Option<String>> {
    match read_file(path, MAX_SETTINGS) {
        Ok(Contents::Bytes(bytes)) => {
            String::from_utf8(bytes).map(Some).map_err(|_| Error::file(path, "not UTF-8: save it as UTF-8"))
        }
        Ok(Contents::TooLarge(_)) => Err(Error::file(path, format!("larger than the limit of {MAX_SETTINGS} bytes"))),
        Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(None),
        Err(cause) => Err(Error::file(path, cause)),
    }
}

fn write(lock: &Lock, path: &Path, before: Option<String>, after: String) -> Result<()> {
    let path = if before.is_some() { real_path(path).map_err(|cause| Error::file(path, cause))? } else { path.into() };
    lock.write(&[Change { path, before, after }])
}
