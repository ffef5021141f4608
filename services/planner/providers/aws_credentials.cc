// An AWS access key, given or obtained from STS for an identity token.

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>
#include <absl/time/clock.h>
#include <re2/re2.h>

#include "services/lib/base/status.h"
#include "services/planner/providers/credentials.h"

namespace steadyhand::planner {
namespace {

// The default profile of a file in the form of ~/.aws/credentials.
Grant ReadProfile(absl::string_view text) {
  Grant grant;
  bool is_default = true;
  for (absl::string_view line : absl::StrSplit(text, '\n')) {
    line = absl::StripAsciiWhitespace(line);
    if (absl::StartsWith(line, "[")) is_default = line == "[default]";
    const std::pair<std::string, std::string> entry = absl::StrSplit(line, absl::MaxSplits('=', 1));
    const std::string name = absl::AsciiStrToLower(absl::StripAsciiWhitespace(entry.first));
    const std::string value(absl::StripAsciiWhitespace(entry.second));
    if (is_default && name == "aws_access_key_id") grant.key_id = value;
    if (is_default && name == "aws_secret_access_key") grant.secret = value;
    if (is_default && name == "aws_session_token") grant.token = value;
  }
  return grant;
}

// The values that are read this way hold no markup and no entity.
std::string XmlElement(const std::string& xml, absl::string_view name) {
  std::string value;
  RE2::PartialMatch(xml, absl::StrCat("<", name, R"(>\s*([^<\s]*)\s*</)"), &value);
  return value;
}

class AwsCredentials : public CloudCredentials {
 public:
  AwsCredentials(const wire::ProviderConfig& config, const Variables& variables,
                 http::Client& client)
      : config_(config),
        client_(client),
        from_variables_{variables("AWS_ACCESS_KEY_ID"), variables("AWS_SECRET_ACCESS_KEY"),
                        variables("AWS_SESSION_TOKEN")} {}

  absl::Status Check() const override {
    if (!AssumesRole()) return GivenKey().status();
    if (config_.role_arn().empty() || config_.credentials_file().empty()) {
      return absl::FailedPreconditionError(
          "give role_arn and credentials_file, or AWS_ROLE_ARN and AWS_WEB_IDENTITY_TOKEN_FILE");
    }
    return ReadCredentialFile(config_.credentials_file()).status();
  }

  absl::Status Authorize(http::Request& request, const std::stop_token& stop) override {
    ASSIGN_OR_RETURN(const Grant grant, AssumesRole()
                                            ? cache_.Get([&] { return AssumeRole(stop); }, stop)
                                            : GivenKey());
    request.aws = {config_.region(),
                   config_.api() == wire::API_BEDROCK ? "bedrock-mantle" : "bedrock", grant.key_id,
                   grant.secret};
    if (!grant.token.empty()) request.headers.push_back("x-amz-security-token: " + grant.token);
    return absl::OkStatus();
  }

  bool Forget() override {
    cache_.Forget();
    return AssumesRole();
  }

 private:
  bool AssumesRole() const { return config_.credentials() == wire::CREDENTIALS_AWS_WEB_IDENTITY; }

  absl::StatusOr<Grant> GivenKey() const {
    Grant grant = from_variables_;
    const std::string& file = config_.credentials_file();
    if (!file.empty()) {
      ASSIGN_OR_RETURN(const std::string text, ReadCredentialFile(file));
      grant = ReadProfile(text);
    }
    if (!grant.key_id.empty() && !grant.secret.empty()) return grant;
    return absl::FailedPreconditionError(
        file.empty() ? "set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or give credentials_file"
                     : file + " lacks aws_access_key_id or aws_secret_access_key under [default]");
  }

  absl::StatusOr<Grant> AssumeRole(const std::stop_token& stop) {
    // Kubernetes replaces it, so it is read each time.
    ASSIGN_OR_RETURN(const std::string identity, ReadCredentialFile(config_.credentials_file()));
    const std::string url = config_.token_url().empty()
                                ? absl::StrCat("https://sts.", config_.region(), ".amazonaws.com/")
                                : config_.token_url();
    ASSIGN_OR_RETURN(const std::string xml, PostForGrant(client_, RequestTo(config_, url),
                                                         {{"Action", "AssumeRoleWithWebIdentity"},
                                                          {"Version", "2011-06-15"},
                                                          {"RoleArn", config_.role_arn()},
                                                          {"RoleSessionName", "steadyhand"},
                                                          {"WebIdentityToken", identity}},
                                                         stop));
    Grant grant{XmlElement(xml, "AccessKeyId"), XmlElement(xml, "SecretAccessKey"),
                XmlElement(xml, "SessionToken")};
    absl::Time expiry;
    if (grant.key_id.empty() || grant.secret.empty() ||
        !absl::ParseTime(absl::RFC3339_full, XmlElement(xml, "Expiration"), &expiry, nullptr)) {
      return absl::UnavailableError("the answer of " + url + " holds no credentials");
    }
    grant.lifetime = expiry - absl::Now();
    return grant;
  }

  const wire::ProviderConfig& config_;
  http::Client& client_;
  const Grant from_variables_;
  GrantCache cache_;
};

}  // namespace

std::unique_ptr<CloudCredentials> NewAwsCredentials(const wire::ProviderConfig& config,
                                                    const Variables& variables,
                                                    http::Client& client) {
  return std::make_unique<AwsCredentials>(config, variables, client);
}

}  // namespace steadyhand::planner
