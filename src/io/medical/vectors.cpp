#include "io/medical/vectors.hpp"

#include <algorithm>
#include <numeric>
#include <span>

#include "core/element_traits.hpp"
#include "core/fail.hpp"
#include "core/layout.hpp"
#include "core/slabs.hpp"
#include "io/medical/world.hpp"
#include "memory/host_copy.hpp"

namespace faltung::io {
namespace {

constexpr std::int64_t slab_elements = 1 << 18;

/// With `axis` moved to `place`.
View moved_axis(const View& view, int axis, int place) {
  std::vector<int> order(view.rank());
  std::iota(order.begin(), order.end(), 0);
  order.erase(order.begin() + axis);
  order.insert(order.begin() + place, axis);
  return transposed(view, order);
}

/// A component that has no share in another must not pass its NaN on.
void turn_to_lps(std::span<double> components, const std::vector<WorldVector>& frame) {
  WorldVector sum{};
  for (std::size_t from = 0; from < components.size(); ++from) {
    const WorldVector direction = swap_lps(frame[from]);
    for (std::size_t to = 0; to < sum.size(); ++to) {
      if (direction.at(to) != 0) sum.at(to) += components[from] * direction.at(to);
    }
  }
  std::copy_n(sum.begin(), components.size(), components.begin());
}

class VectorEncoder final : public Encoder {
 public:
  VectorEncoder(std::unique_ptr<Encoder> encoder, const ImageHeader& header, int axis, int place,
                std::vector<WorldVector> frame)
      : encoder_(std::move(encoder)),
        field_(header.type, header.shape),
        axis_(axis),
        place_(place),
        frame_(std::move(frame)) {}

  void write(const ConstView& box) override {
    convert_on_host(box, View(field_.data() + held_ * size_of(field_.type()), field_.type(), box.shape()));
    held_ += box.size();
  }

  void finish() override {
    if (!frame_.empty()) turn(moved_axis(field_, axis_, static_cast<int>(field_.rank()) - 1));
    encoder_->write(moved_axis(field_, axis_, place_));
    encoder_->finish();
  }

 private:
  void turn(const View& vectors) const {
    std::vector<double> slab;
    for (const Box& box : slabs(vectors.shape(), slab_elements)) {
      slab.resize(element_count(box.shape));
      convert_on_host(part_of(vectors, box), View(slab.data(), box.shape));
      for (std::size_t first = 0; first < slab.size(); first += frame_.size())
        turn_to_lps(std::span(slab).subspan(first, frame_.size()), frame_);
      convert_on_host(View(slab.data(), box.shape), part_of(vectors, box));
    }
  }

  std::unique_ptr<Encoder> encoder_;
  Array field_;
  std::int64_t held_ = 0;
  int axis_;
  int place_;
  std::vector<WorldVector> frame_;
};

bool is_lps(const std::vector<WorldVector>& frame) {
  for (std::size_t component = 0; component < frame.size(); ++component) {
    if (frame[component] != default_direction(component)) return false;
  }
  return true;
}

}  // namespace

std::optional<int> vector_axis(const ImageHeader& header) {
  const std::size_t axis = header.axes.rfind('S');
  if (!header.is_vector || axis == std::string::npos || header.shape[axis] == 1) return {};
  const bool is_moved = !header.changes.order.empty() && header.changes.order[axis] != static_cast<int>(axis);
  if (is_moved && axis + 1 < header.shape.size()) return {};
  return static_cast<int>(axis);
}

std::unique_ptr<Encoder> arranging_vectors(std::unique_ptr<Encoder> encoder, const ImageHeader& header,
                                           ComponentPlace place, const std::vector<WorldVector>& frame) {
  const std::optional<int> axis = vector_axis(header);
  if (!axis) return encoder;
  const int last = static_cast<int>(header.shape.size()) - 1;
  const int target = place == ComponentPlace::first ? 0 : place == ComponentPlace::last ? last : *axis;
  const bool turns = std::ssize(frame) == header.shape[*axis] && !is_lps(frame);
  if (!turns && target == *axis) return encoder;
  if (turns && !is_real_float(header.type)) {
    reject(
        "the vectors must be turned into LPS, which {} cannot hold; give --dtype float32, or keep the format",
        name_of(header.type));
  }
  return std::make_unique<VectorEncoder>(std::move(encoder), header, *axis, target,
                                         turns ? frame : std::vector<WorldVector>{});
}

}  // namespace faltung::io
