"""The Debian package and the tarball, unpacked somewhere else, as their users see them."""

import os
import re
import subprocess
import sys
from pathlib import Path

import main_job
import pytest

ROOT = Path(__file__).resolve().parents[2]
USER = ROOT / "tests/install/user"
MAP = ("map", "--stencil", "16x8x8", "--format", "rankfile", "--threads", "1")


def run(*words, cwd=None, **variables):
    done = subprocess.run(
        words, cwd=cwd, env=os.environ | variables, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def pack(build_dir, cache, tmp_path_factory):
    def with_generator(generator, pattern):
        folder = tmp_path_factory.mktemp(generator)
        run("cpack", "--config", build_dir / "CPackConfig.cmake", "-G", generator, "-B", folder)
        (package,) = folder.glob(pattern)
        return package

    return with_generator


@pytest.fixture(scope="module")
def from_tarball(pack):
    tarball = pack("TGZ", "topomgr-*.tar.gz")
    run("tar", "-xf", tarball, cwd=tarball.parent)
    return Path(str(tarball).removesuffix(".tar.gz")).rename(tarball.parent / "moved")


@pytest.fixture(scope="module")
def deb(pack):
    if not Path("/etc/debian_version").exists():
        pytest.skip("this is not Debian")
    return pack("DEB", "topomgr_*.deb")


@pytest.fixture(scope="module")
def from_deb(deb):
    run("dpkg-deb", "--raw-extract", deb, deb.parent / "root")
    return deb.parent / "root/usr"


@pytest.fixture(params=["from_tarball", "from_deb"])
def prefix(request):
    return request.getfixturevalue(request.param)


def library(prefix, name):
    path = prefix / f"lib/libtopomgr-{name}.so"
    return path if path.exists() else pytest.skip(f"built without {path.name}")


def check_program(source, program, testbed):
    """Runs what was built from one of the user's sources."""
    if source == "score_job.cpp":
        assert int(main_job.run(program)) == main_job.hop_bytes(main_job.LAUNCHER_ORDER)
    elif source == "reorder_ring.c":
        check_ring(testbed, program)
    else:
        main_job.judge(main_job.run(program))


def check_ring(testbed, *command):
    """Ranks dealt to two hosts in turn leave their host at every step of a ring; at best, twice."""
    hosts = ("--host", "nid00009:2,nid00700:2", "--map-by", "node", "--bind-to", "none")
    machine = ("env", "TOPOMGR_MACHINE=gemini:11x6x8")
    printed = run(testbed / "fake-hosts-mpirun", *hosts, "-np", "4", *machine, *command)
    ring = [line.split()[1] for line in sorted(printed.splitlines())]
    assert len(ring) == 4 and sum(ring[i - 1] != ring[i] for i in range(4)) == 2, printed


def test_the_judge_refuses_bad_placements():
    for slots in (main_job.LAUNCHER_ORDER, 0 * main_job.LAUNCHER_ORDER):
        with pytest.raises(AssertionError):
            main_job.judge(" ".join(map(str, slots)))


def test_the_command_maps_the_job_with_the_library_beside_it(prefix):
    main_job.judge(main_job.run(prefix / "bin/topomgr", *MAP))
    assert f"=> {prefix}/" in run("ldd", prefix / "bin/topomgr")


def test_no_file_names_the_build_tree_or_the_checkout(prefix, cache):
    for path in filter(Path.is_file, prefix.rglob("*")):
        content = path.read_bytes()
        # A Fortran compiler quotes the source file's path in its run-time messages.
        trees = ["BINARY"] if "libtopomgr-fortran" in path.name else ["BINARY", "SOURCE"]
        named = [tree for tree in trees if f"{cache[f'topomgr_{tree}_DIR']}/".encode() in content]
        assert not named, path


def test_libraries_are_stripped_and_have_versioned_names(prefix):
    links = list(prefix.glob("lib/*.so"))
    assert prefix / "lib/libtopomgr.so" in links
    for link in links:
        described = run("readelf", "--dynamic", "--sections", link)
        (soname,) = re.findall(r"soname: \[(.*)\]", described)
        assert re.fullmatch(rf"{link.name}\.\d+", soname) and link.with_name(soname).samefile(link)
        assert ".symtab" not in described


def test_the_debian_package_declares_what_it_needs(deb, from_deb):
    depends = run("dpkg-deb", "--field", deb, "Depends")
    assert all(name in depends for name in ("libc6", "libhwloc", "libfmt", "libstdc++"))
    assert "topomgr" not in depends and "-dev" not in depends
    assert (from_deb / "../DEBIAN/triggers").read_text() == "activate-noawait ldconfig\n"
    assert "Apache-2.0" in (from_deb / "share/doc/topomgr/copyright").read_text()
    for line in run("dpkg-deb", "--contents", deb).splitlines():
        assert re.match(r"(drwxr-xr-x|-rw[x-]r-[x-]r-[x-]|lrwxrwxrwx) root/root ", line)


def test_the_preload_library_reorders_a_plain_program(prefix, cache, testbed, tmp_path):
    preload = library(prefix, "reorder")
    run(cache["MPI_C_COMPILER"], "-DPLAIN_MPI", USER / "reorder_ring.c", cwd=tmp_path)
    check_ring(testbed, f"LD_PRELOAD={preload}", tmp_path / "a.out")


def test_the_python_package_of_the_install(from_tarball):
    (folder,) = from_tarball.glob("lib/python*/site-packages")
    command = (sys.executable, "-B", USER / "map_job.py")
    main_job.judge(main_job.run(*command, PYTHONPATH=str(folder)))


def configure(prefix, cache, folder, language, component, source):
    compiler = f"CMAKE_{language}_COMPILER"
    settings = {"LANGUAGE": language, "COMPONENT": component, "SOURCE": source}
    settings |= {"CMAKE_PREFIX_PATH": prefix, "CMAKE_CXX_STANDARD": 11, compiler: cache[compiler]}
    run("cmake", "-GNinja", "-S", USER, "-B", folder, *(f"-D{k}={v}" for k, v in settings.items()))


@pytest.mark.parametrize(
    "language, component, source",
    [
        ("CXX", "topomgr", "map_job.cpp"),
        ("C", "c", "map_job.c"),
        ("Fortran", "fortran", "map_job.f90"),
        ("CXX", "charm", "score_job.cpp"),
        ("C", "mpi", "reorder_ring.c"),
    ],
)
def test_cmake_package(from_tarball, cache, testbed, tmp_path, language, component, source):
    if component != "topomgr":
        library(from_tarball, component)
    configure(from_tarball, cache, tmp_path, language, component, source)
    run("cmake", "--build", tmp_path)
    check_program(source, tmp_path / "user", testbed)
    if component == "charm":
        assert "++11" in (tmp_path / "build.ninja").read_text()
    if component == "topomgr":
        assert main_job.run(tmp_path / "user", TOPOMGR_MACHINE="torus:0").startswith("caught: ")


def test_cmake_names_a_missing_component(from_tarball, cache, tmp_path):
    with pytest.raises(AssertionError, match="no component 'teapot'"):
        configure(from_tarball, cache, tmp_path, "C", "teapot", "map_job.c")


def compile_with_pkg_config(prefix, folder, packages, *command):
    for package in packages:
        if package != "topomgr":
            library(prefix, package.removeprefix("topomgr-"))
    search = str(prefix / "lib/pkgconfig")
    flags = run("pkg-config", "--cflags", "--libs", *packages, PKG_CONFIG_PATH=search).split()
    run(*command, *flags, cwd=folder)
    return folder / "a.out"


@pytest.mark.parametrize(
    "package, compiler, flag, source",
    [
        ("topomgr", "CMAKE_CXX_COMPILER", "-std=c++20", "map_job.cpp"),
        ("topomgr-c", "CMAKE_C_COMPILER", "-std=c99", "map_job.c"),
        ("topomgr-fortran", "CMAKE_Fortran_COMPILER", "-std=f2018", "map_job.f90"),
        ("topomgr-charm", "CMAKE_CXX_COMPILER", "-std=c++11", "score_job.cpp"),
        ("topomgr-mpi", "MPI_C_COMPILER", "-std=c99", "reorder_ring.c"),
        ("topomgr-reorder", "MPI_C_COMPILER", "-DPLAIN_MPI", "reorder_ring.c"),
    ],
)
def test_pkg_config(from_deb, cache, testbed, tmp_path, package, compiler, flag, source):
    command = (cache.get(compiler), flag, USER / source)
    program = compile_with_pkg_config(from_deb, tmp_path, [package], *command)
    assert ("libmpi" in run("ldd", program)) == compiler.startswith("MPI")
    check_program(source, program, testbed)


@pytest.mark.parametrize(
    "packages, compiler, source",
    [
        (
            "topomgr-omp topomgr",
            "CMAKE_C_COMPILER",
            "tests/platforms/node/devices/print_distances.c",
        ),
        ("topomgr-pmix", "CMAKE_C_COMPILER", "tests/pmix/answers.c"),
        ("topomgr-charm topomgr-mpi", "MPI_C_COMPILER", "tests/mpi/charm-live.c"),
        (
            "topomgr-mpi topomgr-fortran",
            "MPI_Fortran_COMPILER",
            "examples/fortran_caller/fortran_caller.f90",
        ),
    ],
)
def test_pkg_config_packages_link_together(from_deb, cache, tmp_path, packages, compiler, source):
    command = (cache.get(compiler), ROOT / source)
    loaded = run("ldd", compile_with_pkg_config(from_deb, tmp_path, packages.split(), *command))
    assert f"lib{packages.split()[0]}.so" in loaded and "not found" not in loaded


def test_the_conda_recipe_has_the_projects_version(cache):
    recipe = (ROOT / "packaging/conda/recipe.yaml").read_text()
    assert f"version: {cache['CMAKE_PROJECT_VERSION']}\n" in recipe
