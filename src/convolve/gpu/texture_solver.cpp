// The direct sum with its tiles read through the texture unit, which minds neither alignment nor the size of
// an element. The texture is a line laid over the caller's own memory, so nothing is copied, unless the view
// is spread wider than a texture can be.

#include <deque>

#include "convert/device_copy.hpp"
#include "convolve/gpu/direct_tiling.hpp"
#include "convolve/search.hpp"
#include "core/element_traits.hpp"

namespace faltung {
namespace {

/// Room for aligning a texture's start.
constexpr std::int64_t slack_elements = 512;

class TextureExecutor final : public Executor {
 public:
  TextureExecutor(DirectLaunch launch, const Problem& problem, const Accelerator& device)
      : launch_(std::move(launch)), problem_(problem), device_(device) {}

  void run(const Operands& given, Stream stream) override {
    Operands operands = given;
    View input = view_of(operands.input, operands.batch, problem_.input, problem_.input_type);
    if (!device_.can_make_texture(input.address(), byte_range(input), {input.type()})) {
      if (packed_.bytes == 0)
        packed_ = device_.allocate(problem_.batch * volume(problem_.input) * size_of(input.type()));
      operands.input = dense_operand(packed_.address, problem_.input, input.type());
      const View dense = view_of(operands.input, operands.batch, problem_.input, problem_.input_type);
      enqueue_copy(std::exchange(input, dense), dense, stream);
    }
    const Texture& texture = texture_over(input);
    launch_(texture, texture.first_element * size_of(input.type()), operands, stream);
  }

  [[nodiscard]] std::int64_t scratch_bytes() const override {
    return launch_.scratch_bytes() + packed_.bytes;
  }

 private:
  using Key = std::tuple<void*, std::int64_t, std::int64_t, std::int64_t>;

  const Texture& texture_over(const ConstView& input) {
    const ByteRange range = byte_range(input);
    const Key key{input.address().base, input.address().offset, range.begin, range.end};
    for (const auto& [known, texture] : textures_) {
      if (known == key) return texture;
    }
    // Dropping a CUDA texture waits for the device, while keeping an OpenCL image keeps its buffer alive.
    if (textures_.size() >= (device_.memory == Memory::cuda ? 256 : 1)) textures_.pop_front();
    return textures_.emplace_back(key, device_.make_texture(input.address(), range, {input.type()})).second;
  }

  DirectLaunch launch_;
  Problem problem_;
  const Accelerator& device_;
  Buffer packed_;
  std::deque<std::pair<Key, Texture>> textures_;
};

std::optional<std::string> objection(const Problem& problem, const Device& device) {
  if (!device.info.has_textures) return "the device has no texture unit";
  const std::int64_t elements = problem.batch * volume(problem.input);
  if (elements + slack_elements <= device.limits.texture_elements) return std::nullopt;
  return fmt::format("the image has {} elements, and the device's textures hold {}", elements,
                     device.limits.texture_elements - slack_elements);
}

std::vector<Recipe> recipes(const Problem& problem, const Device& device) {
  constexpr double cost_of_single_fetches = 1.3;
  std::vector<Recipe> found = direct_recipes(problem, device);
  for (Recipe& recipe : found) recipe.estimated_seconds *= cost_of_single_fetches;
  return found;
}

std::unique_ptr<Executor> build(const Problem& problem, Taps taps, const Parameters& parameters,
                                const Device& device) {
  ProgramSource program = direct_program("texture", problem, parameters);
  program.types["INPUT_BITS"] = unsigned_of_size(size_of(problem.input_type));
  const Accelerator& accelerator = as_accelerator(device);
  return std::make_unique<TextureExecutor>(DirectLaunch(program, problem, taps, accelerator), problem,
                                           accelerator);
}

}  // namespace

const Solver texture_solver{"texture", objection, recipes, build};

}  // namespace faltung
