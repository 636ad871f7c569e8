/// A slab of a Fortran-order file takes a few bytes from each of its columns, so reading every slab would
/// pass over the file once for each. Instead the file is turned into a temporary one in C order, by tiles
/// that have long runs in both.

#include "io/fortran_order.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "core/arithmetic.hpp"
#include "core/layout.hpp"
#include "faltung/error.hpp"
#include "io/box.hpp"
#include "io/scratch_image.hpp"

namespace faltung::io {
namespace {

/// From this many elements on, a run costs more to copy than to ask for.
constexpr std::int64_t long_run = 1024;
constexpr std::int64_t fewest_elements_to_turn = power_of_two(18);

/// The elements of a box that follow each other in the Fortran-order file.
std::int64_t run_in_file(const Shape& box, const Shape& shape) {
  std::int64_t run = 1;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    run *= box[axis];
    if (box[axis] < shape[axis]) break;
  }
  return run;
}

/// It has under four times `long_run` squared elements.
Shape tile_of(const Shape& shape) {
  Shape tile(shape.size(), 1);
  std::int64_t leading = 1;
  std::int64_t trailing = 1;
  const auto widen = [&](std::size_t axis, std::int64_t& run) {
    const std::int64_t extent = std::min(shape[axis], ceil_div(long_run, run));
    tile[axis] = std::max(tile[axis], extent);
    run *= extent;
  };
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    widen(axis, leading);
    widen(shape.size() - 1 - axis, trailing);
  }
  return tile;
}

/// `/tmp` may lie in memory.
Path scratch_folder() {
  const char* named = std::getenv("TMPDIR");
  if (named != nullptr && *named != '\0') return named;
  return access("/var/tmp", W_OK) == 0 ? "/var/tmp" : "/tmp";
}

void copy_by_tiles(Decoder& source, ScratchImage& copy) {
  const ImageHeader& header = source.header();
  const Shape tile = tile_of(header.shape);
  Shape counts(tile.size());
  std::ranges::transform(header.shape, tile, counts.begin(),
                         [](auto n, auto step) { return ceil_div(n, step); });
  std::vector<std::byte> buffer(element_count(tile) * size_of(header.type));
  for_each_index(counts, [&](Shape start) {
    Shape extents(tile.size());
    for (std::size_t axis = 0; axis < tile.size(); ++axis) {
      start[axis] *= tile[axis];
      extents[axis] = std::min(tile[axis], header.shape[axis] - start[axis]);
    }
    const View box(buffer.data(), header.type, extents);
    source.read(start, box);
    copy.write(start, box);
  });
}

/// Null if there is no room for the copy, or no place.
std::unique_ptr<ScratchImage> copy_in_c_order(Decoder& source) {
  const ImageHeader& header = source.header();
  const Path folder = scratch_folder();
  const auto bytes = static_cast<std::uintmax_t>(element_count(header.shape) * size_of(header.type));
  std::error_code error;
  if (space(folder, error).available / 2 < bytes || error) return nullptr;
  try {
    auto copy = std::make_unique<ScratchImage>(folder / "faltung", header.type, header.shape);
    copy_by_tiles(source, *copy);
    return copy;
  } catch (const Error& failure) {
    // If it was the input that failed, reading it directly will say so.
    if (failure.kind() != ErrorKind::io) throw;
    return nullptr;
  }
}

class TurningDecoder final : public Decoder {
 public:
  explicit TurningDecoder(std::unique_ptr<Decoder> source) : source_(std::move(source)) {}

  [[nodiscard]] const ImageHeader& header() const override { return source_->header(); }

  void read(const Shape& start, const View& destination) override {
    if (!has_tried_ && run_in_file(destination.shape(), header().shape) < long_run) {
      has_tried_ = true;
      copy_ = copy_in_c_order(*source_);
    }
    copy_ ? copy_->read(start, destination) : source_->read(start, destination);
  }

 private:
  std::unique_ptr<Decoder> source_;
  std::unique_ptr<ScratchImage> copy_;
  bool has_tried_ = false;
};

}  // namespace

std::unique_ptr<Decoder> for_slabs(std::unique_ptr<Decoder> in_fortran_order) {
  if (element_count(in_fortran_order->header().shape) < fewest_elements_to_turn) return in_fortran_order;
  return std::make_unique<TurningDecoder>(std::move(in_fortran_order));
}

}  // namespace faltung::io
