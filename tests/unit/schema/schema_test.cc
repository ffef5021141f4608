#include "services/planner/schema/schema.h"

#include <string>

#include <absl/strings/str_cat.h>
#include <gmock/gmock.h>

namespace steadyhand::planner {
namespace {

using ::testing::HasSubstr;

std::string SchemaOfV(absl::string_view schema) {
  return absl::StrCat(R"({"type":"object","properties":{"v":)", schema, "}}");
}

std::string Verdict(absl::string_view value, const std::string& schema) {
  EXPECT_EQ(CheckSchema(schema), absl::OkStatus());
  return std::string(CheckAgainstSchema(absl::StrCat(R"({"v":)", value, "}"), schema).message());
}

TEST(SchemaTest, EnforcesEachKeyword) {
  const struct {
    const char *schema, *good, *bad, *words;
  } cases[] = {
      {R"({"type":"integer"})", "2.0", "2.5", R"("/v" must be of type "integer")"},
      {R"({"type":["string","null"]})", "null", "true", "not boolean"},
      {R"({"const":{"a":1,"b":null}})", R"({"b":null,"a":1.0})", R"({"a":1})", "must be {"},
      {R"({"const":null})", "null", "0", "must be null"},
      {R"({"enum":["a",1]})", "1", R"("1")", "one of"},
      {R"({"maximum":9007199254740992})", "9007199254740992", "9007199254740993", "at most"},
      {R"({"minimum":1})", "1", "-1", "at least 1"},
      {R"({"exclusiveMinimum":0,"exclusiveMaximum":1})", "0.5", "1", "below 1"},
      {R"({"multipleOf":0.01})", "123456.78", "19.991", "multiple"},
      {R"({"multipleOf":2})", "4", "4.5", "multiple"},
      {R"({"maxLength":2})", R"("é€")", R"("a\u0000b")", "at most 2 characters"},
      {R"({"pattern":"^INV-\\d+$"})", R"("INV-7")", R"("INV-7\n")", "pattern"},
      {R"({"format":"date"})", R"("2024-02-29")", R"("2023-02-29")", "format date"},
      {R"({"format":"date-time"})", R"("2024-01-01T10:00:00Z")", R"("2024-01-01")", "format"},
      {R"({"prefixItems":[true],"items":{"type":"null"}})", "[1,null]", "[1,2]", R"("/v/1")"},
      {R"({"minItems":1,"uniqueItems":true})", "[1,2]", "[1,1.0]", "differ"},
      {R"({"contains":{"const":1}})", "[2,1]", "[2]", "contain"},
      {R"({"required":["a"]})", R"({"a":null})", "{}", R"(property "a")"},
      {R"({"dependentRequired":{"a":["b"]}})", "{}", R"({"a":1})", R"(property "b")"},
      {R"({"patternProperties":{"^x":true},"additionalProperties":false})", R"({"x1":1})",
       R"({"y":1})", R"("/v/y" is not allowed)"},
      {R"({"propertyNames":{"maxLength":1}})", R"({"a":1})", R"({"ab":1})", "its name"},
      {R"({"anyOf":[{"type":"null"},{"minimum":3}]})", "3", "2", "none of its choices"},
      {R"({"oneOf":[{"minimum":1},{"maximum":3}]})", "4", "2", "one choice"},
      {R"({"allOf":[{"not":{"const":1}}]})", "2", "1", "must not"},
      {R"({"if":{"minimum":5},"then":{"const":9},"else":{"const":1}})", "9", "2", "must be 1"},
      {R"({"$ref":"#","maxProperties":1})", R"({"v":{"v":{}}})", R"({"v":{"v":1}})", "/v/v/v"},
  };
  for (const auto& one : cases) {
    SCOPED_TRACE(one.schema);
    EXPECT_EQ(Verdict(one.good, SchemaOfV(one.schema)), "");
    EXPECT_THAT(Verdict(one.bad, SchemaOfV(one.schema)), HasSubstr(one.words));
  }
}

TEST(SchemaTest, RefusesByNameWhatItCannotEnforce) {
  const std::pair<std::string, const char*> cases[] = {
      {"[]", "not a well-formed JSON object"},
      {R"({"type":"array"})", "#/type"},
      {R"({"type":"object","anyOf":[true]})", "#/anyOf"},
      {SchemaOfV(R"({"unevaluatedItems":false})"), "#/properties/v/unevaluatedItems"},
      {SchemaOfV(R"({"format":"color"})"), "date-time"},
      {SchemaOfV(R"({"minimum":"1"})"), "must be a number"},
      {SchemaOfV(R"({"items":[true]})"), "must be a schema"},
      {SchemaOfV(R"js({"pattern":"(?=a)"})js"), "RE2"},
      {SchemaOfV(R"({"$ref":"https://example.com/s.json"})"), "Nothing is fetched"},
      {SchemaOfV(R"({"$ref":"#/properties"})"), "must name a part"},
      {SchemaOfV(R"({"anyOf":[{"$ref":"#/properties/v"},{"$ref":"#/properties/v"}]})"), "cycle"},
  };
  for (const auto& [schema, words] : cases) {
    EXPECT_THAT(std::string(CheckSchema(schema).message()), HasSubstr(words)) << schema;
  }
}

TEST(SchemaTest, MatchesLongText) {
  EXPECT_EQ(Verdict('"' + std::string(200'000, 'a') + '"', SchemaOfV(R"({"pattern":"^(a|b)*$"})")),
            "");
}

TEST(SchemaTest, GivingUpIsNeverAPass) {
  // 10^9 checks, which under "not" would pass if running out counted as a mismatch.
  std::string schema = R"({"type":"object","not":{"$ref":"#/$defs/0"},"$defs":{)";
  for (int level = 0; level < 9; ++level) {
    absl::StrAppend(&schema, "\"", level, R"(":{"allOf":[)");
    for (int i = 0; i < 10; ++i)
      absl::StrAppend(&schema, R"({"$ref":"#/$defs/)", level + 1, "\"},");
    schema += "true]},";
  }
  EXPECT_THAT(Verdict("1", schema + R"("9":true}})"), HasSubstr("too large"));
}

}  // namespace
}  // namespace steadyhand::planner
