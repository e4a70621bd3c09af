// Steps and plays through a group, forwards and backwards.
import { clamp, h, iconButton, setIcon } from "./dom.js";
import { commas } from "./names.js";

const PLAY_MS = 450;

export class Transport {
  /** @type {number | undefined} */
  #timer;
  #direction = 0;

  /** @param {(step: number) => void} onstep */
  constructor(onstep) {
    this.onstep = onstep;
    /** @param {() => number} target */
    const jump = (target) => () => {
      this.stop();
      this.#go(target());
    };
    /** @type {HTMLInputElement} */
    this.slider = h("input", {
      type: "range",
      min: 1,
      "aria-label": "Step",
      oninput: jump(() => this.slider.valueAsNumber),
    });
    this.readout = h("span.hl-readout");
    this.rewind = iconButton("rewind", "Play backwards", () => this.#toggle(-1));
    this.play = iconButton("play", "Play", () => this.#toggle(1));
    this.element = h(
      "div.hl-transport",
      {},
      h(
        "span.hl-buttons",
        {},
        iconButton("first", "First step", jump(() => 1)),
        this.rewind,
        iconButton("back", "Previous step", jump(() => this.step - 1)),
        iconButton("forward", "Next step", jump(() => this.step + 1)),
        this.play,
        iconButton("last", "Last step", jump(() => this.steps)),
      ),
      this.slider,
      this.readout,
    );
  }

  /** @param {number} step @param {number} steps */
  show(step, steps) {
    this.step = step;
    this.steps = steps;
    Object.assign(this.slider, { max: steps, value: step });
    this.slider.ariaValueText = this.readout.textContent = `Step ${commas(step)} of ${commas(steps)}`;
    this.readout.style.minWidth = `${7 + 2 * commas(steps).length}ch`;
  }

  stop() {
    clearInterval(this.#timer);
    this.#direction = 0;
    setIcon(this.rewind, "rewind", "Play backwards");
    setIcon(this.play, "play", "Play");
  }

  /** @param {number} step */
  #go(step) {
    this.step = clamp(step, 1, this.steps);
    this.onstep(this.step);
  }

  /** @param {number} direction */
  #toggle(direction) {
    const pausing = this.#direction === direction;
    this.stop();
    if (pausing) return;
    this.#direction = direction;
    setIcon(direction > 0 ? this.play : this.rewind, "pause", "Pause");
    const [start, end] = direction > 0 ? [1, this.steps] : [this.steps, 1];
    this.#go(this.step === end ? start : this.step + direction);
    const tick = () => {
      if (this.element.offsetParent) this.#go(this.step + direction);
      if (!this.element.offsetParent || this.step === (direction > 0 ? this.steps : 1)) this.stop();
    };
    this.#timer = setInterval(tick, this.steps > 200 ? PLAY_MS / 4 : PLAY_MS);
  }
}
