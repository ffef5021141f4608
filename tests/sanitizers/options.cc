// The sanitizers' settings are part of each program, because services and tests start programs with
// an environment of their own.

#include <sys/prctl.h>

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

const char* __asan_default_options() { return "log_path=" REPORTS "/report:handle_abort=1"; }

const char* __ubsan_default_options() { return "log_path=" REPORTS "/report:print_stacktrace=1"; }

const char* __tsan_default_options() { return "log_path=" REPORTS "/report:handle_abort=1"; }

// Leaks inside Debian 12's libraries. See docs/hardening.md.
const char* __lsan_default_suppressions() { return "leak:libcares.so\nleak:PQmakeEmptyPGresult\n"; }

const char* __lsan_default_options() { return "print_suppressions=0"; }

// The search for leaks traces the process, which the desktop host forbids.
int __lsan_is_turned_off() { return prctl(PR_GET_DUMPABLE) == 1 ? 0 : 1; }
}
// NOLINTEND(readability-identifier-naming)
