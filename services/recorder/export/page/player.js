// Shows the story. Text from the session only ever becomes text nodes.

const SHOT_MILLISECONDS = 900;

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {string} tag @param {string} className @param {(Node | string)[]} children */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

/** @param {string} tag @param {Record<string, string | number>} attributes */
function shape(tag, attributes) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  return made;
}

/** @typedef {{time?: string, actor?: string, tenant?: string, keyId?: string}} Entry */
/** The ledger has its newest entry of each kind. @type {{session: v1.Session, ledger: Entry[]}} */
const { session, ledger } = JSON.parse(byId("facts").textContent ?? "");
/** @param {string} kind */
const entryOf = (kind) => ledger.find((entry) => kind in entry);

const eventLines = (byId("events").textContent ?? "").split("\n").filter(Boolean);
const story = new Story(eventLines.map((line) => JSON.parse(line)));
const position = /** @type {HTMLInputElement} */ (byId("position"));
const jump = /** @type {HTMLSelectElement} */ (byId("jump"));
let current = 0;
/** @type {ReturnType<typeof setInterval> | undefined} */
let timer;

function showSummary() {
  const { resolution, spec, usage } = session;
  const outcome = outcomeNote(session);
  const expired = entryOf("imagesExpired");
  const exported = entryOf("sessionExported");
  const dollars = (Number(usage?.costMicros ?? 0) / 1e6).toFixed(4);
  const finding = resolution?.commit === "COMMIT_COMMITTED" ? "posted" : "not posted";
  const found = `${finding}, by ${resolution?.resolver}`;
  /** @type {[string, string | undefined, Tone?][]} */
  const facts = [
    ["Outcome", outcome.title, outcome.tone],
    ["Resolved", resolution && `${found}, ${timeWords(resolution.time)}. ${resolution.note ?? ""}`],
    ["Task", spec?.goals?.[0]?.task],
    ["Routine", spec?.routine && routineWords(spec.routine)],
    ["Handed over", session.routineDoubt, "warn"],
    ["Asked by", session.creator],
    ["Tenant", exported?.tenant],
    ["Created", timeWords(session.createTime)],
    ["Ended", timeWords(session.endTime)],
    ["Model", spec?.model?.id],
    [
      spec?.routine ? "Model steps and cost" : "Steps and cost",
      `${session.steps ?? 0}, $${dollars}`,
    ],
    ["Business key", spec?.businessKey],
    ["Retry of", session.retryOf],
    ["Legal hold", session.legalHold ? "yes" : ""],
    ["Images", expired && `expired ${timeWords(expired.time)}`, "warn"],
    ["Exported", `${timeWords(exported?.time)}, by ${exported?.actor}`],
  ];
  document.title = `${session.name} · Steadyhand report`;
  byId("title").textContent = session.name ?? "";
  for (const [name, value, tone = ""] of facts) {
    if (!value) continue;
    byId("summary").append(element("div", "", element("dt", "", name), element("dd", tone, value)));
  }
}

function showSteps() {
  jump.add(new Option("Go to a decision", ""));
  for (const step of story.steps) {
    const item = element("li", "", element("h2", "", step.name));
    for (const { event, title, text = "", tone = "", decision } of step.notes) {
      const when = element("small", "", `event ${event.sequence} · ${event.time?.slice(11, 19)}`);
      item.append(element("div", "note", when, element("b", tone, title), element("p", "", text)));
      if (decision) jump.add(new Option(`${step.name}: ${title}`, String(step.firstShot)));
    }
    item.addEventListener("click", () => seek(step.firstShot));
    byId("steps").append(item);
  }
}

/** @param {string | undefined} digest */
function whyMissing(digest) {
  const expired = entryOf("imagesExpired");
  if (!digest) return "There is no picture of the screen at this point.";
  if (expired) return `This picture expired ${timeWords(expired.time)}. Its SHA-256 is ${digest}.`;
  return document.readyState === "loading" ? "Loading…" : `The picture ${digest} is missing.`;
}

/** @param {Shot} shot */
function drawShot({ frame, paths, caption }) {
  const digest = frame?.image?.sha256;
  const data = document.getElementById(`picture-${digest}`)?.textContent;
  if (!data) return element("p", "warn", whyMissing(digest));
  const { width = 1, height = 1 } = frame?.nativeSize ?? frame?.size ?? {};
  const drawing = shape("svg", { viewBox: `0 0 ${width} ${height}`, role: "img" });
  drawing.ariaLabel = caption || "The screen";
  // A browser finds out a raster's format itself, and never takes this type for SVG.
  drawing.append(shape("image", { href: `data:image/png;base64,${data}`, width, height }));
  for (const layer of ["halo", "ink"]) {
    for (const path of paths) {
      const points = path.map(({ x = 0, y = 0 }) => `${x},${y}`).join(" ");
      const { x: cx = 0, y: cy = 0 } = path.at(-1) ?? {};
      drawing.append(
        shape("polyline", { points, class: layer }),
        shape("circle", { cx, cy, r: width / 60, class: layer }),
      );
    }
  }
  return drawing;
}

/** @param {number} index */
function show(index) {
  current = Math.max(0, Math.min(index, story.shots.length - 1));
  const shot = story.shots[current];
  const step = story.steps[shot?.step ?? 0];
  if (!shot || !step) return;
  position.value = String(current);
  byId("screen").replaceChildren(drawShot(shot));
  byId("caption").replaceChildren(element("b", "", step.name), " ", shot.caption);
  const item = byId("steps").children[shot.step];
  if (item?.hasAttribute("aria-current")) return;
  document.querySelector("[aria-current]")?.removeAttribute("aria-current");
  item?.setAttribute("aria-current", "step");
  item?.scrollIntoView({ block: "nearest" });
}

function pause() {
  clearInterval(timer);
  timer = undefined;
  byId("play").textContent = "Play";
}

/** @param {number} index */
function seek(index) {
  pause();
  show(index);
}

function togglePlay() {
  if (timer !== undefined) return pause();
  const atEnd = () => current >= story.shots.length - 1;
  if (atEnd()) show(0);
  byId("play").textContent = "Pause";
  timer = setInterval(() => (atEnd() ? pause() : show(current + 1)), SHOT_MILLISECONDS);
}

/** @param {number} by */
function seekStep(by) {
  seek(story.steps[(story.shots[current]?.step ?? 0) + by]?.firstShot ?? current);
}

/** @type {Record<string, () => void>} */
const KEYS = {
  " ": togglePlay,
  ArrowLeft: () => seek(current - 1),
  ArrowRight: () => seek(current + 1),
  ArrowUp: () => seekStep(-1),
  ArrowDown: () => seekStep(1),
  Home: () => seek(0),
  End: () => seek(Infinity),
};

document.addEventListener("keydown", (event) => {
  const { key, target, altKey, ctrlKey, metaKey } = event;
  const itsOwn = target === jump || (key === " " && target instanceof HTMLButtonElement);
  if (itsOwn || altKey || ctrlKey || metaKey || !KEYS[key]) return;
  event.preventDefault();
  KEYS[key]();
});
byId("play").addEventListener("click", togglePlay);
byId("back").addEventListener("click", () => seek(current - 1));
byId("next").addEventListener("click", () => seek(current + 1));
position.addEventListener("input", () => seek(position.valueAsNumber));
jump.addEventListener("change", () => jump.value && seek(Number(jump.value)));
// The pictures come last in the file, so that a long session can be read while they load.
document.addEventListener("DOMContentLoaded", () => show(current));

position.max = String(story.shots.length - 1);
showSummary();
showSteps();
show(0);
