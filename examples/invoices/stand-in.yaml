# What the stand-in plays in place of a model. It takes the values from the task, and finds each
# field in what it reads of the page.
conversations:
  - match_last: "Error: "
    turns:
      - repeat: forever
        calls: [{name: give_up, input: {reason: {from_result: "Error: (.*)"}}}]
  - capture: 'invoice "(.*?)" from "(.*?)" over "(.*?)" EUR'
    turns:
      - calls: [&read {name: read_page, toolset: browser, input: {filter: interactive}}]
      - text: I will sign in.
        calls:
          - name: form_input
            toolset: browser
            input: {target: {type: ref, ref: {ref_of: textbox.*User}}, value: clerk}
          - name: form_input
            toolset: browser
            input: {target: {type: ref, ref: {ref_of: textbox.*Password}}, value: "{{secret:password}}"}
          - &press {name: left_click, toolset: browser, input: {target: {type: ref, ref: {ref_of: button}}}}
          - &text {name: get_page_text, toolset: browser}
          - *read
      - text: I will enter the invoice.
        calls:
          - name: form_input
            toolset: browser
            input: {target: {type: ref, ref: {ref_of: textbox.*Number}}, value: "{1}"}
          - name: form_input
            toolset: browser
            input: {target: {type: ref, ref: {ref_of: textbox.*Vendor}}, value: "{2}"}
          - name: form_input
            toolset: browser
            input: {target: {type: ref, ref: {ref_of: textbox.*Amount}}, value: "{3}"}
          - *press
          - *text
      - text: "{1} is ready to be posted."
      - calls: [*read]
      - calls: [*press, *text]
      - text: "{1} is posted."
