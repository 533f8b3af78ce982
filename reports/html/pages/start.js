// Starts a page that the command line has written.
/* global one, all, addCopyButtons, showStories, followAddress, addStoriesOfCrashWindows, prepareTables, startQuiz */
{
  // A story has the position in `parts` of each of its steps and states, which many stories share.
  const { parts, stories } = JSON.parse(one(document, "#stories").textContent ?? "");
  for (const story of stories) {
    for (const list of ["steps", "states"]) story[list] = story[list].map((/** @type {number} */ place) => parts[place]);
  }
  addStoriesOfCrashWindows(stories);
  showStories(document, stories);
  addCopyButtons(document);
  prepareTables();
  for (const score of all(document, "#score")) startQuiz(score);
  followAddress();

  addEventListener("beforeprint", () => {
    const closed = all(document, "details:not([open])");
    for (const details of closed) details.setAttribute("open", "");
    addEventListener("afterprint", () => closed.forEach((details) => details.removeAttribute("open")), { once: true });
  });
}
