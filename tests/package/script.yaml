# What the stand-in plays for examples/session.yaml, which opens a terminal.
conversations:
  - match: Double
    capture: 'Double (\d+)'
    turns:
      - calls:
          - {name: type, input: {text: "echo $(({1} * 2)) > ~/doubled\n"}}
          - {name: wait, input: {duration: 1}}
          - screenshot
      - text: I have doubled {1}.
  - capture: 'Say (\w+)'
    turns: [{text: "{1}"}]
verifications:
  - turns:
      - calls: [{name: report_verdict, input: {holds: true, finding: It is done.}}]
