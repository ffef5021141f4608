// fuzzer --target=NAME [libFuzzer's arguments]

#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <span>

#include "tests/fuzz/targets.h"

namespace {

steadyhand::fuzz::Target chosen = nullptr;

}  // namespace

extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv) {
  std::signal(SIGPIPE, SIG_IGN);
  for (const auto& [name, target] : steadyhand::fuzz::Targets()) {
    for (const char* argument : std::span(*argv, *argc)) {
      if (argument == "--target=" + name) chosen = target;
    }
  }
  if (chosen != nullptr) return 0;
  std::cerr << "Give --target=NAME, with the name of a folder in tests/fuzz/seeds.\n";
  std::exit(2);
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  chosen({reinterpret_cast<const char*>(data), size});
  return 0;
}
