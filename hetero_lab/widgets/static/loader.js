// What anywidget runs for each display. The real code is fetched from Python once for the whole page.
/** @import { Opening, Question } from "./answers.d.ts" */

const GRACE_MS = 1000;

// As much of Jupyter's objects as is used here.
/** @typedef {{connect(slot: Function): void, disconnect(slot: Function): void}} Signal */
/** @typedef {{statusChanged?: Signal, disposed?: Signal}} Kernel */
/** @typedef {Record<"on" | "off", (name: string, listener: Function) => void>} Events */
/** @typedef {Events & {comm_live: boolean, widget_manager?: {kernel?: Kernel}}} Layout */
/**
 * @typedef {object} Model
 * @property {{(name: "layout"): Layout, (name: "token"): string}} get
 * @property {(message: object, callbacks: object) => void} send
 */

/**
 * What live.py sends back. Each question gets its own part of this.
 * @typedef {object} Reply
 * @property {string} id
 * @property {number} version
 * @property {Opening} opening
 * @property {string} script
 * @property {string} css
 * @property {DataView<ArrayBuffer>} buffer
 */

/**
 * Calls `onEnd` when the Python that made this widget restarts or stops. Returns a function that stops watching.
 * @param {Layout} widget @param {() => void} onEnd
 */
function watchPython(widget, onEnd) {
  const kernel = widget.widget_manager?.kernel; // Only some front ends have it.
  /** @param {unknown} _ @param {string} status */
  const onStatus = (_, status) =>
    ["starting", "restarting", "autorestarting", "dead"].includes(status) && onEnd();
  const onComm = () => !widget.comm_live && onEnd();
  widget.on("comm_live_update", onComm);
  kernel?.statusChanged?.connect(onStatus);
  kernel?.disposed?.connect(onEnd);
  return () => {
    widget.off("comm_live_update", onComm);
    kernel?.statusChanged?.disconnect(onStatus);
    kernel?.disposed?.disconnect(onEnd);
  };
}

/** @param {Model} model @param {() => void} onEnd */
function connect(model, onEnd) {
  const pending = new Map();
  const prefix = Math.random().toString(36).slice(2); // Every view of this widget hears every reply.
  let asked = 0;
  /** @param {Reply} message @param {DataView<ArrayBuffer>[]} [buffers] */
  const hear = (message, buffers) => {
    pending.get(message.id)?.({ ...message, buffer: buffers?.[0] });
    pending.delete(message.id);
  };
  const replies = model.get("layout"); // live.py says why.
  replies.on("msg:custom", hear);
  const unwatch = watchPython(replies, onEnd);
  return {
    /** @param {Question} question @returns {Promise<Reply>} */
    send: (question) =>
      new Promise((resolve) => {
        const id = `${prefix}-${asked++}`;
        pending.set(id, resolve);
        // A Python that has dealt with a question and given no answer is not the one that made this widget.
        /** @param {{content: {execution_state: string}}} parts */
        const status = ({ content }) =>
          content.execution_state === "idle" && setTimeout(() => pending.has(id) && onEnd(), GRACE_MS);
        model.send({ id, question }, { iopub: { status } });
      }),
    close: () => {
      unwatch();
      pending.clear();
      replies.off("msg:custom", hear);
    },
  };
}

/** @param {(question: Question) => Promise<Reply>} send */
async function load(send) {
  const { script, css } = await send(["code"]);
  const url = URL.createObjectURL(new Blob([script], { type: "text/javascript" }));
  /** @type {typeof import("./app.js")} */
  const { mount } = await import(url);
  URL.revokeObjectURL(url);
  return { mount, css };
}

/** @param {{model: Model, el: HTMLElement}} parts */
function render({ model, el }) {
  /** @type {(() => void) | null} */
  let unmount = null;
  let gone = false;
  const token = model.get("token");
  /** @param {string} name @param {Partial<HTMLElement>} [properties] */
  const element = (name, properties) => Object.assign(window.document.createElement(name), properties);
  const leave = () => {
    gone = true;
    close();
    unmount?.();
    el.replaceChildren();
  };
  const { send, close } = connect(model, () => {
    leave();
    el.append(
      element("style", { textContent: `.${token} .hl-cue { display: none; }` }),
      element("div", {
        className: "hl-ended",
        role: "status",
        textContent: "Python has restarted or stopped. Run the cell again for the interactive view.",
      }),
    );
  });
  (async () => {
    const { version, opening } = await send(["hello"]);
    /** @type {Record<symbol, Record<number, Awaited<ReturnType<typeof load>>>>} */
    const page = Object(globalThis);
    const loaded = (page[Symbol.for("hetero-lab")] ??= {});
    // The result is shared, not the promise: this widget may be closed before its answer comes.
    loaded[version] ??= await load(send);
    if (gone) return;
    const [host, style] = [element("div"), element("style", { textContent: loaded[version].css })];
    el.append(style, host);
    unmount = await loaded[version].mount(host, opening, async (question) => (await send(question)).buffer);
    if (gone) unmount();
    style.textContent += `.${token} { display: none; }`;
  })();
  return leave;
}

export default { render };
