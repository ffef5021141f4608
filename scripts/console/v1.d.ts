// The types that the console knows as `v1`. The lint generates their sources from the protos.

import type * as action from "../../.tools/console/proto/steadyhand/v1/action_pb";
import type * as browser from "../../.tools/console/proto/steadyhand/v1/browser_pb";
import type * as event from "../../.tools/console/proto/steadyhand/v1/event_pb";
import type * as goal from "../../.tools/console/proto/steadyhand/v1/goal_pb";
import type * as input from "../../.tools/console/proto/steadyhand/v1/input_pb";
import type * as keys from "../../.tools/console/proto/steadyhand/v1/keys_pb";
import type * as observation from "../../.tools/console/proto/steadyhand/v1/observation_pb";
import type * as planner from "../../.tools/console/proto/steadyhand/v1/planner_pb";
import type * as policy from "../../.tools/console/proto/steadyhand/v1/policy_pb";
import type * as pool from "../../.tools/console/proto/steadyhand/v1/pool_pb";
import type * as recorder from "../../.tools/console/proto/steadyhand/v1/recorder_pb";
import type * as role from "../../.tools/console/proto/steadyhand/v1/role_pb";
import type * as screen from "../../.tools/console/proto/steadyhand/v1/screen_pb";
import type * as session from "../../.tools/console/proto/steadyhand/v1/session_pb";
import type * as turn from "../../.tools/console/proto/steadyhand/v1/turn_pb";
import type * as wait from "../../.tools/console/proto/steadyhand/v1/wait_pb";

export as namespace v1;

export type Action = action.ActionJson;
export type ActionResult = action.ActionResultJson;
export type ApiKey = keys.ApiKeyJson;
export type BlobRef = screen.BlobRefJson;
export type Brake = pool.BrakeJson;
export type BrowserAction = browser.BrowserActionJson;
export type BrowserState = browser.BrowserStateJson;
export type Button = input.ButtonJson;
export type Call = action.CallJson;
export type Click = input.ClickJson;
export type Event = event.EventJson;
export type ExecutorState = pool.ExecutorStateJson;
export type Frame = screen.FrameJson;
export type Goal = goal.GoalJson;
export type Limits = session.LimitsJson;
export type ListSessionsRequest = recorder.ListSessionsRequestJson;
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
export type Role = role.RoleJson;
export type Session = session.SessionJson;
export type SessionSpec = session.SessionSpecJson;
export type SessionState = session.SessionStateJson;
export type Size = screen.SizeJson;
export type Target = input.TargetJson;
export type Tool = session.ToolJson;
export type Usage = session.UsageJson;
export type Verification = goal.VerificationJson;
export type WaitKind = wait.WaitKindJson;

// Each method's request and response.

export interface Reads {
  "Planner/GetCaller": [planner.GetCallerRequestJson, ApiKey];
  "Planner/ListBrakes": [planner.ListBrakesRequestJson, planner.ListBrakesResponseJson];
  "Planner/ListPools": [planner.ListPoolsRequestJson, planner.ListPoolsResponseJson];
  "Recorder/ListEvents": [recorder.ListEventsRequestJson, recorder.ListEventsResponseJson];
  "Recorder/ListSessions": [recorder.ListSessionsRequestJson, recorder.ListSessionsResponseJson];
}

export interface Changes {
  "Planner/CancelSession": [planner.CancelSessionRequestJson, Session];
  "Planner/CreateSession": [planner.CreateSessionRequestJson, Session];
  "Planner/PauseQueue": [planner.PauseQueueRequestJson, Brake];
  "Planner/Respond": [planner.RespondRequestJson, Session];
  "Planner/ResumeQueue": [planner.ResumeQueueRequestJson, Brake];
  "Planner/ReturnControls": [planner.ReturnControlsRequestJson, Session];
  "Planner/SendInput": [turn.SendInputRequestJson, turn.ActResponseJson];
  "Planner/SendMessage": [planner.SendMessageRequestJson, Session];
  "Planner/TakeControls": [planner.TakeControlsRequestJson, Session];
}

export interface Streams {
  "Planner/WatchScreen": [planner.WatchScreenRequestJson, LiveFrame];
  "Planner/WatchSession": [planner.WatchSessionRequestJson, planner.WatchSessionResponseJson];
}
