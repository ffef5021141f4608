# What the stand-in plays for the cluster test.
conversations:
  # Waits for the others, types all through the disruptions, waits to be let go, and types again.
  - capture: 'long job (\d+)'
    match: long job
    turns:
      - calls:
          - {name: bash, input: {command: "until [ -e /tmp/start ]; do sleep 0.5; done"}}
          - screenshot
      - repeat: 30
        delay: 1s
        calls:
          - {name: left_click, input: {coordinate: {find: {color: "#3060a0"}}}}
          - {name: type, input: {text: "{1}-{round} "}}
      - calls:
          - {name: bash, input: {command: "until [ -e /tmp/go ]; do sleep 0.5; done"}}
      - calls:
          - {name: type, input: {text: end}}
          - &report {name: bash, input: {command: "until grep -q 'key-up d' /tmp/input; do sleep 0.1; done; grep -e -down /tmp/input"}}
      - text: Done.

  - capture: 'short job (\d+)'
    match: short job
    turns:
      - calls: [screenshot]
      - repeat: 3
        calls:
          - {name: left_click, input: {coordinate: {find: {color: "#3060a0"}}}}
          - {name: type, input: {text: "{1}-{round} "}}
      - calls:
          - {name: type, input: {text: end}}
          - *report
      - text: Done.

  - match: log in
    turns:
      - calls:
          - {name: left_click, input: {coordinate: {find: {color: "#3060a0"}}}}
          - {name: type, input: {text: "{{secret:mounted}}{{secret:sent}}d"}}
          - *report
      - text: Done.

  - capture: '(?s)<shell>(.*)</shell>'
    turns:
      - calls: [{name: bash, input: {command: "{1}"}}]
      - text: Done.
        faults: [{status: 529, headers: {retry-after-ms: 10}}]
