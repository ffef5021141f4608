# What the stand-in model plays in the demo. It is never told where the form is: it takes the values
# from the task, and finds each field by its colour in the screenshot that it was sent.
conversations:
  - capture: 'Vendor "(.*?)", Number "(.*?)", Amount "(.*?)", Note "(.*?)"'
    turns:
      - text: I will look for the form first.
        calls: [screenshot]
      - text: The form is open. I will enter the vendor and the invoice's number.
        calls:
          - {name: left_click, input: {coordinate: {find: {color: "#e6194b"}, offset: [80, 0]}}}
          - {name: type, input: {text: "{1}"}}
          - {name: left_click, input: {coordinate: {find: {color: "#3cb44b"}, offset: [80, 0]}}}
          - {name: type, input: {text: "{2}"}}
          - screenshot
      - text: Next are the amount and the note.
        calls:
          - {name: left_click, input: {coordinate: {find: {color: "#f58231"}, offset: [80, 0]}}}
          - {name: type, input: {text: "{3}"}}
          - {name: key, input: {text: Tab}}
          - {name: type, input: {text: "{4}"}}
          - name: zoom
            input:
              region:
                - {find: {color: "#e6194b"}, offset: [-90, -25]}
                - {find: {color: "#ffe119"}, offset: [50, 20]}
      - text: All four fields are filled in, so I will submit the form.
        calls:
          - {name: left_click, input: {coordinate: {find: {color: "#ffe119"}}}}
          - screenshot
      - text: Invoice {2} is submitted.
verifications:
  - match_screen: {color: "#ffe119"}
    turns:
      - calls: [{name: report_verdict, input: {holds: false, finding: The form is still open.}}]
  - turns:
      - calls: [{name: report_verdict, input: {holds: true, finding: The form has closed.}}]
