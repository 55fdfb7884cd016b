// Several devices: which one a thread uses, what each may reach, and each one's own device variables.
#include <cstring>
#include <string>
#include <utility>

#include "runtime.h"

namespace pk {
namespace {

thread_local int current = 0;
unsigned peers[most_devices];  // a bit for each device whose memory this one may use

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

// Kernels have one address for each variable, so the devices take turns in it. Managed ones are shared.
void load_variables_of(int device) {
    if (device_count() == 1 || dialect() == Dialect::sycl) return;
    static int loaded = 0;
    static auto &kept = *[] {
        auto *initial = new std::map<char *, std::vector<std::string>>;
        for (const DeviceVariable *own = pk_module.variables; own < pk_module.variables + pk_module.variable_count;
             ++own)
            if (char *const start = static_cast<char *>(own->address); !own->initial)
                (*initial)[start].assign(device_count(), {start, own->bytes});
        return initial;
    }();
    if (device == loaded) return;
    for (auto &[start, copies] : kept) {
        copies[loaded].assign(start, copies[loaded].size());
        if (copies[device] != copies[loaded])
            copies[device].copy(start, copies[device].size());  // a constant is read-only
    }
    loaded = device;
}

}  // namespace pk
