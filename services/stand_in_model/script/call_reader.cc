#include "services/stand_in_model/script/call_reader.h"

#include <algorithm>

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/strip.h>
#include <re2/re2.h>

#include "services/lib/base/files.h"
#include "services/lib/base/text.h"

namespace steadyhand::stand_in {
namespace {

constexpr int kDefaultTolerance = 4;
constexpr int kMaxOffset = 100'000;

Pixel ReadColor(const Setting& node) {
  const std::string text = node.String();
  absl::string_view digits = text;
  if (!absl::ConsumePrefix(&digits, "#") || digits.size() != 6 ||
      !std::ranges::all_of(digits, absl::ascii_isxdigit)) {
    node.Fail(R"(expected a colour such as "#ff8000", in quotes)");
    return {};
  }
  Pixel color{};
  std::ranges::copy(absl::HexStringToBytes(digits), color.begin());
  return color;
}

Picture ReadPicture(const Setting& node, const std::filesystem::path& folder) {
  const absl::StatusOr<std::string> bytes = ReadFile(folder / node.String());
  absl::StatusOr<Picture> picture = bytes.ok() ? DecodePng(*bytes) : bytes.status();
  if (picture.ok()) return *std::move(picture);
  node.Fail(picture.status().message());
  return {};
}

Target ReadTarget(const Setting& node, const std::filesystem::path& folder) {
  Target target = ReadSought(node["find"], folder);
  target.as_fields = node["as"].OneOf({"xy"}) == "xy";
  if (!target.as_fields) node.AllowOnly({"find", "offset"});
  if (const std::vector<Setting> offset = node["offset"].Items(); offset.size() == 2) {
    target.offset = {static_cast<int>(offset[0].Integer(0, -kMaxOffset, kMaxOffset)),
                     static_cast<int>(offset[1].Integer(0, -kMaxOffset, kMaxOffset))};
  } else if (node["offset"].present()) {
    node["offset"].Fail("expected [dx, dy]");
  }
  return target;
}

bool IsTarget(const Setting& node) { return node.is_object() && node["find"].is_object(); }

bool IsBareTarget(const Setting& node) { return IsTarget(node) && !node["as"].present(); }

bool IsQuotation(const Setting& node) {
  return node.is_object() && (node["ref_of"].present() || node["from_result"].present());
}

Quotation ReadQuotation(const Setting& node) {
  const bool ref = node["ref_of"].present();
  const absl::string_view field = ref ? "ref_of" : "from_result";
  node.AllowOnly({field});
  Quotation quotation{ReadPattern(node[field]), ref};
  if (!ref && quotation.pattern->NumberOfCapturingGroups() != 1) {
    node[field].Fail("the pattern should have one group");
  }
  return quotation;
}

// No JSON holds a bare control character.
std::string NextKey(const Call& call) {
  return absl::StrCat("\x01", call.targets.size() + call.quotations.size(), "\x02");
}

// The JSON of `node`, with keys in place of its targets and quotations.
std::string ReadInput(const Setting& node, const std::filesystem::path& folder, Call& call) {
  std::vector<std::string> parts;
  if (IsQuotation(node)) {
    return call.quotations.emplace(NextKey(call), ReadQuotation(node)).first->first;
  }
  if (IsTarget(node)) {
    parts.push_back(call.targets.emplace(NextKey(call), ReadTarget(node, folder)).first->first);
    if (IsBareTarget(node)) return parts[0];
  }
  if (node.is_list()) {
    for (const Setting& item : node.Items()) parts.push_back(ReadInput(item, folder, call));
    return absl::StrCat("[", absl::StrJoin(parts, ","), "]");
  }
  if (!node.is_object()) return node.ToJson();
  for (const auto& [key, member] : node.Members()) {
    if (IsTarget(node) && IsAnyOf(absl::AsciiStrToLower(key), {"find", "offset", "as"})) continue;
    const std::string value = ReadInput(member, folder, call);
    parts.push_back(absl::StrCat(Quote(key), ":",
                                 IsBareTarget(member) ? absl::StrCat("[", value, "]") : value));
  }
  return absl::StrCat("{", absl::StrJoin(parts, ","), "}");
}

}  // namespace

std::shared_ptr<const RE2> ReadPattern(const Setting& node) {
  auto pattern = std::make_shared<RE2>(node.String(), RE2::Quiet);
  if (!pattern->ok()) node.Fail(pattern->error());
  return pattern;
}

Target ReadSought(const Setting& find, const std::filesystem::path& folder) {
  find.AllowOnly({"color", "picture", "tolerance"});
  Target target;
  target.tolerance = static_cast<int>(find["tolerance"].Integer(kDefaultTolerance, 0, UINT8_MAX));
  if (find["picture"].present()) {
    if (find["color"].present()) find["color"].Fail(R"(cannot be given together with "picture")");
    target.description = absl::StrCat("the picture ", find["picture"].String());
    target.picture = ReadPicture(find["picture"], folder);
  } else {
    target.description = absl::StrCat("the colour ", find["color"].String());
    target.color = ReadColor(find["color"]);
  }
  return target;
}

Call ReadCall(const Setting& node, const std::filesystem::path& folder) {
  Call call{.input = "{}"};
  call.name = (node.is_scalar() ? node : node.Required("name")).String();
  if (IsComputerAction(call.name)) call.toolset = "computer";
  if (node.is_scalar()) return call;

  node.AllowOnly({"name", "toolset", "input", "raw_input", "native"});
  call.native = node["native"].Bool();
  if (call.native) call.toolset = "computer";
  if (node["toolset"].present()) call.toolset = node["toolset"].String();
  call.raw = node["raw_input"].present();
  if (call.raw) {
    if (node["input"].present()) node["input"].Fail(R"(cannot be given together with "raw_input")");
    call.input = node["raw_input"].String();
  } else if (const Setting input = node["input"]; input.present()) {
    if (!input.is_object() || IsBareTarget(input) || IsQuotation(input))
      input.Fail("expected the call's fields");
    call.input = ReadInput(input, folder, call);
  }
  return call;
}

}  // namespace steadyhand::stand_in
