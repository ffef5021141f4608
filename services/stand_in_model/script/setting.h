#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <utility>
#include <vector>

#include <absl/status/status.h>
#include <absl/time/time.h>

#include "services/lib/config/document.h"
#include "services/lib/config/place.h"
#include "services/stand_in_model/json/node.h"

namespace steadyhand::stand_in {

// A value in a script, which a person wrote: it is read as leniently as a spec, where a request's
// `Node` is as strict as a provider. A reader that finds the wrong thing returns its fallback, and
// leaves an `ErrorAtLine` in `problem` unless one is already there. So a caller reads everything
// and checks once. The document and `problem` must outlive the setting.
class Setting {
 public:
  Setting(const config::Node& root, absl::Status& problem)
      : Setting(&root, {root.line}, &problem) {}

  // Null counts as absent, and absent values read as the fallback without an error.
  bool present() const;
  bool is_scalar() const;
  bool is_list() const;
  bool is_object() const;
  // Whether it is this word, in any spelling and without quotes.
  bool IsBare(absl::string_view word) const;

  Setting operator[](absl::string_view key) const;
  Setting Required(absl::string_view key) const;
  // One value stands for a list of one.
  std::vector<Setting> Items() const;
  // With their keys as written.
  std::vector<std::pair<std::string, Setting>> Members() const;
  void AllowOnly(Words keys) const;

  std::string String(absl::string_view fallback = "") const;
  std::vector<std::string> Strings() const;
  // The choice as `choices` spells it, or "" if it is absent.
  std::string OneOf(const std::vector<std::string>& choices) const;
  bool Bool(bool fallback = false) const;
  int64_t Integer(int64_t fallback, int64_t min = 0,
                  int64_t max = std::numeric_limits<int64_t>::max()) const;
  absl::Duration Duration(absl::Duration fallback, absl::Duration max) const;
  // Of a scalar or null. Without quotes, it is a number or a Boolean if JSON reads it so.
  std::string ToJson() const;

  void Fail(absl::string_view cause) const;

 private:
  Setting(const config::Node* value, config::Place place, absl::Status* problem)
      : value_(value), place_(std::move(place)), problem_(problem) {}

  // False also if it is absent.
  bool Expect(config::Node::Kind kind) const;

  const config::Node* value_;
  config::Place place_;
  absl::Status* problem_;
};

}  // namespace steadyhand::stand_in
