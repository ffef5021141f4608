# The session fails unless the screenshot shows the terminal, and the terminal got the keys.
models: {stand-in: claude-sonnet-5-6}
conversations:
  - capture: 'Write down (\d+)'
    turns:
      - calls: [screenshot]
      - calls:
          - {name: left_click, input: {coordinate: {find: {color: "#ff8000"}}}}
          - {name: type, input: {text: "echo Typed: {1} >~/note\n"}}
      - calls:
          - {name: bash, input: {command: "until [ -s ~/note ]; do sleep 0.1; done; cat ~/note"}}
      - expect: "Typed: {1}"
        text: The desktop has {1}.
