// Makes the cells of the crash-window maps open, lets the arrow keys move through a table of links,
// and says when a table is wider than the screen.
/* global one, all, add */
/* exported addStoriesOfCrashWindows, prepareTables */

/**
 * @param {HTMLElement} map
 * @param {HTMLTableCellElement} cell
 * @param {Map<string | null, string | null | undefined>} meanings of the faults, by their names
 * @param {HTMLElement | undefined} example the fault of the simplest run that has the cell's result
 * @returns {Omit<Story, "lanes" | "steps" | "states">}
 */
function wordsOfWindow(map, cell, meanings, example) {
  const { strategy, charge, run, fix, fixCommand } = map.dataset;
  const step = one(/** @type {HTMLElement} */ (cell.parentElement), "th").textContent;
  const fault = all(map, "thead th")[cell.cellIndex].textContent;
  const result = cell.matches(".safe") ? "Every such run was safe" : `The worst result: ${cell.title}`;
  const isRed = cell.matches(".violated, .lost, .stalled");
  return {
    id: `window/${charge}/${strategy}/${step}/${fault}`,
    heading: `${fault} ${step} under ${strategy}, with a ${charge} charge`,
    summary: `${meanings.get(fault)}. ${result}.${example ? ` In the simplest such run, ${example.textContent}.` : ""}`,
    command: example ? `${run} ${example.dataset.flag}` : "",
    fix: isRed && fix ? { description: fix, command: fixCommand } : undefined,
  };
}

/**
 * A red cell's steps are among the page's stories already. Every other cell gets a story with none.
 * @param {Story[]} stories
 */
function addStoriesOfCrashWindows(stories) {
  const meanings = new Map(all(document, "#faults dt").map((term) => [term.textContent, term.nextElementSibling?.textContent]));
  const examples = all(document, "#examples p");
  for (const map of all(document, "table.map")) {
    for (const cell of /** @type {HTMLTableCellElement[]} */ (all(map, "td[title]"))) {
      const place = Number(cell.dataset.story ?? stories.length);
      const words = wordsOfWindow(map, cell, meanings, examples[Number(cell.dataset.example)]);
      stories[place] = { ...(stories[place] ?? { lanes: [], steps: [], states: [] }), ...words };
      const mark = cell.textContent ?? "";
      cell.replaceChildren();
      const link = add(cell, "a", "", mark);
      link.ariaLabel = `${mark}: ${cell.title} for ${words.heading}`;
      link.dataset.opens = `${place}`;
    }
  }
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
    const content = /** @type {HTMLElement} */ (box.firstElementChild);
    const measure = () => {
      hint.hidden = content.getBoundingClientRect().width <= box.offsetWidth + 1;
      box.classList.toggle("is-narrow", hint.hidden);
    };
    new ResizeObserver(() => requestAnimationFrame(measure)).observe(box);
  }
}
