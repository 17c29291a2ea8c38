"""What the installed files promise to programs that are built against them."""

import re
import subprocess
from pathlib import Path

import fortran_declarations
import pytest

ROOT = Path(__file__).resolve().parents[2]
LIBRARIES = {"topomgr": "core", "topomgr-c": "core", "topomgr-charm": "core", "topomgr-mpi": "mpi"}
SHORT_FORMS = {
    r"\[abi:\w+\]|__cxx11::|, 18446744073709551615ul": "",
    r"basic_(string(_view)?)<char, std::char_traits<char>(, std::allocator<char>)? >": r"\1",
    r"(std::vector<(.+?)), std::allocator<\2 ?> >": r"\1>",
    r" >": ">",
    # MPI's handles are of other types in each MPI. The headers' record has the parameters.
    r"^(topomgr::mpi::\w+).*": r"\1",
}


def symbols(prefix, library):
    """The kind of each symbol that a library exports, by its demangled name."""
    command = ["nm", "--dynamic", "--demangle", "--defined-only", prefix / f"lib/lib{library}.so"]
    rows = subprocess.check_output(command, text=True).splitlines()
    return {name: kind for _, kind, name in (row.split(" ", 2) for row in rows)}


def shortened(symbol):
    for pattern, replacement in SHORT_FORMS.items():
        symbol = re.sub(pattern, replacement, symbol)
    return symbol


def part_of(name):
    """Which optional part of the build brings a file or a target."""
    if re.search(r"\bmpi\b|reorder|calibrate", name):
        return "mpi"
    return "fortran" if re.search(r"topomgr(-|::)fortran|\.mod$", name) else "core"


@pytest.fixture(scope="module")
def declarations(prefix, cache):
    pytest.importorskip("clang.cindex")
    import c_declarations

    folders = [cache.get(f"MPI_CXX_{name}", "") for name in ("COMPILER_INCLUDE_DIRS", "HEADER_DIR")]
    flags = [f"-isystem{folder}" for folder in ";".join(folders).split(";") if folder]
    return c_declarations.read(
        prefix / "include", ["-DOMPI_SKIP_MPICXX", "-DMPICH_SKIP_MPICXX", *flags]
    )


@pytest.mark.parametrize("part", ["core", "mpi", "fortran"])
def test_files_and_cmake_targets(promise, needs, prefix, part):
    needs(part)
    paths = [str(path.relative_to(prefix)) for path in prefix.rglob("*") if not path.is_dir()]
    unpromised = r"share/doc/|libexec/|lib/cmake/topomgr/topomgr-targets|.*\.so\.\d+\."
    names = [path for path in paths if not re.match(unpromised, path)]
    targets = (prefix / "lib/cmake/topomgr/topomgr-targets.cmake").read_text()
    names += re.findall(r"^add_\w+\((\S+)", targets, re.MULTILINE)
    promise(f"files-{part}", [name for name in names if part_of(name) == part])


@pytest.mark.parametrize("part", ["core", "mpi"])
def test_headers(promise, needs, declarations, part):
    needs(part)
    is_mpi = part == "mpi"
    lines = [line for line in declarations.lines if line.startswith("topomgr/mpi/") == is_mpi]
    promise(f"headers-{part}", lines)


@pytest.mark.parametrize("library", [*LIBRARIES, "topomgr-omp"])
def test_symbols(promise, needs, prefix, library):
    needs(LIBRARIES.get(library, "core"))
    # Which weak symbols there are depends on the compiler, and every program has its own.
    strong = [name for name, kind in symbols(prefix, library).items() if kind in "TDBR"]
    public = [
        name for name in strong if not name.startswith(("topomgr_private_", "typeinfo", "vt"))
    ]
    promise(f"symbols-{library}", map(shortened, public))


def test_symbols_of_the_preload_library(promise, needs, prefix):
    needs("mpi")
    names = symbols(prefix, "topomgr-reorder")
    assert [name for name in names if not re.fullmatch(r"P?MPI_\w+", name)] == []
    from_mpi_4 = r"_c$|Isendrecv|Psend|Session"
    calls = {name.removeprefix("P") for name in names if not re.search(from_mpi_4, name)}
    promise("symbols-topomgr-reorder", calls)


def test_symbols_of_the_fortran_library(promise, needs, prefix):
    needs("fortran")
    names = symbols(prefix, "topomgr-fortran")
    assert [name for name in names if "topomgr" not in name] == []
    if not any("_MOD_" in name for name in names):
        pytest.skip("the record is in gfortran's terms")
    promise("symbols-topomgr-fortran", [name for name in names if "_MOD___" not in name])


def test_libraries_export_what_the_headers_make_public_and_no_more(prefix, parts, declarations):
    built = [library for library, part in LIBRARIES.items() if part in parts]
    exported = {name for library in built for name in symbols(prefix, library)}
    mangled = "\n".join(declarations.functions)
    declared = set(subprocess.check_output("c++filt", input=mangled, text=True).splitlines())
    assert sorted(declared - exported) == []

    modules = "".join(path.read_text() for path in prefix.glob("include/topomgr/fortran/*.f90"))
    for_fortran = set(re.findall(r'name="(\w+)"', modules))
    rest = {
        re.sub(r"^(typeinfo|typeinfo name|vtable) for ", "", name) for name in exported - declared
    }
    stray = rest - declarations.others - for_fortran
    assert sorted(name for name in stray if not name.startswith("topomgr_private_")) == []


def test_fortran_modules(promise, prefix):
    sources = [path.read_text() for path in prefix.glob("include/topomgr/fortran/*.f90")]
    promise("fortran", [line for source in sources for line in fortran_declarations.read(source)])


def test_python_package(promise, python):
    promise("python", python(Path(__file__).with_name("python_names.py")))


def test_build_options(promise):
    text = (ROOT / "CMakeLists.txt").read_text()
    promise("build-options", re.findall(r"\boption\((\w+)", text))
