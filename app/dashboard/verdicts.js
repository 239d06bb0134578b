// One card for each verdict, with its reasons.

/** @type {Record<string, string>} */
const PATTERN_MEANINGS = {
  none: "Too few friends to have a shape.",
  complete: "All friends know each other.",
  star: "Friends are strangers to each other.",
  strongly_linked: "Many friends, in many cliques.",
  dense: "The circle holds together without this profile.",
  strong_ego_neighbours: "Few friends, well tied.",
  linked_neighbours: "Many friends, well tied.",
  less_cohesive_star: "Mostly strangers, with a few triangles.",
  powerful_ego: "This profile alone bridges its groups.",
};
const BRIDGES_LISTED = 3;

/** @param {ProfileAnswer} profile @param {string} name */
function noVerdict(profile, name) {
  const shard = profile.elsewhere[name];
  return el("p", "soft", shard === undefined ? "No verdict." : `Shard ${shard} keeps this verdict. Ask that replica.`);
}

/** @param {Child[]} answer @param {number | undefined} probability undefined if it was declared */
function sureness(answer, probability) {
  const sure = el("span", "soft", probability === undefined ? "declared" : `${percent(probability)} sure`);
  return [el("div", "row spread", el("p", "big", ...answer), sure), el("div", "meter", bar(probability ?? 1))];
}

/** @param {string[]} ids */
function listOf(ids) {
  return ids.flatMap((id, i) => [i > 0 && ", ", link("profile", id)]);
}

/** @param {CircleAnswer} circle */
function bridgesOf({ friends, bridges }) {
  /** @param {number} end */
  const name = (end) => link("profile", friends[bridges.ends[end]].id);
  const length = Math.min(BRIDGES_LISTED, bridges.ends.length / 2);
  const firsts = Array.from({ length }, (_, i) => 2 * Math.floor((i * bridges.ends.length) / 2 / length));
  const some = firsts.map((end) => [end > 0 && "; ", name(end), " and ", name(end + 1)]);
  const lead = `Nobody else in the circle connects ${plural(bridges.total, "pair")} of their common friends`;
  return el("p", "", lead, bridges.total > BRIDGES_LISTED ? ", such as " : ": ", ...some.flat(), ".");
}

/** @param {PartnerVerdict} partner */
function claimOf({ verdict, candidate, probability }) {
  const who = link("profile", candidate);
  if (verdict !== "closest") return sureness([who], verdict === "declared" ? undefined : probability);
  const chance = probability === undefined ? "Kith does not know whether they are partners" : `${percent(probability)} likely to be partners`;
  return [el("p", "big", who), el("p", "", `The two stand out for each other. ${chance}.`)];
}

/** @param {ProfileAnswer} profile @param {CircleAnswer | undefined} circle */
function partnerCard(profile, circle) {
  const { partner, closest } = profile;
  if (!partner) return card("Partner", "partner", noVerdict(profile, "partner"));
  const reason = el("p", "soft", spaced(partner.reason));
  const ranking = closest.length > 0 && el("p", "soft", "best friends, in order: ", ...listOf(closest.map(({ id }) => id)));
  if (!partner.candidate) {
    return card("Partner", "partner", el("p", "big", partner.verdict === "declared" ? "Single" : "Unsure"), reason, ranking);
  }
  return card(
    partner.verdict === "closest" ? "Closest friend" : "Partner",
    "partner",
    ...claimOf(partner),
    circle && circle.bridges.total > 0 && bridgesOf(circle),
    reason,
    ranking,
  );
}

/** @param {HouseholdVerdict} household */
function evidenceOf({ evidence }) {
  const longest = Math.max(3, ...evidence.map(({ weight }) => (weight < 0 ? -3 * weight : weight)));
  const cells = evidence.flatMap(({ feature, weight }) => [
    verbatim(spaced(feature)),
    el("div", "weight", bar((0.75 * Math.abs(weight)) / longest, weight < 0 ? "against" : "")),
    el("span", "soft", `${weight <= -0.05 ? "−" : "+"}${Math.abs(weight).toFixed(1)}`),
  ]);
  return evidence.length > 0 && el("div", "evidence", ...cells);
}

/** @param {ProfileAnswer} profile */
function householdCard(profile) {
  const { household } = profile;
  if (!household) return card("Household", "household", noVerdict(profile, "household"));
  const alone = household.housemates.length === 0;
  const basis = household.evidence.length > 0 ? "Evidence for and against the likeliest housemate, in log odds. " : "";
  return card(
    "Household",
    "household",
    ...sureness(alone ? ["Lives alone"] : listOf(household.housemates), household.declared ? undefined : household.probability),
    evidenceOf(household),
    !alone && el("p", "soft", basis, link("household", household.household, "See the household")),
  );
}

/** @param {ProfileAnswer} profile */
function patternCard(profile) {
  const { pattern } = profile;
  if (!pattern) return card("Pattern", "pattern", noVerdict(profile, "pattern"));
  const name = spaced(pattern.cluster ?? pattern.pattern);
  const ties = `${plural(pattern.ties_among_friends, "tie")} among ${plural(pattern.friends, "friend")}`;
  return card(
    "Pattern",
    "pattern",
    el("p", "big", name[0].toUpperCase() + name.slice(1)),
    el("p", "", PATTERN_MEANINGS[pattern.pattern]),
    el("p", "soft", `${ties}; ${count(pattern.isolated_friends)} tied to no other`),
  );
}
