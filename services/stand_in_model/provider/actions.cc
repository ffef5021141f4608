#include "services/stand_in_model/provider/actions.h"

#include <algorithm>
#include <cmath>

#include "services/lib/base/status.h"
#include "services/stand_in_model/script/image_header.h"

namespace steadyhand::stand_in {
namespace {

constexpr double kGrid = 1000;
constexpr double kFarthest = 1'000'000;

// The size at which Qwen2.5-VL sees a picture.
Point SmartResize(double width, double height) {
  constexpr double kFactor = 28;
  constexpr double kMinArea = 3136;
  constexpr double kMaxArea = 12'845'056;
  const auto nearest = [](double side) { return std::max(1.0, std::nearbyint(side / kFactor)); };
  const double area = nearest(width) * nearest(height) * kFactor * kFactor;
  const auto fit = [&](double side) {
    const auto at_area = [&](double to) { return side * std::sqrt(to / width / height) / kFactor; };
    return static_cast<int>(kFactor * (area > kMaxArea   ? std::floor(at_area(kMaxArea))
                                       : area < kMinArea ? std::ceil(at_area(kMinArea))
                                                         : nearest(side)));
  };
  return {fit(width), fit(height)};
}

// Rounds up, so that a client that rounds down gets the pixel back wherever the grid allows it.
int ToGrid(double pixel, int side) {
  const double cell = std::ceil(pixel * kGrid / side);
  return static_cast<int>(pixel < side ? std::min(cell, kGrid - 1) : cell);
}

Point ReadPoint(const Node& node, Coordinates coordinates, absl::string_view screenshot) {
  const std::vector<Node> pair = node.Items();
  if (pair.size() != 2) {
    node.Fail("Input should be [x, y]");
    return {};
  }
  const double x = std::clamp(pair[0].Number(), -kFarthest, kFarthest);
  const double y = std::clamp(pair[1].Number(), -kFarthest, kFarthest);
  const auto whole = [](double number) { return static_cast<int>(std::lround(number)); };
  if (coordinates == Coordinates::kPixels) return {whole(x), whole(y)};
  const std::optional<ImageHeader> screen = ReadImageHeader(screenshot);
  if (!screen) {
    node.Fail("the request holds no screenshot to scale the point by");
    return {};
  }
  if (coordinates == Coordinates::kGrid) {
    return {ToGrid(x, screen->width), ToGrid(y, screen->height)};
  }
  const Point size = SmartResize(screen->width, screen->height);
  return {whole(x * size.x / screen->width), whole(y * size.y / screen->height)};
}

Action ReadAction(const std::string& name, const Node& input, const Vocabulary& vocabulary,
                  absl::string_view screenshot) {
  Action action{.name = name, .seconds = input["duration"].Number()};
  if (name == "type") {
    action.text = std::string(input.Required("text").String());
  } else {
    action.keys = SpellKeys(input["text"].String(), vocabulary.keys);
  }
  if (input["coordinate"].present() || IsAnyOf(name, {"mouse_move", "left_click_drag"})) {
    action.at = ReadPoint(input["coordinate"], vocabulary.coordinates, screenshot);
  }
  if (name == "left_click_drag") {
    action.from = ReadPoint(input["start_coordinate"], vocabulary.coordinates, screenshot);
  }
  if (name == "scroll") {
    action.direction =
        std::string(input.Required("scroll_direction").OneOf({"up", "down", "left", "right"}));
    action.notches = input.Required("scroll_amount").Integer(0, 0, INT32_MAX);
  }
  return action;
}

}  // namespace

Call NativeCall(absl::string_view name, const JsonFields& input) {
  return {.name = std::string(name), .toolset = "computer", .input = JsonObject(input)};
}

absl::StatusOr<std::vector<Call>> Translate(const std::vector<Call>& calls,
                                            const Vocabulary& vocabulary,
                                            absl::string_view screenshot) {
  std::vector<Call> translated;
  std::optional<Point> pointer;
  for (const Call& call : calls) {
    if (!call.IsForComputer() || call.native || call.raw || !IsComputerAction(call.name)) {
      translated.push_back(call);
      continue;
    }
    ASSIGN_OR_RETURN(const Document document, ParseJson(call.input));
    absl::Status problem;
    const Node input(*document, problem);
    Action action = ReadAction(call.name, input, vocabulary, screenshot);
    if (!action.at) action.at = pointer;
    pointer = action.at;
    const int64_t repeat = input["repeat"].Integer(1, 1, 100);
    const std::string failure =
        absl::StrCat(vocabulary.provider, " cannot express ", call.name, " ", call.input);
    if (!problem.ok()) return Annotate(problem, failure);
    const std::vector<Call> expressed = vocabulary.express(action);
    if (expressed.empty()) {
      return absl::InvalidArgumentError(failure +
                                        ". Use another call, or one with `native: true`.");
    }
    for (int64_t i = 0; i < repeat; ++i) {
      translated.insert(translated.end(), expressed.begin(), expressed.end());
    }
  }
  return translated;
}

}  // namespace steadyhand::stand_in
