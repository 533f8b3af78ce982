// Connects the form, the editor, the engine and the results.
/* global add, address */
import {
  CONFIGURATION_FIELDS, RefusedConfiguration, forgetTheLinksSettings, previewSettings, readSettings, revealTheRefusal, showWhoseSettings,
} from "./configuration.js";
import { Editor, lineIn } from "./editor.js";
import { Cancelled, Engine, HANDLER_FILE, quick, searches } from "./engine.js";
import { field } from "./field.js";
import { linkTo, sharedIn } from "./link.js";
import { Results, download, wasPlayedWith } from "./results.js";
import { keep, keptForGood, tab } from "./storage.js";

/** @typedef {import("./link.js").Action} Action */
/** @typedef {import("./engine.js").Reply} Reply */
/** @typedef {import("./engine.js").Starter} Starter */

const FORM_FIELDS = /** @type {const} */ (["charge", ...CONFIGURATION_FIELDS]);

for (const id of FORM_FIELDS) field(id).value = tab[id];

/** @type {Starter[]} */
let starters = [];
const starter = () => [...starters, ...tab.links].find(({ name }) => name === tab.start);

function save() {
  for (const id of FORM_FIELDS) tab[id] = field(id).value;
  tab.handler = editor.text;
  if (!keep("sessionStorage", tab)) field("status").textContent = "This browser does not keep the text over a reload.";
}

// A verdict on view must not pass for that of a handler which has not been verified. A story with
// added faults holds its own copy of the handler, so a reload or a link no longer shows it.
function noteAChange() {
  field("link").hidden = true;
  field("outdated").hidden = !field("results").querySelector(".verdict") && field("cancel").hidden;
  if (field("cancel").hidden) field("status").textContent = "";
  results.noteTheHandler();
  if (tab.original?.do === "replay") tab.original = { do: "verify" };
  tab.action = tab.original;
  save();
}

/** @param {{drafts?: Record<string, string>, solved?: string}} change */
function keepForGood({ drafts, solved }) {
  const kept = keptForGood();
  Object.assign(kept.drafts, drafts);
  if (solved) kept.solved = [...new Set([...kept.solved, solved])];
  if (!keep("localStorage", kept)) field("status").textContent = "This browser does not keep your drafts.";
}

/**
 * @param {string} label such as "opened", to which the time is added
 * @param {Pick<Starter, "source" | "charge" | "exercise">} handler
 * @returns {string} the new starter's name
 */
function addStarter(label, { source, charge, exercise }) {
  const taken = [...tab.links.map(({ name }) => name), ...Object.keys(keptForGood().drafts)];
  let name = `${label} ${new Date().toLocaleString()}`;
  while (taken.includes(name)) name += ", again";
  tab.links.push({ group: "", name, source, charge, exercise });
  return name;
}

/** @param {string} label */
function addACopy(label) {
  const copy = { source: editor.text, charge: field("charge").value, exercise: starter()?.exercise };
  const name = addStarter(`${tab.start}, ${label}`, copy);
  keepForGood({ drafts: { [name]: editor.text } });
  return name;
}

// If the stored draft is not the text that has just been edited, another tab has written it.
function keepTheDraft() {
  if ((keptForGood().drafts[tab.start] ?? tab.handler) !== tab.handler) {
    tab.start = addACopy("edited in a second tab");
    showStarter();
  }
  noteAChange();
  keepForGood({ drafts: { [tab.start]: editor.text } });
}

// Undo does not outlast a reload, so the draft is kept as a starter.
function restoreTheStarter() {
  const source = starter()?.source ?? "";
  if (editor.text === source) return;
  addACopy("as it was on");
  showStarter();
  editor.replace(source);
}

const editor = new Editor(
  field("editor"),
  (text) =>
    quick.ask({ do: "check", handler: HANDLER_FILE }, { [HANDLER_FILE]: text }).then(
      () => "",
      (error) => error.message,
    ),
  keepTheDraft,
);

/** @param {unknown} [error] */
function showError(error) {
  if (error instanceof RefusedConfiguration) return revealTheRefusal();
  const message = error instanceof Error ? error.message : "";
  field("error").textContent = message;
  field("error").hidden = !message;
  if (!message) return;
  editor.mark(lineIn(message));
  field("error").scrollIntoView({ block: "nearest" });
}

