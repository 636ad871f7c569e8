#include "options.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>

#include "faltung/device.hpp"
#include "io/naming.hpp"
#include "io/text.hpp"
#include "memory.hpp"
#include "printing.hpp"
#include "runtime/registry.hpp"

namespace faltung::cli {

void add_input_or_folder(CLI::App& command, const std::string& name, FolderOptions& files) {
  command.add_option(name, files.input, std::string(input_formats) + ", or a folder")
      ->required()
      ->type_name("");
}

void add_output_or_folder(CLI::App& command, FolderOptions& files) {
  command
      .add_option(
          "-o,--output", files.output,
          "The result: .tif, .png, .fits, .nii, .nii.gz, .nrrd, .nhdr, .mha, .mhd, .npy or .raw, or a folder")
      ->required()
      ->type_name("OUT");
}

void add_value_option(CLI::App& command, const std::string& name, const std::string& value_name,
                      const std::string& description, std::function<void(const std::string&)> store) {
  const auto callback = [name, store = std::move(store)](const CLI::results_t& values) {
    io::naming(name, [&] { store(values.back()); });
    return true;
  };
  command.add_option(name, CLI::callback_t(callback), description)->type_name(value_name);
}

std::size_t parse_choice(const std::string& text, const std::vector<std::string>& choices) {
  const auto found = std::ranges::find(choices, text);
  if (found == choices.end()) reject("'{}' is not one of {}", io::excerpt(text), fmt::join(choices, ", "));
  return found - choices.begin();
}

std::vector<std::int64_t> parse_integers(const std::string& text) {
  std::vector<std::int64_t> values;
  for (const std::string_view word : io::split(io::trimmed(text, " ()[]"), ",x")) {
    const auto value = io::parse_number<std::int64_t>(io::trimmed(word));
    if (!value) reject("expected whole numbers with commas between them, not '{}'", io::excerpt(text));
    values.push_back(*value);
  }
  return values;
}

std::vector<int> parse_axes(const std::string& text) {
  std::vector<int> axes;
  for (const std::int64_t axis : parse_integers(text)) {
    if (!std::in_range<int>(axis)) reject("no image has an axis {}", axis);
    axes.push_back(static_cast<int>(axis));
  }
  return axes;
}

double parse_real(const std::string& text) {
  const auto value = io::parse_number<double>(io::trimmed(text));
  if (!value) reject("expected a number such as -1.5 or 3e8, not '{}'", io::excerpt(text));
  return *value;
}

std::string history_of(const CLI::App& command, const std::string& operand) {
  constexpr auto left_out = std::to_array<std::string_view>(
      {"--output", "--image", "--format", "--compress", "--raw-shape", "--raw-dtype", "--method", "--plan",
       "--device", "--threads", "--memory", "--explain", "--preview"});
  std::string line = "faltung " + command.get_name();
  std::error_code ignored;
  const std::filesystem::path file(operand);
  if (!operand.empty())
    line += " " + (exists(file, ignored) ? file.filename().string() : io::excerpt(operand));
  for (const CLI::Option* option : command.get_options()) {
    const std::string name = option->get_name();
    if (option->count() == 0 || option->get_positional() || std::ranges::count(left_out, name) > 0) continue;
    line +=
        option->get_expected_min() == 0 ? " " + name : fmt::format(" {} {}", name, option->results().back());
  }
  return printable(line);
}

void add_axes_option(CLI::App& command, const std::string& description, std::vector<int>& axes) {
  add_value_option(command, "--axes", "A,B", description,
                   [&axes](const std::string& text) { axes = parse_axes(text); });
}

void add_boundary_option(CLI::App& command, Boundary& boundary) {
  add_choice_option(command, "--boundary", boundary_names,
                    "Left of abcd: the fill value, aaa, cba, dcb, or bcd", boundary);
}

void add_device_option(CLI::App& command, std::string& device) {
  add_value_option(command, "--device", "auto|" + device_patterns("|", "|"),
                   "Where to run; by default FALTUNG_DEVICE, or auto",
                   [&device](const std::string& text) { device = text; });
}

void add_dtype_option(CLI::App& command, std::optional<ElementType>& type) {
  add_value_option(command, "--dtype", "TYPE", "The result's type, such as uint16 or float32",
                   [&type](const std::string& text) { type = parse_element_type(text); });
}

void add_file_options(CLI::App& command, FileOptions& files) {
  add_image_option(command, files.images);
  command.add_flag("--compress", files.compress, "Compress a NRRD or MetaImage result");
  add_raw_options(command, files.raw);
}

void add_format_option(CLI::App& command, std::string& extension) {
  add_value_option(
      command, "--format", "EXT", "The extension of a folder's results; by default each file's own",
      [&extension](const std::string& text) {
        extension = text.starts_with('.') ? text : "." + text;
        if (text.find('/') != std::string::npos || !io::format_of_name("a" + extension))
          reject("expected an extension such as tif, nii.gz or npy, not '{}'", io::excerpt(text));
      });
}

void add_image_option(CLI::App& command, std::optional<std::string>& images, const std::string& by_default) {
  add_value_option(command, "--image", "N[,N]|NAME|all", "Which of a file's images; by default " + by_default,
                   [&images](const std::string& text) { images = text; });
}

void add_memory_option(CLI::App& command, std::int64_t& bytes) {
  add_value_option(command, "--memory", "256M", "Stream the file in tiles that need no more memory than this",
                   [&bytes](const std::string& text) { bytes = parse_size(text); });
}

void add_method_option(CLI::App& command, const std::vector<std::string>& methods,
                       const std::string& description, std::string& method) {
  add_value_option(command, "--method", fmt::format("{}", fmt::join(methods, "|")), description,
                   [&method](const std::string& text) { method = text; });
}

void add_nodata_option(CLI::App& command, std::optional<double>& nodata) {
  add_value_option(command, "--nodata", "V", "Samples equal to V are NaN, like those that the file marks",
                   [&nodata](const std::string& text) { nodata = parse_real(text); });
}

void add_plan_option(CLI::App& command, Effort& effort) {
  add_choice_option(command, "--plan", {"estimate", "measure"},
                    "Predict the fastest method, or time them and remember the winner", effort);
}

void add_raw_options(CLI::App& command, std::optional<io::RawLayout>& layout) {
  add_value_option(command, "--raw-shape", "A,B",
                   "The shape of an input without a header, slowest axis first",
                   [&layout](const std::string& text) {
                     (layout ? *layout : layout.emplace()).shape = parse_integers(text);
                   });
  add_value_option(command, "--raw-dtype", "TYPE", "Its type, such as uint16, or '>u2' for big-endian",
                   [&layout](const std::string& text) { (layout ? *layout : layout.emplace()).type = text; });
  CLI::Option* shape = command.get_option("--raw-shape");
  CLI::Option* type = command.get_option("--raw-dtype");
  shape->needs(type);
  type->needs(shape);
}

void add_threads_option(CLI::App& command) {
  add_value_option(command, "--threads", "N", "The most CPU threads to use; by default one for each core",
                   [](const std::string& text) {
                     const auto count = io::parse_number<int>(text);
                     if (!count || *count < 0) reject("expected a count, not '{}'", io::excerpt(text));
                     set_num_threads(*count);
                   });
}

}  // namespace faltung::cli
