#include "ops/mersenne/prove/hash.hpp"

#include <openssl/err.h>
#include <openssl/evp.h>

#include <array>

#include "core/fail.hpp"

namespace faltung::mersenne {
namespace {

std::string hash(const EVP_MD* kind, std::string_view bytes) {
  std::array<unsigned char, EVP_MAX_MD_SIZE> digest{};
  unsigned size = 0;
  if (EVP_Digest(bytes.data(), bytes.size(), digest.data(), &size, kind, nullptr) != 1) {
    ERR_clear_error();  // Or the thread's next use of OpenSSL would take these errors for its own.
    fail(ErrorKind::unsupported, "OpenSSL does not offer {} here; allow it in its settings",
         EVP_MD_name(kind));
  }
  return {digest.begin(), digest.begin() + size};
}

}  // namespace

std::string sha3_256(std::string_view bytes) { return hash(EVP_sha3_256(), bytes); }

std::string md5(std::string_view bytes) { return hash(EVP_md5(), bytes); }

std::string to_hex(std::string_view bytes) {
  std::string text;
  for (const char byte : bytes) text += fmt::format("{:02x}", static_cast<unsigned char>(byte));
  return text;
}

}  // namespace faltung::mersenne