const results = new Results(field("results"), {
  async addFault({ scenario, order }, fault) {
    const reply = await quick.ask({ do: "replay", scenario, order, fault });
    return reply.kind === "story" ? reply.story : undefined;
  },
  onChanged(story) {
    if (field("cancel").hidden) field("status").textContent = "";
    const isCurrent = story && field("outdated").hidden;
    tab.action = isCurrent ? { do: "replay", scenario: story.scenario, order: story.order } : tab.original;
    save();
  },
  markLine: (story, line) => editor.mark(wasPlayedWith(story, editor.text) ? line : 0),
  load: (name) => startFrom(name),
  handler: () => editor.text,
  edit: (handler) => editor.replace(handler),
});

// A link's edited handler stays in the list after its tab has been closed.
function listStarters() {
  const { drafts, solved } = keptForGood();
  const others = new Set([...tab.links.map(({ name }) => name), ...Object.keys(drafts), tab.start]);
  for (const { name } of starters) others.delete(name);
  const listed = [...starters, ...[...others].map((name) => ({ group: "Links and earlier drafts", name }))];
  field("start").replaceChildren();
  for (const label of new Set(listed.map(({ group }) => group))) {
    const list = Object.assign(add(field("start"), "optgroup"), { label });
    for (const { name } of listed.filter(({ group }) => group === label)) {
      list.append(new Option(name + (solved.includes(name) ? " ✓" : ""), name));
    }
  }
}

function showStarter() {
  const { exercise } = starter() ?? {};
  listStarters();
  field("start").value = tab.start;
  field("reset").hidden = !starter();
  field("exercise").hidden = !exercise;
  field("task").textContent = exercise?.task ?? "";
  field("hint").textContent = exercise?.hint ?? "";
  field("verify").textContent = exercise ? "Mark my answer" : "Verify";
  field("charge").disabled = Boolean(exercise);
  field("configuration").hidden = Boolean(exercise);
}

/**
 * Each starter has a draft of its own, so choosing another loses no text.
 * @param {string} name
 * @param {string} [text]
 * @param {string} [charge]
 */
function startFrom(name, text, charge) {
  tab.start = name;
  editor.open(text ?? keptForGood().drafts[name] ?? starter()?.source ?? "");
  field("charge").value = charge ?? starter()?.charge ?? "gateway";
  showStarter();
  showWhoseSettings();
  previewSettings();
  noteAChange();
}

/**
 * A story with added faults keeps the name that it has in the address, and so opens at the same step.
 * @param {import("./engine.js").PlayableStory} story
 */
function showStory(story) {
  results.showAlone([{ ...story, id: address().get("story") ?? story.id }]);
  // Anyone can write a link whose story was played with another handler.
  if (!wasPlayedWith(story, editor.text)) field("outdated").hidden = false;
}

/**
 * @param {Extract<Reply, {kind: "grade"}>} grade
 * @param {string} exercise
 */
function showGrade({ verdict, runs, stories }, exercise) {
  const text = verdict === "safe"
    ? `PASSED: no fault of up to 10 minutes made an order go wrong in ${runs.toLocaleString("en")} runs.`
    : `NOT YET. ${stories.length > 0 ? "This is how an order goes wrong." : "Some runs did not finish."}`;
  results.showAlone(stories, { text, verdict });
  if (verdict === "safe") keepForGood({ solved: exercise });
  showStarter();
}

/**
 * @param {Reply} reply
 * @param {{start: string, handler: string}} asked the starter and its text when the request was made
 */
function showReply(reply, { start, handler }) {
  if (reply.kind === "progress") {
    Object.assign(field("progress"), { value: reply.done, max: reply.total });
    if (field("status").textContent !== `${reply.stage}…`) field("status").textContent = `${reply.stage}…`;
  }
  if (reply.kind === "report") results.showReport(reply);
  if (reply.kind === "fix") results.showFix(reply, handler);
  if (reply.kind === "story") showStory(reply.story);
  if (reply.kind === "grade") showGrade(reply, start);
  // A reader who is editing stays where they are, and an address may ask for a step.
  const isAwaited = field("outdated").hidden && !address().has("story");
  if (isAwaited && ["report", "story", "grade"].includes(reply.kind)) results.revealTheVerdict();
}

let latestAction = 0;

