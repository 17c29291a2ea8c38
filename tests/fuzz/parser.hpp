#pragma once
#include <filesystem>
#include <functional>
#include <map>
#include <string>

namespace topomgr::fuzz {
/// The same bytes as text and as a file.
struct Input {
    std::string text;
    std::filesystem::path path;
};

/// Reads the input and uses the result, so that whatever was accepted proves sound. It may throw InputError
/// and nothing else.
using Parser = std::function<void(const Input&)>;

inline std::map<std::string, Parser>& parsers() {
    static std::map<std::string, Parser> by_name;
    return by_name;
}

/// A static one adds these parsers. Each has a folder of its name under inputs/.
struct Registration {
    Registration(std::initializer_list<std::pair<const std::string, Parser>> named) {
        parsers().insert(named);
    }
};
} // namespace topomgr::fuzz
