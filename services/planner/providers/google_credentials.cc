// An OAuth token for a service account's key, a federated identity, a person's sign-in with gcloud
// or the metadata service.

#include <absl/strings/escaping.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>
#include <absl/time/clock.h>
#include <openssl/evp.h>
#include <openssl/pem.h>

#include "services/lib/base/status.h"
#include "services/lib/json/json.h"
#include "services/planner/providers/credentials.h"

namespace steadyhand::planner {
namespace {

constexpr const char* kScope = "https://www.googleapis.com/auth/cloud-platform";
constexpr const char* kOAuthUrl = "https://oauth2.googleapis.com/token";

absl::StatusOr<std::string> SignRs256(const std::string& pem, absl::string_view text) {
  const std::unique_ptr<BIO, decltype(&BIO_free)> input(
      BIO_new_mem_buf(pem.data(), static_cast<int>(pem.size())), BIO_free);
  // An encrypted key must fail, and not ask at a terminal.
  const auto no_password = [](char*, int, int, void*) { return -1; };
  const std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)> key(
      PEM_read_bio_PrivateKey(input.get(), nullptr, no_password, nullptr), EVP_PKEY_free);
  const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> signer(EVP_MD_CTX_new(),
                                                                       EVP_MD_CTX_free);
  size_t size = key == nullptr ? 0 : EVP_PKEY_get_size(key.get());
  std::string signature(size, '\0');
  if (key == nullptr || EVP_PKEY_is_a(key.get(), "RSA") != 1 ||
      EVP_DigestSignInit(signer.get(), nullptr, EVP_sha256(), nullptr, key.get()) != 1 ||
      EVP_DigestSign(signer.get(), reinterpret_cast<unsigned char*>(signature.data()), &size,
                     reinterpret_cast<const unsigned char*>(text.data()), text.size()) != 1) {
    return absl::FailedPreconditionError("the service account's private_key is no RSA key in PEM");
  }
  return signature.substr(0, size);
}

absl::StatusOr<Grant> ReadGrant(const absl::StatusOr<std::string>& body) {
  RETURN_IF_ERROR(body.status());
  const Json answer = ParseObject(*body).value_or(Json());
  Grant grant{.token = TextMember(answer, "access_token") + TextMember(answer, "accessToken"),
              .lifetime = absl::Seconds(CountMember(answer, "expires_in"))};
  if (absl::Time expiry;
      absl::ParseTime(absl::RFC3339_full, TextMember(answer, "expireTime"), &expiry, nullptr)) {
    grant.lifetime = expiry - absl::Now();
  }
  if (grant.token.empty()) return absl::UnavailableError("Google's answer holds no access token");
  return grant;
}

class GoogleCredentials : public CloudCredentials {
 public:
  GoogleCredentials(const wire::ProviderConfig& config, http::Client& client)
      : config_(config), client_(client) {}

  absl::Status Check() const override {
    return AsksMetadata() ? absl::OkStatus() : ReadAccount().status();
  }

  absl::Status Authorize(http::Request& request, const std::stop_token& stop) override {
    ASSIGN_OR_RETURN(const Grant grant, cache_.Get([&] { return Fetch(stop); }, stop));
    request.headers.push_back("authorization: Bearer " + grant.token);
    return absl::OkStatus();
  }

  bool Forget() override {
    cache_.Forget();
    return true;
  }

 private:
  bool AsksMetadata() const { return config_.credentials() == wire::CREDENTIALS_GOOGLE_METADATA; }

  absl::StatusOr<Json> ReadAccount() const {
    const std::string& file = config_.credentials_file();
    if (file.empty()) {
      return absl::FailedPreconditionError(
          "give credentials_file or GOOGLE_APPLICATION_CREDENTIALS");
    }
    ASSIGN_OR_RETURN(const std::string text, ReadCredentialFile(file));
    // The parser's own error would quote the key.
    Json account = ParseObject(text).value_or(Json());
    const std::string type = TextMember(account, "type");
    if (type == "service_account" || type == "external_account" || type == "authorized_user") {
      return account;
    }
    return absl::FailedPreconditionError(
        file + " is not JSON of the type service_account, external_account or authorized_user");
  }

  std::string TokenUrl(const std::string& usual) const {
    return config_.token_url().empty() ? usual : config_.token_url();
  }

  absl::StatusOr<Grant> Fetch(const std::stop_token& stop) {
    if (AsksMetadata()) return FromMetadata(stop);
    ASSIGN_OR_RETURN(const Json account, ReadAccount());
    const std::string type = TextMember(account, "type");
    if (type == "authorized_user") return FromSignIn(account, stop);
    return type == "service_account" ? FromKey(account, stop) : FromIdentity(account, stop);
  }

