// Calls to the service. The token, if it wants one, lasts as long as the tab.

class Refusal extends Error {
  /** @param {number} status @param {string} message */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** @param {string} path @param {Query} query @param {AbortSignal} [signal] */
async function request(path, query, signal) {
  const token = sessionStorage.getItem("token");
  const response = await fetch(`v1/${path}?${new URLSearchParams(query)}`, {
    headers: token ? { Authorization: `Bearer ${token}` } : {},
    signal,
  });
  if (!response.ok) throw new Refusal(response.status, (await response.json()).error);
  return response;
}

/** @param {string} path @param {Query} query @param {AbortSignal} [signal] */
async function get(path, query, signal) {
  return (await request(path, query, signal)).json();
}

/** @param {number} milliseconds */
function pause(milliseconds) {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

/**
 * Follows changes until the signal says to stop, through any break. EventSource cannot send a token.
 * @param {Query} query
 * @param {AbortSignal} signal
 * @param {() => void} opened called each time that the stream starts, to fetch what came before
 * @param {(changes: Change[], skipped: number) => void} receive oldest first
 */
async function follow(query, signal, opened, receive) {
  for (; !signal.aborted; await pause(1000)) {
    const response = await request("changes/stream", query, signal).catch(() => undefined);
    if (!response?.body) continue;
    opened();
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    let rest = "";
    for (let part; (part = await reader.read().catch(() => undefined))?.value; ) {
      const events = (rest + part?.value).split("\n\n");
      rest = events.pop() ?? "";
      const data = events.flatMap((event) => event.split("\ndata: ").slice(1)).map((json) => JSON.parse(json));
      const skipped = data.reduce((sum, item) => sum + (item.changes ?? 0), 0);
      if (data.length > 0) receive(data.filter((item) => item.kind), skipped);
    }
  }
}
