#include "services/local/postgres/postgres.h"

#include <fcntl.h>
#include <pwd.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include <cerrno>
#include <string_view>
#include <utility>

#include <absl/cleanup/cleanup.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>

#include "services/lib/base/crypto.h"
#include "services/lib/base/files.h"
#include "services/lib/base/status.h"
#include "services/lib/base/text.h"
#include "services/lib/base/wait.h"
#include "services/lib/process/port.h"
#include "services/local/postgres/programs.h"

namespace steadyhand::local {
namespace {

namespace fs = std::filesystem;

// The programs work in their home through this inherited descriptor, which needs no permission on
// the folders above it.
constexpr int kHomeDescriptor = 3;

// Every process of a server inherits descriptor 4, so the lock is free only when the last has gone.
// A pid file that is there by then is stale, even if another program now has its number.
constexpr char kLockHome[] = R"(exec 4</proc/self/fd/3/.
flock -w 20 4 || { echo 'another PostgreSQL is using this folder' >&2; exit 1; }
)";
constexpr char kServe[] = R"(rm -f /proc/self/fd/3/data/postmaster.pid
exec "$@" -D /proc/self/fd/3/data)";
// The data gets its name only when it is whole.
constexpr char kInitialize[] = R"(home=/proc/self/fd/3
[ -d $home/data ] && exit
rm -rf $home/draft && "$@" --pwfile=$home/password -D $home/draft && mv $home/draft $home/data)";

absl::StatusOr<process::User> UnprivilegedUser() {
  for (const char* name : {"postgres", "nobody"}) {
    if (const passwd* entry = getpwnam(name)) return process::User{entry->pw_uid, entry->pw_gid};
  }
  return absl::FailedPreconditionError(
      "PostgreSQL refuses to run as root, and there is no user \"postgres\" or \"nobody\"");
}

// Whom root runs the server as. Data that belongs to an ordinary user stays theirs.
absl::StatusOr<process::User> AssignOwner(int home) {
  struct stat info = {};
  if (fstat(home, &info) == 0 && info.st_uid != 0) return process::User{info.st_uid, info.st_gid};
  ASSIGN_OR_RETURN(const process::User user, UnprivilegedUser());
  if (fchown(home, user.uid, user.gid) != 0) {
    return absl::ErrnoToStatus(errno, "cannot give PostgreSQL's folder to its user");
  }
  return user;
}

// Nothing if the data has yet to be made.
absl::StatusOr<std::optional<int>> VersionOfData(const fs::path& home) {
  if (access((home / "data").c_str(), F_OK) != 0) return std::nullopt;
  const fs::path file = home / "data" / "PG_VERSION";
  ASSIGN_OR_RETURN(const std::string text, ReadFile(file));
  int version = 0;
  if (!absl::SimpleAtoi(text, &version)) return absl::DataLossError(file.string() + " is damaged");
  return version;
}

absl::Status CreatePassword(const fs::path& file) {
  RETURN_IF_ERROR(WriteFile(file, RandomHex(24), 0600));
  const UniqueFd written(open(file.c_str(), O_RDONLY | O_CLOEXEC));
  if (fsync(written.get()) != 0) return absl::ErrnoToStatus(errno, "cannot sync " + file.string());
  return absl::OkStatus();
}

