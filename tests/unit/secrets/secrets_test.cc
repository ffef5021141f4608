#include <absl/strings/str_cat.h>
#include <gmock/gmock.h>

#include "services/executor/lease/report_scrubbing.h"
#include "services/lib/base/files.h"
#include "services/lib/base/masking.h"
#include "services/lib/secrets/scrubber.h"
#include "services/lib/secrets/totp.h"
#include "services/lib/session/blobs.h"
#include "services/planner/secrets/discreet_chat.h"
#include "services/planner/secrets/sealer.h"
#include "services/planner/secrets/vault.h"
#include "tests/support/checks.h"
#include "tests/support/temp_dir.h"

namespace steadyhand::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

secrets::Secrets Declare(const std::map<std::string, std::string>& values) {
  secrets::Secrets all;
  for (const auto& [name, value] : values) {
    all.Add()->set_name(name);
    all.rbegin()->set_value(value);
  }
  return all;
}

wire::SessionKey KeyOf(const std::string& tenant, const std::string& name) {
  wire::SessionKey key;
  key.set_tenant(tenant);
  key.set_name(name);
  return key;
}

TEST(TotpTest, GivesTheCodesOfRfc6238) {
  const std::string ten = "GEZDGNBVGY3TQOJQ";
  const auto code = [](const std::string& seed, const char* algorithm, int64_t seconds) {
    return Must(secrets::Totp::Parse(absl::StrCat("otpauth://totp/a?digits=8&algorithm=", algorithm,
                                                  "&secret=", seed)))
        .CodeAt(absl::FromUnixSeconds(seconds));
  };
  EXPECT_EQ(code(ten + ten, "SHA1", 59), "94287082");
  EXPECT_EQ(code(ten + ten, "SHA1", 1111111109), "07081804");
  EXPECT_EQ(code(ten + ten, "SHA1", 20000000000), "65353130");
  EXPECT_EQ(code(ten + ten + ten + "GEZA====", "SHA256", 59), "46119246");
  EXPECT_EQ(code(ten + ten + ten + ten + ten + ten + "GEZDGNA=", "SHA512", 59), "90693936");
  EXPECT_EQ(
      Must(secrets::Totp::Parse("gezd gnbv gy3t qojq" + ten)).CodeAt(absl::FromUnixSeconds(59)),
      "287082");
  EXPECT_FALSE(secrets::Totp::Parse("not base32: 0189!").ok());
}

TEST(PlaceholderTest, IsOnlyTypedAndNeverInAUrl) {
  const auto allowed = [](const std::string& text) {
    v1::Action action;
    action.mutable_type_text()->set_text(text);
    return secrets::CheckPlaceholders(action, Declare({{"a", ""}})).ok();
  };
  for (const char* text : {"{{secret:a}}", "{{secret:a}}@example.com\t{{secret:a}}\n",
                           "https://example.com/\n{{secret:a}}", "DOMAIN\\{{secret:a}}"}) {
    EXPECT_TRUE(allowed(text)) << text;
  }
  for (const char* text :
       {"{{secret:b}}", "{{secret:a", "https://example.com/?p={{secret:a}}",
        "example.com/ {{secret:a}}", "{{secret:a}}.example.com/", "ftp://u:{{secret:a}}@host"}) {
    EXPECT_FALSE(allowed(text)) << text;
  }
}

TEST(ScrubberTest, KnowsAValueInAUrlWithinAUrl) {
  const secrets::Scrubber scrubber(Declare({{"t", "ab+c/d=="}}));
  EXPECT_EQ(scrubber.Scrub("?next=%3Ft%3Dab%252Bc%252Fd%253D%253D&t=ab%2bc%2fd%3d%3d"),
            "?next=%3Ft%3D{{secret:t}}&t={{secret:t}}");
}

