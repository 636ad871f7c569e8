#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "io/image_header.hpp"
#include "io/kernel/kernel.hpp"

namespace faltung::cli {

/// The image or table that holds a command's kernel or PSF. Several threads may use it at once.
class KernelFile {
 public:
  /// Judges an image's size by its header, since reading it could take gigabytes.
  explicit KernelFile(std::string name);

  /// Nothing for a table.
  [[nodiscard]] const std::optional<io::ImageHeader>& header() const { return header_; }

  /// A pipe can be read only once, so not before the image's axes are known.
  [[nodiscard]] bool can_be_read_ahead() const;

  /// As a kernel that may span so many axes.
  [[nodiscard]] io::Kernel kernel(std::size_t rank) const;

 private:
  std::string name_;
  std::optional<io::ImageHeader> header_;
  mutable std::mutex turn_;
  mutable std::map<std::size_t, io::Kernel> kernels_;  ///< By rank.
};

}  // namespace faltung::cli
