#pragma once

#include <stop_token>
#include <string>
#include <thread>

#include "clients/cli/connection.h"
#include "clients/cli/options.h"

namespace steadyhand::cli {

// Gets one wait its response: asks a person at the terminal, or else prints the commands that
// respond. It works in the background, because somebody else may respond first. Destroy it then.
class Prompt {
 public:
  // `described`: standard output already says what the wait is for.
  Prompt(const Planner& planner, Location location, std::string session, v1::OpenWait wait,
         bool described);

 private:
  void Attend(bool described, const std::stop_token& stop) const;
  // Returns whether the person's response was taken.
  bool AskPerson(const std::stop_token& stop) const;

  const Planner& planner_;
  const Location location_;
  const std::string session_;
  const v1::OpenWait wait_;
  std::jthread thread_;
};

// Asks a person at the terminal for leave to do `deed`, such as "retry 3 sessions". Fails without a
// yes. If nobody is there, the error says to pass --yes.
absl::Status Confirm(const std::string& deed);

}  // namespace steadyhand::cli
