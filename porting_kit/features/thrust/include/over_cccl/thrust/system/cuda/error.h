#pragma once
#include <thrust/system/error_code.h>

THRUST_NAMESPACE_BEGIN
namespace system {

struct runtime_category : error_category {
    const char *name() const override { return "device"; }
    std::string message(int code) const override { return pk::error_text(code); }
};
#ifdef __HIP_PLATFORM_AMD__
#define PK_CATEGORY hip_category
#else
#define PK_CATEGORY cuda_category
#endif
inline const error_category &PK_CATEGORY() {
    static const runtime_category only;
    return only;
}

}  // namespace system
using system::PK_CATEGORY;
THRUST_NAMESPACE_END
