// The benchmark of `verify` in the playground against one native thread. scripts/bench runs it.
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { DESKTOP, browser, inProject, program, visit } from "./browser.js";

const HANDLERS = [
  ["cli/starters/handler.lua", "gateway"],
  ["examples/handlers/safe-database-charge.lua", "database"],
  ["examples/handlers/safe-gateway-charge.lua", "gateway"],
];

console.log("| Handler | Runs | One native thread | Chromium | Ratio |\n|---|---|---|---|---|");
await visit(inProject("build/playground.html"), "speed", async (page) => {
  for (const [file, charge] of HANDLERS) {
    const began = performance.now();
    const flags = ["--set", `charge=${charge}`, "--no-fixes", "--jobs", "1", "--format", "json"];
    const { runs } = JSON.parse(spawnSync(program, ["verify", inProject(file), ...flags]).stdout.toString());
    const native = (performance.now() - began) / 1000;
    // Each handler gets a new worker, so its time includes compiling the engine.
    const [inBrowser, itsRuns] = await page.evaluate(async ([source, charge]) => {
      const start = performance.now();
      const request = { do: "verify", handler: "mine.lua", charge, settings: [], find_fix: false };
      const report = await new window.Engine().ask(request, { "mine.lua": source });
      return [(performance.now() - start) / 1000, report.runs];
    }, [readFileSync(inProject(file), "utf8"), charge]);
    if (itsRuns !== runs) throw new Error(`${file}: ${itsRuns} runs in the browser, but ${runs} natively`);
    console.log(`| ${file} | ${runs} | ${native.toFixed(1)} s | ${inBrowser.toFixed(1)} s | ${(inBrowser / native).toFixed(1)} |`);
  }
}, [DESKTOP]);
await browser.close();
