#pragma once

/// One subcommand a file. Each adds its options and a callback, which reports failure by throwing `Error`.

namespace CLI {  // NOLINT(readability-identifier-naming): CLI11's own name.
class App;
}

namespace faltung::cli {


}  // namespace faltung::cli
