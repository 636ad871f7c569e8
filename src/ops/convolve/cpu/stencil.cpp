// The inner loop of the direct method. A block of Rows x Vectors sums stays in registers while the taps go
// by, and each row of samples is loaded once for all the rows of sums that it reaches.

#include "ops/convolve/cpu/stencil.hpp"

#include <algorithm>
#include <cstdint>

#include "core/arithmetic.hpp"
#include "runtime/cpu/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/convolve/cpu/stencil.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace faltung::convolution::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// Three quarters of the registers hold sums.
constexpr int sum_registers = HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_NEON ? 24 : 12;

template <class T>
constexpr std::int64_t lanes = hn::MaxLanes(hn::ScalableTag<T>());

/// Between neighbouring vectors of a block. Under woven taps they overlap, so that all start with one
/// channel.
template <bool Woven, class T>
HWY_INLINE std::int64_t vector_step(const Stencil<T>& stencil) {
  return Woven ? lanes<T> - lanes<T> % stencil.tap_pitch : lanes<T>;
}

template <class T, int Rows, int Vectors, bool Woven = false>
class Block {
 public:
  HWY_INLINE explicit Block(std::int64_t step = lanes<T>) : step_(step) {
    FALTUNG_UNROLL for (V& sum : sums_) sum = hn::Zero(D());
  }

  HWY_INLINE void add(const Stencil<T>& stencil, const T* samples, const Box& piece) {
    const auto& [z, y, x] = piece.origin;
    samples += z * stencil.plane_pitch + y * stencil.row_pitch + x * stencil.tap_pitch;
    const T* taps = stencil.taps + ((z * stencil.kernel[y_axis] + y) * stencil.kernel[x_axis] + x) * tap_size;
    for (std::int64_t plane = 0; plane < piece.extent[z_axis]; ++plane) {
      add_seam<0>(stencil, samples, taps, piece.extent);
      for (std::int64_t row = Rows - 1; row < piece.extent[y_axis]; ++row) {
        add_row<Rows>(stencil, samples + row * stencil.row_pitch,
                      taps + row * stencil.kernel[x_axis] * tap_size, piece.extent);
      }
      samples += stencil.plane_pitch;
      taps += stencil.kernel[y_axis] * stencil.kernel[x_axis] * tap_size;
    }
  }

  /// Kahan's summation. What is lost beside an infinity is dropped, or the total would turn into NaN.
  HWY_INLINE void add_to(T* totals, T* lost) const {
    FALTUNG_UNROLL for (int index = 0; index < Rows * Vectors; ++index) {
      const V before = hn::LoadU(D(), totals + index * lanes<T>);
      const V term = hn::Add(sums_[index], hn::LoadU(D(), lost + index * lanes<T>));
      const V after = hn::Add(before, term);
      const V error = hn::Sub(term, hn::Sub(after, before));
      hn::StoreU(after, D(), totals + index * lanes<T>);
      hn::StoreU(hn::IfThenElseZero(hn::IsFinite(error), error), D(), lost + index * lanes<T>);
    }
  }

  HWY_INLINE void store(T* sums, std::int64_t pitch) const {
    FALTUNG_UNROLL for (int index = 0; index < Rows * Vectors; ++index) {
      hn::StoreU(sums_[index], D(), sums + index / Vectors * pitch + index % Vectors * step());
    }
  }

 private:
  using D = hn::ScalableTag<T>;
  using V = hn::Vec<D>;

  static constexpr std::int64_t tap_size = Woven ? vectors_of_woven_tap * lanes<T> : 1;

  [[nodiscard]] HWY_INLINE std::int64_t step() const { return Woven ? step_ : lanes<T>; }

  /// The first rows of samples reach only the upper sums, and the last rows only the lower ones. Taken in
  /// pairs they keep every register busy, and no tap has to be made up as zero.
  template <int Row>
  HWY_INLINE void add_seam(const Stencil<T>& stencil, const T* samples, const T* taps, const Triple& extent) {
    if constexpr (Row < Rows - 1) {
      add_row<Row + 1>(stencil, samples + Row * stencil.row_pitch,
                       taps + Row * stencil.kernel[x_axis] * tap_size, extent);
      add_seam<Row + 1>(stencil, samples, taps, extent);
    }
  }

