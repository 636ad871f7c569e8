// Products by GMP, on one thread. Nothing beats it on small numbers.

#include <gmp.h>

#include <algorithm>
#include <cmath>

#include "core/headroom.hpp"
#include "faltung/view.hpp"
#include "ops/exact/solver.hpp"

namespace faltung::exact::cpu {
namespace {

static_assert(GMP_NUMB_BITS == 64, "faltung's limbs are GMP's");

mp_limb_t* limbs_at(const Address& address) { return reinterpret_cast<mp_limb_t*>(bytes_at(address)); }

/// GMP's transform takes up to five times the product. It cuts a much longer operand into pieces, and a short
/// one needs only the stack.
void require_scratch(mp_size_t a_size, mp_size_t b_size) {
  const mp_size_t shorter = std::min(a_size, b_size);
  if (shorter >= 1024) require_headroom(5 * 8 * std::min(a_size + b_size, 9 * shorter));
}

class GmpExecutor final : public Executor {
 public:
  explicit GmpExecutor(const Problem& problem)
      : a_size_(problem.a.extents[2] / 2), b_(problem.b.extents[2] / 2) {}

  void hold(const Address& b, Stream /*stream*/) override { std::copy_n(limbs_at(b), b_.size(), b_.begin()); }

  bool run(const Address& a, const Address& out, Stream /*stream*/) override {
    const mp_limb_t* const limbs = limbs_at(a);
    const mp_size_t b_size = std::ssize(b_);
    require_scratch(a_size_, b_size);
    if (a_size_ == b_size && std::equal(b_.begin(), b_.end(), limbs)) {
      mpn_sqr(limbs_at(out), limbs, a_size_);
    } else if (a_size_ >= b_size) {
      mpn_mul(limbs_at(out), limbs, a_size_, b_.data(), b_size);
    } else {
      mpn_mul(limbs_at(out), b_.data(), b_size, limbs, a_size_);
    }
    return true;
  }

  [[nodiscard]] std::int64_t scratch_bytes() const override { return 8 * std::ssize(b_); }

 private:
  mp_size_t a_size_;
  std::vector<mp_limb_t> b_;
};

std::optional<std::string> objection(const Problem& problem, const Device& /*device*/) {
  if (problem.result == Result::limbs) return std::nullopt;
  return "GMP only multiplies integers";
}

/// For each limb of the longer operand: the cheapest of schoolbook, Toom's method and GMP's own FFT.
std::vector<Recipe> recipes(const Problem& problem, const Device& /*device*/) {
  const auto [least, most] = std::minmax(problem.a.extents[2], problem.b.extents[2]);
  const double shorter = static_cast<double>(least) / 2;
  const double nanoseconds =
      std::min({0.7 * shorter, 5.2 * std::sqrt(shorter), 125 * std::pow(shorter, 0.125)});
  return {{{}, 1e-9 * nanoseconds * static_cast<double>(most) / 2}};
}

std::unique_ptr<Executor> build(const Problem& problem, const Parameters& /*parameters*/,
                                const Device& /*device*/) {
  return std::make_unique<GmpExecutor>(problem);
}

}  // namespace

template <>
Solver solver<"gmp">() {
  return {objection, recipes, build};
}

}  // namespace faltung::exact::cpu
