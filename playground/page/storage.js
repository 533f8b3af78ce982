// Keeps the page's text. A browser may forbid storage, and the page then works without it.

/** @typedef {import("./link.js").Action} Action */
/** @typedef {import("./engine.js").Starter} Starter */

/**
 * @template {object} T
 * @param {"localStorage" | "sessionStorage"} where
 * @param {T} defaults
 * @returns {T}
 */
function restored(where, defaults) {
  try {
    return { ...defaults, ...JSON.parse(window[where].getItem("idemsim-playground-1") ?? "{}") };
  } catch {
    return defaults;
  }
}

/**
 * @param {"localStorage" | "sessionStorage"} where
 * @param {object} value
 * @returns {boolean} whether it was kept
 */
export function keep(where, value) {
  try {
    window[where].setItem("idemsim-playground-1", JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}

/** What outlives the tab: the edited text of each starter, and the exercises that were solved. */
export const keptForGood = () =>
  restored("localStorage", { drafts: /** @type {Record<string, string>} */ ({}), solved: /** @type {string[]} */ ([]) });

/** What only this tab keeps. The configuration may hold secrets, so it goes no further. */
export const tab = restored("sessionStorage", {
  start: "first-attempt",
  handler: /** @type {string | undefined} */ (undefined),
  charge: "gateway",
  config: "",
  "config-name": "application.yml",
  profiles: "",
  flags: "",
  /** A link's handler, and any text that would be overwritten, is a starter of its own. */
  links: /** @type {Starter[]} */ ([]),
  linkSettings: /** @type {string[]} */ ([]),
  /** A link's result needs the link's settings, so a configuration that was pasted before it waits. */
  configIsSetAside: false,
  /** What the results show, and what they showed before a fault was added to a story. */
  action: /** @type {Action | undefined} */ (undefined),
  original: /** @type {Action | undefined} */ (undefined),
});
