//! Which files hold credentials, judged by their names alone. A secret is never opened to decide this.

use std::path::Path;

use crate::paths;

/// Files that tools keep credentials in, each as the end of a path.
#[rustfmt::skip]
const KNOWN_FILES: &[&str] = &[
    ".env", ".envrc", ".flaskenv", ".dev.vars", ".npmrc", ".netrc", "_netrc", ".pypirc", ".pgpass", ".my.cnf",
    ".htpasswd", ".git-credentials", ".dockercfg", ".s3cfg", ".boto", ".vault-token", ".token", ".aws/credentials",
    ".cargo/credentials", ".gem/credentials", ".docker/config.json", ".kube/config", ".codex/auth.json",
    ".m2/settings.xml", "gh/hosts.yml", "etc/shadow", "token.txt", "password.txt",
];
const KEY_EXTENSIONS: &[&str] = &["pem", "key", "p8", "p12", "pfx", "ppk", "jks", "keystore", "tfstate"];
const DATA_EXTENSIONS: &[&str] =
    &["json", "yaml", "yml", "toml", "ini", "cfg", "conf", "config", "properties", "xml", "txt", "csv", "tfvars"];
/// `.env.md` and `.env.ts` describe or check the variables, and hold no values.
const TEXT_AND_CODE_EXTENSIONS: &[&str] = &["md", "mdx", "rst", "ts", "mts", "js", "mjs", "cjs", "py"];
/// How the default names of SSH keys, and `_netrc`, end.
const BARE_ENDINGS: &[&str] = &["_rsa", "_dsa", "_ecdsa", "_ed25519", "_netrc"];
/// How the name of a data file with credentials ends, with its words joined.
#[rustfmt::skip]
const SUBJECTS: &[&str] = &[
    "secret", "secrets", "credential", "credentials", "creds", "passwords", "apikey", "apikeys", "accesskeys",
    "privatekey", "secretkey", "serviceaccountkey", "kubeconfig",
];
const STAGES: &[&str] = &["local", "dev", "development", "test", "stage", "staging", "prod", "production"];
/// Words that mark a file as a stand-in for a secret, a description of one, or safe to publish.
#[rustfmt::skip]
const HARMLESS_WORDS: &[&str] = &[
    "example", "sample", "template", "tmpl", "tpl", "dist", "default", "defaults", "schema", "fake", "dummy", "mock",
    "pub", "public", "enc", "encrypted", "sops", "sealed", "external", "detect",
];
/// A `secrets.yml` in one of these is a job, or the text of a screen.
const HARMLESS_FOLDERS: &[&str] = &["workflows", "locales", "i18n"];
/// `@process.env` is code.
const OBJECTS_WITH_ENV: &[&str] = &["process", "import.meta", "deno", "bun", "rails", "c", "ctx", "this", "self"];

/// Whether the name says that the file holds credentials.
///
/// Some names count only when something `exists` there: `@acme/credentials` is otherwise a package.
pub fn is_secret(path: &Path, exists: bool) -> bool {
    // Nearly every path that is asked about is Markdown.
    if path.as_os_str().as_encoded_bytes().ends_with(b".md") {
        return false;
    }
    let lower_case = paths::slashed(path).to_lowercase();
    let mut names = lower_case.rsplit('/');
    let [name, folder, outer_folder] = [(); 3].map(|()| names.next().unwrap_or_default());
    let is_known =
        |known: &&str| lower_case.strip_suffix(known).is_some_and(|rest| rest.is_empty() || rest.ends_with('/'));
    if KNOWN_FILES.iter().any(is_known) || name == "application_default_credentials.json" {
        return true;
    }
    // With punctuation stuck to it, as in `@id_rsa,`, a name is not that of the file.
    let is_plain = name.chars().all(|c| c.is_alphanumeric() || "._- ".contains(c)) && !name.ends_with('.');
    if !is_plain || words(name).any(|word| HARMLESS_WORDS.contains(&word)) {
        return false;
    }
    let is_among_secrets = matches!(folder, "secrets" | ".secrets");
    match name.trim_start_matches('.').rsplit_once('.') {
        Some((stem, "env")) => exists || !OBJECTS_WITH_ENV.contains(&stem),
        Some((_, extension)) if name.starts_with(".env.") => !TEXT_AND_CODE_EXTENSIONS.contains(&extension),
        Some((_, extension)) if KEY_EXTENSIONS.contains(&extension) => true,
        Some((stem, extension)) if DATA_EXTENSIONS.contains(&extension) => {
            let is_in_secret_folder = folder == ".secrets" || (is_among_secrets && extension == "txt");
            is_in_secret_folder
                || is_cloud_key(stem, extension)
                || (names_credentials(stem) && !HARMLESS_FOLDERS.iter().any(|it| [folder, outer_folder].contains(it)))
        }
        Some(_) => false,
        None if folder == ".ssh" => !matches!(name, "config" | "known_hosts" | "authorized_keys"),
        None if name.starts_with(".env-") || name.starts_with(".env_") || may_be_bare_secret(name) => true,
        None => (names_credentials(name) || is_among_secrets) && (exists || name.starts_with('.')),
    }
}

/// Whether `text` may name a secret although it has no dot. This is quick, since it is asked of every `@word`.
pub fn may_be_bare_secret(text: &str) -> bool {
    text.contains('_') && BARE_ENDINGS.iter().any(|ending| text.contains(ending))
}

fn words(name: &str) -> impl DoubleEndedIterator<Item = &str> {
    name.split(['.', '_', '-', ' ']).filter(|word| !word.is_empty())
}

/// The last word says what a file is: `db-secrets.prod` holds secrets, and `secret-scanning` does not.
fn names_credentials(stem: &str) -> bool {
    let is_qualifier = |word: &&str| STAGES.contains(word) || word.bytes().all(|byte| byte.is_ascii_digit());
    let mut kept: Vec<&str> = words(stem).rev().skip_while(is_qualifier).collect();
    kept.reverse();
    let joined = kept.concat();
    SUBJECTS.iter().any(|subject| joined.ends_with(subject))
}

/// The names under which Google Cloud and Firebase hand out keys.
fn is_cloud_key(stem: &str, extension: &str) -> bool {
    let joined: String = words(stem).collect();
    extension == "json"
        && (joined.starts_with("clientsecret") || joined.ends_with("serviceaccount") || joined.contains("adminsdk"))
}
