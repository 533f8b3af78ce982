// Keeps the open story and its step in the address, as #story=ID&step=N, so that links, Back and
// reload work. It also gives the arrow keys to the story that is in sight.
/* global one, all, drawStory */
/* exported showStories, followAddress */

/** The page's stories. Each is either drawn in the page, or opens in the dialog. */
const shown = {
  /** @type {Story[]} */ stories: [],
  /** @type {Map<string, StoryView>} */ inPage: new Map(),
  /** @type {StoryView | undefined} */ inDialog: undefined,
};

const dialog = document.querySelector("dialog");

/**
 * @param {Story} story
 * @param {number} [place]
 * @returns {string}
 */
function addressOf(story, place = 0) {
  const id = encodeURIComponent(story.id).replaceAll("%2F", "/");
  return `#story=${id}${place > 0 ? `&step=${place + 1}` : ""}`;
}

/** @returns {URLSearchParams} */
function address() {
  return new URLSearchParams(location.hash.slice(1));
}

/** @param {ParentNode} parent */
function linkStories(parent) {
  for (const link of all(parent, "[data-opens]")) {
    link.setAttribute("href", addressOf(shown.stories[Number(link.dataset.opens)]));
  }
}

/**
 * @param {ParentNode} parent
 * @param {Story[]} stories
 */
function showStories(parent, stories) {
  shown.stories = stories;
  shown.inPage.clear();
  for (const home of all(parent, "[data-shows]")) {
    const story = stories[Number(home.dataset.shows)];
    shown.inPage.set(story.id, drawStory(home, story));
  }
  linkStories(parent);
}

/**
 * @param {HTMLDialogElement} box
 * @param {Story} story
 * @returns {StoryView}
 */
function openInDialog(box, story) {
  if (box.open && shown.inDialog?.story === story) return shown.inDialog;
  const home = one(box, "#opened-story");
  one(box, "#opened").textContent = story.heading;
  shown.inDialog = drawStory(home, story);
  linkStories(home);
  if (!box.open) box.showModal();
  home.scrollTop = 0;
  home.focus();
  return shown.inDialog;
}

function followAddress() {
  const story = shown.stories.find(({ id }) => id === address().get("story"));
  const place = (Number.parseInt(address().get("step") ?? "") || 1) - 1;
  const view = story && shown.inPage.get(story.id);
  if (story && !view && dialog) {
    const opened = openInDialog(dialog, story);
    // A story that is opened at its start shows its verdict first.
    return place > 0 ? opened.reveal(place) : opened.show(0);
  }
  dialog?.close();
  if (!view) return shown.inPage.forEach((each) => each.show(0));
  view.home.closest("details")?.setAttribute("open", "");
  one(view.home, "[data-part=story]").scrollIntoView({ block: "nearest" });
  view.reveal(place);
}

/**
 * @param {Element} element
 * @returns {number}
 */
function pixelsInSight(element) {
  const { top, bottom } = element.getBoundingClientRect();
  return Math.min(bottom, innerHeight) - Math.max(top, 0);
}

/**
 * The question that the reader is at has the focus in sight, or else most of the screen.
 * @returns {Element | undefined} nothing on a page without questions
 */
function currentQuestion() {
  const focus = document.activeElement;
  const focused = focus && pixelsInSight(focus) > 0 ? focus.closest("[data-answer]") : null;
  return focused ?? all(document, "[data-answer]").sort((first, second) => pixelsInSight(second) - pixelsInSight(first))[0];
}

/** @returns {StoryView | undefined} */
function storyInSight() {
  if (dialog?.open) return shown.inDialog;
  const question = currentQuestion();
  const views = [...shown.inPage.values()].filter(({ home }) => {
    if (home.closest("details:not([open])")) return false;
    return question ? question.contains(home) && pixelsInSight(question) > 0 : pixelsInSight(home) > 0;
  });
  views.sort((first, second) => pixelsInSight(second.home) - pixelsInSight(first.home));
  return views.find(({ home }) => home.contains(document.activeElement) && pixelsInSight(home) > 0) ?? views[0];
}

addEventListener("popstate", followAddress);

// `history.state` counts the stories that were opened one after another, which Close goes back over.
document.addEventListener("click", (event) => {
  const link = /** @type {HTMLElement} */ (event.target).closest("[data-opens]");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  const cameByAddress = dialog?.open && !history.state;
  history.pushState(cameByAddress ? null : (dialog?.open ? history.state : 0) + 1, "", link.getAttribute("href"));
  followAddress();
});

dialog?.addEventListener("close", () => {
  if (dialog.open || address().get("story") !== shown.inDialog?.story.id) return;
  if (history.state) history.go(-history.state);
  else history.replaceState(null, "", location.pathname + location.search);
});

// A story gets one entry in the history, however many steps are taken in it.
document.addEventListener("step", (event) => {
  const { story, place } = /** @type {CustomEvent<StoryView>} */ (event).detail;
  if (address().get("story") === story.id) history.replaceState(history.state, "", addressOf(story, place));
  else history.pushState(null, "", addressOf(story, place));
});

document.addEventListener("keydown", (event) => {
  const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  const usesArrows = "input, select, textarea, [contenteditable], .scroll";
  if (!by || event.altKey || event.metaKey || /** @type {HTMLElement} */ (event.target).closest(usesArrows)) return;
  storyInSight()?.move(by);
});