TEST(ScrubberTest, LeavesNoPartOfAValueHoweverTheTextIsSplit) {
  const secrets::Scrubber scrubber(
      Declare({{"a", "abcd"}, {"b", "cdef"}, {"q", "p\"w d"}, {"admin", "admin"}}));
  const std::string text = R"(abcdef abc p"w d p\"w d p%22w+d admin {{secret:admin}} ab)";
  const std::string scrubbed =
      "{{secret:a}}{{secret:b}} abc {{secret:q}} {{secret:q}} {{secret:q}} {{secret:admin}} "
      "{{secret:admin}} ab";
  EXPECT_EQ(scrubber.Scrub(text), scrubbed);
  for (size_t size = 1; size < text.size(); ++size) {
    std::string pending;
    std::string shown;
    for (size_t at = 0; at < text.size(); at += size) {
      shown += scrubber.Release(pending += text.substr(at, size));
    }
    EXPECT_EQ(shown + scrubber.Scrub(pending), scrubbed) << size;
  }
}

TEST(ScrubberTest, EachCopyOfAStoredFileIsScrubbedAndRenamed) {
  wire::PerformRequest request;
  *request.mutable_secrets() = Declare({{"a", "abcd"}});
  wire::BatchReport report;
  for (const int copy : {0, 1}) {
    request.add_actions()->mutable_get_file();
    *report.add_blobs() = MakeBlob("1 abcd", "text/plain");
    *report.add_results()->mutable_file() = report.blobs(copy).ref();
  }
  executor::ScrubReport(request, report);
  for (const int copy : {0, 1}) {
    EXPECT_EQ(report.blobs(copy).data(), "1 {{secret:a}}");
    EXPECT_EQ(report.results(copy).file().sha256(), MakeBlob("1 {{secret:a}}", "").ref().sha256());
  }
}

TEST(ScrubberTest, FindsAValueThatOnlyTheRawStreamHoldsEscapedAndInPieces) {
  struct CutOff : planner::Chat {
    absl::StatusOr<planner::Answer> Ask(const planner::Question&, const std::stop_token&) override {
      planner::Answer reply{.blobs = {MakeBlob(R"(data: {"delta":{"json":"{\"t\":\"gr\\u00"}})"
                                               "\n\n"
                                               R"(data: {"delta":{"json":"fcn7"}})"
                                               "\n\n",
                                               "text/event-stream")}};
      *std::get<v1::ModelReplied>(reply.event).mutable_raw() = reply.blobs[0].ref();
      return reply;
    }
  } chat;
  const auto reply = Must(planner::AskDiscreetly(chat, {.model = {}, .conversation = {}},
                                                 secrets::Scrubber(Declare({{"a", "grün7"}})), {}));
  EXPECT_TRUE(std::get<v1::ModelReplied>(reply.event).scrubbed());
  EXPECT_EQ(reply.blobs.at(0).data(), R"({"/delta/json":"{\"t\":\"{{secret:a}}"})");
}

TEST(SealerTest, OpensOnlyForTheSameTenantAndSessionAndAKeptKey) {
  const TempDir folder;
  const auto load = [&](const std::string& keys) {
    Must(WriteFile(folder.path() / "key", keys));
    return planner::Sealer::Load(folder.path() / "key");
  };
  const std::string first(32, '1');
  const std::string second(32, '2');
  const wire::SessionKey session = KeyOf("t", "sessions/a");
  const planner::Sealer sealer = Must(load(first));
  std::string sealed = sealer.Seal(session, "value");
  EXPECT_NE(sealed, sealer.Seal(session, "value"));
  EXPECT_EQ(Must(Must(load(second + "\n" + first + "\n")).Open(session, sealed)), "value");
  EXPECT_FALSE(Must(load(second)).Open(session, sealed).ok());
  EXPECT_FALSE(sealer.Open(KeyOf("u", "sessions/a"), sealed).ok());
  EXPECT_FALSE(sealer.Open(KeyOf("t", "sessions/b"), sealed).ok());
  sealed[14] ^= 1;
  EXPECT_FALSE(sealer.Open(session, sealed).ok());
  EXPECT_EQ(Must(Must(load("\uFEFF" + first + " \r\n\r\n" + second))
                     .Open(session, sealer.Seal(session, "value"))),
            "value");
  EXPECT_THAT(load(first + "\n\nshort").status().ToString(), HasSubstr("key:3: each line"));
  EXPECT_THAT(load("\n").status().ToString(), HasSubstr("holds no sealing key"));
}

