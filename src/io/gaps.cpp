#include "io/gaps.hpp"

#include <array>
#include <cmath>
#include <cstring>

#include "core/element_traits.hpp"
#include "io/type_range.hpp"
#include "memory/host_copy.hpp"

namespace faltung::io {
namespace {

/// Room for one element of any type, from its lowest byte up.
using Element = std::array<std::uint64_t, 2>;

Element element_of(double number, ElementType type) {
  Element element{};
  convert_on_host(ConstView(&number, {1}), View(element.data(), type, {1}));
  return element;
}

template <class Number>
bool matches(Number value, Number mark) {
  return value == mark;
}

/// Programs round the largest float to as few as six digits, in the mark, in the samples or in both.
bool matches(float value, float mark) {
  const auto is_extreme = [](float number) {
    return std::abs(number) >= 3.40282e38F && std::isfinite(number);
  };
  return is_extreme(mark) ? is_extreme(value) && (value < 0) == (mark < 0) : value == mark;
}

template <class Number>
GapMask find_equal(const ConstView& values, const Element& element) {
  Number mark;
  std::memcpy(&mark, element.data(), sizeof mark);
  const std::int64_t step = size_of(values.type());
  const std::byte* place = values.data();
  GapMask gaps(values.size());
  for (std::uint8_t& gap : gaps) {
    Number value;
    std::memcpy(&value, place, sizeof value);
    gap = matches(value, mark) || std::isnan(value);
    place += step;
  }
  return gaps;
}

void put(const View& values, const GapMask& places, const Element& element) {
  const std::int64_t size = size_of(values.type());
  std::byte* const first = values.data();
  for (std::size_t index = 0; index < places.size(); ++index) {
    if (places[index] != 0) std::memcpy(first + index * size, element.data(), size);
  }
}

}  // namespace

bool can_be(ElementType type, double number) {
  if (!is_whole(type)) return true;
  return number == std::rint(number) && number >= range_of(type).least && number <= range_of(type).greatest;
}

GapMask find_gaps(const ConstView& values, double nodata) {
  const ElementType type = real_part_of(values.type());
  if (!can_be(type, nodata)) return GapMask(values.size());
  const Element mark = element_of(nodata, type);
  if (type == ElementType::float16) {
    std::vector<float> wide(values.size() + 1);
    convert_on_host(values, View(wide.data(), values.shape()));
    convert_on_host(ConstView(mark.data(), type, {1}), View(&wide.back(), {1}));
    return find_gaps(ConstView(wide.data(), values.shape()), wide.back());
  }
  if (type == ElementType::float32) return find_equal<float>(values, mark);
  if (type == ElementType::float64) return find_equal<double>(values, mark);
  if (size_of(type) == 1) return find_equal<std::uint8_t>(values, mark);
  if (size_of(type) == 2) return find_equal<std::uint16_t>(values, mark);
  if (size_of(type) == 4) return find_equal<std::uint32_t>(values, mark);
  return find_equal<std::uint64_t>(values, mark);
}

void fill_gaps(const View& values, const GapMask& gaps, double mark) {
  put(values, gaps, element_of(mark, values.type()));
}

void step_aside(const View& integers, double nodata) {
  Element neighbour = element_of(nodata, integers.type());
  neighbour[0] += nodata > 0 ? -1 : 1;
  put(integers, find_gaps(integers, nodata), neighbour);
}

}  // namespace faltung::io
