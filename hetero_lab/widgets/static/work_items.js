// The work-items tab: the source and the launch, step by step, and everything about one work-item.
import { ArrayView } from "./arrays.js";
import { clamp, fill, h, refill, swatch } from "./dom.js";
import { historyOf } from "./history.js";
import { capital, commas, idsOf, idText, itemName, lineName, product } from "./names.js";
import { SourceView } from "./source.js";
import { nextStepOn, STATES, statesAt } from "./states.js";
import { whoTouched } from "./touches.js";
import { Transport } from "./transport.js";
import { Zoom } from "./zoom.js";
/** @import { Launch, Location, Region } from "./answers.d.ts" */
/** @import { App } from "./app.js" */
/** @import { History } from "./history.js" */
/** @import { Held } from "./types.d.ts" */

export class WorkItemsView {
  /**
   * The variable that the reader chose to see in every lane. Otherwise it is one that is new or varies.
   * @type {Held | null}
   */
  pinned = null;

  /** @param {App} app @param {Launch} launch */
  constructor(app, launch) {
    this.app = app;
    this.launch = launch;
    this.transport = new Transport((step) => app.go({ step }));
    this.source = new SourceView(launch.source, (line) => app.attempt(() => this.#goToLine(line)));
    this.zoom = new Zoom(app, launch);
    this.note = h("p.hl-note");
    this.item = h("div.hl-item");
    this.touches = h("div.hl-touches", { "aria-live": "polite" });
    /** @param {ArrayView} array @param {number} cell */
    const onpick = (array, cell) => app.attempt(() => this.#showTouches(array, cell));
    /** @param {Region} region */
    const shown = ({ used, space, shape }) => used && space !== "private" && product(shape) > 0;
    this.arrays = launch.regions.flatMap((
      region,
      index,
    ) => (shown(region) ? [new ArrayView(launch, index, onpick)] : []));
    this.arrayKey = h("div.hl-legend");
    this.element = h(
      "div.hl-work-items",
      {},
      this.transport.element,
      this.note,
      h(
        `div.hl-columns${this.zoom.wide ? ".hl-wide" : ""}`,
        {},
        this.zoom.element,
        this.source.element,
        this.zoom.warp,
        this.item,
      ),
      this.arrays.length > 0 &&
        [h("div.hl-arrays", {}, this.arrays.map((array) => array.element)), this.arrayKey, this.touches],
    );
  }

  /** @param {() => boolean} stillWanted */
  async show(stillWanted) {
    const { app, launch } = this;
    const { place } = app;
    const group = await app.ask("group", place.group);
    const lanes = await app.ask(
      "lanes",
      group.index,
      group.allLanes ? -1 : Math.floor(place.item / launch.warpWidth),
    ).catch(app.report);
    if (!stillWanted()) return;
    this.group = group;
    const history = lanes && historyOf(launch, group, lanes);
    if (place.seek && history) this.#seek(history);
    place.seek = null;
    const step = (place.step = clamp(place.step, 1, group.steps));
    const { states, places } = statesAt(launch, group, step);
    const known = history && (step <= lanes.steps || lanes.steps >= group.steps);
    const variables = known ? history.variables(place.item, step).filter(worthShowing) : [];
    const watched = this.#watched(variables, step, states, known && history);
    this.transport.show(step, group.steps);
    this.source.show(states, places, place.item, STATES);
    this.zoom.show(states, watched);
    this.#showItem(states[place.item], places[place.item], variables, watched?.key, step);
    for (const array of history ? this.arrays : []) array.show(history, place.item, step);
    const { words } = launch;
    fill(
      this.note,
      group.truncated &&
        `This ${words.group} does more than can be recorded, so this is only the beginning. `,
      history && !known && `Values and accesses are recorded up to step ${commas(lanes.steps)}.`,
    );
    fill(
      this.arrayKey,
      swatch("read", "read"),
      swatch("written", "written"),
      h("span.hl-entry", {}, `by this ${words.item}`),
      h(
        "span.hl-entry",
        {},
        h("i.hl-key.hl-read.hl-pale"),
        h("i.hl-key.hl-written.hl-pale"),
        `by the rest of its ${group.allLanes ? words.group : words.warp}`,
      ),
      h("span.hl-hint", {}, "Click a cell to see who touched it."),
    );
  }

  /**
   * The source can be clicked before the group's steps have come from Python.
   * @param {Location} line
   */
  async #goToLine(line) {
    const { app, launch } = this;
    const group = await app.ask("group", app.place.group);
    const { step, item } = app.place;
    await app.go({ step: nextStepOn(group, line, step, Math.floor(item / launch.warpWidth)) });
  }

  /**
   * Goes to the chosen item's first access to a cell from one site, or to its last.
   * @param {History} history
   */
  #seek(history) {
    const { place, problem } = this.app;
    const { site, region, cell, last: latest } = place.seek;
    const hits = history.accesses(place.item, region).filter(({ row, first, last, refused }) =>
      history.lanes.subject[row] === site && first <= cell && cell <= last && !refused
    );
    place.step = hits.at(latest ? -1 : 0)?.step ?? history.lanes.steps;
    if (!hits.length) fill(problem, "This happened after the part that could be recorded.");
    else if (latest && !history.whole) {
      fill(problem, "This is its last write in the part that could be recorded. It may write again later.");
    }
  }

  /** @param {ArrayView} array @param {number} cell */
  async #showTouches(array, cell) {
    for (const other of this.arrays.filter((one) => one !== array && one.grid.selected >= 0)) {
      other.grid.select(-1);
      other.grid.draw();
    }
    const parts = await whoTouched(this.app, array, cell);
    if (array.grid.selected === cell) fill(this.touches, ...parts);
  }

