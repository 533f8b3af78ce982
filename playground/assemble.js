// Joins the engine, the editor and the reports' own story code into one HTML file.
// usage: node playground/assemble.js ENGINE_FOLDER OUTPUT.html
import { readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { buildSync } from "esbuild";

const [engine, output] = process.argv.slice(2);
const here = fileURLToPath(new URL(".", import.meta.url));

/** @param {string[]} path */
const read = (...path) => readFileSync(join(...path), "utf8");
/** @param {string} name */
const shared = (name) => read(here, "../reports/html/pages", name);
/** @param {Buffer | string} data */
const packed = (data) => gzipSync(data, { level: 9 }).toString("base64");

const bundle = buildSync({
  entryPoints: [join(here, "page/main.js")],
  bundle: true,
  minify: true,
  write: false,
}).outputFiles[0].text;

/** @type {Record<string, string>} */
const parts = {
  styles: ["drawing.css", "style.css", "story-style.css"].map(shared).join("\n") + read(here, "page/playground.css"),
  "story-template": shared("story-template.html"),
  "story-scripts": shared("story.js") + shared("addresses.js"),
  worker: packed(read(engine, "engine.js") + read(here, "page/worker.js")),
  wasm: packed(readFileSync(join(engine, "engine.wasm"))),
  bundle,
};
const page = read(here, "page/index.html").replace(/\{\{\{([a-z-]+)\}\}\}/g, (_, name) => parts[name]);
writeFileSync(`${output}.new`, page);
renameSync(`${output}.new`, output);
console.log(`Wrote ${output} (${(Buffer.byteLength(page) / 1e6).toFixed(1)} MB)`);