  /// `samples` goes to the sums above `Split`, and the row a piece's height further down to the others.
  template <int Split>
  HWY_INLINE void add_row(const Stencil<T>& stencil, const T* samples, const T* taps, const Triple& extent) {
    const std::int64_t tap_row = stencil.kernel[x_axis] * tap_size;
    const std::int64_t lower_samples = extent[y_axis] * stencil.row_pitch;
    const std::int64_t lower_taps = extent[y_axis] * tap_row;
    const T* const end = taps + extent[x_axis] * tap_size;
    do {
      add_tap<0, Split>(samples, taps, tap_row);
      if constexpr (Split < Rows) add_tap<Split, Rows>(samples + lower_samples, taps + lower_taps, tap_row);
      samples += stencil.tap_pitch;
      taps += tap_size;
    } while (taps != end);
  }

  template <int First, int End>
  HWY_INLINE void add_tap(const T* samples, const T* taps, std::int64_t tap_row) {
    V values[Vectors];
    FALTUNG_UNROLL for (int column = 0; column < Vectors; ++column) {
      values[column] = hn::LoadU(D(), samples + column * step());
      if constexpr (End - First > 1) FALTUNG_KEEP_IN_REGISTER(values[column]);
    }
    FALTUNG_UNROLL for (int row = First; row < End; ++row) {
      const V tap = Woven ? hn::LoadU(D(), taps - row * tap_row) : hn::Set(D(), taps[-row * tap_row]);
      FALTUNG_UNROLL for (int column = 0; column < Vectors; ++column) {
        V& sum = sums_[row * Vectors + column];
        sum = hn::MulAdd(tap, values[column], sum);
      }
    }
  }

  V sums_[Rows * Vectors];
  std::int64_t step_;
};

template <class T, int Rows, int Vectors>
HWY_NOINLINE void sum_in_pieces(const Stencil<T>& stencil, const T* samples, T* sums) {
  constexpr std::int64_t width = Vectors * lanes<T>;
  T totals[Rows * width] = {};
  T lost[Rows * width] = {};
  for (const Box& piece : stencil.pieces) {
    Block<T, Rows, Vectors> block;
    block.add(stencil, samples, piece);
    block.add_to(totals, lost);
  }
  for (int row = 0; row < Rows; ++row)
    std::copy_n(totals + row * width, width, sums + row * stencil.sums_pitch);
}

/// Sums blocks from column `x` for as long as they fit, and returns where it stopped.
template <class T, int Rows, int Vectors, bool Woven>
HWY_NOINLINE std::int64_t sum_blocks(const Stencil<T>& given, std::int64_t y, std::int64_t x) {
  Stencil<T> stencil = given;  // Vector stores could alias the caller's copy.
  if constexpr (Woven) stencil.taps += x % stencil.tap_pitch;
  const T* const samples = stencil.samples + y * stencil.row_pitch;
  T* const sums = stencil.sums + y * stencil.sums_pitch;
  const std::int64_t step = vector_step<Woven>(stencil);
  for (; x + (Vectors - 1) * step + lanes<T> <= stencil.width; x += Vectors * step) {
    if (!Woven && stencil.pieces.size() > 1) {
      sum_in_pieces<T, Rows, Vectors>(given, samples + x, sums + x);
    } else {
      Block<T, Rows, Vectors, Woven> block(step);
      block.add(stencil, samples + x, {{}, stencil.kernel});
      block.store(sums + x, stencil.sums_pitch);
    }
  }
  return x;
}

/// Ever narrower blocks finish the rows. The last vector overlaps the one before it.
template <class T, int Rows, bool Woven, int Vectors = sum_registers / Rows>
void sum_rows(const Stencil<T>& stencil, std::int64_t y, std::int64_t x = 0) {
  if (x + Vectors * lanes<T> <= stencil.width) x = sum_blocks<T, Rows, Vectors, Woven>(stencil, y, x);
  if (x == stencil.width) return;
  if constexpr (Vectors > 1) {
    sum_rows<T, Rows, Woven, (Vectors + 1) / 2>(stencil, y, x);
  } else {
    sum_blocks<T, Rows, 1, Woven>(stencil, y, stencil.width - lanes<T>);
  }
}

/// One vector of sums from each of two rows, and where the upper one belongs.
template <class T>
struct SumPair {
  hn::Vec<hn::ScalableTag<T>> upper, lower;
  T* place;

  HWY_INLINE void store(std::int64_t pitch) const {
    hn::StoreU(upper, hn::ScalableTag<T>(), place);
    hn::StoreU(lower, hn::ScalableTag<T>(), place + pitch);
  }
};

