// Talking to lexchain. A decision waits in the browser's storage until the server has said that it is on disk.

const PATIENCE = 20000;
const PAUSES = [300, 1000, 2000, 4000];

export const session = { project: "", coder: "", status: null, trouble: "" };
const events = new EventTarget();
export const emit = (name, detail) => events.dispatchEvent(new CustomEvent(name, { detail }));
export const on = (name, listener) => events.addEventListener(name, (event) => listener(event.detail));

/** The server understood, and said no. Asking again would not help. */
export class Refusal extends Error {}

export async function request(path, query = {}, options = {}) {
  const given = Object.entries({ project: session.project, ...query }).filter(([, value]) => value || value === 0);
  const response = await fetch(`api/${path}?${new URLSearchParams(given)}`, options).catch(() => {
    throw new Error("lexchain does not answer. Is its window still open?");
  });
  if (response.ok) return response;
  const { error } = await response.json().catch(() => ({ error: `lexchain failed (${response.status}).` }));
  throw [400, 413].includes(response.status) ? new Refusal(error) : new Error(error);
}

export async function read(response) {
  const reply = await response.json();
  if (reply.status) emit("status", (session.status = reply.status));
  return reply;
}

export const get = async (path, query) => read(await request(path, query));

export async function post(path, body) {
  const options = { method: "POST", body: JSON.stringify(body), signal: AbortSignal.timeout(PATIENCE) };
  return read(await request(path, {}, options));
}

/** Browser storage, which may be full or forbidden: the page then works from memory alone. */
export function stored(work) {
  try {
    return work(localStorage);
  } catch {
    return null;
  }
}

// `crypto.randomUUID` is missing from pages that a team opens over plain HTTP.
export const requestKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

export const outbox = [];
const prefix = () => `lexchain:${session.project}:`;
let sending = false;
let clock = 0;

/** Send an act after those before it, again and again if need be. Its key makes a repeat harmless. */
export function send(act) {
  const key = requestKey();
  clock = Math.max(clock + 1, Date.now());
  const letter = { coder: session.coder, ...act, request: key, at: clock };
  if (act.action !== "next") stored((storage) => storage.setItem(prefix() + key, JSON.stringify(letter)));
  return new Promise((resolve) => {
    outbox.push({ letter, resolve });
    drain();
  });
}

/** Take over what a closed or reloaded page had not yet sent. */
export function sendLeftovers() {
  const left = (stored(Object.entries) ?? []).filter(([name]) => name.startsWith(prefix()));
  const letters = left.map(([, text]) => JSON.parse(text)).sort((a, b) => a.at - b.at);
  outbox.push(...letters.map((letter) => ({ letter })));
  drain();
}

export const unsaved = () => outbox.filter(({ letter }) => letter.action !== "next").length;

async function drain() {
  emit("saving");
  if (sending) return;
  sending = true;
  for (let failures = 0; outbox.length;) {
    const { letter, resolve } = outbox[0];
    let reply;
    try {
      reply = await post("act", letter);
    } catch (error) {
      if (!(error instanceof Refusal)) {
        emit("trouble", error.message);
        await new Promise((wake) => setTimeout(wake, PAUSES[Math.min(failures++, PAUSES.length - 1)]));
        continue;
      }
      reply = { refused: error.message };
    }
    failures = 0;
    outbox.shift();
    stored((storage) => storage.removeItem(prefix() + letter.request));
    emit("trouble", "");
    emit("reply", { letter, reply });
    emit("saving");
    resolve?.(reply);
  }
  sending = false;
}
