#include "services/lib/image/png_encoder.h"

#include <png.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>
#include <stdexcept>
#include <vector>

#include <gtest/gtest.h>
#include <hwy/targets.h>

namespace steadyhand::image {
namespace {

// Ends with its last pixel, so that a sanitizer sees any read past it.
struct Picture {
  explicit Picture(Size size, int padding = 0)
      : size(size), stride(size.width * 4 + padding), bytes(stride * size.height - padding) {}

  BitmapView view() const { return {bytes.data(), size, stride}; }
  // Channels count from red.
  uint8_t& at(int x, int y, int channel) { return bytes[y * stride + x * 4L + 2 - channel]; }

  Size size;
  ptrdiff_t stride;
  std::vector<uint8_t> bytes;
};

Picture Decode(const std::string& png) {
  png_image file{.version = PNG_IMAGE_VERSION};
  if (!png_image_begin_read_from_memory(&file, png.data(), png.size())) {
    throw std::runtime_error(file.message);
  }
  EXPECT_EQ(file.format, PNG_FORMAT_RGB);
  file.format = PNG_FORMAT_BGRA;
  Picture picture({static_cast<int>(file.width), static_cast<int>(file.height)});
  if (!png_image_finish_read(&file, nullptr, picture.bytes.data(), 0, nullptr) ||
      file.warning_or_error != 0) {
    throw std::runtime_error(file.message);
  }
  return picture;
}

int LargestDifference(Picture a, Picture b) {
  if (a.size != b.size) throw std::runtime_error("the sizes differ");
  int largest = 0;
  for (int y = 0; y < a.size.height; ++y) {
    for (int x = 0; x < a.size.width; ++x) {
      for (int c = 0; c < 3; ++c) largest = std::max(largest, abs(a.at(x, y, c) - b.at(x, y, c)));
    }
  }
  return largest;
}

// The share of each of `from` inputs in output `i` of `to`, by the textbook's formula.
std::vector<double> Shares(int from, int to, int i) {
  const double step = 1.0 * from / to;
  std::vector<double> shares;
  double total = 0;
  for (int j = 0; j < from; ++j) {
    const double x = std::abs(j + 0.5 - (i + 0.5) * step) / std::max(step, 1.0);
    const double near = 1.25 * pow(x, 3) - 2.25 * pow(x, 2) + 1;
    const double far = -0.75 * pow(x, 3) + 3.75 * pow(x, 2) - 6 * x + 3;
    total += shares.emplace_back(x < 1 ? near : x < 2 ? far : 0);
  }
  for (double& share : shares) share /= total;
  return shares;
}

Picture ScalePlainly(Picture source, Size size) {
  Picture result(size);
  for (int y = 0; y < size.height; ++y) {
    const std::vector<double> down = Shares(source.size.height, size.height, y);
    for (int c = 0; c < 3; ++c) {
      std::vector<double> row(source.size.width);
      for (int j = 0; j < source.size.height; ++j) {
        for (int i = 0; i < source.size.width; ++i) row[i] += down[j] * source.at(i, j, c);
      }
      for (int x = 0; x < size.width; ++x) {
        const std::vector<double> across = Shares(source.size.width, size.width, x);
        const double sum = std::inner_product(row.begin(), row.end(), across.begin(), 0.0);
        result.at(x, y, c) = static_cast<uint8_t>(std::clamp(std::lround(sum), 0L, 255L));
      }
    }
  }
  return result;
}

class PngEncoderTest : public ::testing::Test {
 protected:
  int Between(int low, int high) { return std::uniform_int_distribution(low, high)(random_); }
  Size AnySize() { return {Between(1, 90), Between(1, 12)}; }

  // Rows of noise, of black and white (the most overshoot), and of drifting colour.
  Picture AnyPicture(Size size) {
    Picture picture(size, Between(0, 9));
    for (uint8_t& byte : picture.bytes) byte = Between(0, 255);
    for (int y = 0; y < size.height; ++y) {
      const int kind = Between(0, 2);
      for (int x = 1; x < size.width && kind > 0; ++x) {
        for (int c = 0; c < 3; ++c) {
          picture.at(x, y, c) =
              kind == 1 ? 255 * Between(0, 1) : picture.at(x - 1, y, c) + Between(-2, 2);
        }
      }
    }
    return picture;
  }

