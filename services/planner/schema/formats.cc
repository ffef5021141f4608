#include "services/planner/schema/formats.h"

#include <arpa/inet.h>

#include <map>

#include <absl/strings/match.h>
#include <absl/strings/str_join.h>
#include <absl/time/civil_time.h>
#include <re2/re2.h>

namespace steadyhand::planner {
namespace {

bool IsDate(const std::string& text) {
  static const RE2 kDate(R"((\d{4})-(\d\d)-(\d\d))");
  int year = 0;
  int month = 0;
  int day = 0;
  if (!RE2::FullMatch(text, kDate, &year, &month, &day)) return false;
  const absl::CivilDay normalized(year, month, day);
  return normalized.month() == month && normalized.day() == day;
}

bool IsTime(const std::string& text) {
  static const RE2 kTime(
      R"(([01]\d|2[0-3]):[0-5]\d:([0-5]\d|60)(\.\d+)?([Zz]|[+-]([01]\d|2[0-3]):[0-5]\d))");
  return RE2::FullMatch(text, kTime);
}

bool IsDateTime(const std::string& text) {
  return text.size() > 11 && (text[10] == 'T' || text[10] == 't') && IsDate(text.substr(0, 10)) &&
         IsTime(text.substr(11));
}

bool IsEmail(const std::string& text) {
  static const RE2 kEmail(R"([\w!#$%&'*+/=?^`{|}~-]+(\.[\w!#$%&'*+/=?^`{|}~-]+)*)"
                          R"(@[[:alnum:]-]+(\.[[:alnum:]-]+)*)");
  return RE2::FullMatch(text, kEmail);
}

bool IsUri(const std::string& text) {
  static const RE2 kUri(
      R"([[:alpha:]][[:alnum:]+.-]*:([\w.~:/?#\[\]@!$&'()*+,;=-]|%[[:xdigit:]]{2})*)");
  return RE2::FullMatch(text, kUri);
}

bool IsUuid(const std::string& text) {
  static const RE2 kUuid("[[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}");
  return RE2::FullMatch(text, kUuid);
}

template <int kFamily>
bool IsAddress(const std::string& text) {
  in6_addr address{};
  return !absl::StrContains(text, '\0') && inet_pton(kFamily, text.c_str(), &address) == 1;
}

const auto& Formats() {
  static const std::map<absl::string_view, bool (*)(const std::string&)> kFormats = {
      {"date", IsDate},
      {"date-time", IsDateTime},
      {"time", IsTime},
      {"email", IsEmail},
      {"ipv4", IsAddress<AF_INET>},
      {"ipv6", IsAddress<AF_INET6>},
      {"uri", IsUri},
      {"uuid", IsUuid}};
  return kFormats;
}

}  // namespace

std::string KnownFormats() {
  return absl::StrJoin(Formats(), ", ", [](std::string* out, const auto& format) {
    out->append(format.first.data(), format.first.size());
  });
}

bool IsKnownFormat(absl::string_view format) { return Formats().contains(format); }

bool HasFormat(const std::string& text, absl::string_view format) {
  return Formats().at(format)(text);
}

}  // namespace steadyhand::planner
