// Keeps the page's text. A browser may forbid storage, and the page then works without it.

/**
 * @template {object} T
 * @param {"localStorage" | "sessionStorage"} where
 * @param {T} defaults
 * @returns {T}
 */
export function restored(where, defaults) {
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
