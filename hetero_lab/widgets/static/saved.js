// What a saved page runs: the same views, answered from the page itself.
import { mount } from "./app.js";
import { Unavailable } from "./data.js";
/** @import { Question } from "./answers.d.ts" */

const saved = JSON.parse(window.document.getElementById("hl-data").textContent);

/** @param {Question} question */
function answerFromPage(question) {
  const answer = saved.answers[question.join("/")];
  if (!answer) {
    return Promise.reject(
      new Unavailable("This was not saved with the page. Open it in the notebook to see it."),
    );
  }
  return Promise.resolve(Uint8Array.from(atob(answer), (character) => character.charCodeAt(0)));
}

await mount(window.document.getElementById("hl-host"), saved.opening, answerFromPage);
window.document.getElementById("hl-still").remove();
