// A sharp canvas that follows its container's width and the page's theme.
import { clamp, h } from "./dom.js";
/** @import { Box, Paint, TextStyle, Theme } from "./types.d.ts" */

const COLOURS = [
  "paper",
  "wash",
  "rule",
  "grey",
  "soft",
  "ink",
  "blue",
  "pale-blue",
  "amber",
  "pale-amber",
  "red",
  "teal",
];

/** @param {HTMLElement} element */
function readTheme(element) {
  const probe = element.appendChild(h("i", { hidden: "" }));
  /** @type {Record<string, string>} */
  const theme = {};
  for (const name of COLOURS) {
    probe.style.color = `var(--hl-${name})`;
    theme[name.replace(/-(.)/, (_, letter) => letter.toUpperCase())] = window.getComputedStyle(probe).color;
  }
  const style = window.getComputedStyle(probe);
  Object.assign(theme, {
    sans: style.getPropertyValue("--hl-sans"),
    mono: style.getPropertyValue("--hl-mono"),
  });
  probe.remove();
  return /** @type {Theme} */ (theme);
}

export class Surface {
  /** @type {Theme | null} */
  theme = null;
  edges = [0, 0];

  /** @param {string} label @param {() => void} redraw */
  constructor(label, redraw) {
    this.canvas = h("canvas", { tabindex: 0, role: "application", "aria-label": label });
    this.element = h("div.hl-surface", {}, this.canvas);
    this.pen = this.canvas.getContext("2d");
    this.room = 0;
    this.element.addEventListener("hl-theme", () => {
      this.theme = null;
      if (this.room) redraw();
    });
    // The canvas is absolutely placed inside, so that drawing never changes the width that was observed.
    new window.ResizeObserver(([{ contentRect }]) => {
      if (contentRect.width === this.room) return;
      this.room = contentRect.width;
      if (this.room) window.requestAnimationFrame(redraw);
    }).observe(this.element);
  }

  /** The width that it may use, which is 0 while it is not in the page. */
  get width() {
    return (this.room ||= this.element.getBoundingClientRect().width);
  }

  /**
   * Sizes and clears the canvas.
   * @param {number} width @param {number} height
   */
  begin(width, height) {
    const density = window.devicePixelRatio || 1;
    if (this.element.isConnected) this.theme ??= readTheme(this.element);
    const [across, down] = [Math.ceil(width * density), Math.ceil(height * density)];
    if (across === this.canvas.width && down === this.canvas.height) this.pen.reset();
    else Object.assign(this.canvas, { width: across, height: down });
    Object.assign(this.canvas.style, {
      width: `${this.canvas.width / density}px`,
      height: `${this.canvas.height / density}px`,
    });
    this.element.style.height = `${height}px`;
    this.pen.scale(density, density);
    this.pen.textBaseline = "middle";
    this.edges = [0, width];
    return this.theme;
  }

  /**
   * Keeps what `draw` draws inside a box.
   * @param {Box} box @param {() => void} draw
   */
  within([x, y, width, height], draw) {
    const { pen, edges } = this;
    pen.save();
    pen.clip(new window.Path2D(`M${x} ${y}h${width}v${height}H${x}z`));
    this.edges = [Math.max(x, edges[0]), Math.min(x + width, edges[1])];
    draw();
    this.edges = edges;
    pen.restore();
  }

  /**
   * A share of one colour over another. The canvas would work out a `color-mix` anew for every cell.
   * @param {string} colour @param {number} share @param {string} ground
   */
  mix(colour, share, ground) {
    const [top, bottom] = [colour, ground].map((rgb) => rgb.match(/[\d.]+/g).map(Number));
    return `rgb(${[0, 1, 2].map((i) => Math.round(share * top[i] + (1 - share) * bottom[i])).join(", ")})`;
  }

  /**
   * @param {Paint} colour @param {number} x @param {number} y @param {number} width @param {number} height
   */
  box(colour, x, y, width, height) {
    this.pen.fillStyle = colour;
    this.pen.fillRect(x, y, width, height);
  }

