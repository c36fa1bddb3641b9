// Packs built binaries into npm tarballs: one for each platform, and `loadlint`, which depends on them all optionally.
//
// Usage: node packaging/npm/assemble.mjs --out FOLDER [--url URL] TARGET=BINARY...
//
// A target is Rust's name for a platform. With --url, `loadlint` names the other tarballs by their address below that
// URL, so that installing it asks no registry. Without it, it names them by version, for a registry that holds them.

import { execSync } from "node:child_process";
import { chmodSync, copyFileSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";

/** @type {Record<string, { os: string, cpu: string, libc?: string } | undefined>} */
const PLATFORMS = {
  "x86_64-unknown-linux-gnu": { os: "linux", cpu: "x64", libc: "glibc" },
  "x86_64-unknown-linux-musl": { os: "linux", cpu: "x64", libc: "musl" },
  "aarch64-unknown-linux-gnu": { os: "linux", cpu: "arm64", libc: "glibc" },
  "aarch64-unknown-linux-musl": { os: "linux", cpu: "arm64", libc: "musl" },
  "x86_64-apple-darwin": { os: "darwin", cpu: "x64" },
  "aarch64-apple-darwin": { os: "darwin", cpu: "arm64" },
  "x86_64-pc-windows-msvc": { os: "win32", cpu: "x64" },
};

const root = fileURLToPath(new URL("../..", import.meta.url));

/**
 * Packs a manifest, the licences, one program and any other files, each under its name in the package.
 *
 * @param {string} out
 * @param {object} manifest
 * @param {{ name: string, source: string }} program
 * @param {string[]} documents Names of files at the top of the repository.
 * @returns {string} The tarball's file name.
 */
function pack(out, manifest, program, documents) {
  const folder = mkdtempSync(join(tmpdir(), "loadlint-npm-"));
  try {
    writeFileSync(join(folder, "package.json"), `${JSON.stringify(manifest, null, 2)}\n`);
    for (const name of ["LICENSE-MIT", "LICENSE-APACHE"])
      copyFileSync(join(root, "packaging", name), join(folder, name));
    for (const name of documents) copyFileSync(join(root, name), join(folder, name));
    copyFileSync(program.source, join(folder, program.name));
    // A workflow's artifacts lose their modes, and no install script is there to set them.
    chmodSync(join(folder, program.name), 0o755);
    const env = { ...process.env, npm_config_pack_destination: out };
    return execSync("npm pack --loglevel=error", { cwd: folder, env, encoding: "utf8" }).trim();
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** @returns {void} */
function main() {
  const { values, positionals } = parseArgs({
    options: { out: { type: "string" }, url: { type: "string" } },
    allowPositionals: true,
  });
  if (!values.out || positionals.length === 0) throw new Error("give --out FOLDER and at least one TARGET=BINARY");
  const version = /^version = "(.+)"/m.exec(readFileSync(join(root, "Cargo.toml"), "utf8"))?.[1];
  if (!version) throw new Error("Cargo.toml has no version");
  /** @type {{ name: string, license: string }} */
  const manifest = JSON.parse(readFileSync(join(root, "packaging/npm/package.json"), "utf8"));
  const out = resolve(values.out);
  mkdirSync(out, { recursive: true });

  /** @type {Record<string, string>} */
  const optionalDependencies = {};
  for (const argument of positionals) {
    const [, target = "", source = ""] = /^(.*?)=(.+)$/.exec(argument) ?? [];
    const platform = PLATFORMS[target];
    if (!platform) throw new Error(`${argument}: give TARGET=BINARY, with one of ${Object.keys(PLATFORMS).join(", ")}`);
    const { os, cpu, libc } = platform;
    const name = `@loadlint/${os}-${cpu}${libc === "musl" ? "-musl" : ""}`;
    const platformManifest = {
      name,
      version,
      description: `The loadlint binary for ${target}`,
      license: manifest.license,
      os: [os],
      cpu: [cpu],
      libc: libc && [libc],
      // Yarn would keep the binary in a zip file, where it cannot run.
      preferUnplugged: true,
    };
    const tarball = pack(out, platformManifest, { name: os === "win32" ? "loadlint.exe" : "loadlint", source }, []);
    optionalDependencies[name] = values.url ? `${values.url.replace(/\/$/, "")}/${tarball}` : version;
    console.log(join(out, tarball));
  }
  const launcher = { name: "loadlint.mjs", source: join(root, "packaging/npm/loadlint.mjs") };
  console.log(join(out, pack(out, { ...manifest, version, optionalDependencies }, launcher, ["README.md"])));
}

try {
  main();
} catch (error) {
  console.error(`error: ${error instanceof Error ? error.message : error}`);
  process.exitCode = 2;
}
