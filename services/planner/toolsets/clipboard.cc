#include "services/lib/policy/chords.h"
#include "services/planner/toolsets/action_writer.h"
#include "services/planner/toolsets/toolset.h"

namespace steadyhand::planner {
namespace {

class ClipboardToolset : public Toolset {
 public:
  void Declare(v1::ConversationStarted& start, const wire::ModelInfo& /*model*/) const override {
    DeclareFunction(start, "clipboard_read", "Returns the clipboard's text.", ObjectSchema(""));
    DeclareFunction(start, "clipboard_write", "Puts text on the clipboard.",
                    ObjectSchema(R"("text":{"type":"string"})", R"("text")"));
    DeclareFunction(start, "clipboard_paste",
                    "Pastes into whatever has the focus, which is quicker than typing a long text. "
                    "`text` goes on the clipboard first. `keys` is the chord. Default: ctrl+v.",
                    ObjectSchema(R"("text":{"type":"string"},"keys":{"type":"string"})"));
  }

  bool Owns(const v1::ToolCall& call) const override {
    return call.toolset().empty() &&
           (call.name() == "clipboard_read" || call.name() == "clipboard_write" ||
            call.name() == "clipboard_paste");
  }

  void Parse(const v1::ToolCall& call, ToolInput& input, v1::Call& parsed) const override {
    v1::Action& action = *parsed.add_actions();
    if (call.name() == "clipboard_read") {
      action.mutable_read_clipboard();
    } else if (call.name() == "clipboard_write") {
      action.mutable_write_clipboard()->set_text(input.Text("text"));
    } else {
      v1::Paste& paste = *action.mutable_paste();
      if (input.Has("text")) paste.set_text(input.Text("text"));
      if (!input.Has("keys")) return;
      const ActionWriter::Keys keys = ActionWriter(input, {}).KeysOf({input.Text("keys")});
      paste.mutable_keys()->Add(keys.begin(), keys.end());
      // Otherwise this tool would be a whole keyboard.
      if (!policy::HasUsualChord(paste)) {
        input.Reject("`keys` must be ctrl+v or cmd+v, with or without shift, or shift+Insert");
      }
    }
  }

  v1::Part Render(const v1::Action& action, const v1::ActionResult& result) const override {
    const bool prints = action.has_read_clipboard() || result.outcome() != v1::OUTCOME_DONE;
    return prints ? OutputPart(result) : DonePart(result);
  }
};

}  // namespace

std::unique_ptr<Toolset> NewClipboardToolset() { return std::make_unique<ClipboardToolset>(); }

}  // namespace steadyhand::planner
