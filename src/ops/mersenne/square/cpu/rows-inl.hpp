// The middle of a product: the rows of one field, one in each lane. Highway includes this file once for each
// instruction set.

#if defined(FALTUNG_MERSENNE_CPU_ROWS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef FALTUNG_MERSENNE_CPU_ROWS_INL
#undef FALTUNG_MERSENNE_CPU_ROWS_INL
#else
#define FALTUNG_MERSENNE_CPU_ROWS_INL
#endif

#include <hwy/cache_control.h>

#include "ops/mersenne/square/cpu/tree-inl.hpp"
#include "runtime/cpu/transpose-inl.hpp"
#include "transform/field/cpu/winograd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace faltung::mersenne::cpu::HWY_NAMESPACE {

using faltung::HWY_NAMESPACE::transpose;

/// A field's copy of the grid. Neighbouring words of a row make one point, and a column of points is
/// contiguous.
template <class Base>
struct Spectrum {
  using Element = typename Base::Element;
  static constexpr std::int64_t size = Points<Base>::size;

  Spectrum(void* memory, const Grid& grid) : data(static_cast<Element*>(memory)), pitch(grid.pitch()) {}

  [[nodiscard]] HWY_INLINE Element* at(std::int64_t row, std::uint64_t column) const {
    return data + (column / size * pitch + row) * size + column % size;
  }

  Element* data;
  std::int64_t pitch;
};

template <class Base>
class Rows {
  using Field = Points<Base>;
  using Element = typename Field::Element;
  using Vector = typename Field::Vector;
  using Point = typename Field::Point;
  using enum Direction;
  static constexpr std::int64_t size = Field::size;

 public:
  static constexpr std::int64_t lanes = Field::lanes;

  /// The pairs of rows from `first` on, with three lines of scratch memory.
  Rows(const Tables& tables, const FieldTables& own, std::int64_t first, void* scratch)
      : tables_(tables),
        own_(own),
        grid_(tables.grid),
        first_(first),
        twists_(static_cast<Element*>(scratch)) {}

  /// The two may be the same.
  void multiply(void* target, void* factor) const {
    Element* const line = twists_ + grid_.line_points() * size;
    Element* const other = factor == target ? line : line + grid_.line_points() * size;
    make_twists();
    load({target, grid_}, line);
    if (other != line) load({factor, grid_}, other);
    odd_transform(line, own_.odd_forward);
    if (other != line) odd_transform(other, own_.odd_forward);
    for (std::int64_t part = 0; part < grid_.odd(); ++part) {
      const std::int64_t start = part * grid_.part_pitch() * size;
      LaneTree<Base, forward>(own_).transform(line + start, grid_.part());
      if (other != line) LaneTree<Base, forward>(own_).transform(other + start, grid_.part());
      multiply_points(line + start, other + start);
      LaneTree<Base, inverse>(own_).transform(line + start, grid_.part());
    }
    odd_transform(line, own_.odd_inverse);
    store(line, {target, grid_});
  }

 private:
  HWY_NOINLINE void make_twists() const {
    const Field field;
    for (std::int64_t lane = 0; lane < lanes; ++lane) {
      twists_[size + lane] = static_cast<Element>(own_.twists[first_ + lane].real);
      twists_[size + lanes + lane] = static_cast<Element>(own_.twists[first_ + lane].imaginary);
    }
    field.store({field.all(1), field.all(0)}, twists_);
    const std::int64_t end = grid_.columns() * size;
    for (std::int64_t span = size; span < end; span *= 2) {
      const auto step = field.as_root(field.load(twists_ + span));
      for (std::int64_t at = size; at <= span && span + at < end; at += size)
        field.store(field.product(field.load(twists_ + at), step), twists_ + span + at);
    }
  }

