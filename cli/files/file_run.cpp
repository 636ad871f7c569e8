#include "files/file_run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <regex>

#include "core/fail.hpp"
#include "files/selection.hpp"
#include "io/medical/grid.hpp"
#include "io/stack.hpp"
#include "io/text.hpp"
#include "io/tiff/appearance.hpp"
#include "printing.hpp"
#include "progress.hpp"

namespace faltung::cli {
namespace {

void refuse_loss_in_place(const Job& job) {
  const auto refuse = [&](const char* why) {
    reject("{}: {}; give the output another name", job.output.string(), why);
  };
  std::error_code absent;
  if (equivalent(job.reader.detached_file(), job.output, absent))
    refuse("holds the input's voxels, whose header would then be wrong");
  if (!equivalent(job.reader.path(), job.output, absent)) return;
  // A file whose name belies its contents would lose what only its true format holds.
  if (job.format != job.reader.format()) refuse("is not in the format that its extension names");
  if (job.format == io::Format::tiff && io::tiff::has_microscope_tags(job.reader.path()))
    refuse("would lose the microscope's own tags, which cannot be copied");
}

/// One line if they all have the same, and else each in turn.
std::string joint_history(const std::vector<io::ImageHeader>& results) {
  std::vector<std::string> lines;
  lines.reserve(results.size());
  for (const io::ImageHeader& result : results) lines.push_back(result.changes.history);
  if (std::ranges::count(lines, lines.front()) == std::ssize(lines)) return lines.front();
  return fmt::format("{}", fmt::join(lines, "; "));
}

io::ImageHeader stack_of(const std::vector<io::ImageHeader>& results, const std::vector<std::size_t>& images,
                         const Job& job) {
  if (results.size() == 1) return results.front();
  if (std::optional<io::ImageHeader> stack = io::stacked(results)) {
    stack->changes.history = joint_history(results);
    return *stack;
  }
  const bool has_one_shape =
      std::ranges::count(results, results[0].shape, &io::ImageHeader::shape) == std::ssize(results);
  reject(
      "{}: the images {} differ in {}, so {} cannot hold them as one; choose with --image, or keep the "
      "format",
      job.reader.path().string(), list_images(job.reader, images),
      has_one_shape ? "their no-data values" : "shape", job.output.string());
}

/// Whether the name is one that FITS files give to the errors, flags or weights of another image.
bool is_companion(const std::string& name) {
  static const std::regex words(
      "(^|[^a-z])(err|error|errs|dq|mask|msk|bpm|flags?|qual|quality|i?var|variance|stat|sigma|rms|noise|"
      "uncert|uncertainty|wht|weights?|wgt|con|ctx|samp|time|exp|exposure|area|bkg|background)($|[^a-z])");
  return std::regex_search(io::lower_case(name).substr(0, 80), words);
}

/// The FITS images that are no peers of the first by their names, but have its shape and type.
std::vector<std::size_t> likely_chips(io::ImageReader& reader) {
  const auto form_of = [&](std::size_t image) {
    reader.select(image);
    return std::pair(reader.header().shape, reader.header().type);
  };
  const auto first = form_of(0);
  std::vector<std::size_t> chips;
  for (std::size_t image = 1; image < reader.images().size(); ++image) {
    if (reader.images()[image].is_default || is_companion(reader.images()[image].name)) continue;
    try {
      if (form_of(image) == first) chips.push_back(image);
    } catch (const Error& error) {
      // An image that cannot be read is no chip, and was not asked for.
      if (error.kind() == ErrorKind::out_of_memory) throw;
    }
  }
  return chips;
}

void note_likely_chips(const Job& job) {
  const std::vector<std::size_t> chips = likely_chips(job.reader);
  if (chips.empty()) return;
  job.notes.insert(fmt::format(
      "{}: images like the first but of other names were passed over: {}; --image all takes every image",
      job.reader.path().string(), list_images(job.reader, chips)));
}

}  // namespace

std::set<std::string> process_file(const FileOptions& options, Operation& operation, const Batch& batch) {
  io::ImageReader reader(options.input, options.raw);
  std::vector<std::size_t> images = chosen_images(reader, options.images);
  std::set<std::string> notes;
  Job job{reader,
          options.output,
          io::format_of_output(options.output),
          batch.files * std::ssize(images),
          batch.concurrency,
          notes};
  refuse_loss_in_place(job);
  const bool keeps_rest = job.format == reader.format() && io::holds_several_images(job.format);
  if (keeps_rest) std::ranges::sort(images);

  std::vector<io::ImageHeader> results;
  for (const std::size_t image : images) {
    reader.select(image);
    results.emplace_back(operation.describe(job)).compress = options.compress;
  }
  const auto contents = [&] {
    return keeps_rest ? io::Contents{results, reader.path(), images}
                      : io::Contents{.images = {stack_of(results, images, job)}};
  };
  // A survey takes about as long as a run.
  const auto steps = static_cast<double>((operation.surveys() ? 2 : 1) * images.size());
  double step = -1;
  job.show_progress = [&](double done) { batch.show_progress((step + done) / steps); };
  job.is_alone = images.size() == 1;
  const auto turn_to = [&](std::size_t index) {
    job.image = images[index];
    reader.select(job.image);
    job.is_first = batch.is_first && index == 0;
    ++step;
  };
  std::vector<std::any> findings(images.size());
  if (operation.surveys()) {
    std::ignore = io::ImageWriter(job.output, contents());  // A bad output is refused before the wait.
    for (std::size_t index = 0; index < images.size(); ++index) {
      turn_to(index);
      findings[index] = operation.survey(job, results[index]);
    }
  }
  io::ImageWriter writer(job.output, contents());
  for (std::size_t index = 0; index < images.size(); ++index) {
    turn_to(index);
    job.findings = std::move(findings[index]);
    operation.run(job, results[index], [&](const ConstView& box) { writer.write(box); });
    job.show_progress(1);
    for (const std::string& note : reader.notes()) notes.insert(options.input + ": " + note);
    if (const std::string lost = io::tiff::meaning_lost_in(job.format, reader.header()); !lost.empty())
      notes.insert(options.input + ": " + lost);
  }
  const io::ImageHeader& first = results.front();
  if (io::loses_pose(job.format, first)) {
    notes.insert(options.output +
                 ": lacks the input's place and orientation in the patient, so 'compare' would go by "
                 "index; .nii, .nrrd, .mha and .tif keep them");
  }
  const bool is_copy = keeps_rest && first.changes.filtered.empty() && !first.changes.values;
  if (!options.images && reader.format() == io::Format::fits && !is_copy) note_likely_chips(job);
  writer.commit();
  return notes;
}

void run_on_file(const FileOptions& options, Operation& operation) {
  ProgressLine line;
  line.show(0);
  const Batch alone{.show_progress = [&line](double done) { line.show(done); }};
  for (const std::string& note : process_file(options, operation, alone)) print_note(note);
}

}  // namespace faltung::cli
