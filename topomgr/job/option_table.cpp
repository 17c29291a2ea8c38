// A new option is a row here, and a call such as settings.count("ppn", 1) in the code that uses it.
#include "mappers/map_tasks.hpp"
#include "topomgr/io/graphs/traffic_files.hpp"
#include "topomgr/job/options.hpp"
#include "topomgr/support/cpu_sets.hpp"
#include "topomgr/support/limits.hpp"

#include <fmt/format.h>

namespace topomgr {
namespace {
using Kind = Option::Kind;

std::vector<Option> make_option_table() {
    using enum OptionGroup;
    const auto text = [](const char* name) { return Option::Value{Kind::text, name}; };
    const auto whole = [](std::int64_t low, std::int64_t high = cpu_number_limit) {
        return Option::Value{Kind::whole, "N", low, high};
    };
    const auto real = [](const char* name, std::int64_t high) {
        return Option::Value{Kind::real, name, 0, high};
    };
    const auto one_of = [](const std::vector<std::string>& choices) {
        return Option::Value{Kind::choice, fmt::format("{{{}}}", fmt::join(choices, ",")), 0, 0, choices};
    };
    const Option::Value flag{Kind::flag};
    return {
        {"machine", machine, text("SPEC|FILE"),
         "torus:8x8x8, mesh:4x4, gemini:11x6x8, fattree:16x8x4, tree:4x16x8@1,10,100, dragonfly:9x6x16x4, "
         "preset:lumi-g, or "
         "a Slurm, InfiniBand, Cray or saved file (default: discovered)"},
        {"coordinates", machine, text("FILE"),
         "A site's own table of nodes and coordinates, for a torus, mesh or Gemini"},
        {"routes", machine, text("PATH"),
         "InfiniBand forwarding tables from ibroute or dump_fts: a file or a folder"},
        {"rails", machine, text("LIST"),
         "The adapters or leaf switches to use, such as mlx5_[0-1]; ^LIST leaves them out"},
        {"topology", machine, text("NAME"),
         "One of the topologies in Slurm's topology.yaml (default: the cluster's)"},
        {"hosts", machine, text("HOSTLIST"),
         "The job's nodes in launch order, such as nid[00008-00011] (default: the batch job's, or else all)"},
        {"allocation", machine, text("FILE"), "The same, from a file"},
        {"ppn", machine, whole(1, limits::ranks),
         "Slots on each node (default: one for each mention of a host)"},
        {"columns", machine, text("KEY=COLUMN,..."),
         "Names or numbers of a table's columns, as in source=A,target=B,bytes=3 or allocation.host=2"},

        {"node-layout", node, text("LAYOUT"),
         "local, an hwloc XML file, a folder of HOST.xml, 'pack:2 core:8 pu:2', xe6-interlagos, "
         "xe6-magnycours or xk7"},
        {"allowed-only", node, flag,
         "Count only the CPUs and memory that the process which saw the node could use"},
        {"nic-die", node, whole(0), "The die that holds the network interface"},
        {"binding", node, one_of({"packed", "spread", "die", "thread"}),
         "Which cores ranks get (default: next to their GPUs, or spread)"},
        {"ranks-per-die", node, whole(1), "Fill each die with this many ranks"},
        {"cpu-list", node, text("CPUS"),
         "Each rank's CPU (0,8,16 or 0-16/8) or CPUs (0-3:4-7), by the operating system's numbers"},
        {"cores-per-rank", node, whole(1),
         "A number, or all for an even share (default: what the job gives each task)"},
        {"threads-per-rank", node, whole(1), "Give each rank the cores for this many threads"},
        {"threads-per-core", node, whole(1),
         "Run a thread on each of the first N hardware threads of a core"},
        {"allowed-cpus", node, text("CPUS"), "Keep ranks on these CPUs"},
        {"reserve-cores", node, whole(0), "Keep ranks off the first N cores of each die"},
        {"reserve-cpus", node, text("CPUS"), "Keep ranks off the cores that hold these CPUs"},
        {"performance-cores", node, flag,
         "Keep ranks off Atom cores, and those rated below 85% of the fastest kind"},
        {"share-cores", node, flag, "Let ranks share cores evenly when there are too few"},
        {"gpus-per-rank", node, whole(0),
         "Give each rank N GPUs, or else coprocessors, shared evenly if there are too few (default: the "
         "job's --gpus-per-task)"},
        {"ranks-per-gpu", node, whole(1), "Refuse to put more than N ranks on a GPU"},
        {"nics", node, text("NAMES"), "The NICs that ranks may use (default: those of the fastest kind)"},
        {"nic-policy", node, one_of({"even", "nearest"}),
         "What comes first in choosing a NIC (default: even with GPUs)"},

        {"mapping", job, text("FILE"), "A placement (default: the launcher's order)"},
        {"model", job, text("SETTINGS"),
         "Parameters of the time model: a file, or overhead=1.2us,bandwidth.X=3GB/s"},

        {"graph", traffic, text("PATH"),
         "The traffic: a recording, a trace, a graph, a matrix or an edge list"},
        {"graph-format", traffic, one_of(graph_formats()), "Its format, where the content cannot tell"},
        {"stencil", traffic, text("AxBxC"),
         "In its place, a periodic halo exchange; add ,wrap=1x1x0 or ,weights=1x1x4"},
        {"pattern",
         traffic,
         {Kind::list, "NAME:SHAPE"},
         "In its place, halo, shift, transpose, pencils, allreduce, allgather, reduce-scatter, alltoall, "
         "broadcast, "
         "ring, tree, doubling, training or compute, as in allreduce:64,bytes=4096. Repeat it for phases in "
         "order"},
        {"tasks", traffic, whole(1, INT32_MAX), "The number of tasks, if the last ones are silent"},
        {"task-loads", traffic, text("FILE"), "A load per task, for more tasks than slots"},
        {"task-coordinates", traffic, text("FILE"), "A position per task, to guide the mapper"},

        {"effort", search, one_of({"fast", "default", "strong"}), "How long to search (default: default)"},
        {"objective", search, one_of({"hops", "congestion", "time"}),
         "Lower hop-bytes, the busiest link's time, or the predicted time (default: time)"},
        {"mapper", search, one_of(mapper_names()), "The algorithm (default: auto)"},
        {"threads", search, whole(0, 4096),
         "Threads to use; the result is the same (default: 0, every core)"},
        {"seed", search, whole(0, INT64_MAX), "The same seed gives the same result (default: 1)"},
        {"imbalance", search, real("FRACTION", 1'000'000),
         "With more tasks than slots, how far a slot's load may pass the mean (default: 0.03)"},
        {"pin", search, {Kind::list, "TASK=SLOT,..."}, "Tasks that must be in given slots"},
        {"migration-cost", search, whole(0, INT64_MAX),
         "Hop-bytes charged for each task that leaves its node in --mapping; only with the hops objective"},
        {"time-limit", search, real("SECONDS", 1'000'000'000),
         "Stop searching then, at the best placement so far. Reading, the first placement and writing "
         "still run to their end"},
    };
}
} // namespace

std::span<const Option> option_table() {
    // Never destroyed, as a program's static objects may ask until the very end.
    static const auto* const table = new std::vector<Option>(make_option_table());
    return *table;
}
} // namespace topomgr
