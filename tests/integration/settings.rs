//! What settings do to the commands. What they do to the client is in the recorded cases.

use serde_json::json;

use crate::sandbox::{Sandbox, prose, text};

const SETTINGS: &str = ".claude/settings.json";

#[test]
fn a_voided_file_is_named_with_its_key() {
    let hook = json!({ "type": "command", "command": "true", "timeout": "5" });
    for (mut settings, cause) in [
        (json!({ "alwaysThinkingEnabled": "secret" }), "`alwaysThinkingEnabled` is not true or false"),
        (json!({ "cleanupPeriodDays": 0 }), "`cleanupPeriodDays` is not a whole number of at least 1"),
        (json!({ "statusLine": { "type": "command" } }), "`statusLine` has no `command`"),
        (json!({ "sandbox": { "excludedCommands": ["a", 1] } }), "`sandbox.excludedCommands[1]` is not a string"),
        (json!({ "hooks": { "PreToolUse": [{ "hooks": [hook] }] } }), "`hooks.PreToolUse[0].hooks[0].timeout` is not"),
    ] {
        settings["claudeMdExcludes"] = json!(["**/sub/**"]);
        let sandbox = Sandbox::new(&[("sub/CLAUDE.md", &prose(50_000)), (SETTINGS, &settings.to_string())]);
        let report = sandbox.json(&["check"]);
        let findings = report["findings"].as_array().unwrap();
        let about = |rule: &str| findings.iter().find(|finding| finding["rule"] == rule).expect(rule);
        assert!(text(&about("dead-exclude")["message"]).contains(cause), "{report}");
        assert_eq!(about("prefix-only")["path"], "sub/CLAUDE.md");
        assert!(!report.to_string().contains("secret"));
    }
}

#[test]
fn a_variable_that_switches_loading_off_is_named() {
    const CAUSE: &str = "CLAUDE_CODE_DISABLE_CLAUDE_MDS is set in .claude/settings.json";
    let sandbox = Sandbox::new(&[
        ("CLAUDE.md", "@docs/a.md"),
        ("docs/a.md", "a"),
        ("sub/CLAUDE.md", "s"),
        (SETTINGS, r#"{"env":{"CLAUDE_CODE_DISABLE_CLAUDE_MDS":"1"}}"#),
    ]);
    let findings = &sandbox.json(&["check"])["findings"];
    assert_eq!(findings.as_array().unwrap().len(), 1, "{findings}");
    assert!(text(&findings[0]["message"]).contains(CAUSE));
    let absent = ["CLAUDE.md", "docs/a.md", "sub/CLAUDE.md"].map(|path| json!({ "path": path, "reason": CAUSE }));
    assert_eq!(sandbox.json(&["context", "--touch", "sub/x"])["not_loaded"], json!(absent));
    assert!(sandbox.json(&["show", "docs/a.md"]).to_string().contains(CAUSE));
}

#[test]
fn check_reads_a_model_under_the_shared_settings() {
    let sandbox = Sandbox::new(&[("sub/CLAUDE.md", &prose(50_000))]);
    let overrides = r#"{"modelOverrides":{"claude-sonnet-4-5":"gateway"}}"#;
    sandbox.write(".claude/settings.local.json", overrides);
    sandbox.run(&["check", "--model", "gateway"]).exits(0);
    sandbox.write(SETTINGS, overrides);
    sandbox.run(&["check", "--model", "gateway"]).exits(1).says("prefix-only");
}
