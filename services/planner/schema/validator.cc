#include "services/planner/schema/validator.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>
#include <vector>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>

#include "services/lib/base/status.h"
#include "services/lib/base/text.h"
#include "services/lib/base/utf8.h"
#include "services/planner/schema/formats.h"

namespace steadyhand::planner {
namespace {

// Work is counted in bytes looked at, roughly. References can make it grow exponentially.
constexpr int64_t kMaxWork = 100'000'000;
constexpr int64_t kWorkOfAStep = 200;
constexpr int kMaxNesting = 400;

// Holds every 64-bit integer exactly.
long double NumberOf(const Json& number) { return number.get<long double>(); }

// The same text for equal values, whatever the order of keys or the spelling of numbers.
std::string Canonical(const Json& value) {
  if (value.is_number()) return absl::StrFormat("%.21Lg", NumberOf(value) + 0);
  if (!value.is_structured()) return value.dump();
  std::vector<std::string> parts;
  for (auto it = value.begin(); it != value.end(); ++it) {
    parts.push_back((value.is_object() ? Quote(it.key()) + ":" : "") + Canonical(*it));
  }
  if (value.is_array()) return absl::StrCat("[", absl::StrJoin(parts, ","), "]");
  std::ranges::sort(parts);
  return absl::StrCat("{", absl::StrJoin(parts, ","), "}");
}

bool HasType(const Json& value, const Json& type) {
  const auto& name = type.get_ref<const std::string&>();
  if (name != "integer") return name == value.type_name();
  return value.is_number() && std::trunc(NumberOf(value)) == NumberOf(value);
}

bool IsMultiple(const Json& value, const Json& of) {
  if (of.is_number_integer()) return std::fmod(NumberOf(value), NumberOf(of)) == 0;
  // Neither 19.99 nor 0.01 is exact in binary.
  const long double times = NumberOf(value) / NumberOf(of);
  return std::abs(times - std::round(times)) <=
         2 * std::numeric_limits<double>::epsilon() * std::abs(times);
}

absl::Status Departs(absl::string_view place, absl::string_view complaint) {
  return absl::InvalidArgumentError(
      absl::StrCat(place.empty() ? "the object" : Quote(Abbreviate(place, 200)), " ",
                   Abbreviate(complaint, 1000)));
}

class Validator {
 public:
  explicit Validator(const CompiledSchema& compiled) : compiled_(compiled) {}

  // Once this is so, no verdict means anything.
  bool gave_up() const { return work_ > kMaxWork; }

  absl::Status Check(const Json& value, const Json& schema, const std::string& place) {
    if (nesting_ == kMaxNesting) work_ += kMaxWork;
    if (!Afford(place.size())) return absl::CancelledError();
    if (schema.is_boolean()) {
      return schema.get<bool>() ? absl::OkStatus() : Departs(place, "is not allowed");
    }
    ++nesting_;
    absl::Status status = CheckIdentity(value, schema, place);
    if (status.ok() && value.is_number()) status = CheckNumber(value, schema, place);
    if (status.ok() && value.is_string()) status = CheckString(value, schema, place);
    if (status.ok() && value.is_array()) status = CheckArray(value, schema, place);
    if (status.ok() && value.is_object()) status = CheckObject(value, schema, place);
    if (status.ok()) status = CheckCombined(value, schema, place);
    --nesting_;
    return status;
  }

 private:
  bool Afford(size_t bytes) {
    work_ += kWorkOfAStep + static_cast<int64_t>(bytes);
    return !gave_up();
  }

  std::string Spell(const Json& value) {
    if (gave_up()) return "";
    std::string text = Canonical(value);
    Afford(10 * text.size());
    return text;
  }

  bool Matches(const std::string& text, const std::string& pattern) {
    const RE2& compiled = *compiled_.patterns.at(pattern);
    return Afford(text.size() * compiled.ProgramSize() / 16) && RE2::PartialMatch(text, compiled);
  }

