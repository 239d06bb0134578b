// The pages of a profile and of a household.

const FRIENDS_PER_PAGE = 10;

/** @param {string} colour @param {string} [classes] */
function swatch(colour, classes) {
  const element = el("span", `swatch ${classes ?? ""}`);
  element.style.background = colour;
  return element;
}

/** @param {CircleAnswer} circle @param {Drawing} drawing @param {string} role of the friend whom the verdict names */
function circleCard(circle, drawing, role) {
  const groups = new Set(circle.friends.map(({ group }) => group).filter((group) => group !== undefined));
  const drawn = circle.ties.ends.length / 2;
  const notes = [
    circle.friends.length < circle.total && `${count(circle.friends.length)} of ${count(circle.total)} friends`,
    drawn < circle.ties.total && `${count(drawn)} of ${count(circle.ties.total)} ties`,
  ].filter(Boolean);
  const legend = el(
    "p",
    "row soft",
    groups.size > 0 && el("span", "", swatch(groupColour(0)), groups.size > 1 && swatch(groupColour(1)), plural(groups.size, "group")),
    circle.friends.some(({ group }) => group === undefined) && el("span", "", swatch("var(--soft)"), "in no group"),
    circle.partner !== undefined && el("span", "", swatch("var(--partner)", "line"), `the ${role}’s ties`),
    circle.bridges.total > 0 && el("span", "", swatch("repeating-linear-gradient(90deg, var(--warning) 0 2px, transparent 0 5px)", "line"), `pairs that the ${role} bridges`),
    notes.length > 0 && el("span", "", `showing ${notes.join(" and ")}`),
  );
  return card("Circle", "", drawing.element, legend);
}

/** @param {CircleAnswer} circle @param {Drawing} drawing */
function friendsCard(circle, drawing) {
  const rows = el("tbody", "");
  /** @param {number} many */
  const extend = (many) => {
    const first = rows.children.length;
    circle.friends.slice(first, first + many).forEach(({ id, group, embeddedness, dispersion }, i) => {
      const name = link("profile", id);
      const figures = [embeddedness, dispersion].map((figure) => el("td", "", figure === undefined ? "–" : count(figure)));
      const row = rows.appendChild(el("tr", "", el("td", "", swatch(groupColour(group)), name), ...figures));
      name.onfocus = row.onpointerenter = () => drawing.point(first + i);
      name.onblur = row.onpointerleave = () => drawing.point(undefined);
      if (first > 0 && i === 0) name.focus();
    });
    more.hidden = rows.children.length === circle.friends.length;
  };
  const more = button("Show more", "more", () => extend(10 * FRIENDS_PER_PAGE));
  extend(FRIENDS_PER_PAGE);
  return card("Friends", "", table(["", "Common friends", "Dispersion"], rows), more);
}

/** @param {ProfileAnswer} profile */
function profileHeading({ id, attributes, created_at }) {
  const facts = Object.entries(attributes);
  if (created_at) facts.push(["joined", created_at.slice(0, 10)]);
  const items = facts.map(([name, value]) => el("div", "", el("dt", "soft", verbatim(name)), el("dd", "", verbatim(value))));
  return el("div", "", el("h1", "", verbatim(id)), el("dl", "facts", ...items));
}

/** @param {URLSearchParams} query @param {AbortSignal} signal @returns {Promise<Node[]>} */
async function profilePage(query, signal) {
  const id = query.get("id") ?? "";
  const [heading, picture, verdicts, friends] = [el("div", ""), el("div", "stack"), el("div", "stack"), el("div", "stack")];
  let drawn = new AbortController();
  signal.addEventListener("abort", () => drawn.abort());

  const refresh = async () => {
    /** @type {[ProfileAnswer, CircleAnswer | undefined]} */
    const [profile, circle] = await Promise.all([
      get("profiles/-", { id }, signal),
      get("profiles/-/circle", { id }, signal).catch(() => undefined),
    ]);
    heading.replaceChildren(profileHeading(profile));
    verdicts.replaceChildren(partnerCard(profile, circle), householdCard(profile), patternCard(profile));
    drawn.abort();
    drawn = new AbortController();
    const drawing = circle && circle.friends.length > 0 && new Drawing(circle, drawn.signal);
    const role = profile.partner?.verdict === "closest" ? "closest friend" : "partner";
    const missing = circle ? el("p", "soft", "No friends to show.") : noVerdict(profile, "pattern");
    picture.replaceChildren(drawing ? circleCard(circle, drawing, role) : card("Circle", "", missing));
    friends.replaceChildren(drawing ? friendsCard(circle, drawing) : "");
  };
  await refresh();
  const timeline = new ChangeList({ id }, signal, () => refresh().catch(() => undefined));
  const left = el("div", "stack", picture, card("Timeline", "", timeline.element));
  return [heading, el("div", "columns", left, el("div", "stack", verdicts, friends))];
}

/** @param {URLSearchParams} query @param {AbortSignal} signal @returns {Promise<Node[]>} */
async function householdPage(query, signal) {
  const id = query.get("id") ?? "";
  const members = el("div", "members");
  const size = el("p", "soft");
  /** @param {Query} from */
  const extend = async (from) => {
    /** @type {HouseholdAnswer} */
    const page = await get(`households/${encodeURIComponent(id)}`, from, signal);
    for (const member of page.members) {
      const sure = sureness([link("profile", member.id)], member.declared ? undefined : member.probability);
      members.append(el("section", "card household", ...sure, evidenceOf(member)));
    }
    size.textContent = `${plural(page.size, "member")} · ${id}`;
    more.hidden = page.next === undefined;
    more.onclick = () => extend({ cursor: page.next ?? "" });
  };
  const more = button("Show more", "more", () => undefined);
  await extend({});
  return [el("div", "", el("h1", "", "Household"), size), members, more];
}
