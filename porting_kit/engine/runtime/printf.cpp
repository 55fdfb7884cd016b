// Device printf and clock. For CUDA, clang packs printf's arguments into one buffer, each at its natural
// alignment. For HIP it hands them over one by one, each as 64 bits.
#include <algorithm>
#include <cstdio>
#include <cstring>
#include <string>

#include "runtime.h"

namespace pk {
namespace {

constexpr size_t flush_above = 1 << 20;

std::mutex output_lock;
std::string &output() {
    static auto &only = *new std::string;
    return only;
}

class Packed {
public:
    explicit Packed(const char *data, size_t least_alignment = 1) : data_(data), least_alignment_(least_alignment) {}

    template <class T> T next() {
        T value{};
        const size_t alignment = std::max(sizeof value, least_alignment_);
        offset_ = (offset_ + alignment - 1) / alignment * alignment;
        if (data_) std::memcpy(&value, data_ + offset_, sizeof value);
        offset_ += sizeof value;
        ++count;
        return value;
    }
    int count = 0;

private:
    const char *data_;
    size_t least_alignment_, offset_ = 0;
};

template <class T> std::string format_one(const std::string &specifier, T value) {
    std::string text(std::max(0, std::snprintf(nullptr, 0, specifier.c_str(), value)), '\0');
    std::snprintf(text.data(), text.size() + 1, specifier.c_str(), value);
    return text;
}

// Formats the conversion that starts at `at`, and leaves `at` on its last character.
std::string convert(const char *&at, Packed &arguments) {
    std::string specifier = "%";
    for (++at; *at && std::strchr("-+ #0123456789.*hlzjt", *at); ++at)
        specifier += *at == '*' ? std::to_string(arguments.next<int>()) : std::string(1, *at);
    if (!*at) return --at, specifier;
    const bool wide = specifier.find_first_of("lzjt") != std::string::npos;
    specifier += *at;
    if (std::strchr("diouxXc", *at))
        return wide ? format_one(specifier, arguments.next<long long>()) : format_one(specifier, arguments.next<int>());
    if (std::strchr("aAeEfFgG", *at)) return format_one(specifier, arguments.next<double>());
    if (std::strchr("sp", *at)) return format_one(specifier, arguments.next<const char *>());
    return *at == '%' ? "%" : specifier;
}

void write_output() {
    if (output().empty()) return;
    if (record::conditions().mode == record::Mode::record) record::Entry("device-output").text("text", output());
    std::fwrite(output().data(), 1, output().size(), stdout);
    output().clear();
}

int print(const char *format, Packed arguments) {
    std::string text;
    for (const char *at = format; *at; ++at) text += *at == '%' ? convert(at, arguments) : std::string(1, *at);
    if (!text.empty() && text.back() != '\n') record::observe("device-fragments");
    const std::lock_guard guard(output_lock);
    output() += text, record::note_side_effect();
    if (output().size() > flush_above) write_output();
    return arguments.count;
}

// Its first word is its format.
using Message = std::vector<uint64_t>;

}  // namespace

void flush_device_output() {
    const std::lock_guard guard(output_lock);
    write_output();
}

extern "C" {

int pk_vprintf(const char *format, const char *packed) { return print(format, Packed(packed)); }

uint64_t pk_begin_message() { return uintptr_t(new Message); }
void pk_append_word(uint64_t message, uint64_t word) { reinterpret_cast<Message *>(message)->push_back(word); }
uint64_t pk_print_message(uint64_t message) {
    const std::unique_ptr<Message> words(reinterpret_cast<Message *>(message));
    const char *const format = reinterpret_cast<const char *>(words->front());
    words->resize(words->size() + std::strlen(format));  // in case it asks for more than it was given
    return print(format, Packed(reinterpret_cast<const char *>(words->data() + 1), sizeof(uint64_t)));
}

long pk_clock() { return record::kernel_clock(); }

// AMD's steady clock counts at 25 MHz up to gfx90a, and at 100 MHz since. Waiting for its next count keeps a time
// exact.
long pk_steady_count() {
    const long period = target()->major == 9 && target()->minor < 4 ? 40 : 10;
    for (;;)
        if (const long now = pk_clock(); now % period == 0) return now / period;
}
}

}  // namespace pk
