#include "services/stand_in_model/gemini/settings.h"

#include <set>

#include <absl/strings/ascii.h>
#include <absl/strings/str_cat.h>

#include "services/stand_in_model/gemini/proto_json.h"

namespace steadyhand::stand_in::gemini {
namespace {

// Enum values may come in either case.
std::string ReadEnum(const Node& node, Words values) {
  std::string value = absl::AsciiStrToUpper(node.String());
  if (!IsAnyOf(value, values)) node.OneOf(values);
  return value;
}

// `parameters` is a protocol buffer with only some of JSON Schema's keywords.
void CheckSchema(const Node& schema) {
  if (!schema.present()) return;
  AllowFields(schema, {"type",          "format",    "title",
                       "description",   "nullable",  "enum",
                       "items",         "minItems",  "maxItems",
                       "properties",    "required",  "minProperties",
                       "maxProperties", "minimum",   "maximum",
                       "minLength",     "maxLength", "pattern",
                       "example",       "anyOf",     "propertyOrdering",
                       "default"});
  const std::string type = ReadEnum(
      schema["type"], {"STRING", "NUMBER", "INTEGER", "BOOLEAN", "ARRAY", "OBJECT", "NULL"});
  schema["enum"].Strings();
  CheckSchema(type == "ARRAY" ? schema.Required("items") : schema["items"]);
  for (const auto& [name, property] : schema["properties"].Members()) CheckSchema(property);
  for (const Node& choice : Field(schema, "anyOf").Items()) CheckSchema(choice);
}

void CheckComputerUse(const Node& tool) {
  AllowFields(tool, {"environment", "excludedPredefinedFunctions", "enablePromptInjectionDetection",
                     "disabledSafetyPolicies"});
  if (tool.present() && ReadEnum(tool["environment"], {"ENVIRONMENT_DESKTOP"}).empty()) {
    tool["environment"].Fail("The stand-in plays only ENVIRONMENT_DESKTOP");
  }
  Field(tool, "excludedPredefinedFunctions").Strings();
  Field(tool, "enablePromptInjectionDetection").Bool();
}

}  // namespace

void ReadTools(const Node& root, Transcript& transcript) {
  std::set<absl::string_view> names;
  for (const Node& tool : root["tools"].Items()) {
    AllowFields(tool, {"computerUse", "functionDeclarations"});
    CheckComputerUse(Field(tool, "computerUse"));
    for (const Node& function : Field(tool, "functionDeclarations").Items()) {
      AllowFields(function, {"name", "description", "parameters", "parametersJsonSchema",
                             "response", "responseJsonSchema"});
      const absl::string_view name = function.Required("name").String();
      if (!names.insert(name).second)
        function.Fail(absl::StrCat("Duplicate function declaration found: ", name));
      if (function["parameters"].present() && Field(function, "parametersJsonSchema").present()) {
        function.Fail("parameters and parametersJsonSchema are mutually exclusive");
      }
      CheckSchema(function["parameters"]);
    }
  }
  transcript.asks_for_verdict = names.contains(kVerdictTool);
  const Node config = Field(root, "toolConfig");
  AllowFields(config, {"functionCallingConfig"});
  const Node calling = Field(config, "functionCallingConfig");
  AllowFields(calling, {"mode", "allowedFunctionNames"});
  transcript.forbids_calls =
      ReadEnum(calling["mode"], {"AUTO", "ANY", "NONE", "VALIDATED"}) == "NONE";
}

bool ReadGenerationConfig(const Node& config) {
  AllowFields(config, {"thinkingConfig", "maxOutputTokens", "temperature", "topP", "topK", "seed",
                       "candidateCount", "stopSequences", "mediaResolution", "responseMimeType",
                       "responseSchema", "responseJsonSchema", "responseModalities",
                       "presencePenalty", "frequencyPenalty"});
  Field(config, "maxOutputTokens").Integer(1, 1);
  const Node thinking = Field(config, "thinkingConfig");
  AllowFields(thinking, {"includeThoughts", "thinkingLevel", "thinkingBudget"});
  if (!ReadEnum(Field(thinking, "thinkingLevel"), {"MINIMAL", "LOW", "MEDIUM", "HIGH"}).empty() &&
      Field(thinking, "thinkingBudget").present()) {
    thinking.Fail("You can only set one of thinking budget and thinking level.");
  }
  return Field(thinking, "includeThoughts").Bool();
}

}  // namespace steadyhand::stand_in::gemini
