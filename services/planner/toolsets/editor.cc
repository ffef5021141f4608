#include "services/lib/base/text.h"
#include "services/planner/models/dialect_traits.h"
#include "services/planner/toolsets/toolset.h"

namespace steadyhand::planner {
namespace {

void ReadViewRange(ToolInput& input, v1::ViewFile& view) {
  const std::vector<int> range = input.Integers("view_range", 2, "[first, last]");
  const bool to_the_end = range[1] == -1;
  if (range[0] < 1 || (!to_the_end && range[1] < range[0])) {
    input.Reject("`view_range` needs 1 <= first <= last, or a last of -1 for the end");
  }
  view.set_first_line(range[0]);
  view.set_last_line(to_the_end ? 0 : range[1]);
}

class EditorToolset : public Toolset {
 public:
  void Declare(v1::ConversationStarted& start, const wire::ModelInfo& /*model*/) const override {
    if (TraitsOf(start.dialect()).has_shell_and_editor) {
      start.add_tools(R"({"type":"text_editor_20250728","name":"str_replace_based_edit_tool"})");
      return;
    }
    DeclareFunction(
        start, "str_replace_based_edit_tool",
        "Works on the file at `path`. `view` shows it with line numbers, or the lines "
        "`view_range` ([first, last]), or lists a folder. `create` writes `file_text`. "
        "`str_replace` changes `old_str`, which must occur exactly once, to `new_str`. `insert` "
        "adds `insert_text` after line `insert_line`, or for 0 at the top.",
        R"({"type":"object","required":["command","path"],"properties":{)"
        R"("command":{"type":"string","enum":["view","create","str_replace","insert"]},)"
        R"("path":{"type":"string"},"view_range":{"type":"array","items":{"type":"integer"}},)"
        R"("file_text":{"type":"string"},"old_str":{"type":"string"},"new_str":{"type":"string"},)"
        R"("insert_line":{"type":"integer"},"insert_text":{"type":"string"}}})");
  }

  bool Owns(const v1::ToolCall& call) const override {
    return call.toolset().empty() && call.name() == "str_replace_based_edit_tool";
  }

  void Parse(const v1::ToolCall& /*call*/, ToolInput& input, v1::Call& parsed) const override {
    const std::string command = input.Text("command");
    const std::string path = input.Text("path");
    v1::Action& action = *parsed.add_actions();
    if (command == "view") {
      action.mutable_view_file()->set_path(path);
      if (input.Has("view_range")) ReadViewRange(input, *action.mutable_view_file());
    } else if (command == "create") {
      action.mutable_create_file()->set_path(path);
      action.mutable_create_file()->set_content(input.Text("file_text"));
    } else if (command == "str_replace") {
      v1::ReplaceInFile& replace = *action.mutable_replace_in_file();
      replace.set_path(path);
      replace.set_old_text(input.Text("old_str"));
      if (input.Has("new_str")) replace.set_new_text(input.Text("new_str"));
    } else if (command == "insert") {
      v1::InsertInFile& insert = *action.mutable_insert_in_file();
      insert.set_path(path);
      insert.set_after_line(input.Integer("insert_line", 0, INT32_MAX));
      insert.set_text(input.Text("insert_text"));
    } else {
      input.Reject("`command` must be view, create, str_replace or insert, but is " +
                   Quote(Abbreviate(command, 80)));
    }
  }

  v1::Part Render(const v1::Action& /*action*/, const v1::ActionResult& result) const override {
    return OutputPart(result);
  }
};

}  // namespace

std::unique_ptr<Toolset> NewEditorToolset() { return std::make_unique<EditorToolset>(); }

}  // namespace steadyhand::planner
