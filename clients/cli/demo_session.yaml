# The demo's session. The program adds the task and a check of what the form prints. It gives the
# shell three more arguments: the file for that, and the window's position.
goals:
  - done_when: The form has closed, and no error is shown.
    commits: true
waits:
  timeout: 2m
desktop:
  max_image_size: {width: 1280, height: 720}
  applications:
    - command:
        - sh
        - -c
        - |
          exec env LC_ALL=C.UTF-8 NO_AT_BRIDGE=1 GDK_DPI_SCALE=1.5 stdbuf -oL \
            yad --form --title='New invoice' --geometry="760x340+$2+$3" \
            --borders=20 --align=right --separator='\n' \
            --field='Vendor <span background="#e6194b">    </span>' \
            --field='Number <span background="#3cb44b">    </span>' \
            --field='Amount <span background="#f58231">    </span>' \
            --field='Note <span background="#911eb4">    </span>' \
            --button='<span background="#ffe119">  Submit  </span>:0' >>"$1"
        - sh
limits:
  max_steps: 25
  max_duration: 5m
  max_cost_micros: 500000
labels:
  demo: "true"
