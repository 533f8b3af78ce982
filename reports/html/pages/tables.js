// Makes the cells of the crash-window maps open, lets the arrow keys move through a table of links,
// and says when a table is larger than the screen.
/* global one, all, add */
/* exported storiesOfCrashWindows, prepareTables */

/**
 * @param {HTMLElement} map
 * @param {HTMLTableCellElement} cell
 * @returns {Story}
 */
function storyOfWindow(map, cell) {
  const { strategy, charge, run, search = "" } = map.dataset;
  const step = one(/** @type {HTMLElement} */ (cell.parentElement), "th").textContent;
  const fault = all(map, "thead th")[cell.cellIndex].textContent;
  const meaning = all(document, "#faults dt").find((term) => term.textContent === fault)?.nextElementSibling;
  const isSafe = cell.classList.contains("safe");
  return {
    id: `window/${charge}/${strategy}/${step}/${fault}`,
    heading: `${fault} ${step} under ${strategy}, with a ${charge} charge`,
    summary: `${meaning?.textContent}. ${isSafe ? "Every such run was safe" : `The result: ${cell.title}`}.`,
    cause: cell.dataset.fault && `In the simplest such run, ${cell.dataset.fault}.`,
    command: cell.dataset.flag ? `${run} ${cell.dataset.flag}` : search,
    lanes: [],
    steps: [],
    states: [],
  };
}

/**
 * @param {number} first the position in the page's stories that the first of these will have
 * @returns {Story[]}
 */
function storiesOfCrashWindows(first) {
  /** @type {Story[]} */
  const stories = [];
  for (const map of all(document, "table.map")) {
    for (const cell of all(map, "td[title]")) {
      const story = storyOfWindow(map, /** @type {HTMLTableCellElement} */ (cell));
      const mark = cell.textContent ?? "";
      cell.replaceChildren();
      const link = add(cell, "a", "", mark);
      link.ariaLabel = `${mark}: ${cell.title} for ${story.heading}`;
      link.dataset.opens = `${first + stories.push(story) - 1}`;
    }
  }
  return stories;
}

/**
 * The table becomes one tab stop.
 * @param {HTMLTableElement} table
 */
function addArrowKeys(table) {
  const links = all(table, "a");
  for (const link of links) link.tabIndex = link === links[0] ? 0 : -1;
  table.addEventListener("focusin", (event) => {
    for (const link of links) link.tabIndex = link === event.target ? 0 : -1;
  });
  table.addEventListener("keydown", (event) => {
    const [down, right] = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] }[event.key] ?? [];
    const from = /** @type {HTMLElement} */ (event.target).closest("td");
    if (down === undefined || !from || event.altKey || event.metaKey) return;
    event.preventDefault();
    const row = /** @type {HTMLTableRowElement} */ (from.parentElement).rowIndex;
    for (let distance = 1; ; distance++) {
      const cell = table.rows[row + down * distance]?.cells[from.cellIndex + right * distance];
      const link = cell?.querySelector("a");
      if (!cell || link) return link?.focus();
    }
  });
}

function prepareTables() {
  for (const table of all(document, "table.grid")) addArrowKeys(/** @type {HTMLTableElement} */ (table));
  for (const box of all(document, ".scroll")) {
    const hint = Object.assign(document.createElement("p"), { className: "note more", hidden: true });
    hint.textContent = "Scroll for the rest →";
    box.before(hint);
    const fits = () => box.scrollWidth <= box.clientWidth + 1 && box.scrollHeight <= box.clientHeight + 1;
    new ResizeObserver(() => requestAnimationFrame(() => (hint.hidden = fits()))).observe(box);
  }
}
