//! One answer for all the usual disks.
//!
//! A project is modelled as macOS finds its files, since that finds the most. Nearly always every name is spelled as the
//! clients spell it, and that is the whole answer. If one is not, the project is modelled again as Linux finds its
//! files, and the findings of both are merged.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::Site;
use crate::clients;
use crate::lint::{self, Finding, Rewrite, Subject, is_page};
use crate::model::{Delivery, File, FileId, Profile, Project, Request, Survey, When};
use crate::paths;
use crate::rule::{Rule, Severity};
use crate::tree::{AnyDisk, Respelling};

const SIZE_RULES: [Rule; 6] = [
    Rule::PrefixOnly,
    Rule::PreviewOnly,
    Rule::SkippedFile,
    Rule::OversizedLaunch,
    Rule::OverBudget,
    Rule::LaunchTotal,
];

type Identity = (Rule, PathBuf, Subject);

fn identity(finding: &Finding) -> Identity {
    (finding.rule, finding.path.clone(), finding.subject.clone())
}

/// How bad a finding is, to choose between two that say the same.
fn gravity(finding: &Finding) -> (Severity, Option<u64>) {
    (finding.severity, finding.size)
}

impl Site<'_> {
    /// The project as Linux finds its files, if that differs from `project`.
    ///
    /// It reads the same tree, so what would keep it from being built has been reported with `project`.
    pub(super) fn exactly_spelled(&self, project: &Project) -> Option<Project> {
        if project.respellings.is_empty() {
            return None;
        }
        let request = Request { is_for_any_disk: false, ..self.request() };
        let configured = request.start_folders(self.tree);
        let working_folder = project.start_folders.iter().find(|folder| !configured.contains(folder));
        self.project_from(&request, working_folder.map(PathBuf::as_path)).ok()
    }

    /// The files that some profile gets later on Linux than `survey` says, or never.
    pub fn missed_on_linux(&self, survey: &Survey) -> HashSet<FileId> {
        let Some(exact_project) = self.exactly_spelled(survey.project) else { return HashSet::new() };
        let exact = Survey::new(&exact_project);
        let is_missed = |file: &File, profile: &Profile| {
            let on_linux = exact_project.file_at(&file.path).map_or(When::Never, |id| exact.fate(id, profile).when);
            survey.fate(file.id, profile).when < on_linux
        };
        let in_project = survey.project.files().filter(|(_, file)| paths::is_within(&exact_project.root, &file.path));
        let missed =
            in_project.filter(|(_, file)| survey.project.profiles.iter().any(|profile| is_missed(file, profile)));
        missed.map(|(id, _)| id).collect()
    }

    /// Whether a client that looks for `path` gets a page of documentation, on the disks that ignore letter case.
    pub(super) fn leads_to_a_page(&self, path: &Path) -> bool {
        let stored = AnyDisk::new(self.tree).stored_path(path);
        stored != path
            && clients::has_instruction_name(path)
            && self.tree.listing().is_some_and(|listing| is_page(self.tree.root(), listing, &stored))
    }

    /// Every finding that the config and the comments leave standing. `rewrites` are those of the change under review.
    pub fn findings(&self, survey: &Survey, rewrites: &[Rewrite]) -> Vec<Finding> {
        let on_macos = self.findings_on_one_disk(survey, rewrites);
        let Some(exact_project) = self.exactly_spelled(survey.project) else { return on_macos };
        let exact = Survey::new(&exact_project);
        let on_linux = self.findings_on_one_disk(&exact, &[]);
        Disks { site: self, loose: survey, exact: &exact }.merge(on_macos, on_linux)
    }
}

struct Disks<'a> {
    site: &'a Site<'a>,
    loose: &'a Survey<'a>,
    exact: &'a Survey<'a>,
}

