#include <fcntl.h>
#include <sys/file.h>
#include <sys/wait.h>

#include <array>

#include <absl/strings/str_cat.h>
#include <xcb/xcb.h>
#include <xcb/xtest.h>

#include "services/lib/base/unique_fd.h"
#include "tests/integration/desktop_host/host_fixture.h"

namespace steadyhand::testing {
namespace {

namespace fs = std::filesystem;
using XConnection = std::unique_ptr<xcb_connection_t, void (*)(xcb_connection_t*)>;

XConnection Connect(HostClient::Display display) {
  std::string scheme = "MIT-MAGIC-COOKIE-1";
  xcb_auth_info_t auth = {static_cast<int>(scheme.size()), scheme.data(),
                          static_cast<int>(display.cookie.size()), display.cookie.data()};
  return {xcb_connect_to_display_with_auth_info(display.name.c_str(), &auth, nullptr),
          xcb_disconnect};
}

bool HasAtom(const XConnection& x, const std::string& name, bool create = false) {
  xcb_intern_atom_reply_t* reply = xcb_intern_atom_reply(
      x.get(), xcb_intern_atom(x.get(), create ? 0 : 1, name.size(), name.data()), nullptr);
  const bool found = reply != nullptr && reply->atom != XCB_ATOM_NONE;
  std::free(reply);
  return found;
}

enum class Who { kRoot, kOwnUser, kOrdinaryUser };

class DesktopTest : public HostTest, public ::testing::WithParamInterface<Who> {
 protected:
  void SetUp() override {
    if (GetParam() != Who::kOrdinaryUser && geteuid() != 0) GTEST_SKIP() << "needs root";
    if (GetParam() == Who::kOwnUser) options_.user = 61002;
    if (GetParam() == Who::kOrdinaryUser) UseOrdinaryUser();
  }

