# The API's JSON types, against which the console is checked.
version: v2
clean: true
inputs:
  - directory: proto
    paths: [proto/steadyhand/v1]
plugins:
  - local: .tools/console/node_modules/.bin/protoc-gen-es
    out: .tools/console/proto
    opt: [target=ts, json_types=true]
