#include <algorithm>
#include <map>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>
#include <nlohmann/json.hpp>

#include "clients/cli/batch/table/formats.h"
#include "clients/cli/batch/table/names.h"
#include "services/lib/base/status.h"
#include "services/lib/base/text_file.h"

namespace steadyhand::cli::table {
namespace {

using Places = std::map<std::u32string, size_t>;

// Takes the wanted members of one object. Unlike a parsed tree, it sees 17.00 as it was written.
class MemberPicker : public nlohmann::json_sax<nlohmann::json> {
 public:
  MemberPicker(const Places& places, Row& row)
      : places_(places), row_(row), seen_(row.values.size()) {}

  const std::vector<bool>& seen() const { return seen_; }

  bool null() override { return Take(""); }
  bool boolean(bool value) override { return Take(value ? "true" : "false"); }
  bool number_integer(number_integer_t value) override { return Take(absl::StrCat(value)); }
  bool number_unsigned(number_unsigned_t value) override { return Take(absl::StrCat(value)); }
  bool number_float(number_float_t /*value*/, const string_t& text) override { return Take(text); }
  bool binary(binary_t& /*value*/) override { return false; }
  bool string(string_t& text) override { return Take(absl::StrReplaceAll(text, {{"\r\n", "\n"}})); }
  bool start_object(size_t /*size*/) override { return Enter(); }
  bool start_array(size_t /*size*/) override { return depth_ == 0 ? FailAsNoObject() : Enter(); }
  bool end_object() override { return Leave(); }
  bool end_array() override { return Leave(); }

  bool key(string_t& name) override {
    if (depth_ > 1) return true;
    const auto place = name.size() > kMostValueBytes ? places_.end() : places_.find(FoldName(name));
    wanted_ = place == places_.end() ? nullptr : &row_.values[place->second];
    if (wanted_ == nullptr) return true;
    name_ = name;
    if (seen_[place->second]) return Fail("two keys could be " + Shown(name));
    seen_[place->second] = true;
    return true;
  }

  bool parse_error(size_t position, const std::string& /*token*/,
                   const nlohmann::json::exception& /*error*/) override {
    return Fail(absl::StrCat("not valid JSON at byte ", position,
                             ". Each line must hold one whole object"));
  }

 private:
  static constexpr int kDeepest = 100;

  bool Take(std::string value) {
    if (depth_ == 0) return FailAsNoObject();
    if (wanted_ != nullptr) *wanted_ = std::move(value);
    return true;
  }

  bool Enter() {
    if (wanted_ != nullptr)
      return Fail(Shown(name_) + " has a list or an object, and needs a text");
    return ++depth_ <= kDeepest || Fail(absl::StrCat("nested more than ", kDeepest, " deep"));
  }

  bool Leave() {
    --depth_;
    return true;
  }

  bool FailAsNoObject() { return Fail("not a JSON object"); }

  bool Fail(std::string fault) {
    row_.fault = std::move(fault);
    return false;
  }

  const Places& places_;
  Row& row_;
  std::vector<bool> seen_;
  int depth_ = 0;
  // Where the value of the member `name_` goes, while that is being read.
  std::string* wanted_ = nullptr;
  std::string name_;
};

}  // namespace

absl::Status ReadJsonLines(std::string_view text, const std::vector<std::string>& columns,
                           RowTaker take) {
  Places places;
  for (size_t i = 0; i < columns.size(); ++i) places.emplace(FoldName(columns[i]), i);
  std::vector<bool> seen(columns.size());
  bool all_read = true;
  for (int number = 1; !text.empty(); ++number) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    if (line.find_first_not_of(" \t") == std::string_view::npos) continue;
    Row row{.line = number, .values = std::vector<std::string>(columns.size())};
    MemberPicker picker(places, row);
    all_read = nlohmann::json::sax_parse(line, &picker) && all_read;
    for (size_t i = 0; i < seen.size(); ++i) seen[i] = seen[i] || picker.seen()[i];
    RETURN_IF_ERROR(take(std::move(row)));
  }
  for (size_t i = 0; i < seen.size() && all_read; ++i) {
    if (!seen[i]) return ErrorAtLine(1, "no line has the key " + Shown(columns[i]));
  }
  return absl::OkStatus();
}

}  // namespace steadyhand::cli::table