  // Each of these programs holds the lock, so that none can hide by changing its id.
  void StartEvasivePrograms() {
    Output(R"(exec 9>"$SHARED/lock"; flock 9
      setsid sleep 1001 & nohup sleep 1002 & ( (trap '' TERM HUP; exec setsid sleep 1003) & )
      sleep 1004 & kill -STOP $!
      (while :; do setsid sleep 1005 & sleep 0.05; done) &
      hop='test -e "$SHARED/lock" && setsid -f sh -c "$0" "$0"'; sh -c "$hop" "$hop")");
    ASSERT_FALSE(EvasiveProgramsEnded());
  }
  bool EvasiveProgramsEnded() {
    const UniqueFd lock(open((shared() / "lock").c_str(), O_RDONLY | O_CLOEXEC));
    return flock(lock.get(), LOCK_EX | LOCK_NB) == 0;
  }
  void ExpectNothingLeft() {
    EXPECT_TRUE(Eventually([&] { return Processes().empty() && EvasiveProgramsEnded(); }));
  }
};

void PrintTo(Who who, std::ostream* out) {
  *out << std::array{"Root", "OwnUser", "OrdinaryUser"}.at(static_cast<size_t>(who));
}

INSTANTIATE_TEST_SUITE_P(As, DesktopTest,
                         ::testing::Values(Who::kRoot, Who::kOwnUser, Who::kOrdinaryUser),
                         ::testing::PrintToStringParamName());

TEST_P(DesktopTest, ASecondSessionFindsNoProcessOrXStateOfTheFirst) {
  Start();
  const size_t at_first = Processes().size();
  const XConnection first = Connect(display_);
  ASSERT_TRUE(HasAtom(first, "LEFT_BEHIND", /*create=*/true));
  Output("export secret=1");
  StartEvasivePrograms();

  const HostClient::Display second = Must(host_->Reset({}));

  EXPECT_TRUE(EvasiveProgramsEnded());
  EXPECT_TRUE(Eventually([&] { return Processes().size() <= at_first; }));
  EXPECT_EQ(Output("echo $secret"), "\n");
  EXPECT_FALSE(HasAtom(first, "PRIMARY"));
  EXPECT_TRUE(HasAtom(Connect(second), "PRIMARY"));
  EXPECT_FALSE(HasAtom(Connect(second), "LEFT_BEHIND"));
  EXPECT_FALSE(HasAtom(Connect({second.name, display_.cookie}), "PRIMARY"));
}

TEST_P(DesktopTest, ASecondSessionFindsTheTemplateAndNoFileOfTheFirst) {
  options_.dir = shared() / "dir";
  options_.home_template = temp_.path() / "template";
  options_.wipe = {temp_.path() / "extra"};
  fs::create_directories(options_.home_template / "notes");
  Must(WriteFile(options_.home_template / "notes/start", "fresh\n", 0444));
  fs::create_directory(options_.wipe[0]);
  fs::permissions(options_.wipe[0], fs::perms::all);
  options_.environment.push_back("EXTRA=" + options_.wipe[0].string());
  Start();
  EXPECT_EQ(Output("echo $HOME"), (options_.dir / "desktop-home\n").string());
  Output(R"(set -eu; echo used >notes/start; mkdir "$SHARED/kept"; touch "$SHARED/kept/file"
    for folder in ~ $TMPDIR $XDG_RUNTIME_DIR $EXTRA; do
      cd $folder; touch .left; mkfifo left-pipe; ln -s "$SHARED/kept" left-link
      mkdir -p left/$(printf 'd/%.0s' {1..300}); chmod 0 left/d left
    done
    mv $TMPDIR $TMPDIR-left; ln -s "$SHARED/kept" $TMPDIR; chmod 0 ~)");

  Must(host_->Reset({}));

  EXPECT_EQ(Output("find ~ ${TMPDIR%/*} -name '*left*'; ls -A $EXTRA; cat notes/*"), "fresh\n");
  EXPECT_TRUE(fs::exists(shared() / "kept/file"));
  const std::string scratch = Output("printf ${TMPDIR%/*}");
  host_.reset();
  EXPECT_FALSE(fs::exists(scratch));
  EXPECT_TRUE(fs::is_empty(options_.dir));
}

TEST_P(DesktopTest, ResetRemovesTheSharedMemoryOfTheProgramsThatItEnds) {
  Start();
  Output(R"(perl -e '$| = 1; print shmget(0, 4096, 0600) + 0, "\n"; sleep' >id &
    until [ -s id ]; do sleep 0.01; done)");
  const std::string count = absl::StrCat("awk '$2 == ", std::stoi(Output("cat id")),
                                         " && $4 == 4096' /proc/sysvipc/shm | wc -l");
  EXPECT_EQ(Output(count), "1\n");
  Must(host_->Reset({}));
  EXPECT_EQ(Output(count), "0\n");
}

TEST_P(DesktopTest, OrphansAreReaped) {
  Start();
  const std::string count = "grep -ls \"^PPid:.$PPID$\" /proc/[0-9]*/status | wc -l";
  const int before = std::stoi(Output(count + "; :"));
  Output("for i in {1..100}; do (sleep 0.01 &); done");
  EXPECT_TRUE(Eventually([&] { return std::stoi(Output(count + "; :")) <= before; }));
}

TEST_P(DesktopTest, KillingTheClientLeavesNothing) {
  const pid_t client = fork();
  if (client == 0) {
    try {
      Start();
      StartEvasivePrograms();
      Bash("printf ${TMPDIR%/*} >$SHARED/scratch; sleep 1006");
    } catch (const std::exception& error) {
      std::cerr << error.what() << "\n";
    }
    _exit(1);
  }
  EXPECT_TRUE(Eventually([&] { return !Processes("1006").empty(); }));
  kill(client, SIGKILL);
  waitpid(client, nullptr, 0);
  ExpectNothingLeft();
  EXPECT_FALSE(fs::exists(Must(ReadFile(shared() / "scratch")) + "/home"));
}

TEST_P(DesktopTest, KillingEitherHalfOfTheHostLeavesNothingAndResetStartsAnother) {
  Start();
  for (const auto& [half, signal] : {std::pair{0, SIGKILL}, {1, SIGKILL}, {0, SIGTERM}}) {
    StartEvasivePrograms();
    const std::string scratch = Output("printf ${TMPDIR%/*}");
    EXPECT_TRUE(host_->Alive());
    kill(Processes("--channel-fd").at(half), signal);
    ExpectNothingLeft();
    EXPECT_FALSE(host_->Alive());
    EXPECT_THAT(host_->Perform(ShellAction("true"), {}),
                IsError(absl::StatusCode::kUnavailable, "gone"));
    EXPECT_FALSE(fs::exists(scratch + "/home"));
    // A server that has given up root cannot remove the emptied folder itself.
    rmdir(scratch.c_str());
    Must(host_->Reset({}));
  }
}

TEST_F(HostTest, ADesktopsOwnUserHasPrivateTemporaryFoldersAndSeesWhatIsShared) {
  if (geteuid() != 0) GTEST_SKIP() << "needs root";
  const fs::path closed = temp_.path() / "closed";
  fs::create_directories(closed / "programs");
  Must(WriteFile(closed / "programs/hello", "#!/bin/sh\necho hello\n", 0755));
  fs::permissions(closed, fs::perms::owner_all);
  options_.user = 61002;
  options_.dir = closed / "dir";
  options_.share.push_back(closed / "programs");
  Start();
  EXPECT_EQ(Output("touch ~/file $SHARED/kept; id -u; id -G"), "61002\n61002\n");
  if (Output("echo $PPID") != "1\n") GTEST_SKIP() << "namespaces are not permitted";
  EXPECT_EQ(Output("id -un; id -gn; [ ~desktop = ~ ] && echo home"), "desktop\ndesktop\nhome\n");
  EXPECT_THAT(Must(ReadFile("/etc/passwd")), ::testing::Not(::testing::HasSubstr(":61002:")));
  const std::string files = absl::StrCat("{/tmp,/var/tmp,/dev/shm}/", mark_);
  Output("kill 1; touch " + files);
  EXPECT_FALSE(fs::exists("/tmp/" + mark_));
  Must(host_->Reset({}));
  EXPECT_EQ(Output("ls " + files + " 2>/dev/null; ls $SHARED"), "kept\n");
  EXPECT_EQ(Output(closed / "programs/hello"), "hello\n");
}

TEST_F(HostTest, TheShortcutsAndThePanelOpenATerminalAndABrowser) {
  Must(WriteFile(shared() / "chromium", "#!/bin/sh\necho \"$@\" >$SHARED/flags\n", 0755));
  options_.environment.push_back("PATH=" + shared().string() + ":/usr/bin:/bin");
  Start();
  const XConnection x = Connect(display_);
  const auto send = [&](uint8_t type, uint8_t detail, int16_t left = 0, int16_t top = 0) {
    xcb_test_fake_input(x.get(), type, detail, XCB_CURRENT_TIME, XCB_NONE, left, top, 0);
    xcb_flush(x.get());
  };
  constexpr uint8_t kCtrl = 37, kAlt = 64, kT = 28, kB = 56;
  // XTest's first event announces a new keymap, and openbox drops its shortcuts while it reloads.
  xcb_grab_server(x.get());
  for (const uint8_t letter : {kT, kB}) {
    for (const uint8_t key : {kCtrl, kAlt, letter}) send(XCB_KEY_PRESS, key);
    for (const uint8_t key : {letter, kAlt, kCtrl}) send(XCB_KEY_RELEASE, key);
  }
  xcb_ungrab_server(x.get());
  xcb_flush(x.get());
  EXPECT_TRUE(Eventually([&] { return Processes("xterm").size() == 1; }));
  ASSERT_TRUE(Eventually([&] { return !ReadFile(shared() / "flags").value_or("").empty(); }));
  const std::string flags = Must(ReadFile(shared() / "flags"));
  EXPECT_THAT(flags, HasSubstr("--no-first-run"));
  EXPECT_EQ(flags.find("--no-sandbox") != std::string::npos, geteuid() == 0);

  if (Processes("tint2").empty()) GTEST_SKIP() << "tint2 is not installed";
  send(XCB_MOTION_NOTIFY, 0, 30, 784);
  send(XCB_BUTTON_PRESS, 1);
  send(XCB_BUTTON_RELEASE, 1);
  EXPECT_TRUE(Eventually([&] { return Processes("xterm").size() == 2; }));
}

}  // namespace
}  // namespace steadyhand::testing
