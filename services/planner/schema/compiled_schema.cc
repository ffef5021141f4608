#include "services/planner/schema/compiled_schema.h"

#include <algorithm>
#include <set>
#include <vector>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>

#include "services/lib/base/status.h"
#include "services/lib/base/text.h"
#include "services/lib/patterns/pattern_budget.h"
#include "services/planner/schema/formats.h"

namespace steadyhand::planner {
namespace {

constexpr size_t kMaxSchemaBytes = 64 << 10;
// Of schemas that apply to one value, each through the one before.
constexpr int kMaxChain = 32;

// What a keyword takes.
enum class Takes {
  kAnything,
  kBoolean,
  kCount,
  kFormat,
  kList,
  kNames,
  kNamesByName,
  kNumber,
  kPattern,
  kPositiveNumber,
  kSchema,
  kSchemas,
  kSchemasByName,
  kSchemasByPattern,
  kText,
  kTypes,
};

const std::map<absl::string_view, Takes>& Keywords() {
  using enum Takes;
  static const std::map<absl::string_view, Takes> kKeywords = {
      {"$comment", kText},
      {"$defs", kSchemasByName},
      {"$id", kText},
      {"$ref", kText},
      {"$schema", kText},
      {"additionalProperties", kSchema},
      {"allOf", kSchemas},
      {"anyOf", kSchemas},
      {"const", kAnything},
      {"contains", kSchema},
      {"default", kAnything},
      {"definitions", kSchemasByName},
      {"dependentRequired", kNamesByName},
      {"deprecated", kBoolean},
      {"description", kText},
      {"else", kSchema},
      {"enum", kList},
      {"examples", kAnything},
      {"exclusiveMaximum", kNumber},
      {"exclusiveMinimum", kNumber},
      {"format", kFormat},
      {"if", kSchema},
      {"items", kSchema},
      {"maxItems", kCount},
      {"maxLength", kCount},
      {"maxProperties", kCount},
      {"maximum", kNumber},
      {"minItems", kCount},
      {"minLength", kCount},
      {"minProperties", kCount},
      {"minimum", kNumber},
      {"multipleOf", kPositiveNumber},
      {"not", kSchema},
      {"oneOf", kSchemas},
      {"pattern", kPattern},
      {"patternProperties", kSchemasByPattern},
      {"prefixItems", kSchemas},
      {"properties", kSchemasByName},
      {"propertyNames", kSchema},
      {"readOnly", kBoolean},
      {"required", kNames},
      {"then", kSchema},
      {"title", kText},
      {"type", kTypes},
      {"uniqueItems", kBoolean},
      {"writeOnly", kBoolean},
  };
  return kKeywords;
}

absl::Status Need(bool holds, absl::string_view place, absl::string_view complaint) {
  if (holds) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat(Quote(Abbreviate(place, 200)), " ", complaint));
}

bool IsTypeName(const Json& value) {
  static const std::set<std::string> kTypes = {"array",  "boolean", "integer", "null",
                                               "number", "object",  "string"};
  return value.is_string() && kTypes.contains(value.get<std::string>());
}

bool IsNames(const Json& value) {
  return value.is_array() &&
         std::all_of(value.begin(), value.end(), [](const Json& name) { return name.is_string(); });
}

class Compiler {
 public:
  explicit Compiler(CompiledSchema& compiled) : compiled_(compiled) {}