template <int Size, class T, class V>
HWY_INLINE SumPair<T> sum_pair(const Stencil<T>& stencil, const V* taps, std::int64_t y, std::int64_t x) {
  const hn::ScalableTag<T> d;
  const T* const samples = stencil.samples + y * stencil.row_pitch + x;
  V upper = hn::Zero(d);
  V lower = hn::Zero(d);
  FALTUNG_UNROLL for (int tap = 0; tap < Size * (Size + 1); ++tap) {
    V value = hn::LoadU(d, samples + tap / Size * stencil.row_pitch + tap % Size * stencil.tap_pitch);
    if (tap >= Size && tap < Size * Size) FALTUNG_KEEP_IN_REGISTER(value);
    if (tap < Size * Size) upper = hn::MulAdd(taps[tap], value, upper);
    if (tap >= Size) lower = hn::MulAdd(taps[tap - Size], value, lower);
  }
  return {upper, lower, stencil.sums + y * stencil.sums_pitch + x};
}

/// Pairs of rows under a square kernel whose taps all stay in registers, at the speed of memory. Returns how
/// many rows that was.
template <class T, int Size>
std::int64_t sum_tiny(const Stencil<T>& given) {
  const Stencil<T> stencil = given;
  const hn::ScalableTag<T> d;
  hn::Vec<decltype(d)> taps[Size * Size];
  FALTUNG_UNROLL for (int tap = 0; tap < Size * Size; ++tap) taps[tap] = hn::Set(d, stencil.taps[tap]);
  // A load waits for an earlier store to the same place in another page, which halves the speed. So sums are
  // stored a step late, and taken from the right if they lie a little further into the page than the samples.
  constexpr std::uintptr_t step_bytes = lanes<T> * sizeof(T);
  const auto address = [](const T* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); };
  const std::uintptr_t distance = (address(stencil.sums) - address(stencil.samples)) % 4096;
  const bool backwards = distance > step_bytes && distance < 4 * step_bytes;
  const std::int64_t step = backwards ? -lanes<T> : lanes<T>;
  const std::int64_t last = stencil.width - lanes<T>;
  std::int64_t y = 0;
  for (; y + 2 <= stencil.rows; y += 2) {
    // A store across two cache lines is slow too, so the vectors between the two ends of a row are aligned.
    const std::uintptr_t skew = address(stencil.sums + y * stencil.sums_pitch) % step_bytes / sizeof(T);
    const std::int64_t first_inner = lanes<T> - static_cast<std::int64_t>(skew);
    const std::int64_t inner = ceil_div(last - first_inner, lanes<T>);
    std::int64_t x = backwards ? first_inner + (inner - 1) * lanes<T> : first_inner;
    SumPair<T> late = sum_pair<Size>(stencil, taps, y, backwards ? last : 0);
    for (std::int64_t done = 0; done < inner; ++done, x += step) {
      const SumPair<T> next = sum_pair<Size>(stencil, taps, y, x);
      late.store(stencil.sums_pitch);
      late = next;
    }
    late.store(stencil.sums_pitch);
    sum_pair<Size>(stencil, taps, y, backwards ? 0 : last).store(stencil.sums_pitch);
  }
  return y;
}

template <class T, bool Woven>
void sum_from_row(const Stencil<T>& stencil, std::int64_t y) {
  if (stencil.kernel[y_axis] >= shared_rows - 1) {
    for (; y + shared_rows <= stencil.rows; y += shared_rows) sum_rows<T, shared_rows, Woven>(stencil, y);
  }
  for (; y < stencil.rows; ++y) sum_rows<T, 1, Woven>(stencil, y);
}

template <class T>
void sum(const Stencil<T>& stencil) {
  if (stencil.is_woven) return sum_from_row<T, true>(stencil, 0);
  std::int64_t y = 0;
  if (stencil.kernel == Triple{1, 2, 2}) y = sum_tiny<T, 2>(stencil);
  if (stencil.kernel == Triple{1, 3, 3}) y = sum_tiny<T, 3>(stencil);
  sum_from_row<T, false>(stencil, y);
}

template <class T>
StencilCode<T> code() {
  return {sum<T>, lanes<T>, sum_registers / shared_rows * lanes<T>};
}

}  // namespace

StencilCode<float> float_stencil() { return code<float>(); }
StencilCode<double> double_stencil() { return code<double>(); }

}  // namespace faltung::convolution::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace faltung::convolution::cpu {

HWY_EXPORT(float_stencil);
HWY_EXPORT(double_stencil);

template <>
StencilCode<float> stencil_code() {
  return HWY_DYNAMIC_DISPATCH(float_stencil)();
}

template <>
StencilCode<double> stencil_code() {
  return HWY_DYNAMIC_DISPATCH(double_stencil)();
}

}  // namespace faltung::convolution::cpu
#endif
