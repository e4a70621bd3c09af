// Cells in one to three dimensions, of any number: groups, work-items or an array's elements.
// The third dimension is laid out as slices side by side. A grid that is too fine to read can be zoomed.
import { clamp, h, iconButton, showTip } from "./dom.js";
import { Surface } from "./surface.js";
/** @import { Box, Theme } from "./types.d.ts" */

/** @type {Record<string, number[]>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const RULER = 16;
const READABLE = 7;

/**
 * @typedef {object} GridOptions
 * @property {string} label
 * @property {number} count
 * @property {number[]} shape [width, height, depth]
 * @property {boolean} [flat] Whether it is one dimension, wrapped into rows.
 * @property {number} largest Limits a cell, in pixels.
 * @property {number} tallest Limits the whole.
 * @property {number} [zoomableBelow]
 * @property {(z: number) => string} [sliceName]
 * @property {((row: number) => string) | null} [rowName]
 * @property {(grid: Grid, theme: Theme) => void} paint Draws the cells.
 * @property {(index: number) => string} describe
 * @property {(index: number) => void} pick Hears of a choice.
 */

export class Grid {
  zoom = 0;
  origin = [0, 0];
  selected = -1;
  /** @type {number | undefined} Where zooming and the arrow keys start while nothing is selected. */
  focus;

  /** @param {GridOptions} options */
  constructor(options) {
    this.label = options.label;
    this.count = options.count;
    this.shape = options.shape;
    this.flat = options.flat;
    this.largest = options.largest;
    this.tallest = options.tallest;
    this.zoomableBelow = options.zoomableBelow ?? 12;
    this.sliceName = options.sliceName ?? ((/** @type {number} */ z) => `z = ${z}`);
    this.rowName = options.rowName;
    this.paint = options.paint;
    this.describe = options.describe;
    this.pick = options.pick;
    this.surface = new Surface(`${this.label}. Arrow keys choose, plus and minus zoom.`, () => this.draw());
    this.tools = h(
      "span.hl-zoom",
      { hidden: "" },
      iconButton("minus", `Zoom out of ${this.label}`, () => this.zoomBy(1 / 2)),
      iconButton("plus", `Zoom into ${this.label}`, () => this.zoomBy(2)),
      iconButton("fit", `Show all of ${this.label}`, () => this.zoomBy(0)),
    );
    this.element = this.surface.element;
    const { canvas } = this.surface;
    Object.assign(canvas, { grid: this }); // The browser tests find cells through it.
    this.surface.listen({
      click: (x, y) => this.#choose(this.indexAt(x, y)),
      drag: (dx, dy) => this.#pan(dx, dy),
    });
    canvas.addEventListener("keydown", (event) => this.#key(event));
    canvas.addEventListener("pointerleave", (event) => showTip(event));
    canvas.addEventListener("pointermove", (event) => {
      const index = this.indexAt(event.offsetX, event.offsetY);
      showTip(event, index >= 0 && this.describe(index));
    });
  }

  #measure() {
    const [width, height, depth] = this.shape;
    const longest = this.flat
      ? (this.rowName ?? String)(this.rowName ? height - 1 : this.count - 1)
      : String(height - 1);
    this.left = depth > 1 || (height === 1 && !this.rowName)
      ? 2
      : Math.ceil(7 + this.surface.measure(longest, 10));
    this.room = this.surface.width - this.left - 3;
    /** @param {number} across */
    const sizeWith = (across) =>
      Math.min(
        this.room / (across * (width + 1) - 1),
        this.tallest / (Math.ceil(depth / across) * (height + 2) - 2),
      );
    this.across = 1;
    for (let across = 2; across <= Math.min(depth, 64); across++) {
      if (Math.min(sizeWith(across), this.largest) >= Math.min(sizeWith(this.across), this.largest)) {
        this.across = across;
      }
    }
    this.columns = this.across * (width + 1) - 1;
    this.rows = Math.ceil(depth / this.across) * (height + 2) - 2;
    this.fit = Math.min(sizeWith(this.across), this.largest);
    const size = Math.max(this.zoom, this.fit);
    // Cells that are too small to see anyway may stretch, so that a long thin array stays visible.
    /** @param {number} room @param {number} cells @param {number} wanted */
    const stretch = (
      room,
      cells,
      wanted,
    ) => (size < READABLE ? Math.max(size, Math.min(room / cells, wanted)) : size);
    /** @param {number} pixels */
    const whole = (pixels) => (pixels >= READABLE ? Math.floor(pixels) : pixels);
    this.size = [
      stretch(this.room, this.columns, this.flat ? 12 : 24 / this.columns),
      stretch(this.tallest, this.rows, 16 / this.rows),
    ].map(whole);
    this.cell = this.size.map((pitch) => (pitch >= 5 ? pitch - (pitch >= 18 ? 2 : 1) : pitch));
    this.view = [
      Math.min(this.columns * this.size[0], this.room),
      Math.min(this.rows * this.size[1], this.tallest),
    ];
    this.origin = [this.columns, this.rows].map((cells, axis) =>
      clamp(this.origin[axis], 0, cells - this.view[axis] / this.size[axis])
    );
  }

