// libFuzzer's entry point, for the parser that FUZZ_PARSER names. The input is kept in the current folder.
#include "tests/fuzz/parser.hpp"
#include "topomgr/error.hpp"

#include <cstdlib>
#include <fstream>

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
    static const topomgr::fuzz::Parser& parser = topomgr::fuzz::parsers().at(std::getenv("FUZZ_PARSER"));
    const topomgr::fuzz::Input input{{bytes, size}, "input"};
    std::ofstream(input.path, std::ios::binary) << input.text;
    try {
        parser(input);
    } catch (const topomgr::InputError&) {
        // Refusing is as good as reading.
    }
    return 0;
}
