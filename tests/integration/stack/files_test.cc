// A session's input and output files, from the caller's upload to the caller's download.

#include <random>

#include <absl/strings/str_cat.h>

#include "services/lib/base/crypto.h"
#include "services/lib/base/reasons.h"
#include "services/lib/base/status.h"
#include "tests/integration/stack/deployment.h"

namespace steadyhand::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::Pair;

constexpr size_t kLargestFile = size_t{32} << 20;

v1::SessionSpec WithInput(v1::SessionSpec spec, const std::string& path, const v1::BlobRef& ref) {
  v1::InputFile& input = *spec.add_inputs();
  input.set_path(path);
  *input.mutable_content() = ref;
  return spec;
}

std::vector<std::pair<std::string, std::string>> OutputsOf(Deployment& product,
                                                           const v1::Session& session) {
  std::vector<std::pair<std::string, std::string>> outputs;
  for (const v1::StoredFile& file : session.result().outputs()) {
    outputs.emplace_back(file.path(), product.Blob(file.content()));
  }
  return outputs;
}

TEST(FilesTest, ReachTheDesktopAndComeBackOrFailTheSession) {
  Deployment product({.script = R"(
conversations:
  - match: Transform
    turns:
      - calls: [{name: bash, input: {command: "sha256sum <in/big >sum; tr ab ba <in/big >swapped"}}]
      - text: Done.
  - match: Overdo
    turns:
      - calls:
          - name: bash
            input: {command: "echo x >small; mkfifo pipe; truncate -s 33M huge; truncate -s 32M a b"}
      - text: Done.
  - turns: [{text: Done.}])"});
  std::string big(kLargestFile, '\0');
  std::minstd_rand random(std::random_device{}());
  for (size_t i = 0; i < big.size(); i += 61) big[i] = static_cast<char>(random());
  v1::SessionSpec spec = Deployment::Spec("Transform", R"(
tools: {enabled: [shell]}
outputs: [{path: sum}, {path: absent, optional: true}, {path: swapped}, {path: ~/empty}])");
  spec = WithInput(spec, "in/big", Must(product.Upload(big)));
  const v1::Session session = product.Run(WithInput(spec, "empty", Must(product.Upload(""))));
  ASSERT_THAT(session, Succeeded());
  const auto outputs = OutputsOf(product, session);
  ASSERT_EQ(outputs.size(), 3);
  EXPECT_THAT(outputs[0], Pair("sum", Sha256Hex(big) + "  -\n"));
  for (size_t i = 0; i < big.size(); i += 61) {
    if (big[i] == 'a' || big[i] == 'b') big[i] = big[i] == 'a' ? 'b' : 'a';
  }
  EXPECT_TRUE(outputs[1].second == big);
  EXPECT_THAT(outputs[2], Pair("~/empty", ""));

  const auto overdo = [&](const std::string& declared) {
    return product.Run(
        Deployment::Spec("Overdo", "tools: {enabled: [shell]}\noutputs: " + declared));
  };
  const v1::Session missing = overdo("[{path: huge}, {path: pipe, optional: true}, {path: small}]");
  EXPECT_THAT(missing, FailedFor(v1::FAILURE_REASON_OUTPUT_MISSING, "too large"));
  EXPECT_THAT(OutputsOf(product, missing), ElementsAre(Pair("small", "x\n")));
  EXPECT_THAT(overdo("[{path: small}, {path: a}, {path: b}]"),
              FailedFor(v1::FAILURE_REASON_OUTPUT_MISSING, "64 MiB in all"));
  EXPECT_THAT(product.Run(WithInput(Deployment::Spec("Nothing"), "/dev/null/file",
                                    Must(product.Upload("x")))),
              FailedFor(v1::FAILURE_REASON_SETUP_FAILED, "/dev/null/file"));
}

TEST(FilesTest, BadOnesAreRefusedAndUnusedUploadsExpire) {
  constexpr auto kInvalid = absl::StatusCode::kInvalidArgument;
  Deployment product({});
  const v1::SessionSpec plain = Deployment::Spec("Nothing");
  EXPECT_THAT(product.Upload(std::string(kLargestFile + 1, 'x')), IsError(kInvalid, "32 MiB"));

  const v1::BlobRef used = Must(product.Upload("used"));
  const v1::BlobRef unused = Must(product.Upload("unused"));
  const v1::BlobRef renewed = Must(product.Upload("renewed"));
  const std::string large =
      absl::StrCat("content: {sha256: ", used.sha256(), ", size_bytes: ", kLargestFile, "}");
  for (const auto& [yaml, words] : std::vector<std::pair<std::string, std::string>>{
           {"inputs: {path: a}", "UploadFile"},
           {"inputs: {path: a, " + large + "}", "not been uploaded"},
           {absl::StrCat("inputs: [{path: a, ", large, "}, {path: b, ", large, "}, {path: c, ",
                         large, "}]"),
            "64 MiB"},
           {"outputs: {path: ''}", "does not name a file"},
           {"outputs: {path: folder/}", "does not name a file"},
           {R"(outputs: {path: "a\0b"})", "control character"},
           {"outputs: [{path: a}, {path: ~/./a}]", "twice"}}) {
    EXPECT_THAT(product.TryCreate(Deployment::Spec("Nothing", yaml)), IsError(kInvalid, words));
  }

  product.Create(WithInput(plain, "a", used));
  product.Sql("UPDATE uploads SET expire_time = expire_time - interval '24h'");
  Must(product.Upload("renewed"));
  product.Restart();
  EXPECT_TRUE(Eventually([&] { return product.Sql("SELECT count(*) FROM uploads") == "1\n"; }));
  EXPECT_EQ(ReasonOf(product.TryCreate(WithInput(plain, "a", unused)).status()),
            reasons::kBlobNotFound);
  EXPECT_EQ(product.Blob(used), "used");
  EXPECT_EQ(product.Blob(renewed), "renewed");

  product.Sql(
      "INSERT INTO blobs SELECT 'other', sha256, size_bytes, media_type, now(), encoding, "
      "data FROM blobs; DELETE FROM uploads; DELETE FROM blobs WHERE tenant <> 'other' AND "
      "data = 'renewed'");
  EXPECT_THAT(product.TryCreate(WithInput(plain, "a", renewed)),
              IsError(kInvalid, "not been uploaded"));
}

}  // namespace
}  // namespace steadyhand::testing
