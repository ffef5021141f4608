#include <thread>

#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>
#include <curl/curl.h>

#include "services/lib/base/crypto.h"
#include "services/lib/base/files.h"
#include "services/lib/base/text.h"
#include "services/lib/base/wait.h"
#include "tests/support_model/stand_in.h"
#include "tests/unit/stand_in_model/fixture.h"

namespace steadyhand::stand_in {
namespace {

using ::testing::EndsWith;
using ::testing::HasSubstr;
using ::testing::Not;
using testing::StandIn;

constexpr const char* kLastEvent = "data: {\"type\":\"message_stop\"}\n\n";

struct Received {
  CURLcode result = CURLE_OK;
  std::string head;
  std::vector<std::string> pieces;
  std::string body;
};

// One connection, kept alive.
class Client {
 public:
  explicit Client(const StandIn& model) : url_(model.url()) {
    for (const std::string& header :
         std::vector<std::string>{"x-api-key: " + model.api_key(), "anthropic-version: 2026-10-21",
                                  "content-type: application/json"}) {
      headers_.reset(curl_slist_append(headers_.release(), header.c_str()));
    }
    curl_easy_setopt(curl_.get(), CURLOPT_HTTPHEADER, headers_.get());
    curl_easy_setopt(curl_.get(), CURLOPT_WRITEFUNCTION, Collect);
    curl_easy_setopt(curl_.get(), CURLOPT_HEADERFUNCTION, Collect);
    curl_easy_setopt(curl_.get(), CURLOPT_EXPECT_100_TIMEOUT_MS, 600'000L);
  }

  Received Get(const std::string& path, long timeout_ms = 60'000) {
    Received received;
    std::vector<std::string> head;
    curl_easy_setopt(curl_.get(), CURLOPT_URL, (url_ + path).c_str());
    curl_easy_setopt(curl_.get(), CURLOPT_TIMEOUT_MS, timeout_ms);
    curl_easy_setopt(curl_.get(), CURLOPT_WRITEDATA, &received.pieces);
    curl_easy_setopt(curl_.get(), CURLOPT_HEADERDATA, &head);
    received.result = curl_easy_perform(curl_.get());
    received.head = absl::StrJoin(head, "");
    received.body = absl::StrJoin(received.pieces, "");
    return received;
  }

  Received Stream(Json request = FirstRequest(), long timeout_ms = 60'000) {
    request["stream"] = true;
    curl_easy_setopt(curl_.get(), CURLOPT_COPYPOSTFIELDS, request.dump().c_str());
    return Get("/v1/messages", timeout_ms);
  }

 private:
  static size_t Collect(char* bytes, size_t, size_t count, void* pieces) {
    static_cast<std::vector<std::string>*>(pieces)->emplace_back(bytes, count);
    return count;
  }

  std::string url_;
  std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers_{nullptr,
                                                                       curl_slist_free_all};
  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> curl_{curl_easy_init(), curl_easy_cleanup};
};

// The message that a stream describes. An input that is not JSON stays a string.
Json Assemble(const std::string& stream) {
  Json message;
  std::string input;
  for (absl::string_view line : absl::StrSplit(stream, '\n')) {
    if (!absl::ConsumePrefix(&line, "data: ")) continue;
    const Json event = Json::parse(line);
    const std::string type = event["type"];
    if (type == "message_start") message = event["message"];
    if (type == "message_delta") message.update(event["delta"]);
    if (type == "content_block_start") message["content"].push_back(event["content_block"]);
    if (type == "content_block_stop" && !input.empty()) {
      message["content"].back()["input"] = Json::accept(input) ? Json::parse(input) : Json(input);
      input.clear();
    }
    if (type != "content_block_delta") continue;
    input += event["delta"].value("partial_json", "");
    for (const char* field : {"text", "thinking", "signature"}) {
      if (!event["delta"].contains(field)) continue;
      message["content"].back()[field].get_ref<std::string&>() += event["delta"].value(field, "");
    }
  }
  return message;
}

std::string WithFault(const std::string& fault) {
  return "conversations: [{turns: [{text: Typing, calls: [{name: type, input: {text: abcdef}}], "
         "faults: [" +
         fault + "]}]}]";
}

// Returns the first attempt, and checks that the second one is served normally.
Received Suffer(const std::string& fault) {
  const StandIn model(WithFault(fault));
  Client client(model);
  Received first = client.Stream();
  EXPECT_EQ(Assemble(client.Stream().body)["stop_reason"], "tool_use") << fault;
  EXPECT_NE(model.Requests().at(0).fault, "");
  return first;
}

TEST(ProgramTest, AStreamSplitInsideCharactersAddsUpToAReplyThatCanBeSentBack) {
  const StandIn model(R"(conversations: [{turns: [
      {thinking: "Größe 考える", text: "日本語のテキスト 🙂🙂🙂", repeat: 2,
       calls: [{name: bash, input: {command: "echo ünïcödé, at some length"}}, screenshot]}]}])");
  Client client(model);
  Json request = FirstRequest();
  request["thinking"] = {{"type", "adaptive"}, {"display", "summarized"}};
  const Received received = client.Stream(request);
  EXPECT_THAT(received.head, HasSubstr("content-type: text/event-stream"));
  EXPECT_THAT(received.body, EndsWith(kLastEvent));
  EXPECT_TRUE(std::ranges::any_of(
      received.pieces, [](const std::string& piece) { return ToValidUtf8(piece) != piece; }));

