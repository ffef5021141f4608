#include "services/lib/secrets/totp.h"

#include <map>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>

#include "services/lib/base/big_endian.h"
#include "services/lib/base/hmac.h"
#include "services/lib/base/status.h"

namespace steadyhand::secrets {
namespace {

// The shortest that services hand out.
constexpr size_t kShortestTotpKey = 10;

absl::StatusOr<std::string> DecodeBase32(absl::string_view text) {
  constexpr absl::string_view kAlphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567";
  std::string bytes;
  uint32_t bits = 0;
  int count = 0;
  for (const char c : absl::StrReplaceAll(absl::AsciiStrToUpper(text),
                                          {{" ", ""}, {"-", ""}, {"=", ""}, {"%3D", ""}})) {
    const size_t digit = kAlphabet.find(c);
    if (digit == absl::string_view::npos) {
      return absl::InvalidArgumentError("a TOTP seed is base32, or an otpauth://totp/ URI");
    }
    bits = bits << 5 | digit;
    count += 5;
    if (count >= 8) bytes += static_cast<char>(bits >> (count -= 8));
  }
  if (bytes.size() >= kShortestTotpKey) return bytes;
  return absl::InvalidArgumentError("a TOTP seed has at least 16 base32 characters");
}

absl::Status ReadUri(absl::string_view uri, Totp& totp) {
  std::map<std::string, std::string> query = {
      {"algorithm", "SHA1"}, {"digits", "6"}, {"period", "30"}};
  for (const absl::string_view pair : absl::StrSplit(uri.substr(uri.find('?') + 1), '&')) {
    const std::pair<std::string, std::string> parts = absl::StrSplit(pair, absl::MaxSplits('=', 1));
    query[parts.first] = parts.second;
  }
  totp.base32 = query["secret"];
  totp.algorithm = absl::AsciiStrToUpper(query["algorithm"]);
  if (totp.algorithm != "SHA1" && totp.algorithm != "SHA256" && totp.algorithm != "SHA512") {
    return absl::InvalidArgumentError("a TOTP's algorithm is SHA1, SHA256 or SHA512");
  }
  if (!absl::SimpleAtoi(query["digits"], &totp.digits) || totp.digits < 6 || totp.digits > 8) {
    return absl::InvalidArgumentError("a TOTP has 6 to 8 digits");
  }
  if (!absl::SimpleAtoi(query["period"], &totp.period_seconds) || totp.period_seconds < 1) {
    return absl::InvalidArgumentError("a TOTP's period is a number of seconds from 1");
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Totp> Totp::Parse(absl::string_view seed) {
  Totp totp{.base32 = std::string(seed)};
  if (absl::StartsWithIgnoreCase(seed, "otpauth://totp/")) RETURN_IF_ERROR(ReadUri(seed, totp));
  ASSIGN_OR_RETURN(totp.key, DecodeBase32(totp.base32));
  return totp;
}

std::string Totp::CodeAt(absl::Time time) const {
  const uint64_t step = absl::ToUnixSeconds(time) / period_seconds;
  const std::string mac = Hmac(key, ToBigEndian(step, 8), algorithm.c_str());
  const uint64_t number = FromBigEndian(mac.substr(mac.back() & 0xF, 4));
  return absl::StrFormat("%010u", number & 0x7FFFFFFF).substr(10 - digits);
}

}  // namespace steadyhand::secrets
