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

Pixel ReadColor(const Node& node) {
  absl::string_view digits = node.String();
  if (!absl::ConsumePrefix(&digits, "#") || digits.size() != 6 ||
      !std::ranges::all_of(digits, absl::ascii_isxdigit)) {
    node.Fail(R"(Input should be a colour such as "#ff8000", in quotes)");
    return {};
  }
  Pixel color{};
  std::ranges::copy(absl::HexStringToBytes(digits), color.begin());
  return color;
}

Picture ReadPicture(const Node& node, const std::filesystem::path& folder) {
  const absl::StatusOr<std::string> bytes = ReadFile(folder / std::string(node.String()));
  absl::StatusOr<Picture> picture = bytes.ok() ? DecodePng(*bytes) : bytes.status();
  if (picture.ok()) return *std::move(picture);
  node.Fail(picture.status().message());
  return {};
}

Target ReadTarget(const Node& node, const std::filesystem::path& folder) {
  Target target = ReadSought(node["find"], folder);
  target.as_fields = node["as"].OneOf({"xy"}) == "xy";
  if (!target.as_fields) node.AllowOnly({"find", "offset"});
  if (const std::vector<Node> offset = node["offset"].Items(); offset.size() == 2) {
    target.offset = {static_cast<int>(offset[0].Integer(0, -kMaxOffset, kMaxOffset)),
                     static_cast<int>(offset[1].Integer(0, -kMaxOffset, kMaxOffset))};
  } else if (node["offset"].present()) {
    node["offset"].Fail("Input should be [dx, dy]");
  }
  return target;
}

bool IsTarget(const Node& node) { return node.is_object() && node["find"].is_object(); }

bool IsBareTarget(const Node& node) { return IsTarget(node) && !node["as"].present(); }

bool IsQuotation(const Node& node) {
  return node.is_object() && (node["ref_of"].present() || node["from_result"].present());
}

Quotation ReadQuotation(const Node& node) {
  const bool ref = node["ref_of"].present();
  const absl::string_view field = ref ? "ref_of" : "from_result";
  node.AllowOnly({field});
  Quotation quotation{ReadPattern(node[field]), ref};
  if (!ref && quotation.pattern->NumberOfCapturingGroups() != 1) {
    node[field].Fail("The pattern should have one group");
  }
  return quotation;
}

// No JSON holds a bare control character.
std::string NextKey(const Call& call) {
  return absl::StrCat("\x01", call.targets.size() + call.quotations.size(), "\x02");
}

// The JSON of `node`, with keys in place of its targets and quotations.
std::string ReadInput(const Node& node, const std::filesystem::path& folder, Call& call) {
  std::vector<std::string> parts;
  if (IsQuotation(node)) {
    return call.quotations.emplace(NextKey(call), ReadQuotation(node)).first->first;
  }
  if (IsTarget(node)) {
    parts.push_back(call.targets.emplace(NextKey(call), ReadTarget(node, folder)).first->first);
    if (IsBareTarget(node)) return parts[0];
  }
  if (node.is_list()) {
    for (const Node& item : node.Items()) parts.push_back(ReadInput(item, folder, call));
    return absl::StrCat("[", absl::StrJoin(parts, ","), "]");
  }
  if (!node.is_object()) return node.Dump();
  for (const auto& [key, member] : node.Members()) {
    if (IsTarget(node) && IsAnyOf(key, {"find", "offset", "as"})) continue;
    const std::string value = ReadInput(member, folder, call);
    parts.push_back(absl::StrCat(Quote(key), ":",
                                 IsBareTarget(member) ? absl::StrCat("[", value, "]") : value));
  }
  return absl::StrCat("{", absl::StrJoin(parts, ","), "}");
}

}  // namespace

std::shared_ptr<const RE2> ReadPattern(const Node& node) {
  auto pattern = std::make_shared<RE2>(std::string(node.String()), RE2::Quiet);
  if (!pattern->ok()) node.Fail(pattern->error());
  return pattern;
}

Target ReadSought(const Node& find, const std::filesystem::path& folder) {
  find.AllowOnly({"color", "picture", "tolerance"});
  Target target;
  target.tolerance = static_cast<int>(find["tolerance"].Integer(kDefaultTolerance, 0, UINT8_MAX));
  if (find["picture"].present()) {
    find["color"].Forbid();
    target.description = absl::StrCat("the picture ", find["picture"].String());
    target.picture = ReadPicture(find["picture"], folder);
  } else {
    target.description = absl::StrCat("the colour ", find["color"].String());
    target.color = ReadColor(find["color"]);
  }
  return target;
}

Call ReadCall(const Node& node, const std::filesystem::path& folder) {
  Call call{.input = "{}"};
  call.name = std::string(node.is_string() ? node.String() : node.Required("name").String());
  if (IsComputerAction(call.name)) call.toolset = "computer";
  if (node.is_string()) return call;

  node.AllowOnly({"name", "toolset", "input", "raw_input", "native"});
  call.native = node["native"].Bool();
  if (call.native) call.toolset = "computer";
  if (node["toolset"].present()) call.toolset = std::string(node["toolset"].String());
  call.raw = node["raw_input"].present();
  if (call.raw) {
    node["input"].Forbid();
    call.input = std::string(node["raw_input"].String());
  } else if (const Node input = node["input"]; input.present()) {
    if (!input.is_object() || IsBareTarget(input) || IsQuotation(input))
      input.Fail("Input should be the call's fields");
    call.input = ReadInput(input, folder, call);
  }
  return call;
}

}  // namespace steadyhand::stand_in
