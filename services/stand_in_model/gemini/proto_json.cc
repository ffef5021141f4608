#include "services/stand_in_model/gemini/proto_json.h"

#include <algorithm>

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>

#include "services/lib/base/text.h"

namespace steadyhand::stand_in::gemini {
namespace {

std::string SnakeCase(absl::string_view name) {
  std::string snake;
  for (const char c : name) {
    if (absl::ascii_isupper(c)) snake += '_';
    snake += absl::ascii_tolower(c);
  }
  return snake;
}

}  // namespace

Node Field(const Node& message, absl::string_view name) {
  const Node snake = message[SnakeCase(name)];
  return snake.present() ? snake : message[name];
}

Node RequiredField(const Node& message, absl::string_view name) {
  const Node field = Field(message, name);
  return field.present() ? field : message.Required(name);
}

void AllowFields(const Node& message, Words names) {
  for (const auto& member : message.Members()) {
    const std::string& key = member.first;
    if (IsAnyOf(key, names) || std::ranges::any_of(names, [&](absl::string_view name) {
          return SnakeCase(name) == key;
        })) {
      continue;
    }
    message.Fail(absl::StrCat("Invalid JSON payload received. Unknown name ", Quote(key),
                              ": Cannot find field."));
  }
}

}  // namespace steadyhand::stand_in::gemini
