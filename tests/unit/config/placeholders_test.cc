#include "services/planner/settings/placeholders.h"

#include "tests/support/checks.h"

namespace steadyhand::planner {
namespace {

TEST(SecretsInWordsTest, AMisspeltPlaceholderIsRefused) {
  const auto is_invalid = [](const char* words) {
    return testing::IsError(absl::StatusCode::kInvalidArgument, words);
  };
  v1::SessionSpec spec;
  EXPECT_THAT(CheckSecretsAreDeclared("Type {{secret:password}}", spec),
              is_invalid("none is declared"));
  spec.add_secrets()->set_name("password");
  spec.mutable_browser()->add_cookies()->set_name("sid");
  testing::Must(CheckSecretsAreDeclared(
      "{{secret:password}}{{secret:cookie.sid}} {{secret}} ${{ secrets.OTHER }}", spec));
  for (const char* words :
       {"{{secret:password}}, then {{secret:pasword}}", "{{ secret: password }}",
        "{{Secret:password}}", "{{secrets:password}}", "{{secret:password} now"}) {
    EXPECT_THAT(CheckSecretsAreDeclared(words, spec),
                is_invalid(R"(Did you mean "{{secret:password}}"?)"));
  }
}

}  // namespace
}  // namespace steadyhand::planner
