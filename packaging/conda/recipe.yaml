# rattler-build build --recipe packaging/conda --channel conda-forge
# The package has no MPI, Fortran, PMIx or Slurm part, as each must match the site's own.
package:
  name: topomgr
  version: 1.1.0

source:
  path: ../..

build:
  script:
    - >-
      cmake -S . -B build/conda -G Ninja $CMAKE_ARGS -DCMAKE_INSTALL_PREFIX="$PREFIX"
      -DTOPOMGR_BUILD_PYTHON=ON -DPython_EXECUTABLE="$PYTHON" -DCMAKE_DISABLE_FIND_PACKAGE_MPI=ON
      -DCMAKE_Fortran_COMPILER=NOTFOUND -DTOPOMGR_WITH_PMIX=OFF -DTOPOMGR_WITH_SLURM=OFF
    - cmake --build build/conda --parallel "$CPU_COUNT"
    - cmake --install build/conda --strip

requirements:
  build:
    - ${{ compiler('c') }}
    - ${{ compiler('cxx') }}
    - cmake >=3.25
    - ninja
    - pkg-config
  host:
    - cli11 >=2
    - fmt >=9,<11
    - libboost-devel >=1.74
    - libhwloc >=2.4
    - libxml2-devel # hwloc.pc asks for it
    - nlohmann_json >=3
    - pugixml
    - pybind11 >=2.10
    - python >=3.10
    - tbb-devel
    - yaml-cpp
    - zlib
  run:
    - numpy >=1.23
    - python
  ignore_run_exports:
    from_package:
      - libboost-devel
      - libxml2-devel

tests:
  - script:
      - topomgr map --machine torus:4x4 --stencil 4x4
      - python -c "import topomgr; assert topomgr.TopoManager(machine='torus:8').hops(0, 7) == 1"

about:
  license: Apache-2.0
  license_file: LICENSE
  summary: Topology manager, task mapper and network time model for supercomputers