  absl::Status CheckIdentity(const Json& value, const Json& schema, const std::string& place) {
    // A single name iterates as a list of one.
    const Json& types = Member(schema, "type");
    const auto fits = [&](const Json& type) { return HasType(value, type); };
    if (!types.is_null() && std::none_of(types.begin(), types.end(), fits)) {
      return Departs(place,
                     absl::StrCat("must be of type ", Spell(types), ", not ", value.type_name()));
    }
    if (schema.contains("const") && Spell(value) != Spell(Member(schema, "const"))) {
      return Departs(place, "must be " + Spell(Member(schema, "const")));
    }
    const Json& choices = Member(schema, "enum");
    if (choices.is_null()) return absl::OkStatus();
    const std::string spelled = Spell(value);
    for (const Json& choice : choices) {
      if (Spell(choice) == spelled) return absl::OkStatus();
    }
    return Departs(place, "must be one of " + Spell(choices));
  }

  static absl::Status CheckNumber(const Json& value, const Json& schema, const std::string& place) {
    const auto need = [&](const char* keyword, const char* words, auto holds) {
      const Json& bound = Member(schema, keyword);
      if (bound.is_null() || holds(bound)) return absl::OkStatus();
      return Departs(place, absl::StrCat("must be ", words, " ", bound.dump()));
    };
    const long double n = NumberOf(value);
    RETURN_IF_ERROR(need("minimum", "at least", [&](auto& b) { return n >= NumberOf(b); }));
    RETURN_IF_ERROR(need("maximum", "at most", [&](auto& b) { return n <= NumberOf(b); }));
    RETURN_IF_ERROR(need("exclusiveMinimum", "above", [&](auto& b) { return n > NumberOf(b); }));
    RETURN_IF_ERROR(need("exclusiveMaximum", "below", [&](auto& b) { return n < NumberOf(b); }));
    return need("multipleOf", "a multiple of", [&](auto& b) { return IsMultiple(value, b); });
  }

  // Applies "min" and "max" followed by `keyword`.
  static absl::Status CheckSize(size_t size, absl::string_view keyword, absl::string_view unit,
                                const Json& schema, const std::string& place) {
    const Json& least = Member(schema, absl::StrCat("min", keyword).c_str());
    const Json& most = Member(schema, absl::StrCat("max", keyword).c_str());
    const bool few = !least.is_null() && size < least.get<uint64_t>();
    if (!few && (most.is_null() || size <= most.get<uint64_t>())) return absl::OkStatus();
    return Departs(place, absl::StrCat("must have at ", few ? "least " : "most ",
                                       (few ? least : most).dump(), " ", unit, ", not ", size));
  }

  absl::Status CheckString(const Json& value, const Json& schema, const std::string& place) {
    const auto& text = value.get_ref<const std::string&>();
    Afford(text.size());
    const auto length = static_cast<ptrdiff_t>(CountCharacters(text));
    RETURN_IF_ERROR(CheckSize(length, "Length", "characters", schema, place));
    if (schema.contains("pattern") && !Matches(text, TextMember(schema, "pattern"))) {
      return Departs(place, "must match the pattern " + TextMember(schema, "pattern"));
    }
    if (schema.contains("format") && !HasFormat(text, TextMember(schema, "format"))) {
      return Departs(place, "must be in the format " + TextMember(schema, "format"));
    }
    return absl::OkStatus();
  }

  absl::Status CheckArray(const Json& value, const Json& schema, const std::string& place) {
    RETURN_IF_ERROR(CheckSize(value.size(), "Items", "items", schema, place));
    const Json& first = Member(schema, "prefixItems");
    const Json& rest = Member(schema, "items");
    const Json& wanted = Member(schema, "contains");
    const Json& unique = Member(schema, "uniqueItems");
    bool found = wanted.is_null();
    std::set<std::string> seen;
    for (size_t i = 0; i < value.size() && Afford(place.size()); ++i) {
      const std::string inner = absl::StrCat(place, "/", i);
      const Json& item = i < first.size() ? first[i] : rest;
      if (!item.is_null()) RETURN_IF_ERROR(Check(value[i], item, inner));
      if (unique.is_boolean() && unique.get<bool>() && !seen.insert(Spell(value[i])).second) {
        return Departs(inner, "must differ from every item before it");
      }
      found = found || Check(value[i], wanted, inner).ok();
    }
    return found ? absl::OkStatus() : Departs(place, "must contain an item like " + Spell(wanted));
  }

