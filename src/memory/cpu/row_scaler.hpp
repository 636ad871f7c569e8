#pragma once

#include "memory/cpu/row_converter.hpp"
#include "memory/scaling.hpp"

namespace faltung {

/// A `RowConverter` that also scales, through a buffer that stays in the first-level cache.
class RowScaler {
 public:
  RowScaler(ElementType from, ElementType to, const Scaling& scaling);

  void operator()(const std::byte* from, std::int64_t from_stride, std::byte* to, std::int64_t to_stride,
                  std::int64_t count) const;

 private:
  Scaling scaling_;
  ElementType buffered_;
  RowConverter load_;
  RowConverter store_;
};

}  // namespace faltung
