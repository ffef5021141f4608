#pragma once

#include <map>
#include <string>

#include <absl/strings/string_view.h>

namespace steadyhand::fuzz {

// Gives any bytes to some parsers, and throws if a result breaks one of their promises. Each is in
// the file of its name, which says how it reads the bytes.
using Target = void (*)(absl::string_view input);

void FuzzArchives(absl::string_view input);
void FuzzCommands(absl::string_view input);
void FuzzDocuments(absl::string_view input);
void FuzzGateway(absl::string_view input);
void FuzzKeyFiles(absl::string_view input);
void FuzzMcp(absl::string_view input);
void FuzzPictures(absl::string_view input);
void FuzzReplies(absl::string_view input);
void FuzzSchemas(absl::string_view input);
void FuzzSecrets(absl::string_view input);
void FuzzStandIn(absl::string_view input);
void FuzzStreams(absl::string_view input);
void FuzzTables(absl::string_view input);
void FuzzTexts(absl::string_view input);
void FuzzTools(absl::string_view input);
void FuzzUrls(absl::string_view input);
void FuzzWires(absl::string_view input);

// By the name of their folder in seeds/.
inline std::map<std::string, Target> Targets() {
  return {{"archives", FuzzArchives}, {"commands", FuzzCommands},  {"documents", FuzzDocuments},
          {"gateway", FuzzGateway},   {"key_files", FuzzKeyFiles}, {"mcp", FuzzMcp},
          {"pictures", FuzzPictures}, {"replies", FuzzReplies},    {"schemas", FuzzSchemas},
          {"secrets", FuzzSecrets},   {"stand_in", FuzzStandIn},   {"streams", FuzzStreams},
          {"tables", FuzzTables},     {"texts", FuzzTexts},        {"tools", FuzzTools},
          {"urls", FuzzUrls},         {"wires", FuzzWires}};
}

}  // namespace steadyhand::fuzz
