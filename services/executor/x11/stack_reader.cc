#include "services/executor/x11/stack_reader.h"

#include <algorithm>
#include <vector>

#include "services/lib/base/status.h"

namespace steadyhand::executor::x11 {

// Only a lost display has no atoms, and then `Read` fails.
StackReader::StackReader(Connection& connection)
    : connection_(connection),
      window_type_(connection.Atom("_NET_WM_WINDOW_TYPE").value_or(XCB_NONE)),
      tooltip_(connection.Atom("_NET_WM_WINDOW_TYPE_TOOLTIP").value_or(XCB_NONE)) {}

absl::StatusOr<WindowStack> StackReader::Read() {
  xcb_connection_t* xcb = connection_.xcb();
  ASSIGN_OR_RETURN(const auto tree, connection_.Await(xcb_query_tree_reply,
                                                      xcb_query_tree(xcb, connection_.root())));
  struct Question {
    xcb_window_t window;
    xcb_get_window_attributes_cookie_t attributes;
    xcb_get_geometry_cookie_t geometry;
  };
  // All are asked at once, since each round trip would add to the time of every click.
  std::vector<Question> questions;
  for (int i = tree->children_len - 1; i >= 0; --i) {
    const xcb_window_t window = xcb_query_tree_children(tree.get())[i];
    questions.push_back(
        {window, xcb_get_window_attributes(xcb, window), xcb_get_geometry(xcb, window)});
  }
  const xcb_get_input_focus_cookie_t focus_question = xcb_get_input_focus(xcb);
  WindowStack stack;
  for (const Question& question : questions) {
    const auto attributes = connection_.Await(xcb_get_window_attributes_reply, question.attributes);
    const auto geometry = connection_.Await(xcb_get_geometry_reply, question.geometry);
    if (!attributes.ok() || !geometry.ok() || (*attributes)->map_state != XCB_MAP_STATE_VIEWABLE ||
        (*attributes)->_class == XCB_WINDOW_CLASS_INPUT_ONLY) {
      continue;
    }
    const xcb_get_geometry_reply_t& box = **geometry;
    stack.windows.push_back(
        {question.window,
         {box.x, box.y, box.width + 2 * box.border_width, box.height + 2 * box.border_width},
         (*attributes)->override_redirect != 0 &&
             connection_.Lists(question.window, window_type_, tooltip_)});
  }
  ASSIGN_OR_RETURN(const auto focus, connection_.Await(xcb_get_input_focus_reply, focus_question));
  ASSIGN_OR_RETURN(stack.focused, FocusedChild(focus->focus, stack.windows));
  return stack;
}

absl::StatusOr<WindowId> StackReader::FocusedChild(xcb_window_t focus,
                                                   const std::vector<Window>& visible) {
  if (focus == known_focus_ && std::ranges::count(visible, known_child_, &Window::id) > 0)
    return known_child_;
  if (focus == XCB_INPUT_FOCUS_POINTER_ROOT) {
    ASSIGN_OR_RETURN(const auto pointer, connection_.QueryPointer());
    return pointer->child;
  }
  known_focus_ = focus;
  known_child_ = connection_.FrameOf(focus);
  RETURN_IF_ERROR(connection_.status());
  return known_child_;
}

}  // namespace steadyhand::executor::x11
