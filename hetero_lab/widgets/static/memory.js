// The memory tab: choose an access, a warp and an iteration. Python draws the request.
import { ACCESS } from "./data.js";
import { all, clamp, fill, h, scrollToRow, setPicture, showTip, stepper, targetOf, trusted } from "./dom.js";
import { capital, commas, groupName, percent } from "./names.js";
/** @import { Access, Group, Launch, Request } from "./answers.d.ts" */
/** @import { App } from "./app.js" */

export class MemoryView {
  /** @type {{key: string | null, counts?: number[]}} */
  #counts = { key: null };
  /** Whether to draw an access that the compiler changed as it is written. */
  #written = false;

  /** @param {App} app @param {Launch} launch */
  constructor(app, launch) {
    this.app = app;
    this.launch = launch;
    this.chips = launch.accesses.map((access) => this.#chip(access));
    const lines = new Map();
    launch.accesses.forEach((access, index) => {
      const key = `${access.file}:${access.line}`;
      if (!lines.has(key)) {
        const number = h("span.hl-number", { title: access.file || null }, access.line);
        lines.set(key, h("div.hl-line", {}, number, trusted("code", access.html), h("span.hl-accesses")));
      }
      lines.get(key).lastChild.append(this.chips[index]);
    });
    this.warp = stepper(launch.words.warp, (warp) => app.go({ item: warp * launch.warpWidth }));
    this.iteration = stepper("iteration", (iteration) => app.go({ iteration }));
    this.remark = h("p.hl-fate-note");
    this.forms = [false, true].map((written) => {
      const onclick = () => {
        this.#written = written;
        app.go({ iteration: 0, findWarp: true });
      };
      return h("button", { onclick });
    });
    this.choice = h("div.hl-scopes.hl-forms", { role: "group", "aria-label": "Form" }, this.forms);
    this.verdict = h("p.hl-verdict", { "aria-live": "polite" });
    this.picture = h("div.hl-request.hl-pan.hl-broad", {
      onpointermove: (event) => this.#point(event),
      onpointerleave: (event) => this.#point(event),
    });
    this.element = launch.accesses.length
      ? h(
        "div.hl-memory",
        {},
        h("div.hl-source", { role: "group", "aria-label": "Accesses" }, [...lines.values()]),
        this.remark,
        this.choice,
        h("div.hl-steppers", {}, this.warp.element, this.iteration.element),
        this.verdict,
        this.picture,
      )
      : h("p.hl-note", {}, "This kernel does not touch memory.");
  }

  /** @param {Access} access */
  #chip({ site, label, efficiency, remark, made }) {
    const rated = efficiency !== null;
    const title = rated ? `${percent(efficiency)} of its traffic was needed, over the whole launch` : null;
    const onclick = () => this.app.go({ site, iteration: 0, findWarp: true });
    const rating = rated && h(efficiency < 0.9 ? "b.hl-poor" : "b", {}, percent(efficiency));
    const mark = remark && h(`small.hl-what.hl-${remark.verdict}`, {}, remark.verdict);
    const name = made.length ? label : h("s", {}, label);
    return h("button.hl-access", { title, onclick }, name, " ", rating, rated && " ", mark);
  }

  /**
   * What the compiler did to the chosen access, and the choice between its two forms.
   * @param {Access} access
   */
  #explain({ remark, changed, compiled, written }) {
    const reason = remark?.reason.split("`").map((part, index) => index % 2 ? h("code", {}, part) : part);
    fill(
      this.remark,
      remark && [h(`b.hl-fate.hl-${remark.verdict}`, {}, remark.verdict), " ", h("span", {}, reason)],
    );
    this.choice.hidden = !changed;
    [["Compiled", compiled], ["As written", written]].forEach(([name, figures], index) => {
      const button = fill(this.forms[index], h("b", {}, name), " ", h("span", {}, figures));
      button.ariaPressed = String(Boolean(index) === this.#written);
    });
  }

