#pragma once
#include <dlfcn.h>

namespace topomgr {
/// A vendor's library, opened at run time. It is never closed, as drivers leave threads behind.
class VendorLibrary {
public:
    /// What call() returns for a function that this version of the library lacks.
    static constexpr int no_such_function = -999;

    explicit VendorLibrary(const char* file) : handle_(dlopen(file, RTLD_LAZY | RTLD_LOCAL)) {}

    explicit operator bool() const { return handle_ != nullptr; }

    /// Null if there is none. The arguments' types must be those of the C declaration.
    template <class Result, class... Args>
    auto function(const char* name) const {
        return reinterpret_cast<Result (*)(Args...)>(handle_ != nullptr ? dlsym(handle_, name) : nullptr);
    }

    /// Calls a function that returns a status, of which 0 is success.
    template <class... Args>
    int call(const char* name, Args... args) const {
        const auto found = function<int, Args...>(name);
        return found != nullptr ? found(args...) : no_such_function;
    }

    /// Calls a function that returns a handle, or null.
    template <class... Args>
    void* create(const char* name, Args... args) const {
        const auto found = function<void*, Args...>(name);
        return found != nullptr ? found(args...) : nullptr;
    }

private:
    void* handle_;
};
} // namespace topomgr
