#include "tests/fuzz/parser.hpp"
#include "topomgr/io/hostlist.hpp"

#include <stdexcept>

namespace topomgr::fuzz {
namespace {
void read_hostlist(const Input& input) {
    const std::vector<std::string> hosts = expand_hostlist(input.text);
    if (expand_hostlist(fold_hostlist(hosts)) != hosts) {
        throw std::logic_error("folding changed the hosts");
    }
}

const Registration io_parsers{{"hostlist", read_hostlist}};
} // namespace
} // namespace topomgr::fuzz
