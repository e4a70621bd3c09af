// The launch at three scales: its groups, one group's work-items, and one warp's lanes.
import { all, fill, h, refill, swatch, targetOf } from "./dom.js";
import { Grid } from "./grid.js";
import { capital, commas, groupName, itemName, product } from "./names.js";
import { STATES } from "./states.js";
/** @import { Launch, Work } from "./answers.d.ts" */
/** @import { App } from "./app.js" */
/** @import { Surface } from "./surface.js" */
/** @import { Box, Theme, Watched } from "./types.d.ts" */

/** A double's longest text. Only a struct or a pointer is longer, and its lane's tip has it. */
const LONGEST_VALUE = 25;

/**
 * Each state has its own mark as well as its own colour.
 * @param {Surface} surface @param {Theme} theme @param {number} state @param {Box} box
 */
export function paintItem(surface, theme, state, [x, y, width, height]) {
  /** @param {number[]} shares */
  const at = (...shares) => shares.map((share, i) => (i % 2 ? y + share * height : x + share * width));
  const marked = width >= 7;
  surface.box(
    [theme.paper, theme.blue, theme.amber, theme.grey, theme.red, theme.wash][state],
    x,
    y,
    width,
    height,
  );
  switch (STATES[state]) {
    case "masked off":
      surface.outline(theme.rule, 1, x + 0.5, y + 0.5, width - 1, height - 1);
      if (marked) surface.lines(theme.grey, 1, [at(0.25, 0.75, 0.75, 0.25)]);
      break;
    case "waiting":
      if (marked) {
        surface.lines(theme.paper, width / 7, [at(0.36, 0.27, 0.36, 0.73), at(0.64, 0.27, 0.64, 0.73)]);
      }
      break;
    case "finished":
      if (marked) {
        surface.lines(theme.paper, width / 10, [at(0.25, 0.52, 0.45, 0.72), at(0.41, 0.72, 0.76, 0.3)]);
      }
      break;
    case "at fault":
      if (marked) {
        surface.lines(theme.paper, width / 7, [at(0.27, 0.27, 0.73, 0.73), at(0.27, 0.73, 0.73, 0.27)]);
      }
      break;
  }
}

export class Zoom {
  /** @param {App} app @param {Launch} launch */
  constructor(app, launch) {
    this.app = app;
    this.launch = launch;
    /** @type {Uint8Array | null} */
    this.survey = null;
    const { geometry, words, warpWidth } = launch;
    const [groups, size] = [product(geometry.groups), product(geometry.local_size)];
    const [flatRange, flatGroup] = [groups === geometry.groups[0], size === geometry.local_size[0]];
    /** @param {number} count @param {number} width */
    const wrap = (count, width) => [Math.min(width, count), Math.ceil(count / width), 1];
    this.faulty = new Set(
      launch.findings.flatMap((finding) => finding.evidence.map((row) => row.group)).filter((g) =>
        g !== null
      ),
    );
    this.range = new Grid({
      label: `the ${words.range}`,
      count: groups,
      shape: flatRange ? wrap(groups, Math.max(4, 2 ** Math.ceil(Math.log2(groups) / 2))) : geometry.groups,
      flat: flatRange,
      largest: 26,
      tallest: 170,
      paint: (grid, theme) => this.#paintRange(grid, theme),
      describe: (group) => groupName(launch, group) + (this.faulty.has(group) ? ", has a finding" : ""),
      pick: (group) => app.go({ group }),
    });
    this.items = new Grid({
      label: `the ${words.group}`,
      count: size,
      shape: flatGroup ? wrap(size, warpWidth) : geometry.local_size,
      flat: flatGroup,
      rowName: flatGroup ? (row) => `${words.warp} ${row}` : null,
      largest: flatGroup ? 24 : 30,
      tallest: flatGroup ? 384 : 324,
      zoomableBelow: 7,
      paint: (grid, theme) => this.#paintItems(grid, theme),
      describe: (item) =>
        `${itemName(launch, null, item)}, ${words.warp} ${Math.floor(item / warpWidth)}: ${
          STATES[this.states[item]]
        }`,
      pick: (item) => app.go({ item }),
    });
    this.groupTitle = h("h4");
    this.warpTitle = h("h4");
    this.lanes = h("div.hl-lanes", {
      role: "group",
      "aria-label": "Lanes",
      onkeydown: (event) => this.#laneKey(event),
    });
    new window.ResizeObserver(() => window.requestAnimationFrame(() => this.#fitLanes())).observe(this.lanes);
    this.legend = h("div.hl-legend");
    this.shadeKey = h("div.hl-shade-key");
    const rangeTitle = h("h4", {}, capital(words.range), this.range.tools);
    this.element = h(
      "div.hl-scales",
      {},
      h("div.hl-range", {}, rangeTitle, this.range.element, groups > 1 && this.#shading(), this.shadeKey),
      h("div.hl-group", {}, this.groupTitle, this.items.element),
      this.legend,
    );
    this.warp = h("div.hl-warp", {}, this.warpTitle, this.lanes);
    const [across, down, slices] = this.items.shape;
    /** Whether the group needs the page's whole width. */
    this.wide = across * slices >= Math.max(2 * down, 16);
  }

  #shading() {
    const choices = {
      "": "Shade by…",
      instructions: "Instructions",
      sectors: "Sectors",
      wavefronts: "Passes",
      faults: "Faults",
    };
    const onchange = () =>
      this.app.attempt(async () => {
        const value = /** @type {Work} */ (select.value);
        const survey = value && (await this.app.ask("survey"));
        this.survey = survey?.[value];
        const [low, high] = survey?.spans?.[value] ?? [];
        const span = survey && (low === high ? `${commas(low)} in each` : [commas(low), h("i"), commas(high)]);
        fill(this.shadeKey, span, survey && value !== "faults" && ", as written");
        this.range.draw();
      });
    const options = Object.entries(choices).map(([value, name]) => h("option", { value }, name));
    const select = h(
      "select",
      { "aria-label": `Shade each ${this.launch.words.group} by its work`, onchange },
      options,
    );
    return select;
  }

  /** @param {Grid} grid @param {Theme} theme */
  #paintRange(grid, theme) {
    const { surface } = grid;
    const shades = Array.from({ length: 16 }, (_, level) => surface.mix(theme.blue, level / 15, theme.rule));
    grid.each((group, box) => surface.box(this.survey ? shades[this.survey[group]] : theme.rule, ...box));
    if (!this.survey) surface.box(theme.blue, ...grid.box(grid.selected, 6));
    for (const group of this.faulty) {
      paintItem(surface, theme, STATES.indexOf("at fault"), grid.box(group, 7));
    }
  }

  /** @param {Grid} grid @param {Theme} theme */
  #paintItems(grid, theme) {
    if (!this.states) return;
    grid.each((item, box) => paintItem(grid.surface, theme, this.states[item], box));
    if (grid.count <= this.launch.warpWidth) return;
    // An outline round the chosen warp: each edge of its cells that it does not share with itself.
    const [width, height] = grid.shape;
    const first = grid.selected - (grid.selected % this.launch.warpWidth);
    const stop = Math.min(first + this.launch.warpWidth, grid.count);
    const edges = [];
    for (let item = first; item < stop; item++) {
      const [x, y, wide, tall] = grid.box(item);
      const gap = (grid.size[0] - wide) / 2;
      const [left, top, right, bottom] = [x - gap, y - gap, x + wide + gap, y + tall + gap];
      const [column, row] = [item % width, Math.floor(item / width) % height];
      if (column === 0 || item === first) edges.push([left, top, left, bottom]);
      if (column === width - 1 || item === stop - 1) edges.push([right, top, right, bottom]);
      if (row === 0 || item - width < first) edges.push([left, top, right, top]);
      if (row === height - 1 || item + width >= stop) edges.push([left, bottom, right, bottom]);
    }
    grid.surface.lines(theme.ink, 1.75, edges);
  }

