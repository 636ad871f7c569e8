#pragma once

/// What a command does to each image, apart from the files and folders that the images come in.

#include <any>
#include <functional>
#include <optional>
#include <set>
#include <string>

#include "io/image_file.hpp"

namespace faltung::cli {

/// One image on its way to an output.
struct Job {
  io::ImageReader& reader;  ///< With the image selected.
  std::filesystem::path output;
  io::Format format;  ///< Of the output.
  /// Roughly how many images the command has, and how many of them are in memory at a time.
  std::int64_t image_count = 1;
  int concurrency = 1;
  std::set<std::string>& notes;  ///< For the user, once the output is whole.
  std::function<void(double done)> show_progress = {};
  std::size_t image = 0;   ///< Its number in the file.
  bool is_first = false;   ///< Of the command's images.
  bool is_alone = false;   ///< In its file, of those that were chosen.
  std::any findings = {};  ///< What the survey of this image returned.
};

/// Takes the next elements of a result, in C order.
using Write = std::function<void(const ConstView& box)>;

/// For a folder, several threads call one operation at once.
class Operation {
 public:
  virtual ~Operation() = default;

  /// The result's header. All of a file's are asked for before any image is run.
  [[nodiscard]] virtual io::ImageHeader describe(const Job& job) = 0;
  virtual void run(const Job& job, const io::ImageHeader& result, const Write& write) = 0;

  /// Whether a result's header tells of something that only a long look at the samples finds. If so, each of
  /// a file's images is surveyed, which completes its header, before any is run.
  [[nodiscard]] virtual bool surveys() const { return false; }
  [[nodiscard]] virtual std::any survey(const Job& /*job*/, io::ImageHeader& /*result*/) { return {}; }

  /// Whether the user has set a limit, which leaves room for one file at a time.
  [[nodiscard]] virtual bool limits_memory() const { return false; }
};

}  // namespace faltung::cli
