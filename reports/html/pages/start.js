// Starts a page that the command line has written.
/* global one, all, addCopyButtons, showStories, followAddress, storiesOfCrashWindows, prepareTables, startQuiz */
{
  /** @type {Story[]} */
  const stories = JSON.parse(one(document, "#stories").textContent ?? "");
  showStories(document, [...stories, ...storiesOfCrashWindows(stories.length)]);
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
