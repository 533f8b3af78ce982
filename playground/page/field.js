/* global one */

/** @param {string} id of an element of the page */
export const field = (id) => /** @type {HTMLInputElement} */ (one(document, `#${id}`));
