version: v2
modules:
  - path: proto
lint:
  use: [STANDARD, COMMENTS]
  # The API follows Google's AIPs: plain service names, and resources as responses.
  except:
    - SERVICE_SUFFIX
    - RPC_REQUEST_RESPONSE_UNIQUE
    - RPC_REQUEST_STANDARD_NAME
    - RPC_RESPONSE_STANDARD_NAME
  # Google names this package.
  ignore_only:
    PACKAGE_DIRECTORY_MATCH: [proto/steadyhand/internal/google_rpc]
    PACKAGE_VERSION_SUFFIX: [proto/steadyhand/internal/google_rpc]
breaking:
  use: [FILE]
