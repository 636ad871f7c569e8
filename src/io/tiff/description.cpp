#include "io/tiff/description.hpp"

#include <algorithm>

namespace faltung::io::tiff {

std::vector<Page> main_pages(const std::vector<Page>& pages) {
  const auto found = std::ranges::find(pages, false, &Page::is_preview);
  const Page& first = found == pages.end() ? pages.front() : *found;
  std::vector<Page> alike;
  std::ranges::copy_if(pages, std::back_inserter(alike), [&](const Page& page) {
    return page.shape == first.shape && page.is_preview == first.is_preview;
  });
  return alike;
}

Stack stack_of(const Shape& extents, std::string_view names, std::vector<Page> pages) {
  Stack stack{{}, {}, std::move(pages)};
  for (std::size_t axis = 0; axis < extents.size(); ++axis) {
    if (extents[axis] == 1) continue;
    stack.shape.push_back(extents[axis]);
    stack.axes += names[axis];
  }
  const PageShape& page = stack.pages.front().shape;
  std::ranges::copy(page.shape(), std::back_inserter(stack.shape));
  stack.axes += page.axes();
  return stack;
}

}  // namespace faltung::io::tiff
