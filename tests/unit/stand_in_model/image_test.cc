#include <absl/strings/escaping.h>
#include <absl/strings/str_replace.h>

#include "services/lib/base/files.h"
#include "services/stand_in_model/script/image_header.h"
#include "tests/support/temp_dir.h"
#include "tests/unit/stand_in_model/fixture.h"

namespace steadyhand::stand_in {
namespace {

using ::testing::FieldsAre;
using ::testing::Optional;

Json WithImages(const Json& image, int count = 1) {
  Json request = FirstRequest();
  for (int i = 0; i < count; ++i) request["messages"][0]["content"].push_back(image);
  return request;
}

std::string ClickOn(const std::string& target) {
  return "{calls: [{name: left_click, input: {coordinate: " + target + "}}]}";
}

Outcome Find(const std::string& target, const std::string& screenshot) {
  return Api("conversations: [{turns: [" + ClickOn(target) + "]}]")
      .Send(WithImages(ImageBlock(screenshot)));
}

std::string InputOf(const Outcome& outcome) {
  return outcome.status == 200 ? outcome.body["content"].back()["input"].dump() : outcome.error;
}

TEST(ImageTest, ReadsTheSizeOfEveryFormat) {
  const auto read = [](absl::string_view hex) {
    return ReadImageHeader(absl::Base64Escape(absl::HexStringToBytes(hex)));
  };
  EXPECT_THAT(read("ffd8ffe000040000ffc000110802d0050003"),
              Optional(FieldsAre("image/jpeg", 1280, 720)));
  EXPECT_THAT(read("4749463839610005d002"), Optional(FieldsAre("image/gif", 1280, 720)));
  EXPECT_THAT(read("524946460000000057454250565038580a00000000000000ff0400cf0200"),
              Optional(FieldsAre("image/webp", 1280, 720)));
  EXPECT_THAT(read("524946460000000057454250565038200a0000000000009d012a0005d002"),
              Optional(FieldsAre("image/webp", 1280, 720)));
  EXPECT_THAT(read("5249464600000000574542505650384c0a0000002fffc4b300"),
              Optional(FieldsAre("image/webp", 1280, 720)));
  EXPECT_EQ(read("ffd8ffe0ffff0000000000"), std::nullopt);
}

TEST(ImageTest, CostsTokensByTheFormula) {
  Api api;
  const auto tokens = [&](const Json& request) {
    return api.Send(request).body["usage"]["input_tokens"].get<int>();
  };
  EXPECT_EQ(tokens(WithImages(ImageBlock(Png(1280, 720)))) - tokens(FirstRequest()), 1196);
}

TEST(ImageTest, MustBeWhatItClaimsAndWithinTheLimits) {
  Api api;
  const std::string tiny = Png(1, 1);
  EXPECT_THAT(api.Send(WithImages(ImageBlock(tiny, "image/jpeg"))),
              IsInvalid("does not appear to be a valid image/jpeg"));
  EXPECT_THAT(api.Send(WithImages(ImageBlock(tiny, "image/bmp"))), IsInvalid("media_type"));
  Json damaged = ImageBlock(tiny);
  damaged["source"]["data"].get_ref<std::string&>()[80] = '!';
  EXPECT_THAT(api.Send(WithImages(damaged)), IsInvalid("invalid base64"));
  // The neighbours of the alphabet's ranges, far inside a long picture.
  for (const char foreign : std::string("*,.:@[`{")) {
    damaged = ImageBlock(tiny + std::string(3000, 'x'));
    damaged["source"]["data"].get_ref<std::string&>()[1000] = foreign;
    EXPECT_THAT(api.Send(WithImages(damaged)), IsInvalid("invalid base64")) << foreign;
  }
  EXPECT_THAT(api.Send(WithImages(ImageBlock(tiny + std::string(8 << 20, 'x')))),
              IsInvalid("10 MB"));
  EXPECT_EQ(api.Send(WithImages(ImageBlock(Png(8001, 1)))).body["error"]["details"]["error_code"],
            "image_dimensions_too_large");
  EXPECT_THAT(api.Send(WithImages(ImageBlock(Png(3001, 1)), 20)), IsAccepted());
  EXPECT_THAT(api.Send(WithImages(ImageBlock(Png(3001, 1)), 21)), IsInvalid("many-image requests"));
  EXPECT_THAT(api.Send(WithImages(ImageBlock(tiny), 600)), IsAccepted());
  EXPECT_THAT(api.Send(WithImages(ImageBlock(tiny), 601)), IsInvalid("too many images"));
}

TEST(ImageTest, AToolsetResultMustFitTheModelsTier) {
  const auto answer_with = [](int width, int height) {
    Api api;
    Json request = FirstRequest();
    api.Step(request, ImageBlock(Png(width, height)));
    return api.Send(request);
  };
  EXPECT_THAT(answer_with(2576, 1449), IsAccepted());
  EXPECT_THAT(answer_with(2577, 1), IsInvalid("2577x1 exceed"));
  EXPECT_THAT(answer_with(1950, 1950), IsInvalid("4784 tokens"));
}

TEST(FindTest, PointsAtTheMiddleOfTheLargestPatch) {
  const std::string screen = Png(200, 100, {{0, 0, 3, 3, kRed}, {100, 40, 20, 10, kRed}});
  EXPECT_EQ(InputOf(Find("{find: {color: '#ff0000'}}", screen)), R"({"coordinate":[110,45]})");
  EXPECT_EQ(InputOf(Find("{find: {color: '#fd0202'}, offset: [5, -5]}", screen)),
            R"({"coordinate":[115,40]})");
  EXPECT_EQ(InputOf(Find("[{find: {color: '#ff0000'}}, 1, 2]", screen)),
            R"({"coordinate":[110,45,1,2]})");
  EXPECT_THAT(Find("{find: {color: '#fd0202', tolerance: 0}}", screen),
              IsInvalid("cannot find the colour #fd0202 in the newest screenshot (200x100)"));
}

TEST(FindTest, FindsAPictureOnlyAtItsOwnScale) {
  const testing::TempDir folder;
  const std::string file = folder.path() / "button.png";
  testing::Must(WriteFile(file, Png(10, 6, {{1, 1, 4, 4, kRed}, {5, 1, 4, 4, kBlue}})));
  const std::string target = "{find: {picture: '" + file + "'}}";
  EXPECT_EQ(
      InputOf(Find(target,
                   Png(90, 60, {{5, 5, 4, 4, kRed}, {81, 55, 4, 4, kRed}, {85, 55, 4, 4, kBlue}}))),
      R"({"coordinate":[85,57]})");
  EXPECT_THAT(Find(target, Png(90, 60, {{10, 10, 8, 8, kRed}, {18, 10, 8, 8, kBlue}})),
              IsInvalid("cannot find the picture"));
}

TEST(FindTest, LooksInTheNewestScreenshotButNotInAZoom) {
  Api api("conversations: [{turns: [{calls: [screenshot], repeat: 2}, {calls: [zoom]}, " +
          ClickOn("{find: {color: '#ff0000'}}") + "]}]");
  const auto red_at = [](int x) { return ImageBlock(Png(50, 9, {{x, 1, 1, 1, kRed}})); };
  Json request = FirstRequest();
  for (const int x : {10, 20, 30}) api.Step(request, red_at(x));
  EXPECT_EQ(InputOf(api.Send(request)), R"({"coordinate":[20,1]})");
  request["messages"].back()["content"][0]["content"].push_back(red_at(40));
  EXPECT_EQ(InputOf(api.Send(request)), R"({"coordinate":[40,1]})");
}

TEST(FindTest, SaysWhenThereIsNothingToLookIn) {
  const std::string target = "{find: {color: '#ff0000'}}";
  EXPECT_THAT(Api("conversations: [{turns: [" + ClickOn(target) + "]}]").Send(FirstRequest()),
              IsInvalid("holds no screenshot"));
  EXPECT_THAT(Find(target, Png(90, 60).substr(0, 60)), IsInvalid("not a readable PNG"));
}

TEST(ElidedBodyTest, KeepsImagesOutOfTheTextHoweverTheyAreEscaped) {
  const std::string data = std::string(60, 'A') + "//8=";
  const std::string plain = R"({"data": ")" + data + R"(","text":"\"data\":"})";
  const std::string escaped = absl::StrReplaceAll(plain, {{"/", "\\/"}});
  const ElidedBody body(escaped);
  EXPECT_EQ(body.text(), ElidedBody(plain).text());
  const std::string label = Json::parse(body.text())["data"];
  EXPECT_THAT(label, ::testing::StartsWith("<elided 64 bytes"));
  EXPECT_EQ(body.Restore(label), data);
}

}  // namespace
}  // namespace steadyhand::stand_in
