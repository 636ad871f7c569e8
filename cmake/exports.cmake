# Writes the linker's version script, which keeps all but the public names out of the shared library.
# The C names have a common prefix. The C++ ones share a namespace with the private ones, so they are listed.
set(functions
    align_grids compare confusion_matrix convert convolve convolve_exact copy copy_to count_masks deconvolve devices
    fft label_components missing_back_ends multiply name_of num_threads pack_mask parse_element_type reoriented
    set_num_threads size_of synchronize version
    kernels::box kernels::disk kernels::gaussian kernels::separable kernels::widefield
    mersenne::certify mersenne::lucas_lehmer mersenne::prp mersenne::result_line mersenne::verify_proof
    opencl::allocate opencl::buffer_of opencl::default_queue opencl::keep_programs opencl::stream opencl::view)
set(classes Array ConstView ConvolutionPlan Counts DeconvolutionPlan ExactPlan FftPlan MultiplyPlan Plan kernels::Kernel)

# Mangled, "opencl::view" in our namespace is "7faltung6opencl4view".
function(mangle name result)
  string(REPLACE "::" ";" parts "faltung::${name}")
  set(mangled "")
  foreach(part IN LISTS parts)
    string(LENGTH ${part} length)
    string(APPEND mangled ${length}${part})
  endforeach()
  set(${result} ${mangled} PARENT_SCOPE)
endfunction()

# operator<<, and the type information and vtable that catching an Error needs.
set(patterns _ZN7faltunglsERSo* _ZT[ISV]N7faltung5ErrorE)
foreach(name IN LISTS functions)
  mangle(${name} mangled)
  list(APPEND patterns _ZN${mangled}[BE]*)
endforeach()
foreach(name IN LISTS classes)
  mangle(${name} mangled)
  # Constructors, destructors, assignment and methods, but not nested classes, whose names are capitalised.
  foreach(member IN ITEMS [CD][0-2] aS [1-9][a-z] [1-9][0-9][a-z])
    list(APPEND patterns _ZN${mangled}${member}* _ZNK${mangled}${member}*)
  endforeach()
endforeach()

list(JOIN patterns ";\n    " patterns)
# The C++ structs may grow with each minor version. Their symbols carry it, so that the loader stops a program that was
# built for another, which would corrupt memory.
file(CONFIGURE OUTPUT exports.map CONTENT [[
FALTUNG_C {
  global:
    faltung_*;
  local:
    *;
};
FALTUNG_CXX_${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR} {
  global:
    ${patterns};
};
]])
