// The wheel's own copy of OpenSSL only computes hashes. It must read neither the settings of the machine that
// built it nor the system's, which name modules that it does not have.

#include <openssl/crypto.h>

namespace {

[[gnu::constructor]] void ignore_settings() { OPENSSL_init_crypto(OPENSSL_INIT_NO_LOAD_CONFIG, nullptr); }

}  // namespace
