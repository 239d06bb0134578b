// Throughput, lag and staleness over the last two minutes.

const SAMPLES_KEPT = 120;

/** @type {(StatusAnswer & {at: number, rate: number})[]} */
const samples = [];
const tiles = el("div", "tiles");

/** @param {number[]} values */
function sparkline(values) {
  const space = "http://www.w3.org/2000/svg";
  const svg = document.createElementNS(space, "svg");
  const line = svg.appendChild(document.createElementNS(space, "polyline"));
  const top = Math.max(...values) || 1;
  const points = values.map((value, i) => `${i / Math.max(1, values.length - 1)},${1 - (0.9 * value) / top}`);
  line.setAttribute("points", points.join(" "));
  svg.setAttribute("class", "spark");
  svg.setAttribute("viewBox", "0 0 1 1");
  svg.setAttribute("preserveAspectRatio", "none");
  svg.setAttribute("aria-hidden", "true");
  return svg;
}

/** @param {string} title @param {string} figure @param {string} unit @param {Child} below */
function tile(title, figure, unit, below) {
  return card(title, "", el("p", "", el("span", "big", figure), el("span", "soft", ` ${unit}`)), below);
}

/** @param {StatusAnswer} status */
function recordStatus(status) {
  const at = performance.now() / 1000;
  const earlier = samples.at(-3) ?? samples[0];
  const rate = earlier ? Math.max(0, status.events - earlier.events) / (at - earlier.at) : 0;
  samples.push({ ...status, at, rate });
  samples.splice(0, samples.length - SAMPLES_KEPT);
  const graph = el("p", "soft", plural(status.friendships, "friendship"), el("br", ""), status.now && `as of ${moment(status.now)}`);
  tiles.replaceChildren(
    tile("Throughput", count(rate), "events a second", sparkline(samples.slice(1).map((sample) => sample.rate))),
    tile("Lag", count(status.lag), "records", sparkline(samples.map((sample) => sample.lag))),
    tile("Staleness", status.staleness_seconds.toFixed(2), "seconds", sparkline(samples.map((sample) => sample.staleness_seconds))),
    tile("Graph", count(status.profiles), "profiles", graph),
  );
}

/** @param {HTMLElement} pill */
async function watchStatus(pill) {
  for (; ; await pause(1000)) {
    /** @type {StatusAnswer | undefined} */
    const status = await get("status", {}).catch(() => undefined);
    const shard = status && status.shards > 1 ? `, shard ${status.shard} of ${status.shards}` : "";
    const text = status ? spaced(status.phase) + shard : "not connected";
    if (pill.textContent !== text) pill.textContent = text;
    pill.classList.toggle("good", status?.phase === "live");
    if (status) recordStatus(status);
  }
}