  /** @param {Held[]} variables @param {number} step @param {Uint8Array} states @param {History} history */
  #watched(variables, step, states, history) {
    if (!history) return null;
    const { warpWidth } = this.launch;
    const { item } = this.app.place;
    // While the chosen item is masked off, what the rest of its warp computes is the news.
    const running = states.indexOf(STATES.indexOf("active"), item - (item % warpWidth));
    const other = states[item] !== states[running] &&
      Math.floor(running / warpWidth) === Math.floor(item / warpWidth);
    const choices = other ? history.variables(running, step).filter(worthShowing) : variables;
    const numbers = choices.filter(({ variable }) =>
      variable.leaves.length === 1 && variable.leaves[0].dtype !== "pointer"
    );
    numbers.sort((a, b) => b.row - a.row);
    const neighbour = new Map(
      history.variables((other ? running : item) ^ 1, step).map(({ key, text }) => [key, text]),
    );
    const telling = numbers.find((entry) => entry.step === step || entry.text !== neighbour.get(entry.key));
    const chosen = this.pinned ?? telling ?? numbers[0];
    /** @param {number} one */
    const valueOf = (one) => history.variables(one, step, chosen.key)[0]?.text;
    return chosen ? { key: chosen.key, name: chosen.variable.name, valueOf } : null;
  }

  /**
   * @param {number} state @param {Location | null} at @param {Held[]} variables
   * @param {string | undefined} watched @param {number} step
   */
  #showItem(state, at, variables, watched, step) {
    const { launch, app } = this;
    const { group, item } = app.place;
    const ids = idsOf(launch, group, item);
    const named = launch.hasGlobalId
      ? { "global id": ids.global, "local id": ids.local, "group id": ids.group }
      : { threadIdx: ids.local, blockIdx: ids.group };
    const facts = [
      ...Object.entries(named).map(([name, id]) => [name, idText(launch, id)]),
      [launch.words.warp, Math.floor(item / launch.warpWidth)],
      ["lane", item % launch.warpWidth],
    ];
    const main = this.group.variables[0]?.function;
    /** @param {Held} entry */
    const chip = (entry) => {
      const { key, variable, text } = entry;
      const onclick = () => {
        this.pinned = this.pinned?.key === key ? null : entry;
        app.go({});
      };
      const title =
        `${variable.type} ${variable.name}, in ${variable.function}. Click to see it in every lane.`;
      const attributes = {
        onclick,
        title,
        "data-key": key,
        "aria-pressed": String(this.pinned?.key === key),
      };
      const scope = variable.function !== main && h("span.hl-soft", {}, `${variable.function}: `);
      const classes = `${entry.step === step ? ".hl-now" : ""}${key === watched ? ".hl-watched" : ""}`;
      return h(
        `button.hl-variable${classes}`,
        attributes,
        scope,
        `${variable.name} = `,
        h("b", {}, text === "?" ? "uninitialised" : text),
      );
    };
    refill(
      this.item,
      h(
        "h4",
        {},
        capital(itemName(launch, null, item)),
        " ",
        h("span.hl-soft", {}, STATES[state], at && ` on ${lineName(at)}`),
      ),
      h("div.hl-ids", {}, facts.map(([name, value]) => h("span", {}, `${name} `, h("b", {}, value)))),
      h("div.hl-variables", {}, variables.map(chip)),
    );
  }
}

/**
 * An array parameter that still points at its own start says nothing.
 * @param {Held} held
 */
function worthShowing({ variable, text }) {
  return !(text.startsWith(`&${variable.name}[`) && /\[0(, 0)*\]$/.test(text));
}
