// Node loads this before configurable-http-proxy. gate.py says why, and puts a `gate` in each user's route.
// deno-lint-ignore-file no-undef

const { createHmac, timingSafeEqual } = require("node:crypto");
const { realpathSync } = require("node:fs");
const { join } = require("node:path");
const { Buffer } = require("node:buffer");
const { argv } = require("node:process");

const SESSION = "jupyterhub-session-id";

const proxy = require(join(realpathSync(argv[1]), "../../lib/configproxy.js")).ConfigurableProxy.prototype;
const { targetForReq } = proxy;
if (!targetForReq) throw new Error("hetero-lab cannot guard this proxy. Install configurable-http-proxy@4.");

/** All of them: a browser may hold several of one name, for different paths. */
function cookies(request, name) {
  const pairs = (request.headers.cookie ?? "").split(";").map((pair) => pair.trim());
  return pairs.filter((pair) => pair.startsWith(`${name}=`)).map((pair) => pair.slice(name.length + 1));
}

function same(one, other) {
  const [a, b] = [Buffer.from(one), Buffer.from(other)];
  return a.length === b.length && timingSafeEqual(a, b);
}

function hasPass(request, gate, sessions) {
  // The hub reads the same header, which this proxy fills in unless one in front of it has.
  const secure = request.headers["x-forwarded-proto"]?.startsWith("https") ?? request.socket.encrypted;
  const passes = cookies(request, (secure ? "__Host-" : "") + gate.cookie);
  const wanted = sessions.map((session) => createHmac("sha256", gate.key).update(session).digest("hex"));
  return passes.length > 0 && passes.every((pass) => wanted.every((it) => same(it, pass)));
}

function admits(request, gate) {
  // A service worker would stay in the browser, and could answer for the hub when its next user logs in.
  if (request.headers["service-worker"]) return false;
  const sessions = cookies(request, SESSION);
  if (sessions.length) return hasPass(request, gate, sessions);
  // A program. No link, form, frame or other site can make a browser send this.
  return /^(token|bearer)\s/i.test(request.headers.authorization ?? "");
}

proxy.targetForReq = async function (request) {
  const match = await targetForReq.call(this, request);
  const route = match && (await this._routes.get(match.prefix));
  if (!route) return undefined;
  if (!route.gate || admits(request, route.gate)) return match;
  request.url = `${route.gate.door}?${new URLSearchParams({ owner: route.user, next: request.url })}`;
  return { prefix: "/", target: route.gate.hub };
};
