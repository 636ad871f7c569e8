#pragma once

#include "files/operation.hpp"

namespace faltung::cli {

/// Restored peaks are many times brighter than the image's, so a type that held the image may not hold them.
class Peaks {
 public:
  Peaks(const Job& job, const io::ImageHeader& result);

  /// Refuses a box of the result that its type would clip. A PNG is a picture, which may be clipped.
  void check(const Shape& start, const ConstView& box);

  /// Tells what was clipped, once all boxes are checked.
  void report() const;

 private:
  const Job& job_;
  const io::ImageHeader& result_;
  double greatest_;  ///< Of the type.
  double peak_ = 0;
  std::int64_t clipped_ = 0;
};

}  // namespace faltung::cli
