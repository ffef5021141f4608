// Keeps a session's summary in step with its events, by the rules that the services use.

/** @param {v1.Session} session @param {v1.Usage | undefined} usage */
function addCost(session, usage) {
  const micros = Number(session.usage?.costMicros ?? 0) + Number(usage?.costMicros ?? 0);
  session.usage = { costMicros: String(micros) };
}

/** @param {v1.Session} session @param {v1.Event} event */
export function summarize(session, event) {
  const { sessionCreated, modelReplied, modelCallFailed, goalJudged, sessionEnded } = event;
  session.lastSequence = event.sequence;
  session.steps = event.step ?? session.steps;
  addCost(session, (modelReplied ?? modelCallFailed)?.usage);
  if (sessionCreated) {
    session.spec = sessionCreated.spec;
    session.creator = event.actor;
    session.createTime = event.time;
  }
  if (goalJudged?.reached && goalJudged.goal) session.goalsReached = goalJudged.goal;
  if (event.routineStopped) session.routineDoubt = event.routineStopped.doubt;
  if (event.desktopLeased) session.startTime ??= event.time;
  if (event.waitStarted?.wait) session.waits = [event.waitStarted.wait];
  if (event.waitEnded) session.waits = [];
  if (event.controlsChanged) session.controller = event.controlsChanged.controller;
  if (event.desktopLost || sessionEnded) {
    session.waits = [];
    session.controller = "";
  }
  if (sessionEnded) {
    session.state = sessionEnded.state;
    session.result = sessionEnded.result;
    session.endTime = event.time;
  } else if (sessionCreated || event.desktopLost) {
    session.state = "SESSION_STATE_QUEUED";
  } else if (event.desktopLeased || session.state !== "SESSION_STATE_QUEUED") {
    const waiting = session.waits?.length || session.controller;
    session.state = waiting ? "SESSION_STATE_WAITING" : "SESSION_STATE_RUNNING";
  }
}
