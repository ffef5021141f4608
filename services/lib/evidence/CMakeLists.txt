steadyhand_library(evidence PUBLIC base PRIVATE OpenSSL::Crypto)
