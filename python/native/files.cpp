// Image files. The package puts these pieces together as `read` and `write`.

#include <nanobind/stl/array.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <algorithm>

#include "bindings.hpp"
#include "call.hpp"
#include "core/slabs.hpp"
#include "io/converted_header.hpp"
#include "io/gaps.hpp"
#include "io/medical/grid.hpp"
#include "io/medical/slicer_segments.hpp"
#include "io/selection.hpp"
#include "io/stack.hpp"
#include "io/tiff/appearance.hpp"
#include "io/units.hpp"
#include "runtime/cpu/interruption.hpp"
#include "view.hpp"

namespace faltung::python {
namespace {

using io::ImageHeader;
using io::ImageReader;
using Path = std::filesystem::path;

/// A file's text need not be UTF-8. As in a path, other bytes pass through Python and back unchanged.
nb::object to_python(std::string_view text) {
  return nb::bytes(text.data(), text.size()).attr("decode")("utf-8", "surrogateescape");
}

std::string from_python(const nb::str& text) {
  const auto bytes = nb::cast<nb::bytes>(text.attr("encode")("utf-8", "surrogateescape"));
  return {bytes.c_str(), bytes.size()};
}

template <class Owner>
void bind_text(nb::class_<Owner>& owner, const char* name, std::string Owner::*field) {
  owner.def_prop_rw(
      name, [field](const Owner& self) { return to_python(self.*field); },
      [field](Owner& self, const nb::str& text) { self.*field = from_python(text); });
}

/// As the package's `Grid`, after the image's axes that it is for.
nb::tuple grid_of(const ImageHeader& header) {
  const io::Grid grid = io::grid_of(header);
  Shape shape;
  std::vector<double> spacing;
  std::vector<io::WorldVector> directions;
  for (std::size_t axis = grid.rank(); axis-- > 0;) {
    shape.push_back(grid.extents.at(axis));
    if (grid.placement != io::Placement::nothing) spacing.push_back(grid.spacing.at(axis));
    if (grid.placement == io::Placement::position) directions.push_back(grid.directions.at(axis));
  }
  return nb::make_tuple(std::vector(grid.image_axes.rbegin(), grid.image_axes.rend()), shape, spacing,
                        directions, grid.origin);
}

nb::list segments_of(const ImageHeader& header, std::int64_t layers) {
  nb::list rows;
  if (!io::is_segmentation(header)) return rows;
  for (const io::Segment& segment : io::segments_of(header, layers))
    rows.append(nb::make_tuple(to_python(segment.name), segment.layer, segment.value.value_or(1)));
  return rows;
}

/// Nothing says how the values came about, so whatever a filter would make false is taken for false.
void note_unknown_filter(ImageHeader& header, const std::string& history) {
  for (const int axis : header.spatial_axes()) {
    if (header.shape[axis] > 1) header.changes.filtered.push_back(axis);
  }
  header.changes.history = history;
}

void bind_headers(nb::module_& module) {
  nb::enum_<io::Alpha>(module, "Alpha")
      .value("none", io::Alpha::none)
      .value("straight", io::Alpha::straight)
      .value("premultiplied", io::Alpha::premultiplied);

  nb::class_<io::AxisScale> scale(module, "AxisScale");
  scale.def(
      "__init__",
      [](io::AxisScale* self, double step, const nb::str& unit, std::optional<double> start) {
        new (self) io::AxisScale{step, io::canonical_unit(from_python(unit)), start};
      },
      nb::arg(), nb::arg(), nb::arg().none());
  scale.def_ro("step", &io::AxisScale::step).def_ro("start", &io::AxisScale::start);
  bind_text(scale, "unit", &io::AxisScale::unit);

  nb::class_<io::Pose>(module, "Pose")
      .def(nb::init<io::WorldVector, std::vector<io::WorldVector>, io::WorldVector>())
      .def_ro("origin", &io::Pose::origin)
      .def_ro("directions", &io::Pose::directions)
      .def_ro("across", &io::Pose::across);

  nb::class_<ImageHeader> header(module, "Header");
  header.def(nb::init<>())
      .def_rw("shape", &ImageHeader::shape)
      .def_prop_rw(
          "dtype", [](const ImageHeader& self) { return name_of(self.type); },
          [](ImageHeader& self, std::string_view name) { self.type = parse_element_type(name); })
      .def_rw("axes", &ImageHeader::axes)
      .def_rw("scales", &ImageHeader::scales, nb::rv_policy::copy)
      .def_prop_rw(
          "pose", [](const ImageHeader& self) { return self.pose; },
          [](ImageHeader& self, const io::Pose& pose) { self.pose = pose; })
      .def_rw("nodata", &ImageHeader::nodata)
      .def_rw("alpha", &ImageHeader::alpha)
      .def_rw("is_vector", &ImageHeader::is_vector)
      .def_rw("vector_frame", &ImageHeader::vector_frame)
      .def_rw("is_print_size", &ImageHeader::is_print_size)
      .def_rw("compress", &ImageHeader::compress)
      .def_ro("value_step", &ImageHeader::value_step)
      .def("spatial_axes", &ImageHeader::spatial_axes)
      .def("grid", grid_of)
      .def("segments", segments_of)
      .def("on_shifted_grid", io::on_shifted_grid)
      .def("note_new_values", io::note_new_values)
      .def("note_unknown_filter", note_unknown_filter)
      .def("drop_unit_of_values", io::drop_unit_of_values)
      .def("loses_pose", [](const ImageHeader& self, io::Format format) { return loses_pose(format, self); })
      .def("meaning_lost_in", [](const ImageHeader& self, io::Format format) {
        return io::tiff::meaning_lost_in(format, self);
      });
  bind_text(header, "name", &ImageHeader::name);
  bind_text(header, "value_unit", &ImageHeader::value_unit);

  module.def("unit_factor", [](const nb::str& from, const nb::str& to) {
    return io::unit_factor(from_python(from), from_python(to));
  });
  module.def("stacked", [](const std::vector<ImageHeader>& images) { return io::stacked(images); });
}

void open_reader(ImageReader* self, const Path& path, bool as_labels) {
  call_library(
      [&] { new (self) ImageReader(path, {}, as_labels ? io::Palette::indices : io::Palette::colours); });
}

void read_values(ImageReader& reader, const HeldView& out, bool as_stored) {
  const Shape corner(out.view.rank(), 0);
  call_library([&] { as_stored ? reader.read_stored(corner, out.view) : reader.read(corner, out.view); });
}

nb::list notes_of(const ImageReader& reader) {
  nb::list notes;
  for (const std::string& note : reader.notes()) notes.append(to_python(note));
  return notes;
}

void bind_reader(nb::module_& module) {
  nb::class_<ImageReader>(module, "Reader")
      .def("__init__", open_reader)
      .def_prop_ro("format", &ImageReader::format)
      .def("default_images", [](ImageReader& self) { return chosen_images(self, {}); })
      .def("chosen_images",
           [](ImageReader& self, const nb::str& choice) { return chosen_images(self, from_python(choice)); })
      .def("list_images",
           [](ImageReader& self, const std::vector<std::size_t>& images) {
             return to_python(list_images(self, images));
           })
      .def("select", &ImageReader::select)
      .def("header", &ImageReader::header, nb::rv_policy::copy)
      .def("stored_header", &ImageReader::stored_header, nb::rv_policy::copy)
      .def("notes", notes_of)
      .def("read", read_values);
}

void write_images(const Path& path, const std::vector<ImageHeader>& headers,
                  const std::vector<HeldView>& images, const std::optional<Path>& source,
                  const std::vector<std::size_t>& replaced) {
  constexpr std::int64_t slab_elements = 1 << 22;
  call_library([&] {
    io::ImageWriter writer(path, io::Contents{headers, source.value_or(Path{}), replaced});
    for (const HeldView& image : images) {
      if (image.view.size() == 0) continue;
      for (const Box& box : slabs(image.view.shape(), slab_elements)) {
        Interruption::poll();
        writer.write(part_of(image.view, box));
      }
    }
    writer.commit();
  });
}

/// Both views are dense, and `gaps` holds bool.
void find_gaps(const HeldView& values, double nodata, const HeldView& gaps) {
  call_library([&] {
    std::ranges::copy(io::find_gaps(values.view, nodata), reinterpret_cast<std::uint8_t*>(gaps.view.data()));
  });
}

}  // namespace

void bind_files(nb::module_& module) {
  nb::enum_<io::Format>(module, "Format")
      .value("npy", io::Format::npy)
      .value("raw", io::Format::raw)
      .value("tiff", io::Format::tiff)
      .value("png", io::Format::png)
      .value("fits", io::Format::fits)
      .value("nifti", io::Format::nifti)
      .value("nrrd", io::Format::nrrd)
      .value("metaimage", io::Format::metaimage);
  bind_headers(module);
  bind_reader(module);
  module.def("format_of_output", io::format_of_output);
  module.def("holds_several_images", io::holds_several_images);
  module.def("holds_nodata", [](io::Format format, std::string_view type) {
    return holds_nodata(format, parse_element_type(type));
  });
  module.def("has_microscope_tags", io::tiff::has_microscope_tags);
  module.def("find_gaps", find_gaps);
  module.def("write_images", write_images, nb::arg(), nb::arg(), nb::arg(), nb::arg().none(), nb::arg());
}

}  // namespace faltung::python