  absl::Status CheckPresent(const Json& value, const Json& names, const std::string& place) {
    for (const Json& name : names) {
      if (Afford(value.size()) && !value.contains(name.get_ref<const std::string&>())) {
        return Departs(place, "must have the property " + name.dump());
      }
    }
    return absl::OkStatus();
  }

  absl::Status CheckObject(const Json& value, const Json& schema, const std::string& place) {
    RETURN_IF_ERROR(CheckSize(value.size(), "Properties", "properties", schema, place));
    RETURN_IF_ERROR(CheckPresent(value, Member(schema, "required"), place));
    const Json& named = Member(schema, "properties");
    const Json& patterned = Member(schema, "patternProperties");
    const Json& dependent = Member(schema, "dependentRequired");
    for (const auto& [key, member] : value.get_ref<const Json::object_t&>()) {
      if (!Afford(place.size() + key.size() + named.size() + dependent.size())) break;
      const std::string inner = PointerTo(place, key);
      if (dependent.contains(key)) RETURN_IF_ERROR(CheckPresent(value, dependent.at(key), place));
      if (schema.contains("propertyNames")) {
        RETURN_IF_ERROR(Check(Json(key), Member(schema, "propertyNames"), inner + " (its name)"));
      }
      bool described = named.contains(key);
      if (described) RETURN_IF_ERROR(Check(member, named.at(key), inner));
      for (auto it = patterned.begin(); it != patterned.end(); ++it) {
        if (!Matches(key, it.key())) continue;
        described = true;
        RETURN_IF_ERROR(Check(member, *it, inner));
      }
      if (!described && schema.contains("additionalProperties")) {
        RETURN_IF_ERROR(Check(member, Member(schema, "additionalProperties"), inner));
      }
    }
    return absl::OkStatus();
  }

  absl::Status CheckChoice(const Json& value, const Json& choices, bool just_one,
                           const std::string& place) {
    std::vector<std::string> faults;
    for (const Json& choice : choices) {
      const absl::Status status = Check(value, choice, place);
      if (status.ok() && !just_one) return status;
      if (!status.ok()) faults.emplace_back(status.message());
    }
    const size_t fits = choices.size() - faults.size();
    if (choices.is_null() || fits == 1) return absl::OkStatus();
    if (fits > 1) return Departs(place, absl::StrCat("must fit one choice of oneOf, not ", fits));
    return Departs(place, "fits none of its choices: " + absl::StrJoin(faults, "; or "));
  }

  absl::Status CheckCombined(const Json& value, const Json& schema, const std::string& place) {
    if (schema.contains("$ref")) {
      RETURN_IF_ERROR(Check(value, *compiled_.parts.at(TextMember(schema, "$ref")), place));
    }
    for (const Json& part : Member(schema, "allOf")) RETURN_IF_ERROR(Check(value, part, place));
    RETURN_IF_ERROR(CheckChoice(value, Member(schema, "anyOf"), /*just_one=*/false, place));
    RETURN_IF_ERROR(CheckChoice(value, Member(schema, "oneOf"), /*just_one=*/true, place));
    if (schema.contains("not") && Check(value, Member(schema, "not"), place).ok()) {
      return Departs(place, "must not be like " + Spell(Member(schema, "not")));
    }
    if (!schema.contains("if")) return absl::OkStatus();
    const Json& branch =
        Member(schema, Check(value, Member(schema, "if"), place).ok() ? "then" : "else");
    return branch.is_null() ? absl::OkStatus() : Check(value, branch, place);
  }

  const CompiledSchema& compiled_;
  int64_t work_ = 0;
  int nesting_ = 0;
};

}  // namespace

absl::Status Validate(const Json& value, const CompiledSchema& schema) {
  Validator validator(schema);
  absl::Status verdict = validator.Check(value, *schema.root, "");
  if (validator.gave_up()) return Departs("", "is too large or too deep to check by its schema");
  return verdict;
}

}  // namespace steadyhand::planner
