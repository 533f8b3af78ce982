// Marks the lessons' predictions, and keeps them and the score in the browser.
/* global one, all */
/* exported startQuiz */

const QUIZ_KEY = "idemsim-lessons-1";

/**
 * The first prediction for each question, by the question's text.
 * @returns {Record<string, string>}
 */
function savedPredictions() {
  try {
    return JSON.parse(localStorage.getItem(QUIZ_KEY) ?? "{}");
  } catch {
    return {}; // The browser may forbid storage.
  }
}

/** @param {Record<string, string>} predictions */
function savePredictions(predictions) {
  try {
    localStorage.setItem(QUIZ_KEY, JSON.stringify(predictions));
  } catch {
    // The predictions then last until the page is closed.
  }
}

/**
 * @param {HTMLElement} question
 * @param {string | undefined} prediction
 */
function markQuestion(question, prediction) {
  const { answer } = question.dataset;
  for (const choice of all(question, "[data-choice]")) {
    const letter = choice.dataset.choice;
    choice.ariaPressed = `${letter === prediction}`;
    choice.ariaDisabled = `${Boolean(prediction)}`;
    choice.classList.toggle("right", Boolean(prediction) && letter === answer);
    choice.classList.toggle("wrong", letter === prediction && letter !== answer);
  }
  const right = one(question, `[data-choice=${answer}]`).textContent;
  const outcome = prediction === answer ? "✓ Right." : `✗ Wrong. The answer is ${right}.`;
  one(question, "[role=status]").textContent = prediction ? outcome : "";
  one(question, "details").toggleAttribute("open", Boolean(prediction));
}

/** @param {HTMLElement} score */
function startQuiz(score) {
  const questions = all(document, "[data-answer]");
  let predictions = savedPredictions();
  /** @param {HTMLElement} question */
  const keyOf = (question) => one(question, "[data-question]").textContent ?? "";

  const showScore = () => {
    const answered = questions.filter((question) => predictions[keyOf(question)]);
    const right = answered.filter((question) => predictions[keyOf(question)] === question.dataset.answer);
    one(score, "output").textContent = `Score: ${right.length} right of ${answered.length} answered. There are ${questions.length} questions.`;
    const next = questions.find((question) => !answered.includes(question));
    const link = one(score, "a");
    link.hidden = !next || answered.length === 0;
    link.textContent = `Go on with ${next?.id.replace("-", " ")}`;
    link.setAttribute("href", `#${next?.id}`);
    one(score, "button").hidden = answered.length === 0;
  };
  const showAll = () => {
    for (const question of questions) markQuestion(question, predictions[keyOf(question)]);
    showScore();
  };

  for (const question of questions) {
    for (const choice of all(question, "[data-choice]")) {
      choice.addEventListener("click", () => {
        predictions[keyOf(question)] ??= choice.dataset.choice ?? "";
        savePredictions(predictions);
        markQuestion(question, predictions[keyOf(question)]);
        showScore();
      });
    }
  }
  one(score, "button").addEventListener("click", () => {
    savePredictions((predictions = {}));
    showAll();
  });
  showAll();
}
