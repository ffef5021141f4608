#pragma once

#include <string>
#include <vector>

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "services/stand_in_model/router/router.h"
#include "tests/support/checks.h"

namespace steadyhand::stand_in {

inline constexpr const char* kEndlessScript =
    "conversations: [{turns: [{calls: [screenshot], repeat: forever}]}]";

struct Patch {
  int x, y, width, height;
  Pixel color;
};
inline constexpr Pixel kRed = {255, 0, 0, 255};
inline constexpr Pixel kBlue = {0, 0, 255, 255};

// White, but for the patches.
std::string Png(int width, int height, const std::vector<Patch>& patches = {});
Json ImageBlock(const std::string& bytes, const std::string& media_type = "image/png");
// The least that a request needs, with the computer toolset.
Json FirstRequest(const std::string& task = "Do the task");
// Appends a reply, and a result with `content` for each of its calls.
void Append(Json& request, const Json& reply, const Json& content = "OK");

struct Outcome {
  int status = 0;
  Json body;
  std::string error;
  Headers headers;
};
std::ostream& operator<<(std::ostream& out, const Outcome& outcome);

MATCHER(IsAccepted, "") { return arg.status == 200; }
MATCHER_P2(IsRejected, status, words, "") {
  return arg.status == status && arg.error.find(words) != std::string::npos;
}
inline auto IsInvalid(const std::string& words) { return IsRejected(400, words); }

// The stand-in's API, without its sockets.
class Api {
 public:
  explicit Api(const std::string& script = kEndlessScript);

  HttpResponse Exchange(const std::string& body);
  Outcome SendText(const std::string& body);
  Outcome Send(const Json& request) { return SendText(request.dump()); }
  // Sends `request`, which must be accepted, appends the reply as `Append` does, and returns it.
  Json Step(Json& request, const Json& content = "OK");

  // With any query.
  std::string path = "/v1/messages";
  Headers headers = {{"x-api-key", "key"},
                     {"anthropic-version", "2026-10-21"},
                     {"content-type", "application/json"}};

 private:
  Router router_;
};

}  // namespace steadyhand::stand_in
