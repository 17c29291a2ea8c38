"""For Spack 1.0 or later: spack repo add packaging/spack_repo/topomgr; spack install topomgr."""

from pathlib import Path

from spack.package import depends_on, extends, license, variant, version
from spack_repo.builtin.build_systems.cmake import CMakePackage


class Topomgr(CMakePackage):
    """Topology manager, task mapper and network time model for supercomputers."""

    # The checkout that holds this recipe.
    git = Path(__file__).resolve().parents[5].as_uri()
    homepage = git

    license("Apache-2.0")
    version("main", branch="main")

    variant("mpi", default=True, description="The MPI library, and the preload for reorder=1")
    variant("fortran", default=True, description="The Fortran modules")
    variant("python", default=False, description="The Python package")
    variant("pmix", default=False, description="Start-up through PMIx")
    variant("slurm", default=False, description="The plug-in for srun --topomgr")

    depends_on("c", type="build")
    depends_on("cxx", type="build")
    depends_on("fortran", type="build", when="+fortran")
    depends_on("cmake@3.25:", type="build")
    depends_on("pkgconfig", type="build")
    depends_on("boost@1.74:", type="build")
    depends_on("cli11@2:", type="build")
    depends_on("nlohmann-json@3:", type="build")
    depends_on("fmt@9:10 +shared")
    depends_on("hwloc@2.4:")
    depends_on("intel-tbb@2021:")
    depends_on("pugixml")
    depends_on("yaml-cpp")
    depends_on("zlib-api")
    depends_on("mpi@3:", when="+mpi")
    depends_on("pmix@4:", when="+pmix")
    depends_on("slurm", type="build", when="+slurm")

    extends("python", when="+python")
    depends_on("python@3.10:", type=("build", "link", "run"), when="+python")
    depends_on("py-pybind11@2.10:", type="build", when="+python")
    depends_on("py-numpy@1.23:", type="run", when="+python")

    def cmake_args(self) -> list[str]:
        arguments = [
            self.define("CMAKE_DISABLE_FIND_PACKAGE_MPI", self.spec.satisfies("~mpi")),
            self.define_from_variant("TOPOMGR_BUILD_PYTHON", "python"),
            self.define_from_variant("TOPOMGR_WITH_PMIX", "pmix"),
            self.define_from_variant("TOPOMGR_WITH_SLURM", "slurm"),
        ]
        if self.spec.satisfies("~fortran"):
            arguments.append(self.define("CMAKE_Fortran_COMPILER", "NOTFOUND"))
        return arguments
