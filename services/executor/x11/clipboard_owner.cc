#include "services/executor/x11/clipboard_owner.h"

#include <algorithm>
#include <utility>

#include "services/lib/base/status.h"
#include "services/lib/base/text.h"

namespace steadyhand::executor::x11 {
namespace {

constexpr size_t kClipboardPieceBytes = size_t{64} << 10;
// An application that stops halfway holds nobody up, and is forgotten as others come.
constexpr size_t kMaxClipboardTransfers = 32;

std::optional<std::string> ToLatin1(absl::string_view text) {
  std::string latin1;
  while (!text.empty()) {
    const std::optional<char32_t> character = ConsumeCodePoint(text);
    if (!character || *character > 0xFF) return std::nullopt;
    latin1 += static_cast<char>(*character);
  }
  return latin1;
}

}  // namespace

absl::StatusOr<std::unique_ptr<ClipboardOwner>> ClipboardOwner::Offer(const X11Options& options,
                                                                      std::string text) {
  ASSIGN_OR_RETURN(std::unique_ptr<Connection> connection, Connection::Open(options));
  ASSIGN_OR_RETURN(const SelectionAtoms atoms, SelectionAtoms::Intern(*connection));
  std::unique_ptr<ClipboardOwner> owner(
      new ClipboardOwner(std::move(connection), atoms, std::move(text)));
  RETURN_IF_ERROR(owner->Claim());
  owner->thread_ =
      std::jthread([self = owner.get()](const std::stop_token& stop) { self->Serve(stop); });
  return owner;
}

ClipboardOwner::ClipboardOwner(std::unique_ptr<Connection> connection, const SelectionAtoms& atoms,
                               std::string text)
    : connection_(std::move(connection)),
      atoms_(atoms),
      utf8_(std::move(text)),
      latin1_(ToLatin1(utf8_)) {}

absl::Status ClipboardOwner::Claim() {
  const xcb_window_t window = CreateSelectionWindow(*connection_);
  // A claim needs the server's time, which only an event tells.
  Put(window, XCB_ATOM_WM_NAME, XCB_ATOM_STRING, "clipboard");
  RETURN_IF_ERROR(connection_->Sync());
  const auto tells_time = [&](const xcb_generic_event_t& event) {
    if (TypeOf(event) != XCB_PROPERTY_NOTIFY) return false;
    since_ = reinterpret_cast<const xcb_property_notify_event_t&>(event).time;
    return true;
  };
  RETURN_IF_ERROR(connection_->AwaitEvent(tells_time, absl::ZeroDuration(), {}).status());
  xcb_set_selection_owner(connection_->xcb(), window, atoms_.clipboard, since_);
  return connection_->Sync();
}

void ClipboardOwner::Serve(const std::stop_token& stop) {
  const auto handle = [&](const xcb_generic_event_t& event) {
    if (TypeOf(event) == XCB_SELECTION_REQUEST) {
      Answer(reinterpret_cast<const xcb_selection_request_event_t&>(event));
    } else if (TypeOf(event) == XCB_PROPERTY_NOTIFY) {
      SendNextPiece(reinterpret_cast<const xcb_property_notify_event_t&>(event));
    }
    return true;
  };
  // Each wait begins by sending what the last event has queued.
  while (!stop.stop_requested() &&
         connection_->AwaitEvent(handle, absl::InfiniteDuration(), stop).ok()) {
  }
}

void ClipboardOwner::Answer(const xcb_selection_request_event_t& request) {
  // The oldest applications name no property.
  const xcb_atom_t property = request.property == XCB_NONE ? request.target : request.property;
  const bool provided = Provide(request.requestor, property, request.target);
  const xcb_selection_notify_event_t answer = {
      .response_type = XCB_SELECTION_NOTIFY,
      .time = request.time,
      .requestor = request.requestor,
      .selection = request.selection,
      .target = request.target,
      .property = provided ? property : xcb_atom_t{XCB_NONE}};
  connection_->Send(request.requestor, answer);
}

bool ClipboardOwner::Provide(xcb_window_t window, xcb_atom_t property, xcb_atom_t form) {
  std::erase_if(transfers_, [&](const Transfer& abandoned) {
    return abandoned.window == window && abandoned.property == property;
  });
  std::vector<uint32_t> forms = {atoms_.targets, atoms_.timestamp, atoms_.utf8_string,
                                 atoms_.utf8_media_type};
  if (latin1_) forms.push_back(XCB_ATOM_STRING);
  if (std::ranges::count(forms, form) == 0) return false;

  const std::string& text = form == XCB_ATOM_STRING && latin1_ ? *latin1_ : utf8_;
  if (form == atoms_.targets) {
    Put(window, property, XCB_ATOM_ATOM, forms);
  } else if (form == atoms_.timestamp) {
    Put(window, property, XCB_ATOM_INTEGER, std::vector{since_});
  } else if (text.size() <= kClipboardPieceBytes) {
    Put(window, property, form, text);
  } else {
    const uint32_t events = XCB_EVENT_MASK_PROPERTY_CHANGE;
    xcb_change_window_attributes(connection_->xcb(), window, XCB_CW_EVENT_MASK, &events);
    Put(window, property, atoms_.incr, std::vector{static_cast<uint32_t>(text.size())});
    if (transfers_.size() == kMaxClipboardTransfers) transfers_.erase(transfers_.begin());
    transfers_.push_back({window, property, form, text});
  }
  return true;
}

// The application deletes each piece that it has read. An empty piece ends the text.
void ClipboardOwner::SendNextPiece(const xcb_property_notify_event_t& change) {
  const auto transfer = std::ranges::find_if(transfers_, [&](const Transfer& open) {
    return open.window == change.window && open.property == change.atom;
  });
  if (change.state != XCB_PROPERTY_DELETE || transfer == transfers_.end()) return;
  const absl::string_view piece = transfer->rest.substr(0, kClipboardPieceBytes);
  Put(transfer->window, transfer->property, transfer->form, piece);
  transfer->rest.remove_prefix(piece.size());
  if (piece.empty()) transfers_.erase(transfer);
}

void ClipboardOwner::Put(xcb_window_t window, xcb_atom_t property, xcb_atom_t form,
                         absl::string_view text) {
  connection_->Guard([&] {
    return xcb_change_property(connection_->xcb(), XCB_PROP_MODE_REPLACE, window, property, form, 8,
                               text.size(), text.data());
  });
}

void ClipboardOwner::Put(xcb_window_t window, xcb_atom_t property, xcb_atom_t type,
                         const std::vector<uint32_t>& values) {
  xcb_change_property(connection_->xcb(), XCB_PROP_MODE_REPLACE, window, property, type, 32,
                      values.size(), values.data());
}

}  // namespace steadyhand::executor::x11
