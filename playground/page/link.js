// Writes what the page shows into a link, and reads it back. Anyone can write a link, so each of its
// fields is checked, and is only ever used as text.
import { unpacked } from "./engine.js";

/**
 * What to show: the handler verified or marked, a shipped scenario under it, or a scenario file.
 * @typedef {{do: "verify"} | {do: "run", name: string} | {do: "replay", scenario: string, order: string}} Action
 * @typedef {{start: string, handler: string, charge: string, settings: string[], action: Action}} Shared
 */

const LINK_FORMAT = 1;
const MOST_BYTES = 2_000_000;

/**
 * @param {Shared} shared
 * @returns {Promise<string>}
 */
export async function linkTo(shared) {
  const json = new Blob([JSON.stringify({ format: LINK_FORMAT, ...shared })]);
  const bytes = await new Response(json.stream().pipeThrough(new CompressionStream("gzip"))).arrayBuffer();
  const base64 = btoa(Array.from(new Uint8Array(bytes), (byte) => String.fromCharCode(byte)).join(""));
  // The open story and its step stay in the address.
  const url = new URL(location.href);
  url.hash = `try=${base64.replaceAll("+", "-").replaceAll("/", "_")}${url.hash.replace("#", "&")}`;
  return url.href;
}

/**
 * @param {string} packed
 * @returns {Promise<string>}
 */
function textOf(packed) {
  let bytes = 0;
  const limit = new TransformStream({
    transform(chunk, controller) {
      bytes += chunk.length;
      if (bytes > MOST_BYTES) throw new RangeError();
      controller.enqueue(chunk);
    },
  });
  return new Response(unpacked(packed.replaceAll("-", "+").replaceAll("_", "/")).pipeThrough(limit)).text();
}

/**
 * @param {string} packed the value of `try` in the address
 * @returns {Promise<Shared>}
 */
export async function sharedIn(packed) {
  const damaged = new Error("This link is cut short or damaged, or it holds more than 2 MB.");
  let json;
  try {
    json = JSON.parse(await textOf(packed));
  } catch {
    throw damaged;
  }
  if (json?.format > LINK_FORMAT) throw new Error("This link needs a newer playground.");
  const { start, handler, charge, settings, action } = json ?? {};
  const { name = "", scenario = "", order = "" } = action ?? {};
  const isSound =
    Array.isArray(settings) &&
    [start, handler, charge, name, scenario, order, ...settings].every((text) => typeof text === "string") &&
    ["verify", "run", "replay"].includes(action?.do);
  if (!isSound) throw damaged;
  return { start, handler, charge, settings, action: { do: action.do, name, scenario, order } };
}
