#pragma once

#include <string>
#include <vector>

namespace faltung {

/// A library loaded at run time. It stays loaded, because drivers do not survive being unloaded.
class SharedLibrary {
 public:
  /// Loads the first of `names` that the system finds, or throws with the loader's reason for the first.
  explicit SharedLibrary(const std::vector<std::string>& names);

  template <class Function>
  void bind(Function*& function, const char* name) const {
    function = reinterpret_cast<Function*>(symbol(name));
  }

 private:
  [[nodiscard]] void* symbol(const char* name) const;

  void* handle_ = nullptr;
  std::string name_;
};

}  // namespace faltung
