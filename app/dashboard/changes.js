// A live list of changes: the feed, and a profile's timeline.

const PAGE_SIZE = 50;
const MOST_SHOWN = 200;

/** @param {Change} change @returns {Child[]} */
function headline(change) {
  const who = link("profile", change.id);
  const before = () => link("profile", change.before);
  const after = () => link("profile", change.after);
  switch (change.kind) {
    case "partner_found":
      return [who, " seems to be with ", after()];
    case "partner_changed":
      return [who, " now seems to be with ", after(), ", not ", before()];
    case "partner_lost":
      return [who, " no longer seems to be with ", before()];
    case "closest_changed":
      return change.after ? [who, " is now closest to ", after()] : [before(), " no longer stands out for ", who];
    case "relationship_declared":
      return [who, ` declared “${spaced(change.status_after ?? "")}”`, change.after && " with ", change.after && after()];
    case "relationship_at_risk":
      return [who, " and ", after(), " have drifted apart"];
    case "household_joined":
      return [who, " joined ", link("household", change.after, "a household")];
    case "household_left":
      return [who, " now lives alone"];
    default:
      return [who, `’s circle went from ${spaced(change.before)} to ${spaced(change.after)}`];
  }
}

/** @param {Change} change */
function changeItem(change) {
  const predicted = /^(partner_(found|changed)|household)/.test(change.kind) && change.cause !== "declared";
  const notes = [predicted && change.probability !== undefined && `${percent(change.probability)} sure`, change.cause !== "graph" && `cause: ${change.cause}`];
  const item = el(
    "li",
    change.kind.split("_")[0],
    el("p", "", ...headline(change)),
    el("time", "soft", moment(change.time)),
    el("p", "soft", verbatim(change.reason)),
    el("span", "soft", notes.filter(Boolean).join(" · ")),
  );
  item.dataset.json = JSON.stringify(change);
  return item;
}

class ChangeList {
  list = el("ol", "changes");
  note = el("p", "soft", "Loading…");
  more = button("Show older", "more", () => this.showOlder());
  element = el("div", "stack", this.list, this.note, this.more);
  paused = false;
  skipped = 0;
  /** @type {string | undefined} */
  next;

  /** @param {Query} query @param {AbortSignal} signal @param {() => void} [changed] */
  constructor(query, signal, changed) {
    this.query = query;
    this.signal = signal;
    this.more.hidden = true;
    follow(query, signal, () => this.reload(), (changes, skipped) => {
      if (!this.paused) this.prepend(changes, skipped);
      changed?.();
    });
  }

  async reload() {
    const shown = new Set(this.list.children);
    /** @type {ChangesAnswer | undefined} */
    const page = await this.fetch({});
    if (!page) return;
    // What came by the stream meanwhile stays on top.
    for (const item of shown) item.remove();
    this.append(page);
  }

  async showOlder() {
    // Trimming the list has made the cursor useless, so this goes on until it passes what is shown.
    for (const size = this.list.children.length; this.list.children.length === size; ) {
      const page = await this.fetch(this.next ? { cursor: this.next } : {});
      if (page) this.append(page);
      if (!page?.next) return;
    }
  }

  /** @param {Query} more @returns {Promise<ChangesAnswer | undefined>} */
  async fetch(more) {
    for (; !this.signal.aborted; await pause(1000)) {
      try {
        return await get("changes", { ...this.query, ...more, limit: `${PAGE_SIZE}` }, this.signal);
      } catch (error) {
        this.say(error instanceof Refusal ? `Waiting: ${error.message}.` : "Waiting for the service.");
      }
    }
    return undefined;
  }

  /** @param {ChangesAnswer} page */
  append(page) {
    this.list.append(...this.unseen(page.changes));
    this.next = page.next;
    this.more.hidden = !page.next;
    this.describe();
  }

  /** @param {Change[]} changes @param {number} skipped */
  prepend(changes, skipped) {
    this.skipped += skipped;
    const most = Math.max(MOST_SHOWN, this.list.children.length);
    this.list.prepend(...this.unseen(changes.slice(-MOST_SHOWN).reverse()));
    for (const item of [...this.list.children].slice(most)) {
      if (!item.contains(document.activeElement)) item.remove();
      this.next = undefined;
      this.more.hidden = false;
    }
    this.describe();
  }

  /** @param {Change[]} changes */
  unseen(changes) {
    const seen = new Set([...this.list.querySelectorAll("li")].map((item) => item.dataset.json));
    return changes.map(changeItem).filter((item) => !seen.has(item.dataset.json));
  }

  describe() {
    const busy = this.skipped > 0 ? `${plural(this.skipped, "change")} came too fast to show. A filter helps.` : "";
    this.say(this.list.children.length === 0 ? "No changes yet. They appear here as they happen." : busy);
  }

  /** @param {string} text */
  say(text) {
    this.note.textContent = text;
    this.note.hidden = !text;
  }
}
