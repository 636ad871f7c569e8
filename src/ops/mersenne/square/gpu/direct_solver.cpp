// Products as they are written, for exponents too small to fill a GPU's transform. One group does many steps
// in each launch, and one program serves every exponent.

#include <algorithm>
#include <map>
#include <numeric>

#include "core/arithmetic.hpp"
#include "ops/mersenne/square/digits.hpp"
#include "ops/mersenne/square/engine.hpp"
#include "ops/mersenne/square/modulus.hpp"
#include "runtime/accelerator.hpp"

namespace faltung::mersenne::gpu {
namespace {

// That many doubled products of such digits fit 63 bits.
constexpr std::int64_t widest_digit = 26;
constexpr std::int64_t most_words = 768;
/// A sum, a digit and its two copies as a partner.
constexpr std::int64_t word_bytes = sizeof(std::int64_t) + 3 * sizeof(std::int32_t);

/// The kernel's.
struct Layout {
  std::int32_t exponent, words, step, short_bits;
};

std::int64_t words_for(std::int64_t exponent) {
  std::int64_t words = ceil_div(exponent, widest_digit);
  while (std::gcd(words, exponent) != 1) ++words;
  return words;
}

Layout layout_of(std::int64_t exponent) {
  const auto bits = static_cast<std::int32_t>(exponent);
  const auto words = static_cast<std::int32_t>(words_for(exponent));
  return {bits, words, bits % words, bits / words};
}

/// A CPU runs a group's threads one after another, and pays for each at every barrier.
std::int64_t threads_on(const Device& device) {
  return std::min<std::int64_t>(device.info.is_gpu ? 256 : 4, device.limits.group_size);
}

class DirectEngine final : public Engine {
 public:
  DirectEngine(std::int64_t exponent, const Accelerator& device)
      : device_(device),
        layout_(layout_of(exponent)),
        bytes_(layout_.words * std::int64_t{sizeof(std::int32_t)}),
        kernel_(device.make_kernel({.entry = "mersenne/direct",
                                    .threads = threads_on(device),
                                    .shared_bytes = most_words * word_bytes,
                                    .integers = {{"MOST_WORDS", most_words}}})) {}

  void set(Register target, const mpz_class& value) override {
    const std::vector<std::int64_t> wide = balanced_digits(value, layout_.exponent, layout_.words);
    const std::vector<std::int32_t> digits(wide.begin(), wide.end());
    device_.upload(digits.data(), address_of(target), bytes_, {});
    synchronize();
  }

  mpz_class get(Register source) override {
    std::vector<std::int32_t> digits(layout_.words);
    device_.download(address_of(source), digits.data(), bytes_, {});
    synchronize();
    return residue_of_digits(std::vector<std::int64_t>(digits.begin(), digits.end()), layout_.exponent);
  }

  void copy(Register target, Register source) override {
    if (target != source) device_.copy(address_of(source), address_of(target), bytes_, {});
  }

  void square(Register target, std::int64_t times) override { square_minus_two(target, times, no_shift); }

  void square_minus_two(Register target, std::int64_t times, std::int64_t shift) override {
    // A few milliseconds, so that a display's watchdog never ends a launch.
    const std::int64_t most_steps =
        std::min<std::int64_t>(power_of_two(27) / layout_.words / layout_.words, 4096);
    for (; times > 0; times -= most_steps) {
      launch(target, target, std::min(times, most_steps), shift);
      if (shift != no_shift) shift = Modulus(layout_.exponent).shift_after(shift, most_steps);
    }
  }

  void multiply(Register target, Register factor) override { launch(target, factor, 1, no_shift); }
  void synchronize() override { device_.synchronize({}); }
  [[nodiscard]] std::int64_t traffic_bytes() const override { return 0; }
  [[nodiscard]] std::int64_t memory_bytes() const override { return std::ssize(registers_) * bytes_; }

 private:
  static constexpr std::int64_t no_shift = -1;

  const Address& address_of(Register index) {
    if (!registers_.contains(index)) registers_.emplace(index, device_.allocate(bytes_));
    return registers_.at(index).address;
  }

  void launch(Register target, Register factor, std::int64_t steps, std::int64_t shift) {
    kernel_->launch(1,
                    {address_of(target), address_of(factor), layout_, std::int32_t{target == factor},
                     static_cast<std::int32_t>(steps), static_cast<std::int32_t>(shift)},
                    {});
  }

  const Accelerator& device_;
  Layout layout_;
  std::int64_t bytes_;
  std::unique_ptr<Kernel> kernel_;
  std::map<Register, Buffer> registers_;
};

std::vector<Recipe> recipes(const Problem& problem, const Device& device) {
  const std::int64_t words = words_for(problem.exponent);
  if (words > std::min(most_words, problem.most_length) || words < problem.least_length) return {};
  const std::int64_t products = ceil_div(words, threads_on(device)) * (words / 2 + 30);
  const double seconds_each = device.info.is_gpu ? 6e-9 : 2e-9;
  return {{{{"length", words}}, 2e-7 + seconds_each * static_cast<double>(products)}};
}

std::unique_ptr<Engine> build(const Problem& problem, const Parameters& /*parameters*/,
                              const Device& device) {
  return std::make_unique<DirectEngine>(problem.exponent, as_accelerator(device));
}

}  // namespace

template <>
Solver solver<"direct">() {
  return {nullptr, recipes, build};
}

}  // namespace faltung::mersenne::gpu
