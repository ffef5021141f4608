#include "clients/cli/commands/commands.h"
#include "clients/cli/commands/flags.h"

namespace steadyhand::cli {
namespace {

constexpr char kExportHelp[] = R"(Examples:
  steadyhand export --dir stack sessions/ID --output evidence.tar
  tar -xf evidence.tar report.html         plays the session in a browser

It needs the role audit, masks nothing, and is noted in the ledger.)";

constexpr char kVerifyHelp[] = R"(Examples:
  steadyhand verify evidence.tar --public-key stack/signing.pub

It needs no service, and trusts only the keys that are given.
Exit codes: 0 verified, 1 not verified, 2 bad usage or a file that cannot be read.)";

constexpr char kLedgerHelp[] = R"(Examples:
  steadyhand ledger --dir stack sessions/ID
  steadyhand ledger --dir stack --check --public-key stack/signing.pub

Exit codes of --check: 0 verified, 1 not verified, 2 bad usage, 3 service unreachable.)";

CLI::Option* AddPublicKeys(CLI::App& command, EvidenceOptions& options) {
  return AddValue(command, "--public-key", "PEM", options.public_key_files,
                  "A file with one or more keys to trust; repeatable");
}

}  // namespace

void AddEvidenceCommands(CLI::App& app, Invocation& call) {
  EvidenceOptions& options = call.evidence;
  CLI::App& save = *app.add_subcommand("export", "Save an ended session as a signed archive");
  AddSession(save, options.session)->required();
  AddValue(save, "--output", "FILE", options.archive, "The tar file to write")->required();
  save.footer(kExportHelp)->callback([&] { call.Finish(SaveArchive(options)); });

  CLI::App& verify = *app.add_subcommand("verify", "Check such an archive, offline");
  AddValue(verify, "FILE", "", options.archive, "What `export` wrote")->required();
  AddPublicKeys(verify, options)->required();
  verify.footer(kVerifyHelp)->callback([&] { call.outcome = VerifyArchive(options); });

  CLI::App& ledger = *app.add_subcommand("ledger", "List or check the tenant's signed ledger");
  CLI::Option* check = AddSwitch(ledger, "--check", options.check,
                                 "Check every entry, and that no session is missing");
  AddSession(ledger, options.session)->excludes(check);
  ledger.add_flag("--json", options.history.json, "Print one proto JSON object a line")
      ->excludes(check);
  check->needs(AddPublicKeys(ledger, options)->needs(check));
  AddText(ledger, "--expect", "SEQUENCE:HASH", options.expected_entry,
          "The head that an earlier check printed")
      ->needs(check);
  ledger.footer(kLedgerHelp)->callback([&] {
    if (options.check) call.outcome = CheckLedger(options);
    if (!options.check) call.Finish(PrintLedger(options));
  });

  for (CLI::App* command : {&save, &ledger}) AddRecorderFlags(*command, options.history);
}

}  // namespace steadyhand::cli
