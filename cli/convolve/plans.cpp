#include "convolve/plans.hpp"

#include <algorithm>
#include <chrono>

#include "core/layout.hpp"
#include "files/passing.hpp"
#include "io/naming.hpp"
#include "io/scratch_image.hpp"
#include "io/text.hpp"

namespace faltung::cli {
namespace {

using Clock = std::chrono::steady_clock;

/// Such as upright and sideways photographs, in colour and in grey.
constexpr std::size_t most_plans = 4;

void explain(const std::string& reasoning, const Plan& plan, const Shape& result, Clock::time_point start) {
  const double seconds = std::chrono::duration<double>(Clock::now() - start).count();
  const auto pixels = static_cast<double>(element_count(result));
  fmt::print("{}{}ran {} on {} in {:.3f} ms: {:.1f} megapixels a second\n", io::trimmed(reasoning, "\n"),
             reasoning.empty() ? "" : "\n", plan.method(), plan.device(), 1e3 * seconds,
             1e-6 * pixels / seconds);
}

std::string widths_of(const Filter& filter) {
  return filter.built_in ? fmt::format("kernel: {}\n", filter.built_in->description) : "";
}

}  // namespace

Plans::Key Plans::key_of(const Filter& filter, const ConstView& image) {
  return {image.shape(),         image.type(),
          filter.kernel.shape(), filter.options.axes,
          filter.options.dtype,  filter.built_in ? filter.built_in->pixels : std::vector<double>()};
}

Array Plans::run(const Filter& filter, const ConstView& image) {
  const Key key = key_of(filter, image);
  const std::lock_guard lock(turn_);
  return io::naming(filter.name, [&] {
    auto known = std::ranges::find_if(recent_, [&](const auto& entry) { return entry.first == key; });
    const bool is_new = known == recent_.end();
    if (is_new) {
      if (recent_.size() == most_plans) recent_.pop_back();
      recent_.emplace_front(key, filter.built_in
                                     ? ConvolutionPlan(image, filter.built_in->kernel, filter.options)
                                     : ConvolutionPlan(image, filter.kernel, filter.options));
      known = recent_.begin();
    }
    ConvolutionPlan& plan = known->second;
    const auto start = Clock::now();
    Array result = plan.run(image);
    if (explains_) explain(is_new ? widths_of(filter) + plan.explain() : "", plan, result.shape(), start);
    return result;
  });
}

void Plans::run_in_tiles(const Filter& filter, const ConstView& image, const Job& job,
                         const convolution::tiled::BoxReader& read,
                         const convolution::tiled::BoxWriter& write) {
  const Key key = key_of(filter, image);
  const std::lock_guard lock(turn_);
  show_progress_ = job.show_progress;
  const bool is_new = !tiled_ || key != tiled_key_;
  if (is_new) {
    tiled_.reset();  // Its tiles count against the limit.
    ConvolutionOptions options = filter.options;
    options.on_progress = [this](double done) {
      show_progress_(done);
      return true;
    };
    tiled_ = io::naming(filter.name, [&] {
      return std::make_unique<convolution::tiled::TiledPlan>(image, filter.kernel, options,
                                                             convolution::tiled::Order::sequential_if_cheap);
    });
    tiled_key_ = key;
  }
  const auto start = Clock::now();
  tiled_->is_sequential() ? tiled_->run(read, write) : run_through_files(image, job, read, write);
  if (explains_)
    explain(is_new ? widths_of(filter) + tiled_->explain() : "", tiled_->plan(), tiled_->output_shape(),
            start);
}

/// Files are cheap to decode, and possible to write, only from start to end. Plain copies take any order.
void Plans::run_through_files(const ConstView& image, const Job& job,
                              const convolution::tiled::BoxReader& read,
                              const convolution::tiled::BoxWriter& write) {
  const auto third = [&job](int index) {
    return [&job, index](double done) { job.show_progress((index + done) / 3); };
  };
  io::ScratchImage result(job.output, tiled_->output_type(), tiled_->output_shape());
  {
    io::ScratchImage copy(job.output, image.type(), image.shape());
    pass_on(image.type(), image.shape(), read, std::bind_front(&io::ScratchImage::write, &copy), third(0));
    show_progress_ = third(1);
    tiled_->run(std::bind_front(&io::ScratchImage::read, &copy),
                std::bind_front(&io::ScratchImage::write, &result));
  }
  pass_on(tiled_->output_type(), tiled_->output_shape(), std::bind_front(&io::ScratchImage::read, &result),
          write, third(2));
}

}  // namespace faltung::cli