/** @param {Action} action */
async function carryOut(action) {
  const number = ++latestAction;
  searches.cancel();
  tab.action = tab.original = action;
  save();
  showError();
  field("outdated").hidden = true;
  field("progress").removeAttribute("value");
  field("progress").hidden = field("cancel").hidden = false;
  field("status").textContent = "Working…";
  // An earlier verdict must not pass for this handler's.
  results.showAlone([]);
  let status = "";
  try {
    const { exercise } = starter() ?? {};
    const [handler, start, charge] = [editor.text, tab.start, field("charge").value];
    const configured = exercise || action.do === "replay" ? { settings: [] } : await readSettings();
    if (number !== latestAction) return;
    const asked = exercise && action.do === "verify" ? { do: "grade", number: exercise.number } : action;
    const request = { ...asked, handler: HANDLER_FILE, charge, ...configured };
    const last = await searches.ask(request, { [HANDLER_FILE]: handler }, (reply) => showReply(reply, { start, handler }));
    const verdict = field("results").querySelector(".verdict")?.textContent ?? "";
    status = `Done. ${verdict.split(/[:.]/)[0]}.${last.kind === "fix" && last.fixes.every((fix) => fix.is_partial) ? " No fix was found." : ""}`;
    if (!field("outdated").hidden) status = "Done, but not for the handler and the settings that are here now.";
  } catch (error) {
    if (error instanceof Cancelled) status = "Cancelled.";
    else showError(error);
  }
  if (number !== latestAction) return;
  field("status").textContent = status;
  field("progress").hidden = field("cancel").hidden = true;
}

/** @param {Action} action */
function begin(action) {
  history.replaceState(null, "", location.href.split("#")[0]);
  carryOut(action);
}

async function share() {
  showError();
  const settings = starter()?.exercise ? [] : (await readSettings()).settings;
  const { charge, action = { do: "verify" } } = tab;
  const number = starter()?.exercise?.number;
  const start = starters.find(({ exercise }) => number && exercise?.number === number)?.name ?? tab.start;
  field("link").value = await linkTo({ start, handler: editor.text, charge, settings, action });
  field("link").hidden = false;
  field("link").select();
}

/** @returns {Promise<boolean>} whether the address held a link */
async function openLink() {
  const rest = address();
  const packed = rest.get("try");
  if (packed === null) return false;
  // A reload must show the reader's edits, and not the link again.
  rest.delete("try");
  history.replaceState(null, "", location.href.split("#")[0] + (`${rest}` && `#${rest}`));
  const { start, handler, charge, settings, action } = await sharedIn(packed);
  const { exercise } = starters.find(({ name }) => name === start) ?? {};
  const name = addStarter(exercise ? `${start}, opened` : "opened", { source: handler, charge, exercise });
  tab.linkSettings = settings;
  tab.configIsSetAside = field("config").value.trim() !== "";
  field("configuration").toggleAttribute("open", settings.length > 0 || tab.configIsSetAside);
  startFrom(name, handler, charge);
  carryOut(action);
  return true;
}

/** @param {Extract<Reply, {kind: "catalogue"}>} catalogue */
function fillForm({ handlers, scenarios, reference }) {
  starters = handlers;
  for (const { name, description } of scenarios) field("scenario").append(new Option(`${name}: ${description}`, name));
  field("scenario").value = tab.action?.do === "run" ? tab.action.name : "crash-after-charge";
  field("reference").textContent = reference.replaceAll(/^-- ?/gm, "");
  field("configuration").toggleAttribute("open", Boolean(tab.config) || tab.linkSettings.length > 0);
  for (const id of ["verify", "run", "share"]) field(id).disabled = false;
  field("status").textContent = "";
}

function listen() {
  field("start").onchange = () => startFrom(field("start").value);
  field("reset").onclick = restoreTheStarter;
  field("verify").onclick = () => begin({ do: "verify" });
  field("run").onclick = () => begin({ do: "run", name: field("scenario").value });
  field("cancel").onclick = () => {
    searches.cancel();
    quick.cancel();
    field("verify").focus();
  };
  field("download").onclick = () => download(HANDLER_FILE, editor.text);
  field("share").onclick = () => share().catch(showError);
  field("forget-settings").onclick = () => {
    forgetTheLinksSettings();
    noteAChange();
    previewSettings();
  };
  field("config").addEventListener("input", forgetTheLinksSettings);
  for (const id of FORM_FIELDS) field(id).addEventListener("input", noteAChange);
  for (const id of CONFIGURATION_FIELDS) field(id).addEventListener("input", previewSettings);
  addEventListener("hashchange", () => openLink().catch(showError));
}

async function start() {
  const catalogue = await quick.ask({ do: "catalogue" });
  if (catalogue.kind === "catalogue") fillForm(catalogue);
  const { action } = tab;
  startFrom(tab.start, tab.handler, tab.charge);
  listen();
  if (!(await openLink()) && action) carryOut(action);
}

// The tests and the benchmark reach the engine through this.
Object.assign(window, { Engine });
start().catch(showError);
