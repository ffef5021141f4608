#pragma once

// The examples at the end of each command's help.
namespace steadyhand::cli::help {

inline constexpr char kMain[] = R"(Examples:
  steadyhand demo                          a sample task; needs no model key
  steadyhand run --local "Open a terminal and show the date"
  steadyhand up --dir stack                a stack that stays up; then, in another terminal:
  steadyhand run --dir stack -f invoice.yaml
  steadyhand open --dir stack --app xterm  a desktop to drive yourself, with `act`

Commands find the services by --dir, or else by STEADYHAND_PLANNER and STEADYHAND_RECORDER, with
the key in STEADYHAND_API_KEY and, for TLS, the path of a CA file in STEADYHAND_CA.
A local stack's planner reads ANTHROPIC_API_KEY, or another provider's variables (docs/models.md).

Exit codes: 0 succeeded, 1 failed or cancelled, 2 bad usage or input, 3 service unreachable,
4 an action was refused, 5 it is in doubt.)";

inline constexpr char kUp[] = R"(Examples:
  steadyhand up --dir stack --executors 4 --screen 1920x1080
  set -a; . stack/env; set +a              in another terminal, once it is ready)";

inline constexpr char kRun[] = R"(Examples:
  steadyhand run --local "Open a terminal and show the date"
  steadyhand run --tools computer,shell --max-steps 20 "Find the largest file in /usr/share"
  steadyhand run --tools browser --base-url https://erp.example.com "Refund order 1042"
  steadyhand run -f invoice.yaml --label batch=march --request-id invoice-1042 --json
  steadyhand run --input in.csv=@march.csv --output out.csv --save-outputs . "Sum up in.csv"
  steadyhand run --routine invoice --value number=INV-2042 --value amount=17.00

Flags override the file, and both a routine's own spec. Ctrl-C cancels the session.
Exit codes: 0 succeeded, 1 failed or cancelled, 2 bad usage or input, 3 service unreachable.)";

inline constexpr char kBatch[] = R"(Examples:
  steadyhand batch invoices.csv --name march --key number -f invoice.yaml --dry-run
  steadyhand batch vendors.csv --name addresses "Set the address of {{vendor}} to {{address}}"
  steadyhand batch invoices.jsonl --name april --key number --routine invoice --parallel 8

{{COLUMN}} stands for the row's value. Under one --name, no row is submitted twice: run the same
command again to go on after Ctrl-C, to submit added rows, or to get the results again.
Exit codes: 0 all rows are done, 1 not all succeeded, 2 bad usage or input, 3 interrupted or service
unreachable, 5 a row is in doubt.)";

inline constexpr char kRoutine[] = R"(Examples:
  steadyhand routine save invoice sessions/ID --param number=INV-2041 --param amount=528.49
  steadyhand run --routine invoice --value number=INV-2042 --value amount=17.00
  steadyhand routine show invoice@1

A run calls no model while the screen is as it was. At the first doubt, the model takes over.)";

inline constexpr char kSaveRoutine[] = R"(Examples:
  steadyhand routine save invoice sessions/ID --param number=INV-2041 --constant 4711 --no-verify
  steadyhand routine save invoice sessions/ID --ignore 500,40,110x20@Ledger

Each text that the model typed must be a parameter, a constant, a secret or a part of the task.
A run of a routine brings that one's parameters, constants and ignored areas along.)";

inline constexpr char kOpen[] = R"(Examples:
  session=$(steadyhand open --app xterm --tools computer,shell)       then `act`
  session=$(steadyhand open --base-url https://erp.example.com)       then `act ID browser`
  session=$(steadyhand open --predict)                                then `predict`

It prints the session's name. `act --done` or `cancel` ends the session, and so does idling.)";

inline constexpr char kAct[] =
    R"(Actions run in order, up to the first that is not done. On the desktop, a TARGET is X,Y in the
screen's pixels, text=WORDS, or cell=B3 of the last grid. 2:text=WORDS is the second match.
  click TARGET              also double-click, triple-click, right-click and middle-click
  move TARGET
  drag TARGET TARGET
  scroll TARGET down N      or up, left, right
  ctrl+shift+click TARGET   keys to hold, also for drag and scroll
  key ctrl+s
  type TEXT
  wait 2s
  screenshot
  zoom X,Y WxH
  observe [words] [grid 4x6]      windows; the words on the screen; 4 rows and 6 columns of cells
  preview ACTIONS           where all the actions after it would land; sends nothing
  clipboard, set-clipboard TEXT
  paste [with KEYS], paste-text TEXT [with KEYS]
  launch COMMAND            waits for its window
  shell COMMAND             needs `open --tools computer,shell`
  '{key_down: {keys: alt}}' any Action, in YAML or JSON

After the word `browser`, and up to `desktop`, actions are for the page. A TARGET is then CSS,
text=WORDS, role=button[name=Save], ref_7, or X,Y in the viewport. There is click to zoom, and:
  goto URL                  or a path; also back, forward, reload and entry
  fill TARGET VALUE, clear TARGET, scroll-to TARGET, full-screenshot
  text, html, tree, interactive   read the page; each takes [in TARGET] [from OFFSET]
  find WORDS                elements with their refs
  tabs, new-tab, switch-tab TAB, close-tab TAB
  accept, dismiss, answer TEXT    for a dialog
  upload TARGET PATH, script SOURCE, console, network       need `open --browser-allow`

Examples:
  steadyhand act ID --screenshot before.png
  steadyhand act ID --seen before.png click 640,400 type "Acme Ltd" key Return --screenshot after.png
  steadyhand act ID click text=File click 'text=Save As' observe words
  steadyhand act ID browser goto /orders fill '#search' 1042 key Return click text=Refund text
  steadyhand act ID --request-id save-1042 -- type --force        -- lets a text start with -
  steadyhand act ID key ctrl+s --done --check-file total.txt=42

Exit codes: 0 all done, 1 the goal is not reached or the session failed, 2 bad usage or input and
3 service unreachable (nothing was sent), 4 an action was refused (those before it were done),
5 in doubt: look before you send it again.)";

