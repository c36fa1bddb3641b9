//! Bash calls that replace a file.

use serde_json::{Value, json};

use super::hook::{Hook, lines};
use crate::sandbox::Sandbox;

const FILE: &str = "api/CLAUDE.md";

fn bash(command: &str) -> Value {
    json!({ "tool_name": "Bash", "tool_input": { "command": command } })
}

#[test]
fn a_redirect_is_refused_until_the_file_is_seen() {
    let sandbox = Sandbox::new(&[(FILE, &lines(30)), ("out.log", "old\n")]);
    let hook = Hook::new(&sandbox);
    let redirect = bash("echo x > out.log; cat > api/CLAUDE.md <<'X'\nnew\nX");
    hook.read(FILE, 1, 10);
    hook.send("PreToolUse", redirect.clone()).exits(0).says("deny").says("lines 11-30").says("run the command again");
    for command in ["ls", "echo x >> api/CLAUDE.md", "echo x > new/CLAUDE.md", "make > out.log"] {
        hook.tell("PreToolUse", bash(command));
    }
    hook.read(FILE, 11, 20);
    hook.tell("PreToolUse", redirect);
}

#[test]
fn only_text_that_the_command_spells_out_counts_as_seen() {
    for (command, is_seen) in [
        ("cat > api/CLAUDE.md <<'X'\none\ntwo\nX", true),
        ("cat <<X | tee api/CLAUDE.md\none\ntwo\nX", true),
        ("printf 'one\\ntwo\\n' > api/CLAUDE.md", true),
        ("echo 'one\ntwo' > api/CLAUDE.md", true),
        ("echo one > api/CLAUDE.md", false),
        ("cat > api/CLAUDE.md <<X\none\n$TWO\nX", false),
        ("generate > api/CLAUDE.md", false),
    ] {
        let sandbox = Sandbox::new(&[(FILE, "one\ntwo\n")]);
        let hook = Hook::new(&sandbox);
        hook.tell("PostToolUse", bash(command));
        assert_eq!(hook.refusal(FILE).is_none(), is_seen, "{command}");
    }
}