  /**
   * How many times each warp makes this access.
   * @param {Group} group @param {number} site
   */
  #countsAt(group, site) {
    const key = `${group.index}/${site}`;
    if (this.#counts.key === key) return this.#counts.counts;
    const counts = new Array(group.warps).fill(0);
    for (let warp = 0; warp < group.warps; warp++) {
      for (let event = group.rows[warp]; event < group.rows[warp + 1]; event++) {
        counts[warp] += Number(group.kind[event] === ACCESS && group.subject[event] === site);
      }
    }
    this.#counts = { key, counts };
    return counts;
  }

  /** @param {() => boolean} stillWanted */
  async show(stillWanted) {
    const { app, launch } = this;
    const { place } = app;
    if (!launch.accesses.length) return;
    const group = await app.ask("group", place.group);
    if (!stillWanted()) return;
    if (place.site === null) Object.assign(place, { site: launch.worst, findWarp: true });
    const access = launch.accesses.find(({ site }) => site === place.site);
    const compiled = access.changed && !this.#written, gone = compiled && !access.made.length;
    const recorded = compiled && !gone ? await app.ask("compiled", place.group) : null;
    if (!stillWanted()) return;
    this.#explain(access);
    const counts = gone ? new Array(group.warps).fill(0) : recorded?.counts[place.site] ?? this.#countsAt(group, place.site);
    let warp = Math.floor(place.item / launch.warpWidth);
    if (place.findWarp && !counts[warp] && counts.some(Boolean)) {
      warp = counts.findIndex(Boolean);
      place.item = warp * launch.warpWidth;
    }
    place.findWarp = false;
    const iteration = clamp(place.iteration, 0, counts[warp] - 1);
    const { words } = launch;
    this.chips.forEach((chip, index) => {
      chip.ariaPressed = String(launch.accesses[index].site === place.site);
    });
    for (const line of this.element.querySelectorAll(".hl-line")) {
      line.classList.toggle("hl-lit", !!line.querySelector("[aria-pressed=true]"));
    }
    this.warp.show(warp, group.warps, `${capital(words.warp)} ${warp}`);
    this.iteration.show(
      iteration,
      counts[warp],
      counts[warp] ? `${compiled ? "Request" : "Iteration"} ${commas(iteration + 1)} of ${commas(counts[warp])}` : "No iteration",
    );
    this.warp.element.classList.toggle("hl-idle", group.warps < 2 || gone);
    this.iteration.element.classList.toggle("hl-idle", Math.max(...counts) < 2);
    if (gone) return this.#draw({ sentence: "The compiled code never makes this access.", svg: "" });
    if (!counts[warp]) {
      const who = counts.some(Boolean) ? `${words.warp} ${warp}` : groupName(launch, place.group);
      this.#draw({
        sentence: `${capital(who)} does not make this access${
          (recorded ?? group).truncated ? " in the part that was recorded" : ""
        }.`,
        svg: "",
      });
      return;
    }
    const question = compiled ? "compiled-requests" : "requests";
    const page = await app.ask(question, place.group, place.site, warp, Math.floor(iteration / launch.page))
      .catch(app.report);
    if (stillWanted()) this.#draw(page?.requests[iteration % launch.page] ?? { sentence: "", svg: "" });
  }

  /** @param {Partial<Request>} request */
  #draw({ sentence, good, svg }) {
    fill(this.verdict, sentence).classList.toggle("hl-good", Boolean(good));
    setPicture(this.picture, svg);
    scrollToRow(this.element.querySelector(".hl-lit"));
  }

  /**
   * Lights the lane, wire and bytes under the pointer together.
   * @param {PointerEvent} event
   */
  #point(event) {
    const target = event.type === "pointermove" ? targetOf(event, "[data-tip]") : null;
    const lanes = target?.dataset.lanes.split(" ") ?? [];
    for (const part of all(this.picture, "[data-lanes]")) {
      part.classList.toggle("lit", part.dataset.lanes.split(" ").some((lane) => lanes.includes(lane)));
    }
    showTip(event, target?.dataset.tip);
  }
}
