#include <array>
#include <future>

#include "tests/integration/recorder/fixture.h"

namespace steadyhand::testing {
namespace {

class StandbyTest : public RecorderTest {
 protected:
  void NameStandby(const std::string& name) {
    Must(Connect()->RunScript("ALTER SYSTEM SET synchronous_standby_names = '" + name + "'"));
    Value("SELECT pg_reload_conf() AS value");
    ASSERT_TRUE(Eventually([&] {
      return Value("SELECT current_setting('synchronous_standby_names') AS value") == name;
    }));
    // The checkpointer is who tells the other processes.
    Must(Connect()->RunScript("CHECKPOINT"));
  }
};

TEST_F(StandbyTest, ARepeatIsAnsweredOnlyOnceTheStandbyHasTheFirst) {
  const wire::SubmitRequest creation = Creation("a");
  Must(recorder_.Call(&Journal::Submit, creation));
  Claim();
  wire::AppendTogetherRequest together;
  const wire::AppendRequest& append = *together.add_appends() = Next("a", {kLeased, kStep});
  Must(Send(append));

  NameStandby("absent");
  const auto repeat = [&](auto method, const auto& request) {
    return std::async(std::launch::async,
                      [this, method, request] { return recorder_.Call(method, request).status(); });
  };
  std::array repeats = {repeat(&Journal::Submit, creation), repeat(&Journal::Append, append),
                        repeat(&Journal::AppendTogether, together)};
  EXPECT_TRUE(Eventually([&] {
    return Value(
               "SELECT count(*) AS value FROM pg_stat_activity WHERE wait_event = 'SyncRep' "
               "AND query LIKE '%emit_message%'") == "3";
  }));
  NameStandby("");
  for (auto& answer : repeats) Must(answer.get());
}

}  // namespace
}  // namespace steadyhand::testing
