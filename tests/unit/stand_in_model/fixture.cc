#include "tests/unit/stand_in_model/fixture.h"

#include <png.h>

#include <absl/strings/escaping.h>
#include <absl/strings/str_split.h>

namespace steadyhand::stand_in {

std::string Png(int width, int height, const std::vector<Patch>& patches) {
  std::string pixels(sizeof(Pixel) * width * height, '\xff');
  for (const Patch& patch : patches) {
    for (int y = patch.y; y < patch.y + patch.height; ++y) {
      for (int x = patch.x; x < patch.x + patch.width; ++x) {
        std::ranges::copy(patch.color, &pixels[sizeof(Pixel) * (y * width + x)]);
      }
    }
  }
  png_image image{.version = PNG_IMAGE_VERSION,
                  .width = static_cast<png_uint_32>(width),
                  .height = static_cast<png_uint_32>(height),
                  .format = PNG_FORMAT_RGBA,
                  .flags = PNG_IMAGE_FLAG_FAST};
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
  std::string bytes(size, '\0');
  EXPECT_NE(png_image_write_to_memory(&image, bytes.data(), &size, 0, pixels.data(), 0, nullptr),
            0);
  bytes.resize(size);
  return bytes;
}

Json ImageBlock(const std::string& bytes, const std::string& media_type) {
  return {{"type", "image"},
          {"source",
           {{"type", "base64"}, {"media_type", media_type}, {"data", absl::Base64Escape(bytes)}}}};
}

Json FirstRequest(const std::string& task) {
  Json request = Json::parse(R"({"model": "claude-sonnet-5-6", "max_tokens": 4096,
      "tools": [{"type": "computer_toolset_20260801"}],
      "messages": [{"role": "user", "content": [{"type": "text"}]}]})");
  request["messages"][0]["content"][0]["text"] = task;
  return request;
}

void Append(Json& request, const Json& reply, const Json& content) {
  Json results = Json::array();
  for (const Json& block : reply.at("content")) {
    if (block["type"] != "tool_use") continue;
    results.push_back({{"type", "tool_result"},
                       {"tool_use_id", block["id"]},
                       {"content", content.is_object() ? Json::array({content}) : content}});
    if (block.contains("toolset_name")) results.back()["toolset_name"] = block["toolset_name"];
  }
  request["messages"].push_back({{"role", "assistant"}, {"content", reply["content"]}});
  request["messages"].push_back(
      {{"role", "user"}, {"content", results.empty() ? content : results}});
}

std::ostream& operator<<(std::ostream& out, const Outcome& outcome) {
  return out << outcome.status << " " << outcome.body;
}

Api::Api(const std::string& script)
    : router_(testing::Must(ParseScript(script, "/")), "key", nullptr) {}

HttpResponse Api::Exchange(const std::string& body) {
  const std::pair<std::string, std::string> target = absl::StrSplit(path, '?');
  return router_.Respond({"POST", target.first, headers, body, std::ssize(body), target.second});
}

Outcome Api::SendText(const std::string& body) {
  const HttpResponse response = Exchange(body);
  Outcome outcome{response.status, Json::parse(response.body), "", response.headers};
  if (outcome.status != 200) outcome.error = outcome.body.value("error", outcome.body)["message"];
  return outcome;
}

Json Api::Step(Json& request, const Json& content) {
  const Outcome outcome = Send(request);
  if (outcome.status != 200) throw std::runtime_error(outcome.error);
  Append(request, outcome.body, content);
  return outcome.body;
}

}  // namespace steadyhand::stand_in
