// What the record gives back after every process that wrote it has gone.

#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>
#include <google/protobuf/util/json_util.h>

#include "services/lib/base/crypto.h"
#include "services/lib/base/files.h"
#include "steadyhand/v1/recorder.pb.h"
#include "tests/integration/stack/deployment.h"
#include "tests/support/paths.h"

namespace steadyhand::testing {
namespace {

std::string OutputOf(std::vector<std::string> command) {
  const process::Finished finished =
      Must(process::Run({.arguments = std::move(command)}, absl::Minutes(1)));
  EXPECT_EQ(finished.status, 0) << finished.output;
  return finished.output;
}

template <typename Message>
Message FromJson(const std::string& json) {
  Message message;
  EXPECT_TRUE(google::protobuf::util::JsonStringToMessage(json, &message).ok()) << json;
  return message;
}

std::vector<v1::Event> EventsOfJsonLines(const std::string& lines) {
  std::vector<v1::Event> events;
  for (const absl::string_view line : absl::StrSplit(lines, '\n', absl::SkipEmpty())) {
    events.push_back(FromJson<v1::Event>(std::string(line)));
  }
  return events;
}

template <typename Events>
std::vector<std::string> AsText(const Events& events) {
  std::vector<std::string> texts;
  texts.reserve(events.size());
  for (const v1::Event& event : events) texts.push_back(event.DebugString());
  return texts;
}

std::vector<v1::BlobRef> BlobsNamedIn(const v1::Event& event) {
  std::vector<v1::BlobRef> blobs;
  if (event.has_model_replied()) {
    blobs = {event.model_replied().raw(), event.model_replied().content()};
  }
  for (const v1::ActionResult& result : event.batch_finished().results()) {
    if (result.has_frame()) blobs.push_back(result.frame().image());
  }
  return blobs;
}

class RestartTest : public ::testing::Test {
 protected:
  RestartTest() { product_.Restart(); }

  Deployment product_{
      {.script = "conversations: [{turns: [{calls: [screenshot]}, {text: Seen.}]}]"}};
  const v1::Session session_ = product_.Run(Deployment::Spec("Look"));
  const std::vector<v1::Event> events_ = product_.History(session_.name());
};

TEST_F(RestartTest, TheCommandLineReturnsTheSession) {
  ASSERT_THAT(session_, Succeeded());
  const std::string lines = OutputOf(
      {ProgramPath("steadyhand"), "history", session_.name(), "--json", "--dir", product_.dir()});
  EXPECT_EQ(AsText(EventsOfJsonLines(lines)), AsText(events_));
}

TEST_F(RestartTest, GrpcurlReturnsTheSessionThroughReflection) {
  ASSERT_THAT(session_, Succeeded());
  const auto page = FromJson<v1::ListEventsResponse>(
      OutputOf({"grpcurl", "-plaintext", "-H",
                "authorization: Bearer " + product_.stack().endpoints().api_key, "-d",
                absl::StrCat(R"({"session":")", session_.name(), R"("})"),
                product_.stack().endpoints().recorder, "steadyhand.v1.Recorder/ListEvents"}));
  EXPECT_EQ(AsText(page.events()), AsText(events_));
}

TEST(StoredFormatTest, WhatEachEarlierVersionStoredOpensWhole) {
  Deployment product({});
  int formats = 0;
  for (const auto& entry : std::filesystem::directory_iterator(SourcePath("tests/fixtures"))) {
    if (!entry.is_directory()) continue;
    ++formats;
    SCOPED_TRACE(entry.path());
    product.Restore(entry.path() / "database.sql");

    const auto session = FromJson<v1::Session>(Must(ReadFile(entry.path() / "session.json")));
    const std::vector<v1::Event> events = product.History(session.name());
    EXPECT_EQ(product.Get(session.name()).DebugString(), session.DebugString());
    EXPECT_EQ(AsText(events),
              AsText(EventsOfJsonLines(Must(ReadFile(entry.path() / "events.jsonl")))));
    int blobs = 0;
    for (const v1::Event& event : events) {
      for (const v1::BlobRef& blob : BlobsNamedIn(event)) {
        ++blobs;
        EXPECT_EQ(Sha256Hex(product.Blob(blob)), blob.sha256());
      }
    }
    EXPECT_GT(blobs, 0);
    const auto answer =
        product.Call<v1::RequestAnswer>(Parse<v1::LookUpRequestRequest>("request_id: stored-1"));
    EXPECT_EQ(Must(answer).create_session().name(), session.name());
    EXPECT_THAT(product.Run(Deployment::Spec("Carry on")), Succeeded());
  }
  EXPECT_GT(formats, 0);
}

}  // namespace
}  // namespace steadyhand::testing
