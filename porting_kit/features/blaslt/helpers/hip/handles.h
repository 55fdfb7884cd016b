// What hipBLASLt lacks.

//: lt_handle_for
#include <hipblaslt/hipblaslt.h>
// cuBLAS's handle may be cast to cuBLASLt's. hipBLASLt needs one of its own, which holds nothing of the program's.
inline hipblasLtHandle_t lt_handle_for(const void *) {
    static const hipblasLtHandle_t only = [] {
        hipblasLtHandle_t made = nullptr;
        return (void)hipblasLtCreate(&made), made;
    }();
    return only;
}
