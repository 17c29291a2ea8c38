#pragma once
#include "topomgr/error.hpp"

#include <cstring>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

// Values as bytes, for the other processes of one job. An image is never stored, and is read only by the
// build that wrote it. A class takes part through a member `transfer(image)` that passes its fields to
// `image(...)`.
namespace topomgr {
template <class Direction>
class Image {
public:
    template <class... Values>
    void operator()(Values&... values) {
        (pass(values), ...);
    }

protected:
    static constexpr std::size_t alignment = 8;

private:
    template <class Value>
    void pass(Value& value) {
        auto& self = static_cast<Direction&>(*this);
        if constexpr (std::is_trivially_copyable_v<Value>) {
            self.copy(&value, sizeof value);
        } else if constexpr (requires { value.transfer(self); }) {
            value.transfer(self);
        } else {
            std::size_t size = value.size();
            pass(size);
            value.resize(self.checked(size));
            if constexpr (std::is_trivially_copyable_v<typename Value::value_type>) {
                if (size > 0) {
                    self.copy(value.data(), size * sizeof value.front());
                }
            } else {
                for (auto& element : value) {
                    pass(element);
                }
            }
        }
    }
};

class ImageWriter : public Image<ImageWriter> {
public:
    void copy(const void* value, std::size_t size) { bytes.append(static_cast<const char*>(value), size); }
    static std::size_t checked(std::size_t size) { return size; }
    void block(const unsigned char* data, std::size_t size, const std::shared_ptr<const void>& /*owner*/) {
        bytes.append(-bytes.size() % alignment, '\0');
        if (size > 0) {
            copy(data, size);
        }
    }

    std::string bytes;
};

/// Blocks are not copied: they point into the image, which `owner` keeps alive unless it is null.
class ImageReader : public Image<ImageReader> {
public:
    explicit ImageReader(std::string_view bytes, std::shared_ptr<const void> owner = nullptr)
        : bytes_(bytes), owner_(std::move(owner)) {}

    void copy(void* value, std::size_t size) { std::memcpy(value, take(size), size); }
    [[nodiscard]] std::size_t checked(std::size_t size) const {
        if (size > bytes_.size() - used_) {
            throw Error("a message among the ranks is cut short; does the all-gather deliver every byte?");
        }
        return size;
    }
    void block(const unsigned char*& data, std::size_t size, std::shared_ptr<const void>& owner) {
        take(-used_ % alignment);
        data = reinterpret_cast<const unsigned char*>(take(size));
        owner = owner_;
    }

private:
    const char* take(std::size_t size) {
        used_ += checked(size);
        return bytes_.data() + used_ - size;
    }

    std::string_view bytes_;
    std::shared_ptr<const void> owner_;
    std::size_t used_ = 0;
};

template <class Value>
std::string to_image(Value value) {
    ImageWriter writer;
    writer(value);
    return std::move(writer.bytes);
}

template <class Value>
Value from_image(std::string_view bytes) {
    Value value{};
    ImageReader{bytes}(value);
    return value;
}
} // namespace topomgr
