#include "services/lib/json/parse.h"

#include <map>
#include <string>
#include <utility>
#include <vector>

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>

namespace steadyhand {
namespace {

constexpr size_t kMaxDepth = 100;
constexpr int kMaxValues = 2'000'000;

// The library's own builders search an object for each key that they add, and with a limit on the
// depth also a list for each item. A megabyte can then take minutes.
class Builder final : public Json::json_sax_t {
 public:
  absl::StatusOr<Json> Parse(absl::string_view text) && {
    // The parser takes a NUL byte for the end of its input.
    if (absl::StrContains(text, '\0') || !Json::sax_parse(text.begin(), text.end(), this)) {
      return fault_;
    }
    return std::move(open_.front().values.front());
  }

  bool null() override { return Add(nullptr); }
  bool boolean(bool value) override { return Add(value); }
  bool number_integer(int64_t value) override { return Add(value); }
  bool number_unsigned(uint64_t value) override { return Add(value); }
  bool number_float(double value, const std::string&) override { return Add(value); }
  bool string(std::string& value) override { return Add(std::move(value)); }
  bool binary(binary_t&) override { return false; }
  bool parse_error(size_t, const std::string&, const Json::exception&) override { return false; }

  bool start_array(size_t) override { return Open(); }
  bool end_array() override { return Add(std::move(Close().values)); }

  bool start_object(size_t) override { return Open(); }
  bool key(std::string& key) override {
    open_.back().keys.push_back(std::move(key));
    return true;
  }
  bool end_object() override {
    Parts parts = Close();
    Json::object_t members;
    members.reserve(parts.keys.size());
    // A key that is repeated keeps its first place and its last value.
    std::map<absl::string_view, Json*> places;
    for (size_t i = 0; i < parts.keys.size(); ++i) {
      Json*& place = places[parts.keys[i]];
      if (place == nullptr) place = &members.emplace_back(parts.keys[i], nullptr).second;
      *place = std::move(parts.values[i]);
    }
    return Add(std::move(members));
  }

 private:
  struct Parts {
    std::vector<std::string> keys;
    Json::array_t values;
  };

  bool Add(Json value) {
    open_.back().values.push_back(std::move(value));
    if (++values_ <= kMaxValues) return true;
    fault_ = absl::OutOfRangeError(absl::StrCat("has more than ", kMaxValues, " values"));
    return false;
  }

  bool Open() {
    open_.emplace_back();
    if (open_.size() <= kMaxDepth + 1) return true;
    fault_ = absl::OutOfRangeError(
        absl::StrCat("is nested too deeply: the limit is ", kMaxDepth, " levels"));
    return false;
  }

  Parts Close() {
    Parts parts = std::move(open_.back());
    open_.pop_back();
    return parts;
  }

  // The first takes the whole text's value.
  std::vector<Parts> open_ = std::vector<Parts>(1);
  int values_ = 0;
  absl::Status fault_ = absl::InvalidArgumentError("is not well-formed JSON in UTF-8");
};

}  // namespace

absl::StatusOr<Json> ParseJson(absl::string_view text) { return Builder().Parse(text); }

}  // namespace steadyhand
