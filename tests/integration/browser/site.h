#pragma once

#include <condition_variable>
#include <mutex>
#include <string>
#include <vector>

struct mg_connection;
struct mg_context;

namespace steadyhand::testing {

// Serves the files of pages/ on loopback, and remembers what it was asked for. In a page, OTHER
// stands for `other()`. Besides:
//   /slow        answers "42 orders" after a while    /hang        never answers
//   /to?URL      redirects                            /report.csv  is a download
//   /keep?QUERY  redirects to /echo?QUERY             /echo        shows the request
//   /note        takes what a page's `note(text)` sends
class Site {
 public:
  struct Request {
    // With the origin and the query.
    std::string url;
    // As "Name: value" lines.
    std::string headers;
    std::string body;
  };

  Site();
  ~Site();

  std::string origin() const { return "http://127.0.0.1:" + port_; }
  // The same server as another site, whose frames get a process of their own.
  std::string other() const { return "http://localhost:" + port_; }

  // Those whose URL contains `part`.
  std::vector<Request> Requests(const std::string& part);
  // What pages have sent to /note.
  std::vector<std::string> Notes();
  // What /cue answers from now on.
  void Cue(const std::string& cue);

 private:
  int Serve(mg_connection* connection);

  mg_context* server_ = nullptr;
  std::string port_;
  std::mutex mutex_;
  std::condition_variable ending_;
  bool ended_ = false;
  std::string cue_;
  std::vector<Request> requests_;
};

}  // namespace steadyhand::testing