impl Disks<'_> {
    fn merge(&self, on_macos: Vec<Finding>, mut findings: Vec<Finding>) -> Vec<Finding> {
        // A comment is needed if it silences a finding on any disk.
        let is_comment = |finding: &Finding| finding.rule == Rule::UnusedSuppression;
        let unused_on_macos: HashSet<Identity> = on_macos.iter().filter(|it| is_comment(it)).map(identity).collect();
        findings.retain(|finding| !is_comment(finding) || unused_on_macos.contains(&identity(finding)));
        findings.iter_mut().for_each(|finding| self.name_unicode_form(finding));

        // The gravest come first, so in reverse they are the ones that stay.
        let on_linux: HashMap<Identity, _> = findings.iter().rev().map(|it| (identity(it), gravity(it))).collect();
        let is_news = |finding: &Finding| match on_linux.get(&identity(finding)) {
            Some(known) => SIZE_RULES.contains(&finding.rule) && gravity(finding) > *known,
            None => !is_comment(finding),
        };
        // Asked twice, since a finding about a page turns milder.
        let news = on_macos.into_iter().filter(is_news).filter_map(|it| self.not_on_linux(it)).filter(is_news);
        let news: Vec<Finding> = news.collect();
        let replaced: HashSet<Identity> = news.iter().map(identity).collect();
        findings.retain(|finding| !replaced.contains(&identity(finding)));
        findings.extend(news);
        lint::sort(&mut findings);
        findings
    }

    /// Says where a finding holds. About a page, only what its size costs is worth a note.
    fn not_on_linux(&self, mut finding: Finding) -> Option<Finding> {
        finding.path = AnyDisk::new(self.site.tree).stored_path(&finding.path);
        if finding.rule == Rule::TailLoss && !arrivals(self.exact, &finding.path).is_empty() {
            return Some(finding);
        }
        let causes = self.causes(&finding.path);
        // A misnamed file that loads on no disk is reported for its name, or not at all.
        if finding.rule == Rule::UnloadedFile && causes.iter().any(|cause| cause.stored == finding.path) {
            return None;
        }
        if causes.iter().all(|cause| self.site.leads_to_a_page(&cause.sought)) {
            match finding.rule {
                Rule::SecretImport | Rule::TailLoss => {}
                rule if SIZE_RULES.contains(&rule) => finding.severity = Severity::Note,
                _ => return None,
            }
        }
        let cause =
            causes.iter().min_by_key(|cause| (cause.holds_on_windows(), self.site.leads_to_a_page(&cause.sought)))?;
        let [sought, stored] = [&cause.sought, &cause.stored].map(|path| self.loose.project.display(path));
        finding.message += &if cause.holds_on_windows() {
            format!("\nthis holds on macOS and Windows, which take {stored} for {sought}, and not on Linux")
        } else {
            format!("\nthis holds on macOS, which finds {stored} in either Unicode form, and not on Linux or Windows")
        };
        Some(finding)
    }

    /// The names on the way to a file that Linux misses. For a finding about no such file, it is all of them.
    fn causes(&self, path: &Path) -> Vec<&Respelling> {
        let project = self.loose.project;
        let routes = arrivals(self.loose, path).into_iter().map(|delivery| &delivery.route);
        let importers = routes.flat_map(|route| &route.importers).map(|&file| project[file].path.as_path());
        let on_the_way: Vec<&Path> = importers.chain([path]).collect();
        let is_on_the_way = |name: &&Respelling| on_the_way.iter().any(|path| paths::is_within(&name.stored, path));
        let causes: Vec<&Respelling> = project.respellings.iter().filter(is_on_the_way).collect();
        if causes.is_empty() { project.respellings.iter().collect() } else { causes }
    }

    /// "There is no café.md" is a riddle beside a file that shows just that name.
    fn name_unicode_form(&self, finding: &mut Finding) {
        if finding.rule != Rule::BrokenImport {
            return;
        }
        let tree = self.site.tree;
        let sought = paths::join(tree.root(), finding.subject.as_str());
        let name = Respelling { stored: AnyDisk::new(tree).stored_path(&sought), sought };
        if !name.holds_on_windows() && matches!(tree.kind(&name.stored), Ok(Some(_))) {
            finding.message += "\na file has that name in another Unicode form, so the import works on macOS, and not on Linux or Windows";
            finding.help = "copy the name from `git -c core.quotePath=false ls-files` into the import, or give the file a name without accents".into();
        }
    }
}

fn arrivals<'s, 'p>(survey: &'s Survey<'p>, path: &Path) -> Vec<&'s Delivery<'p>> {
    survey.project.file_at(path).into_iter().flat_map(|file| survey.arrivals(file)).collect()
}
