#include "services/executor/x11/clipboard_reader.h"

#include <optional>

#include <absl/strings/str_cat.h>

#include "services/executor/x11/selection.h"
#include "services/lib/base/status.h"
#include "services/lib/base/text.h"
#include "services/lib/base/utf8.h"

namespace steadyhand::executor::x11 {
namespace {

constexpr absl::Duration kClipboardReadTimeout = absl::Seconds(3);

// Has a window of its own, so that a late answer to an earlier reading cannot reach it.
class ClipboardReading {
 public:
  ClipboardReading(Connection& connection, const SelectionAtoms& atoms)
      : connection_(connection), atoms_(atoms), window_(CreateSelectionWindow(connection)) {}
  ClipboardReading(const ClipboardReading&) = delete;
  ClipboardReading& operator=(const ClipboardReading&) = delete;
  ~ClipboardReading() { xcb_destroy_window(connection_.xcb(), window_); }

  // Nothing if there is no owner, or it has no text in that form.
  absl::StatusOr<std::optional<std::string>> Read(xcb_atom_t form) {
    xcb_convert_selection(connection_.xcb(), window_, atoms_.clipboard, form, atoms_.clipboard,
                          XCB_CURRENT_TIME);
    bool granted = false;
    RETURN_IF_ERROR(AwaitOwner([&](const xcb_generic_event_t& event) {
      const auto& answer = reinterpret_cast<const xcb_selection_notify_event_t&>(event);
      if (TypeOf(event) != XCB_SELECTION_NOTIFY || answer.requestor != window_) return false;
      granted = answer.property != XCB_NONE;
      return true;
    }));
    if (!granted) return std::nullopt;
    ASSIGN_OR_RETURN(Piece whole, TakePiece());
    if (whole.type == atoms_.incr) {
      ASSIGN_OR_RETURN(whole, TakePieces());
    }
    // Some owners answer with what they have, such as a picture, whatever was asked for.
    if (whole.type != atoms_.utf8_string && whole.type != XCB_ATOM_STRING) return std::nullopt;
    std::string text =
        whole.type == XCB_ATOM_STRING ? Latin1ToUtf8(whole.bytes) : ToValidUtf8(whole.bytes);
    if (text.size() <= kMaxClipboardBytes) return text;
    return absl::ResourceExhaustedError(absl::StrCat(
        "the clipboard holds more than ", kMaxClipboardBytes >> 10, " KiB. Copy less at a time"));
  }

 private:
  struct Piece {
    xcb_atom_t type = XCB_NONE;
    // Just enough of them to tell that there are too many.
    std::string bytes;
  };

  absl::Status AwaitOwner(absl::FunctionRef<bool(const xcb_generic_event_t&)> matches) {
    const absl::Duration left = deadline_ - SteadyNow();
    ASSIGN_OR_RETURN(const bool answered, connection_.AwaitEvent(matches, left, {}));
    if (answered && left > absl::ZeroDuration()) return absl::OkStatus();
    return absl::DeadlineExceededError(
        absl::StrCat("the application that holds the clipboard did not hand its text over within ",
                     absl::FormatDuration(kClipboardReadTimeout)));
  }

  // Deleting the property asks for the next piece.
  absl::StatusOr<Piece> TakePiece() {
    ASSIGN_OR_RETURN(
        const auto reply,
        connection_.Await(xcb_get_property_reply,
                          xcb_get_property(connection_.xcb(), 0, window_, atoms_.clipboard,
                                           XCB_ATOM_ANY, 0, kMaxClipboardBytes / 4 + 1)));
    xcb_delete_property(connection_.xcb(), window_, atoms_.clipboard);
    return Piece{reply->type,
                 std::string(static_cast<const char*>(xcb_get_property_value(reply.get())),
                             xcb_get_property_value_length(reply.get()))};
  }

  // Goes on to the end even past the limit, or the owner would wait for us and serve nobody else.
  absl::StatusOr<Piece> TakePieces() {
    Piece whole;
    while (true) {
      RETURN_IF_ERROR(AwaitOwner([&](const xcb_generic_event_t& event) {
        const auto& change = reinterpret_cast<const xcb_property_notify_event_t&>(event);
        return TypeOf(event) == XCB_PROPERTY_NOTIFY && change.window == window_ &&
               change.state == XCB_PROPERTY_NEW_VALUE;
      }));
      ASSIGN_OR_RETURN(const Piece piece, TakePiece());
      if (piece.bytes.empty()) return whole;
      whole.type = piece.type;
      if (whole.bytes.size() <= kMaxClipboardBytes) whole.bytes += piece.bytes;
    }
  }

  Connection& connection_;
  const SelectionAtoms atoms_;
  const xcb_window_t window_;
  const absl::Time deadline_ = SteadyNow() + kClipboardReadTimeout;
};

}  // namespace

absl::StatusOr<std::string> ReadClipboard(Connection& connection) {
  ASSIGN_OR_RETURN(const SelectionAtoms atoms, SelectionAtoms::Intern(connection));
  ClipboardReading reading(connection, atoms);
  for (const xcb_atom_t form : {atoms.utf8_string, xcb_atom_t{XCB_ATOM_STRING}}) {
    ASSIGN_OR_RETURN(std::optional<std::string> text, reading.Read(form));
    if (text) return *std::move(text);
  }
  return "";
}

}  // namespace steadyhand::executor::x11