  const Json reply = Assemble(received.body);
  EXPECT_EQ(reply["content"][0]["thinking"], "Größe 考える");
  EXPECT_EQ(reply["content"][1]["text"], "日本語のテキスト 🙂🙂🙂");
  EXPECT_EQ(reply["content"][2]["input"]["command"], "echo ünïcödé, at some length");
  Append(request, reply);
  EXPECT_THAT(client.Stream(request).body, EndsWith(kLastEvent));
}

TEST(ProgramTest, LogsRequestsOfOneConnectionWithoutTheirImagesOrKey) {
  const StandIn model(std::string(kEndlessScript) + "\nlimits: {body_bytes: 3000000}");
  Client client(model);
  EXPECT_THAT(client.Get("/health").head, HasSubstr("200 OK"));
  Json request = FirstRequest();
  for (int i = 0; i < 2; ++i) {
    request["messages"][0]["content"].push_back(ImageBlock(Png(9, 9) + std::string(1 << 21, 'x')));
    client.Stream(request);
  }
  client.Stream();

  const std::vector<testing::ModelRequest> log = model.Requests();
  ASSERT_EQ(log.size(), 3);
  EXPECT_EQ(log[0].status, 200);
  EXPECT_EQ(log[0].images, 1);
  EXPECT_EQ(log[0].input_tokens, 4504);
  EXPECT_GT(log[0].bytes, 1 << 21);
  EXPECT_LT(log[0].body.size(), 1000);
  EXPECT_THAT(log[0].body, HasSubstr("Do the task"));
  EXPECT_FALSE(log[0].headers.contains("x-api-key"));
  EXPECT_EQ(log[1].status, 413);
  EXPECT_THAT(log[1].error, HasSubstr("maximum"));
  EXPECT_EQ(log[2].client_port, log[0].client_port);
  EXPECT_GT(log[2].time, log[0].time);
}

TEST(ProgramTest, KeepsWholeRequestsAndCountsThoseInProgress) {
  const testing::TempDir kept;
  StandIn model(WithFault("stall") + "\nlog_bodies: false", {"--keep-bodies", kept.path()});
  const std::jthread stalled([&] { Client(model).Stream(); });
  EXPECT_TRUE(testing::Eventually([&] { return model.Requests().size() == 1; }));
  for (int i = 0; i < 2; ++i) Client(model).Stream();
  model.Stop();

  const testing::ModelRequest last = model.Requests().at(2);
  EXPECT_EQ(last.concurrent, 2);
  EXPECT_EQ(last.sha256, Sha256Hex(testing::Must(ReadFile(kept.path() / "3.body"))));
  EXPECT_EQ(absl::StrJoin({last.api, last.path, last.model, last.body}, " "),
            "anthropic /v1/messages claude-sonnet-5-6 ");
}

