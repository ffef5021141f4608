#pragma once

#include <string>
#include <utility>
#include <vector>

#include <absl/status/status.h>
#include <absl/time/time.h>

namespace steadyhand::cli {

// Takes a command line's words one by one. A bad word gives a harmless value and notes the error,
// so that callers read straight through. `wanted` says what the word should be.
class WordReader {
 public:
  explicit WordReader(const std::vector<std::string>& words) : words_(words) {}

  bool AtEnd() const { return next_ == words_.size(); }
  // Takes the next word only if it is this one.
  bool Skip(absl::string_view word);
  std::string Next(absl::string_view wanted);
  std::pair<int, int> Pair(char separator, absl::string_view wanted);
  int Count(absl::string_view wanted);
  absl::Duration Duration();

  // Of the word that was read last.
  void Require(bool valid);
  void Note(const absl::Status& error) { status_.Update(error); }
  // The first error.
  const absl::Status& status() const { return status_; }

 private:
  const std::vector<std::string>& words_;
  size_t next_ = 0;
  std::string complaint_;
  absl::Status status_;
};

// Two whole numbers, as in "640,400" or "1280x800". False if `text` is anything else.
bool ParsePair(absl::string_view text, char separator, std::pair<int, int>& pair);

}  // namespace steadyhand::cli
