// The types that the console knows as `v1`. The lint generates their sources from the protos.

import type * as action from "../../.tools/console/proto/steadyhand/v1/action_pb";
import type * as browser from "../../.tools/console/proto/steadyhand/v1/browser_pb";
import type * as event from "../../.tools/console/proto/steadyhand/v1/event_pb";
import type * as expectation from "../../.tools/console/proto/steadyhand/v1/expectation_pb";
import type * as goal from "../../.tools/console/proto/steadyhand/v1/goal_pb";
import type * as input from "../../.tools/console/proto/steadyhand/v1/input_pb";
import type * as keys from "../../.tools/console/proto/steadyhand/v1/keys_pb";
import type * as observation from "../../.tools/console/proto/steadyhand/v1/observation_pb";
import type * as planner from "../../.tools/console/proto/steadyhand/v1/planner_pb";
import type * as policy from "../../.tools/console/proto/steadyhand/v1/policy_pb";
import type * as pool from "../../.tools/console/proto/steadyhand/v1/pool_pb";
import type * as query from "../../.tools/console/proto/steadyhand/v1/query_pb";
import type * as recorder from "../../.tools/console/proto/steadyhand/v1/recorder_pb";
import type * as retention from "../../.tools/console/proto/steadyhand/v1/retention_pb";
import type * as review from "../../.tools/console/proto/steadyhand/v1/review_pb";
import type * as role from "../../.tools/console/proto/steadyhand/v1/role_pb";
import type * as routine from "../../.tools/console/proto/steadyhand/v1/routine_pb";
import type * as screen from "../../.tools/console/proto/steadyhand/v1/screen_pb";
import type * as session from "../../.tools/console/proto/steadyhand/v1/session_pb";
import type * as turn from "../../.tools/console/proto/steadyhand/v1/turn_pb";
import type * as wait from "../../.tools/console/proto/steadyhand/v1/wait_pb";

export as namespace v1;

export type Action = action.ActionJson;
export type ActionResult = action.ActionResultJson;
export type ApiKey = keys.ApiKeyJson;
export type BatchProposed = event.BatchProposedJson;
export type BlobRef = screen.BlobRefJson;
export type Brake = pool.BrakeJson;
export type BrowserAction = browser.BrowserActionJson;
export type BrowserState = browser.BrowserStateJson;
export type Button = input.ButtonJson;
export type Call = action.CallJson;
export type Click = input.ClickJson;
export type Commit = goal.CommitJson;
export type Event = event.EventJson;
export type ExecutorState = pool.ExecutorStateJson;
export type Expect = expectation.ExpectJson;
export type FailureGroup = query.FailureGroupJson;
export type FailureReason = session.FailureReasonJson;
export type Frame = screen.FrameJson;
export type Goal = goal.GoalJson;
export type Grouping = query.GroupingJson;
export type Limits = session.LimitsJson;
export type LiveFrame = planner.LiveFrameJson;
export type LiveText = planner.LiveTextJson;
export type ModelReplied = event.ModelRepliedJson;
export type Observation = observation.ObservationJson;
export type OpenWait = wait.OpenWaitJson;
export type Outcome = action.OutcomeJson;
export type Point = screen.PointJson;
export type Policy = policy.PolicyJson;
export type Pool = pool.PoolJson;
export type PoolMember = pool.PoolMemberJson;
export type Resolution = session.ResolutionJson;
export type RetryOutcome = review.RetryOutcomeJson;
export type Role = role.RoleJson;
export type RoutineRun = session.RoutineRunJson;
export type RoutineStep = routine.RoutineStepJson;
export type RoutineStopped = event.RoutineStoppedJson;
export type Secret = session.SecretJson;
export type Session = session.SessionJson;
export type SessionFilter = query.SessionFilterJson;
export type SessionSpec = session.SessionSpecJson;
export type SessionState = session.SessionStateJson;
export type Size = screen.SizeJson;
export type SpecEdit = review.SpecEditJson;
export type Target = input.TargetJson;
export type Tool = session.ToolJson;
export type Total = query.TotalJson;
export type Usage = session.UsageJson;
export type Verification = goal.VerificationJson;
export type WaitKind = wait.WaitKindJson;

// Each method's request and response.

export interface Reads {
  "Planner/GetCaller": [planner.GetCallerRequestJson, ApiKey];
  "Planner/GetSession": [planner.GetSessionRequestJson, Session];
  "Planner/ListBrakes": [planner.ListBrakesRequestJson, planner.ListBrakesResponseJson];
  "Planner/ListPools": [planner.ListPoolsRequestJson, planner.ListPoolsResponseJson];
  "Recorder/GetRetention": [retention.GetRetentionRequestJson, retention.RetentionJson];
  "Recorder/ListEvents": [recorder.ListEventsRequestJson, recorder.ListEventsResponseJson];
  "Recorder/ListFailureGroups": [
    query.ListFailureGroupsRequestJson,
    query.ListFailureGroupsResponseJson,
  ];
  "Recorder/ListSessions": [recorder.ListSessionsRequestJson, recorder.ListSessionsResponseJson];
  "Recorder/ListTotals": [query.ListTotalsRequestJson, query.ListTotalsResponseJson];
}

export interface Changes {
  "Planner/CancelSession": [planner.CancelSessionRequestJson, Session];
  "Planner/CreateSession": [planner.CreateSessionRequestJson, Session];
  "Planner/PauseQueue": [planner.PauseQueueRequestJson, Brake];
  "Planner/Respond": [planner.RespondRequestJson, Session];
  "Planner/ResumeQueue": [planner.ResumeQueueRequestJson, Brake];
  "Planner/RetrySession": [review.RetrySessionRequestJson, Session];
  "Planner/RetrySessions": [review.RetrySessionsRequestJson, review.RetrySessionsResponseJson];
  "Planner/ReturnControls": [planner.ReturnControlsRequestJson, Session];
  "Planner/SendInput": [turn.SendInputRequestJson, turn.ActResponseJson];
  "Planner/SendMessage": [planner.SendMessageRequestJson, Session];
  "Planner/TakeControls": [planner.TakeControlsRequestJson, Session];
  "Recorder/ResolveSession": [review.ResolveSessionRequestJson, Session];
  "Recorder/ResolveSessions": [
    review.ResolveSessionsRequestJson,
    review.ResolveSessionsResponseJson,
  ];
}

export interface Streams {
  "Planner/WatchScreen": [planner.WatchScreenRequestJson, LiveFrame];
  "Planner/WatchSession": [planner.WatchSessionRequestJson, planner.WatchSessionResponseJson];
}
