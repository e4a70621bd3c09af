// One array in its NumPy shape, with the cells that the chosen work-item has read and written.
import { fill, h } from "./dom.js";
import { Grid } from "./grid.js";
import { READ, WRITE } from "./history.js";
import { cellName, fitted, lineName, product, spaceName } from "./names.js";
import { STATES } from "./states.js";
import { paintItem } from "./zoom.js";
/** @import { Launch } from "./answers.d.ts" */
/** @import { History } from "./history.js" */
/** @import { Surface } from "./surface.js" */
/** @import { Box, CellAccess, Theme } from "./types.d.ts" */

/** @type {Record<string, string>} */
export const VERBS = { load: "read", store: "wrote", atomic: "updated" };

/**
 * A flat array that was overrun gets a spare place, to show the access that fell off its end.
 * @param {number[]} shape @param {boolean} overrun
 */
function layout(shape, overrun) {
  const count = product(shape);
  if (shape.length > 1) return { shape: [shape.at(-1), shape.at(-2), product(shape.slice(0, -2))] };
  const width = Math.min(count, count <= 32 ? 8 : count <= 128 ? 16 : 32);
  return { shape: [width, Math.ceil((count + Number(overrun)) / width), 1], flat: true };
}

/**
 * Read is blue and written amber. A cell that was both is split.
 * @param {Surface} surface @param {number} use @param {string[]} parts @param {Box} box
 */
function paintUse(surface, use, [read, written], [x, y, width, height]) {
  surface.box(use & READ ? read : written, x, y, width, height);
  if (use !== (READ | WRITE)) return;
  surface.pen.fillStyle = written;
  surface.pen.fill(new window.Path2D(`M${x + width} ${y}v${height}h${-width}z`));
}

export class ArrayView {
  /** @type {History | undefined} */
  history;

  /** @param {Launch} launch @param {number} index @param {(array: ArrayView, cell: number) => void} onpick */
  constructor(launch, index, onpick) {
    const region = launch.regions[index];
    this.launch = launch;
    this.index = index;
    this.region = region;
    /** @type {CellAccess[]} */
    this.own = [];
    const leading = region.shape.slice(0, -2);
    /** @type {Grid} */
    this.grid = new Grid({
      label: region.name,
      count: product(region.shape),
      ...layout(
        region.shape,
        launch.findings.some(({ kind, evidence }) =>
          kind === "out-of-bounds" && evidence[0]?.region === index
        ),
      ),
      largest: 40,
      tallest: region.shape.length > 1 ? 226 : 150,
      zoomableBelow: 28,
      sliceName: (z) => `${cellName({ name: "", shape: leading }, z)}`,
      paint: (grid, theme) => this.#paint(grid, theme),
      describe: (cell) => {
        const value = this.history?.cellAt(index, cell, this.step);
        return cellName(region, cell) + (value ? ` = ${value}` : "");
      },
      pick: (cell) => onpick(this, cell),
    });
    const shape = region.shape.length ? `[${region.shape.join(", ")}]` : "";
    const kind = h("span.hl-soft", {}, `${spaceName(launch, region.space)} ${region.type}${shape}`);
    this.latest = h("p.hl-latest");
    const title = h("h4", {}, h("code", {}, region.name), " ", kind, this.grid.tools);
    this.element = h("div.hl-array", { "data-name": region.name }, title, this.grid.element, this.latest);
  }

  /** @param {History} history @param {number} item @param {number} step */
  show(history, item, step) {
    const unchanged = history === this.history && item === this.item &&
      !history.touchedBetween(this.index, Math.min(step, this.step), Math.max(step, this.step));
    if (history !== this.history || item !== this.item) {
      this.history = history;
      this.item = item;
      this.own = history.accesses(item, this.index);
      const valid = this.own.map((access) => access.first).filter((cell) => this.#hasPlace(cell));
      this.grid.focus = valid[0];
      this.grid.frame(valid, history.touches(this.index).keys());
    }
    this.step = step;
    const last = this.own.findLast((access) => access.step <= step);
    this.latest.className = `hl-latest ${last?.step === step ? "hl-now" : ""} ${
      last?.refused ? "hl-refused" : ""
    }`;
    fill(
      this.latest,
      last
        ? this.#describe(last)
        : `Not touched by this ${this.launch.words.item}${this.own.length ? " yet" : ""}`,
    );
    if (!unchanged) this.grid.draw();
  }

  /** @param {number} cell */
  #hasPlace(cell) {
    return cell >= 0 && cell < product(this.grid.shape);
  }

  /** @param {CellAccess} cellAccess */
  #describe({ site, first, last, row, refused }) {
    const [name, end] = [first, last].map((cell) => cellName(this.region, cell));
    const where = h("span.hl-soft", {}, ` ${lineName(site)}`);
    if (refused) return [`Invalid ${site.kind}: `, h("code", {}, name), where];
    const values = Array.from(
      { length: last - first + 1 },
      (_, i) => this.history.cellText(this.index, first + i, [row]),
    );
    const cells = first === last ? name : `${name} to ${end}`;
    return [`${VERBS[site.kind]} `, h("code", {}, `${cells} = ${values.join(", ")}`), where];
  }

  /** @param {Grid} grid @param {Theme} theme */
  #paint(grid, theme) {
    const { surface } = grid;
    const { history, step } = this;
    const blank = grid.size[0] < 5 ? theme.wash : surface.mix(theme.wash, 0.65, theme.rule);
    grid.each((_, box) => surface.box(blank, ...box));
    if (!history) return;
    const [touched, drawn] = [history.touches(this.index), new Set()];
    /** @param {{read: number, written: number}} parts */
    const useBy = ({ read, written }) => (read <= step ? READ : 0) | (written <= step ? WRITE : 0);
    /** @param {string} colour */
    const pale = (colour) => surface.mix(colour, 0.36, theme.paper);
    const others = [pale(theme.blue), pale(theme.amber)];
    if (Math.min(...grid.size) >= 3) {
      grid.each((cell, box) =>
        touched.has(cell) && useBy(touched.get(cell)) &&
        surface.box(others[useBy(touched.get(cell)) >> 1], ...box)
      );
    } else {
      for (const [cell, entry] of touched) {
        const use = useBy(entry);
        const box = use && grid.box(cell, 2);
        const spot = use && Math.round(box[0]) * 8192 + Math.round(box[1]) * 4 + use;
        if (use && !drawn.has(spot) && grid.shows(box)) surface.box(others[use >> 1], ...box);
        drawn.add(spot);
      }
    }
    const own = new Map();
    for (const { first, last, use, refused } of this.own.filter((access) => access.step <= step)) {
      for (let cell = first; cell <= last && !refused; cell++) own.set(cell, use | own.get(cell));
    }
    for (const [cell, use] of own) paintUse(surface, use, [theme.blue, theme.amber], grid.box(cell, 4));
    for (const { first, refused, step: when } of this.own) {
      if (when === step && !refused) grid.ring(first, theme.soft);
      if (when <= step && refused && this.#hasPlace(first)) {
        paintItem(surface, theme, STATES.indexOf("at fault"), grid.box(first, 8));
      }
    }
    if (grid.size[0] < 24) return;
    grid.each((cell, [x, y, width, height]) => {
      /** @param {string} words */
      const fits = (words) => surface.measure(words, 10) <= width;
      const value = fitted(history.cellAt(this.index, cell, step) ?? "", fits);
      const colour = own.get(cell) === READ ? theme.paper : own.has(cell) ? "#111" : theme.ink;
      surface.text(value, x + width / 2, y + height / 2, { align: "center", size: 10, colour });
    });
  }
}
