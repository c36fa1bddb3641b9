// Finds the loadlint program and starts `loadlint lsp`. Everything that the editor shows comes from that server.
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const { once } = require("node:events");
// npm installs a .cmd file on Windows, which Node's own `spawn` neither finds nor runs.
const spawn = require("cross-spawn");
const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

// By file name, because the language varies: VS Code opens a rule as `instructions`, SKILL.md as `skill`, and
// loadlint.toml as plain text unless another extension claims it.
const documentSelector = [
  { scheme: "file", language: "markdown" },
  { scheme: "file", pattern: "**/*.{md,mdc}" },
  { scheme: "file", pattern: "**/{loadlint,loadlint-baseline}.toml" },
];

/** @type {LanguageClient | undefined} */
let client;

/** @returns {string} A path, or a bare name to look for on PATH. */
function findProgram() {
  const folders = (vscode.workspace.workspaceFolders ?? []).map((folder) => folder.uri.fsPath);
  const setting = vscode.workspace.getConfiguration("loadlint").get("path", "");
  if (/^~[/\\]/.test(setting)) return path.join(os.homedir(), setting.slice(2));
  if (/[/\\]/.test(setting)) return path.resolve(folders[0] ?? os.homedir(), setting);
  if (setting) return setting;

  const name = process.platform === "win32" ? "loadlint.cmd" : "loadlint";
  const fromNpm = folders.map((folder) => path.join(folder, "node_modules", ".bin", name));
  return fromNpm.find((file) => fs.existsSync(file)) ?? "loadlint";
}

/**
 * @param {string} program
 * @returns {Promise<string | undefined>} Why the program cannot be the server, if it cannot.
 */
async function findProblem(program) {
  try {
    const [status] = await once(spawn(program, ["help", "lsp"], { stdio: "ignore", timeout: 20_000 }), "close");
    if (status === 0) return undefined;
    return `"${program} help lsp" failed. Upgrade loadlint if it has no "lsp" command, or run that line to see the error.`;
  } catch (error) {
    const { code, message } = /** @type {NodeJS.ErrnoException} */ (error);
    if (code !== "ENOENT") return `"${program}" could not be started: ${message}.`;
    return `The program "${program}" was not found. Install loadlint, or give its path in the setting loadlint.path.`;
  }
}

/** @param {string} problem */
async function showProblem(problem) {
  const choice = await vscode.window.showErrorMessage(problem, "Open Settings", "Try Again");
  if (choice === "Open Settings")
    await vscode.commands.executeCommand("workbench.action.openSettings", "loadlint.path");
  if (choice === "Try Again") await vscode.commands.executeCommand("loadlint.restart");
}

/** @param {vscode.LogOutputChannel} outputChannel */
async function restart(outputChannel) {
  await deactivate();
  const program = findProgram();
  const problem = await findProblem(program);
  if (problem) {
    // Not awaited: the user may never answer.
    void showProblem(problem);
    return;
  }
  const startServer = async () => spawn(program, ["lsp"], { windowsHide: true });
  client = new LanguageClient("loadlint", startServer, { documentSelector, outputChannel });
  await client.start();
}

/** @param {vscode.ExtensionContext} context */
function activate(context) {
  const outputChannel = vscode.window.createOutputChannel("loadlint", { log: true });
  // One restart at a time, so that two servers never run.
  let restarts = Promise.resolve();
  const queueRestart = () => {
    restarts = restarts.then(() => restart(outputChannel)).catch((error) => outputChannel.error(error));
  };
  context.subscriptions.push(
    outputChannel,
    vscode.commands.registerCommand("loadlint.restart", queueRestart),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration("loadlint.path")) queueRestart();
    }),
  );
  queueRestart();
}

/** @returns {Promise<void>} */
async function deactivate() {
  // A server that has crashed or hangs cannot stop cleanly, and that must not prevent the next start.
  await client?.dispose().catch(() => {});
  client = undefined;
}

module.exports = { activate, deactivate };
