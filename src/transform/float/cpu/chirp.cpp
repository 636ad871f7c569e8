#include "transform/float/cpu/chirp.hpp"

#include <algorithm>

#include "core/arithmetic.hpp"
#include "transform/float/cpu/roots.hpp"

namespace faltung::floating {

template <class T>
class Chirp<T>::Stream final : public LeafStream {
 public:
  Stream(const Chirp& chirp, const T* input, T* out, T* block)
      : chirp_(chirp), layout_(chirp.convolution_.layout()), input_(input), out_(out), block_(block) {}

  void fill(std::int64_t leaf) override {
    const std::int64_t first = leaf * layout_.leaf_size;
    const std::int64_t count = std::clamp<std::int64_t>(chirp_.inputs_ - first, 0, layout_.leaf_size);
    T* const re = block_ + leaf * layout_.leaf_pitch;
    for (T* const plane : {re, re + layout_.imaginary})
      std::fill(plane + count, plane + layout_.padded_leaf_size, T{0});
    if (count > 0)
      chirp_.copies_.split_product(input_ + 2 * first, factors(first), count, {re, re + layout_.imaginary});
  }

  void drain(std::int64_t leaf) override {
    const std::int64_t first = leaf * layout_.leaf_size;
    const std::int64_t count = std::min(chirp_.outputs_ - first, layout_.leaf_size);
    const T* const re = block_ + leaf * layout_.leaf_pitch;
    if (count > 0)
      chirp_.copies_.join_product({re, re + layout_.imaginary}, factors(first), count, out_ + 2 * first);
  }

 private:
  [[nodiscard]] Planes<const T> factors(std::int64_t first) const {
    const T* const re = chirp_.chirp_.data() + first;
    return {re, re + chirp_.plane_size_};
  }

  const Chirp& chirp_;
  const BlockLayout& layout_;
  const T* input_;
  T* out_;
  T* block_;
};

template <class T>
Chirp<T>::Chirp(const AxisPlan& plan)
    : inputs_(chirp_inputs(plan.problem)),
      outputs_(chirp_outputs(plan.problem)),
      convolution_(BlockLayout({1, 1, plan.size}, true, element_type_of<T>())),
      copies_(copy_code<T>()),
      plane_size_(round_up(plan.problem.complex_length(), convolution_.layout().lanes)),
      chirp_(2 * plane_size_),
      spectrum_(block_size()) {
  make_chirp(plan.problem);
  make_spectrum(plan);
}

template <class T>
void Chirp<T>::make_chirp(const LineProblem& problem) {
  const std::int64_t length = problem.complex_length();
  const Roots roots(2 * length);
  const double sign = problem.is_inverse() ? -1 : 1;
  const T mirror_sign = length % 2 == 0 ? 1 : -1;
  T* const re = chirp_.data();
  T* const im = re + plane_size_;
  // The square is reduced in integers, so the angle is exact however long the line.
  for (std::int64_t j = 0, square = 0; 2 * j <= length; square += 2 * j++ + 1) {
    if (square >= 2 * length) square -= 2 * length;
    const std::complex<double> root = roots[square];
    re[j] = static_cast<T>(root.real());
    im[j] = static_cast<T>(sign * root.imag());
    if (j == 0) continue;
    re[length - j] = mirror_sign * re[j];
    im[length - j] = mirror_sign * im[j];
  }
}

template <class T>
void Chirp<T>::make_spectrum(const AxisPlan& plan) {
  const BlockLayout& layout = convolution_.layout();
  const auto scale = static_cast<T>(plan.problem.scale / static_cast<double>(plan.size));
  for (std::int64_t leaf = 0; leaf < layout.leaves; ++leaf) {
    T* const re = spectrum_.data() + leaf * layout.leaf_pitch;
    for (std::int64_t at = 0; at < layout.leaf_size; ++at) {
      const std::int64_t index = leaf * layout.leaf_size + at;
      const std::int64_t lag = index < outputs_ ? index : plan.size - index;
      if (index >= outputs_ && lag >= inputs_) continue;
      re[at] = scale * chirp_.data()[lag];
      re[layout.imaginary + at] = -scale * chirp_.data()[plane_size_ + lag];
    }
  }
  convolution_.forward(spectrum_.data());
}

template <class T>
std::int64_t Chirp<T>::bytes() const {
  return convolution_.twiddle_bytes() + chirp_.bytes() + spectrum_.bytes();
}

template <class T>
void Chirp<T>::run(const T* input, T* out, T* block) const {
  Stream stream(*this, input, out, block);
  convolution_.convolve(block, spectrum_.data(), stream);
}

template class Chirp<float>;
template class Chirp<double>;

}  // namespace faltung::floating
