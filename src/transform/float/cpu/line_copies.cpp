// Dense lines are transposed a square at a time, lines that lie side by side need at most their parts pulled
// apart, and any others go element by element.

#include "transform/float/cpu/line_copies.hpp"

#include <algorithm>
#include <cstdint>

#include "runtime/cpu/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "transform/float/cpu/line_copies.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "transform/float/cpu/pass_steps-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace faltung::floating::HWY_NAMESPACE {
namespace {

/// A walk down columns outruns the hardware's prefetch, which stays within a page.
template <class T>
HWY_INLINE void prefetch(const T* first, std::int64_t count) {
  constexpr std::int64_t cache_line = 64 / sizeof(T);
  for (std::int64_t at = 0; at < count; at += cache_line) __builtin_prefetch(first + at);
  __builtin_prefetch(first + count - 1);
}

constexpr std::int64_t rows_ahead = 12;

/// The whole bundles, from the one that starts at line `first`, whose lines lie side by side.
template <class T>
std::int64_t adjacent_bundles(const PanelLines<T>& lines, std::int64_t first) {
  std::int64_t end = first + 1;
  while (end < lines.count && lines.offsets[end] == lines.offsets[end - 1] + lines.parts) ++end;
  return (end - first) / lanes<std::remove_const_t<T>>;
}

/// Spare lanes repeat the last line.
template <class T, int Lanes>
HWY_INLINE void find_rows(const PanelLines<T>& lines, std::int64_t first, T* (&rows)[Lanes]) {
  FALTUNG_UNROLL for (int lane = 0; lane < Lanes; ++lane) {
    rows[lane] = lines.data + lines.offsets[std::min(first + lane, lines.count - 1)];
  }
}

/// Short rows, walked side by side, defeat the hardware's prefetch. This asks for their successors a page on,
/// which may lie past the array.
template <class T, int Lanes>
HWY_INLINE void prefetch_successors(T* const (&rows)[Lanes], std::int64_t values) {
  constexpr std::uintptr_t page = 4096;
  const std::uintptr_t bytes = Lanes * values * sizeof(T);
  if (2 * bytes > page || rows[Lanes - 1] - rows[0] != (Lanes - 1) * values) return;
  const std::uintptr_t first = reinterpret_cast<std::uintptr_t>(rows[0]) + page;
  for (std::uintptr_t at = 0; at < bytes; at += 64)
    __builtin_prefetch(reinterpret_cast<const void*>(first + at));
}

template <class T>
void load_rows(const PanelLines<const T>& lines, std::int64_t first, T* bundle, std::int64_t pitch) {
  const hn::ScalableTag<T> d;
  const T* rows[lanes<T>];
  find_rows(lines, first, rows);
  const std::int64_t values = lines.length * lines.parts;
  prefetch_successors(rows, values);
  for (std::int64_t next = 0; next < values; next += lanes<T>) {
    const std::int64_t at = std::min(next, values - lanes<T>);  // The last square overlaps the one before.
    Vector<T> v[lanes<T>];
    FALTUNG_UNROLL for (int k = 0; k < lanes<T>; ++k) v[k] = hn::LoadU(d, rows[k] + at);
    transpose(v);
    T* to = bundle + at * pitch;
    FALTUNG_UNROLL for (int k = 0; k < lanes<T>; ++k, to += pitch) hn::Store(v[k], d, to);
  }
}

template <class T>
void store_rows(const T* bundle, const std::int32_t* places, T scale, const PanelLines<T>& lines,
                std::int64_t first) {
  const hn::ScalableTag<T> d;
  T* rows[lanes<T>];
  find_rows(lines, first, rows);
  const std::int64_t values = lines.length * lines.parts;
  prefetch_successors(rows, values);
  for (std::int64_t next = 0; next < values; next += lanes<T>) {
    const std::int64_t at = std::min(next, values - lanes<T>);
    Vector<T> v[lanes<T>];
    FALTUNG_UNROLL for (int k = 0; k < lanes<T>; ++k) {
      v[k] = hn::Mul(hn::Set(d, scale), hn::Load(d, bundle + std::int64_t{places[at + k]} * lanes<T>));
    }
    transpose(v);
    // Downwards, so that the last line overwrites what spare lanes put there.
    FALTUNG_UNROLL for (int k = lanes<T> - 1; k >= 0; --k) hn::StoreU(v[k], d, rows[k] + at);
  }
}

template <int Parts, class T>
void load_columns(PanelLines<const T> lines, std::int64_t first, Panel<T> panel, std::int64_t pitch) {
  const hn::ScalableTag<T> d;
  const std::int64_t width = panel.bundles * Parts * lanes<T>;
  const T* row = lines.data + lines.offsets[first];
  for (std::int64_t index = 0; index < lines.length; ++index, row += lines.step) {
    if (index + rows_ahead < lines.length) prefetch(row + rows_ahead * lines.step, width);
    T* to = panel.data + index * Parts * pitch;
    for (std::int64_t at = 0; at < width; at += Parts * lanes<T>, to += panel.pitch) {
      if constexpr (Parts == 1) {
        hn::Store(hn::LoadU(d, row + at), d, to);
      } else {
        Complex<T> value;
        hn::LoadInterleaved2(d, row + at, value.re, value.im);
        store(value, to, to + lanes<T>);
      }
    }
  }
}

template <int Parts, class T>
void store_columns(Panel<T> panel, const std::int32_t* places, T scale, PanelLines<T> lines,
                   std::int64_t first) {
  const hn::ScalableTag<T> d;
  const Vector<T> factor = hn::Set(d, scale);
  const std::int64_t width = panel.bundles * Parts * lanes<T>;
  T* row = lines.data + lines.offsets[first];
  for (std::int64_t index = 0; index < lines.length; ++index, row += lines.step) {
    if (index + rows_ahead < lines.length) prefetch(row + rows_ahead * lines.step, width);
    const T* from = panel.data + std::int64_t{places[index * Parts]} * lanes<T>;
    for (std::int64_t at = 0; at < width; at += Parts * lanes<T>, from += panel.pitch) {
      const Vector<T> re = hn::Mul(factor, hn::Load(d, from));
      if constexpr (Parts == 1) {
        hn::StoreU(re, d, row + at);
      } else {
        hn::StoreInterleaved2(re, hn::Mul(factor, hn::Load(d, from + lanes<T>)), d, row + at);
      }
    }
  }
}

template <int Parts, class T>
void load_scattered(PanelLines<const T> lines, std::int64_t first, T* bundle, std::int64_t pitch) {
  const std::int64_t count = std::min<std::int64_t>(lanes<T>, lines.count - first);
  for (std::int64_t index = 0; index < lines.length; ++index, bundle += Parts * pitch) {
    for (int part = 0; part < Parts; ++part) {
      hn::Store(broadcast<T>(0), hn::ScalableTag<T>(), bundle + part * pitch);
    }
    for (std::int64_t lane = 0; lane < count; ++lane) {
      const T* const element = lines.data + index * lines.step + lines.offsets[first + lane];
      FALTUNG_UNROLL for (int part = 0; part < Parts; ++part) bundle[part * pitch + lane] = element[part];
    }
  }
}

template <int Parts, class T>
void store_scattered(const T* bundle, const std::int32_t* places, T scale, PanelLines<T> lines,
                     std::int64_t first) {
  const std::int64_t count = std::min<std::int64_t>(lanes<T>, lines.count - first);
  for (std::int64_t index = 0; index < lines.length; ++index) {
    const T* const from = bundle + std::int64_t{places[index * Parts]} * lanes<T>;
    for (std::int64_t lane = 0; lane < count; ++lane) {
      T* const element = lines.data + index * lines.step + lines.offsets[first + lane];
      FALTUNG_UNROLL for (int part = 0; part < Parts; ++part) element[part] =
          scale * from[part * lanes<T> + lane];
    }
  }
}

template <class T>
bool are_rows(const PanelLines<T>& lines) {
  return lines.step == lines.parts && lines.length * lines.parts >= lanes<std::remove_const_t<T>>;
}

template <class T>
void load_panel(const PanelLines<const T>& lines, const Panel<T>& panel, std::int64_t spacing) {
  const std::int64_t pitch = spacing * lanes<T>;
  const bool is_complex = lines.parts == 2;
  for (std::int64_t bundle = 0; bundle < panel.bundles;) {
    const std::int64_t first = bundle * lanes<T>;
    const Panel<T> run{panel.bundle(bundle), panel.pitch,
                       are_rows(lines) ? 0 : adjacent_bundles(lines, first)};
    if (are_rows(lines)) {
      load_rows(lines, first, run.data, pitch);
    } else if (run.bundles > 0) {
      (is_complex ? load_columns<2, T> : load_columns<1, T>)(lines, first, run, pitch);
    } else {
      (is_complex ? load_scattered<2, T> : load_scattered<1, T>)(lines, first, run.data, pitch);
    }
    bundle += std::max<std::int64_t>(run.bundles, 1);
  }
}

template <class T>
void store_panel(const Panel<T>& panel, const std::int32_t* places, T scale, const PanelLines<T>& lines) {
  const bool is_complex = lines.parts == 2;
  for (std::int64_t bundle = 0; bundle < panel.bundles;) {
    const std::int64_t first = bundle * lanes<T>;
    const Panel<T> run{panel.bundle(bundle), panel.pitch,
                       are_rows(lines) ? 0 : adjacent_bundles(lines, first)};
    if (are_rows(lines)) {
      store_rows(run.data, places, scale, lines, first);
    } else if (run.bundles > 0) {
      (is_complex ? store_columns<2, T> : store_columns<1, T>)(run, places, scale, lines, first);
    } else {
      (is_complex ? store_scattered<2, T> : store_scattered<1, T>)(run.data, places, scale, lines, first);
    }
    bundle += std::max<std::int64_t>(run.bundles, 1);
  }
}

template <class T>
HWY_INLINE Complex<T> load_unaligned(Planes<const T> planes, std::int64_t at) {
  return {hn::LoadU(hn::ScalableTag<T>(), planes.re + at), hn::LoadU(hn::ScalableTag<T>(), planes.im + at)};
}

template <class T>
void split_product(const T* line, Planes<const T> factors, std::int64_t count, Planes<T> out) {
  const hn::ScalableTag<T> d;
  for (std::int64_t at = 0; at < count; at += lanes<T>) {
    Complex<T> value;
    if (at + lanes<T> <= count) {
      hn::LoadInterleaved2(d, line + 2 * at, value.re, value.im);
    } else {
      T rest[2 * lanes<T>] = {};
      std::copy(line + 2 * at, line + 2 * count, rest);
      hn::LoadInterleaved2(d, rest, value.re, value.im);
    }
    store(mul(value, load_unaligned(factors, at)), out.re + at, out.im + at);
  }
}

template <class T>
void join_product(Planes<const T> values, Planes<const T> factors, std::int64_t count, T* line) {
  const hn::ScalableTag<T> d;
  for (std::int64_t at = 0; at < count; at += lanes<T>) {
    const Complex<T> value = mul(load_unaligned(values, at), load_unaligned(factors, at));
    if (at + lanes<T> <= count) {
      hn::StoreInterleaved2(value.re, value.im, d, line + 2 * at);
    } else {
      T rest[2 * lanes<T>];
      hn::StoreInterleaved2(value.re, value.im, d, rest);
      std::copy_n(rest, 2 * (count - at), line + 2 * at);
    }
  }
}

}  // namespace

CopyCode<float> float_copy_code() {
  return {load_panel<float>, store_panel<float>, split_product<float>, join_product<float>};
}
CopyCode<double> double_copy_code() {
  return {load_panel<double>, store_panel<double>, split_product<double>, join_product<double>};
}

}  // namespace faltung::floating::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace faltung::floating {

HWY_EXPORT(float_copy_code);
HWY_EXPORT(double_copy_code);

template <>
CopyCode<float> copy_code() {
  return HWY_DYNAMIC_DISPATCH(float_copy_code)();
}

template <>
CopyCode<double> copy_code() {
  return HWY_DYNAMIC_DISPATCH(double_copy_code)();
}

}  // namespace faltung::floating
#endif
