#include "io/png/frame_writer.hpp"

#include "core/fail.hpp"
#include "core/layout.hpp"
#include "io/box.hpp"
#include "memory/host_copy.hpp"

namespace faltung::io::png {
namespace {

void check(int status) {
  if (status == SPNG_EMEM || status == SPNG_IO_ERROR) throw std::bad_alloc();
  if (status != SPNG_OK && status != SPNG_EOI) fail(ErrorKind::io, "cannot write: {}", spng_strerror(status));
}

/// In place.
void pack(std::byte* samples, const Layout& layout) {
  for (std::int64_t column = 0; column < layout.width; ++column) {
    const std::int64_t bit = column * layout.bits;
    const std::byte shifted = samples[column] << (8 - layout.bits - bit % 8);
    samples[bit / 8] = bit % 8 == 0 ? shifted : samples[bit / 8] | shifted;
  }
}

}  // namespace

void FrameWriter::begin(std::string_view delay) {
  if (!delay.empty()) {
    // It starts at the corner, replaces what was there, and stays.
    put("fcTL", number_bytes(sequence_++) + number_bytes(layout_.width) + number_bytes(layout_.height) +
                    std::string(8, '\0') + std::string(delay) + std::string(2, '\0'));
  }
  ++pictures_;
  encoded_.clear();
  taken_ = signature.size();
  spng_ctx* const context = context_.emplace(make_context(SPNG_CTX_ENCODER)).get();
  spng_ihdr header{};
  header.width = layout_.width;
  header.height = layout_.height;
  header.bit_depth = layout_.bits;
  header.color_type = colour_type_for(layout_.channels());  // Indices are stored as grey is.
  check(spng_set_png_stream(context, collect, this));
  check(spng_set_ihdr(context, &header));
  check(spng_encode_image(context, nullptr, 0, SPNG_FMT_PNG, SPNG_ENCODE_PROGRESSIVE | SPNG_ENCODE_FINALIZE));
}

void FrameWriter::write(const ConstView& samples) {
  const ElementType type = layout_.type();
  const std::int64_t row_bytes = layout_.width * layout_.channels() * size_of(type);
  for_each_piece(samples.shape(), type, [&](const Shape& start, const Shape& extents) {
    const std::size_t held = pending_.size();
    pending_.resize(held + element_count(extents) * size_of(type));
    convert_on_host(part_of(samples, {start, extents}), View(&pending_[held], type, extents));
    auto row = pending_.begin();
    for (; pending_.end() - row >= row_bytes; row += row_bytes) encode_row(&*row);
    pending_.erase(pending_.begin(), row);
    pass_on_chunks();
  });
}

int FrameWriter::collect(spng_ctx* /*context*/, void* self, void* source, std::size_t bytes) noexcept {
  try {
    static_cast<FrameWriter*>(self)->encoded_.append(static_cast<const char*>(source), bytes);
    return SPNG_OK;
  } catch (const std::bad_alloc&) {
    return SPNG_IO_ERROR;
  }
}

void FrameWriter::encode_row(std::byte* samples) {
  if (layout_.bits < 8) pack(samples, layout_);
  check(spng_encode_row(context_->get(), samples, layout_.row_bytes()));
}

void FrameWriter::pass_on_chunks() {
  std::string_view rest = std::string_view(encoded_).substr(taken_);
  while (std::ssize(rest) >= chunk_overhead && std::ssize(rest) >= chunk_overhead + number_at(rest, 0)) {
    const std::string_view data = rest.substr(8, number_at(rest, 0));
    if (rest.substr(4, 4) == "IDAT")
      pictures_ == 1 ? put("IDAT", data) : put("fdAT", number_bytes(sequence_++).append(data));
    rest.remove_prefix(chunk_overhead + data.size());
  }
  encoded_ = std::string(rest);
  taken_ = 0;
}

void FrameWriter::put(std::string_view name, std::string_view data) {
  const std::string bytes = chunk_bytes(name, data);
  file_.write(bytes.data(), bytes.size());
}

}  // namespace faltung::io::png
