"""Checks what auditwheel does not, in a wheel that scripts/wheel has built."""

import re
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path

MOST_BYTES = 25_000_000
SYSTEM_LIBRARY = re.compile(r"(lib(c|dl|gcc_s|m|pthread|rt)|ld-linux-x86-64)\.so\.\d")
GMP = re.compile(r"libgmp-\w+\.so\.10[.\d]*")
#: Messages of libtiff's codec for JBIG, whose library is under the GPL, and of GMP, which must stay apart.
FORBIDDEN_TEXT = (b"Multistrip images not supported", b"GNU MP: Cannot allocate memory")


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def faults_of_binary(path: Path, exports: list[str]) -> Iterator[str]:
    dynamic = output_of("readelf", "--dynamic", "--wide", path)
    needed = re.findall(r"Shared library: \[(.*)\]", dynamic)
    own = [name for name in needed if not SYSTEM_LIBRARY.fullmatch(name)]
    if len(own) != 1 or not GMP.fullmatch(own[0]):
        yield f"needs {own}; expected GMP alone"
    folders = ":".join(re.findall(r"path: \[(.*)\]", dynamic)).split(":")
    if "$ORIGIN/../nvidia/cu13/lib" not in folders or not all(f.startswith("$ORIGIN/") for f in folders):
        yield f"searches {folders}; expected NVIDIA's wheels, and nothing outside site-packages"
    # A name with a version is glibc's own variable, such as stdout, of which a program holds the copy.
    names = output_of("nm", "--dynamic", "--defined-only", "--just-symbols", path).split()
    if (names := [name for name in names if "@GLIBC" not in name]) != exports:
        yield f"exports {names[:10]}; expected {exports}"
    if weak := re.findall(r" w (\w+)$", output_of("nm", "--dynamic", path), re.MULTILINE):
        yield f"would take {weak} from any library that offers them"
    contents = path.read_bytes()
    yield from (f"holds the text {text!r}" for text in FORBIDDEN_TEXT if text in contents)


def faults_of_licences(folder: Path) -> Iterator[str]:
    table = (folder / "NOTICE.txt").read_text().split("\n\n")[1]
    listed = {row.split()[0] for row in table.splitlines()[1:]}
    carried = {path.parent.name for path in folder.glob("*/*")}
    if listed != carried:
        yield f"the notice and the licences differ in {sorted(listed ^ carried)}"


def faults_of(wheel: Path, folder: Path) -> Iterator[str]:
    if wheel.stat().st_size >= MOST_BYTES:
        yield f"it has {wheel.stat().st_size:,} bytes; expected under {MOST_BYTES:,}"
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(folder)
    bundled = [path.name for path in (folder / "faltung.libs").iterdir()]
    if len(bundled) != 1:
        yield f"it bundles {bundled}; expected GMP alone"
    (module,) = folder.glob("faltung/_native.*.so")
    for path, exports in ((module, ["PyInit__native"]), (folder / "faltung/faltung", [])):
        yield from (f"{path.name} {fault}" for fault in faults_of_binary(path, exports))
    (licences,) = folder.glob("*.dist-info/licenses/bundled")
    yield from faults_of_licences(licences)


def main() -> None:
    wheel = Path(sys.argv[1])
    with tempfile.TemporaryDirectory() as folder:
        if faults := list(faults_of(wheel, Path(folder))):
            sys.exit("\n".join(f"{wheel.name}: {fault}" for fault in faults))


if __name__ == "__main__":
    main()