  /** As many lanes to a row as have room for their values. A power of two keeps a warp's patterns visible. */
  #fitLanes() {
    const { lanes } = this;
    /** @param {string} part */
    const widest = (part) => Math.max(0, ...all(lanes, part).map((one) => one.offsetWidth));
    const [value, number, room] = [widest("b"), widest("small"), lanes.clientWidth];
    /** @param {number} columns @param {number} width */
    const fits = (columns, width) => columns * (width + 2) - 2 <= room;
    const stacked = fits(16, Math.max(value, number) + 3);
    const columns = stacked ? 16 : [8, 4, 2].find((count) => fits(count, number + value + 13)) ?? 1;
    lanes.classList.toggle("hl-stacked", stacked);
    lanes.style.setProperty("--hl-columns", String(columns));
  }

  /** @param {KeyboardEvent} event */
  #laneKey(event) {
    const move = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    const next = all(this.lanes, "button")[Number(targetOf(event).dataset.key) + move];
    if (!next) return;
    event.preventDefault();
    next.focus();
    next.click();
  }

  /**
   * `watched` is null, or a variable's name and a function from an item to its value there.
   * @param {Uint8Array} states @param {Watched | null} watched
   */
  show(states, watched) {
    const { launch, app } = this;
    const { group, item } = app.place;
    const { words, warpWidth } = launch;
    this.states = states;
    const [warp, first] = [Math.floor(item / warpWidth), item - (item % warpWidth)];
    fill(this.groupTitle, h("span.hl-crumb"), capital(groupName(launch, group)), this.items.tools);
    const counts = STATES.map((_, state) => states.reduce((sum, one) => sum + Number(one === state), 0));
    /** @param {number} state */
    const entry = (state) =>
      (state < 4 || counts[state] > 0) &&
      swatch(`state-${state}`, h("b", {}, commas(counts[state])), ` ${STATES[state]}`);
    fill(this.legend, [1, 0, 2, 3, 4, 5].map(entry));
    fill(
      this.warpTitle,
      h("span.hl-crumb"),
      `${capital(words.warp)} ${warp} `,
      watched && h("span.hl-soft", {}, "with ", h("code", {}, watched.name), " in each lane"),
    );
    const values = [...states.subarray(first, first + warpWidth)].map((_, lane) =>
      watched?.valueOf(first + lane) ?? ""
    );
    const shown = values.map((value) => (value.length > LONGEST_VALUE ? "…" : value));
    /** @param {string} value @param {number} index */
    const lane = (value, index) => {
      const [own, state] = [first + index === item, states[first + index]];
      const title = `Lane ${index}, ${STATES[state]}${value && `, ${watched.name} = ${value}`}`;
      const attributes = {
        title,
        "aria-label": title,
        "aria-pressed": String(own),
        tabindex: own ? 0 : -1,
        "data-key": index,
      };
      const onclick = () => app.go({ item: first + index });
      return h(
        `button.hl-lane.hl-state-${state}`,
        { ...attributes, onclick },
        h("small", {}, index),
        h("b", {}, shown[index]),
      );
    };
    refill(this.lanes, values.map(lane));
    this.#fitLanes();
    this.items.select(item);
    this.items.draw();
    if (this.range.selected !== group) {
      this.range.select(group);
      this.range.draw();
    }
  }
}
