#include "ops/mersenne/square/cpu/steps.hpp"

#include <algorithm>

#include "runtime/cpu/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/mersenne/square/cpu/steps.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "ops/mersenne/square/cpu/words-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace faltung::mersenne::cpu::HWY_NAMESPACE {
namespace {

template <class Base, Direction Way>
void transform_columns(const Grid& grid, const FieldTables& own, void* memory, std::int64_t strip) {
  const Spectrum<Base> spectrum(memory, grid);
  for (std::int64_t column = 0; column < Grid::strip; column += spectrum.size)
    LaneTree<Base, Way>(own).transform(spectrum.at(0, strip * Grid::strip + column), grid.rows);
}

template <Direction Way>
void transform_strip(const Tables& tables, Spectra spectra, std::int64_t strip) {
  transform_columns<LongLanes, Way>(tables.grid, tables.m61, spectra.m61, strip);
  if (tables.grid.has_m31) transform_columns<WordLanes, Way>(tables.grid, tables.m31, spectra.m31, strip);
}

template <class Base>
void multiply_rows(const Tables& tables, const FieldTables& own, void* target, void* factor,
                   std::int64_t bundle, void* scratch) {
  const std::int64_t end = std::min((bundle + 1) * Grid::bundle, tables.grid.rows / 2 + 1);
  for (std::int64_t first = bundle * Grid::bundle; first < end; first += Rows<Base>::lanes)
    Rows<Base>(tables, own, first, scratch).multiply(target, factor);
}

}  // namespace

void spread(const Tables& tables, const std::int64_t* digits, std::int64_t strip, Spectra to) {
  (tables.grid.has_m31 ? weigh<true> : weigh<false>)(tables, digits, strip, to);
  transform_strip<Direction::forward>(tables, to, strip);
}

void multiply(const Tables& tables, Spectra target, Spectra factor, std::int64_t bundle, void* scratch) {
  multiply_rows<LongLanes>(tables, tables.m61, target.m61, factor.m61, bundle, scratch);
  if (tables.grid.has_m31)
    multiply_rows<WordLanes>(tables, tables.m31, target.m31, factor.m31, bundle, scratch);
}

void gather(const Tables& tables, Spectra from, std::int64_t strip, std::int64_t* carries,
            std::int64_t* digits) {
  transform_strip<Direction::inverse>(tables, from, strip);
  (tables.grid.has_m31 ? carry_strip<true> : carry_strip<false>)(tables, from, strip, carries, digits);
}

}  // namespace faltung::mersenne::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace faltung::mersenne::cpu {

HWY_EXPORT(spread);
HWY_EXPORT(multiply);
HWY_EXPORT(gather);

void spread_strip(const Tables& tables, const std::int64_t* digits, std::int64_t strip, Spectra to) {
  HWY_DYNAMIC_DISPATCH(spread)(tables, digits, strip, to);
}

void multiply_bundle(const Tables& tables, Spectra target, Spectra factor, std::int64_t bundle,
                     void* scratch) {
  HWY_DYNAMIC_DISPATCH(multiply)(tables, target, factor, bundle, scratch);
}

void gather_strip(const Tables& tables, Spectra from, std::int64_t strip, std::int64_t* carries,
                  std::int64_t* digits) {
  HWY_DYNAMIC_DISPATCH(gather)(tables, from, strip, carries, digits);
}

}  // namespace faltung::mersenne::cpu
#endif