  /// A row and its mirror image give the transforms of the points' real and imaginary parts, doubled.
  HWY_NOINLINE void load(const Spectrum<Base> from, Element* line) const {
    constexpr std::int64_t ahead = 4 * size;
    const Field field;
    const RowPair* const pairs = &tables_.pairs[first_];
    const std::int64_t* const places = tables_.places.data();
    for (std::int64_t column = 0, end = grid_.columns(); column < end; column += size) {
      Vector parts[4][lanes];
      const std::int64_t later = std::min(column + ahead, end - size);
      FALTUNG_UNROLL for (int k = 0; k < lanes; ++k) {
        hwy::Prefetch(from.at(pairs[k].row, later));
        hwy::Prefetch(from.at(pairs[k].mirror, later));
        const Point own = field.load(from.at(pairs[k].row, column));
        const Point mirrored = field.load(from.at(pairs[k].mirror, column));
        parts[0][k] = field.plus(own.real, mirrored.real);
        parts[1][k] = field.minus(own.imaginary, mirrored.imaginary);
        parts[2][k] = field.plus(own.imaginary, mirrored.imaginary);
        parts[3][k] = field.minus(mirrored.real, own.real);
      }
      for (auto& part : parts) transpose(part);
      for (std::uint64_t k = 0; k < size; ++k) {
        const Point x{parts[k / lanes * 2][k % lanes], parts[k / lanes * 2 + 1][k % lanes]};
        const auto twist = field.as_root(field.load(twists_ + (column + k) * size));
        field.store(field.product(x, twist), line + places[column + k] * size);
      }
    }
  }

  HWY_NOINLINE void store(const Element* line, const Spectrum<Base> to) const {
    const Field field;
    const RowPair* const pairs = &tables_.pairs[first_];
    const std::int64_t* const places = tables_.places.data();
    for (std::int64_t column = 0, end = grid_.columns(); column < end; column += size) {
      Vector parts[4][lanes];
      for (std::uint64_t k = 0; k < size; ++k) {
        const auto twist = field.as_root(field.load(twists_ + (column + k) * size));
        const Point x = field.template product<inverse>(field.load(line + places[column + k] * size), twist);
        parts[k / lanes * 2][k % lanes] = x.real;
        parts[k / lanes * 2 + 1][k % lanes] = x.imaginary;
      }
      for (auto& part : parts) transpose(part);
      for (int k = 0; k < lanes; ++k) {
        field.store({field.minus(parts[0][k], parts[3][k]), field.plus(parts[1][k], parts[2][k])},
                    to.at(pairs[k].row, column));
        field.store({field.plus(parts[0][k], parts[3][k]), field.minus(parts[2][k], parts[1][k])},
                    to.at(pairs[k].mirror, column));
      }
    }
  }

  HWY_NOINLINE void multiply_points(Element* line, const Element* other) const {
    const Field field;
    const typename Base::Constant scale = constant(own_.scale);
    for (std::int64_t at = 0, end = grid_.part() * size; at < end; at += size) {
      const Point x = field.product(field.load(line + at), field.as_root(field.load(other + at)));
      field.store({field.times(x.real, scale), field.times(x.imaginary, scale)}, line + at);
    }
  }

  void odd_transform(Element* line, const field::WinogradFactors& values) const {
    if (grid_.odd() == 1) return;
    std::array<typename Base::Constant, std::tuple_size_v<field::WinogradFactors>> factors;
    std::ranges::transform(values, factors.begin(), constant);
    if (grid_.odd() == 3) odd_transform<3>(line, factors.data());
    if (grid_.odd() == 7) odd_transform<7>(line, factors.data());
    if (grid_.odd() == 9) odd_transform<9>(line, factors.data());
  }

  /// Its roots are real, so it treats real and imaginary parts alike.
  template <int Odd>
  HWY_NOINLINE void odd_transform(Element* line, const typename Base::Constant* factors) const {
    const field::HWY_NAMESPACE::Winograd<Base> steps{Field(), factors};
    const std::int64_t pitch = grid_.part_pitch() * size;
    for (Element *at = line, *end = line + grid_.part() * size; at < end; at += lanes) {
      Vector x[Odd];
      FALTUNG_UNROLL for (int k = 0; k < Odd; ++k) x[k] = hn::Load(typename Base::Tag(), at + k * pitch);
      steps.template dft<Odd>(x);
      FALTUNG_UNROLL for (int k = 0; k < Odd; ++k) hn::Store(x[k], typename Base::Tag(), at + k * pitch);
    }
  }

  static typename Base::Constant constant(std::uint64_t value) {
    if constexpr (Field::is_long) {
      return value;
    } else {
      return field::Factor::of(value, field::mersenne_31);
    }
  }

  const Tables& tables_;
  const FieldTables& own_;
  Grid grid_;
  std::int64_t first_;
  Element* twists_;
};

}  // namespace faltung::mersenne::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
