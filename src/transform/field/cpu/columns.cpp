#include "transform/field/cpu/columns.hpp"

#include <cstring>

#include "runtime/cpu/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "transform/field/cpu/columns.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "transform/field/cpu/winograd-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace faltung::field::HWY_NAMESPACE {
namespace {

/// A copy of some columns. Rows of a line lie a power of two apart, where they would evict each other.
/// Leaves are moved in `Lanes`, and transformed in `Wide`.
template <class Lanes, class Wide = Lanes>
class Strip {
  using Element = typename Lanes::Element;
  using Tag = typename Lanes::Tag;
  static constexpr std::int64_t lanes = hn::MaxLanes(Tag());

 public:
  Strip(const Columns& columns, void* line, std::int64_t strip)
      : columns_(columns), first_(strip * columns.width()), line_(static_cast<Element*>(line) + first_) {}

  void transform(const typename Lanes::Constant* factors) {
    const std::int64_t odd = columns_.shape.odd;
    const bool is_forward = columns_.direction == Direction::forward;
    const std::size_t bytes = columns_.width() * sizeof(Element);
    if (is_forward) move_in_order<Direction::forward>();
    for (std::int64_t row = 0; row < odd && !is_forward; ++row) std::memcpy(rows_[row], in_line(row), bytes);
    if (odd == 3) dft<3>(factors);
    if (odd == 7) dft<7>(factors);
    if (odd == 9) dft<9>(factors);
    for (std::int64_t row = 0; row < odd && is_forward; ++row) std::memcpy(in_line(row), rows_[row], bytes);
    if (!is_forward) move_in_order<Direction::inverse>();
  }

 private:
  [[nodiscard]] Element* in_line(std::int64_t row) const { return line_ + row * columns_.shape.row_length; }

  /// Between the line and the order of the powers of u. Where v^leaves is -1, every other row changes sign.
  template <Direction Way>
  HWY_NOINLINE void move_in_order() {
    const Lanes field(columns_.prime);
    const LineShape shape = columns_.shape;
    const std::int64_t width = columns_.width();
    for (std::int64_t row = 0; row < shape.odd; ++row) {
      const bool changes_sign = (shape.is_negacyclic || is_mersenne(columns_.prime)) && row % 2 == 1;
      Element* const line = in_line(row);
      std::int64_t power = (first_ + row * shape.row_length) / shape.leaf % shape.odd;
      for (std::int64_t at = 0; at < width; at += lanes) {
        Element* const own = rows_[power] + at;
        auto x = hn::Load(Tag(), Way == Direction::forward ? line + at : own);
        if (changes_sign) x = field.minus(hn::Zero(Tag()), x);
        hn::Store(x, Tag(), Way == Direction::forward ? own : line + at);
        power += ((at + lanes) & (shape.leaf - 1)) == 0 ? 1 : 0;
        power = power == shape.odd ? 0 : power;
      }
    }
  }

  template <int Points>
  HWY_NOINLINE void dft(const typename Lanes::Constant* factors) {
    const typename Wide::Tag tag;
    const Winograd<Wide> steps{Wide(columns_.prime), factors};
    for (std::int64_t at = 0, width = columns_.width(); at < width; at += hn::MaxLanes(tag)) {
      typename Wide::Vector x[Points];
      FALTUNG_UNROLL for (int k = 0; k < Points; ++k) x[k] =
          steps.field.settled(hn::Load(tag, rows_[k] + at));
      steps.template dft<Points>(x);
      FALTUNG_UNROLL for (int k = 0; k < Points; ++k) hn::Store(x[k], tag, rows_[k] + at);
    }
  }

  HWY_ALIGN Element rows_[9][Columns::widest_strip];
  const Columns& columns_;
  std::int64_t first_;
  Element* line_;
};

}  // namespace

void transform_strip(const Columns& columns, void* line, std::int64_t strip) {
  if (columns.prime == mersenne_61) {
    Strip<LongLanes>(columns, line, strip).transform(columns.long_factors.data());
  } else {
    Strip<WordLanes, WideLanes>(columns, line, strip).transform(columns.word_factors.data());
  }
}

}  // namespace faltung::field::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace faltung::field {

HWY_EXPORT(transform_strip);

Columns::Columns(std::uint64_t prime, const LineShape& shape, Direction direction)
    : prime(prime), shape(shape), direction(direction) {
  long_factors = winograd_factors(Ring{prime}, shape.odd, direction == Direction::inverse);
  if (prime == mersenne_61) return;
  std::ranges::transform(long_factors, word_factors.begin(),
                         [&](std::uint64_t value) { return Factor::of(value, prime); });
}

void Columns::transform(void* line, std::int64_t strip) const {
  HWY_DYNAMIC_DISPATCH(transform_strip)(*this, line, strip);
}

}  // namespace faltung::field
#endif
