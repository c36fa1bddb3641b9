//! `loadlint init`: a check, a baseline if the check fails, and the hook.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::installation::Installation;
use super::model::ModelArgs;
use super::root::root_for;
use super::{Environment, Exit, until_exit};
use crate::edit::init::{Existing, Plan};
use crate::edit::{Change, Lock};
use crate::engine::{self, BaselineFile, Basis, Question, Workspace, in_repository, recordable};
use crate::error::Result;
use crate::lint::Finding;
use crate::lint::baseline::{BASELINE_FILE, Baseline};
use crate::model::{Project, Survey};
use crate::paths;
use crate::rule::Severity;
use crate::text::{counted, listed};
use crate::tree::Hooks;

#[derive(clap::Args)]
pub struct Args {
    /// Show what would change, and write nothing
    #[arg(long)]
    dry_run: bool,
}

/// What was done, and what is left for the user.
#[derive(Default)]
struct Summary {
    done: Vec<String>,
    next: Vec<String>,
    to_commit: Vec<PathBuf>,
}

pub fn run(args: &Args, environment: &Environment) -> Result<Exit> {
    let root = root_for(None, environment);
    let git = environment.git(&root);
    let hooks = Hooks::ask(in_repository(&git, "`loadlint init`")?)?;
    let lock = (!args.dry_run).then(|| environment.lock(&root)).transpose()?;
    let open = |basis| environment.workspace(&root, basis, &[], &ModelArgs::default()).map(until_exit);
    let workspace = open(Basis::WorkTree { enter_ignored: false })?;
    let project = until_exit(workspace.project()?);
    if environment.finish(Exit::Clean, workspace.problems(project)) == Exit::Failed {
        return Ok(Exit::Failed);
    }
    let only_staged = errors_only_in_index(open(Basis::Index)?, workspace, project)?;

    let mut summary = Summary::default();
    let survey = Survey::new(project);
    let mut exit = summary.check(lock.as_ref(), workspace, &survey)?;
    if !only_staged.is_empty() {
        exit = Exit::Findings;
        summary.next.push(format!(
            "The hook checks what git has staged, and that has errors which your work tree does not: {}. \
             Stage the missing files or changes. To see the errors:\n  loadlint check --staged",
            named(project, &only_staged)
        ));
    }
    let is_instruction_file = |path: &Path| project.file_at(path).is_some_and(|id| survey.is_instruction_file(id));
    let installation = Installation::find(environment, &hooks.top);
    let hook = Plan::new(&hooks, &root, installation.programs_from(&hooks.top), is_instruction_file)
        .and_then(|plan| summary.add_hook(lock.as_ref(), &plan, &hooks, environment).map(|()| plan));
    if let Ok(plan) = &hook {
        summary.advise_on_hook(plan, &installation, environment);
    }
    if !summary.to_commit.is_empty() {
        let words = summary.to_commit.iter().map(|path| paths::shell_word(&paths::route(&environment.folder, path)));
        let words = words.collect::<Vec<_>>().join(" ");
        summary.next.push(format!("Stage the changes, and commit them:\n  git add {words}"));
    }
    summary.next.push("See what the agent receives:\n  loadlint report".into());
    if matches!(installation, Installation::InPackage(_)) && !Installation::is_on_path() {
        summary.next.push("loadlint is in node_modules, so put `npx --no --` before each `loadlint` command.".into());
    }
    let heading = if args.dry_run { "Nothing was written. After a real run:" } else { "Next:" };
    let said = format!("{}\n\n{heading}\n{}", summary.done.join("\n"), summary.next.join("\n"));
    environment.print(&environment.terminal.paragraph(&said, 0))?;
    hook.map(|_| exit)
}

