// What each kind of wait asks, and what a yes and a no mean to it.

/**
 * @typedef {object} WaitWords
 * @property {string} title
 * @property {import("./icons.js").IconName} icon
 * @property {import("./status.js").Tone} tone
 * @property {v1.Role} role
 * @property {string} yes
 * @property {string} [no]
 * @property {string} text The label of the response's text.
 * @property {boolean} [needsText] A yes is nothing without it.
 */

/** @type {Omit<WaitWords, "title">} */
const FOR_A_PERSON = {
  icon: "question",
  tone: "person",
  role: "ROLE_APPROVE",
  yes: "Yes",
  no: "No",
  text: "Note (optional)",
};

/** @type {Omit<WaitWords, "title">} */
const FOR_THE_CALLER = { ...FOR_A_PERSON, role: "ROLE_RUN" };

/** @type {Record<v1.WaitKind, WaitWords>} */
const KINDS = {
  WAIT_KIND_UNSPECIFIED: { ...FOR_A_PERSON, title: "Response needed" },
  WAIT_KIND_APPROVAL: {
    ...FOR_A_PERSON,
    title: "Approval needed",
    icon: "shield",
    yes: "Approve",
    no: "Deny",
  },
  WAIT_KIND_COMMIT: {
    ...FOR_A_PERSON,
    title: "Commit in doubt",
    icon: "alert",
    tone: "warn",
    yes: "It took effect",
    no: "It had no effect",
  },
  WAIT_KIND_BLOCKED: {
    ...FOR_A_PERSON,
    title: "Blocked",
    icon: "brake",
    tone: "warn",
    yes: "Let it go on",
    no: "End the session",
  },
  WAIT_KIND_HELD: {
    ...FOR_A_PERSON,
    title: "Desktop held",
    icon: "screen",
    tone: "bad",
    yes: "Release the desktop",
    no: undefined,
  },
  WAIT_KIND_CHECK: { ...FOR_THE_CALLER, title: "Check", icon: "done" },
  WAIT_KIND_QUESTION: {
    ...FOR_THE_CALLER,
    title: "Question",
    yes: "Send the answer",
    no: "Decline",
    text: "Answer",
    needsText: true,
  },
  WAIT_KIND_TOOL_CALL: {
    ...FOR_THE_CALLER,
    title: "Tool call",
    icon: "terminal",
    yes: "Return the result",
    no: "Return as an error",
    text: "Result",
  },
  WAIT_KIND_FOLLOW_UP: {
    ...FOR_THE_CALLER,
    title: "Ready for more",
    icon: "flag",
    yes: "Continue",
    no: "End the session",
    text: "Next goal",
    needsText: true,
  },
};

/** @param {v1.OpenWait} wait */
export function kindOf(wait) {
  return KINDS[wait.kind ?? "WAIT_KIND_UNSPECIFIED"] ?? KINDS.WAIT_KIND_UNSPECIFIED;
}
