// Small helpers for building the page. Strings always become text; only `trusted` takes markup.
/** @import { Attributes, Child, Made } from "./types.d.ts" */

/**
 * `h("div.a.b", {attribute: value, onclick}, ...children)`
 * @template {string} Selector
 * @param {Selector} selector @param {Attributes} [attributes] @param {Child[]} children
 */
export function h(selector, attributes = {}, ...children) {
  const [name, ...classes] = selector.split(".");
  const element = window.document.createElement(name);
  element.classList.add(...classes);
  for (const [key, value] of Object.entries(attributes)) {
    if (key.startsWith("on")) element.addEventListener(key.slice(2), /** @type {EventListener} */ (value));
    else if (value !== null && value !== false && value !== undefined) element.setAttribute(key, `${value}`);
  }
  return /** @type {Made<Selector>} */ (fill(element, ...children));
}

/** @template {Element} E @param {E} element @param {Child[]} children */
export function fill(element, ...children) {
  const kept = /** @type {unknown[]} */ (children).flat(2).filter((child) => child || child === 0);
  element.replaceChildren(.../** @type {(Node | string)[]} */ (kept));
  return element;
}

/** @param {Element} element @param {string} selector */
export const all = (element, selector) =>
  /** @type {HTMLElement[]} */ ([...element.querySelectorAll(selector)]);

/**
 * What an event happened on, or the nearest element round that which matches.
 * @param {Event} event @returns {HTMLElement | null}
 */
export const targetOf = (event, selector = "*") => /** @type {Element} */ (event.target).closest(selector);

/**
 * As `fill`, for parts that are rebuilt under the keyboard: focus returns to the control with the same data-key.
 * @param {HTMLElement} element @param {Child[]} children
 */
export function refill(element, ...children) {
  const focused = /** @type {HTMLElement} */ (window.document.activeElement);
  const key = element.contains(focused) ? focused.dataset.key : undefined;
  fill(element, ...children);
  const controls = all(element, "[data-key]");
  if (key !== undefined) {
    controls.find((control) => control.dataset.key === key)?.focus({ preventScroll: true });
  }
}

/**
 * An element holding markup that Python's views built, and so escaped.
 * @param {string} selector @param {string} markup
 */
export function trusted(selector, markup) {
  const element = h(selector);
  element.innerHTML = markup;
  return element;
}

/**
 * Shows an SVG from Python, and gives its stripes an id that no other picture in the page has.
 * @param {HTMLElement} element @param {string} svg
 */
export function setPicture(element, svg) {
  element.innerHTML = svg.replaceAll("hl-wasteKEY", `hl-waste-${Math.random().toString(36).slice(2)}`);
}

/**
 * Scrolls a list to one of its rows, if that is out of sight. `scrollIntoView` would move the notebook too.
 * @param {HTMLElement} row
 */
export function scrollToRow(row) {
  const list = row.parentElement;
  if (
    row.offsetTop < list.scrollTop || row.offsetTop + row.offsetHeight > list.scrollTop + list.clientHeight
  ) {
    list.scrollTop = row.offsetTop - Math.max(list.clientHeight - row.offsetHeight, 0) / 2;
  }
}

const ICONS = {
  first: "M3 3h2v10H3zM13 3v10L6 8z",
  back: "M10.5 2.5 5 8l5.5 5.5 1.4-1.4L7.8 8l4.1-4.1z",
  rewind: "M12.5 2.5v11L3 8z",
  play: "M3.5 2.5v11L13 8z",
  pause: "M4 3h3v10H4zM9 3h3v10H9z",
  forward: "M5.5 2.5 11 8l-5.5 5.5-1.4-1.4L8.2 8 4.1 3.9z",
  last: "M11 3h2v10h-2zM3 3v10l7-5z",
  plus: "M7 3h2v4h4v2H9v4H7V9H3V7h4z",
  minus: "M3 7h10v2H3z",
  fit: "M2 2h5v1.6H3.6V7H2zM14 2v5h-1.6V3.6H9V2zM2 14V9h1.6v3.4H7V14zM14 14H9v-1.6h3.4V9H14z",
};

/** @param {HTMLButtonElement} button @param {keyof typeof ICONS} icon @param {string} label */
export function setIcon(button, icon, label) {
  button.innerHTML = `<svg viewBox="0 0 16 16" aria-hidden="true"><path d="${ICONS[icon]}"/></svg>`;
  button.title = button.ariaLabel = label;
  return button;
}

/** @param {keyof typeof ICONS} icon @param {string} label @param {() => void} onclick */
export const iconButton = (icon, label, onclick) => setIcon(h("button.hl-icon", { onclick }), icon, label);

/** @param {string} kind @param {Child[]} words */
export const swatch = (kind, ...words) => h("span.hl-entry", {}, h(`i.hl-key.hl-${kind}`), ...words);

/** @param {number} value @param {number} low @param {number} high */
export const clamp = (value, low, high) => Math.max(low, Math.min(high, value));

/**
 * A labelled slider with a button at each end. `show` sets it without calling `onchange`.
 * @param {string} label @param {(value: number) => void} onchange
 */
export function stepper(label, onchange) {
  /** @param {number} value */
  const move = (value) => onchange(clamp(value, 0, Number(slider.max)));
  /** @type {HTMLInputElement} */
  const slider = h("input", {
    type: "range",
    min: 0,
    "aria-label": label,
    oninput: () => move(slider.valueAsNumber),
  });
  const readout = h("span.hl-readout");
  const element = h(
    "div.hl-stepper",
    {},
    readout,
    iconButton("back", `Previous ${label}`, () => move(slider.valueAsNumber - 1)),
    slider,
    iconButton("forward", `Next ${label}`, () => move(slider.valueAsNumber + 1)),
  );
  /** @param {number} value @param {number} count @param {string} words */
  const show = (value, count, words) => {
    slider.max = String(Math.max(count - 1, 0));
    slider.valueAsNumber = value;
    slider.ariaValueText = readout.textContent = words;
    for (const control of all(element, "input, button")) control.toggleAttribute("disabled", count < 2);
  };
  return { element, show };
}

/**
 * Shows `words` beside the pointer, or hides the tip if there are none.
 * @param {PointerEvent} event @param {string | false} [words]
 */
export function showTip(event, words) {
  const root = /** @type {Element} */ (event.currentTarget).closest(".hl");
  const [tip] = all(root, ".hl-tip");
  tip.hidden = !words;
  if (!words) return;
  tip.textContent = words;
  const frame = root.getBoundingClientRect();
  tip.style.left = `${clamp(event.clientX - frame.left + 12, 0, frame.width - tip.offsetWidth - 4)}px`;
  tip.style.top = `${event.clientY - frame.top - tip.offsetHeight - 10}px`;
}
