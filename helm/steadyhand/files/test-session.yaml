model: {id: stand-in}
desktop:
  pool: "POOL"
  applications:
    - command: [xterm, -bg, "#ff8000"]
tools: {enabled: [computer, shell]}
limits: {max_steps: 10, max_duration: 3m}
queue: {max_wait: 4m}
