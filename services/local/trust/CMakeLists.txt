steadyhand_library(local_trust PUBLIC base PRIVATE OpenSSL::Crypto)
