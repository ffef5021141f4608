#include <malloc.h>

#include <cstdlib>
#include <iostream>
#include <string>

#include <CLI/CLI.hpp>

#include "services/lib/base/status.h"
#include "services/lib/base/text_file.h"
#include "services/lib/base/wait.h"
#include "services/lib/flags/parse.h"
#include "services/stand_in_model/http/server.h"
#include "services/stand_in_model/router/router.h"

namespace steadyhand::stand_in {
namespace {

constexpr int kBadUsage = 2;
constexpr size_t kMaxPemBytes = 64 << 10;

struct Flags {
  std::string listen = "127.0.0.1:0";
  std::string script;
  std::string api_key = "stand-in-key";
  std::string log;
  std::string keep_bodies;
  std::string timings;
  std::string google_public_key;
};

absl::StatusOr<PublicKey> ReadPublicKey(const std::string& path) {
  if (path.empty()) return PublicKey();
  ASSIGN_OR_RETURN(const std::string pem, ReadTextFile(path, kMaxPemBytes));
  absl::StatusOr<PublicKey> key = ParsePublicKey(pem);
  return key.ok() ? key : Annotate(key.status(), path);
}

// Returns only if it cannot start.
absl::Status Serve(const Flags& flags) {
  ASSIGN_OR_RETURN(Script script, ReadScript(flags.script));
  ASSIGN_OR_RETURN(PublicKey google_key, ReadPublicKey(flags.google_public_key));
  Router router(std::move(script), flags.api_key, std::move(google_key));

  BlockShutdownSignals();
  ASSIGN_OR_RETURN(const std::unique_ptr<Server> server,
                   Server::Start({.listen = flags.listen,
                                  .log = flags.log,
                                  .keep_bodies = flags.keep_bodies,
                                  .timings = flags.timings,
                                  .max_body_bytes = Router::kMaxBodyBytes,
                                  .handler = [&](const HttpRequest& request) {
                                    return router.Respond(request);
                                  }}));
  std::cout << server->url() << '\n' << std::flush;
  AwaitShutdownSignal();
  // There is nothing to save, and an orderly stop would wait for stalled streams.
  std::_Exit(EXIT_SUCCESS);
}

}  // namespace
}  // namespace steadyhand::stand_in

int main(int argc, char** argv) try {
  // Requests of megabytes reuse one another's pages, which saves most of the cost of reading them.
  mallopt(M_ARENA_MAX, 1);
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 128 << 20);
  steadyhand::stand_in::Flags flags;
  CLI::App app("A stand-in for a model API, not a model: it plays a script, for tests and demos.",
               "steadyhand-stand-in-model");
  app.add_option("--script", flags.script, "The script to play, in YAML or JSON")->required();
  app.add_option("--listen", flags.listen, "HOST:PORT; port 0 picks a free one")
      ->capture_default_str();
  app.add_option("--api-key", flags.api_key, "The only key to accept")->capture_default_str();
  app.add_option("--log", flags.log, "A file to append one JSON line to for each request");
  app.add_option("--keep-bodies", flags.keep_bodies,
                 "A folder to write each model request to, whole and with its key");
  app.add_option("--timings", flags.timings, "A file to append each exchange's times to, in JSON");
  app.add_option("--google-public-key", flags.google_public_key,
                 "A PEM file with the public key of the Google service account to accept");
  if (const auto code = steadyhand::ParseFlags(app, argc, argv)) return *code;
  std::cerr << steadyhand::stand_in::Serve(flags).message() << '\n';
  return steadyhand::stand_in::kBadUsage;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return EXIT_FAILURE;
}
