#pragma once

/// What the targets for image files share.

#include "fuzz/target.hpp"

namespace faltung::fuzz {

/// Reads the file's header and, if they are few, its pixels. Any format that agrees to hold them must give
/// them back.
void read_and_rewrite(const Path& file);

/// Small images of several shapes and types, as our writer stores them under this name.
[[nodiscard]] Inputs written_images(const Path& file, bool compress = false);

/// Whether a text header may name a file outside its own folder, which a fuzzer has no business opening.
[[nodiscard]] bool may_name_another_folder(std::string_view header);

}  // namespace faltung::fuzz
