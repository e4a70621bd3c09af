// Who touched one cell of an array.
import { VERBS } from "./arrays.js";
import { Unavailable } from "./data.js";
import { h } from "./dom.js";
import {
  capital,
  cellName,
  commas,
  counted,
  groupName,
  idText,
  itemName,
  lineName,
  unravel,
} from "./names.js";
/** @import { App } from "./app.js" */
/** @import { ArrayView } from "./arrays.js" */
/** @import { Touch } from "./types.d.ts" */

const [ROWS_OF_A_KIND, ITEMS_IN_A_ROW] = [4, 16];

/**
 * Each of `touches` is a group, a work-item and a site, and stands for so many `times`. The latest is last.
 * @param {App} app @param {ArrayView} arrayView @param {number} cell
 */
async function findTouches(app, { launch, index, region, history }, cell) {
  const { words } = launch;
  try {
    const scope = region.space === "local" ? groupName(launch, app.place.group) : "the whole launch";
    const answer = await app.ask("touches", app.place.group, index, cell);
    return { ...answer, scope, partial: region.space === "local" && history?.group.truncated };
  } catch (error) {
    // A saved page cannot replay the launch, but it knows what this group did.
    if (!(error instanceof Unavailable) || !history) throw error;
    const { lanes, group } = history;
    const rows = history.touches(index).get(cell)?.rows ?? [];
    return {
      touches: rows.map((row) => [group.index, lanes.item[row], lanes.subject[row]]),
      times: rows.map(() => 1),
      total: rows.length,
      before: "",
      scope: `this ${group.allLanes ? words.group : words.warp}`,
      partial: !history.whole,
    };
  }
}

/**
 * The touches by site and group. Every site gets a row, and other groups get the rows that are left.
 * @param {Touch[]} touches
 */
function touchRows(touches) {
  const rows = [...Map.groupBy(touches, ({ group, site }) => `${group}/${site}`).values()];
  const shown = new Set([...Map.groupBy(rows, ([{ site }]) => site).values()].map(([first]) => first));
  for (const row of rows) if (shown.size < ROWS_OF_A_KIND) shown.add(row);
  return rows.filter((row) => shown.has(row))
    .map((row) => [...Map.groupBy(row, ({ item }) => item).values()]);
}

/** @param {Touch[]} touches */
const timesOf = (touches) => touches.reduce((sum, { times }) => sum + times, 0);

/**
 * A heading, the last write, then rows of writers and rows of readers, with a link to each work-item.
 * @param {App} app @param {ArrayView} array @param {number} cell
 */
export async function whoTouched(app, array, cell) {
  const { launch, index, region } = array;
  const { touches, times, total, before, scope, partial } = await findTouches(app, array, cell);
  const all = touches.map(([group, item, site], i) => ({ group, item, site, times: times[i] }));
  /** @param {Touch} touch */
  const isRead = ({ site }) => launch.sites[site].kind === "load";
  const writes = all.filter((touch) => !isRead(touch));
  const last = writes.at(-1);
  /** @param {Touch} touch @param {string} words */
  const link = (touch, words) => {
    const { group, item, site } = touch;
    const seek = { site, region: index, cell, last: !isRead(touch) };
    return h("button.hl-text-button", { onclick: () => app.go({ group, item, seek }) }, words);
  };
  // Of very many accesses only some are kept, and then a work-item's count could be too low.
  const counts = timesOf(all) === total;
  /** @param {Touch[][]} items */
  const row = (items) => {
    const [[{ group, site }]] = items;
    const place = launch.sites[site];
    /** @param {Touch[]} same */
    const entry = (same) => [
      link(same[0], idText(launch, unravel(same[0].item, launch.geometry.local_size))),
      counts && timesOf(same) > 1 && h("span.hl-soft", {}, ` ×${commas(timesOf(same))}`),
      " ",
    ];
    return h(
      "div",
      {},
      `${capital(groupName(launch, group))} ${VERBS[place.kind]} it on ${lineName(place)}, `,
      `in ${launch.words.item}${items.length > 1 ? "s" : ""} `,
      items.slice(0, ITEMS_IN_A_ROW).map(entry),
      items.length > ITEMS_IN_A_ROW && "…",
    );
  };
  // The latest writers matter most, since what they left is what stays.
  const rows = [...touchRows(writes.toReversed()), ...touchRows(all.filter(isRead))];
  const rest = total - timesOf(rows.flatMap((items) => items.slice(0, ITEMS_IN_A_ROW).flat()));
  const found = `: ${total ? counted(total, "access") : "no access"} in ${
    partial ? "the recorded part of " : ""
  }${scope}. `;
  return [
    h(
      "div",
      {},
      h("b", {}, h("code", {}, cellName(region, cell)), found),
      before && h("span.hl-soft", {}, `It held ${before} before the launch.`),
    ),
    last && timesOf(writes) > 1 &&
    h(
      "div.hl-last-write",
      {},
      `The last ${partial ? "recorded " : ""}write is by `,
      link(last, itemName(launch, last.group, last.item)),
      `, on ${lineName(launch.sites[last.site])}.`,
    ),
    rows.map(row),
    rest > 0 && h("div.hl-soft", {}, `and ${commas(rest)} more`),
  ];
}
