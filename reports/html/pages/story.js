// Draws a story and steps through it. Users' text is only ever set as text.
// The scripts of a page share one scope, and the playground has this one too.
/* exported all, drawStory */
"use strict";

/**
 * @typedef {{kind: string, text: string, state: number, at?: string, actor?: string, from?: number,
 *   to?: number, why?: string, window?: boolean, line?: number, note?: string, matters?: boolean}} Step
 * @typedef {{description: string, command?: string, story?: number}} Fix
 * @typedef {{id: string, heading: string, summary: string, command: string, cause?: string, fix?: Fix,
 *   lanes: string[], steps: Step[], states: string[][][]}} Story
 * @typedef {{home: HTMLElement, story: Story, place: number, show: (place: number) => void,
 *   reveal: (place: number) => void, move: (by: number) => void, showFix: (fix?: Fix) => void}} StoryView
 *   `show` makes a step the current one, `reveal` also brings it on screen, and `move` also announces it.
 */

const STATE_HEADINGS = ["Offsets", "Owner", "Redis", "Rows", "Ledger"];

/**
 * @param {ParentNode} parent
 * @param {string} selector
 * @returns {HTMLElement}
 */
function one(parent, selector) {
  return /** @type {HTMLElement} */ (parent.querySelector(selector));
}

/**
 * @param {HTMLElement} parent
 * @param {string} tag
 * @param {string} [style]
 * @param {string} [text]
 * @returns {HTMLElement}
 */
function add(parent, tag, style = "", text = "") {
  const element = parent.appendChild(document.createElement(tag));
  element.className = style;
  element.textContent = text;
  return element;
}

/**
 * @param {ParentNode} parent
 * @param {string} selector
 * @returns {HTMLElement[]}
 */
function all(parent, selector) {
  return /** @type {HTMLElement[]} */ ([...parent.querySelectorAll(selector)]);
}

/**
 * A page that is served over plain HTTP has no clipboard API, and a browser may refuse it.
 * @param {HTMLElement} code
 * @returns {Promise<boolean>} false if the text is only selected, for the reader to copy
 */
async function copy(code) {
  try {
    await navigator.clipboard.writeText(code.textContent ?? "");
    return true;
  } catch {
    getSelection()?.selectAllChildren(code);
    return document.execCommand("copy");
  }
}

/** @param {ParentNode} parent */
function addCopyButtons(parent) {
  for (const block of all(parent, ".command:not(:has(button))")) {
    const button = add(block, "button", "", "Copy");
    button.ariaLive = "polite";
    button.addEventListener("click", async () => {
      button.textContent = (await copy(one(block, "code"))) ? "Copied" : "Selected";
    });
    button.addEventListener("blur", () => (button.textContent = "Copy"));
  }
}

/**
 * @param {Step} step
 * @returns {string}
 */
function sentenceOf(step) {
  const lead = step.kind === "fault" ? "Fault:" : (step.actor ?? "");
  const isCall = /^(Redis|SELECT|INSERT|UPDATE|DELETE|COMMIT|ROLLBACK|charge)/.test(step.text);
  return `${lead}${isCall ? ":" : ""} ${step.text}`;
}

/**
 * @param {HTMLElement} list
 * @param {Step} step
 * @param {number} lanes
 * @returns {HTMLElement}
 */
function drawStep(list, step, lanes) {
  const { from = 0, to = lanes - 1 } = step;
  const row = add(list, "li", step.kind + (step.window ? " in-window" : ""));
  add(row, "span", "number", `${list.children.length}`);
  add(row, "span", "at", step.at ?? "…");
  const track = add(row, "div", "track");
  const place = { lanes, first: Math.min(from, to), span: Math.abs(to - from) };
  for (const [name, value] of Object.entries(place)) track.style.setProperty(`--${name}`, `${value}`);
  track.style.setProperty("--middle", `${(50 * (from + to + 1)) / lanes}%`);

  const label = add(track, "div", "label", sentenceOf(step));
  if (step.why) add(label, "small", "", step.why);
  const direction = ["left", "here", "right"][Math.sign(to - from) + 1];
  if (step.kind !== "fold") add(track, "div", `shaft ${direction}`);
  if (step.note) add(track, "p", step.matters ? "remark matters" : "remark", (step.matters ? "★ " : "") + step.note);
  return row;
}

/**
 * The end of the list may be below the screen's edge.
 * @param {HTMLElement} sequence
 * @returns {number} how much of the list's height can be on the screen
 */
function roomFor(sequence) {
  return 0.96 * innerHeight - sequence.getBoundingClientRect().top;
}

