// Marks the lessons' predictions, and keeps them and the score in the browser.
/* global one, all */
/* exported startQuiz */

const QUIZ_KEY = "idemsim-lessons-1";
/** Stands for the prediction of a reader who has opened the answer first. */
const NO_PREDICTION = "-";

/**
 * The first prediction for each question, by the question's text.
 * @param {Record<string, string>} known what this page has, for a browser that forbids storage
 * @returns {Record<string, string>}
 */
function savedPredictions(known) {
  try {
    return JSON.parse(localStorage.getItem(QUIZ_KEY) ?? "{}");
  } catch {
    return known;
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
  const miss = prediction === NO_PREDICTION ? "Opened without a prediction." : "✗ Wrong.";
  const outcome = prediction === answer ? "✓ Right." : `${miss} The answer is ${right}.`;
  one(question, "[role=status]").textContent = prediction ? outcome : "";
  one(question, "details").toggleAttribute("open", Boolean(prediction));
}

/** @param {HTMLElement} score */
function startQuiz(score) {
  const questions = all(document, "[data-answer]");
  let predictions = savedPredictions({});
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

  /** @type {(question: HTMLElement, prediction: string) => void} */
  const predict = (question, prediction) => {
    // Another tab may have answered since this one last looked.
    predictions = { ...predictions, ...savedPredictions(predictions) };
    predictions[keyOf(question)] ??= prediction;
    savePredictions(predictions);
    markQuestion(question, predictions[keyOf(question)]);
    showScore();
  };

  for (const question of questions) {
    for (const choice of all(question, "[data-choice]")) {
      choice.addEventListener("click", () => predict(question, choice.dataset.choice ?? ""));
    }
    one(question, "summary").addEventListener("click", (event) => {
      if (predictions[keyOf(question)] || one(question, "details").hasAttribute("open")) return;
      event.preventDefault();
      predict(question, NO_PREDICTION);
    });
  }
  one(score, "button").addEventListener("click", () => {
    if (!confirm("Erase all your answers?")) return;
    savePredictions((predictions = {}));
    showAll();
  });
  addEventListener("storage", ({ key }) => {
    if (key !== QUIZ_KEY) return;
    predictions = savedPredictions(predictions);
    showAll();
  });
  showAll();
}