  /**
   * @param {string} colour @param {number} thickness @param {number} x @param {number} y
   * @param {number} width @param {number} height
   */
  outline(colour, thickness, x, y, width, height) {
    Object.assign(this.pen, { strokeStyle: colour, lineWidth: thickness });
    this.pen.strokeRect(x, y, width, height);
  }

  /**
   * Each segment is [x1, y1, x2, y2].
   * @param {string} colour @param {number} thickness @param {number[][]} segments @param {number[]} [dash]
   */
  lines(colour, thickness, segments, dash = []) {
    const { pen } = this;
    Object.assign(pen, { strokeStyle: colour, lineWidth: thickness });
    pen.setLineDash(dash);
    pen.beginPath();
    for (const [x1, y1, x2, y2] of segments) {
      pen.moveTo(x1, y1);
      pen.lineTo(x2, y2);
    }
    pen.stroke();
    pen.setLineDash([]);
  }

  /**
   * The width of some text. It leaves the pen in that font.
   * @param {string} words @param {number} [size] @param {number} [weight]
   */
  measure(words, size = 11, weight = 400) {
    if (this.element.isConnected) this.theme ??= readTheme(this.element);
    this.pen.font = `${weight} ${size}px ${this.theme?.sans ?? "sans-serif"}`;
    return this.pen.measureText(words).width;
  }

  /**
   * Returns the text's width. With `plate`, the text gets a background of that colour. A number that is cut off
   * reads as another, so text that would cross an edge is left out, or moved in if it has a plate.
   * @param {string} words @param {number} x @param {number} y @param {TextStyle} [textStyle]
   */
  text(words, x, y, { colour = this.theme.soft, align = "left", size = 11, weight = 400, plate } = {}) {
    const width = this.measure(words, size, weight);
    const [first, last] = [this.edges[0], this.edges[1] - width];
    let left = x - { left: 0, center: width / 2, right: width }[align];
    if (plate) left = clamp(left, first, last);
    if (left < first - 0.01 || left > last + 0.01) return width;
    if (plate) this.box(plate, left - 4, y - size * 0.62, width + 8, size * 1.24);
    this.pen.fillStyle = colour;
    this.pen.fillText(words, left, y + 0.5);
    return width;
  }

  /**
   * Stripes to fill with, so that a meaning never rests on colour alone.
   * @param {string} stripe @param {string} ground
   */
  hatch(stripe, ground) {
    const tile = new window.OffscreenCanvas(12, 12);
    const pen = Object.assign(tile.getContext("2d"), {
      fillStyle: ground,
      strokeStyle: stripe,
      lineWidth: 2.6,
    });
    pen.fillRect(0, 0, 12, 12);
    pen.stroke(new window.Path2D("M-3 3 3-3M0 12 12 0M9 15 15 9"));
    const pattern = this.pen.createPattern(tile, "repeat");
    pattern.setTransform(new window.DOMMatrix().scale(0.5));
    return pattern;
  }

  /**
   * Calls `click` for a press that stays put, and `drag` with each movement of one that does not.
   * @param {{click: (x: number, y: number) => void, drag: (dx: number, dy: number) => void}} parts
   */
  listen({ click, drag }) {
    /** @type {{x: number, y: number, moved: boolean} | null} */
    let press = null;
    const { canvas } = this;
    canvas.addEventListener("pointerdown", (event) => {
      press = { x: event.clientX, y: event.clientY, moved: false };
      canvas.setPointerCapture(event.pointerId);
    });
    canvas.addEventListener("pointermove", (event) => {
      if (!press) return;
      const [dx, dy] = [event.clientX - press.x, event.clientY - press.y];
      if (!press.moved && Math.hypot(dx, dy) < 4) return;
      press = { x: event.clientX, y: event.clientY, moved: true };
      drag(dx, dy);
    });
    canvas.addEventListener("pointerup", (event) => {
      if (press && !press.moved) click(event.offsetX, event.offsetY);
      press = null;
    });
    canvas.addEventListener("pointercancel", () => (press = null));
  }
}
