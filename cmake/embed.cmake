# Writes OUTPUT, a C++ source that holds the text of FILES, which are named relative to ROOT.
set(entries "")
foreach(name IN LISTS FILES)
  file(READ ${ROOT}/${name} text)
  string(APPEND entries "      {\"${name}\", R\"embedded(${text})embedded\"},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"core/embedded_files.hpp\"

const faltung::EmbeddedFiles& faltung::embedded_files() {
  static const EmbeddedFiles files{
${entries}  };
  return files;
}
")
