#include "deconvolve/streaming.hpp"

#include <algorithm>
#include <memory>

#include "files/samples.hpp"
#include "io/scratch_image.hpp"

namespace faltung::cli {

ReadBox reader_for(const deconvolution::StreamedPlan& plan, const Task& task, const Job& job,
                   const ReadBox& read) {
  if (!plan.is_tiled() || job.reader.format() != io::Format::tiff) return read;
  const Shape& shape = job.reader.header().shape;
  const auto copy = std::make_shared<io::ScratchImage>(job.output, task.type, shape);
  pass_on(task.type, shape, read, std::bind_front(&io::ScratchImage::write, copy));
  return std::bind_front(&io::ScratchImage::read, copy);
}

void run_streamed(deconvolution::StreamedPlan& plan, const Task& task, const Job& job, const ReadBox& read,
                  const WriteBox& write) {
  const io::ImageHeader& image = job.reader.header();
  const bool spans_last_axes =
      std::ranges::min(task.psf.axes) + std::ssize(task.psf.axes) == std::ssize(task.shape);
  if (!plan.is_tiled() && spans_last_axes && !alpha_axis(image)) return plan.run(read, write);

  // A file can be written only from start to end, but a plain copy takes any order.
  io::ScratchImage copy(job.output, plan.output_type(), image.shape);
  const WriteBox keep = std::bind_front(&io::ScratchImage::write, &copy);
  plan.run(reader_for(plan, task, job, read), keep);
  if (const std::optional<Box> alpha = alpha_within(image, {Shape(image.shape.size(), 0), image.shape})) {
    const auto shifted = [&](Shape start) {
      std::ranges::transform(start, alpha->start, start.begin(), std::plus{});
      return start;
    };
    pass_on(
        plan.output_type(), alpha->shape,
        [&](const Shape& start, const View& box) { read(shifted(start), box); },
        [&](const Shape& start, const ConstView& box) { keep(shifted(start), box); });
  }
  pass_on(plan.output_type(), image.shape, std::bind_front(&io::ScratchImage::read, &copy), write);
}

}  // namespace faltung::cli
