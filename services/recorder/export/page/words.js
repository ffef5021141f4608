// Messages in words. The report's scripts are joined into one, so they share a scope.

/** @typedef {"" | "good" | "warn" | "bad"} Tone */
/**
 * A thing that happened. The player can jump to one that is a `decision`.
 * @typedef {{title: string, text?: string, tone?: Tone, decision?: boolean}} Note
 */

/** An enum's value without its prefix: "step limit". @param {string} prefix */
const enumWords = (prefix, value = "") =>
  value.slice(prefix.length).toLowerCase().replaceAll("_", " ");

/** @param {string} name */
const fieldWords = (name) => name.replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`);

/** @param {unknown[]} parts */
const lines = (...parts) => parts.filter(Boolean).join("\n");

const timeWords = (time = "") => time.replace("T", " ").replace(/(\.\d+)?Z$/, " UTC");

/** The text of a field of bytes. */
const decoded = (base64 = "") =>
  new TextDecoder().decode(Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0)));

/**
 * Every field of a message, so that nothing is left out of an action that this page does not know.
 * @param {unknown} value
 * @returns {string}
 */
function inWords(value) {
  if (Array.isArray(value)) return `[${value.map(inWords).join(", ")}]`;
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  return Object.entries(value)
    .map(([name, part]) => {
      if (name === "point") return `(${part.x ?? 0}, ${part.y ?? 0})`;
      if (name === "button") return `${enumWords("BUTTON_", part)} button`;
      if (name === "keys") return part.join("+");
      if (name === "target") return inWords(part);
      if ((name === "count" || name === "repeat") && part === 1) return "";
      return `${fieldWords(name)} ${inWords(part)}`.trim();
    })
    .filter(Boolean)
    .join(" ");
}

/** @param {v1.Action} action */
function actionWords(action) {
  const copy = structuredClone(action);
  const { createFile, replaceInFile, insertInFile, typeText } = copy;
  if (typeText?.text) return `type ${inWords(typeText.text)}`;
  if (createFile) createFile.content = decoded(createFile.content);
  if (insertInFile) insertInFile.text = decoded(insertInFile.text);
  if (replaceInFile) {
    replaceInFile.oldText = decoded(replaceInFile.oldText);
    replaceInFile.newText = decoded(replaceInFile.newText);
  }
  return inWords(copy);
}

/** @param {v1.Action} action @param {v1.ActionResult} result @returns {Note} */
function resultNote(action, { outcome, message, output, exitStatus, refusal, browser }) {
  const exit = exitStatus !== undefined && `exit status ${exitStatus}`;
  const guard = refusal ? ` (${enumWords("REFUSAL_", refusal)})` : "";
  return {
    title: `Action ${enumWords("OUTCOME_", outcome)}${guard}`,
    text: lines(actionWords(action), message, browser?.url, decoded(output).trimEnd(), exit),
    tone: outcome === "OUTCOME_DONE" ? "" : outcome === "OUTCOME_SKIPPED" ? "warn" : "bad",
    decision: Boolean(refusal) || outcome === "OUTCOME_UNKNOWN",
  };
}

/** @param {Pick<v1.Session, "state" | "result">} ending @returns {Note} */
function outcomeNote({ state, result = {} }) {
  const succeeded = state === "SESSION_STATE_SUCCEEDED";
  const detail = succeeded
    ? enumWords("VERIFICATION_", result.verification)
    : enumWords("FAILURE_REASON_", result.failureReason);
  const commit = enumWords("COMMIT_", result.commit);
  const outputs = (result.outputs ?? []).map(
    ({ path, content }) => `${path}: blobs/${content?.sha256}`,
  );
  return {
    title: `${enumWords("SESSION_STATE_", state)}${detail && ` (${detail})`}${commit && `, ${commit}`}`,
    text: lines(result.message, result.value, ...outputs),
    tone: succeeded ? "good" : "bad",
  };
}

/** @param {v1.Goal[]} goals */
const goalWords = (goals = []) =>
  goals.map(({ task, ...rest }) => lines(task, inWords(rest))).join("\n");

/** @param {v1.RoutineRun} run */
const routineWords = ({ name, version }) => `${name}@${version}`;

/** @param {v1.Event} event @param {v1.OpenWait} [wait] The one that it ends. @returns {Note} */
function responseNote({ actor, waitEnded }, wait) {
  const response = waitEnded?.response;
  if (!response) return { title: "Nobody responded", tone: "warn", decision: true };
  const no = response.decision === "DECISION_NO";
  const verbs =
    wait?.kind === "WAIT_KIND_APPROVAL" ? ["Approved", "Denied"] : ["Answered", "Declined"];
  return {
    title: `${verbs[Number(no)]} by ${actor}`,
    text: lines(response.text, goalWords(response.goals)),
    tone: no ? "bad" : "good",
    decision: true,
  };
}

/**
 * For the events that need no earlier one to be understood. Nothing for those that only repeat.
 * @param {v1.Event} event
 * @returns {Note | undefined}
 */
function noteOf(event) {
  const { actor, modelReplied, goalJudged, waitStarted, turnRequested, controlsChanged } = event;
  if (!event.hash) return { title: "This event cannot be shown", tone: "bad", decision: true };
  if (event.sessionCreated) {
    const { goals, instructions, routine } = event.sessionCreated.spec ?? {};
    const values = Object.entries(routine?.values ?? {}).map((pair) => pair.join(" = "));
    const run = routine && lines(`By the routine ${routineWords(routine)}`, ...values.sort());
    return { title: `Asked by ${actor}`, text: lines(goalWords(goals), instructions, run) };
  }
  if (event.routineStopped) {
    const { step, doubt } = event.routineStopped;
    const title = `The routine stopped at step ${step}, and the model takes over`;
    return { title, text: doubt, tone: "warn", decision: true };
  }
  if (modelReplied?.text || modelReplied?.reasoning) {
    const { reasoning, text } = modelReplied;
    return { title: "Model", text: lines(reasoning && `Reasoning: ${reasoning}`, text) };
  }
  if (goalJudged) {
    const { reached, verification, finding } = goalJudged;
    const verdict = reached
      ? `reached (${enumWords("VERIFICATION_", verification)})`
      : "not reached";
    const tone = reached ? "good" : "bad";
    return { title: `Goal ${verdict}`, text: finding, tone, decision: true };
  }
  if (waitStarted) {
    const { kind, prompt, actions = [], toolCall } = waitStarted.wait ?? {};
    const text = lines(prompt, ...actions.map(actionWords), toolCall && inWords(toolCall));
    return { title: `Waits: ${enumWords("WAIT_KIND_", kind)}`, text, tone: "warn" };
  }
  if (turnRequested) {
    const { act, predict } = turnRequested;
    const text = lines(act?.note, act?.done?.summary, predict?.instruction);
    return { title: `Call by ${actor}`, text };
  }
  if (controlsChanged) {
    const title = `${controlsChanged.controller ?? "The session"} has the controls`;
    return { title, text: controlsChanged.note, tone: "warn", decision: true };
  }
  if (event.messageReceived) {
    return { title: `Message from ${actor}`, text: event.messageReceived.text };
  }
  if (event.cancelRequested) {
    const text = event.cancelRequested.reason;
    return { title: `Cancelled by ${actor}`, text, tone: "warn", decision: true };
  }
  if (event.sessionEnded) {
    const outcome = outcomeNote(event.sessionEnded);
    return { ...outcome, title: `Ended: ${outcome.title}`, decision: true };
  }
  const [title, text] =
    [
      ["Model call failed", event.modelCallFailed?.message],
      ["Fallback model took over", event.modelChanged?.model],
      ["Desktop lost", event.desktopLost?.message],
      ["Call turned away", event.turnAnswered?.rejection],
    ].find(([, text]) => text) ?? [];
  return title ? { title, text, tone: "warn" } : undefined;
}
