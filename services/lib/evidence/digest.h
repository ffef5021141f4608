#pragma once

#include <memory>
#include <string>

#include <absl/strings/string_view.h>

struct evp_md_ctx_st;

namespace steadyhand::evidence {

// The SHA-256 of bytes that come in pieces.
class Digest {
 public:
  Digest();

  void Add(absl::string_view bytes);
  // In lower-case hexadecimal. It then starts afresh.
  std::string Finish();

 private:
  void Start();

  std::unique_ptr<evp_md_ctx_st, void (*)(evp_md_ctx_st*)> context_;
};

}  // namespace steadyhand::evidence
