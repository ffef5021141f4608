# What the stand-in plays in the console's tests. It finds the form's parts by their colours.
conversations:
  # A window is shown before it is painted, so these go by the screen. "X=" ends the entry.
  - {match: voucher V-, match_last: "X=", turns: [{text: It is entered., repeat: forever}]}
  - match: voucher V-
    capture: 'voucher (V-\d+)'
    match_screen: {color: "#ffe119"}
    turns:
      - repeat: forever
        calls:
          - {name: left_click, input: {coordinate: {find: {color: "#3cb44b"}, offset: [120, 0]}}}
          - {name: type, input: {text: "{1}"}}
          - {name: key, input: {text: Tab}}
          - {name: type, input: {text: "17"}}
          - {name: left_click, input: {coordinate: {find: {color: "#ffe119"}}}}
          - cursor_position
  - match: voucher V-
    turns: [{calls: [{name: wait, input: {duration: 0.3}}], repeat: forever}]
  - match: invoice
    turns:
      - thinking: The form is open, and its first field is the vendor's. I click it and type the name.
        text: I will enter the vendor and the invoice's number.
        calls:
          - {name: left_click, input: {coordinate: {find: {color: "#e6194b"}, offset: [120, 0]}}}
          - {name: type, input: {text: Acme Tools}}
          - {name: left_click, input: {coordinate: {find: {color: "#3cb44b"}, offset: [120, 0]}}}
          - {name: type, input: {text: INV-2041}}
      - text: I will close the suggestions.
        calls: [{name: key, input: {text: Escape}}]
      - thinking: Escape is not allowed here, and nothing covers the form. Both values match the task.
        text: Both fields are filled in, so I will submit the form.
        calls:
          - {name: left_click, input: {coordinate: {find: {color: "#ffe119"}}}}
          - screenshot
      - text: Invoice INV-2041 is submitted.
  - match: Refund
    turns:
      - calls: [{name: read_page, toolset: browser}, {name: screenshot, toolset: browser}]
      - calls:
          - {name: form_input, toolset: browser, input: {target: {type: ref, ref: {ref_of: textbox}}, value: "9"}}
          - {name: left_click, toolset: browser, input: {target: {type: coordinate, find: {color: "#00cc00"}, as: xy}}}
      - text: It is refunded.
  - match: Think aloud
    turns:
      - thinking: <img src=x onerror=alert(1)> is only a thought.
        text: <b>Bold</b> it is not.
        faults: [{kind: stall, after_events: -1}]
  - match: Ask
    turns:
      - calls: [{name: ask_question, input: {question: "Which cost centre pays for this?"}}]
      - {expect: Centre 12, text: Noted.}
      - text: Done again.
  - match: Give up
    turns: [{calls: [{name: give_up, input: {reason: The ledger is locked.}}]}]
  - match: Pay
    turns:
      - calls: [{name: key, input: {text: F5}}]
      - calls: [{name: give_up, input: {reason: The bank does not say whether it paid.}}]
  - match: Post
    turns:
      - calls: [{name: key, input: {text: F5}}]
      - text: Posted.
  - turns: [{text: Done., repeat: forever}]
verifications:
  - match: Post
    turns: [{calls: [{name: report_verdict, input: {holds: false, finding: No voucher is shown.}}]}]
  - turns: [{calls: [{name: report_verdict, input: {holds: true, finding: The form has closed.}}]}]
