// The kernel's source, with the current line lit and a count of who is on each line.
import { fill, h, scrollToRow, trusted } from "./dom.js";
import { commas } from "./names.js";
/** @import { Location, SourceLine } from "./answers.d.ts" */

export class SourceView {
  /** @type {Map<string, HTMLElement>} */
  #rows = new Map();
  /** @type {HTMLElement[]} */
  #marked = [];

  /** @param {SourceLine[]} lines @param {(line: SourceLine) => void} onpick */
  constructor(lines, onpick) {
    this.element = h("div.hl-source", { tabindex: 0, role: "region", "aria-label": "Source" });
    let file = "";
    for (const line of lines) {
      if (line.file !== file) this.element.append(h("div.hl-fold", {}, file = line.file));
      else if (line.after_gap) this.element.append(h("div.hl-fold", {}, "⋮"));
      const attributes = {
        "data-line": line.line,
        onclick: () => window.getSelection().isCollapsed && onpick(line),
      };
      const row = h(
        "div.hl-line",
        attributes,
        h("span.hl-number", {}, line.line),
        trusted("code", line.html),
        h("span.hl-here"),
      );
      this.#rows.set(`${line.file}:${line.line}`, row);
      this.element.append(row);
    }
  }

  /**
   * `states` and `places` have an entry for each item. The line of item `own`, or else a running line, is lit.
   * @param {Uint8Array} states @param {Location[]} places @param {number} own @param {string[]} names
   */
  show(states, places, own, names) {
    for (const row of this.#marked) {
      row.classList.remove("hl-lit", "hl-visited");
      row.lastElementChild.replaceChildren();
    }
    /** @type {Map<HTMLElement, number[]>} */
    const counts = new Map();
    /** @param {Location | null} place */
    const rowOf = (place) => place && this.#rows.get(`${place.file}:${place.line}`);
    places.forEach((place, item) => {
      const row = rowOf(place);
      if (!row) return;
      if (!counts.has(row)) counts.set(row, names.map(() => 0));
      counts.get(row)[states[item]]++;
    });
    this.#marked = [...counts.keys()];
    for (const [row, byState] of counts) {
      row.classList.add("hl-visited");
      /** @param {number} count @param {number} state */
      const pill = (count, state) =>
        count > 0 && h(`b.hl-state-${state}`, { title: `${count} ${names[state]}` }, commas(count));
      fill(row.lastElementChild, byState.map(pill));
    }
    const running = this.#marked.find((row) => counts.get(row)[names.indexOf("active")]);
    const lit = rowOf(places[own]) ?? running ?? this.#marked[0];
    lit?.classList.add("hl-lit");
    if (lit) scrollToRow(lit);
  }
}
