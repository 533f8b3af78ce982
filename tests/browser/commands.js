// Runs the commands that a page offers, as a reader would who pastes them into a shell.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { dirname } from "node:path";
import { program } from "./browser.js";

export function paste(command, folder) {
  const env = { ...process.env, PATH: `${dirname(program)}:${process.env.PATH}` };
  const { status, stdout, stderr } = spawnSync("sh", ["-c", command], { cwd: folder, env, encoding: "utf8" });
  assert.ok(status === 0 || status === 1, `${command}\n${stderr}`);
  return stdout;
}

// The commands that an output offers in turn.
export const commandsIn = (output) => [...output.matchAll(/^ *(?:Replay: )?(idemsim .*)$/gm)].map(([, command]) => command);

// The terminal wraps a sentence that a page has on one line.
export function assertSays(output, sentence) {
  assert.ok(output.replaceAll(/\s+/g, " ").includes(sentence), `no "${sentence}" in:\n${output}`);
}
