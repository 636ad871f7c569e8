// The direct sum with its tiles read through the texture unit, which minds neither alignment nor the size of
// an element. The texture is a line laid over the caller's own memory, so nothing is copied, unless the view
// does not fit one. Integers of 8 and 16 bits may be fetched four at a time, and converted by the unit.

#include <deque>
#include <map>

#include "core/arithmetic.hpp"
#include "core/element_traits.hpp"
#include "memory/device_copy.hpp"
#include "ops/convolve/gpu/direct_tiling.hpp"
#include "runtime/capture.hpp"

namespace faltung::convolution::gpu {
namespace {

/// Room for aligning a texture's start.
constexpr std::int64_t slack_elements = 512;

std::int64_t texels_of(const Problem& problem, Texel texel) {
  return ceil_div(problem.batch * volume(problem.input), texel.elements);
}

class TextureExecutor final : public Executor {
 public:
  TextureExecutor(DirectLaunch launch, const Problem& problem, Texel texel, const Accelerator& device)
      : launch_(std::move(launch)), problem_(problem), texel_(texel), device_(device) {}

  void set_taps(const TapStack& taps, Stream stream) override { launch_.set_taps(taps, stream); }

  void run(const Operands& given, Stream stream) override {
    Operands operands = given;
    View input = view_of(operands.input, operands, problem_.input, problem_.input_type);
    if (!device_.can_make_texture(input.address(), byte_range(input), texel_)) {
      if (packed_.bytes == 0) packed_ = device_.allocate(texels_of(problem_, texel_) * texel_.bytes());
      operands.input = dense_operand(packed_.address, problem_.input, input.type());
      const View dense = view_of(operands.input, operands, problem_.input, problem_.input_type);
      enqueue_copy(std::exchange(input, dense), dense, stream);
    }
    const Texture& texture = texture_over(input, capture_id(device_, stream).has_value());
    launch_(texture, texture.first_element * size_of(input.type()), operands, stream);
  }

  [[nodiscard]] std::int64_t scratch_bytes() const override {
    return launch_.scratch_bytes() + packed_.bytes;
  }

 private:
  using Key = std::tuple<void*, std::int64_t, std::int64_t, std::int64_t>;

  const Texture& texture_over(const ConstView& input, bool is_captured) {
    const ByteRange range = byte_range(input);
    const Key key{input.address().base, input.address().offset, range.begin, range.end};
    if (is_captured) {
      const auto kept = of_graphs_.find(key);
      if (kept != of_graphs_.end()) return kept->second;
      return of_graphs_.emplace(key, device_.make_texture(input.address(), range, texel_)).first->second;
    }
    for (const auto& [known, texture] : textures_) {
      if (known == key) return texture;
    }
    if (textures_.size() >= (device_.capabilities.textures_hold_memory ? 1 : 256)) textures_.pop_front();
    return textures_.emplace_back(key, device_.make_texture(input.address(), range, texel_)).second;
  }

  DirectLaunch launch_;
  Problem problem_;
  Texel texel_;
  const Accelerator& device_;
  Buffer packed_;
  std::deque<std::pair<Key, Texture>> textures_;
  std::map<Key, Texture> of_graphs_;  ///< These last as long as the plan.
};

struct Way {
  Texel texel;
  double cost = 0;  ///< The time over that of plain loads.
};

/// The ways to fetch an element, the widest last. Costs for narrow integers are those of 3 x 3 taps on an
/// H100.
std::vector<Way> ways_for(const Problem& problem) {
  const ElementType type = problem.input_type;
  // A row of float64 taps is bound by shared memory, whose path plain loads take too.
  constexpr std::int64_t long_row = 24;
  if (type == ElementType::float64 && problem.output[y_axis] == 1 && problem.kernel[x_axis] >= long_row &&
      volume(problem.output) >= power_of_two(22))
    return {{{type}, 0.85}};
  if (!is_integer(type) || size_of(type) > 2) return {{{type}, 1.24}};
  const Texel raw{type};
  const Texel converting{type, 1, true};
  // Rows that start inside a texel gain nothing from four channels, and plain loads lose their vectors too.
  if (problem.input[x_axis] % 4 != 0) return {{raw, 0.99}, {converting, 0.99}};
  const Texel raw_quad{type, 4};
  const Texel converting_quad{type, 4, true};
  if (size_of(type) == 1) return {{raw, 0.99}, {converting, 0.97}, {raw_quad, 0.98}, {converting_quad, 1.01}};
  return {{raw, 1.15}, {converting, 1.15}, {raw_quad, 1.03}, {converting_quad, 1.05}};
}

/// Kernels number the elements in 31 bits.
std::int64_t most_elements(Texel texel, const Device& device) {
  return std::min(device.limits.texture_elements * texel.elements, power_of_two(31)) - slack_elements;
}

std::optional<std::string> objection(const Problem& problem, const Device& device) {
  if (!device.info.has_textures) return "the device has no texture unit";
  const std::int64_t elements = problem.batch * volume(problem.input);
  const std::int64_t most = most_elements(ways_for(problem).back().texel, device);
  if (elements <= most) return std::nullopt;
  return fmt::format("the image has {} elements, and the device's textures hold {}", elements, most);
}

std::vector<Recipe> recipes(const Problem& problem, const Device& device) {
  // Each new address costs a new texture, so plain loads win a near tie unless it is measured.
  constexpr double handicap = 1.05;
  const std::vector<Recipe> tilings = direct_recipes(problem, device);
  std::vector<Recipe> found;
  for (const auto& [texel, cost] : ways_for(problem)) {
    if (problem.batch * volume(problem.input) > most_elements(texel, device)) continue;
    for (Recipe recipe : tilings) {
      if (texel.elements != 1) recipe.parameters["texel"] = texel.elements;
      if (texel.is_normalized) recipe.parameters["converting"] = 1;
      recipe.estimated_seconds *= cost * handicap;
      found.push_back(std::move(recipe));
    }
  }
  return found;
}

std::unique_ptr<Executor> build(const Problem& problem, const Parameters& parameters, const Device& device) {
  const Texel texel{problem.input_type, parameters.contains("texel") ? parameters.at("texel") : 1,
                    parameters.contains("converting")};
  ProgramSource program = direct_program("convolve/texture", problem, parameters, device.limits);
  program.integers["TEXEL_ELEMENTS"] = texel.elements;
  program.integers["NORMALIZED"] = texel.is_normalized;
  program.integers["STORED_IS_SIGNED"] = is_signed_integer(texel.type);
  program.types["INPUT_BITS"] = unsigned_of_size(size_of(texel.type));
  if (texel.is_normalized) program.types["INPUT"] = ElementType::float32;
  const Accelerator& accelerator = as_accelerator(device);
  return std::make_unique<TextureExecutor>(DirectLaunch(program, problem, accelerator), problem, texel,
                                           accelerator);
}

}  // namespace

template <>
Solver solver<"texture">() {
  return {objection, recipes, build};
}

}  // namespace faltung::convolution::gpu
