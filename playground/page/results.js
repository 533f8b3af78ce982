// Shows the engine's results with the reports' own story code, and adds the means to change a story.
/* global one, all, add, addCopyButtons, drawStory, shown, showStories, followAddress */

/** @typedef {import("./engine.js").PlayableStory} PlayableStory */
/** @typedef {import("./engine.js").CheckedFix} CheckedFix */
/** @typedef {{step: number, consumer: string, pause?: string}} Fault */

/**
 * @param {PlayableStory} story
 * @returns {string} the handler that the story was played with
 */
function handlerOf(story) {
  const source = JSON.parse(story.scenario).strategy?.lua ?? "";
  return Array.isArray(source) ? source.join("\n") : source;
}

/**
 * @param {PlayableStory} story
 * @param {string} handler
 */
export const wasPlayedWith = (story, handler) => handlerOf(story).trim() === handler.trim();

/**
 * @param {string} name
 * @param {string} text
 */
export function download(name, text) {
  const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
}

export class Results {
  #root;
  #page;
  #verified = "";

  /**
   * @param {HTMLElement} root
   * @param {{addFault: (story: PlayableStory, fault: Fault) => Promise<PlayableStory | undefined>,
   *   onChanged: (story: PlayableStory | undefined) => void, markLine: (story: PlayableStory, line: number) => void,
   *   load: (name: string) => void, handler: () => string, edit: (handler: string) => void}} page
   *   `onChanged` gets nothing once a story is as it was found
   */
  constructor(root, page) {
    this.#root = root;
    this.#page = page;
    root.addEventListener("step", (event) => this.#showLine(/** @type {CustomEvent<StoryView>} */ (event).detail));
  }

  /** @param {{body: string, stories: PlayableStory[]}} report whose body the engine has escaped */
  showReport({ body, stories }) {
    this.#root.innerHTML = body;
    this.#showStories(stories);
  }

  /**
   * @param {{body: string, stories: PlayableStory[], fixes: CheckedFix[]}} report with a card for each fix
   * @param {string} verified the handler's text that the report is about
   */
  showFix({ body, stories, fixes }, verified) {
    const report = Object.assign(document.createElement("template"), { innerHTML: body });
    const sections = /** @type {HTMLElement[]} */ ([...report.content.querySelectorAll(".fix-card")]);
    one(this.#root, "[data-finding]:last-of-type").after(...sections);
    sections.forEach((section, place) => this.#addFixButtons(section, fixes[place]));
    this.#verified = verified;
    this.noteTheHandler();
    for (const story of stories) {
      const view = /** @type {StoryView} */ (shown.inPage.get(story.id));
      if (/** @type {PlayableStory} */ (view.story).scenario === story.scenario) view.showFix(story.fix);
    }
  }

  /**
   * @param {HTMLElement} card
   * @param {CheckedFix} fix
   */
  #addFixButtons(card, { handler, source }) {
    addCopyButtons(card);
    if (handler) add(card, "button", "", `Open ${handler}`).onclick = () => this.#page.load(handler);
    if (!source) return;
    const template = /** @type {HTMLTemplateElement} */ (one(document, "#fix-tools"));
    one(card, "[data-part=diff]").after(template.content.cloneNode(true));
    one(card, "[data-tool=apply]").onclick = () => this.#page.edit(source);
  }

  /** A fix replaces the whole text, so it may be applied only to the text that it was made from. */
  noteTheHandler() {
    const isUnchanged = this.#page.handler() === this.#verified;
    for (const button of all(this.#root, "[data-tool=apply]")) button.toggleAttribute("disabled", !isUnchanged);
    for (const note of all(this.#root, "[data-tool=cannot-apply]")) note.hidden = isUnchanged;
  }

  /**
   * @param {PlayableStory[]} stories
   * @param {{text: string, verdict: string}} [answer]
   */
  showAlone(stories, answer) {
    this.#root.replaceChildren();
    if (answer) add(this.#root, "p", `verdict outcome ${answer.verdict}`, answer.text).id = "answer";
    stories.forEach((_, place) => (add(this.#root, "div").dataset.shows = `${place}`));
    this.#showStories(stories);
  }

  // On a phone the results are below the form, and on a desktop the page may still be scrolled down.
  revealTheVerdict() {
    const { top, bottom } = one(this.#root, ".verdict").getBoundingClientRect();
    if (top < 0 || bottom > 0.8 * innerHeight) this.#root.scrollIntoView();
  }

  /** @param {PlayableStory[]} stories */
  #showStories(stories) {
    showStories(this.#root, stories);
    addCopyButtons(this.#root);
    followAddress();
    // The last one to be prepared marks its line in the editor.
    for (const view of [...shown.inPage.values()].reverse()) this.#addTools(view, []);
  }

  /** @param {StoryView} view */
  #showLine(view) {
    const step = view.story.steps[view.place];
    const story = /** @type {PlayableStory} */ (view.story);
    const handler = handlerOf(story);
    const line = step?.line ?? 0;
    one(view.home, "[data-tool=line]").textContent = line ? `${line} | ${handler.split("\n")[line - 1]?.trim()}` : "";
    this.#page.markLine(story, line);
    const involved = [step?.from, step?.to].map((lane) => story.lanes[lane ?? -1]);
    const consumer = involved.find((name) => story.consumers.includes(name));
    if (consumer) /** @type {HTMLSelectElement} */ (one(view.home, "[data-tool=consumer]")).value = consumer;
  }

  /**
   * @param {StoryView} view
   * @param {PlayableStory[]} earlier what Undo goes back through
   */
  #addTools(view, earlier) {
    const story = /** @type {PlayableStory} */ (view.story);
    const template = /** @type {HTMLTemplateElement} */ (one(document, "#story-tools"));
    one(view.home, ".controls").after(template.content.cloneNode(true));
    /** @param {string} name */
    const tool = (name) => /** @type {HTMLInputElement} */ (one(view.home, `[data-tool=${name}]`));
    for (const name of story.consumers) add(tool("consumer"), "option", "", name);

    /** @type {(next: PlayableStory, before: PlayableStory[], focus: string) => void} */
    const replace = (next, before, focus) => {
      const changed = drawStory(view.home, { ...next, id: story.id });
      shown.inPage.set(story.id, changed);
      changed.show(view.place);
      this.#addTools(changed, before);
      // The address may still name another story, whose step a link or a reload would then open.
      changed.move(0);
      tool(focus).focus({ preventScroll: true });
      one(view.home, "[data-part=spoken]").textContent = next.summary;
      this.#page.onChanged(before.length > 0 ? next : undefined);
    };
    /** @param {Error} error */
    const refuse = ({ message }) => {
      Object.assign(tool("error"), { textContent: message, hidden: false }).scrollIntoView({ block: "nearest" });
    };
    for (const action of ["crash", "pause"]) {
      tool(action).onclick = async () => {
        const pause = action === "pause" ? tool("length").value || "0s" : undefined;
        tool("error").hidden = true;
        const next = await this.#page.addFault(story, { step: view.place, consumer: tool("consumer").value, pause }).catch(refuse);
        if (next && shown.inPage.get(story.id) === view) replace(next, [...earlier, story], action);
      };
    }
    // A finding's heading and its line are not those of a story with further faults.
    view.home.closest("[data-finding]")?.classList.toggle("has-added-faults", earlier.length > 0);
    tool("undo").hidden = earlier.length === 0;
    tool("undo").onclick = () => replace(earlier[earlier.length - 1], earlier.slice(0, -1), "crash");
    tool("download").onclick = () => download("scenario.json", story.scenario);
    this.#showLine(view);
  }
}
