#include "runtime/cuda/toolkit.hpp"

#include <fmt/core.h>
#include <link.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <set>

namespace faltung::cuda {
namespace {

using Path = std::filesystem::path;
using Paths = std::vector<Path>;

Path folder_of_program() {
  std::error_code ignored;
  return std::filesystem::read_symlink("/proc/self/exe", ignored).parent_path();
}

std::set<Path> folders_of_loaded_code() {
  std::set<Path> folders{folder_of_program()};
  dl_iterate_phdr(
      [](dl_phdr_info* library, std::size_t, void* found) {
        static_cast<std::set<Path>*>(found)->insert(Path(library->dlpi_name).parent_path());
        return 0;
      },
      &folders);
  std::erase_if(folders, [](const Path& folder) { return !folder.is_absolute(); });
  return folders;
}

/// The folders of NVIDIA's wheels for CUDA 13 and 12, which PyTorch and CuPy install, and PyTorch's own.
void add_packages(Paths& folders, const Path& site) {
  for (const char* package : {"nvidia/cu13", "nvidia/cuda_nvrtc", "nvidia/cufft", "torch"})
    folders.push_back(site / package / "lib");
}

/// Of a toolkit, of conda or of a Python environment.
void add_prefix(Paths& folders, const Path& prefix) {
  folders.insert(folders.end(), {prefix / "lib64", prefix / "lib"});
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(prefix / "lib", ignored)) {
    if (entry.path().filename().string().starts_with("python3"))
      add_packages(folders, entry.path() / "site-packages");
  }
}

void add_prefix_in(Paths& folders, const char* variable) {
  const char* value = std::getenv(variable);
  if (value != nullptr && *value != '\0') add_prefix(folders, value);
}

/// What the user names comes first, then what is near the program, and last the system's toolkit.
Paths toolkit_folders() {
  Paths folders;
  add_prefix_in(folders, "CUDA_HOME");
  add_prefix_in(folders, "CUDA_PATH");  // CuPy's name for it.
  for (const Path& folder : folders_of_loaded_code()) {
    folders.push_back(folder);
    for (Path above = folder; above.has_relative_path(); above = above.parent_path()) {
      if (above.filename() == "site-packages" || above.filename() == "dist-packages")
        add_packages(folders, above);
    }
  }
  if (const Path own = folder_of_program(); own.is_absolute()) add_prefix(folders, own.parent_path());
  add_prefix_in(folders, "CONDA_PREFIX");
  add_prefix(folders, "/usr/local/cuda");
  return folders;
}

}  // namespace

std::vector<std::string> toolkit_paths(const std::string& name) {
  std::vector<std::string> paths{name};
  for (const Path& folder : toolkit_folders()) {
    const std::string path = folder / name;
    std::error_code ignored;
    if (std::ranges::count(paths, path) == 0 && std::filesystem::exists(path, ignored)) paths.push_back(path);
  }
  return paths;
}

std::vector<int> usable_toolkits(int driver_version, int oldest_capability) {
  if (driver_version < 13000) return {12};
  // Toolkit 13 starts at sm_75, although its driver still runs older cards.
  if (oldest_capability < 75) return {12, 13};
  return {13, 12};
}

std::string how_to_install(int toolkit) {
  return fmt::format("run pip install 'faltung[{}]', or install the CUDA {} toolkit and set CUDA_HOME to it",
                     toolkit == 12 ? "cuda12" : "cuda", toolkit);
}

}  // namespace faltung::cuda
