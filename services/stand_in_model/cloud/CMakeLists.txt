steadyhand_library(stand_in_cloud PUBLIC stand_in_provider PRIVATE OpenSSL::Crypto)
