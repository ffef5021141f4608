#include "services/stand_in_model/script/bookmark.h"

#include <absl/strings/str_split.h>

#include "services/lib/base/text.h"
#include "services/stand_in_model/json/node.h"
#include "services/stand_in_model/json/writer.h"
#include "services/stand_in_model/script/seal.h"

namespace steadyhand::stand_in {
namespace {

constexpr absl::string_view kBookmarkStart = "[stand-in-bookmark:";

std::optional<Bookmark> ParseBookmark(absl::string_view sealed) {
  const absl::StatusOr<Document> document = ParseJson(Unseal(kBookmarkStart, sealed).value_or(""));
  if (!document.ok()) return std::nullopt;
  absl::Status problem;
  const Node root(**document, problem);
  Bookmark bookmark{.task = std::string(root["task"].String()),
                    .verifies = root["verifies"].Bool(),
                    .turns_played = root["played"].Integer(0, 0, INT32_MAX),
                    .seen = root["seen"].Strings()};
  for (const Node& entry : root["captures"].Items()) {
    bookmark.captures[entry["of"].Integer(0)] = entry["are"].Strings();
  }
  return problem.ok() ? std::optional(bookmark) : std::nullopt;
}

}  // namespace

std::string WriteBookmark(const Bookmark& bookmark) {
  std::vector<std::string> captures;
  captures.reserve(bookmark.captures.size());
  for (const auto& [index, groups] : bookmark.captures) {
    captures.push_back(JsonObject({{"of", index}, {"are", JsonStrings(groups)}}));
  }
  const std::string json = JsonObject({{"task", Quote(bookmark.task)},
                                       {"verifies", bookmark.verifies ? "true" : ""},
                                       {"played", bookmark.turns_played},
                                       {"captures", JsonList(captures)},
                                       {"seen", JsonStrings(bookmark.seen)}});
  return absl::StrCat(kBookmarkStart, Seal(kBookmarkStart, json), "]");
}

std::optional<Bookmark> FindBookmark(absl::string_view text) {
  std::optional<Bookmark> furthest;
  for (const absl::string_view rest : absl::StrSplit(text, kBookmarkStart)) {
    std::optional<Bookmark> found = ParseBookmark(rest.substr(0, rest.find(']')));
    if (found && (!furthest || found->turns_played >= furthest->turns_played)) {
      furthest = std::move(found);
    }
  }
  return furthest;
}

}  // namespace steadyhand::stand_in
