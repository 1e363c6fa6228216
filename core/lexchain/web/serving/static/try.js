const WORDS_SHOWN = 6;
const $ = (id) => document.getElementById(id);
const percent = (share) => `${(100 * share).toFixed(1)}%`;
let names = new Map();

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

function say(id, text) {
  $(id).textContent = text ?? "";
  $(id).hidden = !text;
}

async function call(path, body) {
  const headers = $("token").value ? { Authorization: `Bearer ${$("token").value.trim()}` } : {};
  const response = await fetch(path, body ? { method: "POST", headers, body: JSON.stringify(body) } : { headers });
  $("unlock").hidden = response.status !== 401;
  if (response.status === 401) throw new Error($("token").value ? "That token is wrong." : "");
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

const contextFields = () => [...$("context").querySelectorAll("input")];

async function describe() {
  const info = await call("info");
  names = new Map(Object.entries(info.names));
  const size = `${info.classes.length.toLocaleString("en")} classes, trained on ${info.rows.toLocaleString("en")} rows`;
  say("model", `Model ${info.id}: ${size}. ${info.statement ?? "It has no promise."}`);
  say("drift", info.drift === "detected" ? `Drift in recent traffic: ${info.drift_signs.join("; ")}.` : "");
  if (JSON.stringify(contextFields().map((field) => field.name)) !== JSON.stringify(info.headers.context)) {
    $("context").replaceChildren(...info.headers.context.map((name) => make("label", {}, name, make("input", { name }))));
  }
  $("ask").hidden = false;
}

const named = (code) => (names.get(String(code)) ? `${code} ${names.get(String(code))}` : String(code));

function side(title, className, words, strongest) {
  const rows = words.slice(0, WORDS_SHOWN).map(({ word, effect }) => {
    const bar = make("div", { className: "bar", title: effect.toFixed(3) });
    bar.style.width = percent(Math.abs(effect) / strongest);
    return make("div", { className: "word" }, make("bdi", {}, word), bar);
  });
  return make("div", { className }, make("h3", {}, title), ...(rows.length ? rows : ["–"]));
}

function show(result) {
  const isBlank = result.confidence === null;
  say("label", isBlank ? "The text is blank" : result.predicted === null ? "No code" : named(result.predicted));
  say("decision", [result.decision, result.reason?.replace("_", " ")].filter(Boolean).join(": "));
  $("decision").className = result.decision ?? "";
  const runnerUp = result.runner_up === null ? "" : ` Runner-up: ${named(result.runner_up)}.`;
  say("figures", isBlank ? "" : `Confidence ${percent(result.confidence)}.${runnerUp}`);
  say("why", result.why);
  const codes = result.codes.length ? result.codes : [{ ...result, code: result.predicted }];
  const leading = codes.flatMap((one) => [one.words_for[0], one.words_against[0]]).filter(Boolean);
  const strongest = Math.max(0, ...leading.map((word) => Math.abs(word.effect)));
  const sides = (one) => [
    side(`For ${named(one.code)}`, "for", one.words_for, strongest),
    side(`Against ${named(one.code)}`, "against", one.words_against, strongest),
  ];
  $("words").replaceChildren(...(strongest ? codes.flatMap(sides) : []));
  $("answer").hidden = false;
}

async function ask() {
  await describe();
  const context = Object.fromEntries(contextFields().map((field) => [field.name, field.value]));
  show((await call("explain", { text: $("text").value, context })).results[0]);
}

async function connect() {
  await describe();
  $("text").focus();
}

async function attempt(action, event) {
  event?.preventDefault();
  try {
    await action();
    say("error", "");
  } catch (error) {
    $("answer").hidden = true;
    say("error", error instanceof TypeError ? "The server cannot be reached." : error.message);
  }
}

$("unlock").addEventListener("submit", (event) => attempt(connect, event));
$("ask").addEventListener("submit", (event) => attempt(ask, event));
$("text").addEventListener("keydown", (event) => {
  if (event.key === "Enter" && !event.shiftKey && !event.isComposing) attempt(ask, event);
});
attempt(connect);
