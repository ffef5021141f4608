#include "tests/unit/stand_in_model/dialogue.h"

#include <absl/strings/escaping.h>
#include <absl/strings/str_replace.h>
#include <absl/time/clock.h>

#include "services/stand_in_model/cloud/tokens.h"

namespace steadyhand::stand_in {
namespace {

std::string ScreenUrl() { return "data:image/png;base64," + absl::Base64Escape(Png(400, 200)); }

}  // namespace

Dialogue::Dialogue(std::string api, const std::string& script) : Api(script), api_(std::move(api)) {
  request = FirstRequest();
  headers["authorization"] = "Bearer key";
  headers.erase("x-api-key");
  if (api_ == "bedrock") {
    path = "/anthropic/v1/messages";
    request["model"] = "anthropic.claude-sonnet-5-6";
  } else if (api_ == "bedrock-invoke" || api_ == "vertex") {
    path = "/model/global.anthropic.claude-sonnet-5-6-v1%3A0/invoke";
    request.erase("model");
    request["anthropic_version"] = "2026-10-21";
  } else if (api_ == "openai") {
    path = "/v1/responses";
    request = Json::parse(R"({"model":"gpt-6.1-sol","store":false,"tools":[{"type":"computer"}]})");
  } else if (api_ == "gemini") {
    path = "/v1beta/models/gemini-3.8-flash:generateContent";
    headers["x-goog-api-key"] = "key";
    request = Json::parse(R"({"tools":[{"computerUse":{"environment":"ENVIRONMENT_DESKTOP"}}]})");
  } else if (api_ == "chat") {
    path = "/v1/chat/completions";
    request = {{"model", "qwen"}};
  }
  if (api_ == "vertex") {
    path =
        "/v1/projects/p/locations/global/publishers/anthropic/models/claude-sonnet-5-6:rawPredict";
    headers["authorization"] = "Bearer " + IssueToken("google", absl::Now() + absl::Hours(1));
  }
  Begin("Enter invoice 42");
}

void Dialogue::Begin(const std::string& text) {
  for (const char* key : {"messages", "input", "contents"}) request.erase(key);
  Say(text, true);
}

void Dialogue::Say(const std::string& text, bool with_screenshot) {
  Json words = {{"type", api_ == "openai" ? "input_text" : "text"}, {"text", text}};
  Json image = ImageBlock(Png(400, 200));
  if (api_ == "openai") image = {{"type", "input_image"}, {"image_url", ScreenUrl()}};
  if (api_ == "chat") image = {{"type", "image_url"}, {"image_url", {{"url", ScreenUrl()}}}};
  const bool gemini = api_ == "gemini";
  if (gemini) {
    words.erase("type");
    image = {{"inlineData", {{"mimeType", "image/png"}, {"data", image["source"]["data"]}}}};
  }
  Json parts = Json::array({words});
  if (with_screenshot) parts.push_back(image);
  request[gemini             ? "contents"
          : api_ == "openai" ? "input"
                             : "messages"]
      .push_back({{"role", "user"}, {gemini ? "parts" : "content", parts}});
}

Json Dialogue::Advance(const std::string& result) {
  const Outcome outcome = Ask();
  if (outcome.status != 200) throw std::runtime_error(outcome.error);
  if (api_ == "openai") {
    AppendResponses(outcome.body, result);
  } else if (api_ == "gemini") {
    AppendGemini(outcome.body, result);
  } else if (api_ == "chat") {
    AppendChat(outcome.body, result);
  } else {
    Append(request, outcome.body, result);
  }
  return outcome.body;
}

void Dialogue::AppendResponses(const Json& reply, const std::string& result) {
  Json& input = request["input"];
  for (Json item : reply["output"]) {
    if (item.value("pending_safety_checks", Json()).empty()) item.erase("pending_safety_checks");
    input.push_back(item);
  }
  const Json screenshot = {{"type", "computer_screenshot"}, {"image_url", ScreenUrl()}};
  for (const Json& item : reply["output"]) {
    if (!item.contains("call_id")) continue;
    input.push_back({{"type", item.value("type", "") + "_output"},
                     {"call_id", item["call_id"]},
                     {"output", item["type"] == "computer_call" ? screenshot : Json(result)}});
  }
  Say(result, false);
}

void Dialogue::AppendGemini(const Json& reply, const std::string& result) {
  const Json& content = reply["candidates"][0]["content"];
  Json parts;
  for (const Json& part : content["parts"]) {
    if (!part.contains("functionCall")) continue;
    Json response = part["functionCall"];
    response.erase("args");
    response["response"]["output"] = result;
    parts.push_back({{"functionResponse", response}});
  }
  request["contents"].push_back(content);
  request["contents"].push_back({{"role", "user"}, {"parts", parts}});
}

void Dialogue::AppendChat(const Json& reply, const std::string& result) {
  const Json& message = reply["choices"][0]["message"];
  request["messages"].push_back(message);
  for (const Json& call : message.value("tool_calls", Json::array())) {
    request["messages"].push_back(
        {{"role", "tool"}, {"tool_call_id", call["id"]}, {"content", result}});
  }
}

Outcome Dialogue::AskForSummary() {
  const Json before = request;
  Say("Write a summary of the work.", false);
  if (api_ == "gemini") {
    request["toolConfig"]["functionCallingConfig"]["mode"] = "NONE";
  } else {
    request["tool_choice"] =
        IsAnyOf(api_, {"openai", "chat"}) ? Json("none") : Json{{"type", "none"}};
  }
  return Send(std::exchange(request, before));
}

std::string Dialogue::AskForStream() {
  const std::string before = path;
  absl::StrReplaceAll({{"/invoke", "/invoke-with-response-stream"},
                       {":generateContent", ":streamGenerateContent?alt=sse"}},
                      &path);
  Json streamed = request;
  if (path == before) streamed["stream"] = true;
  const HttpResponse response = Exchange(streamed.dump());
  path = before;
  return response.body;
}

std::string Dialogue::TextOf(const Outcome& outcome) const {
  if (outcome.status != 200) return outcome.error;
  const Json& body = outcome.body;
  if (api_ == "openai") return body["output"].back().at("content")[0]["text"];
  if (api_ == "gemini") return body["candidates"][0]["content"]["parts"].back().at("text");
  if (api_ == "chat") return body["choices"][0]["message"]["content"];
  return body["content"].back().at("text");
}

void Dialogue::ExpectRefusals(const std::vector<std::pair<std::string, std::string>>& patches) {
  EXPECT_THAT(Ask(), IsAccepted());
  for (const auto& [patch, words] : patches) {
    EXPECT_THAT(Send(request.patch(Json::array({Json::parse(patch)}))).error,
                ::testing::HasSubstr(words))
        << patch;
  }
}

std::string SetAt(const std::string& pointer, const Json& value) {
  return Json{{"op", "add"}, {"path", pointer}, {"value", value}}.dump();
}

std::string RemoveAt(const std::string& pointer) {
  return Json{{"op", "remove"}, {"path", pointer}}.dump();
}

}  // namespace steadyhand::stand_in