/// A dry run has no `lock`, and so cannot write.
impl Summary {
    /// Writes a baseline if there are errors and none exists. One that exists is never loosened.
    fn check(&mut self, lock: Option<&Lock>, workspace: &Workspace, survey: &Survey) -> Result<Exit> {
        let project = survey.project;
        let question =
            Question { range: None, wants_news: false, uses_baseline: true, working_folder: None, covers: &|_| true };
        let standing = engine::check(workspace, survey, question)?;
        let count = |severity| standing.findings.iter().filter(|finding| finding.severity == severity).count();
        let (errors, warnings) = (count(Severity::Error), count(Severity::Warning));
        let has_baseline = BaselineFile::read(workspace)?.is_some();
        self.done.push(format!(
            "Checked {}: {} and {}{}.",
            counted(standing.files, "instruction file"),
            counted(errors, "error"),
            counted(warnings, "warning"),
            if has_baseline { format!(", besides what {BASELINE_FILE} accepts") } else { String::new() },
        ));
        if has_baseline && errors > 0 {
            self.next.push(
                "The hook fails on these errors. Fix them, or accept them with `loadlint baseline --loosen`. \
                 To see them:\n  loadlint check"
                    .into(),
            );
            return Ok(Exit::Findings);
        }
        // Errors in personal files are not recorded, so there may still be no need for a baseline.
        let findings = if errors > 0 { recordable(workspace.site(), project) } else { Vec::new() };
        if !findings.iter().any(is_error) {
            if errors + warnings > 0 {
                self.next.push("Read the findings, which do not stop a commit:\n  loadlint check".into());
            }
            return Ok(Exit::Clean);
        }
        let path = project.root.join(BASELINE_FILE);
        if let Some(lock) = lock {
            let after = Baseline::default().updated(project, &findings, true, |_| false).to_toml();
            lock.write(&[Change { path: path.clone(), before: None, after }])?;
        }
        self.to_commit.push(path);
        let wrote = if lock.is_some() { "Wrote" } else { "Would write" };
        self.done.push(format!("{wrote} {BASELINE_FILE}, so that only new or grown errors stop a commit."));
        self.next.push(format!(
            "The baseline accepts today's findings, but does not fix them. Start with {}:\n  loadlint check --no-baseline",
            named(project, &standing.findings)
        ));
        Ok(Exit::Clean)
    }

    fn add_hook(&mut self, lock: Option<&Lock>, plan: &Plan, hooks: &Hooks, environment: &Environment) -> Result<()> {
        let file = paths::display(&environment.folder, &plan.path);
        if plan.change.is_none() {
            self.done.push(format!("The hook is already in {file}."));
        } else if let Some(lock) = lock {
            plan.write(lock)?;
            self.done.push(format!("Added the hook to {file}."));
        } else {
            let lines: Vec<String> = plan.added.lines().map(|line| format!("  + {line}")).collect();
            self.done.push(format!("Would add the hook to {file}:\n{}", lines.join("\n")));
        }
        if plan.change.is_some() {
            if hooks.can_commit(&plan.path) && environment.git(&hooks.top).first_ignored(&[&plan.path]).is_none() {
                self.to_commit.push(plan.path.clone());
            } else {
                self.done.push("Git does not share that file, so each teammate runs `loadlint init` once.".into());
            }
        }
        Ok(())
    }

    /// Says what keeps the hook from running, or from starting quickly.
    fn advise_on_hook(&mut self, plan: &Plan, installation: &Installation, environment: &Environment) {
        match (plan.existing, installation) {
            (Some(Existing::Built), Installation::OnPath) => self.done.push(
                "That hook compiles its own loadlint. If the whole team has loadlint on PATH, \
                 the hook id `loadlint-system` uses that one instead."
                    .into(),
            ),
            (Some(Existing::Built), _) => {}
            (Some(Existing::FromPath), Installation::InPackage(_)) if !Installation::is_on_path() => self.next.insert(
                0,
                "The hook looks for loadlint on PATH, and not in node_modules. \
                 Remove loadlint from the hook, and run `loadlint init` again."
                    .into(),
            ),
            _ => {
                if let Some(step) = installation.missing_step(environment) {
                    self.next.insert(0, format!("{step} Until then, the hook checks nothing."));
                }
            }
        }
        if let Some(command) = &plan.install_command {
            let step = "The hook does not run yet, because this clone has not installed the project's hooks. \
                        Run this at the top of the repository:";
            self.next.insert(0, format!("{step}\n  {command}"));
        }
    }
}

fn is_error(finding: &Finding) -> bool {
    finding.severity == Severity::Error
}

/// The first errors, each with its rule and file.
fn named(project: &Project, findings: &[Finding]) -> String {
    let errors = findings.iter().filter(|finding| is_error(finding));
    listed(errors.map(|finding| format!("{} in {}", finding.rule, project.display(&finding.path))), 3)
}

/// The errors that the hook would see and a baseline of the work tree would miss, such as an untracked import.
fn errors_only_in_index(index: &Workspace, work_tree: &Workspace, project: &Project) -> Result<Vec<Finding>> {
    let mut staged = recordable(index.site(), until_exit(index.project()?));
    staged.retain(is_error);
    if !staged.is_empty() {
        let on_disk = recordable(work_tree.site(), project);
        let known: HashSet<(_, &Path)> = on_disk.iter().map(|finding| (finding.rule, finding.path.as_path())).collect();
        staged.retain(|finding| !known.contains(&(finding.rule, finding.path.as_path())));
    }
    Ok(staged)
}
