#pragma once

#include <gmpxx.h>

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "ops/mersenne/prove/cofactor.hpp"

namespace faltung::mersenne {

/// A GIMPS proof of version 2.
struct Proof {
  Cofactor number;
  mpz_class last;  ///< 3^(2^p).
  std::vector<mpz_class> middles = {};

  [[nodiscard]] int power() const { return static_cast<int>(middles.size()); }
};

[[nodiscard]] std::string encode_proof(const Proof& proof);

/// Refuses malformed bytes, as the file `name`.
[[nodiscard]] Proof decode_proof(std::string_view bytes, std::string_view name);

/// The same. It reads past the header only if the file has the size that the header implies.
[[nodiscard]] Proof read_proof(const std::filesystem::path& file);

[[nodiscard]] std::filesystem::path proof_file(const std::filesystem::path& folder, std::int64_t exponent,
                                               int power);

}  // namespace faltung::mersenne
