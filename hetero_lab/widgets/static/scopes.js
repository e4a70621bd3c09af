// The timeline tab has two scopes: the warps of one group, and the groups of the whole launch.
import { all, fill, h, setPicture, showTip, targetOf } from "./dom.js";
import { capital, groupName, product } from "./names.js";
import { TimelineView } from "./timeline.js";
/** @import { Launch } from "./answers.d.ts" */
/** @import { App } from "./app.js" */
/** @import { Place } from "./types.d.ts" */

/** Python draws it. A click on a group chooses that group for every tab. */
class LaunchTimeline {
  /** @param {App} app */
  constructor(app) {
    this.app = app;
    this.verdict = h("p.hl-verdict");
    this.note = h("p.hl-note");
    /** @param {PointerEvent} event */
    const tip = (event) => showTip(event, targetOf(event, "[data-tip]")?.dataset.tip);
    /** @param {MouseEvent} event */
    const onclick = (event) => {
      const bar = targetOf(event, "[data-group]");
      if (bar) app.go({ group: Number(bar.dataset.group) });
    };
    this.picture = h("div.hl-request.hl-pan.hl-broad", {
      onclick,
      onpointermove: tip,
      onpointerleave: (event) => showTip(event),
    });
    this.element = h("div.hl-timeline", {}, this.verdict, this.picture, this.note);
  }

  async show() {
    if (!this.picture.hasChildNodes()) {
      const { sentence, svg, note } = await this.app.ask("grid");
      fill(this.verdict, sentence);
      fill(this.note, note);
      setPicture(this.picture, svg);
    }
    for (const bar of all(this.picture, "[data-group]")) {
      bar.classList.toggle("lit", Number(bar.dataset.group) === this.app.place.group);
    }
  }
}

export class TimelineScopes {
  /** @param {App} app @param {Launch} launch */
  constructor(app, launch) {
    this.app = app;
    this.launch = launch;
    this.views = { group: new TimelineView(app, launch), grid: new LaunchTimeline(app) };
    /** @param {Place["scope"]} scope */
    const button = (scope) => h("button", { onclick: () => app.go({ scope }) });
    this.buttons = { group: button("group"), grid: button("grid") };
    const alone = product(launch.geometry.groups) === 1;
    this.body = h("div");
    const choice = h("div.hl-scopes", { role: "group", "aria-label": "Scope" }, Object.values(this.buttons));
    this.element = h("div", {}, !alone && choice, this.body);
  }

  /** @param {() => boolean} stillWanted */
  show(stillWanted) {
    const { launch, app: { place } } = this;
    const scope = place.scope ?? (launch.opensOnGrid ? "grid" : "group");
    fill(this.buttons.group, `${capital(launch.words.warp)}s of ${groupName(launch, place.group)}`);
    fill(this.buttons.grid, `${capital(launch.words.group)}s of the ${launch.words.range}`);
    for (const [name, button] of Object.entries(this.buttons)) button.ariaPressed = String(name === scope);
    if (this.body.firstChild !== this.views[scope].element) {
      fill(this.body, this.views[scope].element);
      // The theme may have changed while it was out of the page.
      this.body.querySelector(".hl-surface")?.dispatchEvent(new Event("hl-theme"));
    }
    return this.views[scope].show(stillWanted);
  }
}
