#pragma once

#include <memory>
#include <string>
#include <vector>

#include "services/executor/browser/page/page.h"

namespace steadyhand::executor::browser {

class Document;
using DocumentPtr = std::shared_ptr<Document>;

// An element that the scripts have kept.
struct Element {
  DocumentPtr document;
  int index = 0;

  // Calls the method of the scripts with the element and `more`.
  absl::StatusOr<Json> Run(const char* method, std::vector<Json> more = {}) const;
  // The browser's id for it, within the document's session.
  absl::StatusOr<int> Node() const;
  // Such as `button#save "Save"`, for a message.
  std::string Describe() const;
};

// The document of one frame, with our scripts in it. Once the frame has gone on to another, calls
// are ABORTED.
class Document : public std::enable_shared_from_this<Document> {
 public:
  static absl::StatusOr<DocumentPtr> OfMainFrame(Page& page);
  // That one and those of all visible frames, each before the frames within it.
  static absl::StatusOr<std::vector<DocumentPtr>> All(Page& page);
  // The one that gets the keys.
  static absl::StatusOr<DocumentPtr> Focused(Page& page);

  Document(Page& page, std::string session, std::string frame)
      : page_(page), session_(std::move(session)), frame_(std::move(frame)) {}

  // The document in a frame that the scripts have named as `{frame: index}`. Null if that has none
  // that answers, or is one too many.
  absl::StatusOr<DocumentPtr> Enter(const Json& frame);

  Page& page() const { return page_; }
  const std::string& session() const { return session_; }
  const std::string& frame() const { return frame_; }
  const std::string& origin() const { return origin_; }
  // Differs between all documents.
  const std::string& identity() const { return identity_; }
  // The frame's element in the document around this one. It has no document for the main frame.
  const Element& owner() const { return owner_; }
  int owner_node() const { return owner_node_; }

  // Calls a method of the scripts.
  absl::StatusOr<Json> Run(const char* method, std::vector<Json> arguments = {});
  // The element for one of the browser's nodes. NOT_FOUND if it has left the document.
  absl::StatusOr<Element> Adopt(int node);
  // What the browser says of an element's node.
  absl::StatusOr<Json> NodeOf(int index);

 private:
  absl::Status Install(absl::Duration timeout);
  absl::StatusOr<Json> Invoke(const char* method, Json arguments, bool by_value);

  Page& page_;
  std::string session_;
  std::string frame_;
  std::string origin_;
  std::string identity_;
  Element owner_;
  int owner_node_ = 0;
  // How many more frames may be entered. Shared with all within the same main frame.
  std::shared_ptr<int> frames_left_;
  int context_ = 0;
  std::string script_;
};

}  // namespace steadyhand::executor::browser
