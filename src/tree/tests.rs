//! Each shortcut around git gives what git itself gives.

use std::path::{Path, PathBuf};
use std::process::Command;

use fastrand::Rng;

use super::program::feed;
use super::records::Records;
use super::{Contents, Git, Kind, Revisions, Snapshot, Tree, UserFiles, real_path};
use crate::text::Bytes;

struct Repository {
    top: PathBuf,
    objects: Vec<String>,
    _folder: tempfile::TempDir,
}

impl Repository {
    fn new(options: &[&str]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let mut new = Self { top: real_path(folder.path()).unwrap(), objects: Vec::new(), _folder: folder };
        new.run(&[&["init", "--template="], options].concat(), "");
        new.objects = ["one", "two"].map(|text| new.run(&["hash-object", "-w", "--stdin"], text)).into();
        new
    }

    fn run(&self, arguments: &[&str], input: &str) -> String {
        let kept = ["PATH", "SYSTEMROOT"].into_iter().filter_map(|name| Some((name, std::env::var_os(name)?)));
        let mut command = Command::new("git");
        let output = feed(command.env_clear().envs(kept).current_dir(&self.top).args(arguments), input.as_bytes());
        let output = output.unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap().trim().to_owned()
    }

    /// Adds, changes and removes files, links and submodules, which often take the place of a folder.
    fn stage_at_random(&self, rng: &mut Rng) {
        let long = "long".repeat(40);
        let entry = |_| {
            let names: Vec<&str> = (0..rng.usize(1..4)).map(|_| ["a", "a.b", "c d", &long][rng.usize(..4)]).collect();
            let mode = ["100644", "100755", "120000", "160000", "0"][rng.usize(..5)];
            format!("{mode} {}\t{}\n", self.objects[rng.usize(..2)], names.join("/"))
        };
        self.run(&["update-index", "--index-info"], &(0..12).map(entry).collect::<String>());
    }

    fn git(&self, folder: &str) -> Git {
        Git::new(&crate::paths::join(&self.top, folder), UserFiles::default())
    }
}

/// Each path under a folder, with its kind and its content.
fn all_in(tree: &dyn Tree, folder: &Path) -> Vec<(PathBuf, Kind, bool, Option<Contents>)> {
    let mut all = Vec::new();
    for (name, kind) in tree.list(folder).unwrap() {
        let path = folder.join(name);
        all.extend(all_in(tree, &path));
        all.push((path.clone(), kind, tree.is_tracked(&path), tree.read(&[&path], Bytes(9)).remove(0).ok()));
    }
    all
}

#[test]
fn a_commit_that_is_made_from_the_index_is_the_one_that_git_lists() {
    let (repository, mut rng) = (Repository::new(&[]), Rng::with_seed(1));
    for round in 0..12 {
        let earlier = repository.run(&["write-tree"], "");
        repository.stage_at_random(&mut rng);
        repository.run(&["update-index", "--index-version", ["2", "4"][round % 2]], "");
        let git = repository.git("");
        assert!(Records::of_plain_index(&git).is_some());
        let index = Snapshot::of_index(&git).unwrap();
        let listed = |tree: &str| all_in(&Snapshot::of_commit(&git, tree).unwrap(), git.root());
        assert_eq!(all_in(&index, git.root()), listed(&repository.run(&["write-tree"], "")));
        let made = Revisions::of_snapshot(&git, &index, None).snapshot(&earlier).unwrap();
        assert_eq!(all_in(&*made, git.root()), listed(&earlier));
    }
}

#[test]
fn an_unusual_index_is_left_to_git() {
    let with_a_file = |options: &[&str]| {
        let repository = Repository::new(options);
        repository.run(&["update-index", "--index-info"], &format!("100644 {}\ta/b\n", repository.objects[0]));
        repository
    };
    let is_left_to_git = |git: Git| {
        assert!(Records::of_index(&git).unwrap().tracks(git.root(), &git.root().join("a")));
        Records::of_plain_index(&git).is_none()
    };
    assert!(is_left_to_git(with_a_file(&["--object-format=sha256"]).git("")));
    for change in [&["--split-index"][..], &["--skip-worktree", "a/b"]] {
        let repository = with_a_file(&[]);
        assert!(!is_left_to_git(repository.git("")));
        repository.run(&[&["update-index"], change].concat(), "");
        assert!(is_left_to_git(repository.git("")));
    }

    let repository = with_a_file(&[]);
    let (git, file) = (repository.git(""), repository.top.join(".git/index"));
    let whole = std::fs::read(&file).unwrap();
    for length in 0..whole.len() {
        std::fs::write(&file, &whole[..length]).unwrap();
        assert!(Records::of_plain_index(&git).is_none(), "cut to {length} bytes");
    }
}
