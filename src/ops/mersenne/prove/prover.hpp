#pragma once

#include "ops/mersenne/prove/cofactor.hpp"
#include "ops/mersenne/prove/gerbicz.hpp"

namespace faltung::mersenne {

/// Keeps a PRP test's residues in its folder, and makes the best proof that they allow.
class Prover {
 public:
  /// For a resumed session that will run to `end`. Refuses a disk without room.
  Prover(Session& session, int power, std::int64_t end);

  [[nodiscard]] Taps taps();

  /// Writes a verified proof of the finished chain, or none, and enters it in the record's ending.
  void prove(const Cofactor& number);

 private:
  [[nodiscard]] std::filesystem::path file_of(std::int64_t iteration) const;
  [[nodiscard]] bool can_reach(int power) const;
  [[nodiscard]] std::optional<mpz_class> find(std::int64_t iteration) const;
  void weaken(int power, std::string_view cause);
  void write_proof(const std::string& bytes) const;

  Session& session_;
  std::int64_t exponent_;
  int power_;
};

}  // namespace faltung::mersenne
