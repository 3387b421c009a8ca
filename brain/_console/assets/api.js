// Requests to the gateway, as the member who is signed in.

const PATIENCE_MS = 30_000;
const INTEGER = /^-?\d+$/;

/** Who is signed in, the pages, and the members' names by id. The frame fills it in. */
export const session = { me: null, pages: [], usernames: new Map() };

/** Tells the frame of `trouble` that may mean an outage or an ended sign-in, and pages of each `recovery`.
 * `repeat` says that a firing was taken for an earlier one. */
export const line = new EventTarget();

/** A refusal, as `get`, `request` and `fire` throw it, with `code`, `reason` and `fix`. */
export class Problem extends Error {
  constructor({ code = "invalid", reason, fix = null, detail = null, request_id = null }) {
    super(reason);
    Object.assign(this, { code, reason, fix, detail, request_id });
  }

  get isOutage() {
    return ["offline", "unavailable", "other-member"].includes(this.code);
  }
}

export function withQuery(path, query = {}) {
  const pairs = Object.entries(query).flatMap(([name, values]) =>
    [values]
      .flat()
      .filter((value) => value != null && value !== "")
      .map((value) => [name, value]),
  );
  // Slashes are legal in a query, and neurons' ids are easier to read with them.
  return pairs.length ? `${path}?${String(new URLSearchParams(pairs)).replaceAll("%2F", "/")}` : path;
}

/** A number that is shown and sent as it was written. */
class Numeral extends Number {
  #text;

  constructor(text) {
    super(text);
    this.#text = text;
  }

  toString() {
    return this.#text;
  }

  toLocaleString(...options) {
    return (INTEGER.test(this.#text) ? BigInt(this.#text) : this.valueOf()).toLocaleString(...options);
  }

  toJSON() {
    return JSON.rawJSON(this.#text);
  }
}

/** What the brain wrote. Its Decimals are text and its floats fit, so only a large integer needs care. */
export function parseJson(text) {
  if (!JSON.rawJSON || !/\d{16}/.test(text)) return JSON.parse(text);
  return JSON.parse(text, (_, value, { source }) =>
    INTEGER.test(source) && !Number.isSafeInteger(value) ? new Numeral(source) : value,
  );
}

/** What a person typed. Any number in it may be meant for a Decimal. */
export function parseTyped(text) {
  const data = JSON.parse(text, (_, value, { source } = {}) =>
    typeof value === "number" && source && source !== String(value) ? new Numeral(source) : value,
  );
  if (JSON.rawJSON) return data;
  const numerals = text.replace(/"(?:[^"\\]|\\.)*"/g, "").match(/-?\d[\d.eE+-]*/g) ?? [];
  const changed = numerals.find((each) => each !== String(Number(each)));
  if (!changed) return data;
  const reason = `This browser would send ${changed} as ${Number(changed)}.`;
  throw new Problem({ reason, fix: "Put it in quotes, or use a newer browser." });
}

/** The gateway refuses it if the browser has since been signed in as another member, or with another role. */
export function request(method, path, body, headers = {}) {
  return exchange(method, path, body, { "Brain-Member": `${session.me.principal_id} ${session.me.role}`, ...headers });
}

/** As whoever is signed in now, if anyone. */
export async function exchange(method, path, body, headers = {}) {
  let problem;
  try {
    const response = await fetch(path, {
      method,
      body: JSON.stringify(body),
      headers: body === undefined ? headers : { "Content-Type": "application/json", ...headers },
      signal: method === "GET" ? AbortSignal.timeout(PATIENCE_MS) : null,
    });
    const text = await response.text();
    const answer = text ? parseJson(text) : null;
    if (response.ok) return answer;
    const code = response.status === 412 && "Brain-Member" in headers ? "other-member" : (answer.code ?? "failed");
    problem = new Problem({ reason: `The answer was ${response.status}.`, ...answer, code });
  } catch {
    // A proxy's own error page, which is not JSON, ends here too.
    const again =
      "Idempotency-Key" in headers ? "and pressing again will not double it" : "so look before you repeat it";
    const fix = method === "GET" ? null : `It may have arrived all the same, ${again}.`;
    problem = new Problem({ code: "offline", reason: "The brain cannot be reached.", fix });
  }
  if (problem.isOutage || problem.code === "unauthenticated") line.dispatchEvent(new Event("trouble"));
  throw problem;
}

/**
 * Reads a route's JSON. An integer beyond 2⁵³ comes as a `Number` object that is shown and sent with all its digits.
 * A browser without `JSON.rawJSON` rounds such an integer, and refuses to send one.
 */
export function get(path, query) {
  return request("GET", withQuery(path, query));
}

/** If the answer is lost, the same firing counts as the same, until this tab fires another of its kind at that target. */
export async function fire(alias, payload = {}, target = null, more = {}) {
  const firing = { alias, payload, target, ...more },
    text = JSON.stringify(firing);
  const slot = `firing ${session.me.principal_id} ${alias} ${target}`,
    [earlier, earlierKey] = JSON.parse(sessionStorage.getItem(slot)) ?? [];
  const key = earlier === text ? earlierKey : crypto.getRandomValues(new BigUint64Array(2)).join("-"),
    unsettled = JSON.stringify([text, key]);
  const settle = () => sessionStorage.getItem(slot) === unsettled && sessionStorage.removeItem(slot);
  sessionStorage.setItem(slot, unsettled);
  try {
    const answer = await request("POST", "/fire", firing, { "Idempotency-Key": key });
    settle();
    if (earlier === text) line.dispatchEvent(new Event("repeat"));
    return answer;
  } catch (error) {
    if (!error.isOutage) settle();
    throw error;
  }
}

/** Gives a function that brings the latest `entries` of a journal, oldest first, up to date. */
export function journalTail(neuron, { direction = "outgoing", alias = [], keep = 100 } = {}) {
  const read = (more) => get("/brain/journal", { neuron, direction, alias, ...more });
  let entries = [],
    after = null,
    generation = null;
  return async () => {
    after ??= Math.max(0, (await read({ limit: 1 })).last_sequence - keep);
    // A page of large entries is short, and a busy journal may have run far ahead.
    for (let reads = 0; reads < 3; reads++) {
      const page = await read({ after_sequence: after, generation, limit: keep, with_payloads: true });
      const isUndone = page.reset && (page.reset.restored || page.last_sequence < after);
      entries = isUndone ? [] : [...entries, ...page.entries].slice(-keep);
      after = Math.max(isUndone ? 0 : page.resume_sequence, page.last_sequence - keep);
      generation = page.generation;
      if (after >= page.last_sequence) break;
      if (after > page.resume_sequence) entries = [];
    }
    return entries;
  };
}

/** Whether the member has this role or a higher one. */
export function hasRole(least) {
  const roles = ["viewer", "builder", "admin", "owner"];
  return roles.indexOf(session.me.role) >= roles.indexOf(least);
}
