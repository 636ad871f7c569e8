#include "io/scratch_image.hpp"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <optional>

#include "core/layout.hpp"
#include "faltung/array.hpp"
#include "io/box.hpp"
#include "io/flat.hpp"
#include "io/naming.hpp"
#include "memory/host_copy.hpp"

namespace faltung::io {

ScratchImage::ScratchImage(const Path& neighbour, ElementType type, const Shape& shape)
    : name_("a temporary file beside " + neighbour.string()),
      file_(neighbour),
      output_(file_.temporary_path()),
      type_(type),
      shape_(shape) {}

void ScratchImage::write(const Shape& start, const ConstView& box) {
  for_each_piece(box.shape(), type_, [&](Shape first, const Shape& extents) {
    const ConstView piece = part_of(box, {first, extents});
    std::optional<Array> dense;
    if (piece.type() != type_ || !is_dense(piece)) convert_on_host(piece, dense.emplace(type_, extents));
    std::ranges::transform(first, start, first.begin(), std::plus{});
    const std::byte* source = dense ? dense->data() : piece.data();
    for_each_run(shape_, type_, first, extents, [&](std::int64_t offset, std::int64_t bytes) {
      write_at(offset, source, bytes);
      source += bytes;
    });
  });
}

void ScratchImage::write_at(std::int64_t offset, const std::byte* source, std::int64_t bytes) {
  for (std::int64_t done = 0; done < bytes;) {
    const auto count = pwrite(fileno(output_.stream()), source + done, bytes - done, offset + done);
    if (count < 0) fail(ErrorKind::io, "{}: cannot write: {}", name_, std::strerror(errno));
    done += count;
  }
}

void ScratchImage::read(const Shape& start, const View& destination) {
  naming(name_, [&] {
    if (!input_) input_ = open_flat(InputFile(file_.temporary_path()), {shape_, type_}, {});
    input_->read(start, destination);
  });
}

}  // namespace faltung::io
