#include "files/passing.hpp"

#include "core/arithmetic.hpp"
#include "core/slabs.hpp"
#include "faltung/array.hpp"

namespace faltung::cli {

void pass_on(ElementType type, const Shape& shape, const ReadBox& read, const WriteBox& write,
             const std::function<void(double)>& show_progress) {
  const std::vector<Box> boxes = slabs(shape, power_of_two(18));
  for (double done = 0; const Box& box : boxes) {
    const Array slab(type, box.shape);
    read(box.start, slab);
    write(box.start, slab);
    if (show_progress) show_progress(++done / static_cast<double>(boxes.size()));
  }
}

}  // namespace faltung::cli