// A server that is ready answers a startup message by asking for a password.
bool AsksForPassword(int port, absl::Duration timeout) {
  using std::string_view_literals::operator""sv;
  // The length, protocol 3.0, and the parameters.
  constexpr std::string_view kStartup = "\0\0\0\x19\0\3\0\0user\0steadyhand\0\0"sv;
  const UniqueFd server(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  const timeval connect_timeout = {.tv_sec = 1};
  setsockopt(server.get(), SOL_SOCKET, SO_SNDTIMEO, &connect_timeout, sizeof connect_timeout);
  const sockaddr_in address = process::LoopbackAddress(port);
  char answer = 0;
  return connect(server.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0 &&
         send(server.get(), kStartup.data(), kStartup.size(), MSG_NOSIGNAL) > 0 &&
         process::AwaitReadable(server.get(), timeout) && read(server.get(), &answer, 1) == 1 &&
         answer == 'R';
}

}  // namespace

absl::StatusOr<Postgres> Postgres::Prepare(const Options& options) {
  Postgres postgres;
  postgres.fsync_ = options.fsync;
  const fs::path home = options.folder / "server";
  std::error_code error;
  fs::create_directories(options.folder, error);
  if (error || (mkdir(home.c_str(), 0700) != 0 && errno != EEXIST)) {
    return absl::ErrnoToStatus(error ? error.value() : errno, "cannot create " + home.string());
  }
  postgres.home_.Reset(open(home.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!postgres.home_.valid()) return absl::ErrnoToStatus(errno, "cannot open " + home.string());
  if (geteuid() == 0) {
    ASSIGN_OR_RETURN(postgres.user_, AssignOwner(postgres.home_.get()));
  }

  ASSIGN_OR_RETURN(const std::optional<int> version, VersionOfData(home));
  ASSIGN_OR_RETURN(postgres.programs_, FindPostgresPrograms(version));
  const fs::path password_file = options.folder / "password";
  if (!version) RETURN_IF_ERROR(CreatePassword(password_file));
  ASSIGN_OR_RETURN(postgres.password_, ReadFile(password_file));
  if (!version) RETURN_IF_ERROR(postgres.Initialize(home));
  return postgres;
}

absl::Status Postgres::Initialize(const fs::path& home) const {
  const fs::path password_copy = home / "password";
  RETURN_IF_ERROR(WriteFile(password_copy, password_, 0600));
  const absl::Cleanup remove_copy = [&] { unlink(password_copy.c_str()); };
  if (user_ && lchown(password_copy.c_str(), user_->uid, user_->gid) != 0) {
    return absl::ErrnoToStatus(errno, "cannot hand over " + password_copy.string());
  }
  process::Command command =
      AsOwner({"/bin/sh", "-c", absl::StrCat(kLockHome, kInitialize), "initdb", Program("initdb"),
               "--username=steadyhand", "--auth=scram-sha-256", "--encoding=UTF8", "--no-locale"});
  if (!fsync_) command.arguments.emplace_back("--no-sync");
  ASSIGN_OR_RETURN(const process::Finished run, process::Run(command, absl::Minutes(3)));
  if (run.status == 0) return absl::OkStatus();
  return absl::InternalError(absl::StrCat("cannot create a database in ", home.string(), ": ",
                                          Abbreviate(run.output, 4000)));
}

process::Command Postgres::ServerCommand(int port) const {
  process::Command command =
      AsOwner({"/bin/sh", "-c", absl::StrCat(kLockHome, kServe), "postgres", Program("postgres"),
               absl::StrCat("--port=", port), "--listen_addresses=127.0.0.1",
               "--unix_socket_directories=", fsync_ ? "--fsync=on" : "--fsync=off",
               // In the data folder, so that a killed server leaves nothing in /dev/shm.
               "--dynamic_shared_memory_type=mmap"});
  // A statement copies a screenshot several times. This way the copies reuse their pages.
  command.environment["MALLOC_MMAP_THRESHOLD_"] = absl::StrCat(4 << 20);
  command.environment["MALLOC_TRIM_THRESHOLD_"] = absl::StrCat(8 << 20);
  // As prompt as SIGKILL, and it takes the server's other processes along.
  command.parent_death_signal = SIGQUIT;
  return command;
}

std::string Postgres::Url(int port) const {
  return absl::StrCat("postgresql://steadyhand:", password_, "@127.0.0.1:", port,
                      "/postgres?sslmode=disable");
}

process::Command Postgres::AsOwner(std::vector<std::string> arguments) const {
  return {.arguments = std::move(arguments),
          .environment = {{"PATH", "/usr/bin:/bin"}, {"LC_ALL", "C"}, {"TZ", "UTC"}},
          .directory = "/",
          .descriptors = {{kHomeDescriptor, home_.get()}},
          .user = user_};
}

absl::Status AwaitPostgres(int port, absl::Duration timeout) {
  const absl::Time deadline = SteadyNow() + timeout;
  while (!AsksForPassword(port, deadline - SteadyNow())) {
    if (SteadyNow() >= deadline) {
      return absl::DeadlineExceededError(absl::StrCat(
          "PostgreSQL on port ", port, " was not ready after ", absl::FormatDuration(timeout)));
    }
    Pause(absl::Milliseconds(10), {});
  }
  return absl::OkStatus();
}

}  // namespace steadyhand::local
