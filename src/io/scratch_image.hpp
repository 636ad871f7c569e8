#pragma once

#include <memory>

#include "io/codec.hpp"
#include "io/file.hpp"

namespace faltung::io {

/// An array in a temporary file, whose boxes are written and then read in any order.
class ScratchImage {
 public:
  /// The file lies beside `neighbour`, since /tmp is often held in memory.
  ScratchImage(const Path& neighbour, ElementType type, const Shape& shape);

  void write(const Shape& start, const ConstView& box);
  void read(const Shape& start, const View& destination);

 private:
  void write_at(std::int64_t offset, const std::byte* source, std::int64_t bytes);

  std::string name_;  ///< For errors.
  AtomicFile file_;
  OutputFile output_;
  ElementType type_;
  Shape shape_;
  std::unique_ptr<Decoder> input_;
};

}  // namespace faltung::io
