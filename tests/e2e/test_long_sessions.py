"""Each way of shortening a conversation, at limits that a short session reaches."""

import pytest

import long_session


@pytest.mark.parametrize(
    ("model", "entry", "limits", "way"),
    [
        (
            "bedrock/claude-sonnet-5-6",
            "max_request_bytes: 400000",
            "body_bytes: 400000",
            "compaction",
        ),
        ("gemini-3.8-flash", "max_images: 10", "images: 10", "prune"),
        # A pruned result still holds a picture there.
        ("gpt-6.1-sol", "max_images: 10", "images: 10", "summary"),
        # The text alone fills more than half of these.
        (
            "bedrock-invoke/claude-sonnet-5-6",
            "context_tokens: 14000, max_output_tokens: 3000",
            "context_tokens: 14000",
            "summary",
        ),
        ("gemini-3.8-flash", "context_tokens: 14000, max_output_tokens: 3000", "", "summary"),
        (
            "qwen3-vl",
            "context_tokens: 4000, max_output_tokens: 1000",
            "context_tokens: 4000",
            "summary",
        ),
    ],
)
def test_a_session_outlives_its_conversations_and_its_planner(model, entry, limits, way):
    config = f"models: [{{id: {model}, {entry}}}]"
    outcome = long_session.run(model, 30, limits, config, screen="480x320", noise="100x100")
    assert outcome.shortenings.count(way) >= 2
    assert "recap" not in outcome.shortenings
