#!/usr/bin/env node
// Runs the loadlint binary from this platform's package, with the same streams, signals and exit status.

import { spawn } from "node:child_process";
import { createRequire } from "node:module";
import { constants } from "node:os";

const require = createRequire(import.meta.url);
const args = process.argv.slice(2);
const platform = `${process.platform}-${process.arch}`;

/**
 * @param {string} message
 * @returns {never}
 */
function fail(message) {
  console.error(`loadlint: ${message}`);
  // Claude Code takes status 2 from the guard for a refusal, and would then block every Write and shell command.
  process.exit(args.length === 1 && args[0] === "guard" ? 1 : 2);
}

/**
 * @param {string} name
 * @returns {string | undefined} The path of the package's binary, if the package is installed.
 */
function binaryOf(name) {
  try {
    return require.resolve(`${name}/loadlint${process.platform === "win32" ? ".exe" : ""}`);
  } catch {
    return undefined;
  }
}

/** @returns {boolean} */
function hasGlibc() {
  // Otherwise the report looks up the name of each open socket, which can take seconds.
  Object.assign(process.report, { excludeNetwork: true });
  const report = /** @type {{ header: { glibcVersionRuntime?: string } }} */ (process.report.getReport());
  return report.header.glibcVersionRuntime !== undefined;
}

/** @returns {string} */
function findBinary() {
  /** @type {{ optionalDependencies: Record<string, string> }} */
  const { optionalDependencies } = require("./package.json");
  const names = [`@loadlint/${platform}`, `@loadlint/${platform}-musl`].filter((name) => name in optionalDependencies);
  if (names.length === 0) {
    fail(`this package has no binary for ${platform}. Build one from the source: cargo install --locked --path .`);
  }
  const [first, second] = names.map(binaryOf).filter((path) => path !== undefined);
  if (first === undefined) {
    fail(
      `the binary for ${platform} is not installed. It is in the optional dependency ${names.join(" or ")}.\n` +
        "Install again with optional dependencies, on this machine: npm install --include=optional",
    );
  }
  // Older package managers ignore the `libc` field, and install both builds for Linux.
  return second === undefined || hasGlibc() ? first : second;
}

const binary = findBinary();
// The handlers come first, so that no signal can end the launcher and leave the binary running.
for (const signal of /** @type {const} */ (["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"])) {
  // Windows has no SIGHUP to send.
  process.on(signal, () => child.kill(process.platform === "win32" ? "SIGTERM" : signal));
}
const child = spawn(binary, args, { stdio: "inherit" });
child.on("error", (error) => {
  fail(
    `cannot run ${binary}: ${error.message}\nIf node_modules came from another system, remove it and install again.`,
  );
});
child.on("exit", (status, signal) => {
  // Node outlives a few signals, such as SIGPIPE. It then exits with the number that a shell would give.
  process.exitCode = signal === null ? (status ?? 2) : 128 + constants.signals[signal];
  if (signal !== null) {
    process.removeAllListeners(signal);
    process.kill(process.pid, signal);
  }
});