/**
 * Scrolls the list, and not the page.
 * @param {HTMLElement} sequence
 * @param {HTMLElement} row
 */
function scrollListTo(sequence, row) {
  const room = roomFor(sequence);
  const above = row.offsetTop - one(sequence, ".lanes").offsetHeight;
  const below = row.offsetTop + row.offsetHeight - (room > 0 ? Math.min(room, sequence.clientHeight) : sequence.clientHeight);
  const wanted = Math.min(above, Math.max(sequence.scrollTop, below));
  // The last rows can rise above the screen's edge only if there is space after them.
  if (wanted > sequence.scrollHeight - sequence.clientHeight + 1) sequence.classList.add("has-space-below");
  sequence.scrollTop = wanted;
}

/**
 * The page scrolls only if scrolling the list is not enough, so that the buttons stay under the pointer.
 * @param {HTMLElement} sequence
 * @param {HTMLElement} row
 */
function bringOnScreen(sequence, row) {
  if (roomFor(sequence) < one(sequence, ".lanes").offsetHeight + row.offsetHeight) sequence.parentElement?.scrollIntoView();
  scrollListTo(sequence, row);
  row.scrollIntoView({ block: "nearest" });
}

/**
 * @param {HTMLElement} list
 * @param {string[][]} state
 * @param {string[][] | undefined} before
 */
function drawState(list, state, before) {
  list.replaceChildren();
  state.forEach((lines, topic) => {
    const changed = before && `${lines}` !== `${before[topic]}`;
    add(list, "dt", "", STATE_HEADINGS[topic]);
    add(list, "dd", changed ? "changed" : "", lines.join("\n") || "nothing");
  });
}

/**
 * When the reader moves to a step, `home` sends the event "step", whose detail is the view.
 * @param {HTMLElement} home
 * @param {Story} story
 * @returns {StoryView}
 */
function drawStory(home, story) {
  const template = /** @type {HTMLTemplateElement} */ (one(document, "template#story"));
  home.replaceChildren(template.content.cloneNode(true));
  /** @param {string} name */
  const part = (name) => one(home, `[data-part=${name}]`);
  /** @type {(name: string, inner: string, text?: string) => void} */
  const fill = (name, inner, text = "") => {
    part(name).hidden = !text;
    (inner ? one(part(name), inner) : part(name)).textContent = text;
  };
  fill("summary", "", story.summary);
  fill("cause", "span", story.cause);
  fill("command", "code", story.command);
  addCopyButtons(home);
  part("story").hidden = story.steps.length === 0;
  for (const name of story.lanes) add(part("lanes"), "span", "", name).title = name;
  const rows = story.steps.map((step) => drawStep(part("steps"), step, story.lanes.length));

  /** @type {StoryView} */
  const view = {
    home,
    story,
    place: 0,
    show(wanted) {
      if (rows.length === 0) return;
      rows[view.place].removeAttribute("aria-current");
      const place = (view.place = Math.max(0, Math.min(wanted, rows.length - 1)));
      rows[place].setAttribute("aria-current", "step");
      scrollListTo(part("sequence"), rows[place]);
      part("position").textContent = `Step ${place + 1} of ${rows.length}`;
      part("back").ariaDisabled = `${place === 0}`;
      part("next").ariaDisabled = `${place === rows.length - 1}`;
      drawState(part("state"), story.states[story.steps[place].state], story.states[story.steps[place - 1]?.state]);
    },
    reveal(wanted) {
      if (rows.length === 0) return;
      view.show(wanted);
      bringOnScreen(part("sequence"), rows[view.place]);
    },
    move(by) {
      if (rows.length === 0) return;
      view.reveal(view.place + by);
      const step = story.steps[view.place];
      part("spoken").textContent = `Step ${view.place + 1}: ${sentenceOf(step)}. ${step.why ?? ""} ${step.note ?? ""}`;
      home.dispatchEvent(new CustomEvent("step", { bubbles: true, detail: view }));
    },
    showFix(fix) {
      fill("fix", "span", fix?.description);
      fill("fix-command", "code", fix?.command);
      const link = one(part("fix"), "a");
      link.hidden = fix?.story === undefined;
      if (!link.hidden) link.dataset.opens = `${fix?.story}`;
    },
  };
  const decisive = story.steps.findIndex((step) => step.matters);
  part("decisive").hidden = decisive < 0;
  part("decisive").addEventListener("click", () => view.move(decisive - view.place));
  part("back").addEventListener("click", () => view.move(-1));
  part("next").addEventListener("click", () => view.move(1));
  rows.forEach((row, place) => row.addEventListener("click", () => view.move(place - view.place)));
  view.showFix(story.fix);
  view.show(0);
  return view;
}
