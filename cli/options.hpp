#pragma once

/// Options that several subcommands share. Each stores into a variable that must outlive the parse.

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "commands.hpp"
#include "faltung/convolve.hpp"
#include "files/folder_run.hpp"

namespace faltung::cli {

/// In the order of `Boundary`.
inline const std::vector<std::string> boundary_names{"constant", "nearest", "reflect", "mirror", "wrap"};

inline constexpr const char* input_formats = "A TIFF, PNG, FITS, NIfTI, NRRD, MetaImage, .npy or raw file";

void add_input_or_folder(CLI::App& command, const std::string& name, FolderOptions& files);
void add_output_or_folder(CLI::App& command, FolderOptions& files);

/// An option with one value, which may start with a minus sign. Errors from `store` name the option.
void add_value_option(CLI::App& command, const std::string& name, const std::string& value_name,
                      const std::string& description, std::function<void(const std::string&)> store);

/// The position of `text` among the choices.
[[nodiscard]] std::size_t parse_choice(const std::string& text, const std::vector<std::string>& choices);

/// Such as "-1,2".
[[nodiscard]] std::vector<std::int64_t> parse_integers(const std::string& text);

[[nodiscard]] std::vector<int> parse_axes(const std::string& text);

[[nodiscard]] double parse_real(const std::string& text);

/// `choices` are in the order of the enumeration.
template <class Enum>
void add_choice_option(CLI::App& command, const std::string& name, const std::vector<std::string>& choices,
                       const std::string& description, Enum& value) {
  std::string all;
  for (const std::string& choice : choices) all += (all.empty() ? "" : "|") + choice;
  add_value_option(command, name, all, description, [choices, &value](const std::string& text) {
    value = static_cast<Enum>(parse_choice(text, choices));
  });
}

/// A parsed command in one line for a file's history: its second operand, without any folder, and the
/// options that bear on the values.
[[nodiscard]] std::string history_of(const CLI::App& command, const std::string& operand = {});

void add_axes_option(CLI::App& command, const std::string& description, std::vector<int>& axes);
void add_boundary_option(CLI::App& command, Boundary& boundary);
void add_device_option(CLI::App& command, std::string& device);
void add_dtype_option(CLI::App& command, std::optional<ElementType>& type);
/// --image, --compress and those for raw data.
void add_file_options(CLI::App& command, FileOptions& files);
void add_format_option(CLI::App& command, std::string& extension);
void add_image_option(CLI::App& command, std::optional<std::string>& images,
                      const std::string& by_default = "the first and its peers");
void add_memory_option(CLI::App& command, std::int64_t& bytes);
/// `methods` are the names from an operation's table.
void add_method_option(CLI::App& command, const std::vector<std::string>& methods,
                       const std::string& description, std::string& method);
void add_nodata_option(CLI::App& command, std::optional<double>& nodata);
void add_plan_option(CLI::App& command, Effort& effort);
void add_raw_options(CLI::App& command, std::optional<io::RawLayout>& layout);
void add_threads_option(CLI::App& command);

/// --method, --plan, --device and --threads.
template <class Options>
void add_planning_options(CLI::App& command, const std::vector<std::string>& methods,
                          const std::string& description, Options& options) {
  add_method_option(command, methods, description, options.method);
  add_plan_option(command, options.effort);
  add_device_option(command, options.device);
  add_threads_option(command);
}

}  // namespace faltung::cli
