"""Reads the names that the public headers declare. It relies on the layout that clang-format gives them."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]


def code_of(path: Path) -> str:
    return re.sub(r"//.*", "", path.read_text())


def headers(suffix: str) -> list[str]:
    return [code_of(path) for path in sorted((ROOT / "include/faltung").glob(f"*{suffix}"))]


def namespace_of(header: str) -> str:
    """Such as "opencl::", or nothing for the library's own."""
    inner = re.search(r"^namespace faltung::(\w+)", header, re.M)
    return f"{inner[1]}::" if inner else ""


def function_names(code: str, indent: str = "") -> set[str]:
    return set(re.findall(rf"^{indent}[\w\[][^=(\n]*?[ *&]([a-z_][a-z_0-9]*)\(", code, re.M))


def blocks(code: str, keyword: str) -> dict[str, str]:
    return dict(re.findall(rf"^{keyword} (\w+)[^{{;]*{{(.*?)^}}", code, re.M | re.S))


def field_names(body: str) -> set[str]:
    members = re.sub(r"^  [A-Z]\w+\(.*", "", body.split("private:")[0], flags=re.M).split(";")
    declarations = (member.split("=")[0].strip() for member in members if ") const" not in member)
    return {
        found[1] or found[2] for field in declarations if (found := re.search(r"\(\*(\w+)\)|(\w+)$", field))
    }


C_CODE = "\n".join(headers(".h"))
C_FUNCTIONS = function_names(C_CODE)
C_STRUCTS = {name: field_names(body) for name, body in blocks(C_CODE, "typedef struct").items()}
C_ENUMS = {
    name: re.findall(r"FALTUNG_\w+", body)
    for name, body in re.findall(r"typedef int (\w+);\s*enum {(.*?)}", C_CODE, re.S)
}

CPP_CODE = "\n".join(headers(".hpp"))
CPP_FUNCTIONS = {namespace_of(header) + name for header in headers(".hpp") for name in function_names(header)}
CPP_STRUCTS = {
    namespace_of(header) + name: field_names(body)
    for header in headers(".hpp")
    for name, body in blocks(header, "struct").items()
}
CPP_ENUMS = {
    namespace_of(header) + name: re.findall(r"\w+", body)
    for header in headers(".hpp")
    for name, body in re.findall(r"enum class (\w+) {(.*?)}", header, re.S)
}
CPP_METHODS = {
    name: function_names(body.split("private:")[0], indent="  ")
    for name, body in blocks(CPP_CODE, "class").items()
} | {
    name: methods
    for name, body in blocks(CPP_CODE, "struct").items()
    if (methods := set(re.findall(r" (\w+)\(.*\) const;", body)))
}
