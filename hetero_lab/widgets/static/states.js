// What each work-item of a group is doing at one step. views/launches/work_items_picture.py follows the same rule.
import { FAULT, FINISH, LINE, RESUME, WAIT } from "./data.js";
import { product } from "./names.js";
/** @import { Group, Launch, Location } from "./answers.d.ts" */

export const STATES = ["masked off", "active", "waiting", "finished", "at fault", "not recorded"];
const [MASKED, ACTIVE, WAITING, FINISHED, FAULTY, UNRECORDED] = STATES.keys();

/** @param {Group} group @param {number} event @param {number} lane */
export const hasLane = (group, event, lane) => (group.mask[2 * event + (lane >> 5)] >>> (lane & 31)) & 1;

/**
 * Gives each item's index into STATES, and the place in the source of each that is running or waiting.
 * @param {Launch} launch @param {Group} group @param {number} step
 */
export function statesAt(launch, group, step) {
  const size = product(launch.geometry.local_size);
  const states = new Uint8Array(size).fill(MASKED);
  /** @type {(Location | null)[]} */
  const places = new Array(size).fill(null);
  for (let warp = 0; warp < group.warps; warp++) {
    const [first, stop, base] = [group.rows[warp], group.rows[warp + 1], warp * launch.warpWidth];
    const lanes = Math.min(launch.warpWidth, size - base);
    let open = lanes;
    let event = firstAfter(group.step, step, first, stop);
    const exhausted = group.truncated && event === stop && (first === stop || group.step[stop - 1] < step);
    const settled = new Uint8Array(lanes);
    // Going backwards, a lane's latest event decides. In a long loop that is seldom far away.
    while (open && --event >= first) {
      const now = group.step[event] === step;
      const state = stateFrom(launch, group, event, now);
      if (state === null) continue;
      for (let lane = 0; lane < lanes; lane++) {
        if (settled[lane] || !hasLane(group, event, lane)) continue;
        settled[lane] = 1;
        open--;
        states[base + lane] = state;
        places[base + lane] = state === MASKED || state === FINISHED ? null : placeOf(launch, group, event);
      }
      if (!now && open) event = skipCovered(group, event, first);
    }
    for (let lane = 0; exhausted && lane < lanes; lane++) {
      if (states[base + lane] === MASKED) states[base + lane] = UNRECORDED;
    }
  }
  return { states, places };
}

/** @param {Launch} launch @param {Group} group @param {number} event @param {boolean} now */
function stateFrom(launch, group, event, now) {
  switch (group.kind[event]) {
    case LINE:
      return now ? ACTIVE : MASKED;
    case WAIT:
      return !now || launch.sites[group.subject[event]].kind === "barrier" ? WAITING : null;
    case RESUME:
      return now ? null : MASKED;
    case FINISH:
      return now ? null : FINISHED;
    case FAULT:
      return now ? FAULTY : null;
    default:
      return null;
  }
}

/**
 * The earliest of the events before this one that involve no other lanes.
 * @param {Group} group @param {number} event @param {number} first
 */
function skipCovered({ mask }, event, first) {
  const [low, high] = [~mask[2 * event], ~mask[2 * event + 1]];
  while (event > first && !(mask[2 * event - 2] & low) && !(mask[2 * event - 1] & high)) event--;
  return event;
}

/** @param {Launch} launch @param {Group} group @param {number} event */
export function placeOf(launch, group, event) {
  if (group.kind[event] !== LINE) return launch.sites[group.subject[event]];
  const [file, line] = group.locations[group.subject[event]];
  return { file, line };
}

/**
 * The first index in [low, high) of a sorted column whose value is greater than `value`.
 * @param {ArrayLike<number>} column @param {number} value @param {number} low @param {number} high
 */
export function firstAfter(column, value, low, high) {
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (column[middle] <= value) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** @param {Group} group @param {number} event */
export const warpOf = (group, event) => firstAfter(group.rows, event, 0, group.warps) - 1;

/**
 * The next step at which this warp, or failing that any, runs a line. It starts again from the top.
 * @param {Group} group @param {Location} location @param {number} step @param {number} ownWarp
 */
export function nextStepOn(group, { file, line }, step, ownWarp) {
  const matches = group.locations.map((place) => place[0] === file && place[1] === line);
  for (const warp of [ownWarp, ...Array(group.warps).keys()]) {
    let earliest = null;
    for (let event = group.rows[warp]; event < group.rows[warp + 1]; event++) {
      if (group.kind[event] !== LINE || !matches[group.subject[event]]) continue;
      if (group.step[event] > step) return group.step[event];
      earliest ??= group.step[event];
    }
    if (earliest !== null) return earliest;
  }
  return step;
}
