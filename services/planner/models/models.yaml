# The built-in model table. The planner's configuration adds entries of the same form.
# Prices are US dollars per million tokens, as published in December 2026.
models:
  - id: claude-sonnet-5-6
    provider: anthropic
    computer_tool: computer_toolset_20260801
    thinking: [adaptive]
    max_effort: max
    binds_reasoning: true
    compacts: true
    context_tokens: 1000000
    max_output_tokens: 128000
    max_images: 600
    # 2,576 is allowed, but a request with more than 20 pictures has a lower limit.
    max_image_edge: 2000
    max_image_tokens: 4784
    # The API takes 128 MB, but every step uploads the whole conversation.
    max_request_bytes: 24000000
    prices: [{input: 2, output: 10, cache_write: 2.5, cache_read: 0.1}]
  - id: claude-opus-5-6
    like: claude-sonnet-5-6
    prices: [{input: 4, output: 20, cache_write: 5, cache_read: 0.2}]
  # Before 5.6, Bedrock is not known to take the toolset.
  - id: claude-fable-5-2
    like: claude-sonnet-5-6
    bedrock_computer_tool: computer_20251124
    prices: [{input: 8, output: 40, cache_write: 10, cache_read: 0.2}]

  - {id: claude-opus-5-5, like: claude-opus-5-6, bedrock_computer_tool: computer_20251124}
  - id: claude-sonnet-5-5
    like: claude-sonnet-5-6
    bedrock_computer_tool: computer_20251124
    thinking: [adaptive, between_tools]
    top_efforts_need_thinking: true
  - id: claude-haiku-5-5
    like: claude-fable-5-2
    thinking: [adaptive, disabled]
    top_efforts_need_thinking: true
    prices:
      - {input: 0.1, output: 0.5, cache_write: 0.125, cache_read: 0.01}
      - {above_prompt_tokens: 100000, input: 0.5, output: 2.5, cache_write: 0.625, cache_read: 0.05}
  - id: claude-fable-5-1
    like: claude-fable-5-2
    prices: [{input: 10, output: 50, cache_write: 12.5, cache_read: 0.25}]

  - id: claude-fable-5
    like: claude-fable-5-2
    binds_reasoning: false
    prices: [{input: 10, output: 50, cache_write: 12.5, cache_read: 1}]
  - id: claude-opus-5
    like: claude-fable-5
    thinking: [adaptive, disabled]
    top_efforts_need_thinking: true
    prices: [{input: 5, output: 25, cache_write: 6.25, cache_read: 0.5}]
  - id: claude-sonnet-5
    like: claude-opus-5
    top_efforts_need_thinking: false
    prices: [{input: 2, output: 10, cache_write: 2.5, cache_read: 0.2}]
  - {id: claude-opus-4-8, like: claude-opus-5, top_efforts_need_thinking: false}
  - {id: claude-opus-4-7, like: claude-opus-4-8, computer_tool: computer_20251124}

  - id: claude-opus-4-6
    like: claude-opus-4-7
    thinking: [adaptive, enabled, disabled]
    lacks_xhigh_effort: true
    bedrock_version: bedrock-2023-05-31
    max_image_edge: 1568
    max_image_tokens: 1568
  - id: claude-sonnet-4-6
    like: claude-opus-4-6
    prices: [{input: 3, output: 15, cache_write: 3.75, cache_read: 0.3}]
  - id: claude-haiku-4-5
    like: claude-sonnet-4-6
    computer_tool: computer_20250124
    thinking: [enabled, disabled]
    max_effort: unspecified
    compacts: false
    context_tokens: 200000
    max_output_tokens: 64000
    max_images: 100
    prices: [{input: 1, output: 5, cache_write: 1.25, cache_read: 0.1}]
  - {id: claude-haiku-4-5-20251001, like: claude-haiku-4-5}

  # The prices and context sizes from here on are as third parties quote the vendors.
  - id: gpt-6.1-sol
    provider: openai
    computer_tool: openai_computer
    thinking: [adaptive]
    max_effort: max
    # Longer prompts are allowed, at a higher price.
    context_tokens: 272000
    max_output_tokens: 128000
    max_images: 500
    max_image_edge: 2000
    max_image_tokens: 4784
    max_request_bytes: 24000000
    prices: [{input: 2, output: 10, cache_write: 2.5, cache_read: 0.1}]
  - id: gpt-6-astra
    like: gpt-6.1-sol
    prices: [{input: 10, output: 50, cache_write: 12.5, cache_read: 1}]

  - id: gemini-3.8-flash
    provider: gemini
    computer_tool: gemini_computer
    thinking: [adaptive]
    max_effort: high
    context_tokens: 1000000
    max_output_tokens: 64000
    max_images: 500
    max_image_edge: 2000
    max_image_tokens: 4784
    max_request_bytes: 18000000
    # As from January 2027. Until then they are half of this.
    prices: [{input: 1.5, output: 7.5, cache_read: 0.15}]
  - id: gemini-3.5-flash
    like: gemini-3.8-flash
    prices: [{input: 1.5, output: 9, cache_read: 0.15}]

  # Patterns for your own server, whose limits are whatever it was started with.
  - id: qwen3-vl
    provider: open
    computer_tool: qwen_computer_use
    coordinates: grid
    thinking: [adaptive, disabled]
    max_effort: high
    context_tokens: 32768
    max_output_tokens: 4096
    max_images: 16
    max_image_edge: 2000
    max_image_tokens: 2700
    max_request_bytes: 24000000
    prices: [{input: 0}]
  - {id: qwen2.5-vl, like: qwen3-vl, coordinates: resized}
