#include <fmt/core.h>

#include <algorithm>

#include "io/tiff/calibration.hpp"
#include "io/tiff/imagej.hpp"
#include "io/tiff/ome.hpp"

namespace faltung::io::tiff {
namespace {

constexpr std::string_view pyramid_annotation = "openmicroscopy.org/PyramidResolution";

void erase_referred(std::set<std::string>& ids, const Element& element) {
  if (element.name.ends_with("Ref")) ids.erase(element.get("ID"));
  for (const Element& child : element.children) erase_referred(ids, child);
}

/// The schema fixes the order of the root's children.
void insert_after_images(Element& root, std::vector<Element> elements) {
  const auto last = std::find_if(root.children.rbegin(), root.children.rend(),
                                 [](const Element& child) { return child.is("Image"); });
  root.children.insert(last.base(), std::move_iterator(elements.begin()), std::move_iterator(elements.end()));
}

}  // namespace

OmeDocument::OmeDocument(const Element* source)
    : root_(source != nullptr
                ? *source
                : Element{"OME", {{"xmlns", "http://www.openmicroscopy.org/Schemas/OME/2016-06"}}}) {
  for (const Element* group : root_.all("StructuredAnnotations")) {
    for (const Element& annotation : group->children)
      namespaces_[annotation.get("ID")] = annotation.get("Namespace");
  }
}

void OmeDocument::add(const ImageHeader& header, const TiffMetadata& written, std::int64_t first_page) {
  const TiffMetadata* const source = metadata_of(header);
  const bool is_known = source != nullptr && source->ome && source->ome_image < root_.children.size();
  if (is_known) added_.insert(source->ome_image);
  Element& image =
      is_known ? root_.children[source->ome_image] : new_images_.emplace_back(new_image(header, first_page));
  const Movement movement = movement_of(header);
  write_ome_image(image, header, first_page);
  release(image, movement);
  if (source != nullptr && source->dialect == Dialect::shaped) {
    annotate(image, "tifffile", source->properties);
  } else if (source != nullptr) {
    annotate(image, imagej_annotation, other_imagej_properties(source->properties, header));
  }
  if (const std::string record = record_of(header, written, &image); !record.empty())
    annotate(image, record_key, {{"calibration", record}});
}

Element OmeDocument::new_image(const ImageHeader& header, std::int64_t first_page) {
  Element image = root_.relative("Image");
  image.set("ID", fmt::format("Image:page{}", first_page));
  const TiffMetadata* const source = metadata_of(header);
  if (source == nullptr) return image;
  for (const std::string& text : source->tags.descriptions) {
    if (dialect_of(text) != Dialect::plain || text.empty() || !image.children.empty()) continue;
    image.children.push_back(image.relative("Description"));
    image.children.back().text = text;
  }
  return image;
}

/// Removes the references to what no longer holds, and to the annotations that `add` writes anew.
void OmeDocument::release(Element& image, const Movement& movement) {
  std::erase_if(image.children, [&](const Element& child) {
    const auto found = namespaces_.find(child.get("ID"));
    const std::string space = child.is("AnnotationRef") && found != namespaces_.end() ? found->second : "";
    const bool is_stale = space == record_key || space == imagej_annotation ||
                          (child.is("ROIRef") && !movement.keeps_grid) ||
                          (space == pyramid_annotation && !movement.keeps_samples);
    if (is_stale) released_.insert(child.get("ID"));
    return is_stale;
  });
}

void OmeDocument::annotate(Element& image, const std::string& space, const TiffMetadata::Properties& pairs) {
  if (pairs.empty()) return;
  std::string id = fmt::format("Annotation:{}:{}", space, new_annotations_.size());
  while (namespaces_.contains(id)) id += '0';
  namespaces_[id] = space;
  Element value = root_.relative("Value");
  for (const auto& [key, text] : pairs)
    value.children.push_back({root_.relative("M").name, {{"K", key}}, text});
  new_annotations_.push_back(
      {root_.relative("MapAnnotation").name, {{"ID", id}, {"Namespace", space}}, {}, {value}});
  image.children.push_back({root_.relative("AnnotationRef").name, {{"ID", id}}});
}

std::string OmeDocument::finish(bool keeps_others) {
  for (std::size_t place = root_.children.size(); place-- > 0;) {
    if (root_.children[place].is("Image") &&
        (keeps_others ? removed_.contains(place) : !added_.contains(place)))
      root_.children.erase(root_.children.begin() + static_cast<std::ptrdiff_t>(place));
  }
  insert_after_images(root_, std::move(new_images_));
  if (!new_annotations_.empty() && root_.find("StructuredAnnotations") == nullptr)
    insert_after_images(root_, {root_.relative("StructuredAnnotations")});
  erase_referred(released_, root_);
  const auto is_released = [&](const Element& element) {
    return element.has("ID") && released_.contains(element.get("ID"));
  };
  std::erase_if(root_.children, [&](const Element& child) { return child.is("ROI") && is_released(child); });
  if (Element* const group = root_.find("StructuredAnnotations")) {
    std::erase_if(group->children, is_released);
    std::ranges::move(new_annotations_, std::back_inserter(group->children));
  }
  return R"(<?xml version="1.0" encoding="UTF-8"?>)" + to_xml(root_);
}

}  // namespace faltung::io::tiff