TEST(ProgramTest, NotesWhenEachExchangeBeganAndEnded) {
  const testing::TempDir folder;
  const std::string path = folder.path() / "timings";
  StandIn model(
      "conversations: [{match: another, turns: [{text: A}]}, {turns: [{text: B, delay: 20ms}]}]",
      {"--timings", path});
  Client(model).Stream();
  ASSERT_TRUE(testing::Eventually([&] { return testing::Must(ReadFile(path)).ends_with('\n'); }));

  const auto line = nlohmann::json::parse(testing::Must(ReadFile(path)));
  EXPECT_EQ(line["conversation"], 2);
  EXPECT_EQ(line["bytes"], model.Requests().at(0).bytes);
  EXPECT_LE(line["arrived"], line["received"]);
  EXPECT_GE(line["answered"].get<int64_t>() - line["received"].get<int64_t>(), 20'000);
}

TEST(ProgramTest, RefusesToStartOnABadScript) {
  EXPECT_THAT([] { StandIn("conversations: [{turn: []}]"); },
              ::testing::ThrowsMessage<std::runtime_error>(
                  HasSubstr("script.yaml:1: conversations[0]: unknown key")));
}

TEST(ProgramTest, HoldsHundredsOfStreamsAndEndsThemOnSigterm) {
  constexpr size_t kStreams = 300;
  StandIn model(WithFault("stall"));
  std::vector<std::jthread> clients;
  clients.reserve(kStreams);
  for (size_t i = 0; i < kStreams; ++i) {
    clients.emplace_back([client = Client(model), i]() mutable {
      EXPECT_THAT(client.Stream(FirstRequest(std::to_string(i))).body, Not(EndsWith(kLastEvent)));
    });
  }
  EXPECT_TRUE(testing::Eventually([&] { return model.Requests().size() == kStreams; }));
  EXPECT_THAT(Client(model).Stream(FirstRequest("0")).body, EndsWith(kLastEvent));
  EXPECT_EQ(model.Stop(), 0);
  model.Start();
  EXPECT_THAT(Client(model).Get("/health").head, HasSubstr("200 OK"));
}

TEST(FaultTest, AnswersWithAnyStatusHeadersAndBody) {
  const Received limited = Suffer("{status: 429, headers: {retry-after: 2}}");
  EXPECT_THAT(limited.head, ::testing::AllOf(HasSubstr(" 429 "), HasSubstr("retry-after: 2\r\n")));
  EXPECT_EQ(Json::parse(limited.body)["error"]["type"], "rate_limit_error");
  EXPECT_THAT(Suffer("{status: 500, headers: {x-should-retry: false}}").head,
              HasSubstr("x-should-retry: false"));
  EXPECT_EQ(Suffer("{status: 502, body: <html>}").body, "<html>");
  EXPECT_THAT(Suffer("spend_limit").body, HasSubstr("enforced_spend_limit_reached"));
  EXPECT_THAT(Suffer("stale_signature").body, HasSubstr("bound to a different conversation"));
}

TEST(FaultTest, BreaksAStream) {
  EXPECT_EQ(Suffer("hang_up").result, CURLE_GOT_NOTHING);
  EXPECT_EQ(Suffer("cut").result, CURLE_PARTIAL_FILE);
  const Received early = Suffer("{kind: early_end, after_events: -1}");
  EXPECT_EQ(early.result, CURLE_OK);
  EXPECT_THAT(early.body,
              ::testing::AllOf(HasSubstr("message_delta"), Not(HasSubstr("message_stop"))));
  EXPECT_THAT(Suffer("error_event").body,
              HasSubstr("\n\nevent: error\ndata: "
                        R"({"type":"error","error":{"type":"overloaded_error")"));
  EXPECT_THAT(Suffer("malformed_sse").body, EndsWith("data\nevent"));
  EXPECT_THROW(Assemble(Suffer("malformed_json").body), Json::parse_error);
}

TEST(FaultTest, ChangesAReply) {
  const Json truncated = Assemble(Suffer("truncated_call").body);
  EXPECT_EQ(truncated["stop_reason"], "max_tokens");
  EXPECT_EQ(truncated["content"].back()["input"], R"({"text":")");
  const Received unknown = Suffer("unknown_parts");
  EXPECT_THAT(unknown.body, HasSubstr("event: future_event"));
  EXPECT_EQ(Assemble(unknown.body)["content"][1]["type"], "future_block");
  EXPECT_THAT(Suffer(R"({reply: {raw_text: 'a\u0000\ud83d'}})").body,
              HasSubstr(R"("text":"a\u0000\ud83d")"));
  const Json malformed = Assemble(Suffer("{reply: {calls: [{name: key, raw_input: '{x'}]}}").body);
  EXPECT_EQ(malformed["content"].back()["input"], "{x");
}

TEST(FaultTest, StallsForATimeOrUntilTheClientLeaves) {
  const StandIn model(WithFault("{kind: stall, duration: 200ms}, stall"));
  const absl::Time start = SteadyNow();
  EXPECT_THAT(Client(model).Stream().body, EndsWith(kLastEvent));
  EXPECT_GE(SteadyNow() - start, absl::Milliseconds(200));
  EXPECT_EQ(Client(model).Stream(FirstRequest(), 300).result, CURLE_OPERATION_TIMEDOUT);
}

}  // namespace
}  // namespace steadyhand::stand_in
