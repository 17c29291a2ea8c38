#include "platforms/launch/launch.hpp"
#include "topomgr/support/fail.hpp"
#include "topomgr/support/strings.hpp"

namespace topomgr {
LauncherKind identify_launcher(const std::string& version_text) {
    const std::string text = lower_case(version_text);
    if (text.starts_with("slurm")) {
        return LauncherKind::srun;
    }
    if (text.find("intel(r) mpi") != text.npos) {
        return LauncherKind::intel_mpi;
    }
    if (text.find("hydra") != text.npos) {
        return LauncherKind::hydra;
    }
    for (const std::string_view name : {"(open mpi) ", "(openrte) "}) {
        if (const std::size_t at = text.find(name); at != text.npos) {
            const std::size_t first = at + name.size();
            const auto major = to_integer(text.substr(first, text.find('.', first) - first));
            return major.value_or(0) >= 5 ? LauncherKind::open_mpi_5 : LauncherKind::open_mpi_4;
        }
    }
    fail("its version, {}, is not that of srun, Open MPI, MPICH or Intel MPI; write a file for it with "
         "topomgr map",
         quoted(trim(version_text.substr(0, version_text.find('\n')))));
}
} // namespace topomgr