  http::Request OAuthRequest(const Json& account) const {
    const std::string named = TextMember(account, "token_uri");
    return RequestTo(config_, TokenUrl(named.empty() ? kOAuthUrl : named));
  }

  absl::StatusOr<Grant> FromSignIn(const Json& account, const std::stop_token& stop) {
    return ReadGrant(PostForGrant(client_, OAuthRequest(account),
                                  {{"grant_type", "refresh_token"},
                                   {"client_id", TextMember(account, "client_id")},
                                   {"client_secret", TextMember(account, "client_secret")},
                                   {"refresh_token", TextMember(account, "refresh_token")}},
                                  stop));
  }

  absl::StatusOr<Grant> FromMetadata(const std::stop_token& stop) {
    const std::string root = TokenUrl("http://metadata.google.internal");
    return ReadGrant(AskForGrant(
        client_,
        {.method = "GET",
         .url = absl::StrCat(absl::StripSuffix(root, "/"),
                             "/computeMetadata/v1/instance/service-accounts/default/token"),
         .headers = {"Metadata-Flavor: Google"},
         .use_proxy = false},
        stop));
  }

  absl::StatusOr<Grant> FromKey(const Json& account, const std::stop_token& stop) {
    const int64_t now = absl::ToUnixSeconds(absl::Now());
    const Json header = {
        {"alg", "RS256"}, {"typ", "JWT"}, {"kid", TextMember(account, "private_key_id")}};
    const Json claims = {{"iss", TextMember(account, "client_email")},
                         {"scope", kScope},
                         {"aud", kOAuthUrl},
                         {"iat", now},
                         {"exp", now + 3600}};
    std::string assertion = absl::StrCat(absl::WebSafeBase64Escape(header.dump()), ".",
                                         absl::WebSafeBase64Escape(claims.dump()));
    ASSIGN_OR_RETURN(const std::string signature,
                     SignRs256(TextMember(account, "private_key"), assertion));
    absl::StrAppend(&assertion, ".", absl::WebSafeBase64Escape(signature));
    return ReadGrant(PostForGrant(
        client_, OAuthRequest(account),
        {{"grant_type", "urn:ietf:params:oauth:grant-type:jwt-bearer"}, {"assertion", assertion}},
        stop));
  }

  absl::StatusOr<Grant> FromIdentity(const Json& account, const std::stop_token& stop) {
    // Other sources would have the planner ask a metadata service or run a program.
    const Json& source = Member(account, "credential_source");
    if (TextMember(source, "file").empty()) {
      return absl::FailedPreconditionError("an external account needs credential_source.file");
    }
    ASSIGN_OR_RETURN(std::string identity, ReadCredentialFile(TextMember(source, "file")));
    if (const Json& format = Member(source, "format"); TextMember(format, "type") == "json") {
      identity = TextMember(ParseObject(identity).value_or(Json()),
                            TextMember(format, "subject_token_field_name").c_str());
    }
    ASSIGN_OR_RETURN(Grant federated,
                     ReadGrant(PostForGrant(
                         client_, RequestTo(config_, TokenUrl(TextMember(account, "token_url"))),
                         {{"grant_type", "urn:ietf:params:oauth:grant-type:token-exchange"},
                          {"audience", TextMember(account, "audience")},
                          {"scope", kScope},
                          {"requested_token_type", "urn:ietf:params:oauth:token-type:access_token"},
                          {"subject_token_type", TextMember(account, "subject_token_type")},
                          {"subject_token", identity}},
                         stop)));
    const std::string impersonation = TextMember(account, "service_account_impersonation_url");
    if (impersonation.empty()) return federated;
    http::Request request = RequestTo(config_, impersonation);
    const std::string body = Json({{"scope", Json::array({kScope})}}).dump();
    request.headers = {"content-type: application/json",
                       "authorization: Bearer " + federated.token};
    request.body = {body};
    return ReadGrant(AskForGrant(client_, std::move(request), stop));
  }

  const wire::ProviderConfig& config_;
  http::Client& client_;
  GrantCache cache_;
};

}  // namespace

std::unique_ptr<CloudCredentials> NewGoogleCredentials(const wire::ProviderConfig& config,
                                                       http::Client& client) {
  return std::make_unique<GoogleCredentials>(config, client);
}

}  // namespace steadyhand::planner
