// Sends requests to the engine in a worker, so that the page never waits for it.
// playground/engine/requests.cpp answers them.

/**
 * @typedef {Story & {scenario: string, order: string, consumers: string[]}} PlayableStory
 * @typedef {{handler: string, source?: string, is_partial?: boolean}} CheckedFix `handler` is the name of a shipped
 *   handler, or empty. `source` is the reader's own handler with the edit that the fix's card shows as a diff.
 * @typedef {{group: string, name: string, source: string, charge: string,
 *   exercise?: {number: number, task: string, hint: string}}} Starter
 * @typedef {{kind: "catalogue", handlers: Starter[], scenarios: {name: string, description: string}[], reference: string}
 *   | {kind: "checked"}
 *   | {kind: "settings", settings: string[], warnings: string[], hazards: string[], flags: string[]}
 *   | {kind: "progress", stage: string, done: number, total: number}
 *   | {kind: "report", verdict: string, runs: number, body: string, stories: PlayableStory[]}
 *   | {kind: "fix", body: string, stories: PlayableStory[], fixes: CheckedFix[]}
 *   | {kind: "story", story: PlayableStory, trace_hash?: string}
 *   | {kind: "grade", verdict: string, runs: number, stories: PlayableStory[]}} Reply
 * @typedef {{onReply: (reply: Reply) => void, resolve: (last: Reply) => void,
 *   reject: (error: Error) => void, last?: Reply}} Pending
 */

export const HANDLER_FILE = "mine.lua";

export class Cancelled extends Error {}

/**
 * @param {string} base64 of gzipped bytes
 * @returns {ReadableStream<Uint8Array<ArrayBuffer>>}
 */
export function unpacked(base64) {
  const bytes = Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
  return new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
}

/** @param {string} id */
const embedded = (id) => new Response(unpacked(document.getElementById(id)?.textContent ?? ""));

const program = Promise.all([
  embedded("worker").text().then((code) => URL.createObjectURL(new Blob([code], { type: "text/javascript" }))),
  embedded("wasm").arrayBuffer(),
]);

export class Engine {
  /** @type {Promise<Worker> | undefined} */
  #worker;
  /** @type {Pending[]} */
  #pending = [];

  /**
   * @param {object} request
   * @param {Record<string, string>} [files] those that the request names
   * @param {(reply: Reply) => void} [onReply]
   * @returns {Promise<Reply>} the last reply
   */
  ask(request, files = {}, onReply = () => {}) {
    this.#worker ??= this.#start(this.#pending);
    this.#worker.then((worker) => worker.postMessage({ request, files }));
    return new Promise((resolve, reject) => this.#pending.push({ onReply, resolve, reject }));
  }

  /**
   * The engine cannot be interrupted, so its worker is ended. The next request starts another.
   * @param {Error} [reason]
   */
  cancel(reason = new Cancelled()) {
    if (this.#pending.length === 0) return;
    this.#worker?.then((worker) => worker.terminate());
    this.#worker = undefined;
    for (const { reject } of this.#pending.splice(0)) reject(reason);
    this.#pending = [];
  }

  /** @param {Pending[]} pending */
  async #start(pending) {
    const [script, wasm] = await program;
    const worker = new Worker(script);
    worker.postMessage({ wasm });
    worker.addEventListener("error", ({ message }) => this.cancel(new Error(`The simulator did not start: ${message}`)));
    worker.addEventListener("message", ({ data }) => {
      const [first] = pending;
      if (!first) return;
      if (data.kind === "crashed") this.cancel(new Error(data.message));
      else if (data.kind === "error") first.reject(new Error(data.message));
      else if (data.kind === "done") pending.shift()?.resolve(/** @type {Reply} */ (first.last));
      else first.onReply((first.last = data));
    });
    return worker;
  }
}

// A search can take a while, so everything else has an engine of its own.
export const searches = new Engine();
export const quick = new Engine();
