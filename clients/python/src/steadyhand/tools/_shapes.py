"""The tools in each API's shape. Lists are of Any, so that they suit every SDK's own types."""

from collections.abc import Iterable, Mapping
from typing import Any

from steadyhand._desktop import Desktop
from steadyhand.tools._toolbox import Answer, Call, Tool, Toolbox


def _field(item: object, name: str) -> Any:
    """Of a dict, or of an SDK's object."""
    return item.get(name) if isinstance(item, Mapping) else getattr(item, name, None)


class AnthropicTools:
    """For the Messages API. `schemas` goes into a request's `tools`.

    With `toolset`, the computer is declared as Anthropic's own toolset, which newer models have.
    """

    def __init__(
        self, desktop: Desktop, *, toolset: bool = False, timeout: float | None = None
    ) -> None:
        self._toolbox = Toolbox(desktop, timeout)
        self.schemas: list[Any] = [
            {"type": "computer_toolset_20260801"}
            if toolset and tool.name == "computer"
            else {"name": tool.name, "description": tool.description, "input_schema": tool.schema}
            for tool in self._toolbox.tools.values()
        ]

    def run(self, content: Iterable[object]) -> list[Any]:
        """Takes a reply's `content`, and returns a `tool_result` for each call of these tools."""
        calls, toolsets = [], {}
        for block in content:
            if _field(block, "type") != "tool_use":
                continue
            call = Call(_field(block, "id"), _field(block, "name"), _field(block, "input"))
            if toolset := _field(block, "toolset_name"):
                toolsets[call.id] = {"toolset_name": toolset}
                fields = call.input
                if isinstance(fields, Mapping):
                    fields = {**fields, "action": call.tool}
                call = Call(call.id, toolset, fields)
            calls.append(call)
        results = []
        for call, answer in self._toolbox.run(calls):
            parts: list[Any] = [{"type": "text", "text": answer.text}]
            if answer.png:
                source = {"type": "base64", "media_type": "image/png", "data": answer.png}
                parts.append({"type": "image", "source": source})
            result = {"tool_use_id": call.id, "is_error": answer.is_error, "content": parts}
            results.append({"type": "tool_result", **result, **toolsets.get(call.id, {})})
        return results


class OpenAITools:
    """For the Responses API. `schemas` goes into a request's `tools`."""

    def __init__(self, desktop: Desktop, *, timeout: float | None = None) -> None:
        self._toolbox = Toolbox(desktop, timeout)
        # Strict mode would make the model give every field to every action.
        self.schemas: list[Any] = [
            {"type": "function", **_function(tool), "strict": False}
            for tool in self._toolbox.tools.values()
        ]

    def run(self, output: Iterable[object]) -> list[Any]:
        """Takes a response's `output`, and returns the next request's input items."""
        calls = [
            Call(_field(item, "call_id"), _field(item, "name"), _field(item, "arguments"))
            for item in output
            if _field(item, "type") == "function_call"
        ]
        items = []
        for call, answer in self._toolbox.run(calls):
            parts = [{"type": "input_text", "text": _marked(answer)}]
            if answer.png:
                # Any other detail may scale the picture, and so shift the model's points.
                image = {"image_url": _data_url(answer), "detail": "original"}
                parts.append({"type": "input_image", **image})
            items.append({"type": "function_call_output", "call_id": call.id, "output": parts})
        return items


class OpenAIChatTools:
    """For Chat Completions, which open models' servers offer. `schemas` goes into `tools`."""

    def __init__(self, desktop: Desktop, *, timeout: float | None = None) -> None:
        self._toolbox = Toolbox(desktop, timeout)
        self.schemas: list[Any] = [
            {"type": "function", "function": _function(tool)}
            for tool in self._toolbox.tools.values()
        ]

    def run(self, tool_calls: Iterable[object] | None) -> list[Any]:
        """Takes a message's `tool_calls`, and returns the messages that follow it.

        A tool's message cannot hold a picture, so a user's message with those comes last.
        """
        calls = []
        for item in tool_calls or ():
            function = _field(item, "function")
            name, arguments = _field(function, "name"), _field(function, "arguments")
            calls.append(Call(_field(item, "id"), name, arguments))
        answered = self._toolbox.run(calls)
        messages: list[Any] = [
            {"role": "tool", "tool_call_id": call.id, "content": _marked(answer)}
            for call, answer in answered
        ]
        pictures = [
            {"type": "image_url", "image_url": {"url": _data_url(answer)}}
            for _, answer in answered
            if answer.png
        ]
        if pictures:
            messages.append({"role": "user", "content": pictures})
        return messages


def _function(tool: Tool) -> dict[str, Any]:
    return {"name": tool.name, "description": tool.description, "parameters": tool.schema}


def _marked(answer: Answer) -> str:
    """These APIs have no field for an error."""
    return f"Error: {answer.text}" if answer.is_error else answer.text


def _data_url(answer: Answer) -> str:
    return f"data:image/png;base64,{answer.png}"
