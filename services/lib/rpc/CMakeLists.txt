find_library(GRPC_REFLECTION grpc++_reflection REQUIRED)
steadyhand_library(rpc PUBLIC base stubs PRIVATE session ${GRPC_REFLECTION})
