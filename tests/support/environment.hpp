#pragma once

#include <cstdlib>
#include <filesystem>
#include <optional>
#include <stdexcept>
#include <string>

namespace faltung::test {

/// Whether to take every case, where a sample is the default because all of them take minutes.
[[nodiscard]] inline bool is_thorough() { return std::getenv("FALTUNG_TEST_THOROUGH") != nullptr; }

/// Sets an environment variable, or unsets it for a null value, until the end of the scope.
class ScopedVariable {
 public:
  ScopedVariable(const char* name, const char* value) : name_(name) {
    if (const char* before = std::getenv(name)) before_ = before;
    set(value);
  }
  ScopedVariable(const ScopedVariable&) = delete;
  ScopedVariable& operator=(const ScopedVariable&) = delete;
  ~ScopedVariable() { set(before_ ? before_->c_str() : nullptr); }

 private:
  void set(const char* value) const { value == nullptr ? unsetenv(name_) : setenv(name_, value, 1); }

  const char* name_;
  std::optional<std::string> before_;
};

/// An empty folder that holds the compiled programs and the wisdom until the end of the scope.
class PrivateCache {
 public:
  ~PrivateCache() { std::filesystem::remove_all(folder); }

  const std::filesystem::path folder = make_folder();

 private:
  static std::filesystem::path make_folder() {
    std::string name = std::filesystem::temp_directory_path() / "faltung-cache-XXXXXX";
    if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot create " + name);
    return name;
  }

  ScopedVariable variable_{"FALTUNG_CACHE_DIR", folder.c_str()};
};

}  // namespace faltung::test
