#pragma once

// The examples at the end of each command's help.
namespace steadyhand::cli::help {

inline constexpr char kMain[] = R"(Examples:
  steadyhand demo                          a sample task; needs no model key
  steadyhand run --local "Open a terminal and show the date"
  steadyhand up --dir stack                a stack that stays up; then, in another terminal:
  steadyhand run --dir stack -f invoice.yaml

Commands find the services by --dir, or else by STEADYHAND_PLANNER and STEADYHAND_RECORDER, with
the key in STEADYHAND_API_KEY and, for TLS, the path of a CA file in STEADYHAND_CA.
A local stack's planner reads ANTHROPIC_API_KEY and ANTHROPIC_BASE_URL.

Exit codes: 0 succeeded, 1 failed or cancelled, 2 bad usage or input, 3 service unreachable.)";

inline constexpr char kUp[] = R"(Examples:
  steadyhand up --dir stack --executors 4 --screen 1920x1080
  set -a; . stack/env; set +a              in another terminal, once it is ready)";

inline constexpr char kRun[] = R"(Examples:
  steadyhand run --local "Open a terminal and show the date"
  steadyhand run --tools computer,shell --max-steps 20 "Find the largest file in /usr/share"
  steadyhand run -f invoice.yaml --label batch=march --request-id invoice-1042 --json
  steadyhand run --input in.csv=@march.csv --output out.csv --save-outputs . "Sum up in.csv"

Flags override the file. Ctrl-C cancels the session.
Exit codes: 0 succeeded, 1 failed or cancelled, 2 bad usage or input, 3 service unreachable.)";

inline constexpr char kSessions[] = R"(Examples:
  steadyhand sessions --local
  steadyhand sessions --label batch=march --json)";

inline constexpr char kHistory[] = R"(Examples:
  steadyhand history sessions/ID --screenshots shots
  steadyhand history --local --dir stack ID     after `up --dir stack` has stopped)";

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
