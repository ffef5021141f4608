#include "services/lib/process/port.h"
#include "tests/integration/contract/executor/vnc_executor.h"
#include "tests/integration/contract/suite/contract.h"
#include "tests/vm/qemu_stage.h"

namespace steadyhand::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

INSTANTIATE_TEST_SUITE_P(, DesktopContract,
                         ::testing::Values(Backend{"Qemu", MakeStage<QemuStage>}),
                         ::testing::PrintToStringParamName());

TEST(QemuTest, AnExecutorRevertsTheSnapshotBetweenSessions) {
  QemuStage stage;
  VncExecutor executor(stage, {"--reset-command", stage.RevertCommand()});
  executor.BeginSession();
  const std::string clean = executor.Screenshot();
  stage.Paint({100, 100, 200, 200}, 0xC02010);
  EXPECT_NE(executor.Screenshot(), clean);
  EXPECT_EQ(executor.Perform("type_text { text: 'One ' }").outcome(), v1::OUTCOME_DONE);
  // QEMU goes on showing this light after the revert.
  EXPECT_EQ(executor.Perform("press_keys { keys: 'capslock' }").outcome(), v1::OUTCOME_DONE);
  const v1::ActionResult sideways =
      executor.Perform("scroll { target { point { x: 5 y: 5 } } down: 1 right: 1 }");
  EXPECT_EQ(sideways.outcome(), v1::OUTCOME_REFUSED);
  EXPECT_THAT(sideways.message(), HasSubstr("cannot scroll sideways"));
  executor.EndSession();

  executor.BeginSession();
  EXPECT_EQ(executor.Screenshot(), clean);
  EXPECT_EQ(executor.Perform("type_text { text: 'Two' }").outcome(), v1::OUTCOME_DONE);
  EXPECT_EQ(executor.Perform("click { target { point { x: 30 y: 40 } } }").outcome(),
            v1::OUTCOME_DONE);
  EXPECT_EQ(stage.AwaitText("One Two"), Quote("One Two"));
  EXPECT_THAT(stage.AwaitLines("button-down", 1), ElementsAre("button-down 1 30 40 -"));
}

TEST(QemuTest, RefusesAClientWithoutItsCertificate) {
  QemuStage stage;
  stage.options.certificate_file.clear();
  EXPECT_FALSE(stage.TryToConnect().ok());
}

TEST(QemuTest, RefusesThePointerOfAMachineWithoutATablet) {
  const int port = Must(process::FreePort());
  const process::Child bare =
      Must(process::Child::Start({{"qemu-system-x86_64", "-S", "-nodefaults", "-vga", "std", "-vnc",
                                   absl::StrCat("127.0.0.1:", port - 5900)}}));
  const std::unique_ptr<executor::Desktop> desktop =
      Must(executor::ConnectToVnc({.address = absl::StrCat("127.0.0.1:", port)},
                                  std::make_shared<std::set<keys::Keysym>>(), kStagePatience, {}));
  EXPECT_THAT(desktop->Move({1, 1}), IsError(absl::StatusCode::kFailedPrecondition, "no tablet"));
  Must(desktop->Type(U"a", {}).status);
}

}  // namespace
}  // namespace steadyhand::testing