  std::mt19937 random_{7};
  PngEncoder encoder_;
};

TEST_F(PngEncoderTest, KeepsEveryPixelAtAnySizeAndStride) {
  for (int trial = 0; trial < 300; ++trial) {
    const Picture picture = AnyPicture(AnySize());
    ASSERT_EQ(LargestDifference(Decode(encoder_.Encode(picture.view(), picture.size)), picture), 0)
        << "trial " << trial;
  }
}

TEST_F(PngEncoderTest, KeepsLargePicturesAndGivesTheSameBytesEachTime) {
  for (int trial = 0; trial < 6; ++trial) {
    const Picture picture = AnyPicture({Between(900, 1100), Between(200, 500)});
    const std::string png = encoder_.Encode(picture.view(), picture.size);
    ASSERT_EQ(LargestDifference(Decode(png), picture), 0);
    for (int again = 0; again < 5; ++again) {
      ASSERT_TRUE(encoder_.Encode(picture.view(), picture.size) == png);
      ASSERT_TRUE(PngEncoder().Encode(picture.view(), picture.size) == png);
    }
  }
}

TEST_F(PngEncoderTest, KeepsAScreenOfOneColour) {
  for (const int level : {0, 77, 255}) {
    Picture flat({1280, 800});
    std::ranges::fill(flat.bytes, level);
    EXPECT_EQ(LargestDifference(Decode(encoder_.Encode(flat.view(), flat.size)), flat), 0);
  }
}

TEST_F(PngEncoderTest, KeepsAScreenThatCannotBeCompressed) {
  Picture noise({1280, 800});
  for (uint8_t& byte : noise.bytes) byte = random_();
  EXPECT_EQ(LargestDifference(Decode(encoder_.Encode(noise.view(), noise.size)), noise), 0);
}

TEST_F(PngEncoderTest, ScalesUpAndDownAsAPlainBicubicFilterDoes) {
  for (int trial = 0; trial < 200; ++trial) {
    const Picture picture = AnyPicture(AnySize());
    const Size size = AnySize();
    ASSERT_LE(LargestDifference(Decode(encoder_.Encode(picture.view(), size)),
                                ScalePlainly(picture, size)),
              1)
        << "trial " << trial;
  }
}

TEST_F(PngEncoderTest, ScalingKeepsAFlatColourExactly) {
  for (int level = 0; level < 256; ++level) {
    Picture flat({192, 18});
    Picture expected({level % 2 == 0 ? 128 : 301, 12});
    std::ranges::fill(flat.bytes, level);
    std::ranges::fill(expected.bytes, level);
    ASSERT_EQ(LargestDifference(Decode(encoder_.Encode(flat.view(), expected.size)), expected), 0);
  }
}

TEST_F(PngEncoderTest, GivesTheSameBytesWithAnyInstructionSetAndAfterAnyOtherPicture) {
  for (int trial = 0; trial < 50; ++trial) {
    const Picture picture = AnyPicture(AnySize());
    const Size size = AnySize();
    const std::string expected = PngEncoder().Encode(picture.view(), size);
    for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
      hwy::SetSupportedTargetsForTest(target);
      EXPECT_EQ(encoder_.Encode(picture.view(), size), expected) << hwy::TargetName(target);
    }
    hwy::SetSupportedTargetsForTest(0);
  }
}

TEST_F(PngEncoderTest, GivesTheSameBytesWhereverTheEncoderLiesInMemory) {
  std::vector<PngEncoder> others(64);
  for (int trial = 0; trial < 100; ++trial) {
    // Few values and few pixels, so that the first bytes recur and each match counts.
    Picture picture({Between(4, 12), Between(2, 4)});
    for (uint8_t& byte : picture.bytes) byte = Between(0, 1);
    const std::string expected = encoder_.Encode(picture.view(), picture.size);
    for (PngEncoder& other : others) {
      ASSERT_EQ(other.Encode(picture.view(), picture.size), expected) << "trial " << trial;
    }
  }
}

TEST_F(PngEncoderTest, GivesTheSameBytesForAChangedPictureAsForANewOne) {
  for (int trial = 0; trial < 6; ++trial) {
    // Wide, so that the bands are low and many changes lie at their edges.
    Picture picture = AnyPicture({Between(3000, 5000), Between(40, 90)});
    Size size = picture.size;
    // What was encoded before has another shape, so no row needs to be marked.
    std::vector<bool> changed(picture.size.height);
    for (int step = 0; step < 25; ++step) {
      if (Between(0, 7) == 0) size = {Between(3000, 6000), Between(20, 130)};
      ASSERT_TRUE(encoder_.EncodeChanged(picture.view(), size, changed) ==
                  PngEncoder().Encode(picture.view(), size))
          << "trial " << trial << ", step " << step;
      changed.assign(changed.size(), false);
      for (int left = Between(0, 3); left > 0; --left) {
        const int y = Between(0, picture.size.height - 1);
        picture.at(Between(0, picture.size.width - 1), y, Between(0, 2)) ^= 0x80;
        changed[y] = true;
      }
    }
  }
}

TEST_F(PngEncoderTest, ReadsOnlyTheBandsThatHaveChanged) {
  const Picture first = AnyPicture({1280, 300});
  Picture second = first;
  second.at(5, 0, 0) ^= 0x80;
  const Picture expected = second;
  second.at(5, 299, 0) ^= 0x80;
  std::vector<bool> changed(300);
  changed[0] = true;

  encoder_.Encode(first.view(), first.size);
  const std::string png = encoder_.EncodeChanged(second.view(), second.size, changed);

  EXPECT_EQ(LargestDifference(Decode(png), expected), 0);
}

TEST_F(PngEncoderTest, FiltersAPhotographToUnderHalfItsSize) {
  Picture photograph({600, 100});
  for (int y = 0; y < 100; ++y) {
    for (int c = 0; c < 3; ++c) {
      uint8_t level = Between(0, 255);
      for (int x = 0; x < 600; ++x) photograph.at(x, y, c) = level += Between(-2, 2);
    }
  }
  EXPECT_LT(encoder_.Encode(photograph.view(), photograph.size).size(), 600 * 100 * 3 / 2);
}

}  // namespace
}  // namespace steadyhand::image
