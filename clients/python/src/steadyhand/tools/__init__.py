"""A desktop's tools, for a caller's own agent loop, in the shapes of the models' APIs."""

from steadyhand.tools._shapes import AnthropicTools, OpenAIChatTools, OpenAITools

__all__ = ["AnthropicTools", "OpenAIChatTools", "OpenAITools"]