TEST(VaultTest, RefusesWhatItCannotKeepAndNeverQuotesIt) {
  const TempDir folder;
  std::filesystem::create_directory(folder.path() / "other");
  Must(WriteFile(folder.path() / "other" / "a", "theirs"));
  wire::SecretsConfig config;
  config.set_folder(folder.path());
  const std::tuple<const char*, const char*, const char*> cases[] = {
      {"a", "", "no readable mounted secret"},
      {"../other/a", "", "name must be"},
      {"a", "xyz", "4 to 4096"},
      {"a", "xyz\nxyz", "control characters"},
      {"a", "xyz-run", "only be typed"},
      {"a", "xyz-fine", "sealing_key_file"}};
  for (const auto& [name, value, words] : cases) {
    v1::SessionSpec spec;
    *spec.mutable_secrets() = Declare({{name, value}});
    spec.mutable_desktop()->add_applications()->add_command("xyz-run");
    const absl::Status status = planner::Vault(config, KeyOf("t", "s")).Deposit(spec).status();
    EXPECT_THAT(status.ToString(), AllOf(HasSubstr(words), Not(HasSubstr("xyz"))));
    EXPECT_EQ(spec.secrets(0).value(), "");
  }
}

TEST(VaultTest, ReadsAMountedSecretAsWindowsSavesIt) {
  const TempDir folder;
  std::filesystem::create_directory(folder.path() / "t");
  wire::SecretsConfig config;
  config.set_folder(folder.path());
  const auto withdraw = [&](const std::string& bytes) {
    Must(WriteFile(folder.path() / "t" / "a", bytes));
    return planner::Vault(config, KeyOf("t", "s")).Withdraw(Declare({{"a", ""}}), {}, "");
  };
  EXPECT_EQ(Must(withdraw("\uFEFF pass \r\n")).secrets[0].value(), " pass ");
  EXPECT_EQ(withdraw("pass\nword").status().message(),
            R"(the secret "a": its mounted file:2: the file must hold one value, on one line)");
}

TEST(VaultTest, WithoutASealingKeyACallersWordsStayWhateverTheyStartWith) {
  const wire::SecretsConfig config;
  v1::Goal words;
  words.set_task("sealed: done");
  EXPECT_TRUE(planner::Vault(config, KeyOf("t", "s")).OpenWords(words));
  EXPECT_EQ(words.task(), "sealed: done");
}

TEST(MaskingTest, MasksTheSameWholeAndInPieces) {
  const std::string filler(24, 'x');
  const std::pair<std::string, std::string> cases[] = {
      {"use sk-ant-" + filler + " now", "use [masked] now"},
      {"a\\nghp_" + filler, "a\\n[masked]"},
      {"Authorization: Bearer " + filler, "Authorization: Bearer [masked]"},
      {"DB_PASSWORD=hunter2 x\nPassword: two\nok",
       "DB_PASSWORD=[masked] x\nPassword: [masked]\nok"},
      {"the password is hunter2", "the password is [masked]"},
      {R"(password = "two words" x)", R"(password = "[masked]" x)"},
      {R"({"password": "a \" b", "n": 1})", R"({"password": "[masked]", "n": 1})"},
      {R"({"text":"{\"token\":\"a b\"}"})", R"({"text":"{\"token\":\"[masked]\"}"})"},
      {"https://u:hunter2@h/?a=1&access_token=abc&b=2",
       "https://u:[masked]@h/?a=1&access_token=[masked]&b=2"},
      {"a -----BEGIN RSA PRIVATE KEY-----\nAA\n-----END RSA PRIVATE KEY-----\nb", "a [masked]\nb"},
      {"password: {{secret:a}} {{secret:b}}", ""},
      {R"({"label":"Password:","token": 5,"input_tokens":7})", ""},
      {"the task-" + filler + " has a password field", ""},
  };
  for (const auto& [text, masked] : cases) {
    const std::string& expected = masked.empty() ? text : masked;
    EXPECT_EQ(MaskCredentials(text), expected);
    MaskingStream stream;
    std::string shown;
    for (const char c : text) shown += stream.Add({&c, 1});
    EXPECT_EQ(shown + stream.Flush(), expected);
  }
}

}  // namespace
}  // namespace steadyhand::testing
