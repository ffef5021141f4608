#include <sys/resource.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <iostream>
#include <string>

#include <absl/strings/str_cat.h>

#include "services/lib/config/proto_file.h"
#include "steadyhand/v1/session.pb.h"
#include "tests/support/checks.h"

namespace steadyhand::config {
namespace {

// A sanitizer's allocator needs far more address space than any cap would leave.
void CapMemoryGrowth([[maybe_unused]] rlim_t bytes) {
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
#ifdef __has_feature
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
  return;
#endif
#endif
  rlim_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  const rlim_t cap = pages * getpagesize() + bytes;
  const rlimit limit{cap, cap};
  if (pages == 0 || setrlimit(RLIMIT_AS, &limit) != 0) std::abort();
#endif
}

// Exits with 2 after printing the refusal. Running out of memory ends otherwise.
[[noreturn]] void ParseUnderCap(const std::string& text) {
  CapMemoryGrowth(rlim_t{256} << 20);
  v1::SessionSpec spec;
  const absl::Status status = ParseProto(text, "spec.yaml", spec);
  std::cerr << status.message() << '\n';
  std::_Exit(absl::IsInvalidArgument(status) ? 2 : 0);
}

// `start`, and then as many of `piece` as a file may hold.
std::string Fullest(std::string start, absl::string_view piece) {
  while (start.size() + piece.size() <= kMaxFileBytes) start.append(piece.data(), piece.size());
  return start;
}

// Each line names the one before it twice.
std::string Doublings(absl::string_view first, absl::string_view open, absl::string_view close) {
  std::string text = absl::StrCat("a0: &a0 ", first, "\n");
  for (int i = 1; i < 40; ++i) {
    absl::StrAppend(&text, "a", i, ": &a", i, " ", open, "*a", i - 1, ", *a", i - 1, close, "\n");
  }
  return text;
}

void ExpectRefusalUnderCap(const std::string& text, const char* words) {
  EXPECT_EXIT(ParseUnderCap(text), ::testing::ExitedWithCode(2), words) << text.substr(0, 40);
}

TEST(DocumentLimitsDeathTest, AliasesCannotBlowUp) {
  ExpectRefusalUnderCap(Doublings("[x, x]", "[", "]"), ":16: too large");
  ExpectRefusalUnderCap(Doublings("{x: x}", "{<<: [", "]}"), ":16: too large");
  ExpectRefusalUnderCap(Doublings(std::string(1 << 20, 'x'), "[", "]"), ":5: too large");
  ExpectRefusalUnderCap("goals: &a [*a]", ":1: an alias contains itself");
  ExpectRefusalUnderCap("labels: &a {<<: *a}", ":1: an alias contains itself");
}

TEST(DocumentLimitsDeathTest, DepthIsBounded) {
  ExpectRefusalUnderCap(std::string(65, '[') + std::string(65, ']'), "nested more than 64 deep");
  ExpectRefusalUnderCap(std::string(64, '[') + std::string(64, ']'), "expected keys with values");
  ExpectRefusalUnderCap(std::string(500'000, '['), "nested more than 64 deep");
  ExpectRefusalUnderCap(Fullest("", "- "), "nested more than 64 deep");
  std::string chain = "a0: &a0 x\n";
  for (int i = 1; i < 100; ++i) absl::StrAppend(&chain, "a", i, ": &a", i, " [*a", i - 1, "]\n");
  ExpectRefusalUnderCap(chain, ":64: nested more than 64 deep");
}

TEST(DocumentLimitsDeathTest, SizeIsBounded) {
  ExpectRefusalUnderCap(std::string(kMaxFileBytes + 1, ' '), "may have 4 MiB");
  ExpectRefusalUnderCap(Fullest("", "-\n"), "200000 values");
  // The most that the parser is let hold back.
  ExpectRefusalUnderCap(Fullest("[", "a,").substr(0, 2 * 599'000), "200000 values");
  for (const char* token : {"[", "a,", "\"\"", ": ", "&a ", "a #\n"}) {
    ExpectRefusalUnderCap(Fullest("[", token), "too large");
  }
}

}  // namespace
}  // namespace steadyhand::config