  /** @param {number} index */
  #place(index) {
    const [width, height] = this.shape;
    const z = Math.floor(index / (width * height));
    const row = Math.floor(index / width) % height;
    return [
      (z % this.across) * (width + 1) + (index % width),
      Math.floor(z / this.across) * (height + 2) + row,
    ];
  }

  /** @param {number} column @param {number} row */
  #indexOf(column, row) {
    const [width, height] = this.shape;
    const [x, y] = [column % (width + 1), row % (height + 2)];
    if (column < 0 || row < 0 || column >= this.columns || x >= width || y >= height) return -1;
    const z = Math.floor(row / (height + 2)) * this.across + Math.floor(column / (width + 1));
    const index = x + width * (y + height * z);
    return index < this.count ? index : -1;
  }

  /** @param {number} x @param {number} y */
  indexAt(x, y) {
    if (!this.size || x < this.left || y < RULER) return -1;
    const [column, row] = [x - this.left, y - RULER].map((at, axis) =>
      Math.floor(at / this.size[axis] + this.origin[axis])
    );
    return this.#indexOf(column, row);
  }

  /**
   * [x, y, width, height] on the canvas, grown to at least `least` pixels each way.
   * @param {number} index @param {number} [least] @returns {Box}
   */
  box(index, least = 0) {
    const [column, row] = this.#place(index);
    const [width, height] = this.cell;
    const [x, y] = [
      this.left + (column - this.origin[0]) * this.size[0],
      RULER + (row - this.origin[1]) * this.size[1],
    ];
    const [wide, tall] = [Math.max(width, least), Math.max(height, least)];
    return [x - (wide - width) / 2, y - (tall - height) / 2, wide, tall];
  }

  /** @param {Box} box */
  shows([x, y, width, height]) {
    return x + width > this.left && y + height > RULER && x < this.left + this.view[0] &&
      y < RULER + this.view[1];
  }

  /**
   * Calls `visit(index, box)` for each cell in sight, or for a sample where they are finer than 3 pixels.
   * @param {(index: number, box: Box) => void} visit
   */
  each(visit) {
    const [across, down] = this.size.map((size) => Math.ceil(3 / size));
    const [right, bottom] = this.origin.map((start, axis) => start + this.view[axis] / this.size[axis]);
    for (let row = Math.floor(this.origin[1]); row < bottom; row += down) {
      for (let column = Math.floor(this.origin[0]); column < right; column += across) {
        const index = this.#indexOf(column, row);
        if (index < 0) continue;
        const box = this.box(index);
        // Samples overlap a little, or seams would show between them.
        if (this.size[0] < 5) box[2] = across * this.size[0] + 0.6;
        if (this.size[1] < 5) box[3] = down * this.size[1] + 0.6;
        visit(index, box);
      }
    }
  }

  /**
   * At the next draw, zooms to these cells, and to the `context` round them if that stays readable.
   * @param {number[]} cells @param {Iterable<number>} context
   */
  frame(cells, context) {
    this.wanted = [[...cells, ...context], cells];
  }

  /** @param {number[][]} choices */
  #frame(choices) {
    this.zoom = 0;
    this.#measure();
    if (this.fit >= READABLE) return;
    for (const indices of choices.filter((choice) => choice.length)) {
      const [low, high] = [this.#place(indices[0]), this.#place(indices[0])];
      for (const index of indices) {
        this.#place(index).forEach((at, axis) => {
          low[axis] = Math.min(low[axis], at);
          high[axis] = Math.max(high[axis], at);
        });
      }
      const across = this.flat ? this.columns : high[0] - low[0] + 5;
      this.zoom = Math.min(14, this.room / across, this.tallest / (high[1] - low[1] + 5));
      this.#centre([0, 1].map((axis) => (low[axis] + high[axis]) / 2));
      if (this.zoom >= 5) return;
    }
  }

  /** @param {number[]} place */
  #centre(place) {
    this.#measure();
    this.origin = place.map((at, axis) => Math.round(at + 0.5 - this.view[axis] / this.size[axis] / 2));
    this.#measure();
  }

  /** @param {number} index */
  select(index) {
    const moved = index !== this.selected;
    this.selected = index;
    if (moved && index >= 0 && this.size && !this.shows(this.box(index))) this.#centre(this.#place(index));
  }

  /** @param {number} factor */
  zoomBy(factor) {
    const middle = this.origin.map((start, axis) => start + this.view[axis] / this.size[axis] / 2);
    const focus = [this.selected, this.focus ?? -1].find((index) =>
      index >= 0 && this.shows(this.box(index, 1))
    );
    this.zoom = Math.min(Math.max(this.zoom, this.fit) * factor, 112);
    this.#centre(focus === undefined ? middle : this.#place(focus));
    this.draw();
  }

  /** @param {number} dx @param {number} dy */
  #pan(dx, dy) {
    this.origin = [this.origin[0] - dx / this.size[0], this.origin[1] - dy / this.size[1]];
    this.draw();
  }

  /** @param {number} index */
  #choose(index) {
    if (index < 0 || index >= this.count) return;
    this.select(index);
    this.draw();
    this.pick(index);
  }

  /** @param {KeyboardEvent} event */
  #key(event) {
    const [width, height] = this.shape;
    const [dx, dy] = ARROWS[event.key] ?? [];
    /** @type {Record<string, number>} */
    const jumps = {
      Home: 0,
      End: this.count - 1,
      PageUp: this.selected - width * height,
      PageDown: this.selected + width * height,
    };
    if (dx !== undefined) {
      this.#choose(this.selected < 0 ? Math.max(this.focus ?? 0, 0) : this.selected + dx + dy * width);
    } else if (event.key in jumps) this.#choose(jumps[event.key]);
    else if (["+", "=", "-", "0"].includes(event.key)) this.zoomBy({ "-": 0.5, 0: 0 }[event.key] ?? 2);
    else return;
    event.preventDefault();
  }

  draw() {
    const { surface } = this;
    if (!surface.width) return;
    if (this.wanted) this.#frame(this.wanted);
    this.wanted = null;
    this.#measure();
    const theme = surface.begin(this.left + this.view[0] + 3, RULER + this.view[1] + 4);
    if (!theme) return;
    this.tools.hidden = this.fit >= this.zoomableBelow && this.zoom <= this.fit;
    this.#rulers(theme);
    surface.within([this.left - 2, RULER - 2, this.view[0] + 3, this.view[1] + 3], () => {
      this.paint(this, theme);
      if (this.selected >= 0) this.ring(this.selected, theme.ink);
    });
  }

  /** @param {number} index @param {string} colour */
  ring(index, colour) {
    const [x, y, width, height] = this.box(index, 6);
    this.surface.outline(this.surface.theme.paper, 1, x + 0.5, y + 0.5, width - 1, height - 1);
    this.surface.outline(colour, 2, x - 1, y - 1, width + 2, height + 2);
  }

  /** @param {Theme} theme */
  #rulers(theme) {
    const { surface, size, origin, view, left } = this;
    const [width, height, depth] = this.shape;
    /** @param {number} axis @param {number} gap */
    const marks = (axis, gap) => {
      const every = 2 ** Math.max(Math.ceil(Math.log2(gap / size[axis])), 0);
      const first = Math.ceil(origin[axis] / every) * every;
      const count = Math.ceil((origin[axis] + view[axis] / size[axis] - 0.5 - first) / every);
      return Array.from(
        { length: Math.max(count, 0) },
        (_, i) => [first + i * every, (first + i * every - origin[axis] + 0.5) * size[axis]],
      );
    };
    if (depth > 1) {
      for (let z = 0; z < depth && width * size[0] > 30 && size[1] >= 5; z++) {
        const [x, y] = this.box(z * width * height);
        if (x >= left && y >= RULER && this.shows([x, y, 1, 1])) {
          surface.text(this.sliceName(z), x, y - 7, { size: 10 });
        }
      }
    } else {
      const digits = String(width - 1).length;
      for (const [column, x] of this.count > 1 ? marks(0, 10 + 7 * digits) : []) {
        const half = surface.measure(String(column), 10) / 2;
        if (x + half <= view[0] + 3) {
          surface.text(String(column), Math.max(left + x, half), 7, { align: "center", size: 10 });
        }
      }
      for (const [row, y] of left > 2 ? marks(1, this.rowName ? 11 : 18) : []) {
        surface.text(this.rowName?.(row) ?? String(this.flat ? row * width : row), left - 5, RULER + y, {
          align: "right",
          size: 10,
        });
      }
    }
    // Like scroll bars, these say how much is out of sight.
    const [wide, tall] = [this.columns, this.rows].map((cells, axis) => view[axis] / size[axis] / cells);
    /** @param {number} axis @param {number} share @param {number} cells */
    const thumb = (axis, share, cells) => {
      const length = Math.max(share * view[axis], 8);
      return [(origin[axis] / (cells * (1 - share))) * (view[axis] - length), length];
    };
    if (wide < 0.999) {
      const [at, length] = thumb(0, wide, this.columns);
      surface.box(theme.grey, left + at, RULER + view[1] + 2, length, 2);
    }
    if (tall < 0.999) {
      const [at, length] = thumb(1, tall, this.rows);
      surface.box(theme.grey, left + view[0] + 1, RULER + at, 2, length);
    }
  }
}
