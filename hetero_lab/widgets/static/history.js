// Reads variables and memory out of a "lanes" answer, which has a row for each assignment or access of a lane.
import { product, Value } from "./names.js";
/** @import { Group, Lanes, Launch } from "./answers.d.ts" */
/** @import { Held } from "./types.d.ts" */

export const READ = 1;
export const WRITE = 2;
/** @type {Record<string, number>} */
const USES = { load: READ, store: WRITE, atomic: READ | WRITE };
const NEVER = 2 ** 32 - 1;
/** @type {WeakMap<Lanes, History>} */
const histories = new WeakMap();

/** @typedef {Map<number, {read: number, written: number, rows: number[]}>} Cells */

/** @param {Launch} launch @param {Group} group @param {Lanes} lanes */
export function historyOf(launch, group, lanes) {
  if (!histories.has(lanes)) histories.set(lanes, new History(launch, group, lanes));
  return histories.get(lanes);
}

export class History {
  /** @type {Map<number, number[]>} */
  #rowsOf = new Map();
  /** @type {Map<number, Cells>} */
  #touches = new Map();

  /** @param {Launch} launch @param {Group} group @param {Lanes} lanes */
  constructor(launch, group, lanes) {
    this.launch = launch;
    this.group = group;
    this.lanes = lanes;
    for (let row = 0; row < lanes.item.length; row++) {
      if (!this.#rowsOf.has(lanes.item[row])) this.#rowsOf.set(lanes.item[row], []);
      this.#rowsOf.get(lanes.item[row]).push(row);
    }
    this.inMemory = new Map();
    group.variables.forEach((variable, index) => {
      if (launch.regions[variable.region]?.space === "private") this.inMemory.set(variable.region, index);
    });
  }

  /** Whether it reaches the group's end. */
  get whole() {
    return !this.group.truncated && this.lanes.steps >= this.group.steps;
  }

  /**
   * An item's variables after a step, in the order of their first assignment. Of two with one name, the newer.
   * @param {number} item @param {number} step @param {string | null} [only]
   */
  variables(item, step, only = null) {
    const { lanes, group, launch } = this;
    /** @type {Map<string, Omit<Held, "text"> & {value: Value}>} */
    const found = new Map();
    for (const row of this.#rowsOf.get(item) ?? []) {
      if (lanes.step[row] > step) break;
      const piece = lanes.access[row] ? this.#stored(row) : group.pieces[lanes.subject[row]];
      const variable = group.variables[piece?.variable];
      if (!variable) continue;
      const key = (variable.key ??= `${variable.function} ${variable.name}`);
      if (only !== null && key !== only) continue;
      if (found.get(key)?.variable !== variable) {
        found.set(key, { key, variable, value: new Value(variable) });
      }
      const entry = found.get(key);
      entry.value.set(lanes, row, piece.offset, piece.size);
      entry.step = lanes.step[row];
      entry.row = row;
    }
    return [...found.values()].map((entry) => ({ ...entry, text: entry.value.text(launch) }));
  }

  /** @param {number} row */
  #stored(row) {
    const site = this.launch.sites[this.lanes.subject[row]];
    if (site.kind === "load") return null;
    return {
      variable: this.inMemory.get(this.lanes.region[row]),
      offset: this.lanes.offset[row],
      size: site.size,
    };
  }

  /**
   * Describes an access: its site, its first and last cell, and whether it was refused.
   * @param {number} row
   */
  access(row) {
    const { lanes, launch } = this;
    const [site, region] = [launch.sites[lanes.subject[row]], launch.regions[lanes.region[row]]];
    const [first, last] = [0, site.size - 1].map((byte) =>
      Math.floor((lanes.offset[row] + byte) / (region?.size ?? 1))
    );
    return {
      row,
      site,
      first,
      last,
      use: USES[site.kind],
      refused: lanes.flags[row] & 1,
      step: lanes.step[row],
      item: lanes.item[row],
    };
  }

  /** @param {number} item @param {number} region */
  accesses(item, region) {
    const { lanes } = this;
    const rows = (this.#rowsOf.get(item) ?? []).filter((row) =>
      lanes.access[row] && lanes.region[row] === region
    );
    return rows.map((row) => this.access(row));
  }

  /**
   * For each cell of a region that was touched: the steps of its first read and first write, and its rows.
   * @param {number} region
   */
  touches(region) {
    if (this.#touches.has(region)) return this.#touches.get(region);
    const { lanes } = this;
    /** @type {Cells} */
    const cells = new Map();
    const count = product(this.launch.regions[region].shape);
    for (let row = 0; row < lanes.item.length; row++) {
      if (!lanes.access[row] || lanes.region[row] !== region || lanes.flags[row] & 1) continue;
      const { first, last, use, step } = this.access(row);
      for (let cell = first; cell <= Math.min(last, count - 1); cell++) {
        if (!cells.has(cell)) cells.set(cell, { read: NEVER, written: NEVER, rows: [] });
        const entry = cells.get(cell);
        if (use & READ) entry.read = Math.min(entry.read, step);
        if (use & WRITE) entry.written = Math.min(entry.written, step);
        entry.rows.push(row);
      }
    }
    this.#touches.set(region, cells);
    return cells;
  }

  /**
   * Whether anybody here accesses a region in these steps. If not, its picture is the same in all of them.
   * @param {number} region @param {number} first @param {number} last
   */
  touchedBetween(region, first, last) {
    const { step, access, region: regions } = this.lanes;
    for (let row = 0; row < step.length; row++) {
      if (step[row] >= first && step[row] <= last && access[row] && regions[row] === region) return true;
    }
    return false;
  }

  /**
   * What these rows saw in a cell, or left there.
   * @param {number} region @param {number} cell @param {number[]} rows
   */
  cellText(region, cell, rows) {
    const { lanes, launch } = this;
    const value = new Value(launch.regions[region]);
    for (const row of rows) {
      value.set(
        lanes,
        row,
        lanes.offset[row] - cell * launch.regions[region].size,
        launch.sites[lanes.subject[row]].size,
      );
    }
    return value.text(launch);
  }

  /**
   * A cell's value as last seen by a step, or null if nobody here has touched it yet.
   * @param {number} region @param {number} cell @param {number} step
   */
  cellAt(region, cell, step) {
    const rows = this.touches(region).get(cell)?.rows.filter((row) => this.lanes.step[row] <= step) ?? [];
    return rows.length ? this.cellText(region, cell, rows) : null;
  }
}
