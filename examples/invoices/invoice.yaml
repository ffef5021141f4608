instructions: If the ledger shows an error, give up and quote it. Never press Post twice.
tools: {enabled: [browser]}
browser: {base_url: "http://127.0.0.1:8090"}
secrets:
  - {name: password, origin: "http://127.0.0.1:8090"}
business_key: "invoice {{number}}"
goals:
  - task: >-
      Sign in as clerk with the password {{secret:password}}. Enter the invoice "{{number}}"
      from "{{vendor}}" over "{{amount}}" EUR, and press Review. Do not post it yet.
    checks:
      - page: {selector: "#draft", text: {equals: "{{number}} from {{vendor}} over {{amount}} EUR"}}
  - task: Press Post.
    commits: true
    checks:
      - page: {selector: "#booked", text: {equals: "{{number}} from {{vendor}} over {{amount}} EUR"}}
verification: {disabled: true}
waits: {timeout: 5m}
limits: {max_steps: 20, max_duration: 5m, max_cost_micros: 500000}