  absl::Status Run() {
    RETURN_IF_ERROR(AddSchema(*compiled_.root, "#"));
    for (const auto& [place, part] : compiled_.parts) {
      RETURN_IF_ERROR(
          Need(!part->contains("$ref") || compiled_.parts.contains(TextMember(*part, "$ref")),
               PointerTo(place, "$ref"),
               R"(must name a part of this schema, as "#/$defs/NAME" does. Nothing is fetched)"));
    }
    for (const auto& [place, part] : compiled_.parts) {
      RETURN_IF_ERROR(Need(ChainLength(*part, 0) <= kMaxChain, place,
                           absl::StrCat("leads to a cycle of references, or through more than ",
                                        kMaxChain, " schemas for one value")));
    }
    return absl::OkStatus();
  }

 private:
  absl::Status AddSchema(const Json& schema, const std::string& place) {
    compiled_.parts[place] = &schema;
    if (schema.is_boolean()) return absl::OkStatus();
    RETURN_IF_ERROR(Need(schema.is_object(), place, "must be a schema: an object or a boolean"));
    for (const auto& [keyword, value] : schema.get_ref<const Json::object_t&>()) {
      const std::string inner = PointerTo(place, keyword);
      const auto known = Keywords().find(keyword);
      // Below the top, "$id" would change what references mean.
      RETURN_IF_ERROR(Need(known != Keywords().end() && (keyword != "$id" || place == "#"), inner,
                           "is not a keyword that can be enforced"));
      RETURN_IF_ERROR(AddKeyword(known->second, value, inner));
    }
    return absl::OkStatus();
  }

  absl::Status AddKeyword(Takes takes, const Json& value, const std::string& place) {
    const bool is_list = value.is_array() && !value.empty();
    switch (takes) {
      case Takes::kAnything:
        break;
      case Takes::kBoolean:
        return Need(value.is_boolean(), place, "must be true or false");
      case Takes::kCount:
        return Need(value.is_number_unsigned(), place, "must be a whole number from 0");
      case Takes::kFormat:
        return Need(value.is_string() && IsKnownFormat(value.get<std::string>()), place,
                    "must be a format that can be enforced: " + KnownFormats());
      case Takes::kList:
        return Need(is_list, place, "must be a list that is not empty");
      case Takes::kNames:
        return Need(IsNames(value), place, "must be a list of names");
      case Takes::kNamesByName:
        return Need(value.is_object() && std::all_of(value.begin(), value.end(), IsNames), place,
                    "must be an object of lists of names");
      case Takes::kNumber:
        return Need(value.is_number(), place, "must be a number");
      case Takes::kPattern:
        RETURN_IF_ERROR(Need(value.is_string(), place, "must be a string"));
        return AddPattern(value.get<std::string>(), place);
      case Takes::kPositiveNumber:
        return Need(value.is_number() && value.get<double>() > 0, place, "must be above 0");
      case Takes::kSchema:
        return AddSchema(value, place);
      case Takes::kSchemas:
        RETURN_IF_ERROR(Need(is_list, place, "must be a list of schemas that is not empty"));
        for (size_t i = 0; i < value.size(); ++i) {
          RETURN_IF_ERROR(AddSchema(value[i], absl::StrCat(place, "/", i)));
        }
        break;
      case Takes::kSchemasByName:
      case Takes::kSchemasByPattern:
        RETURN_IF_ERROR(Need(value.is_object(), place, "must be an object of schemas"));
        for (const auto& [key, schema] : value.get_ref<const Json::object_t&>()) {
          const std::string inner = PointerTo(place, key);
          if (takes == Takes::kSchemasByPattern) RETURN_IF_ERROR(AddPattern(key, inner));
          RETURN_IF_ERROR(AddSchema(schema, inner));
        }
        break;
      case Takes::kText:
        return Need(value.is_string(), place, "must be a string");
      case Takes::kTypes:
        return Need(
            is_list ? std::all_of(value.begin(), value.end(), IsTypeName) : IsTypeName(value),
            place, "must name array, boolean, integer, null, number, object or string");
    }
    return absl::OkStatus();
  }

  absl::Status AddPattern(const std::string& pattern, const std::string& place) {
    if (compiled_.patterns.contains(pattern)) return absl::OkStatus();
    absl::StatusOr<std::unique_ptr<RE2>> compiled = budget_.Compile(pattern);
    RETURN_IF_ERROR(Need(compiled.ok(), place, compiled.status().message()));
    compiled_.patterns[pattern] = *std::move(compiled);
    return absl::OkStatus();
  }

  // More than kMaxChain for a cycle.
  int ChainLength(const Json& schema, int above) {
    if (above > kMaxChain) return above;
    if (const auto known = chains_.find(&schema); known != chains_.end()) return known->second;
    std::vector<const Json*> next;
    if (schema.contains("$ref")) next.push_back(compiled_.parts.at(TextMember(schema, "$ref")));
    for (const char* keyword : {"not", "if", "then", "else"}) {
      if (schema.contains(keyword)) next.push_back(&Member(schema, keyword));
    }
    for (const char* keyword : {"allOf", "anyOf", "oneOf"}) {
      for (const Json& part : Member(schema, keyword)) next.push_back(&part);
    }
    int length = 1;
    for (const Json* part : next) {
      length = std::max(length, 1 + ChainLength(*part, above + 1));
      if (length > kMaxChain) break;
    }
    return chains_[&schema] = length;
  }

  CompiledSchema& compiled_;
  PatternBudget budget_;
  std::map<const Json*, int> chains_;
};

}  // namespace

absl::StatusOr<CompiledSchema> CompileSchema(absl::string_view text) {
  if (text.size() > kMaxSchemaBytes) {
    return absl::InvalidArgumentError(
        absl::StrCat("a schema has at most ", kMaxSchemaBytes, " bytes, not ", text.size()));
  }
  ASSIGN_OR_RETURN(Json root, ParseObject(text));
  CompiledSchema compiled{.root = std::make_unique<const Json>(std::move(root))};
  RETURN_IF_ERROR(Compiler(compiled).Run());
  return compiled;
}

std::string PointerTo(absl::string_view pointer, absl::string_view key) {
  return absl::StrCat(pointer, "/", absl::StrReplaceAll(key, {{"~", "~0"}, {"/", "~1"}}));
}

}  // namespace steadyhand::planner
