#include "files/folder_run.hpp"

#include <algorithm>
#include <atomic>
#include <future>
#include <map>
#include <mutex>

#include "core/fail.hpp"
#include "core/thread_start.hpp"
#include "faltung/device.hpp"
#include "files/listing.hpp"
#include "printing.hpp"
#include "progress.hpp"

namespace faltung::cli {
namespace {

using Path = std::filesystem::path;

/// Decoding and compressing take longer than most operations, and one thread does each.
constexpr int most_workers = 8;

struct Task {
  Path input;
  Path output;
};

bool lies_within(const Path& path, const Path& folder) {
  return std::ranges::mismatch(folder, path).in1 == folder.end();
}

/// A file that is only ever read, such as a.hdr or a.fits.gz, gets the usual extension of its format.
Path output_name(const Path& input, const std::string& extension) {
  if (!extension.empty()) return bare_name(input) += extension;
  if (io::format_of_name(input)) return input;
  return io::format_of_name(input.stem()) ? Path(input).replace_extension() : bare_name(input) += ".nii";
}

void refuse_collisions(const std::vector<Task>& tasks, const std::string& operand) {
  std::map<Path, Path> inputs;
  std::map<Path, Path> outputs;
  for (const Task& task : tasks) inputs.emplace(true_path(task.input), task.input);
  if (!operand.empty()) inputs.emplace(true_path(operand), operand);
  for (const Task& task : tasks) {
    const auto [first, is_new] = outputs.emplace(true_path(task.output), task.input);
    if (!is_new) {
      reject("{} and {} would both become {}; move one away", first->second.string(), task.input.string(),
             task.output.string());
    }
    if (inputs.contains(first->first) && first->first != true_path(task.input)) {
      reject("the result of {} would replace the input {}; choose another folder", task.input.string(),
             inputs.at(first->first).string());
    }
  }
}

std::vector<Task> tasks_for(const FolderOptions& options, const std::string& operand,
                            std::vector<std::string>& skipped) {
  const Path from = true_path(options.input);
  const Path to = true_path(options.output);
  Listing listing = list_folder(options.input, options.raw.has_value());
  skipped = std::move(listing.skipped);
  std::vector<Task> tasks;
  for (const Path& image : listing.images) {
    const Path relative = image.lexically_relative(options.input);
    const bool is_earlier_result = to != from && lies_within(to, from) && lies_within(from / relative, to);
    std::error_code absent;
    if (!is_earlier_result && !equivalent(image, operand, absent))
      tasks.push_back({image, options.output / output_name(relative, options.extension)});
  }
  if (tasks.empty()) reject("{}: holds no {}", options.input, options.raw ? ".raw or .bin files" : "images");
  refuse_collisions(tasks, operand);
  return tasks;
}

void create_folder(const Path& folder) {
  std::error_code error;
  create_directories(folder, error);
  if (error) fail(ErrorKind::io, "{}: cannot create the folder: {}", folder.string(), error.message());
}

/// Each worker takes whole files. They compute in turn, so one reads or writes while another computes.
class FolderRun {
 public:
  FolderRun(const FolderOptions& options, Operation& operation, std::vector<Task> tasks)
      : options_(options), operation_(operation), tasks_(std::move(tasks)), shares_(tasks_.size()) {
    const bool is_serial = num_threads() == 1 || operation.limits_memory();
    workers_ =
        is_serial
            ? 1
            : static_cast<int>(std::min<std::int64_t>({num_threads() + 1, most_workers, std::ssize(tasks_)}));
  }

  void run() {
    line_.show(0);
    {
      std::vector<std::future<void>> others(workers_ - 1);
      for (std::future<void>& other : others) other = on_new_thread([this] { work(); });
      work();
    }
    line_.erase();
    if (failures_ > 0) fail(worst_, "{}: {} of {} files failed", options_.input, failures_, tasks_.size());
  }

 private:
  void work() {
    for (std::size_t index = next_++; index < tasks_.size(); index = next_++) {
      try {
        process(index);
      } catch (const Error& error) {
        report(index, error.kind(), error.what());
      } catch (const std::bad_alloc&) {
        report(index, ErrorKind::out_of_memory, "out of host memory");
      } catch (const std::exception& error) {
        report(index, ErrorKind::io, error.what());
      }
      advance(index, 1);
    }
  }

  void process(std::size_t index) {
    FileOptions file = options_;
    file.input = tasks_[index].input;
    file.output = tasks_[index].output;
    create_folder(tasks_[index].output.parent_path());
    const auto notes =
        process_file(file, operation_,
                     {std::ssize(tasks_), workers_, [&](double done) { advance(index, done); }, index == 0});
    const std::lock_guard lock(turn_);
    if (!notes.empty()) line_.erase();
    for (const std::string& note : notes) print_note(note);
  }

  void advance(std::size_t index, double share) {
    const std::lock_guard lock(turn_);
    done_ += share - std::exchange(shares_[index], share);
    if (done_ > 0) line_.show(done_ / static_cast<double>(tasks_.size()));
  }

  void report(std::size_t index, ErrorKind kind, const std::string& message) {
    const std::string& input = tasks_[index].input.native();
    const std::lock_guard lock(turn_);
    line_.erase();
    print_error(message.starts_with(input) ? message : input + ": " + message);
    ++failures_;
    if (kind == ErrorKind::out_of_memory || kind == ErrorKind::io || kind == ErrorKind::device) worst_ = kind;
  }

  const FolderOptions& options_;
  Operation& operation_;
  std::vector<Task> tasks_;
  int workers_;
  std::atomic<std::size_t> next_ = 0;
  std::mutex turn_;  ///< Guards what follows.
  ProgressLine line_;
  std::vector<double> shares_;
  double done_ = 0;
  int failures_ = 0;
  ErrorKind worst_ = ErrorKind::invalid_argument;
};

}  // namespace

Path true_path(const Path& path) {
  std::error_code error;
  const Path resolved = weakly_canonical(absolute(path), error);
  return error ? absolute(path) : resolved.has_filename() ? resolved : resolved.parent_path();
}

void run_on_file_or_folder(const FolderOptions& options, Operation& operation, const std::string& operand) {
  std::error_code ignored;
  if (!std::filesystem::is_directory(options.input, ignored)) {
    if (!options.extension.empty())
      reject("--format: is for a folder; a file's format is that of its extension");
    return run_on_file(options, operation);
  }
  const Path output = options.output;
  if (!is_directory(output, ignored) &&
      (output.empty() || exists(output, ignored) || io::format_of_name(output)))
    reject(
        "{}: is a folder, so the output must be one too, and {} is not; --format names the results' format",
        options.input, options.output);
  std::vector<std::string> skipped;
  std::vector<Task> tasks = tasks_for(options, operand, skipped);
  create_folder(output);
  if (!skipped.empty()) print_note("skipped, as no images: " + some_of(skipped));
  FolderRun(options, operation, std::move(tasks)).run();
}

}  // namespace faltung::cli