inline constexpr char kScreenshot[] = R"(Example:
  steadyhand screenshot sessions/ID now.png

The session is not disturbed. For one that has ended, this is its last recorded screenshot.)";

inline constexpr char kPredict[] = R"(Examples:
  steadyhand predict ID screen.png "Save the invoice" --last-goal --json
  steadyhand predict ID screen.png --json                  after carrying the actions out
  steadyhand predict ID screen.png --failed 2 --failure "the window has gone"
  steadyhand predict ID screen.png "The invoice is saved" --verify-only

Exit codes: 0 continue or done, 1 fail, or for --verify-only it does not hold, 2 bad usage or input,
3 service unreachable, 5 no answer: repeat it with the request id.)";

inline constexpr char kControls[] = R"(Examples:
  steadyhand controls take sessions/ID
  steadyhand screenshot sessions/ID now.png
  steadyhand controls input sessions/ID click 640,400 type 493012 key Return
  steadyhand controls return sessions/ID --note "I have entered the code"

These need the role approve. The actions and exit codes are those of `act`, for pointer and keys
only. Typed text is masked in the record; give a password by -f, where other users cannot see it.)";

inline constexpr char kMcp[] = R"(Examples, as the command of an MCP client:
  steadyhand mcp                           the deployment that the environment names
  steadyhand mcp --local --app xterm       a stack of its own, started on the first call
  steadyhand mcp --only desktop -f policy.yaml

The spec and its flags hold for every session that the client gets. No tool approves anything.)";

inline constexpr char kPools[] = R"(Example:
  steadyhand pools --json)";

inline constexpr char kSessions[] = R"(Examples:
  steadyhand sessions --local
  steadyhand sessions --state waiting      those that need somebody
  steadyhand sessions --creator invoice-robot --words "acme invoice" --json
  steadyhand sessions --label batch=march --since 2026-03-01 --until 2026-03-31 --csv)";

inline constexpr char kTotals[] = R"(Examples:
  steadyhand totals --by day --since 7d
  steadyhand totals --by label:customer --csv

Totals are kept by whole days in UTC, and for one label at a time.)";

inline constexpr char kFailures[] = R"(Examples:
  steadyhand failures --since 7d --unretried
  steadyhand sessions --failure gave_up --failed-goal "Enter invoice #"     one group's sessions)";

inline constexpr char kResolve[] = R"(Needs the role approve. Examples:
  steadyhand resolve sessions/ID --posted --note "voucher 4711"
  steadyhand resolve --label batch=march --not-posted --dry-run)";

inline constexpr char kRetry[] = R"(Examples:
  steadyhand retry sessions/ID --max-steps 200 --secret password=@password.txt
  steadyhand retry --failure model_unavailable --since 1d --set-label try=2 --yes

A filter picks those with no retry yet, and without --state only failed ones.
Exit code 1: at least one was refused, such as a session in doubt.)";

inline constexpr char kRetention[] = R"(Setting it needs the role admin. Example:
  steadyhand retention --images 30d --events 365d

The times count from a session's end, and also hold for past sessions. One that is left out stays.)";

inline constexpr char kHold[] = R"(Needs the role admin. Examples:
  steadyhand hold sessions/ID --reason "case 2026-114"
  steadyhand hold --all --release)";

inline constexpr char kDelete[] = R"(Needs the role admin. Example:
  steadyhand delete sessions/ID --reason "erasure request 88"

It is refused while the session runs, is in doubt, or is under a legal hold.)";

inline constexpr char kHistory[] = R"(Examples:
  steadyhand history sessions/ID --screenshots shots
  steadyhand history sessions/ID --kind batch_refused,wait_ended --csv
  steadyhand history --local --dir stack ID     after `up --dir stack` has stopped)";

inline constexpr char kExchange[] = R"(Needs the role audit. Example:
  steadyhand exchange sessions/ID --step 3 --output step3)";

inline constexpr char kWatch[] =
    "Ctrl-C stops watching and leaves the session running. The exit code is that of `run`.";

inline constexpr char kRespond[] = R"(Examples:
  steadyhand respond sessions/ID 14 --yes
  steadyhand respond sessions/ID 14 --no --text "wrong vendor"
  steadyhand respond sessions/ID 31 --goal "Now print it")";

inline constexpr char kCancel[] = R"(Examples:
  steadyhand cancel sessions/ID
  steadyhand cancel --label batch=march --reason "wrong input file")";

inline constexpr char kPause[] = R"(Examples:
  steadyhand pause                         hold every queued session
  steadyhand pause --label app=ledger --after-failures 3

Sessions that are running finish.)";

inline constexpr char kResume[] = R"(Example:
  steadyhand resume --label app=ledger     the same --pool and --label that `pause` got)";

inline constexpr char kRequest[] = R"(Example:
  steadyhand request invoice-1042          exit code 2: that request has had no effect)";

inline constexpr char kKeys[] = R"(Examples:
  steadyhand keys create --tenant billing --owner invoice-robot --roles run,read > robot.key
  steadyhand keys list
  steadyhand keys revoke keys/ID

These need the role admin. An admin of the tenant "default" manages every tenant's keys.)";

inline constexpr char kDoctor[] = R"(Examples:
  steadyhand doctor                        the services that the environment names, if it does
  steadyhand doctor --dir stack
  steadyhand doctor --local

It changes nothing. Exit codes: 0 no problem, 1 at least one.)";

}  // namespace steadyhand::cli::help
