// Several devices: which one a thread uses, what each may reach, and each one's own device variables.
#include <cstring>
#include <utility>

#include "runtime.h"

namespace pk {
namespace {

thread_local int current = 0;
unsigned peers[most_devices];  // a bit for each device whose memory this one may use

// By each variable's address, what it holds on each device.
std::map<char *, std::vector<std::vector<char>>> &variables() {
    static auto &only = *[] {
        auto *all = new std::map<char *, std::vector<std::vector<char>>>;
        for (size_t index = 0; index < pk_module.variable_count; ++index) {
            const DeviceVariable &own = pk_module.variables[index];
            if (own.initial || own.copy != (target() ? target()->copy : 0)) continue;
            char *const start = static_cast<char *>(own.address);
            (*all)[start] = std::vector(device_count(), std::vector(start, start + own.bytes));
        }
        return all;
    }();
    return only;
}

// A later device's variables become buffers in the record once the program uses that device.
void record_variables_of(int device) {
    static bool is_recorded[most_devices] = {true};
    if (std::exchange(is_recorded[device], true)) return;
    for (size_t index = 0; index < pk_module.variable_count; ++index) {
        const DeviceVariable &own = pk_module.variables[index];
        if (const auto found = variables().find(static_cast<char *>(own.address));
            own.recorded && found != variables().end())
            record::adopted(found->second[device].data(), own.bytes, "symbol", own.name);
    }
}

auto &device_globals(int device) {
    static auto *const all = new std::map<char *, void *>[most_devices];
    return all[device];
}

}  // namespace

int device_count() { return std::min(record::conditions().devices, most_devices); }

int current_device() { return current; }

int check_device(int device) { return device >= 0 && device < device_count() ? success : fail(invalid_device); }

int set_device(int device) {
    if (const int error = check_device(device)) return error;
    return current = device, success;
}

OnDevice::OnDevice(int device) : earlier_(std::exchange(current, device)) {}
OnDevice::~OnDevice() { current = earlier_; }

int can_access_peer(int *can, int device, int peer) {
    if (check_device(device) || check_device(peer)) return invalid_device;
    return can ? (*can = device != peer, success) : fail(invalid_value);
}

int peer_attribute(int *value, PeerAttribute attribute, int device, int peer) {
    if (check_device(device) || check_device(peer) || device == peer) return fail(invalid_device);
    if (!value || attribute > PeerAttribute::arrays || attribute < PeerAttribute::rank) return fail(invalid_value);
    // Only access is needed for a program to go on. The others differ from one machine to the next.
    if (attribute != PeerAttribute::access) record::observe("device");
    return *value = attribute == PeerAttribute::access || record::conditions().other_device, success;
}

int enable_peer_access(int peer, unsigned flags) {
    const auto lock = lock_runtime();
    if (check_device(peer) || peer == current) return fail(invalid_device);
    if (flags) return fail(invalid_value);
    return has_peer_access(current, peer) ? fail(peer_already_enabled) : (peers[current] |= 1u << peer, success);
}

int disable_peer_access(int peer) {
    const auto lock = lock_runtime();
    if (check_device(peer) || peer == current) return fail(invalid_device);
    return has_peer_access(current, peer) ? (peers[current] &= ~(1u << peer), success) : fail(peer_not_enabled);
}

bool has_peer_access(int device, int peer) { return peers[device] >> peer & 1; }

void forget_peers() {
    peers[current] = 0;
    for (unsigned &own : peers) own &= ~(1u << current);
}

void point_on_current_device(char *variable, void *contents) { device_globals(current)[variable] = contents; }

// Kernels have one address for each variable, so the devices take turns in it. Managed ones are shared.
void load_variables_of(int device) {
    static int loaded = 0;
    for (const auto &[variable, contents] : device_globals(device)) std::memcpy(variable, &contents, sizeof contents);
    if (device_count() == 1 || dialect() == Dialect::sycl) return;
    record_variables_of(device);
    for (auto &[start, copies] : variables()) {
        if (device == loaded) break;
        std::memcpy(copies[loaded].data(), start, copies[loaded].size());
        // A constant is read-only.
        if (copies[device] != copies[loaded]) std::memcpy(start, copies[device].data(), copies[device].size());
    }
    loaded = device;
}

const char *recorded_source(const char *from, size_t bytes) {
    if (!current || dialect() == Dialect::sycl) return from;
    const auto after = variables().upper_bound(const_cast<char *>(from));
    if (after == variables().begin()) return from;
    auto &[start, copies] = *std::prev(after);
    if (size_t(from - start) >= copies[current].size()) return from;
    return static_cast<char *>(std::memcpy(copies[current].data() + (from - start), from, bytes));
}

}  // namespace pk
