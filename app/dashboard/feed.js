// The first page: vitals, and the feed with its filters.

/** @type {Record<string, string[]>} */
const FILTERS = {
  kind: ["partner_found", "partner_changed", "partner_lost", "closest_changed", "relationship_declared", "relationship_at_risk", "household_joined", "household_left", "pattern_changed"],
  cause: ["graph", "declared", "backfill", "model"],
};

/** @param {string} name @param {URLSearchParams} query @param {() => void} changed */
function filterChips(name, query, changed) {
  const chosen = new Set(query.get(name)?.split(",").filter((word) => FILTERS[name].includes(word)));
  const chips = FILTERS[name].map((word) => {
    const chip = button(spaced(word), name === "kind" ? word.split("_")[0] : "", () => {
      if (!chosen.delete(word)) chosen.add(word);
      chip.ariaPressed = `${chosen.has(word)}`;
      if (chosen.size > 0) query.set(name, [...chosen].join(","));
      else query.delete(name);
      changed();
    });
    chip.ariaPressed = `${chosen.has(word)}`;
    return chip;
  });
  return el("fieldset", "", el("legend", "soft", name === "kind" ? "Kind" : "Cause"), ...chips);
}

/** @param {URLSearchParams} query @param {AbortSignal} signal @returns {Promise<Node[]>} */
async function feedPage(query, signal) {
  await get("status", {}, signal);
  let following = new AbortController();
  let changes = new ChangeList(Object.fromEntries(query), following.signal);
  signal.addEventListener("abort", () => following.abort());

  const hold = button("Pause", "", () => {
    changes.paused = !changes.paused;
    hold.textContent = changes.paused ? "Resume" : "Pause";
    if (!changes.paused) changes.reload();
  });
  const refilter = () => {
    history.replaceState(null, "", `#/?${query}`);
    following.abort();
    following = new AbortController();
    const next = new ChangeList(Object.fromEntries(query), following.signal);
    changes.element.replaceWith(next.element);
    changes = next;
    hold.textContent = "Pause";
  };
  const heading = el("div", "row spread", el("h1", "big", "Changes"), hold);
  const filters = Object.keys(FILTERS).map((name) => filterChips(name, query, refilter));
  return [tiles, el("section", "card", heading, ...filters, changes.element)];
}
