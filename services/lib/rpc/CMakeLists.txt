find_library(GRPC_REFLECTION grpc++_reflection REQUIRED)
steadyhand_library(rpc PUBLIC base stubs PRIVATE metrics session OpenSSL::Crypto ${GRPC_REFLECTION})
