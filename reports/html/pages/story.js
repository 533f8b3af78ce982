// Draws the stories that a page holds, and steps through them. Users' text is only ever set as text.

/**
 * @typedef {{kind: string, text: string, state: number, at?: string, actor?: string, from?: number,
 *   to?: number, why?: string, window?: boolean}} Step
 * @typedef {{heading: string, summary: string, command: string, lanes: string[], steps: Step[],
 *   states: string[][][]}} Story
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
 * @param {HTMLElement} list
 * @param {Step} step
 * @param {number} lanes
 * @returns {HTMLElement}
 */
function drawStep(list, step, lanes) {
  const { from = 0, to = lanes - 1, actor = "" } = step;
  const row = add(list, "li", step.kind + (step.window ? " in-window" : ""));
  add(row, "span", "at", step.at ?? "…");
  const track = add(row, "div", "track");
  const place = { lanes, first: Math.min(from, to), span: Math.abs(to - from) };
  for (const [name, value] of Object.entries(place)) track.style.setProperty(`--${name}`, `${value}`);
  track.style.setProperty("--middle", `${(50 * (from + to + 1)) / lanes}%`);

  const lead = step.kind === "fault" ? "Fault:" : actor;
  const isCall = /^(Redis|SELECT|INSERT|UPDATE|COMMIT|ROLLBACK|charge)/.test(step.text);
  const label = add(track, "div", "label", `${lead}${isCall ? ":" : ""} ${step.text}`);
  if (step.why) add(label, "small", "", step.why);
  const direction = ["left", "here", "right"][Math.sign(to - from) + 1];
  if (step.kind !== "fold") add(track, "div", `shaft ${direction}`);
  return row;
}

/**
 * @param {HTMLElement} home
 * @param {Story} story
 * @returns {(key: string) => void} what an arrow key does
 */
function draw(home, story) {
  const template = /** @type {HTMLTemplateElement} */ (one(document, "#story"));
  home.replaceChildren(template.content.cloneNode(true));
  /** @param {string} name */
  const part = (name) => one(home, `[data-part=${name}]`);
  part("summary").textContent = story.summary;
  part("command").textContent = story.command;
  for (const name of story.lanes) add(part("lanes"), "span", "", name).title = name;
  const rows = story.steps.map((step) => drawStep(part("steps"), step, story.lanes.length));

  let current = 0;
  /** @param {number} place */
  const stateAt = (place) => story.states[story.steps[place]?.state] ?? [];
  /** @param {number} place */
  const show = (place) => {
    rows[current]?.removeAttribute("aria-current");
    current = Math.max(0, Math.min(place, rows.length - 1));
    rows[current]?.setAttribute("aria-current", "step");
    part("position").textContent = `${Math.min(current + 1, rows.length)} of ${rows.length}`;
    part("back").ariaDisabled = `${current === 0}`;
    part("next").ariaDisabled = `${current >= rows.length - 1}`;
    part("state").replaceChildren();
    stateAt(current).forEach((lines, topic) => {
      const changed = current > 0 && `${lines}` !== `${stateAt(current - 1)[topic]}`;
      add(part("state"), "dt", "", STATE_HEADINGS[topic]);
      add(part("state"), "dd", changed ? "changed" : "", lines.join("\n") || "nothing");
    });
  };
  /** @param {number} by */
  const move = (by) => {
    show(current + by);
    rows[current]?.scrollIntoView({ block: "nearest" });
  };
  rows.forEach((row, place) => row.addEventListener("click", () => show(place)));
  part("back").addEventListener("click", () => move(-1));
  part("next").addEventListener("click", () => move(1));
  show(0);
  return (key) => {
    if (key === "ArrowLeft" || key === "ArrowRight") move(key === "ArrowLeft" ? -1 : 1);
  };
}

/** @type {Story[]} */
const stories = JSON.parse(one(document, "#stories").textContent ?? "");

/**
 * @param {string} selector
 * @returns {NodeListOf<HTMLElement>}
 */
const all = (selector) => document.querySelectorAll(selector);

for (const home of all("[data-shows]")) {
  const press = draw(home, stories[Number(home.dataset.shows)]);
  home.addEventListener("keydown", (event) => press(event.key));
}

for (const cell of all("[data-opens]")) {
  cell.addEventListener("click", () => {
    const story = stories[Number(cell.dataset.opens)];
    const dialog = /** @type {HTMLDialogElement} */ (one(document, "dialog"));
    one(dialog, "#opened").textContent = story.heading;
    const press = draw(one(dialog, "#opened-story"), story);
    dialog.onkeydown = (event) => press(event.key);
    dialog.showModal();
    dialog.scrollTop = 0;
  });
}

for (const choice of all("[data-choice]")) {
  choice.addEventListener("click", () => {
    const experiment = /** @type {HTMLElement} */ (choice.closest("[data-answer]"));
    const right = one(experiment, `[data-choice=${experiment.dataset.answer}]`);
    for (const other of experiment.querySelectorAll("[data-choice]")) {
      other.ariaPressed = `${other === choice}`;
    }
    one(experiment, "[role=status]").textContent =
      choice === right ? "Right." : `Wrong. The answer is ${right.textContent}.`;
    one(experiment, "details").setAttribute("open", "");
  });
}
