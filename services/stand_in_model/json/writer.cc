#include "services/stand_in_model/json/writer.h"

#include <absl/strings/str_join.h>

#include "services/lib/base/text.h"

namespace steadyhand::stand_in {

JsonField::JsonField(absl::string_view key, absl::string_view json)
    : text_(json.empty() ? "" : absl::StrCat(Quote(key), ":", json)) {}

JsonField JsonField::AllOf(absl::string_view object) {
  JsonField field;
  if (object.size() > 2) field.text_ = std::string(object.substr(1, object.size() - 2));
  return field;
}

std::string JsonObject(const JsonFields& fields) {
  std::string json = "{";
  for (const JsonField& field : fields) {
    absl::StrAppend(&json, json.size() == 1 || field.text().empty() ? "" : ",", field.text());
  }
  return json + "}";
}

std::string TypedObject(absl::string_view type, const JsonFields& fields) {
  return JsonObject({{"type", Quote(type)}, JsonField::AllOf(JsonObject(fields))});
}

std::string JsonList(const std::vector<std::string>& items) {
  return absl::StrCat("[", absl::StrJoin(items, ","), "]");
}

std::string JsonStrings(const std::vector<std::string>& texts) {
  const auto append = [](std::string* out, const std::string& text) { *out += Quote(text); };
  return absl::StrCat("[", absl::StrJoin(texts, ",", append), "]");
}

}  // namespace steadyhand::stand_in
